//! A question as the things that it mentions, each with the terms that can stand for it.

use super::intent::Intent;
use super::terms::{Word, is_filler, is_unspaced, stem, words};
use super::vocabulary::{intent_of, meanings};
use crate::words::{among, is_plural};

const MOST_WORDS: usize = 48;
const SHORTEST_ABBREVIATION: usize = 4;
const QUESTIONS: &str = "what which who whose where when how is are does did has have";
const PREPOSITIONS: &str = "of for to in on at by from with into that which under within across between";

// How much a term counts for, beside the word that was typed.
const JOINED: f32 = 0.95;
const USUAL_TRANSLATION: f32 = 0.95;
const TRANSLATION: f32 = 0.8;
const USUAL_SYNONYM: f32 = 0.8;
const SYNONYM: f32 = 0.65;
const ABBREVIATION: f32 = 0.5;

// How much a mention counts for, beside the thing that is acted on.
const CONTEXT: f32 = 0.85;
const COMMON_VERB: f32 = 0.6;
const PHRASE: f32 = 0.3;

pub struct Query {
    pub intent: Option<Intent>,
    pub mentions: Vec<Mention>,
}

pub struct Mention {
    /// The typed term comes first.
    pub terms: Vec<(String, f32)>,
    pub weight: f32,
    /// It is made of the words around it, so it only adds to them.
    pub is_phrase: bool,
}

impl Query {
    pub fn new(text: &str) -> Self {
        let (mut typed, mut mentions) = (Vec::new(), Vec::new());
        for word in words(text).into_iter().take(MOST_WORDS) {
            match word {
                Word::Whole(word) => typed.push(word),
                Word::Straddling(pair) => mentions.push(Mention::phrase(pair)),
            }
        }
        // In "show me", nothing is asked about the caller.
        if let [verb, me, _, ..] = typed.as_slice()
            && me == "me"
            && among(verb, "show tell give get find help let")
        {
            typed.remove(1);
        }
        let stems: Vec<_> = typed.iter().map(|word| stem(word)).collect();
        let verb = verb(&typed, &stems);
        let object = verb.map_or(0, |(at, _)| at + 1);
        let context = (object + 1..typed.len()).find(|at| among(&typed[*at], PREPOSITIONS)).unwrap_or(typed.len());

        let kept: Vec<_> = (0..typed.len()).filter(|at| !is_filler(&typed[*at])).collect();
        for &at in &kept {
            let is_common_verb = verb.is_some_and(|verb| verb.0 == at && verb.1 != Intent::Act);
            let weight = match () {
                () if is_common_verb || typed[at] == "all" => COMMON_VERB,
                () if at > context => CONTEXT,
                () => 1.0,
            };
            let is_verb = verb.is_some_and(|verb| verb.0 == at);
            mentions.push(Mention { terms: alternatives(&typed, &stems, at, is_verb), weight, is_phrase: false });
        }
        mentions.extend(kept.windows(2).map(|pair| Mention::phrase(format!("{} {}", stems[pair[0]], stems[pair[1]]))));

        let is_question =
            typed.first().is_some_and(|first| among(first, QUESTIONS)) && !typed.iter().any(|it| it == "i");
        let wants_many = typed[..context].last().is_some_and(|noun| is_plural(noun))
            || typed.iter().any(|word| among(word, "all every which who 列表 哪些"))
            || ["所有", "全部"].iter().any(|all| text.contains(all));
        let intent = match verb.map(|(_, intent)| intent).or(is_question.then_some(Intent::Get)) {
            Some(Intent::Get) if wants_many => Some(Intent::List),
            intent => intent,
        };
        Self { intent, mentions }
    }
}

impl Mention {
    fn phrase(term: String) -> Self {
        Self { terms: vec![(term, 1.0)], weight: PHRASE, is_phrase: true }
    }
}

/// Where the verb is, and what it asks for. English opens with it, unless it is left out or comes last, as in a
/// command; Chinese may have it anywhere.
fn verb(typed: &[String], stems: &[String]) -> Option<(usize, Intent)> {
    let at_place = |at: usize| {
        let phrase = stems.get(at + 1).and_then(|next| intent_of(&format!("{} {next}", stems[at])));
        Some((at, phrase.or_else(|| intent_of(&stems[at]))?))
    };
    if typed.iter().any(|word| !word.is_ascii()) {
        return (0..typed.len()).find_map(at_place);
    }
    let first = typed.iter().position(|word| !is_filler(word) && !word.ends_with("ly"))?;
    let asks = among(&typed[0], QUESTIONS) && !typed[..first].iter().any(|word| among(word, "i to we"));
    let is_bare = |at: &usize| !is_plural(&typed[*at]) && !typed[*at].ends_with("ed");
    let last = || Some((typed.len() - 1, Intent::named(typed.last()?)?));
    match at_place(first).filter(|(at, _)| is_bare(at)) {
        _ if asks => at_place(0),
        // In "order list", the first word is a noun.
        Some((_, Intent::Act)) if typed.len() == 2 && last().is_some() => last(),
        found => found.or_else(last),
    }
}

fn alternatives(typed: &[String], stems: &[String], at: usize, is_verb: bool) -> Vec<(String, f32)> {
    let own = &stems[at];
    let mut terms = vec![(own.clone(), 1.0)];
    let mut keys = vec![own.clone()];
    for first in (at.saturating_sub(1)..=at).filter(|first| first + 1 < typed.len()) {
        terms.push((stem(&typed[first..=first + 1].concat()), JOINED));
        keys.push(stems[first..=first + 1].join(" "));
    }
    let is_chinese = |term: &str| term.starts_with(is_unspaced);
    for key in &keys {
        // Many words are both: "open a file" and "file an issue".
        let suits = |has_intent: bool| has_intent == is_verb;
        let has_suitable = meanings(key).any(|meaning| suits(meaning.intent.is_some()));
        for meaning in meanings(key) {
            let is_common_verb = meaning.intent.is_some_and(|intent| intent != Intent::Act);
            if has_suitable && !suits(meaning.intent.is_some()) && (is_verb || is_common_verb) {
                continue;
            }
            terms.extend(meaning.terms.iter().enumerate().map(|(place, term)| {
                let weight = match (is_chinese(term) == is_chinese(own), place == 0) {
                    (false, true) => USUAL_TRANSLATION,
                    (false, false) => TRANSLATION,
                    (true, true) => USUAL_SYNONYM,
                    (true, false) => SYNONYM,
                };
                (term.clone(), weight)
            }));
        }
    }
    if own.is_ascii() {
        terms.extend((SHORTEST_ABBREVIATION..own.len().min(8)).map(|end| (own[..end].to_owned(), ABBREVIATION)));
    }
    terms
}
