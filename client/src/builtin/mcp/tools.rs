//! Each tool, and the command line that it stands for.

use std::sync::Arc;

use rmcp::handler::server::common::schema_for_input;
use rmcp::model::{JsonObject, ToolAnnotations};
use schemars::JsonSchema;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::Value;
use yuan_shared::field_path::plain_text;
use yuan_shared::{Error, Result, Subtype, msg};

use super::service_call::{Read, Write};
use crate::context::Context;
use crate::line::command_words;

/// Hosts commonly give up after a minute.
const TIMEOUT_SECONDS: u32 = 50;
const LONGEST_WAIT: u32 = TIMEOUT_SECONDS - 5;

#[derive(Clone, Copy, PartialEq)]
enum Effect {
    None,
    Adds,
    MayDestroy,
}

pub struct Tool {
    pub name: &'static str,
    about: &'static str,
    effect: Effect,
    schema: fn() -> Result<Arc<JsonObject>, String>,
    pub line: fn(&Context, Value) -> Result<Vec<String>>,
}

pub trait Input: DeserializeOwned + JsonSchema + 'static {
    fn line(self, context: &Context) -> Result<Argv>;
}

pub static TOOLS: [Tool; 6] = [
    Tool::of::<Search>(
        "search",
        Effect::None,
        "Find the command for a task, in English or Chinese. Start here.",
    ),
    Tool::of::<Schema>(
        "schema",
        Effect::None,
        "Show a command's inputs, a group's commands, a recipe, or the services.",
    ),
    Tool::of::<Read>(
        "read",
        Effect::None,
        "Run a command whose risk is read. A list is partial while meta.has_more.",
    ),
    Tool::of::<Write>(
        "write",
        Effect::MayDestroy,
        "Run a command that changes data. Without confirm it sends nothing and gives a preview to show the person.",
    ),
    Tool::of::<Job>(
        "job",
        Effect::MayDestroy,
        "Follow, cancel or resume work that runs in the background.",
    ),
    Tool::of::<Login>(
        "login",
        Effect::Adds,
        "Start a login or ask for more scopes: show the person verification_url and user_code, then end your turn.",
    ),
];

impl Tool {
    const fn of<T: Input>(name: &'static str, effect: Effect, about: &'static str) -> Self {
        fn line<T: Input>(context: &Context, input: Value) -> Result<Vec<String>> {
            let input = serde_json::from_str::<T>(&input.to_string()).map_err(|cause| {
                Error::new(Subtype::InvalidValue, msg!("mcp.bad_input", cause = cause))
            })?;
            Ok(input.line(context)?.finish())
        }
        Self {
            name,
            about,
            effect,
            schema: schema_for_input::<T>,
            line: line::<T>,
        }
    }

    pub fn declaration(&self) -> rmcp::model::Tool {
        let annotations = ToolAnnotations::new()
            .read_only(self.effect == Effect::None)
            .destructive(self.effect == Effect::MayDestroy);
        rmcp::model::Tool::new(self.name, self.about, (self.schema)().unwrap_or_default())
            .annotate(annotations)
    }
}

/// A command line on which a caller's text is never a flag: it follows either `--name=` or `--`.
pub struct Argv {
    words: Vec<String>,
    operands: Vec<String>,
}

impl Argv {
    /// `command` is yuan's own spelling of it, never the caller's.
    pub fn new<S: Into<String>>(command: impl IntoIterator<Item = S>) -> Self {
        Self {
            words: command.into_iter().map(Into::into).collect(),
            operands: Vec::new(),
        }
    }

    /// The flag once for each of `values`.
    pub fn flag<T: ToString>(mut self, name: &str, values: impl IntoIterator<Item = T>) -> Self {
        self.words.extend(
            values
                .into_iter()
                .map(|value| format!("--{name}={}", value.to_string())),
        );
        self
    }

    pub fn switch(mut self, name: &str, on: bool) -> Self {
        self.words.extend(on.then(|| format!("--{name}")));
        self
    }

    /// `--name=KEY=VALUE` for each of `pairs`.
    pub fn pairs(self, name: &str, pairs: &JsonObject) -> Self {
        self.flag(
            name,
            pairs
                .iter()
                .map(|(key, value)| format!("{key}={}", plain_text(value))),
        )
    }

    pub fn operands<S: Into<String>>(mut self, operands: impl IntoIterator<Item = S>) -> Self {
        self.operands.extend(operands.into_iter().map(Into::into));
        self
    }

    fn finish(self) -> Vec<String> {
        let Self { words, operands } = self
            .flag("timeout", [TIMEOUT_SECONDS])
            .switch("quiet", true);
        words
            .into_iter()
            .chain((!operands.is_empty()).then(|| "--".into()))
            .chain(operands)
            .collect()
    }
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Search {
    /// The task, in a few words
    query: String,
    /// Search only this service
    service: Option<String>,
    limit: Option<u32>,
}

impl Input for Search {
    fn line(self, _: &Context) -> Result<Argv> {
        Ok(Argv::new(["search"])
            .flag("service", self.service)
            .flag("limit", self.limit)
            .operands([self.query]))
    }
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Schema {
    /// A command from search, or its first words. Leave it out to list the services.
    #[serde(default)]
    command: String,
}

impl Input for Schema {
    fn line(self, _: &Context) -> Result<Argv> {
        Ok(match command_words(&[&self.command]).as_slice() {
            [] => Argv::new(["service", "list"]),
            ["skills", "read", recipe @ ..] => {
                Argv::new(["skills", "read"]).operands(recipe.iter().copied())
            }
            words => Argv::new(["schema"]).operands(words.iter().copied()),
        })
    }
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Job {
    action: JobVerb,
    job_id: Option<String>,
    /// For status: seconds to wait for the end
    wait: Option<u32>,
    /// For result: keep only these fields
    #[serde(default)]
    fields: Vec<String>,
    /// For result: a jq filter over the envelope
    jq: Option<String>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[schemars(inline)]
enum JobVerb {
    List,
    Status,
    Result,
    Cancel,
    Resume,
}

impl Input for Job {
    fn line(self, _: &Context) -> Result<Argv> {
        let verb = match self.action {
            JobVerb::List => "list",
            JobVerb::Status => "status",
            JobVerb::Result => "result",
            JobVerb::Cancel => "cancel",
            JobVerb::Resume => "resume",
        };
        let line =
            Argv::new(["job", verb]).flag("wait", self.wait.map(|wait| wait.min(LONGEST_WAIT)));
        Ok(line
            .flag("fields", self.fields)
            .flag("jq", self.jq)
            .operands(self.job_id))
    }
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Login {
    service: Option<String>,
    /// Beyond those for reading, such as an error's required_scopes
    #[serde(default)]
    scopes: Vec<String>,
    /// Start nothing; only say whether there is a login
    #[serde(default)]
    status: bool,
    /// One of several logins to the service
    profile: Option<String>,
}

impl Input for Login {
    fn line(self, _: &Context) -> Result<Argv> {
        let line = match self.status {
            true => Argv::new(["auth", "status"]),
            false => Argv::new(["auth", "login", "--no-wait"]).flag("scope", self.scopes),
        };
        Ok(line.flag("service", self.service).flag("as", self.profile))
    }
}
