//! The YAML reader passes decimals through a double. A second reading, which asks for them as text, restores them.

use std::fmt;

use serde::de::{
    Deserialize, DeserializeSeed, Deserializer, IgnoredAny, MapAccess, SeqAccess, Visitor,
};
use serde_json::{Number, Value};

/// What the first reading gave at this place.
pub struct Exact<'a>(pub Option<&'a mut Value>);

impl<'de> DeserializeSeed<'de> for Exact<'_> {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<(), D::Error> {
        let Self(known) = self;
        match known {
            Some(Value::Array(_) | Value::Object(_)) => deserializer.deserialize_any(Self(known)),
            Some(value) if value.is_f64() => {
                let text = String::deserialize(deserializer)?;
                match text.parse::<Number>() {
                    // A serial number such as 12E45 is text in YAML 1.1, and to whoever typed it.
                    _ if text.contains(['e', 'E']) && !text.contains(['.', '+', '-']) => {
                        *value = text.into()
                    }
                    Ok(number) => *value = number.into(),
                    Err(_) => {}
                }
                Ok(())
            }
            _ => IgnoredAny::deserialize(deserializer).map(drop),
        }
    }
}

impl<'de> Visitor<'de> for Exact<'_> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("what the first reading gave")
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<(), A::Error> {
        let Self(known) = self;
        let mut known = known.and_then(Value::as_array_mut).into_iter().flatten();
        while items.next_element_seed(Exact(known.next()))?.is_some() {}
        Ok(())
    }

    fn visit_map<A: MapAccess<'de>>(self, mut members: A) -> Result<(), A::Error> {
        let Self(mut known) = self;
        while let Some(key) = members.next_key::<String>()? {
            members.next_value_seed(Exact(
                known.as_mut().and_then(|fields| fields.get_mut(&key)),
            ))?;
        }
        Ok(())
    }
}
