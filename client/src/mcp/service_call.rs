//! The read and write tools. They reach only a service's generated commands, and no file on this machine.

use std::rc::Rc;

use indexmap::IndexMap;
use rmcp::model::JsonObject;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::Value;
use yuan_catalog::Resolution;
use yuan_shared::field_path::plain_text;
use yuan_shared::operation::{Input, Kind, Operation, Risk};
use yuan_shared::{Error, Result, Subtype, msg};

use super::input::{ToolInput, positive};
use crate::context::Context;
use crate::invocation::call::{ServiceCall, give, inputs};
use crate::invocation::flags::{CallFlags, GlobalFlags, PagingFlags, WritingFlags};
use crate::invocation::values::Pair;
use crate::invocation::{Command, Invocation, builtin};
use crate::services::Opened;
use crate::{resolve, usage};

/// Declares a tool's input: what every call of a command takes, and then its own fields.
/// serde cannot both flatten a shared struct and refuse unknown fields.
macro_rules! call_input {
    ($name:ident { $($own:tt)* }) => {
        #[derive(Deserialize, JsonSchema)]
        #[serde(deny_unknown_fields)]
        pub struct $name {
            /// As search gives it, such as "demo assets list". No flags.
            command: String,
            /// The command's inputs, by the names that schema gives
            #[serde(default)]
            arguments: JsonObject,
            /// Query parameters that schema does not list
            #[serde(default)]
            params: JsonObject,
            /// A JSON body, where arguments cannot express it
            #[schemars(with = "Option<JsonObject>")]
            body: Option<Value>,
            /// Run as a job
            #[serde(default)]
            r#async: bool,
            /// One of several logins to the service
            profile: Option<String>,
            $($own)*
        }

        impl $name {
            fn call(&self, context: &Context) -> Result<ServiceCall> {
                let body = self.body.as_ref();
                let mut call = call_of(context, &self.command, &self.arguments, &self.params, body)?;
                call.flags.r#async = self.r#async;
                Ok(call)
            }
        }
    };
}

call_input!(Read {
    /// Keep only these fields
    #[serde(default)]
    fields: Vec<String>,
    /// A jq filter over the envelope, such as ".data | length"
    jq: Option<String>,
    page: Option<u32>,
    page_size: Option<u32>,
    page_cursor: Option<String>,
    /// Merge the pages
    #[serde(default)]
    page_all: bool,
    /// The most pages to merge: 20 unless given, 0 for all
    page_limit: Option<u32>,
    /// Only the first rows
    limit: Option<u32>,
    /// Accept a list that cannot be read whole
    #[serde(default)]
    allow_partial: bool,
});

call_input!(Write {
    /// Send it now, unpreviewed. Set this only if the person has already agreed.
    #[serde(default)]
    confirm: bool,
    /// Only preview; wins over confirm
    #[serde(default)]
    dry_run: bool,
    /// The same key and request give the first result again
    idempotency_key: Option<String>,
    /// Send it although an identical write was just sent. Needs the person's consent.
    #[serde(default)]
    repeat: bool,
});

impl ToolInput for Read {
    fn invocation(self, context: &Context) -> Result<Invocation> {
        let mut call = self.call(context)?;
        // The gate would stop it too, since this tool never confirms.
        if call.operation.risk != Risk::Read {
            let message = msg!("mcp.not_a_read", command = self.command);
            return Err(Error::new(Subtype::ReadOnly, message).hint(msg!("mcp.use_write")));
        }
        call.flags.paging = PagingFlags {
            page: positive("page", self.page)?,
            page_size: positive("page-size", self.page_size)?,
            page_all: self.page_all,
            page_limit: self.page_limit.map(u64::from),
            page_cursor: self.page_cursor,
            limit: positive("limit", self.limit)?,
            allow_partial: self.allow_partial,
        };
        Ok(Invocation {
            command: Command::Call(call.into()),
            global: GlobalFlags {
                profile: self.profile,
                fields: self.fields,
                jq: self.jq,
                ..GlobalFlags::default()
            },
        })
    }
}

impl ToolInput for Write {
    fn invocation(self, context: &Context) -> Result<Invocation> {
        let mut call = self.call(context)?;
        call.flags.preview.dry_run = self.dry_run;
        call.flags.writing = WritingFlags {
            idempotency_key: self.idempotency_key,
            repeat: self.repeat,
        };
        Ok(Invocation {
            command: Command::Call(call.into()),
            global: GlobalFlags {
                profile: self.profile,
                yes: self.confirm,
                ..GlobalFlags::default()
            },
        })
    }
}

