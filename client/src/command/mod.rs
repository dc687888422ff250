//! Generated commands: `yuan [SERVICE] NOUN… VERB`.

pub mod bind;
pub mod declare;
mod files;
pub mod help;

use yuan_catalog::{CommandId, Resolution};
use yuan_shared::nearest::nearest;
use yuan_shared::{Error, Result, Subtype, shell};

use crate::context::Context;
use crate::line::{self, Line, Parsed};
use crate::output::Outcome;
use crate::services::{self, Opened, refresh};
use crate::{builtin, output};

/// The pages that `--page-all` reads unless told otherwise.
pub const PAGE_LIMIT: u64 = 20;
const MOST_CHOICES: usize = 40;

/// The service that `words` begin with, else the one that is `named`, else the default; and how many words it took.
pub fn service_of(
    context: &Context,
    words: &[&str],
    named: Option<&str>,
) -> Result<(Opened, usize)> {
    match words.first() {
        Some(first)
            if named.is_none_or(|named| named == *first) && services::exists(context, first) =>
        {
            let opened = services::open(context, first)?;
            // With a default service named `assets`, `yuan assets list` can only mean its noun.
            let is_unknown = |words| {
                Ok::<_, Error>(matches!(
                    opened.index.resolve(words)?,
                    Resolution::Unknown { used: 0, .. }
                ))
            };
            let is_noun = is_unknown(&words[1..])?
                && (named.is_some() || services::default(context)?.as_deref() == Some(first))
                && !is_unknown(words)?;
            Ok((opened, usize::from(!is_noun)))
        }
        Some(first) if named.is_none() && services::default(context)?.is_none() => {
            Err(misspelled(context, first).unwrap_or_else(|| services::none_chosen(context)))
        }
        _ => Ok((services::chosen(context, named)?, 0)),
    }
}

/// The error for a first word that is close to a built-in command or a service.
fn misspelled(context: &Context, word: &str) -> Option<Error> {
    let services = services::all(context).unwrap_or_default();
    let names: Vec<_> = builtin::ALL
        .iter()
        .map(|builtin| builtin.name)
        .chain(services.iter().map(String::as_str))
        .collect();
    let meant = nearest(word, names.iter().copied())
        .into_iter()
        .find(|name| strsim::damerau_levenshtein(word, name) <= 1 + word.len() / 6);
    match (meant, word) {
        (_, "login" | "logout" | "whoami") => {
            Some(line::unknown_command(word, None, &names).suggest(["auth", word]))
        }
        _ => Some(line::unknown_command(word, Some(meant?), &names)),
    }
}

pub fn invoke(context: &Context, line: &Line) -> Result<Outcome> {
    let (opened, used) = service_of(context, &line.words(), line.service())?;
    refresh::look_after(context, &opened);
    let error = match attempt(context, line, &opened, used) {
        Err(error) => error,
        outcome => return outcome,
    };
    let is_unknown = matches!(
        error.subtype,
        Subtype::UnknownCommand | Subtype::UnknownFlag
    ) || (error.subtype == Subtype::InvalidValue && !error.choices.is_empty());
    let may_be_stale = matches!(
        error.subtype,
        Subtype::Refused | Subtype::NotFound | Subtype::MissingArgument
    );
    if (is_unknown || may_be_stale) && refresh::after_mistake(context, &opened, is_unknown) {
        return attempt(
            context,
            line,
            &services::open(context, &opened.service.name)?,
            used,
        );
    }
    Err(error)
}

fn attempt(context: &Context, line: &Line, opened: &Opened, before: usize) -> Result<Outcome> {
    let words = &line.words()[before..];
    let set_topic = |path: &[String]| {
        context
            .topic
            .replace([std::slice::from_ref(&opened.service.name), path].concat())
    };
    match opened.index.resolve(words)? {
        Resolution::Command {
            id,
            used,
            implied_list,
        } => {
            let operation = opened.index.operation(id)?;
            if implied_list && line.wants_help() {
                return help::group(
                    context,
                    opened,
                    &operation.command[..operation.command.len() - 1],
                );
            }
            set_topic(&operation.command);
            run(context, line, opened, id, operation, before + used)
        }
        Resolution::Group { path } if line.wants_help() => help::group(context, opened, &path),
        Resolution::Group { path } => {
            set_topic(&path);
            Err(line::missing_command(
                &names_in(opened, &path)?
                    .iter()
                    .map(String::as_str)
                    .collect::<Vec<_>>(),
            ))
        }
        Resolution::Unknown {
            path,
            used,
            nearest,
        } => {
            set_topic(&path);
            Err(misspelled(context, words[used])
                .filter(|_| before + used == 0 && nearest.is_empty())
                .map_or_else(|| unknown(opened, words, &path, used, &nearest), Ok)?)
        }
    }
}

fn names_in(opened: &Opened, group: &[String]) -> Result<Vec<String>> {
    Ok(opened
        .index
        .children(group)?
        .into_iter()
        .take(MOST_CHOICES)
        .map(|child| child.name)
        .collect())
}

/// The error for `words[used]`, which is not under `path`.
pub fn unknown(
    opened: &Opened,
    words: &[&str],
    path: &[String],
    used: usize,
    nearest: &[String],
) -> Result<Error> {
    let names = names_in(opened, path)?;
    let mut error = line::unknown_command(
        words[used],
        nearest.first().map(String::as_str),
        &names.iter().map(String::as_str).collect::<Vec<_>>(),
    );
    for hit in opened.index.search(&words.join(" "), 3)? {
        if let yuan_catalog::Found::Command(listing) = hit.found {
            error.related_commands.push(format!(
                "yuan {} {}",
                opened.service.name,
                shell::join(listing.command)
            ));
        }
    }
    Ok(error)
}

fn run(
    context: &Context,
    line: &Line,
    opened: &Opened,
    id: CommandId,
    operation: yuan_shared::operation::Operation,
    used: usize,
) -> Result<Outcome> {
    let words = line.words_for(context);
    let manual = line
        .wants_help()
        .then(|| opened.index.manual(id))
        .transpose()?;
    let rest = line.rest(used);
    let mut command = declare::command(&operation, manual.as_ref(), words);
    if let Some(manual) = &manual {
        command = help::describe(command, opened, &operation, manual, words);
    }
    let given = match line::parse(context, line::complete(command, words), rest)? {
        Parsed::Help(page) => return Outcome::text(page),
        Parsed::Matches(given) => given,
    };
    let deprecated = declare::deprecated(&operation, &given);
    let arguments = declare::arguments(context, &operation, &given)?;
    let request = bind::request(context, opened, Some(id), operation, arguments, &given)?;
    let mut outcome = output::receive(context, request)?;
    outcome.deprecated = deprecated;
    if context.options().form == output::Form::Table && !outcome.meta.dry_run {
        outcome.columns = opened.index.manual(id)?.columns;
    }
    Ok(outcome)
}
