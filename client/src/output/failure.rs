//! The error envelope.

use serde_json::{Value, json};
use yuan_shared::{Error, Suggestion, shell, unsafe_text};

use super::options::Form;
use super::render::write_json_text;
use crate::context::Context;

const LONGEST_ENVELOPE: usize = 3900;
const LONGEST_SUGGESTION: usize = 1200;

/// Prints the error, and gives the exit code.
pub fn fail(context: &Context, error: Error) -> u8 {
    let (words, options) = (context.words(), context.options());
    let mut fields = json!({
        "type": error.subtype.error_type(),
        "subtype": error.subtype,
        "code": error.code,
        "message": words.say(&error.message),
        "hint": words.hint(&error),
        "suggestion": suggestion(context, error.suggestion.as_ref()),
        "related_commands": error.related_commands,
        "retryable": error.retryable,
        "request_id": error.request_id,
    });
    error
        .optional_fields()
        .iter()
        .for_each(|(name, value)| fields[name] = value.clone());
    if let Some(notice) = super::meta::notice_text(context, &[]) {
        fields["notice"] = notice.into();
    }
    unsafe_text::strip_value(&mut fields, &mut 0);
    let mut text = Vec::new();
    if options.form == Form::Table && context.console.err_is_terminal {
        text = for_people(context, fields).into();
    } else {
        let mut envelope = json!({"ok": false, "status": "error", "error": fields});
        loop {
            text.clear();
            let json = if context.console.err_is_terminal {
                format!("{envelope:#}\n")
            } else {
                format!("{envelope}\n")
            };
            let _ = write_json_text(&mut text, json.as_bytes(), options.ascii);
            if String::from_utf8_lossy(&text).chars().count() <= LONGEST_ENVELOPE {
                break;
            }
            envelope["error"]["shortened"] = true.into();
            let parts = envelope["error"]
                .as_object_mut()
                .into_iter()
                .flatten()
                .filter(|(name, _)| *name != "suggestion");
            parts
                .map(|(_, part)| part)
                .max_by_key(|part| size(part))
                .into_iter()
                .for_each(shorten);
        }
    }
    context.console.print_error(&text);
    error.subtype.error_type().exit_code()
}

/// This command line with some words replaced or added, where it can be repeated at all.
pub fn again(
    context: &Context,
    change: impl FnOnce(&mut Vec<String>),
    added: &[String],
) -> Option<String> {
    let mut words = context.argv.clone();
    change(&mut words);
    let end = words
        .iter()
        .position(|word| word == "--")
        .unwrap_or(words.len());
    words.splice(end..end, added.iter().cloned());
    Some(format!("yuan {}", shell::join(words))).filter(|_| !context.holds_secret.get())
}

fn suggestion(context: &Context, suggestion: Option<&Suggestion>) -> String {
    let line = match suggestion {
        Some(Suggestion::Run(words)) => Some(format!("yuan {}", shell::join(words))),
        Some(Suggestion::Amend(amendment)) => again(context, |_| {}, &amendment.words()),
        Some(Suggestion::Replace { typed, meant }) => {
            let replaced = |word: &str| match word.split_once('=') {
                _ if word == typed => Some(meant.clone()),
                Some((flag, value)) if flag == typed => Some(format!("{meant}={value}")),
                Some((flag, value)) if value == typed => Some(format!("{flag}={meant}")),
                _ => None,
            };
            let found = context
                .argv
                .iter()
                .enumerate()
                .find_map(|(place, word)| Some((place, replaced(word)?)));
            // A guess at what was meant is not what the person confirmed.
            found.and_then(|(place, word)| {
                again(
                    context,
                    |words| {
                        words[place] = word;
                        words.retain(|word| word != "--yes");
                    },
                    &[],
                )
            })
        }
        None => None,
    };
    let help = || {
        shell::join(
            ["yuan"]
                .into_iter()
                .chain(context.topic.borrow().iter().map(String::as_str))
                .chain(["--help"]),
        )
    };
    line.filter(|line| line.len() <= LONGEST_SUGGESTION)
        .unwrap_or_else(help)
}

fn size(value: &Value) -> usize {
    value.to_string().len()
}

/// Halves the longest text or list within `value`.
fn shorten(value: &mut Value) {
    let whole = size(value);
    let largest = match value {
        Value::Array(items) => items.iter_mut().max_by_key(|item| size(item)),
        Value::Object(fields) => fields.values_mut().max_by_key(|field| size(field)),
        _ => None,
    };
    if let Some(largest) = largest.filter(|largest| size(largest) > 60 && size(largest) * 8 > whole)
    {
        return shorten(largest);
    }
    match value {
        Value::Array(items) => items.truncate(items.len() / 2),
        Value::Object(fields) => {
            *fields = fields.clone().into_iter().take(fields.len() / 2).collect()
        }
        other => {
            let text = yuan_shared::field_path::plain_text(other);
            *other = format!(
                "{}…",
                text.chars()
                    .take((text.chars().count() / 2).min(LONGEST_ENVELOPE))
                    .collect::<String>()
            )
            .into();
        }
    }
}

fn for_people(context: &Context, mut fields: Value) -> String {
    let words = context.words();
    let mut take = |name: &str| {
        fields
            .as_object_mut()
            .and_then(|fields| fields.shift_remove(name))
            .unwrap_or_default()
    };
    let [message, hint, suggestion] = ["message", "hint", "suggestion"]
        .map(|name| yuan_shared::field_path::plain_text(&take(name)));
    ["type", "subtype", "code", "retryable", "http_status"]
        .into_iter()
        .for_each(|name| drop(take(name)));
    fields
        .as_object_mut()
        .into_iter()
        .for_each(|fields| fields.retain(|_, value| !value.is_null() && *value != json!([])));
    let mut details = Vec::new();
    let _ = yuan_sheets::write_record(&fields, context.console.width(), &mut details);
    let details = if fields == json!({}) {
        "".into()
    } else {
        String::from_utf8_lossy(&details)
    };
    format!(
        "{message}\n{details}{hint}\n{} {suggestion}\n",
        words.get("output.next")
    )
}
