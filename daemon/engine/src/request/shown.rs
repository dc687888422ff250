//! A request as people see it: with its secrets masked.

use http::{HeaderMap, HeaderValue};
use serde::Serialize;
use serde_json::{Map, Value};
use yuan_shared::call::{Account, DEFAULT_PROFILE};
use yuan_shared::field_path::plain_text;
use yuan_shared::operation::{Input, Place};
use yuan_shared::secret::{MASK, mask_fields, mask_quoted, mask_values, values_within};
use yuan_shared::service::Scheme;

use super::address::set_query;
use super::prepared::Prepared;
use super::style;

#[derive(Serialize)]
pub struct ShownRequest {
    method: String,
    url: String,
    headers: Value,
    body: Option<Value>,
}

impl Prepared {
    /// Masks the fields that are named as secrets are.
    pub fn masked(&self, mut value: Value) -> Value {
        mask_fields(&mut value, &|name| self.operation.names_a_secret(name));
        value
    }

    /// The same, but where the command is about secrets, any value may be one.
    pub fn masked_body(&self, mut body: Value) -> Value {
        if self.operation.handles_secrets() {
            mask_values(&mut body);
        }
        self.masked(body)
    }

    /// The secrets in its body, which a service may quote back.
    pub fn secret_values(&self) -> Vec<String> {
        let is_secret =
            |name: &str| self.operation.handles_secrets() || self.operation.names_a_secret(name);
        self.payload
            .iter()
            .flat_map(|payload| values_within(&payload.value, &is_secret))
            .collect()
    }

    /// A reply, fit to be stored.
    pub fn without_secrets(&self, mut reply: Value) -> Value {
        mask_quoted(&mut reply, &self.secret_values());
        self.masked(reply)
    }

    pub fn shown_url(&self) -> String {
        let mut url = self.url.clone();
        for (name, _) in self.url.query_pairs() {
            if self.operation.names_a_secret(&name) {
                set_query(&mut url, &name, MASK);
            }
        }
        let mut url = url.to_string();
        for secret in self.secret_path_values() {
            url = url.replace(&style::encode(&plain_text(secret)), MASK);
        }
        url
    }

    fn secret_path_values(&self) -> impl Iterator<Item = &Value> {
        let inputs = self.operation.inputs.iter().filter(is_in_path);
        inputs
            .zip(&self.path_values)
            .filter(|(input, _)| input.secret)
            .map(|(_, value)| value)
    }

    /// `scheme` is how the caller's credential would travel, if there is one.
    pub fn shown(&self, scheme: Option<&Scheme>) -> ShownRequest {
        let mut signed = self.clone();
        if let Some(payload) = &self.payload {
            let _ = signed.set_header("content-type", &payload.media_type);
        }
        let mut headers = self.shown_headers(&signed.headers);
        if let Some(scheme) = scheme
            && self.url.origin() == self.trusted
        {
            match scheme {
                Scheme::Header { name, prefix } => {
                    headers[name.to_lowercase()] = format!("{prefix} {MASK}").trim().into()
                }
                Scheme::Basic => headers["authorization"] = format!("Basic {MASK}").into(),
                Scheme::Cookie { .. } => headers["cookie"] = MASK.into(),
                Scheme::Query { name } => set_query(&mut signed.url, name, MASK),
            }
        }
        ShownRequest {
            method: self.method.to_string(),
            url: signed.shown_url(),
            headers,
            body: self
                .payload
                .as_ref()
                .map(|payload| self.masked_body(payload.shown())),
        }
    }

    pub fn shown_headers(&self, headers: &HeaderMap) -> Value {
        let shown = |value: &HeaderValue| {
            if value.is_sensitive() {
                MASK.into()
            } else {
                String::from_utf8_lossy(value.as_bytes()).into()
            }
        };
        let headers: Map<_, _> = headers
            .iter()
            .map(|(name, value)| (name.to_string(), shown(value)))
            .collect();
        self.masked(headers.into())
    }

    /// The words after `yuan` of the read that shows whether this write took effect.
    pub fn read_back_command(&self, account: &Account) -> Vec<String> {
        let service = account.service.name.as_str();
        // A GET of its address would repeat a secret, or be the write itself.
        let is_unreadable = self.method.is_safe() && self.operation.read_back.is_none();
        if self.secret_path_values().next().is_some() || is_unreadable {
            return ["audit", "list", "--service", service, "--limit", "5"]
                .map(str::to_owned)
                .into();
        }
        let mut words = match &self.operation.read_back {
            Some(read) => {
                let taken = read.inputs.iter().filter(is_in_path).count();
                let mut words = vec![service.to_owned()];
                words.extend(read.command.iter().cloned());
                words.extend(self.path_values.iter().take(taken).map(plain_text));
                words
            }
            None => {
                let base = account.service.base_url.path().trim_end_matches('/');
                let path = self
                    .url
                    .path()
                    .strip_prefix(base)
                    .unwrap_or(self.url.path());
                ["api", "GET", path, "--service", service]
                    .map(str::to_owned)
                    .into()
            }
        };
        if account.profile != DEFAULT_PROFILE {
            words.extend(["--as".into(), account.profile.clone()]);
        }
        words
    }
}

fn is_in_path(input: &&Input) -> bool {
    input.place == Place::Path
}
