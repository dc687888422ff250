//! Sending a request until it has an answer worth reporting, and never a write twice.

use std::time::Duration;

use yuan_shared::operation::Risk;
use yuan_shared::{Error, ErrorType, Result, Subtype, msg};

use super::throttle::{self, Window};
use super::transport::Fault;
use super::{Response, exchange};
use crate::auth::Session;
use crate::reply::failure_in;
use crate::request::Prepared;
use crate::run::Run;

const FIRST_BACKOFF: Duration = Duration::from_millis(100);
const LONGEST_BACKOFF: Duration = Duration::from_secs(15);
const RETRIES: u32 = 3;
/// Enough for a window to shrink to one request.
const RETRIES_IN_A_WINDOW: u32 = 6;
const RETRIES_IN_A_JOB: u32 = 10;
/// Reported where a service refuses for its rate limit and names no time.
const DEFAULT_RETRY_AFTER: u64 = 5;

#[derive(Clone, Copy, Default)]
pub(crate) struct Sending<'a> {
    /// Shared with the command's other requests.
    pub window: Option<&'a Window>,
    /// A reply that is not JSON is left flowing.
    pub download: bool,
}

/// The service's successful reply, or the error that its last one amounts to.
pub(crate) async fn send(
    run: &Run,
    session: &Session,
    request: &Prepared,
    how: Sending<'_>,
) -> Result<Response> {
    let service = &session.account.service;
    let throttle = run.core.throttles.of(service);
    let reads = request.operation.risk == Risk::Read;
    let keyed = service
        .conventions
        .idempotency_header
        .as_ref()
        .is_some_and(|name| request.headers.contains_key(name));
    let (mut retries, mut renewals, mut waited) = (0, 0, Duration::ZERO);
    // Once an attempt may have been applied, no later refusal proves that it was not.
    let mut doubt = None;
    let failure = loop {
        let (place, width) = match how.window {
            Some(window) => window.enter().await,
            None => (None, 1),
        };
        // A long pause may concern another of the service's limits, so a caller who cannot wait just tries.
        let pause = throttle.pause_left();
        if !pause.is_zero()
            && pause <= run.patience()
            && let Err(stopped) = run.pause(pause).await
        {
            break stopped;
        }
        let token = match session.token(run).await {
            Ok(token) => token,
            Err(error) => break error,
        };
        let slot = throttle.slot().await;
        if run.stop.is_cancelled() {
            break crate::run::stopped();
        }
        // A stopped job lets a write settle, but has no use for a read's reply.
        let attempt = tokio::select! {
            attempt = exchange(run, service, token.as_ref(), request, how.download) => attempt,
            () = run.stop.cancelled(), if reads => break crate::run::stopped(),
        };
        drop((place, slot));

        let (mut error, may_be_applied, asked_wait) = match attempt {
            Err(Fault::NotSent(error)) => (error, false, None),
            Err(Fault::Unanswered(error)) => (error, true, None),
            Ok(response) => match failure_in(session, request, &response) {
                None => {
                    throttle::exhausted_for(&service.conventions.rate_limit, &response)
                        .inspect(|wait| throttle.pause(*wait));
                    how.window.inspect(|window| window.note_reply());
                    return Ok(response);
                }
                Some(error) => {
                    let by_rule = error
                        .details
                        .get("retry_after")
                        .and_then(|wait| wait.as_u64())
                        .map(Duration::from_secs);
                    let wait = throttle::requested_wait(&service.conventions.rate_limit, &response)
                        .or(by_rule);
                    (
                        error,
                        matches!(response.status.as_u16(), 302 | 303 | 502 | 504),
                        wait,
                    )
                }
            },
        };
        if error.subtype == Subtype::TokenRejected
            && let Some(token) = &token
        {
            renewals += 1;
            match session.recover(run, token, renewals).await {
                Ok(true) => continue,
                Ok(false) => {}
                Err(error) => break error,
            }
        }

        let limited = error.subtype.error_type() == ErrorType::RateLimit;
        let pushed_back = limited || (error.subtype == Subtype::Unavailable && !may_be_applied);
        let seconds = asked_wait
            .filter(|_| pushed_back)
            .map(|wait| wait.as_secs_f64().ceil() as u64);
        if let Some(seconds) = seconds.or(limited.then_some(DEFAULT_RETRY_AFTER)) {
            error = error.detail("retry_after", seconds);
        }
        if may_be_applied && !reads {
            doubt = Some(error.clone());
        }
        let refused_outright =
            run.job.is_some() && pushed_back && (limited || asked_wait.is_some());
        let safe = reads
            || (keyed && !limited)
            || refused_outright
            || error.subtype == Subtype::Unreachable;
        let allowed = match (&run.job, how.window) {
            // It has already taken half a minute.
            _ if error.subtype == Subtype::Timeout => u32::from(run.job.is_some()),
            (Some(_), _) if pushed_back => RETRIES_IN_A_JOB,
            (_, Some(_)) if pushed_back => RETRIES_IN_A_WINDOW,
            _ => RETRIES,
        };
        let wait = asked_wait
            .filter(|_| pushed_back)
            .unwrap_or_else(|| backoff(retries));
        if pushed_back && asked_wait.is_some() {
            throttle.pause(wait);
        }
        let spent = if run.caller.timeout.is_some() {
            Duration::ZERO
        } else {
            waited
        };
        if !error.retryable || !safe || retries >= allowed || spent + wait > run.patience() {
            break error;
        }
        if let Some(window) = how.window.filter(|_| pushed_back) {
            window.halve(width).await;
        }
        run.step(|| {
            msg!(
                "step.retry",
                url = request.shown_url(),
                ms = wait.as_millis()
            )
        })
        .await;
        if let Err(stopped) = run.pause(wait).await {
            break stopped;
        }
        (retries, waited) = (retries + 1, waited + wait);
    };
    Err(doubt.map_or(failure, |cause| {
        outcome_unknown(session, request, Some(&cause))
    }))
}

fn backoff(retries: u32) -> Duration {
    (FIRST_BACKOFF * 2u32.pow(retries))
        .min(LONGEST_BACKOFF)
        .mul_f64(0.75 + fastrand::f64() / 2.0)
}

/// A write that the service may or may not have applied, with the read that settles it.
pub(crate) fn outcome_unknown(
    session: &Session,
    request: &Prepared,
    cause: Option<&Error>,
) -> Error {
    let message = msg!(
        "write.outcome_unknown",
        method = request.method,
        url = request.shown_url()
    );
    let mut error = Error::new(Subtype::OutcomeUnknown, message)
        .suggest(request.read_back_command(&session.account));
    if let Some(cause) = cause {
        (error.code, error.request_id) = (cause.code.clone(), cause.request_id.clone());
        error = error.detail("cause", cause.subtype);
    }
    error
}
