//! `yuan server`, which the asset service declares and runs itself.

use clap::{ArgMatches, Command};
use yuan_shared::Result;

use crate::context::Context;
use crate::output::{self, Outcome};
use crate::words::Words;

pub fn declare(context: &Context, words: Words) -> Command {
    (context.wiring.server_command)(&|key| words.get(key))
}

pub fn run(context: &Context, given: &ArgMatches) -> Result<Outcome> {
    // A server whose announcement cannot be printed still serves.
    let announce = |data| drop(Outcome::value(data).and_then(|outcome| output::succeed(context, outcome)));
    (context.wiring.server_run)(given, &announce)?.map_or_else(Outcome::printed, Outcome::value)
}
