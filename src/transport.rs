//! The engine's HTTP: the embedded asset service in memory, and the network for everything else.

use axum::body::Body;
use futures_util::TryStreamExt;
use futures_util::future::BoxFuture;
use tokio::sync::OnceCell;
use tower::ServiceExt;
use yuan_engine::{Content, Fault, Internet, Pieces, Transport, pieces};
use yuan_server::Demo;
use yuan_shared::backend::Network;
use yuan_shared::{DEMO_ORIGIN, Error, Home, Result, Subtype, msg};

struct Switch {
    internet: Internet,
    home: Home,
    /// With whether what is written to it is kept.
    demo: OnceCell<(axum::Router, bool)>,
}

pub fn new(home: &Home) -> Box<dyn Transport> {
    Box::new(Switch {
        internet: Internet::default(),
        home: home.clone(),
        demo: OnceCell::new(),
    })
}

impl Switch {
    async fn demo(&self, request: http::Request<Content>) -> Result<http::Response<Pieces>> {
        let home = self.home.clone();
        let open = move || match home.demo().and_then(|folder| Demo::open(Some(&folder))) {
            // Reading needs no state folder.
            Err(error) if error.subtype == Subtype::StateUnavailable => {
                Demo::open(None).map(|demo| (demo.router(), false))
            }
            opened => opened.map(|demo| (demo.router(), true)),
        };
        let (router, is_kept) = self
            .demo
            .get_or_try_init(|| async {
                tokio::task::spawn_blocking(open)
                    .await
                    .map_err(Error::bug)?
            })
            .await?;
        if !is_kept && !request.method().is_safe() {
            return Err(Error::new(
                Subtype::StateUnavailable,
                msg!("state.demo_read_only"),
            ));
        }
        let request = request.map(|content| match content {
            Content::Whole(bytes) => Body::from(bytes),
            Content::Streamed(pieces) => Body::from_stream(pieces),
        });
        let Ok(response) = router.clone().oneshot(request).await;
        Ok(response.map(|body| pieces(body.into_data_stream().map_err(std::io::Error::other))))
    }
}

impl Transport for Switch {
    fn send<'a>(
        &'a self,
        network: &'a Network,
        request: http::Request<Content>,
    ) -> BoxFuture<'a, Result<http::Response<Pieces>, Fault>> {
        if request
            .uri()
            .authority()
            .map(|authority| authority.as_str())
            == DEMO_ORIGIN.strip_prefix("http://")
        {
            return Box::pin(async { self.demo(request).await.map_err(Fault::NotSent) });
        }
        self.internet.send(network, request)
    }
}
