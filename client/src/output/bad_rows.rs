//! The rows of a batch that were not done: a short summary in the envelope, and all of them in a file.

use std::io::BufRead;
use std::path::PathBuf;

use serde::Serialize;
use serde_json::{Map, Value, json};
use yuan_shared::event::{BadRow, Meta};
use yuan_shared::{Delivery, Error, Result, Subtype, files};
use yuan_sheets::Source;

use super::payload::Payload;
use super::spool::Spool;
use super::target::Target;
use crate::context::Context;

const MOST_REASONS: usize = 12;
const MOST_ROWS_OF_A_REASON: usize = 20;
/// The details of a row's error that its reason repeats.
const SHOWN_DETAILS: [&str; 2] = ["value", "candidates"];

pub struct BadRows {
    source: Source,
    all: Spool,
    reasons: Vec<Reason>,
    /// Rows whose reasons found no room.
    unlisted: u64,
}

/// The rows that failed alike.
#[derive(Serialize)]
struct Reason {
    /// Present where a plan has several batches.
    #[serde(skip_serializing_if = "Option::is_none")]
    file: Option<PathBuf>,
    rows: Vec<u64>,
    count: u64,
    column: Option<String>,
    subtype: Subtype,
    message: String,
    /// Present where the rows may have been applied. Somebody must check each, so all are listed.
    #[serde(skip_serializing_if = "Option::is_none")]
    delivery: Option<Delivery>,
    #[serde(flatten)]
    details: Map<String, Value>,
}

/// Adds a summary of the batches' bad rows to the result or the error. Only a run that sent rows leaves files.
pub fn report(
    context: &Context,
    batches: Vec<BadRows>,
    result: Result<Meta>,
    payload: &mut Payload,
) -> Result<Meta> {
    let Some(summary) = summarize(context, batches, has_run(&result)) else {
        return result;
    };
    match (result, payload) {
        (Ok(meta), Payload::Record(json)) => {
            let mut data: Map<String, Value> = serde_json::from_slice(json).map_err(Error::bug)?;
            data.extend(summary);
            *json = Value::Object(data).to_string().into();
            Ok(meta)
        }
        (Ok(mut meta), _) => {
            meta.extra.extend(summary);
            Ok(meta)
        }
        (Err(mut error), _) => {
            error.details.extend(summary);
            Err(error)
        }
    }
}

fn has_run(result: &Result<Meta>) -> bool {
    match result {
        Ok(meta) => !meta.dry_run,
        Err(error) => match error.subtype {
            Subtype::InvalidRows | Subtype::ConfirmationRequired => false,
            // These have a delivery only where they stopped a plan midway.
            Subtype::DuplicateWrite | Subtype::PlanStale => {
                error.delivery.is_some_and(|it| it != Delivery::NotSent)
            }
            _ => true,
        },
    }
}

fn summarize(
    context: &Context,
    batches: Vec<BadRows>,
    has_run: bool,
) -> Option<Map<String, Value>> {
    let names_files = batches.len() > 1;
    let (mut reasons, mut unlisted, mut failed_files) = (Vec::new(), 0, Vec::new());
    for batch in batches {
        for notice in &batch.source.notices {
            context.notice(notice.clone());
        }
        if has_run && !batch.reasons.is_empty() {
            match batch.write(context) {
                Ok(path) => failed_files.push(path),
                Err(error) => context.notice(error.message.clone()),
            }
        }
        unlisted += batch.unlisted;
        for mut reason in batch.reasons {
            if names_files {
                reason.file = Some(batch.source.path.clone());
            }
            reasons.push(reason);
        }
    }
    if reasons.is_empty() {
        return None;
    }
    let mut summary = Map::new();
    summary.insert("bad_rows".into(), json!(reasons));
    if unlisted > 0 {
        summary.insert("more_bad_rows".into(), unlisted.into());
    }
    if let Some(first) = failed_files.first() {
        summary.insert("failed_file".into(), json!(first));
    }
    if failed_files.len() > 1 {
        summary.insert("failed_files".into(), json!(failed_files));
    }
    Some(summary)
}

impl BadRows {
    pub fn new(source: Value) -> Result<Self> {
        Ok(Self {
            source: serde_json::from_value(source).map_err(Error::bug)?,
            all: Spool::default(),
            reasons: Vec::new(),
            unlisted: 0,
        })
    }

    pub fn add(&mut self, context: &Context, row: &BadRow) -> Result<()> {
        let line = format!("{}\n", json!(row));
        self.all.push(&context.home, line.as_bytes())?;
        let new = self.reason_of(context, row);
        let is_unknown = new.delivery.is_some();
        let has_room = self.reasons.len() < MOST_REASONS;
        let is_alike = |known: &Reason| {
            (known.delivery, &known.message, &known.column)
                == (new.delivery, &new.message, &new.column)
        };
        let mut place = self.reasons.iter().position(is_alike);
        // Each unknown row's message may differ, by a request ID. Past the limit they share the last entry.
        if place.is_none() && is_unknown && !has_room {
            place = self.reasons.iter().rposition(|it| it.delivery.is_some());
        }
        match place.map(|place| &mut self.reasons[place]) {
            Some(reason) => {
                reason.count += 1;
                if is_unknown || reason.rows.len() < MOST_ROWS_OF_A_REASON {
                    reason.rows.push(row.row);
                }
            }
            None if has_room || is_unknown => self.reasons.push(new),
            None => self.unlisted += 1,
        }
        Ok(())
    }

    fn reason_of(&self, context: &Context, row: &BadRow) -> Reason {
        let error = &row.error;
        let column = error.field.as_deref();
        let mut details = error.details.clone();
        details.retain(|name, _| SHOWN_DETAILS.contains(&name.as_str()));
        Reason {
            file: None,
            rows: vec![row.row],
            count: 1,
            column: column.map(|flag| self.source.column_of(flag).unwrap_or(flag).into()),
            subtype: error.subtype,
            message: context.words().say(&error.message),
            delivery: error.delivery.filter(|it| *it == Delivery::Unknown),
            details,
        }
    }

    /// An earlier file of failed rows may hold somebody's corrections, so it is never replaced.
    fn free_path(&self) -> PathBuf {
        let usual = self.source.failed_name();
        let extension = usual.extension().unwrap_or_default().display();
        let (mut path, mut number) = (usual.clone(), 1);
        while path.exists() {
            number += 1;
            path = usual.with_extension(format!("{number}.{extension}"));
        }
        path
    }

    /// The file is private, since a row may hold a password.
    fn write(&self, context: &Context) -> Result<PathBuf> {
        let mut target = Target::private(&self.free_path())?;
        let words = context.words();
        let mut rows = self.all.reader().split(b'\n').map(|line| {
            let line = line.map_err(files::scratch_failed)?;
            let row: BadRow = serde_json::from_slice(&line).map_err(Error::bug)?;
            // Whoever corrects the file must see which rows may have been applied.
            let subtype = match row.error.delivery {
                Some(Delivery::Unknown) => Subtype::OutcomeUnknown,
                _ => row.error.subtype,
            };
            let reason = format!("{}: {}", subtype.name(), words.say(&row.error.message));
            Ok((row, reason))
        });
        self.source
            .write_failed(&mut rows, target.file.as_file_mut())?;
        Ok(target.keep()?.path)
    }
}
