//! `yuan --help`, `yuan --version` and `yuan help`.

use clap::Command;
use yuan_shared::Result;

use super::ALL;
use crate::command::help::listed;
use crate::context::Context;
use crate::flags::{Flag, GLOBAL};
use crate::line::{self, Line};
use crate::output::Outcome;
use crate::services;
use crate::words::Words;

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
