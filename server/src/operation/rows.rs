//! What an operation answers with: typed values, which the API writes as JSON and a page can show.

use std::borrow::Cow;

use rusqlite::types::ValueRef;

use super::field::{Field, Kind};
use crate::problem::{Problem, Result};

/// A field of a reply, or the name that accompanies an ID.
pub struct Column {
    pub name: Cow<'static, str>,
    pub kind: Kind,
    pub field: &'static Field,
    pub sql: String,
}

impl Column {
    pub fn is_companion(&self) -> bool {
        self.name != self.field.name
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Value<'a> {
    Null,
    Boolean(bool),
    Integer(i64),
    /// In hundredths.
    Decimal(i64),
    /// In Unix milliseconds.
    Instant(i64),
    Text(&'a str),
    /// Custom fields or a list of tags, which the database keeps as JSON.
    Json(&'a str),
}

/// Where a page lies in its list.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Paging {
    pub page: i64,
    pub page_size: i64,
    pub total: i64,
}

enum Cell {
    Null,
    Integer(i64),
    Text { start: usize, end: usize },
}

/// One record, or a page of a list.
pub struct Rows {
    columns: Vec<Column>,
    /// Row after row.
    cells: Vec<Cell>,
    /// The text of all cells, so that no cell needs an allocation of its own.
    text: String,
    /// A record has none.
    pub paging: Option<Paging>,
    /// The token of the snapshot that the page is part of.
    pub snapshot: Option<String>,
}

impl Rows {
    /// Copies the rows of a query that selects `columns`.
    pub fn read(columns: Vec<Column>, mut query: rusqlite::Rows) -> Result<Self> {
        let mut cells = Vec::new();
        let mut text = String::new();
        while let Some(row) = query.next()? {
            for index in 0..columns.len() {
                cells.push(match row.get_ref(index)? {
                    ValueRef::Null => Cell::Null,
                    ValueRef::Integer(number) => Cell::Integer(number),
                    ValueRef::Text(bytes) => {
                        let start = text.len();
                        text.push_str(std::str::from_utf8(bytes).map_err(Problem::internal)?);
                        Cell::Text {
                            start,
                            end: text.len(),
                        }
                    }
                    // SQLite turns an integer that overflows into a float.
                    ValueRef::Real(_) | ValueRef::Blob(_) => {
                        return Err(Problem::internal("a number is too large to be exact"));
                    }
                });
            }
        }
        Ok(Self {
            columns,
            cells,
            text,
            paging: None,
            snapshot: None,
        })
    }

    pub fn columns(&self) -> &[Column] {
        &self.columns
    }

    pub fn iter(&self) -> impl ExactSizeIterator<Item = Row<'_>> {
        self.cells
            .chunks_exact(self.columns.len())
            .map(|cells| Row { rows: self, cells })
    }
}

#[derive(Clone, Copy)]
pub struct Row<'a> {
    rows: &'a Rows,
    cells: &'a [Cell],
}

impl<'a> Row<'a> {
    /// A name that is not one of the reply's columns is an error.
    pub fn get(self, name: &str) -> Result<Value<'a>> {
        match self
            .rows
            .columns
            .iter()
            .position(|column| column.name == name)
        {
            Some(index) => Ok(self.value(index)),
            None => Err(Problem::internal(format!("the reply has no column {name}"))),
        }
    }

    /// The value at this index of [`Rows::columns`].
    pub fn value(self, index: usize) -> Value<'a> {
        let kind = self.rows.columns[index].kind;
        match self.cells[index] {
            Cell::Null => Value::Null,
            Cell::Integer(number) => match kind {
                Kind::Boolean => Value::Boolean(number != 0),
                Kind::Decimal(_) => Value::Decimal(number),
                Kind::Instant => Value::Instant(number),
                _ => Value::Integer(number),
            },
            Cell::Text { start, end } => match kind {
                Kind::Custom | Kind::Tags => Value::Json(&self.rows.text[start..end]),
                _ => Value::Text(&self.rows.text[start..end]),
            },
        }
    }
}
