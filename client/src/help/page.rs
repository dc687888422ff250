//! The parts that all help pages share.

use clap::builder::StyledStr;
use clap::{Arg, Command};
use yuan_shared::key;

use crate::context::Context;
use crate::invocation::builtin::Entry;
use crate::words::Words;

const WIDEST_NAME: usize = 32;

/// A name, with its description beside it.
pub struct Row {
    pub name: String,
    pub about: String,
}

pub fn section(heading: &str, rows: &[Row]) -> String {
    let longest = rows.iter().map(|row| row.name.len()).max();
    let width = longest.unwrap_or(0).min(WIDEST_NAME);
    let mut text = format!("{heading}:\n");
    for Row { name, about } in rows {
        text += &format!("  {name:width$}  {about}\n");
    }
    text
}

/// The end of a help page.
pub fn examples(lines: impl IntoIterator<Item = impl AsRef<str>>, words: Words) -> String {
    let mut text = words.get(key!("help.examples")).to_owned();
    for line in lines {
        text += "\n  ";
        text += line.as_ref();
    }
    text
}

/// The example command lines of a built-in command.
pub fn examples_of(command: &Command) -> Vec<String> {
    let text = plain(command.get_after_help());
    let lines = text.lines().map(str::trim);
    lines
        .filter(|line| line.contains("yuan "))
        .map(str::to_owned)
        .collect()
}

pub fn plain(text: Option<&StyledStr>) -> String {
    text.map(ToString::to_string).unwrap_or_default()
}

/// Gives a page its layout and headings in the user's language.
pub fn with_headings(command: Command, words: Words) -> Command {
    let heading = |arg: Arg| {
        let key = match arg.get_help_heading() {
            Some(key) => key,
            None if arg.is_positional() => key!("help.arguments"),
            None => key!("help.flags"),
        };
        let text = words.get(key).to_owned();
        arg.help_heading(text)
    };
    let usage = words.get(key!("help.usage"));
    command
        .help_template(format!(
            "{{about-with-newline}}\n{usage} {{usage}}\n\n{{all-args}}{{after-help}}"
        ))
        .subcommand_help_heading(words.get(key!("help.commands")))
        .mut_args(heading)
}

/// A built-in command's definition, with its help in the user's language.
pub fn described(entry: &Entry, context: &Context) -> Command {
    localize(entry.definition(&context.wiring), context.words())
}

/// Puts text in the place of the message keys that a built-in command has for help.
fn localize(command: Command, words: Words) -> Command {
    let about = words.get(&plain(command.get_about())).to_owned();
    let examples = examples(examples_of(&command), words);
    let describe = |arg: Arg| {
        let help = words.get(&plain(arg.get_help())).to_owned();
        arg.help(help)
    };
    with_headings(command, words)
        .about(about)
        .after_help(examples)
        .mut_args(describe)
        .mut_subcommands(|command| localize(command, words))
}
