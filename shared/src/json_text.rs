//! JSON kept as text, so that a row crosses from the service to the output without being parsed.

use std::borrow::Cow;
use std::io::Write;

use serde::de::{Deserializer, MapAccess, Visitor};
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

use crate::{Error, Result, Subtype, files, limits, msg};

/// Appends valid JSON without its white space, so that it is one line. Half a surrogate pair, which no parser
/// downstream would accept, becomes U+FFFD.
pub fn compact(json: &str, out: &mut Vec<u8>) -> Result<()> {
    let bytes = json.as_bytes();
    let (mut at, mut copied, mut depth) = (0, 0, 0);
    while let Some(&byte) = bytes.get(at) {
        at += 1;
        match byte {
            b'"' => loop {
                at += memchr::memchr2(b'"', b'\\', &bytes[at..])
                    .map_or(bytes.len() - at, |found| found + 1);
                if at == bytes.len() || bytes[at - 1] == b'"' {
                    break;
                }
                match (surrogate(bytes, at - 1), surrogate(bytes, at + 5)) {
                    (Some(0xD8..=0xDB), Some(0xDC..)) => at += 11,
                    (Some(_), _) => {
                        out.extend_from_slice(&bytes[copied..at - 1]);
                        out.extend_from_slice("\u{FFFD}".as_bytes());
                        at += 5;
                        copied = at;
                    }
                    (None, _) => at += 1,
                }
            },
            b' ' | b'\t' | b'\n' | b'\r' => {
                out.extend_from_slice(&bytes[copied..at - 1]);
                copied = at;
            }
            // The envelope and a list add levels of their own, and parsers stop at the same limit.
            b'[' | b'{' if depth + 4 >= limits::NESTING => {
                return Err(Error::new(
                    Subtype::TooLarge,
                    msg!("reply.too_deep", limit = limits::NESTING),
                ));
            }
            b'[' | b'{' => depth += 1,
            b']' | b'}' => depth -= 1,
            _ => {}
        }
    }
    out.extend_from_slice(&bytes[copied..]);
    Ok(())
}

/// The high byte of the `\uXXXX` escape at `at`, if that is half of a surrogate pair.
fn surrogate(bytes: &[u8], at: usize) -> Option<u8> {
    let [b'\\', b'u', digits @ .., _, _] = bytes.get(at..at + 6)? else {
        return None;
    };
    u8::from_str_radix(str::from_utf8(digits).ok()?, 16)
        .ok()
        .filter(|high| (0xD8..=0xDF).contains(high))
}

/// The lines of a piece of rows, each without its newline.
pub fn lines(rows: &[u8]) -> impl Iterator<Item = &[u8]> {
    let mut start = 0;
    memchr::memchr_iter(b'\n', rows)
        .map(move |end| &rows[std::mem::replace(&mut start, end + 1)..end])
}

/// The keys of a JSON object, repeats included, each with its value as JSON text.
pub fn fields(json: &str) -> serde_json::Result<Vec<(Cow<'_, str>, &str)>> {
    #[derive(Deserialize)]
    struct Key<'a>(#[serde(borrow)] Cow<'a, str>);
    struct Fields;

    impl<'a> Visitor<'a> for Fields {
        type Value = Vec<(Cow<'a, str>, &'a str)>;

        fn expecting(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
            formatter.write_str("an object")
        }

        fn visit_map<A: MapAccess<'a>>(self, mut map: A) -> Result<Self::Value, A::Error> {
            let mut fields = Vec::with_capacity(16);
            while let Some((Key(key), value)) = map.next_entry::<_, &RawValue>()? {
                fields.push((key, value.get()));
            }
            Ok(fields)
        }
    }

    let mut parser = serde_json::Deserializer::from_str(json);
    let fields = parser.deserialize_map(Fields)?;
    parser.end().map(|()| fields)
}

/// Adds a row to a scratch file, or to memory.
pub fn write_line(out: &mut impl Write, row: &impl Serialize) -> Result<()> {
    let written = serde_json::to_writer(&mut *out, row).map_err(std::io::Error::from);
    written
        .and_then(|()| out.write_all(b"\n"))
        .map_err(files::scratch_failed)
}

pub fn to_lines<T: Serialize>(rows: &[T]) -> Result<Vec<u8>> {
    let mut lines = Vec::new();
    rows.iter()
        .try_for_each(|row| write_line(&mut lines, row))
        .map(|()| lines)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::{Config, RngSeed};
    use serde_json::Value;

    use super::*;

    fn compacted(json: &str) -> Result<String> {
        let mut out = Vec::new();
        compact(json, &mut out).map(|()| String::from_utf8(out).unwrap())
    }

    #[test]
    fn only_white_space_outside_strings_goes() {
        let json = "{\r\n\t\"a b\" : [ 1.10 , \"x \\\" y\\\\\" , \"\\ud83d\\ude00\" ]\n}";
        assert_eq!(
            compacted(json).unwrap(),
            r#"{"a b":[1.10,"x \" y\\","\ud83d\ude00"]}"#
        );
    }

    #[test]
    fn half_a_pair_is_replaced() {
        assert_eq!(
            compacted(r#"["a\ud83d","\ude00\u4e2d"]"#).unwrap(),
            "[\"a\u{FFFD}\",\"\u{FFFD}\\u4e2d\"]"
        );
    }

    #[test]
    fn deep_nesting_is_refused() {
        assert_eq!(
            compacted(&("[".repeat(200) + &"]".repeat(200)))
                .unwrap_err()
                .subtype,
            Subtype::TooLarge
        );
    }

    proptest! {
        #![proptest_config(Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

        #[test]
        fn compact_json_is_one_line_with_the_same_meaning(
            text in r#"(a| |张|\[|\}|u|d83d|\\\\|\\"|\\n|\\u0041|\\ud83d|\\ude00){0,8}"#, gap in "[ \t\r\n]{0,2}"
        ) {
            let json = format!(r#"{{{gap}"{text}"{gap}:{gap}["{text}",{gap}1.10]{gap}}}"#);
            let line = compacted(&json).unwrap();
            let value: Value = serde_json::from_str(&line).unwrap();
            prop_assert!(!line.contains(['\t', '\r', '\n']));
            prop_assert!(serde_json::from_str::<Value>(&json).ok().is_none_or(|original| original == value));
        }
    }
}
