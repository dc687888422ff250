//! The one place that decides what a successful reply is: a record or a list, and where in it the result lies.

use yuan_shared::operation::Operation;
use yuan_shared::reply::Shape;
use yuan_shared::vocabulary::{Word, hints_at_more, word};
use yuan_shared::{FieldPath, Message, msg};

use super::outline::Outline;
use super::wrapper;

/// How far below the result its rows are looked for.
const DEEPEST_ROWS: usize = 2;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Location {
    /// From the root of the reply.
    pub path: Vec<String>,
    pub evidence: Evidence,
}

/// Why a reply is taken for what it is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Evidence {
    BareArray,
    JsonLines,
    DeclaredRows,
    ArrayInWrapper,
    RowsLeftOut,
    WholeRecord,
    DeclaredRecord,
    RecordInWrapper,
}

impl Location {
    pub fn at_root(evidence: Evidence) -> Self {
        Self {
            path: Vec::new(),
            evidence,
        }
    }

    pub fn is_list(&self) -> bool {
        !matches!(
            self.evidence,
            Evidence::WholeRecord | Evidence::DeclaredRecord | Evidence::RecordInWrapper
        )
    }

    pub fn explanation(&self) -> Message {
        let path = self.path.join(".");
        match self.evidence {
            Evidence::BareArray => msg!("step.rows_bare"),
            Evidence::JsonLines => msg!("step.rows_in_lines"),
            Evidence::DeclaredRows => msg!("step.rows_declared", path = path),
            Evidence::ArrayInWrapper => msg!("step.rows_found", path = path),
            Evidence::RowsLeftOut => msg!("step.rows_left_out"),
            Evidence::WholeRecord => msg!("step.record_whole"),
            Evidence::DeclaredRecord => msg!("step.record_declared", path = path),
            Evidence::RecordInWrapper => msg!("step.record_wrapped", path = path),
        }
    }
}

pub fn locate(reply: &Outline, operation: &Operation) -> Location {
    if matches!(reply, Outline::Array(..)) {
        return Location::at_root(Evidence::BareArray);
    }
    let declared = &operation.reply;
    let segments = |path: &FieldPath| path.segments().map(str::to_owned).collect::<Vec<_>>();
    let is_array = |path: &[String]| {
        reply
            .text_at(path)
            .is_some_and(|json| json.starts_with('['))
    };
    let rows_path = declared.rows.as_ref().map(segments);
    if let Some(path) = &rows_path
        && is_array(path)
    {
        return Location {
            path: path.clone(),
            evidence: Evidence::DeclaredRows,
        };
    }
    let record = match declared.data.as_ref().map(segments) {
        Some(path) if reply.text_at(&path).is_some() => Location {
            path,
            evidence: Evidence::DeclaredRecord,
        },
        _ => unwrapped(reply),
    };
    if is_array(&record.path) {
        return Location {
            evidence: Evidence::ArrayInWrapper,
            ..record
        };
    }
    let has_position = operation
        .paging
        .as_ref()
        .is_some_and(|paging| paging.param.is_some());
    let is_expected = match declared.shape {
        Shape::Record | Shape::File => return record,
        Shape::List => true,
        Shape::Unknown => has_position || rows_path.is_some(),
    };
    let inner = match record.path.as_slice() {
        [] => None,
        path => reply.text_at(path).and_then(Outline::parse),
    };
    let result = inner.as_ref().unwrap_or(reply);
    let is_null = matches!(result, Outline::Scalar("null"));
    let holder = rows_path.as_ref().and_then(|path| path.last());
    // Where the rows have a place of their own that holds null, no other array stands in for them.
    let is_declared_null = rows_path
        .as_ref()
        .is_some_and(|path| reply.text_at(path) == Some("null"));
    if !is_declared_null
        && let Some(path) = rows_within(result, operation, is_expected, DEEPEST_ROWS)
    {
        return Location {
            path: [record.path, path].concat(),
            evidence: Evidence::ArrayInWrapper,
        };
    }
    if is_expected && (is_declared_null || is_null || wrapper::lacks_only_rows(result)) {
        let path = record
            .path
            .into_iter()
            .chain([holder.cloned().unwrap_or_else(|| "items".into())])
            .collect();
        return Location {
            path,
            evidence: Evidence::RowsLeftOut,
        };
    }
    record
}

