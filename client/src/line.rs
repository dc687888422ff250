//! A command line: its leading words name the command, and clap reads the rest against that one command.

use clap::error::{ContextKind, ErrorKind};
use clap::{Arg, ArgAction, ArgMatches, Command};
use yuan_shared::nearest::nearest;
use yuan_shared::{Error, Result, Subtype, msg, shell};

use crate::context::Context;
use crate::flags::{self, GLOBAL};
use crate::output::Options;
use crate::words::Words;

#[derive(Clone)]
pub struct Line {
    argv: Vec<String>,
    /// Where the words are, up to the first flag that is not yuan's own.
    places: Vec<usize>,
}

pub enum Parsed {
    Matches(ArgMatches),
    Help(String),
}

impl Line {
    pub fn scan(argv: &[String]) -> Self {
        let (mut places, mut rest) = (Vec::new(), argv.iter().enumerate());
        while let Some((place, word)) = rest.next() {
            let name = word.trim_start_matches('-').split('=').next().unwrap_or_default();
            match flags::ALL.iter().copied().flatten().find(|flag| flag.0 == name) {
                _ if !word.starts_with('-') => places.push(place),
                Some(flag) if !flag.1.is_empty() && !word.contains('=') => drop(rest.next()),
                Some(_) => {}
                None if matches!(name, "help" | "h") => {}
                None => break,
            }
        }
        Self { argv: argv.to_vec(), places }
    }

    pub fn words(&self) -> Vec<&str> {
        self.places.iter().map(|place| self.argv[*place].as_str()).collect()
    }

    /// Everything but the first `used` words.
    pub fn rest(&self, used: usize) -> Vec<String> {
        let words = self.argv.iter().enumerate().filter(|(place, _)| !self.places[..used].contains(place));
        words.map(|(_, word)| word.clone()).collect()
    }

    fn flags(&self) -> impl Iterator<Item = &str> {
        self.argv.iter().map(String::as_str).take_while(|word| *word != "--")
    }

    pub fn wants_help(&self) -> bool {
        self.flags().any(|word| word == "--help" || word == "-h")
    }

    /// `--service`, which is needed before there is a command to parse with.
    pub fn service(&self) -> Option<&str> {
        let values = self.flags().zip(self.flags().skip(1).chain([""]));
        values
            .filter_map(|(word, next)| if word == "--service" { Some(next) } else { word.strip_prefix("--service=") })
            .last()
    }

    /// Help text is looked up only when it is going to be shown.
    pub fn words_for(&self, context: &Context) -> Words {
        if self.wants_help() { context.words() } else { Words::NONE }
    }
}

/// Adds what every command has: the global flags, `--help`, and headings in the user's language.
pub fn complete(command: Command, words: Words, show_global: bool) -> Command {
    fn style(command: Command, words: Words) -> Command {
        let headings = |arg: Arg| match (arg.get_help_heading(), arg.is_positional()) {
            (Some(_), _) => arg,
            (_, true) => arg.help_heading(words.get("help.arguments")),
            (_, false) => arg.help_heading(words.get("help.flags")),
        };
        let command = command.disable_help_flag(true).disable_help_subcommand(true);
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
    let help = Arg::new("help").long("help").short('h').action(ArgAction::Help).help(words.get("flag.help"));
    let global = GLOBAL.iter().map(|flag| flag.arg(words)).chain([help]).map(|arg| arg.global(true).hide(!show_global));
    style(command.args(global), words).no_binary_name(true)
}

/// The end of a help page.
pub fn examples(lines: impl IntoIterator<Item = String>) -> String {
    lines.into_iter().fold("Examples:".to_owned(), |page, line| format!("{page}\n  {line}"))
}

/// Parses `rest`, and takes the output flags from it. `command` has been through [`complete`].
pub fn parse(context: &Context, mut command: Command, rest: Vec<String>) -> Result<Parsed> {
    command =
        command.bin_name(shell::join(["yuan"].into_iter().chain(context.topic.borrow().iter().map(String::as_str))));
    let mut leaf = &command;
    for word in &rest {
        if let Some(deeper) = leaf.find_subcommand(word) {
            context.topic.borrow_mut().push(deeper.get_name().into());
            leaf = deeper;
        }
    }
    let rest = attach_values(leaf, rest);
    let depth = leaf.get_name().to_owned();
    match command.try_get_matches_from_mut(&rest) {
        Ok(matches) => {
            context.set_options(Options::read(context, deepest(&matches))?);
            Ok(Parsed::Matches(matches))
        }
        Err(error) if error.kind() == ErrorKind::DisplayHelp => Ok(Parsed::Help(error.render().to_string())),
        Err(error) => Err(usage_error(&error, find(&command, &depth, &rest))),
    }
}

fn find<'a>(command: &'a Command, name: &str, rest: &[String]) -> &'a Command {
    rest.iter().fold(command, |command, word| {
        command.find_subcommand(word).filter(|_| command.get_name() != name).unwrap_or(command)
    })
}

pub fn deepest(matches: &ArgMatches) -> &ArgMatches {
    matches.subcommand().map_or(matches, |(_, inner)| deepest(inner))
}

