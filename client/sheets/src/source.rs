//! A batch file once it has been read, and the file of its failed rows.

use std::fs::File;
use std::io::{BufWriter, Write};
use std::path::PathBuf;

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use yuan_shared::event::BadRow;
use yuan_shared::field_path::plain_text;
use yuan_shared::files::scratch_failed;
use yuan_shared::{Message, Result};

use crate::cell::{self, Text};
use crate::write::csv::{BOM, CsvFile};
use crate::write::flatten::Cell;
use crate::write::xlsx::{Sheet, workbook};

pub const REASON: &str = "yuan_error";
pub const OCCURRENCE: &str = "yuan_occurrence";
/// The columns that a file of failed rows adds.
pub const ADDED: [&str; 3] = ["yuan_row", REASON, OCCURRENCE];

type Failures<'a> = &'a mut dyn Iterator<Item = Result<(BadRow, String)>>;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Source {
    /// Absolute, since a plan may be applied from another folder. Piped rows count as the file `stdin` in the
    /// current one.
    pub path: PathBuf,
    pub headings: Vec<String>,
    /// What was left out or decided on the way.
    pub notices: Vec<Message>,
    pub(crate) form: Form,
    /// The heading for each flag, and for each dotted path under one.
    pub(crate) columns: IndexMap<String, String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Form {
    Delimited {
        delimiter: u8,
    },
    Workbook {
        sheet: String,
    },
    /// Where an encoding was named, the file of failed rows needs a BOM to be read by the same command.
    JsonLines {
        bom: bool,
    },
}

impl Source {
    /// The heading of the column that fills `flag`, which may be the `field` of a row's error.
    pub fn column_of(&self, flag: &str) -> Option<&str> {
        let mut paths = std::iter::successors(Some(flag), |path| {
            path.rsplit_once('.').map(|(parent, _)| parent)
        });
        paths
            .find_map(|path| self.columns.get(path))
            .map(String::as_str)
    }

    /// Where the failed rows go: `assets.failed.xlsx` for `assets.xlsx`, and for itself.
    pub fn failed_name(&self) -> PathBuf {
        let stem = self.path.file_stem().unwrap_or_default().to_string_lossy();
        let given = self.path.extension().unwrap_or_default().to_string_lossy();
        let extension = match self.form {
            Form::Workbook { .. } => "xlsx",
            _ if ["csv", "tsv", "txt", "jsonl", "ndjson"]
                .contains(&given.to_lowercase().as_str()) =>
            {
                &given
            }
            Form::Delimited { .. } => "csv",
            Form::JsonLines { .. } => "jsonl",
        };
        self.path.with_file_name(format!(
            "{}.failed.{extension}",
            stem.trim_end_matches(".failed")
        ))
    }

    /// Writes each row as it was read, with its number and the reason, so that it can be fixed and fed back.
    pub fn write_failed(&self, rows: Failures, out: &mut File) -> Result<()> {
        let headings: Vec<&str> = self
            .headings
            .iter()
            .map(String::as_str)
            .chain(ADDED)
            .collect();
        let mut rows = rows.map(|failure| {
            let (row, reason) = failure?;
            Ok((
                row.cells,
                [row.row.into(), Value::String(reason), row.occurrence.into()],
            ))
        });
        let in_line = |(mut cells, mut added): (Vec<Value>, [Value; 3])| {
            added[1] = cell::guard(&plain_text(&added[1])).into();
            cells.resize(self.headings.len(), Value::Null);
            cells.into_iter().chain(added).collect::<Vec<_>>()
        };
        match &self.form {
            Form::Delimited { delimiter } => {
                let mut file = CsvFile::new(out, *delimiter, true, &headings)?;
                rows.try_for_each(|row| {
                    file.row(in_line(row?).iter().map(|value| (as_read(value), true)))
                })?;
                file.finish()
            }
            Form::Workbook { sheet } => {
                workbook(Some(sheet), &headings, out, |sheet: &mut Sheet| {
                    rows.try_for_each(|row| {
                        sheet.row(in_line(row?).iter().map(|value| (as_read(value), true)))
                    })
                })
            }
            Form::JsonLines { bom } => {
                let mut file = BufWriter::new(out);
                file.write_all(if *bom { BOM } else { b"" })
                    .map_err(scratch_failed)?;
                for row in rows {
                    let (cells, added) = row?;
                    let mut fields = cells
                        .first()
                        .and_then(Value::as_object)
                        .cloned()
                        .unwrap_or_default();
                    fields.extend(ADDED.map(String::from).into_iter().zip(added));
                    writeln!(file, "{}", Value::Object(fields)).map_err(scratch_failed)?;
                }
                file.flush().map_err(scratch_failed)
            }
        }
    }
}

/// The cell that means what `value` meant when it was read.
fn as_read(value: &Value) -> Cell<'_> {
    match value {
        Value::String(text) => match Text::of(text) {
            // These must fail again until someone fixes them, so they get no mark.
            Text::Typed(text) if cell::is_formula_error(text) || cell::is_shortened(text) => {
                Cell::Json(text)
            }
            Text::Typed(text) if cell::json_in(text).is_some() => Cell::Json(text),
            text => Cell::Text(text.as_str().into()),
        },
        Value::Number(number) => Cell::Number(number.as_str()),
        Value::Bool(truth) => Cell::Bool(*truth),
        _ => Cell::Blank,
    }
}
