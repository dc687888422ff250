//! Tokens, read one at a time, since a string can hold a filter.

use crate::json::unescape;

/// Each comes before any other that it starts with.
const SYMBOLS: [&str; 35] = [
    "?//", "//=", "//", "|=", "+=", "-=", "*=", "/=", "%=", "==", "!=", "<=", ">=", "..", ".", "|",
    ",", "+", "-", "*", "/", "%", "=", "<", ">", "?", ":", ";", "(", ")", "[", "]", "{", "}", "\"",
];

/// Why a filter does not compile.
#[derive(Debug, PartialEq)]
pub enum Mistake {
    /// `at` counts characters from 1.
    Syntax { at: usize, expected: &'static str },
    /// A function with its number of arguments, as `f/1`, or a variable or label, as `$x`.
    Undefined(String),
    /// jq has this, but it is left out here.
    Withheld(String),
}

pub type Result<T> = std::result::Result<T, Mistake>;

#[derive(Clone, Copy, PartialEq)]
pub enum Token<'a> {
    Symbol(&'a str),
    Word(&'a str),
    Number(&'a str),
    /// `.name`
    Field(&'a str),
    /// `$name`
    Variable(&'a str),
    /// `@name`
    Format(&'a str),
    Invalid,
    End,
}

pub struct Lexer<'a> {
    code: &'a str,
    pub token: Token<'a>,
    start: usize,
    end: usize,
}

impl<'a> Lexer<'a> {
    pub fn new(code: &'a str) -> Self {
        let mut lexer = Self {
            code,
            token: Token::End,
            start: 0,
            end: 0,
        };
        lexer.advance();
        lexer
    }

    pub fn advance(&mut self) {
        let rest = after_blanks(&self.code[self.end..]);
        let (token, length) = first_token(rest);
        self.token = token;
        self.start = self.code.len() - rest.len();
        self.end = self.start + length;
    }

    /// Whether the token is this symbol or word.
    pub fn sees(&self, text: &str) -> bool {
        matches!(self.token, Token::Symbol(own) | Token::Word(own) if own == text)
    }

    pub fn take(&mut self, text: &str) -> bool {
        let seen = self.sees(text);
        if seen {
            self.advance();
        }
        seen
    }

    pub fn expect(&mut self, text: &'static str) -> Result<()> {
        if self.take(text) {
            Ok(())
        } else {
            Err(self.expected(name_of(text)))
        }
    }

    pub fn expected(&self, expected: &'static str) -> Mistake {
        Mistake::Syntax {
            at: self.code[..self.start].chars().count() + 1,
            expected,
        }
    }

    pub fn line(&self) -> usize {
        self.code[..self.start].split('\n').count()
    }

    /// Reads on from a string's opening quote, or from the end of an interpolation.
    /// Gives the text, and whether an interpolation follows it.
    pub fn string_part(&mut self) -> Result<(String, bool)> {
        let rest = &self.code[self.end..];
        let mut length = 0;
        let is_interpolation = loop {
            match rest.as_bytes().get(length..) {
                Some([b'"', ..]) => break false,
                Some([b'\\', b'(', ..]) => break true,
                Some([b'\\', ..]) => length += 2,
                Some([_, ..]) => length += 1,
                _ => {
                    self.start = self.code.len();
                    return Err(self.expected("closing quote"));
                }
            }
        };
        let text = unescape(&rest[..length], true)
            .map_err(|_| self.expected("a string with only JSON's escapes"))?;
        self.end += length + if is_interpolation { 2 } else { 1 };
        self.advance();
        Ok((text.into_owned(), is_interpolation))
    }
}

fn name_of(text: &'static str) -> &'static str {
    match text {
        ")" => "closing parenthesis",
        "]" => "closing bracket",
        "}" => "closing brace",
        "(" => "opening parenthesis",
        ":" => "a colon",
        ";" => "a semicolon",
        "|" => "a pipe",
        "as" => "`as`",
        "then" => "`then`",
        "end" => "`end`",
        _ => text,
    }
}

/// Skips white space and comments. A backslash at the end of a comment's line continues it.
fn after_blanks(mut code: &str) -> &str {
    loop {
        code = code.trim_start_matches([' ', '\t', '\r', '\n']);
        if !code.starts_with('#') {
            return code;
        }
        loop {
            let (line, rest) = code.split_once('\n').unwrap_or((code, ""));
            code = rest;
            let line = line.strip_suffix('\r').unwrap_or(line);
            if (line.len() - line.trim_end_matches('\\').len()).is_multiple_of(2) {
                break;
            }
        }
    }
}

/// The token, and its length in bytes.
fn first_token(code: &str) -> (Token<'_>, usize) {
    let starts_name = |byte: &u8| byte.is_ascii_alphabetic() || *byte == b'_';
    let name_from = |start: usize| {
        let is_in_name = |byte: &u8| byte.is_ascii_alphanumeric() || *byte == b'_';
        &code[start..start + code[start..].bytes().take_while(is_in_name).count()]
    };
    let (token, name): (fn(_) -> _, _) = match code.as_bytes() {
        [] => return (Token::End, 0),
        [b'0'..=b'9', ..] | [b'.', b'0'..=b'9', ..] => {
            let length = number_length(code.as_bytes());
            return (Token::Number(&code[..length]), length);
        }
        [first, ..] if starts_name(first) => {
            return (Token::Word(name_from(0)), name_from(0).len());
        }
        [b'.', first, ..] if starts_name(first) => (Token::Field, name_from(1)),
        [b'$', first, ..] if starts_name(first) => (Token::Variable, name_from(1)),
        [b'@', first, ..] if starts_name(first) => (Token::Format, name_from(1)),
        _ => {
            let symbol = SYMBOLS.into_iter().find(|symbol| code.starts_with(symbol));
            return symbol.map_or((Token::Invalid, 0), |symbol| {
                (Token::Symbol(symbol), symbol.len())
            });
        }
    };
    (token(name), name.len() + 1)
}

fn number_length(code: &[u8]) -> usize {
    let after_digits = |start: usize| {
        start
            + code[start..]
                .iter()
                .take_while(|byte| byte.is_ascii_digit())
                .count()
    };
    let mut end = after_digits(0);
    if code.get(end) == Some(&b'.') {
        end = after_digits(end + 1);
    }
    match code[end..] {
        [b'e' | b'E', b'0'..=b'9', ..] => after_digits(end + 1),
        [b'e' | b'E', b'+' | b'-', b'0'..=b'9', ..] => after_digits(end + 2),
        _ => end,
    }
}
