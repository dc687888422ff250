//! What a newer description changes, and whether that may apply by itself.

use std::collections::{HashMap, HashSet};

use indexmap::IndexMap;
use serde::Serialize;
use url::Url;
use yuan_shared::field_path::plain_text;
use yuan_shared::login::Login;
use yuan_shared::operation::{Input, Operation, Risk, Undo, UndoArgument};
use yuan_shared::{Message, Result, msg};

use crate::index::Index;
use crate::index::identity::counterparts;
use crate::model::CommandId;
use crate::path::template;
use crate::risk::risk_of;

#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Changes {
    /// Commands, without `yuan SERVICE`.
    pub added: Vec<String>,
    pub removed: Vec<String>,
    pub changed: Vec<Change>,
    /// What changed of the service as a whole, such as `login`, `headers` or `recipes`.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub service: Vec<&'static str>,
    /// Why the change must wait for `service update`. Empty if it may apply by itself.
    #[serde(skip)]
    pub held: Vec<Message>,
    #[serde(skip)]
    lowers_risk: bool,
}

/// What is different about one command. Flags are given without their dashes.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Change {
    pub command: String,
    /// Its former name. Only an overlay renames a command.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub was: Option<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub flags_added: Vec<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub flags_removed: Vec<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub flags_changed: Vec<String>,
    /// The added and changed flags that a call can no longer leave out.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub now_required: Vec<String>,
    /// What else changed, such as `path`, `risk` or `paging`.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub other: Vec<&'static str>,
}

impl Changes {
    /// Nothing that a caller could notice has changed, though help text may have.
    pub fn is_empty(&self) -> bool {
        *self == Self::default()
    }

    /// Whether some request would have a lower risk than it had.
    pub fn lowers_risk(&self) -> bool {
        self.lowers_risk
    }

    fn hold_if_lower(&mut self, operation: &Operation, from: Risk, to: Risk) {
        if to < from {
            self.lowers_risk = true;
            self.held.push(msg!(
                "catalog.held_risk",
                command = name(operation),
                from = spelled(from),
                to = spelled(to)
            ));
        }
    }

    /// A trial is a write that is sent without `--yes`, and an inverse is one that nobody typed.
    fn hold_new_declarations(&mut self, former: Option<&Operation>, operation: &Operation) {
        let had_same_trial = former.is_some_and(|former| {
            former.trial == operation.trial && Address::of(former) == Address::of(operation)
        });
        if operation.trial.is_some() && !had_same_trial {
            self.held
                .push(msg!("catalog.held_trial", command = name(operation)));
        }
        // An operation that has become a read has no undo, and waits for its risk.
        if operation.risk != Risk::Read
            && former.and_then(DeclaredUndo::of) != DeclaredUndo::of(operation)
        {
            self.held
                .push(msg!("catalog.held_undo", command = name(operation)));
        }
    }
}

/// Where an operation's requests go.
#[derive(PartialEq)]
struct Address<'a> {
    method: &'a str,
    server: Option<&'a str>,
    shape: String,
}

impl<'a> Address<'a> {
    fn of(operation: &'a Operation) -> Self {
        Self {
            method: &operation.method,
            server: operation.server.as_deref(),
            shape: template::shape(&operation.path),
        }
    }
}

/// What `x-yuan-undo` says, without the parts of the inverse that are reported under its own command.
#[derive(PartialEq)]
enum DeclaredUndo<'a> {
    Never,
    By(Address<'a>, &'a IndexMap<String, UndoArgument>),
}

impl<'a> DeclaredUndo<'a> {
    fn of(write: &'a Operation) -> Option<Self> {
        match write.undo.as_ref()? {
            Undo::Delete(_) => None,
            Undo::Never => Some(Self::Never),
            Undo::Declared {
                operation,
                arguments,
            } => Some(Self::By(Address::of(operation), arguments)),
        }
    }
}

/// The names of the fields in which two values differ.
macro_rules! differing {
    ($old:expr, $new:expr, $($field:ident),+) => {{
        let mut names = Vec::new();
        $(if $old.$field != $new.$field {
            names.push(stringify!($field));
        })+
        names
    }};
}

