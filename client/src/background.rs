//! Commands that nobody waits for.

use std::process::{Command, Stdio};

use crate::context::Context;

/// Starts `yuan WORDS…`. A process of its own has the caller's tokens and proxy, which a daemon must not keep.
pub fn run(context: &Context, words: &[&str]) {
    let Ok(program) = std::env::current_exe() else { return };
    let mut command = Command::new(program);
    command.args(words).stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null());
    (context.wiring.prepare_launch)(&mut command);
    #[cfg(unix)]
    std::os::unix::process::CommandExt::process_group(&mut command, 0);
    let _ = command.spawn().map(|mut child| std::thread::spawn(move || child.wait()));
}
