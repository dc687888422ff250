//! The daemon's listener on Windows: a named pipe. Only its owner may open it, and its random name, new for each
//! daemon and kept in the user's own folder, is trusted only while that daemon holds its lock.

mod owner_only;

use std::io;
use std::os::windows::process::CommandExt;
use std::path::PathBuf;
use std::process::Command;
use std::time::Duration;

use tokio::net::windows::named_pipe::{ClientOptions, NamedPipeClient, NamedPipeServer};
use windows_sys::Win32::Foundation::{ERROR_PIPE_BUSY, HANDLE_FLAG_INHERIT, SetHandleInformation};
use windows_sys::Win32::System::Console::{
    GetStdHandle, STD_ERROR_HANDLE, STD_INPUT_HANDLE, STD_OUTPUT_HANDLE,
};
use windows_sys::Win32::System::Threading::{CREATE_NEW_PROCESS_GROUP, DETACHED_PROCESS};
use yuan_shared::{Home, Result, files};

/// Sockets and name look-ups do not work without these.
pub const KEPT_VARIABLES: &[&str] = &["SystemRoot", "SystemDrive", "USERPROFILE", "TEMP"];

/// The file that holds the pipe's name.
pub fn address(home: &Home) -> Result<PathBuf> {
    Ok(home.run()?.join("daemon.pipe"))
}

pub async fn connect(home: &Home) -> io::Result<NamedPipeClient> {
    let (Ok(file), Ok(life_lock)) = (address(home), home.life_lock()) else {
        return Err(io::ErrorKind::Unsupported.into());
    };
    if !files::is_locked(&life_lock) {
        return Err(io::ErrorKind::NotFound.into());
    }
    let name = std::fs::read_to_string(file)?;
    loop {
        match ClientOptions::new().open(&name) {
            Err(cause) if cause.raw_os_error() == Some(ERROR_PIPE_BUSY as i32) => {
                tokio::time::sleep(Duration::from_millis(1)).await
            }
            opened => return opened,
        }
    }
}

pub struct Listener {
    next: NamedPipeServer,
    name: String,
    file: PathBuf,
}

impl Listener {
    /// Only the holder of the life lock may call this.
    pub fn bind(home: &Home) -> Result<Self> {
        let file = address(home)?;
        let name = format!(r"\\.\pipe\yuan-{}", uuid::Uuid::new_v4());
        let next =
            owner_only::pipe(&name, true).map_err(|cause| files::unavailable(&file, cause))?;
        files::write(&file, name.as_bytes())?;
        Ok(Self { next, name, file })
    }

    pub async fn accept(&mut self) -> io::Result<NamedPipeServer> {
        let connected = self.next.connect().await;
        let pipe = std::mem::replace(&mut self.next, owner_only::pipe(&self.name, false)?);
        connected.map(|()| pipe)
    }

    pub fn is_reachable(&self) -> bool {
        self.file.exists()
    }
}

impl Drop for Listener {
    fn drop(&mut self) {
        let _ = std::fs::remove_file(&self.file);
    }
}

/// A child inherits the launcher's own pipes whatever its standard handles are, and whoever reads them would hang.
#[expect(
    unsafe_code,
    reason = "the standard library cannot yet turn inheritance off"
)]
pub fn prepare_launch(command: &mut Command) {
    command.creation_flags(DETACHED_PROCESS | CREATE_NEW_PROCESS_GROUP);
    for handle in [STD_INPUT_HANDLE, STD_OUTPUT_HANDLE, STD_ERROR_HANDLE] {
        // SAFETY: both calls take plain values, and fail harmlessly on a handle that is absent.
        unsafe { SetHandleInformation(GetStdHandle(handle), HANDLE_FLAG_INHERIT, 0) };
    }
}

/// The creation flags in `prepare_launch` have already detached the daemon.
pub fn detach() {}

/// A lock on Windows ends with the process that took it.
pub fn release_start_lock() {}

pub fn is_confined() -> bool {
    false
}

pub fn kills_children() -> bool {
    false
}

pub fn sandbox() -> String {
    String::new()
}

pub async fn termination_signal() {
    if tokio::signal::ctrl_c().await.is_err() {
        std::future::pending::<()>().await;
    }
}
