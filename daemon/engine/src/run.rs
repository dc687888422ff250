//! One request while it runs: who asked, where its events go, and how long it may take.

use std::panic::AssertUnwindSafe;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use bytes::Bytes;
use futures_util::FutureExt;
use serde::Serialize;
use serde_json::Value;
use tokio::sync::mpsc;
use tokio::time::Instant;
use tokio_util::sync::CancellationToken;
use yuan_shared::attachment::Attachment;
use yuan_shared::backend::Caller;
use yuan_shared::event::{Data, Event, Meta, Note, Verbosity};
use yuan_shared::{Error, Message, Result, Subtype, json_text, locked, msg};

use crate::Core;

/// How long a command without `--timeout` waits for a throttled service. Agents are often killed after ten seconds.
const FOREGROUND_PATIENCE: Duration = Duration::from_secs(8);
const JOB_PATIENCE: Duration = Duration::from_secs(2 * 60 * 60);

#[derive(Clone)]
pub(crate) struct Run {
    pub core: Arc<Core>,
    pub caller: Arc<Caller>,
    pub attachments: Arc<[Attachment]>,
    /// The job that this is, if it is one.
    pub job: Option<String>,
    /// Asks a job to send nothing more.
    pub stop: CancellationToken,
    events: mpsc::Sender<Event>,
    started: Instant,
    /// What running out of time would mean just now, where that is more than a timeout.
    at_stake: Arc<Mutex<Option<Error>>>,
}

impl Run {
    pub fn new(
        core: Arc<Core>,
        caller: Caller,
        attachments: Vec<Attachment>,
        events: mpsc::Sender<Event>,
    ) -> Self {
        Self {
            core,
            caller: caller.into(),
            attachments: attachments.into(),
            job: None,
            stop: CancellationToken::new(),
            events,
            started: Instant::now(),
            at_stake: Arc::default(),
        }
    }

    /// A run that nobody listens to.
    pub fn unattended(core: Arc<Core>, caller: Caller) -> Self {
        Self::new(
            core,
            Caller {
                timeout: None,
                ..caller
            },
            Vec::new(),
            mpsc::channel(1).0,
        )
    }

    /// Runs `work` with its events going to the stream that is returned beside it.
    pub fn diverted(&self) -> (Self, mpsc::Receiver<Event>) {
        let (events, receiver) = mpsc::channel(crate::EVENT_BACKLOG);
        (
            Self {
                events,
                ..self.clone()
            },
            receiver,
        )
    }

    /// Runs `work` within the caller's time, and turns a panic into an error.
    pub async fn bounded<T>(&self, work: impl Future<Output = Result<T>>) -> Result<T> {
        let work = AssertUnwindSafe(work)
            .catch_unwind()
            .map(|caught| caught.unwrap_or_else(|_| Err(panicked())));
        let Some(timeout) = self.caller.timeout else {
            return work.await;
        };
        tokio::time::timeout_at(self.started + timeout, work)
            .await
            .unwrap_or_else(|_| {
                let timed_out = Error::new(Subtype::Timeout, msg!("network.timeout"));
                Err(locked(&self.at_stake)
                    .take()
                    .unwrap_or(timed_out.retryable()))
            })
    }

    /// Sets the error that a timeout gives from now on.
    pub fn on_timeout(&self, error: Option<Error>) {
        *locked(&self.at_stake) = error;
    }

    /// Runs `work` to its end, whatever becomes of the caller.
    pub async fn uncancellable<T, F>(&self, work: impl FnOnce(Self) -> F) -> Result<T>
    where
        T: Send + 'static,
        F: Future<Output = Result<T>> + Send + 'static,
    {
        self.core
            .background
            .spawn(work(self.clone()))
            .await
            .unwrap_or_else(|_| Err(panicked()))
    }

    /// The longest that a retry may wait.
    pub fn patience(&self) -> Duration {
        match (self.caller.timeout, &self.job) {
            (Some(timeout), _) => timeout.saturating_sub(self.started.elapsed()),
            (None, Some(_)) => JOB_PATIENCE,
            (None, None) => FOREGROUND_PATIENCE,
        }
    }

    /// Waits, unless the job is stopped first.
    pub async fn pause(&self, wait: Duration) -> Result<()> {
        self.stop
            .run_until_cancelled(tokio::time::sleep(wait))
            .await
            .ok_or_else(stopped)
    }

    pub async fn emit(&self, event: Event) {
        // Work that outlives its caller has nobody to tell.
        let _ = self.events.send(event).await;
    }

    pub async fn emit_data(&self, data: Data, bytes: impl Into<Bytes>) {
        self.emit(Event::Data(data, bytes.into())).await;
    }

    /// Gives `record` as the whole result.
    pub async fn answer(&self, record: &impl Serialize) -> Result<Meta> {
        self.emit_data(
            Data::Record,
            serde_json::to_vec(record).map_err(Error::bug)?,
        )
        .await;
        Ok(Meta::default())
    }

    pub async fn report(&self, report: yuan_shared::report::Report) -> Result<Meta> {
        self.emit(Event::Report(report.into())).await;
        Ok(Meta::default())
    }

    pub async fn emit_rows<T: Serialize>(&self, rows: &[T]) -> Result<()> {
        self.emit_data(Data::Rows, json_text::to_lines(rows)?).await;
        Ok(())
    }

    pub async fn step(&self, message: impl FnOnce() -> Message) {
        if self.caller.verbosity >= Verbosity::Verbose {
            self.emit(Event::Note(Note {
                level: Verbosity::Verbose,
                message: message(),
                details: None,
            }))
            .await;
        }
    }

    pub async fn debug(&self, note: impl FnOnce() -> (Message, Value)) {
        if self.caller.verbosity >= Verbosity::Debug {
            let (message, details) = note();
            self.emit(Event::Note(Note {
                level: Verbosity::Debug,
                message,
                details: Some(details),
            }))
            .await;
        }
    }
}

fn panicked() -> Error {
    Error::bug("the engine panicked")
}

/// A job was told to stop before this request was sent.
pub(crate) fn stopped() -> Error {
    Error::new(Subtype::Cancelled, msg!("job.cancelled"))
}

/// Keeps work that waits on a disk off the runtime's threads.
pub(crate) async fn blocking<T: Send + 'static>(
    work: impl FnOnce() -> Result<T> + Send + 'static,
) -> Result<T> {
    tokio::task::spawn_blocking(work)
        .await
        .unwrap_or_else(|_| Err(panicked()))
}
