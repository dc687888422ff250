//! Reading `x-yuan-*` extensions, with errors that point at the line where they were written.

use std::borrow::Cow;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use yuan_shared::field_path::child;
use yuan_shared::nearest::nearest;
use yuan_shared::{Error, Result, Subtype, msg};

use super::fault::Fault;
use super::json::{is_sample, members, walk};
use super::{Document, METHODS};
use crate::prose::clip;
use crate::words::among;

const PREFIX: &str = "x-yuan-";
const OF_SERVICE: &str = "login idempotency-header request-id-header headers token rate-limit errors reply paging lookups recipes dry-run";
const OF_OPERATION: &str =
    "command risk columns zh paging reply errors poll scopes idempotent hidden undo dry-run";
const OF_INPUT: &str = "lookup titles enum-titles zh flag positional default constant secret";
const MOST_WARNINGS: usize = 20;

impl Document {
    /// Reads a value that must have the form of `T`.
    pub fn read<'a, T: Deserialize<'a>>(&self, name: &str, value: &'a Value) -> Result<T> {
        self.budget.spend_on_copy(value)?;
        serde_path_to_error::deserialize(value).map_err(|error| {
            let steps = error.path().iter().map(|step| step.to_string());
            let culprit = steps.fold(value, |value, step| {
                child(value, step.trim_matches(['[', ']'])).unwrap_or(value)
            });
            self.fault(
                culprit,
                Fault::InvalidValue {
                    name: name.to_owned(),
                    cause: clip(&error.inner().to_string(), 400),
                },
            )
        })
    }

    pub fn extension<'a, T: Deserialize<'a>>(
        &self,
        owner: &'a Value,
        name: &str,
    ) -> Result<Option<T>> {
        owner
            .get(name)
            .map(|value| self.read(name, value))
            .transpose()
    }

    /// The error for a value of this document, at the line of the overlay or description that gave it.
    pub fn fault(&self, culprit: &Value, fault: Fault) -> Error {
        let mut place = Vec::new();
        walk(&self.root, &mut Vec::new(), &mut |path, value| {
            if std::ptr::eq(value, culprit) {
                place = owned(path);
            }
            place.is_empty()
        });
        self.overlays
            .blame(&place, &fault)
            .unwrap_or_else(|| fault.at(Subtype::InvalidDescription, &self.source, &place))
    }

    /// An unknown extension is an error in an overlay. In a description it is only a warning: the service may be
    /// newer than this program.
    pub fn check_extension_names(&mut self) -> Result<()> {
        let mut unknown = Vec::new();
        walk(&self.root, &mut Vec::new(), &mut |path, _| {
            let Some((key, owner)) = path.split_last() else {
                return true;
            };
            let parent = owner.last().map_or("", AsRef::as_ref);
            if !looks_like_ours(key) || among(parent, "properties headers") {
                return !is_sample(parent, key);
            }
            let known = known_at(owner);
            // What another file holds may be an operation or a schema.
            let elsewhere = owner
                .first()
                .is_some_and(|top| top == "$files" || top == "components");
            let fits = |name| among(name, known) || (elsewhere && among(name, OF_OPERATION));
            if !key.strip_prefix(PREFIX).is_some_and(fits) {
                unknown.push((owned(path), clip(key, 60), known));
            }
            false
        });
        for (number, (path, name, known)) in unknown.into_iter().enumerate() {
            let near = nearest(
                name.get(PREFIX.len()..).unwrap_or_default(),
                known.split(' '),
            );
            let choices = if near.is_empty() {
                known.split(' ').collect()
            } else {
                near[..1].to_vec()
            };
            let choices = choices
                .iter()
                .map(|choice| format!("{PREFIX}{choice}"))
                .collect::<Vec<_>>()
                .join(", ");
            self.budget.spend(self.overlays.size());
            self.budget.check()?;
            let fault = Fault::UnknownExtension {
                name: name.clone(),
                choices: choices.clone(),
            };
            if let Some(error) = self.overlays.blame(&path, &fault) {
                return Err(error);
            }
            if number < MOST_WARNINGS {
                self.warnings.push(msg!(
                    "catalog.ignored_extension",
                    name = name,
                    place = clip(&path.join("."), 200),
                    choices = choices
                ));
            }
        }
        Ok(())
    }
}

/// `base`, with the keys that a declaration spells out in place of its own.
pub fn overlaid<T: Serialize + DeserializeOwned>(base: &T, declaration: &Value) -> Result<T> {
    let mut merged = serde_json::to_value(base).map_err(Error::bug)?;
    for (key, value) in members(declaration) {
        merged[key] = value.clone();
    }
    serde_json::from_value(merged).map_err(Error::bug)
}

fn looks_like_ours(key: &str) -> bool {
    ["x-yuan", "x_yuan", "x-yaun-", "x-yuna-", "x-yan-", "yuan-"]
        .iter()
        .any(|prefix| {
            key.get(..prefix.len())
                .is_some_and(|start| start.eq_ignore_ascii_case(prefix))
        })
}

fn known_at(owner: &[Cow<str>]) -> &'static str {
    match owner {
        [] => OF_SERVICE,
        [top, _, method] if top == "paths" && among(method, METHODS) => OF_OPERATION,
        [top, _] if top == "paths" => "",
        [top, _] if top == "tags" => "zh",
        [top] if top == "info" => "zh",
        _ => OF_INPUT,
    }
}

fn owned(path: &[Cow<str>]) -> Vec<String> {
    path.iter().map(ToString::to_string).collect()
}
