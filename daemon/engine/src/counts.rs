//! How many of a plan's steps, or a batch's rows, came to each end.

use jiff::Timestamp;
use serde::Serialize;
use yuan_shared::{Delivery, Error, Subtype, msg};

use crate::clock::shown_time;
use crate::task::cancelled;

#[derive(Default, Serialize)]
pub struct Counts {
    pub total: u64,
    pub succeeded: u64,
    pub unchanged: u64,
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

    pub fn add_undone(&mut self, delivery: Delivery) {
        match delivery {
            Delivery::NotSent => self.not_sent += 1,
            Delivery::Refused => self.failed += 1,
            Delivery::Applied | Delivery::Unknown => self.unknown += 1,
        }
    }

    pub fn ended(&self) -> u64 {
        self.succeeded + self.unchanged + self.skipped + self.invalid + self.failed + self.unknown
    }

    /// The error of work that has ended so. `cause` is what stopped it, if anything did.
    pub fn failure(&self, cause: Option<Error>, is_cancelled: bool) -> Option<Error> {
        match self.undone() {
            _ if cause.is_some() => cause,
            0 => None,
            _ if is_cancelled => Some(cancelled()),
            undone => Some(Error::new(
                Subtype::RowsFailed,
                msg!("batch.rows_failed", undone = undone, total = self.total),
            )),
        }
    }

    pub fn undone(&self) -> u64 {
        self.failed + self.unknown + self.not_sent
    }
}
