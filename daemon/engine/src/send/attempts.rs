//! What reads and writes share between attempts: taking turns, renewing a token, and backing off.

use std::sync::Arc;
use std::time::Duration;

use tokio::sync::{OwnedSemaphorePermit, SemaphorePermit};
use yuan_shared::{Error, ErrorType, Result, Secret, Subtype, msg};

use super::delivery::is_from_gateway;
use super::failure::{Failure, judge};
use crate::auth::session::Session;
use crate::http::exchange::exchange;
use crate::net::response::Response;
use crate::net::throttle::{self, Throttle, Window};
use crate::request::prepared::Prepared;
use crate::run::Run;
use crate::task::cancelled;

const FIRST_BACKOFF: Duration = Duration::from_millis(100);
const LONGEST_BACKOFF: Duration = Duration::from_secs(15);
const RETRIES: u32 = 3;
/// Enough for a window to shrink to one request.
const RETRIES_IN_A_WINDOW: u32 = 6;
const RETRIES_IN_A_JOB: u32 = 10;
/// Reported where a service refuses for its rate limit and names no time.
const DEFAULT_RETRY_AFTER: Duration = Duration::from_secs(5);

#[derive(Clone, Copy, Default)]
pub struct Sending<'a> {
    /// Shared with the command's other requests.
    pub window: Option<&'a Window>,
    /// A reply that is a file is left as a stream.
    pub download: bool,
    /// The caller can do without the reply, so a failure is not tried again.
    pub is_optional: bool,
}

/// The attempts at one request.
pub struct Attempts<'a> {
    run: &'a Run,
    session: &'a Session,
    request: &'a Prepared,
    how: Sending<'a>,
    throttle: Arc<Throttle>,
    /// The token and the window's width at the last attempt.
    token: Option<Secret>,
    width: usize,
    retries: u32,
    renewals: u32,
    waited: Duration,
}

/// The right to have one request in flight.
pub struct Turn<'a> {
    _place: Option<SemaphorePermit<'a>>,
    _slot: Option<OwnedSemaphorePermit>,
}

impl<'a> Attempts<'a> {
    pub fn new(
        run: &'a Run,
        session: &'a Session,
        request: &'a Prepared,
        how: Sending<'a>,
    ) -> Self {
        let throttle = run.resources.throttles.of(&session.account.service);
        Self {
            run,
            session,
            request,
            how,
            throttle,
            token: None,
            width: 1,
            retries: 0,
            renewals: 0,
            waited: Duration::ZERO,
        }
    }

    /// Waits until the service has room and the token is fresh. It sends nothing.
    pub async fn turn(&mut self) -> Result<Turn<'a>> {
        let run = self.run;
        let mut place = None;
        if let Some(window) = self.how.window {
            place = window.enter().await;
            self.width = window.width();
        }
        // A long pause may concern another of the service's limits, so a caller who cannot wait just tries.
        let pause = self.throttle.pause_left(run.resources.clock.instant());
        if !pause.is_zero() && pause <= run.longest_wait() {
            run.pause(pause).await?;
        }
        self.token = self.session.token(run).await?;
        let slot = self.throttle.slot().await;
        if run.stop.is_cancelled() {
            return Err(cancelled());
        }
        Ok(Turn {
            _place: place,
            _slot: slot,
        })
    }

    /// Makes one attempt.
    pub async fn send(&self, turn: Turn<'a>) -> Result<Response, Failure> {
        let service = &self.session.account.service;
        let response = exchange(
            self.run,
            service,
            self.token.as_ref(),
            self.request,
            self.how.download,
        )
        .await?;
        drop(turn);
        match judge(self.session, self.request, response) {
            Ok(response) => {
                if let Some(wait) =
                    throttle::exhausted_for(&service.conventions.rate_limit, &response)
                {
                    self.pause_service(wait);
                }
                if let Some(window) = self.how.window {
                    window.note_reply();
                }
                Ok(response)
            }
            Err(mut failure) => {
                if let Some(wait) = asked_wait(&failure) {
                    self.pause_service(wait);
                }
                let usual = is_rate_limit(&failure.error).then_some(DEFAULT_RETRY_AFTER);
                if let Some(wait) = asked_wait(&failure).or(usual) {
                    failure.error = failure
                        .error
                        .detail("retry_after", wait.as_secs_f64().ceil() as u64);
                }
                Err(failure)
            }
        }
    }

    fn pause_service(&self, wait: Duration) {
        self.throttle
            .pause_until(self.run.resources.clock.instant() + wait);
    }

    /// Whether the service rejected the token, and there is now another to try.
    pub async fn renew_token(&mut self, failure: &Failure) -> Result<bool> {
        match &self.token {
            Some(token) if failure.error.subtype == Subtype::TokenRejected => {
                self.renewals += 1;
                self.session.recover(self.run, token, self.renewals).await
            }
            _ => Ok(false),
        }
    }

    /// Waits for the next attempt, if the failure may pass and there is time for one.
    pub async fn back_off(&mut self, failure: &Failure) -> Result<bool> {
        let run = self.run;
        let is_pushed_back = is_push_back(failure);
        let allowed = match (&run.job, self.how.window) {
            _ if !run.retries || self.how.is_optional || !failure.error.retryable => 0,
            // It has already taken half a minute.
            _ if failure.error.subtype == Subtype::Timeout => u32::from(run.job.is_some()),
            (Some(_), _) if is_pushed_back => RETRIES_IN_A_JOB,
            (_, Some(_)) if is_pushed_back => RETRIES_IN_A_WINDOW,
            _ => RETRIES,
        };
        let wait = asked_wait(failure).unwrap_or_else(|| backoff(self.retries));
        // The time left under `--timeout` already allows for the earlier waits.
        let spent = if run.caller.timeout.is_some() {
            Duration::ZERO
        } else {
            self.waited
        };
        if self.retries >= allowed || spent + wait > run.longest_wait() {
            return Ok(false);
        }
        if is_pushed_back && let Some(window) = self.how.window {
            window.halve(self.width).await;
        }
        run.verbose(|| {
            msg!(
                "step.retry",
                url = self.request.shown_url(),
                ms = wait.as_millis()
            )
        })
        .await;
        run.pause(wait).await?;
        self.retries += 1;
        self.waited += wait;
        Ok(true)
    }
}

pub fn is_rate_limit(error: &Error) -> bool {
    error.subtype.error_type() == ErrorType::RateLimit
}

/// Whether the service itself says that it has too much to do.
fn is_push_back(failure: &Failure) -> bool {
    let is_from_service = failure
        .reply
        .as_ref()
        .is_some_and(|reply| !is_from_gateway(&reply.response));
    is_rate_limit(&failure.error)
        || (failure.error.subtype == Subtype::Unavailable && is_from_service)
}

/// The pause that a busy service asks of all its callers.
pub fn asked_wait(failure: &Failure) -> Option<Duration> {
    if is_push_back(failure) {
        failure.wait
    } else {
        None
    }
}

fn backoff(retries: u32) -> Duration {
    (FIRST_BACKOFF * 2u32.pow(retries))
        .min(LONGEST_BACKOFF)
        .mul_f64(0.75 + fastrand::f64() / 2.0)
}
