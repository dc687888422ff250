//! A batch's rows as the client sent them, and the secrets in them.

use std::io::{BufRead, BufReader};

use serde::de::DeserializeOwned;
use serde_json::Value;
use yuan_shared::attachment::Attachment;
use yuan_shared::call::{Arguments, Batch, BatchRow, Call};
use yuan_shared::field_path::plain_text;
use yuan_shared::operation::Operation;
use yuan_shared::secret::{MASK, mask_quoted, values_within};
use yuan_shared::{Error, Result, Subtype, files, msg};

use crate::run::Run;

pub fn lines<T: DeserializeOwned>(
    attachment: &Attachment,
) -> impl Iterator<Item = Result<T>> + Send + use<T> {
    let lines = BufReader::new(attachment.reader()).split(b'\n');
    lines.map(|line| {
        serde_json::from_slice(&line.map_err(files::scratch_failed)?).map_err(Error::bug)
    })
}

fn secrets_of(operation: &Operation, row: &BatchRow) -> Vec<String> {
    let mut secrets = Vec::new();
    let mut add = |value: &Value, is_secret: bool| {
        // A cell may hold JSON as text.
        let parsed = value
            .as_str()
            .and_then(|text| serde_json::from_str::<Value>(text).ok());
        let inner = values_within(parsed.as_ref().unwrap_or(value), &|name| {
            is_secret || operation.names_a_secret(name)
        });
        if is_secret || (parsed.is_some() && !inner.is_empty()) {
            secrets.push(plain_text(value));
        }
        secrets.extend(inner);
    };
    for (flag, value) in &row.values {
        add(
            value,
            operation
                .inputs
                .iter()
                .any(|input| input.flag == *flag && operation.is_secret(input)),
        );
    }
    for (path, text) in &row.fields {
        add(
            &text.as_str().into(),
            operation.handles_secrets()
                || path.split('.').any(|name| operation.names_a_secret(name)),
        );
    }
    secrets
}

/// The row's cells, fit to stay in a job's result.
pub fn masked_cells(operation: &Operation, row: &BatchRow) -> Vec<Value> {
    let secrets = secrets_of(operation, row);
    let mut cells = row.cells.clone();
    for cell in &mut cells {
        mask_quoted(cell, &secrets);
    }
    cells
}

/// A file of failed rows that was written from a job's stored result has a mask where each secret was.
fn require_unmasked(operation: &Operation, row: &BatchRow) -> Result<()> {
    if secrets_of(operation, row)
        .iter()
        .any(|secret| secret == MASK)
    {
        return Err(Error::new(
            Subtype::InvalidValue,
            msg!("batch.masked_secret"),
        ));
    }
    Ok(())
}

pub fn rows_of(
    run: &Run,
    batch: &Batch,
) -> Result<impl Iterator<Item = Result<BatchRow>> + Send + use<>> {
    let rows = run.attachments.get(batch.attachment);
    rows.map(lines)
        .ok_or_else(|| Error::bug("the rows are missing"))
}

/// The command's arguments, completed by the row.
pub fn arguments_of(call: &Call, row: &BatchRow) -> Result<Arguments> {
    if let Some(error) = &row.error {
        return Err(error.clone());
    }
    require_unmasked(&call.operation, row)?;
    let mut given = call.arguments.clone();
    given.values.extend(row.values.clone());
    given.fields.extend(row.fields.clone());
    Ok(given)
}
