//! The tree of groups and commands, stored so that following a name reads only the nodes on its way.

use std::collections::HashMap;

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};
use yuan_shared::Result;
use yuan_shared::nearest::nearest;

use super::Index;
use super::store::Writer;
use crate::document::{Document, items, text};
use crate::endpoint::Endpoint;
use crate::model::{Child, CommandId, Text};
use crate::prose::{clip, headline};
use crate::words::{IRREGULAR, among, kebab, number_blind};

const SUMMARY_LENGTH: usize = 60;
const MOST_SUGGESTIONS: usize = 5;
const STANDARD_VERBS: [&str; 6] = ["list", "get", "create", "update", "replace", "delete"];
/// What people type for each standard verb. These are suggested and never run.
const SYNONYMS: [(&str, &str); 6] = [
    ("list", "ls all index search find query get"),
    (
        "get",
        "show view read describe info fetch retrieve inspect find cat list",
    ),
    ("create", "add new make insert post"),
    ("update", "edit modify change set patch put replace"),
    ("replace", "put set update"),
    ("delete", "rm remove del destroy drop erase"),
];

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Resolution {
    /// The first `used` words named it, and the rest are arguments.
    Command {
        id: CommandId,
        used: usize,
        /// A group was named without a verb, and this is its `list`, or the `get` that is all it has.
        implied_list: bool,
    },
    /// The words ran out at a group that implies no command.
    Group { path: Vec<String> },
    /// `words[used]` is not under `path`. `nearest` are names there, best first.
    Unknown {
        path: Vec<String>,
        used: usize,
        nearest: Vec<String>,
    },
}

#[derive(Clone, Serialize, Deserialize)]
enum Node {
    Command(CommandId),
    Group {
        name: String,
        implied: Option<Implied>,
    },
}

#[derive(Clone, Copy, Serialize, Deserialize)]
struct Implied {
    id: CommandId,
    arguments: usize,
}

/// The names in a group, each with its command unless it is a group too.
type Members<'a> = IndexMap<&'a str, Option<&'a Endpoint<'a>>>;

fn key(kind: &str, group: &[String], name: &str) -> String {
    format!("{kind} {}/{name}", group.join(" "))
}

pub fn write(writer: &mut Writer, document: &Document, commands: &[Endpoint]) -> Result<()> {
    let mut groups = IndexMap::<&[String], Members>::from([(&[][..], Members::new())]);
    for endpoint in commands {
        let command = &endpoint.operation.command;
        for (depth, name) in command.iter().enumerate() {
            groups.entry(&command[..depth]).or_default().insert(
                name,
                if depth + 1 == command.len() {
                    Some(endpoint)
                } else {
                    None
                },
            );
        }
    }
    let order = |name: &str, is_group| {
        (
            is_group,
            STANDARD_VERBS
                .iter()
                .position(|verb| *verb == name)
                .unwrap_or(usize::MAX),
            name.to_owned(),
        )
    };
    for members in groups.values_mut() {
        members.sort_by_cached_key(|name, endpoint| order(name, endpoint.is_none()));
    }
    let tags: HashMap<_, _> = items(&document.root["tags"])
        .iter()
        .map(|tag| (number_blind(&kebab(text(tag, "name"))), tag))
        .collect();

    for (path, members) in &groups {
        let mut children = Vec::new();
        let mut by_stem = IndexMap::<_, Vec<_>>::new();
        for (&name, endpoint) in members {
            let (node, summary, deprecated) = match endpoint {
                Some(Endpoint { manual, .. }) => (
                    Node::Command(manual.listing.id),
                    manual.listing.summary.clone(),
                    manual.listing.deprecated,
                ),
                None => {
                    let own_path = [path, &[name.to_owned()][..]].concat();
                    let inner = &groups[own_path.as_slice()];
                    let node = Node::Group {
                        name: name.to_owned(),
                        implied: implied(inner),
                    };
                    by_stem
                        .entry(number_blind(name))
                        .or_default()
                        .push(node.clone());
                    let deprecated = inner.values().all(|endpoint| {
                        endpoint.is_some_and(|endpoint| endpoint.operation.deprecated)
                    });
                    (
                        node,
                        group_summary(tags.get(&number_blind(&own_path.join("-"))).copied(), inner),
                        deprecated,
                    )
                }
            };
            writer.put(&key("name", path, name), &node)?;
            let summary = Text {
                en: clip(&summary.en, SUMMARY_LENGTH),
                zh: summary.zh.map(|zh| clip(&zh, SUMMARY_LENGTH)),
            };
            children.push(Child {
                name: name.to_owned(),
                summary,
                is_group: endpoint.is_none(),
                deprecated,
            });
        }
        for (stem, nodes) in by_stem.iter().filter(|(_, nodes)| nodes.len() == 1) {
            writer.put(&key("stem", path, stem), &nodes[0])?;
        }
        writer.put(&key("children", path, ""), &children)?;
    }
    Ok(())
}

