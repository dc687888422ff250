//! XLSX, read cell by cell.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::fmt::Display;
use std::io::{self, Cursor, Read};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::Path;

use calamine::{DataRef, ExcelDateTime, Reader, SheetType, SheetVisible, Xlsx};
use serde_json::Value;
use yuan_shared::{Result, limits, msg};

use super::grid::{FilledCell, Grid, Row, Visit, check_place, invalid, too_big};
use crate::cell::{self, EXACT_DIGITS};

pub struct Workbook<'a> {
    path: &'a Path,
    book: Xlsx<Cursor<&'a [u8]>>,
    sheet: String,
    /// For the first cell of each merge that spans rows, the last of those rows.
    merges: HashMap<(u32, u32), u32>,
    /// The formulas with no saved result, which would pass for blank cells.
    uncalculated: HashSet<(u32, u32)>,
}

impl<'a> Workbook<'a> {
    pub fn new(path: &'a Path, bytes: &'a [u8]) -> Result<Self> {
        check_unpacked_size(path, bytes)?;
        Ok(Self {
            path,
            book: guarded(path, || Xlsx::new(Cursor::new(bytes)))?,
            sheet: String::new(),
            merges: HashMap::new(),
            uncalculated: HashSet::new(),
        })
    }

    pub fn names(&self, only_visible: bool) -> Vec<String> {
        let sheets = self
            .book
            .sheets_metadata()
            .iter()
            .filter(|sheet| sheet.typ == SheetType::WorkSheet);
        sheets
            .filter(|it| !only_visible || it.visible == SheetVisible::Visible)
            .map(|it| it.name.clone())
            .collect()
    }

    pub fn select(&mut self, sheet: &str) -> Result<()> {
        if self.sheet != sheet {
            let merges = guarded(self.path, || self.book.merge_cells_by_sheet_name(sheet))?;
            self.merges.clear();
            for merge in merges {
                let ((first_row, _), (last_row, _)) = (merge.start, merge.end);
                if last_row > first_row {
                    self.merges.insert(merge.start, last_row);
                }
            }
            self.sheet = sheet.to_owned();
            self.uncalculated.clear();
            let mut reader = guarded(self.path, || self.book.worksheet_cells_reader(sheet))?;
            while let Some(cell) = guarded(self.path, || reader.next_cell_with_formula_metadata())?
            {
                if cell.formula.is_some() && cell.value == DataRef::Empty {
                    self.uncalculated.insert(cell.pos);
                }
            }
        }
        Ok(())
    }
}

impl Grid for Workbook<'_> {
    fn scan(&mut self, visit: Visit) -> Result<()> {
        let mut reader = guarded(self.path, || self.book.worksheet_cells_reader(&self.sheet))?;
        let formats = reader.styles().iter().map(|style| {
            style
                .number_format
                .as_ref()
                .map(|it| it.format_code.clone())
        });
        let formats: Vec<String> = formats.map(Option::unwrap_or_default).collect();
        let (mut current, mut cells, mut size) = (0, BTreeMap::<usize, Value>::new(), 0);
        let mut merged = BTreeMap::<usize, (u32, Value)>::new();
        loop {
            let next = guarded(self.path, || reader.next_cell_with_style_id())?;
            let position = next.as_ref().map(|(cell, _)| cell.get_position());
            let row_has_ended = position.is_none_or(|(row, _)| row != current);
            if row_has_ended && !cells.is_empty() {
                merged.retain(|_, (last, _)| *last >= current);
                for (&place, (_, value)) in &merged {
                    cells.entry(place).or_insert_with(|| value.clone());
                }
                // A few bytes of the file can repeat a long text in every row.
                size += cells
                    .values()
                    .map(|value| value.as_str().map_or(1, str::len) as u64)
                    .sum::<u64>();
                if size > limits::BATCH_BYTES {
                    return Err(too_big());
                }
                let cells = std::mem::take(&mut cells)
                    .into_iter()
                    .map(|(place, value)| FilledCell { place, value })
                    .collect();
                let number = u64::from(current) + 1;
                if visit(Row { number, cells })?.is_break() {
                    return Ok(());
                }
            }
            let Some((cell, style)) = next else {
                return Ok(());
            };
            let (row, column) = cell.get_position();
            if row < std::mem::replace(&mut current, row) {
                return Err(invalid(msg!(
                    "sheet.rows_out_of_order",
                    row = u64::from(row) + 1
                )));
            }
            let format = formats.get(style).map_or("", String::as_str);
            let mut value = value_of(cell.get_value(), format);
            if value.is_none() && self.uncalculated.contains(&(row, column)) {
                value = Some(cell::UNCALCULATED.into());
            }
            if let Some(value) = value {
                check_place(column as usize)?;
                if let Some(&last) = self.merges.get(&(row, column)) {
                    merged.insert(column as usize, (last, value.clone()));
                }
                cells.insert(column as usize, value);
            }
        }
    }
}

