//! The daemon's life: take the lock, listen, and leave when it is idle or replaced, or its state folder is deleted.

use std::fs::File;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use file_rotate::compression::Compression;
use file_rotate::suffix::AppendCount;
use file_rotate::{ContentLimit, FileRotate};
use tokio::runtime::Runtime;
use tokio::time::timeout;
use tokio_util::sync::CancellationToken;
use tokio_util::task::TaskTracker;
use yuan_engine::{Engine, Host};
use yuan_proto::{Daemon, Identity, Server, Stop};
use yuan_shared::backend::{Backend, Events, Request};
use yuan_shared::{Error, Home, Result, Subtype, files, locked, msg};

use crate::platform::{self, Listener};
use crate::setup::Setup;

/// How often the daemon checks that it is still wanted.
const CHECK_INTERVAL: Duration = Duration::from_secs(1);
/// How long reads may go on once the daemon is leaving. Their callers then read again elsewhere.
const DRAIN_TIMEOUT: Duration = Duration::from_secs(1);
/// How long a daemon that is leaving may keep its successor waiting.
const HANDOVER_TIMEOUT: Duration = Duration::from_secs(40);
const LOCK_RETRY_DELAY: Duration = Duration::from_millis(5);
const ACCEPT_RETRY_DELAY: Duration = Duration::from_millis(10);
const LOG_BYTES: usize = 1 << 20;
const MAX_THREADS: usize = 4;
/// As much as a main thread has, where the same engine runs when there is no daemon.
const STACK_BYTES: usize = 8 << 20;

struct State {
    setup: Setup,
    engine: Engine,
    sandbox: String,
    started: Instant,
    last_busy: Mutex<Instant>,
    requests: TaskTracker,
    connections: TaskTracker,
    stopping: CancellationToken,
}

/// Runs until the daemon leaves. `detached` is set where a client launched it.
pub fn serve(setup: Setup, detached: bool) -> Result<()> {
    if detached {
        platform::detach();
        // A working directory cannot be unmounted or, on Windows, deleted.
        if let Some(root) = setup.home.root()?.ancestors().last() {
            let _ = std::env::set_current_dir(root);
        }
    }
    let threads =
        std::thread::available_parallelism().map_or(1, |cores| cores.get().min(MAX_THREADS));
    let runtime = tokio::runtime::Builder::new_multi_thread()
        .worker_threads(threads)
        .thread_stack_size(STACK_BYTES)
        .enable_all()
        .build()
        .map_err(Error::bug)?;
    let life_lock = take_life_lock(&runtime, &setup.home)?;
    start_log(&setup.home)?;
    // On a worker, a connection is served by the thread that accepted it, and no other has to be woken.
    let listening = runtime.spawn(listen(setup, detached));
    let served = runtime.block_on(listening).map_err(Error::bug).flatten();
    if let Err(error) = &served {
        tracing::error!(cause = ?error.message, "could not start");
    }
    runtime.shutdown_background();
    // The lock is released only as the process exits, so that whoever waits for it finds the daemon gone.
    std::mem::forget(life_lock);
    served
}

/// Waits for a daemon that holds the lock but no longer listens, since that one is leaving.
fn take_life_lock(runtime: &Runtime, home: &Home) -> Result<File> {
    let path = home.life_lock()?;
    let started = Instant::now();
    loop {
        if let Some(lock) = files::try_lock(&path)? {
            return Ok(lock);
        }
        if started.elapsed() >= HANDOVER_TIMEOUT
            || runtime.block_on(platform::connect(home)).is_ok()
        {
            return Err(Error::new(Subtype::AlreadyExists, msg!("daemon.running"))
                .suggest(["daemon", "status"]));
        }
        std::thread::sleep(LOCK_RETRY_DELAY);
    }
}

fn start_log(home: &Home) -> Result<()> {
    let path = home.log()?;
    files::open_private(&path)?;
    let log = FileRotate::new(
        path,
        AppendCount::new(1),
        ContentLimit::BytesSurpassed(LOG_BYTES),
        Compression::None,
        None,
    );
    tracing_subscriber::fmt()
        .with_writer(Mutex::new(log))
        .with_target(false)
        .with_max_level(tracing::Level::INFO)
        .init();
    std::panic::set_hook(Box::new(
        |panic| tracing::error!(place = ?panic.location(), "panicked"),
    ));
    Ok(())
}

async fn listen(setup: Setup, detached: bool) -> Result<()> {
    let listener = Listener::bind(&setup.home)?;
    if detached {
        platform::release_start_lock();
    }
    tracing::info!(
        version = setup.build.version,
        pid = std::process::id(),
        "listening"
    );
    let state = Arc::new(State {
        engine: setup.engine(Host::Daemon),
        setup,
        sandbox: platform::sandbox(),
        started: Instant::now(),
        last_busy: Mutex::new(Instant::now()),
        requests: TaskTracker::new(),
        connections: TaskTracker::new(),
        stopping: CancellationToken::new(),
    });
    state.engine.resume().await;
    let server = Server::new(
        state.clone(),
        state.requests.clone(),
        state.setup.home.clone(),
    );
    let reason = state.accept(listener, &server).await;
    tracing::info!(reason, "leaving");
    state.drain().await;
    Ok(())
}

impl State {
    /// Takes connections until it is time to leave, and gives the reason.
    async fn accept(&self, mut listener: Listener, server: &Server) -> &'static str {
        let mut checks = tokio::time::interval(CHECK_INTERVAL);
        let mut signalled = std::pin::pin!(platform::termination_signal());
        loop {
            tokio::select! {
                accepted = listener.accept() => match accepted {
                    Ok(socket) => {
                        self.connections.spawn(server.serve(socket));
                    }
                    Err(cause) => {
                        tracing::warn!(%cause, "refused a connection");
                        tokio::time::sleep(ACCEPT_RETRY_DELAY).await;
                    }
                },
                _ = checks.tick() => {
                    if self.active() > 0 || !self.connections.is_empty() {
                        self.note_busy();
                    }
                    if !listener.is_reachable() {
                        return "its socket is gone";
                    }
                    if locked(&self.last_busy).elapsed() >= self.setup.idle {
                        return "idle";
                    }
                }
                () = self.stopping.cancelled() => return "asked by a client",
                () = &mut signalled => return "signalled",
            }
        }
    }

    async fn drain(&self) {
        self.connections.close();
        self.engine.close().await;
        let _ = timeout(DRAIN_TIMEOUT, self.connections.wait()).await;
        // A client that had connected may have sent a write meanwhile.
        if self.engine.active() > 0 {
            self.engine.close().await;
            let _ = timeout(DRAIN_TIMEOUT, self.connections.wait()).await;
        }
    }

    fn active(&self) -> usize {
        self.requests.len() + self.engine.active()
    }

    fn note_busy(&self) {
        *locked(&self.last_busy) = Instant::now();
    }
}

impl Backend for State {
    fn submit(&self, request: Request) -> Events {
        self.note_busy();
        self.engine.submit(request)
    }
}

impl Daemon for State {
    fn identity(&self) -> Identity {
        let build = &self.setup.build;
        Identity {
            version: build.version.into(),
            commit_date: build.date.into(),
            build_id: build.id.into(),
            sandbox: self.sandbox.clone(),
            pid: std::process::id(),
            uptime_seconds: self.started.elapsed().as_secs(),
            active: self.active() as u32,
        }
    }

    fn stop(&self, request: Stop) -> bool {
        if request.only_if_idle && self.active() > 0 {
            return false;
        }
        tracing::info!(reason = request.reason, "asked to leave");
        self.stopping.cancel();
        true
    }
}
