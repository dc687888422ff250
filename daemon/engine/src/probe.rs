//! Asking a service, with no credentials, only whether it is there and what time it thinks it is.

use yuan_shared::Result;
use yuan_shared::event::Meta;
use yuan_shared::service::Service;

use crate::http::exchange;
use crate::request::Prepared;
use crate::run::Run;

pub(crate) async fn perform(run: &Run, service: &Service) -> Result<Meta> {
    let request = Prepared {
        method: http::Method::HEAD,
        ..Prepared::read(service, service.base_url.clone())?
    };
    let response = exchange(run, service, None, &request, false).await?;
    let theirs = response
        .header("date")
        .and_then(|date| jiff::Timestamp::try_from(httpdate::parse_http_date(date).ok()?).ok());
    let ahead = theirs.map(|theirs| jiff::Timestamp::now().duration_since(theirs).as_secs());
    run.report(yuan_shared::report::Report::Probe(
        yuan_shared::report::Probe {
            status: response.status.as_u16(),
            clock_ahead_seconds: ahead,
        },
    ))
    .await
}
