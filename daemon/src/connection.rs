//! One connection to a daemon, which notices when the daemon stops answering.
//!
//! The futures of gRPC calls are boxed. They are large, and each caller that held one would copy it to fresh pages.

use std::io::{self, ErrorKind};
use std::time::Duration;

use tokio::time::{sleep, timeout};
use yuan_proto::{Client, Identity, Replies, Stop};
use yuan_shared::Home;
use yuan_shared::backend::Request;
use yuan_shared::event::Event;

use crate::platform;

pub const HANDSHAKE_TIMEOUT: Duration = Duration::from_secs(2);
/// After this long without an event, the daemon is asked whether it is still there.
const PING_INTERVAL: Duration = Duration::from_secs(2);
/// It is long, so that a busy machine does not make a living daemon look dead in the middle of a write.
const PING_TIMEOUT: Duration = Duration::from_secs(8);

pub struct Connection {
    client: Client,
    pub identity: Identity,
}

impl Connection {
    pub async fn open(home: &Home) -> io::Result<Self> {
        let handshake = async {
            let socket = platform::connect(home).await?;
            let client = Client::open(socket)
                .await
                .ok_or(ErrorKind::ConnectionReset)?;
            let identity = client.hello().await.ok_or(ErrorKind::ConnectionReset)?;
            Ok(Self { client, identity })
        };
        timeout(HANDSHAKE_TIMEOUT, Box::pin(handshake))
            .await
            .unwrap_or_else(|_| Err(ErrorKind::TimedOut.into()))
    }

    /// Whether the daemon agreed.
    pub async fn stop(&self, reason: &str) -> bool {
        self.ask_to_stop(Stop {
            reason: reason.into(),
            only_if_idle: false,
        })
        .await
    }

    /// Whether the daemon was idle, and agreed.
    pub async fn stop_if_idle(&self, reason: &str) -> bool {
        self.ask_to_stop(Stop {
            reason: reason.into(),
            only_if_idle: true,
        })
        .await
    }

    async fn ask_to_stop(&self, stop: Stop) -> bool {
        self.while_alive(Box::pin(self.client.stop(&stop))).await == Some(true)
    }

    /// `None` where the daemon went away, perhaps after it began the work.
    pub async fn submit(&self, request: &Request) -> Option<Replies> {
        self.while_alive(Box::pin(self.client.submit(request)))
            .await
    }

    /// `None` where the daemon went away.
    pub async fn next_event(&self, replies: &mut Replies) -> Option<Event> {
        self.while_alive(replies.next_event()).await
    }

    /// HTTP/2's own pings would also time out while this process waits on a slow reader of its output.
    async fn while_alive<T>(&self, work: impl Future<Output = Option<T>>) -> Option<T> {
        let falls_silent = async {
            loop {
                sleep(PING_INTERVAL).await;
                if timeout(PING_TIMEOUT, Box::pin(self.client.hello()))
                    .await
                    .is_err()
                {
                    return;
                }
            }
        };
        tokio::select! {
            biased;
            result = work => result,
            () = falls_silent => None,
        }
    }
}
