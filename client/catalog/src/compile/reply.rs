//! What a successful reply looks like, where its schema makes that clear.

use indexmap::IndexMap;
use serde_json::Value;
use yuan_shared::operation::Kind;
use yuan_shared::reply::{Reply, Shape, Stream};
use yuan_shared::vocabulary::{
    Word, is_common_in_records, is_common_in_wrappers, is_id, suggests_a_page, word,
};

use super::body::{essence, is_json};
use crate::document::schema::{Field, Schema};
use crate::document::{Document, items, members};
use crate::endpoint::Site;
use crate::wrapper::Wrapper;

const DEEPEST_WRAPPER: usize = 2;

pub struct Inferred<'a> {
    pub reply: Reply,
    /// The schema of the whole reply.
    pub whole: Option<Schema<'a>>,
    /// The schema of the result.
    pub result: Option<Schema<'a>>,
    pub wrapper: Option<Wrapper>,
}

pub fn infer<'a>(document: &'a Document, site: Site<'a>, paged: bool) -> Inferred<'a> {
    let successes =
        members(&site.operation["responses"]).filter(|(status, _)| status.starts_with('2'));
    let mut offers = Vec::new();
    for response in successes.filter_map(|(_, response)| document.follow(response).ok()) {
        offers.extend(
            members(&response["content"])
                .take(32)
                .map(|(media_type, media)| (essence(media_type), &media["schema"])),
        );
        if let Some(schema) = response.get("schema") {
            let produces = items(
                site.operation
                    .get("produces")
                    .unwrap_or(&document.root["produces"]),
            );
            offers.extend(
                produces
                    .iter()
                    .take(32)
                    .filter_map(Value::as_str)
                    .map(|media_type| (essence(media_type), schema)),
            );
            if produces.is_empty() {
                offers.push(("*/*".to_owned(), schema));
            }
        }
    }
    let streams = offers
        .iter()
        .any(|(media_type, _)| media_type == "text/event-stream");
    let mut reply = Reply {
        stream: streams.then(Stream::default),
        ..Reply::default()
    };
    let json = offers
        .iter()
        .find(|(media_type, _)| is_json(media_type) || media_type == "*/*");
    let Some(schema) = json
        .map(|(_, schema)| document.schema(schema))
        .filter(|schema| schema.typing().kind != Kind::File)
    else {
        if !offers.is_empty() && !streams {
            reply.shape = Shape::File;
        }
        return Inferred {
            reply,
            whole: None,
            result: None,
            wrapper: None,
        };
    };
    reply.has_cursor = paged && has_cursor(&schema, DEEPEST_WRAPPER);
    let item = site.path.trim_end_matches('/').ends_with('}');
    let collection = site.method == "get" && !item;
    let wrapper = Some(Wrapper::of(&schema));
    let clues = Clues {
        paged,
        collection,
        item,
    };
    let Unwrapped {
        shape,
        path,
        schema: result,
    } = unwrap(schema.clone(), clues, DEEPEST_WRAPPER);
    reply.shape = shape;
    if shape == Shape::List && !path.is_empty() {
        reply.rows = Some(path.join(".").as_str().into());
    }
    Inferred {
        reply,
        whole: Some(schema),
        result: Some(result),
        wrapper,
    }
}

fn has_cursor(wrapper: &Schema, depth: usize) -> bool {
    wrapper
        .fields()
        .iter()
        .any(|(name, field)| match word(name) {
            Word::Next => true,
            Word::Group | Word::Data => depth > 0 && has_cursor(&field.schema, depth - 1),
            _ => false,
        })
}

/// Reasons to take an object that holds an array for a list.
#[derive(Clone, Copy)]
struct Clues {
    paged: bool,
    collection: bool,
    /// A reason against: the path ends in a parameter.
    item: bool,
}

/// A reply's result.
struct Unwrapped<'a> {
    shape: Shape,
    /// From the root of the reply.
    path: Vec<&'a str>,
    schema: Schema<'a>,
}

fn unwrap<'a>(schema: Schema<'a>, clues: Clues, depth: usize) -> Unwrapped<'a> {
    let whole = |shape| Unwrapped {
        shape,
        path: Vec::new(),
        schema: schema.clone(),
    };
    if schema.is_array() {
        return whole(Shape::List);
    }
    let fields = schema.fields();
    // The branches of a `oneOf` need not agree on the shape.
    if fields.is_empty() || schema.branches().any(|branch| branch.is_array()) {
        return whole(Shape::Unknown);
    }
    let content: Vec<_> = fields
        .keys()
        .copied()
        .filter(|name| is_content(name))
        .collect();
    if let Some(name) = field_of_rows(&fields, &content, clues)
        && !name.contains('.')
    {
        return Unwrapped {
            shape: Shape::List,
            path: vec![name],
            schema: fields[name].schema.clone(),
        };
    }
    match content[..] {
        [name] if depth > 0 && word(name) == Word::Data => {
            let mut inner = unwrap(fields[name].schema.clone(), clues, depth - 1);
            inner.path.insert(0, name);
            inner
        }
        [] => whole(Shape::Unknown),
        // Documents often give the schema of one row for a whole page.
        _ if clues.paged && !clues.item => whole(Shape::Unknown),
        _ => whole(Shape::Record),
    }
}

/// The field that holds a list's rows, if the object is a list's wrapper. `content` is what is no part of a wrapper.
fn field_of_rows<'a>(
    fields: &IndexMap<&'a str, Field<'a>>,
    content: &[&'a str],
    clues: Clues,
) -> Option<&'a str> {
    if fields.keys().any(|name| is_id(name)) {
        return None;
    }
    let is_array = |name: &str| {
        fields
            .get(name)
            .is_some_and(|field| field.schema.is_array())
    };
    let arrays: Vec<_> = content
        .iter()
        .copied()
        .filter(|name| is_array(name))
        .collect();
    let is_conventional = |name: &str| matches!(word(name), Word::Data | Word::Rows);
    let has_paging = fields.keys().any(|name| suggests_a_page(name));
    match (content, arrays.as_slice()) {
        ([_], [only]) if clues.paged || clues.collection || has_paging || is_conventional(only) => {
            Some(only)
        }
        _ if !clues.paged => None,
        (_, [only]) if has_paging && content.len() <= 4 => Some(only),
        // In a chat service these are the rows, not remarks on the reply.
        (_, []) if is_array("messages") && !fields.keys().any(|name| is_conventional(name)) => {
            Some("messages")
        }
        _ => arrays.into_iter().find(|name| is_conventional(name)),
    }
}

fn is_content(name: &str) -> bool {
    match word(name) {
        Word::Data | Word::Rows | Word::Identity | Word::Other => !is_common_in_wrappers(name),
        _ => is_common_in_records(name),
    }
}
