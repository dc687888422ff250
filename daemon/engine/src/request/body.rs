//! A request's body, as JSON, a form, multipart or raw bytes.

use bytes::Bytes;
use futures_util::StreamExt;
use http::{HeaderMap, HeaderValue, header};
use serde_json::{Map, Value, json};
use sha2::{Digest, Sha256};
use yuan_shared::attachment::Attachment;
use yuan_shared::call::Arguments;
use yuan_shared::field_path::plain_text;
use yuan_shared::operation::{Encoding, Input, Kind, Operation, Place, Style};
use yuan_shared::{Error, Result, Subtype, limits, msg};

use super::convert::guess_type;
use super::style;
use crate::net::transport::{self, Content};

#[derive(Clone)]
pub struct Payload {
    pub media_type: String,
    encoding: Encoding,
    pub value: Value,
    files: Vec<FilePart>,
}

#[derive(Clone)]
struct FilePart {
    field: Option<String>,
    name: String,
    /// Absent only in a dry run.
    content: Option<Attachment>,
}

enum Segment {
    Text(Bytes),
    File(Attachment),
}

impl Payload {
    pub fn of(encoding: Encoding, value: Value) -> Self {
        let media_type = if encoding == Encoding::Form {
            "application/x-www-form-urlencoded"
        } else {
            "application/json"
        };
        Self {
            media_type: media_type.into(),
            encoding,
            value,
            files: Vec::new(),
        }
    }

    /// The caller's body, with flags and then fields laid over it.
    pub fn new(
        operation: &Operation,
        arguments: &Arguments,
        attachments: &[Attachment],
    ) -> Result<Option<Self>> {
        let mut value = arguments.body.clone();
        let in_body = || {
            operation
                .inputs
                .iter()
                .filter(|input| input.place == Place::Body)
        };
        for (input, given) in
            in_body().filter_map(|input| Some((input, arguments.values.get(&input.flag)?)))
        {
            set_field(
                value.get_or_insert(json!({})),
                &[&input.name],
                given.clone(),
            )?;
        }
        for (path, text) in &arguments.fields {
            let declared = in_body().find(|input| input.name == *path);
            let path: Vec<_> = if declared.is_some() {
                vec![path.as_str()]
            } else {
                path.split('.').collect()
            };
            set_field(
                value.get_or_insert(json!({})),
                &path,
                guess_type(declared, text),
            )?;
        }
        value.iter().try_for_each(limits::check_nesting)?;
        let files = arguments.uploads.iter().map(|upload| FilePart {
            field: upload.field.clone(),
            name: upload.file_name.clone(),
            content: upload
                .attachment
                .and_then(|place| attachments.get(place).cloned()),
        });
        let files: Vec<_> = files.collect();
        let body = operation.body.as_ref();
        // Many services that take an object refuse to be sent nothing at all.
        let wants_object = body.is_some_and(|body| {
            body.encoding == Encoding::Json && !body.array && operation.method != "DELETE"
        });
        if value.is_none() && files.is_empty() && !wants_object {
            return Ok(None);
        }
        let plain = Self::of(Encoding::Json, value.unwrap_or_else(|| json!({})));
        Ok(Some(match body {
            Some(body) => Self {
                media_type: body.media_type.clone(),
                encoding: body.encoding,
                files,
                ..plain
            },
            None => plain,
        }))
    }

    pub fn fields(&self) -> Option<&Map<String, Value>> {
        self.value.as_object()
    }

    pub fn shown(&self) -> Value {
        let mut shown = self.value.clone();
        for file in &self.files {
            let about =
                json!({"file": file.name, "bytes": file.content.as_ref().map(Attachment::size)});
            match (&file.field, shown.as_object_mut()) {
                (Some(field), Some(fields)) => match fields.get_mut(field) {
                    Some(Value::Array(earlier)) => earlier.push(about),
                    Some(earlier) => *earlier = json!([earlier, about]),
                    None => drop(fields.insert(field.clone(), about)),
                },
                _ => shown = about,
            }
        }
        shown
    }

    pub fn digest(&self, hash: &mut Sha256) -> Result<()> {
        let mut value = self.shown();
        value.sort_all_objects();
        hash.update(value.to_string());
        for chunk in self
            .files
            .iter()
            .filter_map(|file| file.content.as_ref())
            .flat_map(Attachment::chunks)
        {
            hash.update(chunk.map_err(yuan_shared::files::scratch_failed)?);
        }
        Ok(())
    }

