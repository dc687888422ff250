//! Checking every row of a batch, and looking up its names, before any is sent.

use std::collections::HashMap;
use std::fs::File;
use std::io::{BufRead, BufReader, BufWriter, Write as _};
use std::sync::Arc;

use futures_util::{StreamExt, stream};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use yuan_shared::attachment::Attachment;
use yuan_shared::call::{Arguments, BatchRow, Call};
use yuan_shared::operation::{Operation, Risk};
use yuan_shared::{Error, ErrorType, Result, files, json_text};

use crate::auth::Session;
use crate::http::throttle::Window;
use crate::lookup::Resolver;
use crate::request::{Prepared, check};
use crate::run::{Run, stopped};
use crate::write::Write;

const SAMPLES: usize = 3;

#[derive(Serialize, Deserialize)]
pub struct Planned {
    pub row: u64,
    pub cells: Vec<Value>,
    pub occurrence: u64,
    pub step: Step,
}

#[derive(Serialize, Deserialize)]
pub enum Step {
    Send {
        typed: Box<Arguments>,
        resolved: Option<Box<Arguments>>,
    },
    /// An earlier command did it, at this time.
    Skip(i64),
    Invalid(Error),
}

pub fn lines<T: DeserializeOwned>(
    attachment: &Attachment,
) -> impl Iterator<Item = Result<T>> + use<T> {
    let lines = BufReader::new(attachment.reader()).split(b'\n');
    lines.map(|line| {
        serde_json::from_slice(&line.map_err(files::scratch_failed)?).map_err(Error::bug)
    })
}

pub struct Planner<'a> {
    pub run: &'a Run,
    pub session: &'a Arc<Session>,
    pub call: &'a Call,
    pub operation: &'a Arc<Operation>,
}

/// A row that has been checked, but not yet told apart from others like it.
struct Checked {
    step: Step,
    write: Option<Write>,
    names: Vec<Value>,
}

impl Planner<'_> {
    /// Writes a [`Planned`] for each row to `file`, and returns the first few requests.
    pub async fn plan(&self, rows: &Attachment, file: &File) -> Result<Vec<Value>> {
        let resolver = Resolver::new(self.run, self.session);
        let resolver = &resolver;
        let check = |row: Result<BatchRow>| async move {
            let row = row?;
            Ok::<_, Error>((self.check(resolver, &row).await?, row))
        };
        let mut checked = stream::iter(lines(rows))
            .map(check)
            .buffered(Window::new(None).widest())
            .boxed();
        let (mut seen, mut samples, mut file) = (
            HashMap::<u128, u64>::new(),
            Vec::new(),
            BufWriter::new(file),
        );
        while let Some((
            Checked {
                mut step,
                write,
                names,
            },
            row,
        )) = checked.next().await.transpose()?
        {
            if self.run.stop.is_cancelled() {
                return Err(stopped());
            }
            let mut occurrence = row.occurrence.unwrap_or(1);
            if let Some(mut write) = write {
                let count = seen
                    .entry(
                        u128::from_str_radix(&write.fingerprint()[..32], 16).map_err(Error::bug)?,
                    )
                    .or_default();
                occurrence = row.occurrence.unwrap_or(1).max(*count + 1);
                *count = occurrence;
                write.set_occurrence(occurrence);
                // A row whose name no longer resolves may be the one that changed it.
                match write.done_before().await?.and_then(|done| done.earlier) {
                    Some(at) => step = Step::Skip(at),
                    None if samples.len() < SAMPLES && matches!(step, Step::Send { .. }) => {
                        samples.push(
                            json!({"row": row.row, "request": write.request.preview(self.session), "resolved": names}),
                        );
                    }
                    None => {}
                }
            }
            json_text::write_line(
                &mut file,
                &Planned {
                    row: row.row,
                    cells: row.cells,
                    occurrence,
                    step,
                },
            )?;
        }
        file.flush()
            .map_err(files::scratch_failed)
            .map(|()| samples)
    }

    /// Fails only for what is no fault of the row.
    async fn check(&self, resolver: &Resolver<'_>, row: &BatchRow) -> Result<Checked> {
        let (mut write, mut names) = (None, Vec::new());
        let step = async {
            row.error.clone().map_or(Ok(()), Err)?;
            let mut given = self.call.arguments.clone();
            given.values.extend(row.values.clone());
            given.fields.extend(row.fields.clone());
            let typed = check(self.operation, given, self.call.options.strip_unsafe)?;
            if self.operation.risk != Risk::Read {
                write = Some(Write::new(
                    self.run,
                    self.session,
                    self.call,
                    self.operation,
                    &typed,
                    Some(1),
                )?);
            }
            let mut resolved = typed.clone();
            names = resolver.resolve(self.operation, &mut resolved).await?;
            match &mut write {
                Some(write) => write.resolve(&resolved)?,
                None => drop(Prepared::new(
                    self.run,
                    &self.session.account.service,
                    self.operation,
                    &resolved,
                )?),
            }
            Ok::<_, Error>(Step::Send {
                typed: typed.into(),
                resolved: (!names.is_empty()).then(|| resolved.into()),
            })
        };
        let step = match step.await {
            Err(error) if error.subtype.error_type() == ErrorType::Validation => {
                Step::Invalid(error)
            }
            step => step?,
        };
        Ok(Checked { step, write, names })
    }
}
