//! Characters that hide or disguise text: bidi controls, zero-width and tag characters, and terminal escapes.

use std::borrow::Cow;
use std::ops::Range;

use serde_json::Value;

/// The tag sequences that follow 🏴 in the flags of England, Scotland and Wales.
const FLAG_TAGS: [&str; 3] = [
    "\u{E0067}\u{E0062}\u{E0065}\u{E006E}\u{E0067}\u{E007F}",
    "\u{E0067}\u{E0062}\u{E0073}\u{E0063}\u{E0074}\u{E007F}",
    "\u{E0067}\u{E0062}\u{E0077}\u{E006C}\u{E0073}\u{E007F}",
];

/// The first unsafe character in `text`.
pub fn find(text: &str) -> Option<char> {
    next_unsafe(text, 0).and_then(|range| text[range].chars().next())
}

/// `text` without its unsafe characters, which are added to `removed`. An escape sequence counts as one.
pub fn strip<'a>(text: &'a str, removed: &mut u64) -> Cow<'a, str> {
    let (mut clean, mut from) = (String::new(), 0);
    while let Some(range) = next_unsafe(text, from) {
        clean.push_str(&text[from..range.start]);
        from = range.end;
        *removed += 1;
    }
    if from == 0 {
        return text.into();
    }
    clean.push_str(&text[from..]);
    // A joiner may have lost the neighbour that made it safe.
    if find(&clean).is_some() {
        strip(&clean, removed).into_owned().into()
    } else {
        clean.into()
    }
}

/// [`strip`] on every string and key.
pub fn strip_value(value: &mut Value, removed: &mut u64) {
    match value {
        Value::String(text) => {
            if let Cow::Owned(clean) = strip(text, removed) {
                *text = clean;
            }
        }
        Value::Array(items) => items.iter_mut().for_each(|item| strip_value(item, removed)),
        Value::Object(fields) => {
            fields
                .values_mut()
                .for_each(|field| strip_value(field, removed));
            if fields.keys().any(|key| find(key).is_some()) {
                let before = std::mem::take(fields);
                for (key, field) in before.clone() {
                    // A disguised key must not overwrite the one it imitates.
                    let mut clean = strip(&key, removed).into_owned();
                    while clean != key
                        && (before.contains_key(&clean) || fields.contains_key(&clean))
                    {
                        clean.push('_');
                    }
                    fields.insert(clean, field);
                }
            }
        }
        _ => {}
    }
}

/// False where JSON text certainly holds no unsafe character and no `\u` escape, so it can be printed unparsed.
pub fn json_needs_a_look(json: &[u8]) -> bool {
    // These lead every UTF-8 sequence that `next_unsafe` can object to, and no Chinese character.
    let suspect = |byte: u8| matches!(byte, b'\\' | 0x7F | 0xC2 | 0xD8 | 0xE1 | 0xE2 | 0xEF | 0xF3);
    const BLOCK: usize = 64;
    json.chunks(BLOCK)
        .enumerate()
        .filter(|(_, block)| block.iter().fold(false, |any, &byte| any | suspect(byte)))
        .any(|(number, block)| {
            (0..block.len()).any(|at| match json[number * BLOCK + at..] {
                [b'\\', escaped, ..] => matches!(escaped, b'u' | b'b' | b'f' | b'r'),
                // Full-width punctuation, which Chinese text is full of.
                [0xEF, 0xBC, ..] => false,
                [byte, ..] => suspect(byte),
                [] => false,
            })
        })
}

fn next_unsafe(text: &str, mut from: usize) -> Option<Range<usize>> {
    loop {
        let (offset, found) = text[from..].char_indices().find(|&(_, c)| is_suspect(c))?;
        let start = from + offset;
        from = start + found.len_utf8();
        let (before, after) = (
            text[..start].chars().next_back(),
            text[from..].chars().next(),
        );
        let either = |test: fn(char) -> bool| before.is_some_and(test) || after.is_some_and(test);
        let ordinary = match found {
            '\r' => after == Some('\n'),
            '\u{200D}' if before.is_some_and(is_emoji) && after.is_some_and(is_emoji) => true,
            '\u{200C}' | '\u{200D}' | '\u{180E}' => before.is_some_and(needs_joiners),
            '\u{200E}' | '\u{200F}' | '\u{061C}' => either(is_right_to_left),
            '\u{E0067}' if before == Some('🏴') => {
                let flag = FLAG_TAGS
                    .iter()
                    .find(|tags| text[start..].starts_with(**tags));
                flag.inspect(|tags| from = start + tags.len()).is_some()
            }
            '\u{1B}' => return Some(start..from + escape_length(&text[from..])),
            _ => false,
        };
        if !ordinary {
            return Some(start..from);
        }
    }
}

