//! The name that a person would guess for each operation, before clashes are settled.

use std::collections::{HashMap, HashSet};

use yuan_shared::reply::Shape;

use super::verbs::{starts_with_plain_verb, starts_with_verb};
use crate::document::text;
use crate::endpoint::Endpoint;
use crate::path::outline::{Step, outlines};
use crate::words::{among, is_plural, kebab, number_blind};

pub struct Proposal {
    pub nouns: Vec<String>,
    pub verb: String,
    /// The path ends in a parameter.
    pub addresses_item: bool,
    /// The path is that of one thing with no ID, such as `/user`.
    pub is_singleton: bool,
}

/// What is known of a path from all the operations of the document.
#[derive(Default)]
struct Resource<'a> {
    methods: Vec<&'a str>,
    /// A longer path goes on with a parameter.
    has_items: bool,
    lists: bool,
    reads_record: bool,
}

pub fn propose(endpoints: &[Endpoint]) -> Vec<Proposal> {
    let outlines = outlines(
        &endpoints
            .iter()
            .map(|endpoint| endpoint.site.path)
            .collect::<Vec<_>>(),
    );
    let mut resources = HashMap::<&[Step], Resource>::new();
    let mut groups = HashSet::new();
    for (endpoint, outline) in endpoints.iter().zip(&outlines) {
        let resource = resources.entry(outline).or_default();
        if !resource.methods.contains(&endpoint.site.method) {
            resource.methods.push(endpoint.site.method);
        }
        resource.lists |= endpoint.site.method == "get" && lists(endpoint);
        resource.reads_record |=
            endpoint.site.method == "get" && endpoint.operation.reply.shape == Shape::Record;
        for end in (0..outline.len()).filter(|end| outline[*end] == Step::Parameter) {
            resources.entry(&outline[..end]).or_default().has_items = true;
        }
        let nouns = nouns(outline);
        groups.extend((1..nouns.len()).map(|end| nouns[..end].to_vec()));
    }
    let proposal = |(endpoint, outline): (&Endpoint, &Vec<Step>)| {
        let (resource, mut nouns) = (&resources[outline.as_slice()], nouns(outline));
        let addresses_item = outline.last() == Some(&Step::Parameter);
        let is_action = !groups.contains(&nouns)
            && match outline.last() {
                Some(Step::Action(_)) => true,
                Some(Step::Word(name)) => names_action(name, resource, endpoint),
                // `/merge/{other}` and `/getUser/{id}`, but not `/import/{id}` with a life of its own.
                _ => nouns.last().is_some_and(|name| {
                    starts_with_plain_verb(name) && name != "list"
                        || (starts_with_verb(name)
                            && !is_plural(name)
                            && nouns.len() > 1
                            && resource.methods == ["post"])
                }),
            };
        let verb = match nouns.pop_if(|_| is_action) {
            Some(action) => action_verb(&action, nouns.last(), resource, endpoint),
            None => match standard_verb(endpoint, resource, nouns.last(), addresses_item) {
                // A POST to one record that neither creates nor updates it is named by its summary: "Run a task".
                "create" if addresses_item => own_verbs(endpoint)
                    .into_iter()
                    .find(|verb| is_action_verb(verb))
                    .unwrap_or("create".into()),
                verb => verb.to_owned(),
            },
        };
        let is_singleton = !addresses_item
            && resource.reads_record
            && nouns.last().is_some_and(|noun| !is_plural(noun));
        Proposal {
            nouns,
            verb,
            addresses_item,
            is_singleton,
        }
    };
    endpoints.iter().zip(&outlines).map(proposal).collect()
}

fn nouns(outline: &[Step]) -> Vec<String> {
    let mut nouns = Vec::new();
    for (position, step) in outline.iter().enumerate() {
        // `/customer/customer` says it once; `/folders/{id}/folders` means it twice.
        if let Step::Word(word) | Step::Action(word) = step
            && (position == 0 || outline[position - 1] != *step)
        {
            nouns.push(word.clone());
        }
    }
    nouns
}

fn lists(endpoint: &Endpoint) -> bool {
    endpoint.operation.reply.shape == Shape::List || endpoint.operation.paging.is_some()
}

