//! Time as retries, pauses and the ledger see it. Tests pass in a clock of their own.

use std::time::{Duration, Instant};

use futures_util::future::BoxFuture;
use jiff::Timestamp;

pub trait Clock: Send + Sync {
    /// Milliseconds since 1970.
    fn now(&self) -> i64;
    /// A time that is never set back.
    fn instant(&self) -> Instant;
    fn sleep(&self, duration: Duration) -> BoxFuture<'static, ()>;
}

pub struct SystemClock;

impl Clock for SystemClock {
    fn now(&self) -> i64 {
        yuan_shared::now()
    }

    fn instant(&self) -> Instant {
        Instant::now()
    }

    fn sleep(&self, duration: Duration) -> BoxFuture<'static, ()> {
        Box::pin(tokio::time::sleep(duration))
    }
}

/// A stored time as it is shown: to the second.
pub fn shown_time(milliseconds: i64) -> Timestamp {
    Timestamp::from_second(milliseconds / 1000).unwrap_or_default()
}
