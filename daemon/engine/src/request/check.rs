//! What the schema clearly forbids: a wrong type, a missing input, a value that is not on the list.

use yuan_shared::call::Arguments;
use yuan_shared::operation::{Body, Encoding, Input, Operation, Place};
use yuan_shared::{Error, Result, Subtype, limits, msg, unsafe_text};

use super::convert::convert;
use super::screen::screen;
use super::update::needs_carrying;

/// Gives each value its input's type and fills in defaults. A name that awaits a look-up stays text.
pub fn check(
    operation: &Operation,
    mut arguments: Arguments,
    strip_unsafe: bool,
) -> Result<Arguments> {
    // A name is only compared, never stored, and names are pasted with such characters in them.
    for input in &operation.inputs {
        if input.lookup.is_some()
            && let Some(name) = arguments.values.get_mut(&input.flag)
        {
            unsafe_text::strip_value(name, &mut 0);
        }
    }
    screen(&mut arguments, strip_unsafe)?;
    let has_body = operation.body.as_ref().is_some_and(|body| body.required)
        || arguments.body.is_some()
        || !arguments.fields.is_empty()
        || operation
            .inputs
            .iter()
            .any(|input| input.place == Place::Body && arguments.values.contains_key(&input.flag));
    let needs_fields = has_body && !needs_carrying(operation, &arguments);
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
        let mut given = arguments.values.get(&input.flag);
        if given.is_none() && input.place == Place::Body && !unchecked {
            given = arguments
                .body
                .as_ref()
                .and_then(|body| body.get(&input.name));
        }
        let value = match given {
            Some(value) if !input.constant => {
                Some(convert(operation, input, value).map_err(|error| error.field(&input.flag))?)
            }
            _ if unchecked => None,
            _ => input.default.clone(),
        };
        match value {
            Some(value) => drop(arguments.values.insert(input.flag.clone(), value)),
            None if input.required
                && !unchecked
                && (input.place != Place::Body || needs_fields) =>
            {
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
    let is_opaque = |body: &Body| body.array || body.encoding == Encoding::Raw;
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
