//! What the schema clearly forbids: a wrong type, a missing input, a value that is not on the list.

use jiff::civil::Date;
use serde_json::{Number, Value};
use yuan_shared::call::Arguments;
use yuan_shared::day::{self, Day};
use yuan_shared::field_path::plain_text;
use yuan_shared::nearest::nearest;
use yuan_shared::operation::{Input, Kind, Operation, Place};
use yuan_shared::{Error, Result, Subtype, limits, msg, unsafe_text};

const MOST_CHOICES_SHOWN: usize = 30;

/// Gives each value its input's type and fills in defaults. A name that awaits a look-up stays text.
pub fn check(
    operation: &Operation,
    mut arguments: Arguments,
    strip_unsafe: bool,
) -> Result<Arguments> {
    // A name is only compared, never stored, and names are pasted with such characters in them.
    for input in operation
        .inputs
        .iter()
        .filter(|input| input.lookup.is_some())
    {
        arguments
            .values
            .get_mut(&input.flag)
            .into_iter()
            .for_each(|name| unsafe_text::strip_value(name, &mut 0));
    }
    screen(&mut arguments, strip_unsafe)?;
    let has_body = operation.body.as_ref().is_some_and(|body| body.required)
        || arguments.body.is_some()
        || !arguments.fields.is_empty()
        || operation
            .inputs
            .iter()
            .any(|input| input.place == Place::Body && arguments.values.contains_key(&input.flag));
    let mut missing = Vec::new();
    for input in &operation.inputs {
        if input.place == Place::Header
            && let Some(place) = arguments
                .params
                .iter()
                .position(|(name, _)| name.eq_ignore_ascii_case(&input.name))
        {
            let header = arguments.params.remove(place);
            arguments.headers.push(header);
        }
        let unchecked = is_given_unchecked(input, &arguments);
        let in_body = arguments
            .body
            .as_ref()
            .filter(|_| input.place == Place::Body)
            .and_then(|body| body.get(&input.name));
        let given = arguments
            .values
            .get(&input.flag)
            .or(in_body.filter(|_| !unchecked))
            .filter(|_| !input.constant);
        let value = match given {
            Some(value) => {
                Some(convert(operation, input, value).map_err(|error| error.field(&input.flag))?)
            }
            None => input.default.clone().filter(|_| !unchecked),
        };
        match value {
            Some(value) => drop(arguments.values.insert(input.flag.clone(), value)),
            None if input.required && !unchecked && (input.place != Place::Body || has_body) => {
                missing.push(input)
            }
            None => {}
        }
    }
    arguments
        .values
        .values()
        .try_for_each(limits::check_nesting)?;
    if let Some(first) = missing.first() {
        let names = missing
            .iter()
            .map(|input| input.spelled())
            .collect::<Vec<_>>()
            .join(", ");
        let error = Error::new(
            Subtype::MissingArgument,
            msg!("value.missing", names = names),
        );
        return Err(error.field(&first.flag));
    }
    let has_nothing =
        arguments.body.is_none() && arguments.uploads.is_empty() && arguments.fields.is_empty();
    let is_opaque = |body: &yuan_shared::operation::Body| {
        body.array || body.encoding == yuan_shared::operation::Encoding::Raw
    };
    if has_nothing
        && operation
            .body
            .as_ref()
            .is_some_and(|body| body.required && is_opaque(body))
    {
        return Err(Error::new(
            Subtype::MissingArgument,
            msg!("value.missing_body"),
        ));
    }
    Ok(arguments)
}

/// Whether `--param`, `--field` or an upload stands for the input.
fn is_given_unchecked(input: &Input, arguments: &Arguments) -> bool {
    let names = |(key, _): &(String, String)| {
        key.strip_prefix(&input.name)
            .is_some_and(|rest| rest.is_empty() || rest.starts_with(['.', '[']))
    };
    match input.place {
        Place::Query => arguments.params.iter().any(names),
        Place::Header => arguments
            .headers
            .iter()
            .any(|(name, _)| name.eq_ignore_ascii_case(&input.name)),
        Place::Body => {
            arguments.fields.iter().any(names)
                || arguments
                    .uploads
                    .iter()
                    .any(|it| it.field.as_ref() == Some(&input.name))
        }
        Place::Path | Place::Cookie => false,
    }
}

