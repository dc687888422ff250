//! Words that mean the same, within and between English and Chinese.

use std::collections::HashMap;
use std::sync::LazyLock;

use super::intent::Intent;
use super::stem::stem;

pub struct Meaning {
    pub intent: Option<Intent>,
    /// As search terms, the most usual first.
    pub terms: Vec<String>,
}

struct Vocabulary {
    meanings: Vec<Meaning>,
    by_term: HashMap<String, Vec<usize>>,
}

static VOCABULARY: LazyLock<Vocabulary> = LazyLock::new(|| {
    let lines = include_str!("vocabulary.txt")
        .lines()
        .filter(|line| !line.is_empty() && !line.starts_with('#'));
    let mut meanings = Vec::new();
    let mut by_term = HashMap::<_, Vec<_>>::new();
    for line in lines {
        let (askers, line) = line
            .split_once(" > ")
            .map_or((None, line), |(askers, line)| (Some(meaning(askers)), line));
        let meaning = meaning(line);
        for term in &askers.as_ref().unwrap_or(&meaning).terms {
            by_term
                .entry(term.clone())
                .or_default()
                .push(meanings.len());
        }
        meanings.push(meaning);
    }
    Vocabulary { meanings, by_term }
});

fn meaning(line: &str) -> Meaning {
    let mut words = line.split(' ').peekable();
    let intent = words
        .next_if(|word| word.starts_with('@'))
        .map(|word| match word {
            "@undo" => Intent::Undo,
            _ => Intent::named(&word[1..]).unwrap_or(Intent::Act),
        });
    Meaning {
        intent,
        terms: words
            .map(|word| word.split('-').map(stem).collect::<Vec<_>>().join(" "))
            .collect(),
    }
}

/// What a term, or two joined by a space, can mean.
pub fn meanings(term: &str) -> impl Iterator<Item = &'static Meaning> + use<> {
    VOCABULARY
        .by_term
        .get(term)
        .into_iter()
        .flatten()
        .map(|number| &VOCABULARY.meanings[*number])
}

/// What a verb asks for: in the meaning that it is the usual word for, else in its first.
pub fn intent_of(term: &str) -> Option<Intent> {
    let verbs = meanings(term).filter(|meaning| meaning.intent.is_some());
    verbs.min_by_key(|meaning| meaning.terms[0] != term)?.intent
}
