//! Any text through the filter of hidden characters, and any JSON through the compactor.

#![no_main]

use libfuzzer_sys::fuzz_target;
use serde_json::value::RawValue;
use serde_json::{Value, json};
use yuan_shared::unsafe_text::{find, json_needs_a_look, strip, strip_value};
use yuan_shared::{Subtype, json_text};

fuzz_target!(|bytes: &[u8]| {
    let text = String::from_utf8_lossy(bytes);
    check_text(&text);
    if let Ok(json) = serde_json::from_str::<&RawValue>(&text) {
        check_json(json.get());
    }
});

/// The characters that no neighbour excuses, listed here so that the filter is not its own judge.
fn is_never_shown(c: char) -> bool {
    matches!(c, '\0'..='\x08' | '\x0B' | '\x0C' | '\x0E'..='\x1F' | '\x7F'..='\u{9F}' | '\u{200B}' | '\u{FEFF}')
        || matches!(c, '\u{202A}'..='\u{202E}' | '\u{2060}'..='\u{2069}' | '\u{E0000}'..='\u{E0061}')
}

fn check_text(text: &str) {
    let mut removed = 0;
    let clean = strip(text, &mut removed);
    assert!(
        find(&clean).is_none() && !clean.contains(is_never_shown),
        "{clean:?}"
    );
    assert_eq!(strip(&clean, &mut 0), clean);
    assert_eq!([removed == 0, find(text).is_none()], [clean == text; 2]);
    let mut rest = text.chars();
    assert!(
        clean.chars().all(|kept| rest.any(|c| c == kept)),
        "something was added or moved"
    );
    let letters = |text: &str| text.chars().filter(|c| c.is_alphanumeric()).count();
    assert!(
        text.contains('\x1B') || letters(text) == letters(&clean),
        "a letter was lost"
    );
    assert!(removed == 0 || json_needs_a_look(json!(text).to_string().as_bytes()));
}

fn check_json(json: &str) {
    let mut line = Vec::new();
    if let Err(error) = json_text::compact(json, &mut line) {
        assert!(error.subtype == Subtype::TooLarge && json.matches(['[', '{']).count() > 100);
        return;
    }
    assert!(!line.contains(&b'\n') && !line.contains(&b'\r'));
    let mut again = Vec::new();
    json_text::compact(str::from_utf8(&line).unwrap(), &mut again).unwrap();
    assert_eq!(again, line);

    let value: Value = serde_json::from_slice(&line).unwrap();
    // Only half a surrogate pair keeps the original from being parsed.
    assert!(
        serde_json::from_str::<Value>(json)
            .ok()
            .is_none_or(|original| original == value)
    );
    let (mut clean, mut removed) = (value.clone(), 0);
    strip_value(&mut clean, &mut removed);
    assert_eq!(removed == 0, clean == value);
    assert!(removed == 0 || json_needs_a_look(&line));
    assert_cleaned(&value, &clean);
}

/// Every member is still there, in its place, and only text has changed.
fn assert_cleaned(before: &Value, after: &Value) {
    match (before, after) {
        (Value::String(before), Value::String(after)) => assert_eq!(strip(before, &mut 0), *after),
        (Value::Array(before), Value::Array(after)) => {
            assert_eq!(before.len(), after.len());
            before
                .iter()
                .zip(after)
                .for_each(|(before, after)| assert_cleaned(before, after));
        }
        (Value::Object(before), Value::Object(after)) => {
            assert_eq!(before.len(), after.len());
            for ((old_key, before), (key, after)) in before.iter().zip(after) {
                assert!(
                    find(key).is_none() && (key == old_key || find(old_key).is_some()),
                    "{key:?}"
                );
                assert_cleaned(before, after);
            }
        }
        _ => assert_eq!(before, after),
    }
}
