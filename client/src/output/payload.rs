//! What a command has to print.

use serde::Serialize;
use serde_json::Value;
use yuan_shared::event::Meta;
use yuan_shared::{Error, Result, json_text};

use super::shape::Shaper;
use super::spool::Spool;
use super::target::Target;

pub enum Payload {
    Nothing,
    Record(Vec<u8>),
    Rows {
        spool: Spool,
        count: u64,
    },
    File(Target),
    /// Help, a skill or a script.
    Text(String),
    /// It went out as it arrived.
    Printed,
}

impl Payload {
    /// A record counts as one row.
    pub fn with_rows<T>(&self, work: impl FnOnce(&Spool) -> Result<T>) -> Result<T> {
        match self {
            Self::Rows { spool, .. } => work(spool),
            Self::Record(json) => work(&Spool::holding([json.as_slice(), b"\n"].concat())),
            _ => work(&Spool::default()),
        }
    }
}

/// What a payload holds, where that decides how a person is shown it.
#[derive(Clone, Copy, PartialEq)]
pub enum Content {
    Data,
    /// A record that previews a plan, if it has the fields of one.
    Preview,
    /// A row for each changed field of a plan's steps.
    Changes,
}

pub struct Output {
    pub(super) payload: Payload,
    pub(super) content: Content,
    pub meta: Meta,
    /// The columns that a table shows.
    pub columns: Vec<String>,
    /// The deprecated command and flags that were used.
    pub deprecated: Vec<String>,
    /// The command line that reads the rest of a list.
    pub next: Option<String>,
    /// Present where the rows have been through it.
    pub(super) shaper: Option<Shaper>,
}

impl Output {
    pub(super) fn of(payload: Payload) -> Self {
        Self {
            payload,
            content: Content::Data,
            meta: Meta::default(),
            columns: Vec::new(),
            deprecated: Vec::new(),
            next: None,
            shaper: None,
        }
    }

    pub fn text(text: String) -> Result<Self> {
        Ok(Self::of(Payload::Text(text)))
    }

    pub fn printed() -> Result<Self> {
        Ok(Self::of(Payload::Printed))
    }

    pub fn record(record: impl Serialize) -> Result<Self> {
        serde_json::to_vec(&record)
            .map(|json| Self::of(Payload::Record(json)))
            .map_err(Error::bug)
    }

    pub fn rows<T: Serialize>(rows: impl IntoIterator<Item = T>) -> Result<Self> {
        let rows: Vec<_> = rows.into_iter().collect();
        Ok(Self::of(Payload::Rows {
            spool: Spool::holding(json_text::to_lines(&rows)?),
            count: rows.len() as u64,
        }))
    }

    pub fn value(value: Value) -> Result<Self> {
        match value {
            Value::Array(rows) => Self::rows(rows),
            record => Self::record(record),
        }
    }

    pub fn with_columns(self, columns: &[&str]) -> Self {
        Self {
            columns: columns.iter().map(|column| (*column).to_owned()).collect(),
            ..self
        }
    }
}
