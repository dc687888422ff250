//! Applying OpenAPI Overlay files, and remembering which action wrote what.

use std::collections::HashSet;

use serde::Deserialize;
use serde_json::Value;
use yuan_shared::limits::NESTING;
use yuan_shared::{Error, Message, Result, Subtype, msg};

use super::lines::line_of;
use super::parse::{parse_document, too_deep};
use super::target::select;
use super::{Budget, Source, child, walk};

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
        let overlay = parse_document(&source.name(), &source.bytes).map_err(|mut error| {
            if error.subtype == Subtype::InvalidFile {
                error.subtype = Subtype::InvalidOverlay;
            }
            error
        })?;
        let (Some(_), Some(actions)) = (overlay.get("overlay"), overlay["actions"].as_array())
        else {
            return Err(fault(&source, &[], fault!("catalog.not_an_overlay")));
        };
        for (number, action) in actions.iter().enumerate() {
            let fail = |key: &str, message| {
                fault(
                    &source,
                    &["actions".into(), number.to_string(), key.into()],
                    message,
                )
            };
            let mut action = action.clone();
            if let Some(members) = action.as_object_mut() {
                members.retain(|key, _| !key.starts_with("x-") || key.starts_with("x-yuan-"));
            }
            let action: Action = serde_path_to_error::deserialize(action).map_err(|error| {
                fail(
                    &error.path().to_string(),
                    fault!(
                        "catalog.invalid_value",
                        name = "action",
                        cause = error.inner()
                    ),
                )
            })?;
            let targets =
                select(root, &action.target).map_err(|message| fail("target", message))?;
            self.queries.push(action.target.clone());
            if targets.is_empty() && !action.optional {
                if !former_targets.contains(&action.target) {
                    return Err(fail(
                        "target",
                        fault!("catalog.target_matches_nothing", target = action.target),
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
                (_, None, Some(from)) => match select(root, &from)
                    .map_err(|message| fail("copy", message))?
                    .as_slice()
                {
                    [path] => path
                        .iter()
                        .try_fold(&*root, |value, step| child(value, step))
                        .cloned()
                        .unwrap_or_default(),
                    [] => {
                        return Err(fail(
                            "copy",
                            fault!("catalog.target_matches_nothing", target = from),
                        ));
                    }
                    _ => {
                        return Err(fail(
                            "copy",
                            fault!("catalog.copy_matches_many", target = from),
                        ));
                    }
                },
                _ => return Err(fail("target", fault!("catalog.action_does_nothing"))),
            };
            let depth = self.survey(&update);
            for target in &targets {
                if target.len() + depth > NESTING {
                    return Err(too_deep(&source.name()));
                }
                budget.spend_on_copy(&update)?;
                match descend(root, target) {
                    Some(Value::Object(_)) if !update.is_object() => {
                        return Err(fail("update", fault!("catalog.update_not_an_object")));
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
    fn survey(&mut self, update: &Value) -> usize {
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
    pub fn blame(&self, path: &[String], message: &Message) -> Option<Error> {
        self.edits.iter().rev().find_map(|edit| {
            let inner = edit.targets.iter().find_map(|target| {
                let rest = path.strip_prefix(target.as_slice())?;
                // An item that was added to a list has another position in the document than in the update.
                let written = |rest: &&[String]| {
                    rest.iter()
                        .try_fold(&edit.update, |value, step| child(value, step))
                        .is_some()
                };
                let added = rest
                    .first()
                    .filter(|step| step.parse::<usize>().is_ok())
                    .map(|_| &rest[1..]);
                Some(rest).filter(written).or(added.filter(written))
            })?;
            let place = [
                &["actions".into(), edit.action.to_string(), "update".into()],
                inner,
            ]
            .concat();
            Some(fault(&self.sources[edit.overlay], &place, message.clone()))
        })
    }
}

fn fault(source: &Source, path: &[String], message: Message) -> Error {
    located(Subtype::InvalidOverlay, source, path, message)
}

/// An error whose message is given the file and line of `path`.
pub(super) fn located(
    subtype: Subtype,
    source: &Source,
    path: &[String],
    mut message: Message,
) -> Error {
    let line = line_of(source, path);
    message
        .args
        .retain(|(name, _)| name != "file" && name != "line");
    message.args.extend([
        ("file".into(), source.name()),
        ("line".into(), line.to_string()),
    ]);
    Error::new(subtype, message)
        .detail("file", source.name())
        .detail("line", line)
}

fn descend<'a>(root: &'a mut Value, path: &[String]) -> Option<&'a mut Value> {
    path.iter().try_fold(root, |value, step| match value {
        Value::Array(items) => items.get_mut(step.parse::<usize>().ok()?),
        _ => value.get_mut(step),
    })
}

fn remove(root: &mut Value, targets: Vec<Vec<String>>) {
    let mut doomed = std::collections::BTreeMap::<_, HashSet<_>>::new();
    for mut path in targets {
        if let Some(last) = path.pop() {
            doomed.entry(path).or_default().insert(last);
        }
    }
    // Children go before their parents, whose positions are then still right.
    for (parent, keys) in doomed.into_iter().rev() {
        let mut positions = 0usize..;
        match descend(root, &parent) {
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
