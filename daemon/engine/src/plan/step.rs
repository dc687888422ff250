//! Making one step ready to send: its secrets, its deferred values, and a last look at its record where that is due.

use yuan_shared::{Error, Result, Subtype, msg};

use super::fields::{Change, departures, drift};
use super::model::Plan;
use super::observe::take_record;
use super::pending;
use super::records::{Current, Records, if_match};
use crate::request::update::{carry, is_update, needs_carrying, record_read};
use crate::run::Run;
use crate::store::guard::StepMark;
use crate::store::plans::Tracked;
use crate::stored_plan::{Before, Step};
use crate::write::Write;

#[derive(Clone, Copy, Default)]
pub struct Manner {
    /// The plan was prepared just now, by this run.
    pub is_fresh: bool,
    /// Steps whose outcome is unknown are sent again.
    pub repeats: bool,
}

pub struct Ready<'a> {
    pub write: Write<'a>,
    /// The service will refuse it if the record is no longer the one that was read.
    has_precondition: bool,
}

impl Ready<'_> {
    /// A refusal of the plan's own precondition means that the plan is stale.
    pub fn explain(&self, step: &Step, error: Error) -> Error {
        if self.has_precondition && error.http_status == Some(412) {
            return stale(step, Vec::new());
        }
        error
    }
}

pub fn stale(step: &Step, changes: Vec<Change>) -> Error {
    let record = step.record.clone().unwrap_or_default();
    Error::new(
        Subtype::PlanStale,
        msg!("plan.stale", record = record, step = step.number),
    )
    .detail("step", step.number)
    .detail("changed", changes)
}

/// The step's write as it was planned.
pub fn write_of<'a>(
    run: &'a Run,
    plan: &'a Plan,
    step: &Step,
    manner: Manner,
) -> Result<Write<'a>> {
    let admitted = plan.admitted(step);
    let mut write = Write::new(run, admitted, &step.arguments)?;
    write.resolve(&step.arguments)?;
    if let Some(row) = &step.row {
        write.set_occurrence(row.occurrence);
    }
    let mark = StepMark {
        number: step.number,
        inherited: step.inherited,
        resends_unknown: manner.repeats,
    };
    write.set_step(&plan.entry.id, &plan.entry.run, mark, step.record.clone());
    if !step.asked.is_empty() {
        write.set_asked(&step.asked);
    }
    // A row's record, and not the ledger, says whether an update is needed.
    let is_checked_update =
        is_update(&admitted.operation) && (step.row.is_some() || step.reverses.is_some());
    if manner.repeats || is_checked_update {
        write.allow_repeat();
    }
    Ok(write)
}

/// `just_read` is the record, or its absence, where this very command has read it.
pub async fn make_ready<'a>(
    run: &'a Run,
    plan: &'a Plan,
    tracked: &mut Tracked,
    manner: Manner,
    just_read: Option<Option<Current>>,
) -> Result<Ready<'a>> {
    let (is_applied, is_outstanding) = (tracked.is_applied(), tracked.is_outstanding());
    let step = &mut tracked.step;
    let admitted = plan.admitted(step);
    let operation = &*admitted.operation;
    plan.unseal(step)?;
    let is_deferred = step.deferred.is_some() && is_outstanding;
    if is_deferred {
        Box::pin(pending::complete(run, plan, step)).await?;
    }
    let mut write = write_of(run, plan, step, manner)?;
    step.address = write.record().map(str::to_owned);
    let carries = needs_carrying(operation, &step.arguments);
    let lacks_old_values =
        is_update(operation) && step.before == Before::Unread && (is_deferred || !manner.is_fresh);
    let may_be_outdated =
        step.follows.is_some() && (is_update(operation) || step.before != Before::Unread);
    let is_read_due = record_read(operation).is_some()
        && !is_applied
        && (carries || (is_outstanding && (lacks_old_values || may_be_outdated)));
    let is_one_command = just_read.is_some();
    let mut current = just_read.flatten();
    let mut is_changed = is_deferred;
    if is_read_due && !is_one_command {
        match Box::pin(Records::new(admitted).read(run, &step.arguments)).await {
            Ok(found) => {
                current = found;
                if is_outstanding {
                    is_changed |= take_last_look(plan, step, current.as_ref())?;
                }
                step.etag = current.as_ref().and_then(|current| current.etag.clone());
            }
            Err(error) if carries || step.before != Before::Unread => return Err(error),
            Err(_) => {}
        }
    }
    if is_changed {
        plan.save_step(run, step).await?;
    }
    if let Some(current) = current.filter(|_| carries) {
        write.amend(&carry(operation, &step.arguments, &current.record)?)?;
    }
    let exported = step.row.as_ref().and_then(|row| row.version.as_ref());
    let etag = match (&step.etag, exported) {
        (None, Some(version)) if step.before == Before::Unread && is_update(operation) => {
            Some(format!("\"{version}\""))
        }
        (etag, _) => etag.clone(),
    };
    // A weak tag never matches, and a command that was not previewed promised nothing of its record.
    let has_precondition = match (if_match(operation), etag) {
        (Some(input), Some(etag)) if !etag.starts_with("W/") && (carries || !is_one_command) => {
            write.add_header(&input.name, &etag)?
        }
        _ => false,
    };
    Ok(Ready {
        write,
        has_precondition: has_precondition && !is_one_command,
    })
}

/// Fails if the record is not as the plan expects. Returns whether the step has learnt anything.
fn take_last_look(plan: &Plan, step: &mut Step, current: Option<&Current>) -> Result<bool> {
    let operation = &plan.admitted(step).operation;
    let expected = step.before.clone();
    match current {
        Some(current) => take_record(operation, step, &current.record)?,
        None => step.before = Before::Absent,
    }
    let changes = match (&step.follows, &step.reverses, current) {
        (Some(follows), Some(reversal), Some(current)) if !follows.is_foreseen => {
            departures(operation, &reversal.expected, &current.record)
        }
        (Some(follows), ..) if !follows.is_foreseen => Vec::new(),
        (Some(follows), ..) => {
            // What an earlier step wrote to a field that cannot be read is not there to be found.
            let has = |before: &Before, name: &str| matches!(before, Before::Fields(fields) if fields.contains_key(name));
            let changes = drift(operation, &expected, &step.before).into_iter();
            let is_readable = |change: &Change| {
                step.before == Before::Absent
                    || has(&follows.first_seen, &change.field)
                    || has(&step.before, &change.field)
            };
            changes.filter(is_readable).collect()
        }
        (None, ..) => drift(operation, &expected, &step.before),
    };
    if !changes.is_empty() {
        step.before = expected;
        return Err(stale(step, changes));
    }
    Ok(step.before != expected)
}
