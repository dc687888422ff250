//! Keeping hidden characters out of a request.

use serde_json::Value;
use yuan_shared::call::Arguments;
use yuan_shared::{Error, Result, Subtype, msg, unsafe_text};

/// Refuses unsafe characters, or removes them.
pub fn screen(arguments: &mut Arguments, strip: bool) -> Result<()> {
    let screen_text = |field: &str, text: &mut String| match unsafe_text::find(text) {
        None => Ok(()),
        Some(_) if strip => {
            *text = unsafe_text::strip(text, &mut 0).into_owned();
            Ok(())
        }
        Some(found) => Err(unsafe_character(field, found)),
    };
    for (name, text) in arguments
        .params
        .iter_mut()
        .chain(&mut arguments.headers)
        .chain(&mut arguments.fields)
    {
        screen_text(&name.clone(), name)?;
        screen_text(name, text)?;
    }
    for upload in &mut arguments.uploads {
        screen_text("file", &mut upload.file_name)?;
    }
    let values = arguments
        .values
        .iter_mut()
        .map(|(flag, value)| (flag.as_str(), value));
    for (field, value) in values.chain(arguments.body.iter_mut().map(|body| ("", body))) {
        if strip {
            unsafe_text::strip_value(value, &mut 0);
        }
        screen_value(field, value)?;
    }
    // JSON within text can spell them as escapes.
    for (name, text) in &arguments.fields {
        if let Ok(json) = serde_json::from_str(text) {
            screen_value(name, &json)?;
        }
    }
    Ok(())
}

pub fn screen_value(field: &str, value: &Value) -> Result<()> {
    let within = |key: &dyn std::fmt::Display| {
        if field.is_empty() {
            key.to_string()
        } else {
            format!("{field}.{key}")
        }
    };
    match value {
        Value::String(text) => {
            unsafe_text::find(text).map_or(Ok(()), |found| Err(unsafe_character(field, found)))
        }
        Value::Array(items) => items
            .iter()
            .enumerate()
            .try_for_each(|(place, item)| screen_value(&within(&place), item)),
        Value::Object(fields) => fields.iter().try_for_each(|(key, item)| {
            screen_value(&within(key), &key.as_str().into())?;
            screen_value(&within(key), item)
        }),
        _ => Ok(()),
    }
}

fn unsafe_character(field: &str, found: char) -> Error {
    let code_point = format!("U+{:04X}", u32::from(found));
    Error::new(
        Subtype::UnsafeCharacter,
        msg!("value.unsafe", field = field, code_point = code_point),
    )
    .field(field)
    .detail("code_point", code_point)
}