    pub fn encode(&self, operation: &Operation, headers: &mut HeaderMap) -> Result<Content> {
        let mut media_type = self.media_type.clone();
        let segments = match (self.encoding, self.files.first()) {
            (Encoding::Multipart, _) => {
                let boundary = uuid::Uuid::new_v4().simple().to_string();
                media_type = format!("{media_type}; boundary={boundary}");
                self.multipart(&boundary)
            }
            (_, Some(file)) => file
                .content
                .clone()
                .map(Segment::File)
                .into_iter()
                .collect(),
            (Encoding::Json, None) => vec![Segment::Text(self.value.to_string().into())],
            (Encoding::Form, None) => vec![Segment::Text(self.form(operation).into())],
            (Encoding::Raw, None) => vec![Segment::Text(plain_text(&self.value).into())],
        };
        headers
            .entry(header::CONTENT_TYPE)
            .or_insert(HeaderValue::try_from(media_type).map_err(Error::bug)?);
        if let [Segment::Text(whole)] = segments.as_slice() {
            return Ok(Content::Whole(whole.clone()));
        }
        let length = segments.iter().map(|segment| match segment {
            Segment::Text(text) => text.len() as u64,
            Segment::File(file) => file.size(),
        });
        headers.insert(header::CONTENT_LENGTH, length.sum::<u64>().into());
        let pieces = futures_util::stream::iter(segments).flat_map(|segment| match segment {
            Segment::Text(text) => futures_util::stream::iter([Ok(text)]).left_stream(),
            Segment::File(file) => futures_util::stream::iter(file.chunks()).right_stream(),
        });
        Ok(Content::Streamed(transport::pieces(pieces)))
    }

    fn form(&self, operation: &Operation) -> String {
        let pairs = self
            .fields()
            .into_iter()
            .flatten()
            .flat_map(|(name, value)| {
                match operation
                    .inputs
                    .iter()
                    .find(|input| input.place == Place::Body && input.name == *name)
                {
                    Some(input) if input.kind != Kind::Object || input.style == Style::Json => {
                        style::pairs(input, value)
                    }
                    _ if value.is_array() => style::pairs(
                        &Input {
                            name: name.clone(),
                            explode: true,
                            ..Input::default()
                        },
                        value,
                    ),
                    _ => style::bracketed(name, value),
                }
            });
        pairs.collect::<Vec<_>>().join("&")
    }

    fn multipart(&self, boundary: &str) -> Vec<Segment> {
        let quoted = |name: &str| {
            name.replace('"', "%22")
                .replace('\r', "%0D")
                .replace('\n', "%0A")
                .replace('\\', "%5C")
        };
        let head = |field: &str| {
            format!(
                "--{boundary}\r\nContent-Disposition: form-data; name=\"{}\"",
                quoted(field)
            )
        };
        let text = |text: String| Segment::Text(text.into());
        let mut segments = Vec::new();
        for (name, value) in self.fields().into_iter().flatten() {
            for item in value
                .as_array()
                .map_or(std::slice::from_ref(value), Vec::as_slice)
            {
                let kind = if item.is_object() {
                    "\r\nContent-Type: application/json"
                } else {
                    ""
                };
                let content = if item.is_null() {
                    String::new()
                } else {
                    plain_text(item)
                };
                segments.push(text(format!("{}{kind}\r\n\r\n{content}\r\n", head(name))));
            }
        }
        for file in &self.files {
            let (field, name) = (
                head(file.field.as_deref().unwrap_or("file")),
                quoted(&file.name),
            );
            let kind = mime_guess::from_path(&file.name).first_or_octet_stream();
            segments.push(text(format!(
                "{field}; filename=\"{name}\"\r\nContent-Type: {kind}\r\n\r\n"
            )));
            segments.extend(file.content.clone().map(Segment::File));
            segments.push(text("\r\n".into()));
        }
        segments.push(text(format!("--{boundary}--\r\n")));
        segments
    }
}

/// Sets `a.b.c`, making the objects on the way. A number makes or extends an array.
pub fn set_field(root: &mut Value, path: &[&str], value: Value) -> Result<()> {
    let conflict = || {
        Error::new(
            Subtype::InvalidValue,
            msg!("value.field_conflict", path = path.join(".")),
        )
    };
    if path.len() > limits::NESTING || path.contains(&"") {
        return Err(conflict());
    }
    let mut place = root;
    for segment in path {
        if place.is_null() {
            *place = if *segment == "0" {
                json!([])
            } else {
                json!({})
            };
        }
        place = match (place, segment.parse::<usize>()) {
            (Value::Object(fields), _) => fields.entry(*segment).or_insert(Value::Null),
            (Value::Array(items), Ok(index)) if index <= items.len() => {
                items.resize(items.len().max(index + 1), Value::Null);
                &mut items[index]
            }
            _ => return Err(conflict()),
        };
    }
    *place = value;
    Ok(())
}
