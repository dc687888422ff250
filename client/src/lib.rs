//! The client: from a command line or an MCP call to a request, and from its events to an envelope and an exit code.

mod argv;
mod background;
mod builtin;
mod call;
mod config;
mod console;
mod context;
mod environment;
mod execute;
mod help;
mod input;
mod installation;
mod invocation;
mod mcp;
mod output;
mod resolve;
mod run;
mod services;
mod suggest;
mod upkeep;
mod usage;
mod wiring;
mod words;

use std::process::ExitCode;

use crate::argv::Parsed;
use crate::argv::line::Line;
use crate::console::Console;
use crate::context::Context;
use crate::invocation::builtin::Builtin;
pub use crate::wiring::{Place, Wiring};

pub fn main(mut wiring: Wiring) -> ExitCode {
    execute::capture_panics();
    let argv: Result<Vec<_>, _> = std::env::args_os()
        .skip(1)
        .map(|word| word.into_string())
        .collect();
    if argv.as_ref().is_ok_and(|argv| argv == &[output::jq::CHILD]) {
        return output::jq::child().into();
    }
    let installed = installation::build(wiring.build).map(|build| wiring.build = build);
    let mut context = Context::new(wiring, Console::of_process());
    let code = match installed.and(argv.map_err(|word| input::not_unicode(&word))) {
        Ok(argv) => invoke(&mut context, &argv),
        Err(error) => execute::supervise(&context, || Err(error)),
    };
    // Freeing it would only take time.
    std::mem::forget(context);
    ExitCode::from(code)
}

/// Runs one command line in `home`, and prints to the two streams given.
#[cfg(fuzzing)]
pub fn invoke_in(
    wiring: Wiring,
    home: yuan_shared::Home,
    argv: Vec<String>,
    [out, err]: [Box<dyn std::io::Write>; 2],
) -> u8 {
    let mut context = Context::new(wiring, Console::new(out, err));
    context.home = home;
    invoke(&mut context, &argv)
}

/// Runs one command line, prints its envelope, and gives its exit code.
fn invoke(context: &mut Context, argv: &[String]) -> u8 {
    let line = Line::new(argv);
    context.shows_help = line.wants_help();
    let context = &*context;
    execute::supervise(context, || {
        if let Some(command) = line.words().first() {
            upkeep::before(context, command);
        }
        match argv::parse(context, &line)? {
            Parsed::Text(text) => context.console.print_text(&text).map(|()| 0),
            Parsed::Invocation(invocation) => match invocation.builtin() {
                Some(Builtin::Mcp(_)) => {
                    execute::options(context, &invocation)?;
                    mcp::serve(context.wiring).map(|()| 0)
                }
                _ => execute::respond(context, &invocation),
            },
        }
    })
}
