//! A question as the things that it mentions, each with the terms that can stand for it.

use std::collections::BTreeSet;

use super::intent::Intent;
use super::stem::stem;
use super::terms::{Word, is_filler, is_unspaced, words};
use super::vocabulary::{Meaning, intent_of, meanings};
use crate::words::{among, is_plural};

const MOST_WORDS: usize = 48;
const SHORTEST_ABBREVIATION: usize = 4;
const QUESTIONS: &str = "what which who whose where when how is are does did has have";
const PREPOSITIONS: &str =
    "of for to in on at by from with into that which under within across between";
/// A first word that one of these follows is a verb, known or not.
const AFTER_VERBS: &str = "a an the my our all every this that some someone me";

// How much a term counts for, beside the word that was typed.
const JOINED: f32 = 0.95;
const USUAL_TRANSLATION: f32 = 0.95;
const TRANSLATION: f32 = 0.8;
const USUAL_SYNONYM: f32 = 0.8;
const SYNONYM: f32 = 0.65;
const ABBREVIATION: f32 = 0.5;

/// What `all` and the standard verbs count for, where other words count 1. The intent has most of their meaning.
const COMMON_WORD: f32 = 0.45;

pub struct Query {
    pub intent: Option<Intent>,
    pub mentions: Vec<Mention>,
    /// Neighbouring words as one term. They only add to the words that they are made of.
    pub phrases: Vec<Mention>,
}

pub struct Mention {
    pub terms: Vec<Term>,
    pub weight: f32,
    /// It follows the thing that is acted on: the issue of "add a label to an issue".
    pub is_context: bool,
}

pub struct Term {
    pub text: String,
    pub weight: f32,
    /// How many typed words it stands for.
    pub span: f32,
}

/// The words of a question, as typed and as stems.
struct Sentence {
    typed: Vec<String>,
    stems: Vec<String>,
    /// The places of those that are not fillers.
    kept: Vec<usize>,
}

impl Query {
    pub fn new(text: &str) -> Self {
        let (mut typed, mut phrases) = (Vec::new(), Vec::new());
        for word in words(text).into_iter().take(MOST_WORDS) {
            match word {
                Word::Whole(word) => typed.push(word),
                Word::Straddling(pair) => phrases.push(pair),
            }
        }
        let sentence = Sentence::new(typed);
        let Sentence { typed, stems, kept } = &sentence;
        phrases.extend(
            kept.windows(2)
                .map(|pair| format!("{} {}", stems[pair[0]], stems[pair[1]])),
        );

        let verb = sentence.verb();
        let object = verb.map_or(0, |(at, _)| at + 1);
        let context = (object + 1..typed.len())
            .find(|at| among(&typed[*at], PREPOSITIONS))
            .unwrap_or(typed.len());
        let wants_many = typed[..context].last().is_some_and(|noun| is_plural(noun))
            || typed
                .iter()
                .any(|word| among(word, "all every everyone which who 列表 哪些"))
            || ["所有", "全部"].iter().any(|all| text.contains(all));
        let is_question = sentence.is_question()
            || ["吗", "什么", "哪", "谁"]
                .iter()
                .any(|word| text.contains(word));
        let intent = match verb {
            Some((_, intent)) if intent != Intent::Get => Some(intent),
            None if !is_question => None,
            _ if wants_many => Some(Intent::List),
            _ => Some(Intent::Get),
        };

        let mention = |&at: &usize| {
            let is_verb = verb.is_some_and(|(place, _)| place == at);
            let mut terms = sentence.alternatives(at, is_verb);
            let standard = if is_verb {
                intent.and_then(Intent::standard_verb)
            } else {
                None
            };
            terms.extend(standard.map(|verb| term(stem(verb), JOINED)));
            let is_common = standard.is_some() || typed[at] == "all";
            Mention {
                terms,
                weight: if is_common { COMMON_WORD } else { 1.0 },
                is_context: at > context,
            }
        };
        let phrase = |text| Mention {
            terms: vec![term(text, 1.0)],
            weight: 1.0,
            is_context: false,
        };
        Self {
            intent,
            mentions: kept.iter().map(mention).collect(),
            phrases: phrases.into_iter().map(phrase).collect(),
        }
    }
}

fn term(text: String, weight: f32) -> Term {
    Term {
        text,
        weight,
        span: 1.0,
    }
}

impl Sentence {
    fn new(mut typed: Vec<String>) -> Self {
        // In "show me", nothing is asked about the caller.
        if let [verb, me, _, ..] = typed.as_slice()
            && me == "me"
            && among(verb, "show tell give get find")
        {
            typed.splice(..2, ["get".to_owned()]);
        }
        let stems = typed.iter().map(|word| stem(word)).collect();
        let kept = (0..typed.len())
            .filter(|at| !is_filler(&typed[*at]))
            .collect();
        Self { typed, stems, kept }
    }