fn implied(members: &Members) -> Option<Implied> {
    let verb = if members.len() == 1 && members.contains_key("get") {
        "get"
    } else {
        "list"
    };
    let endpoint = members.get(verb).copied().flatten()?;
    let arguments = endpoint
        .operation
        .inputs
        .iter()
        .filter(|input| input.positional)
        .count();
    Some(Implied {
        id: endpoint.manual.listing.id,
        arguments,
    })
}

/// What the tag of the same name says, else what the group's only command does, else what the group holds.
fn group_summary(tag: Option<&serde_json::Value>, members: &Members) -> Text {
    let tagged = |key| {
        tag.map(|tag| headline(text(tag, key), SUMMARY_LENGTH))
            .filter(|line| !line.is_empty())
    };
    let own = match members.first() {
        Some((_, Some(only))) if members.len() == 1 => only.manual.listing.summary.clone(),
        _ => Text {
            en: members
                .keys()
                .take(SUMMARY_LENGTH)
                .copied()
                .collect::<Vec<_>>()
                .join(", "),
            zh: None,
        },
    };
    Text {
        en: tagged("description").unwrap_or(own.en),
        zh: tagged("x-yuan-zh").or(own.zh),
    }
}

impl Index {
    /// Follows the leading words of a command line, arguments included. A noun may be singular or plural.
    pub fn resolve(&self, words: &[&str]) -> Result<Resolution> {
        let mut path = Vec::new();
        let mut implied: Option<Implied> = None;
        for (used, word) in words.iter().enumerate() {
            let as_arguments = implied.filter(|implied| words.len() - used <= implied.arguments);
            let node = match self.store.find(&key("name", &path, word))? {
                // A word that could be an argument is a name only when it is spelled exactly.
                None if as_arguments.is_none() => self
                    .store
                    .find(&key("stem", &path, &number_blind(word)))?
                    .filter(|node| is_other_number(word, node)),
                exact => exact,
            };
            match (node, as_arguments) {
                (Some(Node::Command(id)), _) => {
                    return Ok(Resolution::Command {
                        id,
                        used: used + 1,
                        implied_list: false,
                    });
                }
                (
                    Some(Node::Group {
                        name,
                        implied: inner,
                    }),
                    _,
                ) => {
                    path.push(name);
                    implied = inner;
                }
                (None, Some(Implied { id, .. })) => {
                    return Ok(Resolution::Command {
                        id,
                        used,
                        implied_list: true,
                    });
                }
                (None, None) => {
                    return Ok(Resolution::Unknown {
                        nearest: suggestions(word, &self.children(&path)?),
                        path,
                        used,
                    });
                }
            }
        }
        Ok(match implied {
            Some(Implied { id, .. }) => Resolution::Command {
                id,
                used: words.len(),
                implied_list: true,
            },
            None => Resolution::Group { path },
        })
    }

    /// The names in a group, commands first. The top level is `[]`; what is not a group has none.
    pub fn children(&self, group: &[String]) -> Result<Vec<Child>> {
        Ok(self
            .store
            .find(&key("children", group, ""))?
            .unwrap_or_default())
    }
}

/// Whether the word is the group's singular or plural. A shared stem is not enough: `issu` is a typing mistake.
fn is_other_number(word: &str, node: &Node) -> bool {
    let Node::Group { name, .. } = node else {
        return false;
    };
    let (one, many) = if word.len() < name.len() {
        (word, name.as_str())
    } else {
        (name.as_str(), word)
    };
    let takes_es = ["s", "x", "z", "ch", "sh", "o"]
        .iter()
        .any(|ending| one.ends_with(ending));
    match many.strip_prefix(one) {
        Some("s") => !one.ends_with('s'),
        Some("es") => takes_es,
        _ if IRREGULAR.contains(&(one, many)) || IRREGULAR.contains(&(many, one)) => true,
        _ => many
            .strip_suffix("ies")
            .is_some_and(|stem| one.strip_suffix('y') == Some(stem)),
    }
}

fn suggestions(word: &str, children: &[Child]) -> Vec<String> {
    let names = || children.iter().map(|child| child.name.as_str());
    let lower = word.to_lowercase();
    let is_id = word.contains(|c: char| c.is_ascii_digit() || c == ':');
    let meant = SYNONYMS
        .iter()
        .filter(|(verb, synonyms)| among(&lower, synonyms) || (is_id && *verb == "get"));
    let meant = meant.filter_map(|(verb, _)| names().find(|name| name == verb));
    let containing = names().filter(|name| {
        name.split('-')
            .any(|part| number_blind(part) == number_blind(&lower))
    });
    let found: indexmap::IndexSet<_> = meant
        .chain(nearest(word, names()))
        .chain(containing)
        .collect();
    found
        .into_iter()
        .take(MOST_SUGGESTIONS)
        .map(str::to_owned)
        .collect()
}
