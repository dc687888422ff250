//! One run of a filter over an envelope.

use std::io::BufRead;
use std::mem::take;
use std::ops::ControlFlow;

use serde::{Deserialize, Serialize};
use yuan_jq::{Failure, Program, Reader, Value};
use yuan_shared::{Error, Result, Subtype, files, limits, msg, unsafe_text};

use super::filter::Filter;
use super::reach::Reach;
use crate::output::json::{put, write_json_text};

const ROWS_AT_A_TIME: usize = 64;
const LONGEST_CAUSE: usize = 300;

#[derive(Serialize, Deserialize)]
pub struct Task {
    pub filter: Filter,
    pub meta: serde_json::Value,
    pub is_list: bool,
    pub input_bytes: u64,
    pub style: Style,
}

/// How results are printed.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Style {
    pub indent: bool,
    pub ascii: bool,
    /// Hidden characters are kept, as they are in a file.
    pub exact: bool,
}

impl Task {
    pub fn run(&self, rows: &mut dyn BufRead) -> Result<Vec<u8>> {
        let program = self.filter.compile()?;
        let reach = if self.is_list {
            Reach::of(&program)
        } else {
            Reach::default()
        };
        let mut reader = Reader::default();
        let meta = reader.read(&self.meta.to_string()).map_err(Error::bug)?;
        let envelope = |data| {
            Value::object([
                ("ok", true.into()),
                ("status", "success".into()),
                ("meta", meta.clone()),
                ("data", data),
            ])
        };
        let (mut values, mut line, mut printed) = (Vec::new(), String::new(), Vec::new());
        while rows.read_line(&mut line).map_err(files::scratch_failed)? > 0 {
            values.push(reach.read(&line, &mut reader)?);
            line.clear();
            if reach.row_by_row && values.len() == ROWS_AT_A_TIME {
                self.print_results(&program, envelope(take(&mut values).into()), &mut printed)?;
            }
        }
        let whole = envelope(if self.is_list {
            values.into()
        } else {
            values.pop().unwrap_or_default()
        });
        self.print_results(&program, whole.clone(), &mut printed)?;
        if !self.filter.is_plain {
            // The child is about to exit, and freeing it row by row would only take time.
            std::mem::forget(whole);
        }
        Ok(printed)
    }

    fn print_results(
        &self,
        program: &Program,
        envelope: Value,
        printed: &mut Vec<u8>,
    ) -> Result<()> {
        let ended = program.run(envelope, |value| match self.print(&value, printed) {
            Ok(()) => ControlFlow::Continue(()),
            Err(error) => ControlFlow::Break(error),
        });
        let message = match ended {
            Ok(ControlFlow::Continue(())) => return Ok(()),
            Ok(ControlFlow::Break(error)) => return Err(error),
            Err(Failure::Error(cause)) => {
                let cause: String = cause.to_text().chars().take(LONGEST_CAUSE).collect();
                msg!("jq.failed", cause = cause)
            }
            Err(Failure::Unsupported(what)) => msg!("jq.unsupported", what = what),
        };
        Err(Error::new(Subtype::JqFailed, message))
    }

    fn print(&self, value: &Value, printed: &mut Vec<u8>) -> Result<()> {
        match value.as_str() {
            Some(text) if self.style.exact => put(printed, text.as_bytes())?,
            Some(text) => put(printed, unsafe_text::strip(text, &mut 0).as_bytes())?,
            None => write_json_text(printed, self.json_of(value)?.as_bytes(), self.style.ascii)?,
        }
        printed.push(b'\n');
        let most_bytes = limits::REPLY_BYTES.max(self.input_bytes.saturating_mul(8));
        if printed.len() as u64 > most_bytes {
            let message = msg!("jq.too_much_output", limit = limits::in_mib(most_bytes));
            return Err(Error::new(Subtype::JqLimit, message));
        }
        Ok(())
    }

    fn json_of(&self, value: &Value) -> Result<String> {
        let json = value.to_json();
        let may_hide = !self.style.exact && unsafe_text::json_needs_a_look(json.as_bytes());
        if !may_hide && !self.style.indent {
            return Ok(json);
        }
        let mut parsed = serde_json::from_str(&json)
            .map_err(|_| Error::new(Subtype::JqLimit, msg!("jq.too_deep")))?;
        let mut removed = 0;
        if may_hide {
            unsafe_text::strip_value(&mut parsed, &mut removed);
        }
        Ok(if self.style.indent {
            format!("{parsed:#}")
        } else if removed > 0 {
            parsed.to_string()
        } else {
            json
        })
    }
}
