//! The error envelope.

use serde_json::{Map, Value, json};
use yuan_shared::field_path::plain_text;
use yuan_shared::{Error, Suggestion, key, shell, unsafe_text};

use super::json::write_json_text;
use super::meta::notice_text;
use super::options::Options;
use super::preview::{Preview, write_details};
use crate::context::Context;
use crate::invocation::values::Form;

const LONGEST_ENVELOPE: usize = 3900;
/// The fields of an error, and of its preview, that are never shortened.
const KEPT: [&str; 4] = ["suggestion", "plan_id", "next", "summary"];

/// Prints the error, and gives the exit code.
pub fn fail(context: &Context, options: &Options, error: Error) -> u8 {
    let (words, console) = (context.words(), &context.console);
    // Any other suggestion needs a command to amend, and this error came before there was one.
    let suggestion = match &error.suggestion {
        Some(Suggestion::Run(words)) => shell::yuan(words),
        _ => shell::yuan(["--help"]),
    };
    let mut fields = json!({
        "type": error.subtype.error_type(),
        "subtype": error.subtype,
        "code": error.code,
        "message": words.say(&error.message),
        "hint": words.hint(&error),
        "suggestion": suggestion,
        "related_commands": error.related_commands,
        "retryable": error.retryable,
        "request_id": error.request_id,
    });
    for (name, value) in error.optional_fields() {
        fields[name] = value;
    }
    if let Some(notice) = notice_text(context, &[]) {
        fields["notice"] = notice.into();
    }
    unsafe_text::strip_value(&mut fields, &mut 0);
    let mut preview = None;
    if console.err_is_terminal && options.tabulates_preview(true) {
        preview = Preview::of(fields["preview"].to_string().as_bytes());
    }
    let text = if preview.is_some() || (options.form == Form::Table && console.err_is_terminal) {
        for_people(context, fields, preview).into()
    } else {
        envelope(fields, console.err_is_terminal, options.ascii)
    };
    console.print_error(&text);
    error.subtype.error_type().exit_code()
}

/// Shortens the largest field until the whole fits.
fn envelope(fields: Value, indent: bool, ascii: bool) -> Vec<u8> {
    let mut envelope = json!({"ok": false, "status": "error", "error": fields});
    loop {
        let json = if indent {
            format!("{envelope:#}\n")
        } else {
            format!("{envelope}\n")
        };
        let mut text = Vec::new();
        let _ = write_json_text(&mut text, json.as_bytes(), ascii);
        if String::from_utf8_lossy(&text).chars().count() <= LONGEST_ENVELOPE {
            return text;
        }
        envelope["error"]["shortened"] = true.into();
        if let Some(fields) = envelope["error"].as_object_mut() {
            shorten_largest(fields);
        }
    }
}

/// A preview's fields count as the error's own. Its steps go whole, from the last, since a part of one would mislead.
fn shorten_largest(fields: &mut Map<String, Value>) {
    let mut candidates = Vec::new();
    for (name, field) in fields {
        if name == "preview" && field.is_object() {
            candidates.extend(field.as_object_mut().into_iter().flatten());
        } else {
            candidates.push((name, field));
        }
    }
    candidates.retain(|(name, _)| !KEPT.contains(&name.as_str()));
    match candidates.into_iter().max_by_key(|(_, field)| size(field)) {
        Some((name, Value::Array(steps))) if name == "steps" && steps.len() > 1 => {
            drop(steps.pop())
        }
        Some((_, field)) => shorten(field),
        None => {}
    }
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
            let text = plain_text(other);
            let kept = (text.chars().count() / 2).min(LONGEST_ENVELOPE);
            *other = format!("{}…", text.chars().take(kept).collect::<String>()).into();
        }
    }
}

fn for_people(context: &Context, fields: Value, preview: Option<Preview>) -> String {
    const LEFT_OUT: [&str; 5] = ["type", "subtype", "code", "retryable", "http_status"];
    let mut fields = fields.as_object().cloned().unwrap_or_default();
    let [message, hint, suggestion] = ["message", "hint", "suggestion"]
        .map(|name| plain_text(&fields.shift_remove(name).unwrap_or_default()));
    fields.retain(|name, value| {
        !LEFT_OUT.contains(&name.as_str()) && !value.is_null() && *value != json!([])
    });
    let (mut details, width) = (Vec::new(), context.console.error_width());
    if let Some(preview) = preview {
        fields.retain(|name, _| name != "preview" && name != "plan_id");
        details.push(b'\n');
        let _ = preview.write(context, width, &mut details);
    }
    let _ = write_details(fields, width, &mut details);
    let details = String::from_utf8_lossy(&details);
    let next = context.words().get(key!("output.next"));
    format!("{message}\n{details}{hint}\n{next} {suggestion}\n")
}
