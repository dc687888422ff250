//! Finding the daemon, replacing one of another build, and stopping it.

use std::io::{self, ErrorKind};
use std::time::{Duration, Instant};

use semver::Version;
use yuan_proto::Identity;
use yuan_shared::report::{DaemonStatus, RunningDaemon};
use yuan_shared::{Error, Result, Subtype, files, msg};

use crate::connection::{Connection, HANDSHAKE_TIMEOUT};
use crate::launch::launch;
use crate::platform;
use crate::setup::Setup;

const POLL_INTERVAL: Duration = Duration::from_millis(2);
const STOP_TIMEOUT: Duration = Duration::from_secs(40);

pub enum Found {
    /// A daemon of this build, in this sandbox.
    Daemon(Connection),
    Absent,
    /// A daemon that this process cannot use has agreed to make way for another.
    Stopping,
    /// This process must neither use the daemon that is there nor start one.
    Unusable,
}

pub async fn find(setup: &Setup) -> Found {
    match Connection::open(&setup.home).await {
        Ok(connection) if is_usable(setup, &connection.identity) => Found::Daemon(connection),
        _ if platform::kills_children() => Found::Unusable,
        Ok(connection) if displace(setup, &connection).await => Found::Stopping,
        Err(cause) if is_absence(&cause) => Found::Absent,
        _ => Found::Unusable,
    }
}

/// Launches a daemon, and waits until it listens.
pub async fn start(setup: &Setup) -> Option<Connection> {
    launch(setup).ok()?;
    let connection = await_launch(setup).await;
    connection.filter(|connection| is_usable(setup, &connection.identity))
}

/// Does not wait for the daemon. If the launch fails, the next command runs in its own process too.
pub async fn launch_if_absent(setup: &Setup) {
    if platform::connect(&setup.home).await.is_err() {
        let _ = launch(setup);
    }
}

fn is_usable(setup: &Setup, daemon: &Identity) -> bool {
    daemon.build_id == setup.build.id && daemon.sandbox == platform::sandbox()
}

/// Asks a daemon that this process cannot use to stop, where one of ours would serve better. Gives whether it agreed.
async fn displace(setup: &Setup, connection: &Connection) -> bool {
    // A daemon that starts in a sandbox would fail the callers outside it.
    if platform::is_confined() {
        return false;
    }
    let daemon = &connection.identity;
    let ours = (Version::parse(setup.build.version).ok(), setup.build.date);
    let theirs = (
        Version::parse(&daemon.version).ok(),
        daemon.commit_date.as_str(),
    );
    if ours > theirs {
        connection.stop("a newer build takes over").await
    } else if daemon.build_id == setup.build.id {
        connection.stop_if_idle("it runs in another sandbox").await
    } else {
        false
    }
}

/// Whether connecting failed only because no daemon is there.
fn is_absence(cause: &io::Error) -> bool {
    matches!(
        cause.kind(),
        ErrorKind::NotFound | ErrorKind::ConnectionRefused | ErrorKind::ConnectionReset
    )
}

fn is_starting(setup: &Setup) -> bool {
    setup.start_lock().is_ok_and(|lock| files::is_locked(&lock))
}

fn is_alive(setup: &Setup) -> bool {
    setup
        .home
        .life_lock()
        .is_ok_and(|lock| files::is_locked(&lock))
}

async fn await_launch(setup: &Setup) -> Option<Connection> {
    let started = Instant::now();
    loop {
        // On Windows the start lock does not pass to the daemon.
        let starting = cfg!(windows) || is_starting(setup);
        if let Ok(connection) = Connection::open(&setup.home).await
            && (connection.identity.build_id == setup.build.id || !starting)
        {
            return Some(connection);
        }
        if !starting || started.elapsed() > HANDSHAKE_TIMEOUT {
            return None;
        }
        tokio::time::sleep(POLL_INTERVAL).await;
    }
}

/// Connects to the daemon of whatever build, waiting for one that is just starting.
async fn connect_to_any(setup: &Setup) -> io::Result<Connection> {
    if is_starting(setup)
        && let Some(connection) = await_launch(setup).await
    {
        return Ok(connection);
    }
    Connection::open(&setup.home).await
}

pub async fn status(setup: &Setup) -> DaemonStatus {
    match connect_to_any(setup).await {
        Ok(Connection { identity, .. }) => DaemonStatus::Running(RunningDaemon {
            pid: identity.pid,
            version: identity.version,
            uptime_seconds: identity.uptime_seconds,
            active: identity.active,
            same_build: identity.build_id == setup.build.id,
            same_sandbox: identity.sandbox == platform::sandbox(),
            address: platform::address(&setup.home).ok(),
            log: setup.home.log().ok(),
        }),
        Err(cause) if !is_absence(&cause) && cause.kind() != ErrorKind::TimedOut => {
            DaemonStatus::Forbidden(cause.to_string())
        }
        Err(cause) if is_alive(setup) => DaemonStatus::Unreachable(cause.to_string()),
        Err(_) => DaemonStatus::Stopped,
    }
}

/// Stops the daemon and waits for its exit. Gives whether there was one.
pub async fn stop(setup: &Setup) -> Result<bool> {
    let not_stopped =
        || Error::new(Subtype::Timeout, msg!("daemon.not_stopped")).suggest(["daemon", "logs"]);
    let stopped = match connect_to_any(setup).await {
        Ok(connection) => connection.stop("asked to stop").await,
        Err(cause) if cause.kind() == ErrorKind::TimedOut && is_alive(setup) => {
            return Err(not_stopped());
        }
        Err(_) => false,
    };
    let started = Instant::now();
    while is_alive(setup) {
        if started.elapsed() > STOP_TIMEOUT {
            return Err(not_stopped());
        }
        tokio::time::sleep(POLL_INTERVAL).await;
    }
    Ok(stopped)
}
