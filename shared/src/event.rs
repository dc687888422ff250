//! What comes back while a request runs.

use bytes::Bytes;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::call::Pages;
pub use crate::progress::{Progress, Unit};
use crate::report::Report;
use crate::{Error, Message};

/// A stream of events ends with exactly one `Done` or `Failed`.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Event {
    /// Travels as bytes, so that rows are never parsed on the way.
    #[serde(skip)]
    Data(Data, Bytes),
    /// The whole result of a request about yuan itself.
    Report(Box<Report>),
    Note(Note),
    Progress(Progress),
    /// The data so far is void: it comes again from the start.
    Restart,
    /// The work goes on as this job, whatever becomes of the caller.
    Job(String),
    /// The `source` of the batch whose rows follow.
    Batch(Value),
    BadRow(Box<BadRow>),
    Done(Box<Meta>),
    Failed(Error),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Data {
    /// Whole rows of a list, as JSON with a newline after each. An empty list sends this empty.
    Rows,
    /// A piece of one JSON value.
    Record,
    /// A piece of a download.
    File,
    /// A piece of streamed text, which the final record repeats.
    Text,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Verbosity {
    #[default]
    Normal,
    Verbose,
    Debug,
}

/// A step or a request, for `--verbose` and `--debug`.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Note {
    pub level: Verbosity,
    pub message: Message,
    pub details: Option<Value>,
}

/// A row of a batch that was not done.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct BadRow {
    pub row: u64,
    pub cells: Vec<Value>,
    pub occurrence: u64,
    pub error: Error,
}

/// What is known of a result besides its data.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Meta {
    pub request_id: Option<String>,
    pub list: Option<ListMeta>,
    pub dry_run: bool,
    /// The service applied a write.
    pub applied: bool,
    /// With an idempotency key: whether this call made the write, or an earlier one.
    pub created: Option<bool>,
    pub etag: Option<String>,
    /// The plan that a write was a part of.
    pub plan_id: Option<String>,
    pub content_type: Option<String>,
    /// Where a service that answered 202 reports on the work.
    pub status_url: Option<String>,
    /// What the wrapper held besides the result and its paging.
    pub extra: Map<String, Value>,
    pub notices: Vec<Message>,
}

impl Meta {
    /// Says it once, however many pages or rows give cause.
    pub fn add_notice(&mut self, notice: Message) {
        const MOST_NOTICES: usize = 20;
        if !self.notices.contains(&notice) && self.notices.len() < MOST_NOTICES {
            self.notices.push(notice);
        }
    }
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct ListMeta {
    pub page: Option<u64>,
    pub page_size: Option<u64>,
    pub total: Option<u64>,
    pub truncated: bool,
    /// `None` where the service gives no way to tell.
    pub has_more: Option<bool>,
    /// What reads the rest of a truncated list.
    pub next: Option<Pages>,
}
