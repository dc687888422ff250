//! CSV that a spreadsheet opens without running any of it.

use std::io::Write;

use csv::{ByteRecord, Terminator, Writer, WriterBuilder};
use yuan_shared::Result;
use yuan_shared::files::scratch_failed;

use super::Lines;
use super::flatten::{Cell, Columns};
use crate::cell;

pub const BOM: &[u8] = "\u{FEFF}".as_bytes();

/// Writes the rows under one line of headings. Excel needs the BOM of `excel` to show anything but ASCII.
pub fn write_csv(rows: Lines, excel: bool, out: &mut dyn Write) -> Result<()> {
    let columns = Columns::of(rows)?;
    if columns.list.is_empty() {
        return Ok(());
    }
    let mut file = CsvFile::new(out, b',', excel, &columns.headings())?;
    columns.each_row(rows, |cells| {
        file.row(
            cells
                .into_iter()
                .zip(columns.list.iter().map(|it| it.level > 0)),
        )
    })?;
    file.finish()
}

pub struct CsvFile<'a> {
    writer: Writer<&'a mut dyn Write>,
    record: ByteRecord,
}

impl<'a> CsvFile<'a> {
    pub fn new(
        out: &'a mut dyn Write,
        delimiter: u8,
        excel: bool,
        headings: &[&str],
    ) -> Result<Self> {
        if excel {
            out.write_all(BOM).map_err(scratch_failed)?;
        }
        let ending = if excel {
            Terminator::CRLF
        } else {
            Terminator::Any(b'\n')
        };
        let writer = WriterBuilder::new()
            .delimiter(delimiter)
            .terminator(ending)
            .buffer_capacity(1 << 16)
            .from_writer(out);
        let mut file = Self {
            writer,
            record: ByteRecord::new(),
        };
        file.row(
            headings
                .iter()
                .map(|heading| (Cell::Text((*heading).into()), false)),
        )?;
        Ok(file)
    }

    /// Each cell comes with whether it is untyped: read back, nothing but the cell will say that it is text.
    pub fn row<'c>(&mut self, cells: impl Iterator<Item = (Cell<'c>, bool)>) -> Result<()> {
        self.record.clear();
        for (cell, untyped) in cells {
            let text = match &cell {
                Cell::Blank => "".into(),
                Cell::Text(text) if untyped => cell::guard_untyped(text),
                Cell::Text(text) => cell::guard(text),
                Cell::Number(text) | Cell::Json(text) => (*text).into(),
                Cell::Bool(truth) => if *truth { "true" } else { "false" }.into(),
            };
            self.record.push_field(text.as_bytes());
        }
        self.writer
            .write_byte_record(&self.record)
            .map_err(|cause| scratch_failed(cause.into()))
    }

    pub fn finish(mut self) -> Result<()> {
        self.writer.flush().map_err(scratch_failed)
    }
}
