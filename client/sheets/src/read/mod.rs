//! A batch file as rows of values. The file is gone through twice: once to learn its columns and its way of writing
//! dates and numbers, and once for the rows.

mod convert;
mod date;
mod delimited;
mod grid;
mod header;
mod json_lines;
mod matching;
mod number;
mod open;
mod survey;
mod workbook;

use std::ops::ControlFlow;
use std::path::Path;

use serde_json::Value;
use yuan_shared::call::BatchRow;
use yuan_shared::operation::Operation;
use yuan_shared::{Error, Result, Subtype, limits, msg};

use self::convert::Converter;
use self::matching::{Column, Role};
use self::survey::Survey;
use crate::source::{Form, Source};

/// How to read a batch file.
pub struct Reading<'a> {
    pub operation: &'a Operation,
    pub sheet: Option<&'a str>,
    pub encoding: Option<&'a str>,
    /// Columns, each with the flag it fills.
    pub map: &'a [(String, String)],
    pub ignore: &'a [String],
    /// The flags set on the command line for every row.
    pub given: &'a [String],
    /// The fields of the operation's result. An export has them, though some cannot be set.
    pub reported: &'a [String],
}

/// Gives `each` every row of a CSV, TSV, XLSX or JSON Lines file. A fault of the whole file is found before the
/// first row is given; a fault of one cell is in its row's `error`.
pub fn read(
    path: &Path,
    how: &Reading,
    each: &mut dyn FnMut(BatchRow) -> Result<()>,
) -> Result<Source> {
    let path = std::path::absolute(path).map_err(|cause| open::unreadable(path, cause))?;
    let content = open::load(&path, how)?;
    let open::Opened {
        mut grid,
        header,
        form,
        mut notices,
    } = content.open(&path, how)?;
    let mut columns = matching::bind(&header.names, how)?;
    let mut survey = Survey::of(&mut *grid, &header, &columns, &form)?;
    if !survey.unheaded.is_empty() {
        let mut names = header.names.clone();
        names.extend(
            survey
                .unheaded
                .iter()
                .map(|&place| (place, header::unnamed(place))),
        );
        names.sort();
        columns = matching::bind(&names, how)?;
    }
    notices.extend(matching::check(&columns, how)?);
    if !survey.unheaded.is_empty() {
        // The first survey did not know what these columns are for.
        survey = Survey::of(&mut *grid, &header, &columns, &form)?;
    }
    notices.extend(survey.notices());
    if survey.rows == 0 {
        return Err(Error::new(Subtype::InvalidFile, msg!("sheet.no_rows")));
    }

    let kept: Vec<&Column> = columns.iter().filter(|column| !column.is_added()).collect();
    let is_json = matches!(form, Form::JsonLines { .. });
    let converter = Converter::new(&survey, is_json);
    grid.scan(&mut |row| {
        if row.number > header.row && !survey.skips(&row, &columns) {
            let mut batch = BatchRow {
                row: row.number,
                ..BatchRow::default()
            };
            let mut cells = vec![Value::Null; if is_json { 0 } else { kept.len() }];
            let mut object = serde_json::Map::new();
            for (place, value) in row.cells {
                matching::at(&columns, place)
                    .into_iter()
                    .for_each(|column| converter.add(column, &value, &mut batch));
                match kept.binary_search_by_key(&place, |column| column.place) {
                    Ok(at) if is_json => drop(object.insert(kept[at].name.clone(), value)),
                    Ok(at) => cells[at] = value,
                    Err(_) => {}
                }
            }
            if let Err(error) = batch.values.values().try_for_each(limits::check_nesting) {
                (batch.values, batch.error) = (Default::default(), Some(error));
            }
            batch.cells = if is_json { vec![object.into()] } else { cells };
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
        path: path.clone(),
        headings,
        notices,
        columns: filled.collect(),
        form,
    })
}
