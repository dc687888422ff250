//! The jobs that this process has taken up. One that waits is only an entry here, and holds no file open.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use tokio::sync::{OwnedSemaphorePermit, Semaphore};
use tokio_util::sync::{CancellationToken, DropGuard};
use yuan_shared::backend::Tokens;
use yuan_shared::{Error, locked};

const MOST_RUNNING: usize = 4;
/// Further jobs, which only wait for a service to finish its work.
const MOST_POLLING: usize = 16;
/// Long enough for a write to reach its service before the next job's does.
const HEAD_START: Duration = Duration::from_millis(100);

pub struct JobQueue {
    state: Mutex<State>,
    running: Arc<Semaphore>,
    polling: Arc<Semaphore>,
}

#[derive(Default)]
struct State {
    /// By the order in which they were made.
    waiting: BTreeMap<i64, Waiting>,
    /// Those that wait or run.
    taken: HashSet<String>,
    /// Whether a task is starting the waiting jobs.
    has_starter: bool,
    /// The ends of jobs that could not be written to disk.
    unrecorded: HashMap<String, Error>,
}

pub struct Waiting {
    pub id: String,
    /// From the environment of whoever took the job up.
    pub tokens: Tokens,
}

/// A running job's place.
pub struct Slot {
    permit: Mutex<Option<OwnedSemaphorePermit>>,
    polling: Arc<Semaphore>,
    /// Cancelled once the next job may start without overtaking this one.
    pub has_started: CancellationToken,
}

impl Default for JobQueue {
    fn default() -> Self {
        Self {
            state: Mutex::default(),
            running: Semaphore::new(MOST_RUNNING).into(),
            polling: Semaphore::new(MOST_POLLING).into(),
        }
    }
}

impl JobQueue {
    /// Adds a job, unless it is here already. Returns whether the caller must now start the waiting jobs.
    pub fn push(&self, sequence: i64, job: Waiting) -> bool {
        let mut state = locked(&self.state);
        if !state.taken.insert(job.id.clone()) {
            return false;
        }
        state.waiting.insert(sequence, job);
        !std::mem::replace(&mut state.has_starter, true)
    }

    /// The oldest waiting job, once there is room for it. After `None`, the next push needs a new starter.
    pub async fn next(&self) -> Option<(Waiting, Slot)> {
        loop {
            {
                let mut state = locked(&self.state);
                if state.waiting.is_empty() {
                    state.has_starter = false;
                    return None;
                }
            }
            let permit = self.running.clone().acquire_owned().await.ok();
            if let Some((_, job)) = locked(&self.state).waiting.pop_first() {
                return Some((job, self.slot(permit)));
            }
        }
    }

    /// Takes a job out of turn, with a place beside the queue. There is none for a job that runs here already.
    pub fn take_at_once(&self, sequence: i64, id: &str) -> Option<Slot> {
        let mut state = locked(&self.state);
        let was_waiting = state.waiting.remove(&sequence).is_some();
        (state.taken.insert(id.to_owned()) || was_waiting).then(|| self.slot(None))
    }

    fn slot(&self, permit: Option<OwnedSemaphorePermit>) -> Slot {
        Slot {
            permit: permit.into(),
            polling: self.polling.clone(),
            has_started: CancellationToken::new(),
        }
    }

    pub fn contains(&self, id: &str) -> bool {
        locked(&self.state).taken.contains(id)
    }

    pub fn remove(&self, id: &str) {
        locked(&self.state).taken.remove(id);
    }

    pub fn keep_unrecorded_end(&self, id: &str, error: Error) {
        locked(&self.state).unrecorded.insert(id.to_owned(), error);
    }

    pub fn unrecorded_end(&self, id: &str) -> Option<Error> {
        locked(&self.state).unrecorded.get(id).cloned()
    }
}

impl Slot {
    /// Lets the next job start once the guard is dropped, or this job's first write has had a head start.
    pub fn begin_writing(&self) -> DropGuard {
        let has_started = self.has_started.clone();
        if !has_started.is_cancelled() {
            tokio::spawn(async move {
                has_started
                    .run_until_cancelled(tokio::time::sleep(HEAD_START))
                    .await;
                has_started.cancel();
            });
        }
        self.has_started.clone().drop_guard()
    }

    /// Makes room for a waiting job, since this one now only polls.
    pub fn begin_polling(&self) {
        if let Ok(permit) = self.polling.clone().try_acquire_owned() {
            *locked(&self.permit) = Some(permit);
        }
    }
}
