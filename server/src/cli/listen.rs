//! `server run`.

use std::io;
use std::net::{SocketAddr, TcpListener};
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use axum_server::Handle;
use axum_server::accept::NoDelayAcceptor;
use axum_server::tls_rustls::{RustlsAcceptor, RustlsConfig};
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, PrivateKeyDer};
use serde_json::{Value, json};
use url::Url;
use yuan_shared::{Error, Result, Subtype, msg};

use super::arguments::Run;
use super::files;
use crate::app::App;
use crate::router::router;
use crate::settings::{Audience, Settings};

/// How long requests in flight get to finish at shutdown.
const SHUTDOWN_TIMEOUT: Duration = Duration::from_secs(10);

pub fn run(database: &Path, arguments: &Run, announce: &dyn Fn(Value)) -> Result<()> {
    let address = arguments.listen;
    let tls = match (&arguments.tls_cert, &arguments.tls_key) {
        (Some(chain), Some(key)) => Some(tls_config(chain, key)?),
        _ => None,
    };
    let settings = settings(arguments)?;
    if !(address.ip().is_loopback() || tls.is_some() || settings.behind_proxy) {
        return Err(Error::new(
            Subtype::InsecureHttp,
            msg!("server.needs_tls", address = address),
        )
        .hint(msg!("server.needs_tls_hint")));
    }
    let app = App::new(files::open(database)?, settings)?;
    // This fails only if the calling program has set up a log already, which is then used.
    let _ = tracing_subscriber::fmt()
        .json()
        .flatten_event(true)
        .with_writer(io::stderr)
        .try_init();
    tokio::runtime::Runtime::new()
        .and_then(|runtime| runtime.block_on(serve(&app, address, tls, announce)))
        .map_err(|cause| {
            Error::new(
                Subtype::InvalidValue,
                msg!("server.cannot_listen", address = address, cause = cause),
            )
        })
}

async fn serve(
    app: &Arc<App>,
    address: SocketAddr,
    tls: Option<RustlsConfig>,
    announce: &dyn Fn(Value),
) -> io::Result<()> {
    let stop = stop_signal()?;
    let listener = TcpListener::bind(address)?;
    listener.set_nonblocking(true)?;
    let bound = listener.local_addr()?;
    let handle = Handle::new();
    let server = axum_server::from_tcp(listener)?.handle(handle.clone());
    tokio::spawn(async move {
        stop.await;
        handle.graceful_shutdown(Some(SHUTDOWN_TIMEOUT));
    });
    let service = router(app).into_make_service_with_connect_info::<SocketAddr>();
    let url = match &app.settings.public_origin {
        Some(origin) => origin.clone(),
        None if tls.is_some() => format!("https://{bound}"),
        None => format!("http://{bound}"),
    };
    announce(json!({"url": url, "listen": bound, "pid": std::process::id()}));
    match tls {
        Some(tls) => {
            let acceptor = RustlsAcceptor::new(tls).acceptor(NoDelayAcceptor);
            server.acceptor(acceptor).serve(service).await
        }
        None => server.acceptor(NoDelayAcceptor).serve(service).await,
    }
}

fn settings(arguments: &Run) -> Result<Settings> {
    let public_origin = arguments.public_url.as_deref().map(origin).transpose()?;
    Ok(Settings {
        audience: Audience::Team,
        https: match &public_origin {
            Some(origin) => origin.starts_with("https:"),
            None => arguments.tls_cert.is_some(),
        },
        public_origin,
        behind_proxy: arguments.behind_proxy,
        access_token_seconds: arguments.access_token_seconds,
        refresh_token_seconds: arguments.refresh_token_seconds,
        device_code_seconds: arguments.device_code_seconds,
        poll_seconds: arguments.poll_seconds,
        rate_limit: arguments.rate_limit,
        login_rate_limit: arguments.login_rate_limit,
    })
}

/// The URL must be an origin and nothing more.
fn origin(text: &str) -> Result<String> {
    if let Ok(url) = Url::parse(text)
        && matches!(url.scheme(), "http" | "https")
    {
        let origin = url.origin().ascii_serialization();
        if url.as_str() == format!("{origin}/") {
            return Ok(origin);
        }
    }
    Err(Error::new(
        Subtype::InvalidValue,
        msg!("server.bad_public_url"),
    ))
}

fn tls_config(chain: &Path, key: &Path) -> Result<RustlsConfig> {
    let unusable = |path: &Path, cause: &dyn std::fmt::Display| {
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
