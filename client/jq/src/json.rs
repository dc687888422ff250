//! Reading JSON. It accepts what jq accepts, such as `nan`, and fails in jq's words, since `fromjson` shows both.

use std::borrow::Cow;
use std::collections::HashSet;
use std::rc::Rc;

use crate::number::Number;
use crate::value::{Fields, Text, Value};

const DEEPEST: usize = 10_000;
/// Beyond this many, keys are data and not the names of columns.
const MOST_SHARED_KEYS: usize = 4096;
const NO_SEPARATOR: Complaint = "Expected separator between values";
const NOT_A_PAIR: Complaint = "Objects must consist of key:value pairs";

type Complaint = &'static str;

/// Reads one text after another. Rows read by one reader share their keys.
#[derive(Default)]
pub struct Reader {
    keys: HashSet<Text, foldhash::fast::RandomState>,
    open: Vec<Open>,
    /// The members read so far of everything that is open. An object's are keys and values in turn.
    members: Vec<Value>,
    /// The value that the next `,`, `:` or closing bracket will place.
    pending: Option<Value>,
}

struct Open {
    is_object: bool,
    first_member: usize,
}

#[derive(PartialEq)]
enum Place {
    Top,
    Item,
    Key,
    Field,
}

impl Reader {
    pub fn read(&mut self, json: &str) -> Result<Value, String> {
        self.open.clear();
        self.members.clear();
        self.pending = None;
        match json.strip_prefix('\u{FEFF}') {
            Some(rest) => self.read_one(rest),
            // The first byte of a byte order mark, with which full-width characters start too.
            None if json.as_bytes().first() == Some(&0xEF) => Err("Malformed BOM".into()),
            None => self.read_one(json),
        }
    }

    fn read_one(&mut self, json: &str) -> Result<Value, String> {
        let (mut at, mut whole) = (0, None);
        while let Some(&byte) = json.as_bytes().get(at) {
            // `seen` is the byte at which jq would notice a fault.
            let (seen, next, outcome) = match byte {
                b' ' | b'\t' | b'\r' | b'\n' => (at, at + 1, Ok(())),
                b'[' | b']' | b'{' | b'}' | b',' | b':' => (at, at + 1, self.punctuation(byte)),
                b'"' => match string_end(json, at + 1) {
                    Some(end) => (end, end + 1, self.string(&json[at + 1..end])),
                    None => (json.len(), json.len(), Err("Unfinished string")),
                },
                _ => {
                    let length = json[at..].bytes().position(ends_word);
                    let end = length.map_or(json.len(), |length| at + length);
                    (
                        end,
                        end,
                        word(&json[at..end]).and_then(|value| self.hold(value)),
                    )
                }
            };
            outcome.map_err(|complaint| located(complaint, json, seen))?;
            at = next;
            if self.open.is_empty()
                && let Some(value) = self.pending.take()
            {
                // A word is found to have ended only at the next byte, whose own fault comes first.
                let next_is_faulty = seen == next && json[next..].starts_with([']', '}', ',', ':']);
                if whole.replace(value).is_some() && !next_is_faulty {
                    return Err("Unexpected extra JSON values".into());
                }
            }
        }
        if !self.open.is_empty() {
            return Err(located("Unfinished JSON term", json, json.len()));
        }
        whole.ok_or_else(|| "Expected JSON value".into())
    }

    fn hold(&mut self, value: Value) -> Result<(), Complaint> {
        match self.pending.replace(value) {
            Some(_) => Err(NO_SEPARATOR),
            None => Ok(()),
        }
    }

    fn string(&mut self, written: &str) -> Result<(), Complaint> {
        let text = unescape(written, false)?;
        let is_shared = self.place() == Place::Key;
        let text = match is_shared.then(|| self.keys.get(&*text)).flatten() {
            Some(key) => key.clone(),
            None => {
                let text = Text::from(text);
                if is_shared && self.keys.len() < MOST_SHARED_KEYS {
                    self.keys.insert(text.clone());
                }
                text
            }
        };
        self.hold(Value::String(text))
    }

    fn place(&self) -> Place {
        match self.open.last() {
            None => Place::Top,
            Some(open) if !open.is_object => Place::Item,
            Some(open) if (self.members.len() - open.first_member).is_multiple_of(2) => Place::Key,
            Some(_) => Place::Field,
        }
    }

