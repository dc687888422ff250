//! How to read an operation's replies: wrappers, failures and streams.

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::FieldPath;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Reply {
    pub shape: Shape,
    /// Where a wrapper holds the result, from the root of the reply.
    pub data: Option<FieldPath>,
    /// Where a list's rows are, from the root of the reply.
    pub rows: Option<FieldPath>,
    /// The schema has a field for the next page's cursor, so no other is taken for one.
    pub has_cursor: bool,
    /// Strings arrive HTML-escaped.
    pub html_escaped: bool,
    /// The operation can answer with server-sent events.
    pub stream: Option<Stream>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Shape {
    /// Rows, bare or in a wrapper.
    List,
    /// One record, even if it holds an array.
    Record,
    /// Bytes that are not JSON.
    File,
    /// The description does not say, so the reply decides.
    #[default]
    Unknown,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Stream {
    /// The piece of text within each event's JSON.
    pub text: Option<FieldPath>,
    /// The data of the event that ends a whole stream, such as `[DONE]`.
    pub done: Option<String>,
    /// Fields of which the last value seen goes into the result.
    pub keep: Vec<FieldPath>,
}

/// A reply that meets every condition is a failure of the given type.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ErrorRule {
    pub when: Vec<Condition>,
    #[serde(default, rename = "type")]
    pub verdict: Verdict,
    /// Where the body holds the service's message.
    #[serde(default)]
    pub message: Option<FieldPath>,
    /// Where the body holds the service's code.
    #[serde(default)]
    pub code: Option<FieldPath>,
    /// Seconds to wait where the reply names none.
    #[serde(default)]
    pub retry_after: Option<u64>,
}

/// A test of one part of a reply. With no comparison, the part must merely be there.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Condition {
    /// `status`, `header.NAME` or `body.PATH`.
    pub at: FieldPath,
    /// It equals one of these, compared as text.
    pub is: Vec<Value>,
    /// It is there, and equals none of these.
    pub not: Vec<Value>,
    /// It holds this text, in any letter case.
    pub contains: Option<String>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Verdict {
    #[default]
    Api,
    NotFound,
    Conflict,
    ServerError,
    Authentication,
    Authorization,
    RateLimit,
    Unavailable,
    /// Not a failure after all.
    Success,
}
