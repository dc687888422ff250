//! Keeping within what a service can take.

use std::collections::HashMap;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, Mutex};
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use tokio::sync::{Semaphore, SemaphorePermit};
use tokio::time::Instant;
use yuan_shared::locked;
use yuan_shared::service::{RateLimit, Service};

use super::Response;

const MOST_IN_FLIGHT: usize = 16;
/// A window grows by one after this many replies without a refusal.
const REPLIES_PER_GROWTH: usize = 200;
/// A reset header above this is a time since 1970, and not a number of seconds to wait.
const EPOCH_THRESHOLD: u64 = 1_000_000_000;
const LONGEST_WAIT: Duration = Duration::from_secs(24 * 60 * 60);

/// One throttle for each service, shared by every call and job.
#[derive(Default)]
pub(crate) struct Throttles(Mutex<HashMap<ServiceKey, Arc<Throttle>>>);

/// A service's address, and its cap on requests in flight.
type ServiceKey = (String, Option<usize>);

pub(crate) struct Throttle {
    paused_until: Mutex<Instant>,
    /// First come, first served, so a call waits for one of a job's requests and not for the job.
    slots: Semaphore,
}

impl Throttles {
    pub fn of(&self, service: &Service) -> Arc<Throttle> {
        let cap = service.conventions.rate_limit.concurrency;
        let slots = cap.unwrap_or(usize::MAX).clamp(1, Semaphore::MAX_PERMITS);
        let new = || {
            Arc::new(Throttle {
                paused_until: Mutex::new(Instant::now()),
                slots: Semaphore::new(slots),
            })
        };
        locked(&self.0)
            .entry((service.base_url.to_string(), cap))
            .or_insert_with(new)
            .clone()
    }
}

impl Throttle {
    pub fn pause(&self, wait: Duration) {
        let mut until = locked(&self.paused_until);
        *until = (*until).max(Instant::now() + wait);
    }

    pub fn pause_left(&self) -> Duration {
        locked(&self.paused_until).saturating_duration_since(Instant::now())
    }

    pub async fn slot(&self) -> Option<SemaphorePermit<'_>> {
        self.slots.acquire().await.ok()
    }
}

/// How many of one command's requests may be in flight. It halves when the service pushes back.
pub(crate) struct Window {
    permits: Semaphore,
    widest: usize,
    width: AtomicUsize,
    replies: AtomicUsize,
}

impl Window {
    pub fn new(cap: Option<usize>) -> Self {
        let widest = cap.unwrap_or(MOST_IN_FLIGHT).clamp(1, MOST_IN_FLIGHT);
        Self {
            permits: Semaphore::new(widest),
            widest,
            width: widest.into(),
            replies: 0.into(),
        }
    }

    pub fn widest(&self) -> usize {
        self.widest
    }

    /// A place in the window, and the window's width just then.
    pub async fn enter(&self) -> (Option<SemaphorePermit<'_>>, usize) {
        (self.permits.acquire().await.ok(), self.width.load(Relaxed))
    }

    /// Requests that entered at the same width halve it once between them. The caller must hold no place.
    pub async fn halve(&self, entered_at: usize) {
        let half = entered_at.div_ceil(2);
        self.replies.store(0, Relaxed);
        if self
            .width
            .compare_exchange(entered_at, half, Relaxed, Relaxed)
            .is_ok()
            && let Ok(permits) = self.permits.acquire_many((entered_at - half) as u32).await
        {
            permits.forget();
        }
    }

    pub fn note_reply(&self) {
        if (self.replies.fetch_add(1, Relaxed) + 1).is_multiple_of(REPLIES_PER_GROWTH)
            && self
                .width
                .fetch_update(Relaxed, Relaxed, |width| {
                    (width < self.widest).then_some(width + 1)
                })
                .is_ok()
        {
            self.permits.add_permits(1);
        }
    }
}

/// How long a refusal asks the caller to wait.
pub(crate) fn requested_wait(limit: &RateLimit, response: &Response) -> Option<Duration> {
    let retry_after =
        response
            .header("retry-after")
            .and_then(|value| match value.trim().parse::<f64>() {
                Ok(seconds) => Duration::try_from_secs_f64(seconds).ok(),
                Err(_) => Some(
                    httpdate::parse_http_date(value)
                        .ok()?
                        .duration_since(their_time(response))
                        .unwrap_or_default(),
                ),
            });
    let reset = || {
        if limit.remaining.is_some() {
            exhausted_for(limit, response)
        } else {
            reset_in(limit, response)
        }
    };
    retry_after
        .or_else(reset)
        .map(|wait| wait.min(LONGEST_WAIT))
}

/// How long until the allowance is renewed, where this reply used the last of it.
pub(crate) fn exhausted_for(limit: &RateLimit, response: &Response) -> Option<Duration> {
    (response.header(limit.remaining.as_deref()?)?.trim() == "0")
        .then(|| reset_in(limit, response))?
}

fn reset_in(limit: &RateLimit, response: &Response) -> Option<Duration> {
    let seconds: u64 = response
        .header(limit.reset.as_deref().unwrap_or("x-ratelimit-reset"))?
        .trim()
        .parse()
        .ok()?;
    let now = if seconds > EPOCH_THRESHOLD {
        their_time(response).duration_since(UNIX_EPOCH).ok()?
    } else {
        Duration::ZERO
    };
    Some(
        Duration::from_secs(seconds)
            .saturating_sub(now)
            .min(LONGEST_WAIT),
    )
}

/// A time that a service names is on its own clock, which ours may be far from.
fn their_time(response: &Response) -> SystemTime {
    response
        .header("date")
        .and_then(|date| httpdate::parse_http_date(date).ok())
        .unwrap_or_else(SystemTime::now)
}
