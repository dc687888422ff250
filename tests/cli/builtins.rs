//! The built-in descriptions, each against a server on loopback that keeps its vendor's conventions.

mod github;
mod lark;
mod linkai;
mod snipeit;

use serde_json::{Value, json};

use crate::support::Machine;

fn numbered(numbers: impl Iterator<Item = usize>) -> Vec<Value> {
    numbers.map(|id| json!({"id": id})).collect()
}

/// Every row of a list, in order, is one of `0..count`.
#[track_caller]
fn assert_lists(machine: &Machine, command: &str, count: usize) {
    assert_eq!(
        machine.data(&format!("{command} --page-all --fields id")),
        Value::from(numbered(0..count))
    );
}

#[track_caller]
fn says(error: &Value, words: &str) {
    assert!(
        error["message"].as_str().unwrap().contains(words),
        "{error}"
    );
}
