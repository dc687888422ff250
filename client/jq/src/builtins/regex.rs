//! Regular expressions, run by Oniguruma with jq's options.

use std::cell::RefCell;
use std::collections::HashMap;
use std::ops::Range;
use std::rc::Rc;

use onig::{MatchParam, Regex, RegexOptions, Region, SearchOptions, Syntax};

use crate::stop::{Result, Stop};
use crate::value::{Text, Value};

const MOST_REMEMBERED: usize = 256;

thread_local! {
    /// A filter uses the same few patterns on every row.
    static COMPILED: RefCell<HashMap<(Text, RegexOptions), Rc<Pattern>>> = RefCell::default();
}

/// Each takes a pattern and its flags.
pub fn find(name: &str, arity: usize) -> Option<fn(Value, &[Value]) -> Result> {
    Some(match (name, arity) {
        ("test", 2) => {
            |value, arguments| Ok(Search::new(&value, arguments)?.matches_at(0, None)?.into())
        }
        ("_matches", 2) => |value, arguments| Search::new(&value, arguments)?.match_objects(),
        ("_captures", 2) => |value, arguments| {
            let search = Search::new(&value, arguments)?;
            Ok(search
                .all()?
                .iter()
                .map(|found| search.named_groups(found))
                .collect())
        },
        ("_edits", 2) => |value, arguments| Search::new(&value, arguments)?.edits(),
        _ => return None,
    })
}

struct Pattern {
    regex: Regex,
    /// One for each group.
    names: Vec<Option<String>>,
}

impl Pattern {
    fn compiled(source: &Text, options: RegexOptions) -> Result<Rc<Self>> {
        COMPILED.with_borrow_mut(|compiled| {
            let key = (source.clone(), options);
            if let Some(pattern) = compiled.get(&key) {
                return Ok(pattern.clone());
            }
            let regex = Regex::with_options(source, options, Syntax::perl_ng()).map_err(failure)?;
            let mut names = vec![None; regex.captures_len()];
            regex.foreach_name(|name, groups| {
                for &group in groups {
                    names[group as usize - 1] = Some(name.to_owned());
                }
                true
            });
            if compiled.len() == MOST_REMEMBERED {
                compiled.clear();
            }
            Ok(compiled
                .entry(key)
                .or_insert(Rc::new(Self { regex, names }))
                .clone())
        })
    }
}

fn failure(error: onig::Error) -> Stop {
    Stop::error(format!("Regex failure: {}", error.description()))
}

/// Ranges of bytes.
struct Match {
    whole: Range<usize>,
    groups: Vec<Option<Range<usize>>>,
}

struct Search<'a> {
    text: &'a str,
    pattern: Rc<Pattern>,
    is_global: bool,
}

impl<'a> Search<'a> {
    fn new(value: &'a Value, arguments: &[Value]) -> Result<Self> {
        let Some(text) = value.as_str() else {
            return Err(Stop::about(
                value,
                "cannot be matched, as it is not a string",
            ));
        };
        let (source, flags) = match (&arguments[0], &arguments[1]) {
            (Value::String(source), Value::String(flags)) => (source, &**flags),
            (Value::String(source), Value::Null) => (source, ""),
            (Value::String(_), wrong) | (wrong, _) => {
                return Err(Stop::about(wrong, "is not a string"));
            }
        };
        let mut options = RegexOptions::REGEX_OPTION_CAPTURE_GROUP;
        for flag in flags.chars() {
            options |= match flag {
                'g' => RegexOptions::REGEX_OPTION_NONE,
                'i' => RegexOptions::REGEX_OPTION_IGNORECASE,
                'x' => RegexOptions::REGEX_OPTION_EXTEND,
                'n' => RegexOptions::REGEX_OPTION_FIND_NOT_EMPTY,
                'l' => RegexOptions::REGEX_OPTION_FIND_LONGEST,
                'm' => RegexOptions::REGEX_OPTION_MULTILINE,
                's' => RegexOptions::REGEX_OPTION_SINGLELINE,
                'p' => RegexOptions::REGEX_OPTION_MULTILINE | RegexOptions::REGEX_OPTION_SINGLELINE,
                _ => {
                    return Err(Stop::error(format!(
                        "{flags} is not a valid modifier string"
                    )));
                }
            };
        }
        Ok(Self {
            text,
            pattern: Pattern::compiled(source, options)?,
            is_global: flags.contains('g'),
        })
    }

