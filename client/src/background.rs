//! Commands that nobody waits for, and when they are due.

use std::path::Path;
use std::process::{Command, Stdio};

use jiff::{SignedDuration, Timestamp};

use crate::context::Context;

pub const DAILY: SignedDuration = SignedDuration::from_hours(24);

/// A time far in the future counts too, so that a clock which was set back puts nothing off.
pub fn is_older(time: Option<Timestamp>, age: SignedDuration) -> bool {
    time.is_none_or(|time| Timestamp::now().duration_since(time).abs() >= age)
}

/// Starts `yuan WORDS…`. A process of its own has the caller's tokens and proxy, which a daemon must not keep.
pub fn run(context: &Context, words: &[&str]) {
    let Ok(program) = std::env::current_exe() else {
        return;
    };
    let mut command = command(context, &program, words);
    #[cfg(unix)]
    std::os::unix::process::CommandExt::process_group(&mut command, 0);
    if let Ok(mut child) = command.spawn() {
        std::thread::spawn(move || child.wait());
    }
}

/// A command that holds none of the caller's pipes, so that no daemon which it starts can keep them open.
pub fn command(context: &Context, program: &Path, words: &[&str]) -> Command {
    let mut command = Command::new(program);
    command
        .args(words)
        .stdin(Stdio::null())
        .stdout(Stdio::null())
        .stderr(Stdio::null());
    (context.wiring.prepare_launch)(&mut command);
    command
}
