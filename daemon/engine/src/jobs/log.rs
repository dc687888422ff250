//! The sink of a running job: it writes the result down, and keeps the checkpoint that a later run resumes from.

use std::sync::Mutex;

use futures_util::future::{BoxFuture, ready};
use yuan_shared::call::Pages;
use yuan_shared::event::{Event, Progress};
use yuan_shared::{Result, locked};

use super::output::{Frame, Output};
use crate::sink::Sink;
use crate::store::jobs::Checkpoint;
use crate::stored::StoredEvent;
use crate::task::cancelled;

pub struct Log(Mutex<State>);

struct State {
    output: Output,
    /// The checkpoint that this run started from.
    base: Option<Checkpoint>,
    latest: Option<Checkpoint>,
    progress: Progress,
    /// The list is no longer the one that `base` was made of.
    is_stale: bool,
}

impl Log {
    pub fn new(output: Output, base: Option<Checkpoint>, progress: Progress) -> Self {
        Self(Mutex::new(State {
            output,
            latest: base.clone(),
            base,
            progress,
            is_stale: false,
        }))
    }

    /// What is left to read, where this run carries on from an earlier one.
    pub fn rest(&self) -> Option<Pages> {
        locked(&self.0).base.as_ref().map(|base| base.rest.clone())
    }

    /// Forgets the earlier run if the list has changed since, and says whether it had.
    pub fn restart_if_stale(&self) -> Result<bool> {
        let mut state = locked(&self.0);
        if !std::mem::take(&mut state.is_stale) {
            return Ok(false);
        }
        state.base = None;
        state.restart()?;
        Ok(true)
    }

    /// The progress, and a checkpoint whose output is safely on disk.
    pub fn save(&self) -> Result<(Progress, Option<Checkpoint>)> {
        let mut state = locked(&self.0);
        if state.latest.is_some() {
            state.output.sync()?;
        }
        Ok((state.progress.clone(), state.latest.clone()))
    }

    /// Adds the last events, and syncs the file.
    pub fn end(&self, events: Vec<Event>) -> Result<()> {
        let mut state = locked(&self.0);
        for event in events {
            state.take(event)?;
        }
        state.output.sync()
    }
}

impl Sink for Log {
    fn put(&self, event: Event) -> BoxFuture<'_, Result<()>> {
        Box::pin(ready(locked(&self.0).take(event)))
    }
}

impl State {
    fn take(&mut self, event: Event) -> Result<()> {
        let stored = match event {
            Event::Data(kind, bytes) => return self.output.append(Frame::Data(kind, bytes)),
            Event::Progress(progress) => return self.advance(progress),
            Event::Restart if self.base.is_some() => return self.give_up_resuming(),
            Event::Restart => return self.restart(),
            Event::Note(_) | Event::Job(_) | Event::Report(_) => return Ok(()),
            Event::Batch(source) => StoredEvent::Batch(source),
            Event::BadRow(row) => StoredEvent::BadRow(row),
            Event::Done(meta) => StoredEvent::Done(meta),
            Event::Failed(error) => StoredEvent::Failed(error),
        };
        self.output.append(Frame::Event(stored))
    }

    fn advance(&mut self, mut progress: Progress) -> Result<()> {
        if let Some(base) = &self.base {
            // A list that is resumed by number counts the rows left, and one resumed by cursor counts all.
            let is_same = |total: u64| {
                [Some(total), Some(total + base.progress.done)].contains(&base.progress.total)
            };
            if progress.total.is_some_and(|total| !is_same(total)) && base.rest.limit.is_none() {
                return self.give_up_resuming();
            }
            progress.done += base.progress.done;
            progress.total = base.progress.total;
        }
        if let Some(rest) = progress.resume.take() {
            self.latest = Some(Checkpoint {
                output_bytes: self.output.length(),
                progress: progress.clone(),
                rest,
            });
        }
        self.progress = progress;
        Ok(())
    }

    fn restart(&mut self) -> Result<()> {
        self.latest = None;
        self.output.cut(0)
    }

    /// The error ends the read, which the runner then begins again.
    fn give_up_resuming(&mut self) -> Result<()> {
        self.is_stale = true;
        Err(cancelled())
    }
}
