//! `yuan job`.

use clap::{ArgMatches, Command};
use yuan_shared::Result;
use yuan_shared::backend::{Action, JobAction};

use super::{Page, verb};
use crate::context::Context;
use crate::flags::{Flag, Given, YES};
use crate::output::{self, Outcome};
use crate::services;
use crate::words::Words;

pub fn declare(_: &Context, words: Words) -> Command {
    Page::new(
        "job",
        words,
        &["job list", "demo assets list --page-all --async"],
    )
    .group([
        Page::new("job list", words, &["job list"]),
        Page::new(
            "job status",
            words,
            &["job status job_0123456789ab --wait 8"],
        )
        .argument("ID")
        .flags(&[Flag("wait", "SECONDS")]),
        Page::new(
            "job result",
            words,
            &["job result job_0123456789ab --out assets.xlsx"],
        )
        .argument("ID")
        .common(&[YES]),
        Page::new("job cancel", words, &["job cancel job_0123456789ab"]).argument("ID"),
        Page::new("job resume", words, &["job resume job_0123456789ab"]).argument("ID"),
    ])
}

pub fn run(context: &Context, given: &ArgMatches) -> Result<Outcome> {
    let (verb, given) = verb(given);
    let id = given.text("id").unwrap_or_default().to_owned();
    let tokens = || -> Result<_> {
        let names = services::all(context)?.into_iter();
        Ok(names
            .filter_map(|name| {
                services::environment_token(context, &name).map(|token| (name, token))
            })
            .collect())
    };
    let action = match verb {
        "status" => JobAction::Status {
            id,
            wait: given.seconds("wait")?.unwrap_or_default(),
            tokens: tokens()?,
        },
        "result" => JobAction::Result { id },
        "cancel" => JobAction::Cancel { id },
        "resume" => JobAction::Resume {
            id,
            tokens: tokens()?,
        },
        _ => JobAction::List,
    };
    let mut outcome = output::receive(context, context.request(Action::Job(action))?)?;
    outcome.listed_by_job = true;
    Ok(if verb == "list" {
        outcome.with_columns(&["job_id", "status", "command", "progress.done", "created_at"])
    } else {
        outcome
    })
}
