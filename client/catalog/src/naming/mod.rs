//! Giving every operation a command: nouns from its path, then a verb.

mod propose;
mod verbs;

use std::cmp::Reverse;
use std::collections::{HashMap, HashSet};

use yuan_shared::Result;

use crate::document::{Document, Fault, text};
use crate::endpoint::Endpoint;
use crate::index::identity::Identity;
use crate::path::template;
use crate::words::{kebab, number_blind};
use propose::{Proposal, propose, without};
use verbs::starts_with_plain_verb;
pub use verbs::starts_with_verb;

const MOST_WORDS: usize = 16;

/// The names given so far. None is both a command and a group, so an argument is never taken for a name.
#[derive(Default)]
struct Names {
    commands: HashMap<Vec<String>, usize>,
    groups: HashSet<Vec<String>>,
}

impl Names {
    /// The length of a command that `name` would have to go through.
    fn obstacle(&self, name: &[String]) -> Option<usize> {
        (1..name.len()).find(|end| self.commands.contains_key(&name[..*end]))
    }

    /// Whether the name was free, and is now the owner's.
    fn claim(&mut self, name: &[String], owner: usize) -> bool {
        let free = !self.commands.contains_key(name)
            && !self.groups.contains(name)
            && self.obstacle(name).is_none();
        if free {
            self.groups
                .extend((1..name.len()).map(|end| name[..end].to_vec()));
            self.commands.insert(name.to_vec(), owner);
        }
        free
    }

    /// `nouns… verb`, with any noun that is already a command joined to the word after it.
    fn spell(&self, nouns: &[String], verb: &str) -> Vec<String> {
        let mut name = [nouns, &[verb.to_owned()]].concat();
        while let Some(end) = self.obstacle(&name) {
            let next = name.remove(end);
            name[end - 1] = format!("{}-{next}", name[end - 1]);
        }
        name
    }
}

/// An `x-yuan-command`.
struct Declared {
    owner: usize,
    words: Vec<String>,
    by_overlay: bool,
}

/// An overlay's choice comes first, then the name that an operation had before, then the description's, then ours.
pub fn name_commands(document: &Document, endpoints: &mut [Endpoint]) -> Result<()> {
    let (by_overlay, by_description): (Vec<_>, Vec<_>) = declared_names(document, endpoints)?
        .into_iter()
        .partition(|declared| declared.by_overlay);
    let wish = |declared: Declared| (declared.owner, declared.words);
    let former = endpoints
        .iter()
        .enumerate()
        .filter_map(|(owner, endpoint)| Some((owner, endpoint.former_command.clone()?)));
    let wishes = by_overlay
        .into_iter()
        .map(wish)
        .chain(former)
        .chain(by_description.into_iter().map(wish));
    let (mut names, mut named) = (Names::default(), HashSet::new());
    for (owner, name) in wishes {
        if !named.contains(&owner) && names.claim(&name, owner) {
            named.insert(owner);
        }
    }

    let proposals = propose(endpoints);
    let mut waiting: Vec<_> = (0..endpoints.len())
        .filter(|owner| !named.contains(owner))
        .collect();
    waiting.sort_by_cached_key(|owner| precedence(&endpoints[*owner], &proposals[*owner]));
    waiting.retain(|&owner| {
        let Proposal { nouns, verb, .. } = &proposals[owner];
        !names.claim(&names.spell(nouns, verb), owner)
    });
    let mut numbers = 2usize..;
    for owner in waiting {
        let Proposal { nouns, verb, .. } = &proposals[owner];
        let rival = names
            .commands
            .get(&names.spell(nouns, verb))
            .map(|rival| &endpoints[*rival]);
        let numbered = numbers.by_ref().map(|number| format!("{verb}-{number}"));
        for verb in alternatives(&endpoints[owner], &proposals[owner], rival)
            .into_iter()
            .chain(numbered)
        {
            if names.claim(&names.spell(nouns, &verb), owner) {
                break;
            }
        }
    }
    for (name, owner) in names.commands {
        endpoints[owner].operation.command = name;
    }
    Ok(())
}

