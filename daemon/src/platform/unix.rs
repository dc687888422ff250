//! The daemon's door on Unix: a socket in a private folder, with the peer's user checked at both ends.

use std::io;
use std::os::unix::fs::MetadataExt;
use std::path::PathBuf;
use std::process::Command;

use sha2::{Digest, Sha256};
use tokio::net::{UnixListener, UnixStream};
use yuan_shared::{Home, Result, files};

pub type Incoming = UnixStream;

/// The shortest limit on a socket's path among the systems that we run on.
const LONGEST_PATH: usize = 100;
/// What the system's own libraries need to find the keychain.
pub const KEPT_VARIABLES: &[&str] = &["HOME"];

fn user() -> u32 {
    rustix::process::geteuid().as_raw()
}

/// Depends on nothing but the state folder, so every shell finds the same daemon.
pub fn address(home: &Home) -> Result<PathBuf> {
    let own = home.run()?.join("daemon.sock");
    if own.as_os_str().len() <= LONGEST_PATH {
        return Ok(own);
    }
    let hash = Sha256::digest(own.as_os_str().as_encoded_bytes());
    Ok(format!("/tmp/yuan-{}/{}.sock", user(), hex::encode(&hash[..12])).into())
}

fn require_own_user(stream: UnixStream) -> io::Result<UnixStream> {
    if stream.peer_cred()?.uid() == user() {
        Ok(stream)
    } else {
        Err(io::Error::other("the socket belongs to another user"))
    }
}

pub async fn connect(home: &Home) -> io::Result<UnixStream> {
    require_own_user(
        UnixStream::connect(address(home).map_err(|_| io::ErrorKind::Unsupported)?).await?,
    )
}

pub struct Door {
    listener: UnixListener,
    path: PathBuf,
    inode: u64,
}

impl Door {
    /// Only the holder of the life lock may call this.
    pub fn open(home: &Home) -> Result<Self> {
        let path = address(home)?;
        let folder = path.parent().unwrap_or(&path);
        files::private_folder(folder)?;
        let open = || {
            let found = folder.symlink_metadata()?;
            if found.uid() != user() || found.mode() & 0o077 != 0 {
                return Err(io::Error::other("other users can reach its folder"));
            }
            let _ = std::fs::remove_file(&path);
            Ok(Self {
                listener: UnixListener::bind(&path)?,
                inode: path.metadata()?.ino(),
                path: path.clone(),
            })
        };
        open().map_err(|cause| files::unavailable(&path, cause))
    }

    pub async fn accept(&mut self) -> io::Result<Incoming> {
        require_own_user(self.listener.accept().await?.0)
    }

    pub fn is_there(&self) -> bool {
        self.path
            .metadata()
            .is_ok_and(|found| found.ino() == self.inode)
    }
}

impl Drop for Door {
    fn drop(&mut self) {
        if self.is_there() {
            let _ = std::fs::remove_file(&self.path);
        }
    }
}

/// Keeps the launcher's open files, which may be the pipes that its own caller waits on, from the daemon.
pub fn prepare_launch(_: &mut Command) {
    close_fds::set_fds_cloexec_threadsafe(3, &[]);
}

/// Leaves the launcher's terminal and process group.
pub fn detach() {
    let _ = rustix::process::setsid();
}

/// The launcher passed the start lock as standard input.
pub fn release_start_lock() {
    let _ = std::fs::File::open("/dev/null").map(rustix::stdio::dup2_stdin);
}

/// Whether this process runs in a sandbox of the kind that agent hosts use.
pub fn is_confined() -> bool {
    #[cfg(target_os = "linux")]
    return rustix::thread::no_new_privs().unwrap_or(false);
    #[cfg(not(target_os = "linux"))]
    return false;
}

/// Whether every process here ends with the command, so that a daemon would be killed in the middle of its work.
pub fn reaps_children() -> bool {
    std::process::id() == 1 || std::fs::read("/proc/1/comm").is_ok_and(|name| name == b"bwrap\n")
}

/// Differs between two processes that see different networks or files.
pub fn surroundings() -> String {
    let spaces = ["net", "mnt"]
        .map(|name| std::fs::read_link(format!("/proc/self/ns/{name}")).unwrap_or_default());
    format!(
        "{} {} confined:{}",
        spaces[0].display(),
        spaces[1].display(),
        is_confined()
    )
}

pub async fn asked_to_end() {
    use tokio::signal::unix::{SignalKind, signal};
    match signal(SignalKind::terminate()) {
        Ok(mut terminate) => {
            tokio::select! { _ = terminate.recv() => {}, _ = tokio::signal::ctrl_c() => {} }
        }
        Err(_) => std::future::pending().await,
    }
}
