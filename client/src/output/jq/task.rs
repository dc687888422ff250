//! One run of a filter over an envelope.

use std::io::BufRead;

use jaq_core::data::JustLut;
use jaq_core::{Ctx, Vars};
use jaq_json::{Num, Val};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use yuan_shared::{Error, Result, Subtype, files, limits, msg, unsafe_text};

use super::filter::Filter;
use super::reach::{Reach, parse};
use crate::output::json::{put, write_json_text};

const ROWS_AT_A_TIME: usize = 64;

#[derive(Serialize, Deserialize)]
pub struct Task {
    pub filter: Filter,
    pub meta: Value,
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

fn envelope(meta: &Val, data: Val) -> Val {
    let fields = [
        ("ok", Val::Bool(true)),
        ("status", "success".to_owned().into()),
        ("meta", meta.clone()),
        ("data", data),
    ];
    Val::obj(
        fields
            .into_iter()
            .map(|(name, value)| (name.to_owned().into(), value))
            .collect(),
    )
}

/// jaq would print the result of arithmetic as `2.0`, `NaN` or `Infinity`, and the last two are not JSON.
fn as_jq_prints(value: &Val) -> Val {
    fn has_float(value: &Val) -> bool {
        match value {
            Val::Arr(items) => items.iter().any(has_float),
            Val::Obj(fields) => fields.values().any(has_float),
            value => matches!(value, Val::Num(Num::Float(_))),
        }
    }
    match value {
        _ if !has_float(value) => value.clone(),
        Val::Arr(items) => items.iter().map(as_jq_prints).collect(),
        Val::Obj(fields) => Val::obj(
            fields
                .iter()
                .map(|(key, value)| (key.clone(), as_jq_prints(value)))
                .collect(),
        ),
        Val::Num(Num::Float(float)) if float.fract() == 0.0 && float.abs() < 1e17 => {
            Val::from(*float as isize)
        }
        Val::Num(Num::Float(float)) if !float.is_nan() => {
            Val::from(float.clamp(f64::MIN, f64::MAX))
        }
        _ => Val::Null,
    }
}

impl Task {
    pub fn run(&self, rows: &mut dyn BufRead) -> Result<Vec<u8>> {
        let filter = self.filter.compile()?;
        let reach = if self.is_list {
            Reach::of(&self.filter.code)
        } else {
            Reach::default()
        };
        let meta = parse(self.meta.to_string().as_bytes())?;
        let (mut values, mut line, mut printed) = (Vec::new(), Vec::new(), Vec::new());
        while rows
            .read_until(b'\n', &mut line)
            .map_err(files::scratch_failed)?
            > 0
        {
            values.push(reach.parse(&line)?);
            line.clear();
            if reach.row_by_row && values.len() == ROWS_AT_A_TIME {
                self.print(
                    &filter,
                    envelope(&meta, values.drain(..).collect()),
                    &mut printed,
                )?;
            }
        }
        let data = if self.is_list {
            values.into_iter().collect()
        } else {
            values.pop().unwrap_or_default()
        };
        let whole = envelope(&meta, data);
        self.print(&filter, whole.clone(), &mut printed)?;
        if !self.filter.is_plain {
            // The child is about to exit, and freeing it row by row would only take time.
            std::mem::forget(whole);
        }
        Ok(printed)
    }

    fn print(
        &self,
        filter: &jaq_core::Filter<JustLut<Val>>,
        envelope: Val,
        printed: &mut Vec<u8>,
    ) -> Result<()> {
        let variables = Vars::new(
            self.filter
                .variables
                .iter()
                .map(|(_, value)| Val::from(value.clone())),
        );
        let most_bytes = limits::REPLY_BYTES.max(self.input_bytes.saturating_mul(8));
        let mut json = Vec::new();
        for result in filter
            .id
            .run((Ctx::<JustLut<Val>>::new(&filter.lut, variables), envelope))
        {
            let value = result.map_err(|thrown| {
                let cause = thrown
                    .get_err()
                    .map(|error| error.to_string())
                    .unwrap_or_default();
                Error::new(
                    Subtype::JqFailed,
                    msg!(
                        "jq.failed",
                        cause = cause.chars().take(300).collect::<String>()
                    ),
                )
            })?;
            json.clear();
            match &value {
                Val::TStr(text) | Val::BStr(text) => put(
                    printed,
                    self.clean(&String::from_utf8_lossy(text)).as_bytes(),
                )?,
                value => {
                    let value = as_jq_prints(value);
                    jaq_json::write::write(&mut json, &Default::default(), 0, &value)
                        .map_err(Error::bug)?;
                    self.write_json(&json, printed)?;
                }
            }
            printed.push(b'\n');
            if printed.len() as u64 > most_bytes {
                return Err(Error::new(
                    Subtype::JqLimit,
                    msg!("jq.too_much_output", limit = limits::in_mib(most_bytes)),
                ));
            }
        }
        Ok(())
    }

    fn clean<'a>(&self, text: &'a str) -> std::borrow::Cow<'a, str> {
        if self.style.exact {
            text.into()
        } else {
            unsafe_text::strip(text, &mut 0)
        }
    }

    fn write_json(&self, json: &[u8], out: &mut Vec<u8>) -> Result<()> {
        let Style {
            indent,
            ascii,
            exact,
        } = self.style;
        let mut text = String::from_utf8_lossy(json);
        if (indent || unsafe_text::json_needs_a_look(json))
            && let Ok(mut value) = serde_json::from_str::<Value>(&text)
        {
            if !exact {
                unsafe_text::strip_value(&mut value, &mut 0);
            }
            text = if indent {
                format!("{value:#}")
            } else {
                value.to_string()
            }
            .into();
        }
        write_json_text(out, text.as_bytes(), ascii)
    }
}
