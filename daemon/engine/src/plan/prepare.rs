//! From admitted commands to a plan, and on to its preview or its sending.

use futures_util::{StreamExt, TryStreamExt, stream};
use serde::Serialize;
use serde_json::{Value, json};
use yuan_shared::backend::PlanLine;
use yuan_shared::call::Intent;
use yuan_shared::event::{Event, Meta};
use yuan_shared::operation::Risk;
use yuan_shared::{Amendment, Error, Message, Result, Subtype, is_default, msg, shell};

use super::apply::{apply, lock, send, send_single};
use super::check::{Checked, check};
use super::fields::comparison;
use super::model::{self, Command, Plan, apply_command, id_for};
use super::observe::{Observed, Observing, Purpose};
use super::secrets::PlanKey;
use super::step::{Manner, write_of};
use crate::admit::{self, Admitted, Clearance, Preview, admit_planned};
use crate::counts::Period;
use crate::request::update::{carry, is_update, needs_carrying};
use crate::run::Run;
use crate::sink::{Outcome, Sink};
use crate::store::plans::{Selection, Tracked};
use crate::stored_plan::{Before, Expansion, State};
use crate::write::Write;

/// How a batch's rows stand before any is sent.
#[derive(Serialize)]
struct Rows {
    total: u64,
    to_send: u64,
    skipped: u64,
    invalid: u64,
    #[serde(skip_serializing_if = "is_default")]
    duplicates: u64,
    #[serde(skip_serializing_if = "Option::is_none")]
    skipped_ran: Option<Period>,
}

struct Prepared {
    checked: Checked,
    observed: Observed,
}

/// Runs a write's command, whether it is to be shown or sent.
pub async fn execute(run: &Run, admitted: Admitted, sink: &dyn Sink) -> Result<Outcome> {
    let options = &admitted.call.options;
    let is_batch = options.batch.is_some();
    let purpose = match (&admitted.clearance, options.intent) {
        (Clearance::Write(_), _) if is_batch || run.job.is_some() => Purpose::Sending,
        (Clearance::Write(_), _) => Purpose::SendingHere,
        (_, Intent::DryRun) => Purpose::DryRun,
        (_, Intent::Diff) => Purpose::Trial,
        _ => Purpose::Preview,
    };
    let mut plan = Plan::new(run, id_for(run), vec![Command::new(admitted)]);
    if resume(run, &mut plan).await? {
        return Box::pin(apply(run, plan, false, sink)).await;
    }
    let admitted = &plan.commands[0].admitted;
    if !is_batch && matches!(admitted.clearance, Clearance::Write(_)) {
        // A write that is done may have changed the very names that it was given, so this comes before the look-ups.
        let write = Write::new(run, admitted, &admitted.arguments)?;
        if let Some(applied) = write.applied_before().await? {
            return write.finish(applied, sink).await;
        }
    }
    let prepared = match prepare(run, &mut plan, purpose, &[], sink).await {
        Ok(prepared) => prepared,
        Err(error)
            if matches!(purpose, Purpose::DryRun | Purpose::Trial) || run.stop.is_cancelled() =>
        {
            return Err(error);
        }
        Err(error) => return Err(blocked(run, &plan, error).await),
    };
    let manner = Manner {
        is_fresh: true,
        repeats: false,
    };
    match purpose {
        Purpose::DryRun | Purpose::Trial => dry_run(run, &plan, prepared),
        Purpose::Preview => Err(ask_to_confirm(run, &plan, prepared).await?),
        Purpose::Sending => {
            let _lock = lock(run, &plan.entry.id).await?;
            Box::pin(send(run, plan, manner, sink)).await
        }
        Purpose::SendingHere => {
            let Observed {
                first,
                first_record,
                ..
            } = prepared.observed;
            let step = first.ok_or_else(|| Error::bug("the plan has no step"))?;
            send_single(
                run,
                plan,
                Tracked { step, sent: None },
                manner,
                Some(first_record),
                sink,
            )
            .await
        }
    }
}

