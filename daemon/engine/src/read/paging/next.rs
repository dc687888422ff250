//! Finding where a reply says that its next page is, in any header or field.

use serde_json::Value;
use url::Url;
use yuan_shared::field_path::plain_text;
use yuan_shared::operation::Place;
use yuan_shared::vocabulary::{Word, bare, hints_at_more};

use crate::net::response::Response;
use crate::reply::extra::Field;
use crate::request::prepared::Prepared;

/// Where a page starts.
#[derive(Clone, Debug, PartialEq)]
pub enum Position {
    Start,
    /// A page's index from 0, or an offset.
    Number(u64),
    Cursor(String),
    Address(Url),
}

pub struct Link {
    pub relations: String,
    pub target: Url,
}

impl Link {
    pub fn is(&self, relation: &str) -> bool {
        self.relations
            .split(' ')
            .any(|own| own.eq_ignore_ascii_case(relation))
    }
}

/// A cursor or an address, however it is wrapped.
pub fn position_in(value: &Value, from: &Url) -> Option<Position> {
    match value {
        Value::String(text) if text.is_empty() => None,
        Value::String(text) if is_address(text, from) => {
            from.join(text).ok().map(Position::Address)
        }
        Value::Number(number) if number.as_i64().is_some_and(|number| number <= 0) => None,
        Value::String(_) | Value::Number(_) => Some(Position::Cursor(plain_text(value))),
        Value::Object(fields) => ["href", "url", "uri", "link", "after", "cursor", "offset"]
            .iter()
            .find_map(|name| position_in(fields.get(*name)?, from)),
        _ => None,
    }
}

/// A cursor in base64 may start with a slash too.
fn is_address(text: &str, from: &Url) -> bool {
    let is_own_path =
        |path: &str| path.is_empty() || path.starts_with('/') || from.path().ends_with(path);
    text.starts_with("http://")
        || text.starts_with("https://")
        || text
            .split_once('?')
            .is_some_and(|(path, _)| is_own_path(path))
}

/// The `Link` headers, and links that the wrapper gives as objects with a `rel`.
pub fn links(response: &Response, fields: &[Field]) -> Vec<Link> {
    let lines = response
        .headers
        .get_all("link")
        .iter()
        .filter_map(|line| line.to_str().ok());
    let parsed = lines.filter_map(|line| {
        nom_rfc8288::complete::link_lenient::<nom_language::error::VerboseError<&str>>(line).ok()
    });
    let in_headers = parsed.flatten().flatten().filter_map(|link| {
        let relations = link
            .params
            .into_iter()
            .find(|param| param.key.eq_ignore_ascii_case("rel"))?
            .val?;
        Some(Link {
            relations,
            target: response.url.join(link.url).ok()?,
        })
    });
    let objects = fields
        .iter()
        .filter(|field| field.name.contains("link"))
        .filter_map(|field| field.value.as_array())
        .flatten();
    let in_body = objects.filter_map(|link| {
        let text = |names: [&str; 2]| names.iter().find_map(|name| link[name].as_str());
        Some(Link {
            relations: text(["rel", "relation"])?.into(),
            target: response.url.join(text(["href", "url"])?).ok()?,
        })
    });
    in_headers.chain(in_body).collect()
}

/// The headers that are named for a next page, with their values.
pub fn in_headers(response: &Response) -> Vec<Value> {
    let named = response
        .headers
        .iter()
        .filter(|(name, _)| hints_at_more(name.as_str()));
    let texts = named.filter_map(|(_, value)| value.to_str().ok());
    texts
        .map(|text| {
            text.parse::<bool>()
                .map_or_else(|_| text.into(), Value::Bool)
        })
        .collect()
}

pub fn is_in_headers(response: &Response) -> bool {
    let is_address = |value: &Value| {
        matches!(
            position_in(value, &response.url),
            Some(Position::Address(_))
        )
    };
    links(response, &[]).iter().any(|link| link.is("next"))
        || in_headers(response).iter().any(is_address)
}

/// A field such as `next_key`, where the operation has a parameter `key` to give it to.
pub fn for_parameter(field: &Field, request: &Prepared) -> Option<Position> {
    let Position::Cursor(value) = position_in(field.value, &request.url)? else {
        return None;
    };
    let name = bare(field.name);
    let wanted = name.strip_prefix("next")?;
    let input = request
        .operation
        .inputs
        .iter()
        .find(|input| input.place == Place::Query && bare(&input.name) == wanted)?;
    let mut url = request.url.clone();
    crate::request::set_query(&mut url, &input.name, &value);
    Some(Position::Address(url))
}

/// The one address of this same list, with another query, in a header or a field whose name says nothing.
pub fn unnamed_address(response: &Response, fields: &[Field]) -> Option<Position> {
    let leads_back = |name: &str| {
        [
            "self", "prev", "first", "last", "current", "location", "template",
        ]
        .iter()
        .any(|part| name.to_lowercase().contains(part))
    };
    let headers = response
        .headers
        .iter()
        .filter_map(|(name, value)| Some((name.as_str(), value.to_str().ok()?)));
    let unknown = fields
        .iter()
        .filter(|field| field.word == Word::Other)
        .filter_map(|field| Some((field.name, field.value.as_str()?)));
    let own = &response.url;
    let is_new = |url: &Url| {
        url.query_pairs()
            .any(|pair| !own.query_pairs().any(|known| known == pair))
    };
    let mut found: Vec<_> = headers
        .chain(unknown)
        .filter(|(name, text)| {
            !leads_back(name) && !matches!(*name, "url" | "href" | "uri") && is_address(text, own)
        })
        .filter_map(|(_, text)| own.join(text).ok())
        .filter(|url| url.host() == own.host() && url.path() == own.path() && is_new(url))
        .collect();
    found.dedup();
    let [only] = <[Url; 1]>::try_from(found).ok()?;
    Some(Position::Address(only))
}
