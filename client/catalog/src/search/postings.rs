//! For each term, the entries that hold it.

use std::collections::{HashMap, HashSet};

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};

use super::entry::Entry;
use super::stem::stem;
use super::terms::{Word, is_filler, words};

const IN_NAME: f32 = 0.75;
const IN_SUMMARY: f32 = 0.75;
const USUAL_SUMMARY_WORDS: f32 = 8.0;
const SHORTEST_PART: usize = 3;

/// An entry's number, then in hundredths: how much the term says about the entry, and how much of the entry's name and
/// of its summary it accounts for.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub struct Posting(pub usize, pub u8, pub u8, pub u8);

#[derive(Default)]
struct Presence {
    strength: f32,
    of_name: f32,
    of_summary: f32,
}

/// The terms of one entry.
#[derive(Default)]
struct Bag {
    terms: HashMap<usize, Presence>,
}

impl Bag {
    /// Each text that holds a term closes part of the gap to certainty.
    fn add(&mut self, terms: impl IntoIterator<Item = usize>, weight: f32) {
        for term in terms.into_iter().collect::<HashSet<_>>() {
            let presence = self.terms.entry(term).or_default();
            presence.strength += (1.0 - presence.strength) * weight;
        }
    }
}

/// Numbers the terms, and stems each word only once.
#[derive(Default)]
struct Lexicon {
    terms: IndexMap<String, Vec<Posting>>,
    stems: HashMap<String, usize>,
}

/// A text's terms in order, and the pairs of characters that may also be words.
struct Reading {
    whole: Vec<usize>,
    straddling: Vec<usize>,
}

impl Lexicon {
    fn number(&mut self, term: String) -> usize {
        let entry = self.terms.entry(term);
        let number = entry.index();
        entry.or_default();
        number
    }

    fn number_of_stem(&mut self, word: String) -> usize {
        if let Some(number) = self.stems.get(&word) {
            return *number;
        }
        let number = self.number(stem(&word));
        self.stems.insert(word, number);
        number
    }

    fn term(&self, number: usize) -> &str {
        self.terms.get_index(number).map_or("", |(term, _)| term)
    }

    fn read(&mut self, text: &str) -> Reading {
        let mut reading = Reading {
            whole: Vec::new(),
            straddling: Vec::new(),
        };
        for word in words(text) {
            match word {
                Word::Straddling(pair) => reading.straddling.push(self.number(pair)),
                Word::Whole(word) if is_filler(&word) => {}
                Word::Whole(word) => reading.whole.push(self.number_of_stem(word)),
            }
        }
        reading
    }

    fn pair(&mut self, pair: &[usize]) -> usize {
        self.number(format!("{} {}", self.term(pair[0]), self.term(pair[1])))
    }
}

pub fn postings(entries: &[Entry]) -> IndexMap<String, Vec<Posting>> {
    let mut lexicon = Lexicon::default();
    let mut bags: Vec<_> = entries
        .iter()
        .map(|entry| details(entry, &mut lexicon))
        .collect();
    let summaries: Vec<Vec<_>> = entries
        .iter()
        .map(|entry| {
            entry
                .summaries
                .iter()
                .map(|summary| lexicon.read(summary))
                .collect()
        })
        .collect();
    let name_words = entries
        .iter()
        .flat_map(|entry| &entry.name)
        .flat_map(|(noun, _)| noun.split('-'));
    let split = |word| Some((word, parts(word, &lexicon)?));
    let compounds: HashMap<_, _> = name_words
        .collect::<HashSet<_>>()
        .into_iter()
        .filter_map(split)
        .collect();
    for ((entry, bag), summaries) in entries.iter().zip(&mut bags).zip(summaries) {
        add_name(entry, bag, &mut lexicon, &compounds);
        for summary in summaries {
            add_summary(summary, bag, &mut lexicon);
        }
    }
    let hundredths = |share: f32| (share.min(1.0) * 100.0).round() as u8;
    for (number, bag) in bags.into_iter().enumerate() {
        for (term, presence) in bag.terms {
            let Presence {
                strength,
                of_name,
                of_summary,
            } = presence;
            lexicon.terms[term].push(Posting(
                number,
                hundredths(strength),
                hundredths(of_name),
                hundredths(of_summary),
            ));
        }
    }
    lexicon.terms
}

