//! A first overlay for a service: what was inferred, spelled out so that a person can correct it.

use indexmap::IndexMap;
use serde_json::{Value, json};
use yuan_shared::Result;
use yuan_shared::operation::{Operation, Risk};
use yuan_shared::paging::PagingStyle;

use crate::index::Index;
use crate::wrapper::Wrapper;

const HEADING: &str = "\
# A draft, inferred from names and schemas. Check each action before you use it: one that makes an operation a read
# lets it run without --yes.
overlay: 1.0.0
";

struct Action {
    target: String,
    why: &'static str,
    update: Value,
}

/// The text of an overlay file.
pub fn draft_overlay(index: &Index) -> Result<String> {
    let mut operations = Vec::new();
    let mut risks = Vec::new();
    for listing in index.listings()? {
        let operation = index.operation(listing.id)?;
        risks.extend(risk(&operation));
        operations.push(operation);
    }
    let actions = wrapper(index.wrapper()?, &operations)
        .into_iter()
        .chain(paging(&operations))
        .chain(risks);
    // JSON is YAML too, and keeps the service's names from being read as anything but text.
    let written = |action: Action| {
        let Action {
            target,
            why,
            update,
        } = action;
        format!(
            "\n  - target: {}\n    description: {why}\n    update: {update}",
            json!(target)
        )
    };
    let actions: String = actions.map(written).collect();
    let info = json!({"title": index.about()?.title.en, "version": "1"});
    Ok(printable(&format!(
        "{HEADING}info: {info}\nactions:{}\n",
        if actions.is_empty() { " []" } else { &actions }
    )))
}

/// Escapes the characters that JSON leaves bare in a string, and that YAML refuses or may take for a line's end.
fn printable(draft: &str) -> String {
    let spelled = |c: char| match c {
        '\u{7F}'..='\u{9F}' | '\u{2028}' | '\u{2029}' | '\u{FEFF}' | '\u{FFFE}' | '\u{FFFF}' => {
            format!(r"\u{:04x}", u32::from(c))
        }
        _ => c.into(),
    };
    draft.chars().map(spelled).collect()
}

fn on_service(why: &'static str, update: Value) -> Action {
    Action {
        target: "$".into(),
        why,
        update,
    }
}

fn on(operation: &Operation, why: &'static str, update: Value) -> Action {
    let path = operation.path.replace('\\', r"\\").replace('\'', r"\'");
    Action {
        target: format!("$.paths['{path}'].{}", operation.method.to_lowercase()),
        why,
        update,
    }
}

fn wrapper(wrapper: Wrapper, operations: &[Operation]) -> Vec<Action> {
    let Wrapper {
        data,
        success,
        code,
        message,
    } = wrapper;
    let mut actions = Vec::new();
    if data.is_some()
        && operations
            .iter()
            .all(|operation| operation.reply.data.is_none())
    {
        actions.push(on_service(
            "Most replies hold their result in this field.",
            json!({"x-yuan-reply": {"data": data}}),
        ));
    }
    let failure = match (&success, &code) {
        (Some(success), _) => json!({"at": format!("body.{success}"), "is": [false]}),
        (None, Some(code)) => json!({"at": format!("body.{code}"), "not": [0, 200]}),
        (None, None) => return actions,
    };
    if operations
        .iter()
        .all(|operation| operation.errors.is_empty())
    {
        let rule = without_nulls(json!({"when": [failure], "message": message, "code": code}));
        actions.push(on_service(
            "Failure is reported in the body, whatever the status.",
            json!({"x-yuan-errors": [rule]}),
        ));
    }
    actions
}

/// The commonest way of paging goes on the service, and every other on its operation.
fn paging(operations: &[Operation]) -> Vec<Action> {
    let declaration = |operation: &Operation| {
        let paging = operation
            .paging
            .as_ref()
            .filter(|paging| paging.style != PagingStyle::None)?;
        let in_body = if paging.in_body { Some(true) } else { None };
        let (style, param, size) = (paging.style, &paging.param, &paging.size_param);
        Some(without_nulls(
            json!({"style": style, "param": param, "size_param": size, "in_body": in_body}),
        ))
    };
    let mut counts = IndexMap::<_, usize>::new();
    for declared in operations.iter().filter_map(declaration) {
        *counts.entry(declared).or_default() += 1;
    }
    let common = counts
        .into_iter()
        .filter(|(declared, _)| declared["param"].is_string())
        .max_by_key(|(_, count)| *count);
    let common = common.map(|(declared, _)| declared).unwrap_or_default();

    let mut actions = Vec::new();
    if !common.is_null() {
        actions.push(on_service(
            "Most lists are paged this way.",
            json!({"x-yuan-paging": common}),
        ));
    }
    for operation in operations {
        let has_parameter = operation
            .inputs
            .iter()
            .any(|input| common["param"] == input.name.as_str());
        match declaration(operation) {
            Some(own) if own != common => {
                actions.push(on(
                    operation,
                    "It is paged another way.",
                    json!({"x-yuan-paging": own}),
                ));
            }
            None if has_parameter && operation.risk == Risk::Read => {
                actions.push(on(
                    operation,
                    "It returns no list.",
                    json!({"x-yuan-paging": {"style": "none"}}),
                ));
            }
            _ => {}
        }
    }
    actions
}

fn risk(operation: &Operation) -> Option<Action> {
    let (why, risk) = if operation.looks_like_read {
        ("Its name says that it only reads.", Risk::Read)
    } else if operation.method == "GET" && operation.risk != Risk::Read {
        ("It seems to change something.", operation.risk)
    } else {
        return None;
    };
    Some(on(operation, why, json!({"x-yuan-risk": risk})))
}

fn without_nulls(mut object: Value) -> Value {
    if let Some(members) = object.as_object_mut() {
        members.retain(|_, value| !value.is_null());
    }
    object
}
