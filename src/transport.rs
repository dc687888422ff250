//! The engine's HTTP: the embedded asset service in memory, and the network for everything else.

use axum::body::Body;
use futures_util::TryStreamExt;
use futures_util::future::BoxFuture;
use http::uri::Authority;
use tokio::sync::OnceCell;
use tower::ServiceExt;
use yuan_engine::{Content, Fault, Internet, Pieces, Transport, pieces};
use yuan_server::Demo;
use yuan_shared::backend::Network;
use yuan_shared::{DEMO_ORIGIN, Error, Home, Result, Subtype, msg};

struct Switch {
    internet: Internet,
    home: Home,
    demo: OnceCell<OpenDemo>,
}

struct OpenDemo {
    router: axum::Router,
    /// There is no state folder, so a write would be lost.
    is_read_only: bool,
}

pub fn new(home: &Home) -> Box<dyn Transport> {
    Box::new(Switch {
        internet: Internet::default(),
        home: home.clone(),
        demo: OnceCell::new(),
    })
}

fn open_demo(home: &Home) -> Result<OpenDemo> {
    let (demo, is_read_only) = match home.demo().and_then(|folder| Demo::open(Some(&folder))) {
        Err(error) if error.subtype == Subtype::StateUnavailable => (Demo::open(None)?, true),
        opened => (opened?, false),
    };
    Ok(OpenDemo {
        router: demo.router(),
        is_read_only,
    })
}

impl Switch {
    async fn demo(&self, request: http::Request<Content>) -> Result<http::Response<Pieces>> {
        let open = || async {
            let home = self.home.clone();
            let opening = tokio::task::spawn_blocking(move || open_demo(&home));
            opening.await.map_err(Error::bug)?
        };
        let demo = self.demo.get_or_try_init(open).await?;
        if demo.is_read_only && !request.method().is_safe() {
            return Err(Error::new(
                Subtype::StateUnavailable,
                msg!("state.demo_read_only"),
            ));
        }
        let request = request.map(|content| match content {
            Content::Whole(bytes) => Body::from(bytes),
            Content::Streamed(pieces) => Body::from_stream(pieces),
        });
        let Ok(response) = demo.router.clone().oneshot(request).await;
        Ok(response.map(|body| pieces(body.into_data_stream().map_err(std::io::Error::other))))
    }
}

impl Transport for Switch {
    fn send<'a>(
        &'a self,
        network: &'a Network,
        request: http::Request<Content>,
    ) -> BoxFuture<'a, Result<http::Response<Pieces>, Fault>> {
        let authority = request.uri().authority().map(Authority::as_str);
        if authority == DEMO_ORIGIN.strip_prefix("http://") {
            return Box::pin(async { self.demo(request).await.map_err(Fault::NotSent) });
        }
        self.internet.send(network, request)
    }
}