fn diluted(weight: f32, words: usize, usual_words: f32) -> f32 {
    weight * (usual_words / words as f32).min(1.0).sqrt()
}

fn details(entry: &Entry, lexicon: &mut Lexicon) -> Bag {
    let mut bag = Bag::default();
    for detail in &entry.details {
        let Reading { whole, straddling } = lexicon.read(&detail.text);
        let weight = diluted(detail.weight, whole.len(), detail.usual_words);
        bag.add(whole.into_iter().chain(straddling), weight);
    }
    bag
}

fn add_summary(Reading { whole, straddling }: Reading, bag: &mut Bag, lexicon: &mut Lexicon) {
    let pairs: Vec<_> = whole.windows(2).map(|pair| lexicon.pair(pair)).collect();
    let weight = diluted(IN_SUMMARY, whole.len(), USUAL_SUMMARY_WORDS);
    bag.add(
        whole.iter().chain(&pairs).chain(&straddling).copied(),
        weight,
    );
    for (term, words) in whole
        .iter()
        .map(|term| (term, 1.0))
        .chain(pairs.iter().map(|pair| (pair, 2.0)))
    {
        bag.terms.entry(*term).or_default().of_summary += words / whole.len() as f32;
    }
}

fn add_name(
    entry: &Entry,
    bag: &mut Bag,
    lexicon: &mut Lexicon,
    compounds: &HashMap<&str, String>,
) {
    let whole_name: f32 = entry.name.iter().map(|(_, weight)| weight).sum();
    let mut shares = Vec::new();
    for (noun, weight) in &entry.name {
        let share = weight / whole_name;
        // As a noun, `so` or `it` is an abbreviation.
        if is_filler(noun) {
            shares.push((lexicon.number(noun.clone()), share));
        }
        let spelled: Vec<_> = noun
            .split('-')
            .map(|word| compounds.get(word).map_or(word, String::as_str))
            .collect();
        let (joined, apart) = (
            lexicon.read(noun).whole,
            lexicon.read(&spelled.join(" ")).whole,
        );
        let run_together = joined.iter().filter(|term| !apart.contains(term));
        shares.extend(run_together.map(|term| (*term, share / joined.len() as f32)));
        shares.extend(apart.iter().map(|term| (*term, share / apart.len() as f32)));
        shares.extend(
            apart
                .windows(2)
                .map(|pair| (lexicon.pair(pair), 2.0 * share / apart.len() as f32)),
        );
    }
    bag.add(shares.iter().map(|(term, _)| *term), IN_NAME);
    for (term, share) in shares {
        bag.terms.entry(term).or_default().of_name += share;
    }
}

/// A run-together word such as `shoppinglist` with spaces put in, if the description uses its parts elsewhere.
fn parts(word: &str, lexicon: &Lexicon) -> Option<String> {
    if !word.is_ascii() || word.len() > 40 {
        return None;
    }
    // For each length, the fewest known words that spell that much of the word.
    let mut best: Vec<Option<Vec<&str>>> = vec![Some(Vec::new())];
    for end in 1..=word.len() {
        let starts =
            (0..end).filter(|start| end - start >= SHORTEST_PART && end - start < word.len());
        let spellings = starts.filter_map(|start| {
            let (before, part) = (best[start].as_ref()?, &word[start..end]);
            lexicon
                .terms
                .contains_key(&stem(part))
                .then(|| [before.as_slice(), &[part]].concat())
        });
        best.push(spellings.min_by_key(Vec::len));
    }
    best.pop().flatten().map(|parts| parts.join(" "))
}
