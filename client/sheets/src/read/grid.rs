//! What every form of batch file comes down to.

use std::ops::ControlFlow;

use serde_json::Value;
use yuan_shared::{Error, Message, Result, Subtype, limits, msg};

use crate::write::flatten::MOST_COLUMNS;

/// A row with something in it. Only filled cells are listed, so one far-away cell costs no more than a near one.
pub struct Row {
    /// From 1.
    pub number: u64,
    pub cells: Vec<FilledCell>,
}

pub struct FilledCell {
    /// Its column's place, from 0.
    pub place: usize,
    pub value: Value,
}

pub type Visit<'a> = &'a mut dyn FnMut(Row) -> Result<ControlFlow<()>>;

pub trait Grid {
    /// Visits the rows from the first.
    fn scan(&mut self, visit: Visit) -> Result<()>;
}

pub fn invalid(message: Message) -> Error {
    Error::new(Subtype::InvalidFile, message)
}

pub fn too_big() -> Error {
    Error::new(
        Subtype::TooLarge,
        msg!("sheet.too_big", limit = limits::in_mib(limits::BATCH_BYTES)),
    )
    .hint(msg!("sheet.hint_split"))
}

pub fn too_long() -> Error {
    Error::new(
        Subtype::TooLarge,
        msg!("sheet.too_long", limit = limits::BATCH_ROWS),
    )
    .hint(msg!("sheet.hint_split"))
}

pub fn check_place(place: usize) -> Result<()> {
    if place < MOST_COLUMNS {
        return Ok(());
    }
    Err(Error::new(
        Subtype::TooLarge,
        msg!("sheet.too_wide", limit = MOST_COLUMNS),
    ))
}
