//! Writing JSON text as it is, or in ASCII.

use std::io::Write;

use yuan_shared::{Error, Result, files};

pub fn put(out: &mut dyn Write, bytes: &[u8]) -> Result<()> {
    out.write_all(bytes).map_err(files::scratch_failed)
}

/// Outside its strings JSON is ASCII already, so every other character can be escaped in place.
pub fn write_json_text(out: &mut dyn Write, json: &[u8], ascii: bool) -> Result<()> {
    if !ascii || json.is_ascii() {
        return put(out, json);
    }
    let mut escaped = Vec::with_capacity(json.len() * 2);
    for unit in str::from_utf8(json).map_err(Error::bug)?.encode_utf16() {
        match u8::try_from(unit).ok().filter(u8::is_ascii) {
            Some(byte) => escaped.push(byte),
            None => escaped.extend_from_slice(format!("\\u{unit:04x}").as_bytes()),
        }
    }
    put(out, &escaped)
}
