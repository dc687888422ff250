//! The catalog through its public interface: descriptions in, commands out.

#![expect(
    clippy::unwrap_used,
    reason = "a helper of a test fails by panicking too"
)]

mod builtins;
mod cases;
mod changes;
mod documents;
mod drafts;
mod finding;
mod manual;
mod mutations;
mod published;
mod risks;
mod shapes;
mod writes;

use std::collections::HashSet;

use serde_json::Value;
use url::Url;
use yuan_catalog::{Found, Index, Resolution, Source, Sources, compile};
use yuan_shared::operation::{Operation, Place};
use yuan_shared::{Error, Result, Subtype, msg};

fn source(address: &str, text: impl AsRef<[u8]>) -> Source {
    Source {
        location: address.parse().unwrap(),
        bytes: text.as_ref().to_vec(),
    }
}

fn is_own_flag(flag: &str) -> bool {
    ["data", "dry-run", "file", "page", "timeout", "yes"].contains(&flag)
        || flag.starts_with("page-")
}

fn no_file(_: &Url) -> Result<Vec<u8>> {
    Err(Error::new(
        Subtype::NotFound,
        msg!("catalog.not_an_operation"),
    ))
}

fn try_index(document: &str, overlay: Option<&str>, previous: Option<&Index>) -> Result<Index> {
    let document = source("https://shop.test/openapi.yaml", document);
    let overlays = overlay
        .iter()
        .map(|overlay| source("https://shop.test/overlay.yaml", overlay))
        .collect();
    Index::from_bytes(compile(Sources {
        overlays,
        previous,
        ..Sources::new(document, &mut no_file, is_own_flag)
    })?)
}

/// An OpenAPI 3 document, given without its first line.
fn index(fragment: &str) -> Index {
    try_index(&format!("openapi: 3.1.0\n{fragment}"), None, None).unwrap()
}

/// An overlay whose actions start on line 3.
fn overlay(actions: &str) -> String {
    format!("overlay: 1.0.0\nactions:\n{actions}")
}

fn operation(index: &Index, command: &str) -> Operation {
    match index
        .resolve(&command.split(' ').collect::<Vec<_>>())
        .unwrap()
    {
        Resolution::Command { id, .. } => index.operation(id).unwrap(),
        other => panic!("{command}: {other:?}"),
    }
}

fn commands(index: &Index) -> Vec<String> {
    index
        .listings()
        .unwrap()
        .iter()
        .map(|listing| listing.command.join(" "))
        .collect()
}

fn best_hit(index: &Index, question: &str) -> String {
    match index
        .search(question, 1)
        .unwrap()
        .pop()
        .map(|hit| hit.found)
    {
        Some(Found::Command(listing)) => listing.command.join(" "),
        Some(Found::Recipe(recipe)) => format!("recipe {}", recipe.name),
        None => "nothing".into(),
    }
}

/// Whether a value has everything that `expected` spells out. What is left out counts as null, or false.
fn holds(actual: &Value, expected: &Value) -> bool {
    match (actual, expected) {
        (Value::Object(_), Value::Object(members)) => members
            .iter()
            .all(|(key, member)| holds(&actual[key], member)),
        (Value::Array(items), Value::Array(wanted)) => {
            items.len() == wanted.len()
                && items
                    .iter()
                    .zip(wanted)
                    .all(|(item, wanted)| holds(item, wanted))
        }
        _ => actual == expected || (actual.is_null() && expected == false),
    }
}

/// What must be true of any index: each name leads to its command, flags are distinct, and examples are complete.
fn assert_sound(index: &Index) {
    for listing in index.listings().unwrap() {
        let typed: Vec<_> = listing
            .command
            .iter()
            .chain(&listing.example)
            .map(String::as_str)
            .collect();
        let named = Resolution::Command {
            id: listing.id,
            used: listing.command.len(),
            implied_list: false,
        };
        assert_eq!(index.resolve(&typed).unwrap(), named, "{typed:?}");

        let inputs = index.operation(listing.id).unwrap().inputs;
        let flags: HashSet<_> = inputs.iter().map(|input| input.flag.as_str()).collect();
        assert_eq!(flags.len(), inputs.len(), "{typed:?}");
        assert!(
            flags
                .iter()
                .all(|flag| flag.starts_with("param-") || !(flag.is_empty() || is_own_flag(flag)))
        );

        let arguments = listing
            .example
            .iter()
            .take_while(|word| !word.starts_with("--"))
            .count();
        assert_eq!(
            arguments,
            inputs.iter().filter(|input| input.positional).count(),
            "{typed:?}"
        );
        for input in inputs
            .iter()
            .filter(|input| input.required && !input.positional && input.default.is_none())
        {
            let flag = format!("--{}", input.flag);
            assert!(
                typed
                    .iter()
                    .any(|word| word.split('=').next() == Some(&flag)),
                "{typed:?} lacks {flag}"
            );
            assert_ne!(input.place, Place::Path);
        }
    }
}
