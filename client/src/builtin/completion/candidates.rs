//! What may come next on a command line that is being typed.

use clap::{Arg, Command};
use yuan_catalog::Resolution;
use yuan_shared::field_path::plain_text;
use yuan_shared::operation::Input;
use yuan_shared::{Result, unsafe_text};

use crate::argv::declare;
use crate::argv::line::Line;
use crate::context::Context;
use crate::invocation::builtin;
use crate::invocation::flags;
use crate::{resolve, services};

/// Where the words so far lead.
#[derive(Default)]
struct Position {
    /// The commands, groups and arguments that may follow.
    names: Vec<String>,
    flags: Vec<Arg>,
    inputs: Vec<Input>,
}

/// The candidates that start with `current`, a line each. A line that leads nowhere has none, and is no error.
pub fn lines(context: &Context, typed: &[String], current: &str) -> String {
    let mut position = locate(context, &Line::new(typed)).unwrap_or_default();
    // A command that has something to confirm offers `--yes` itself.
    let global = flags::GLOBAL
        .get_arguments()
        .filter(|flag| flag.get_id() != "yes");
    position.flags.extend(global.cloned());
    let awaited = typed
        .last()
        .and_then(|last| position.flag(last))
        .filter(|flag| takes_next_word(flag));
    let candidates = match (awaited, current.split_once('=')) {
        (Some(flag), _) => position.values(context, flag),
        (None, Some((name, _))) => {
            let values = position
                .flag(name)
                .map(|flag| position.values(context, flag))
                .unwrap_or_default();
            values
                .iter()
                .map(|value| format!("{name}={value}"))
                .collect()
        }
        _ if current.starts_with('-') => {
            let shown = position
                .flags
                .iter()
                .filter(|flag| !flag.is_hide_set())
                .filter_map(Arg::get_long);
            shown.map(|name| format!("--{name}")).collect()
        }
        _ => position.names,
    };
    let is_typable =
        |word: &str| !word.contains(char::is_control) && unsafe_text::find(word).is_none();
    let fitting = candidates
        .iter()
        .filter(|word| word.starts_with(current) && !word.is_empty() && is_typable(word));
    fitting.fold(String::new(), |lines, word| lines + word + "\n")
}

fn takes_next_word(flag: &Arg) -> bool {
    flag.get_action().takes_values() && !flag.is_require_equals_set()
}

fn service_names(context: &Context) -> Vec<String> {
    services::all(context).unwrap_or_default()
}

fn possible_values(arg: &Arg) -> Vec<String> {
    arg.get_possible_values()
        .iter()
        .map(|value| value.get_name().to_owned())
        .collect()
}

fn choices(input: &Input) -> Vec<String> {
    input
        .choices
        .iter()
        .map(|choice| plain_text(&choice.value))
        .collect()
}

fn locate(context: &Context, line: &Line) -> Result<Position> {
    let words = line.words();
    let words = words.strip_prefix(&["schema"]).unwrap_or(&words);
    if let Some(entry) = words.first().and_then(|word| builtin::named(word)) {
        let command = entry.definition(&context.wiring);
        return Ok(of_builtin(context, command, &words[1..]));
    }
    if words.is_empty() {
        let nouns =
            services::chosen(context, line.service()).and_then(|opened| opened.index.children(&[]));
        let builtins = builtin::names().map(str::to_owned);
        let names = builtins
            .chain(service_names(context))
            .chain(nouns.into_iter().flatten().map(|noun| noun.name));
        return Ok(Position {
            names: names.collect(),
            ..Position::default()
        });
    }
    let (opened, words) = resolve::service(context, words, line.service())?;
    let index = &opened.index;
    let names_in = |group: &[String]| {
        Ok(index
            .children(group)?
            .into_iter()
            .map(|child| child.name)
            .collect())
    };
    match index.resolve(words)? {
        Resolution::Command {
            id,
            used,
            implied_list,
        } => {
            let operation = index.operation(id)?;
            let next = operation
                .inputs
                .iter()
                .filter(|input| input.positional)
                .nth(words.len() - used);
            let names = match operation.command.split_last() {
                Some((_, group)) if implied_list && used == words.len() => names_in(group)?,
                _ => next.map(choices).unwrap_or_default(),
            };
            let command = declare::with_inputs(Command::new("yuan"), &operation, |_| true);
            let flags = command
                .get_arguments()
                .cloned()
                .chain(declare::flags_of_concern(&operation))
                .collect();
            Ok(Position {
                names,
                flags,
                inputs: operation.inputs,
            })
        }
        Resolution::Group { path } => Ok(Position {
            names: names_in(&path)?,
            ..Position::default()
        }),
        Resolution::Unknown { .. } => Ok(Position::default()),
    }
}

fn of_builtin(context: &Context, command: Command, words: &[&str]) -> Position {
    let (mut leaf, mut arguments) = (&command, 0);
    for word in words {
        match leaf.find_subcommand(word) {
            Some(deeper) => leaf = deeper,
            None => arguments += 1,
        }
    }
    let names = match leaf.get_positionals().nth(arguments) {
        Some(_) if command.get_name() == "service" && leaf.get_name() != "add" => {
            service_names(context)
        }
        Some(argument) => possible_values(argument),
        None => leaf
            .get_subcommands()
            .filter(|it| !it.is_hide_set())
            .map(|it| it.get_name().to_owned())
            .collect(),
    };
    Position {
        names,
        flags: leaf.get_arguments().cloned().collect(),
        inputs: Vec::new(),
    }
}

impl Position {
    fn flag(&self, word: &str) -> Option<&Arg> {
        let name = word.strip_prefix("--")?;
        self.flags.iter().find(|flag| flag.get_long() == Some(name))
    }

    fn values(&self, context: &Context, flag: &Arg) -> Vec<String> {
        match (
            self.inputs
                .iter()
                .find(|input| flag.get_long() == Some(&input.flag)),
            flag.get_long(),
        ) {
            (Some(_), _) if flag.is_require_equals_set() => vec!["true".into(), "false".into()],
            (Some(input), _) => choices(input),
            (None, Some("service")) => service_names(context),
            (None, Some("from")) => yuan_catalog::builtins()
                .iter()
                .map(|builtin| builtin.name.into())
                .collect(),
            (None, _) if flag.get_action().takes_values() => possible_values(flag),
            (None, _) => Vec::new(),
        }
    }
}
