//! Applying a plan: at most once, and only while its records are as they were shown.

use std::fs::File;
use std::time::Duration;

use futures_util::TryStreamExt;
use serde_json::{Value, json};
use yuan_shared::backend::{Applying, Tokens};
use yuan_shared::call::{Call, Intent};
use yuan_shared::event::Meta;
use yuan_shared::{Delivery, Error, Result, Subtype, files, msg};

use super::drafts::{Draft, Drafts};
use super::model::{
    self, Command, Plan, apply_command, erase_inputs, find, fresh_id, with_uploads,
};
use super::observe::{Observing, Purpose};
use super::pending::expand_done;
use super::recheck::{recheck, settle_doubts};
use super::records::Current;
use super::secrets::PlanKey;
use super::sender::{Sender, Sent, note_refusal};
use super::step::{Manner, make_ready};
use super::view::Preview;
use crate::admit::admit_planned;
use crate::identity::Identity;
use crate::run::Run;
use crate::sink::{Outcome, Sink};
use crate::store::plans::{Selection, Status, Tracked};
use crate::stored_plan::{Before, State, Step};

const LOCK_INTERVAL: Duration = Duration::from_millis(10);

/// Admits a plan's command, if it is still for the identity that the plan was made as.
pub async fn admit_as(run: &Run, call: Call, maker: &Identity) -> Result<Command> {
    let admitted = admit_planned(run, call).await?;
    // Somebody who was logged out is told to log in, and then to apply the plan.
    if !maker.is_anonymous() && !run.stop.is_cancelled() {
        maker.require_same(&admitted.session.identity)?;
    }
    Ok(Command::new(admitted))
}

/// The saved plan, with each of its commands admitted again.
pub async fn open(run: &Run, id: &str, tokens: &Tokens, intent: Intent) -> Result<Plan> {
    let entry = find(&run.resources, id).await?;
    let mut commands = Vec::new();
    for stored in run.resources.store.plan_commands(&entry.id).await? {
        let mut call = stored.call.into_call(tokens);
        call.options.intent = intent;
        call.options.download = false;
        let command = admit_as(run, call, &stored.maker).await;
        let command = command.map_err(|error| match error.subtype {
            Subtype::ReadOnly | Subtype::IdentityChanged => error.suggest(["plan", "get", id]),
            _ => error,
        })?;
        commands.push(Command {
            is_serial: stored.is_serial,
            ..command
        });
    }
    let key = if entry.has_key {
        PlanKey::load(run, &entry.id).await?
    } else {
        None
    };
    Ok(Plan {
        entry,
        commands,
        key,
    })
}

/// The plan for `plan apply` or `undo`, if its services are still where they were.
pub async fn open_for(run: &Run, id: &str, how: &Applying) -> Result<Plan> {
    let entry = find(&run.resources, id).await?;
    for stored in run.resources.store.plan_commands(&entry.id).await? {
        let service = stored.call.into_call(&Tokens::new()).account.service;
        if how.base_urls.get(&service.name) != Some(&service.base_url) {
            let message = msg!(
                "plan.moved",
                service = service.name,
                address = service.base_url
            );
            return Err(Error::new(Subtype::PlanStale, message).suggest(["plan", "get", id]));
        }
    }
    let intent = if how.is_confirmed {
        Intent::Confirmed
    } else {
        Intent::Unconfirmed
    };
    open(run, id, &how.tokens, intent).await
}

/// The plan, if the caller has confirmed it.
pub async fn confirm(run: &Run, id: &str, how: &Applying) -> Result<Plan> {
    let plan = open_for(run, id, how).await?;
    if how.is_confirmed {
        return Ok(plan);
    }
    let mut preview = Preview::default();
    let mut steps = run
        .resources
        .store
        .plan_steps(&plan.entry.id, Selection::All);
    while let Some(Tracked { step, sent }) = steps.try_next().await? {
        preview.add(&plan.admitted(&step).call, &step, sent.as_ref());
    }
    preview.saved_as(&plan.entry.id);
    Err(unconfirmed(&plan, preview))
}

pub fn unconfirmed(plan: &Plan, preview: Preview) -> Error {
    let id = &plan.entry.id;
    let risks = plan
        .commands
        .iter()
        .map(|command| command.admitted.operation.risk);
    Error::new(
        Subtype::ConfirmationRequired,
        msg!("gate.confirm_plan", id = id),
    )
    .hint(msg!("gate.plan_hint"))
    .detail("plan_id", id)
    .detail("preview", preview)
    .detail("risk", risks.max())
    .suggest(apply_command(id))
}

