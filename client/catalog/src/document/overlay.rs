//! Applying OpenAPI Overlay files, and remembering which action wrote what.

use std::collections::HashSet;

use serde::Deserialize;
use serde_json::Value;
use yuan_shared::field_path::child;
use yuan_shared::limits::NESTING;
use yuan_shared::{Error, Message, Result, Subtype, msg};

use super::budget::Budget;
use super::fault::Fault;
use super::json::walk;
use super::parse::{parse_as, too_deep};
use super::source::Source;
use super::target::select;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Action {
    target: String,
    #[serde(rename = "description")]
    _description: Option<String>,
    update: Option<Value>,
    copy: Option<String>,
    #[serde(default)]
    remove: bool,
    /// Matching nothing is no fault.
    #[serde(default, rename = "x-yuan-optional")]
    optional: bool,
}

/// An update that was applied.
struct Edit {
    overlay: usize,
    action: usize,
    targets: Vec<Vec<String>>,
    update: Value,
}

#[derive(Default)]
pub struct Overlays {
    sources: Vec<Source>,
    edits: Vec<Edit>,
    names: HashSet<String>,
    /// The target of each action.
    pub queries: Vec<String>,
}

impl Overlays {
    /// A target that matches nothing is a mistake, unless it is among `former_targets`: then the service has dropped
    /// what it matched, and the warning that is returned must not hold back the rest of the change.
    pub fn apply(
        &mut self,
        source: Source,
        root: &mut Value,
        former_targets: &[String],
        budget: &Budget,
    ) -> Result<Vec<Message>> {
        let mut warnings = Vec::new();
        let overlay = parse_as(Subtype::InvalidOverlay, &source.name(), &source.bytes)?;
        let (Some(_), Some(actions)) = (overlay.get("overlay"), overlay["actions"].as_array())
        else {
            return Err(Fault::NotAnOverlay.at(Subtype::InvalidOverlay, &source, &[]));
        };
        for (number, action) in actions.iter().enumerate() {
            let fail = |key: &str, fault: Fault| {
                let place = ["actions".into(), number.to_string(), key.into()];
                fault.at(Subtype::InvalidOverlay, &source, &place)
            };
            let mut action = action.clone();
            if let Some(members) = action.as_object_mut() {
                members.retain(|key, _| !key.starts_with("x-") || key.starts_with("x-yuan-"));
            }
            let action: Action = serde_path_to_error::deserialize(action).map_err(|error| {
                fail(
                    &error.path().to_string(),
                    Fault::InvalidValue {
                        name: "action".to_owned(),
                        cause: error.inner().to_string(),
                    },
                )
            })?;
            let targets = select(root, &action.target).map_err(|fault| fail("target", fault))?;
            self.queries.push(action.target.clone());
            if targets.is_empty() && !action.optional {
                if !former_targets.contains(&action.target) {
                    return Err(fail(
                        "target",
                        Fault::TargetMatchesNothing(action.target.to_owned()),
                    ));
                }
                warnings.push(msg!(
                    "catalog.target_gone",
                    file = source.name(),
                    target = action.target
                ));
            }
            let update = match (action.remove, action.update, action.copy) {
                (true, ..) => {
                    remove(root, targets);
                    continue;
                }
                (_, Some(update), None) => update,
                (_, None, Some(from)) => copied(root, from).map_err(|fault| fail("copy", fault))?,
                _ => return Err(fail("target", Fault::ActionDoesNothing)),
            };
            let depth = self.note_names(&update);
            for target in &targets {
                if target.len() + depth > NESTING {
                    return Err(too_deep(&source.name()));
                }
                budget.spend_on_copy(&update)?;
                match value_at_mut(root, target) {
                    Some(Value::Object(_)) if !update.is_object() => {
                        return Err(fail("update", Fault::UpdateNotAnObject));
                    }
                    Some(Value::Array(items)) if !update.is_array() => items.push(update.clone()),
                    Some(value) => merge(value, &update),
                    None => {}
                }
            }
            self.edits.push(Edit {
                overlay: self.sources.len(),
                action: number,
                targets,
                update,
            });
        }
        self.sources.push(source);
        Ok(warnings)
    }

