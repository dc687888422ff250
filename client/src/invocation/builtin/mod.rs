//! The commands that are yuan's own. Only the one that is named has its definition built.

pub mod access;
pub mod machine;
pub mod plan;
pub mod work;

use clap::{ArgMatches, Command, CommandFactory, FromArgMatches};

use super::spelling::Spelling;
use crate::wiring::Wiring;

/// A built-in command, before its arguments are known.
pub struct Entry {
    pub name: &'static str,
    define: fn(&Wiring) -> Command,
    pub read: fn(&Wiring, &ArgMatches) -> Result<Builtin, clap::Error>,
}

impl Entry {
    /// Its help texts are still message keys.
    pub fn definition(&self, wiring: &Wiring) -> Command {
        (self.define)(wiring).name(self.name)
    }
}

/// The arguments of one built-in command.
trait Arguments: Sized {
    fn define(wiring: &Wiring) -> Command;
    fn read(wiring: &Wiring, matches: &ArgMatches) -> Result<Self, clap::Error>;
    fn spell(&self, spelling: &mut Spelling);
}

impl<T: CommandFactory + FromArgMatches + serde::Serialize> Arguments for T {
    fn define(_: &Wiring) -> Command {
        T::command().args_override_self(true)
    }

    fn read(_: &Wiring, matches: &ArgMatches) -> Result<Self, clap::Error> {
        T::from_arg_matches(matches)
    }

    fn spell(&self, spelling: &mut Spelling) {
        spelling.add_fields(&T::command(), self);
    }
}

/// `yuan server`, whose types belong to a crate that the client does not know.
#[derive(Clone)]
pub struct Server {
    pub matches: ArgMatches,
    define: fn() -> Command,
}

impl Server {
    /// The words after `yuan`, without the global flags.
    pub fn words(&self) -> Vec<String> {
        let mut spelling = Spelling::default();
        Builtin::Server(self.clone()).spell(&mut spelling);
        spelling.words()
    }
}

impl Arguments for Server {
    fn define(wiring: &Wiring) -> Command {
        (wiring.server_command)()
    }

    fn read(wiring: &Wiring, matches: &ArgMatches) -> Result<Self, clap::Error> {
        Ok(Self {
            matches: matches.clone(),
            define: wiring.server_command,
        })
    }

    fn spell(&self, spelling: &mut Spelling) {
        spelling.add_matches(&(self.define)(), &self.matches);
    }
}

macro_rules! builtins {
    ($($name:literal => $variant:ident($arguments:ty),)+) => {
        #[derive(Clone)]
        #[expect(clippy::large_enum_variant, reason = "an invocation holds it in a box")]
        pub enum Builtin { $($variant($arguments),)+ }

        /// In the order of the help page.
        pub const ALL: &[Entry] = &[$(Entry {
            name: $name,
            define: <$arguments as Arguments>::define,
            read: |wiring, matches| Arguments::read(wiring, matches).map(Builtin::$variant),
        },)+];

        impl Builtin {
            pub(super) fn spell(&self, spelling: &mut Spelling) {
                match self {
                    $(Self::$variant(arguments) => {
                        spelling.command.push($name.into());
                        arguments.spell(spelling);
                    })+
                }
            }
        }
    };
}

builtins! {
    "search" => Search(work::Search),
    "schema" => Schema(work::Schema),
    "api" => Api(work::Api),
    "plan" => Plan(plan::Plan),
    "undo" => Undo(plan::Undo),
    "service" => Service(access::Service),
    "auth" => Auth(access::Auth),
    "job" => Job(work::Job),
    "skills" => Skills(machine::Skills),
    "audit" => Audit(work::Audit),
    "config" => Config(machine::Config),
    "daemon" => Daemon(machine::Daemon),
    "doctor" => Doctor(machine::Doctor),
    "upgrade" => Upgrade(machine::Upgrade),
    "mcp" => Mcp(machine::Mcp),
    "server" => Server(Server),
    "completion" => Completion(machine::Completion),
    "version" => Version(machine::Version),
}

/// Nouns may be typed in either number. `plans` is left to the services that have such a noun.
pub fn named(word: &str) -> Option<&'static Entry> {
    let name = match word {
        "skill" => "skills",
        "services" | "jobs" | "audits" | "configs" | "schemas" => word.trim_end_matches('s'),
        word => word,
    };
    ALL.iter().find(|entry| entry.name == name)
}

pub fn names() -> impl Iterator<Item = &'static str> {
    ALL.iter().map(|entry| entry.name)
}

/// The deepest subcommand that `words` name.
pub fn descend<'a>(command: &'a Command, words: &[&str]) -> &'a Command {
    words.iter().fold(command, |command, word| {
        command.find_subcommand(word).unwrap_or(command)
    })
}
