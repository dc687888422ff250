//! Making a service's index again from the stored description.

use url::Url;
use yuan_catalog::{Index, OutdatedIndex};
use yuan_shared::{Result, files, msg};

use super::compile::{Document, Reader, builtin_location, compile_with, stored, stored_overlays};
use super::stored::{Folder, Settings};
use crate::context::Context;

/// For an index that is damaged, or that an earlier release compiled. Where the folder is read-only, the new one
/// serves this one command.
pub fn rebuild(context: &Context, folder: &Folder, settings: &Settings) -> Result<Index> {
    if let Ok(outdated) = OutdatedIndex::open(&folder.index())
        && let Ok(index) = upgrade(folder, settings, &outdated)
    {
        return Ok(index);
    }
    // Another command may just have upgraded it, and compiling afresh could rename commands.
    Index::open(&folder.index()).or_else(|_| restore(context, folder, settings))
}

/// Reads nothing from outside the folder, so it works offline and brings in no change that the user has not seen.
fn upgrade(folder: &Folder, settings: &Settings, outdated: &OutdatedIndex) -> Result<Index> {
    let bytes = recompile(folder, settings, outdated).or_else(|_| outdated.upgraded())?;
    // A `service update` may have replaced the index meanwhile.
    if let Ok(_lock) = folder.lock()
        && OutdatedIndex::open(&folder.index()).is_ok()
    {
        let _ = files::write(&folder.index(), &bytes);
    }
    Index::from_bytes(bytes)
}

/// Fails for a description in several files, of which only the first is stored.
fn recompile(folder: &Folder, settings: &Settings, outdated: &OutdatedIndex) -> Result<Vec<u8>> {
    let location = match &settings.spec {
        Some(spec) => spec.clone(),
        None => builtin_location(settings.builtin.as_deref().unwrap_or_default(), "openapi")?,
    };
    compile_with(
        settings,
        stored(&folder.document(), &location)?,
        stored_overlays(folder, settings)?,
        Some(outdated.as_previous()),
        &mut |_: &Url| {
            Err(files::damaged(
                &folder.document(),
                "it refers to other files",
            ))
        },
    )
}

fn restore(context: &Context, folder: &Folder, settings: &Settings) -> Result<Index> {
    let reader = Reader {
        context,
        account: None,
        timeout: None,
    };
    let checks = folder.checks();
    let document = match &settings.spec {
        Some(spec) => Document {
            source: stored(&folder.document(), spec)?,
            etag: checks.etag.clone(),
        },
        None => reader.document(settings)?,
    };
    let compiled = reader.compile(settings, document, stored_overlays(folder, settings)?, None)?;
    if let Ok(_lock) = folder.lock() {
        let _ = compiled.store(context, folder, checks);
    }
    context.notice(msg!(
        "service.index_rebuilt",
        path = folder.index().display()
    ));
    Ok(compiled.index)
}
