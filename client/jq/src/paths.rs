//! Reading, setting and deleting by key and by path. The key of a slice is `{"start": …, "end": …}`.

use std::collections::HashSet;
use std::mem::take;
use std::ops::Range;
use std::rc::Rc;

use crate::order::{compare_to_sort, equal};
use crate::stop::{Result, Stop};
use crate::value::{Fields, Value};

const LARGEST_INDEX: usize = (i32::MAX >> 2) as usize;

pub fn index(value: &Value, key: &Value) -> Result {
    let found = match (value, key) {
        (Value::Object(fields), Value::String(key)) => fields.get(key),
        (Value::Array(items), Value::Number(index)) => {
            position(index.float(), items.len()).and_then(|index| items.get(index))
        }
        (Value::Null, Value::String(_) | Value::Number(_) | Value::Object(_)) => None,
        (Value::Array(items), Value::Object(bounds)) => {
            let part = &items[slice(bounds, items.len())?];
            // As in jq, a slice that has every item is the array itself.
            let is_whole = part.len() == items.len() && !part.is_empty();
            return Ok(if is_whole {
                value.clone()
            } else {
                part.to_vec().into()
            });
        }
        (Value::String(text), Value::Object(bounds)) => {
            let range = slice(bounds, text.chars().count())?;
            let characters = text.chars().skip(range.start).take(range.len());
            return Ok(characters.collect::<String>().into());
        }
        (Value::Array(items), Value::Array(wanted)) => return Ok(occurrences(items, wanted)),
        _ => {
            let (container, key) = (value.type_name(), key.described());
            return Err(Stop::error(format!("Cannot index {container} with {key}")));
        }
    };
    Ok(found.cloned().unwrap_or_default())
}

/// A negative index counts from the end. The position may lie past the end, but not before the start.
fn position(index: f64, length: usize) -> Option<usize> {
    match index as i32 as isize {
        _ if index.is_nan() => None,
        index @ ..0 => length.checked_add_signed(index),
        index => Some(index as usize),
    }
}

fn slice(bounds: &Fields, length: usize) -> Result<Range<usize>> {
    let length = length as f64;
    let bound = |name: &str, default: f64| match bounds.get(name) {
        Some(Value::Null) => Ok(default),
        Some(Value::Number(number)) => Ok(match number.float() {
            bound if bound.is_nan() => default,
            bound if bound < 0.0 => (bound + length).max(0.0),
            bound => bound.min(length),
        }),
        _ => Err(Stop::error("Array/string slice indices must be integers")),
    };
    let (start, end) = (bound("start", 0.0)?.floor(), bound("end", length)?.ceil());
    Ok(start as usize..end.max(start) as usize)
}

fn occurrences(items: &[Value], wanted: &[Value]) -> Value {
    if wanted.is_empty() {
        return Vec::new().into();
    }
    let matches = |run: &[Value]| {
        run.iter()
            .zip(wanted)
            .all(|(item, other)| equal(item, other))
    };
    let runs = items.windows(wanted.len()).enumerate();
    runs.filter(|(_, run)| matches(run))
        .map(|(start, _)| start)
        .collect()
}

pub fn keys_of(path: &Value) -> Result<&[Value]> {
    match path {
        Value::Array(keys) => Ok(keys),
        _ => Err(Stop::error("Path must be specified as an array")),
    }
}

pub fn get(value: &Value, path: &[Value]) -> Result {
    path.iter()
        .try_fold(value.clone(), |value, key| index(&value, key))
}

pub fn set(value: &mut Value, path: &[Value], new: Value) -> Result<()> {
    match path.split_first() {
        Some((key, rest)) => change(value, key, |inner| set(inner, rest, new)),
        None => {
            *value = new;
            Ok(())
        }
    }
}

/// Changes what is at the key, which is made if it is missing.
fn change(
    value: &mut Value,
    key: &Value,
    edit: impl FnOnce(&mut Value) -> Result<()>,
) -> Result<()> {
    match (&mut *value, key) {
        (Value::Object(fields), Value::String(key)) => {
            edit(Rc::make_mut(fields).entry(key.clone()).or_default())
        }
        (Value::Array(items), Value::Number(index)) => {
            edit(item_at(Rc::make_mut(items), index.float())?)
        }
        (Value::Null, Value::String(_)) => {
            *value = Value::Object(Rc::default());
            change(value, key, edit)
        }
        (Value::Null, Value::Number(_)) => {
            *value = Value::Array(Rc::default());
            change(value, key, edit)
        }
        (_, Value::Object(bounds)) => {
            let mut part = index(value, key)?;
            edit(&mut part)?;
            replace_slice(value, bounds, part)
        }
        _ => {
            index(value, key)?;
            let (key, container) = (key.type_name(), value.type_name());
            Err(Stop::error(format!(
                "Cannot update field at {key} index of {container}"
            )))
        }
    }
}