/// Waits until nobody else is applying or undoing the plan.
pub async fn lock(run: &Run, id: &str) -> Result<File> {
    let path = model::folder(&run.resources, id)?.join("lock");
    loop {
        match files::try_lock(&path)? {
            Some(lock) => return Ok(lock),
            None => run.pause(LOCK_INTERVAL).await?,
        }
    }
}

pub async fn apply(run: &Run, mut plan: Plan, repeats: bool, sink: &dyn Sink) -> Result<Outcome> {
    let _lock = lock(run, &plan.entry.id).await?;
    let latest = find(&run.resources, &plan.entry.id).await?;
    if latest.id != plan.entry.id {
        return Err(Error::new(
            Subtype::DuplicateWrite,
            msg!("plan.duplicate_steps", count = latest.steps),
        )
        .suggest(["plan", "get", &latest.id]));
    }
    plan.entry = latest;
    let run = &with_uploads(run, &plan.entry.id)?;
    let manner = Manner {
        is_fresh: false,
        repeats,
    };
    match plan.entry.status {
        Status::Stale => {
            let fresh = plan.entry.successor.clone().unwrap_or_default();
            let error = Error::new(
                Subtype::PlanStale,
                msg!("plan.superseded", id = plan.entry.id),
            );
            return Err(error
                .detail("plan_id", &fresh)
                .suggest(["plan", "get", &fresh]));
        }
        Status::Complete => return result_again(run, &plan, sink).await,
        Status::Started => settle_doubts(run, &plan).await?,
        Status::Preparing | Status::Saved | Status::Used => {}
    }
    match recheck(run, &plan, manner, sink).await {
        Err(error) if error.subtype == Subtype::PlanStale => {
            Err(replace(run, plan, error, sink).await)
        }
        Err(error) => Err(error.delivery(Delivery::NotSent)),
        Ok(()) => send(run, plan, manner, sink).await,
    }
}

/// Sends what is outstanding. The caller holds the plan's lock.
pub async fn send(run: &Run, mut plan: Plan, manner: Manner, sink: &dyn Sink) -> Result<Outcome> {
    let store = &run.resources.store;
    plan.entry.start(run.resources.clock.now());
    store.save_applied_plan(&plan.entry).await?;
    if plan.is_single() {
        let mut steps = store.plan_steps(&plan.entry.id, Selection::All);
        let tracked = steps
            .try_next()
            .await?
            .ok_or_else(|| Error::bug("the plan has no step"))?;
        if tracked.step.is_planned() {
            return send_single(run, plan, tracked, manner, None, sink).await;
        }
    }
    let Sent { counts, error } = Sender::new(run, &plan, manner, sink).send_all().await?;
    if let Some(error) = error {
        let error = error
            .detail("summary", counts)
            .detail("plan_id", &plan.entry.id);
        return Err(match error.subtype {
            Subtype::PlanStale => replace(run, plan, error.delivery(Delivery::Refused), sink).await,
            _ => error,
        });
    }
    plan.entry.left_out = counts.invalid;
    complete(run, &mut plan).await;
    let mut meta = Meta {
        applied: counts.succeeded > 0,
        plan_id: Some(plan.entry.id.clone()),
        ..Meta::default()
    };
    if counts.skipped > 0 {
        meta.notices
            .push(msg!("batch.skipped", skipped = counts.skipped));
    }
    if plan.entry.undoes.is_some() && counts.invalid > 0 {
        meta.notices
            .push(msg!("plan.left_out", count = counts.invalid));
    }
    Outcome::record(&counts, meta)
}

/// The ledger has every step's outcome, so a failure here loses nothing.
async fn complete(run: &Run, plan: &mut Plan) {
    plan.entry.status = Status::Complete;
    let erased = erase_inputs(&run.resources, &mut plan.entry).await;
    if let Err(error) = erased.and(run.resources.store.save_applied_plan(&plan.entry).await) {
        tracing::warn!(plan = plan.entry.id, cause = ?error.message, "a plan's end was not recorded");
    }
}

/// Sends a plan of one command, whose result is the service's own.
pub async fn send_single(
    run: &Run,
    mut plan: Plan,
    mut tracked: Tracked,
    manner: Manner,
    just_read: Option<Option<Current>>,
    sink: &dyn Sink,
) -> Result<Outcome> {
    let is_only_chance = just_read.is_some();
    let sending = async {
        let ready = make_ready(run, &plan, &mut tracked, manner, just_read)
            .await
            .map_err(|error| error.delivery(Delivery::NotSent))?;
        match ready
            .write
            .send(plan.admitted(&tracked.step).permit()?, None)
            .await
        {
            Ok(applied) => ready.write.finish(applied, sink).await,
            Err(mut undone) => {
                note_refusal(run, &plan, &mut tracked.step, &undone).await;
                undone.error = ready.explain(&tracked.step, undone.error);
                Err(undone.into())
            }
        }
    };
    match sending.await {
        Ok(mut outcome) => {
            complete(run, &mut plan).await;
            outcome.meta.plan_id.get_or_insert(plan.entry.id);
            Ok(outcome)
        }
        Err(error) if error.subtype == Subtype::PlanStale => {
            Err(replace(run, plan, error, sink).await)
        }
        // A command that was stopped before it left is in the audit log, and is no plan worth keeping.
        Err(error) if is_only_chance && error.delivery == Some(Delivery::NotSent) => {
            let _ = model::delete(&run.resources, plan.entry).await;
            Err(error)
        }
        Err(error) if error.delivery == Some(Delivery::Refused) && is_only_chance => Err(error),
        Err(error) => {
            let _ = run.resources.store.save_applied_plan(&plan.entry).await;
            Err(error.detail("plan_id", &plan.entry.id))
        }
    }
}

