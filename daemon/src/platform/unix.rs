//! The daemon's listener on Unix: a socket in a private folder, with the peer's user checked at both ends.

use std::io;
use std::os::unix::fs::MetadataExt;
use std::path::PathBuf;
use std::process::Command;

use sha2::{Digest, Sha256};
use tokio::net::{UnixListener, UnixStream};
use yuan_shared::{Home, Result, files};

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
    let path = address(home).map_err(|_| io::ErrorKind::Unsupported)?;
    require_own_user(UnixStream::connect(path).await?)
}

pub struct Listener {
    socket: UnixListener,
    path: PathBuf,
    inode: u64,
}

impl Listener {
    /// Only the holder of the life lock may call this.
    pub fn bind(home: &Home) -> Result<Self> {
        let path = address(home)?;
        let folder = path.parent().unwrap_or(&path);
        files::private_folder(folder)?;
        let bind = || {
            let found = folder.symlink_metadata()?;
            if found.uid() != user() || found.mode() & 0o077 != 0 {
                return Err(io::Error::other("other users can reach its folder"));
            }
            let _ = std::fs::remove_file(&path);
            Ok(Self {
                socket: UnixListener::bind(&path)?,
                inode: path.metadata()?.ino(),
                path: path.clone(),
            })
        };
        bind().map_err(|cause| files::unavailable(&path, cause))
    }

    pub async fn accept(&mut self) -> io::Result<UnixStream> {
        let (stream, _) = self.socket.accept().await?;
        require_own_user(stream)
    }

    /// Whether the socket's file is still this listener's.
    pub fn is_reachable(&self) -> bool {
        self.path
            .metadata()
            .is_ok_and(|found| found.ino() == self.inode)
    }
}

impl Drop for Listener {
    fn drop(&mut self) {
        if self.is_reachable() {
            let _ = std::fs::remove_file(&self.path);
        }
    }
}

/// Keeps the daemon from inheriting the launcher's open files, since its caller may be waiting for one to close.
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
pub fn kills_children() -> bool {
    std::process::id() == 1 || std::fs::read("/proc/1/comm").is_ok_and(|name| name == b"bwrap\n")
}

/// Differs between two processes that see different networks or files. Other builds compare it, so its form is fixed.
pub fn sandbox() -> String {
    let [network, mounts] = ["/proc/self/ns/net", "/proc/self/ns/mnt"]
        .map(|link| std::fs::read_link(link).unwrap_or_default());
    format!(
        "{} {} confined:{}",
        network.display(),
        mounts.display(),
        is_confined()
    )
}

pub async fn termination_signal() {
    use tokio::signal::unix::{SignalKind, signal};
    match signal(SignalKind::terminate()) {
        Ok(mut terminate) => {
            tokio::select! { _ = terminate.recv() => {}, _ = tokio::signal::ctrl_c() => {} }
        }
        Err(_) => std::future::pending().await,
    }
}