/// The first word of the operation's summary, and of its id.
fn own_verbs(endpoint: &Endpoint) -> [String; 2] {
    let id = text(endpoint.site.operation, "operationId")
        .rsplit(['/', '.'])
        .next()
        .unwrap_or_default();
    [&endpoint.manual.listing.summary.en, id].map(|words| {
        kebab(words)
            .split('-')
            .next()
            .unwrap_or_default()
            .to_owned()
    })
}

fn calls_itself(endpoint: &Endpoint, verbs: &str) -> bool {
    own_verbs(endpoint).iter().any(|verb| among(verb, verbs))
}

fn is_action_verb(word: &str) -> bool {
    starts_with_verb(word) && !starts_with_plain_verb(word)
}

fn names_action(name: &str, resource: &Resource, endpoint: &Endpoint) -> bool {
    let only_posts = resource.methods == ["post"];
    let only_deletes = resource.methods.contains(&"delete")
        && resource.methods.iter().all(|it| among(it, "get delete"));
    let readable = resource.methods.contains(&"get");
    match name.contains('-') {
        _ if resource.has_items
            && (resource.methods.len() > 1 || !starts_with_verb(name) || is_plural(name)) =>
        {
            false
        }
        _ if starts_with_plain_verb(name) => true,
        // What can only be read and deleted is a thing, such as an archive or a grant.
        false if only_deletes && !calls_itself(endpoint, &format!("{name} un{name}")) => false,
        false if starts_with_verb(name) => {
            !(resource.lists && resource.methods.len() > 1) || among(name, "search query")
        }
        true if starts_with_verb(name) && !readable => {
            !is_plural(name) || !calls_itself(endpoint, "create creates")
        }
        _ => only_posts && !is_plural(name) && !calls_itself(endpoint, "create creates add adds"),
    }
}

/// An action's name without the noun that it repeats: under `user`, `get-user-list` is `list`.
fn action_verb(
    action: &str,
    noun: Option<&String>,
    resource: &Resource,
    endpoint: &Endpoint,
) -> String {
    let method = endpoint.site.method;
    let short = noun.map_or(action.to_owned(), |noun| without(action, noun));
    let verb = match short.as_str() {
        "get-list" => "list",
        short if starts_with_verb(short) => short,
        _ => action,
    };
    let main = ["post", "put", "patch", "get"]
        .into_iter()
        .find(|main| resource.methods.contains(main));
    match format!("un{verb}") {
        undo if method == "delete" && calls_itself(endpoint, &undo) => undo,
        _ if main.is_none_or(|main| main == method) => verb.to_owned(),
        _ => format!("{}-{verb}", method_verb(method)),
    }
}

/// `name` without the run of words that is `noun`, in either number.
pub fn without(name: &str, noun: &str) -> String {
    let mut words: Vec<_> = name.split('-').collect();
    let (length, noun) = (noun.split('-').count(), number_blind(noun));
    if words.len() > length
        && let Some(start) = words
            .windows(length)
            .position(|run| number_blind(&run.join("-")) == noun)
    {
        words.drain(start..start + length);
    }
    words.join("-")
}

fn method_verb(method: &str) -> &str {
    match method {
        "post" => "create",
        "put" => "replace",
        "patch" => "update",
        other => other,
    }
}

fn standard_verb<'a>(
    endpoint: &Endpoint<'a>,
    resource: &Resource,
    noun: Option<&String>,
    addresses_item: bool,
) -> &'a str {
    let has = |method| resource.methods.contains(&method);
    let plural = noun.is_some_and(|noun| is_plural(noun));
    match endpoint.site.method {
        "get" if addresses_item => {
            if resource.has_items && lists(endpoint) {
                "list"
            } else {
                "get"
            }
        }
        "get" => match endpoint.operation.reply.shape {
            _ if lists(endpoint) || (resource.has_items && plural) => "list",
            Shape::Unknown
                if plural || resource.has_items || calls_itself(endpoint, "list lists") =>
            {
                "list"
            }
            _ => "get",
        },
        // Where PUT is the only way to change a thing, that is what people call an update.
        "put" if !has("patch") => "update",
        "post"
            if has("put") || has("patch") || calls_itself(endpoint, "create creates add adds") =>
        {
            "create"
        }
        "post"
            if (addresses_item && has("get"))
                || calls_itself(endpoint, "update updates edit edits") =>
        {
            "update"
        }
        other => method_verb(other),
    }
}
