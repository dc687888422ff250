//! From an [`Invocation`] to its output and exit code.

use std::panic::AssertUnwindSafe;
use std::sync::Mutex;

use yuan_shared::{Error, Result, locked};

use crate::builtin::{
    api, audit, auth, completion, config, daemon, doctor, job, plan, schema, search, server,
    service, skills, upgrade, version,
};
use crate::context::Context;
use crate::invocation::builtin::Builtin;
use crate::invocation::builtin::access::Service;
use crate::invocation::builtin::machine::Skills;
use crate::invocation::builtin::plan::Plan;
use crate::invocation::{Command, Invocation};
use crate::output::{self, Options, Output};
use crate::run::Run;
use crate::{call, help, suggest};

static LAST_PANIC: Mutex<String> = Mutex::new(String::new());

/// Keeps a panic's text for [`supervise`], and off standard error.
pub fn capture_panics() {
    std::panic::set_hook(Box::new(|panic| *locked(&LAST_PANIC) = panic.to_string()));
}

/// Gives the exit code of `work`. An error that it has not printed, or a panic, becomes an envelope.
pub fn supervise(context: &Context, work: impl FnOnce() -> Result<u8>) -> u8 {
    let code = std::panic::catch_unwind(AssertUnwindSafe(work))
        .unwrap_or_else(|_| Err(Error::bug(locked(&LAST_PANIC))))
        .unwrap_or_else(|error| output::fail(context, &Options::plain(&context.console), error));
    context.close();
    code
}

/// Runs the command, prints its result or its error, and gives the exit code.
pub fn respond(context: &Context, invocation: &Invocation) -> Result<u8> {
    let options = options(context, invocation)?;
    let printed = execute(context, invocation, &options)
        .and_then(|output| output::succeed(context, &options, output));
    Ok(match printed {
        Ok(()) => 0,
        Err(error) => output::fail(context, &options, suggest::complete(error, invocation)),
    })
}

/// Checks the output flags, before anything is sent.
pub fn options(context: &Context, invocation: &Invocation) -> Result<Options> {
    let global = &invocation.global;
    context.timeout.set(global.timeout());
    context.verbosity.set(global.verbosity());
    Options::read(
        context,
        global,
        invocation.call_flags(),
        invocation.is_dry_run(),
    )
    .map_err(|error| suggest::complete(error, invocation))
}

pub fn execute(context: &Context, invocation: &Invocation, options: &Options) -> Result<Output> {
    let run = &Run::new(context, &invocation.global, options);
    if !guards_out_file_itself(invocation) {
        run.guard_out_file()?;
    }
    let output = match &invocation.command {
        Command::Call(call) => call::run(run, call),
        Command::Builtin(command) => builtin(run, command),
        Command::Examples => Output::rows(help::root::examples(context)),
    };
    let mut output = output.map_err(|error| run.disclose_out_file(error))?;
    if let Some(next) = output
        .meta
        .list
        .as_ref()
        .and_then(|list| list.next.as_ref())
    {
        output.next = suggest::next_page(invocation, next);
    }
    Ok(output)
}

/// Whether `--yes` may confirm something else here than replacing the file of `--out`.
fn guards_out_file_itself(invocation: &Invocation) -> bool {
    invocation.call_flags().is_some()
        || matches!(
            invocation.builtin(),
            Some(
                Builtin::Service(
                    Service::Update(_) | Service::Delete { .. } | Service::Check { .. }
                ) | Builtin::Skills(Skills::Install { .. })
                    | Builtin::Server(_)
                    | Builtin::Plan(Plan::Apply { .. })
                    | Builtin::Undo(_)
            )
        )
}

fn builtin(run: &Run, command: &Builtin) -> Result<Output> {
    let context = run.context;
    match command {
        Builtin::Search(given) => search::run(run, given),
        Builtin::Schema(given) => schema::run(run, given),
        Builtin::Api(given) => api::run(run, given),
        Builtin::Plan(given) => plan::run(run, given),
        Builtin::Undo(given) => plan::undo(run, given),
        Builtin::Service(given) => service::run(run, given),
        Builtin::Auth(given) => auth::run(run, given),
        Builtin::Job(given) => job::run(run, given),
        Builtin::Skills(given) => skills::run(run, given),
        Builtin::Audit(given) => audit::run(run, given),
        Builtin::Config(given) => config::run(context, given),
        Builtin::Daemon(given) => daemon::run(context, given),
        Builtin::Doctor(_) => doctor::run(context),
        Builtin::Upgrade(given) => upgrade::run(context, given),
        Builtin::Server(given) => server::run(run, given),
        Builtin::Completion(given) => completion::run(run, given),
        Builtin::Version(_) => version::run(context),
        Builtin::Mcp(_) => Err(Error::bug("only a command line starts the MCP server")),
    }
}