    fn matches_at(&self, start: usize, region: Option<&mut Region>) -> Result<bool> {
        let (options, limits) = (SearchOptions::SEARCH_OPTION_NONE, MatchParam::default());
        let found = self.pattern.regex.search_with_param(
            self.text,
            start,
            self.text.len(),
            options,
            region,
            limits,
        );
        Ok(found.map_err(failure)?.is_some())
    }

    fn all(&self) -> Result<Vec<Match>> {
        let (mut matches, mut region, mut start) = (Vec::new(), Region::new(), 0);
        while start <= self.text.len() && self.matches_at(start, Some(&mut region))? {
            let Some((from, to)) = region.pos(0) else {
                break;
            };
            let whole = self.whole_characters(from..to)?;
            let mut groups = Vec::with_capacity(region.len());
            for group in 1..region.len() {
                groups.push(match region.pos(group) {
                    Some(_) if whole.is_empty() => Some(whole.clone()),
                    Some((from, to)) => Some(self.whole_characters(from..to)?),
                    None => None,
                });
            }
            matches.push(Match { whole, groups });
            if !self.is_global {
                break;
            }
            // After an empty match jq moves on by a byte, and not by a character.
            start = if from == to { to + 1 } else { to };
        }
        Ok(matches)
    }

    /// An empty match inside a character counts as one after it.
    fn whole_characters(&self, bytes: Range<usize>) -> Result<Range<usize>> {
        if bytes.start == bytes.end {
            let after = self.text.ceil_char_boundary(bytes.start);
            Ok(after..after)
        } else if self.text.get(bytes.clone()).is_some() {
            Ok(bytes)
        } else {
            Err(Stop::unsupported("a match that begins inside a character"))
        }
    }

    fn text_of(&self, group: &Option<Range<usize>>) -> Value {
        group
            .clone()
            .map(|bytes| self.text[bytes].into())
            .unwrap_or_default()
    }

    fn named_groups(&self, found: &Match) -> Value {
        let groups = self.pattern.names.iter().zip(&found.groups);
        Value::object(
            groups.filter_map(|(name, group)| Some((name.as_deref()?, self.text_of(group)))),
        )
    }

    /// What `match` gives.
    fn match_objects(&self) -> Result {
        let mut offsets = Offsets {
            text: self.text,
            byte: 0,
            characters: 0,
        };
        let mut objects = Vec::new();
        for found in self.all()? {
            let mut describe = |bytes: &Option<Range<usize>>| {
                let offset = bytes
                    .as_ref()
                    .map_or(-1.0, |bytes| offsets.of(bytes.start) as f64);
                let text = self.text_of(bytes);
                let length = text.as_str().map_or(0, |text| text.chars().count());
                vec![
                    ("offset", offset.into()),
                    ("length", length.into()),
                    ("string", text),
                ]
            };
            let mut fields = describe(&Some(found.whole));
            let captures = found
                .groups
                .iter()
                .zip(&self.pattern.names)
                .map(|(group, name)| {
                    let mut fields = describe(group);
                    // jq gives an empty group's string before its length.
                    if group.as_ref().is_none_or(Range::is_empty) {
                        fields.swap(1, 2);
                    }
                    fields.push(("name", name.as_deref().map(Value::from).unwrap_or_default()));
                    Value::object(fields)
                });
            fields.push(("captures", captures.collect()));
            objects.push(Value::object(fields));
        }
        Ok(objects.into())
    }

    /// For `sub` and `splits`: each match as `[the text before it, its named groups]`, and then the text that remains.
    fn edits(&self) -> Result {
        let (mut edits, mut done) = (Vec::new(), 0);
        for found in self.all()? {
            let before = self.text.get(done..found.whole.start).unwrap_or_default();
            edits.push(Value::from(vec![before.into(), self.named_groups(&found)]));
            done = found.whole.end;
        }
        Ok(vec![edits.into(), self.text[done..].into()].into())
    }
}

/// Counts characters from the last offset asked for, so that many matches take linear time.
struct Offsets<'a> {
    text: &'a str,
    byte: usize,
    characters: usize,
}

impl Offsets<'_> {
    fn of(&mut self, byte: usize) -> usize {
        if byte >= self.byte {
            self.characters += self.text[self.byte..byte].chars().count();
        } else {
            self.characters -= self.text[byte..self.byte].chars().count();
        }
        self.byte = byte;
        self.characters
    }
}
