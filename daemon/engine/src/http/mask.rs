//! Keeping the caller's credential out of what a service says. Some quote it back, above all when they refuse it.

use base64::Engine as _;
use base64::prelude::BASE64_STANDARD;
use serde_json::Value;
use yuan_shared::Secret;
use yuan_shared::secret::MASK;

/// A shorter credential could be part of a phone number or a name.
const SHORTEST_MASKED_ANYWHERE: usize = 16;
/// A shorter one is no secret, and would be a word of most replies.
const SHORTEST_MASKED: usize = 4;

/// `bytes` with the credential masked, or `None` where they do not hold it.
pub fn masked(bytes: &[u8], credential: Option<&Secret>) -> Option<String> {
    let credential = credential?.expose();
    if credential.len() < SHORTEST_MASKED {
        return None;
    }
    let mut spellings = vec![credential.to_owned()];
    if credential.contains('/') {
        spellings.push(credential.replace('/', "\\/"));
    }
    if credential.contains(':') {
        spellings.push(BASE64_STANDARD.encode(credential));
    }
    spellings.retain(|spelling| memchr::memmem::find(bytes, spelling.as_bytes()).is_some());
    if spellings.is_empty() {
        return None;
    }
    let original = str::from_utf8(bytes).ok()?;
    let mut text = original.to_owned();
    for spelling in spellings {
        if spelling.len() >= SHORTEST_MASKED_ANYWHERE {
            text = text.replace(&spelling, MASK);
        } else if let Ok(mut json) = serde_json::from_str::<Value>(&text) {
            if mask_in_strings(&mut json, credential) {
                text = json.to_string();
            }
        } else {
            text = without_word(&text, &spelling);
        }
    }
    (text != original).then_some(text)
}

/// Names and numbers are left alone. Returns whether anything was masked.
fn mask_in_strings(json: &mut Value, word: &str) -> bool {
    let each = |found: bool, inner: &mut Value| mask_in_strings(inner, word) || found;
    match json {
        Value::Array(items) => items.iter_mut().fold(false, each),
        Value::Object(fields) => fields.values_mut().fold(false, each),
        Value::String(text) => {
            let masked = without_word(text, word);
            std::mem::replace(text, masked) != *text
        }
        _ => false,
    }
}

fn without_word(text: &str, word: &str) -> String {
    let is_joined = |next: Option<char>| {
        next.is_some_and(|c| c.is_ascii_alphanumeric() || c == '_' || c == '-')
    };
    let mut masked = String::new();
    let mut copied = 0;
    for (start, _) in text.match_indices(word) {
        let end = start + word.len();
        if !is_joined(text[..start].chars().next_back()) && !is_joined(text[end..].chars().next()) {
            masked.extend([&text[copied..start], MASK]);
            copied = end;
        }
    }
    masked + &text[copied..]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_long_credential_is_masked_anywhere_and_a_short_one_only_as_a_word_of_text() {
        for (credential, reply, expected) in [
            (
                "0123456789abcdef",
                r#"{"u":"/x0123456789abcdefy"}"#,
                Some(r#"{"u":"/x***y"}"#),
            ),
            (
                "01234567/9abcdef",
                r#"["01234567\/9abcdef"]"#,
                Some(r#"["***"]"#),
            ),
            (
                "ann:long-password",
                "Basic YW5uOmxvbmctcGFzc3dvcmQ=",
                Some("Basic ***"),
            ),
            ("12345678", r#"{"phone":"13812345678","id":12345678}"#, None),
            (
                "12345678",
                r#"{"12345678":"密钥12345678无效"}"#,
                Some(r#"{"12345678":"密钥***无效"}"#),
            ),
            ("12345678", "bad key: 12345678.", Some("bad key: ***.")),
        ] {
            assert_eq!(
                masked(reply.as_bytes(), Some(&Secret::new(credential))).as_deref(),
                expected,
                "{reply}"
            );
        }
    }
}
