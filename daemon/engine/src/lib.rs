//! Runs a call: check ▸ gate ▸ credentials ▸ HTTP ▸ pages.
//!
//! The engine knows no terminal, no argv and no environment. All it learns of a caller is in the request.

mod auth;
mod call;
mod fetch;
mod gate;
mod http;
mod jobs;
mod lookup;
mod paging;
mod poll;
mod probe;
mod reply;
mod request;
mod run;
mod store;
mod write;

use std::sync::Arc;

use futures_util::StreamExt;
use tokio::sync::mpsc;
use tokio_stream::wrappers::ReceiverStream;
use tokio_util::sync::CancellationToken;
use tokio_util::task::TaskTracker;
use yuan_shared::backend::{Action, Backend, Events, Keychain, Request};
use yuan_shared::event::{Event, Meta};
use yuan_shared::{Home, Result};

pub use crate::http::network::Internet;
pub use crate::http::transport::{Content, Fault, Pieces, Transport, pieces};
use crate::run::Run;

/// Events that may wait for a slow reader before the work itself waits.
const EVENT_BACKLOG: usize = 16;

/// The kind of process that an engine lives in.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Host {
    /// It outlives its callers, so it keeps a cache and works in the background.
    Daemon,
    /// It ends with its one command.
    Client,
}

#[derive(Clone)]
pub struct Engine(Arc<Core>);

struct Core {
    home: Home,
    host: Host,
    transport: Box<dyn Transport>,
    vault: auth::Vault,
    store: store::Store,
    throttles: http::throttle::Throttles,
    cache: Option<http::cache::Cache>,
    /// Work that goes on without its caller: writes, refreshes, logins and jobs.
    background: TaskTracker,
    closing: CancellationToken,
    job_slots: tokio::sync::Semaphore,
}

impl Engine {
    /// `keychain` is the one that this process can reach.
    pub fn new(home: Home, host: Host, keychain: Keychain, transport: Box<dyn Transport>) -> Self {
        Self(Arc::new(Core {
            vault: auth::Vault::new(home.clone(), keychain),
            store: store::Store::new(home.clone(), host),
            throttles: http::throttle::Throttles::default(),
            cache: (host == Host::Daemon).then(http::cache::Cache::new),
            background: TaskTracker::new(),
            closing: CancellationToken::new(),
            job_slots: tokio::sync::Semaphore::new(jobs::MOST_AT_ONCE),
            home,
            host,
            transport,
        }))
    }

    /// Takes up the pending logins and unfinished jobs that are on disk.
    pub async fn resume(&self) {
        auth::watch_pending(&self.0);
        jobs::resume_all(&self.0).await;
    }

    /// How many writes, logins and jobs are under way.
    pub fn active(&self) -> usize {
        self.0.background.len()
    }

    /// Lets writes and refreshes finish, and stops jobs and logins where another process can take them up.
    pub async fn close(&self) {
        self.0.closing.cancel();
        self.0.background.close();
        self.0.background.wait().await;
    }
}

impl Backend for Engine {
    fn submit(&self, request: Request) -> Events {
        let (sender, receiver) = mpsc::channel(EVENT_BACKLOG);
        let run = Run::new(
            self.0.clone(),
            request.caller,
            request.attachments,
            sender.clone(),
        );
        tokio::spawn(async move {
            tokio::select! {
                result = run.bounded(perform(&run, request.action)) => {
                    run.emit(result.map_or_else(Event::Failed, |meta| Event::Done(meta.into()))).await;
                }
                () = sender.closed() => {}
            }
        });
        ReceiverStream::new(receiver).boxed()
    }
}

async fn perform(run: &Run, action: Action) -> Result<Meta> {
    match action {
        Action::Call(call) if jobs::is_job(&call) => Box::pin(jobs::start(run, *call)).await,
        Action::Call(call) => Box::pin(call::perform(run, *call)).await,
        Action::Fetch(fetch) => Box::pin(fetch::perform(run, *fetch)).await,
        Action::Auth(account, action) => Box::pin(auth::perform(run, *account, action)).await,
        Action::Job(action) => Box::pin(jobs::perform(run, action)).await,
        Action::Probe(service) => Box::pin(probe::perform(run, &service)).await,
        Action::Audit(filter) => Box::pin(store::audit::list(run, filter)).await,
    }
}
