//! Every write is a plan: its steps are checked, shown with their effect, sent at most once, and can be reversed.

mod apply;
mod check;
mod drafts;
mod expansion;
mod fields;
mod inverse;
mod model;
mod observe;
mod order;
mod pending;
mod prepare;
mod recheck;
mod records;
mod secrets;
mod sender;
mod step;
mod survey;
mod trial;
mod undo;
mod view;

use futures_util::TryStreamExt;
use serde_json::{Value, json};
use yuan_shared::backend::Tokens;
use yuan_shared::call::{Call, Intent};
use yuan_shared::event::{ListMeta, Meta};
use yuan_shared::operation::Risk;
use yuan_shared::{Error, Result, Subtype, files, msg};

pub use self::apply::{apply, confirm, open};
pub use self::model::{Plan, expire};
pub use self::prepare::{create, execute};
pub use self::undo::undo;
use self::view::{PlanView, StepView};
use crate::admit::Admitted;
use crate::batch::rows::rows_of;
use crate::run::Run;
use crate::sink::{Outcome, Sink};
use crate::store::plans::{Selection, Tracked};

/// A preview of more steps is a job, since reading their records may outlast the caller.
const MOST_STEPS_AT_ONCE: usize = 200;
const ROWS_AT_A_TIME: usize = 256;

/// Whether the call is run as a plan. A raw or paged write is one request after another, whose effect nobody can foresee.
pub fn takes(run: &Run, admitted: &Admitted) -> bool {
    let options = &admitted.call.options;
    let is_plain_dry_run = options.intent == Intent::DryRun && options.batch.is_none();
    admitted.operation.risk != Risk::Read
        && !is_plain_dry_run
        && !options.raw
        && !admitted.is_paged_write(run)
}

pub fn is_large<'a>(run: &Run, calls: impl IntoIterator<Item = &'a Call>) -> bool {
    let steps = |call: &Call| match &call.options.batch {
        _ if call.operation.risk == Risk::Read || call.options.intent == Intent::DryRun => 0,
        Some(batch) => {
            rows_of(run, batch).map_or(0, |rows| rows.take(MOST_STEPS_AT_ONCE + 1).count())
        }
        None => 1,
    };
    calls.into_iter().map(steps).sum::<usize>() > MOST_STEPS_AT_ONCE
}

pub async fn list(run: &Run, sink: &dyn Sink) -> Result<Outcome> {
    let plans: Vec<_> = run
        .resources
        .store
        .plans()
        .await?
        .into_iter()
        .map(PlanView::from)
        .collect();
    sink.put_rows(&plans).await?;
    Ok(Outcome::of_sink(Meta::default()))
}

pub async fn get(run: &Run, id: &str, sink: &dyn Sink) -> Result<Outcome> {
    let (entry, store) = (model::find(&run.resources, id).await?, &run.resources.store);
    let commands = store.plan_commands(&entry.id).await?.into_iter();
    let calls: Vec<_> = commands
        .map(|stored| stored.call.into_call(&Tokens::new()))
        .collect();
    let view = |Tracked { step, sent }| StepView::of(&calls[step.command], &step, sent.as_ref());
    let mut views = store
        .plan_steps(&entry.id, Selection::All)
        .map_ok(view)
        .try_chunks(ROWS_AT_A_TIME);
    sink.put_rows::<Value>(&[]).await?;
    while let Some(rows) = views.try_next().await.map_err(|failed| failed.1)? {
        sink.put_rows(&rows).await?;
    }
    let list = ListMeta {
        total: Some(entry.steps),
        has_more: Some(false),
        ..ListMeta::default()
    };
    Ok(Outcome::of_sink(Meta {
        list: Some(list),
        plan_id: Some(entry.id),
        ..Meta::default()
    }))
}

pub async fn delete(run: &Run, id: &str) -> Result<Outcome> {
    // A plan that was used up goes by itself, and not with the one that used it.
    let entry = match run.resources.store.plan(id).await? {
        Some(entry) => entry,
        None => model::find(&run.resources, id).await?,
    };
    // Deleting an applied plan gives up its undo.
    if entry.applied_at.is_some() {
        crate::admit::require_writable(&run.caller, Risk::Write)
            .map_err(|error| error.suggest(["plan", "get", id]))?;
    }
    if files::is_locked(&model::folder(&run.resources, id)?.join("lock")) {
        return Err(
            Error::new(Subtype::JobUnfinished, msg!("plan.running", id = id))
                .retryable()
                .suggest(["job", "list"]),
        );
    }
    model::delete(&run.resources, entry).await?;
    Outcome::record(&json!({"plan_id": id, "deleted": true}), Meta::default())
}