/// What a complete plan gave, with nothing sent.
async fn result_again(run: &Run, plan: &Plan, sink: &dyn Sink) -> Result<Outcome> {
    let mut meta = Meta {
        created: Some(false),
        plan_id: Some(plan.entry.id.clone()),
        ..Meta::default()
    };
    let mut steps = run
        .resources
        .store
        .plan_steps(&plan.entry.id, Selection::All);
    let Some(Tracked {
        sent: Some(sent), ..
    }) = steps.try_next().await?.filter(|_| plan.is_single())
    else {
        return Outcome::record(
            &Sender::new(run, plan, Manner::default(), sink)
                .send_all()
                .await?
                .counts,
            meta,
        );
    };
    meta.request_id = sent.request_id;
    match sent.result {
        Some(Value::Array(rows)) => sink.put_rows(&rows).await.map(|()| Outcome::of_sink(meta)),
        Some(record) => Outcome::record(&record, meta),
        None => {
            meta.notices.push(msg!("write.result_not_kept"));
            Outcome::record(&json!({}), meta)
        }
    }
}

/// Retires a stale plan, and adds to its error a fresh preview of the steps that it has not sent.
async fn replace(run: &Run, stale: Plan, error: Error, sink: &dyn Sink) -> Error {
    let mut entry = stale.entry.clone();
    let replacing = async {
        let drafts = outstanding(run, &stale).await?;
        let mut fresh = Plan::new(run, fresh_id(), stale.commands);
        (fresh.entry.signature, fresh.entry.undoes) =
            (entry.signature.clone(), entry.undoes.clone());
        if entry.applied_at.is_some() {
            fresh.entry.run = entry.run.clone();
        }
        let observing = Observing {
            purpose: Purpose::Preview,
            carries_on: false,
            leaves_out_conflicts: false,
            sink,
        };
        let observed = observing.run(run, &mut fresh, &drafts).await?;
        if let Some(unsaved) = observed.unsaved {
            return Err(unsaved);
        }
        (entry.status, entry.successor) = (Status::Stale, Some(fresh.entry.id.clone()));
        erase_inputs(&run.resources, &mut entry).await?;
        run.resources.store.save_plan(&entry, &[], &[]).await?;
        Ok((fresh.entry.id, observed.preview))
    };
    let replaced = replacing.await;
    let mut error = error.detail("stale_plan_id", &entry.id);
    error.details.shift_remove("plan_id");
    match replaced {
        Ok((id, preview)) => error
            .detail("plan_id", &id)
            .detail("preview", preview)
            .suggest(apply_command(&id)),
        Err(cause) => error
            .hint(cause.message.clone())
            .suggest(["plan", "get", &entry.id]),
    }
}

async fn outstanding(run: &Run, plan: &Plan) -> Result<Drafts> {
    let mut drafts = Drafts::new(&run.resources.home);
    let mut kept = std::collections::HashSet::new();
    let mut steps = run
        .resources
        .store
        .plan_steps(&plan.entry.id, Selection::All);
    while let Some(tracked) = steps.try_next().await? {
        if !tracked.is_outstanding()
            || !matches!(tracked.step.state, State::Planned | State::Unchanged)
        {
            continue;
        }
        let mut step = tracked.step;
        plan.unseal(&mut step)?;
        expand_done(
            run,
            &plan.entry.id,
            &plan.admitted(&step).operation,
            &mut step,
        )
        .await?;
        if let Some(deferred) = &mut step.deferred {
            deferred.creators.retain(|creator| kept.contains(creator));
        }
        kept.insert(step.number);
        let fingerprint = step.asked.clone();
        let step = Step {
            state: State::Planned,
            before: Before::Unread,
            follows: None,
            etag: None,
            refusal: None,
            ..step
        };
        drafts.push(&Draft {
            step,
            fingerprint,
            earlier: None,
        })?;
    }
    Ok(drafts)
}
