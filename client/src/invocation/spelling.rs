//! Typed arguments, turned back into the words of a command line.
//!
//! A flag's name comes from the definition that parses it, so a new flag cannot be left out.

use clap::parser::ValueSource;
use clap::{Arg, ArgMatches, Command};
use serde::Serialize;
use serde_json::{Value, json};
use yuan_shared::field_path::plain_text;

#[derive(Default)]
pub struct Spelling {
    pub command: Vec<String>,
    operands: Vec<String>,
    flags: Vec<Flag>,
}

struct Flag {
    name: String,
    value: Option<String>,
    /// The value counts only after `=`.
    needs_equals: bool,
}

impl Spelling {
    pub fn add_operand(&mut self, value: String) {
        self.operands.push(value);
    }

    pub fn add_flag(&mut self, name: &str, value: Option<String>, needs_equals: bool) {
        self.flags.push(Flag {
            name: name.into(),
            value,
            needs_equals,
        });
    }

    pub fn first_flag(&self) -> Option<&str> {
        self.flags.first().map(|flag| flag.name.as_str())
    }

    fn add(&mut self, arg: &Arg, value: Option<String>) {
        match arg.get_long() {
            Some(name) => self.add_flag(name, value, false),
            None => self.operands.extend(value),
        }
    }

    /// Adds a value of the type from which `definition` was derived.
    pub fn add_fields(&mut self, definition: &Command, fields: &impl Serialize) {
        self.add_serialized(definition, &json!(fields));
    }

    fn add_serialized(&mut self, definition: &Command, serialized: &Value) {
        if let Value::String(verb) = serialized {
            self.command.push(verb.clone());
        }
        for (id, value) in serialized.as_object().into_iter().flatten() {
            if let Some(verb) = definition.find_subcommand(id) {
                self.command.push(id.clone());
                self.add_serialized(verb, value);
            } else if value.is_object() {
                // A flattened group.
                self.add_serialized(definition, value);
            } else if let Some(arg) = definition.get_arguments().find(|arg| arg.get_id() == id) {
                self.add_value(arg, value);
            }
        }
    }

    fn add_value(&mut self, arg: &Arg, value: &Value) {
        match value {
            Value::Null | Value::Bool(false) => {}
            Value::Bool(true) => self.add(arg, None),
            Value::Array(items) => {
                for item in items {
                    self.add_value(arg, item);
                }
            }
            value => self.add(arg, Some(plain_text(value))),
        }
    }

    /// Adds what was typed for a command that has no type here.
    pub fn add_matches(&mut self, definition: &Command, matches: &ArgMatches) {
        for arg in definition.get_arguments() {
            let id = arg.get_id().as_str();
            if matches.value_source(id) != Some(ValueSource::CommandLine) {
                continue;
            }
            if !arg.get_action().takes_values() {
                self.add(arg, None);
                continue;
            }
            for value in matches.get_raw(id).into_iter().flatten() {
                self.add(arg, Some(value.to_string_lossy().into_owned()));
            }
        }
        if let Some((name, matches)) = matches.subcommand()
            && let Some(verb) = definition.find_subcommand(name)
        {
            self.command.push(name.into());
            self.add_matches(verb, matches);
        }
    }

    /// Puts `meant` in place of the value `typed`. Of several such values, nothing says which is the mistake.
    pub fn with_value(mut self, typed: &str, meant: &str) -> Option<Self> {
        let of_flags = self.flags.iter_mut().filter_map(|flag| flag.value.as_mut());
        let values = self.operands.iter_mut().chain(of_flags);
        let mut found = values.filter(|value| *value == typed);
        match (found.next(), found.next()) {
            (Some(value), None) => *value = meant.into(),
            _ => return None,
        }
        Some(self)
    }

    /// The words after `yuan`.
    pub fn words(self) -> Vec<String> {
        let (mut words, mut operands) = (self.command, self.operands);
        if !operands.iter().any(|operand| operand.starts_with('-')) {
            words.append(&mut operands);
        }
        for flag in self.flags {
            let name = format!("--{}", flag.name);
            match flag.value {
                // PowerShell drops an empty argument.
                Some(value) if flag.needs_equals || value.is_empty() || value.starts_with('-') => {
                    words.push(format!("{name}={value}"));
                }
                Some(value) => words.extend([name, value]),
                None => words.push(name),
            }
        }
        if !operands.is_empty() {
            words.push("--".into());
            words.append(&mut operands);
        }
        words
    }
}
