//! `yuan completion`. The scripts hold no names: they ask the binary, so a service added later completes too.

mod candidates;
mod tree;

use clap::{ArgMatches, Command};
use yuan_shared::Result;

use super::Page;
use crate::context::Context;
use crate::flags::{Flag, Given};
use crate::output::Outcome;
use crate::words::Words;

const SCRIPTS: [(&str, &str); 4] = [
    ("bash", include_str!("yuan.bash")),
    ("zsh", include_str!("yuan.zsh")),
    ("fish", include_str!("yuan.fish")),
    ("powershell", include_str!("yuan.ps1")),
];

pub fn declare(_: &Context, words: Words) -> Command {
    let examples = [
        "completion --shell bash",
        "completion --shell agent",
        "completion --shell agent demo assets",
    ];
    let shells: Vec<_> = SCRIPTS
        .iter()
        .map(|(shell, _)| *shell)
        .chain(["agent"])
        .collect();
    // The word under the cursor, which a script passes beside those before it.
    let current = Flag("current", "WORD").arg(Words::NONE).hide(true);
    let page = Page::new("completion", words, &examples)
        .argument("[WORDS…]")
        .flags(&[Flag("shell", "SHELL")]);
    page.command
        .mut_arg("shell", |arg| {
            arg.required(true)
                .value_parser(shells)
                .hide_possible_values(true)
        })
        .arg(current)
}

pub fn run(context: &Context, given: &ArgMatches) -> Result<Outcome> {
    let words = given.texts("words");
    if let Some(current) = given.text("current") {
        return Outcome::text(candidates::lines(context, &words, current));
    }
    match SCRIPTS
        .iter()
        .find(|(shell, _)| given.text("shell") == Some(shell))
    {
        Some((_, script)) => Outcome::text((*script).into()),
        None => Outcome::record(tree::under(
            context,
            &crate::line::command_words(&words),
            given.text("service"),
        )?),
    }
}
