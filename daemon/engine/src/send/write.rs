//! Sending a write. It is tried again only if it certainly was not done, or under a key that the service honours.

use yuan_shared::call::Account;
use yuan_shared::{Delivery, Error, Result, Subtype, msg};

use super::attempts::{Attempts, Sending, asked_wait, is_rate_limit};
use super::delivery::is_from_gateway;
use super::failure::Failure;
use crate::auth::session::Session;
use crate::net::response::Response;
use crate::request::prepared::Prepared;
use crate::run::Run;

/// What became of a write.
pub enum Fate {
    Applied(Box<Response>),
    /// It was applied, and this 303 names the address of its result.
    SeeOther(Box<Response>),
    NotSent(Error),
    Refused(Error),
    Unknown(Error),
}

/// `is_in_doubt` says that an earlier command sent it under the same key, and never learnt the outcome.
pub async fn send_write(
    run: &Run,
    session: &Session,
    request: &Prepared,
    how: Sending<'_>,
    is_in_doubt: bool,
) -> Fate {
    let account = &session.account;
    let header = account.service.conventions.idempotency_header.as_ref();
    let is_keyed = header.is_some_and(|name| request.headers.contains_key(name));
    let mut attempts = Attempts::new(run, session, request, how);
    // Once an attempt may have been applied, no later refusal proves that it was not.
    let mut doubt = is_in_doubt.then(|| outcome_unknown(account, request));
    let undone = loop {
        let turn = match attempts.turn().await {
            Ok(turn) => turn,
            Err(error) => break Fate::NotSent(error),
        };
        let mut failure = match attempts.send(turn).await {
            Ok(response) => return Fate::Applied(response.into()),
            Err(failure) => failure,
        };
        let may_repeat = match failure.delivery {
            Delivery::Applied => match failure.reply.take() {
                Some(reply) => return Fate::SeeOther(reply.response.into()),
                None => return Fate::Unknown(failure.error),
            },
            Delivery::NotSent => true,
            // In the foreground, the caller decides whether to wait for a busy service.
            Delivery::Refused
                if run.job.is_some()
                    && (is_rate_limit(&failure.error) || asked_wait(&failure).is_some()) =>
            {
                true
            }
            Delivery::Refused => is_keyed && !is_rate_limit(&failure.error),
            Delivery::Unknown => {
                doubt = Some(in_doubt(account, request, &failure));
                is_keyed
            }
        };
        match prepare_again(&mut attempts, &failure, may_repeat).await {
            Ok(true) => {}
            Ok(false) if failure.delivery == Delivery::NotSent => {
                break Fate::NotSent(failure.error);
            }
            Ok(false) => break Fate::Refused(failure.error),
            Err(error) => break Fate::NotSent(error),
        }
    };
    doubt.map_or(undone, Fate::Unknown)
}

/// One attempt. Any reply is given as it came, with what it says of the write.
pub async fn send_raw_write(
    run: &Run,
    session: &Session,
    request: &Prepared,
) -> Result<(Delivery, Response), Fate> {
    let mut attempts = Attempts::new(run, session, request, Sending::default());
    let turn = attempts.turn().await.map_err(Fate::NotSent)?;
    match attempts.send(turn).await {
        Ok(response) => Ok((Delivery::Applied, response)),
        Err(Failure {
            reply: Some(reply),
            delivery,
            ..
        }) => Ok((delivery, reply.response)),
        Err(Failure {
            delivery: Delivery::NotSent,
            error,
            ..
        }) => Err(Fate::NotSent(error)),
        Err(failure) => Err(Fate::Unknown(in_doubt(&session.account, request, &failure))),
    }
}

async fn prepare_again(
    attempts: &mut Attempts<'_>,
    failure: &Failure,
    may_repeat: bool,
) -> Result<bool> {
    if failure.delivery == Delivery::Refused && attempts.renew_token(failure).await? {
        return Ok(true);
    }
    Ok(may_repeat && attempts.back_off(failure).await?)
}

/// A write that got no answer of the service's own, with the read that settles it.
pub fn outcome_unknown(account: &Account, request: &Prepared) -> Error {
    let message = msg!(
        "write.outcome_unknown",
        method = request.method,
        url = request.shown_url()
    );
    Error::new(Subtype::OutcomeUnknown, message)
        .delivery(Delivery::Unknown)
        .suggest(request.read_back_command(account))
}

/// The same, where `cause` is what came in place of an answer.
pub fn outcome_unknown_after(account: &Account, request: &Prepared, cause: &Error) -> Error {
    let mut error = outcome_unknown(account, request).detail("cause", cause.subtype);
    error.code = cause.code.clone();
    error.request_id = cause.request_id.clone();
    error
}

fn in_doubt(account: &Account, request: &Prepared, failure: &Failure) -> Error {
    let unanswered = outcome_unknown_after(account, request, &failure.error);
    let Some(reply) = &failure.reply else {
        return unanswered;
    };
    let status = reply.response.status.as_u16();
    if is_from_gateway(&reply.response) || matches!(status, 302 | 303) {
        let mut error = unanswered;
        error.message = msg!(
            "write.answer_unclear",
            method = request.method,
            url = request.shown_url(),
            status = status,
            said = reply.said
        );
        return error;
    }
    failure
        .error
        .clone()
        .hint(msg!("write.unknown_hint"))
        .suggest(request.read_back_command(account))
}
