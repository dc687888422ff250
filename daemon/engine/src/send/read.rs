//! Sending a read, which may be tried again after any failure that could pass.

use yuan_shared::{Error, Result};

use super::attempts::{Attempts, Sending};
use crate::auth::session::Session;
use crate::http::exchange::exchange;
use crate::net::response::Response;
use crate::request::prepared::Prepared;
use crate::run::Run;
use crate::task::cancelled;

/// One attempt, and whatever reply it gets.
pub async fn send_raw(run: &Run, session: &Session, request: &Prepared) -> Result<Response> {
    let token = session.token(run).await?;
    Ok(exchange(
        run,
        &session.account.service,
        token.as_ref(),
        request,
        false,
    )
    .await?)
}

/// The service's successful reply, or the error that its last one amounts to.
pub async fn send_read(
    run: &Run,
    session: &Session,
    request: &Prepared,
    how: Sending<'_>,
) -> Result<Response> {
    if !request.is_read() {
        return Err(Error::bug(format!(
            "{} is a write, and cannot be sent as a read",
            request.operation.path
        )));
    }
    let mut attempts = Attempts::new(run, session, request, how);
    loop {
        let turn = attempts.turn().await?;
        // A stopped job has no use for the reply.
        let failure = match run.stop.run_until_cancelled(attempts.send(turn)).await {
            Some(Ok(response)) => return Ok(response),
            Some(Err(failure)) => failure,
            None => return Err(cancelled()),
        };
        if !attempts.renew_token(&failure).await? && !attempts.back_off(&failure).await? {
            return Err(failure.error);
        }
    }
}
