//! Keeping up with a service whose description changes.

use std::time::Duration;

use jiff::{SignedDuration, Timestamp};
use yuan_shared::{Result, Subtype, files, msg};

use super::compile::{Reader, stored_overlays};
use super::stored::{Checks, Folder};
use super::{DEMO, Opened};
use crate::background::{self, DAILY, is_older};
use crate::context::Context;
use crate::line::Line;

const AFTER_A_MISTAKE: SignedDuration = SignedDuration::from_mins(1);
/// How long a mistake may wait for the description before it is reported.
const PATIENCE: Duration = Duration::from_secs(5);

/// Passes on what earlier checks found, and starts the daily one if it is due.
pub fn look_after(context: &Context, opened: &Opened) {
    let name = &opened.service.name;
    let Some(folder) = Folder::of(&context.home, name)
        .ok()
        .filter(|_| name != DEMO)
    else {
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
    if !Line::scan(&context.argv).wants_help() {
        context.notices.borrow_mut().append(&mut checks.news);
    }
    checks.checked_at = if is_due {
        Some(Timestamp::now())
    } else {
        checks.checked_at
    };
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
    let Some(folder) = Folder::of(&context.home, name)
        .ok()
        .filter(|_| opened.settings.is_remote())
    else {
        return false;
    };
    let checks = folder.checks();
    // A refusal by the service must not use up the check that an unknown flag would get next.
    let last = if wait {
        checks.prompted_at
    } else {
        checks.prompted_at.max(checks.checked_at)
    };
    let now = Some(Timestamp::now());
    let stamped = if wait {
        Checks {
            prompted_at: now,
            ..checks
        }
    } else {
        Checks {
            checked_at: now,
            ..checks
        }
    };
    if !is_older(last, AFTER_A_MISTAKE) || folder.save_checks(&stamped).is_err() {
        return false;
    }
    match wait.then(|| revalidate(context, opened, Some(PATIENCE))) {
        // Even if this check found nothing, one in the background may just have applied a change.
        Some(Ok(_)) => {
            look_after(context, opened);
            return true;
        }
        Some(Err(error)) if error.subtype != Subtype::Timeout => {}
        _ => in_background(context, name),
    }
    false
}

/// Applies the service's present description, unless the change must wait for a person. Returns whether it did.
pub fn revalidate(context: &Context, opened: &Opened, patience: Option<Duration>) -> Result<bool> {
    let Opened {
        service,
        settings,
        index,
    } = opened;
    let (name, folder) = (&service.name, Folder::of(&context.home, &service.name)?);
    let reader = Reader {
        context,
        account: Some(super::account(context, service.clone(), None)?),
        patience,
    };
    let checks = folder.checks();
    let upgraded = checks.compiled_by != context.wiring.build.version;
    let stored = files::read(&folder.document())?;
    // A document in several files may change while its first does not.
    let first_tells = !upgraded && !stored.as_deref().is_none_or(has_parts);
    let document = match &settings.spec {
        Some(spec) => reader.fetch(spec, checks.etag.filter(|_| first_tells))?,
        None => Some(reader.document(settings)?),
    };
    let Some(document) =
        document.filter(|new| !first_tells || stored.as_ref() != Some(&new.source.bytes))
    else {
        return Ok(false);
    };
    let compiled = reader.compile(
        settings,
        document,
        stored_overlays(&folder, settings)?,
        Some(index),
    )?;
    let changes = yuan_catalog::diff(index, &compiled.index)?;
    let _lock = folder.lock()?;
    // Somebody may have updated or removed the service meanwhile.
    if serde_json::json!(folder.settings()?) != serde_json::json!(settings)
        || files::read(&folder.document())? != stored
    {
        return Ok(true);
    }
    let mut checks = folder.checks();
    if let Some(reason) = changes.held.first() {
        checks.news = vec![msg!("service.change_held", name = name), reason.clone()];
        return folder.save_checks(&checks).map(|()| false);
    }
    if !changes.is_empty() {
        let some = |names: Vec<&String>| {
            format!(
                "{} ({})",
                names.len(),
                names
                    .iter()
                    .take(3)
                    .map(|name| name.as_str())
                    .collect::<Vec<_>>()
                    .join(", ")
            )
            .replace(" ()", "")
        };
        let changed = some(
            changes
                .changed
                .iter()
                .map(|change| &change.command)
                .collect(),
        );
        checks.news = vec![msg!(
            "service.changed",
            name = name,
            added = some(changes.added.iter().collect()),
            removed = some(changes.removed.iter().collect()),
            changed = changed
        )];
    }
    compiled
        .store(context, &folder, checks)
        .map(|()| !changes.is_empty())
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