/// Makes a call into the libraries that read a workbook. They meet some damage with a panic in place of an error.
fn guarded<T, E: Display>(path: &Path, call: impl FnOnce() -> Result<T, E>) -> Result<T> {
    match catch_unwind(AssertUnwindSafe(call)) {
        Ok(read) => read
            .map_err(|cause| invalid(msg!("sheet.damaged", path = path.display(), cause = cause))),
        Err(_) => Err(invalid(msg!("sheet.malformed", path = path.display()))),
    }
}

/// The sizes that an archive states can be false, so its parts are also unpacked and counted.
fn check_unpacked_size(path: &Path, bytes: &[u8]) -> Result<()> {
    let mut archive = guarded(path, || zip::ZipArchive::new(Cursor::new(bytes)))?;
    if archive
        .decompressed_size()
        .is_some_and(|size| size > limits::BATCH_BYTES.into())
    {
        return Err(too_big());
    }
    let mut left = limits::BATCH_BYTES;
    for index in 0..archive.len() {
        let size = guarded(path, || {
            io::copy(
                &mut archive.by_index(index)?.take(left + 1),
                &mut io::sink(),
            )
        })?;
        left = left.checked_sub(size).ok_or_else(too_big)?;
    }
    Ok(())
}

/// A cell as CSV would hold it, except that numbers and truth values keep their type.
fn value_of(data: &DataRef, format: &str) -> Option<Value> {
    let text = |text: &str| match format {
        _ if text.trim().is_empty() => None,
        "@" => Some(cell::exact(text).into()),
        _ => Some(text.into()),
    };
    match data {
        DataRef::Empty => None,
        DataRef::String(own) => text(own),
        DataRef::SharedString(shared) => text(shared),
        DataRef::Bool(truth) => Some((*truth).into()),
        DataRef::Int(whole) => Some((*whole).into()),
        DataRef::Float(float) => Some(number(*float, format)),
        DataRef::DateTime(moment) => Some(date_or_time(moment).into()),
        DataRef::DateTimeIso(iso) => {
            Some(iso.trim_end_matches("T00:00:00").replace('T', " ").into())
        }
        DataRef::DurationIso(iso) => Some(iso.as_str().into()),
        DataRef::Error(error) if cell::is_formula_error(&error.to_string()) => {
            Some(error.to_string().into())
        }
        DataRef::Error(_) => Some("#VALUE!".into()),
    }
}

fn number(float: f64, format: &str) -> Value {
    // Digits past these are the noise of binary fractions, or were lost when the number was typed.
    let rounded: f64 = format!("{float:.*e}", EXACT_DIGITS - 1)
        .parse()
        .unwrap_or(float);
    if !rounded.is_finite() {
        return "#NUM!".into();
    }
    if rounded.abs() >= 1e15 {
        return format!("{rounded:E}").replace('E', "E+").into();
    }
    // Whether 5% is 5 or 0.05 is the service's choice, so it stays as it is shown, as it would in CSV.
    if format.contains('%') && !format.contains("\"%\"") && !format.contains("\\%") {
        return format!(
            "{}%",
            yuan_shared::field_path::plain_text(&number(float * 100.0, ""))
        )
        .into();
    }
    let mut text = rounded.to_string();
    if format == "0.00"
        && text
            .split_once('.')
            .is_none_or(|(_, decimals)| decimals.len() < 2)
    {
        text = format!("{rounded:.2}");
    }
    // The format 00000 is how a sheet shows 42 as 00042.
    if format.len() > text.len()
        && format.bytes().all(|byte| byte == b'0')
        && yuan_shared::is_digits(&text)
    {
        return ("0".repeat(format.len() - text.len()) + &text).into();
    }
    text.parse().map_or(Value::String(text), Value::Number)
}

fn date_or_time(moment: &ExcelDateTime) -> String {
    const LAST_DAY: f64 = 2_958_465.0;
    let days = moment.as_f64();
    if !(0.0..=LAST_DAY).contains(&days) {
        return "#NUM!".into();
    }
    if moment.is_duration() || days < 1.0 {
        let seconds = (days * 86_400.0).round() as u64;
        return format!(
            "{:02}:{:02}:{:02}",
            seconds / 3600,
            seconds / 60 % 60,
            seconds % 60
        );
    }
    let (year, month, day, hour, minute, second, millisecond) = moment.to_ymd_hms_milli();
    let date = format!("{year:04}-{month:02}-{day:02}");
    match (hour, minute, second, millisecond) {
        (0, 0, 0, 0) => date,
        (.., 0) => format!("{date} {hour:02}:{minute:02}:{second:02}"),
        _ => format!("{date} {hour:02}:{minute:02}:{second:02}.{millisecond:03}"),
    }
}
