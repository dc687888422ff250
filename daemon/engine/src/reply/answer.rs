//! A successful reply, out of its wrapper.

use std::borrow::Cow;

use bytes::Bytes;
use serde::de::IgnoredAny;
use serde_json::value::RawValue;
use serde_json::{Map, Value, json};
use yuan_shared::event::Meta;
use yuan_shared::reply::Shape;
use yuan_shared::service::Service;
use yuan_shared::{Amendment, Error, Message, Result, Subtype, json_text, msg};

use super::extra::{extra_of, fields_around};
use super::locate::{Evidence, Location, locate};
use super::outline::Outline;
use crate::http::mask::masked;
use crate::net::response::Response;
use crate::request::prepared::Prepared;

const QUOTED_CHARACTERS: usize = 200;

pub struct Answer {
    pub content: Content,
    pub location: Location,
    /// The rest of the reply, in which the result is null.
    pub around: Value,
}

pub enum Content {
    Record(Bytes),
    Rows(Rows),
}

/// Rows as compact JSON, a line each.
#[derive(Clone, Default)]
pub struct Rows {
    lines: Bytes,
    /// Where each line ends, after its newline.
    ends: Vec<usize>,
}

impl Rows {
    fn of<'a>(
        rows: impl IntoIterator<Item = &'a str>,
        bytes: usize,
        is_escaped: bool,
    ) -> Result<Self> {
        let mut lines = Vec::with_capacity(bytes + 1);
        let mut ends = Vec::new();
        for row in rows {
            compact(row, is_escaped, &mut lines)?;
            lines.push(b'\n');
            ends.push(lines.len());
        }
        Ok(Self {
            lines: lines.into(),
            ends,
        })
    }

    /// The rows of JSON Lines. `before` counts the lines that came earlier, for the error.
    pub fn of_lines(text: &str, before: usize, is_escaped: bool) -> Result<Self> {
        let is_bad = |line: &str| {
            !line.trim().is_empty() && serde_json::from_str::<IgnoredAny>(line).is_err()
        };
        if let Some(place) = text.lines().position(is_bad) {
            return Err(Error::new(
                Subtype::InvalidReply,
                msg!("reply.bad_line", line = before + place + 1),
            ));
        }
        Self::of(
            text.lines().filter(|line| !line.trim().is_empty()),
            text.len(),
            is_escaped,
        )
    }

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
        let whole = |content, evidence| Self {
            content,
            location: Location::at_root(evidence),
            around: Value::Null,
        };
        if response.is_json_lines() {
            return Ok(whole(
                Content::Rows(Rows::of_lines(&text, 0, reply.html_escaped)?),
                Evidence::JsonLines,
            ));
        }
        let outline = match text.trim() {
            "" => Outline::parse("null"),
            _ if reply.shape == Shape::File && !response.is_json() => None,
            text => Outline::parse(text),
        };
        let Some(outline) = outline else {
            if response.is_json()
                && text.starts_with('{')
                && let Ok(rows) = Rows::of_lines(&text, 0, reply.html_escaped)
            {
                return Ok(whole(Content::Rows(rows), Evidence::JsonLines));
            }
            let is_page = response.is_html() && reply.shape != Shape::File;
            if response.is_json() || is_page || reply.shape == Shape::List {
                return Err(not_json(response, &text));
            }
            return Ok(whole(
                Content::Record(json!({"text": text}).to_string().into()),
                Evidence::WholeRecord,
            ));
        };
        let mut location = locate(&outline, &request.operation);
        // The rows may be yet to come.
        if location.evidence == Evidence::RowsLeftOut
            && response.status == http::StatusCode::ACCEPTED
        {
            location = Location::at_root(Evidence::WholeRecord);
        }
        let content = match (&outline, outline.text_at(&location.path)) {
            (Outline::Array(_, rows), _) => Content::Rows(Rows::of(
                rows.iter().map(|row| row.get()),
                text.len(),
                reply.html_escaped,
            )?),
            _ if location.evidence == Evidence::RowsLeftOut => Content::Rows(Rows::default()),
            (_, Some(json)) if location.is_list() => {
                let rows: Vec<&RawValue> = serde_json::from_str(json).map_err(Error::bug)?;
                Content::Rows(Rows::of(
                    rows.iter().map(|row| row.get()),
                    json.len(),
                    reply.html_escaped,
                )?)
            }
            (_, None | Some("null")) => Content::Record("{}".into()),
            (_, Some(json)) => {
                let mut record = Vec::with_capacity(json.len());
                compact(json, reply.html_escaped, &mut record)?;
                Content::Record(record.into())
            }
        };
        Ok(Self {
            content,
            around: outline.without(&location.path),
            location,
        })
    }

    pub fn value(&self) -> Value {
        let parse = |json: &[u8]| serde_json::from_slice(json).unwrap_or_default();
        match &self.content {
            Content::Record(json) => parse(json),
            Content::Rows(rows) => Value::Array(rows.iter().map(parse).collect()),
        }
    }

    /// All that its wrapper held besides.
    pub fn extra(&self) -> Map<String, Value> {
        extra_of(&fields_around(&self.around, &self.location.path))
    }
}

fn compact(json: &str, is_escaped: bool, out: &mut Vec<u8>) -> Result<()> {
    if is_escaped {
        json_text::compact(&unescape_html(json), out)
    } else {
        json_text::compact(json, out)
    }
}

/// What a reply's status and headers say of its result.
pub fn meta_of(service: &Service, response: &Response) -> Meta {
    let mut meta = Meta {
        request_id: response.request_id(service),
        etag: response.header("etag").map(str::to_owned),
        ..Meta::default()
    };
    if response.status == http::StatusCode::ACCEPTED {
        let names = ["operation-location", "location", "content-location"];
        let address = names
            .iter()
            .find_map(|name| response.url.join(response.header(name)?).ok());
        meta.status_url = address.map(String::from);
        meta.notices.push(accepted());
    }
    for warning in response.headers.get_all("warning") {
        let warning = String::from_utf8_lossy(warning.as_bytes());
        // The text is quoted, after a code and the name of whoever warns.
        let text = warning
            .split_once('"')
            .and_then(|(_, rest)| rest.strip_suffix('"'));
        let said = text.map_or_else(|| warning.to_string(), |text| text.replace("\\\"", "\""));
        let said = masked(said.as_bytes(), response.credential.as_ref()).unwrap_or(said);
        meta.notices.push(msg!("reply.warning", said = said));
    }
    if response.is_masked {
        meta.notices.push(msg!("reply.masked"));
    }
    meta
}

/// The notice of a 202 whose work is not waited for.
pub fn accepted() -> Message {
    msg!("reply.accepted")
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
