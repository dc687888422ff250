//! `yuan schema`.

use clap::Command;
use serde_json::{Map, Value, json};
use yuan_catalog::{CommandId, Listing, Resolution};
use yuan_shared::operation::Kind;
use yuan_shared::{Result, shell};

use crate::help::generated::{example, lookup_prefixes};
use crate::help::page;
use crate::invocation::builtin::work::Schema;
use crate::invocation::builtin::{self, descend};
use crate::output::Output;
use crate::resolve;
use crate::run::Run;
use crate::services::Opened;
use crate::words::Words;

pub const COLUMNS: [&str; 3] = ["command", "risk", "summary"];

pub fn row(service: &str, listing: &Listing, words: Words) -> Value {
    let mut row = json!({
        "command": format!("yuan {service} {}", shell::join(&listing.command)),
        "method": listing.method,
        "path": listing.path,
        "summary": words.pick(&listing.summary),
        "risk": listing.risk,
        "idempotent": listing.idempotent,
        "example": example(service, listing),
    });
    if listing.deprecated {
        row["deprecated"] = true.into();
    }
    row
}

pub fn run(run: &Run, given: &Schema) -> Result<Output> {
    let context = run.context;
    let words = resolve::command_words(&given.command);
    if let Some(entry) = words.first().and_then(|word| builtin::named(word)) {
        let command = page::described(entry, context);
        return Output::record(of_builtin(descend(&command, &words[1..])));
    }
    let (opened, words) = resolve::service(context, &words, run.flags.service.as_deref())?;
    resolve::with_refresh(context, opened, |opened| {
        let group = match opened.index.resolve(words)? {
            Resolution::Command {
                id, implied_list, ..
            } if implied_list && given.all => {
                let mut command = opened.index.operation(id)?.command;
                command.pop();
                command
            }
            Resolution::Command { id, .. } => {
                return Output::record(in_full(&opened, id, context.words())?);
            }
            Resolution::Group { path } => path,
            Resolution::Unknown {
                path,
                used,
                nearest,
            } => {
                return Err(resolve::unknown(&opened, words, &path, used, &nearest)?);
            }
        };
        rows_under(&opened, &group, context.words())
    })
}

fn rows_under(opened: &Opened, group: &[String], words: Words) -> Result<Output> {
    let listings = opened.index.listings()?;
    let rows = listings
        .iter()
        .filter(|listing| listing.command.starts_with(group))
        .map(|listing| row(&opened.service.name, listing, words));
    Ok(Output::rows(rows)?.with_columns(&COLUMNS))
}

/// An object's fields, without those that are null, false or empty.
pub fn without_blanks(value: Value) -> Map<String, Value> {
    let fields = value.as_object().cloned().unwrap_or_default().into_iter();
    fields
        .filter(|(_, value)| {
            !(value.is_null() || *value == false || *value == "" || *value == json!([]))
        })
        .collect()
}

fn in_full(opened: &Opened, id: CommandId, words: Words) -> Result<Value> {
    let (operation, manual) = (opened.index.operation(id)?, opened.index.manual(id)?);
    let inputs = operation
        .inputs
        .iter()
        .zip(&manual.inputs)
        .filter(|(input, _)| !input.constant)
        .map(|(input, about)| {
            let spelling = if input.positional { "argument" } else { "flag" };
            without_blanks(json!({
                spelling: input.spelled(),
                "name": input.name,
                "in": input.place,
                "type": input.kind,
                "list": input.list,
                "required": input.required,
                "choices": input.choices.iter().map(|choice| &choice.value).collect::<Vec<_>>(),
                "default": input.default.as_ref().or(about.default.as_ref()),
                "lookup": lookup_prefixes(&operation, input),
                "titles": input.titles,
                "deprecated": input.deprecated,
                "description": words.pick(&about.description),
            }))
        });
    let has_nested = operation.body.as_ref().is_some_and(|body| body.array)
        || operation
            .inputs
            .iter()
            .any(|input| matches!(input.kind, Kind::Object | Kind::Any));
    let mut full = row(&opened.service.name, &manual.listing, words);
    let more = json!({
        "description": manual.description,
        "scopes": operation.access.scopes,
        "inputs": inputs.collect::<Vec<_>>(),
        "body": if has_nested { manual.body_schema } else { None },
        "paging": operation.paging.map(|paging| without_blanks(json!(paging))),
        "streams": operation.reply.stream.is_some(),
        "returns": manual.reply_schema,
    });
    for (name, value) in without_blanks(more) {
        full[name] = value;
    }
    Ok(full)
}

fn of_builtin(command: &Command) -> Map<String, Value> {
    let input = |arg: &clap::Arg| {
        without_blanks(json!({
            "flag": arg.get_long().map(|name| format!("--{name}")),
            "value": arg.get_value_names().and_then(|names| names.first()).map(ToString::to_string),
            "required": arg.is_required_set(),
            "description": arg.get_help().map(ToString::to_string),
        }))
    };
    without_blanks(json!({
        "name": command.get_name(),
        "summary": command.get_about().map(ToString::to_string),
        "commands": command.get_subcommands().map(Command::get_name).collect::<Vec<_>>(),
        "inputs": command.get_arguments().filter(|arg| !arg.is_hide_set()).map(input).collect::<Vec<_>>(),
    }))
}
