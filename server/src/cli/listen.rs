//! `server run`.

use std::io;
use std::net::{SocketAddr, TcpListener};
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use axum_server::Handle;
use axum_server::accept::NoDelayAcceptor;
use axum_server::tls_rustls::{RustlsAcceptor, RustlsConfig};
use clap::ArgMatches;
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, PrivateKeyDer};
use serde_json::{Value, json};
use url::Url;
use yuan_shared::{Error, Result, Subtype, msg};

use super::{open, value};
use crate::app::{App, Audience, Settings};

/// How long requests in flight get to finish at shutdown.
const GRACE: Duration = Duration::from_secs(10);

pub fn run(matches: &ArgMatches, announce: &dyn Fn(Value)) -> Result<()> {
    let address: SocketAddr = value(matches, "listen")?;
    let tls = matches
        .get_one::<PathBuf>("tls-cert")
        .zip(matches.get_one("tls-key"))
        .map(|(chain, key)| tls(chain, key))
        .transpose()?;
    let settings = settings(matches, tls.is_some())?;
    if !(address.ip().is_loopback() || tls.is_some() || settings.behind_proxy) {
        return Err(Error::new(
            Subtype::InsecureHttp,
            msg!("server.needs_tls", address = address),
        )
        .hint(msg!("server.needs_tls_hint")));
    }
    let app = App::new(open(matches)?, settings)?;
    // Whoever calls may have a log of its own.
    let _ = tracing_subscriber::fmt()
        .json()
        .flatten_event(true)
        .with_writer(io::stderr)
        .try_init();
    let serve = async {
        let stop = stop_signal()?;
        let listener = TcpListener::bind(address)?;
        listener.set_nonblocking(true)?;
        let bound = listener.local_addr()?;
        let handle = Handle::new();
        let server = axum_server::from_tcp(listener)?.handle(handle.clone());
        tokio::spawn(async move {
            stop.await;
            handle.graceful_shutdown(Some(GRACE));
        });
        let service = app
            .router()
            .into_make_service_with_connect_info::<SocketAddr>();
        let direct = format!("{}://{bound}", if tls.is_some() { "https" } else { "http" });
        announce(
            json!({"url": app.settings.public_origin.as_ref().unwrap_or(&direct), "listen": bound, "pid": std::process::id()}),
        );
        match tls {
            Some(tls) => {
                server
                    .acceptor(RustlsAcceptor::new(tls).acceptor(NoDelayAcceptor))
                    .serve(service)
                    .await
            }
            None => server.acceptor(NoDelayAcceptor).serve(service).await,
        }
    };
    let served = tokio::runtime::Runtime::new().and_then(|runtime| runtime.block_on(serve));
    served.map_err(|cause| {
        Error::new(
            Subtype::InvalidValue,
            msg!("server.cannot_listen", address = address, cause = cause),
        )
    })
}

fn settings(matches: &ArgMatches, has_tls: bool) -> Result<Settings> {
    let public_origin = matches
        .get_one::<String>("public-url")
        .map(|text| origin(text))
        .transpose()?;
    Ok(Settings {
        audience: Audience::Team,
        https: public_origin
            .as_ref()
            .map_or(has_tls, |origin| origin.starts_with("https:")),
        public_origin,
        behind_proxy: matches.get_flag("behind-proxy"),
        access_token_seconds: value(matches, "access-token-seconds")?,
        refresh_token_seconds: value(matches, "refresh-token-seconds")?,
        device_code_seconds: value(matches, "device-code-seconds")?,
        poll_seconds: value(matches, "poll-seconds")?,
        rate_limit: value(matches, "rate-limit")?,
        login_rate_limit: value(matches, "login-rate-limit")?,
    })
}

fn origin(text: &str) -> Result<String> {
    let url = Url::parse(text)
        .ok()
        .filter(|url| matches!(url.scheme(), "http" | "https"));
    let origin = url
        .map(|url| (url.origin().ascii_serialization(), url))
        .filter(|(origin, url)| url.as_str() == format!("{origin}/"));
    origin
        .map(|(origin, _)| origin)
        .ok_or_else(|| Error::new(Subtype::InvalidValue, msg!("server.bad_public_url")))
}

fn tls(chain: &PathBuf, key: &PathBuf) -> Result<RustlsConfig> {
    let unusable = |path: &PathBuf, cause: &dyn std::fmt::Display| {
        Error::new(
            Subtype::InvalidFile,
            msg!("server.unreadable", path = path.display(), cause = cause),
        )
    };
    let certificates: Vec<_> = CertificateDer::pem_file_iter(chain)
        .and_then(Iterator::collect)
        .map_err(|cause| unusable(chain, &cause))?;
    if certificates.is_empty() {
        return Err(unusable(
            chain,
            &rustls::pki_types::pem::Error::NoItemsFound,
        ));
    }
    let private_key = PrivateKeyDer::from_pem_file(key).map_err(|cause| unusable(key, &cause))?;
    #[allow(
        deprecated,
        reason = "ring has no post-quantum key exchange, but needs no more than a C compiler"
    )]
    let builder = rustls::ServerConfig::builder_with_provider(Arc::new(
        rustls::crypto::ring::default_provider(),
    ));
    let builder = builder
        .with_safe_default_protocol_versions()
        .map_err(Error::bug)?
        .with_no_client_auth();
    let mut config = builder
        .with_single_cert(certificates, private_key)
        .map_err(|cause| unusable(chain, &cause))?;
    config.alpn_protocols = vec![b"h2".to_vec(), b"http/1.1".to_vec()];
    Ok(RustlsConfig::from_config(Arc::new(config)))
}

/// The handlers are in place when this returns, so a signal sent right after the announcement is not lost.
#[cfg(unix)]
fn stop_signal() -> io::Result<impl Future<Output = ()>> {
    use tokio::signal::unix::{SignalKind, signal};
    let (mut interrupt, mut terminate) = (
        signal(SignalKind::interrupt())?,
        signal(SignalKind::terminate())?,
    );
    Ok(async move {
        tokio::select! {
            _ = interrupt.recv() => {}
            _ = terminate.recv() => {}
        }
    })
}

#[cfg(windows)]
fn stop_signal() -> io::Result<impl Future<Output = ()>> {
    let mut interrupt = tokio::signal::windows::ctrl_c()?;
    Ok(async move {
        interrupt.recv().await;
    })
}
