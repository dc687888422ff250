//! Where a secret may travel.

use url::{Host, Url};
use yuan_shared::service::Service;
use yuan_shared::{Error, Result, Subtype, msg};

fn is_loopback(url: &Url) -> bool {
    match url.host() {
        Some(Host::Ipv4(address)) => address.is_loopback(),
        Some(Host::Ipv6(address)) => address.is_loopback(),
        Some(Host::Domain(name)) => {
            name == "localhost" || url.origin().ascii_serialization() == yuan_shared::DEMO_ORIGIN
        }
        None => false,
    }
}

/// Refuses to carry a secret where others could read it.
pub fn require_private(service: &Service, url: &Url) -> Result<()> {
    if url.scheme() == "https" || is_loopback(url) || service.insecure_http {
        return Ok(());
    }
    let message = msg!(
        "auth.insecure_http",
        origin = url.origin().ascii_serialization()
    );
    Err(Error::new(Subtype::InsecureHttp, message).suggest(["service", "get", &service.name]))
}
