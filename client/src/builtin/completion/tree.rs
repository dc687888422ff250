//! The command tree, for an agent. What is too large to read at once is given one level at a time.

use clap::{Arg, Command};
use serde_json::{Value, json};
use yuan_catalog::{Child, CommandId, Resolution};
use yuan_shared::{Result, shell};

use crate::builtin::schema::without_blanks;
use crate::context::Context;
use crate::help::page::described;
use crate::invocation::builtin;
use crate::invocation::call::inputs;
use crate::invocation::flags;
use crate::resolve;
use crate::services::{self, Opened};

/// The most commands in a subtree that is given whole.
const MOST_COMMANDS: usize = 100;
/// The most flags of a command that is not the one asked about.
const MOST_FLAGS: usize = 30;

pub fn under(context: &Context, words: &[&str], service: Option<&str>) -> Result<Value> {
    if words.is_empty() && service.is_none() {
        return root(context);
    }
    if let Some(entry) = words.first().and_then(|word| builtin::named(word)) {
        let command = described(entry, context);
        return Ok(of_builtin(builtin::descend(&command, &words[1..])));
    }
    let (opened, words) = resolve::service(context, words, service)?;
    let tree = Tree {
        context,
        opened: &opened,
    };
    match opened.index.resolve(words)? {
        Resolution::Command {
            id,
            implied_list: false,
            ..
        } => tree.command(id, usize::MAX),
        Resolution::Command { id, .. } => {
            let command = opened.index.operation(id)?.command;
            tree.group(&command[..command.len() - 1])
        }
        Resolution::Group { path } => tree.group(&path),
        Resolution::Unknown {
            path,
            used,
            nearest,
        } => Err(resolve::unknown(&opened, words, &path, used, &nearest)?),
    }
}

/// Of the services, only the default one is opened.
fn root(context: &Context) -> Result<Value> {
    let mut commands: Vec<_> = builtin::ALL
        .iter()
        .map(|entry| of_builtin(&described(entry, context)))
        .collect();
    let default = services::default(context)?.unwrap_or(services::DEMO.into());
    for name in services::all(context)? {
        if name == default {
            let opened = &services::open(context, &name)?;
            commands.push(Tree { context, opened }.group(&[])?);
        } else {
            commands.push(json!({"name": name, "next": next(&name, &[])}));
        }
    }
    let flags = shown_flags(&flags::GLOBAL);
    Ok(json!({"name": "yuan", "flags": flags, "commands": commands}))
}

fn next(service: &str, path: &[String]) -> String {
    format!(
        "yuan completion --shell agent {}",
        shell::join([service].into_iter().chain(path.iter().map(String::as_str)))
    )
}

fn shown_flags(command: &Command) -> Vec<String> {
    let shown = command.get_arguments().filter(|arg| !arg.is_hide_set());
    shown
        .filter_map(Arg::get_long)
        .map(|name| format!("--{name}"))
        .collect()
}

fn of_builtin(command: &Command) -> Value {
    let arguments = command.get_positionals().filter(|arg| !arg.is_hide_set());
    let arguments = arguments.map(|arg| arg.get_id().as_str().to_uppercase());
    let verbs = command.get_subcommands().filter(|it| !it.is_hide_set());
    let node = json!({
        "name": command.get_name(),
        "summary": command.get_about().map(ToString::to_string),
        "arguments": arguments.collect::<Vec<_>>(),
        "flags": shown_flags(command),
        "commands": verbs.map(of_builtin).collect::<Vec<_>>(),
    });
    without_blanks(node).into()
}

struct Tree<'a> {
    context: &'a Context,
    opened: &'a Opened,
}

impl Tree<'_> {
    fn group(&self, path: &[String]) -> Result<Value> {
        let size = self
            .opened
            .index
            .listings()?
            .iter()
            .filter(|listing| listing.command.starts_with(path))
            .count();
        let name = path.last().unwrap_or(&self.opened.service.name);
        Ok(json!({"name": name, "commands": self.members(path, size <= MOST_COMMANDS)?}))
    }

    fn members(&self, group: &[String], whole: bool) -> Result<Vec<Value>> {
        let children = self.opened.index.children(group)?;
        children
            .iter()
            .map(|child| self.member(group, child, whole))
            .collect()
    }

    fn member(&self, group: &[String], child: &Child, whole: bool) -> Result<Value> {
        let path = [group, std::slice::from_ref(&child.name)].concat();
        let words: Vec<_> = path.iter().map(String::as_str).collect();
        if !child.is_group
            && let Resolution::Command { id, .. } = self.opened.index.resolve(&words)?
        {
            return self.command(id, MOST_FLAGS);
        }
        let summary = self.context.words().pick(&child.summary);
        let mut node = json!({"name": child.name, "summary": summary});
        if whole {
            node["commands"] = self.members(&path, whole)?.into();
        } else {
            node["next"] = next(&self.opened.service.name, &path).into();
        }
        Ok(node)
    }

    fn command(&self, id: CommandId, most_flags: usize) -> Result<Value> {
        let operation = self.opened.index.operation(id)?;
        let listing = self.opened.index.manual(id)?.listing;
        let spelled = |positional: bool| -> Vec<_> {
            let chosen = inputs(&operation).filter(|input| input.positional == positional);
            chosen.map(|input| input.spelled()).collect()
        };
        let flags = spelled(false);
        let fits = flags.len() <= most_flags;
        let mut node = without_blanks(json!({
            "name": operation.command.last(),
            "summary": self.context.words().pick(&listing.summary),
            "risk": operation.risk,
            "arguments": spelled(true),
            "flags": if fits { flags } else { Vec::new() },
            "deprecated": operation.deprecated,
        }));
        if !fits {
            let next = next(&self.opened.service.name, &operation.command);
            node.insert("next".into(), next.into());
        }
        Ok(node.into())
    }
}
