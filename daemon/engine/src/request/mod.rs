//! From what a caller gave to the request that a service gets.

mod address;
mod body;
mod check;
mod style;

use std::sync::Arc;

use http::{HeaderMap, HeaderName, HeaderValue, Method, header};
use serde_json::{Map, Value, json};
use sha2::{Digest, Sha256};
use url::{Origin, Url};
use yuan_shared::call::{Account, Arguments, DEFAULT_PROFILE};
use yuan_shared::field_path::plain_text;
use yuan_shared::operation::{Encoding, Operation, Place, Risk};
use yuan_shared::reply::Shape;
use yuan_shared::secret::{MASK, mask_fields, names_a_secret};
use yuan_shared::service::{Scheme, Service};
use yuan_shared::{Error, Result, Subtype, msg};

pub(crate) use self::address::set_query;
pub(crate) use self::body::Payload;
pub(crate) use self::check::{check, is_name};
use crate::auth::Session;
use crate::http::Response;
use crate::http::transport::Content;
use crate::run::Run;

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

/// A request that lacks only its credentials.
#[derive(Clone)]
pub(crate) struct Prepared {
    pub operation: Arc<Operation>,
    pub method: Method,
    pub url: Url,
    pub headers: HeaderMap,
    pub payload: Option<Payload>,
    /// The one origin that may be given credentials.
    pub trusted: Origin,
    /// The path inputs' values, in order.
    pub path_values: Vec<Value>,
}

impl Prepared {
    /// Builds the request from arguments that have been through [`check`].
    pub fn new(
        run: &Run,
        service: &Service,
        operation: &Arc<Operation>,
        arguments: &Arguments,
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
        request.payload = Payload::new(run, operation, arguments)?;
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
        Self {
            method: Method::GET,
            url,
            headers: headers.into_iter().collect(),
            payload: None,
            ..self.clone()
        }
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

    /// Sets a query parameter, or a top-level field of the body.
    pub fn set_parameter(&mut self, name: &str, value: Value, in_body: bool) {
        if !in_body {
            return set_query(&mut self.url, name, &plain_text(&value));
        }
        let payload = self
            .payload
            .get_or_insert_with(|| Payload::of(Encoding::Json, json!({})));
        if let Some(fields) = payload.value.as_object_mut() {
            fields.insert(name.to_owned(), value);
        }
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
        let is_attachment = response
            .header("content-disposition")
            .is_some_and(|it| it.starts_with("attachment"));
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

    fn is_secret(&self, name: &str) -> bool {
        let input = self
            .operation
            .inputs
            .iter()
            .find(|input| input.name.eq_ignore_ascii_case(name));
        input.map_or_else(|| names_a_secret(name), |input| input.secret)
    }

    pub fn masked(&self, mut value: Value) -> Value {
        mask_fields(&mut value, &|name| self.is_secret(name));
        value
    }

    pub fn shown_url(&self) -> String {
        let mut url = self.url.clone();
        for (name, _) in self
            .url
            .query_pairs()
            .filter(|(name, _)| self.is_secret(name))
        {
            set_query(&mut url, &name, MASK);
        }
        let secret_parts = self.path_inputs().filter(|(input, _)| input.secret);
        secret_parts.fold(url.to_string(), |url, (_, value)| {
            url.replace(&style::encode(&plain_text(value)), MASK)
        })
    }

    fn path_inputs(&self) -> impl Iterator<Item = (&yuan_shared::operation::Input, &Value)> {
        self.operation
            .inputs
            .iter()
            .filter(|input| input.place == Place::Path)
            .zip(&self.path_values)
    }

    /// The request as a person should see it before it is sent.
    pub fn preview(&self, session: &Session) -> Value {
        let credential = session
            .has_credential()
            .then_some(&session.account.service.conventions.scheme);
        let mut shown = self.clone();
        if let Some(payload) = &self.payload {
            let _ = shown.set_header("content-type", &payload.media_type);
        }
        let mut headers = self.masked(shown_headers(&shown.headers));
        match credential.filter(|_| self.url.origin() == self.trusted) {
            Some(Scheme::Header { name, prefix }) => {
                headers[name.to_lowercase()] = format!("{prefix} {MASK}").trim().into()
            }
            Some(Scheme::Basic) => headers["authorization"] = format!("Basic {MASK}").into(),
            Some(Scheme::Cookie { .. }) => headers["cookie"] = MASK.into(),
            Some(Scheme::Query { name }) => set_query(&mut shown.url, name, MASK),
            None => {}
        }
        let body = self
            .payload
            .as_ref()
            .map(|payload| self.masked(payload.shown()));
        json!({"method": self.method.as_str(), "url": shown.shown_url(), "headers": headers, "body": body})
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

    /// The words after `yuan` of the read that shows whether this write took effect.
    pub fn read_back_command(&self, account: &Account) -> Vec<String> {
        let name = account.service.name.clone();
        if self.path_inputs().any(|(input, _)| input.secret) {
            // That read would repeat the secret.
            return ["audit", "list", "--service", &name, "--limit", "5"]
                .map(str::to_owned)
                .into();
        }
        let mut words = match &self.operation.read_back {
            Some(read) => {
                let taken = read
                    .inputs
                    .iter()
                    .filter(|input| input.place == Place::Path)
                    .count();
                let values = self.path_values.iter().take(taken).map(plain_text);
                [name]
                    .into_iter()
                    .chain(read.command.iter().cloned())
                    .chain(values)
                    .collect()
            }
            None => {
                let base = account.service.base_url.path().trim_end_matches('/');
                let path = self
                    .url
                    .path()
                    .strip_prefix(base)
                    .unwrap_or(self.url.path());
                vec![
                    "api".into(),
                    "GET".into(),
                    path.into(),
                    "--service".into(),
                    name,
                ]
            }
        };
        if account.profile != DEFAULT_PROFILE {
            words.extend(["--as".into(), account.profile.clone()]);
        }
        words
    }
}

/// Headers as JSON, with those that carry credentials masked.
pub(crate) fn shown_headers(headers: &HeaderMap) -> Value {
    let text = |value: &HeaderValue| String::from_utf8_lossy(value.as_bytes()).into_owned();
    let shown = |value: &HeaderValue| {
        if value.is_sensitive() {
            MASK.into()
        } else {
            text(value).into()
        }
    };
    headers
        .iter()
        .map(|(name, value)| (name.to_string(), shown(value)))
        .collect::<Map<_, _>>()
        .into()
}
