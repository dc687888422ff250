//! JSON values. Copies share their contents, and a value with one owner is changed in place.

use std::borrow::Borrow;
use std::fmt::Write;
use std::ops::Deref;
use std::rc::Rc;

use indexmap::IndexMap;

use crate::number::Number;

pub type Fields = IndexMap<Text, Value, foldhash::fast::RandomState>;

/// A message quotes at most this many bytes of a value.
const LONGEST_EXCERPT: usize = 29;

#[derive(Clone, Debug, Default)]
pub enum Value {
    #[default]
    Null,
    Boolean(bool),
    Number(Number),
    String(Text),
    Array(Rc<Vec<Value>>),
    Object(Rc<Fields>),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Text(Rc<String>);

impl Text {
    pub fn push(&mut self, more: &str) {
        Rc::make_mut(&mut self.0).push_str(more);
    }
}

impl Deref for Text {
    type Target = str;

    fn deref(&self) -> &str {
        &self.0
    }
}

impl Borrow<str> for Text {
    fn borrow(&self) -> &str {
        self
    }
}

impl<T: Into<String>> From<T> for Text {
    fn from(text: T) -> Self {
        Self(Rc::new(text.into()))
    }
}

impl Value {
    pub fn object<'a>(fields: impl IntoIterator<Item = (&'a str, Self)>) -> Self {
        let fields = fields.into_iter().map(|(key, value)| (key.into(), value));
        Self::Object(Rc::new(fields.collect()))
    }

    pub fn as_str(&self) -> Option<&str> {
        match self {
            Self::String(text) => Some(text),
            _ => None,
        }
    }

    pub(crate) fn as_float(&self) -> Option<f64> {
        match self {
            Self::Number(number) => Some(number.float()),
            _ => None,
        }
    }

    pub(crate) fn is_true(&self) -> bool {
        !matches!(self, Self::Null | Self::Boolean(false))
    }

    pub(crate) fn type_name(&self) -> &'static str {
        match self {
            Self::Null => "null",
            Self::Boolean(_) => "boolean",
            Self::Number(_) => "number",
            Self::String(_) => "string",
            Self::Array(_) => "array",
            Self::Object(_) => "object",
        }
    }

    /// Whether one is a copy of the other, and not merely equal to it.
    pub(crate) fn is_identical(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Null, Self::Null) => true,
            (Self::Boolean(left), Self::Boolean(right)) => left == right,
            (Self::Number(left), Self::Number(right)) => left.is_identical(right),
            (Self::String(left), Self::String(right)) => Rc::ptr_eq(&left.0, &right.0),
            (Self::Array(left), Self::Array(right)) => Rc::ptr_eq(left, right),
            (Self::Object(left), Self::Object(right)) => Rc::ptr_eq(left, right),
            _ => false,
        }
    }

    /// A string as it is, and anything else as JSON.
    pub fn to_text(&self) -> Text {
        match self {
            Self::String(text) => text.clone(),
            other => other.to_json().into(),
        }
    }

    pub fn to_json(&self) -> String {
        let mut json = String::new();
        self.write_json(&mut json, usize::MAX);
        json
    }

    /// Its type and an excerpt, as messages name it: `string ("a")`.
    pub(crate) fn described(&self) -> String {
        format!("{} ({})", self.type_name(), self.excerpt())
    }

    pub(crate) fn excerpt(&self) -> String {
        let mut json = String::new();
        self.write_json(&mut json, LONGEST_EXCERPT);
        if json.len() > LONGEST_EXCERPT {
            let ending = match self {
                Self::String(_) => "...\"",
                Self::Array(_) => "...]",
                Self::Object(_) => "...}",
                _ => "...",
            };
            json.truncate(json.floor_char_boundary(LONGEST_EXCERPT - ending.len()));
            json.push_str(ending);
        }
        json
    }

    /// Appends JSON on one line. What follows the first `enough` bytes may be incomplete.
    fn write_json(&self, out: &mut String, enough: usize) {
        match self {
            Self::Null => out.push_str("null"),
            Self::Boolean(boolean) => out.push_str(if *boolean { "true" } else { "false" }),
            Self::Number(number) => _ = write!(out, "{number}"),
            Self::String(text) => write_string(text, out),
            Self::Array(items) => {
                out.push('[');
                for (index, item) in items.iter().enumerate() {
                    if out.len() > enough {
                        return;
                    }
                    if index > 0 {
                        out.push(',');
                    }
                    item.write_json(out, enough);
                }
                out.push(']');
            }
            Self::Object(fields) => {
                out.push('{');
                for (index, (key, value)) in fields.iter().enumerate() {
                    if out.len() > enough {
                        return;
                    }
                    if index > 0 {
                        out.push(',');
                    }
                    write_string(key, out);
                    out.push(':');
                    value.write_json(out, enough);
                }
                out.push('}');
            }
        }
    }
}

fn write_string(mut text: &str, out: &mut String) {
    let needs_escape = |byte| matches!(byte, ..0x20 | b'"' | b'\\' | 0x7F);
    out.push('"');
    while let Some(at) = text.bytes().position(needs_escape) {
        out.push_str(&text[..at]);
        match text.as_bytes()[at] {
            b'"' => out.push_str("\\\""),
            b'\\' => out.push_str("\\\\"),
            b'\n' => out.push_str("\\n"),
            b'\r' => out.push_str("\\r"),
            b'\t' => out.push_str("\\t"),
            0x08 => out.push_str("\\b"),
            0x0C => out.push_str("\\f"),
            byte => _ = write!(out, "\\u{byte:04x}"),
        }
        text = &text[at + 1..];
    }
    out.push_str(text);
    out.push('"');
}

impl From<bool> for Value {
    fn from(boolean: bool) -> Self {
        Self::Boolean(boolean)
    }
}

impl From<f64> for Value {
    fn from(float: f64) -> Self {
        Self::Number(Number::Float(float))
    }
}

impl From<usize> for Value {
    fn from(count: usize) -> Self {
        (count as f64).into()
    }
}

impl From<&str> for Value {
    fn from(text: &str) -> Self {
        Self::String(text.into())
    }
}

impl From<String> for Value {
    fn from(text: String) -> Self {
        Self::String(text.into())
    }
}

impl From<Vec<Self>> for Value {
    fn from(items: Vec<Self>) -> Self {
        Self::Array(items.into())
    }
}

impl<T: Into<Self>> FromIterator<T> for Value {
    fn from_iter<I: IntoIterator<Item = T>>(items: I) -> Self {
        Self::Array(Rc::new(items.into_iter().map(T::into).collect()))
    }
}
