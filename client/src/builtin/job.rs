//! `yuan job`.

use yuan_shared::Result;
use yuan_shared::backend::{Action, JobAction, Tokens};

use crate::context::Context;
use crate::invocation::builtin::work::Job;
use crate::invocation::values::Seconds;
use crate::output::Output;
use crate::run::Run;
use crate::services;

const COLUMNS: [&str; 5] = ["job_id", "status", "command", "progress.done", "created_at"];

pub fn run(run: &Run, given: &Job) -> Result<Output> {
    let action = match given.clone() {
        Job::List => {
            let output = run.receive(Action::Job(JobAction::List))?;
            return Ok(output.with_columns(&COLUMNS));
        }
        Job::Status { id, wait } => JobAction::Status {
            id,
            wait: wait.map(Seconds::duration).unwrap_or_default(),
            tokens: tokens(run.context)?,
        },
        Job::Result { id } => JobAction::Result { id },
        Job::Cancel { id } => JobAction::Cancel { id },
        Job::Resume { id } => JobAction::Resume {
            id,
            tokens: tokens(run.context)?,
        },
    };
    run.receive(Action::Job(action))
}

pub fn tokens(context: &Context) -> Result<Tokens> {
    let mut tokens = Tokens::new();
    for name in services::all(context)? {
        if let Some(token) = services::environment_token(context, &name) {
            tokens.insert(name, token);
        }
    }
    Ok(tokens)
}
