//! Keeping up with a service whose description changes.

use std::time::Duration;

use jiff::{SignedDuration, Timestamp};
use yuan_shared::{Result, Subtype, files, msg};

use super::compile::{Reader, stored_overlays};
use super::stored::Folder;
use super::{DEMO, Opened};
use crate::background::{self, DAILY, is_older};
use crate::context::Context;

const AFTER_A_MISTAKE: SignedDuration = SignedDuration::from_mins(1);
/// How long a mistake may wait for the description before it is reported.
const CHECK_TIMEOUT: Duration = Duration::from_secs(5);

/// Passes on what earlier checks found, and starts the daily one if it is due.
pub fn look_after(context: &Context, opened: &Opened) {
    let name = &opened.service.name;
    if name == DEMO {
        return;
    }
    let Ok(folder) = Folder::of(&context.home, name) else {
        return;
    };
    let mut checks = folder.checks();
    let upgraded =
        opened.settings.builtin.is_some() && checks.compiled_by != context.wiring.build.version;
    let is_due = (opened.settings.is_remote() || upgraded) && is_older(checks.checked_at, DAILY);
    if !is_due && checks.news.is_empty() {
        return;
    }
    // A help page has no `meta`, so the news waits for a command that has.
    if !context.shows_help {
        context.notices.borrow_mut().append(&mut checks.news);
    }
    if is_due {
        checks.checked_at = Some(Timestamp::now());
    }
    if folder.save_checks(&checks).is_ok() && is_due {
        in_background(context, name);
    }
}

fn in_background(context: &Context, name: &str) {
    background::run(context, &["service", "update", name, "--automatic"]);
}

/// After a command that the description or the service did not accept: whether it is worth another try.
/// Unless the caller can `wait`, the answer comes with a later command.
pub fn after_mistake(context: &Context, opened: &Opened, wait: bool) -> bool {
    let name = &opened.service.name;
    if !opened.settings.is_remote() {
        return false;
    }
    let Ok(folder) = Folder::of(&context.home, name) else {
        return false;
    };
    let mut checks = folder.checks();
    // A refusal by the service must not use up the check that an unknown flag would get next.
    let last = if wait {
        checks.prompted_at.replace(Timestamp::now())
    } else {
        checks
            .checked_at
            .replace(Timestamp::now())
            .max(checks.prompted_at)
    };
    if !is_older(last, AFTER_A_MISTAKE) || folder.save_checks(&checks).is_err() {
        return false;
    }
    if wait {
        match revalidate(context, opened, Some(CHECK_TIMEOUT)) {
            // Even if this check found nothing, one in the background may just have applied a change.
            Ok(_) => {
                look_after(context, opened);
                return true;
            }
            Err(error) if error.subtype == Subtype::Timeout => {}
            Err(_) => return false,
        }
    }
    in_background(context, name);
    false
}

/// Applies the service's present description, unless the change must wait for a person. Returns whether it did.
pub fn revalidate(context: &Context, opened: &Opened, timeout: Option<Duration>) -> Result<bool> {
    let Opened {
        service,
        settings,
        index,
    } = opened;
    let (name, folder) = (&service.name, Folder::of(&context.home, &service.name)?);
    let reader = Reader {
        context,
        account: Some(super::account(context, service.clone(), None)?),
        timeout,
    };
    let checks = folder.checks();
    let upgraded = checks.compiled_by != context.wiring.build.version;
    let stored = files::read(&folder.document())?;
    // A document in several files may change while its first does not.
    let may_be_current = !upgraded && stored.as_deref().is_some_and(|stored| !has_parts(stored));
    let document = match &settings.spec {
        Some(spec) if may_be_current => reader.fetch(spec, checks.etag)?,
        _ => Some(reader.document(settings)?),
    };
    let Some(document) = document else {
        return Ok(false);
    };
    if may_be_current && stored.as_ref() == Some(&document.source.bytes) {
        return Ok(false);
    }
    let compiled = reader.compile(
        settings,
        document,
        stored_overlays(&folder, settings)?,
        Some(index),
    )?;
    let changes = yuan_catalog::diff(index, &compiled.index)?;
    let _lock = folder.lock()?;
    // Somebody may have updated or removed the service meanwhile.
    if folder.settings()? != *settings || files::read(&folder.document())? != stored {
        return Ok(true);
    }
    let mut checks = folder.checks();
    if let Some(reason) = changes.held.first() {
        checks.news = vec![msg!("service.change_held", name = name), reason.clone()];
        folder.save_checks(&checks)?;
        return Ok(false);
    }
    if !changes.is_empty() {
        checks.news = vec![msg!(
            "service.changed",
            name = name,
            added = counted(changes.added.iter()),
            removed = counted(changes.removed.iter()),
            changed = counted(changes.changed.iter().map(|change| &change.command))
        )];
    }
    compiled.store(context, &folder, checks)?;
    Ok(!changes.is_empty())
}

/// How many commands there are, with the first few: `5 (a, b, c)`.
fn counted<'a>(commands: impl ExactSizeIterator<Item = &'a String>) -> String {
    let count = commands.len();
    if count == 0 {
        return "0".into();
    }
    let first: Vec<_> = commands.take(3).map(String::as_str).collect();
    format!("{count} ({})", first.join(", "))
}

/// Whether a `$ref` names another file.
fn has_parts(document: &[u8]) -> bool {
    memchr::memmem::find_iter(document, b"$ref").any(|at| {
        let target = document[at + 4..]
            .iter()
            .find(|byte| !b"\"': \t\r\n>-".contains(byte));
        !matches!(target, Some(b'#' | b'{'))
    })
}
