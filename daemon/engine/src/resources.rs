//! What all the requests of one process share.

use std::sync::Arc;

use tokio_util::sync::CancellationToken;
use tokio_util::task::TaskTracker;
use yuan_shared::Home;
use yuan_shared::backend::Keychain;

use crate::clock::Clock;
use crate::host::Host;
use crate::net::cache::Cache;
use crate::net::throttle::Throttles;
use crate::net::transport::Transport;
use crate::queue::JobQueue;
use crate::store::database::Store;
use crate::vault::Vault;

pub struct Resources {
    pub home: Home,
    pub host: Host,
    pub clock: Arc<dyn Clock>,
    pub transport: Box<dyn Transport>,
    pub vault: Vault,
    pub store: Store,
    pub throttles: Throttles,
    pub cache: Option<Cache>,
    pub queue: JobQueue,
    /// Work that goes on without its caller: writes, refreshes, logins and jobs.
    pub background: TaskTracker,
    pub closing: CancellationToken,
}

impl Resources {
    pub fn new(
        home: Home,
        host: Host,
        keychain: Keychain,
        transport: Box<dyn Transport>,
        clock: Arc<dyn Clock>,
    ) -> Self {
        Self {
            vault: Vault::new(home.clone(), keychain),
            store: Store::new(home.clone(), host, clock.clone()),
            throttles: Throttles::default(),
            cache: (host == Host::Daemon).then(Cache::new),
            queue: JobQueue::default(),
            background: TaskTracker::new(),
            closing: CancellationToken::new(),
            home,
            host,
            clock,
            transport,
        }
    }
}
