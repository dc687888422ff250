//! Looking into a reply one level at a time, so that its rows are never parsed.

use std::borrow::Cow;

use indexmap::IndexMap;
use serde_json::Value;
use serde_json::value::RawValue;
use yuan_shared::vocabulary::{Word, word};

/// One level of valid JSON.
pub enum Outline<'a> {
    Object(&'a str, IndexMap<Cow<'a, str>, &'a RawValue>),
    Array(&'a str, Vec<&'a RawValue>),
    Scalar(&'a str),
}

impl<'a> Outline<'a> {
    pub fn parse(json: &'a str) -> Option<Self> {
        match json.as_bytes().first()? {
            b'{' => serde_json::from_str(json)
                .ok()
                .map(|fields| Self::Object(json, fields)),
            b'[' => serde_json::from_str(json)
                .ok()
                .map(|items| Self::Array(json, items)),
            _ => serde_json::from_str::<&RawValue>(json)
                .ok()
                .map(|_| Self::Scalar(json)),
        }
    }

    fn text(&self) -> &'a str {
        let (Self::Object(text, _) | Self::Array(text, _) | Self::Scalar(text)) = self;
        text
    }

    pub fn fields(&self) -> impl Iterator<Item = (&str, &'a str)> {
        let fields = if let Self::Object(_, fields) = self {
            Some(fields)
        } else {
            None
        };
        fields
            .into_iter()
            .flatten()
            .map(|(name, json)| (name.as_ref(), json.get()))
    }

    fn child(&self, name: &str) -> Option<&'a str> {
        match self {
            Self::Object(_, fields) => fields.get(name).map(|json| json.get()),
            Self::Array(_, items) => items
                .get(name.parse::<usize>().ok()?)
                .map(|json| json.get()),
            Self::Scalar(_) => None,
        }
    }

    pub fn text_at<S: AsRef<str>>(&self, path: &[S]) -> Option<&'a str> {
        match path {
            [] => Some(self.text()),
            [last] => self.child(last.as_ref()),
            [first, rest @ ..] => Self::parse(self.child(first.as_ref())?)?.text_at(rest),
        }
    }

    pub fn value_at(&self, path: &[&str]) -> Option<Value> {
        serde_json::from_str(self.text_at(path)?).ok()
    }

    /// Whether every field is one that wrappers have.
    pub fn is_wrapper(&self) -> bool {
        matches!(self, Self::Object(..))
            && self
                .fields()
                .all(|(name, _)| !matches!(word(name), Word::Other | Word::Identity))
    }

    /// All but what is at `path`, which is null.
    pub fn without(&self, path: &[String]) -> Value {
        let Some((first, rest)) = path.split_first() else {
            return Value::Null;
        };
        let field = |(name, json): (&str, &'a str)| {
            let value = match (name == first, rest) {
                (true, []) => None,
                (true, _) => Self::parse(json).map(|inner| inner.without(rest)),
                (false, _) => serde_json::from_str(json).ok(),
            };
            (name.to_owned(), value.unwrap_or_default())
        };
        Value::Object(self.fields().map(field).collect())
    }
}
