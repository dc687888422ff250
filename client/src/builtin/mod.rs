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
mod page;
mod schema;
mod search;
mod server;
mod service;
pub mod skills;
pub mod top;
pub mod upgrade;
mod version;

use clap::{ArgMatches, Command};
use yuan_shared::Result;

use self::page::Page;
use crate::context::Context;
use crate::line::{self, Line, Parsed};
use crate::output::Outcome;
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
    search, schema, api, service, auth, job, skills, audit, config, daemon, doctor, upgrade, mcp,
    server, completion, version
];

/// Nouns may be typed in either number.
pub fn named(word: &str) -> Option<&'static Builtin> {
    let nouns = ["service", "job", "skill", "audit", "config", "schema"];
    let noun = nouns
        .iter()
        .find(|noun| word.strip_suffix('s').unwrap_or(word) == **noun);
    ALL.iter().find(|builtin| {
        builtin.name == word || noun.is_some_and(|noun| builtin.name.starts_with(noun))
    })
}

impl Builtin {
    pub fn invoke(&self, context: &Context, line: &Line) -> Result<Outcome> {
        context.topic.replace(vec![self.name.into()]);
        let words = line.words_for(context);
        let command = (self.declare)(context, words);
        let mut rest = line.rest(1);
        let implies_list = line.words().len() == 1
            && !line.wants_help()
            && command.find_subcommand("list").is_some();
        rest.splice(0..0, implies_list.then(|| "list".to_owned()));
        match line::parse(context, line::complete(command, words), rest)? {
            Parsed::Help(page) => Outcome::text(page),
            Parsed::Matches(given) => (self.run)(context, &given),
        }
    }
}

/// The verb that was matched, with its arguments.
fn verb(given: &ArgMatches) -> (&str, &ArgMatches) {
    given.subcommand().unwrap_or(("", given))
}
