//! How many of a batch's rows came to each end.

use jiff::Timestamp;
use serde::Serialize;

use crate::clock::shown_time;

#[derive(Default, Serialize)]
pub struct Counts {
    pub total: u64,
    pub succeeded: u64,
    pub skipped: u64,
    pub invalid: u64,
    pub failed: u64,
    pub unknown: u64,
    pub not_sent: u64,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub skipped_ran: Option<Period>,
}

#[derive(Clone, Copy, Serialize)]
pub struct Period {
    first: Timestamp,
    last: Timestamp,
}

impl Counts {
    /// Counts a row that an earlier command did at this time.
    pub fn skip(&mut self, at: i64) {
        let at = shown_time(at);
        let period = self.skipped_ran.get_or_insert(Period {
            first: at,
            last: at,
        });
        period.first = period.first.min(at);
        period.last = period.last.max(at);
        self.skipped += 1;
    }

    pub fn undone(&self) -> u64 {
        self.failed + self.unknown + self.not_sent
    }
}
