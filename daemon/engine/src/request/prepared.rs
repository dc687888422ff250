//! A request that lacks only its credentials.

use std::sync::Arc;

use http::{HeaderMap, HeaderName, HeaderValue, Method, header};
use serde_json::{Value, json};
use sha2::{Digest, Sha256};
use url::{Origin, Url};
use yuan_shared::attachment::Attachment;
use yuan_shared::call::Arguments;
use yuan_shared::field_path::plain_text;
use yuan_shared::operation::{Encoding, Operation, Place, Risk};
use yuan_shared::reply::Shape;
use yuan_shared::service::Service;
use yuan_shared::{Error, FieldPath, Result, Subtype, msg};

use super::address::{self, set_query};
use super::body::{Payload, set_field};
use super::style;
use crate::net::response::Response;
use crate::net::transport::Content;

/// Headers that would change which operation is meant, where it goes, or who is asking.
const FORBIDDEN_HEADERS: [&str; 11] = [
    "x-http-method-override",
    "x-http-method",
    "x-method-override",
    "x-original-url",
    "x-rewrite-url",
    "host",
    "authorization",
    "proxy-authorization",
    "content-length",
    "transfer-encoding",
    "connection",
];

#[derive(Clone)]
pub struct Prepared {
    pub operation: Arc<Operation>,
    pub method: Method,
    pub url: Url,
    pub headers: HeaderMap,
    pub payload: Option<Payload>,
    /// The one origin that may be given credentials.
    pub trusted: Origin,
    /// The path inputs' values, in order.
    pub path_values: Vec<Value>,
    /// It is sent once, and its reply is not interpreted.
    pub is_raw: bool,
}

impl Prepared {
    /// Builds the request from arguments that are checked and hold no names.
    pub fn new(
        service: &Service,
        operation: &Arc<Operation>,
        arguments: &Arguments,
        attachments: &[Attachment],
    ) -> Result<Self> {
        let given = |place| {
            let inputs = operation
                .inputs
                .iter()
                .filter(move |input| input.place == place);
            inputs.filter_map(|input| Some((input, arguments.values.get(&input.flag)?)))
        };
        let method = Method::from_bytes(operation.method.as_bytes()).map_err(Error::bug)?;
        let url = address::build(&service.base_url, operation, arguments)?;
        let mut request = Self {
            operation: operation.clone(),
            method,
            ..Self::read(service, url)?
        };
        request.path_values = given(Place::Path).map(|(_, value)| value.clone()).collect();
        request.payload = Payload::new(operation, arguments, attachments)?;
        let accept = match (&operation.reply.stream, operation.reply.shape) {
            (Some(_), _) => "text/event-stream, application/json",
            (_, Shape::File) => "*/*",
            _ => "application/json, */*;q=0.5",
        };
        request
            .headers
            .entry(header::ACCEPT)
            .or_insert(HeaderValue::from_static(accept));
        let declared = given(Place::Header)
            .map(|(input, value)| (input.name.clone(), style::simple(input, value)));
        for (name, value) in declared.chain(arguments.headers.iter().cloned()) {
            if FORBIDDEN_HEADERS.contains(&name.to_ascii_lowercase().replace('_', "-").as_str()) {
                return Err(Error::new(
                    Subtype::InvalidValue,
                    msg!("value.forbidden_header", name = name),
                ));
            }
            request.set_header(&name, &value)?;
        }
        let cookies: Vec<_> = given(Place::Cookie)
            .map(|(input, value)| style::cookie(input, value))
            .collect();
        if !cookies.is_empty() {
            request.set_header("cookie", &cookies.join("; "))?;
        }
        let in_body = request
            .payload
            .as_ref()
            .and_then(Payload::fields)
            .is_some_and(|body| body.get("_method").is_some());
        if in_body
            || request
                .url
                .query_pairs()
                .any(|(name, _)| name.eq_ignore_ascii_case("_method"))
        {
            return Err(Error::new(
                Subtype::InvalidValue,
                msg!("value.forbidden_header", name = "_method"),
            ));
        }
        Ok(request)
    }