/// Refuses unsafe characters, or removes them.
fn screen(arguments: &mut Arguments, strip: bool) -> Result<()> {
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
    arguments
        .fields
        .iter()
        .try_for_each(|(name, text)| screen_value(name, &guess_type(None, text)))
}

fn screen_value(field: &str, value: &Value) -> Result<()> {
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

fn convert(operation: &Operation, input: &Input, value: &Value) -> Result<Value> {
    if !input.list || value.is_null() {
        return convert_one(operation, input, value);
    }
    let mut converted = Vec::new();
    for item in value
        .as_array()
        .map_or(std::slice::from_ref(value), Vec::as_slice)
    {
        let is_plain =
            matches!(input.kind, Kind::Integer | Kind::Number) || !input.choices.is_empty();
        let items = match (
            item.as_str(),
            item.as_str()
                .filter(|text| text.starts_with('['))
                .and_then(parse_json),
        ) {
            (_, Some(Value::Array(items))) => items,
            // Free text may hold a comma of its own; a number, an ID or a choice cannot.
            (Some(text), _) if is_plain && find_choice(input, item).is_none() => {
                text.split(',').map(|it| it.trim().into()).collect()
            }
            _ => vec![item.clone()],
        };
        for item in &items {
            screen_value(&input.flag, item)?;
            converted.push(convert_one(operation, input, item)?);
        }
    }
    Ok(converted.into())
}

fn convert_one(operation: &Operation, input: &Input, value: &Value) -> Result<Value> {
    let is_text = matches!(input.kind, Kind::String | Kind::Any);
    // A schema that forgets `nullable` is common, and null is how a field is cleared, so the service decides.
    if value.is_null() || (value == "null" && input.nullable && !is_text) {
        return Ok(Value::Null);
    }
    if !input.choices.is_empty() {
        return find_choice(input, value)
            .cloned()
            .ok_or_else(|| not_a_choice(input, value));
    }
    if is_name(operation, input, value) {
        return Ok(value.clone());
    }
    let typed = match (input.kind, value) {
        (Kind::Any, Value::String(text)) if input.place == Place::Body => {
            Some(guess_type(None, text))
        }
        (Kind::Any | Kind::File, _) => Some(value.clone()),
        (_, Value::String(text)) => parse_as(input.kind, text),
        (Kind::Integer, Value::Number(number)) => parse_as(Kind::Integer, number.as_str()),
        (Kind::Number, Value::Number(_))
        | (Kind::Boolean, Value::Bool(_))
        | (Kind::Object, Value::Object(_)) => Some(value.clone()),
        // YAML and spreadsheets make numbers of text such as a serial number.
        (Kind::String | Kind::Decimal, Value::Number(number)) => Some(number.as_str().into()),
        _ => None,
    };
    let typed = typed.ok_or_else(|| {
        let (name, value) = (
            input.spelled(),
            if input.secret {
                yuan_shared::secret::MASK.into()
            } else {
                plain_text(value)
            },
        );
        let message = match input.kind {
            Kind::Integer => msg!("value.not_integer", name = name, value = value),
            Kind::Number | Kind::Decimal => msg!("value.not_number", name = name, value = value),
            Kind::Date => msg!("value.not_date", name = name, value = value),
            Kind::Boolean => msg!("value.not_boolean", name = name, value = value),
            Kind::Object => msg!("value.not_object", name = name, field = input.name),
            _ => msg!("value.not_text", name = name, value = value),
        };
        Error::new(Subtype::InvalidValue, message)
    })?;
    screen_value(&input.flag, &typed)?;
    Ok(typed)
}

/// Data tools write a whole number as `7.0`.
fn whole(text: &str) -> &str {
    text.strip_suffix(".0").unwrap_or(text)
}

fn parse_json(text: &str) -> Option<Value> {
    serde_json::from_str(text).ok()
}

fn parse_as(kind: Kind, text: &str) -> Option<Value> {
    let number = || {
        let (sign, digits) = text
            .trim()
            .strip_prefix('-')
            .map_or(("", text.trim().trim_start_matches('+')), |rest| {
                ("-", rest)
            });
        let zeros = digits
            .bytes()
            .zip(digits.bytes().skip(1))
            .take_while(|(a, b)| *a == b'0' && b.is_ascii_digit())
            .count();
        format!("{sign}{}", &digits[zeros..]).parse::<Number>().ok()
    };
    match kind {
        Kind::Integer if text.ends_with(".0") => parse_as(kind, whole(text)),
        Kind::Integer => number()
            .filter(|number| !number.as_str().contains(['.', 'e', 'E']))
            .map(Value::Number),
        Kind::Number => number().map(Value::Number),
        Kind::Decimal => number().map(|number| number.as_str().into()),
        Kind::Boolean => match text.trim().to_lowercase().as_str() {
            "true" | "yes" | "y" | "1" | "是" => Some(true.into()),
            "false" | "no" | "n" | "0" | "否" => Some(false.into()),
            _ => None,
        },
        // Many services take a whole time where their schema says a date.
        Kind::Date
            if text
                .get(..10)
                .is_some_and(|day| day.parse::<Date>().is_ok()) =>
        {
            Some(text.into())
        }
        Kind::Date => match day::read(&text.to_lowercase()) {
            Day::Certain(day) => Some(day.to_string().into()),
            _ => None,
        },
        Kind::Object => parse_json(text).filter(Value::is_object),
        _ => Some(text.into()),
    }
}

/// The type of text that nothing checks: its input's if it fits, else JSON's if it is JSON, else a string.
pub fn guess_type(input: Option<&Input>, text: &str) -> Value {
    let declared = input.filter(|input| {
        !input.list && input.kind != Kind::Any && !(input.nullable && text == "null")
    });
    declared
        .and_then(|input| parse_as(input.kind, text))
        .or_else(|| parse_json(text))
        .unwrap_or_else(|| text.into())
}

fn find_choice<'a>(input: &'a Input, value: &Value) -> Option<&'a Value> {
    let text = plain_text(value);
    let loosely = |name: &str| name.trim().to_lowercase() == text.trim().to_lowercase();
    let exact = input
        .choices
        .iter()
        .find(|choice| plain_text(&choice.value) == text);
    let mut alike = input.choices.iter().filter(|it| {
        loosely(&plain_text(&it.value)) || it.titles.iter().any(|title| loosely(title))
    });
    exact
        .or_else(|| alike.next().filter(|_| alike.next().is_none()))
        .map(|choice| &choice.value)
}

