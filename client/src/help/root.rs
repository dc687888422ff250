//! `yuan --help` and `yuan --examples`.

use clap::{Arg, Command, CommandFactory};
use serde::Serialize;
use yuan_shared::key;

use super::page::{self, Row};
use crate::context::Context;
use crate::invocation::builtin::machine::Root;
use crate::invocation::builtin::{ALL, Entry};
use crate::invocation::flags;
use crate::services;
use crate::words::Words;

const LONGEST_TITLE: usize = 60;
/// Each variable, and the message that describes it.
const VARIABLES: [(&str, &str); 5] = [
    (
        "YUAN_<SERVICE>_TOKEN",
        key!("help.variable.yuan_service_token"),
    ),
    ("YUAN_READ_ONLY", key!("help.variable.yuan_read_only")),
    ("YUAN_LANG", key!("help.variable.yuan_lang")),
    ("YUAN_HOME", key!("help.variable.yuan_home")),
    ("YUAN_NO_DAEMON", key!("help.variable.yuan_no_daemon")),
];
const EXAMPLES: [&str; 4] = [
    "yuan demo org users --output table",
    "yuan demo org users --output json --page 1 --page-size 10",
    "yuan search lend a laptop",
    "yuan service add shop --base-url https://shop.example.com/api",
];

#[derive(Serialize)]
pub struct Example {
    example: String,
    summary: String,
}

/// Each example of each built-in command.
pub fn examples(context: &Context) -> Vec<Example> {
    fn collect(command: &Command, words: Words, found: &mut Vec<Example>) {
        for verb in command.get_subcommands() {
            collect(verb, words, found);
        }
        if command.has_subcommands() {
            return;
        }
        let summary = words.get(&page::plain(command.get_about())).to_owned();
        for example in page::examples_of(command) {
            let summary = summary.clone();
            found.push(Example { example, summary });
        }
    }
    let mut found = Vec::new();
    for entry in ALL {
        let definition = entry.definition(&context.wiring);
        collect(&definition, context.words(), &mut found);
    }
    found
}

pub fn page(context: &Context, is_short: bool) -> String {
    let words = context.words();
    let row = |name: &str, key: &str| Row {
        name: name.into(),
        about: words.get(key).into(),
    };
    let section = |key: &str, rows: &[Row]| page::section(words.get(key), rows);
    let command = |entry: &Entry| {
        let definition = entry.definition(&context.wiring);
        row(entry.name, &page::plain(definition.get_about()))
    };
    let commands: Vec<_> = ALL.iter().map(command).collect();
    let mut services = added_services(context);
    services.push(row(services::DEMO, key!("cli.demo")));
    let usage = words.get(key!("help.usage"));
    let mut parts = vec![
        format!("{}\n", words.get(key!("cli.about"))),
        format!("{usage} yuan [SERVICE] NOUN… VERB [ARGS] [FLAGS]\n"),
        section(key!("help.commands"), &commands),
        section(key!("help.services"), &services),
    ];
    if is_short {
        parts.push(format!("{}\n", words.get(key!("help.more"))));
    } else {
        let root = Root::command();
        let flags: Vec<_> = (flags::GLOBAL.get_arguments())
            .chain(root.get_arguments())
            .map(|arg| row(&spelled(arg), &page::plain(arg.get_help())))
            .collect();
        let variables = VARIABLES.map(|(name, key)| row(name, key));
        parts.push(section(key!("help.flags"), &flags));
        parts.push(section(key!("help.environment"), &variables));
    }
    parts.push(page::examples(EXAMPLES, words));
    parts.join("\n") + "\n"
}

fn spelled(flag: &Arg) -> String {
    let name = flag.get_long().unwrap_or_default();
    match flag.get_value_names() {
        Some([value, ..]) if flag.get_action().takes_values() => format!("--{name} {value}"),
        _ => format!("--{name}"),
    }
}

fn added_services(context: &Context) -> Vec<Row> {
    let row = |name: String| {
        let about = services::open(context, &name).and_then(|opened| opened.index.about());
        let title = about
            .map(|about| yuan_catalog::clip(context.words().pick(&about.title), LONGEST_TITLE));
        Row {
            name,
            about: title.unwrap_or_default(),
        }
    };
    let names = services::added(context).unwrap_or_default();
    names.into_iter().map(row).collect()
}
