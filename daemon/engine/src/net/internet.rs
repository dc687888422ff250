//! The transport that reaches real servers, with warm connections for each caller's proxy and roots.

use std::error::Error as _;
use std::io;
use std::sync::Mutex;
use std::time::{Duration, Instant, SystemTime};

use futures_util::TryStreamExt;
use futures_util::future::BoxFuture;
use http::Uri;
use hyper_util::client::proxy::matcher::Matcher;
use reqwest::{Certificate, Client, NoProxy, Proxy};
use yuan_shared::backend::Network;
use yuan_shared::{Error, Result, Secret, Subtype, locked, msg};

use super::transport::{Content, Fault, Pieces, Transport, pieces};

const MOST_POOLS: usize = 16;
const LOOPBACK: &str = "localhost,127.0.0.0/8,::1";
/// Longer than an agent thinks between two calls.
const IDLE_CONNECTION: Duration = Duration::from_secs(15 * 60);
const CONNECT_TIMEOUT: Duration = Duration::from_secs(10);
const PROBE_EVERY: Duration = Duration::from_secs(20);
const PROBE_TIMEOUT: Duration = Duration::from_secs(10);
const STREAM_WINDOW: u32 = 8 << 20;
const CONNECTION_WINDOW: u32 = 32 << 20;

#[derive(Default)]
pub struct Internet {
    /// The most recently used is last.
    pools: Mutex<Vec<Pool>>,
}

struct Pool {
    network: Network,
    tls: bool,
    client: Client,
    made_at: Instant,
    made_at_wall_time: SystemTime,
}

impl Pool {
    /// The monotonic clock stops while a machine sleeps, and connections rarely survive that.
    fn has_slept(&self) -> bool {
        self.made_at_wall_time
            .elapsed()
            .is_ok_and(|wall| wall > self.made_at.elapsed() + PROBE_EVERY)
    }
}

impl Internet {
    fn client(&self, network: &Network, tls: bool) -> Result<Client> {
        let mut pools = locked(&self.pools);
        pools.retain(|pool| !pool.has_slept());
        let pool = match pools
            .iter()
            .position(|pool| pool.tls == tls && pool.network == *network)
        {
            Some(place) => pools.remove(place),
            None => Pool {
                network: network.clone(),
                tls,
                client: build_client(network, tls)?,
                made_at: Instant::now(),
                made_at_wall_time: SystemTime::now(),
            },
        };
        if pools.len() == MOST_POOLS {
            pools.remove(0);
        }
        let client = pool.client.clone();
        pools.push(pool);
        Ok(client)
    }
}

fn build_client(network: &Network, tls: bool) -> Result<Client> {
    let invalid = |name: &str, cause: reqwest::Error| {
        Error::new(
            Subtype::InvalidSetting,
            msg!("setting.invalid", name = name, cause = root_cause(&cause)),
        )
    };
    // It is an error only to install a provider twice.
    #[expect(
        deprecated,
        reason = "ring starts faster, and cross-compiles with a C compiler alone"
    )]
    let _ = rustls::crypto::ring::default_provider().install_default();
    let mut builder = Client::builder()
        .no_proxy()
        .redirect(reqwest::redirect::Policy::none())
        .connect_timeout(CONNECT_TIMEOUT)
        .pool_idle_timeout(IDLE_CONNECTION)
        .tcp_keepalive(PROBE_EVERY)
        .http2_keep_alive_interval(PROBE_EVERY)
        .http2_keep_alive_timeout(PROBE_TIMEOUT)
        .http2_initial_stream_window_size(STREAM_WINDOW)
        .http2_initial_connection_window_size(CONNECTION_WINDOW);
    #[cfg(target_os = "linux")]
    {
        builder = builder.tcp_user_timeout(PROBE_TIMEOUT);
    }
    let variable = if tls { "HTTPS_PROXY" } else { "HTTP_PROXY" };
    let proxy = proxy_of(network, tls);
    if let Some(proxy) = proxy {
        let direct = NoProxy::from_string(&direct_hosts(network));
        builder = builder.proxy(
            Proxy::all(proxy.expose())
                .map_err(|cause| invalid(variable, cause))?
                .no_proxy(direct),
        );
    }
    if let Some(pem) = &network.roots {
        let roots = Certificate::from_pem_bundle(pem.as_bytes())
            .map_err(|cause| invalid("SSL_CERT_FILE", cause))?;
        builder = builder.tls_certs_only(roots);
    } else if !tls && !proxy.is_some_and(|proxy| proxy.expose().starts_with("https:")) {
        // Loading the system's roots takes longer than a whole call on loopback.
        builder = builder.tls_certs_only([]);
    }
    builder
        .build()
        .map_err(|cause| invalid("SSL_CERT_FILE", cause))
}

