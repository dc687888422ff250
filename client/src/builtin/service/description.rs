//! What `service add` and `service update` both do with a description and its overlays.

use url::Url;
use yuan_catalog::{Changes, Index, Source};
use yuan_shared::{Error, Result, Subtype, files, msg};

use crate::context::Context;
use crate::environment;
use crate::invocation::builtin::access::Description;
use crate::services::compile::Reader;
use crate::services::stored::Settings;

/// An `http` or `https` address, given with `flag`.
pub fn address(flag: &str, text: &str) -> Result<Url> {
    let message = match Url::parse(text) {
        Ok(url) if matches!(url.scheme(), "http" | "https") => {
            if url.username().is_empty() && url.password().is_none() {
                return Ok(url);
            }
            msg!("service.secret_in_url", name = flag)
        }
        _ => msg!("service.bad_url", name = flag, value = text),
    };
    Err(Error::new(Subtype::InvalidValue, message))
}

/// An address or a file.
pub fn location(flag: &str, text: &str) -> Result<Url> {
    if text.starts_with("http://") || text.starts_with("https://") {
        return address(flag, text);
    }
    let path =
        std::path::absolute(text).map_err(|cause| files::unreadable(text.as_ref(), cause))?;
    Url::from_file_path(&path).map_err(|()| files::unreadable(&path, "not a local file"))
}

/// Lays the flags over `settings`. `--overlay=` removes every overlay.
pub fn apply(given: &Description, settings: &mut Settings) -> Result<()> {
    if let Some(spec) = &given.spec {
        settings.spec = Some(location("spec", spec)?);
    }
    if !given.overlay.is_empty() {
        let paths = given.overlay.iter().filter(|path| !path.is_empty());
        settings.overlays = paths
            .map(|path| location("overlay", path))
            .collect::<Result<_>>()?;
    }
    if let Some(issuer) = &given.issuer {
        address("issuer", issuer)?;
        settings.issuer = Some(issuer.clone());
    }
    if let Some(prefix) = &given.token_prefix {
        settings.token_prefix = Some(prefix.clone());
    }
    if let Some(id) = &given.client_id {
        settings.client_id = Some(id.clone());
    }
    Ok(())
}

pub fn read_overlays(reader: &Reader, settings: &Settings) -> Result<Vec<Source>> {
    let read = |location| Ok(reader.read(location)?.source);
    settings.overlays.iter().map(read).collect()
}

/// Whether `YUAN_READ_ONLY` keeps this caller from lowering a risk, by which a write would pass for a read.
pub fn is_restricted(given: &Description) -> bool {
    environment::is_read_only() && !given.is_preset
}

pub fn refuse_lower_risk(context: &Context, changes: &Changes) -> Result<()> {
    if !changes.lowers_risk() {
        return Ok(());
    }
    let error = Error::new(Subtype::ReadOnly, msg!("service.lowers_risk"));
    Err(error.detail("sensitive", sensitive(context, changes)))
}

/// The changes that would not apply by themselves, in words.
pub fn sensitive(context: &Context, changes: &Changes) -> Vec<String> {
    let words = context.words();
    changes
        .held
        .iter()
        .map(|reason| words.say(reason))
        .collect()
}

pub fn warn_of_faults(context: &Context, name: &str, index: &Index) -> Result<()> {
    let about = index.about()?;
    if !about.skipped.is_empty() || !about.warnings.is_empty() {
        context.notice(msg!(
            "service.has_faults",
            skipped = about.skipped.len(),
            warnings = about.warnings.len(),
            name = name
        ));
    }
    Ok(())
}
