//! TOON, which spells a list of like records in fewer tokens than JSON.

use serde_json::{Number, Value};
use yuan_shared::{Error, Result};

/// The value as TOON, without a final newline. A number that TOON would round or respell becomes a string.
pub fn toon(mut value: Value) -> Result<String> {
    keep_digits(&mut value);
    toon_format::encode_default(&value).map_err(Error::bug)
}

fn keep_digits(value: &mut Value) {
    match value {
        Value::Number(number) if !survives(number) => *value = number.as_str().into(),
        Value::Array(items) => items.iter_mut().for_each(keep_digits),
        Value::Object(fields) => fields.values_mut().for_each(keep_digits),
        _ => {}
    }
}

fn survives(number: &Number) -> bool {
    number.is_i64()
        || number.is_u64()
        || number
            .as_f64()
            .is_some_and(|float| float.to_string() == number.as_str())
}
