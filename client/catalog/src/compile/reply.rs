//! What a successful reply looks like, where its schema makes that clear.

use serde_json::Value;
use yuan_shared::operation::Kind;
use yuan_shared::reply::{Reply, Shape, Stream};

use super::Site;
use super::body::{essence, is_json};
use super::wrapper::Wrapper;
use crate::document::schema::Schema;
use crate::document::{Document, items, members};
use crate::words::{among, squash};

/// Fields that describe a reply and are no part of its result, with case and punctuation gone.
const STATUS_FIELDS: &str = "ok success code status statuscode errcode errno errmsg msg message messages error errors \
    warning warnings requestid traceid timestamp object kind apiversion etag url self meta metadata links";
const PAGING_FIELDS: &str = "total totalcount totalitems totalresults totalpages totalpage totalelements totalsize count \
    size page pages pagenum pageno pagenumber pagesize perpage currentpage lastpage limit offset start next previous prev \
    nextpage nextcursor nextlink nexttoken nextpagetoken pagetoken cursor hasmore hasnext more islast pagination paging \
    pageinfo responsemetadata incompleteresults odatanextlink odatacount";
const ROW_FIELDS: &str =
    "data items results rows list records content value values entries elements result";
const DEEPEST_WRAPPER: usize = 2;

pub struct Inferred<'a> {
    pub reply: Reply,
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
            offers.extend(produces.is_empty().then(|| ("*/*".to_owned(), schema)));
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
            result: None,
            wrapper: None,
        };
    };
    let item = site.path.trim_end_matches('/').ends_with('}');
    let collection = site.method == "get" && !item;
    let wrapper = Some(Wrapper::of(&schema));
    let (shape, path, result) = unwrap(
        schema,
        Clues {
            paged,
            collection,
            item,
        },
        DEEPEST_WRAPPER,
    );
    reply.shape = shape;
    reply.rows = (shape == Shape::List && !path.is_empty()).then(|| path.join(".").as_str().into());
    Inferred {
        reply,
        result: Some(result),
        wrapper,
    }
}

/// Reasons to take an object that holds an array for a list.
#[derive(Clone, Copy)]
struct Clues {
    paged: bool,
    collection: bool,
    /// A reason against: the path ends in a parameter.
    item: bool,
}

/// The shape of the result, the path to it, and its schema.
fn unwrap<'a>(schema: Schema<'a>, clues: Clues, depth: usize) -> (Shape, Vec<&'a str>, Schema<'a>) {
    if schema.is_array() {
        return (Shape::List, Vec::new(), schema);
    }
    let fields = schema.fields();
    // The branches of a `oneOf` need not agree on the shape.
    if fields.is_empty() || schema.branches().any(|branch| branch.is_array()) {
        return (Shape::Unknown, Vec::new(), schema);
    }
    let has = |names: &str| fields.keys().any(|name| among(&squash(name), names));
    let content: Vec<_> = fields
        .iter()
        .filter(|(name, _)| {
            ![STATUS_FIELDS, PAGING_FIELDS]
                .iter()
                .any(|names| among(&squash(name), names))
        })
        .collect();
    let arrays: Vec<_> = content
        .iter()
        .copied()
        .filter(|(_, field)| field.schema.is_array())
        .collect();
    let conventional = |name: &str| among(&squash(name), ROW_FIELDS);
    let rows = match (content.as_slice(), arrays.as_slice()) {
        _ if has("id uuid") => None,
        ([_], [only])
            if clues.paged || clues.collection || has(PAGING_FIELDS) || conventional(only.0) =>
        {
            Some(*only)
        }
        (_, [only])
            if clues.paged
                && (has(PAGING_FIELDS) || conventional(only.0))
                && content.len() <= 4 =>
        {
            Some(*only)
        }
        // In a chat service these are the rows, not remarks on the reply.
        (_, []) if clues.paged && !has(ROW_FIELDS) => fields
            .get_key_value("messages")
            .filter(|(_, field)| field.schema.is_array()),
        _ if clues.paged => arrays.iter().copied().find(|(name, _)| conventional(name)),
        _ => None,
    };
    if let Some((name, field)) = rows.filter(|(name, _)| !name.contains('.')) {
        return (Shape::List, vec![name], field.schema.clone());
    }
    match content.as_slice() {
        [(name, field)] if depth > 0 && among(name, "data result payload response") => {
            let (shape, path, result) = unwrap(field.schema.clone(), clues, depth - 1);
            (shape, [vec![**name], path].concat(), result)
        }
        [] => (Shape::Unknown, Vec::new(), schema),
        // Documents often give the schema of one row for a whole page.
        _ if clues.paged && !clues.item => (Shape::Unknown, Vec::new(), schema),
        _ => (Shape::Record, Vec::new(), schema),
    }
}
