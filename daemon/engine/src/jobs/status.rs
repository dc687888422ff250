//! How a job stands, and waiting for that to change.

use std::time::Duration;

use tokio::time::Instant;
use yuan_shared::event::Event;
use yuan_shared::report::{JobState, JobStatus, Report};
use yuan_shared::{Error, Result, Subtype, files, msg, shell};

use super::folder::Folder;
use super::output::{Frame, frames};
use crate::clock::shown_time;
use crate::host::Host;
use crate::resources::Resources;
use crate::run::Run;
use crate::sink::{Outcome, Sink};
use crate::store::jobs::JobEntry;
use crate::stored::StoredEvent;

pub const CHECK_INTERVAL: Duration = Duration::from_millis(20);

/// Whether this process has the job in its queue, or any process is running it.
pub fn is_taken(resources: &Resources, id: &str) -> bool {
    resources.queue.contains(id)
        || Folder::of(&resources.home, id).is_ok_and(|folder| folder.is_locked())
}

/// The job as it really is. The list of jobs does not know of a process that died, or of an end that found no room.
pub fn observed(resources: &Resources, mut entry: JobEntry, is_taken: bool) -> JobEntry {
    if entry.state.is_final() || is_taken {
        return entry;
    }
    entry.estimate = None;
    let Ok(folder) = Folder::of(&resources.home, &entry.id) else {
        return entry;
    };
    if !folder.has_input() {
        entry.state = recorded_end(&folder).unwrap_or(JobState::Failed);
    } else if entry.state == JobState::Running || entry.needs_token {
        entry.state = JobState::Interrupted;
    }
    entry
}

fn recorded_end(folder: &Folder) -> Option<JobState> {
    match frames(&folder.output())
        .ok()?
        .map_while(Result::ok)
        .last()?
    {
        Frame::Event(StoredEvent::Done(_)) => Some(JobState::Succeeded),
        Frame::Event(StoredEvent::Failed(error)) if error.subtype == Subtype::Cancelled => {
            Some(JobState::Cancelled)
        }
        _ => None,
    }
}

pub async fn find(resources: &Resources, id: &str) -> Result<JobEntry> {
    // In this order, a job that ends between the two looks is seen to have ended.
    let is_taken = is_taken(resources, id);
    match resources.store.job(id).await? {
        Some(entry) => Ok(observed(
            resources,
            entry,
            is_taken || self::is_taken(resources, id),
        )),
        None => Err(
            Error::new(Subtype::UnknownJob, msg!("job.unknown", id = id)).suggest(["job", "list"]),
        ),
    }
}

pub fn wait_command(id: &str) -> [&str; 5] {
    ["job", "status", id, "--wait", "8"]
}

pub fn shown(entry: &JobEntry) -> JobStatus {
    let next = match entry.state {
        JobState::Queued | JobState::Running => shell::yuan(wait_command(&entry.id)),
        JobState::Interrupted => shell::yuan(["job", "resume", &entry.id]),
        JobState::Succeeded | JobState::Failed | JobState::Cancelled => {
            shell::yuan(["job", "result", &entry.id])
        }
    };
    JobStatus {
        job_id: entry.id.clone(),
        status: entry.state,
        command: entry.command.clone(),
        progress: entry.progress.clone(),
        created_at: shown_time(entry.created_at),
        started_at: entry.started_at.map(shown_time),
        estimated_completion: entry.estimate.map(shown_time),
        finished_at: entry.finished_at.map(shown_time),
        next,
    }
}

/// The error of a caller who stops waiting for the job.
pub fn goes_on(subtype: Subtype, entry: &JobEntry) -> Error {
    let id = &entry.id;
    let message = match entry.state {
        JobState::Queued => msg!("job.still_queued", id = id),
        _ => msg!("job.goes_on", id = id),
    };
    Error::new(subtype, message)
        .detail("job_id", id)
        .suggest(wait_command(id))
}

/// The job once it has ended, nobody has it, or `timeout` is over.
pub async fn wait(run: &Run, id: &str, timeout: Duration, sink: &dyn Sink) -> Result<JobEntry> {
    let started = Instant::now();
    let mut told = None;
    loop {
        let is_taken = is_taken(&run.resources, id);
        let entry = find(&run.resources, id).await?;
        if entry.state.is_final() || !is_taken || started.elapsed() >= timeout {
            return Ok(entry);
        }
        run.on_timeout(goes_on(Subtype::Timeout, &entry));
        if told.as_ref() != Some(&entry.progress) {
            told = Some(entry.progress.clone());
            sink.put(Event::Progress(entry.progress)).await?;
        }
        // A short job is noticed at once, and a long one costs little.
        tokio::time::sleep(CHECK_INTERVAL.min(started.elapsed() / 4)).await;
    }
}

pub async fn report(run: &Run, id: &str, timeout: Duration, sink: &dyn Sink) -> Result<Outcome> {
    let entry = wait(run, id, timeout, sink).await?;
    let mut outcome = Outcome::report(Report::Job(shown(&entry)));
    let resources = &run.resources;
    if resources.host == Host::Client
        && !entry.state.is_final()
        && !files::is_locked(&resources.home.life_lock()?)
    {
        outcome.meta.notices.push(msg!("job.no_daemon", id = id));
    }
    Ok(outcome)
}
