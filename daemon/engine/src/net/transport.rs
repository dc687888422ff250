//! The seam between the engine and whatever carries its HTTP.

use bytes::Bytes;
use futures_util::future::BoxFuture;
use futures_util::stream::{BoxStream, Stream};
use sync_wrapper::SyncStream;
use yuan_shared::Error;
use yuan_shared::backend::Network;

pub type Pieces = SyncStream<BoxStream<'static, std::io::Result<Bytes>>>;

pub fn pieces(stream: impl Stream<Item = std::io::Result<Bytes>> + Send + 'static) -> Pieces {
    SyncStream::new(Box::pin(stream))
}

pub enum Content {
    Whole(Bytes),
    /// Its length is in the request's headers.
    Streamed(Pieces),
}

/// A request that got no reply.
pub enum Fault {
    /// The service certainly did not act on it.
    NotSent(Error),
    /// The service may have received it.
    Unanswered(Error),
}

impl From<Fault> for Error {
    fn from(fault: Fault) -> Self {
        let (Fault::NotSent(error) | Fault::Unanswered(error)) = fault;
        error
    }
}

pub trait Transport: Send + Sync {
    /// Sends one request, once, and follows no redirect.
    fn send<'a>(
        &'a self,
        network: &'a Network,
        request: http::Request<Content>,
    ) -> BoxFuture<'a, Result<http::Response<Pieces>, Fault>>;
}