    fn punctuation(&mut self, byte: u8) -> Result<(), Complaint> {
        let is_empty = self
            .open
            .last()
            .is_some_and(|open| open.first_member == self.members.len());
        match (byte, self.place(), self.pending.take()) {
            (b'[' | b'{', ..) if self.open.len() >= DEEPEST => {
                return Err("Exceeds depth limit for parsing");
            }
            (b'[' | b'{', _, Some(_)) => return Err(NO_SEPARATOR),
            (b'[' | b'{', _, None) => self.open.push(Open {
                is_object: byte == b'{',
                first_member: self.members.len(),
            }),

            (b':', _, None) => return Err("Expected string key before ':'"),
            (b':', Place::Key, Some(key @ Value::String(_))) => self.members.push(key),
            (b':', Place::Key, _) => return Err("Object keys must be strings"),
            (b':', ..) => return Err("':' not as part of an object"),

            (b',', _, None) => return Err("Expected value before ','"),
            (b',', Place::Item | Place::Field, Some(value)) => self.members.push(value),
            (b',', ..) => return Err(NOT_A_PAIR),

            (b']', Place::Item, None) if !is_empty => return Err("Expected another array element"),
            (b']', Place::Item, last) => self.close(last),
            (b']', ..) => return Err("Unmatched ']'"),

            (_, Place::Key, None) if !is_empty => return Err("Expected another key-value pair"),
            (_, Place::Key, last @ None) | (_, Place::Field, last @ Some(_)) => self.close(last),
            (_, _, Some(_)) => return Err(NOT_A_PAIR),
            (_, _, None) => return Err("Unmatched '}'"),
        }
        Ok(())
    }

    fn close(&mut self, last: Option<Value>) {
        let Some(open) = self.open.pop() else { return };
        self.members.extend(last);
        let mut members = self.members.drain(open.first_member..);
        self.pending = Some(if open.is_object {
            let mut fields =
                Fields::with_capacity_and_hasher(members.len() / 2, Default::default());
            while let (Some(Value::String(key)), Some(value)) = (members.next(), members.next()) {
                fields.insert(key, value);
            }
            Value::Object(Rc::new(fields))
        } else {
            members.collect()
        });
    }
}

fn ends_word(byte: u8) -> bool {
    matches!(
        byte,
        b' ' | b'\t' | b'\r' | b'\n' | b'"' | b'[' | b']' | b'{' | b'}' | b',' | b':'
    )
}

fn word(word: &str) -> Result<Value, Complaint> {
    match word {
        "true" => Ok(true.into()),
        "false" => Ok(false.into()),
        "null" => Ok(Value::Null),
        _ if word.starts_with(['t', 'f']) || word.starts_with("nu") => Err("Invalid literal"),
        _ if word.starts_with('\'') => Err("Invalid string literal; expected \", but got '"),
        _ => Number::parse(word)
            .map(Value::Number)
            .ok_or("Invalid numeric literal"),
    }
}

fn string_end(json: &str, mut at: usize) -> Option<usize> {
    loop {
        match json.as_bytes().get(at)? {
            b'"' => return Some(at),
            b'\\' => at += 2,
            _ => at += 1,
        }
    }
}

/// The text between a string's quotes, decoded.
pub fn unescape(written: &str, allow_controls: bool) -> Result<Cow<'_, str>, Complaint> {
    if !written.bytes().any(|byte| byte == b'\\' || byte < b' ') {
        return Ok(written.into());
    }
    let (mut text, mut rest) = (String::with_capacity(written.len()), written.chars());
    while let Some(character) = rest.next() {
        text.push(match character {
            '\\' => match rest.next() {
                Some(same @ ('"' | '\\' | '/')) => same,
                Some('b') => '\x08',
                Some('f') => '\x0C',
                Some('n') => '\n',
                Some('r') => '\r',
                Some('t') => '\t',
                Some('u') => unicode_escape(&mut rest)?,
                _ => return Err("Invalid escape"),
            },
            ..' ' if !allow_controls => {
                return Err(
                    "Invalid string: control characters from U+0000 through U+001F must be escaped",
                );
            }
            _ => character,
        });
    }
    Ok(text.into())
}

/// Reads what follows `\u`.
fn unicode_escape(rest: &mut std::str::Chars) -> Result<char, Complaint> {
    let unit = |rest: &mut std::str::Chars| {
        (0..4).try_fold(0, |unit, _| Some(unit * 16 + rest.next()?.to_digit(16)?))
    };
    if rest.as_str().len() < 4 {
        return Err("Invalid \\uXXXX escape");
    }
    let mut code = unit(rest).ok_or("Invalid characters in \\uXXXX escape")?;
    if (0xD800..0xDC00).contains(&code) {
        let (Some('\\'), Some('u'), Some(low @ 0xDC00..0xE000)) =
            (rest.next(), rest.next(), unit(rest))
        else {
            return Err("Invalid \\uXXXX\\uXXXX surrogate pair escape");
        };
        code = 0x10000 + ((code - 0xD800) << 10) + (low - 0xDC00);
    }
    Ok(char::from_u32(code).unwrap_or(char::REPLACEMENT_CHARACTER))
}

fn located(complaint: Complaint, json: &str, seen: usize) -> String {
    let read = &json.as_bytes()[..json.len().min(seen + 1)];
    let line = read.split(|&byte| byte == b'\n').count();
    let column = read.iter().rev().take_while(|&&byte| byte != b'\n').count();
    let end = if seen == json.len() { " at EOF" } else { "" };
    format!("{complaint}{end} at line {line}, column {column}")
}
