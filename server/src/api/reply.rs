//! An operation's rows as the API sends them.

use std::io::{self, Write};

use crate::database::format_instant;
use crate::operation::declaration::{Method, Operation};
use crate::operation::field::VERSION;
use crate::operation::rows::{Paging, Rows, Value};
use crate::problem::{Problem, Result};

pub struct Reply {
    pub json: Vec<u8>,
    /// The record's version, for its ETag.
    pub version: Option<i64>,
    /// Whether it was stored for an earlier request with the same idempotency key.
    pub replayed: bool,
}

impl Reply {
    pub fn of(operation: &Operation, rows: &Rows) -> Result<Self> {
        let mut json = Vec::new();
        write_json(&mut json, rows).map_err(Problem::internal)?;
        Ok(Self {
            json,
            version: version(operation, rows)?,
            replayed: false,
        })
    }
}

/// A list has no version, and nor has a record that was just deleted.
fn version(operation: &Operation, rows: &Rows) -> Result<Option<i64>> {
    if !operation.paged
        && operation.method != Method::Delete
        && operation.reply.has_field(VERSION.name)
        && let Some(record) = rows.iter().next()
        && let Value::Integer(version) = record.get(VERSION.name)?
    {
        return Ok(Some(version));
    }
    Ok(None)
}

fn write_json(json: &mut Vec<u8>, rows: &Rows) -> io::Result<()> {
    let Some(Paging {
        page,
        page_size,
        total,
    }) = rows.paging
    else {
        return write_objects(json, rows);
    };
    json.extend_from_slice(br#"{"items":["#);
    write_objects(json, rows)?;
    write!(
        json,
        r#"],"total":{total},"page":{page},"page_size":{page_size}"#
    )?;
    if let Some(token) = &rows.snapshot {
        write!(json, r#","snapshot":"{token}""#)?;
    }
    json.write_all(b"}")
}

/// Each row as an object, with commas between them. A column's name needs no escaping.
fn write_objects(json: &mut Vec<u8>, rows: &Rows) -> io::Result<()> {
    let mut keys = Vec::new();
    for column in rows.columns() {
        let before = if keys.is_empty() { '{' } else { ',' };
        keys.push(format!("{before}\"{}\":", column.name));
    }
    for (index, row) in rows.iter().enumerate() {
        if index > 0 {
            json.push(b',');
        }
        for (column, key) in keys.iter().enumerate() {
            json.extend_from_slice(key.as_bytes());
            write_value(json, row.value(column))?;
        }
        json.push(b'}');
    }
    Ok(())
}

fn write_value(json: &mut Vec<u8>, value: Value) -> io::Result<()> {
    match value {
        Value::Null => json.write_all(b"null"),
        Value::Boolean(boolean) => write!(json, "{boolean}"),
        Value::Integer(number) => Ok(serde_json::to_writer(json, &number)?),
        Value::Decimal(hundredths) => {
            write!(json, "\"{}.{:02}\"", hundredths / 100, hundredths % 100)
        }
        Value::Instant(instant) => write!(json, "\"{}\"", format_instant(instant)),
        Value::Text(text) => Ok(serde_json::to_writer(json, text)?),
        Value::Json(text) => json.write_all(text.as_bytes()),
    }
}