/// Whether an earlier run of this job had begun to send the plan. Any less than that is forgotten.
async fn resume(run: &Run, plan: &mut Plan) -> Result<bool> {
    let found = match run.job {
        Some(_) => run.resources.store.plan(&plan.entry.id).await?,
        None => None,
    };
    match found {
        Some(entry) if entry.applied_at.is_some() => {
            if entry.has_key {
                plan.key = PlanKey::load(run, &entry.id).await?;
            }
            plan.entry = entry;
            Ok(true)
        }
        Some(entry) => model::delete(&run.resources, entry).await.map(|()| false),
        None => Ok(false),
    }
}

/// `plan create`.
pub async fn create(run: &Run, lines: Vec<PlanLine>, sink: &dyn Sink) -> Result<Outcome> {
    let (mut commands, mut expansions) = (Vec::new(), Vec::new());
    for PlanLine {
        call,
        has_inline_body,
    } in lines
    {
        if call.operation.risk == Risk::Read {
            return Err(Error::new(
                Subtype::InvalidValue,
                msg!("plan.is_a_read", command = shell::join(call.command())),
            ));
        }
        commands.push(Command::new(admit_planned(run, call).await?));
        expansions.push(if has_inline_body {
            Expansion::FlagsAndBody
        } else {
            Expansion::Flags
        });
    }
    let mut plan = Plan::new(run, id_for(run), commands);
    resume(run, &mut plan).await?;
    let Prepared { observed, .. } =
        prepare(run, &mut plan, Purpose::Trial, &expansions, sink).await?;
    let mut data = json!(observed.preview);
    let commands: Vec<_> = plan
        .commands
        .iter()
        .map(|command| &command.admitted)
        .collect();
    merge(&mut data, json!(admit::conditions_of(&commands)));
    Outcome::record(&data, meta_of(&plan, &observed))
}

/// Checks and observes the plan. It is left on disk only if it can be applied. `lines` is empty for a command by itself.
async fn prepare(
    run: &Run,
    plan: &mut Plan,
    purpose: Purpose,
    lines: &[Expansion],
    sink: &dyn Sink,
) -> Result<Prepared> {
    if let ([only], []) = (plan.commands.as_slice(), lines)
        && let Some(batch) = &only.admitted.call.options.batch
    {
        sink.put(Event::Batch(batch.source.clone())).await?;
    }
    let is_shown_anyway = lines.is_empty() && matches!(purpose, Purpose::DryRun | Purpose::Trial);
    let preparing = async {
        let checked = Box::pin(check(run, plan, lines)).await?;
        if let Some(predecessor) = &checked.predecessor {
            plan.entry.run = predecessor.run.clone();
        }
        let observing = Observing {
            purpose,
            carries_on: checked.predecessor.is_some(),
            leaves_out_conflicts: false,
            sink,
        };
        let observed = Box::pin(observing.run(run, plan, &checked.drafts)).await?;
        Result::<_>::Ok(Prepared { checked, observed })
    };
    let mut prepared = preparing.await;
    let mut refusal = None;
    if let Ok(Prepared { checked, observed }) = &prepared {
        refusal = refusal_of(observed);
        if refusal.is_some() || purpose != Purpose::Sending {
            report_bad_rows(run, plan, checked, observed, !lines.is_empty(), sink).await?;
        }
    }
    if (prepared.is_err() || refusal.is_some())
        && purpose != Purpose::DryRun
        && run.resources.store.exists()
    {
        // What is left of it is never applied, and expires.
        let _ = model::delete(&run.resources, plan.entry.clone()).await;
    }
    match (refusal, &mut prepared) {
        (Some(refusal), Ok(Prepared { observed, .. })) if is_shown_anyway => {
            if purpose != Purpose::DryRun {
                observed.preview.unsaved();
                observed.meta.notices.push(refusal.message.clone());
            }
            prepared
        }
        (Some(refusal), _) => Err(refusal),
        (None, _) => prepared,
    }
}

