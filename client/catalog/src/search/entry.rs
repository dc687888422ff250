//! What can be found: the texts of a command or recipe, and how much each says about it.

use std::collections::HashMap;

use serde_json::Value;
use yuan_shared::field_path::plain_text;
use yuan_shared::operation::{Place, Risk};

use super::intent::Intent;
use super::stem::stem;
use super::vocabulary::intent_of;
use crate::document::{items, members, text};
use crate::endpoint::Endpoint;
use crate::model::Recipe;
use crate::path::outline::owners;
use crate::prose::{clip, headline, plain};

const MOST_CHOICES: usize = 30;
const MOST_TAGS: usize = 8;
const DEPRECATED: f32 = 0.75;
/// The last word of a name is what the command is about.
const LAST_WORD: f32 = 2.0;
/// A question seldom names the repository or namespace that a thing is in.
const OWNER: f32 = 0.5;

pub struct Entry {
    /// The nouns of a command, then its verb unless that is a standard one, each with its weight.
    pub name: Vec<(String, f32)>,
    /// The summary in each language.
    pub summaries: Vec<String>,
    pub details: Vec<Detail>,
    pub intent: Option<Intent>,
    /// Below 1 for what is seldom the right answer.
    pub boost: f32,
}

pub struct Detail {
    pub text: String,
    /// What one of its words counts for, from 0 to 1.
    pub weight: f32,
    /// In a text of more words than this, each counts for less.
    pub usual_words: f32,
}

fn detail<S: AsRef<str>>(
    texts: impl IntoIterator<Item = S>,
    weight: f32,
    usual_words: f32,
) -> Detail {
    let text = texts
        .into_iter()
        .fold(String::new(), |all, text| all + text.as_ref() + " ");
    Detail {
        text,
        weight,
        usual_words,
    }
}

impl Entry {
    /// `topics` holds what the document says of each tag.
    pub fn of_command(endpoint: &Endpoint, topics: &HashMap<&str, String>) -> Self {
        let Endpoint {
            site,
            operation,
            manual,
            ..
        } = endpoint;
        let mut name = operation.command.clone();
        let standard_verb = name.pop_if(|verb| Intent::named(verb).is_some());
        let (owners, last) = (owners(site.path), name.len().saturating_sub(1));
        let weighed = |(place, word): (usize, String)| {
            let weight = if place == last {
                LAST_WORD
            } else if owners.contains(&word) {
                OWNER
            } else {
                1.0
            };
            (word, weight)
        };
        // Many documents say so only in prose.
        let opening = clip(&manual.description, 160).to_lowercase();
        let deprecated = operation.deprecated || opening.contains("deprecated");
        let choices = operation
            .inputs
            .iter()
            .filter(|input| input.choices.len() <= MOST_CHOICES);
        let choices = choices.flat_map(|input| &input.choices);
        let helps = manual
            .inputs
            .iter()
            .flat_map(|help| [Some(&help.description.en), help.description.zh.as_ref()]);
        let filters = operation
            .inputs
            .iter()
            .filter(|input| input.place == Place::Query);
        let tags = || {
            items(&site.operation["tags"])
                .iter()
                .take(MOST_TAGS)
                .filter_map(Value::as_str)
        };
        let fields_read = match operation.risk {
            Risk::Read => field_names(manual.reply_schema.as_ref()),
            _ => Vec::new(),
        };
        let details = vec![
            detail(standard_verb, 0.9, 1.0),
            detail([text(site.operation, "operationId")], 0.6, 8.0),
            detail([site.path], 0.4, 12.0),
            detail(tags(), 0.35, 6.0),
            detail(tags().filter_map(|tag| topics.get(tag)), 0.2, 30.0),
            detail([plain(endpoint.subject, 300)], 0.3, 20.0),
            detail([headline(&manual.description, 200)], 0.35, 14.0),
            detail([&manual.description], 0.3, 40.0),
            detail(
                operation
                    .inputs
                    .iter()
                    .flat_map(|input| input.titles.iter().chain([&input.flag])),
                0.35,
                24.0,
            ),
            detail(
                choices.map(|choice| plain_text(&choice.value) + " " + &choice.titles.join(" ")),
                0.4,
                24.0,
            ),
            // A list that can be narrowed by `is_vendor` is also the list of vendors.
            detail(
                filters.filter_map(|input| input.flag.strip_prefix("is-")),
                0.7,
                8.0,
            ),
            detail(helps.flatten(), 0.18, 60.0),
            detail(field_names(manual.body_schema.as_ref()), 0.1, 30.0),
            detail(fields_read, 0.2, 30.0),
        ];
        let summary = manual.listing.summary.clone();
        Self {
            name: name.into_iter().enumerate().map(weighed).collect(),
            summaries: [summary.en].into_iter().chain(summary.zh).collect(),
            details,
            intent: Some(intent(endpoint)),
            boost: if deprecated { DEPRECATED } else { 1.0 },
        }
    }

    pub fn of_recipe(recipe: &Recipe) -> Self {
        let steps = recipe.steps.iter();
        Self {
            name: vec![(recipe.name.clone(), 1.0)],
            summaries: [recipe.title.en.clone()]
                .into_iter()
                .chain(recipe.title.zh.clone())
                .collect(),
            details: vec![
                detail(steps.clone().map(|step| &step.say), 0.4, 60.0),
                detail(steps.filter_map(|step| step.run.as_ref()), 0.2, 40.0),
                detail(["recipe workflow"], 0.4, 2.0),
            ],
            intent: None,
            boost: 1.0,
        }
    }
}

fn intent(endpoint: &Endpoint) -> Intent {
    let Endpoint {
        site, operation, ..
    } = endpoint;
    let verb = operation.command.last().map_or("", String::as_str);
    let said = intent_of(&stem(verb.split('-').next().unwrap_or_default()));
    let reads = operation.risk == Risk::Read || site.wording().is_named_as_read();
    match said {
        _ if operation.method == "DELETE" => Intent::Delete,
        _ if reads && (operation.paging.is_some() || verb.ends_with("list")) => Intent::List,
        Some(said) if said.reads() == reads => said,
        _ if reads => Intent::Get,
        _ => Intent::Act,
    }
}

fn field_names(sketch: Option<&Value>) -> Vec<&str> {
    let Some(sketch) = sketch else {
        return Vec::new();
    };
    let named = members(sketch)
        .flat_map(|(name, inner)| [vec![name.as_str()], field_names(Some(inner))].concat());
    named.chain(field_names(items(sketch).first())).collect()
}
