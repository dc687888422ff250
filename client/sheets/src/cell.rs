//! What the text of a cell means. An apostrophe in front marks text that is to be taken exactly as it stands,
//! which keeps a spreadsheet from running it and a batch from trimming or retyping it.

use std::borrow::Cow;

use serde_json::{Number, Value};
use yuan_shared::is_digits;

/// The digits that a spreadsheet keeps of a number.
pub const EXACT_DIGITS: usize = 15;

/// Stands for a formula that a program wrote and no spreadsheet has worked out.
pub const UNCALCULATED: &str = "#UNCALCULATED!";
const FORMULA_ERRORS: [&str; 10] = [
    UNCALCULATED,
    "#N/A",
    "#REF!",
    "#VALUE!",
    "#DIV/0!",
    "#NAME?",
    "#NUM!",
    "#NULL!",
    "#SPILL!",
    "#CALC!",
];

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Text<'a> {
    /// As a person typed it, without the spaces around it.
    Typed(&'a str),
    Exact(&'a str),
}

impl<'a> Text<'a> {
    pub fn of(cell: &'a str) -> Self {
        if let Some(exact) = cell.strip_prefix('\'')
            && can_be_marked(exact)
        {
            return Self::Exact(exact);
        }
        let typed = cell.trim_matches(is_padding);
        // Other programs keep leading zeros by writing ="007".
        match typed
            .strip_prefix("=\"")
            .and_then(|rest| rest.strip_suffix('"'))
        {
            Some(exact) if !exact.contains('"') => Self::Exact(exact),
            _ => Self::Typed(typed),
        }
    }

    pub fn as_str(self) -> &'a str {
        let (Self::Typed(text) | Self::Exact(text)) = self;
        text
    }
}

/// The cell that reads back as `text`, with a mark only where one is needed.
pub fn guard(text: &str) -> Cow<'_, str> {
    if needs_mark(text) || (text.starts_with('\'') && can_be_marked(text)) {
        exact(text)
    } else {
        text.into()
    }
}

/// The cell that reads back as `text` even where nothing says that it is text.
pub fn guard_untyped(text: &str) -> Cow<'_, str> {
    if json_in(text).is_some() {
        exact(text)
    } else {
        guard(text)
    }
}

/// The cell that reads back as `text`, with a mark wherever one would be understood.
pub fn exact(text: &str) -> Cow<'_, str> {
    if can_be_marked(text) {
        format!("'{text}").into()
    } else {
        text.into()
    }
}

/// The number, truth value, list or object that text spells. `007` and an 18-digit ID spell none.
pub fn json_in(text: &str) -> Option<Value> {
    match text.as_bytes().first()? {
        b't' | b'T' | b'f' | b'F' => match text {
            "true" | "TRUE" => Some(true.into()),
            "false" | "FALSE" => Some(false.into()),
            _ => None,
        },
        b'[' | b'{' => serde_json::from_str(text).ok(),
        b'-' | b'0'..=b'9' => {
            let digits = text.trim_start_matches('-');
            let is_id = digits.len() > EXACT_DIGITS && is_digits(digits);
            // A serial number such as 12E45 is not a number, but JSON's own 1e-7 is.
            let is_serial =
                text.contains(['e', 'E']) && !text.contains("e-") && !text.contains("e+");
            if is_id || is_serial {
                return None;
            }
            text.parse::<Number>().ok().map(Value::Number)
        }
        _ => None,
    }
}

/// Whether the text is what a failed formula shows.
pub fn is_formula_error(text: &str) -> bool {
    text.starts_with('#') && FORMULA_ERRORS.contains(&text)
}

/// Whether the text is a long number as a spreadsheet shortens it, such as `1.10101E+17`.
pub fn is_shortened(text: &str) -> bool {
    let [b'1'..=b'9', b'.' | b',' | b'E', ..] = text.as_bytes() else {
        return false;
    };
    text.split_once("E+").is_some_and(|(digits, power)| {
        (digits.len() == 1 || is_digits(&digits[2..]))
            && power.parse::<u8>().is_ok_and(|power| power >= 11)
    })
}

/// Whether the text is digits, with at most a minus in front and a point inside.
pub fn is_plain_number(text: &str) -> bool {
    text.strip_prefix('-')
        .unwrap_or(text)
        .splitn(2, '.')
        .all(is_digits)
}

fn is_padding(c: char) -> bool {
    c.is_whitespace() && c != '\n' && c != '\r'
}

fn needs_mark(text: &str) -> bool {
    let could_run = text.starts_with(['=', '+', '-', '@', '\r', '\n']) && !is_plain_number(text);
    could_run
        || text.starts_with(is_padding)
        || text.ends_with(is_padding)
        || is_formula_error(text)
        || is_shortened(text)
}

/// Before any other text, as in `'Tis`, an apostrophe is part of the text.
fn can_be_marked(text: &str) -> bool {
    let bare = text.trim_start_matches('\'');
    needs_mark(bare) || is_digits(bare) || json_in(bare).is_some()
}
