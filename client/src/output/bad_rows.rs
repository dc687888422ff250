//! The rows of a batch that were not done: a short account in the envelope, and all of them in a file.

use std::io::BufRead;
use std::path::PathBuf;

use indexmap::IndexMap;
use serde_json::{Map, Value, json};
use yuan_shared::event::{BadRow, Meta};
use yuan_shared::{Error, Result, Subtype, files};
use yuan_sheets::Source;

use super::Payload;
use super::spool::Spool;
use super::target::Target;
use crate::context::Context;

const MOST_REASONS: usize = 12;
const MOST_ROWS_OF_A_REASON: usize = 20;

pub struct BadRows {
    source: Source,
    all: Spool,
    /// The rows that failed alike, by subtype and message.
    reasons: IndexMap<String, Value>,
    /// Rows whose reasons found no room.
    unlisted: u64,
}

impl BadRows {
    pub fn new(source: Value) -> Result<Self> {
        Ok(Self {
            source: serde_json::from_value(source).map_err(Error::bug)?,
            all: Spool::default(),
            reasons: IndexMap::new(),
            unlisted: 0,
        })
    }

    pub fn add(&mut self, context: &Context, row: &BadRow) -> Result<()> {
        self.all
            .push(&context.home, format!("{}\n", json!(row)).as_bytes())?;
        let error = &row.error;
        let column = error
            .field
            .as_deref()
            .map(|flag| self.source.column_of(flag).unwrap_or(flag));
        let message = context.words().say(&error.message);
        let is_unknown = error.subtype == Subtype::OutcomeUnknown;
        let key = if is_unknown {
            String::new()
        } else {
            format!("{column:?}{message}")
        };
        if self.reasons.len() >= MOST_REASONS && !self.reasons.contains_key(&key) && !is_unknown {
            self.unlisted += 1;
            return Ok(());
        }
        let reason = self.reasons.entry(key).or_insert_with(|| {
            let mut reason =
                json!({"rows": [], "count": 0, "column": column, "subtype": error.subtype, "message": message});
            for name in ["value", "candidates"] {
                error.details.get(name).inspect(|detail| reason[name] = (*detail).clone());
            }
            reason
        });
        reason["count"] = (reason["count"].as_u64().unwrap_or(0) + 1).into();
        reason["rows"]
            .as_array_mut()
            .filter(|rows| is_unknown || rows.len() < MOST_ROWS_OF_A_REASON)
            .into_iter()
            .for_each(|rows| rows.push(row.row.into()));
        Ok(())
    }

    /// Adds the account to the result or the error. Only a run that sent rows leaves a file.
    pub fn report(
        self,
        context: &Context,
        result: Result<Meta>,
        payload: &mut Payload,
    ) -> Result<Meta> {
        context
            .notices
            .borrow_mut()
            .extend(self.source.notices.iter().cloned());
        if self.all.size() == 0 {
            return result;
        }
        let mut account = Map::from_iter([(
            "bad_rows".to_owned(),
            self.reasons.values().cloned().collect(),
        )]);
        account.extend(
            (self.unlisted > 0).then(|| ("more_bad_rows".to_owned(), self.unlisted.into())),
        );
        let ran = match &result {
            Ok(meta) => !meta.dry_run,
            Err(error) => !matches!(
                error.subtype,
                Subtype::InvalidRows | Subtype::ConfirmationRequired
            ),
        };
        if ran {
            match self.write(context) {
                Ok(path) => drop(account.insert("failed_file".into(), json!(path))),
                Err(error) => context.notice(error.message.clone()),
            }
        }
        match (result, payload) {
            (Ok(meta), Payload::Record(json)) => {
                let mut data: Map<String, Value> =
                    serde_json::from_slice(json).map_err(Error::bug)?;
                data.extend(account);
                *json = Value::Object(data).to_string().into();
                Ok(meta)
            }
            (Ok(mut meta), _) => {
                meta.extra.extend(account);
                Ok(meta)
            }
            (Err(mut error), _) => {
                error.details.extend(account);
                Err(error)
            }
        }
    }

    /// An earlier file of failed rows may hold somebody's corrections, so it is never replaced.
    fn write(&self, context: &Context) -> Result<PathBuf> {
        let usual = self.source.failed_name();
        let numbered = (2..).map(|number| {
            usual.with_extension(format!(
                "{number}.{}",
                usual.extension().unwrap_or_default().display()
            ))
        });
        let free = [usual.clone()]
            .into_iter()
            .chain(numbered)
            .find(|path| !path.exists())
            .unwrap_or_default();
        let mut target = Target::new(&free, false)?;
        let words = context.words();
        let mut rows = self.all.reader().split(b'\n').map(|line| {
            let row: BadRow = serde_json::from_slice(&line.map_err(files::scratch_failed)?)
                .map_err(Error::bug)?;
            let reason = format!(
                "{}: {}",
                json!(row.error.subtype).as_str().unwrap_or_default(),
                words.say(&row.error.message)
            );
            Ok((row, reason))
        });
        self.source
            .write_failed(&mut rows, target.file.as_file_mut())?;
        target.keep().map(|(path, _)| path)
    }
}