fn rows_of(observed: &Observed) -> Rows {
    let (counts, duplicates) = (&observed.counts, observed.duplicates);
    Rows {
        total: counts.total,
        to_send: counts.total.saturating_sub(counts.ended() + duplicates),
        skipped: counts.skipped,
        invalid: counts.invalid,
        duplicates,
        skipped_ran: counts.skipped_ran,
    }
}

/// Why the plan cannot be sent as it is.
fn refusal_of(observed: &Observed) -> Option<Error> {
    let rows = rows_of(observed);
    let error = if observed.has_invalid_rows {
        Error::new(
            Subtype::InvalidRows,
            msg!(
                "batch.invalid_rows",
                invalid = rows.invalid,
                total = rows.total
            ),
        )
    } else if rows.duplicates > 0 {
        let message = msg!(
            "batch.duplicate_rows",
            duplicates = rows.duplicates,
            total = rows.total
        );
        Error::new(Subtype::DuplicateWrite, message).hint(msg!("batch.duplicate_hint"))
    } else {
        return None;
    };
    Some(
        error
            .detail("summary", rows)
            .suggest_with(Amendment::DryRun),
    )
}

async fn report_bad_rows(
    run: &Run,
    plan: &Plan,
    checked: &Checked,
    observed: &Observed,
    announces: bool,
    sink: &dyn Sink,
) -> Result<()> {
    if observed.counts.invalid + observed.counts.failed == 0 {
        return Ok(());
    }
    // The saved steps also have what their records showed.
    let mut steps = match observed.preview.plan_id {
        Some(_) => run
            .resources
            .store
            .plan_steps(&plan.entry.id, Selection::All)
            .map_ok(|tracked| tracked.step)
            .boxed(),
        None => stream::iter(checked.drafts.iter()?)
            .map_ok(|draft| draft.step)
            .boxed(),
    };
    let mut announced = None;
    while let Some(step) = steps.try_next().await? {
        let (State::Invalid(error) | State::LeftOut(error) | State::Conflict(error)) = &step.state
        else {
            continue;
        };
        if let Some(batch) = &plan.admitted(&step).call.options.batch
            && announces
            && announced.replace(step.command) != Some(step.command)
        {
            sink.put(Event::Batch(batch.source.clone())).await?;
        }
        if let Some(row) = step.bad_row(error.clone()) {
            sink.put(row).await?;
        }
    }
    Ok(())
}

fn merge(data: &mut Value, more: Value) {
    if let (Value::Object(data), Value::Object(more)) = (data, more) {
        data.extend(more);
    }
}

fn not_saved(cause: &Error) -> Message {
    msg!("plan.not_saved", cause = cause.subtype.name())
}

fn meta_of(plan: &Plan, observed: &Observed) -> Meta {
    let mut meta = Meta {
        dry_run: true,
        ..observed.meta.clone()
    };
    for command in &plan.commands {
        if let Clearance::Preview(Preview::DryRun {
            obstacle: Some(obstacle),
        }) = &command.admitted.clearance
        {
            meta.add_notice(obstacle.clone());
        }
    }
    meta.notices
        .extend(observed.unsaved.as_ref().map(not_saved));
    meta
}

/// The request of a single command, with what a PUT would carry, and the names in it.
fn request_shown(
    run: &Run,
    plan: &Plan,
    Prepared { checked, observed }: &Prepared,
) -> Result<(Value, Value)> {
    let sample = checked
        .samples
        .first()
        .ok_or_else(|| Error::bug("the plan has no request"))?;
    let operation = &plan.commands[0].admitted.operation;
    let request = match (&observed.first, &observed.first_record) {
        (Some(step), Some(current)) if needs_carrying(operation, &step.arguments) => {
            let mut write = write_of(run, plan, step, Manner::default())?;
            write.amend(&carry(operation, &step.arguments, &current.record)?)?;
            json!(write.shown())
        }
        _ => json!(sample.request),
    };
    let names = if sample.resolved.is_empty() {
        json!({})
    } else {
        json!({"resolved": sample.resolved})
    };
    Ok((request, names))
}

