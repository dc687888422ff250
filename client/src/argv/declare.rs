//! clap's definition of a generated command, and its inputs' values once it is parsed.

use std::collections::HashSet;

use clap::{Arg, ArgAction, ArgMatches, Command};
use indexmap::IndexMap;
use serde_json::Value;
use yuan_shared::Result;
use yuan_shared::operation::{Input, Kind, Operation, Risk};
use yuan_shared::reply::Shape;

use super::line::Line;
use crate::invocation::call::{give, inputs, is_switch, own_flag};
use crate::invocation::flags::{
    self, BodyFlags, PagingFlags, PreviewFlags, StreamingFlags, WritingFlags,
};

/// Which groups of yuan's own flags a definition has. Each flag costs time on every call that declares it.
#[derive(Clone, Copy, Default)]
pub struct OwnGroups {
    pub global: bool,
    pub call: bool,
}

impl OwnGroups {
    pub const ALL: Self = Self {
        global: true,
        call: true,
    };

    pub fn used_by(line: &Line) -> Self {
        let mut groups = Self::default();
        for (name, _) in line.flags() {
            if flags::find(&flags::GLOBAL, name).is_some() {
                groups.global = true;
            } else if flags::find(&flags::CALL, name).is_some() {
                groups.call = true;
            }
        }
        groups
    }

    pub fn definition(self, operation: &Operation) -> Command {
        let mut command = Command::new("yuan").args_override_self(true);
        if self.call {
            command = command.args(
                flags::CALL
                    .get_arguments()
                    .map(|arg| own_flag(operation, arg)),
            );
        }
        if self.global {
            command = command.args(flags::GLOBAL.get_arguments());
        }
        command
    }
}

pub fn flag_id(input: &Input) -> String {
    format!("--{}", input.flag)
}

pub fn argument_id(input: &Input) -> String {
    format!("<{}>", input.flag)
}

fn value_name(input: &Input) -> &'static str {
    match input.kind {
        _ if input.lookup.is_some() => "ID|NAME",
        _ if !input.choices.is_empty() => "CHOICE",
        Kind::Integer => "N",
        Kind::Number | Kind::Decimal => "NUMBER",
        Kind::Boolean => "BOOL",
        Kind::Date => "YYYY-MM-DD",
        Kind::DateTime => "TIME",
        Kind::Object => "JSON",
        Kind::File => "PATH",
        Kind::String | Kind::Any => "TEXT",
    }
}

/// Adds the operation's arguments, and the flags of the inputs that are `wanted`.
pub fn with_inputs(
    mut command: Command,
    operation: &Operation,
    wanted: impl Fn(&Input) -> bool,
) -> Command {
    let mut aliases = HashSet::new();
    for input in inputs(operation) {
        if input.positional {
            let argument = Arg::new(argument_id(input))
                .value_name(input.argument_name())
                .allow_negative_numbers(true);
            command = command.arg(argument);
        }
        if !wanted(input) {
            continue;
        }
        // An argument may be given as a flag too, since that is an easy guess to make.
        let mut flag = Arg::new(flag_id(input))
            .long(input.flag.clone())
            .value_name(value_name(input))
            .action(ArgAction::Append)
            .hide(input.positional);
        if name_is_free(operation, input) && aliases.insert(&input.name) {
            flag = flag.alias(input.name.clone());
        }
        if is_switch(input) {
            flag = flag
                .num_args(0..=1)
                .require_equals(true)
                .default_missing_value("true");
        }
        command = command.arg(flag);
    }
    command
}

/// Whether the service's own spelling of the input can be a flag as well.
fn name_is_free(operation: &Operation, input: &Input) -> bool {
    input.name.starts_with(char::is_alphanumeric)
        && !input.name.contains(['=', ' '])
        && !operation.inputs.iter().any(|it| it.flag == input.name)
        && !flags::is_reserved(&input.name)
}

/// Every command takes all of yuan's own flags. These are the ones that concern the operation.
pub fn flags_of_concern(operation: &Operation) -> Vec<Arg> {
    let writes = operation.risk != Risk::Read;
    let lists = operation.paging.is_some() || (operation.reply.shape == Shape::List && !writes);
    let groups = [
        (flags::group::<PagingFlags>(), lists),
        (flags::group::<PreviewFlags>(), writes),
        (flags::group::<WritingFlags>(), writes),
        (flags::group::<BodyFlags>(), operation.body.is_some()),
        (
            flags::group::<StreamingFlags>(),
            operation.reply.stream.is_some(),
        ),
    ];
    let is_of_concern = |arg: &&Arg| {
        let holds = |group: &Command| group.get_arguments().any(|it| it.get_id() == arg.get_id());
        !arg.is_hide_set() && groups.iter().all(|(group, shown)| *shown || !holds(group))
    };
    let mut shown: Vec<_> = flags::CALL.get_arguments().filter(is_of_concern).collect();
    if writes {
        shown.extend(flags::own("yes"));
    }
    shown
        .into_iter()
        .map(|arg| own_flag(operation, arg))
        .collect()
}

/// The values, as text, of what [`with_inputs`] added.
pub fn values(
    operation: &Operation,
    matches: &ArgMatches,
    wanted: impl Fn(&Input) -> bool,
) -> Result<IndexMap<String, Value>> {
    let mut values = IndexMap::new();
    for input in inputs(operation).filter(|input| input.positional || wanted(input)) {
        for id in [argument_id(input), flag_id(input)] {
            let texts = matches.try_get_many::<String>(&id).ok().flatten();
            for text in texts.into_iter().flatten() {
                give(&mut values, input, text.as_str().into())?;
            }
        }
    }
    Ok(values)
}
