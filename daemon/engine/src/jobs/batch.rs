//! A command run once for each row: planned whole, then previewed, refused or sent.

use std::fs::File;
use std::sync::Arc;

use serde_json::json;
use yuan_shared::attachment::Attachment;
use yuan_shared::call::Call;
use yuan_shared::event::{BadRow, Event, Meta};
use yuan_shared::operation::Risk;
use yuan_shared::{Amendment, Error, Result, Subtype, files, msg};

use super::folder::Folder;
use super::plan::{Planned, Planner, Step, lines};
use super::sender::{Counts, Sender};
use crate::auth::Session;
use crate::run::Run;
use crate::store::ledger::Outcome;
use crate::{gate, write};

/// A job keeps its plan in its `folder`, so that names are looked up once however often it is resumed.
pub(crate) async fn perform(run: &Run, call: &Call, folder: Option<&Folder>) -> Result<Meta> {
    let session = Arc::new(Session::open(run, call.account.clone(), &call.operation.access).await?);
    let result = plan_and_send(run, &session, call, folder).await;
    // A row that is sent has its own entry in the audit log. A batch that is refused has one for all.
    if let Err(error) = &result
        && call.operation.risk != Risk::Read
        && !gate::is_rehearsal(call)
        && (error.subtype == Subtype::InvalidRows
            || !(error.details.contains_key("summary") || run.stop.is_cancelled()))
    {
        let attempt = write::attempt(run, &session, call, call.operation.path.clone());
        run.core
            .store
            .note(attempt, Outcome::Blocked, Some(error), None)
            .await;
    }
    result
}

async fn plan_and_send(
    run: &Run,
    session: &Arc<Session>,
    call: &Call,
    folder: Option<&Folder>,
) -> Result<Meta> {
    let batch = call
        .options
        .batch
        .as_ref()
        .ok_or_else(|| Error::bug("not a batch"))?;
    let operation = Arc::new(call.operation.clone());
    if !gate::is_rehearsal(call) {
        gate::narrow(run, call)?;
        if !gate::needs_confirmation(call) && !run.stop.is_cancelled() {
            session.require(&operation.access)?;
        }
    }
    run.emit(Event::Batch(batch.source.clone())).await;
    let planner = Planner {
        run,
        session,
        call,
        operation: &operation,
    };
    let rows = run
        .attachments
        .get(batch.attachment)
        .ok_or_else(|| Error::bug("the rows are missing"))?;
    let (plan, samples) = match folder.map(Folder::plan) {
        None => {
            let file = files::scratch(&run.core.home)?;
            let samples = planner.plan(rows, &file).await?;
            (
                Attachment::new(file).map_err(files::scratch_failed)?,
                samples,
            )
        }
        Some(path) => {
            let unavailable = |cause| files::unavailable(&path, cause);
            if !path.exists() {
                let draft = tempfile::NamedTempFile::new_in(path.parent().unwrap_or(&path))
                    .map_err(unavailable)?;
                planner.plan(rows, draft.as_file()).await?;
                draft
                    .as_file()
                    .sync_all()
                    .and_then(|()| Ok(draft.persist(&path)?))
                    .map_err(unavailable)?;
            }
            (
                File::open(&path)
                    .and_then(Attachment::new)
                    .map_err(unavailable)?,
                Vec::new(),
            )
        }
    };

    let mut counts = Counts::default();
    let mut invalid = Vec::new();
    for planned in lines::<Planned>(&plan) {
        let planned = planned?;
        counts.total += 1;
        match planned.step {
            Step::Send { .. } => {}
            Step::Skip(at) => counts.skip(at),
            Step::Invalid(_) => invalid.push(counts.total),
        }
    }
    counts.invalid = invalid.len() as u64;
    let blocked = counts.invalid > 0 && !batch.skip_invalid;
    if folder.is_some() && !blocked {
        return Sender::new(planner).send_all(&plan, counts.total).await;
    }
    for planned in lines::<Planned>(&plan).take(invalid.last().map_or(0, |last| *last as usize)) {
        if let Planned {
            row,
            cells,
            occurrence,
            step: Step::Invalid(error),
        } = planned?
        {
            run.emit(Event::BadRow(
                BadRow {
                    row,
                    cells,
                    occurrence,
                    error,
                }
                .into(),
            ))
            .await;
        }
    }
    let mut preview = json!({"total": counts.total, "to_send": counts.total - counts.skipped - counts.invalid, "skipped": counts.skipped, "invalid": counts.invalid});
    if let Some(period) = &counts.skipped_ran {
        preview["skipped_ran"] = json!(period);
    }
    if blocked && !gate::is_rehearsal(call) {
        let error = Error::new(
            Subtype::InvalidRows,
            msg!(
                "batch.invalid_rows",
                invalid = counts.invalid,
                total = counts.total
            ),
        );
        return Err(error
            .detail("summary", preview)
            .suggest_with(Amendment::DryRun));
    }
    preview["samples"] = samples.into();
    if gate::needs_confirmation(call) {
        return Err(gate::unconfirmed(session, call, preview));
    }
    gate::standing(session, call)
        .into_iter()
        .for_each(|(name, value)| preview[name] = value);
    Ok(Meta {
        dry_run: true,
        ..run.answer(&preview).await?
    })
}
