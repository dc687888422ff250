//! `yuan schema`.

use clap::{ArgMatches, Command};
use serde_json::{Map, Value, json};
use yuan_catalog::{CommandId, Listing, Resolution};
use yuan_shared::{Result, shell};

use super::Page;
use crate::command::{self, help};
use crate::context::Context;
use crate::flags::{Flag, Given, YES};
use crate::line::{command_words, descend};
use crate::output::Outcome;
use crate::services::{self, Opened};
use crate::words::Words;

pub const COLUMNS: [&str; 3] = ["command", "risk", "summary"];

pub fn declare(_: &Context, words: Words) -> Command {
    let examples = [
        "schema demo assets checkout",
        "schema demo --all --fields command,risk",
    ];
    Page::new("schema", words, &examples)
        .argument("[COMMAND…]")
        .flags(&[Flag("all", "")])
        .common(&[YES])
        .command
}

pub fn row(service: &str, listing: &Listing, words: Words) -> Value {
    let mut row = json!({
        "command": format!("yuan {service} {}", shell::join(&listing.command)),
        "method": listing.method,
        "path": listing.path,
        "summary": words.pick(&listing.summary),
        "risk": listing.risk,
        "idempotent": listing.idempotent,
        "example": help::example(service, listing),
    });
    listing.deprecated.then(|| row["deprecated"] = true.into());
    row
}

pub fn run(context: &Context, given: &ArgMatches) -> Result<Outcome> {
    let words = &command_words(&given.texts("command"));
    if let Some(builtin) = words.first().and_then(|word| super::named(word)) {
        let command = (builtin.declare)(context, context.words());
        return Outcome::record(of_builtin(descend(&command, &words[1..])));
    }
    let (opened, used) = command::service_of(context, words, given.text("service"))?;
    let words = &words[used..];
    services::refresh::look_after(context, &opened);
    let unknown = matches!(opened.index.resolve(words)?, Resolution::Unknown { .. });
    let is_stale = unknown && services::refresh::after_mistake(context, &opened, true);
    let opened = if is_stale {
        services::open(context, &opened.service.name)?
    } else {
        opened
    };
    let wording = context.words();
    let group = match opened.index.resolve(words)? {
        Resolution::Command {
            id, implied_list, ..
        } if implied_list && given.has("all") => opened
            .index
            .manual(id)?
            .listing
            .command
            .split_last()
            .map(|(_, group)| group.to_vec())
            .unwrap_or_default(),
        Resolution::Command { id, .. } => return Outcome::record(in_full(&opened, id, wording)?),
        Resolution::Group { path } => path,
        Resolution::Unknown {
            path,
            used,
            nearest,
        } => {
            return Err(command::unknown(&opened, words, &path, used, &nearest)?);
        }
    };
    let listings = opened
        .index
        .listings()?
        .into_iter()
        .filter(|listing| listing.command.starts_with(&group));
    Ok(
        Outcome::rows(listings.map(|listing| row(&opened.service.name, &listing, wording)))?
            .with_columns(&COLUMNS),
    )
}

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
            without_blanks(json!({
                "flag": (!input.positional).then(|| format!("--{}", input.flag)),
                "argument": input.positional.then(|| input.argument_name()),
                "name": input.name,
                "in": input.place,
                "type": input.kind,
                "list": input.list,
                "required": input.required,
                "choices": input.choices.iter().map(|choice| &choice.value).collect::<Vec<_>>(),
                "default": input.default.as_ref().or(about.default.as_ref()),
                "lookup": help::lookup_prefixes(&operation, input),
                "titles": input.titles,
                "deprecated": input.deprecated,
                "description": words.pick(&about.description),
            }))
        });
    let has_nested = operation.body.as_ref().is_some_and(|body| body.array)
        || operation.inputs.iter().any(|input| {
            matches!(
                input.kind,
                yuan_shared::operation::Kind::Object | yuan_shared::operation::Kind::Any
            )
        });
    let mut full = row(&opened.service.name, &manual.listing, words);
    let more = json!({
        "description": manual.description,
        "scopes": operation.access.scopes,
        "inputs": inputs.collect::<Vec<_>>(),
        "body": manual.body_schema.filter(|_| has_nested),
        "paging": operation.paging.map(|paging| without_blanks(json!(paging))),
        "streams": operation.reply.stream.is_some(),
        "returns": manual.reply_schema,
    });
    without_blanks(more)
        .into_iter()
        .for_each(|(name, value)| full[name] = value);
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
