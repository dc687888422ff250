//! An operation's inputs as arguments and flags, and back.

use std::collections::HashSet;

use clap::{Arg, ArgAction, ArgMatches, Command};
use serde_json::Value;
use yuan_catalog::Manual;
use yuan_shared::Result;
use yuan_shared::call::Arguments;
use yuan_shared::operation::{Input, Kind, Operation, Risk};
use yuan_shared::reply::Shape;

use super::help;
use crate::context::Context;
use crate::flags::{BATCH, BODY, CALLING, Flag, Given, PAGING, STREAMING, WRITING};
use crate::line;
use crate::words::Words;

fn inputs(operation: &Operation) -> impl Iterator<Item = (usize, &Input)> {
    operation
        .inputs
        .iter()
        .enumerate()
        .filter(|(_, input)| !input.constant)
}

pub fn flag_id(input: &Input) -> String {
    format!("--{}", input.flag)
}

fn argument_id(input: &Input) -> String {
    format!("<{}>", input.flag)
}

pub fn command(operation: &Operation, manual: Option<&Manual>, words: Words) -> Command {
    let mut taken: HashSet<&str> = operation
        .inputs
        .iter()
        .map(|input| input.flag.as_str())
        .collect();
    let mut command = Command::new("yuan");
    for (place, input) in inputs(operation) {
        let about =
            manual.map(|manual| help::input(operation, input, manual.inputs.get(place), words));
        let mut flag = Arg::new(flag_id(input))
            .long(input.flag.clone())
            .value_name(help::value_name(input));
        let is_spellable = input.name.starts_with(char::is_alphanumeric)
            && !input.name.contains(['=', ' '])
            && !crate::flags::is_own(&input.name);
        if is_spellable && taken.insert(&input.name) {
            flag = flag.alias(input.name.clone());
        }
        flag = match (input.list, input.kind) {
            (true, _) => flag.action(ArgAction::Append),
            (_, Kind::Boolean) => flag
                .num_args(0..=1)
                .require_equals(true)
                .default_missing_value("true"),
            _ => flag,
        };
        // An argument may be given as a flag too, since that is an easy guess to make.
        command = match input.positional {
            true => {
                let argument = Arg::new(argument_id(input))
                    .value_name(input.argument_name())
                    .allow_negative_numbers(true);
                command
                    .arg(argument.help(about.unwrap_or_default()))
                    .arg(flag.hide(true))
            }
            false => command.arg(flag.help(about.unwrap_or_default())),
        };
    }
    with_own_flags(command, Some(operation), words)
}

/// Every command takes all of yuan's own flags, but its help shows only those that concern it.
pub fn with_own_flags(command: Command, operation: Option<&Operation>, words: Words) -> Command {
    let shows = |concerns: fn(&Operation) -> bool| operation.is_none_or(concerns);
    let groups: [(&[Flag], bool); 6] = [
        (
            PAGING,
            shows(|operation| {
                operation.paging.is_some()
                    || (operation.reply.shape == Shape::List && operation.risk == Risk::Read)
            }),
        ),
        (WRITING, shows(|operation| operation.risk != Risk::Read)),
        (BODY, shows(|operation| operation.body.is_some())),
        (
            STREAMING,
            shows(|operation| operation.reply.stream.is_some()),
        ),
        (CALLING, true),
        (BATCH, false),
    ];
    let heading = words.get("help.own_flags");
    groups.iter().fold(command, |command, (flags, shown)| {
        command.args(
            flags
                .iter()
                .map(|flag| flag.arg(words).hide(!shown).help_heading(&heading)),
        )
    })
}

fn given<'a>(input: &Input, given: &'a ArgMatches) -> Vec<&'a str> {
    let as_argument = if input.positional {
        given.texts(&argument_id(input))
    } else {
        Vec::new()
    };
    [as_argument, given.texts(&flag_id(input))].concat()
}

/// The inputs' values, as text. A file's is its path.
pub fn arguments(
    context: &Context,
    operation: &Operation,
    matches: &ArgMatches,
) -> Result<Arguments> {
    let mut arguments = Arguments::default();
    for (_, input) in inputs(operation) {
        let value = match given(input, matches).as_slice() {
            [] => continue,
            several if input.list => Value::from(several),
            [one] => Value::from(*one),
            _ => return Err(line::conflict(&input.argument_name(), &flag_id(input))),
        };
        if input.secret {
            context.holds_secret.set(true);
        }
        arguments.values.insert(input.flag.clone(), value);
    }
    Ok(arguments)
}

pub fn deprecated(operation: &Operation, matches: &ArgMatches) -> Vec<String> {
    let flags = inputs(operation)
        .filter(|(_, input)| input.deprecated && !given(input, matches).is_empty())
        .map(|(_, input)| flag_id(input));
    operation
        .deprecated
        .then(|| operation.command.join(" "))
        .into_iter()
        .chain(flags)
        .collect()
}
