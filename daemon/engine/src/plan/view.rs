//! Steps and plans as a person sees them.

use jiff::Timestamp;
use serde::Serialize;
use serde_json::Value;
use yuan_shared::backend::AuditOutcome;
use yuan_shared::call::Call;
use yuan_shared::{Error, shell};

use super::fields::{Change, changes};
use super::inverse::is_undoable;
use super::model::apply_command;
use crate::clock::shown_time;
use crate::request::update::record_read;
use crate::store::plans::{PlanEntry, Sent};
use crate::stored_plan::{Before, State, Step};

const STEPS_SHOWN: usize = 10;

#[derive(Serialize)]
pub struct StepView {
    step: u64,
    command: String,
    row: Option<u64>,
    record: Option<String>,
    changes: Vec<Change>,
    undoable: bool,
    checked: bool,
    status: Status,
    error: Option<String>,
    reason: Option<String>,
    result: Option<Value>,
}

#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
enum Status {
    Planned,
    Unchanged,
    Skipped,
    Invalid,
    Conflict,
    Succeeded,
    Failed,
    Unknown,
}

#[derive(Clone, Copy, Default, Serialize)]
pub struct Summary {
    pub steps: u64,
    pub unchanged: u64,
    pub unchecked: u64,
    pub irreversible: u64,
}

#[derive(Default, Serialize)]
pub struct Preview {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub plan_id: Option<String>,
    pub summary: Summary,
    steps: Vec<StepView>,
    #[serde(skip_serializing_if = "Option::is_none")]
    next: Option<String>,
}

#[derive(Serialize)]
pub struct PlanView {
    plan_id: String,
    status: &'static str,
    command: String,
    steps: u64,
    created_at: Timestamp,
    applied_at: Option<Timestamp>,
    expires_at: Timestamp,
    undoes: Option<String>,
}

/// The service's own words in an error.
pub fn reason_in(error: &Error) -> Option<String> {
    let said = error.message.args.iter().find(|(name, _)| name == "said");
    said.map(|(_, words)| words.clone())
}

/// Whether the step's effect could be seen. A creation needs no record for that.
fn is_checked(call: &Call, step: &Step) -> bool {
    let has_record = step.address.is_some()
        || (step.deferred.is_some() && record_read(&call.operation).is_some());
    step.before != Before::Unread || !has_record
}

impl StepView {
    pub fn of(call: &Call, step: &Step, sent: Option<&Sent>) -> Self {
        let (status, error) = match (&step.state, sent.map(|sent| sent.outcome)) {
            (State::Planned, None) => (Status::Planned, None),
            (State::Planned, Some(AuditOutcome::Succeeded)) => (Status::Succeeded, None),
            (State::Planned, Some(AuditOutcome::Unknown | AuditOutcome::Pending)) => {
                (Status::Unknown, None)
            }
            (State::Planned, Some(_)) => (Status::Failed, None),
            (State::Unchanged, _) => (Status::Unchanged, None),
            (State::Done(_), _) => (Status::Skipped, None),
            (State::LeftOut(error), _) => (Status::Skipped, Some(error)),
            (State::Invalid(error), _) => (Status::Invalid, Some(error)),
            (State::Conflict(error), _) => (Status::Conflict, Some(error)),
        };
        Self {
            step: step.number,
            command: shell::join(call.command()),
            row: step.row.as_ref().map(|row| row.number),
            record: step.record.clone(),
            changes: changes(&call.operation, step),
            undoable: is_undoable(&call.operation, step, sent),
            checked: is_checked(call, step),
            status,
            error: error
                .map(|error| error.subtype.name().to_owned())
                .or_else(|| sent?.error.clone()),
            reason: if status == Status::Failed {
                step.refusal.clone()
            } else {
                error.and_then(reason_in)
            },
            result: sent.and_then(|sent| sent.result.clone()),
        }
    }
}

impl Preview {
    pub fn add(&mut self, call: &Call, step: &Step, sent: Option<&Sent>) {
        let summary = &mut self.summary;
        summary.steps += 1;
        summary.unchanged += u64::from(matches!(step.state, State::Unchanged));
        if step.is_planned() {
            summary.unchecked += u64::from(!is_checked(call, step));
            summary.irreversible += u64::from(!is_undoable(&call.operation, step, sent));
        }
        if self.steps.len() < STEPS_SHOWN {
            self.steps.push(StepView::of(call, step, sent));
        }
    }

    pub fn unsaved(&mut self) {
        (self.plan_id, self.next) = (None, None);
    }

    pub fn saved_as(&mut self, id: &str) {
        self.plan_id = Some(id.into());
        self.next = Some(shell::yuan(apply_command(id)));
    }
}

impl From<PlanEntry> for PlanView {
    fn from(entry: PlanEntry) -> Self {
        Self {
            plan_id: entry.id,
            status: entry.status.name(),
            command: entry.command,
            steps: entry.steps,
            created_at: shown_time(entry.created_at),
            applied_at: entry.applied_at.map(shown_time),
            expires_at: shown_time(entry.expires_at),
            undoes: entry.undoes,
        }
    }
}