fn item_at(items: &mut Vec<Value>, index: f64) -> Result<&mut Value> {
    let index = match position(index, items.len()) {
        None if index.is_nan() => return Err(Stop::error("Cannot set array element at NaN index")),
        None => return Err(Stop::error("Out of bounds negative array index")),
        Some(index) if index > LARGEST_INDEX => return Err(Stop::error("Array index too large")),
        Some(index) => index,
    };
    if index >= items.len() {
        items.resize(index + 1, Value::Null);
    }
    Ok(&mut items[index])
}

fn replace_slice(value: &mut Value, bounds: &Fields, part: Value) -> Result<()> {
    let mut items = match take(value) {
        Value::Array(items) => Rc::unwrap_or_clone(items),
        Value::Null => Vec::new(),
        _ => return Err(Stop::error("Cannot update string slices")),
    };
    let range = slice(bounds, items.len())?;
    let Value::Array(part) = part else {
        return Err(Stop::error(
            "A slice of an array can only be assigned another array",
        ));
    };
    items.splice(range, Rc::unwrap_or_clone(part));
    *value = items.into();
    Ok(())
}

/// Lets go of what is at the path, so that a copy taken before can be changed in place.
pub fn release(value: &mut Value, path: &[Value]) {
    let Some((key, rest)) = path.split_first() else {
        return *value = Value::Null;
    };
    let inner = match (value, key) {
        (Value::Object(fields), Value::String(key)) => Rc::make_mut(fields).get_mut(key),
        (Value::Array(items), Value::Number(index)) => position(index.float(), items.len())
            .and_then(|index| Rc::make_mut(items).get_mut(index)),
        _ => None,
    };
    if let Some(inner) = inner {
        release(inner, rest);
    }
}

/// Every path means what it did before any was deleted.
pub fn delete(mut value: Value, paths: &[Value]) -> Result {
    let mut paths: Vec<&Value> = paths.iter().collect();
    paths.sort_by(|left, right| compare_to_sort(left, right));
    let mut sorted = Vec::with_capacity(paths.len());
    for path in paths {
        let Value::Array(keys) = path else {
            let found = path.type_name();
            return Err(Stop::error(format!(
                "Path must be specified as array, not {found}"
            )));
        };
        sorted.push(keys.as_slice());
    }
    if sorted.first().is_some_and(|path| path.is_empty()) {
        return Ok(Value::Null);
    }
    delete_below(&mut value, &sorted, 0)?;
    Ok(value)
}

/// The paths are sorted, and their first `depth` keys lead to `value`.
fn delete_below(value: &mut Value, paths: &[&[Value]], depth: usize) -> Result<()> {
    let mut doomed = Vec::new();
    for group in paths.chunk_by(|left, right| equal(&left[depth], &right[depth])) {
        let (shortest, key) = (group[0], &group[0][depth]);
        if shortest.len() == depth + 1 {
            doomed.push(key);
        } else if !matches!(index(value, key)?, Value::Null) {
            if let Value::Array(_) = key {
                // No such key can be changed, but jq reports a fault below it first.
                delete_below(&mut index(value, key)?, group, depth + 1)?;
            }
            change(value, key, |inner| delete_below(inner, group, depth + 1))?;
        }
    }
    match value {
        _ if doomed.is_empty() => Ok(()),
        Value::Null => Ok(()),
        Value::Array(items) => delete_items(Rc::make_mut(items), &doomed),
        Value::Object(fields) => delete_fields(Rc::make_mut(fields), &doomed),
        _ => Err(Stop::error(format!(
            "Cannot delete fields from {}",
            value.type_name()
        ))),
    }
}

fn delete_items(items: &mut Vec<Value>, keys: &[&Value]) -> Result<()> {
    let mut doomed = HashSet::new();
    for key in keys {
        match key {
            // jq counts these from the end, where they name nothing.
            Value::Number(index) if index.float() > -1.0 && index.float() < 0.0 => {}
            Value::Number(index) => doomed.extend(position(index.float(), items.len())),
            Value::Object(bounds) => doomed.extend(slice(bounds, items.len())?),
            _ => {
                return Err(Stop::error(format!(
                    "Cannot delete {} element of array",
                    key.type_name()
                )));
            }
        }
    }
    let mut positions = 0..;
    items.retain(|_| {
        positions
            .next()
            .is_some_and(|position| !doomed.contains(&position))
    });
    Ok(())
}

/// The keys are sorted.
fn delete_fields(fields: &mut Fields, keys: &[&Value]) -> Result<()> {
    let mut names = Vec::with_capacity(keys.len());
    for key in keys {
        let wrong_type =
            || Stop::error(format!("Cannot delete {} field of object", key.type_name()));
        names.push(key.as_str().ok_or_else(wrong_type)?);
    }
    if let [name] = names[..] {
        fields.shift_remove(name);
    } else {
        fields.retain(|key, _| names.binary_search(&&**key).is_err());
    }
    Ok(())
}
