//! Choosing where a request runs, and what to do when the daemon goes away in the middle of it.

use std::io::ErrorKind;
use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};

use futures_util::StreamExt;
use futures_util::future::BoxFuture;
use tokio::sync::mpsc;
use tokio_stream::wrappers::ReceiverStream;
use yuan_engine::{Engine, Host};
use yuan_proto::Identity;
use yuan_shared::backend::{Action, Backend, Events, JobAction, Link, Request};
use yuan_shared::event::Event;
use yuan_shared::report::{DaemonStatus, RunningDaemon};
use yuan_shared::{Error, Result, Subtype, files, msg};

use crate::connection::{Connection, HANDSHAKE};
use crate::launch::launch;
use crate::{Setup, platform};

const LOOK_EVERY: Duration = Duration::from_millis(2);
const GRACE: Duration = Duration::from_secs(1);
const STOPPING: Duration = Duration::from_secs(40);
/// A request that has lost this many daemons in a row, with nothing to show, runs in this process.
const MOST_LOSSES: usize = 2;

#[derive(Clone)]
pub struct Dispatcher(Arc<Inner>);

struct Inner {
    setup: Setup,
    use_daemon: bool,
    local: OnceLock<Engine>,
}

impl Dispatcher {
    pub fn new(setup: Setup, use_daemon: bool) -> Self {
        Self(Arc::new(Inner {
            setup,
            use_daemon,
            local: OnceLock::new(),
        }))
    }
}

impl Backend for Dispatcher {
    fn submit(&self, request: Request) -> Events {
        if !self.0.use_daemon {
            return self.0.local().submit(request);
        }
        let (inner, (sender, receiver)) = (self.0.clone(), mpsc::channel(4));
        tokio::spawn(async move {
            tokio::select! {
                () = inner.relay(request, &sender) => {}
                () = sender.closed() => {}
            }
        });
        ReceiverStream::new(receiver).boxed()
    }
}

impl Inner {
    fn local(&self) -> &Engine {
        self.local.get_or_init(|| self.setup.engine(Host::Client))
    }

    async fn relay(&self, mut request: Request, sender: &mpsc::Sender<Event>) {
        let deadline = request
            .caller
            .timeout
            .map(|timeout| Instant::now() + timeout);
        let time_left =
            || deadline.map(|deadline| deadline.saturating_duration_since(Instant::now()));
        let mut losses = 0;
        while losses < MOST_LOSSES {
            // Half of the time is kept for running without a daemon.
            let patience = time_left().map_or(Duration::MAX, |left| left / 2);
            let reaching =
                tokio::time::timeout(patience, self.reach(outlives_caller(&request.action)));
            let Ok(Some(connection)) = reaching.await else {
                break;
            };
            request.caller.timeout = time_left();
            let (job, gave_data) = match forward(&connection, &request, sender).await {
                Ending::Finished => return,
                Ending::Declined => break,
                Ending::Lost { job, gave_data } => (job, gave_data),
            };
            losses = if job.is_some() { 0 } else { losses + 1 };
            match again(request.action.clone(), job) {
                Ok(action) => request.action = action,
                Err(error) => return drop(sender.send(Event::Failed(error)).await),
            }
            if gave_data {
                let _ = sender.send(Event::Restart).await;
            }
        }
        request.caller.timeout = time_left();
        let mut events = self.local().submit(request);
        while let Some(event) = events.next().await {
            let _ = sender.send(event).await;
        }
    }

    /// A daemon of this very build. Where there is none, one is launched, and waited for only if it is `needed`.
    async fn reach(&self, needed: bool) -> Option<Connection> {
        let Setup { home, build, .. } = &self.setup;
        let fits = |identity: &Identity| {
            identity.build_id == build.id && identity.surroundings == platform::surroundings()
        };
        match Connection::open(home).await {
            Ok(connection) if fits(&connection.identity) => return Some(connection),
            // A daemon that starts in a sandbox would fail the callers outside it.
            Ok(_) if platform::is_confined() => return None,
            Ok(connection) => {
                let theirs = &connection.identity;
                let version = |text| semver::Version::parse(text).ok();
                let is_newer = (version(build.version), build.date)
                    > (version(&theirs.version), theirs.commit_date.as_str());
                let replaced = match (is_newer, theirs.build_id == build.id) {
                    (true, _) => connection.stop("a newer build takes over", false).await,
                    (_, true) => connection.stop("it runs in another sandbox", true).await,
                    _ => false,
                };
                replaced.then_some(())?;
            }
            Err(cause) if is_absence(&cause) => {}
            Err(_) => return None,
        }
        if platform::reaps_children() {
            return None;
        }
        launch(&self.setup).ok().filter(|()| needed)?;
        self.await_launch()
            .await
            .filter(|connection| fits(&connection.identity))
    }

    async fn await_launch(&self) -> Option<Connection> {
        let started = Instant::now();
        loop {
            // On Windows the start lock does not pass to the daemon.
            let starting = files::is_locked(&self.setup.start_lock().ok()?) || cfg!(windows);
            match Connection::open(&self.setup.home).await {
                Ok(connection)
                    if connection.identity.build_id == self.setup.build.id || !starting =>
                {
                    return Some(connection);
                }
                _ if !starting || started.elapsed() > HANDSHAKE => return None,
                _ => tokio::time::sleep(LOOK_EVERY).await,
            }
        }
    }

    /// The daemon, or one that is just starting.
    async fn present(&self) -> std::io::Result<Connection> {
        let starting = self
            .setup
            .start_lock()
            .is_ok_and(|lock| files::is_locked(&lock));
        match if starting {
            self.await_launch().await
        } else {
            None
        } {
            Some(connection) => Ok(connection),
            None => Connection::open(&self.setup.home).await,
        }
    }

