//! What must be known of a whole file before any of its rows can be read.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::ControlFlow;

use serde_json::Value;
use yuan_shared::operation::Kind;
use yuan_shared::{Message, Result, limits, msg};

use super::date::DateOrders;
use super::grid::{Grid, Row, too_big, too_long};
use super::header::{Header, excerpt};
use super::matching::{self, Column, Role};
use super::number::{self, DecimalMarks};
use super::vocabulary::Target;
use crate::cell::{self, Text};
use crate::heading::loose;
use crate::source::Form;

/// These never name a record, so they mark a sum wherever they stand.
const SUMS: [&str; 7] = ["合计", "总计", "小计", "总合计", "合計", "總計", "小計"];
/// These could, so they mark a sum only at the end.
const FINAL_SUMS: [&str; 5] = ["total", "totals", "grandtotal", "subtotal", "sum"];
/// With a colon after them, these start the lines under a printed list.
const FOOTNOTES: [&str; 11] = [
    "注",
    "备注",
    "说明",
    "制表",
    "制表人",
    "填表人",
    "审核",
    "审核人",
    "note",
    "notes",
    "source",
];
const LONGEST_FOOTNOTE: usize = 1000;
const MOST_NOTICES: usize = 5;

#[derive(Default)]
pub struct Survey {
    pub rows: usize,
    /// The places of columns that have values and no heading.
    pub unheaded: BTreeSet<usize>,
    pub dates: DateOrders,
    pub numbers: DecimalMarks,
    /// The rows that are not records, each with its first words.
    skipped: BTreeMap<u64, String>,
    /// How many rows have values in ignored columns only.
    ignored_rows: usize,
}

impl Survey {
    pub fn of(
        grid: &mut dyn Grid,
        header: &Header,
        columns: &[Column],
        form: &Form,
    ) -> Result<Self> {
        let mut survey = Self::default();
        survey.numbers.semicolons = *form == Form::Delimited { delimiter: b';' };
        let (is_sheet, mut closing) = (!matches!(form, Form::JsonLines { .. }), Vec::new());
        grid.scan(&mut |row| {
            if row.number <= header.row {
                return Ok(ControlFlow::Continue(()));
            }
            if is_sheet && (header.is_repeated_by(&row) || is_sum(&row, &SUMS)) {
                survey.skipped.insert(row.number, excerpt(&row));
            } else if only_ignored(&row, columns) {
                survey.ignored_rows += 1;
            } else {
                if is_sheet
                    && survey.rows > 0
                    && columns.len() > 1
                    && (is_sum(&row, &FINAL_SUMS) || is_footnote(&row))
                {
                    closing.push((row.number, excerpt(&row)));
                } else {
                    closing.clear();
                }
                survey.rows += 1;
                survey.learn(&row, columns);
            }
            if survey.rows - closing.len().min(1) > limits::BATCH_ROWS
                || survey.skipped.len() > limits::BATCH_ROWS
            {
                return Err(too_long());
            }
            // As CSV, each cell would take a byte at least.
            if is_sheet
                && (survey.rows * (columns.len() + survey.unheaded.len())) as u64
                    > limits::BATCH_BYTES
            {
                return Err(too_big());
            }
            Ok(ControlFlow::Continue(()))
        })?;
        survey.rows -= closing.len();
        survey.skipped.extend(closing);
        Ok(survey)
    }

    fn learn(&mut self, row: &Row, columns: &[Column]) {
        for cell in &row.cells {
            let Some(column) = matching::at(columns, cell.place) else {
                self.unheaded.insert(cell.place);
                continue;
            };
            if let Role::Fills(Target { input, .. }) = &column.role
                && let Some(text) = cell.value.as_str()
                && !input.list
            {
                let text = Text::of(text).as_str();
                match input.kind {
                    Kind::Date | Kind::DateTime => self.dates.learn(text),
                    Kind::Integer | Kind::Number | Kind::Decimal if input.lookup.is_none() => {
                        self.numbers.learn(text)
                    }
                    _ => {}
                }
            }
        }
    }

    pub fn skips(&self, row: &Row, columns: &[Column]) -> bool {
        self.skipped.contains_key(&row.number) || only_ignored(row, columns)
    }

    pub fn notices(&self) -> Vec<Message> {
        let mut notices: Vec<_> = self
            .skipped
            .iter()
            .take(MOST_NOTICES)
            .map(|(row, text)| msg!("sheet.row_skipped", row = row, text = text))
            .collect();
        if self.skipped.len() > MOST_NOTICES {
            notices.push(msg!(
                "sheet.more_skipped",
                count = self.skipped.len() - MOST_NOTICES
            ));
        }
        if self.ignored_rows > 0 {
            notices.push(msg!("sheet.hollow_rows", count = self.ignored_rows));
        }
        notices
    }
}

/// Whether the row has nothing to send, like the numbered but unused rows of a template.
fn only_ignored(row: &Row, columns: &[Column]) -> bool {
    let is_ignored = |column: &Column| {
        matches!(column.role, Role::Ignored) || column.is_read_only() || column.is_added()
    };
    row.cells
        .iter()
        .all(|cell| matching::at(columns, cell.place).is_some_and(is_ignored))
}

/// Whether the row starts with one of `labels` and holds nothing else but figures.
fn is_sum(row: &Row, labels: &[&str]) -> bool {
    let Some(label) = row
        .cells
        .first()
        .and_then(|cell| cell.value.as_str())
        .filter(|it| it.len() < 40)
    else {
        return false;
    };
    let is_figure = |text: &str| {
        let words = text
            .chars()
            .filter(|c| c.is_alphabetic() && !"共计元台件个项条套".contains(*c));
        words.count() == 0 || number::is_number(text) || cell::is_formula_error(text)
    };
    !label.starts_with(|c: char| c.is_ascii_digit())
        && labels.contains(&loose(label).split('(').next().unwrap_or_default())
        && row.cells[1..]
            .iter()
            .all(|cell| cell.value.as_str().is_none_or(is_figure))
}

/// Whether the row is a note such as `制表人：张三`, or the fence that closes text copied from Markdown.
fn is_footnote(row: &Row) -> bool {
    let mut leads = row.cells.iter().map(|cell| lead(&cell.value));
    let is_note = leads
        .next()
        .flatten()
        .is_some_and(|lead| FOOTNOTES.contains(&loose(lead).as_str()));
    (is_note && leads.all(|lead| lead.is_some()))
        || matches!(row.cells.as_slice(), [only] if only.value == "```")
}

/// What a short text has before its colon.
fn lead(value: &Value) -> Option<&str> {
    let text = value
        .as_str()
        .filter(|text| text.len() < LONGEST_FOOTNOTE)?;
    let (lead, _) = text.split_once([':', '：'])?;
    Some(lead)
}
