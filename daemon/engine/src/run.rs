//! One request while it runs: who asked, and how long it may take.

use std::panic::AssertUnwindSafe;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use futures_util::FutureExt;
use serde_json::Value;
use tokio::sync::mpsc;
use tokio::time::Instant;
use tokio_util::sync::CancellationToken;
use yuan_shared::attachment::Attachment;
use yuan_shared::backend::{Caller, Tokens};
use yuan_shared::event::{Event, Note, Verbosity};
use yuan_shared::{Error, Message, Result, Subtype, locked, msg};

use crate::identity::Identity;
use crate::queue::Slot;
use crate::resources::Resources;
use crate::task::{cancelled, panicked};

/// How long a command without `--timeout` waits for a throttled service. Agents are often killed after ten seconds.
const LONGEST_FOREGROUND_WAIT: Duration = Duration::from_secs(8);
const LONGEST_JOB_WAIT: Duration = Duration::from_secs(2 * 60 * 60);

#[derive(Clone)]
pub struct Run {
    pub resources: Arc<Resources>,
    pub caller: Arc<Caller>,
    pub attachments: Arc<[Attachment]>,
    pub job: Option<Arc<RunningJob>>,
    /// Asks a job to send nothing more.
    pub stop: CancellationToken,
    /// Where `--verbose` and `--debug` go, if anybody listens.
    pub notes: Option<mpsc::Sender<Event>>,
    /// Whether a failed request is tried again.
    pub retries: bool,
    started: Instant,
    /// What running out of time would mean just now, where that is more than a timeout.
    timeout_error: Arc<Mutex<Option<Error>>>,
}

pub struct RunningJob {
    pub id: String,
    /// Who made it, where that was recorded.
    pub maker: Option<Identity>,
    /// From the environment of whoever took the job up.
    pub tokens: Tokens,
    pub slot: Slot,
}

impl Run {
    pub fn new(resources: Arc<Resources>, caller: Caller, attachments: Vec<Attachment>) -> Self {
        Self {
            resources,
            caller: caller.into(),
            attachments: attachments.into(),
            job: None,
            stop: CancellationToken::new(),
            notes: None,
            retries: true,
            started: Instant::now(),
            timeout_error: Arc::default(),
        }
    }

    pub fn without_retries(&self) -> Self {
        Self {
            retries: false,
            ..self.clone()
        }
    }

    pub fn with_attachments(&self, attachments: Vec<Attachment>) -> Self {
        Self {
            attachments: attachments.into(),
            ..self.clone()
        }
    }

    /// Runs `work` within the caller's time, and turns a panic into an error.
    pub async fn bounded<T>(&self, work: impl Future<Output = Result<T>>) -> Result<T> {
        let work = AssertUnwindSafe(work)
            .catch_unwind()
            .map(|caught| caught.unwrap_or_else(|_| Err(panicked())));
        let Some(timeout) = self.caller.timeout else {
            return work.await;
        };
        match tokio::time::timeout_at(self.started + timeout, work).await {
            Ok(result) => result,
            Err(_) => {
                let plain = || Error::new(Subtype::Timeout, msg!("network.timeout")).retryable();
                Err(locked(&self.timeout_error).take().unwrap_or_else(plain))
            }
        }
    }

    /// Sets the error that a timeout gives from now on.
    pub fn on_timeout(&self, error: Error) {
        *locked(&self.timeout_error) = Some(error);
    }

    /// Runs `work` to its end, whatever becomes of the caller.
    pub async fn uncancellable<T, F>(&self, work: impl FnOnce(Self) -> F) -> Result<T>
    where
        T: Send + 'static,
        F: Future<Output = Result<T>> + Send + 'static,
    {
        let task = self.resources.background.spawn(work(self.clone()));
        task.await.unwrap_or_else(|_| Err(panicked()))
    }

    /// Lets another job run, since this one now only waits for a service.
    pub fn begin_polling(&self) {
        if let Some(job) = &self.job {
            job.slot.begin_polling();
        }
    }

    /// The longest that a retry may wait.
    pub fn longest_wait(&self) -> Duration {
        match (self.caller.timeout, &self.job) {
            (Some(timeout), _) => timeout.saturating_sub(self.started.elapsed()),
            (None, Some(_)) => LONGEST_JOB_WAIT,
            (None, None) => LONGEST_FOREGROUND_WAIT,
        }
    }

    /// Waits, unless the job is stopped first.
    pub async fn pause(&self, wait: Duration) -> Result<()> {
        let sleep = self.resources.clock.sleep(wait);
        self.stop
            .run_until_cancelled(sleep)
            .await
            .ok_or_else(cancelled)
    }

    pub async fn verbose(&self, message: impl FnOnce() -> Message) {
        self.note(Verbosity::Verbose, || (message(), None)).await;
    }

    pub async fn debug(&self, note: impl FnOnce() -> (Message, Value)) {
        self.note(Verbosity::Debug, || {
            let (message, details) = note();
            (message, Some(details))
        })
        .await;
    }

    async fn note(&self, level: Verbosity, note: impl FnOnce() -> (Message, Option<Value>)) {
        if self.caller.verbosity >= level
            && let Some(notes) = &self.notes
        {
            let (message, details) = note();
            // Work that outlives its caller has nobody to tell.
            let _ = notes
                .send(Event::Note(Note {
                    level,
                    message,
                    details,
                }))
                .await;
        }
    }
}