pub fn call_of(
    context: &Context,
    command: &str,
    arguments: &JsonObject,
    params: &JsonObject,
    body: Option<&Value>,
) -> Result<ServiceCall> {
    let mut call = resolve_call(context, command, arguments)?;
    call.flags.param = pairs(params);
    call.flags.body.data = body.map(Value::to_string);
    Ok(call)
}

fn pairs(params: &JsonObject) -> Vec<Pair> {
    let pair = |(name, value): (&String, &Value)| Pair {
        name: name.clone(),
        value: plain_text(value),
    };
    params.iter().map(pair).collect()
}

fn resolve_call(context: &Context, command: &str, arguments: &JsonObject) -> Result<ServiceCall> {
    let given = [command];
    let words = resolve::command_words(&given);
    let is_builtin = words
        .first()
        .is_some_and(|word| builtin::named(word).is_some());
    if is_builtin || words.iter().any(|word| word.starts_with("--")) {
        return Err(not_a_command(command));
    }
    let (opened, words) = resolve::service(context, &words, None)?;
    resolve::with_refresh(context, opened, |opened: Rc<Opened>| {
        let (id, used) = match opened.index.resolve(words)? {
            Resolution::Command { id, used, .. } => (id, used),
            Resolution::Group { .. } => return Err(not_a_command(command)),
            Resolution::Unknown {
                path,
                used,
                nearest,
            } => {
                return Err(resolve::unknown(&opened, words, &path, used, &nearest)?);
            }
        };
        let operation = opened.index.operation(id)?;
        Ok(ServiceCall {
            values: values(&operation, &words[used..], arguments)?,
            words: [
                std::slice::from_ref(&opened.service.name),
                &operation.command,
            ]
            .concat(),
            omits_verb: false,
            flags: CallFlags::default(),
            opened,
            id,
            operation,
        })
    })
}

fn not_a_command(command: &str) -> Error {
    let message = msg!("mcp.not_a_command", command = command);
    Error::new(Subtype::UnknownCommand, message).hint(msg!("mcp.use_search"))
}

/// `operands` are the words after the command's own, as on a command line.
fn values(
    operation: &Operation,
    operands: &[&str],
    arguments: &JsonObject,
) -> Result<IndexMap<String, Value>> {
    let mut values = IndexMap::new();
    let mut positional = inputs(operation).filter(|input| input.positional);
    for operand in operands {
        let input = positional
            .next()
            .ok_or_else(|| usage::extra_argument(operand))?;
        refuse_file(input)?;
        give(&mut values, input, (*operand).into())?;
    }
    for (name, value) in arguments {
        let input = input_named(operation, name)?;
        refuse_file(input)?;
        let items = match value {
            Value::Null => {
                let message = msg!("mcp.null_argument", name = name);
                return Err(Error::new(Subtype::InvalidValue, message));
            }
            Value::Array(items) if input.list && !items.is_empty() => items,
            // An empty list is given whole, as the text `[]`, which clears the field.
            value => std::slice::from_ref(value),
        };
        for item in items {
            give(&mut values, input, number_or_text(input, item))?;
        }
    }
    Ok(values)
}

/// A number stays one, since it is always an ID where digits as text may name another record.
fn number_or_text(input: &Input, value: &Value) -> Value {
    let takes_numbers = matches!(input.kind, Kind::Integer | Kind::Number | Kind::Any);
    if value.is_number() && (takes_numbers || input.lookup.is_some()) {
        value.clone()
    } else {
        plain_text(value).into()
    }
}

fn refuse_file(input: &Input) -> Result<()> {
    if input.kind == Kind::File {
        let message = msg!("mcp.no_files", name = input.name);
        return Err(Error::new(Subtype::InvalidValue, message));
    }
    Ok(())
}

/// Only the operation's own inputs can be named, so none of yuan's flags can.
fn input_named<'a>(operation: &'a Operation, name: &str) -> Result<&'a Input> {
    let flag = name
        .trim_start_matches('-')
        .to_lowercase()
        .replace('_', "-");
    let by_name = inputs(operation).find(|input| input.name == name);
    by_name
        .or_else(|| inputs(operation).find(|input| input.flag == flag))
        .ok_or_else(|| {
            Error::new(
                Subtype::UnknownFlag,
                msg!("mcp.unknown_argument", name = name),
            )
            .choices(inputs(operation).map(|input| &input.flag))
        })
}
