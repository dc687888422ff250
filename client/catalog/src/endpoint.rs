//! One operation, from its place in the document to its place in the index.

use serde_json::Value;
use yuan_shared::operation::Operation;

use crate::document::schema::Schema;
use crate::document::text;
use crate::index::identity::Identity;
use crate::model::Manual;
use crate::risk::Wording;
use crate::wrapper::Wrapper;

/// An operation where the document declares it.
#[derive(Clone, Copy)]
pub struct Site<'a> {
    pub path: &'a str,
    /// In lower case.
    pub method: &'a str,
    pub path_item: &'a Value,
    pub operation: &'a Value,
}

/// A compiled operation, with what naming, search and help need of it.
pub struct Endpoint<'a> {
    pub site: Site<'a>,
    pub operation: Operation,
    pub manual: Manual,
    /// It has no command, though look-ups, polls and `yuan api` still know it.
    pub hidden: bool,
    /// The command that it had in the previous index.
    pub former_command: Option<Vec<String>>,
    /// The schema of its result: for a list, of the array of rows.
    pub result: Option<Schema<'a>>,
    /// Around its reply, if the document describes one.
    pub wrapper: Option<Wrapper>,
    /// What the schema of its result, or else of its body, says the thing is.
    pub subject: &'a str,
}

impl<'a> Site<'a> {
    pub fn wording(&self) -> Wording<'a> {
        let summary = text(self.operation, "summary");
        let post = self.path_item.get("post");
        Wording {
            path: self.path,
            summary,
            is_summary_borrowed: summary.is_empty(),
            has_distinct_post: post
                .is_some_and(|post| post["responses"] != self.operation["responses"]),
            operation_id: text(self.operation, "operationId"),
            command: text(self.operation, "x-yuan-command"),
        }
    }

    pub fn identity(&self) -> Identity {
        let operation_id = text(self.operation, "operationId").to_owned();
        Identity {
            method: self.method.to_uppercase(),
            path: self.path.to_owned(),
            operation_id,
        }
    }
}
