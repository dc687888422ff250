//! How a built-in command declares its arguments and its help page.

use clap::{Arg, ArgAction, Command};

use crate::flags::Flag;
use crate::line;
use crate::words::Words;

/// Declares a command whose messages are `KEY.about` and `KEY.FLAG`, where `KEY` is `cli.` and its words.
pub struct Page {
    pub command: Command,
    key: String,
    words: Words,
}

impl Page {
    pub fn new(path: &str, words: Words, examples: &[&str]) -> Self {
        let key = format!("cli.{}", path.replace(' ', "."));
        let command = Command::new(path.rsplit(' ').next().unwrap_or(path).to_owned())
            .about(words.get(&format!("{key}.about")));
        Self {
            command: command.after_help(line::examples(
                examples.iter().map(|example| format!("yuan {example}")),
            )),
            key,
            words,
        }
    }

    /// `NAME` is required, `[NAME]` is not, and `…` takes several.
    pub fn argument(self, spelled: &str) -> Self {
        let name = spelled.trim_matches(['[', ']', '…']);
        let id = name.to_lowercase();
        // Changing an argument later would otherwise move it to the end.
        let arg = Arg::new(id.clone())
            .index(self.command.get_positionals().count() + 1)
            .value_name(name.to_owned())
            .required(!spelled.starts_with('['))
            .help(self.words.get(&format!("{}.{id}", self.key)));
        self.with(|command| {
            command.arg(if spelled.contains('…') {
                arg.action(ArgAction::Append)
            } else {
                arg
            })
        })
    }

    pub fn flags(self, flags: &[Flag]) -> Self {
        let args: Vec<_> = flags
            .iter()
            .map(|flag| flag.arg_with(self.words, &self.key))
            .collect();
        self.with(|command| command.args(args))
    }

    /// Flags whose help is the same on every command.
    pub fn common(self, flags: &[Flag]) -> Self {
        let words = self.words;
        self.with(|command| command.args(flags.iter().map(|flag| flag.arg(words))))
    }

    pub fn with(self, change: impl FnOnce(Command) -> Command) -> Self {
        Self {
            command: change(self.command),
            ..self
        }
    }

    pub fn group(self, pages: impl IntoIterator<Item = Self>) -> Command {
        self.command
            .subcommand_required(true)
            .subcommands(pages.into_iter().map(|page| page.command))
    }
}
