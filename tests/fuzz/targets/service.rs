//! A service in memory, so that no target opens a socket.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex};

use bytes::Bytes;
use futures_util::future::{BoxFuture, ready};
use futures_util::{FutureExt, stream};
use http::{Request, Response};
use yuan_engine::{Content, Engine, Fault, Host, Pieces, Transport, pieces};
use yuan_shared::Home;
use yuan_shared::backend::{Keychain, Network};

pub const ORIGIN: &str = "http://127.0.0.1:9";
pub const BASE: &str = "http://127.0.0.1:9/v1";

/// Gives its replies in turn, and then 404.
#[derive(Clone, Default)]
pub struct Scripted {
    pub replies: Arc<Mutex<VecDeque<Response<Bytes>>>>,
    requests: Arc<Mutex<Vec<Request<Content>>>>,
}

impl Scripted {
    pub fn engine(&self, home: Home) -> Engine {
        Engine::new(home, Host::Client, Keychain::None, Box::new(self.clone()))
    }

    pub fn take_requests(&self) -> Vec<Request<Content>> {
        std::mem::take(&mut self.requests.lock().unwrap())
    }
}

impl Transport for Scripted {
    fn send<'a>(
        &'a self,
        _: &'a Network,
        request: Request<Content>,
    ) -> BoxFuture<'a, Result<Response<Pieces>, Fault>> {
        assert!(
            request.uri().to_string().starts_with(&format!("{ORIGIN}/")),
            "{}",
            request.uri()
        );
        self.requests.lock().unwrap().push(request);
        let reply = self.replies.lock().unwrap().pop_front();
        let reply =
            reply.unwrap_or_else(|| Response::builder().status(404).body(Bytes::new()).unwrap());
        ready(Ok(reply.map(|body| pieces(stream::iter([Ok(body)]))))).boxed()
    }
}
