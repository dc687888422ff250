//! How an operation's list is cut into pages.

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::FieldPath;

pub const NEW_SNAPSHOT: &str = "new";

/// The request's side is settled when the description is compiled. Whatever is not declared of the reply's side is
/// inferred from each reply.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Paging {
    pub style: PagingStyle,
    /// The parameter that carries the page number, the offset or the cursor.
    pub param: Option<String>,
    /// The parameter that carries the page size.
    pub size_param: Option<String>,
    /// Both are fields of the body, perhaps dotted, and not query parameters.
    pub in_body: bool,
    /// Whether pages are numbered from 0. Where nothing says, yuan finds out.
    pub zero_based: Option<bool>,
    pub default_size: Option<u64>,
    pub max_size: Option<u64>,
    /// The service refuses a request without a position or a size.
    pub required: bool,
    /// The most requests in flight at once.
    pub concurrency: Option<usize>,
    /// The number of rows on all pages, from the root of the reply.
    pub total: Option<FieldPath>,
    /// The next cursor or address, from the root of the reply. For `last-id`, the field of the last row.
    pub next: Option<FieldPath>,
    /// A boolean that is true while pages remain, from the root of the reply.
    pub more: Option<FieldPath>,
    /// The parameter that pins all pages to one state of the list. The first request sets it to [`NEW_SNAPSHOT`], and
    /// the later ones to the field of the same name in its reply.
    pub snapshot: Option<String>,
    /// Its totals count rows that it then hides from the caller.
    pub hidden_rows: bool,
    /// The statuses, or the service's own codes, with which it refuses a page past the end.
    pub end: Vec<Value>,
}

impl Paging {
    /// Whether any page can be asked for without the one before it.
    pub fn is_numbered(&self) -> bool {
        matches!(self.style, PagingStyle::Page | PagingStyle::Offset) && self.param.is_some()
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum PagingStyle {
    Page,
    Offset,
    Cursor,
    /// The cursor is a field of the last row.
    LastId,
    /// Each reply gives the address of the next, in a `Link` header or in its body.
    #[default]
    Link,
    /// One reply holds every row, whatever it seems to say.
    None,
}
