//! The commands that are yuan's own. Each module declares one, and runs it.

mod api;
mod audit;
mod auth;
mod completion;
mod config;
mod daemon;
mod doctor;
mod job;
mod mcp;
mod schema;
mod search;
mod server;
mod service;
pub mod skills;
pub mod upgrade;
mod version;

use clap::{Arg, ArgAction, ArgMatches, Command};
use yuan_shared::Result;

use crate::command::help::listed;
use crate::context::Context;
use crate::flags::{Flag, GLOBAL};
use crate::line::{self, Line, Parsed};
use crate::output::Outcome;
use crate::services;
use crate::words::Words;

pub struct Builtin {
    pub name: &'static str,
    pub declare: fn(&Context, Words) -> Command,
    run: fn(&Context, &ArgMatches) -> Result<Outcome>,
}

macro_rules! builtins {
    ($($name:ident),+ $(,)?) => {
        &[$(Builtin { name: stringify!($name), declare: $name::declare, run: $name::run }),+]
    };
}

/// In the order of the help page.
pub const ALL: &[Builtin] = builtins![
    search, schema, api, service, auth, job, skills, audit, config, daemon, doctor, upgrade, mcp, server, completion,
    version
];

/// Nouns may be typed in either number.
pub fn named(word: &str) -> Option<&'static Builtin> {
    let nouns = ["service", "job", "skill", "audit", "config", "schema"];
    let noun = nouns.iter().find(|noun| word.strip_suffix('s').unwrap_or(word) == **noun);
    ALL.iter().find(|builtin| builtin.name == word || noun.is_some_and(|noun| builtin.name.starts_with(noun)))
}

impl Builtin {
    pub fn invoke(&self, context: &Context, line: &Line) -> Result<Outcome> {
        context.topic.replace(vec![self.name.into()]);
        let words = line.words_for(context);
        let command = (self.declare)(context, words);
        let mut rest = line.rest(1);
        let implies_list = line.words().len() == 1 && !line.wants_help() && command.find_subcommand("list").is_some();
        rest.splice(0..0, implies_list.then(|| "list".to_owned()));
        match line::parse(context, line::complete(command, words, false), rest)? {
            Parsed::Help(page) => Outcome::text(page),
            Parsed::Matches(given) => (self.run)(context, &given),
        }
    }
}

/// Declares a command whose messages are `KEY.about` and `KEY.FLAG`, where `KEY` is `cli.` and its words.
struct Page {
    command: Command,
    key: String,
    words: Words,
}

impl Page {
    fn new(path: &str, words: Words, examples: &[&str]) -> Self {
        let key = format!("cli.{}", path.replace(' ', "."));
        let command =
            Command::new(path.rsplit(' ').next().unwrap_or(path).to_owned()).about(words.get(&format!("{key}.about")));
        Self {
            command: command.after_help(line::examples(examples.iter().map(|example| format!("yuan {example}")))),
            key,
            words,
        }
    }

    /// `NAME` is required, `[NAME]` is not, and `…` takes several.
    fn argument(self, spelled: &str) -> Self {
        let name = spelled.trim_matches(['[', ']', '…']);
        let id = name.to_lowercase();
        // Changing an argument later would otherwise move it to the end.
        let arg = Arg::new(id.clone())
            .index(self.command.get_positionals().count() + 1)
            .value_name(name.to_owned())
            .required(!spelled.starts_with('['))
            .help(self.words.get(&format!("{}.{id}", self.key)));
        self.with(|command| command.arg(if spelled.contains('…') { arg.action(ArgAction::Append) } else { arg }))
    }

    fn flags(self, flags: &[Flag]) -> Self {
        let args: Vec<_> = flags.iter().map(|flag| flag.arg_with(self.words, &self.key)).collect();
        self.with(|command| command.args(args))
    }

    /// Flags whose help is the same on every command.
    fn common(self, flags: &[Flag]) -> Self {
        let words = self.words;
        self.with(|command| command.args(flags.iter().map(|flag| flag.arg(words))))
    }

    fn with(self, change: impl FnOnce(Command) -> Command) -> Self {
        Self { command: change(self.command), ..self }
    }

    fn group(self, pages: impl IntoIterator<Item = Self>) -> Command {
        self.command.subcommand_required(true).subcommands(pages.into_iter().map(|page| page.command))
    }
}

/// A command line with no words: the top help page, or the version.
pub fn root(context: &Context, line: &Line) -> Result<Outcome> {
    if context.argv.iter().any(|word| word == "--version" || word == "-V") {
        return Outcome::text(format!("yuan {}\n", context.wiring.build.version));
    }
    if !line.wants_help() && !context.argv.is_empty() {
        line::parse(context, line::complete(Command::new("yuan"), Words::NONE, false), line.rest(0))?;
        return Err(line::missing_command(&ALL.iter().map(|builtin| builtin.name).collect::<Vec<_>>()));
    }
    let words = context.words();
    let commands: Vec<_> = ALL
        .iter()
        .map(|builtin| (builtin.name.to_owned(), words.get(&format!("cli.{}.about", builtin.name))))
        .collect();
    let title = |name: &str| {
        services::open(context, name)
            .and_then(|opened| opened.index.about())
            .map(|about| about.title.chars().take(60).collect())
    };
    let added = services::added(context)
        .unwrap_or_default()
        .into_iter()
        .map(|name| (name.clone(), title(&name).unwrap_or_default()));
    let all: Vec<_> = added.chain([(services::DEMO.to_owned(), words.get("cli.demo"))]).collect();
    let flag = |Flag(name, value): &Flag| {
        (format!("--{name} {}", value.trim_end_matches('…')), words.get(&format!("flag.{name}")))
    };
    let flags: Vec<_> = GLOBAL.iter().chain(&[Flag("help", ""), Flag("version", "")]).map(flag).collect();
    let examples = [
        "demo org users --page 1 --page-size 10",
        "search lend a laptop",
        "service add shop --base-url https://shop.example.com/api",
    ];
    Outcome::text(format!(
        "{}\n\n{} yuan [SERVICE] NOUN… VERB [ARGS] [FLAGS]\n\n{}:\n{}\n{}:\n{}\n{}:\n{}\n{}\n",
        words.get("cli.about"),
        words.get("help.usage"),
        words.get("help.commands"),
        listed(&commands),
        words.get("help.services"),
        listed(&all),
        words.get("help.flags"),
        listed(&flags),
        line::examples(examples.map(|example| format!("yuan {example}"))),
    ))
}

/// `yuan help WORDS…` is `yuan WORDS… --help`.
pub fn help(context: &Context, line: &Line) -> Result<Outcome> {
    crate::route_line(context, &Line::scan(&[line.rest(1), vec!["--help".into()]].concat()))
}

/// The verb that was matched, with its arguments.
fn verb(given: &ArgMatches) -> (&str, &ArgMatches) {
    given.subcommand().unwrap_or(("", given))
}