/// Lets `--sort -name` and `--active false` mean what they seem to. A value never swallows a `--flag`.
fn attach_values(command: &Command, rest: Vec<String>) -> Vec<String> {
    let mut joined: Vec<String> = Vec::new();
    for word in rest {
        let flag = joined.last().and_then(|last| last.strip_prefix("--"));
        let arg = flag.and_then(|flag| {
            command.get_arguments().find(|arg| {
                arg.get_long() == Some(flag) || arg.get_all_aliases().is_some_and(|aliases| aliases.contains(&flag))
            })
        });
        let belongs = arg.is_some_and(|arg| match arg.is_require_equals_set() {
            true => matches!(word.as_str(), "true" | "false"),
            false => arg.get_action().takes_values() && word.starts_with('-') && !word.starts_with("--"),
        });
        match joined.last_mut().filter(|_| belongs) {
            Some(last) => *last += &format!("={word}"),
            None => joined.push(word),
        }
    }
    joined
}

fn usage_error(error: &clap::Error, command: &Command) -> Error {
    let told = |kind| error.get(kind).map(ToString::to_string).unwrap_or_default();
    let (arg, value) = (told(ContextKind::InvalidArg), told(ContextKind::InvalidValue));
    let name = arg.split([' ', '=', '[']).next().unwrap_or_default();
    match error.kind() {
        ErrorKind::UnknownArgument if arg.starts_with('-') => {
            let known: Vec<_> =
                command.get_arguments().filter_map(|arg| Some(format!("--{}", arg.get_long()?))).collect();
            let renamed = format!("--param-{}", name.trim_start_matches('-'));
            let close = nearest(name.trim_start_matches('-'), known.iter().map(|flag| &flag[2..]));
            let paging = ["limit", "per-page", "per_page", "size", "page_size"]
                .contains(&name.trim_start_matches('-'))
                .then_some("page-size");
            let meant = known
                .iter()
                .find(|flag| **flag == renamed || paging == Some(&flag[2..]))
                .map(|flag| &flag[2..])
                .or(close.first().copied());
            match meant {
                // Nothing that confirms a write is ever offered as a mere correction.
                Some(meant) if !["yes", "repeat"].contains(&meant) => {
                    Error::new(Subtype::UnknownFlag, msg!("usage.unknown_flag_near", name = name, near = meant))
                        .suggest_replacing(name, format!("--{meant}"))
                }
                _ => Error::new(Subtype::UnknownFlag, msg!("usage.unknown_flag", name = name)),
            }
        }
        ErrorKind::UnknownArgument | ErrorKind::TooManyValues => Error::new(
            Subtype::InvalidValue,
            msg!("usage.extra_argument", value = if value.is_empty() { &arg } else { &value }),
        ),
        ErrorKind::InvalidSubcommand => {
            let (typed, names) = (
                told(ContextKind::InvalidSubcommand),
                command.get_subcommands().map(Command::get_name).collect::<Vec<_>>(),
            );
            unknown_command(&typed, nearest(&typed, names.iter().copied()).first().copied(), &names)
        }
        ErrorKind::MissingSubcommand | ErrorKind::DisplayHelpOnMissingArgumentOrSubcommand => {
            missing_command(&command.get_subcommands().map(Command::get_name).collect::<Vec<_>>())
        }
        ErrorKind::MissingRequiredArgument => Error::new(Subtype::MissingArgument, msg!("value.missing", names = arg)),
        ErrorKind::InvalidValue if value.is_empty() => {
            Error::new(Subtype::MissingArgument, msg!("usage.missing_value", name = name))
        }
        ErrorKind::InvalidValue => {
            let choices = told(ContextKind::ValidValue);
            let error = Error::new(
                Subtype::InvalidValue,
                msg!("value.not_a_choice", name = name, value = value, choices = choices),
            );
            nearest(&value, choices.split(", "))
                .iter()
                .take(1)
                .fold(error, |error, meant| error.suggest_replacing(&value, *meant))
        }
        ErrorKind::ArgumentConflict if told(ContextKind::PriorArg) == arg => {
            Error::new(Subtype::InvalidValue, msg!("usage.repeated", name = name))
        }
        ErrorKind::ArgumentConflict => {
            conflict(name, told(ContextKind::PriorArg).split(' ').next().unwrap_or_default())
        }
        _ => {
            let cause = std::error::Error::source(error).map_or_else(|| error.kind().to_string(), ToString::to_string);
            Error::new(Subtype::InvalidValue, msg!("usage.invalid", name = name, value = value, cause = cause))
        }
    }
}

pub fn conflict(one: &str, other: &str) -> Error {
    Error::new(Subtype::InvalidValue, msg!("usage.conflict", one = one, other = other))
}

pub fn unknown_command(typed: &str, meant: Option<&str>, names: &[&str]) -> Error {
    let error = match meant {
        Some(meant) => {
            Error::new(Subtype::UnknownCommand, msg!("usage.unknown_command_near", name = typed, near = meant))
                .suggest_replacing(typed, meant)
        }
        None => Error::new(Subtype::UnknownCommand, msg!("usage.unknown_command", name = typed)),
    };
    error.detail("choices", names)
}

pub fn missing_command(names: &[&str]) -> Error {
    Error::new(Subtype::MissingArgument, msg!("usage.missing_command")).detail("choices", names)
}
