//! Rows of JSON as cells under dotted columns. A row is never parsed further than its keys.

use std::borrow::Cow;

use indexmap::IndexMap;
use serde_json::value::RawValue;
use yuan_shared::files::scratch_failed;
use yuan_shared::json_text::fields;
use yuan_shared::{Error, Result, Subtype, msg};

use super::Lines;
use crate::heading;

/// As many as a spreadsheet has.
pub const MOST_COLUMNS: usize = 16_384;
/// An object deeper than this stays JSON in one cell.
const MOST_LEVELS: usize = 16;
/// The column of a row that is not an object or an array.
const SCALAR: &str = "value";

#[derive(Clone, Debug, PartialEq)]
pub enum Cell<'a> {
    Blank,
    Text(Cow<'a, str>),
    Number(&'a str),
    Bool(bool),
    /// Written as it is: a list, or other text that is meant to be interpreted when it is read back.
    Json(&'a str),
}

impl<'a> Cell<'a> {
    pub fn of(json: &'a str) -> Result<Self> {
        Ok(match json.as_bytes() {
            _ if is_blank(json) => Self::Blank,
            [b'"', text @ .., b'"'] if !text.contains(&b'\\') => {
                Self::Text(json[1..json.len() - 1].into())
            }
            [b'"', ..] => Self::Text(
                serde_json::from_str::<String>(json)
                    .map_err(Error::bug)?
                    .into(),
            ),
            [b'[' | b'{', ..] => Self::Json(json),
            b"true" | b"false" => Self::Bool(json == "true"),
            _ => Self::Number(json),
        })
    }
}

fn is_blank(json: &str) -> bool {
    matches!(json, "" | "null" | "\"\"" | "[]" | "{}")
}

pub struct Column {
    pub heading: String,
    /// 0 for a field of the row itself.
    pub level: usize,
    /// Some row has a value for it.
    pub filled: bool,
}

/// The columns of all rows, in the order they were first met, with an object's fields together.
pub struct Columns {
    pub list: Vec<Column>,
    pub rows: u64,
    root: Node,
}

#[derive(Default)]
struct Node {
    children: IndexMap<String, Node>,
    filled: bool,
    place: Option<usize>,
}

impl Columns {
    pub fn of(lines: Lines) -> Result<Self> {
        let (mut root, mut rows, mut count) = (Node::default(), 0, 0);
        each_line(lines, |line| {
            rows += 1;
            root.learn(line, 0, &mut count)
        })?;
        let mut list = Vec::new();
        root.number(None, 0, &mut list);
        Ok(Self { list, rows, root })
    }

    pub fn headings(&self) -> Vec<&str> {
        self.list
            .iter()
            .map(|column| column.heading.as_str())
            .collect()
    }

    /// Gives each row's cells, one for each column.
    pub fn each_row(
        &self,
        lines: Lines,
        mut visit: impl FnMut(Vec<Cell>) -> Result<()>,
    ) -> Result<()> {
        each_line(lines, |line| {
            let mut cells = vec![Cell::Blank; self.list.len()];
            self.root.fill(line, 0, &mut cells)?;
            visit(cells)
        })
    }
}

impl Node {
    /// Rows mostly have the same keys in the same order, so the place after the last key is tried before the hash.
    fn find(&self, key: &str, expected: usize) -> Option<usize> {
        match self.children.get_index(expected) {
            Some((known, _)) if known == key => Some(expected),
            _ => self.children.get_index_of(key),
        }
    }

    fn learn(&mut self, json: &str, level: usize, count: &mut usize) -> Result<()> {
        let mut next = 0;
        each_part(json, |key, value| {
            let at = self.find(key, next).unwrap_or_else(|| {
                *count += 1;
                self.children.insert(key.to_owned(), Self::default());
                self.children.len() - 1
            });
            next = at + 1;
            if *count > MOST_COLUMNS {
                return Err(Error::new(
                    Subtype::TooLarge,
                    msg!("sheet.too_wide", limit = MOST_COLUMNS),
                )
                .hint(msg!("sheet.hint_narrow")));
            }
            if is_flattened(value, level) {
                return self.children[at].learn(value, level + 1, count);
            }
            self.children[at].filled |= !is_blank(value);
            Ok(())
        })
    }

    fn number(&mut self, parent: Option<&str>, level: usize, list: &mut Vec<Column>) {
        for (key, child) in &mut self.children {
            let heading = heading::join(parent, key);
            if child.filled || child.children.is_empty() {
                child.place = Some(list.len());
                list.push(Column {
                    heading: heading.clone(),
                    level,
                    filled: child.filled,
                });
            }
            child.number(Some(&heading), level + 1, list);
        }
    }

    fn fill<'a>(&self, json: &'a str, level: usize, cells: &mut [Cell<'a>]) -> Result<()> {
        let mut next = 0;
        each_part(json, |key, value| {
            let at = self
                .find(key, next)
                .ok_or_else(|| Error::bug("the rows changed between two readings"))?;
            next = at + 1;
            match &self.children[at] {
                child if is_flattened(value, level) => child.fill(value, level + 1, cells)?,
                Self {
                    place: Some(place), ..
                } => cells[*place] = Cell::of(value)?,
                _ => {}
            }
            Ok(())
        })
    }
}

fn is_flattened(json: &str, level: usize) -> bool {
    json.starts_with('{') && level < MOST_LEVELS
}

fn each_line(lines: Lines, mut visit: impl FnMut(&str) -> Result<()>) -> Result<()> {
    let (mut reader, mut line) = (lines(), String::new());
    while reader.read_line(&mut line).map_err(scratch_failed)? > 0 {
        let row = line.trim_ascii();
        if !row.is_empty() {
            visit(row)?;
        }
        line.clear();
    }
    Ok(())
}

/// Visits the fields of an object, the items of an array, or a scalar.
fn each_part<'a>(json: &'a str, mut visit: impl FnMut(&str, &'a str) -> Result<()>) -> Result<()> {
    match json.as_bytes().first() {
        Some(b'{') => fields(json)
            .map_err(Error::bug)?
            .iter()
            .try_for_each(|(key, value)| visit(key, value)),
        Some(b'[') => {
            let items: Vec<&RawValue> = serde_json::from_str(json).map_err(Error::bug)?;
            items
                .iter()
                .enumerate()
                .try_for_each(|(place, item)| visit(&place.to_string(), item.get()))
        }
        _ => visit(SCALAR, json),
    }
}
