//! How much of a list a filter can see. Most start with `.data[]`, and parsing what they cannot see is most of the cost.

use yuan_jq::{Program, Reader, Step, Value};
use yuan_shared::{Error, Result, json_text};

#[derive(Default)]
pub struct Reach<'a> {
    /// Its results on a list are its results on the list's parts, one after another.
    pub row_by_row: bool,
    /// The one field of each row that it reads.
    field: Option<&'a str>,
}

impl<'a> Reach<'a> {
    pub fn of(program: &'a Program) -> Self {
        let opening = program.opening();
        let [Step::Field("data"), Step::Each, within_row @ ..] = &opening.steps[..] else {
            return Self::default();
        };
        Self {
            row_by_row: !opening.is_gathered,
            field: match within_row {
                [Step::Field(name), ..] => Some(name),
                _ => None,
            },
        }
    }

    /// The row, or as much of it as the filter can see.
    pub fn read(&self, row: &str, reader: &mut Reader) -> Result<Value> {
        let mut read = |json| reader.read(json).map_err(Error::bug);
        if let Some(name) = self.field
            && let Ok(fields) = json_text::fields(row)
        {
            let field = fields.iter().rfind(|(key, _)| key == name);
            let value = field.map(|(_, json)| read(json)).transpose()?;
            return Ok(Value::object(value.map(|value| (name, value))));
        }
        read(row)
    }
}
