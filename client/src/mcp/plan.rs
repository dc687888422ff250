//! The plan tool. Like the write tool, it reaches only generated commands, and no file on this machine.

use rmcp::model::JsonObject;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::Value;
use yuan_shared::{Error, Result, Subtype, msg};

use super::input::ToolInput;
use super::service_call::call_of;
use crate::context::Context;
use crate::invocation::Invocation;
use crate::invocation::builtin::Builtin;
use crate::invocation::builtin::plan::{self, Create, Undo};
use crate::invocation::call::ServiceCall;
use crate::invocation::flags::GlobalFlags;
use crate::usage;

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Plan {
    action: Verb,
    plan_id: Option<String>,
    /// For create, each as for write. A value "{{N.path}}" is read from the Nth step's result.
    #[serde(default)]
    steps: Vec<Step>,
    /// For create
    profile: Option<String>,
    /// For apply and undo. Set this only after the person has seen the preview and agreed.
    #[serde(default)]
    confirm: bool,
    /// For apply: also send steps of unknown outcome. Needs the person's consent.
    #[serde(default)]
    repeat: bool,
    /// For undo: leave out what cannot be undone
    #[serde(default)]
    skip_conflicts: bool,
    #[serde(default)]
    r#async: bool,
    jq: Option<String>,
}

#[derive(Clone, Copy, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[schemars(inline)]
enum Verb {
    Create,
    List,
    Get,
    Apply,
    Undo,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[schemars(inline)]
struct Step {
    command: String,
    #[serde(default)]
    arguments: JsonObject,
    #[serde(default)]
    params: JsonObject,
    #[schemars(with = "Option<JsonObject>")]
    body: Option<Value>,
}

impl ToolInput for Plan {
    fn invocation(self, context: &Context) -> Result<Invocation> {
        self.refuse_strays()?;
        let r#async = self.r#async;
        let command = match (self.action, self.plan_id) {
            (Verb::Create, _) => Builtin::Plan(plan::Plan::Create(Create {
                calls: calls(context, &self.steps)?,
                ..Create::default()
            })),
            (Verb::List, _) => Builtin::Plan(plan::Plan::List),
            (_, None) => return Err(usage::missing("plan_id")),
            (Verb::Get, Some(id)) => Builtin::Plan(plan::Plan::Get { id }),
            (Verb::Apply, Some(id)) => Builtin::Plan(plan::Plan::Apply {
                id,
                repeat: self.repeat,
                r#async,
            }),
            (Verb::Undo, Some(id)) => Builtin::Undo(Undo {
                id,
                skip_conflicts: self.skip_conflicts,
                r#async,
            }),
        };
        Ok(Invocation {
            command: command.into(),
            global: GlobalFlags {
                profile: self.profile,
                yes: self.confirm,
                jq: self.jq,
                ..GlobalFlags::default()
            },
        })
    }
}

impl Plan {
    /// Refuses a parameter that the action would ignore.
    fn refuse_strays(&self) -> Result<()> {
        use Verb::{Apply, Create, Get, Undo};
        let parameters: [(&str, bool, &[Verb]); 7] = [
            ("plan_id", self.plan_id.is_some(), &[Get, Apply, Undo]),
            ("steps", !self.steps.is_empty(), &[Create]),
            ("profile", self.profile.is_some(), &[Create]),
            ("confirm", self.confirm, &[Apply, Undo]),
            ("repeat", self.repeat, &[Apply]),
            ("skip_conflicts", self.skip_conflicts, &[Undo]),
            ("async", self.r#async, &[Apply, Undo]),
        ];
        for (name, is_given, verbs) in parameters {
            if is_given && !verbs.contains(&self.action) {
                let message = msg!("mcp.not_for_action", name = name);
                return Err(Error::new(Subtype::InvalidValue, message));
            }
        }
        Ok(())
    }
}

fn calls(context: &Context, steps: &[Step]) -> Result<Vec<ServiceCall>> {
    if steps.is_empty() {
        return Err(usage::missing("steps"));
    }
    let call = |(step, number): (&Step, u64)| {
        call_of(
            context,
            &step.command,
            &step.arguments,
            &step.params,
            step.body.as_ref(),
        )
        .map_err(|error| usage::in_line(context.words(), number, error))
    };
    steps.iter().zip(1..).map(call).collect()
}
