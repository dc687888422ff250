//! Finding the line on which a value was written. Only errors need it, so the file is read a second time.

use std::fmt;

use serde::de::{self, Deserialize, Deserializer, MapAccess, SeqAccess};
use serde_saphyr::Spanned;

use super::parse;
use super::source::Source;

/// The line of the value at `path`, or of as much of the path as the file holds.
pub fn line_of(source: &Source, path: &[String]) -> u64 {
    let outline = parse::decode("", &source.bytes).and_then(|text| parse::from_yaml("", &text));
    let mut node: &Outline = &outline.unwrap_or_default();
    let mut line = 1;
    for step in path {
        let Some(member) = node.members.iter().rfind(|member| member.key == *step) else {
            break;
        };
        (line, node) = (member.line, &member.outline);
    }
    line
}

/// A value's structure, without its scalars.
#[derive(Default)]
struct Outline {
    members: Vec<Member>,
}

struct Member {
    /// For an item of a list, its position.
    key: String,
    line: u64,
    outline: Outline,
}

impl<'de> Deserialize<'de> for Outline {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(Self::default())
    }
}

macro_rules! scalars_have_no_members {
    ($($method:ident($($kind:ty)?)),+) => {
        $(fn $method<E: de::Error>(self $(, _: $kind)?) -> Result<Self, E> { Ok(self) })+
    };
}

impl<'de> de::Visitor<'de> for Outline {
    type Value = Self;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("any value")
    }

    scalars_have_no_members!(
        visit_unit(),
        visit_none(),
        visit_bool(bool),
        visit_str(&str)
    );
    scalars_have_no_members!(visit_i64(i64), visit_u64(u64), visit_f64(f64));

    fn visit_seq<A: SeqAccess<'de>>(mut self, mut items: A) -> Result<Self, A::Error> {
        while let Some(item) = items.next_element::<Spanned<Self>>()? {
            self.members.push(Member {
                key: self.members.len().to_string(),
                line: item.referenced.line(),
                outline: item.value,
            });
        }
        Ok(self)
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut members: A) -> Result<Self, A::Error> {
        while let Some((key, value)) = members.next_entry::<Spanned<String>, Self>()? {
            self.members.push(Member {
                line: key.referenced.line(),
                key: key.value,
                outline: value,
            });
        }
        Ok(self)
    }
}
