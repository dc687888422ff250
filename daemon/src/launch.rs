//! Starting a daemon. Of several clients that try at once, the one that takes the start lock does it.

use std::fs::File;
use std::io;
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::sync::Mutex;

use yuan_shared::backend::Keychain;
use yuan_shared::{Result, files, locked};

use crate::platform;
use crate::setup::Setup;

/// Each launch reaps the daemons that have exited, so a launcher that lives long, as an MCP server does, gathers no
/// zombie processes. A thread to wait for each would slow every first call.
static LAUNCHED: Mutex<Vec<Child>> = Mutex::new(Vec::new());

/// Launches a daemon unless one is being launched, and does not wait for it.
pub fn launch(setup: &Setup) -> Result<()> {
    let path = setup.start_lock()?;
    let Some(lock) = files::try_lock(&path)? else {
        return Ok(());
    };
    spawn(setup, setup.home.root()?, lock).map_err(|cause| files::unavailable(&path, cause))
}

/// The daemon leaves the working directory by itself. With `current_dir`, a static binary would have to fork here,
/// which takes several times as long as `posix_spawn`.
fn spawn(setup: &Setup, home: &Path, start_lock: File) -> io::Result<()> {
    let mut command = Command::new(std::env::current_exe()?);
    let idle = setup.idle.as_secs().to_string();
    command.args(["daemon", "run", "--detached", "--idle", &idle]);
    command.env_clear().env("YUAN_HOME", home);
    for name in platform::KEPT_VARIABLES {
        if let Some(value) = std::env::var_os(name) {
            command.env(name, value);
        }
    }
    match &setup.keychain {
        Keychain::None => command.env("YUAN_KEYRING", "file"),
        Keychain::Session(bus) => command.env("DBUS_SESSION_BUS_ADDRESS", bus),
    };
    command
        .stdin(start_lock)
        .stdout(Stdio::null())
        .stderr(Stdio::null());
    platform::prepare_launch(&mut command);
    let mut launched = locked(&LAUNCHED);
    launched.retain_mut(|daemon| matches!(daemon.try_wait(), Ok(None)));
    launched.push(command.spawn()?);
    Ok(())
}
