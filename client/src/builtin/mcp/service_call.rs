//! The read and write tools. They reach only a service's generated commands, and no file on this machine.

use rmcp::model::JsonObject;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::Value;
use yuan_catalog::Resolution;
use yuan_shared::field_path::plain_text;
use yuan_shared::operation::{Kind, Operation, Risk};
use yuan_shared::{Error, Result, Subtype, msg};

use super::tools::{Argv, Input};
use crate::command;
use crate::context::Context;
use crate::line::command_words;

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
            fn call(&self, line: Argv, operation: &Operation) -> Result<Argv> {
                Ok(with_arguments(line, operation, &self.arguments)?
                    .pairs("param", &self.params)
                    .flag("data", &self.body)
                    .switch("async", self.r#async)
                    .flag("as", &self.profile))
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
});

call_input!(Write {
    /// Send it. Set this only after the person has seen the preview and agreed.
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

impl Input for Read {
    fn line(self, context: &Context) -> Result<Argv> {
        let (line, operation) = resolve(context, &self.command)?;
        // The gate would stop it too, since this line never has `--yes`.
        if operation.risk != Risk::Read {
            let error = Error::new(
                Subtype::ReadOnly,
                msg!("mcp.not_a_read", command = self.command),
            );
            return Err(error.hint(msg!("mcp.use_write")));
        }
        Ok(self
            .call(line, &operation)?
            .flag("fields", self.fields)
            .flag("jq", self.jq)
            .flag("page", self.page)
            .flag("page-size", self.page_size)
            .flag("page-cursor", self.page_cursor)
            .switch("page-all", self.page_all)
            .flag("page-limit", self.page_limit))
    }
}

impl Input for Write {
    fn line(self, context: &Context) -> Result<Argv> {
        let (line, operation) = resolve(context, &self.command)?;
        Ok(self
            .call(line, &operation)?
            .switch("yes", self.confirm)
            .switch("dry-run", self.dry_run)
            .flag("idempotency-key", self.idempotency_key)
            .switch("repeat", self.repeat))
    }
}

/// Words after the command's own are its arguments, as on a command line.
fn resolve(context: &Context, typed: &str) -> Result<(Argv, Operation)> {
    let words = command_words(&[typed]);
    let not_a_command = || {
        Error::new(
            Subtype::UnknownCommand,
            msg!("mcp.not_a_command", command = typed),
        )
        .hint(msg!("mcp.use_search"))
    };
    let is_builtin = words
        .first()
        .is_some_and(|word| crate::builtin::named(word).is_some());
    if is_builtin || words.iter().any(|word| word.starts_with("--")) {
        return Err(not_a_command());
    }
    let (opened, used) = command::service_of(context, &words, None)?;
    let words = &words[used..];
    match opened.index.resolve(words)? {
        Resolution::Command { id, used, .. } => {
            let operation = opened.index.operation(id)?;
            let line = Argv::new([&opened.service.name].into_iter().chain(&operation.command));
            Ok((line.operands(words[used..].iter().copied()), operation))
        }
        Resolution::Group { .. } => Err(not_a_command()),
        Resolution::Unknown {
            path,
            used,
            nearest,
        } => Err(command::unknown(&opened, words, &path, used, &nearest)?),
    }
}

/// Only the operation's own inputs can be named, so none of yuan's flags can.
fn with_arguments(mut line: Argv, operation: &Operation, arguments: &JsonObject) -> Result<Argv> {
    let inputs = || operation.inputs.iter().filter(|input| !input.constant);
    let names_a_file =
        |name: &str| Error::new(Subtype::InvalidValue, msg!("mcp.no_files", name = name));
    for (name, value) in arguments {
        let flag = name
            .trim_start_matches('-')
            .to_lowercase()
            .replace('_', "-");
        let input = inputs()
            .find(|input| input.name == *name)
            .or_else(|| inputs().find(|input| input.flag == flag));
        let input = input.ok_or_else(|| {
            Error::new(
                Subtype::UnknownFlag,
                msg!("mcp.unknown_argument", name = name),
            )
            .choices(inputs().map(|input| &input.flag).collect::<Vec<_>>())
        })?;
        line = match value {
            _ if input.kind == Kind::File => return Err(names_a_file(name)),
            Value::Array(items) if input.list => {
                line.flag(&input.flag, items.iter().map(plain_text))
            }
            Value::Null => {
                return Err(Error::new(
                    Subtype::InvalidValue,
                    msg!("mcp.null_argument", name = name),
                ));
            }
            value => line.flag(&input.flag, [plain_text(value)]),
        };
    }
    Ok(line)
}
