//! The headings that mean something to a command.

use std::collections::{HashMap, HashSet};

use yuan_shared::limits;
use yuan_shared::operation::{Input, Kind};

use super::reading::Reading;
use crate::heading::{self, loose, without_remark};

/// An input, or a field within one that takes an object.
#[derive(Clone)]
pub struct Target<'a> {
    pub input: &'a Input,
    pub within: Vec<String>,
}

impl Target<'_> {
    /// As the `field` of an error names it.
    pub fn field(&self) -> String {
        self.within
            .iter()
            .fold(self.input.flag.clone(), |path, key| format!("{path}.{key}"))
    }
}

/// How well a heading names its input, best first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Fit {
    Mapped,
    Flag,
    Name,
    Spelling,
    Title,
}

/// What a heading would fill.
#[derive(Clone)]
pub struct Claim<'a> {
    pub fit: Fit,
    pub target: Target<'a>,
}

impl<'a> Claim<'a> {
    fn whole(fit: Fit, input: &'a Input) -> Self {
        Self {
            fit,
            target: Target {
                input,
                within: Vec::new(),
            },
        }
    }
}

pub struct Vocabulary<'a> {
    /// Those that a column can fill.
    pub inputs: Vec<&'a Input>,
    /// Loose spellings, each with the best claim to it.
    spellings: HashMap<String, Claim<'a>>,
    /// Loose spellings of the columns that the command line names.
    named: HashSet<String>,
}

impl<'a> Vocabulary<'a> {
    pub fn new(how: &Reading<'a>) -> Self {
        let inputs: Vec<_> = how
            .operation
            .inputs
            .iter()
            .filter(|input| !input.constant && input.kind != Kind::File)
            .collect();
        let flags = inputs
            .iter()
            .map(|&input| (&input.flag, Fit::Spelling, input));
        let names = inputs
            .iter()
            .map(|&input| (&input.name, Fit::Spelling, input));
        let titles = inputs.iter().flat_map(|&input| {
            input
                .titles
                .iter()
                .map(move |title| (title, Fit::Title, input))
        });
        let mut spellings = HashMap::new();
        for (word, fit, input) in flags.chain(names).chain(titles) {
            spellings
                .entry(loose(word))
                .or_insert(Claim::whole(fit, input));
        }
        let mapped = how.map.iter().map(|(column, _)| column);
        let named = mapped
            .chain(how.ignore)
            .map(|column| loose(column))
            .collect();
        Self {
            inputs,
            spellings,
            named,
        }
    }

    pub fn knows(&self, name: &str) -> bool {
        self.named.contains(&loose(name)) || self.claim(name).is_some()
    }

    pub fn claim(&self, name: &str) -> Option<Claim<'a>> {
        let claims = [self.claim_to_field(name), self.claim_to_input(name)];
        claims.into_iter().flatten().min_by_key(|claim| claim.fit)
    }

    fn claim_to_input(&self, name: &str) -> Option<Claim<'a>> {
        if let Some(input) = self.inputs.iter().find(|input| input.flag == name) {
            Some(Claim::whole(Fit::Flag, input))
        } else if let Some(input) = self.inputs.iter().find(|input| input.name == name) {
            Some(Claim::whole(Fit::Name, input))
        } else {
            self.spellings.get(&loose(name)).cloned()
        }
    }

    /// `custom_fields.ram` names a field of the input `custom_fields`.
    fn claim_to_field(&self, name: &str) -> Option<Claim<'a>> {
        let mut within = heading::split(name);
        let Claim {
            fit,
            target: Target { input, .. },
        } = self.claim_to_input(&within.remove(0))?;
        let takes_object =
            matches!(input.kind, Kind::Object | Kind::Any) && !input.list && input.lookup.is_none();
        if !takes_object || !(1..limits::NESTING / 2).contains(&within.len()) {
            return None;
        }
        Some(Claim {
            fit,
            target: Target { input, within },
        })
    }

    /// The free input that the heading misspells, or names with a remark such as `(USD)` after it. Anything looser
    /// would have a suggestion send a column to the wrong field.
    pub fn near(&self, name: &str, taken: &HashSet<&str>) -> Option<&'a Input> {
        let name = loose(name);
        let is_near = |word: &str| {
            word == without_remark(&name)
                || (word.is_ascii()
                    && word.len() > 3
                    && name.len() <= word.len() + 1
                    && strsim::osa_distance(word, &name) == 1)
        };
        self.spellings
            .iter()
            .filter(|(word, _)| is_near(word))
            .map(|(_, claim)| claim.target.input)
            .filter(|input| !taken.contains(input.flag.as_str()))
            .min_by_key(|input| &input.flag)
    }
}

/// A list short enough for an error.
pub fn listed<'a>(names: impl IntoIterator<Item = &'a String>) -> String {
    let all = names
        .into_iter()
        .map(String::as_str)
        .collect::<Vec<_>>()
        .join(", ");
    match all.char_indices().nth(600) {
        Some((end, _)) => format!("{}…", &all[..end]),
        None => all,
    }
}