    /// "How do I…" and "how to…" ask for an action, not for an answer.
    fn is_question(&self) -> bool {
        let opens_with = |words| self.typed.first().is_some_and(|first| among(first, words));
        opens_with(QUESTIONS)
            && !(opens_with("how")
                && self
                    .typed
                    .get(1)
                    .is_some_and(|next| among(next, "do can to")))
    }

    /// Where the verb is, and what it asks for. English opens with it, unless it is left out or comes last, as in a
    /// command; Chinese may have it anywhere.
    fn verb(&self) -> Option<(usize, Intent)> {
        let Self { typed, stems, kept } = self;
        let known = |at: usize| {
            let phrase = stems
                .get(at + 1)
                .and_then(|next| intent_of(&format!("{} {next}", stems[at])));
            Some((at, phrase.or_else(|| intent_of(&stems[at]))?))
        };
        if typed.iter().any(|word| word.starts_with(is_unspaced)) {
            return (0..typed.len()).find_map(known);
        }
        if self.is_question() {
            return known(0);
        }
        let is_adverb = |word: &str| word.ends_with("ly") && !word.ends_with("ply");
        let first = *kept.iter().find(|at| !is_adverb(&typed[**at]))?;
        let is_bare = !is_plural(&typed[first]) && !typed[first].ends_with("ed");
        let guessed = match typed.get(first + 1) {
            Some(next) if among(next, AFTER_VERBS) => Some((first, Intent::Act)),
            _ => None,
        };
        let last = Intent::named(&typed[typed.len() - 1]).map(|intent| (typed.len() - 1, intent));
        if !is_bare {
            return last;
        }
        match known(first).or(guessed) {
            // In "order list", the first word is a noun.
            Some((_, Intent::Act)) if typed.len() == 2 && last.is_some() => last,
            found => found.or(last),
        }
    }

    /// The terms that can stand for the word at a place, alone or with its neighbours.
    fn alternatives(&self, at: usize, is_verb: bool) -> Vec<Term> {
        let Self { typed, stems, kept } = self;
        let own = &stems[at];
        let mut terms = vec![term(own.clone(), 1.0)];
        terms.extend(synonyms(own, is_verb));
        if own.is_ascii() {
            let lengths = SHORTEST_ABBREVIATION..own.len().min(8);
            terms.extend(lengths.map(|length| term(own[..length].to_owned(), ABBREVIATION)));
            // Forms that the stemmer leaves apart: `contributor` beside `contribute`, and `deploy` beside `redeploy`.
            let repeated = own
                .strip_prefix("re")
                .filter(|verb| intent_of(verb).is_some())
                .map(str::to_owned);
            terms.extend(
                [format!("{own}or"), format!("{own}er")]
                    .into_iter()
                    .chain(repeated)
                    .map(|it| term(it, SYNONYM)),
            );
        }
        let adjacent = (at.saturating_sub(1)..=at)
            .map(|first| [first, first + 1])
            .filter(|pair| pair[1] < typed.len());
        let across_fillers = kept
            .windows(2)
            .filter(|pair| pair.contains(&at))
            .map(|pair| [pair[0], pair[1]]);
        for [first, second] in adjacent.chain(across_fillers).collect::<BTreeSet<_>>() {
            let mut of_pair = synonyms(&format!("{} {}", stems[first], stems[second]), is_verb);
            if second == first + 1 {
                of_pair.push(term(stem(&typed[first..=second].concat()), JOINED));
            }
            let span = [first, second]
                .iter()
                .filter(|place| kept.contains(place))
                .count() as f32;
            terms.extend(of_pair.into_iter().map(|term| Term { span, ..term }));
        }
        terms
    }
}

fn synonyms(key: &str, is_verb: bool) -> Vec<Term> {
    // Many words are both noun and verb: "open a file" and "file an issue".
    let suits = |meaning: &Meaning| meaning.intent.is_some() == is_verb;
    let has_suitable = meanings(key).any(suits);
    let is_action = |meaning: &Meaning| {
        meaning
            .intent
            .is_some_and(|intent| intent.standard_verb().is_none())
    };
    let usable =
        meanings(key).filter(|meaning| suits(meaning) || !has_suitable || is_action(meaning));
    let weighed = |(place, text): (usize, &String)| {
        let weight = match (
            text.starts_with(is_unspaced) == key.starts_with(is_unspaced),
            place == 0,
        ) {
            (false, true) => USUAL_TRANSLATION,
            (false, false) => TRANSLATION,
            (true, true) => USUAL_SYNONYM,
            (true, false) => SYNONYM,
        };
        term(text.clone(), weight)
    };
    usable
        .flat_map(|meaning| meaning.terms.iter().enumerate().map(weighed))
        .collect()
}