fn is_suspect(c: char) -> bool {
    (c.is_control() && c != '\t' && c != '\n')
        || matches!(c, '\u{061C}' | '\u{180E}' | '\u{200B}'..='\u{200F}' | '\u{202A}'..='\u{202E}'
            | '\u{2060}'..='\u{206F}' | '\u{FEFF}' | '\u{FFF9}'..='\u{FFFB}' | '\u{E0000}'..='\u{E007F}')
}

/// How much of the text after an ESC is a control sequence such as `[31m`. Other sequences are harmless without it.
fn escape_length(rest: &str) -> usize {
    let Some(sequence) = rest.strip_prefix('[') else {
        return 0;
    };
    let parameters = sequence
        .bytes()
        .take_while(|byte| (0x30..=0x3F).contains(byte))
        .count();
    match sequence.as_bytes().get(parameters) {
        Some(0x40..=0x7E) => parameters + 2,
        _ => 0,
    }
}

fn is_emoji(c: char) -> bool {
    matches!(c, '\u{2190}'..='\u{2BFF}' | '\u{FE0F}' | '\u{1F000}'..='\u{1FAFF}')
}

/// Arabic, Syriac, the Indic scripts, Myanmar, Khmer and Mongolian.
fn needs_joiners(c: char) -> bool {
    !is_suspect(c)
        && matches!(c, '\u{0600}'..='\u{0DFF}' | '\u{1000}'..='\u{109F}' | '\u{1780}'..='\u{18AF}'
            | '\u{FB50}'..='\u{FDFF}' | '\u{FE70}'..='\u{FEFC}')
}

fn is_right_to_left(c: char) -> bool {
    !is_suspect(c)
        && matches!(c, '\u{0590}'..='\u{08FF}' | '\u{FB1D}'..='\u{FDFF}' | '\u{FE70}'..='\u{FEFC}')
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::{Config, RngSeed};
    use serde_json::json;

    use super::*;

    #[test]
    fn ordinary_text_is_kept() {
        let scotland = format!("🏴{}", FLAG_TAGS[1]);
        for text in [
            "张三，你好",
            "a\tb\nc\r\n",
            "👩\u{200D}💻",
            "🏳\u{FE0F}\u{200D}🌈",
            "می\u{200C}خواهم",
            "क्\u{200D}ष",
            &scotland,
        ] {
            assert_eq!(find(text), None, "{text:?}");
        }
    }

    #[test]
    fn hidden_characters_are_removed_and_counted() {
        let mut removed = 0;
        let text = "a\u{202E}b\u{200B}张\u{200D}三\u{1B}[31mred\u{E0041}\r🏴\u{E0067}\u{9B}";
        assert_eq!(strip(text, &mut removed), "ab张三red🏴");
        assert_eq!(removed, 8);
    }

    #[test]
    fn a_disguised_key_does_not_replace_the_real_one() {
        let mut value = json!({"ro\u{200B}le": "admin", "role": "guest"});
        strip_value(&mut value, &mut 0);
        assert_eq!(value, json!({"role_": "admin", "role": "guest"}));
    }

    proptest! {
        #![proptest_config(Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

        #[test]
        fn nothing_unsafe_is_left_or_overlooked(
            text in "[a张👩م🏴\\[1m\\\\\r\n\u{1B}\u{8}\u{85}\u{61C}\u{180E}\u{200B}-\u{200F}\u{202E}\u{FEFF}\u{FFF9}，\u{E0067}]{0,90}"
        ) {
            prop_assert_eq!(find(&strip(&text, &mut 0)), None);
            prop_assert!(find(&text).is_none() || json_needs_a_look(json!(text).to_string().as_bytes()));
        }
    }
}
