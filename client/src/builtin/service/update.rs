//! `service update`.

use serde::Serialize;
use serde_json::json;
use url::Url;
use yuan_catalog::{Changes, Index, Resolution, Source};
use yuan_shared::operation::{Operation, Risk};
use yuan_shared::{Error, Result, Subtype, msg, shell};

use super::description;
use crate::invocation::builtin::access::UpdateService;
use crate::output::Output;
use crate::resolve;
use crate::run::{Run, refuse_if_read_only};
use crate::services::compile::{self, Reader};
use crate::services::stored::{Checks, Folder, Settings};
use crate::services::{Opened, refresh};

#[derive(Serialize)]
struct Report<'a> {
    name: &'a str,
    commands: usize,
    #[serde(flatten)]
    changes: &'a Changes,
    sensitive: Vec<String>,
}

pub fn update(run: &Run, opened: &Opened, given: &UpdateService) -> Result<Output> {
    let (context, name) = (run.context, &opened.service.name);
    if given.automatic {
        return Output::record(json!({"updated": refresh::revalidate(context, opened, None)?}));
    }
    // `--read ''` takes every earlier mark back.
    let (blanks, commands): (Vec<_>, Vec<_>) = given.read.iter().partition(|it| it.is_empty());
    let marks_reads = !commands.is_empty() && !given.dry_run;
    if marks_reads {
        refuse_if_read_only()?;
    } else {
        run.guard_out_file()?;
    }
    let mut settings = opened.settings.clone();
    description::apply(&given.description, &mut settings)?;
    if !blanks.is_empty() {
        settings.reads.clear();
    }
    let reads: Vec<_> = commands
        .iter()
        .map(|command| markable(opened, command))
        .collect::<Result<_>>()?;
    for operation in &reads {
        settings.mark_as_read(operation);
    }

    let folder = Folder::of(&context.home, name)?;
    let service = settings.service(name, opened.index.conventions()?);
    let reader = Reader {
        context,
        account: Some(run.account(service)?),
        timeout: None,
    };
    let overlays = overlays(&reader, &folder, &settings, given)?;
    let document = reader.document(&settings)?;
    let compiled = reader.compile(&settings, document, overlays, Some(&opened.index))?;
    for operation in &reads {
        check_is_read(&compiled.index, operation)?;
    }
    let changes = yuan_catalog::diff(&opened.index, &compiled.index)?;
    let report = Report {
        name,
        commands: compiled.index.about()?.commands,
        changes: &changes,
        sensitive: description::sensitive(context, &changes),
    };
    if marks_reads {
        let commands: Vec<_> = reads.iter().map(|it| it.command.join(" ")).collect();
        let message = msg!("service.confirm_read", commands = commands.join(", "));
        run.gate(Risk::Write, message, &report)?;
    }
    if !given.dry_run {
        if description::is_restricted(&given.description) {
            description::refuse_lower_risk(context, &changes)?;
        }
        let _lock = folder.lock()?;
        compiled.store(context, &folder, Checks::default())?;
        folder.save_settings(&settings)?;
    }
    description::warn_of_faults(context, name, &compiled.index)?;
    let mut output = Output::record(report)?;
    output.meta.dry_run = given.dry_run;
    Ok(output)
}

/// The overlays' files, or their stored copies where one that was given earlier is gone.
fn overlays(
    reader: &Reader,
    folder: &Folder,
    settings: &Settings,
    given: &UpdateService,
) -> Result<Vec<Source>> {
    let is_gone = |location: &Url| {
        location.scheme() == "file" && location.to_file_path().is_ok_and(|path| !path.exists())
    };
    if given.description.overlay.is_empty() && settings.overlays.iter().any(is_gone) {
        let stored = compile::stored_overlays(folder, settings)?;
        reader.context.notice(msg!("service.stored_overlay"));
        return Ok(stored);
    }
    description::read_overlays(reader, settings)
}

/// The operation that a value of `--read` names, with or without the service's name in front.
fn markable(opened: &Opened, command: &str) -> Result<Operation> {
    let given = [command];
    let all_words = resolve::command_words(&given);
    let name = opened.service.name.as_str();
    let without_service = all_words.strip_prefix(&[name]);
    for words in [Some(&all_words[..]), without_service]
        .into_iter()
        .flatten()
    {
        if let Resolution::Command { id, used, .. } = opened.index.resolve(words)?
            && used == words.len()
        {
            let operation = opened.index.operation(id)?;
            if !matches!(operation.method.as_str(), "GET" | "POST" | "QUERY") {
                let message = msg!(
                    "service.not_a_read",
                    command = command,
                    method = operation.method
                );
                return Err(Error::new(Subtype::InvalidValue, message));
            }
            return Ok(operation);
        }
    }
    let message = msg!("usage.unknown_command", name = command);
    Err(Error::new(Subtype::UnknownCommand, message).suggest(["schema", name, "--all"]))
}

/// The newer description may have lost the operation.
fn check_is_read(index: &Index, marked: &Operation) -> Result<()> {
    let is_it = |listing: &yuan_catalog::Listing| {
        listing.method == marked.method && listing.path == marked.path && listing.risk == Risk::Read
    };
    if index.listings()?.iter().any(is_it) {
        return Ok(());
    }
    let message = msg!(
        "service.mark_has_no_effect",
        command = shell::join(&marked.command)
    );
    Err(Error::new(Subtype::InvalidValue, message))
}
