//! `yuan --help`, `yuan --version`, `yuan --examples` and `yuan help`.

use clap::Command;
use serde_json::{Value, json};
use yuan_shared::Result;

use super::{ALL, Builtin};
use crate::command::help::listed;
use crate::context::Context;
use crate::flags::{Flag, GLOBAL};
use crate::line::{self, Line};
use crate::output::Outcome;
use crate::services;
use crate::words::Words;

const VARIABLES: [&str; 5] = [
    "YUAN_<SERVICE>_TOKEN",
    "YUAN_READ_ONLY",
    "YUAN_LANG",
    "YUAN_HOME",
    "YUAN_NO_DAEMON",
];
const EXAMPLES: [&str; 4] = [
    "yuan demo org users --output table",
    "yuan demo org users --output json --page 1 --page-size 10",
    "yuan search lend a laptop",
    "yuan service add shop --base-url https://shop.example.com/api",
];

/// A command line with no words.
pub fn root(context: &Context, line: &Line) -> Result<Outcome> {
    let has = |flag: &str| context.argv.iter().any(|word| word == flag);
    if has("--version") || has("-V") {
        return Outcome::text(format!("yuan {}\n", context.wiring.build.version));
    }
    if line.wants_help() || context.argv.is_empty() {
        return Outcome::text(page(context, has("-h")));
    }
    let command = Command::new("yuan").arg(Flag("examples", "").arg(Words::NONE));
    line::parse(context, line::complete(command, Words::NONE), line.rest(0))?;
    if !has("--examples") {
        return Err(line::missing_command(
            &ALL.iter().map(|builtin| builtin.name).collect::<Vec<_>>(),
        ));
    }
    Outcome::rows(
        ALL.iter()
            .flat_map(|builtin| examples(&(builtin.declare)(context, context.words()))),
    )
}

/// A row for each example of each command under `command`.
fn examples(command: &Command) -> Vec<Value> {
    if command.has_subcommands() {
        return command.get_subcommands().flat_map(examples).collect();
    }
    let text = command
        .get_after_help()
        .map(ToString::to_string)
        .unwrap_or_default();
    let summary = command.get_about().map(ToString::to_string);
    text.lines()
        .skip(1)
        .map(|line| json!({"example": line.trim(), "summary": summary}))
        .collect()
}

fn page(context: &Context, is_short: bool) -> String {
    let words = context.words();
    let section = |heading: &str, rows: Vec<(String, String)>| {
        format!("{}:\n{}", words.get(heading), listed(&rows))
    };
    let command = |builtin: &Builtin| {
        (
            builtin.name.to_owned(),
            words.get(&format!("cli.{}.about", builtin.name)),
        )
    };
    let service = |name: String| {
        let about = services::open(context, &name).and_then(|opened| opened.index.about());
        (
            name,
            about
                .map(|about| yuan_catalog::clip(words.pick(&about.title), 60))
                .unwrap_or_default(),
        )
    };
    let flag = |Flag(name, value): &Flag| {
        (
            format!("--{name} {}", value.trim_end_matches('…')),
            words.get(&format!("flag.{name}")),
        )
    };
    let variable = |name: &str| {
        (
            name.to_owned(),
            words.get(&format!(
                "help.variable.{}",
                name.replace(['<', '>'], "").to_lowercase()
            )),
        )
    };
    let added = services::added(context)
        .unwrap_or_default()
        .into_iter()
        .map(service);
    let mut parts = vec![
        format!("{}\n", words.get("cli.about")),
        format!(
            "{} yuan [SERVICE] NOUN… VERB [ARGS] [FLAGS]\n",
            words.get("help.usage")
        ),
        section("help.commands", ALL.iter().map(command).collect()),
        section(
            "help.services",
            added
                .chain([(services::DEMO.to_owned(), words.get("cli.demo"))])
                .collect(),
        ),
    ];
    if is_short {
        parts.push(format!("{}\n", words.get("help.more")));
    } else {
        let own = [Flag("examples", ""), Flag("help", ""), Flag("version", "")];
        parts.push(section(
            "help.flags",
            GLOBAL.iter().chain(&own).map(flag).collect(),
        ));
        parts.push(section("help.environment", VARIABLES.map(variable).into()));
    }
    format!(
        "{}\n{}\n",
        parts.join("\n"),
        line::examples(EXAMPLES.map(str::to_owned))
    )
}

/// `yuan help WORDS…` is `yuan WORDS… --help`.
pub fn help(context: &Context, line: &Line) -> Result<Outcome> {
    crate::route_line(
        context,
        &Line::scan(&[line.rest(1), vec!["--help".into()]].concat()),
    )
}
