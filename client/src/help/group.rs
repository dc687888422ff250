//! The help page of a service, or of a group within it.

use yuan_catalog::{Child, Resolution};
use yuan_shared::{Result, key, shell};

use super::generated::example;
use super::page::{self, Row};
use crate::context::Context;
use crate::services::Opened;

pub fn page(context: &Context, opened: &Opened, path: &[String]) -> Result<String> {
    let (words, service) = (context.words(), &opened.service.name);
    let children = opened.index.children(path)?;
    let row = |child: &Child| {
        let mut about = words.pick(&child.summary).to_owned();
        if child.deprecated {
            about += &format!(" [{}]", words.get(key!("help.deprecated")));
        }
        let name = child.name.clone();
        Row { name, about }
    };
    let name = shell::yuan([service].into_iter().chain(path));
    let mut text = String::new();
    if path.is_empty() {
        text = format!("{}\n\n", words.pick(&opened.index.about()?.title));
    }
    let usage = words.get(key!("help.usage"));
    text += &format!("{usage} {name} COMMAND… [FLAGS]\n\n");
    for (heading, is_group) in [(key!("help.commands"), false), (key!("help.groups"), true)] {
        let members = children.iter().filter(|child| child.is_group == is_group);
        let rows: Vec<_> = members.map(row).collect();
        if !rows.is_empty() {
            text += &page::section(words.get(heading), &rows);
            text.push('\n');
        }
    }
    let mut examples = Vec::new();
    for child in children.iter().take(2) {
        let mut typed: Vec<_> = path.iter().map(String::as_str).collect();
        typed.push(&child.name);
        examples.push(match opened.index.resolve(&typed)? {
            Resolution::Command { id, .. } => example(service, &opened.index.manual(id)?.listing),
            _ => format!("{name} {} --help", child.name),
        });
    }
    if let Some(first) = children.first() {
        let subject = path.last().unwrap_or(&first.name);
        examples.push(format!("yuan search {subject} --service {service}"));
    }
    Ok(format!("{text}{}\n", page::examples(examples, words)))
}
