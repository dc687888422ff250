//! The look at every record before a saved plan sends anything.

use futures_util::{FutureExt, StreamExt, TryStreamExt};
use yuan_shared::event::{Event, Progress};
use yuan_shared::{Delivery, Error, Result, Subtype, msg};

use super::fields::{self, changes, drift};
use super::model::Plan;
use super::records::{Current, Records};
use super::step::{Manner, stale, write_of};
use crate::request::update::{is_masked, is_update, record_read};
use crate::run::Run;
use crate::sink::Sink;
use crate::store::plans::{Selection, Tracked};
use crate::stored_plan::{Before, State, Step};

/// What the step's record is compared with, if it is.
fn baseline<'a>(plan: &Plan, tracked: &'a Tracked) -> Option<&'a Before> {
    let step = &tracked.step;
    // Once some steps are done, those that come after them on a record look at it in their turn.
    let is_untouched = plan.entry.applied_at.is_none();
    let before = match (&step.state, &step.follows) {
        (State::Planned | State::Unchanged, Some(follows)) if is_untouched => &follows.first_seen,
        (State::Planned, None) => &step.before,
        (State::Unchanged, None) if is_untouched => &step.before,
        _ => return None,
    };
    (tracked.is_outstanding() && *before != Before::Unread).then_some(before)
}

/// Fails with `plan_stale` if a record has changed, and with `duplicate_write` if another command has sent a step.
pub async fn recheck(run: &Run, plan: &Plan, manner: Manner, sink: &dyn Sink) -> Result<()> {
    let steps = || {
        run.resources
            .store
            .plan_steps(&plan.entry.id, Selection::All)
    };
    let mut records: Vec<_> = plan
        .commands
        .iter()
        .map(|command| Records::new(&command.admitted))
        .collect();
    if plan.entry.steps > 1 {
        let mut all = steps();
        while let Some(tracked) = all.try_next().await? {
            if baseline(plan, &tracked).is_some() {
                records[tracked.step.command].expect(&tracked.step);
            }
        }
        for records in &mut records {
            records.read_lists(run).await;
        }
    }
    let records = &records;
    let check = |mut tracked: Tracked| async move {
        if !tracked.is_outstanding()
            || !matches!(tracked.step.state, State::Planned | State::Unchanged)
        {
            return Ok(false);
        }
        plan.unseal(&mut tracked.step)?;
        if let Some(then) = baseline(plan, &tracked) {
            let current = records[tracked.step.command]
                .read(run, &tracked.step.arguments)
                .await?;
            compare(run, plan, &tracked.step, then, current).await?;
        }
        is_duplicate(run, plan, &tracked.step, manner).await
    };
    let mut checked = steps().map_ok(check).try_buffered(plan.width()).boxed();
    let mut duplicates = 0;
    while let Some(is_duplicate) = checked.try_next().await? {
        if run.stop.is_cancelled() {
            return Ok(());
        }
        duplicates += u64::from(is_duplicate);
    }
    if duplicates > 0 {
        let error = Error::new(
            Subtype::DuplicateWrite,
            msg!("plan.duplicate_steps", count = duplicates),
        );
        return Err(error.detail("duplicates", duplicates).suggest([
            "audit",
            "list",
            "--by-plan",
            "--limit",
            "5",
        ]));
    }
    sink.put(Event::Progress(Progress {
        total: Some(plan.entry.steps),
        ..Progress::default()
    }))
    .await
}

async fn compare(
    run: &Run,
    plan: &Plan,
    step: &Step,
    then: &Before,
    current: Option<Current>,
) -> Result<()> {
    let operation = &plan.admitted(step).operation;
    let now = current.as_ref().map_or(Before::Absent, |current| {
        fields::before(operation, &step.written, &current.record)
    });
    let changed = drift(operation, then, &now);
    if !changed.is_empty() {
        return Err(stale(step, changed));
    }
    // A change to other fields is no obstacle, but it has given the record a new tag.
    let etag = current.and_then(|current| current.etag);
    if etag != step.etag && super::records::if_match(operation).is_some() {
        plan.save_step(
            run,
            &Step {
                etag,
                ..step.clone()
            },
        )
        .await?;
    }
    Ok(())
}

/// A single command is left to the guard itself, which can show the earlier result.
async fn is_duplicate(run: &Run, plan: &Plan, step: &Step, manner: Manner) -> Result<bool> {
    let operation = &plan.admitted(step).operation;
    if plan.is_single()
        || !step.is_planned()
        || step.deferred.is_some()
        || (is_update(operation) && operation.method != "POST")
    {
        return Ok(false);
    }
    let earlier = write_of(run, plan, step, manner)?.earlier().await?;
    Ok(earlier.is_some_and(|earlier| !earlier.is_own))
}

/// Finds out from their records which of the updates and deletions in doubt were applied, and tells the ledger.
pub async fn settle_doubts(run: &Run, plan: &Plan) -> Result<()> {
    let store = &run.resources.store;
    store.tidy_ledger().await?;
    let settle = |tracked: Tracked| async move {
        let Tracked {
            step,
            sent: Some(sent),
        } = &tracked
        else {
            return Ok(());
        };
        let admitted = plan.admitted(step);
        let operation = &admitted.operation;
        let has_no_work = operation.poll.is_none() && sent.status_url.is_none();
        if !tracked.is_in_doubt()
            || !has_no_work
            || record_read(operation).is_none()
            || !matches!(step.before, Before::Fields(_))
        {
            return Ok(());
        }
        let is_applied = match Records::new(admitted).read(run, &step.arguments).await {
            Ok(None) => operation.method == "DELETE",
            Ok(Some(current)) if is_update(operation) => {
                let now = Step {
                    before: fields::before(operation, &step.written, &current.record),
                    ..step.clone()
                };
                let is_visible = !is_masked(&step.written.clone().into())
                    && !changes(operation, step).is_empty();
                is_visible && changes(operation, &now).is_empty()
            }
            _ => false,
        };
        if is_applied {
            store.revise(sent.entry, Delivery::Applied, None).await?;
        }
        Ok(())
    };
    store
        .plan_steps(&plan.entry.id, Selection::All)
        .try_for_each_concurrent(plan.width(), settle)
        .boxed()
        .await
}
