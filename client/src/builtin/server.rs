//! `yuan server`, which the asset service declares and runs itself.

use clap::{ArgMatches, Command};
use yuan_shared::{Error, Result, Subtype, msg};

use crate::context::Context;
use crate::output::{self, Outcome};
use crate::surroundings;
use crate::words::Words;

pub fn declare(context: &Context, words: Words) -> Command {
    words.localize((context.wiring.server_command)())
}

pub fn run(context: &Context, given: &ArgMatches) -> Result<Outcome> {
    let writes = (context.wiring.server_risk)(given) != yuan_shared::operation::Risk::Read;
    if writes && surroundings::is_read_only() {
        return Err(Error::new(Subtype::ReadOnly, msg!("gate.read_only")));
    }
    // A server whose announcement cannot be printed still serves.
    let announce =
        |data| drop(Outcome::value(data).and_then(|outcome| output::succeed(context, outcome)));
    let mut outcome = (context.wiring.server_run)(given, &announce)?
        .map_or_else(Outcome::printed, Outcome::value)?;
    // A new secret is shown only once, so it must survive output flags that fail.
    outcome.meta.applied = writes;
    Ok(outcome)
}
