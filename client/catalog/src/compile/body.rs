//! The request body: which media type to send, and its fields.

use serde_json::Value;
use yuan_shared::operation::{Body, Encoding, Kind, Place};

use super::inputs::{Parameter, Slot, style};
use super::rejection::Rejection;
use crate::document::schema::Schema;
use crate::document::{Document, items, members};
use crate::endpoint::Site;

const JSON: &str = "application/json";
const FORM: &str = "application/x-www-form-urlencoded";
const MULTIPART: &str = "multipart/form-data";

pub struct Payload<'a> {
    pub body: Body,
    pub schema: Schema<'a>,
}

/// A media type that the operation takes.
struct Offer<'a> {
    media_type: &'a str,
    schema: Schema<'a>,
    encodings: &'a Value,
}

/// Finds the body, and adds its fields to `slots`.
pub fn payload<'a>(
    document: &'a Document,
    site: Site<'a>,
    parameters: &[Parameter<'a>],
    slots: &mut Vec<Slot<'a>>,
) -> Result<Option<Payload<'a>>, Rejection> {
    let consumes = items(
        site.operation
            .get("consumes")
            .unwrap_or(&document.root["consumes"]),
    );
    let consumes: Vec<_> = consumes.iter().take(32).filter_map(Value::as_str).collect();
    if parameters
        .iter()
        .any(|parameter| parameter.place == "formData")
    {
        return Ok(Some(swagger_form(document, &consumes, slots)));
    }
    let (declared, offers): (_, Vec<_>) = match parameters
        .iter()
        .find(|parameter| parameter.place == "body")
    {
        Some(Parameter { declared, .. }) => {
            let offer = |media_type| Offer {
                media_type,
                schema: document.schema(&declared["schema"]),
                encodings: &Value::Null,
            };
            (
                *declared,
                if consumes.is_empty() {
                    vec![offer(JSON)]
                } else {
                    consumes.into_iter().map(offer).collect()
                },
            )
        }
        None => {
            let declared = document
                .follow(&site.operation["requestBody"])
                .map_err(Rejection::Skip)?;
            let offer = |(media_type, media): (&'a String, &'a Value)| Offer {
                media_type,
                schema: document.schema(&media["schema"]),
                encodings: &media["encoding"],
            };
            (declared, members(&declared["content"]).map(offer).collect())
        }
    };
    let Some(offer) = offers.into_iter().min_by_key(Offer::rank) else {
        return Ok(None);
    };
    let encoding = offer.encoding();
    let array = encoding == Encoding::Json && offer.schema.typing().list;
    let mut fields = offer.schema.fields();
    fields.retain(|_, field| !field.schema.is("readOnly") && !array && encoding != Encoding::Raw);
    if fields.is_empty() && matches!(site.method, "get" | "head") {
        return Ok(None);
    }
    for (name, field) in fields {
        let mut slot = Slot::new(document, name, Place::Body, field.schema, field.required)?;
        (slot.input.style, slot.input.explode) = style(&offer.encodings[name], Place::Body);
        if slot.input.kind == Kind::File && encoding != Encoding::Multipart {
            slot.input.kind = Kind::String;
        }
        slots.push(slot);
    }
    let media_type = match encoding {
        _ if !offer.media_type.contains('*') => offer.media_type,
        Encoding::Json => JSON,
        Encoding::Multipart => MULTIPART,
        _ => "application/octet-stream",
    };
    let body = Body {
        media_type: media_type.to_owned(),
        encoding,
        required: declared["required"] == true,
        array,
    };
    Ok(Some(Payload {
        body,
        schema: offer.schema,
    }))
}

/// In Swagger 2.0 a form's fields are parameters, so they are among the slots already.
fn swagger_form<'a>(document: &'a Document, consumes: &[&str], slots: &[Slot]) -> Payload<'a> {
    let fields = || {
        slots
            .iter()
            .map(|slot| &slot.input)
            .filter(|input| input.place == Place::Body)
    };
    let multipart = fields().any(|field| field.kind == Kind::File)
        || (consumes.contains(&MULTIPART) && !consumes.contains(&FORM));
    let (media_type, encoding) = if multipart {
        (MULTIPART, Encoding::Multipart)
    } else {
        (FORM, Encoding::Form)
    };
    let body = Body {
        media_type: media_type.into(),
        encoding,
        required: fields().any(|field| field.required),
        array: false,
    };
    Payload {
        body,
        schema: document.schema(&Value::Null),
    }
}

/// A media type without its parameters.
pub fn essence(media_type: &str) -> String {
    media_type
        .split(';')
        .next()
        .unwrap_or_default()
        .trim()
        .to_ascii_lowercase()
}

pub fn is_json(essence: &str) -> bool {
    essence.ends_with("/json") || essence.ends_with("+json")
}

impl Offer<'_> {
    fn encoding(&self) -> Encoding {
        let kind = self.schema.typing().kind;
        match essence(self.media_type).as_str() {
            FORM => Encoding::Form,
            MULTIPART | "multipart/*" => Encoding::Multipart,
            "*/*" | "application/*" if !matches!(kind, Kind::File | Kind::String) => Encoding::Json,
            other if is_json(other) && kind != Kind::File => Encoding::Json,
            _ => Encoding::Raw,
        }
    }

    /// Lower is better. JSON keeps types, so it wins unless the operation is there to take a file.
    fn rank(&self) -> u8 {
        let essence = essence(self.media_type);
        let needs_file = || {
            self.schema.fields().values().any(|field| {
                field.required
                    && !field.schema.is("readOnly")
                    && field.schema.typing().kind == Kind::File
            })
        };
        match self.encoding() {
            Encoding::Multipart if needs_file() => 0,
            Encoding::Json if essence == JSON => 1,
            Encoding::Json if essence == "application/merge-patch+json" => 2,
            Encoding::Json if essence != "application/json-patch+json" => 3,
            Encoding::Json => 4,
            Encoding::Form => 5,
            Encoding::Multipart => 6,
            Encoding::Raw => 7,
        }
    }
}
