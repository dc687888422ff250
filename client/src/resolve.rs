//! Which service and which of its commands some words name.

use std::rc::Rc;

use yuan_catalog::{Found, Resolution};
use yuan_shared::nearest::nearest;
use yuan_shared::{Error, Result, Subtype, shell};

use crate::context::Context;
use crate::invocation::builtin;
use crate::services::{self, Opened, refresh};
use crate::usage;

const MOST_CHOICES: usize = 40;
const MOST_RELATED: usize = 3;

/// The words of a command as `search` gives it, or without its `yuan`.
pub fn command_words(given: &[impl AsRef<str>]) -> Vec<&str> {
    given
        .iter()
        .flat_map(|text| text.as_ref().split_whitespace())
        .skip_while(|word| *word == "yuan")
        .collect()
}

/// The service that `words` begin with, else the one that is `named`, else the default; and the words after it.
pub fn service<'a, 'w>(
    context: &Context,
    words: &'a [&'w str],
    named: Option<&str>,
) -> Result<(Opened, &'a [&'w str])> {
    let Some((first, rest)) = words.split_first() else {
        return Ok((services::chosen(context, named)?, words));
    };
    if named.is_none_or(|named| named == *first) && services::exists(context, first) {
        let opened = services::open(context, first)?;
        let is_unknown = |words| -> Result<bool> {
            let resolution = opened.index.resolve(words)?;
            Ok(matches!(resolution, Resolution::Unknown { used: 0, .. }))
        };
        // With a default service named `assets`, `yuan assets list` can only mean its noun.
        let is_noun = is_unknown(rest)?
            && (named.is_some() || services::default(context)?.as_deref() == Some(first))
            && !is_unknown(words)?;
        return Ok((opened, if is_noun { words } else { rest }));
    }
    if named.is_none() && services::default(context)?.is_none() {
        return Err(misspelled(context, first).unwrap_or_else(|| services::none_chosen(context)));
    }
    Ok((services::chosen(context, named)?, words))
}

/// The error for a first word that is close to a built-in command or a service.
pub fn misspelled(context: &Context, word: &str) -> Option<Error> {
    let services = services::all(context).unwrap_or_default();
    let mut names: Vec<&str> = builtin::names().collect();
    names.extend(services.iter().map(String::as_str));
    if matches!(word, "login" | "logout" | "whoami") {
        return Some(usage::unknown_command(word, None, &names).suggest(["auth", word]));
    }
    let meant = nearest(word, names.iter().copied())
        .into_iter()
        .find(|name| usage::is_typo(word, name))?;
    Some(usage::unknown_command(word, Some(meant), &names))
}

/// The first commands and groups in `group`.
pub fn names_in(opened: &Opened, group: &[String]) -> Result<Vec<String>> {
    let children = opened.index.children(group)?.into_iter();
    Ok(children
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
    let meant = nearest.first().map(String::as_str);
    let mut error = usage::unknown_command(words[used], meant, &names_in(opened, path)?);
    for hit in opened.index.search(&words.join(" "), MOST_RELATED)? {
        if let Found::Command(listing) = hit.found {
            let words = [&opened.service.name].into_iter().chain(&listing.command);
            error.related_commands.push(shell::yuan(words));
        }
    }
    Ok(error)
}

/// The service's newer description, where `error` may come from an old one and the command is worth another try.
pub fn refreshed(context: &Context, opened: &Opened, error: &Error) -> Result<Option<Rc<Opened>>> {
    let is_unknown = match error.subtype {
        Subtype::UnknownCommand | Subtype::UnknownFlag => true,
        Subtype::InvalidValue if !error.choices.is_empty() => true,
        Subtype::Refused | Subtype::NotFound | Subtype::MissingArgument => false,
        _ => return Ok(None),
    };
    // A request that was sent is never tried again.
    let may_retry = is_unknown && error.delivery.is_none();
    if !refresh::after_mistake(context, opened, may_retry) {
        return Ok(None);
    }
    Ok(Some(services::open(context, &opened.service.name)?.into()))
}

/// Runs `attempt`, and once more if it failed for want of a newer description.
pub fn with_refresh<T>(
    context: &Context,
    opened: Opened,
    mut attempt: impl FnMut(Rc<Opened>) -> Result<T>,
) -> Result<T> {
    refresh::look_after(context, &opened);
    let opened = Rc::new(opened);
    attempt(opened.clone()).or_else(|error| match refreshed(context, &opened, &error)? {
        Some(newer) => attempt(newer),
        None => Err(error),
    })
}
