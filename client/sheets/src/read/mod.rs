//! A batch file as rows of values. The file is gone through twice: once to learn its columns and its way of writing
//! dates and numbers, and once for the rows.

mod check;
mod convert;
mod date;
mod delimited;
mod fault;
mod grid;
mod header;
mod json_lines;
mod matching;
mod number;
mod open;
mod reading;
mod reference;
mod survey;
mod vocabulary;
mod workbook;

use std::io::Read;
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};

use serde_json::{Map, Value};
use yuan_shared::call::BatchRow;
use yuan_shared::{Result, limits, msg};

use self::convert::Converter;
use self::grid::{FilledCell, Row, invalid};
use self::header::Heading;
use self::matching::{Column, Role};
use self::open::Content;
pub use self::reading::Reading;
use self::survey::Survey;
use crate::source::{Form, Source};

/// Gives `each` every row of a CSV, TSV, XLSX or JSON Lines file. A fault of
/// the whole file is found before the first row is given; a fault of one cell is in its row's `error`.
pub fn read(
    path: &Path,
    how: &Reading,
    each: &mut dyn FnMut(BatchRow) -> Result<()>,
) -> Result<Source> {
    let path = absolute(path)?;
    read_content(&open::load(&path, how)?, &path, how, each)
}

/// As [`read`], for JSON Lines that come from no file.
pub fn read_piped(
    input: impl Read,
    how: &Reading,
    each: &mut dyn FnMut(BatchRow) -> Result<()>,
) -> Result<Source> {
    let name = Path::new("stdin");
    read_content(
        &open::load_piped(name, input, how)?,
        &absolute(name)?,
        how,
        each,
    )
}

fn absolute(path: &Path) -> Result<PathBuf> {
    std::path::absolute(path).map_err(|cause| open::unreadable(path, cause))
}

fn read_content(
    content: &Content,
    path: &Path,
    how: &Reading,
    each: &mut dyn FnMut(BatchRow) -> Result<()>,
) -> Result<Source> {
    let open::Opened {
        mut grid,
        header,
        form,
        mut notices,
    } = content.open(path, how)?;
    let mut columns = matching::bind(&header.headings, how)?;
    let mut survey = Survey::of(&mut *grid, &header, &columns, &form)?;
    if !survey.unheaded.is_empty() {
        let mut headings = header.headings.clone();
        headings.extend(survey.unheaded.iter().copied().map(Heading::by_letter));
        headings.sort_by_key(|heading| heading.place);
        columns = matching::bind(&headings, how)?;
    }
    notices.extend(check::check(&columns, how)?);
    if !survey.unheaded.is_empty() {
        // The first survey did not know what these columns are for.
        survey = Survey::of(&mut *grid, &header, &columns, &form)?;
    }
    notices.extend(survey.notices());
    if survey.rows == 0 {
        return Err(invalid(msg!("sheet.no_rows")));
    }

    let kept: Vec<&Column> = columns.iter().filter(|column| !column.is_added()).collect();
    let is_json = matches!(form, Form::JsonLines { .. });
    let converter = Converter::new(&survey, reference::digits_by_place(&columns, how), is_json);
    // A row that was added to a file of failed rows, or whose cell was cleared, is the first of its kind.
    let occurrence = matching::are_of_failed_rows(&columns).then_some(1);
    grid.scan(&mut |row| {
        if row.number > header.row && !survey.skips(&row, &columns) {
            let mut batch = BatchRow {
                row: row.number,
                occurrence,
                ..BatchRow::default()
            };
            for cell in &row.cells {
                if let Some(column) = matching::at(&columns, cell.place) {
                    converter.add(column, &cell.value, &mut batch);
                }
            }
            if let Err(error) = batch.values.values().try_for_each(limits::check_nesting) {
                batch.values.clear();
                batch.error = Some(error);
            }
            batch.cells = as_read(row, &kept, is_json);
            each(batch)?;
        }
        Ok(ControlFlow::Continue(()))
    })?;

    let filled = kept.iter().filter_map(|column| match &column.role {
        Role::Fills(target) => Some((target.field(), column.name.clone())),
        _ => None,
    });
    let headings = kept.iter().map(|column| column.name.clone()).collect();
    Ok(Source {
        path: path.to_owned(),
        headings,
        notices,
        columns: filled.collect(),
        form,
    })
}

/// The row for a file of failed rows: a cell for each of the `kept` columns, or in JSON one object.
fn as_read(row: Row, kept: &[&Column], is_json: bool) -> Vec<Value> {
    let filled = row
        .cells
        .into_iter()
        .filter_map(|FilledCell { place, value }| {
            let at = kept
                .binary_search_by_key(&place, |column| column.place)
                .ok()?;
            Some((at, value))
        });
    if is_json {
        let object: Map<_, _> = filled
            .map(|(at, value)| (kept[at].name.clone(), value))
            .collect();
        return vec![object.into()];
    }
    let mut cells = vec![Value::Null; kept.len()];
    for (at, value) in filled {
        cells[at] = value;
    }
    cells
}
