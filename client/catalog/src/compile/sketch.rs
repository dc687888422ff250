//! A schema in few tokens: `{"name!": "string", "tags": ["string"], "state": "open|closed"}`.

use serde_json::{Map, Value};
use yuan_shared::field_path::plain_text;
use yuan_shared::operation::Kind;

use crate::document::schema::Schema;
use crate::prose::clip;

const MOST_FIELDS: usize = 80;
const MOST_CHOICES: usize = 8;

#[derive(Clone, Copy, PartialEq)]
pub enum Side {
    Request,
    Reply,
}

/// As many levels as fit, and always the first.
pub fn sketch(schema: &Schema, side: Side) -> Option<Value> {
    let deepest = if side == Side::Request { 3 } else { 2 };
    let mut best = None;
    for depth in 1..=deepest {
        let mut sketcher = Sketcher {
            side,
            fields_left: MOST_FIELDS,
            overflowed: false,
            has_deeper_levels: false,
        };
        let drawn = sketcher.draw(schema, depth, true);
        if depth == 1 || !sketcher.overflowed {
            best = Some(drawn);
        }
        if sketcher.overflowed || !sketcher.has_deeper_levels {
            break;
        }
    }
    best.filter(|sketch| sketch != "any")
}

struct Sketcher {
    side: Side,
    fields_left: usize,
    overflowed: bool,
    has_deeper_levels: bool,
}

impl Sketcher {
    fn draw(&mut self, schema: &Schema, depth: usize, may_be_list: bool) -> Value {
        let typing = schema.typing();
        if typing.list {
            return if may_be_list {
                vec![self.draw(&schema.items(), depth, false)].into()
            } else {
                "array".into()
            };
        }
        if !typing.choices.is_empty() {
            let choices = typing.choices.iter().take(MOST_CHOICES);
            let mut shown: Vec<_> = choices
                .map(|choice| clip(&plain_text(choice), 40))
                .collect();
            if typing.choices.len() > MOST_CHOICES {
                shown.push("…".into());
            }
            return shown.join("|").into();
        }
        let kind = serde_json::to_value(typing.kind).unwrap_or_default();
        if !matches!(typing.kind, Kind::Object | Kind::Any) {
            return kind;
        }
        if depth == 0 {
            self.has_deeper_levels = true;
            return kind;
        }
        let unseen = if self.side == Side::Request {
            "readOnly"
        } else {
            "writeOnly"
        };
        let mut drawn = Map::new();
        for (name, field) in schema
            .fields()
            .iter()
            .filter(|(_, field)| !field.schema.is(unseen))
        {
            if self.fields_left == 0 {
                self.overflowed = true;
                drawn.insert("…".into(), "more fields".into());
                break;
            }
            self.fields_left -= 1;
            let mark = if field.required && self.side == Side::Request {
                "!"
            } else {
                ""
            };
            drawn.insert(
                clip(name, 100) + mark,
                self.draw(&field.schema, depth - 1, true),
            );
        }
        if drawn.is_empty() { kind } else { drawn.into() }
    }
}
