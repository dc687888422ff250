//! A reply as it came, for `--raw`.

use base64::Engine as _;
use base64::prelude::BASE64_STANDARD;
use indexmap::IndexMap;
use serde::Serialize;
use serde_json::Value;
use yuan_shared::secret::MASK;

use super::answer::text_of;
use crate::http::mask::masked;
use crate::net::response::Response;

#[derive(Serialize)]
pub struct Raw {
    status: u16,
    /// The values of a repeated header are joined with commas.
    headers: IndexMap<String, String>,
    /// JSON as JSON, other text as a string, and other bytes in base64.
    body: Value,
    #[serde(skip_serializing_if = "Option::is_none")]
    encoding: Option<&'static str>,
}

impl Raw {
    pub fn of(response: &Response) -> Self {
        let mut headers = IndexMap::<_, String>::new();
        for (name, value) in &response.headers {
            let text = masked(value.as_bytes(), response.credential.as_ref());
            let mut text =
                text.unwrap_or_else(|| String::from_utf8_lossy(value.as_bytes()).into_owned());
            // A cookie may be a credential of its own.
            if name == http::header::SET_COOKIE {
                text = format!("{}={MASK}", text.split('=').next().unwrap_or_default());
            }
            headers
                .entry(name.to_string())
                .and_modify(|earlier| earlier.extend([", ", &text]))
                .or_insert(text);
        }
        let (body, encoding) = match text_of(response) {
            Some(text) => (
                serde_json::from_str(&text).unwrap_or_else(|_| text.into()),
                None,
            ),
            None => (
                BASE64_STANDARD.encode(&response.body).into(),
                Some("base64"),
            ),
        };
        Self {
            status: response.status.as_u16(),
            headers,
            body,
            encoding,
        }
    }
}
