//! Reading the rest of a command line against its one command.

use clap::error::ErrorKind;
use clap::{Arg, ArgAction, ArgMatches, Command};
use yuan_shared::{Result, shell};

use super::usage::usage_error;
use crate::context::Context;
use crate::flags::GLOBAL;
use crate::output::Options;
use crate::words::Words;

pub enum Parsed {
    Matches(ArgMatches),
    Help(String),
}

/// Adds what every command has: the global flags, `--help`, and headings in the user's language.
pub fn complete(command: Command, words: Words) -> Command {
    fn style(command: Command, words: Words) -> Command {
        let headings = |arg: Arg| match (arg.get_help_heading(), arg.is_positional()) {
            (Some(_), _) => arg,
            (_, true) => arg.help_heading(words.get("help.arguments")),
            (_, false) => arg.help_heading(words.get("help.flags")),
        };
        let command = command
            .disable_help_flag(true)
            .disable_help_subcommand(true);
        if words.language().is_none() {
            return command.mut_subcommands(|command| style(command, words));
        }
        command
            .help_template(format!(
                "{{about-with-newline}}\n{} {{usage}}\n\n{{all-args}}{{after-help}}",
                words.get("help.usage")
            ))
            .subcommand_help_heading(words.get("help.commands"))
            .mut_args(headings)
            .mut_subcommands(|command| style(command, words))
    }
    let help = Arg::new("help")
        .long("help")
        .short('h')
        .action(ArgAction::Help)
        .help(words.get("flag.help"));
    let global = GLOBAL
        .iter()
        .map(|flag| flag.arg(words))
        .chain([help])
        .map(|arg| arg.global(true).hide(true));
    style(command.args(global), words).no_binary_name(true)
}

/// The end of a help page.
pub fn examples(lines: impl IntoIterator<Item = String>) -> String {
    lines
        .into_iter()
        .fold("Examples:".to_owned(), |page, line| {
            format!("{page}\n  {line}")
        })
}

/// Parses `rest`, and takes the output flags from it. `command` has been through [`complete`].
pub fn parse(context: &Context, mut command: Command, rest: Vec<String>) -> Result<Parsed> {
    command = command.bin_name(shell::join(
        ["yuan"]
            .into_iter()
            .chain(context.topic.borrow().iter().map(String::as_str)),
    ));
    let mut leaf = &command;
    for word in &rest {
        if let Some(deeper) = leaf.find_subcommand(word) {
            context.topic.borrow_mut().push(deeper.get_name().into());
            leaf = deeper;
        }
    }
    let rest = attach_values(leaf, rest);
    match command.try_get_matches_from_mut(&rest) {
        Ok(matches) => {
            context.set_options(Options::read(context, deepest(&matches))?);
            Ok(Parsed::Matches(matches))
        }
        Err(error) if error.kind() == ErrorKind::DisplayHelp => {
            Ok(Parsed::Help(error.render().to_string()))
        }
        Err(error) => Err(usage_error(&error, descend(&command, &rest))),
    }
}

/// The deepest subcommand that `words` name.
pub fn descend<'a>(command: &'a Command, words: &[impl AsRef<str>]) -> &'a Command {
    words.iter().fold(command, |command, word| {
        command.find_subcommand(word.as_ref()).unwrap_or(command)
    })
}

fn deepest(matches: &ArgMatches) -> &ArgMatches {
    matches
        .subcommand()
        .map_or(matches, |(_, inner)| deepest(inner))
}

/// Lets `--sort -name` and `--active false` mean what they seem to. A value never swallows a `--flag`.
fn attach_values(command: &Command, rest: Vec<String>) -> Vec<String> {
    let mut joined: Vec<String> = Vec::new();
    for word in rest {
        let flag = joined.last().and_then(|last| last.strip_prefix("--"));
        let arg = flag.and_then(|flag| {
            command.get_arguments().find(|arg| {
                arg.get_long() == Some(flag)
                    || arg
                        .get_all_aliases()
                        .is_some_and(|aliases| aliases.contains(&flag))
            })
        });
        let belongs = arg.is_some_and(|arg| match arg.is_require_equals_set() {
            true => matches!(word.as_str(), "true" | "false"),
            false => {
                arg.get_action().takes_values() && word.starts_with('-') && !word.starts_with("--")
            }
        });
        match joined.last_mut().filter(|_| belongs) {
            Some(last) => *last += &format!("={word}"),
            None => joined.push(word),
        }
    }
    joined
}
