//! Keeping within what a service can take.

use std::collections::HashMap;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant, SystemTime, UNIX_EPOCH};

use tokio::sync::{OwnedSemaphorePermit, Semaphore, SemaphorePermit};
use yuan_shared::locked;
use yuan_shared::service::{RateLimit, Service};

use super::response::Response;

const MOST_IN_FLIGHT: usize = 16;
/// A window grows by one after this many replies without a refusal.
const REPLIES_PER_GROWTH: usize = 200;
/// A reset header above this is a time since 1970, and not a number of seconds to wait.
const EPOCH_THRESHOLD: u64 = 1_000_000_000;
const LONGEST_WAIT: Duration = Duration::from_secs(24 * 60 * 60);

/// One throttle for each service, shared by every call and job.
#[derive(Default)]
pub struct Throttles(Mutex<HashMap<ServiceKey, Arc<Throttle>>>);

#[derive(PartialEq, Eq, Hash)]
struct ServiceKey {
    base_url: String,
    concurrency: Option<usize>,
}

pub struct Throttle {
    paused_until: Mutex<Option<Instant>>,
    /// First come, first served, so a call waits for one of a job's requests and not for the job.
    slots: Arc<Semaphore>,
}

impl Throttles {
    pub fn of(&self, service: &Service) -> Arc<Throttle> {
        let concurrency = service.conventions.rate_limit.concurrency;
        let slots = concurrency
            .unwrap_or(usize::MAX)
            .clamp(1, Semaphore::MAX_PERMITS);
        let new = || {
            Arc::new(Throttle {
                paused_until: Mutex::default(),
                slots: Semaphore::new(slots).into(),
            })
        };
        let key = ServiceKey {
            base_url: service.base_url.to_string(),
            concurrency,
        };
        locked(&self.0).entry(key).or_insert_with(new).clone()
    }
}

impl Throttle {
    pub fn pause_until(&self, end: Instant) {
        let mut until = locked(&self.paused_until);
        *until = (*until).max(Some(end));
    }

    pub fn pause_left(&self, now: Instant) -> Duration {
        locked(&self.paused_until).map_or(Duration::ZERO, |end| end.saturating_duration_since(now))
    }

    pub async fn slot(&self) -> Option<OwnedSemaphorePermit> {
        self.slots.clone().acquire_owned().await.ok()
    }
}

/// How many of one command's requests may be in flight. It halves when the service pushes back.
pub struct Window {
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

    /// A place in the window, held until it is dropped.
    pub async fn enter(&self) -> Option<SemaphorePermit<'_>> {
        self.permits.acquire().await.ok()
    }

    pub fn width(&self) -> usize {
        self.width.load(Relaxed)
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
                .try_update(Relaxed, Relaxed, |width| {
                    (width < self.widest).then_some(width + 1)
                })
                .is_ok()
        {
            self.permits.add_permits(1);
        }
    }
}

/// How long a refusal asks the caller to wait.
pub fn requested_wait(limit: &RateLimit, response: &Response) -> Option<Duration> {
    let reset = || match limit.remaining {
        Some(_) => exhausted_for(limit, response),
        None => reset_in(limit, response),
    };
    retry_after(response).or_else(reset)
}

/// The `Retry-After` header, in seconds or as a time.
pub fn retry_after(response: &Response) -> Option<Duration> {
    let value = response.header("retry-after")?.trim();
    let wait = match value.parse::<f64>() {
        Ok(seconds) => Duration::try_from_secs_f64(seconds).ok()?,
        Err(_) => httpdate::parse_http_date(value)
            .ok()?
            .duration_since(their_time(response))
            .unwrap_or_default(),
    };
    Some(wait.min(LONGEST_WAIT))
}

/// How long until the allowance is renewed, where this reply used the last of it.
pub fn exhausted_for(limit: &RateLimit, response: &Response) -> Option<Duration> {
    if response.header(limit.remaining.as_deref()?)?.trim() != "0" {
        return None;
    }
    reset_in(limit, response)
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
    response.date().unwrap_or_else(SystemTime::now)
}
