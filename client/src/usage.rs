//! Usage errors. Each names the nearest valid command, flag or value.

use clap::error::{ContextKind, ErrorKind};
use clap::{Arg, Command};
use yuan_shared::nearest::nearest;
use yuan_shared::secret::names_a_secret;
use yuan_shared::{Error, Subtype, msg};

use crate::invocation::flags;
use crate::invocation::values::Expected;
use crate::words::Words;

/// What services and other tools call `--page-size`.
const PAGE_SIZE_NAMES: [&str; 4] = ["per-page", "per_page", "size", "page_size"];
/// These confirm a write, so they are never offered as a mere correction.
const CONFIRMATIONS: [&str; 2] = ["yes", "repeat"];

/// `command` is the subcommand that was being parsed.
pub fn of_clap(error: &clap::Error, command: &Command) -> Error {
    let told = |kind| error.get(kind).map(ToString::to_string).unwrap_or_default();
    let arg = told(ContextKind::InvalidArg);
    let value = told(ContextKind::InvalidValue);
    let name = arg.split([' ', '=', '[']).next().unwrap_or_default();
    let verbs: Vec<_> = command.get_subcommands().map(Command::get_name).collect();
    match error.kind() {
        ErrorKind::UnknownArgument if arg.starts_with('-') => unknown_flag(name, command),
        ErrorKind::UnknownArgument | ErrorKind::TooManyValues => {
            extra_argument(if value.is_empty() { &arg } else { &value })
        }
        ErrorKind::InvalidSubcommand => {
            let typed = told(ContextKind::InvalidSubcommand);
            let close = nearest(&typed, verbs.iter().copied());
            unknown_command(&typed, close.first().copied(), &verbs)
        }
        ErrorKind::MissingSubcommand | ErrorKind::DisplayHelpOnMissingArgumentOrSubcommand => {
            missing_command(verbs)
        }
        ErrorKind::MissingRequiredArgument => missing(&arg),
        ErrorKind::InvalidValue if value.is_empty() => Error::new(
            Subtype::MissingArgument,
            msg!("usage.missing_value", name = name),
        ),
        ErrorKind::InvalidValue => {
            let choices = told(ContextKind::ValidValue);
            not_a_choice(name, &value, &choices.split(", ").collect::<Vec<_>>())
        }
        ErrorKind::ArgumentConflict => match told(ContextKind::PriorArg) {
            prior if prior == arg => repeated(name),
            prior => conflict(name, prior.split(' ').next().unwrap_or_default()),
        },
        _ => invalid_value(error, name, &value),
    }
}

fn invalid_value(error: &clap::Error, flag: &str, value: &str) -> Error {
    let cause = std::error::Error::source(error);
    let name = flag.trim_start_matches('-');
    let message = match cause.and_then(|cause| cause.downcast_ref()) {
        Some(Expected::Count { least }) => {
            msg!(
                "usage.not_a_count",
                name = name,
                value = value,
                least = least
            )
        }
        Some(Expected::Seconds) => msg!("usage.not_seconds", name = name, value = value),
        Some(Expected::Pair) => msg!("usage.not_a_pair", name = name, value = value),
        None => {
            let cause = cause.map_or_else(|| error.kind().to_string(), ToString::to_string);
            msg!("usage.invalid", name = flag, value = value, cause = cause)
        }
    };
    Error::new(Subtype::InvalidValue, message)
}

fn unknown_flag(flag: &str, command: &Command) -> Error {
    let known: Vec<_> = command.get_arguments().filter_map(Arg::get_long).collect();
    let name = flag.trim_start_matches('-');
    let Some(meant) = meant_flag(name, &known) else {
        return Error::new(
            Subtype::UnknownFlag,
            msg!("usage.unknown_flag", name = flag),
        );
    };
    let error = Error::new(
        Subtype::UnknownFlag,
        msg!("usage.unknown_flag_near", name = flag, near = meant),
    );
    // Under another name, the value would no longer be known for a secret.
    if names_a_secret(name) {
        return error;
    }
    error.suggest_replacing(flag, format!("--{meant}"))
}

fn meant_flag<'a>(name: &str, known: &[&'a str]) -> Option<&'a str> {
    let is_renamed = |flag: &str| {
        flag.strip_prefix("param-") == Some(name)
            || (flag == "page-size" && PAGE_SIZE_NAMES.contains(&name))
    };
    if let Some(flag) = known.iter().find(|flag| is_renamed(flag)) {
        return Some(flag);
    }
    // yuan's own flags would give a service's value another meaning, so a mere likeness is not enough.
    let is_plausible =
        |flag: &&str| flags::own(flag).is_none() || is_typo(name, flag) || flag.starts_with(name);
    nearest(name, known.iter().copied())
        .into_iter()
        .find(is_plausible)
        .filter(|flag| !CONFIRMATIONS.contains(flag))
}

/// Whether `typed` is within a slip of the finger of `meant`.
pub fn is_typo(typed: &str, meant: &str) -> bool {
    strsim::damerau_levenshtein(typed, meant) <= 1 + typed.len() / 6
}

pub fn conflict(one: &str, other: &str) -> Error {
    Error::new(
        Subtype::InvalidValue,
        msg!("usage.conflict", one = one, other = other),
    )
}

pub fn repeated(name: &str) -> Error {
    Error::new(Subtype::InvalidValue, msg!("usage.repeated", name = name))
}

pub fn missing(names: &str) -> Error {
    Error::new(
        Subtype::MissingArgument,
        msg!("value.missing", names = names),
    )
}

pub fn extra_argument(value: &str) -> Error {
    Error::new(
        Subtype::InvalidValue,
        msg!("usage.extra_argument", value = value),
    )
}

/// Says which line of a plan is at fault.
pub fn in_line(words: Words, number: u64, mut error: Error) -> Error {
    error.message = msg!(
        "plan.in_line",
        line = number,
        message = words.say(&error.message)
    );
    error.detail("line", number)
}

/// It quotes nothing that was typed.
pub fn secret_argument() -> Error {
    Error::new(Subtype::InvalidValue, msg!("auth.secret_argument"))
        .suggest(["auth", "login", "--help"])
}

pub fn not_a_choice(name: &str, value: &str, choices: &[impl AsRef<str>]) -> Error {
    let choices: Vec<_> = choices.iter().map(AsRef::as_ref).collect();
    let message = msg!(
        "value.not_a_choice",
        name = name,
        value = value,
        choices = choices.join(", ")
    );
    let error = Error::new(Subtype::InvalidValue, message);
    match nearest(value, choices.iter().copied()).first() {
        Some(meant) => error.suggest_replacing(value, *meant),
        None => error,
    }
}

pub fn unknown_command(typed: &str, meant: Option<&str>, names: &[impl ToString]) -> Error {
    let error = match meant {
        Some(meant) => Error::new(
            Subtype::UnknownCommand,
            msg!("usage.unknown_command_near", name = typed, near = meant),
        )
        .suggest_replacing(typed, meant),
        None => Error::new(
            Subtype::UnknownCommand,
            msg!("usage.unknown_command", name = typed),
        ),
    };
    error.choices(names.iter().map(ToString::to_string))
}

pub fn missing_command(names: impl IntoIterator<Item = impl ToString>) -> Error {
    Error::new(Subtype::MissingArgument, msg!("usage.missing_command")).choices(names)
}
