//! One connection to a daemon.

use std::io;
use std::time::Duration;

use hyper::client::conn::http2;
use hyper_util::rt::{TokioExecutor, TokioIo};
use tonic::Streaming;
use tonic::body::Body;
use yuan_proto::control_client::ControlClient;
use yuan_proto::work_client::WorkClient;
use yuan_proto::{EventPiece, Greeting, Identity, StopRequest};
use yuan_shared::Home;
use yuan_shared::backend::Request;
use yuan_shared::event::Event;

use crate::platform;

pub const HANDSHAKE: Duration = Duration::from_secs(2);
/// After this long without an event, the daemon is asked whether it is still there.
const SILENCE: Duration = Duration::from_secs(2);
/// A busy machine must not make a living daemon look dead in the middle of a write.
const REPLY_WHEN_BUSY: Duration = Duration::from_secs(8);
pub const WINDOW_BYTES: u32 = 2 << 20;
pub const FRAME_BYTES: u32 = 1 << 20;

pub struct Connection {
    sender: http2::SendRequest<Body>,
    pub identity: Identity,
}

impl Connection {
    pub async fn open(home: &Home) -> io::Result<Self> {
        let handshake = async {
            let stream = TokioIo::new(platform::connect(home).await?);
            let mut builder = http2::Builder::new(TokioExecutor::new());
            builder
                .initial_stream_window_size(WINDOW_BYTES)
                .initial_connection_window_size(2 * WINDOW_BYTES)
                .max_frame_size(FRAME_BYTES);
            let (sender, driver) = builder
                .handshake(stream)
                .await
                .map_err(|_| io::ErrorKind::ConnectionReset)?;
            tokio::spawn(driver);
            let unknown = Self {
                sender,
                identity: Identity::default(),
            };
            Ok(Self {
                identity: unknown
                    .hello()
                    .await
                    .ok_or(io::ErrorKind::ConnectionReset)?,
                ..unknown
            })
        };
        tokio::time::timeout(HANDSHAKE, handshake)
            .await
            .unwrap_or_else(|_| Err(io::ErrorKind::TimedOut.into()))
    }

    fn channel(&self) -> Channel {
        Channel(self.sender.clone())
    }

    async fn hello(&self) -> Option<Identity> {
        ControlClient::with_origin(self.channel(), origin())
            .hello(Greeting {})
            .await
            .ok()
            .map(tonic::Response::into_inner)
    }

    /// Whether the daemon agreed.
    pub async fn stop(&self, reason: &str, only_if_idle: bool) -> bool {
        let mut control = ControlClient::with_origin(self.channel(), origin());
        let asking = control.stop(StopRequest {
            reason: reason.into(),
            only_if_idle,
        });
        self.while_alive(asking)
            .await
            .is_some_and(|reply| reply.is_ok_and(|reply| reply.get_ref().stopping))
    }

    /// `None` where the daemon went away, perhaps after it began the work.
    pub async fn submit(&self, request: &Request) -> Option<Streaming<EventPiece>> {
        let pieces = tokio_stream::iter(yuan_proto::request_pieces(request).ok()?);
        let mut work = WorkClient::with_origin(self.channel(), origin());
        self.while_alive(work.submit(pieces))
            .await?
            .ok()
            .map(tonic::Response::into_inner)
    }

    pub async fn next(&self, pieces: &mut Streaming<EventPiece>) -> Option<Event> {
        self.while_alive(yuan_proto::read_event(pieces)).await?
    }

    /// HTTP/2's own pings would also time out while this process waits on a slow reader of its output.
    async fn while_alive<T>(&self, work: impl Future<Output = T>) -> Option<T> {
        let watch = async {
            loop {
                tokio::time::sleep(SILENCE).await;
                if tokio::time::timeout(REPLY_WHEN_BUSY, self.hello())
                    .await
                    .is_err()
                {
                    return;
                }
            }
        };
        tokio::select! {
            biased;
            result = work => Some(result),
            () = watch => None,
        }
    }
}

fn origin() -> http::Uri {
    http::Uri::from_static("http://daemon")
}

/// tonic's own channel adds a buffer task and reconnection, and a request must never be sent twice.
struct Channel(http2::SendRequest<Body>);

impl tower::Service<http::Request<Body>> for Channel {
    type Response = http::Response<hyper::body::Incoming>;
    type Error = hyper::Error;
    type Future = futures_util::future::BoxFuture<'static, hyper::Result<Self::Response>>;

    fn poll_ready(
        &mut self,
        context: &mut std::task::Context<'_>,
    ) -> std::task::Poll<hyper::Result<()>> {
        self.0.poll_ready(context)
    }

    fn call(&mut self, request: http::Request<Body>) -> Self::Future {
        Box::pin(self.0.send_request(request))
    }
}
