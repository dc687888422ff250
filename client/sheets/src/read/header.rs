//! Finding the row of headings, which may have a title above it.

use std::cmp::Reverse;
use std::collections::HashSet;
use std::ops::ControlFlow;

use serde_json::Value;
use yuan_shared::field_path::plain_text;
use yuan_shared::{Message, Result, msg};

use super::grid::{FilledCell, Grid, Row};
use super::reading::Reading;
use super::vocabulary::Vocabulary;
use crate::cell::Text;
use crate::heading::letters;

/// The headings are among this many filled rows at the top.
const SEARCHED_ROWS: usize = 20;

#[derive(Default)]
pub struct Header {
    /// 0 where the headings are keys.
    pub row: u64,
    /// In the order of their places. No two have the same name.
    pub headings: Vec<Heading>,
    /// How many of them mean something to the command.
    pub known: usize,
    /// A notice for each row above.
    pub titles: Vec<Message>,
}

#[derive(Clone)]
pub struct Heading {
    /// Its column's place, from 0.
    pub place: usize,
    pub name: String,
}

/// A row that may hold the headings.
struct Candidate {
    row: Row,
    /// How many of its cells mean something to the command.
    known: usize,
}

impl Header {
    pub fn of_keys(keys: impl Iterator<Item = String>) -> Self {
        let headings = keys
            .enumerate()
            .map(|(place, name)| Heading { place, name });
        Self {
            headings: headings.collect(),
            ..Self::default()
        }
    }

    /// The row with most headings that the command knows, else the first of the widest.
    pub fn find(grid: &mut dyn Grid, how: &Reading) -> Result<Self> {
        let vocabulary = Vocabulary::new(how);
        let mut top = Vec::new();
        grid.scan(&mut |row| {
            let distinct: HashSet<_> = row.cells.iter().map(|cell| name(&cell.value)).collect();
            let known = distinct
                .iter()
                .filter(|name| vocabulary.knows(name))
                .count();
            top.push(Candidate { row, known });
            Ok(if top.len() < SEARCHED_ROWS {
                ControlFlow::Continue(())
            } else {
                ControlFlow::Break(())
            })
        })?;
        let Some(widest) = (0..top.len()).min_by_key(|&at| Reverse(top[at].row.cells.len())) else {
            return Ok(Self::default());
        };
        // One known word further down is more likely a value than a heading.
        let at = (0..top.len())
            .filter(|&at| top[at].known > usize::from(at > widest))
            .min_by_key(|&at| Reverse(top[at].known))
            .unwrap_or(widest);

        let Candidate { row, known } = &top[at];
        let mut seen = HashSet::new();
        let headings = row.cells.iter().map(|cell| match name(&cell.value) {
            name if seen.insert(name.clone()) => Heading {
                place: cell.place,
                name,
            },
            _ => Heading::by_letter(cell.place),
        });
        let titles = top[..at].iter().map(|Candidate { row, .. }| {
            msg!("sheet.title_skipped", row = row.number, text = excerpt(row))
        });
        Ok(Self {
            row: row.number,
            headings: headings.collect(),
            known: *known,
            titles: titles.collect(),
        })
    }

    /// Whether the row says the headings again, as printed reports and joined files do.
    pub fn is_repeated_by(&self, row: &Row) -> bool {
        let same = |(cell, heading): (&FilledCell, &Heading)| {
            cell.place == heading.place
                && cell
                    .value
                    .as_str()
                    .is_some_and(|text| text.trim_start_matches('\u{FEFF}').trim() == heading.name)
        };
        self.headings.len() > 1
            && row.cells.len() == self.headings.len()
            && row.cells.iter().zip(&self.headings).all(same)
    }
}

impl Heading {
    /// For a column whose heading is missing or taken.
    pub fn by_letter(place: usize) -> Self {
        Self {
            place,
            name: format!("col:{}", letters(place)),
        }
    }
}

/// The start of a row, to name it in a notice.
pub fn excerpt(row: &Row) -> String {
    row.cells
        .first()
        .map(|cell| name(&cell.value).chars().take(40).collect())
        .unwrap_or_default()
}

fn name(value: &Value) -> String {
    Text::of(&plain_text(value)).as_str().to_owned()
}
