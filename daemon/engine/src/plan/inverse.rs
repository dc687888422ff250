//! The write that reverses a step.

use percent_encoding::percent_decode_str;
use serde_json::Value;
use yuan_shared::call::Arguments;
use yuan_shared::operation::{Input, Operation, Place, Undo, UndoArgument};

use super::fields::{changes, input_named, is_same, part_written};
use super::records::{if_match, path_values};
use crate::request::update::{fits, is_masked, is_update, merges};
use crate::store::plans::Sent;
use crate::stored_plan::{Before, Fields, Step};

pub struct Inverse {
    pub arguments: Arguments,
    /// What the step left in the record.
    pub expected: Fields,
}

/// The operation that reverses this one's steps.
pub fn operation_of(operation: &Operation) -> Option<&Operation> {
    match &operation.undo {
        Some(Undo::Never) => None,
        Some(
            Undo::Delete(inverse)
            | Undo::Declared {
                operation: inverse, ..
            },
        ) => Some(inverse),
        None => is_update(operation).then_some(operation),
    }
}

/// Before a step is applied, this is a forecast: a creation must yet be answered with 201.
pub fn is_undoable(operation: &Operation, step: &Step, sent: Option<&Sent>) -> bool {
    match (
        sent.filter(|sent| sent.outcome == yuan_shared::backend::AuditOutcome::Succeeded),
        &operation.undo,
    ) {
        (Some(sent), _) => inverse(operation, step, sent).is_some(),
        (None, Some(Undo::Never)) => false,
        (None, Some(Undo::Delete(_))) => true,
        (None, Some(Undo::Declared { arguments, .. })) => {
            step.before != Before::Unread
                || !arguments
                    .values()
                    .any(|source| matches!(source, UndoArgument::Before(_)))
        }
        (None, None) => restoring(operation, step).is_some(),
    }
}

pub fn inverse(operation: &Operation, step: &Step, sent: &Sent) -> Option<Inverse> {
    let result = sent.result.as_ref().unwrap_or(&Value::Null);
    let arguments = match &operation.undo {
        None => restoring(operation, step)?,
        Some(Undo::Never) => return None,
        Some(Undo::Delete(delete)) => deleting(operation, delete, step, sent)?,
        Some(Undo::Declared {
            operation: inverse,
            arguments,
        }) => {
            let mut given = Arguments::default();
            for (flag, source) in arguments {
                let value = match (source, &step.before) {
                    (UndoArgument::Input(flag), _) => step.arguments.values.get(flag).cloned(),
                    (UndoArgument::Result(path), _) => path.get(sent.result.as_ref()?).cloned(),
                    (UndoArgument::Before(path), Before::Fields(before)) => {
                        path.get(&before.clone().into()).cloned()
                    }
                    (UndoArgument::Before(_), _) => return None,
                    (UndoArgument::Value(value), _) => Some(value.clone()),
                };
                match value {
                    Some(value) if is_masked(&value) => return None,
                    Some(value) if !value.is_null() => {
                        drop(given.values.insert(flag.clone(), value))
                    }
                    _ if inverse
                        .inputs
                        .iter()
                        .any(|input| input.flag == *flag && input.required) =>
                    {
                        return None;
                    }
                    _ => {}
                }
            }
            given
        }
    };
    // The service may store a value in another form than it was sent in.
    let left = |(name, sent): (&String, &Value)| match result.get(name) {
        Some(kept) => Some((name.clone(), part_written(operation, kept.clone(), sent))),
        None if matches!(operation.undo, Some(Undo::Declared { .. })) => None,
        None => Some((name.clone(), sent.clone())),
    };
    let mut expected: Fields = step.written.iter().filter_map(left).collect();
    if operation.undo.is_none() {
        let changed = changes(operation, step);
        expected.retain(|name, _| changed.iter().any(|change| change.field == *name));
    }
    Some(Inverse {
        arguments,
        expected,
    })
}

/// The update that puts the old values back.
fn restoring(operation: &Operation, step: &Step) -> Option<Arguments> {
    let Before::Fields(before) = &step.before else {
        return None;
    };
    if !is_update(operation) || !step.arguments.uploads.is_empty() || step.written.is_empty() {
        return None;
    }
    let mut arguments = Arguments {
        params: step.arguments.params.clone(),
        ..Arguments::default()
    };
    for input in &operation.inputs {
        let is_kept = match input.place {
            Place::Body => input.constant || (input.required && operation.method != "PUT"),
            Place::Path => true,
            _ => (input.required || input.default.is_some()) && Some(input) != if_match(operation),
        };
        if let Some(value) = step.arguments.values.get(&input.flag).filter(|_| is_kept) {
            arguments.values.insert(input.flag.clone(), value.clone());
        }
    }
    let mut undeclared = Fields::new();
    for change in changes(operation, step) {
        let old = before.get(&change.field)?.clone();
        match input_named(operation, &change.field) {
            Some(input) if fits(input, &old) || (old.is_null() && merges(operation)) => {
                drop(arguments.values.insert(input.flag.clone(), old))
            }
            // A body of its own would keep a PUT from carrying the other fields.
            None if operation.method != "PUT" && old.is_object() == change.after.is_object()
                || old.is_null() && operation.method != "PUT" =>
            {
                undeclared.insert(change.field, old);
            }
            _ => return None,
        }
    }
    if !undeclared.is_empty() {
        arguments.body = Some(undeclared.into());
    }
    // A secret that is written again is masked on both sides, and so would seem not to change.
    let has_secret =
        is_masked(&step.written.clone().into()) || is_masked(&serde_json::json!(arguments));
    (!has_secret).then_some(arguments)
}

/// The deletion of what a creation made.
fn deleting(
    creation: &Operation,
    delete: &Operation,
    step: &Step,
    sent: &Sent,
) -> Option<Arguments> {
    let inputs: Vec<_> = delete
        .inputs
        .iter()
        .filter(|input| input.place == Place::Path)
        .collect();
    let mut values: Vec<_> = path_values(creation, &step.arguments).cloned().collect();
    let own = match sent.created.as_deref()?.trim_end_matches('/') {
        "" => key_in(sent.result.as_ref()?, inputs.last()?)?,
        path => {
            let segments = path
                .rsplit('/')
                .map(|segment| percent_decode_str(segment).decode_utf8_lossy());
            let template = delete
                .path
                .trim_end_matches('/')
                .rsplit('/')
                .filter(|part| !part.is_empty());
            let pairs: Vec<_> = segments.zip(template).collect();
            if pairs.len() < 2
                || pairs
                    .iter()
                    .any(|(segment, part)| !part.starts_with('{') && segment != part)
            {
                return None;
            }
            Value::from(pairs[0].0.as_ref())
        }
    };
    values.push(own);
    let is_whole = values.len() == inputs.len() && !values.iter().any(is_masked);
    let values = inputs
        .iter()
        .map(|input| input.flag.clone())
        .zip(values)
        .collect();
    is_whole.then_some(Arguments {
        values,
        ..Arguments::default()
    })
}

/// The value in a new record that the DELETE's last parameter asks for. An `id` beside a `number` may be either.
fn key_in(record: &Value, input: &Input) -> Option<Value> {
    let name = input.name.to_lowercase();
    let key = match record.get(&input.name) {
        Some(key) => key,
        None if name.ends_with("id") && !name.ends_with("iid") => record.get("id")?,
        None => return None,
    };
    let is_plain = key.is_string() || key.is_number();
    (is_plain && !is_same(None, key, &"".into())).then(|| key.clone())
}
