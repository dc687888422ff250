//! The command line: from argv to a request, and from its events to an envelope and an exit code.

mod background;
mod builtin;
mod command;
mod config;
mod console;
mod context;
mod flags;
mod input;
mod installation;
mod line;
mod output;
mod preset;
mod services;
mod surroundings;
mod upkeep;
mod words;

use std::process::ExitCode;
use std::time::Duration;

use clap::{ArgMatches, Command};
use serde_json::Value;
use yuan_shared::backend::{Keychain, Link};
use yuan_shared::build::Build;
use yuan_shared::{Error, Home, Result};

use crate::console::Console;
use crate::context::Context;
use crate::output::Outcome;

/// Prints an envelope while a command goes on.
type Announce<'a> = &'a dyn Fn(Value);

/// The parts of the binary that the client starts but does not know.
#[derive(Clone, Copy)]
pub struct Wiring {
    pub build: Build,
    /// Keeps this process's pipes from a child that outlives it.
    pub prepare_launch: fn(&mut std::process::Command),
    pub link: fn(Place) -> Box<dyn Link>,
    /// Runs the daemon in this process; `true` where a client launched it.
    pub serve: fn(Place, bool) -> Result<()>,
    pub demo_document: fn() -> Vec<u8>,
    /// Its help texts are message keys.
    pub server_command: fn() -> Command,
    pub server_risk: fn(&ArgMatches) -> yuan_shared::operation::Risk,
    pub server_run: fn(&ArgMatches, Announce) -> Result<Option<Value>>,
}

/// Where an engine works.
pub struct Place {
    pub build: Build,
    pub home: Home,
    pub keychain: Keychain,
    pub use_daemon: bool,
    pub idle: Duration,
}

pub fn main(mut wiring: Wiring) -> ExitCode {
    std::panic::set_hook(Box::new(|panic| context::remember_panic(panic.to_string())));
    let argv: Result<Vec<_>, _> = std::env::args_os()
        .skip(1)
        .map(|word| word.into_string())
        .collect();
    if argv.as_ref().is_ok_and(|argv| argv == &[output::jq::CHILD]) {
        return output::jq::child().into();
    }
    let installed = installation::build(wiring.build).map(|build| wiring.build = build);
    let context = Context::new(
        wiring,
        argv.clone().unwrap_or_default(),
        Console::of_process(),
    );
    let code = match (installed, argv) {
        (Ok(()), Ok(_)) => invoke(&context),
        (Err(error), _) => output::fail(&context, error),
        (_, Err(word)) => output::fail(&context, input::not_unicode(&word)),
    };
    // Freeing it would only take time.
    std::mem::forget(context);
    ExitCode::from(code)
}

/// Runs one command line in `home`, and prints to the two streams given.
#[cfg(fuzzing)]
pub fn invoke_in(
    wiring: Wiring,
    home: Home,
    argv: Vec<String>,
    [out, err]: [Box<dyn std::io::Write>; 2],
) -> u8 {
    let mut context = Context::new(wiring, argv, Console::new(out, err));
    context.home = home;
    invoke(&context)
}

/// Runs one command line, prints its envelope, and gives its exit code.
fn invoke(context: &Context) -> u8 {
    let run = std::panic::AssertUnwindSafe(|| {
        let line = line::Line::scan(&context.argv);
        upkeep::before(context, &line);
        route_line(context, &line).and_then(|outcome| output::succeed(context, outcome))
    });
    let code = match std::panic::catch_unwind(run)
        .unwrap_or_else(|_| Err(Error::bug(context::last_panic())))
    {
        Ok(()) => 0,
        Err(error) => output::fail(context, error),
    };
    context.close();
    code
}

fn route_line(context: &Context, line: &line::Line) -> Result<Outcome> {
    match line.words().first() {
        None => builtin::top::root(context, line),
        Some(&"help") => builtin::top::help(context, line),
        Some(word) => match builtin::named(word) {
            Some(builtin) => builtin.invoke(context, line),
            None => command::invoke(context, line),
        },
    }
}
