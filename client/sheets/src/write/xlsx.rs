//! XLSX in which numbers add up, dates sort, and everything else stays text.

use std::fs::File;

use jiff::civil::Date;
use rust_xlsxwriter::{ExcelDateTime, Format, Workbook, Worksheet, XlsxError};
use unicode_width::UnicodeWidthStr;
use yuan_shared::files::scratch_failed;
use yuan_shared::{Error, Message, Result, Subtype, msg};

use super::Lines;
use super::flatten::{Cell, Columns};
use crate::cell::{self, EXACT_DIGITS};

/// A sheet's rows, less the one for headings.
const MOST_ROWS: u64 = 1_048_575;
const MOST_CHARACTERS: usize = 32_767;
/// Columns are sized to this many rows.
const MEASURED_ROWS: u32 = 200;

pub fn write_xlsx(rows: Lines, out: &mut File) -> Result<()> {
    let columns = Columns::of(rows)?;
    if columns.rows > MOST_ROWS {
        return Err(too_large(msg!(
            "sheet.xlsx_rows",
            rows = columns.rows,
            limit = MOST_ROWS
        )));
    }
    workbook(None, &columns.headings(), out, |sheet| {
        columns.each_row(rows, |cells| {
            sheet.row(
                cells
                    .into_iter()
                    .zip(columns.list.iter().map(|it| it.level > 0)),
            )
        })
    })
}

/// Writes a workbook of one sheet, whose rows `fill` adds.
pub fn workbook(
    name: Option<&str>,
    headings: &[&str],
    out: &mut File,
    fill: impl FnOnce(&mut Sheet) -> Result<()>,
) -> Result<()> {
    let mut book = Workbook::new();
    let worksheet = book.add_worksheet_with_constant_memory().map_err(failed)?;
    // Other programs allow names that Excel does not. Such a sheet keeps the default name.
    if let Some(name) = name {
        let _ = worksheet.set_name(name);
    }
    let heading = Format::new().set_bold().set_num_format("@");
    for (place, text) in (0..).zip(headings) {
        worksheet
            .write_string_with_format(0, place, *text, &heading)
            .map_err(failed)?;
    }
    let mut sheet = Sheet {
        worksheet,
        headings,
        last_row: 0,
        widths: headings.iter().map(|heading| heading.width() + 2).collect(),
        text: Format::new().set_num_format("@"),
        whole: Format::new().set_num_format("0"),
        money: Format::new().set_num_format("0.00"),
        date: Format::new().set_num_format("yyyy-mm-dd"),
    };
    fill(&mut sheet)?;
    sheet.finish().map_err(failed)?;
    book.save_to_writer(out).map_err(failed)
}

pub struct Sheet<'a> {
    worksheet: &'a mut Worksheet,
    headings: &'a [&'a str],
    last_row: u32,
    widths: Vec<usize>,
    text: Format,
    whole: Format,
    money: Format,
    date: Format,
}

impl Sheet<'_> {
    /// Each cell comes with whether it is untyped: read back, nothing but the cell will say that it is text.
    pub fn row<'c>(&mut self, cells: impl Iterator<Item = (Cell<'c>, bool)>) -> Result<()> {
        self.last_row += 1;
        for (place, (cell, untyped)) in (0..).zip(cells) {
            self.cell(place, &cell, untyped)
                .map_err(|cause| match cause {
                    XlsxError::MaxStringLengthExceeded => {
                        let (row, column) = (self.last_row + 1, self.headings[usize::from(place)]);
                        too_large(msg!(
                            "sheet.xlsx_cell",
                            row = row,
                            column = column,
                            limit = MOST_CHARACTERS
                        ))
                    }
                    cause => failed(cause),
                })?;
        }
        Ok(())
    }

    fn cell(&mut self, place: u16, cell: &Cell, untyped: bool) -> Result<(), XlsxError> {
        let (row, sheet) = (self.last_row, &mut *self.worksheet);
        let shown = match cell {
            Cell::Blank => return Ok(()),
            Cell::Bool(truth) => return sheet.write_boolean(row, place, *truth).map(drop),
            Cell::Json(text) => {
                sheet.write_string(row, place, *text)?;
                *text
            }
            Cell::Number(text) => {
                match exact_number(text) {
                    // Without a format, twelve digits are shown as 1.23457E+11.
                    Some(number) if !text.contains('.') => {
                        sheet.write_number_with_format(row, place, number, &self.whole)
                    }
                    Some(number) if amount(text).is_some() => {
                        sheet.write_number_with_format(row, place, number, &self.money)
                    }
                    Some(number) => sheet.write_number(row, place, number),
                    None => sheet.write_string(row, place, *text),
                }?;
                text
            }
            Cell::Text(text) => {
                match (date(text), amount(text)) {
                    (Some(date), _) => {
                        sheet.write_datetime_with_format(row, place, date, &self.date)
                    }
                    (_, Some(amount)) if !untyped => {
                        sheet.write_number_with_format(row, place, amount, &self.money)
                    }
                    _ => sheet.write_string_with_format(row, place, text.as_ref(), &self.text),
                }?;
                text
            }
        };
        if row <= MEASURED_ROWS {
            let width = &mut self.widths[usize::from(place)];
            *width = shown.width().max(*width);
        }
        Ok(())
    }

    fn finish(self) -> Result<(), XlsxError> {
        for (place, width) in (0..).zip(&self.widths) {
            self.worksheet
                .set_column_width(place, (width + 2).clamp(8, 60) as f64)?;
        }
        if let Some(last) = self.widths.len().checked_sub(1) {
            self.worksheet
                .set_freeze_panes(1, 0)?
                .autofilter(0, 0, self.last_row, last as u16)?;
        }
        Ok(())
    }
}

/// The number, if a spreadsheet would keep all its digits.
fn exact_number(text: &str) -> Option<f64> {
    let digits = text
        .trim_start_matches(['-', '0', '.'])
        .bytes()
        .filter(u8::is_ascii_digit)
        .count();
    if !cell::is_plain_number(text) || digits > EXACT_DIGITS || text.len() >= 24 {
        return None;
    }
    text.parse().ok()
}

/// Services send money as text such as `12.50`. Shown with two decimals, it reads back as the same text.
fn amount(text: &str) -> Option<f64> {
    let (_, cents) = text.rsplit_once('.')?;
    if cents.len() != 2 || text == "-0.00" {
        return None;
    }
    exact_number(text).filter(|amount| format!("{amount:.2}") == text)
}

fn date(text: &str) -> Option<ExcelDateTime> {
    let [_, _, _, _, b'-', _, _, b'-', _, _] = text.as_bytes() else {
        return None;
    };
    // Excel's calendar is wrong in 1900, and has nothing before it.
    let date = text
        .parse::<Date>()
        .ok()
        .filter(|date| date.year() > 1900)?;
    ExcelDateTime::from_ymd(date.year() as u16, date.month() as u8, date.day() as u8).ok()
}

fn too_large(message: Message) -> Error {
    Error::new(Subtype::TooLarge, message).hint(msg!("sheet.hint_narrow"))
}

fn failed(cause: XlsxError) -> Error {
    match cause {
        XlsxError::IoError(cause) | XlsxError::TempFileError(_, cause) => scratch_failed(cause),
        XlsxError::ZipError(cause) => scratch_failed(cause.into()),
        cause => Error::new(Subtype::TooLarge, msg!("sheet.xlsx_refused", cause = cause)),
    }
}
