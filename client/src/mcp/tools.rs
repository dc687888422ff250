//! Each tool, and the command that it stands for.

use std::sync::Arc;

use rmcp::handler::server::common::schema_for_input;
use rmcp::model::{JsonObject, ToolAnnotations};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::Value;
use yuan_shared::{Error, Result, Subtype, msg};

use super::input::{TIMEOUT_SECONDS, ToolInput, positive};
use super::plan::Plan;
use super::service_call::{Read, Write};
use crate::context::Context;
use crate::invocation::Invocation;
use crate::invocation::builtin::access::{self, Auth, Service, ServiceName, Waiting};
use crate::invocation::builtin::machine::Skills;
use crate::invocation::builtin::{Builtin, work};
use crate::invocation::flags::GlobalFlags;
use crate::invocation::values::Seconds;
use crate::resolve::command_words;
use crate::usage;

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
    pub invocation: fn(&Context, Value) -> Result<Invocation>,
}

pub static TOOLS: [Tool; 7] = [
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
        "Run a command that changes data. Without confirm it sends nothing, and gives a preview to show the person \
        and a plan_id to apply with the plan tool.",
    ),
    Tool::of::<Plan>(
        "plan",
        Effect::MayDestroy,
        "Preview several writes as one plan, get its steps, apply exactly that, or undo a write by its meta.plan_id. \
        Nothing is changed without confirm.",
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
    const fn of<T: ToolInput>(name: &'static str, effect: Effect, about: &'static str) -> Self {
        fn invocation<T: ToolInput>(context: &Context, input: Value) -> Result<Invocation> {
            let input = serde_json::from_str::<T>(&input.to_string()).map_err(|cause| {
                Error::new(Subtype::InvalidValue, msg!("mcp.bad_input", cause = cause))
            })?;
            input.invocation(context)
        }
        Self {
            name,
            about,
            effect,
            schema: schema_for_input::<T>,
            invocation: invocation::<T>,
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

fn builtin(command: Builtin, global: GlobalFlags) -> Result<Invocation> {
    Ok(Invocation {
        command: command.into(),
        global,
    })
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

impl ToolInput for Search {
    fn invocation(self, _: &Context) -> Result<Invocation> {
        let search = work::Search {
            words: vec![self.query],
            limit: positive("limit", self.limit)?,
            page: None,
        };
        let global = GlobalFlags {
            service: self.service,
            ..GlobalFlags::default()
        };
        builtin(Builtin::Search(search), global)
    }
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Schema {
    /// A command from search, or its first words. Leave it out to list the services.
    #[serde(default)]
    command: String,
}

impl ToolInput for Schema {
    fn invocation(self, _: &Context) -> Result<Invocation> {
        let command = match command_words(&[&self.command]).as_slice() {
            [] => Builtin::Service(Service::List),
            ["skills", "read", _, _, extra, ..] => return Err(usage::extra_argument(extra)),
            ["skills", "read", recipe @ ..] => Builtin::Skills(Skills::Read {
                name: recipe.first().map(ToString::to_string),
                part: recipe.get(1).map(ToString::to_string),
            }),
            words => Builtin::Schema(work::Schema {
                command: words.iter().map(ToString::to_string).collect(),
                all: false,
            }),
        };
        builtin(command, GlobalFlags::default())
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

impl ToolInput for Job {
    fn invocation(self, _: &Context) -> Result<Invocation> {
        let wait = self.wait.map(|wait| Seconds::whole(wait.min(LONGEST_WAIT)));
        if wait.is_some() && !matches!(self.action, JobVerb::Status) {
            return Err(Error::new(
                Subtype::InvalidValue,
                msg!("mcp.wait_needs_status"),
            ));
        }
        let job = match (self.action, self.job_id) {
            (JobVerb::List, None) => work::Job::List,
            (JobVerb::List, Some(id)) => return Err(usage::extra_argument(&id)),
            (_, None) => return Err(usage::missing("job_id")),
            (JobVerb::Status, Some(id)) => work::Job::Status { id, wait },
            (JobVerb::Result, Some(id)) => work::Job::Result { id },
            (JobVerb::Cancel, Some(id)) => work::Job::Cancel { id },
            (JobVerb::Resume, Some(id)) => work::Job::Resume { id },
        };
        let global = GlobalFlags {
            fields: self.fields,
            jq: self.jq,
            ..GlobalFlags::default()
        };
        builtin(Builtin::Job(job), global)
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

impl ToolInput for Login {
    fn invocation(self, _: &Context) -> Result<Invocation> {
        let auth = if self.status {
            Auth::Status(ServiceName::default())
        } else {
            Auth::Login(access::Login {
                scope: self.scopes,
                waiting: Waiting {
                    no_wait: true,
                    wait: None,
                },
                ..access::Login::default()
            })
        };
        let global = GlobalFlags {
            service: self.service,
            profile: self.profile,
            ..GlobalFlags::default()
        };
        builtin(Builtin::Auth(auth), global)
    }
}
