//! `yuan daemon`.

use serde_json::json;
use yuan_shared::{Result, files};

use crate::context::Context;
use crate::invocation::builtin::machine::Daemon;
use crate::output::Output;

const USUAL_LINES: u64 = 50;

pub fn run(context: &Context, given: &Daemon) -> Result<Output> {
    match *given {
        Daemon::Status => {
            Output::record(context.with_link(async |link| Ok(link.daemon_status().await))?)
        }
        Daemon::Stop => {
            let stopped = context.with_link(async |link| link.stop_daemon().await)?;
            Output::record(json!({"running": false, "stopped": stopped}))
        }
        Daemon::Run { idle, detached } => {
            let mut place = context.place();
            if let Some(idle) = idle {
                place.idle = idle.duration();
            }
            (context.wiring.serve)(place, detached)?;
            Output::record(json!({"running": false}))
        }
        Daemon::Logs { limit } => logs(context, limit.unwrap_or(USUAL_LINES) as usize),
    }
}

/// The last `limit` lines; all of them for 0.
fn logs(context: &Context, limit: usize) -> Result<Output> {
    let log = files::read(&context.home.log()?)?.unwrap_or_default();
    let log = String::from_utf8_lossy(&log);
    let skipped = match limit {
        0 => 0,
        _ => log.lines().count().saturating_sub(limit),
    };
    Output::rows(log.lines().skip(skipped).map(|line| {
        let (time, rest) = line.split_once(' ').unwrap_or_default();
        let (level, message) = rest.trim_start().split_once(' ').unwrap_or_default();
        json!({"time": time, "level": level.to_lowercase(), "message": message})
    }))
}
