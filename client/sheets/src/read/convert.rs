//! From a cell to the value of an input. The engine checks types, choices and names; this undoes only what
//! spreadsheets and people do to a value.

use std::collections::HashMap;

use jiff::tz::TimeZone;
use serde_json::{Map, Value};
use yuan_shared::call::BatchRow;
use yuan_shared::field_path::plain_text;
use yuan_shared::operation::{Input, Kind, Place};
use yuan_shared::{Error, Subtype, msg};

use super::fault::Fault;
use super::matching::{Column, Role};
use super::reference::Digits;
use super::survey::Survey;
use super::vocabulary::Target;
use crate::cell::{self, Text};

/// How much of a cell an error shows.
const SHOWN_CHARACTERS: usize = 60;

pub struct Converter<'a> {
    survey: &'a Survey,
    /// By the places of the columns that have a look-up.
    digits: HashMap<usize, Digits<'a>>,
    is_json: bool,
    zone: TimeZone,
}

impl<'a> Converter<'a> {
    pub fn new(survey: &'a Survey, digits: HashMap<usize, Digits<'a>>, is_json: bool) -> Self {
        Self {
            survey,
            digits,
            is_json,
            zone: TimeZone::system(),
        }
    }

    /// Puts a cell into its row. The row keeps the first fault.
    pub fn add(&self, column: &Column, cell: &Value, row: &mut BatchRow) {
        let Err(fault) = self.try_add(column, cell, row) else {
            return;
        };
        let (field, is_secret) = match &column.role {
            Role::Fills(target) => (target.field(), target.input.secret),
            _ => (column.name.clone(), false),
        };
        let message = if is_secret {
            msg!("sheet.bad_secret", column = column.name)
        } else {
            let text = plain_text(cell);
            let shown: String = Text::of(&text)
                .as_str()
                .chars()
                .take(SHOWN_CHARACTERS)
                .collect();
            fault.message(&column.name, &shown)
        };
        row.error
            .get_or_insert_with(|| Error::new(Subtype::InvalidValue, message).field(field));
    }

    fn try_add(&self, column: &Column, cell: &Value, row: &mut BatchRow) -> Result<(), Fault> {
        match &column.role {
            Role::Fills(target) if let Some(mut value) = self.value(target, cell)? => {
                if let Some(digits) = self.digits.get(&column.place) {
                    value = digits.spell(target.input, value, self.is_json);
                }
                store(row, target, value)
            }
            Role::Occurrence => {
                let occurrence = Text::of(&plain_text(cell)).as_str().parse();
                row.occurrence = Some(occurrence.map_err(|_| Fault::NotNumber)?);
                Ok(())
            }
            Role::Version => {
                row.version = self.version(cell)?;
                Ok(())
            }
            _ => Ok(()),
        }
    }

    fn version(&self, cell: &Value) -> Result<Option<String>, Fault> {
        let text = match cell {
            Value::String(text) if self.is_json => Text::Exact(text),
            Value::String(text) => Text::of(text),
            Value::Number(number) => Text::Exact(number.as_str()),
            _ => return Ok(None),
        };
        match text {
            Text::Typed(cell::UNCALCULATED) => Err(Fault::Uncalculated),
            Text::Typed(text) if cell::is_formula_error(text) => Err(Fault::Formula),
            Text::Typed(text) if cell::is_shortened(text) => Err(Fault::LostDigits),
            text if text.as_str().is_empty() => Ok(None),
            text => Ok(Some(text.as_str().to_owned())),
        }
    }

    /// `None` leaves the input unset.
    fn value(&self, target: &Target, cell: &Value) -> Result<Option<Value>, Fault> {
        let Target { input, within } = target;
        let is_field = !within.is_empty();
        let spelled;
        let text = match (cell, input.kind) {
            (Value::String(text), _) if self.is_json => Text::Exact(text),
            (Value::String(text), _) => Text::of(text),
            (Value::Null, _) if is_field || (input.nullable && input.place == Place::Body) => {
                return Ok(Some(Value::Null));
            }
            (Value::Null, _) => return Ok(None),
            (Value::Number(_), Kind::Date | Kind::DateTime | Kind::Boolean)
            | (Value::Bool(_), Kind::String) => {
                spelled = cell.to_string();
                Text::Exact(&spelled)
            }
            _ => return Ok(Some(cell.clone())),
        };
        let takes_fractions =
            matches!(input.kind, Kind::Number | Kind::Decimal) && input.lookup.is_none();
        match text {
            Text::Typed(cell::UNCALCULATED) => Err(Fault::Uncalculated),
            Text::Typed(text) if cell::is_formula_error(text) => Err(Fault::Formula),
            Text::Typed(text) if cell::is_shortened(text) && !takes_fractions => {
                Err(Fault::LostDigits)
            }
            Text::Typed(text) if is_field => {
                Ok(Some(cell::json_in(text).unwrap_or_else(|| text.into())))
            }
            Text::Exact("") if !(self.is_json && (is_field || input.kind == Kind::String)) => {
                Ok(None)
            }
            Text::Exact(text) if is_field => Ok(Some(text.into())),
            text => self.normalised(input, text.as_str()).map(Some),
        }
    }

    fn normalised(&self, input: &Input, text: &str) -> Result<Value, Fault> {
        if input.list
            || input.lookup.is_some()
            || !input.choices.is_empty()
            || (input.nullable && text == "null")
        {
            return Ok(text.into());
        }
        Ok(match input.kind {
            Kind::Integer | Kind::Number | Kind::Decimal => self
                .survey
                .numbers
                .read(text, input.kind == Kind::Integer)?
                .into(),
            Kind::Date => self.survey.dates.read_date(text)?.into(),
            Kind::DateTime => self.survey.dates.read_moment(text, &self.zone)?.into(),
            Kind::Boolean if ["√", "✓", "✔"].contains(&text) => true.into(),
            Kind::Boolean if ["×", "✗", "✘"].contains(&text) => false.into(),
            Kind::Object => cell::json_in(text)
                .filter(Value::is_object)
                .unwrap_or_else(|| text.into()),
            _ => text.into(),
        })
    }
}

fn store(row: &mut BatchRow, target: &Target, value: Value) -> Result<(), Fault> {
    let mut place = row
        .values
        .entry(target.input.flag.clone())
        .or_insert(Value::Null);
    for key in &target.within {
        if place.is_null() {
            *place = Map::new().into();
        }
        place = place
            .as_object_mut()
            .ok_or(Fault::Conflict)?
            .entry(key)
            .or_insert(Value::Null);
    }
    match (place, value) {
        (place @ Value::Null, value) => *place = value,
        // A column for one field wins over the same field in a column for the whole object, in either order.
        (Value::Object(fields), Value::Object(more)) => {
            for (key, item) in more {
                fields.entry(key).or_insert(item);
            }
        }
        (place, value) if !place.is_object() => *place = value,
        _ => return Err(Fault::Conflict),
    }
    Ok(())
}
