//! A plan's changes as a table. A reviewer must see all of each value, so text is wrapped and never cut.

use std::io::Write;

use serde_json::Value;
use textwrap::core::display_width;
use yuan_shared::field_path::plain_text;
use yuan_shared::{Result, key, msg, unsafe_text};

use super::changes::Row;
use super::json::put;
use crate::words::Words;

const HEADINGS: [&str; 6] = [
    key!("preview.step"),
    key!("preview.record"),
    key!("preview.field"),
    key!("preview.before"),
    key!("preview.after"),
    key!("preview.undoable"),
];
const GAP: &str = "  ";
/// A column is not narrowed below this to fit the terminal.
const NARROWEST: usize = 8;
/// Nor is it widened beyond this, where there is no terminal.
const WIDEST: usize = 60;

type Cells = [String; HEADINGS.len()];
/// Gives each row in turn. It is called twice, to measure and to print, so that no row is held in memory.
pub type Rows<'a> = &'a dyn Fn(&mut dyn FnMut(&Row) -> Result<()>) -> Result<()>;

pub fn write(out: &mut dyn Write, rows: Rows, width: Option<u16>, words: Words) -> Result<()> {
    let headings = HEADINGS.map(|key| words.get(key).to_owned());
    let mut table = Table {
        widths: headings.each_ref().map(|heading| display_width(heading)),
    };
    rows(&mut |row| {
        table.widen(&cells(row, true, words));
        Ok(())
    })?;
    if let Some(width) = width {
        table.fit(width.into());
    }
    table.write(out, &headings)?;
    table.write(out, &table.widths.map(|width| "-".repeat(width)))?;
    let (mut command, mut step) = (None, None);
    rows(&mut |row| {
        let subject = &row.subject;
        if command.as_ref() != Some(&subject.command) {
            put(out, format!("{}\n", safe(&subject.command)).as_bytes())?;
            command = Some(subject.command.clone());
        }
        let starts_step = step.replace(subject.step) != Some(subject.step);
        let mut cells = cells(row, starts_step, words);
        if starts_step && let Some(outcome) = outcome(row, words) {
            table.write_remark(out, &cells, &outcome, width)?;
            if row.change.field.is_none() {
                return Ok(());
            }
            let [number, record, ..] = &mut cells;
            number.clear();
            record.clear();
        }
        table.write(out, &cells)
    })
}

/// What is true of the whole step is said only where the row `starts_step`.
fn cells(row: &Row, starts_step: bool, words: Words) -> Cells {
    let Row {
        subject,
        change,
        state,
    } = row;
    let mut cells = Cells::default();
    let [step, record, field, before, after, undoable] = &mut cells;
    if starts_step {
        *step = subject.step.to_string();
        *record = match (&subject.record, subject.row) {
            (Value::Null, Some(row)) => words.say(&msg!("preview.row", row = row)),
            (Value::Null, None) => String::new(),
            (name, _) => plain_text(name),
        };
        let answer = if state.undoable {
            key!("preview.yes")
        } else {
            key!("preview.no")
        };
        *undoable = words.get(answer).into();
    }
    if let Some(name) = &change.field {
        field.clone_from(name);
        *before = match &change.before {
            Value::Null if !state.checked => "?".into(),
            value => shown(value, words),
        };
        *after = shown(&change.after, words);
    }
    cells.map(|cell| safe(&cell))
}

/// Text is quoted where spaces at its ends, or its being empty, would not show.
fn shown(value: &Value, words: Words) -> String {
    match value {
        Value::Null => words.get(key!("preview.none")).into(),
        Value::String(text) if text.is_empty() || text.trim() != text => value.to_string(),
        _ => plain_text(value),
    }
}

/// What became of a step that is no longer merely planned.
fn outcome(row: &Row, words: Words) -> Option<String> {
    let state = &row.state;
    if state.status == "planned" && state.reason.is_none() {
        return None;
    }
    let mut parts = vec![state.status.clone()];
    parts.extend(state.reason.clone().or_else(|| state.error.clone()));
    let text = parts.join(": ");
    Some(safe(&match row.subject.row {
        Some(number) if state.error.is_some() && !row.subject.record.is_null() => {
            format!(
                "[{text} ({})]",
                words.say(&msg!("preview.row", row = number))
            )
        }
        _ => format!("[{text}]"),
    }))
}

fn safe(text: &str) -> String {
    unsafe_text::strip(text, &mut 0)
        .replace('\r', "")
        .replace('\t', " ")
}

struct Table {
    widths: [usize; HEADINGS.len()],
}

impl Table {
    fn widen(&mut self, cells: &Cells) {
        for (width, cell) in self.widths.iter_mut().zip(cells) {
            let longest = cell.lines().map(display_width).max().unwrap_or(0);
            *width = longest.min(WIDEST).max(*width);
        }
    }

    /// Narrows the widest columns until the table fits.
    fn fit(&mut self, available: usize) {
        let gaps = GAP.len() * (self.widths.len() - 1);
        let fits = |cap: &usize| {
            let widths = self.widths.iter().map(|width| width.min(cap));
            widths.sum::<usize>() + gaps <= available
        };
        let cap = (NARROWEST..=WIDEST).rev().find(fits).unwrap_or(NARROWEST);
        self.widths = self.widths.map(|width| width.min(cap));
    }

    fn write(&self, out: &mut dyn Write, cells: &Cells) -> Result<()> {
        write_wrapped(out, cells, &self.widths)
    }

    /// The step's number and record, with `remark` across the other columns.
    fn write_remark(
        &self,
        out: &mut dyn Write,
        cells: &Cells,
        remark: &str,
        available: Option<u16>,
    ) -> Result<()> {
        let ([step, record, ..], [step_width, record_width, ..]) = (cells, self.widths);
        let used = step_width + record_width + 2 * GAP.len();
        let rest = available.map_or(2 * WIDEST, |width| usize::from(width).saturating_sub(used));
        write_wrapped(
            out,
            &[step.clone(), record.clone(), remark.into()],
            &[step_width, record_width, rest.max(NARROWEST)],
        )
    }
}

fn write_wrapped(out: &mut dyn Write, cells: &[String], widths: &[usize]) -> Result<()> {
    let wrapped = cells.iter().zip(widths);
    let wrapped: Vec<_> = wrapped
        .map(|(cell, width)| textwrap::wrap(cell, *width))
        .collect();
    for number in 0..wrapped.iter().map(Vec::len).max().unwrap_or(0) {
        let mut line = String::new();
        for (lines, width) in wrapped.iter().zip(widths) {
            let text = lines.get(number).map_or("", AsRef::as_ref);
            line += text;
            line += &" ".repeat(width.saturating_sub(display_width(text)));
            line += GAP;
        }
        put(out, format!("{}\n", line.trim_end()).as_bytes())?;
    }
    Ok(())
}
