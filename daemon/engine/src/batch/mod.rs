//! A command run once for each row: planned whole, then previewed, refused or sent.

mod counts;
mod plan;
pub mod rows;
mod sender;

use std::fs::File;
use std::path::Path;

use serde::Serialize;
use yuan_shared::attachment::Attachment;
use yuan_shared::call::Batch;
use yuan_shared::event::{Event, Meta};
use yuan_shared::{Amendment, Error, Result, Subtype, files, is_default, msg};

use self::counts::{Counts, Period};
use self::plan::{Findings, Sample, plan};
use self::rows::lines;
use self::sender::Sender;
use crate::admit::{self, Admitted, Clearance, Conditions, Preview};
use crate::run::Run;
use crate::sink::{Outcome, Sink};
use crate::stored::{PlannedRow, Step};

#[derive(Serialize)]
struct Summary {
    total: u64,
    to_send: u64,
    skipped: u64,
    invalid: u64,
    #[serde(skip_serializing_if = "is_default")]
    duplicates: u64,
    #[serde(skip_serializing_if = "Option::is_none")]
    skipped_ran: Option<Period>,
}

#[derive(Serialize)]
struct Shown {
    #[serde(flatten)]
    summary: Summary,
    samples: Vec<Sample>,
    #[serde(flatten)]
    conditions: Option<Conditions>,
}

enum Planned {
    ToSend { plan: Attachment, total: u64 },
    Previewed(Box<Outcome>),
}

pub async fn execute(
    run: &Run,
    admitted: &Admitted,
    batch: &Batch,
    sink: &dyn Sink,
) -> Result<Outcome> {
    sink.put(Event::Batch(batch.source.clone())).await?;
    match prepare(run, admitted, batch, sink).await {
        Ok(Planned::ToSend { plan, total }) => {
            Sender::new(run, admitted, sink)
                .send_all(&plan, total)
                .await
        }
        Ok(Planned::Previewed(outcome)) => Ok(*outcome),
        // A row that is sent has its own entry in the audit log. A batch that is refused has one for all.
        Err(error) => match admitted.clearance {
            Clearance::Write(_) | Clearance::Preview(Preview::Unconfirmed)
                if !run.stop.is_cancelled() =>
            {
                let attempt = admit::attempt(
                    run,
                    &admitted.session,
                    &admitted.call,
                    admitted.operation.path.clone(),
                );
                Err(admit::blocked(run, attempt, error).await)
            }
            _ => Err(error),
        },
    }
}

async fn prepare(
    run: &Run,
    admitted: &Admitted,
    batch: &Batch,
    sink: &dyn Sink,
) -> Result<Planned> {
    let rows = run
        .attachments
        .get(batch.attachment)
        .ok_or_else(|| Error::bug("the rows are missing"))?;
    let (plan, findings) = match &run.job {
        Some(job) => plan_once(run, admitted, rows, &job.plan).await?,
        None => {
            let file = files::scratch(&run.resources.home)?;
            let findings = plan(run, admitted, rows, &file).await?;
            (
                Attachment::new(file).map_err(files::scratch_failed)?,
                findings,
            )
        }
    };
    let summary = summarize(&plan, findings.duplicates)?;
    let is_invalid = summary.invalid > 0 && !batch.skip_invalid;
    let is_preview = matches!(admitted.clearance, Clearance::Preview(_));
    if !is_preview && !is_invalid && summary.duplicates == 0 {
        return Ok(Planned::ToSend {
            plan,
            total: summary.total,
        });
    }
    if summary.invalid > 0 {
        report_invalid_rows(&plan, sink).await?;
    }
    let samples = findings.samples;
    let error = match &admitted.clearance {
        Clearance::Preview(Preview::DryRun { obstacle }) => {
            let meta = Meta {
                dry_run: true,
                notices: Vec::from_iter(obstacle.clone()),
                ..Meta::default()
            };
            let shown = Shown {
                summary,
                samples,
                conditions: Some(admitted.conditions()),
            };
            return Ok(Planned::Previewed(Outcome::record(&shown, meta)?.into()));
        }
        _ if is_invalid => Error::new(
            Subtype::InvalidRows,
            msg!(
                "batch.invalid_rows",
                invalid = summary.invalid,
                total = summary.total
            ),
        ),
        _ if summary.duplicates > 0 => Error::new(
            Subtype::DuplicateWrite,
            msg!(
                "batch.duplicate_rows",
                duplicates = summary.duplicates,
                total = summary.total
            ),
        ),
        _ => {
            return Err(admitted.unconfirmed(Shown {
                summary,
                samples,
                conditions: None,
            }));
        }
    };
    Err(error
        .detail("summary", summary)
        .suggest_with(Amendment::DryRun))
}

/// The plan at `path`, which is made unless an earlier run of the job has made it.
async fn plan_once(
    run: &Run,
    admitted: &Admitted,
    rows: &Attachment,
    path: &Path,
) -> Result<(Attachment, Findings)> {
    let unavailable = |cause| files::unavailable(path, cause);
    let mut findings = Findings::default();
    if !path.exists() {
        let draft =
            tempfile::NamedTempFile::new_in(path.parent().unwrap_or(path)).map_err(unavailable)?;
        findings = plan(run, admitted, rows, draft.as_file()).await?;
        draft.as_file().sync_all().map_err(unavailable)?;
        draft
            .persist(path)
            .map_err(|failed| unavailable(failed.error))?;
    }
    Ok((
        File::open(path)
            .and_then(Attachment::new)
            .map_err(unavailable)?,
        findings,
    ))
}

fn summarize(plan: &Attachment, duplicates: u64) -> Result<Summary> {
    let mut counts = Counts::default();
    for planned in lines::<PlannedRow>(plan) {
        counts.total += 1;
        match planned?.step {
            Step::Send { .. } => {}
            Step::Skip(at) => counts.skip(at),
            Step::Invalid(_) => counts.invalid += 1,
        }
    }
    let Counts {
        total,
        skipped,
        invalid,
        skipped_ran,
        ..
    } = counts;
    Ok(Summary {
        total,
        to_send: total - skipped - invalid - duplicates,
        skipped,
        invalid,
        duplicates,
        skipped_ran,
    })
}

async fn report_invalid_rows(plan: &Attachment, sink: &dyn Sink) -> Result<()> {
    for planned in lines::<PlannedRow>(plan) {
        let planned = planned?;
        if let Step::Invalid(error) = &planned.step {
            sink.put(planned.bad_row(error.clone())).await?;
        }
    }
    Ok(())
}