fn rows_shown(Prepared { checked, observed }: &Prepared) -> Value {
    let mut shown = json!(rows_of(observed));
    shown["samples"] = json!(checked.samples);
    shown
}

fn dry_run(run: &Run, plan: &Plan, prepared: Prepared) -> Result<Outcome> {
    let (admitted, observed) = (&plan.commands[0].admitted, &prepared.observed);
    let mut meta = meta_of(plan, observed);
    let mut data = if admitted.call.options.intent == Intent::Diff {
        json!(observed.preview)
    } else {
        json!({})
    };
    match observed.first.as_ref().filter(|_| plan.is_single()) {
        Some(step) => {
            let (request, names) = request_shown(run, plan, &prepared)?;
            data["request"] = request;
            merge(&mut data, names);
            let fields = comparison(&admitted.operation, step).into_iter();
            let shown = |(change, changed)| {
                let mut shown = json!(change);
                shown["changed"] = json!(changed);
                shown
            };
            data["diff"] = fields.map(shown).collect();
            meta.etag = step.etag.clone();
            if admitted.operation.method == "POST"
                && !is_update(&admitted.operation)
                && step.before != Before::Unread
            {
                meta.notices.push(msg!("write.diff_of_action"));
            }
        }
        None => merge(&mut data, rows_shown(&prepared)),
    }
    merge(&mut data, json!(admitted.conditions()));
    Outcome::record(&data, meta)
}

/// The error that asks for `--yes`.
async fn ask_to_confirm(run: &Run, plan: &Plan, prepared: Prepared) -> Result<Error> {
    let (admitted, observed) = (&plan.commands[0].admitted, &prepared.observed);
    let mut preview = json!(observed.preview);
    if plan.is_single() {
        let (request, names) = request_shown(run, plan, &prepared)?;
        merge(&mut preview, request);
        merge(&mut preview, names);
    } else {
        merge(&mut preview, rows_shown(&prepared));
    }
    let mut error = admitted.unconfirmed(preview);
    let options = &admitted.call.options;
    // A plan cannot give a file or a stream as the command would.
    let is_replayable = !options.download && admitted.operation.reply.stream.is_none();
    match &observed.unsaved {
        Some(cause) => error = error.hint(not_saved(cause)),
        None if is_replayable => {
            let detach = options.detach.then_some("--async");
            error = error
                .detail("plan_id", &plan.entry.id)
                .suggest(apply_command(&plan.entry.id).into_iter().chain(detach));
            error.hint.get_or_insert(msg!("gate.plan_hint"));
        }
        None => error = error.detail("plan_id", &plan.entry.id),
    }
    match observed
        .first
        .as_ref()
        .filter(|step| plan.is_single() && step.deferred.is_none())
    {
        Some(step) => {
            let mut write = Write::new(run, admitted, &step.arguments)?;
            write.resolve(&step.arguments)?;
            Ok(write.blocked(error).await)
        }
        None => Ok(blocked(run, plan, error).await),
    }
}

/// A step that is sent has its own entry in the audit log. A command that is refused has one for all.
async fn blocked(run: &Run, plan: &Plan, error: Error) -> Error {
    let admitted = &plan.commands[0].admitted;
    if plan.is_single()
        && let Ok(write) = Write::new(run, admitted, &admitted.arguments)
    {
        return write.blocked(error).await;
    }
    let attempt = admit::attempt(
        run,
        &admitted.session,
        &admitted.call,
        admitted.operation.path.clone(),
    );
    admit::blocked(run, attempt, error).await
}
