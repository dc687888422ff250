//! How much of a list a filter can see. Most start with `.data[]`, and parsing what they cannot see is most of the cost.

use jaq_core::load::lex::StrPart;
use jaq_core::load::parse::{BinaryOp, Term};
use jaq_core::path::Part;
use jaq_json::Val;
use yuan_shared::{Error, Result, json_text};

#[derive(Debug, Default, PartialEq)]
pub struct Reach<'a> {
    /// Its results on a list are its results on the list's parts, one after another.
    pub row_by_row: bool,
    /// The one field of each row that it reads.
    field: Option<&'a str>,
}

pub fn parse(json: &[u8]) -> Result<Val> {
    jaq_json::read::parse_single(json).map_err(Error::bug)
}

/// Whether the filter is only paths, pipes, brackets and `length`, so that it cannot give more than it is given.
pub fn only_picks(code: &str) -> bool {
    fn picks(term: &Term<&str>) -> bool {
        let is_number = |term: &Term<&str>| matches!(term, Term::Num(_));
        let is_fixed = |part: &Part<Term<&str>>| match part {
            Part::Index(index) => is_number(index) || name(part).is_some(),
            Part::Range(from, to) => from.iter().chain(to).all(is_number),
        };
        match term {
            Term::Id => true,
            Term::Call("length", arguments) => arguments.is_empty(),
            Term::Arr(Some(inner)) => picks(inner),
            Term::BinOp(first, BinaryOp::Pipe(None), then) => picks(first) && picks(then),
            Term::Path(start, path) => {
                picks(start) && path.0.iter().all(|(part, _)| is_fixed(part))
            }
            _ => false,
        }
    }
    jaq_core::load::parse(code, |parser| parser.term()).is_some_and(|term| picks(&term))
}

impl<'a> Reach<'a> {
    pub fn of(code: &'a str) -> Self {
        jaq_core::load::parse(code, |parser| parser.term())
            .and_then(|term| Self::of_term(&term))
            .unwrap_or_default()
    }

    fn of_term(term: &Term<&'a str>) -> Option<Self> {
        match term {
            // What follows a plain pipe sees only what came through it.
            Term::BinOp(first, BinaryOp::Pipe(None), _) => Self::of_term(first),
            Term::Arr(Some(inner)) => Some(Self {
                row_by_row: false,
                ..Self::of_term(inner)?
            }),
            Term::Path(start, path) if matches!(**start, Term::Id) => match path.0.as_slice() {
                // A computed index further on would be given the whole envelope.
                [(first, _), (Part::Range(None, None), _), rest @ ..]
                    if name(first) == Some("data")
                        && rest.iter().all(|(part, _)| {
                            name(part).is_some() || matches!(part, Part::Range(None, None))
                        }) =>
                {
                    Some(Self {
                        row_by_row: true,
                        field: rest.first().and_then(|(part, _)| name(part)),
                    })
                }
                _ => None,
            },
            _ => None,
        }
    }

    /// The row, or as much of it as the filter can see.
    pub fn parse(&self, row: &[u8]) -> Result<Val> {
        let fields = |field| Some((field, json_text::fields(str::from_utf8(row).ok()?).ok()?));
        let Some((field, fields)) = self.field.and_then(fields) else {
            return parse(row);
        };
        let value = fields
            .iter()
            .rfind(|(key, _)| key == field)
            .map(|(_, json)| parse(json.as_bytes()))
            .transpose()?;
        Ok(Val::obj(
            value
                .map(|value| (field.to_owned().into(), value))
                .into_iter()
                .collect(),
        ))
    }
}

fn name<'a>(part: &Part<Term<&'a str>>) -> Option<&'a str> {
    let Part::Index(Term::Str(None, parts)) = part else {
        return None;
    };
    if let [StrPart::Str(name)] = parts.as_slice() {
        Some(name)
    } else {
        None
    }
}

#[cfg(test)]
mod tests {
    use super::{Reach, only_picks};

    #[test]
    fn whatever_can_multiply_is_not_plain() {
        for code in [
            ".",
            ".data[].id",
            ".data | length",
            "[.data[1:3][]?.\"a b\"] | .[0]",
        ] {
            assert!(only_picks(code), "{code}");
        }
        for code in [
            "[.,.]",
            ". + .",
            "..",
            ".[.[]]",
            "select(.[])",
            "\"\\(.)\\(.)\"",
            ".a as $a | .",
        ] {
            assert!(!only_picks(code), "{code}");
        }
    }

    #[test]
    fn only_what_cannot_be_seen_is_left_out() {
        for (code, row_by_row, field) in [
            (".data[].id", true, Some("id")),
            (".data[].owner.name | length", true, Some("owner")),
            (".data[] | select(.id > 1) | .name, .id", true, None),
            ("[.data[].quantity] | add", false, Some("quantity")),
            (".data[].id, .meta", false, None),
            (".data[].id as $id | .data", false, None),
            (".data[].a[.data[0].b]", false, None),
            (".data[].id // 0", false, None),
            (".data[].id |= 0", false, None),
            (".meta.extra[].id", false, None),
        ] {
            assert_eq!(Reach::of(code), Reach { row_by_row, field }, "{code}");
        }
    }
}