    fn is_alive(&self) -> bool {
        self.setup
            .home
            .life_lock()
            .is_ok_and(|lock| files::is_locked(&lock))
    }
}

enum Ending {
    Finished,
    /// The daemon did nothing, since only the caller can reach the keychain that it needs.
    Declined,
    Lost {
        job: Option<String>,
        gave_data: bool,
    },
}

/// Passes on a daemon's events.
async fn forward(
    connection: &Connection,
    request: &Request,
    sender: &mpsc::Sender<Event>,
) -> Ending {
    let (mut job, mut gave_data) = (None, false);
    // A living daemon ends the request itself when its time is up.
    let patience = request
        .caller
        .timeout
        .map_or(Duration::MAX, |timeout| timeout + GRACE);
    let mut pieces = tokio::time::timeout(patience, connection.submit(request))
        .await
        .ok()
        .flatten();
    while let Some(pieces) = &mut pieces
        && let Ok(Some(event)) = tokio::time::timeout(patience, connection.next(pieces)).await
    {
        let is_last = matches!(event, Event::Done(_) | Event::Failed(_));
        match &event {
            Event::Failed(error) if error.subtype == Subtype::OtherKeychain && job.is_none() => {
                return Ending::Declined;
            }
            // The daemon is being replaced, and the job goes on in the next.
            Event::Failed(error) if error.subtype == Subtype::JobUnfinished && job.is_some() => {
                break;
            }
            Event::Job(id) => job = Some(id.clone()),
            Event::Data(..) | Event::Batch(_) | Event::BadRow(_) => gave_data = true,
            _ => {}
        }
        if sender.send(event).await.is_err() || is_last {
            return Ending::Finished;
        }
    }
    Ending::Lost { job, gave_data }
}

/// Whether connecting failed only because no daemon is there.
fn is_absence(cause: &std::io::Error) -> bool {
    matches!(
        cause.kind(),
        ErrorKind::NotFound | ErrorKind::ConnectionRefused | ErrorKind::ConnectionReset
    )
}

/// Whether the work goes on after its caller, so that it is worth waiting for a daemon.
fn outlives_caller(action: &Action) -> bool {
    match action {
        Action::Call(call) => call.writes() || call.options.detach || call.options.batch.is_some(),
        Action::Auth(..) | Action::Job(_) => true,
        Action::Fetch(_) | Action::Audit(_) | Action::Probe(_) => false,
    }
}

/// What to ask after the daemon was lost. A write that it may have received is never sent again.
fn again(action: Action, job: Option<String>) -> Result<Action> {
    let Action::Call(call) = action else {
        return Ok(action);
    };
    let tokens = call
        .account
        .token
        .iter()
        .map(|token| (call.account.service.name.clone(), token.clone()))
        .collect();
    let lost = |check: &[&str]| {
        Error::new(Subtype::OutcomeUnknown, msg!("daemon.lost_write"))
            .suggest(check.iter().copied())
    };
    match job {
        Some(id) if call.options.detach => Ok(Action::Job(JobAction::Status {
            id,
            wait: Duration::ZERO,
            tokens,
        })),
        Some(id) => Ok(Action::Job(JobAction::Follow { id, tokens })),
        // The ledger knows a batch's rows.
        None if !call.writes() || (call.options.batch.is_some() && !call.options.repeat) => {
            Ok(Action::Call(call))
        }
        None if call.options.detach || call.options.batch.is_some() => Err(lost(&["job", "list"])),
        None => Err(lost(&[
            "audit",
            "list",
            "--service",
            &call.account.service.name,
            "--limit",
            "5",
        ])),
    }
}

impl Link for Dispatcher {
    fn daemon_status(&self) -> BoxFuture<'_, DaemonStatus> {
        Box::pin(async {
            let setup = &self.0.setup;
            match self.0.present().await {
                Ok(Connection { identity, .. }) => DaemonStatus::Running(RunningDaemon {
                    pid: identity.pid,
                    version: identity.version,
                    uptime_seconds: identity.uptime_seconds,
                    active: identity.active,
                    same_build: identity.build_id == setup.build.id,
                    same_sandbox: identity.surroundings == platform::surroundings(),
                    address: platform::address(&setup.home).ok(),
                    log: setup.home.log().ok(),
                }),
                Err(cause) if !is_absence(&cause) && cause.kind() != ErrorKind::TimedOut => {
                    DaemonStatus::Forbidden(cause.to_string())
                }
                Err(cause) if self.0.is_alive() => DaemonStatus::Unreachable(cause.to_string()),
                Err(_) => DaemonStatus::Stopped,
            }
        })
    }

    fn stop_daemon(&self) -> BoxFuture<'_, Result<bool>> {
        Box::pin(async {
            let connection = self.0.present().await;
            let was_silent = connection
                .as_ref()
                .is_err_and(|cause| cause.kind() == ErrorKind::TimedOut);
            let stopped = match connection {
                Ok(connection) => connection.stop("asked to stop", false).await,
                Err(_) => false,
            };
            let started = Instant::now();
            while self.0.is_alive() {
                if was_silent || started.elapsed() > STOPPING {
                    return Err(Error::new(Subtype::Timeout, msg!("daemon.not_stopped"))
                        .suggest(["daemon", "logs"]));
                }
                tokio::time::sleep(LOOK_EVERY).await;
            }
            Ok(stopped)
        })
    }

    fn close(&self) -> BoxFuture<'_, ()> {
        Box::pin(async {
            if let Some(engine) = self.0.local.get() {
                engine.close().await;
            }
        })
    }
}
