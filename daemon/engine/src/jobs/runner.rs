//! Running the jobs that this process has taken up: in order, each from its checkpoint, under its lock.

use std::sync::Arc;
use std::time::{Duration, Instant};

use yuan_shared::backend::Tokens;
use yuan_shared::call::{Call, Intent};
use yuan_shared::event::{Event, Progress};
use yuan_shared::report::JobState;
use yuan_shared::{Delivery, Error, Result, Subtype};

use super::folder::Folder;
use super::log::Log;
use super::output::Output;
use crate::admit::admit;
use crate::execute::execute;
use crate::identity::Identity;
use crate::plan;
use crate::queue::{Slot, Waiting};
use crate::resources::Resources;
use crate::run::{Run, RunningJob};
use crate::sink::Outcome;
use crate::store::jobs::JobEntry;
use crate::stored::{StoredJob, Work};

const REPORT_INTERVAL: Duration = Duration::from_millis(200);
/// How long a job that has not sent its first write may hold up the next.
const LONGEST_START: Duration = Duration::from_secs(1);

/// Queues the job behind those that were made before it.
pub fn enqueue(resources: &Arc<Resources>, entry: &JobEntry, tokens: Tokens) {
    if resources.queue.push(
        entry.sequence,
        Waiting {
            id: entry.id.clone(),
            tokens,
        },
    ) {
        resources
            .background
            .spawn(start_waiting_jobs(resources.clone()));
    }
}

/// Lets a cancelled job count what it had done. It sends nothing, so it needs no token and waits for no other.
pub fn wind_up(resources: &Arc<Resources>, entry: &JobEntry) {
    if let Some(slot) = resources.queue.take_at_once(entry.sequence, &entry.id) {
        spawn(
            resources,
            Waiting {
                id: entry.id.clone(),
                tokens: Tokens::new(),
            },
            slot,
        );
    }
}

async fn start_waiting_jobs(resources: Arc<Resources>) {
    while let Some((job, slot)) = resources.queue.next().await {
        let has_started = slot.has_started.clone();
        spawn(&resources, job, slot);
        let _ = tokio::time::timeout(LONGEST_START, has_started.cancelled()).await;
    }
}

fn spawn(resources: &Arc<Resources>, Waiting { id, tokens }: Waiting, slot: Slot) {
    let resources = resources.clone();
    resources.background.clone().spawn(async move {
        let _has_started = slot.has_started.clone().drop_guard();
        if !resources.closing.is_cancelled()
            && let Err(error) = run_if_free(&resources, &id, tokens, slot).await
        {
            tracing::warn!(job = id, cause = ?error.message, "a job's end was not recorded");
            resources
                .queue
                .keep_unrecorded_end(&id, error.detail("job_id", &id));
        }
        resources.queue.remove(&id);
    });
}

/// An error is the job's end, where that could not be written to its output.
async fn run_if_free(
    resources: &Arc<Resources>,
    id: &str,
    tokens: Tokens,
    slot: Slot,
) -> Result<()> {
    let folder = Folder::of(&resources.home, id)?;
    let lock = folder.try_lock();
    let ended = match &lock {
        Ok(Some(_)) => run_to_end(resources, id, &folder, tokens, slot).await,
        Ok(None) => return Ok(()),
        Err(error) => Err(error.clone()),
    };
    let state = match &ended {
        Ok(Some(state)) => *state,
        Ok(None) => return Ok(()),
        Err(_) => JobState::Failed,
    };
    let mut recorded = resources.store.finish_job(id, state).await;
    // Even on a full disk this marks the job as ended, and it may free the room to say so.
    if let Err(error) = folder.remove_input() {
        tracing::warn!(job = id, cause = ?error.message, "a job's input is left");
    }
    if recorded.is_err() {
        recorded = resources.store.finish_job(id, state).await;
    }
    tracing::info!(
        job = id,
        ?state,
        is_listed = recorded.is_ok(),
        "a job ended"
    );
    ended.map(drop)
}

/// The state that the job ended in, or `None` where it is left for a later run.
async fn run_to_end(
    resources: &Arc<Resources>,
    id: &str,
    folder: &Folder,
    tokens: Tokens,
    slot: Slot,
) -> Result<Option<JobState>> {
    let Some(entry) = resources.store.job(id).await? else {
        return Ok(None);
    };
    if entry.state.is_final() || !folder.has_input() {
        return Ok(None);
    }
    let output = Output::open(
        folder.output(),
        entry
            .checkpoint
            .as_ref()
            .map_or(0, |checkpoint| checkpoint.output_bytes),
    )?;
    let log = Log::new(output, entry.checkpoint.clone(), entry.progress.clone());
    let result = match open(resources, &entry, folder, tokens, slot).await {
        Ok((run, work)) => run_and_report(&run, id, work, &log).await,
        Err(error) => Err(error),
    };
    let (state, failure) = match &result {
        Ok(_) => (JobState::Succeeded, None),
        // Its maker may log in again.
        Err(error) if error.subtype == Subtype::IdentityChanged => return Ok(None),
        // Unless somebody asked for that, this process is leaving, and the next takes the job up.
        Err(error) if error.subtype == Subtype::Cancelled => match resources.store.job(id).await? {
            Some(entry) if entry.is_cancelled => (JobState::Cancelled, Some(error.clone())),
            _ => return Ok(None),
        },
        Err(error) => (JobState::Failed, Some(error.clone())),
    };
    let is_applied = result.as_ref().is_ok_and(|outcome| outcome.meta.applied);
    let events = match result {
        Ok(outcome) => outcome.into_events(),
        Err(error) => vec![Event::Failed(error.detail("job_id", id))],
    };
    match (log.end(events), failure) {
        (Ok(()), _) => Ok(Some(state)),
        (Err(unwritten), Some(failure)) => Err(in_place_of(unwritten, &failure)),
        (Err(unwritten), None) if is_applied => Err(unwritten.delivery(Delivery::Applied)),
        (Err(unwritten), None) => Err(unwritten),
    }
}

