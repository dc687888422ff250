//! Starting a daemon. It is a race that somebody wins.

use std::process::{Command, Stdio};

use yuan_shared::backend::Keychain;
use yuan_shared::{Result, files};

use crate::{Setup, platform};

/// Launches a daemon unless one is being launched, and does not wait for it.
pub fn launch(setup: &Setup) -> Result<()> {
    let path = setup.start_lock()?;
    let Some(lock) = files::try_lock(&path)? else {
        return Ok(());
    };
    let root = setup.home.root()?;
    let spawn = || {
        let mut command = Command::new(std::env::current_exe()?);
        command.args([
            "daemon",
            "run",
            "--detached",
            "--idle",
            &setup.idle.as_secs().to_string(),
        ]);
        command.env_clear().env("YUAN_HOME", root);
        command.envs(
            platform::KEPT_VARIABLES
                .iter()
                .filter_map(|name| Some((name, std::env::var_os(name)?))),
        );
        match &setup.keychain {
            Keychain::None => command.env("YUAN_KEYRING", "file"),
            Keychain::Session(bus) => command.env("DBUS_SESSION_BUS_ADDRESS", bus),
        };
        command
            .current_dir(root.ancestors().last().unwrap_or(root))
            .stdin(lock)
            .stdout(Stdio::null())
            .stderr(Stdio::null());
        platform::prepare_launch(&mut command);
        let mut child = command.spawn()?;
        // A launcher that lives long, as an MCP server does, must not collect dead children.
        std::thread::Builder::new()
            .spawn(move || child.wait())
            .map(drop)
    };
    spawn().map_err(|cause| files::unavailable(&path, cause))
}
