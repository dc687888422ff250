//! The command to run next, printed from an [`Invocation`].
//!
//! A suggestion keeps every value that the caller gave. Where it adds a guess, it drops the caller's
//! consent, since the guess is not what was confirmed.

use serde_json::Value;
use yuan_shared::call::Pages;
use yuan_shared::field_path::plain_text;
use yuan_shared::{Amendment, ColumnFix, Error, Suggestion, shell};

use crate::invocation::builtin::Builtin;
use crate::invocation::builtin::plan::Plan;
use crate::invocation::values::Pair;
use crate::invocation::{Command, Invocation};

const LONGEST_SUGGESTION: usize = 1200;

/// Turns the error's suggestion into a whole command.
pub fn complete(error: Error, invocation: &Invocation) -> Error {
    let words = match &error.suggestion {
        Some(Suggestion::Run(words)) => Some(words.clone()),
        Some(Suggestion::Amend(amendment)) => amended(invocation.clone(), amendment),
        Some(Suggestion::Replace { typed, meant }) => {
            replaced(invocation.clone(), error.field.as_deref(), typed, meant)
        }
        None => None,
    };
    or_help(error, words, invocation.topic())
}

/// Suggests `words` where they fit into an envelope, else the help page of `topic`.
pub fn or_help(error: Error, words: Option<Vec<String>>, topic: Vec<String>) -> Error {
    match words {
        Some(words) if shell::yuan(&words).len() <= LONGEST_SUGGESTION => error.suggest(words),
        _ => error.suggest(topic.into_iter().chain(["--help".into()])),
    }
}

/// Suggests the help page of `topic` in place of a corrected command.
///
/// A plan's line needs this: corrected and run alone, it would leave out the other lines.
pub fn uncorrected(error: Error, topic: Vec<String>) -> Error {
    match error.suggestion {
        Some(Suggestion::Run(_)) => error,
        _ => or_help(error, None, topic),
    }
}

/// For an error in a plan's line. What would have been suggested for the command alone is in `corrected_line`.
pub fn for_line(mut error: Error, line: &Invocation) -> Error {
    if let Some(Suggestion::Amend(amendment)) = &error.suggestion
        && let Some(words) = amended(line.clone(), amendment)
    {
        error = error.detail("corrected_line", shell::join(words));
    }
    uncorrected(error, line.topic())
}

/// The command, moved on to the rest of its list.
pub fn next_page(invocation: &Invocation, next: &Pages) -> Option<String> {
    let mut invocation = invocation.clone();
    let paging = &mut invocation.call_flags_mut()?.paging;
    paging.page = next.page;
    paging.page_size = next.size;
    paging.page_cursor.clone_from(&next.cursor);
    // The rest of a list must not replace the file that holds its start.
    invocation.global.out = None;
    unconfirmed(invocation).map(shell::yuan)
}

/// The words of the command, without its consent.
pub fn unconfirmed(mut invocation: Invocation) -> Option<Vec<String>> {
    withdraw_consent(&mut invocation);
    Some(invocation.spelling()?.words())
}

fn withdraw_consent(invocation: &mut Invocation) {
    invocation.global.yes = false;
    if let Some(flags) = invocation.call_flags_mut() {
        flags.writing.repeat = false;
    }
    if let Command::Builtin(builtin) = &mut invocation.command
        && let Builtin::Plan(Plan::Apply { repeat, .. }) = builtin.as_mut()
    {
        *repeat = false;
    }
}

fn amended(mut invocation: Invocation, amendment: &Amendment) -> Option<Vec<String>> {
    match amendment {
        Amendment::Confirm => invocation.global.yes = true,
        Amendment::DryRun => invocation.call_flags_mut()?.preview.dry_run = true,
        Amendment::AllowPartial => invocation.call_flags_mut()?.paging.allow_partial = true,
        Amendment::NoPageLimit => invocation.call_flags_mut()?.paging.page_limit = Some(0),
        Amendment::Out(name) => {
            invocation.global.out = Some(name.into());
            withdraw_consent(&mut invocation);
        }
        Amendment::BatchEncoding(name) => {
            invocation.call_flags_mut()?.reading.batch_encoding = Some(name.clone());
            withdraw_consent(&mut invocation);
        }
        Amendment::BatchSheet(name) => {
            invocation.call_flags_mut()?.reading.batch_sheet = Some(name.clone());
            withdraw_consent(&mut invocation);
        }
        Amendment::BatchColumns(fixes) => {
            let reading = &mut invocation.call_flags_mut()?.reading;
            for fix in fixes.iter().cloned() {
                match fix {
                    ColumnFix::Map { column, flag } => reading.batch_map.push(Pair {
                        name: column,
                        value: flag,
                    }),
                    ColumnFix::Ignore { column } => reading.batch_ignore.push(column),
                }
            }
            withdraw_consent(&mut invocation);
        }
    }
    Some(invocation.spelling()?.words())
}

/// `field` is the flag at fault, where the error names one.
fn replaced(
    mut invocation: Invocation,
    field: Option<&str>,
    typed: &str,
    meant: &str,
) -> Option<Vec<String>> {
    withdraw_consent(&mut invocation);
    let (Command::Call(call), Some(flag)) = (&mut invocation.command, field) else {
        return Some(invocation.spelling()?.with_value(typed, meant)?.words());
    };
    let items = match call.values.get_mut(flag)? {
        Value::Array(items) => items.as_mut_slice(),
        one => std::slice::from_mut(one),
    };
    *items.iter_mut().find(|item| plain_text(item) == typed)? = meant.into();
    Some(invocation.spelling()?.words())
}
