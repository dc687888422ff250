//! What one reply says about the rest of its list.

use serde_json::{Map, Value};
use url::Url;
use yuan_shared::field_path::plain_text;
use yuan_shared::paging::{Paging, PagingStyle};
use yuan_shared::vocabulary::{Word, word};

use crate::net::response::Response;
use crate::reply::answer::Rows;

const TOTAL_HEADERS: [&str; 5] = [
    "x-total-count",
    "x-total",
    "total-count",
    "x-wp-total",
    "x-pagination-total-count",
];
const CURSOR_HEADERS: [&str; 3] = ["x-next-cursor", "x-next-page-token", "x-ms-continuation"];

#[derive(Clone, Debug, PartialEq)]
pub enum Next {
    Address(Url),
    Cursor(String),
}

#[derive(Default)]
pub struct Signals {
    pub total: Option<u64>,
    /// How many pages there are, at the size that the service used.
    pub pages: Option<u64>,
    /// Whether a page follows, where the reply says so in any way but a total.
    pub more: Option<bool>,
    pub next: Option<Next>,
    /// A field that seems to speak of more rows, in a way that is not understood.
    pub hint: Option<String>,
    /// What the wrapper holds besides rows and paging.
    pub extra: Map<String, Value>,
}

impl Signals {
    pub fn read(paging: &Paging, response: &Response, rows: &Rows, around: &Value) -> Self {
        let mut fields = Vec::new();
        gather(around, &mut fields);
        let named = |wanted: Word| {
            fields
                .iter()
                .filter(move |field| field.0 == wanted)
                .map(|field| field.2)
        };
        let declared = |path: &Option<yuan_shared::FieldPath>| {
            path.as_ref()
                .map(|path| path.get(around).unwrap_or(&Value::Null))
        };
        let links = links(response);
        let link = |relation: &str| {
            links
                .iter()
                .find(|link| {
                    link.0
                        .split(' ')
                        .any(|it| it.eq_ignore_ascii_case(relation))
                })
                .map(|link| &link.1)
        };

        let own_name = |name: &str| {
            paging.style == PagingStyle::Cursor && paging.param.as_deref() == Some(name)
        };
        let echoed = fields.iter().filter(|field| {
            own_name(field.1) || (field.0 == Word::Cursor && paging.style == PagingStyle::Cursor)
        });
        let candidates: Vec<_> =
            match declared(&paging.next).filter(|_| paging.style != PagingStyle::LastId) {
                Some(value) => vec![value],
                None if named(Word::Next).next().is_some() => named(Word::Next).collect(),
                None => echoed.map(|field| field.2).collect(),
            };
        let in_header = CURSOR_HEADERS
            .iter()
            .find_map(|name| response.header(name))
            .map(Value::from);
        let is_linked = ["next", "prev", "previous", "first", "last"]
            .iter()
            .any(|relation| link(relation).is_some());
        let next = candidates
            .iter()
            .copied()
            .chain(&in_header)
            .find_map(|value| next_of(value, &response.url));
        let next = next.or_else(|| link("next").cloned().map(Next::Address));

        let said = match declared(&paging.more) {
            Some(value) => Some(value == true),
            None => named(Word::More)
                .find_map(Value::as_bool)
                .or_else(|| named(Word::Last).find_map(|last| Some(!last.as_bool()?))),
        };
        let more = said
            .or((!candidates.is_empty() || is_linked || next.is_some()).then_some(next.is_some()));
        // Beside a `next` it counts all rows; elsewhere it may count only these.
        let count = named(Word::Count).find_map(number).filter(|count| {
            *count > rows.len() || (more == Some(false) && paging.style == PagingStyle::Link)
        });
        let total = match declared(&paging.total) {
            Some(value) => number(value),
            None => named(Word::Total)
                .find_map(number)
                .or_else(|| {
                    TOTAL_HEADERS
                        .iter()
                        .find_map(|name| response.header(name)?.trim().parse().ok())
                })
                .or(count),
        };
        let last_page = || {
            let number: u64 = link("last")?
                .query_pairs()
                .find(|(name, _)| Some(name.as_ref()) == paging.param.as_deref())?
                .1
                .parse()
                .ok()?;
            (paging.style == PagingStyle::Page)
                .then_some(number.saturating_add(paging.zero_based.into()))
        };
        let hinted = |name: &str| {
            ["next", "cursor", "more", "continu", "truncated"]
                .iter()
                .any(|part| name.to_lowercase().contains(part))
        };
        let is_set = |value: &Value| {
            value == true || value.is_object() || next_of(value, &response.url).is_some()
        };
        let unexplained = |field: &&(Word, &str, &Value)| match field.0 {
            Word::Other => hinted(field.1) && !field.1.contains("prev") && is_set(field.2),
            Word::Cursor | Word::Next => next.is_none() && is_set(field.2),
            _ => false,
        };
        let hint = fields
            .iter()
            .find(unexplained)
            .map(|field| field.1.to_owned());
        let extra = fields
            .iter()
            .filter(|field| matches!(field.0, Word::Other | Word::Identity) && !field.2.is_null());
        Self {
            // A total below the rows at hand is a placeholder.
            total: total.filter(|total| *total >= rows.len()),
            pages: named(Word::Pages).find_map(number).or_else(last_page),
            more: more.filter(|more| *more || said.is_some() || hint.is_none()),
            extra: extra
                .filter(|field| yuan_shared::limits::can_be_carried(field.2))
                .map(|field| (field.1.to_owned(), field.2.clone()))
                .collect(),
            next,
            hint,
        }
    }
}