fn proxy_of(network: &Network, tls: bool) -> Option<&Secret> {
    if tls {
        network.https_proxy.as_ref()
    } else {
        network.http_proxy.as_ref()
    }
}

fn direct_hosts(network: &Network) -> String {
    format!("{LOOPBACK},{}", network.no_proxy)
}

fn uses_tls(uri: &Uri) -> bool {
    uri.scheme_str() == Some("https")
}

/// The host and port of the proxy that requests to `uri` go through.
fn proxy_for(network: &Network, uri: &Uri) -> Option<String> {
    let proxy = proxy_of(network, uses_tls(uri))?.expose();
    let matcher = Matcher::builder()
        .all(proxy)
        .no(direct_hosts(network))
        .build_lossy();
    Some(matcher.intercept(uri)?.uri().authority()?.to_string())
}

impl Transport for Internet {
    fn send<'a>(
        &'a self,
        network: &'a Network,
        request: http::Request<Content>,
    ) -> BoxFuture<'a, Result<http::Response<Pieces>, Fault>> {
        Box::pin(async move {
            let uri = request.uri().clone();
            let client = self
                .client(network, uses_tls(&uri))
                .map_err(Fault::NotSent)?;
            let request = request.map(|content| match content {
                Content::Whole(bytes) => reqwest::Body::from(bytes),
                Content::Streamed(pieces) => reqwest::Body::wrap_stream(pieces),
            });
            let request = request
                .try_into()
                .map_err(|cause| Fault::NotSent(Error::bug(root_cause(&cause))))?;
            let mut reply = client
                .execute(request)
                .await
                .map_err(|cause| fault(network, &uri, &cause))?;
            let mut response = http::Response::new(());
            *response.status_mut() = reply.status();
            *response.headers_mut() = std::mem::take(reply.headers_mut());
            Ok(response.map(|()| {
                pieces(
                    reply
                        .bytes_stream()
                        .map_err(|cause| io::Error::other(root_cause(&cause))),
                )
            }))
        })
    }
}

fn fault(network: &Network, uri: &Uri, error: &reqwest::Error) -> Fault {
    let host = uri.authority().map(ToString::to_string).unwrap_or_default();
    let cause = root_cause(error);
    if !error.is_connect() {
        let message = msg!("network.interrupted", host = host, cause = cause);
        return Fault::Unanswered(Error::new(Subtype::Interrupted, message).retryable());
    }
    if is_tls(error.source()) {
        return Fault::NotSent(Error::new(
            Subtype::Tls,
            msg!("network.tls", host = host, cause = cause),
        ));
    }
    let message = match proxy_for(network, uri) {
        Some(proxy) => msg!(
            "network.proxy_unreachable",
            host = host,
            proxy = proxy,
            cause = cause
        ),
        None => msg!("network.unreachable", host = host, cause = cause),
    };
    Fault::NotSent(Error::new(Subtype::Unreachable, message).retryable())
}

fn is_tls(error: Option<&(dyn std::error::Error + 'static)>) -> bool {
    error.is_some_and(|error| match error.downcast_ref::<io::Error>() {
        // An `io::Error` does not list the error it wraps as its source.
        Some(wrapper) => is_tls(wrapper.get_ref().map(|inner| inner as _)),
        None => error.is::<rustls::Error>() || is_tls(error.source()),
    })
}

/// The innermost cause. Unlike the outer ones it never quotes the URL, which may hold a token.
fn root_cause(error: &reqwest::Error) -> String {
    std::iter::successors(error.source(), |cause| (*cause).source())
        .last()
        .map(ToString::to_string)
        .unwrap_or_default()
}
