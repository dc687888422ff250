//! `{{N.path}}` in a plan's line: a value that is read from the result of its Nth command.

use serde_json::Value;
use yuan_shared::call::Arguments;
use yuan_shared::field_path::plain_text;
use yuan_shared::operation::{ID_PREFIX, Operation};
use yuan_shared::{Error, FieldPath, Result, Subtype, msg};

use crate::request::update::is_masked;
use crate::stored_plan::Expansion;

#[derive(Clone)]
pub struct Placeholder {
    /// From 0.
    pub command: usize,
    path: FieldPath,
    pub text: String,
}

impl Placeholder {
    pub fn of(text: &str) -> Option<Self> {
        let (number, path) = text.strip_circumfix("{{", "}}")?.trim().split_once('.')?;
        // A line number of 0 is still a placeholder, and one that no command has.
        let command = number.parse::<usize>().ok()?.wrapping_sub(1);
        Some(Self {
            command,
            path: path.into(),
            text: text.into(),
        })
    }

    pub fn value_in(&self, result: &Value) -> Result<Value> {
        match self.path.get(result) {
            Some(value) if !value.is_null() && !is_masked(value) => Ok(value.clone()),
            _ => Err(Error::new(
                Subtype::InvalidValue,
                msg!("plan.no_such_result", text = self.text),
            )),
        }
    }
}

type Fill<'a> = dyn FnMut(&Placeholder) -> Result<Option<Value>> + 'a;

pub fn placeholders(
    operation: &Operation,
    arguments: &Arguments,
    expansion: Expansion,
) -> Vec<Placeholder> {
    let mut found = Vec::new();
    let _ = expand(
        operation,
        &mut arguments.clone(),
        expansion,
        &mut |placeholder| {
            found.push(placeholder.clone());
            Ok(None)
        },
    );
    found
}

pub fn has_placeholder(value: &Value) -> bool {
    match value {
        Value::Array(items) => items.iter().any(has_placeholder),
        Value::Object(fields) => fields.values().any(has_placeholder),
        _ => value.as_str().and_then(Placeholder::of).is_some(),
    }
}

/// Replaces each placeholder for which `fill` has a value.
pub fn expand(
    operation: &Operation,
    arguments: &mut Arguments,
    expansion: Expansion,
    fill: &mut Fill,
) -> Result<()> {
    if expansion == Expansion::None {
        return Ok(());
    }
    for (flag, value) in &mut arguments.values {
        let is_reference = operation
            .inputs
            .iter()
            .any(|input| input.flag == *flag && input.lookup.is_some());
        // What an earlier step gave is an ID, and is not looked up.
        expand_value(value, &mut |placeholder| {
            Ok(fill(placeholder)?.map(|value| match value {
                Value::String(id) if is_reference => format!("{ID_PREFIX}:{id}").into(),
                value => value,
            }))
        })?;
    }
    for (_, text) in arguments
        .params
        .iter_mut()
        .chain(&mut arguments.headers)
        .chain(&mut arguments.fields)
    {
        if let Some(placeholder) = Placeholder::of(text)
            && let Some(value) = fill(&placeholder)?
        {
            *text = plain_text(&value);
        }
    }
    match &mut arguments.body {
        Some(body) if expansion == Expansion::FlagsAndBody => expand_value(body, fill),
        _ => Ok(()),
    }
}

fn expand_value(value: &mut Value, fill: &mut Fill) -> Result<()> {
    match value {
        Value::Array(items) => items
            .iter_mut()
            .try_for_each(|item| expand_value(item, fill)),
        Value::Object(fields) => fields
            .values_mut()
            .try_for_each(|field| expand_value(field, fill)),
        _ => {
            if let Some(placeholder) = value.as_str().and_then(Placeholder::of)
                && let Some(filled) = fill(&placeholder)?
            {
                *value = filled;
            }
            Ok(())
        }
    }
}
