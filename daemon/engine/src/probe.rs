//! Asking a service, with no credentials, only whether it is there and what time it thinks it is.

use jiff::Timestamp;
use yuan_shared::Result;
use yuan_shared::report::{Probe, Report};
use yuan_shared::service::Service;

use crate::http::exchange::exchange;
use crate::request::prepared::Prepared;
use crate::run::Run;
use crate::sink::Outcome;

pub async fn perform(run: &Run, service: &Service) -> Result<Outcome> {
    let request = Prepared {
        method: http::Method::HEAD,
        ..Prepared::read(service, service.base_url.clone())?
    };
    let response = exchange(run, service, None, &request, false).await?;
    let theirs = response
        .date()
        .and_then(|date| Timestamp::try_from(date).ok());
    Ok(Outcome::report(Report::Probe(Probe {
        status: response.status.as_u16(),
        clock_ahead_seconds: theirs.map(|theirs| Timestamp::now().duration_since(theirs).as_secs()),
    })))
}
