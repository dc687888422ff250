//! The command tree, for an agent. What is too large to read at once is given one level at a time.

use clap::Command;
use serde_json::{Value, json};
use yuan_catalog::{Child, CommandId, Resolution};
use yuan_shared::{Result, shell};

use crate::builtin::schema::without_blanks;
use crate::context::Context;
use crate::flags::GLOBAL;
use crate::services::{self, Opened};
use crate::{builtin, command};

/// The most commands in a subtree that is given whole.
const MOST_COMMANDS: usize = 100;
/// The most flags of a command that is not the one asked about.
const MOST_FLAGS: usize = 30;

pub fn under(context: &Context, words: &[&str], service: Option<&str>) -> Result<Value> {
    if words.is_empty() && service.is_none() {
        return root(context);
    }
    if let Some(builtin) = words.first().and_then(|word| builtin::named(word)) {
        let command = (builtin.declare)(context, context.words());
        return Ok(of_builtin(crate::line::descend(&command, &words[1..])));
    }
    let (opened, before) = command::service_of(context, words, service)?;
    let (tree, words) = (
        Tree {
            context,
            opened: &opened,
        },
        &words[before..],
    );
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
        } => Err(command::unknown(&opened, words, &path, used, &nearest)?),
    }
}

/// Of the services, only the default one is opened.
fn root(context: &Context) -> Result<Value> {
    let mut commands: Vec<_> = builtin::ALL
        .iter()
        .map(|builtin| of_builtin(&(builtin.declare)(context, context.words())))
        .collect();
    let default = services::default(context)?.unwrap_or(services::DEMO.into());
    for name in services::all(context)? {
        commands.push(match name == default {
            true => Tree {
                context,
                opened: &services::open(context, &name)?,
            }
            .group(&[])?,
            false => json!({"name": name, "next": next(&name, &[])}),
        });
    }
    let flags: Vec<_> = GLOBAL.iter().map(|flag| format!("--{}", flag.0)).collect();
    Ok(json!({"name": "yuan", "flags": flags, "commands": commands}))
}

fn next(service: &str, path: &[String]) -> String {
    format!(
        "yuan completion --shell agent {}",
        shell::join([service].into_iter().chain(path.iter().map(String::as_str)))
    )
}

fn of_builtin(command: &Command) -> Value {
    let shown = || command.get_arguments().filter(|arg| !arg.is_hide_set());
    let node = json!({
        "name": command.get_name(),
        "summary": command.get_about().map(ToString::to_string),
        "arguments": shown().filter(|arg| arg.is_positional()).map(|arg| arg.get_id().as_str().to_uppercase()).collect::<Vec<_>>(),
        "flags": shown().filter_map(|arg| Some(format!("--{}", arg.get_long()?))).collect::<Vec<_>>(),
        "commands": command.get_subcommands().filter(|it| !it.is_hide_set()).map(of_builtin).collect::<Vec<_>>(),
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
        let language = self.context.words().language().unwrap_or_default();
        let member = |Child {
                          name,
                          summary,
                          is_group,
                          ..
                      }| {
            let path = [group, std::slice::from_ref(&name)].concat();
            let mut node = json!({"name": name, "summary": summary.get(language)});
            match self
                .opened
                .index
                .resolve(&path.iter().map(String::as_str).collect::<Vec<_>>())?
            {
                Resolution::Command { id, .. } if !is_group => return self.command(id, MOST_FLAGS),
                _ if whole => node["commands"] = self.members(&path, whole)?.into(),
                _ => node["next"] = next(&self.opened.service.name, &path).into(),
            }
            Ok(node)
        };
        self.opened
            .index
            .children(group)?
            .into_iter()
            .map(member)
            .collect()
    }

    fn command(&self, id: CommandId, most_flags: usize) -> Result<Value> {
        let (operation, listing) = (
            self.opened.index.operation(id)?,
            self.opened.index.manual(id)?.listing,
        );
        let (arguments, flags): (Vec<_>, Vec<_>) = operation
            .inputs
            .iter()
            .filter(|input| !input.constant)
            .partition(|input| input.positional);
        let fits = flags.len() <= most_flags;
        let node = json!({
            "name": operation.command.last(),
            "summary": listing.summary.get(self.context.words().language().unwrap_or_default()),
            "risk": operation.risk,
            "arguments": arguments.iter().map(|input| input.argument_name()).collect::<Vec<_>>(),
            "flags": fits.then(|| flags.iter().map(|input| format!("--{}", input.flag)).collect::<Vec<_>>()),
            "deprecated": operation.deprecated,
            "next": (!fits).then(|| next(&self.opened.service.name, &operation.command)),
        });
        Ok(without_blanks(node).into())
    }
}