/// The fields of a wrapper and of the groups within it, outermost first.
fn gather<'a>(around: &'a Value, fields: &mut Vec<(Word, &'a str, &'a Value)>) {
    let own = around
        .as_object()
        .into_iter()
        .flatten()
        .map(|(name, value)| (word(name), name.as_str(), value));
    let holds_paging = |value: &Value| {
        value
            .as_object()
            .is_some_and(|inner| inner.keys().any(|name| word(name) == Word::Total))
    };
    let (groups, plain): (Vec<_>, Vec<_>) = own.partition(|(word, _, value)| match word {
        Word::Group | Word::Data | Word::Position | Word::Pages => value.is_object(),
        Word::Other => holds_paging(value),
        _ => false,
    });
    fields.extend(plain);
    groups
        .into_iter()
        .for_each(|(_, _, group)| gather(group, fields));
}

fn number(value: &Value) -> Option<u64> {
    value
        .as_u64()
        .or_else(|| value.as_str()?.parse().ok())
        .or_else(|| value.get("value")?.as_u64())
}

fn next_of(value: &Value, from: &Url) -> Option<Next> {
    match value {
        Value::String(text) if text.is_empty() => None,
        // A cursor in base64 may start with a slash too.
        Value::String(text)
            if text.starts_with("http://")
                || text.starts_with("https://")
                || (text.starts_with(['/', '?']) && text.contains('?')) =>
        {
            from.join(text).ok().map(Next::Address)
        }
        Value::Number(number) if number.as_i64().is_some_and(|number| number <= 0) => None,
        Value::String(_) | Value::Number(_) => Some(Next::Cursor(plain_text(value))),
        Value::Object(fields) => ["after", "cursor", "href", "url", "uri", "link"]
            .iter()
            .find_map(|name| next_of(fields.get(*name)?, from)),
        _ => None,
    }
}

/// Each relation and target of the `Link` headers.
fn links(response: &Response) -> Vec<(String, Url)> {
    let lines = response
        .headers
        .get_all("link")
        .iter()
        .filter_map(|line| line.to_str().ok());
    let parsed = lines.filter_map(|line| {
        nom_rfc8288::complete::link_lenient::<nom_language::error::VerboseError<&str>>(line).ok()
    });
    let link = |link: nom_rfc8288::complete::LinkData| {
        let relation = link
            .params
            .into_iter()
            .find(|param| param.key.eq_ignore_ascii_case("rel"))?
            .val?;
        Some((relation, response.url.join(link.url).ok()?))
    };
    parsed.flatten().flatten().filter_map(link).collect()
}
