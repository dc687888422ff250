//! Usage errors. Each names the nearest valid command, flag or value.

use clap::Command;
use clap::error::{ContextKind, ErrorKind};
use yuan_shared::nearest::nearest;
use yuan_shared::{Error, Subtype, msg};

pub fn usage_error(error: &clap::Error, command: &Command) -> Error {
    let told = |kind| error.get(kind).map(ToString::to_string).unwrap_or_default();
    let (arg, value) = (
        told(ContextKind::InvalidArg),
        told(ContextKind::InvalidValue),
    );
    let name = arg.split([' ', '=', '[']).next().unwrap_or_default();
    match error.kind() {
        ErrorKind::UnknownArgument if arg.starts_with('-') => {
            let known: Vec<_> = command
                .get_arguments()
                .filter_map(|arg| Some(format!("--{}", arg.get_long()?)))
                .collect();
            let renamed = format!("--param-{}", name.trim_start_matches('-'));
            let close = nearest(
                name.trim_start_matches('-'),
                known.iter().map(|flag| &flag[2..]),
            );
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
                Some(meant) if !["yes", "repeat"].contains(&meant) => Error::new(
                    Subtype::UnknownFlag,
                    msg!("usage.unknown_flag_near", name = name, near = meant),
                )
                .suggest_replacing(name, format!("--{meant}")),
                _ => Error::new(
                    Subtype::UnknownFlag,
                    msg!("usage.unknown_flag", name = name),
                ),
            }
        }
        ErrorKind::UnknownArgument | ErrorKind::TooManyValues => Error::new(
            Subtype::InvalidValue,
            msg!(
                "usage.extra_argument",
                value = if value.is_empty() { &arg } else { &value }
            ),
        ),
        ErrorKind::InvalidSubcommand => {
            let (typed, names) = (
                told(ContextKind::InvalidSubcommand),
                command
                    .get_subcommands()
                    .map(Command::get_name)
                    .collect::<Vec<_>>(),
            );
            unknown_command(
                &typed,
                nearest(&typed, names.iter().copied()).first().copied(),
                &names,
            )
        }
        ErrorKind::MissingSubcommand | ErrorKind::DisplayHelpOnMissingArgumentOrSubcommand => {
            missing_command(
                &command
                    .get_subcommands()
                    .map(Command::get_name)
                    .collect::<Vec<_>>(),
            )
        }
        ErrorKind::MissingRequiredArgument => {
            Error::new(Subtype::MissingArgument, msg!("value.missing", names = arg))
        }
        ErrorKind::InvalidValue if value.is_empty() => Error::new(
            Subtype::MissingArgument,
            msg!("usage.missing_value", name = name),
        ),
        ErrorKind::InvalidValue => not_a_choice(
            name,
            &value,
            &told(ContextKind::ValidValue)
                .split(", ")
                .collect::<Vec<_>>(),
        ),
        ErrorKind::ArgumentConflict if told(ContextKind::PriorArg) == arg => {
            Error::new(Subtype::InvalidValue, msg!("usage.repeated", name = name))
        }
        ErrorKind::ArgumentConflict => conflict(
            name,
            told(ContextKind::PriorArg)
                .split(' ')
                .next()
                .unwrap_or_default(),
        ),
        _ => {
            let cause = std::error::Error::source(error)
                .map_or_else(|| error.kind().to_string(), ToString::to_string);
            Error::new(
                Subtype::InvalidValue,
                msg!("usage.invalid", name = name, value = value, cause = cause),
            )
        }
    }
}

pub fn conflict(one: &str, other: &str) -> Error {
    Error::new(
        Subtype::InvalidValue,
        msg!("usage.conflict", one = one, other = other),
    )
}

pub fn not_a_choice(name: &str, value: &str, choices: &[&str]) -> Error {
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

pub fn unknown_command(typed: &str, meant: Option<&str>, names: &[&str]) -> Error {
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
    error.choices(names)
}

pub fn missing_command(names: &[&str]) -> Error {
    Error::new(Subtype::MissingArgument, msg!("usage.missing_command")).choices(names)
}
