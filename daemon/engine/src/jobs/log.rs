//! The sink of a running job: it writes the result down, and keeps the checkpoint that a later run resumes from.

use std::sync::Mutex;

use futures_util::future::{BoxFuture, ready};
use yuan_shared::event::{Data, Event, Progress};
use yuan_shared::{Result, json_text, locked};

use super::output::{Frame, Output};
use crate::read::paging::keys::Keys;
use crate::sink::{Resume, Sink};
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
}

impl Log {
    pub fn new(output: Output, base: Option<Checkpoint>, progress: Progress) -> Self {
        Self(Mutex::new(State {
            output,
            latest: base.clone(),
            base,
            progress,
        }))
    }

    /// The checkpoint of the earlier run that this one carries on from.
    pub fn base(&self) -> Option<Checkpoint> {
        locked(&self.0).base.clone()
    }

    /// Whether the rows of both runs together are one sound list of `total` rows, where there is a total.
    pub fn is_one_list(&self, total: Option<u64>) -> Result<bool> {
        let mut state = locked(&self.0);
        let mut keys = Keys::default();
        let mut rows = 0;
        for frame in state.output.frames()? {
            if let Frame::Data(Data::Rows, page) = frame? {
                let hashes = keys.hashes(json_text::lines(&page));
                keys.add(&hashes);
                rows += json_text::lines(&page).count() as u64;
            }
        }
        Ok(keys.repeats() == 0 && total.is_none_or(|total| total == rows))
    }

    /// Forgets the earlier run.
    pub fn start_afresh(&self) -> Result<()> {
        let mut state = locked(&self.0);
        state.base = None;
        state.restart()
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

    fn checkpoint(&self, Resume { rest, total }: Resume) {
        let mut state = locked(&self.0);
        // A list that has changed since an earlier run must still be seen to differ from that run's.
        let total = state.base.as_ref().map_or(total, |base| base.total);
        state.latest = Some(Checkpoint {
            output_bytes: state.output.length(),
            progress: state.progress.clone(),
            rest,
            total,
        });
    }
}

impl State {
    fn take(&mut self, event: Event) -> Result<()> {
        let stored = match event {
            Event::Data(kind, bytes) => return self.output.append(Frame::Data(kind, bytes)),
            Event::Progress(progress) => return self.advance(progress),
            // The error ends the read, which the runner then begins afresh.
            Event::Restart if self.base.is_some() => return Err(cancelled()),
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
            progress.done += base.progress.done;
            progress.total = base.progress.total;
        }
        self.progress = progress;
        Ok(())
    }

    fn restart(&mut self) -> Result<()> {
        self.latest = None;
        self.output.cut(0)
    }
}