pub fn diff(old: &Index, new: &Index) -> Result<Changes> {
    let mut changes = of_service(old, new)?;
    let (before, after) = (old.operations()?, new.operations()?);
    let (old_commands, new_commands) = (old.about()?.commands, new.about()?.commands);
    let by_command: HashMap<_, _> = before
        .iter()
        .map(|operation| (&operation.command, operation))
        .collect();
    let mut origins: HashSet<_> = before.iter().filter_map(own_origin).collect();
    let mut kept = HashSet::new();
    for (number, (operation, former)) in after
        .iter()
        .zip(counterparts(&old.identities()?, &new.identities()?))
        .enumerate()
    {
        // A new operation can also take over the name or the address of a riskier one.
        let rivals = match former {
            Some(former) => Some(&before[former]),
            None => old
                .route(&operation.method, &operation.path)?
                .map(|CommandId(number)| &before[number]),
        };
        let risk = rivals
            .into_iter()
            .chain(by_command.get(&operation.command).copied())
            .map(|it| it.risk)
            .max();
        if let Some(risk) = risk {
            changes.hold_if_lower(operation, risk, operation.risk);
        }
        changes.hold_new_declarations(former.map(|former| &before[former]), operation);
        if let Some(origin) = own_origin(operation)
            && origins.insert(origin.clone())
        {
            changes.held.push(msg!(
                "catalog.held_origin",
                command = name(operation),
                origin = origin
            ));
        }
        match former.filter(|former| *former < old_commands) {
            _ if number >= new_commands => {}
            Some(former) => {
                kept.insert(former);
                changes
                    .changed
                    .extend(of_command(&before[former], operation));
            }
            None => changes.added.push(name(operation)),
        }
    }
    // Without its operation, a GET that writes may be a read to `yuan api`.
    for operation in &before {
        let Operation { method, path, .. } = operation;
        let is_gated_read = Risk::of_method(method) == Risk::Read && operation.risk != Risk::Read;
        if is_gated_read && new.route(method, path)?.is_none() {
            changes.hold_if_lower(operation, operation.risk, risk_of(method, path));
        }
    }
    changes.removed = (0..old_commands)
        .filter(|number| !kept.contains(number))
        .map(|it| name(&before[it]))
        .collect();
    Ok(changes)
}

fn of_service(old: &Index, new: &Index) -> Result<Changes> {
    let conventions = |index: &Index| {
        let mut conventions = index.conventions()?;
        // Scopes that only follow from the reads change with every new kind of read.
        conventions.login = Login {
            scopes: index.declared_scopes()?,
            ..conventions.login
        };
        Ok(conventions)
    };
    let (before, after) = (conventions(old)?, conventions(new)?);
    let mut service = differing!(before, after, scheme, login);
    let held = if service.is_empty() {
        Vec::new()
    } else {
        vec![msg!("catalog.held_login")]
    };
    service.extend(differing!(
        before,
        after,
        headers,
        idempotency_header,
        request_id_header,
        rate_limit
    ));
    if old.recipes()? != new.recipes()? {
        service.push("recipes");
    }
    Ok(Changes {
        service,
        held,
        ..Changes::default()
    })
}

fn of_command(old: &Operation, new: &Operation) -> Option<Change> {
    let (before, after) = (inputs(old), inputs(new));
    let flags = |operation: &Operation, test: &dyn Fn(&str) -> bool| {
        operation
            .inputs
            .iter()
            .map(|input| input.flag.clone())
            .filter(|flag| test(flag))
            .collect()
    };
    let demanded = |input: Option<&Input>| {
        input.is_some_and(|input| input.required && input.default.is_none())
    };
    let mut other = differing!(
        old, new, method, path, server, risk, idempotent, deprecated, body, access, reply, paging,
        errors, poll, trial
    );
    if DeclaredUndo::of(old) != DeclaredUndo::of(new) {
        other.push("undo");
    }
    // A look-up holds its whole list operation, most of which has no say in which record a name finds.
    let matching = |operation: &Operation| -> Vec<_> {
        let lookups = operation.lookups.iter().cloned();
        lookups
            .map(|lookup| (lookup.name, lookup.list.path, lookup.id, lookup.keys))
            .collect()
    };
    if matching(old) != matching(new) {
        other.push("lookups");
    }
    let change = Change {
        command: String::new(),
        was: (old.command != new.command).then(|| name(old)),
        flags_added: flags(new, &|flag| !before.contains_key(flag)),
        flags_removed: flags(old, &|flag| !after.contains_key(flag)),
        flags_changed: flags(new, &|flag| {
            before.get(flag).is_some_and(|input| *input != after[flag])
        }),
        now_required: flags(new, &|flag| {
            demanded(after.get(flag)) && !demanded(before.get(flag))
        }),
        other,
    };
    if change == Change::default() {
        return None;
    }
    Some(Change {
        command: name(new),
        ..change
    })
}

/// By flag, with choices sorted: some servers list them in another order after each restart.
fn inputs(operation: &Operation) -> HashMap<&str, Input> {
    let sorted = |input: &Input| {
        // What a read reports is no change to the flag.
        let mut input = Input {
            readable: false,
            ..input.clone()
        };
        input
            .choices
            .sort_by_cached_key(|choice| plain_text(&choice.value));
        input
    };
    operation
        .inputs
        .iter()
        .map(|input| (input.flag.as_str(), sorted(input)))
        .collect()
}

fn own_origin(operation: &Operation) -> Option<String> {
    Some(
        Url::parse(operation.server.as_ref()?)
            .ok()?
            .origin()
            .ascii_serialization(),
    )
}

fn name(operation: &Operation) -> String {
    operation.command.join(" ")
}

fn spelled(risk: Risk) -> String {
    format!("{risk:?}").to_lowercase()
}
