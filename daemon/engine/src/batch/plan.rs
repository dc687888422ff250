//! Checking every row of a batch, and looking up its names, before any is sent.

use std::collections::HashMap;
use std::fs::File;
use std::io::{BufWriter, Write as _};

use futures_util::{StreamExt, stream};
use serde::Serialize;
use yuan_shared::attachment::Attachment;
use yuan_shared::backend::AuditOutcome;
use yuan_shared::call::BatchRow;
use yuan_shared::operation::Risk;
use yuan_shared::{Error, ErrorType, Result, files, json_text};

use super::rows::{lines, masked_cells, require_unmasked};
use crate::admit::Admitted;
use crate::lookup::{Name, Resolver};
use crate::request::check::check;
use crate::request::prepared::Prepared;
use crate::request::shown::ShownRequest;
use crate::run::Run;
use crate::stored::{PlannedRow, Step};
use crate::task::cancelled;
use crate::write::Write;

const SAMPLES: usize = 3;
const ROWS_CHECKED_AT_ONCE: usize = 16;

/// What planning found that the plan does not keep.
#[derive(Default)]
pub struct Findings {
    /// The first few requests.
    pub samples: Vec<Sample>,
    /// Rows that another login sent lately, which may or may not be this person's.
    pub duplicates: u64,
}

#[derive(Serialize)]
pub struct Sample {
    row: u64,
    request: ShownRequest,
    resolved: Vec<Name>,
}

/// A row that has been checked, but not yet told apart from others like it.
struct Checked<'a> {
    row: BatchRow,
    step: Step,
    write: Option<Write<'a>>,
    names: Vec<Name>,
}

/// Writes a [`PlannedRow`] for each row to `file`.
pub async fn plan(
    run: &Run,
    admitted: &Admitted,
    rows: &Attachment,
    file: &File,
) -> Result<Findings> {
    let resolver = Resolver::new(run, admitted);
    let mut checked_rows = stream::iter(lines(rows))
        .map(|row| check_row(run, admitted, &resolver, row))
        .buffered(ROWS_CHECKED_AT_ONCE)
        .boxed();
    let mut occurrences = HashMap::<u128, u64>::new();
    let mut findings = Findings::default();
    let mut file = BufWriter::new(file);
    while let Some(Checked {
        row,
        mut step,
        write,
        names,
    }) = checked_rows.next().await.transpose()?
    {
        if run.stop.is_cancelled() {
            return Err(cancelled());
        }
        let mut occurrence = row.occurrence.unwrap_or(1);
        if let Some(mut write) = write {
            let request =
                u128::from_str_radix(&write.fingerprint()[..32], 16).map_err(Error::bug)?;
            let seen = occurrences.entry(request).or_default();
            occurrence = occurrence.max(*seen + 1);
            *seen = occurrence;
            write.set_occurrence(occurrence);
            // An invalid row is asked about too: a name that no longer resolves may be one that this very row changed.
            match write.earlier().await? {
                Some(earlier) if earlier.is_own && earlier.outcome == AuditOutcome::Succeeded => {
                    step = Step::Skip(earlier.at)
                }
                _ if !matches!(step, Step::Send { .. }) => {}
                Some(earlier) if !earlier.is_own => findings.duplicates += 1,
                _ if findings.samples.len() < SAMPLES => findings.samples.push(Sample {
                    row: row.row,
                    request: write.shown(),
                    resolved: names,
                }),
                _ => {}
            }
        }
        let cells = masked_cells(&admitted.operation, &row);
        json_text::write_line(
            &mut file,
            &PlannedRow {
                row: row.row,
                cells,
                occurrence,
                step,
            },
        )?;
    }
    file.flush().map_err(files::scratch_failed)?;
    Ok(findings)
}

/// Fails only for what is no fault of the row.
async fn check_row<'a>(
    run: &'a Run,
    admitted: &'a Admitted,
    resolver: &Resolver<'_>,
    row: Result<BatchRow>,
) -> Result<Checked<'a>> {
    let Admitted {
        call, operation, ..
    } = admitted;
    let row = row?;
    let mut write = None;
    let mut names = Vec::new();
    let checking = async {
        if let Some(error) = &row.error {
            return Err(error.clone());
        }
        require_unmasked(operation, &row)?;
        let mut given = call.arguments.clone();
        given.values.extend(row.values.clone());
        given.fields.extend(row.fields.clone());
        let typed = check(operation, given, call.options.strip_unsafe)?;
        if operation.risk != Risk::Read {
            write = Some(Write::new(run, admitted, &typed)?);
        }
        let resolved = resolver.resolve(&typed).await?;
        names = resolved.names;
        match &mut write {
            Some(write) => write.resolve(&resolved.arguments)?,
            None => drop(Prepared::new(
                &call.account.service,
                operation,
                &resolved.arguments,
                &run.attachments,
            )?),
        }
        let resolved =
            (resolved.arguments.values != typed.values).then(|| resolved.arguments.into());
        Ok(Step::Send {
            typed: typed.into(),
            resolved,
        })
    };
    let step = match checking.await {
        Err(error) if error.subtype.error_type() == ErrorType::Validation => Step::Invalid(error),
        step => step?,
    };
    Ok(Checked {
        row,
        step,
        write,
        names,
    })
}
