//! A successful reply, out of its wrapper.

use std::borrow::Cow;

use bytes::Bytes;
use serde_json::{Value, json};
use yuan_shared::event::{Data, Meta};
use yuan_shared::reply::Shape;
use yuan_shared::service::Service;
use yuan_shared::{Amendment, Error, Result, Subtype, json_text, msg};

use super::outline::{Found, Outline};
use crate::net::response::Response;
use crate::request::prepared::Prepared;
use crate::sink::{Outcome, Returned, Sink};

const QUOTED_CHARACTERS: usize = 200;

pub enum Answer {
    Record(Bytes),
    /// With the rest of the reply, in which the rows are null.
    Rows(Rows, Value),
}

/// Rows as compact JSON, a line each.
#[derive(Clone, Default)]
pub struct Rows {
    lines: Bytes,
    /// Where each line ends, after its newline.
    ends: Vec<usize>,
}

impl Rows {
    pub fn len(&self) -> u64 {
        self.ends.len() as u64
    }

    pub fn iter(&self) -> impl Iterator<Item = &[u8]> {
        json_text::lines(&self.lines)
    }

    /// The lines of the rows from `from` up to `to`.
    pub fn slice(&self, from: u64, to: u64) -> Bytes {
        let start_of = |row: u64| {
            (row.min(self.len()) as usize)
                .checked_sub(1)
                .map_or(0, |last| self.ends[last])
        };
        self.lines.slice(start_of(from.min(to))..start_of(to))
    }
}

impl Answer {
    pub fn read(request: &Prepared, response: &Response) -> Result<Self> {
        let reply = &request.operation.reply;
        let text = text_of(response).ok_or_else(|| not_text(response))?;
        let outline = match text.trim() {
            "" => Outline::parse("null"),
            _ if reply.shape == Shape::File && !response.is_json() => None,
            text => Outline::parse(text),
        };
        let Some(outline) = outline else {
            let is_page = response.is_html() && reply.shape != Shape::File;
            if response.is_json() || is_page || reply.shape == Shape::List {
                return Err(not_json(response, &text));
            }
            return Ok(Self::Record(json!({"text": text}).to_string().into()));
        };
        let line = |json: &str, lines: &mut Vec<u8>| {
            if reply.html_escaped {
                json_text::compact(&unescape_html(json), lines)
            } else {
                json_text::compact(json, lines)
            }
        };
        let mut lines = Vec::with_capacity(text.len() + 1);
        match outline.result(reply) {
            Found::Record(json) => line(json, &mut lines).map(|()| Self::Record(lines.into())),
            Found::Rows(rows, around) => {
                let mut ends = Vec::with_capacity(rows.len());
                for row in rows {
                    line(row.get(), &mut lines)?;
                    lines.push(b'\n');
                    ends.push(lines.len());
                }
                Ok(Self::Rows(
                    Rows {
                        lines: lines.into(),
                        ends,
                    },
                    around,
                ))
            }
        }
    }

    pub fn value(&self) -> Value {
        let parse = |json: &[u8]| serde_json::from_slice(json).unwrap_or_default();
        match self {
            Self::Record(json) => parse(json),
            Self::Rows(rows, _) => Value::Array(rows.iter().map(parse).collect()),
        }
    }

    /// Ends a call with this as its result.
    pub async fn into_outcome(self, meta: Meta, sink: &dyn Sink) -> Result<Outcome> {
        match self {
            Self::Record(json) => Ok(Outcome {
                returned: Returned::Record(json),
                meta,
            }),
            Self::Rows(rows, _) => {
                sink.put_data(Data::Rows, rows.lines).await?;
                Ok(Outcome::of_sink(meta))
            }
        }
    }
}

/// What a reply's headers say of its result.
pub fn meta_of(service: &Service, response: &Response) -> Meta {
    let mut status_url = None;
    if response.status == http::StatusCode::ACCEPTED {
        let names = ["operation-location", "location", "content-location"];
        status_url = names
            .iter()
            .find_map(|name| response.url.join(response.header(name)?).ok());
    }
    Meta {
        request_id: response.request_id(service),
        etag: response.header("etag").map(str::to_owned),
        status_url: status_url.map(String::from),
        ..Meta::default()
    }
}

/// The body in the charset that it names, else UTF-8.
pub fn text_of(response: &Response) -> Option<Cow<'_, str>> {
    let named = response.media_type().and_then(|kind| {
        encoding_rs::Encoding::for_label(kind.get_param("charset")?.as_str().as_bytes())
    });
    let (text, _, malformed) = named.unwrap_or(encoding_rs::UTF_8).decode(&response.body);
    (!malformed).then_some(text)
}

/// The start of a text, on one line.
pub fn quoted(text: &str) -> String {
    text.split_whitespace()
        .flat_map(|word| word.chars().chain([' ']))
        .take(QUOTED_CHARACTERS)
        .collect::<String>()
        .trim_end()
        .into()
}

fn not_text(response: &Response) -> Error {
    let kind = response
        .header("content-type")
        .unwrap_or("application/octet-stream");
    let extension = response
        .media_type()
        .and_then(|kind| mime_guess::get_mime_extensions(&kind)?.first().copied());
    let error = Error::new(Subtype::InvalidReply, msg!("reply.not_text", kind = kind))
        .hint(msg!("reply.not_text_hint"));
    error.suggest_with(Amendment::Out(format!(
        "download.{}",
        extension.unwrap_or("bin")
    )))
}

fn not_json(response: &Response, text: &str) -> Error {
    let kind = response.header("content-type").unwrap_or_default();
    let mut error = Error::new(
        Subtype::InvalidReply,
        msg!("reply.not_json", kind = kind, start = quoted(text)),
    );
    error.code = response.status.as_u16().into();
    error
}

fn unescape_html(json: &str) -> Cow<'_, str> {
    fn walk(value: &mut Value) {
        match value {
            Value::String(text) => *text = html_escape::decode_html_entities(text).into_owned(),
            Value::Array(items) => items.iter_mut().for_each(walk),
            Value::Object(fields) => fields.values_mut().for_each(walk),
            _ => {}
        }
    }
    if (json.contains('&') || json.contains("\\u0026"))
        && let Ok(mut value) = serde_json::from_str::<Value>(json)
    {
        walk(&mut value);
        return value.to_string().into();
    }
    json.into()
}