/// The result within a known wrapper, else the whole reply.
fn unwrapped(reply: &Outline) -> Location {
    let holder = reply.fields().find(|(name, _)| word(name) == Word::Data);
    match holder {
        Some((name, json))
            if wrapper::surrounds(reply, name)
                && (json.starts_with(['{', '[']) || wrapper::has_verdict(reply)) =>
        {
            Location {
                path: vec![name.to_owned()],
                evidence: Evidence::RecordInWrapper,
            }
        }
        _ => Location::at_root(Evidence::WholeRecord),
    }
}

/// Where this object holds rows. Unless a list `is_expected`, its other fields must show that it is a page.
fn rows_within(
    object: &Outline,
    operation: &Operation,
    is_expected: bool,
    depth: usize,
) -> Option<Vec<String>> {
    let has = |wanted: &[Word]| {
        object
            .fields()
            .any(|(name, _)| wanted.contains(&word(name)))
    };
    if has(&[Word::Identity]) && operation.reply.shape != Shape::List {
        return None;
    }
    let leads_on = wrapper::links_to_next(object);
    let has_paging = leads_on
        || has(&[
            Word::Total,
            Word::Count,
            Word::Pages,
            Word::More,
            Word::Next,
            Word::Cursor,
        ]);
    let content: Vec<_> = object
        .fields()
        .filter(|(name, _)| matches!(word(name), Word::Data | Word::Rows | Word::Other))
        .collect();
    let arrays: Vec<_> = content
        .iter()
        .copied()
        .filter(|(_, json)| json.starts_with('['))
        .collect();
    let usual = arrays.iter().find(|(name, _)| word(name) != Word::Other);
    let may_be_paged =
        operation.paging.is_some() || object.fields().any(|(name, _)| hints_at_more(name));
    let of_objects: Vec<_> = arrays
        .iter()
        .filter(|(_, json)| json[1..].trim_start().starts_with('{'))
        .collect();
    let chosen = match (arrays.as_slice(), of_objects.as_slice()) {
        _ if usual.is_some() && (is_expected || has_paging || may_be_paged) => usual,
        ([only], _) if is_expected => Some(only),
        ([_, ..], [only]) if leads_on || (is_expected && has_paging) => Some(*only),
        ([only], _)
            if content.len() == 1 && (has_paging || usual.is_some() || has(&[Word::Group])) =>
        {
            Some(only)
        }
        ([only], _)
            if has_paging
                && content.len() == 2
                && !content.iter().any(|(name, _)| *name == "url") =>
        {
            Some(only)
        }
        _ => None,
    };
    if let Some((name, _)) = chosen {
        return Some(vec![(*name).to_owned()]);
    }
    if depth == 0 || !arrays.is_empty() || !(is_expected || (has_paging && content.len() == 1)) {
        return None;
    }
    let mut found = content
        .iter()
        .filter(|(_, json)| json.starts_with('{'))
        .filter_map(|(name, json)| {
            let deeper = rows_within(&Outline::parse(json)?, operation, is_expected, depth - 1)?;
            Some([vec![(*name).to_owned()], deeper].concat())
        });
    // Of two lists, neither is known to be the result.
    found.next().filter(|_| found.next().is_none())
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::sample::{select, subsequence};
    use proptest::test_runner::{Config, RngSeed};
    use serde_json::{Value, json};

    use super::*;

    fn located(shape: Shape, json: &str) -> Location {
        let mut operation = Operation::default();
        operation.reply.shape = shape;
        locate(&Outline::parse(json).unwrap(), &operation)
    }

    #[test]
    fn rows_are_found_in_their_wrappers() {
        for (shape, json, path) in [
            (Shape::Unknown, "[1,2]", ""),
            (Shape::Unknown, r#"{"ok":true,"data":[1,2]}"#, "data"),
            (
                Shape::Unknown,
                r#"{"object":"list","data":[1,2],"has_more":false,"url":"/x"}"#,
                "data",
            ),
            (
                Shape::Unknown,
                r#"{"count":9,"next":null,"results":[1,2]}"#,
                "results",
            ),
            (
                Shape::Unknown,
                r#"{"total_count":9,"workflow_runs":[1,2]}"#,
                "workflow_runs",
            ),
            (
                Shape::Unknown,
                r#"{"code":0,"msg":"","data":{"has_more":false,"files":[1,2]}}"#,
                "data.files",
            ),
            (
                Shape::Unknown,
                r#"{"kind":"PodList","metadata":{},"items":[1,2]}"#,
                "items",
            ),
            (
                Shape::Unknown,
                r#"{"type":"Set","crs":"x","shapes":[{"a":1}],"links":[{"rel":"next","href":"?at=1"}]}"#,
                "shapes",
            ),
            (
                Shape::Unknown,
                r#"{"type":"FeatureCollection","features":[],"numberMatched":0,"numberReturned":0}"#,
                "features",
            ),
            (
                Shape::List,
                r#"{"took":1,"hits":{"total":2,"hits":[1,2]}}"#,
                "hits.hits",
            ),
            (
                Shape::List,
                r#"{"total":1,"columns":["a"],"people":[{"a":1}]}"#,
                "people",
            ),
        ] {
            let location = located(shape, json);
            assert_eq!(
                (location.is_list(), location.path.join(".").as_str()),
                (true, path),
                "{json}"
            );
        }
    }

    #[test]
    fn only_a_lists_own_wrapper_is_an_empty_list() {
        for (json, is_empty_list) in [
            ("null", true),
            ("{}", true),
            (r#"{"code":0,"msg":"ok","data":{"has_more":false}}"#, true),
            (r#"{"code":0,"data":null}"#, true),
            (
                r#"{"kind":"drive#fileList","incompleteSearch":false}"#,
                true,
            ),
            (r#"{"message":"Try again later"}"#, false),
            (r#"{"status":"processing"}"#, false),
            (r#"{"type":"ERROR","object":{"code":504}}"#, false),
            (r#"{"users":[{"a":1}],"groups":[{"b":2}]}"#, false),
        ] {
            assert_eq!(
                located(Shape::List, json).is_list(),
                is_empty_list,
                "{json}"
            );
        }
    }

    #[test]
    fn a_record_is_unwrapped_only_from_a_known_wrapper() {
        for (json, path) in [
            (r#"{"code":0,"data":{"id":1}}"#, "data"),
            (r#"{"code":200,"msg":"done","time":5,"data":7}"#, "data"),
            (r#"{"data":{"id":1},"meta":{"v":2},"errors":[]}"#, "data"),
            (
                r#"{"kind":"ConfigMap","apiVersion":"v1","metadata":{"name":"a"},"data":{"k":"1"}}"#,
                "",
            ),
            (r#"{"status":"draft","data":{"a":1}}"#, ""),
            (r#"{"code":"CN","data":{"a":1}}"#, ""),
            (r#"{"description":"mine","data":{"a":1}}"#, ""),
            (r#"{"size":3,"data":{"a":1}}"#, ""),
            (r#"{"title":"x","data":{"a":1}}"#, ""),
            (r#"{"data":"aGk="}"#, ""),
            (r#"{"id":1,"total":2,"items":[1,2]}"#, ""),
            (
                r#"{"state":"ok","total_count":2,"statuses":[1,2],"url":"x"}"#,
                "",
            ),
            (r#"{"tags":["a"]}"#, ""),
        ] {
            let location = located(Shape::Unknown, json);
            assert_eq!(
                (location.is_list(), location.path.join(".").as_str()),
                (false, path),
                "{json}"
            );
        }
    }

    proptest! {
        #![proptest_config(Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

        #[test]
        fn a_list_gives_exactly_the_rows_of_its_array(
            rows in prop::collection::vec(select(vec![json!(1), json!("]"), json!([2]), json!({"items": [3]})]), 0..4),
            holders in prop::collection::vec(select(vec!["data", "result", "items", "hits"]), 0..3),
            others in subsequence(vec![("total", json!(9)), ("next", json!(null)), ("errors", json!([])), ("took", json!(1))], 0..=4),
        ) {
            let wrap = |inner, holder: &&str| Value::from_iter(others.iter().cloned().chain([(*holder, inner)]));
            let json = format!("{:#}", holders.iter().fold(json!(rows), wrap));
            let path = located(Shape::List, &json).path;
            prop_assert_eq!(path.iter().rev().map(String::as_str).collect::<Vec<_>>(), holders);
        }
    }
}