/// A failure of the state folder, with what the job's own error said of its writes.
fn in_place_of(mut error: Error, own: &Error) -> Error {
    error.details = own.details.clone();
    error.delivery = own.delivery;
    error
}

/// Who made the job. One that was stored without its maker has only the identity of its first write, if it sent any.
pub async fn maker_of(
    resources: &Resources,
    id: &str,
    job: &StoredJob,
) -> Result<Option<Identity>> {
    match &job.maker {
        Some(maker) => Ok(Some(maker.clone())),
        None if job.is_one_call() => resources.store.first_sender(id).await,
        // A plan has a maker for each of its commands.
        None => Ok(None),
    }
}

async fn open(
    resources: &Arc<Resources>,
    entry: &JobEntry,
    folder: &Folder,
    tokens: Tokens,
    slot: Slot,
) -> Result<(Run, Work)> {
    let job = folder.job()?;
    let attachments = folder.attachments(&job)?;
    let maker = maker_of(resources, &entry.id, &job).await?;
    let (caller, work) = job.into_request(&tokens)?;
    let writes = match &work {
        Work::Call(call) => call.writes(),
        Work::CreatePlan(_) => false,
        Work::ApplyPlan { .. } => true,
    };
    if !writes {
        slot.has_started.cancel();
    }
    let mut run = Run::new(resources.clone(), caller, attachments);
    run.job = Some(Arc::new(RunningJob {
        id: entry.id.clone(),
        maker,
        tokens,
        slot,
    }));
    run.stop = resources.closing.child_token();
    Ok((run, work))
}

/// Runs the call, and meanwhile records its progress and looks for a request to cancel it.
async fn run_and_report(run: &Run, id: &str, work: Work, log: &Log) -> Result<Outcome> {
    let mut reporter = Reporter {
        run,
        id,
        log,
        started: Instant::now(),
        done_at_start: None,
    };
    reporter.report().await?;
    let mut work = Box::pin(run_work(run, work, log));
    let unrecorded = tokio::select! {
        result = &mut work => {
            // The result matters more than its last count.
            let _ = reporter.report().await;
            return result;
        }
        error = reporter.report_until_failure() => error,
    };
    run.stop.cancel();
    work.await.map_err(|own| in_place_of(unrecorded, &own))
}

async fn run_work(run: &Run, work: Work, log: &Log) -> Result<Outcome> {
    match work {
        Work::Call(call) => run_from_checkpoint(run, *call, log).await,
        Work::CreatePlan(lines) => run.bounded(Box::pin(plan::create(run, lines, log))).await,
        Work::ApplyPlan { id, repeat } => {
            let tokens = run
                .job
                .as_ref()
                .map(|job| job.tokens.clone())
                .unwrap_or_default();
            let applying = async {
                plan::apply(
                    run,
                    plan::open(run, &id, &tokens, Intent::Confirmed).await?,
                    repeat,
                    log,
                )
                .await
            };
            run.bounded(Box::pin(applying)).await
        }
    }
}

async fn run_from_checkpoint(run: &Run, call: Call, log: &Log) -> Result<Outcome> {
    let run_call = |call| run.bounded(async { execute(run, admit(run, call).await?, log).await });
    let Some(base) = log.base() else {
        return run_call(call).await;
    };
    let pages = &call.options.pages;
    let mut rest = call.clone();
    rest.options.pages = base.rest;
    match run_call(rest).await {
        Ok(mut outcome) => {
            let list = outcome.meta.list.get_or_insert_default();
            let is_whole = pages.page.is_none() && pages.cursor.is_none() && !list.truncated;
            let rows_due = if is_whole { base.total } else { None };
            if list.total == base.total && log.is_one_list(rows_due)? {
                // The meta is that of the whole command, though only its rest was run.
                list.page = pages.page.or(Some(1));
                if let Some(next) = &mut list.next {
                    next.limit = pages.limit;
                }
                return Ok(outcome);
            }
        }
        Err(error) if run.stop.is_cancelled() || error.subtype == Subtype::IdentityChanged => {
            return Err(error);
        }
        // Its cursor may have expired meanwhile.
        Err(_) => {}
    }
    log.start_afresh()?;
    run_call(call).await
}

struct Reporter<'a> {
    run: &'a Run,
    id: &'a str,
    log: &'a Log,
    started: Instant,
    done_at_start: Option<u64>,
}

impl Reporter<'_> {
    async fn report_until_failure(&mut self) -> Error {
        loop {
            tokio::time::sleep(REPORT_INTERVAL).await;
            if let Err(error) = self.report().await {
                return error;
            }
        }
    }

    async fn report(&mut self) -> Result<()> {
        let (progress, checkpoint) = self.log.save()?;
        let estimate = self.estimate(&progress);
        let is_cancelled = self
            .run
            .resources
            .store
            .report_job(self.id, &progress, estimate, checkpoint.as_ref())
            .await?;
        if is_cancelled {
            self.run.stop.cancel();
        }
        Ok(())
    }

    /// When the job will end, at the pace of this run.
    fn estimate(&mut self, progress: &Progress) -> Option<i64> {
        let done = progress
            .done
            .checked_sub(*self.done_at_start.get_or_insert(progress.done))?;
        let left = progress.total?.saturating_sub(progress.done);
        let milliseconds =
            (self.started.elapsed().as_millis() * u128::from(left)).checked_div(done.into())?;
        self.run
            .resources
            .clock
            .now()
            .checked_add(milliseconds.try_into().ok()?)
    }
}