    /// Notes the names that an update gives, and returns its depth.
    fn note_names(&mut self, update: &Value) -> usize {
        let mut depth = 0;
        walk(update, &mut Vec::new(), &mut |path, value| {
            depth = depth.max(path.len());
            if let (Some("x-yuan-command" | "x-yuan-flag"), Some(name)) =
                (path.last().map(AsRef::as_ref), value.as_str())
            {
                self.names.insert(name.to_owned());
            }
            true
        });
        depth
    }

    /// Whether an overlay gives this name to a command or flag. Only the user's own choice may rename one.
    pub fn gives_name(&self, name: &str) -> bool {
        self.names.contains(name)
    }

    /// How many places the overlays changed.
    pub fn size(&self) -> usize {
        self.edits.iter().map(|edit| edit.targets.len()).sum()
    }

    /// The error for a fault at `path` of the document, if an overlay wrote that value.
    pub fn blame(&self, path: &[String], fault: &Fault) -> Option<Error> {
        self.edits.iter().rev().find_map(|edit| {
            let mut place = vec!["actions".into(), edit.action.to_string(), "update".into()];
            place.extend_from_slice(edit.place_in_update(path)?);
            Some(fault.at(Subtype::InvalidOverlay, &self.sources[edit.overlay], &place))
        })
    }
}

impl Edit {
    /// Where the update holds the value that is at `path` of the document.
    fn place_in_update<'p>(&self, path: &'p [String]) -> Option<&'p [String]> {
        let is_written = |place| value_at(&self.update, place).is_some();
        self.targets
            .iter()
            .find_map(|target| match path.strip_prefix(target.as_slice())? {
                place if is_written(place) => Some(place),
                // An item that was added to a list has a position in the document, and none in the update.
                [position, place @ ..]
                    if position.parse::<usize>().is_ok() && is_written(place) =>
                {
                    Some(place)
                }
                _ => None,
            })
    }
}

/// The one value that the query of a `copy` matches.
fn copied(root: &Value, query: String) -> Result<Value, Fault> {
    match select(root, &query)?.as_slice() {
        [path] => Ok(value_at(root, path).cloned().unwrap_or_default()),
        [] => Err(Fault::TargetMatchesNothing(query)),
        _ => Err(Fault::CopyMatchesMany(query)),
    }
}

fn value_at<'a>(root: &'a Value, path: &[String]) -> Option<&'a Value> {
    path.iter().try_fold(root, |value, step| child(value, step))
}

fn value_at_mut<'a>(root: &'a mut Value, path: &[String]) -> Option<&'a mut Value> {
    path.iter().try_fold(root, |value, step| match value {
        Value::Array(items) => items.get_mut(step.parse::<usize>().ok()?),
        _ => value.get_mut(step),
    })
}

fn remove(root: &mut Value, targets: Vec<Vec<String>>) {
    let mut by_parent = std::collections::BTreeMap::<_, HashSet<_>>::new();
    for mut path in targets {
        if let Some(last) = path.pop() {
            by_parent.entry(path).or_default().insert(last);
        }
    }
    // Children go before their parents, whose positions are then still right.
    for (parent, keys) in by_parent.into_iter().rev() {
        let mut positions = 0usize..;
        match value_at_mut(root, &parent) {
            Some(Value::Object(members)) => members.retain(|key, _| !keys.contains(key)),
            Some(Value::Array(items)) => items.retain(|_| {
                positions
                    .next()
                    .is_some_and(|at| !keys.contains(&at.to_string()))
            }),
            _ => {}
        }
    }
}

fn merge(value: &mut Value, update: &Value) {
    match (value, update) {
        (Value::Object(members), Value::Object(updates)) => {
            for (key, update) in updates {
                merge(members.entry(key).or_insert(Value::Null), update);
            }
        }
        (Value::Array(items), Value::Array(more)) => items.extend_from_slice(more),
        (value, _) => *value = update.clone(),
    }
}
