//! Where a call's result goes. What may be large flows into a [`Sink`] as it arrives, and the rest is its [`Outcome`].

use std::sync::Mutex;

use bytes::Bytes;
use futures_util::future::{BoxFuture, ready};
use serde::Serialize;
use serde_json::Value;
use tokio::sync::mpsc;
use yuan_shared::call::Pages;
use yuan_shared::event::{Data, Event, Meta};
use yuan_shared::report::Report;
use yuan_shared::{Error, Result, json_text, locked};

/// Takes rows, pieces of a file or of text, progress, and the rows of a batch that were not done.
pub trait Sink: Sync {
    /// An error ends the call.
    fn put(&self, event: Event) -> BoxFuture<'_, Result<()>>;

    /// Says how a list could be carried on after the rows put so far.
    fn checkpoint(&self, _: Resume) {}
}

pub struct Resume {
    pub rest: Pages,
    /// The list's total just now.
    pub total: Option<u64>,
}

impl dyn Sink + '_ {
    pub async fn put_data(&self, kind: Data, bytes: impl Into<Bytes>) -> Result<()> {
        self.put(Event::Data(kind, bytes.into())).await
    }

    pub async fn put_rows<T: Serialize>(&self, rows: &[T]) -> Result<()> {
        self.put_data(Data::Rows, json_text::to_lines(rows)?).await
    }
}

/// How a call that succeeded ends.
#[derive(Default)]
pub struct Outcome {
    pub returned: Returned,
    pub meta: Meta,
}

#[derive(Default)]
pub enum Returned {
    /// It all went to the sink.
    #[default]
    Nothing,
    /// One JSON value.
    Record(Bytes),
    Report(Box<Report>),
}

impl Outcome {
    pub fn of_sink(meta: Meta) -> Self {
        Self {
            returned: Returned::Nothing,
            meta,
        }
    }

    pub fn record(record: &impl Serialize, meta: Meta) -> Result<Self> {
        let json = serde_json::to_vec(record).map_err(Error::bug)?;
        Ok(Self {
            returned: Returned::Record(json.into()),
            meta,
        })
    }

    pub fn report(report: Report) -> Self {
        Self {
            returned: Returned::Report(report.into()),
            meta: Meta::default(),
        }
    }

    /// The events that end a request.
    pub fn into_events(self) -> Vec<Event> {
        let done = Event::Done(self.meta.into());
        match self.returned {
            Returned::Nothing => vec![done],
            Returned::Record(json) => vec![Event::Data(Data::Record, json), done],
            Returned::Report(report) => vec![Event::Report(report), done],
        }
    }
}

/// The caller's own stream of events.
impl Sink for mpsc::Sender<Event> {
    fn put(&self, event: Event) -> BoxFuture<'_, Result<()>> {
        Box::pin(async {
            // A caller who has left ends the request by closing the stream.
            let _ = self.send(event).await;
            Ok(())
        })
    }
}

/// Keeps the rows of a read that the engine makes for itself.
#[derive(Default)]
pub struct Collector(Mutex<Vec<Value>>);

impl Collector {
    pub fn into_rows(self) -> Vec<Value> {
        std::mem::take(&mut locked(&self.0))
    }

    fn collect(&self, event: Event) -> Result<()> {
        let mut rows = locked(&self.0);
        match event {
            Event::Data(Data::Rows, lines) => {
                for line in json_text::lines(&lines) {
                    rows.push(serde_json::from_slice(line).map_err(Error::bug)?);
                }
            }
            Event::Restart => rows.clear(),
            _ => {}
        }
        Ok(())
    }
}

impl Sink for Collector {
    fn put(&self, event: Event) -> BoxFuture<'_, Result<()>> {
        Box::pin(ready(self.collect(event)))
    }
}