    /// A plain GET.
    pub fn read(service: &Service, url: Url) -> Result<Self> {
        let operation = Operation {
            method: "GET".into(),
            risk: Risk::Read,
            ..Operation::default()
        };
        let mut request = Self {
            operation: operation.into(),
            method: Method::GET,
            url,
            headers: HeaderMap::new(),
            payload: None,
            trusted: service.base_url.origin(),
            path_values: Vec::new(),
            is_raw: false,
        };
        for (name, value) in &service.conventions.headers {
            request.set_header(name, value)?;
        }
        Ok(request)
    }

    /// A GET of an address that this request led to. It carries none of the caller's headers.
    pub fn read_of(&self, url: Url) -> Self {
        let headers = self
            .headers
            .get(header::ACCEPT)
            .map(|accept| (header::ACCEPT, accept.clone()));
        let operation = Operation {
            risk: Risk::Read,
            ..Operation::clone(&self.operation)
        };
        Self {
            operation: operation.into(),
            method: Method::GET,
            url,
            headers: headers.into_iter().collect(),
            payload: None,
            ..self.clone()
        }
    }

    pub fn is_read(&self) -> bool {
        self.operation.risk == Risk::Read
    }

    pub fn set_header(&mut self, name: &str, value: &str) -> Result<()> {
        let invalid = || {
            Error::new(
                Subtype::InvalidValue,
                msg!("value.not_a_header", name = name),
            )
        };
        let value = HeaderValue::from_bytes(value.as_bytes()).map_err(|_| invalid())?;
        self.headers
            .insert(HeaderName::try_from(name).map_err(|_| invalid())?, value);
        Ok(())
    }

    /// A query parameter, or a field of the body, as text.
    pub fn parameter(&self, name: &str, in_body: bool) -> Option<String> {
        if !in_body {
            return self
                .url
                .query_pairs()
                .find(|(own, _)| own == name)
                .map(|(_, value)| value.into_owned());
        }
        let body = &self.payload.as_ref()?.value;
        let value = body.get(name).or_else(|| FieldPath::from(name).get(body))?;
        (!value.is_null()).then(|| plain_text(value))
    }

    pub fn set_parameter(&mut self, name: &str, value: Value, in_body: bool) -> Result<()> {
        if !in_body {
            set_query(&mut self.url, name, &plain_text(&value));
            return Ok(());
        }
        let payload = self
            .payload
            .get_or_insert_with(|| Payload::of(Encoding::Json, json!({})));
        set_field(
            &mut payload.value,
            &name.split('.').collect::<Vec<_>>(),
            value,
        )
    }

    /// The body's bytes. The headers that describe them are added to `headers`.
    pub fn content(&self, headers: &mut HeaderMap) -> Result<Content> {
        self.payload
            .as_ref()
            .map_or(Ok(Content::Whole(bytes::Bytes::new())), |body| {
                body.encode(&self.operation, headers)
            })
    }

    /// Whether a successful reply is bytes to save, and not data to read.
    pub fn expects_file(&self, response: &Response) -> bool {
        let is_attachment = response.is_attachment();
        match self.operation.reply.shape {
            Shape::File => is_attachment || !response.is_json() || self.operation.errors.is_empty(),
            Shape::List => false,
            Shape::Record => !response.is_json() && (is_attachment || !response.is_html()),
            // A mislabelled page, saved as it came, would pass for the whole list.
            Shape::Unknown => {
                !response.is_json()
                    && (is_attachment
                        || !(self.operation.paging.is_some() || response.header("link").is_some()))
            }
        }
    }

    /// The same for any two requests that ask for the same thing, in whatever order their parts were given.
    pub fn fingerprint(&self) -> Result<String> {
        let mut query: Vec<_> = self.url.query_pairs().collect();
        query.sort_by(|a, b| a.0.cmp(&b.0));
        let mut headers: Vec<_> = self
            .headers
            .iter()
            .map(|(name, value)| (name.as_str(), value.as_bytes()))
            .collect();
        headers.sort_unstable();
        let head = json!([
            self.method.as_str(),
            &self.url[..url::Position::AfterPath],
            query,
            headers
        ]);
        let mut hash = Sha256::new_with_prefix(head.to_string());
        self.payload
            .iter()
            .try_for_each(|payload| payload.digest(&mut hash))?;
        Ok(hex::encode(hash.finalize()))
    }
}
