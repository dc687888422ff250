//! A generated command with its inputs: `yuan [SERVICE] NOUN… VERB`.

use std::rc::Rc;

use clap::Arg;
use indexmap::IndexMap;
use serde_json::Value;
use yuan_catalog::CommandId;
use yuan_shared::Result;
use yuan_shared::field_path::plain_text;
use yuan_shared::operation::{ID_PREFIX, Input, Kind, Operation, Risk};

use super::flags::{self, CallFlags};
use super::secrets;
use super::spelling::Spelling;
use super::values::Pair;
use crate::services::Opened;
use crate::usage;

#[derive(Clone)]
pub struct ServiceCall {
    pub opened: Rc<Opened>,
    pub id: CommandId,
    pub operation: Operation,
    /// The words that named it, which may leave out the service.
    pub words: Vec<String>,
    /// They leave out the verb `list`.
    pub omits_verb: bool,
    /// By flag: text, a number, or a list of those. A file's value is its path.
    pub values: IndexMap<String, Value>,
    pub flags: CallFlags,
}

/// The inputs that a caller can give.
pub fn inputs(operation: &Operation) -> impl Iterator<Item = &Input> {
    operation.inputs.iter().filter(|input| !input.constant)
}

/// One of yuan's own flags, under its fallback name if the operation has taken its plain one.
pub fn own_flag(operation: &Operation, arg: &Arg) -> Arg {
    let is_taken = |name| inputs(operation).any(|input| input.flag == name || input.name == name);
    match flags::fallback_name(arg) {
        Some(fallback) if arg.get_long().is_some_and(is_taken) => {
            arg.clone().alias(None).long(fallback.to_owned())
        }
        _ => arg.clone(),
    }
}

/// Whether the input's flag needs no value.
pub fn is_switch(input: &Input) -> bool {
    input.kind == Kind::Boolean && !input.list
}

fn items(value: &Value) -> &[Value] {
    value
        .as_array()
        .map_or(std::slice::from_ref(value), Vec::as_slice)
}

/// Gives `input` its value, or its list one more item.
pub fn give(values: &mut IndexMap<String, Value>, input: &Input, value: Value) -> Result<()> {
    match values.get_mut(&input.flag) {
        Some(Value::Array(items)) => items.push(value),
        Some(_) if input.positional => {
            let flag = format!("--{}", input.flag);
            return Err(usage::conflict(&input.argument_name(), &flag));
        }
        Some(_) => return Err(usage::repeated(&input.spelled())),
        None => {
            let value = if input.list {
                Value::Array(vec![value])
            } else {
                value
            };
            values.insert(input.flag.clone(), value);
        }
    }
    Ok(())
}

impl ServiceCall {
    /// The inputs that were given, with their values.
    pub fn given(&self) -> impl Iterator<Item = (&Input, &Value)> {
        inputs(&self.operation).filter_map(|input| Some((input, self.values.get(&input.flag)?)))
    }

    /// The service's name and the command's own words.
    pub fn full_name(&self) -> Vec<String> {
        let service = std::slice::from_ref(&self.opened.service.name);
        [service, &self.operation.command].concat()
    }

    /// The command and the given flags, where they are deprecated.
    pub fn deprecated(&self) -> Vec<String> {
        let mut names = Vec::new();
        if self.operation.deprecated {
            names.push(self.operation.command.join(" "));
        }
        for (input, _) in self.given().filter(|(input, _)| input.deprecated) {
            names.push(format!("--{}", input.flag));
        }
        names
    }

    pub(super) fn holds_secret(&self) -> bool {
        let in_values = self
            .given()
            .any(|(input, value)| self.operation.is_secret(input) || secrets::in_json(value));
        in_values || flags_hold_secret(&self.flags, &self.operation)
    }

    pub(super) fn spell(&self, spelling: &mut Spelling) {
        spelling.command.extend(self.words.iter().cloned());
        let mut takes_operands = true;
        for input in inputs(&self.operation) {
            let given = self.values.get(&input.flag).map_or(&[][..], items);
            let texts: Vec<_> = given.iter().map(|item| self.text(input, item)).collect();
            if input.positional {
                // After a gap an argument would fill the wrong input, so the rest are given as flags.
                takes_operands &= matches!(&texts[..], [one] if !one.starts_with('-'));
            }
            for text in texts {
                if input.positional && takes_operands {
                    spelling.add_operand(text);
                } else if is_switch(input) && text == "true" {
                    spelling.add_flag(&input.flag, None, false);
                } else {
                    spelling.add_flag(&input.flag, Some(text), is_switch(input));
                }
            }
        }
        // An argument straight after the noun could be read as a verb.
        if self.omits_verb && self.given().any(|(input, _)| input.positional) {
            spelling
                .command
                .extend(self.operation.command.last().cloned());
        }
        let own = flags::CALL
            .get_arguments()
            .map(|arg| own_flag(&self.operation, arg));
        spelling.add_fields(&clap::Command::new("yuan").args(own), &self.flags);
    }

    /// On a write, bare digits may name another record, where a JSON number is always an ID.
    fn text(&self, input: &Input, value: &Value) -> String {
        if value.is_number() && input.lookup.is_some() && self.operation.risk != Risk::Read {
            format!("{ID_PREFIX}:{value}")
        } else {
            plain_text(value)
        }
    }
}

/// Whether `--param`, `--field` or `--data` gives the operation a secret.
pub(super) fn flags_hold_secret(flags: &CallFlags, operation: &Operation) -> bool {
    let (fields, data) = (&flags.body.field, &flags.body.data);
    if operation.handles_secrets() && (!fields.is_empty() || data.is_some()) {
        return true;
    }
    let mut secret_inputs = operation.inputs.iter().filter(|input| input.secret);
    let mut pairs = flags.param.iter().chain(fields);
    let is_given = |input: &Input| {
        let fills = |pair: &Pair| pair.name.starts_with(&input.name);
        pairs.clone().any(fills) || data.as_ref().is_some_and(|data| data.contains(&input.name))
    };
    secret_inputs.any(is_given)
        || pairs.any(secrets::in_pair)
        || data.as_deref().is_some_and(secrets::in_text)
}
