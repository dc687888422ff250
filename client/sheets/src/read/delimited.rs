//! CSV and TSV.

use csv::{ReaderBuilder, StringRecord};
use yuan_shared::{Error, Result, msg};

use super::grid::{FilledCell, Grid, Row, Visit, check_place, invalid};

pub struct Delimited<'a> {
    pub text: &'a str,
    pub delimiter: u8,
    /// Refuse broken quotes and rows wider than a spreadsheet.
    pub strict: bool,
}

impl Grid for Delimited<'_> {
    fn scan(&mut self, visit: Visit) -> Result<()> {
        // A line `sep=;` tells Excel the delimiter, and is not shown as a row.
        let text = match self.text.split_once('\n') {
            Some((first, rest))
                if first.starts_with("sep=") && first.trim_end_matches('\r').len() == 5 =>
            {
                rest
            }
            _ => self.text,
        };
        let mut reader = ReaderBuilder::new()
            .has_headers(false)
            .flexible(true)
            .delimiter(self.delimiter)
            .from_reader(text.as_bytes());
        let (mut record, mut number, mut start) = (StringRecord::new(), 0, 0);
        while reader.read_record(&mut record).map_err(Error::bug)? {
            let end = reader.position().byte() as usize;
            let raw = text.get(start..end).unwrap_or_default();
            number += 1 + blank_lines(raw, text.as_bytes()[..start].ends_with(b"\r"));
            start = end;
            if self.strict && !quotes_are_closed(raw, &record, self.delimiter.into()) {
                return Err(invalid(msg!("sheet.open_quote", row = number)));
            }
            let mut cells = Vec::new();
            for (place, cell) in record.iter().enumerate() {
                if cell.trim().is_empty() {
                    continue;
                }
                match check_place(place) {
                    Ok(()) => cells.push(FilledCell {
                        place,
                        value: cell.into(),
                    }),
                    Err(error) if self.strict => return Err(error),
                    Err(_) => break,
                }
            }
            if !cells.is_empty() && visit(Row { number, cells })?.is_break() {
                break;
            }
        }
        Ok(())
    }
}

/// The empty lines in front of a record, which the parser passes over and a spreadsheet counts.
fn blank_lines(raw: &str, follows_return: bool) -> u64 {
    let gap = &raw[..raw.len() - raw.trim_start_matches(['\r', '\n']).len()];
    match gap.matches('\n').count() {
        0 => gap.len() as u64,
        newlines => newlines as u64 - u64::from(follows_return),
    }
}

/// The parser lets a stray quote swallow the cells and rows after it. Such a cell is not in the file as it would be
/// had it been quoted on purpose.
fn quotes_are_closed(mut raw: &str, record: &StringRecord, delimiter: char) -> bool {
    if !raw.contains('"') {
        return true;
    }
    let quoted = |cell: &str| format!("\"{}\"", cell.replace('"', "\"\""));
    for cell in record
        .iter()
        .filter(|cell| cell.contains(['\n', '\r', delimiter]))
    {
        let found = raw
            .split_once(&quoted(cell.trim_end_matches(' ')))
            .or_else(|| raw.split_once(&quoted(cell)));
        let Some((_, rest)) = found else { return false };
        raw = rest;
    }
    true
}
