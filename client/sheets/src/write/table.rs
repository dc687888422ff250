//! Aligned text for a terminal. Rows are measured and then printed, so none is held in memory.

use std::borrow::Cow;
use std::io::{BufRead, BufWriter, Write};

use jiff::tz::TimeZone;
use serde_json::Value;
use unicode_segmentation::UnicodeSegmentation;
use unicode_width::UnicodeWidthStr;
use yuan_shared::Result;
use yuan_shared::files::scratch_failed;

use super::flatten::{Cell, Columns};
use super::{Lines, readable};
use crate::cell::is_plain_number;

const GAP: &str = "  ";
/// Text is not cut shorter than this to make room for another column. A date and time just fits.
const NARROWEST: usize = 16;
/// With no width to fit, a longer cell is printed whole but does not widen its column.
const WIDEST: usize = 80;

struct Shown {
    place: usize,
    heading: String,
    width: usize,
    numeric: bool,
}

/// Writes one line for each row. Given a `width`, it cuts long text, then leaves out columns from the right.
pub fn write_table(
    rows: Lines,
    columns: &[String],
    width: Option<u16>,
    out: &mut dyn Write,
) -> Result<()> {
    let (all, zone) = (Columns::of(rows)?, TimeZone::system());
    let one_line = |cell: &Cell| readable::text(cell, &zone).replace('\n', " ");
    let shown = readable::choose(&all.list, columns)
        .into_iter()
        .map(|place| {
            let heading = readable::safe(&all.list[place].heading).replace('\n', " ");
            Shown {
                place,
                width: heading.width(),
                heading,
                numeric: all.list[place].filled,
            }
        });
    let mut shown: Vec<_> = shown.collect();
    if shown.is_empty() {
        return Ok(());
    }
    all.each_row(rows, |cells| {
        for column in &mut shown {
            let text = one_line(&cells[column.place]);
            column.width = column.width.max(text.width());
            column.numeric &= match &cells[column.place] {
                Cell::Blank | Cell::Number(_) => true,
                _ => is_plain_number(&text) && text.contains('.'),
            };
        }
        Ok(())
    })?;
    let left_out = match width {
        Some(width) => fit(&mut shown, width.into()),
        None => {
            for column in &mut shown {
                column.width = column.width.min(WIDEST);
            }
            String::new()
        }
    };
    let mut out = BufWriter::new(out);
    let mut print = |text: &dyn Fn(&Shown) -> String, end: &str| {
        let cells = shown
            .iter()
            .map(|column| column.aligned(&text(column), width.is_some()));
        let line = cells.collect::<Vec<_>>().join(GAP) + end;
        writeln!(out, "{}", line.trim_end()).map_err(scratch_failed)
    };
    print(&|column| column.heading.clone(), &left_out)?;
    print(&|column| "-".repeat(column.width), "")?;
    all.each_row(rows, |cells| {
        print(&|column| one_line(&cells[column.place]), "")
    })?;
    out.flush().map_err(scratch_failed)
}

/// Narrows and drops columns until they fit, and returns the note of how many were dropped.
fn fit(shown: &mut Vec<Shown>, width: usize) -> String {
    let (wanted, mut note) = (shown.len(), String::new());
    // A cut number would read as another number.
    let capped = |column: &Shown, cap: usize| {
        if column.numeric {
            column.width
        } else {
            column.width.min(cap)
        }
    };
    let total = |shown: &[Shown], cap| {
        shown
            .iter()
            .map(|it| capped(it, cap) + GAP.len())
            .sum::<usize>()
            - GAP.len()
    };
    while shown.len() > 1 && total(shown, NARROWEST) + note.len() > width {
        shown.pop();
        note = format!("{GAP}+{}", wanted - shown.len());
    }
    let cap = (1..=width)
        .rev()
        .find(|&cap| total(shown, cap) + note.len() <= width)
        .unwrap_or(1);
    for column in shown {
        column.width = capped(column, cap);
    }
    note
}

impl Shown {
    fn aligned(&self, text: &str, may_cut: bool) -> String {
        let text = if may_cut {
            cut(text, self.width)
        } else {
            text.into()
        };
        let padding = " ".repeat(self.width.saturating_sub(text.width()));
        if self.numeric {
            padding + &text
        } else {
            text.into_owned() + &padding
        }
    }
}

fn cut(text: &str, width: usize) -> Cow<'_, str> {
    if text.width() <= width {
        return text.into();
    }
    let mut used = 0;
    let kept = text.graphemes(true).take_while(|grapheme| {
        used += grapheme.width();
        used < width
    });
    kept.chain(["…"]).collect::<String>().into()
}

/// Writes a line for each field. Long values are wrapped, never cut.
pub fn write_record(record: &Value, width: Option<u16>, out: &mut dyn Write) -> Result<()> {
    let (json, zone) = (record.to_string(), TimeZone::system());
    let rows = || Box::new(json.as_bytes()) as Box<dyn BufRead>;
    let columns = Columns::of(&rows)?;
    let names: Vec<_> = columns
        .headings()
        .iter()
        .map(|name| readable::safe(name).replace('\n', " "))
        .collect();
    let width = width.map_or(usize::MAX, usize::from);
    let margin = names
        .iter()
        .map(|name| name.width())
        .max()
        .unwrap_or(0)
        .min(width / 2)
        .min(WIDEST)
        + GAP.len();
    let mut text = String::new();
    columns.each_row(&rows, |cells| {
        for (name, cell) in names.iter().zip(&cells) {
            let value = readable::text(cell, &zone);
            let mut lines = textwrap::wrap(&value, width.saturating_sub(margin).max(2));
            if name.width() + GAP.len() > margin && !value.is_empty() {
                lines.insert(0, "".into());
            }
            for (number, line) in lines.iter().enumerate() {
                let name = if number == 0 { name } else { "" };
                text += format!(
                    "{name}{}{line}",
                    " ".repeat(margin.saturating_sub(name.width()))
                )
                .trim_end();
                text.push('\n');
            }
        }
        Ok(())
    })?;
    out.write_all(text.as_bytes()).map_err(scratch_failed)
}
