//! What must be known of a whole file before any of its rows can be read.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::ControlFlow;

use yuan_shared::operation::Kind;
use yuan_shared::{Message, Result, limits, msg};

use super::grid::{Grid, Row, too_big, too_long};
use super::header::{Header, excerpt};
use super::matching::{self, Column, Role};
use super::{date, number};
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
    pub dates: date::Habit,
    pub numbers: number::Habit,
    /// The rows that are not records, each with its first words.
    skipped: BTreeMap<u64, String>,
    /// How many rows have values in ignored columns only.
    hollow: usize,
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
                survey.hollow += 1;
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
        for (place, value) in &row.cells {
            match (
                matching::at(columns, *place).map(|column| &column.role),
                value.as_str(),
            ) {
                (None, _) => drop(self.unheaded.insert(*place)),
                (Some(Role::Fills(target)), Some(text)) if !target.input.list => {
                    match target.input.kind {
                        Kind::Date | Kind::DateTime => self.dates.learn(Text::of(text).as_str()),
                        Kind::Integer | Kind::Number | Kind::Decimal
                            if target.input.lookup.is_none() =>
                        {
                            self.numbers.learn(Text::of(text).as_str());
                        }
                        _ => {}
                    }
                }
                _ => {}
            }
        }
    }

    pub fn skips(&self, row: &Row, columns: &[Column]) -> bool {
        self.skipped.contains_key(&row.number) || only_ignored(row, columns)
    }

    pub fn notices(&self) -> Vec<Message> {
        let named = self
            .skipped
            .iter()
            .take(MOST_NOTICES)
            .map(|(row, text)| msg!("sheet.row_skipped", row = row, text = text));
        let more = self.skipped.len().saturating_sub(MOST_NOTICES);
        let hollow = (self.hollow > 0).then(|| msg!("sheet.hollow_rows", count = self.hollow));
        named
            .chain((more > 0).then(|| msg!("sheet.more_skipped", count = more)))
            .chain(hollow)
            .collect()
    }
}

/// Whether the row has nothing to send, like the numbered but unused rows of a template.
fn only_ignored(row: &Row, columns: &[Column]) -> bool {
    let is_ignored = |column: &Column| {
        matches!(column.role, Role::Ignored | Role::ReadOnly) || column.is_added()
    };
    row.cells
        .iter()
        .all(|(place, _)| matching::at(columns, *place).is_some_and(is_ignored))
}

/// Whether the row starts with one of `labels` and holds nothing else but figures.
fn is_sum(row: &Row, labels: &[&str]) -> bool {
    let Some(label) = row
        .cells
        .first()
        .and_then(|(_, value)| value.as_str())
        .filter(|it| it.len() < 40)
    else {
        return false;
    };
    let is_figure = |text: &str| {
        let words = text
            .chars()
            .filter(|c| c.is_alphabetic() && !"共计元台件个项条套".contains(*c));
        words.count() == 0 || number::is_number(text) || cell::is_fault(text)
    };
    !label.starts_with(|c: char| c.is_ascii_digit())
        && labels.contains(&loose(label).split('(').next().unwrap_or_default())
        && row.cells[1..]
            .iter()
            .all(|(_, value)| value.as_str().is_none_or(is_figure))
}

/// Whether the row is a note such as `制表人：张三`, or the fence that closes text copied from Markdown.
fn is_footnote(row: &Row) -> bool {
    let mut leads = row.cells.iter().map(|(_, value)| {
        Some(
            value
                .as_str()
                .filter(|text| text.len() < LONGEST_FOOTNOTE)?
                .split_once([':', '：'])?
                .0,
        )
    });
    let is_note = leads
        .next()
        .flatten()
        .is_some_and(|lead| FOOTNOTES.contains(&loose(lead).as_str()));
    (is_note && leads.all(|lead| lead.is_some()))
        || matches!(row.cells.as_slice(), [(_, only)] if only == "```")
}
