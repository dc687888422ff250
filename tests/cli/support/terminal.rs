//! A pseudo-terminal.

use std::fs::File;
use std::process::Child;

use rustix::fs::{Mode, OFlags};
use rustix::pty::{self, OpenptFlags};

use super::Machine;

impl Machine {
    /// Starts a command with all three streams on a terminal, which stays open for as long as the file does.
    pub fn at_terminal(&self, line: &str) -> (Child, File) {
        let master = pty::openpt(OpenptFlags::RDWR | OpenptFlags::NOCTTY).unwrap();
        pty::grantpt(&master)
            .and_then(|()| pty::unlockpt(&master))
            .unwrap();
        let name = pty::ptsname(&master, Vec::new()).unwrap();
        let end = || {
            rustix::fs::open(
                &name,
                OFlags::RDWR | OFlags::NOCTTY | OFlags::CLOEXEC,
                Mode::empty(),
            )
            .unwrap()
        };
        (
            self.command(line)
                .stdin(end())
                .stdout(end())
                .stderr(end())
                .spawn()
                .unwrap(),
            master.into(),
        )
    }
}
