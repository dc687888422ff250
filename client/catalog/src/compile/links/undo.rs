//! A write's inverse: what `x-yuan-undo` declares, else the DELETE of what it creates.

use indexmap::IndexMap;
use serde::Deserialize;
use serde_json::Value;
use yuan_shared::Result;
use yuan_shared::operation::{Input, Kind, Operation, Place, Risk, Undo, UndoArgument};

use super::declared::Declarations;
use super::related::{Related, address, is_list, needs_a_value, without_lookups};
use crate::document::{Fault, text};
use crate::endpoint::Endpoint;

const KEY: &str = "x-yuan-undo";

#[derive(Deserialize)]
#[serde(
    deny_unknown_fields,
    expecting = "false, or an object with `operation`"
)]
struct DeclaredUndo {
    #[serde(rename = "operation")]
    _operation: String,
    #[serde(default)]
    arguments: IndexMap<String, UndoArgument>,
}

pub fn of(
    endpoint: &Endpoint,
    declarations: &Declarations,
    related: &Related,
) -> Result<Option<Undo>> {
    let write = &endpoint.operation;
    // The user may mark any operation as a read, whatever it declares.
    if write.risk == Risk::Read {
        return Ok(None);
    }
    Ok(match endpoint.site.operation.get(KEY) {
        None => related.delete(write).map(Undo::Delete),
        Some(Value::Bool(false)) => Some(Undo::Never),
        Some(declaration) => Some(declared(write, declaration, declarations)?),
    })
}

fn declared(write: &Operation, declaration: &Value, declarations: &Declarations) -> Result<Undo> {
    let document = declarations.document;
    let declared: DeclaredUndo = document.read(KEY, declaration)?;
    let inverse = &declarations.endpoint(declaration)?.operation;
    if inverse.risk == Risk::Read {
        let fault = Fault::UndoIsARead(text(declaration, "operation").to_owned());
        return Err(document.fault(&declaration["operation"], fault));
    }

    let mut arguments = shared_path(write, inverse);
    for (name, argument) in declared.arguments {
        let written = &declaration["arguments"][&name];
        let target = declarations.input(inverse, &name, written)?;
        if target.constant || target.kind == Kind::File {
            return Err(document.fault(written, Fault::UndoCannotSet(name)));
        }
        let argument = match argument {
            UndoArgument::Input(name) => {
                let given = declarations.input(write, &name, written)?;
                if write.is_secret(given) || given.kind == Kind::File {
                    return Err(document.fault(written, Fault::UndoCannotKeep(name)));
                }
                UndoArgument::Input(given.flag.clone())
            }
            UndoArgument::Before(_) if write.read_back.as_deref().is_none_or(is_list) => {
                return Err(document.fault(written, Fault::UndoHasNoRecord));
            }
            other => other,
        };
        arguments.insert(target.flag.clone(), argument);
    }

    let is_needed = |input: &Input| {
        needs_a_value(input) || (input.place == Place::Path && input.default.is_none())
    };
    let unfilled = inverse
        .inputs
        .iter()
        .find(|input| is_needed(input) && !arguments.contains_key(&input.flag));
    if let Some(input) = unfilled {
        let fault = Fault::UndoLacksArgument(input.name.clone());
        return Err(document.fault(&declaration["operation"], fault));
    }
    let operation = Operation {
        listed_by: None,
        ..without_lookups(inverse.clone())
    };
    Ok(Undo::Declared {
        operation: Box::new(operation),
        arguments,
    })
}

/// The parameters of the segments with which both paths begin. A name alone proves nothing: the `id` of
/// `/orders/{id}/notes` is not that of `/notes/{id}`.
fn shared_path(write: &Operation, inverse: &Operation) -> IndexMap<String, UndoArgument> {
    let (from, to) = (address(write), address(inverse));
    let shared = from
        .split('/')
        .zip(to.split('/'))
        .take_while(|(ours, theirs)| ours == theirs)
        .map(|(segment, _)| segment.matches("{}").count())
        .sum();
    path_inputs(write)
        .zip(path_inputs(inverse))
        .take(shared)
        .filter(|(_, target)| !target.constant)
        .map(|(given, target)| (target.flag.clone(), UndoArgument::Input(given.flag.clone())))
        .collect()
}

fn path_inputs(operation: &Operation) -> impl Iterator<Item = &Input> {
    operation
        .inputs
        .iter()
        .filter(|input| input.place == Place::Path)
}
