//! Finding the result within a reply, without parsing its rows.

use std::borrow::Cow;

use indexmap::IndexMap;
use serde_json::Value;
use serde_json::value::RawValue;
use yuan_shared::FieldPath;
use yuan_shared::reply::{Reply, Shape};
use yuan_shared::vocabulary::{Word, word};

/// How far below the result its rows are looked for.
const DEEPEST_ROWS: usize = 2;

/// One level of valid JSON.
pub enum Outline<'a> {
    Object(&'a str, IndexMap<Cow<'a, str>, &'a RawValue>),
    Array(&'a str, Vec<&'a RawValue>),
    Scalar(&'a str),
}

pub enum Found<'a> {
    Record(&'a str),
    /// With the rest of the reply, in which the rows are null.
    Rows(Vec<&'a RawValue>, Value),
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

    fn text_at<S: AsRef<str>>(&self, path: &[S]) -> Option<&'a str> {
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

    pub fn result(self, reply: &Reply) -> Found<'a> {
        let owned = |path: &FieldPath| path.segments().map(str::to_owned).collect::<Vec<_>>();
        let declared = reply
            .data
            .as_ref()
            .map(owned)
            .filter(|path| self.text_at(path).is_some());
        let data = declared.unwrap_or_else(|| self.wrapped().into_iter().collect());
        let result = self.text_at(&data).unwrap_or("null");
        let within = |path: Vec<String>| [data.clone(), path].concat();
        let inferred = || match reply.shape {
            _ if result.starts_with('[') => Some(data.clone()),
            Shape::List if result == "null" => Some(data.clone()),
            Shape::Record | Shape::File => None,
            shape if data.is_empty() => self.rows(shape, DEEPEST_ROWS),
            shape => Self::parse(result)?.rows(shape, DEEPEST_ROWS).map(within),
        };
        // A declared place that holds nothing is an empty list, unless the rows are plainly elsewhere.
        let path = match reply.rows.as_ref().map(owned) {
            Some(path)
                if self
                    .text_at(&path)
                    .is_some_and(|rows| rows.starts_with('[') || rows == "null") =>
            {
                Some(path)
            }
            Some(path) => inferred()
                .or(Some(path).filter(|path| self.text_at(path).is_none() && result.len() < 1024)),
            None => inferred(),
        };
        match (path, self) {
            (None, _) if result == "null" => Found::Record("{}"),
            (None, _) => Found::Record(result),
            (Some(_), Self::Array(_, rows)) => Found::Rows(rows, Value::Null),
            (Some(path), whole) => {
                let rows = whole
                    .text_at(&path)
                    .and_then(|rows| serde_json::from_str(rows).ok());
                Found::Rows(rows.unwrap_or_default(), whole.without(&path))
            }
        }
    }

    /// The field in which a wrapper holds its result.
    fn wrapped(&self) -> Option<String> {
        let mut holders = self.fields().filter(|(name, _)| word(name) == Word::Data);
        let (name, json) = holders
            .next()
            .filter(|_| self.is_wrapper() && holders.next().is_none())?;
        let has_rows = self.fields().any(|(name, _)| word(name) == Word::Rows);
        (json.starts_with(['{', '[']) && !has_rows).then(|| name.to_owned())
    }

    /// Where this object holds rows. Unless it is known to be a list, nothing else in it may be content.
    fn rows(&self, shape: Shape, depth: usize) -> Option<Vec<String>> {
        let has = |wanted: &[Word]| self.fields().any(|(name, _)| wanted.contains(&word(name)));
        let paged = has(&[
            Word::Total,
            Word::Count,
            Word::Pages,
            Word::More,
            Word::Next,
            Word::Cursor,
        ]);
        let content = || {
            self.fields()
                .filter(|(name, _)| matches!(word(name), Word::Data | Word::Rows | Word::Other))
        };
        let arrays: Vec<_> = content()
            .filter(|(_, json)| json.starts_with('['))
            .collect();
        let conventional = arrays.iter().find(|(name, _)| word(name) != Word::Other);
        let chosen = match (shape, arrays.as_slice()) {
            (Shape::List, _) => conventional.or(arrays.iter().max_by_key(|(_, json)| json.len())),
            _ if has(&[Word::Identity]) => None,
            (_, [only])
                if content().count() == 1
                    && (paged || conventional.is_some() || has(&[Word::Group])) =>
            {
                Some(only)
            }
            _ if paged && conventional.is_some() => conventional,
            (_, [only]) if paged && content().count() <= 2 && self.child("url").is_none() => {
                Some(only)
            }
            _ => None,
        };
        if let Some((name, _)) = chosen {
            return Some(vec![(*name).to_owned()]);
        }
        if shape != Shape::List || depth == 0 {
            return None;
        }
        let mut objects = content().filter(|(_, json)| json.starts_with('{'));
        let deeper = objects.find_map(|(name, json)| {
            Some(
                [
                    vec![name.to_owned()],
                    Self::parse(json)?.rows(shape, depth - 1)?,
                ]
                .concat(),
            )
        });
        // Some services leave the rows out when there are none.
        let nothing =
            depth == DEEPEST_ROWS && self.is_wrapper() && content().all(|(_, json)| json == "null");
        deeper.or_else(|| nothing.then(|| vec!["items".to_owned()]))
    }

    fn without(&self, path: &[String]) -> Value {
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

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::sample::{select, subsequence};
    use proptest::test_runner::{Config, RngSeed};
    use serde_json::json;

    use super::*;

    fn found(shape: Shape, json: &str) -> String {
        match Outline::parse(json).unwrap().result(&Reply {
            shape,
            ..Reply::default()
        }) {
            Found::Record(record) => record.to_owned(),
            Found::Rows(rows, _) => format!("{} rows", rows.len()),
        }
    }

    #[test]
    fn rows_are_found_in_their_wrappers() {
        for json in [
            "[1,2]",
            r#"{"ok":true,"data":[1,2]}"#,
            r#"{"count":9,"next":null,"results":[1,2]}"#,
            r#"{"total_count":9,"incomplete_results":false,"items":[1,2]}"#,
            r#"{"total_count":9,"workflow_runs":[1,2]}"#,
            r#"{"code":0,"msg":"","data":{"has_more":false,"files":[1,2]}}"#,
        ] {
            assert_eq!(found(Shape::Unknown, json), "2 rows", "{json}");
        }
        assert_eq!(
            found(Shape::List, r#"{"took":1,"hits":{"total":2,"hits":[1,2]}}"#),
            "2 rows"
        );
        assert_eq!(
            found(Shape::List, r#"{"code":0,"data":{"has_more":false}}"#),
            "0 rows"
        );
        assert_eq!(found(Shape::List, "null"), "0 rows");
    }

    #[test]
    fn a_record_that_holds_an_array_stays_whole() {
        for json in [
            r#"{"id":1,"total":2,"items":[1,2]}"#,
            r#"{"state":"ok","total_count":2,"statuses":[1,2],"url":"x"}"#,
            r#"{"title":"x","data":{"a":1}}"#,
            r#"{"tags":["a"]}"#,
        ] {
            assert_eq!(found(Shape::Unknown, json), json);
        }
        assert_eq!(
            found(Shape::Record, r#"{"code":0,"data":{"id":1}}"#),
            r#"{"id":1}"#
        );
    }

    proptest! {
        #![proptest_config(Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

        #[test]
        fn a_list_gives_exactly_the_rows_of_its_array(
            rows in prop::collection::vec(select(vec![json!(1), json!("]"), json!([2]), json!({"items": [3]})]), 0..4),
            holders in prop::collection::vec(select(vec!["data", "result", "items", "hits"]), 0..3),
            others in subsequence(vec![("total", json!(9)), ("next", json!(null)), ("errors", json!([0])), ("took", json!(1))], 0..=4),
        ) {
            let wrap = |inner, holder: &&str| Value::from_iter(others.iter().cloned().chain([(*holder, inner)]));
            let json = format!("{:#}", holders.iter().fold(json!(rows), wrap));
            let found = Outline::parse(&json).unwrap().result(&Reply { shape: Shape::List, ..Reply::default() });
            let Found::Rows(found, _) = found else { panic!("no rows in {json}") };
            prop_assert_eq!(json!(found), json!(rows));
        }
    }
}
