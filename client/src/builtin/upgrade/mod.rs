//! `yuan upgrade`.

mod owner;
pub mod release;
mod replace;

use std::path::Path;

use serde_json::json;
use yuan_shared::report::DaemonStatus;
use yuan_shared::{Error, Message, Result, Subtype, msg};

use self::release::Source;
use crate::background;
use crate::context::Context;
use crate::invocation::builtin::machine::Upgrade;
use crate::output::Output;
use crate::upkeep::Record;

pub fn run(context: &Context, given: &Upgrade) -> Result<Output> {
    let current = release::version(context.wiring.build.version).map_err(Error::bug)?;
    let invalid = |text: &str, cause: semver::Error| {
        Error::new(
            Subtype::InvalidValue,
            msg!("usage.invalid", name = "--to", value = text, cause = cause),
        )
    };
    let asked = given
        .to
        .as_deref()
        .map(|text| release::version(text).map_err(|cause| invalid(text, cause)))
        .transpose()?;
    let program = replace::program()?;
    let managed = owner::command(&program);
    if !given.check
        && let Some(command) = &managed
    {
        let error = Error::new(
            Subtype::UpgradeUnavailable,
            msg!("upgrade.managed", command = command),
        );
        return Err(error.detail("command", command));
    }
    let source = Source::of(&context.wiring.build)?;
    let manifest = source.manifest(context)?;
    let is_newer = manifest.latest.cmp_precedence(&current).is_gt();
    let mut data = json!({
        "current": current.to_string(),
        "latest": manifest.latest.to_string(),
        "update_available": is_newer,
    });
    if given.check {
        if is_newer {
            data["command"] = managed.unwrap_or_else(|| "yuan upgrade".into()).into();
        }
        if given.automatic {
            Record::change(&context.home, |record| {
                record.news = is_newer.then(|| manifest.latest.to_string())
            })?;
        }
        return Output::record(data);
    }
    let wanted = match asked {
        Some(asked) if asked != current => Some(asked),
        None if is_newer => Some(manifest.latest.clone()),
        _ => None,
    };
    data["upgraded"] = wanted.is_some().into();
    if let Some(wanted) = wanted {
        replace::replace(
            context,
            &program,
            &source.downloads(&manifest, &wanted)?,
            &wanted,
        )?;
        hand_over(context, &program);
        data["previous"] = current.to_string().into();
        data["current"] = wanted.to_string().into();
        data["update_available"] = manifest.latest.cmp_precedence(&wanted).is_gt().into();
        data["path"] = program.to_string_lossy().into();
    }
    Output::record(data)
}

/// Moves the installed skills, and the daemon if one runs, to the new binary. Should this fail, the next command does it.
fn hand_over(context: &Context, program: &Path) {
    let had_daemon = context.with_link(async |link| match link.daemon_status().await {
        DaemonStatus::Running(daemon) if daemon.same_sandbox => {
            link.stop_daemon().await?;
            Ok(true)
        }
        _ => Ok(false),
    });
    // Any command updates the skills. `job list` also starts a daemon, which takes up the old one's jobs and logins.
    let words: &[&str] = match had_daemon {
        Ok(false) => &["version"],
        Ok(true) | Err(_) => &["job", "list"],
    };
    let _ = background::command(context, program, words).status();
}

/// The notice that `latest` is out.
pub fn news(context: &Context, latest: &str) -> Option<Message> {
    let current = context.wiring.build.version;
    let order = release::version(latest)
        .ok()?
        .cmp_precedence(&release::version(current).ok()?);
    if order.is_le() {
        return None;
    }
    let command = replace::program()
        .ok()
        .and_then(|program| owner::command(&program));
    Some(msg!(
        "upgrade.available",
        latest = latest,
        current = current,
        command = command.as_deref().unwrap_or("yuan upgrade")
    ))
}
