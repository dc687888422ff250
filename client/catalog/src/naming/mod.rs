//! Giving every operation a command: nouns from its path, then a verb.

mod propose;
mod verbs;

use std::cmp::Reverse;
use std::collections::{HashMap, HashSet};

use yuan_shared::Result;

use crate::compile::{Draft, Site};
use crate::document::{Document, text};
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

    fn claim(&mut self, name: &[String], owner: usize, drafts: &mut [Draft]) -> bool {
        let free = !self.commands.contains_key(name)
            && !self.groups.contains(name)
            && self.obstacle(name).is_none();
        if free {
            self.groups
                .extend((1..name.len()).map(|end| name[..end].to_vec()));
            self.commands.insert(name.to_vec(), owner);
            drafts[owner].operation.command = name.to_vec();
        }
        free
    }

    /// `nouns… verb`, with any noun that is already a command joined to the word after it.
    fn route(&self, nouns: &[String], verb: &str) -> Vec<String> {
        let mut name = [nouns, &[verb.to_owned()]].concat();
        while let Some(end) = self.obstacle(&name) {
            let next = name.remove(end);
            name[end - 1] = format!("{}-{next}", name[end - 1]);
        }
        name
    }
}

/// An overlay's choice comes first, then the name that an operation had before, then the description's, then ours.
pub fn name_commands(document: &Document, drafts: &mut [Draft]) -> Result<()> {
    let mut names = Names::default();
    let unnamed = |drafts: &[Draft], owner: usize| drafts[owner].operation.command.is_empty();
    let mut declared = Vec::new();
    for (owner, draft) in drafts.iter().enumerate() {
        if let Some(name) = document.extension::<&str>(draft.site.operation, "x-yuan-command")? {
            let written = &draft.site.operation["x-yuan-command"];
            let words: Vec<_> = name.split_whitespace().map(str::to_owned).collect();
            if !(1..=MOST_WORDS).contains(&words.len())
                || words.iter().any(|word| *word != kebab(word))
            {
                return Err(document.fault(written, fault!("catalog.invalid_command", name = name)));
            }
            declared.push((owner, words, written, document.overlays.gives_name(name)));
        }
    }
    let mut rehearsal = Names::default();
    for (owner, words, written, _) in &declared {
        if !rehearsal.claim(words, *owner, drafts) {
            return Err(document.fault(
                written,
                fault!("catalog.command_taken", name = words.join(" ")),
            ));
        }
        drafts[*owner].operation.command.clear();
    }
    let given = |by_overlay| {
        declared
            .iter()
            .filter(move |it| it.3 == by_overlay)
            .map(|(owner, words, ..)| (*owner, words.clone()))
    };
    let former: Vec<_> = drafts
        .iter_mut()
        .enumerate()
        .filter_map(|(owner, draft)| Some((owner, draft.former_command.take()?)))
        .collect();
    for (owner, name) in given(true).chain(former).chain(given(false)) {
        if unnamed(drafts, owner) {
            names.claim(&name, owner, drafts);
        }
    }

    let proposals = propose(drafts);
    let mut waiting: Vec<_> = (0..drafts.len())
        .filter(|owner| unnamed(drafts, *owner))
        .collect();
    waiting.sort_by_cached_key(|owner| precedence(&drafts[*owner], &proposals[*owner]));
    waiting.retain(|&owner| {
        !names.claim(
            &names.route(&proposals[owner].nouns, &proposals[owner].verb),
            owner,
            drafts,
        )
    });
    let mut numbers = 2usize..;
    for owner in waiting {
        let Proposal { nouns, verb, .. } = &proposals[owner];
        let rival = names
            .commands
            .get(&names.route(nouns, verb))
            .map(|rival| &drafts[*rival]);
        let numbered = numbers.by_ref().map(|number| format!("{verb}-{number}"));
        let mut verbs = alternatives(&drafts[owner], &proposals[owner], rival)
            .into_iter()
            .chain(numbered);
        verbs.find(|verb| names.claim(&names.route(nouns, verb), owner, drafts));
    }
    Ok(())
}

/// Of operations that want one name, the lowest gets it.
fn precedence(draft: &Draft, proposal: &Proposal) -> impl Ord + use<> {
    let parameters = template::parameters(draft.site.path).count() as isize;
    // `comments list` is that of one issue, and `comments get` takes as few arguments as it can.
    let specificity = if proposal.addresses_item {
        parameters
    } else {
        -parameters
    };
    (
        draft.hidden,
        draft.operation.deprecated,
        Reverse((proposal.is_singleton, proposal.addresses_item)),
        specificity,
        draft.site.path.len(),
        draft.site.path.to_owned(),
    )
}

/// Verbs that say how an operation differs from the one that took its name.
fn alternatives(draft: &Draft, proposal: &Proposal, rival: Option<&Draft>) -> Vec<String> {
    let Proposal {
        nouns,
        verb,
        addresses_item,
        ..
    } = proposal;
    let own: Vec<_> = template::parameters(draft.site.path).collect();
    let theirs: Vec<_> = rival.map_or(Vec::new(), |rival| {
        template::parameters(rival.site.path).collect()
    });
    let mut verbs = Vec::new();
    if own.len() < theirs.len() && !addresses_item {
        match verb.as_str() {
            "update" if draft.site.method == "put" => verbs.push("replace".into()),
            "delete" | "update" | "replace" if draft.operation.body.is_some() => {
                verbs.push(format!("{verb}-many"))
            }
            "delete" | "list" => verbs.push(format!("{verb}-all")),
            _ => {}
        }
    } else if let Some(extra) = own.iter().rfind(|name| !theirs.contains(name)) {
        verbs.push(kebab(&format!("{verb}-by-{extra}")));
    }
    let id = kebab(
        text(draft.site.operation, "operationId")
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
    verbs.push(format!("{verb}-{}", draft.site.method));
    verbs
}

/// A summary for an operation that has none: its id in words, unless that says no more than its command.
pub fn describe(command: &[String], site: Site) -> String {
    let id = kebab(text(site.operation, "operationId"));
    let obvious = format!(
        "{} {} partial retrieve destroy read",
        kebab(site.path).replace('-', " "),
        site.method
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
