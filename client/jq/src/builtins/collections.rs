//! Functions of arrays and objects, and of any value.

use std::cmp::Ordering;

use crate::operators::{add, subtract};
use crate::order::{compare, compare_to_sort, equal, rank, sorted_keys};
use crate::paths;
use crate::stop::{Result, Stop};
use crate::value::Value;

pub fn find(name: &str, arity: usize) -> Option<fn(Value, &[Value]) -> Result> {
    Some(match (name, arity) {
        ("error", 0) => |value, _| Err(Stop::Error(value)),
        ("not", 0) => |value, _| Ok((!value.is_true()).into()),
        ("type", 0) => |value, _| Ok(value.type_name().into()),
        ("length", 0) => |value, _| length(&value),
        ("keys", 0) => |value, _| match &value {
            Value::Object(fields) => Ok(sorted_keys(fields)
                .into_iter()
                .cloned()
                .map(Value::String)
                .collect()),
            _ => keys(&value).map(Value::from),
        },
        ("keys_unsorted", 0) => |value, _| keys(&value).map(Value::from),
        ("to_entries", 0) => |value, _| entries(&value),
        ("has", 1) => |value, key| has(&value, &key[0]),
        ("contains", 1) => |value, part| {
            if rank(&value) != rank(&part[0]) {
                return Err(Stop::about_both(
                    &value,
                    &part[0],
                    "cannot have their containment checked",
                ));
            }
            Ok(contains(&value, &part[0]).into())
        },
        ("setpath", 2) => |mut value, arguments| {
            paths::set(
                &mut value,
                paths::keys_of(&arguments[0])?,
                arguments[1].clone(),
            )?;
            Ok(value)
        },
        ("delpaths", 1) => |value, doomed| match &doomed[0] {
            Value::Array(doomed) => paths::delete(value, doomed),
            _ => Err(Stop::error("Paths must be specified as an array")),
        },
        ("add", 0) => |value, _| members(&value)?.try_fold(Value::Null, add),
        ("join", 1) => |value, separator| join(&value, &separator[0]),
        ("_flatten", 1) => |value, depth| {
            let mut flat = Vec::new();
            flatten(&value, &depth[0], &mut flat)?;
            Ok(flat.into())
        },
        ("sort", 0) => |value, _| Ok(items(&sorted(&value, None)?)),
        ("unique", 0) => |value, _| Ok(firsts(&sorted(&value, None)?)),
        ("_sort_by", 1) => |value, keys| Ok(items(&sorted(&value, Some(&keys[0]))?)),
        ("_unique_by", 1) => |value, keys| Ok(firsts(&sorted(&value, Some(&keys[0]))?)),
        ("_group_by", 1) => |value, keys| {
            Ok(groups(&sorted(&value, Some(&keys[0]))?)
                .map(items)
                .collect())
        },
        ("min", 0) => |value, _| extreme(&value, &value, Ordering::is_lt),
        ("max", 0) => |value, _| extreme(&value, &value, Ordering::is_ge),
        ("_min_by", 1) => |value, keys| extreme(&value, &keys[0], Ordering::is_lt),
        ("_max_by", 1) => |value, keys| extreme(&value, &keys[0], Ordering::is_ge),
        ("bsearch", 1) => |value, wanted| binary_search(&value, &wanted[0]),
        _ => return None,
    })
}

fn length(value: &Value) -> Result {
    Ok(match value {
        Value::Null => 0.into(),
        Value::Boolean(_) => return Err(Stop::about(value, "has no length")),
        Value::Number(number) => Value::Number(number.absolute()),
        Value::String(text) => text.chars().count().into(),
        Value::Array(items) => items.len().into(),
        Value::Object(fields) => fields.len().into(),
    })
}

fn keys(value: &Value) -> Result<Vec<Value>> {
    match value {
        Value::Array(items) => Ok((0..items.len()).map(Value::from).collect()),
        Value::Object(fields) => Ok(fields.keys().cloned().map(Value::String).collect()),
        _ => Err(Stop::about(value, "has no keys")),
    }
}

fn members(value: &Value) -> Result<Box<dyn Iterator<Item = &Value> + '_>> {
    match value {
        Value::Array(items) => Ok(Box::new(items.iter())),
        Value::Object(fields) => Ok(Box::new(fields.values())),
        _ => Err(Stop::not_iterable(value)),
    }
}

fn entries(value: &Value) -> Result {
    let entry =
        |(key, member): (Value, &Value)| Value::object([("key", key), ("value", member.clone())]);
    Ok(keys(value)?
        .into_iter()
        .zip(members(value)?)
        .map(entry)
        .collect())
}

