//! How a write ends for the command that asked for it.

use serde_json::Value;
use yuan_shared::event::Meta;
use yuan_shared::{Delivery, Error};

use crate::net::response::Response;
use crate::reply::answer::Answer;

/// A write that the service has applied, now or before.
pub struct Applied {
    /// Its place in the ledger.
    pub entry: i64,
    pub reply: Reply,
    pub meta: Meta,
    /// When it was applied, if by an earlier command.
    pub earlier: Option<i64>,
}

pub enum Reply {
    Answer {
        answer: Box<Answer>,
        response: Box<Response>,
    },
    /// From the ledger, with its secrets masked; or the reply of `--raw`.
    Kept(Value),
    Stream(Box<Response>),
    /// The service's reply could not be read or fetched.
    Lost(Error),
}

/// A write that is not known to have been applied.
pub struct Undone {
    pub delivery: Delivery,
    pub error: Error,
    /// Whether this command sent it. If not, the ledger answered.
    pub is_fresh: bool,
}

impl Undone {
    pub fn not_sent(error: Error) -> Self {
        Self {
            delivery: Delivery::NotSent,
            error,
            is_fresh: false,
        }
    }
}

impl From<Undone> for Error {
    fn from(undone: Undone) -> Self {
        undone.error.delivery(undone.delivery)
    }
}

impl Reply {
    pub fn status(&self) -> Option<http::StatusCode> {
        match self {
            Self::Answer { response, .. } | Self::Stream(response) => Some(response.status),
            Self::Kept(_) | Self::Lost(_) => None,
        }
    }

    /// The result as JSON, or null where there is none to hand.
    pub fn record(&self) -> Value {
        match self {
            Self::Answer { answer, .. } => answer.value(),
            Self::Kept(record) => record.clone(),
            Self::Stream(_) | Self::Lost(_) => Value::Null,
        }
    }
}
