//! Choosing where a request runs: in the daemon, or in this process.

use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};

use futures_util::StreamExt;
use futures_util::future::BoxFuture;
use tokio::sync::mpsc;
use tokio_stream::wrappers::ReceiverStream;
use yuan_engine::{Engine, Host};
use yuan_shared::Result;
use yuan_shared::backend::{Action, Backend, Events, Link, Request};
use yuan_shared::event::Event;
use yuan_shared::report::DaemonStatus;

use crate::connection::Connection;
use crate::discover::{self, Found};
use crate::forward::{Ending, after_loss, forward};
use crate::launch::launch;
use crate::setup::Setup;

/// A request that has lost this many daemons in a row, without becoming a job, runs in this process.
const MAX_LOSSES: usize = 2;
const EVENT_BACKLOG: usize = 4;

#[derive(Clone)]
pub struct Dispatcher(Arc<Inner>);

struct Inner {
    setup: Setup,
    use_daemon: bool,
    local: OnceLock<Engine>,
    /// A read found no daemon. One is launched on closing, so that its start takes no processor time from the read.
    launch_is_due: AtomicBool,
}

impl Dispatcher {
    pub fn new(setup: Setup, use_daemon: bool) -> Self {
        Self(Arc::new(Inner {
            setup,
            use_daemon,
            local: OnceLock::new(),
            launch_is_due: false.into(),
        }))
    }
}

impl Backend for Dispatcher {
    fn submit(&self, request: Request) -> Events {
        if !self.0.use_daemon {
            return self.0.local().submit(request);
        }
        let inner = self.0.clone();
        let (sender, receiver) = mpsc::channel(EVENT_BACKLOG);
        tokio::spawn(async move {
            tokio::select! {
                biased;
                () = sender.closed() => {}
                () = inner.run(request, &sender) => {}
            }
        });
        ReceiverStream::new(receiver).boxed()
    }
}

impl Inner {
    fn local(&self) -> &Engine {
        self.local.get_or_init(|| self.setup.engine(Host::Client))
    }

    async fn run(&self, mut request: Request, sender: &mpsc::Sender<Event>) {
        let deadline = request
            .caller
            .timeout
            .map(|timeout| Instant::now() + timeout);
        let time_left =
            || deadline.map(|deadline| deadline.saturating_duration_since(Instant::now()));
        let mut losses = 0;
        while losses < MAX_LOSSES {
            // Half of the time is kept for running without a daemon.
            let limit = time_left().map_or(Duration::MAX, |left| left / 2);
            let Ok(Some(connection)) =
                tokio::time::timeout(limit, self.connect(&request.action)).await
            else {
                break;
            };
            request.caller.timeout = time_left();
            let loss = match forward(&connection, &request, sender).await {
                Ending::Finished => return,
                Ending::Declined => break,
                Ending::Lost(loss) => loss,
            };
            losses = if loss.job.is_some() { 0 } else { losses + 1 };
            request.action = match after_loss(request.action, loss.job) {
                Ok(action) => action,
                Err(error) => {
                    let _ = sender.send(Event::Failed(error)).await;
                    return;
                }
            };
            if loss.gave_data {
                let _ = sender.send(Event::Restart).await;
            }
        }
        request.caller.timeout = time_left();
        let mut events = self.local().submit(request);
        while let Some(event) = events.next().await {
            let _ = sender.send(event).await;
        }
    }

    /// The daemon that is to run `action`. `None` leaves it to this process.
    async fn connect(&self, action: &Action) -> Option<Connection> {
        match discover::find(&self.setup).await {
            Found::Daemon(connection) => Some(connection),
            Found::Unusable => None,
            Found::Absent | Found::Stopping if outlives_caller(action) => {
                self.launch_is_due.store(false, Relaxed);
                discover::start(&self.setup).await
            }
            Found::Absent => {
                self.launch_is_due.store(true, Relaxed);
                None
            }
            // Its jobs and logins need a successor, however long this read takes.
            Found::Stopping => {
                let _ = launch(&self.setup);
                None
            }
        }
    }
}

/// Whether the work goes on after its caller, so that it is worth waiting for a daemon.
fn outlives_caller(action: &Action) -> bool {
    match action {
        Action::Call(call) => call.writes() || call.options.detach || call.options.batch.is_some(),
        Action::Auth(..) | Action::Job(_) | Action::Plan(_) => true,
        Action::Fetch(_) | Action::Audit(_) | Action::Probe(_) => false,
    }
}

impl Link for Dispatcher {
    fn daemon_status(&self) -> BoxFuture<'_, DaemonStatus> {
        Box::pin(discover::status(&self.0.setup))
    }

    fn stop_daemon(&self) -> BoxFuture<'_, Result<bool>> {
        self.0.launch_is_due.store(false, Relaxed);
        Box::pin(discover::stop(&self.0.setup))
    }

    fn close(&self) -> BoxFuture<'_, ()> {
        Box::pin(async {
            if self.0.launch_is_due.swap(false, Relaxed) {
                discover::launch_if_absent(&self.0.setup).await;
            }
            if let Some(engine) = self.0.local.get() {
                engine.close().await;
            }
        })
    }
}