fn has(value: &Value, key: &Value) -> Result {
    Ok(Value::Boolean(match (value, key) {
        (Value::Null, _) => false,
        (Value::Object(fields), Value::String(key)) => fields.contains_key(key),
        (Value::Array(items), Value::Number(index)) => {
            (0.0..items.len() as f64).contains(&index.float().trunc())
        }
        _ => {
            let (container, key) = (value.type_name(), key.type_name());
            return Err(Stop::error(format!(
                "Cannot check whether {container} has a {key} key"
            )));
        }
    }))
}

fn contains(whole: &Value, part: &Value) -> bool {
    match (whole, part) {
        (Value::String(whole), Value::String(part)) => whole.contains(&**part),
        (Value::Array(items), Value::Array(parts)) => parts
            .iter()
            .all(|part| items.iter().any(|item| contains(item, part))),
        (Value::Object(fields), Value::Object(parts)) => parts
            .iter()
            .all(|(key, part)| fields.get(key).is_some_and(|field| contains(field, part))),
        _ => equal(whole, part),
    }
}

fn join(value: &Value, separator: &Value) -> Result {
    let mut joined = Value::from("");
    for (index, member) in members(value)?.enumerate() {
        if index > 0 {
            joined = add(joined, separator)?;
        }
        joined = match member {
            Value::Boolean(_) | Value::Number(_) => add(joined, &member.to_json().into())?,
            _ => add(joined, member)?,
        };
    }
    Ok(joined)
}

fn flatten(value: &Value, depth: &Value, flat: &mut Vec<Value>) -> Result<()> {
    for member in members(value)? {
        if matches!(member, Value::Array(_)) && depth.as_float() != Some(0.0) {
            flatten(member, &subtract(depth.clone(), &1.into())?, flat)?;
        } else {
            flat.push(member.clone());
        }
    }
    Ok(())
}

struct Keyed<'a> {
    key: &'a Value,
    item: &'a Value,
}

/// Without `keys`, each item is its own key. Items with equal keys keep their order.
fn sorted<'a>(value: &'a Value, keys: Option<&'a Value>) -> Result<Vec<Keyed<'a>>> {
    let (Value::Array(items), Value::Array(sort_keys)) = (value, keys.unwrap_or(value)) else {
        return Err(match keys {
            Some(keys) => {
                Stop::about_both(value, keys, "cannot be sorted, as they are not both arrays")
            }
            None => Stop::about(value, "cannot be sorted, as it is not an array"),
        });
    };
    let keyed = sort_keys.iter().zip(items.iter());
    let mut keyed: Vec<_> = keyed.map(|(key, item)| Keyed { key, item }).collect();
    keyed.sort_by(|left, right| compare_to_sort(left.key, right.key));
    Ok(keyed)
}

fn items(keyed: &[Keyed]) -> Value {
    keyed.iter().map(|keyed| keyed.item.clone()).collect()
}

fn groups<'a>(sorted: &'a [Keyed<'a>]) -> impl Iterator<Item = &'a [Keyed<'a>]> {
    sorted.chunk_by(|left, right| equal(left.key, right.key))
}

fn firsts(sorted: &[Keyed]) -> Value {
    groups(sorted).map(|group| group[0].item.clone()).collect()
}

/// `wins` says whether a later key, so ordered against the best so far, replaces it.
fn extreme(value: &Value, keys: &Value, wins: fn(Ordering) -> bool) -> Result {
    let (Value::Array(items), Value::Array(keys)) = (value, keys) else {
        return Err(Stop::about_both(value, keys, "cannot be iterated over"));
    };
    let keyed = keys
        .iter()
        .zip(items.iter())
        .map(|(key, item)| Keyed { key, item });
    let best = keyed.reduce(|best, next| {
        if wins(compare(next.key, best.key)) {
            next
        } else {
            best
        }
    });
    Ok(best.map(|best| best.item.clone()).unwrap_or_default())
}

/// The standard library's search may find another of several equal items.
fn binary_search(value: &Value, wanted: &Value) -> Result {
    let Value::Array(items) = value else {
        return Err(Stop::about(value, "cannot be searched from"));
    };
    let (mut start, mut end) = (0, items.len());
    while start < end {
        let middle = start.midpoint(end);
        match compare(wanted, &items[middle]) {
            Ordering::Equal => return Ok(middle.into()),
            Ordering::Less => end = middle,
            Ordering::Greater => start = middle + 1,
        }
    }
    Ok((-1.0 - start as f64).into())
}