fn not_a_choice(input: &Input, value: &Value) -> Error {
    let typed = plain_text(value);
    let names: Vec<_> = input
        .choices
        .iter()
        .map(|choice| plain_text(&choice.value))
        .collect();
    let close = nearest(&typed, names.iter().map(String::as_str));
    let shown: Vec<&str> = if names.len() > MOST_CHOICES_SHOWN && !close.is_empty() {
        close.clone()
    } else {
        names.iter().map(String::as_str).collect()
    };
    let shown = &shown[..shown.len().min(MOST_CHOICES_SHOWN)];
    let message = msg!(
        "value.not_a_choice",
        name = input.spelled(),
        value = typed,
        choices = shown.join(", ")
    );
    let error = Error::new(Subtype::InvalidValue, message).choices(shown);
    match close.first() {
        Some(meant) => error.suggest_replacing(typed.as_str(), *meant),
        None => error,
    }
}

/// Whether a value names a record to look up, and is not its ID.
pub fn is_name(operation: &Operation, input: &Input, value: &Value) -> bool {
    let lookup = operation
        .lookups
        .iter()
        .find(|lookup| Some(&lookup.name) == input.lookup.as_ref());
    let (Some(lookup), Some(text)) = (lookup, value.as_str().map(str::trim)) else {
        return false;
    };
    let prefixed = text
        .split_once([':', '：'])
        .is_some_and(|(prefix, _)| lookup.keys.iter().any(|key| key.prefix == prefix));
    let could_be_id = match input.kind {
        Kind::Integer | Kind::Number => whole(text)
            .parse::<u64>()
            .is_ok_and(|id| id.to_string() == whole(text)),
        _ => text
            .chars()
            .all(|c| c.is_ascii_alphanumeric() || "-_".contains(c)),
    };
    !text.is_empty() && (prefixed || !could_be_id)
}
