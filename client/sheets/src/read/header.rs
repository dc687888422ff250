//! Finding the row of headings, which may have a title above it.

use std::collections::HashSet;
use std::ops::ControlFlow;

use serde_json::Value;
use yuan_shared::field_path::plain_text;
use yuan_shared::{Message, Result, msg};

use super::Reading;
use super::grid::{Grid, Row};
use super::matching::Vocabulary;
use crate::cell::Text;
use crate::heading::letters;

/// The headings are among this many filled rows at the top.
const SEARCHED_ROWS: usize = 20;

#[derive(Default)]
pub struct Header {
    /// 0 where the headings are keys.
    pub row: u64,
    /// Each with its column's place. No two are the same.
    pub names: Vec<(usize, String)>,
    /// How many of them mean something to the command.
    pub known: usize,
    /// A notice for each row above.
    pub titles: Vec<Message>,
}

impl Header {
    pub fn of_keys(keys: impl Iterator<Item = String>) -> Self {
        Self {
            names: keys.enumerate().collect(),
            ..Self::default()
        }
    }

    /// The row with most headings that the command knows, else the first of the widest.
    pub fn find(grid: &mut dyn Grid, how: &Reading) -> Result<Self> {
        let (vocabulary, mut top) = (Vocabulary::new(how), Vec::<(Row, usize)>::new());
        grid.scan(&mut |row| {
            let distinct: HashSet<_> = row.cells.iter().map(|(_, value)| name(value)).collect();
            top.push((
                row,
                distinct
                    .iter()
                    .filter(|name| vocabulary.knows(name))
                    .count(),
            ));
            Ok(if top.len() < SEARCHED_ROWS {
                ControlFlow::Continue(())
            } else {
                ControlFlow::Break(())
            })
        })?;
        let first_best = |score: &dyn Fn(usize) -> (usize, usize)| {
            (0..top.len()).rev().max_by_key(|&at| score(at))
        };
        let Some(widest) = first_best(&|at| (top[at].0.cells.len(), 0)) else {
            return Ok(Self::default());
        };
        // One known word further down is more likely a value than a heading.
        let credible = |at: usize| {
            if top[at].1 > 1 || at <= widest {
                top[at].1
            } else {
                0
            }
        };
        let at = first_best(&|at| (credible(at), usize::from(at == widest && credible(at) == 0)))
            .unwrap_or(widest);

        let ((row, known), mut seen) = (&top[at], HashSet::new());
        let names = row.cells.iter().map(|(place, value)| match name(value) {
            name if seen.insert(name.clone()) => (*place, name),
            _ => (*place, unnamed(*place)),
        });
        let titles = top[..at]
            .iter()
            .map(|(row, _)| msg!("sheet.title_skipped", row = row.number, text = excerpt(row)));
        Ok(Self {
            row: row.number,
            names: names.collect(),
            known: *known,
            titles: titles.collect(),
        })
    }

    /// Whether the row says the headings again, as printed reports and joined files do.
    pub fn is_repeated_by(&self, row: &Row) -> bool {
        let same =
            |((place, value), (heading_place, heading)): (&(usize, Value), &(usize, String))| {
                place == heading_place
                    && value
                        .as_str()
                        .is_some_and(|text| text.trim_start_matches('\u{FEFF}').trim() == heading)
            };
        self.names.len() > 1
            && row.cells.len() == self.names.len()
            && row.cells.iter().zip(&self.names).all(same)
    }
}

/// The name of a column whose heading is missing or taken.
pub fn unnamed(place: usize) -> String {
    format!("col:{}", letters(place))
}

/// The start of a row, to name it in a notice.
pub fn excerpt(row: &Row) -> String {
    row.cells
        .first()
        .map(|(_, value)| name(value).chars().take(40).collect())
        .unwrap_or_default()
}

fn name(value: &Value) -> String {
    Text::of(&plain_text(value)).as_str().to_owned()
}
