//! JSON Lines: an object on each line, whose keys are the columns.

use indexmap::IndexSet;
use serde_json::Value;
use yuan_shared::json_text::fields;
use yuan_shared::{Error, Result, limits, msg};

use super::grid::{FilledCell, Grid, Row, Visit, check_place, invalid, too_long};

pub struct JsonLines<'a> {
    text: &'a str,
    keys: IndexSet<String>,
}

impl<'a> JsonLines<'a> {
    pub fn new(text: &'a str) -> Result<Self> {
        if lines(text).nth(limits::BATCH_ROWS).is_some() {
            return Err(too_long());
        }
        let (mut keys, mut last_seen) = (IndexSet::<String>::new(), Vec::new());
        for (number, line) in lines(text) {
            for (key, _) in fields(line).map_err(|cause| not_an_object(number, &cause))? {
                let place = match keys.get_index_of(key.as_ref()) {
                    Some(place) => place,
                    None => {
                        keys.insert(key.to_string());
                        keys.len() - 1
                    }
                };
                check_place(place)?;
                last_seen.resize(keys.len(), 0);
                if std::mem::replace(&mut last_seen[place], number) == number {
                    return Err(invalid(msg!(
                        "sheet.repeated_key",
                        line = number,
                        key = key
                    )));
                }
            }
        }
        Ok(Self { text, keys })
    }

    pub fn keys(&self) -> impl Iterator<Item = String> {
        self.keys.iter().cloned()
    }
}

impl Grid for JsonLines<'_> {
    fn scan(&mut self, visit: Visit) -> Result<()> {
        for (number, line) in lines(self.text) {
            let row: Value =
                serde_json::from_str(line).map_err(|cause| not_an_object(number, &cause))?;
            limits::check_nesting(&row).map_err(|error| error.detail("row", number))?;
            let Value::Object(object) = row else {
                return Err(Error::bug("a line that was checked is no object"));
            };
            let cells = object.into_iter().filter_map(|(key, value)| {
                let place = self.keys.get_index_of(&key)?;
                Some(FilledCell { place, value })
            });
            let cells: Vec<_> = cells.collect();
            if !cells.is_empty() && visit(Row { number, cells })?.is_break() {
                break;
            }
        }
        Ok(())
    }
}

fn lines(text: &str) -> impl Iterator<Item = (u64, &str)> {
    // Files that were joined keep their BOMs.
    let ending = if text.contains('\n') { '\n' } else { '\r' };
    let lines = text
        .split(ending)
        .map(|line| line.trim_start_matches('\u{FEFF}').trim());
    (1..).zip(lines).filter(|(_, line)| !line.is_empty())
}

fn not_an_object(line: u64, cause: &serde_json::Error) -> Error {
    if limits::is_too_deep(cause) {
        return limits::input_too_deep().detail("row", line);
    }
    let cause = cause.to_string().replace(" at line 1 ", " at ");
    invalid(msg!("sheet.not_json_line", line = line, cause = cause))
        .hint(msg!("sheet.hint_json_lines"))
}