/// Refuses a name that is malformed, or that clashes with another declared one.
fn declared_names(document: &Document, endpoints: &[Endpoint]) -> Result<Vec<Declared>> {
    let (mut declared, mut names) = (Vec::new(), Names::default());
    for (owner, endpoint) in endpoints.iter().enumerate() {
        let Some(written) = endpoint.site.operation.get("x-yuan-command") else {
            continue;
        };
        let name: &str = document.read("x-yuan-command", written)?;
        let words: Vec<_> = name.split_whitespace().map(str::to_owned).collect();
        if !(1..=MOST_WORDS).contains(&words.len()) || words.iter().any(|word| *word != kebab(word))
        {
            return Err(document.fault(written, Fault::InvalidCommand(name.to_owned())));
        }
        if !names.claim(&words, owner) {
            return Err(document.fault(written, Fault::CommandTaken(words.join(" "))));
        }
        declared.push(Declared {
            owner,
            words,
            by_overlay: document.overlays.gives_name(name),
        });
    }
    Ok(declared)
}

/// Of operations that want one name, the lowest gets it.
fn precedence(endpoint: &Endpoint, proposal: &Proposal) -> impl Ord + use<> {
    let parameters = template::parameters(endpoint.site.path).count() as isize;
    // `comments list` is that of one issue, and `comments get` takes as few arguments as it can.
    let specificity = if proposal.addresses_item {
        parameters
    } else {
        -parameters
    };
    (
        endpoint.hidden,
        endpoint.operation.deprecated,
        Reverse((proposal.is_singleton, proposal.addresses_item)),
        specificity,
        endpoint.site.path.len(),
        endpoint.site.path.to_owned(),
    )
}

/// Verbs that say how an operation differs from the one that took its name.
fn alternatives(endpoint: &Endpoint, proposal: &Proposal, rival: Option<&Endpoint>) -> Vec<String> {
    let Proposal {
        nouns,
        verb,
        addresses_item,
        ..
    } = proposal;
    let own: Vec<_> = template::parameters(endpoint.site.path).collect();
    let theirs: Vec<_> = rival.map_or(Vec::new(), |rival| {
        template::parameters(rival.site.path).collect()
    });
    let mut verbs = Vec::new();
    if own.len() < theirs.len() && !addresses_item {
        match verb.as_str() {
            "update" if endpoint.site.method == "put" => verbs.push("replace".into()),
            "delete" | "update" | "replace" if endpoint.operation.body.is_some() => {
                verbs.push(format!("{verb}-many"))
            }
            "delete" | "list" => verbs.push(format!("{verb}-all")),
            _ => {}
        }
    } else if let Some(extra) = own.iter().rfind(|name| !theirs.contains(name)) {
        verbs.push(kebab(&format!("{verb}-by-{extra}")));
    }
    let id = kebab(
        text(endpoint.site.operation, "operationId")
            .rsplit('/')
            .next()
            .unwrap_or_default(),
    );
    let short = nouns.iter().fold(id, |id, noun| without(&id, noun));
    if starts_with_verb(&short) && short.split('-').count() <= 4 {
        verbs.push(short);
    }
    if own.len() < theirs.len() {
        verbs.push(format!(
            "{verb}-{}",
            if verb == "get" { "current" } else { "any" }
        ));
    }
    verbs.push(format!("{verb}-{}", endpoint.site.method));
    verbs
}

/// A summary for an operation that has none: its id in words, unless that says no more than its command.
pub fn describe(command: &[String], identity: &Identity) -> String {
    let id = kebab(&identity.operation_id);
    let obvious = format!(
        "{} {} partial retrieve destroy read",
        kebab(&identity.path).replace('-', " "),
        identity.method.to_lowercase()
    );
    let is_obvious = |word: &str| {
        starts_with_plain_verb(word)
            || obvious
                .split(' ')
                .any(|it| number_blind(it) == number_blind(word))
    };
    let words = match command.split_last() {
        Some((verb, nouns))
            if id.is_empty()
                || (id.split('-').all(is_obvious)
                    && !(starts_with_verb(&id) && id.contains('-'))) =>
        {
            format!("{verb} {}", nouns.join(" "))
        }
        _ => id,
    };
    let words = words.replace('-', " ");
    let mut letters = words.trim_end().chars();
    letters
        .next()
        .into_iter()
        .flat_map(char::to_uppercase)
        .chain(letters)
        .collect()
}
