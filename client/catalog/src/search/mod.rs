//! Finding the command for a task. A search reads only the postings of its own terms.
//!
//! An entry scores by how much of the question it covers, rare words counting for more, then by how much of its own
//! name and summary the question covers, and by whether it does what the question's verb asks.

mod entry;
mod intent;
mod postings;
mod query;
mod stem;
mod terms;
mod vocabulary;

use std::collections::HashMap;

use serde::{Deserialize, Serialize};
use yuan_shared::Result;

use crate::document::{Document, items, text};
use crate::endpoint::Endpoint;
use crate::index::Index;
use crate::index::store::Writer;
use crate::model::{CommandId, Found, Hit, Recipe};
use crate::prose::plain;
use entry::Entry;
use intent::Intent;
use postings::Posting;
use query::{Mention, Query, Term};

/// What a fully covered name, and a fully covered summary, add to a score of 1.
const NAME_BONUS: f32 = 0.55;
const SUMMARY_BONUS: f32 = 0.45;
/// A command is seldom named for a word that only says where the task is done.
const CONTEXT_IN_NAME: f32 = 0.45;
/// What two words side by side add, where an average word counts 1.
const PHRASE: f32 = 0.2;
/// What a word that the index lacks counts for, where the rarest that it has counts 1.
const UNKNOWN_WORD: f32 = 0.6;

/// What scores an entry besides its terms. Commands come in the order of their ids, then recipes.
#[derive(Clone, Copy, Serialize, Deserialize)]
#[serde(from = "(Option<Intent>, f32)", into = "(Option<Intent>, f32)")]
struct Card {
    /// A recipe has none.
    intent: Option<Intent>,
    boost: f32,
}

impl From<(Option<Intent>, f32)> for Card {
    fn from((intent, boost): (Option<Intent>, f32)) -> Self {
        Self { intent, boost }
    }
}

impl From<Card> for (Option<Intent>, f32) {
    fn from(card: Card) -> Self {
        (card.intent, card.boost)
    }
}

pub fn write(
    writer: &mut Writer,
    document: &Document,
    commands: &[Endpoint],
    recipes: &[Recipe],
) -> Result<()> {
    let tags = items(&document.root["tags"]).iter();
    let topics = tags
        .map(|tag| (text(tag, "name"), plain(text(tag, "description"), 300)))
        .collect();
    let of_commands = commands
        .iter()
        .map(|endpoint| Entry::of_command(endpoint, &topics));
    let entries: Vec<_> = of_commands
        .chain(recipes.iter().map(Entry::of_recipe))
        .collect();
    let cards: Vec<_> = entries
        .iter()
        .map(|entry| Card {
            intent: entry.intent,
            boost: entry.boost,
        })
        .collect();
    writer.put("cards", &cards)?;
    for (term, postings) in postings::postings(&entries) {
        writer.put(&format!("term {term}"), &postings)?;
    }
    Ok(())
}

#[derive(Clone, Copy, Default)]
struct Cover {
    question: f32,
    name: f32,
    summary: f32,
}

impl Index {
    /// The commands and recipes that best fit a task in English or Chinese, best first.
    pub fn search(&self, query: &str, limit: usize) -> Result<Vec<Hit>> {
        let query = Query::new(query);
        let cards: Vec<Card> = self.store.get("cards")?;
        let mut covers = vec![Cover::default(); cards.len()];
        let mut whole_question = 0.0;
        let mut read = HashMap::new();
        for mention in &query.mentions {
            let matches = self.matches(mention, cards.len(), &mut read)?;
            let weight = mention.weight * rarity(&matches);
            whole_question += weight;
            let in_name = if mention.is_context {
                CONTEXT_IN_NAME
            } else {
                1.0
            };
            for (cover, found) in covers.iter_mut().zip(matches) {
                cover.question += weight * found.question;
                cover.name += found.name * in_name;
                cover.summary += found.summary;
            }
        }
        for phrase in &query.phrases {
            let weight = PHRASE * whole_question / query.mentions.len().max(1) as f32;
            let matches = self.matches(phrase, cards.len(), &mut read)?;
            for (cover, found) in covers.iter_mut().zip(matches) {
                cover.question += weight * found.question;
            }
        }

        let score = |(cover, card): (&Cover, &Card)| {
            let bonus = NAME_BONUS * cover.name.min(1.0) + SUMMARY_BONUS * cover.summary.min(1.0);
            cover.question / whole_question.max(UNKNOWN_WORD)
                * (1.0 + bonus)
                * intent::fit(query.intent, card.intent)
                * card.boost
        };
        let mut ranked: Vec<_> = covers
            .iter()
            .zip(&cards)
            .map(score)
            .enumerate()
            .filter(|(_, score)| *score > 0.0)
            .collect();
        ranked.sort_by(|(_, one), (_, other)| other.total_cmp(one));
        let commands = cards.partition_point(|card| card.intent.is_some());
        let hit = |(number, score): (usize, f32)| {
            let found = match number.checked_sub(commands) {
                None => Found::Command(self.manual(CommandId(number))?.listing),
                Some(recipe) => Found::Recipe(self.recipes()?.swap_remove(recipe)),
            };
            Ok(Hit { score, found })
        };
        ranked.into_iter().take(limit).map(hit).collect()
    }

    /// For each entry, how well the best of a mention's terms matches it.
    fn matches<'q>(
        &self,
        mention: &'q Mention,
        entries: usize,
        read: &mut HashMap<&'q str, Vec<Posting>>,
    ) -> Result<Vec<Cover>> {
        let mut matches = vec![Cover::default(); entries];
        for Term {
            text: term,
            weight,
            span,
        } in &mention.terms
        {
            if !read.contains_key(term.as_str()) {
                read.insert(
                    term,
                    self.store
                        .find(&format!("term {term}"))?
                        .unwrap_or_default(),
                );
            }
            let scaled = |hundredths: u8| weight * f32::from(hundredths) / 100.0;
            for &Posting(entry, strength, name, summary) in &read[term.as_str()] {
                if let Some(best) = matches.get_mut(entry) {
                    best.question = best.question.max(scaled(strength));
                    best.name = best.name.max(scaled(name) / span);
                    best.summary = best.summary.max(scaled(summary) / span);
                }
            }
        }
        Ok(matches)
    }
}

/// Inverse document frequency, from near 0 to 1 whatever the number of entries.
fn rarity(matches: &[Cover]) -> f32 {
    let spread: f32 = matches.iter().map(|found| found.question).sum();
    let entries = matches.len() as f32 + 1.0;
    if spread > 0.0 {
        (1.0 + entries / (spread + 1.0)).ln() / (1.0 + entries).ln()
    } else {
        UNKNOWN_WORD
    }
}
