//! `yuan daemon`.

use clap::{ArgMatches, Command};
use serde_json::json;
use yuan_shared::{Result, files};

use super::{Page, verb};
use crate::context::Context;
use crate::flags::{Flag, Given};
use crate::output::Outcome;
use crate::words::Words;

const USUAL_LINES: u64 = 50;

pub fn declare(_: &Context, words: Words) -> Command {
    let detached = Flag("detached", "").arg(Words::NONE).hide(true);
    Page::new("daemon", words, &["daemon status"]).group([
        Page::new("daemon status", words, &["daemon status"]),
        Page::new("daemon stop", words, &["daemon stop"]),
        Page::new("daemon run", words, &["daemon run --idle 3600"])
            .flags(&[Flag("idle", "SECONDS")])
            .with(|command| command.arg(detached)),
        Page::new("daemon logs", words, &["daemon logs --limit 20"]).flags(&[Flag("limit", "N")]),
    ])
}

pub fn run(context: &Context, given: &ArgMatches) -> Result<Outcome> {
    match verb(given) {
        ("stop", _) => Outcome::record(
            json!({"running": false, "stopped": context.with_link(async |link| link.stop_daemon().await)?}),
        ),
        ("run", given) => {
            let mut place = context.place();
            place.idle = given.seconds("idle")?.unwrap_or(place.idle);
            (context.wiring.serve)(place, given.has("detached"))?;
            Outcome::record(json!({"running": false}))
        }
        ("logs", given) => {
            let log = files::read(&context.home.log()?)?.unwrap_or_default();
            let log = String::from_utf8_lossy(&log);
            let most = given.number("limit", 0)?.unwrap_or(USUAL_LINES) as usize;
            let skipped = if most == 0 {
                0
            } else {
                log.lines().count().saturating_sub(most)
            };
            Outcome::rows(log.lines().skip(skipped).map(|line| {
                let (time, rest) = line.split_once(' ').unwrap_or_default();
                let (level, message) = rest.trim_start().split_once(' ').unwrap_or_default();
                json!({"time": time, "level": level.to_lowercase(), "message": message})
            }))
        }
        _ => Outcome::record(context.with_link(async |link| Ok(link.daemon_status().await))?),
    }
}
