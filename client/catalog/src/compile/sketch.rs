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
        let mut pen = Pen {
            side,
            room: MOST_FIELDS,
            overflowed: false,
            stopped_short: false,
        };
        let drawn = pen.draw(schema, depth, true);
        if depth == 1 || !pen.overflowed {
            best = Some(drawn);
        }
        if pen.overflowed || !pen.stopped_short {
            break;
        }
    }
    best.filter(|sketch| sketch != "any")
}

struct Pen {
    side: Side,
    room: usize,
    overflowed: bool,
    stopped_short: bool,
}

impl Pen {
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
            let shown = typing
                .choices
                .iter()
                .take(MOST_CHOICES)
                .map(|choice| clip(&plain_text(choice), 40));
            return shown
                .chain((typing.choices.len() > MOST_CHOICES).then(|| "…".into()))
                .collect::<Vec<_>>()
                .join("|")
                .into();
        }
        let kind = serde_json::to_value(typing.kind).unwrap_or_default();
        if !matches!(typing.kind, Kind::Object | Kind::Any) {
            return kind;
        }
        if depth == 0 {
            self.stopped_short = true;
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
            if self.room == 0 {
                self.overflowed = true;
                drawn.insert("…".into(), "more fields".into());
                break;
            }
            self.room -= 1;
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
