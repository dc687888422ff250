//! A plan's commands and steps as they are kept. Every later release must read these shapes.

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};
use yuan_shared::call::Arguments;
use yuan_shared::event::{BadRow, Event};
use yuan_shared::{Error, is_default};

use crate::identity::Identity;
use crate::stored::StoredCall;

pub type Fields = Map<String, Value>;

#[derive(Serialize, Deserialize)]
pub struct StoredCommand {
    /// Its arguments are in the steps.
    pub call: StoredCall,
    pub maker: Identity,
    /// Its steps depend on each other, so they go one at a time.
    pub is_serial: bool,
}

/// One write: a command, or a row of a batch.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Step {
    /// From 1, through the whole plan.
    pub number: u64,
    /// Its place among the plan's commands, from 0.
    pub command: usize,
    pub row: Option<Row>,
    pub state: State,
    /// With IDs in place of names. As stored, they have their secrets masked.
    pub arguments: Arguments,
    #[serde(skip_serializing_if = "is_default")]
    pub withheld: Withheld,
    /// A hash of the request with names as they were typed.
    pub asked: String,
    /// Some of its values are known only once an earlier step is done.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub deferred: Option<Deferred>,
    /// A hash of the address of the record that it writes to.
    pub address: Option<String>,
    /// What a person calls that record.
    pub record: Option<String>,
    /// The fields of its body, with secrets masked, and null for those that it clears.
    pub written: Fields,
    pub before: Before,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub follows: Option<Follows>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub etag: Option<String>,
    /// The ledger's entry for an earlier run's try at this row, whose outcome is unknown.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub inherited: Option<i64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reverses: Option<Reversal>,
    /// The service's words when it last refused the step.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub refusal: Option<String>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Row {
    /// As a spreadsheet numbers it.
    pub number: u64,
    /// With their secrets masked.
    pub cells: Vec<Value>,
    /// Which of the batch's identical rows it is.
    pub occurrence: u64,
    /// The version of the record that the row was exported from.
    pub version: Option<String>,
}

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum State {
    /// It is to be sent. The ledger knows whether it has been.
    #[default]
    Planned,
    /// The record is already as the step would leave it.
    Unchanged,
    /// An earlier run did it, at this time.
    Done(i64),
    /// The caller chose to go on without it.
    LeftOut(Error),
    Invalid(Error),
    /// It would overwrite a newer change.
    Conflict(Error),
}

/// What the stored arguments lack.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Withheld {
    #[default]
    Nothing,
    /// Their secrets. This is the whole of them, sealed with the plan's key.
    Sealed(String),
    /// Their secrets or uploads, which were never kept.
    Dropped,
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Deferred {
    /// The earlier steps that create the records which it names.
    pub creators: Vec<u64>,
    /// Whether `{{N.path}}` is expanded in it, and where.
    pub expansion: Expansion,
}

#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Expansion {
    #[default]
    None,
    Flags,
    FlagsAndBody,
}

/// The record just before the step.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Before {
    #[default]
    Unread,
    Absent,
    /// For an update, the fields that it writes; else all. Secret ones are never here.
    Fields(Fields),
}

/// An earlier step of the same plan writes to the same record.
#[derive(Clone, Serialize, Deserialize)]
pub struct Follows {
    /// Whether the earlier steps' effect is known, as an update's is and an action's is not.
    pub is_foreseen: bool,
    /// The record before any of them.
    pub first_seen: Before,
}

/// What makes a step a part of an undo.
#[derive(Clone, Serialize, Deserialize)]
pub struct Reversal {
    /// The number of the step that it reverses.
    pub step: u64,
    /// What that step left in the record, and must still be there.
    pub expected: Fields,
}

impl Step {
    pub fn is_planned(&self) -> bool {
        matches!(self.state, State::Planned)
    }

    pub fn bad_row(&self, error: Error) -> Option<Event> {
        let row = self.row.as_ref()?;
        Some(Event::BadRow(Box::new(BadRow {
            row: row.number,
            cells: row.cells.clone(),
            occurrence: row.occurrence,
            error,
        })))
    }
}
