//! The snapshots that are kept, and the limits on their number and their life.

use std::collections::{HashMap, HashSet};
use std::ops::Range;
use std::sync::Arc;
use std::time::{Duration, Instant};

use super::progress::Progress;
use crate::auth::secret;
use crate::database::view::View;
use crate::problem::{Problem, Result};

/// Counted from when its view was opened.
const MAX_AGE: Duration = Duration::from_secs(600);
const MAX_IDLE: Duration = Duration::from_secs(60);
/// A finished snapshot stays this long, for a page whose reply was lost.
const MAX_IDLE_WHEN_FINISHED: Duration = Duration::from_secs(5);
/// After this long without a request, a snapshot gives way to a new one for which there is no room.
const MAX_IDLE_WHEN_FULL: Duration = Duration::from_secs(2);
/// A view that is younger than this is shared with new snapshots of its revision.
const MAX_SHARED_AGE: Duration = Duration::from_secs(10);
/// With a longer write-ahead log a finished snapshot ends at once, so that the log can restart between two exports.
const LONG_LOG_BYTES: u64 = 16 << 20;
/// With a longer write-ahead log no snapshot may hold a transaction.
pub const MAX_LOG_BYTES: u64 = 1 << 30;

struct Limit {
    snapshots: usize,
    /// Of those that hold transactions.
    views: usize,
}

const ACCOUNT_LIMIT: Limit = Limit {
    snapshots: 1024,
    views: 48,
};
const SERVICE_LIMIT: Limit = Limit {
    snapshots: 4096,
    views: 64,
};

/// Whose a snapshot is, and of what. Its token is good for nothing else.
#[derive(PartialEq, Eq)]
pub struct Subject {
    /// There is none where the demo is read without a login.
    pub account: Option<i64>,
    /// The list, its record and its filters.
    pub query: String,
}

/// What every page of a snapshot is read from.
#[derive(Clone)]
pub struct Moment {
    pub view: Arc<View>,
    /// Some lists depend on the date, which may turn during an export.
    pub today: String,
}

struct Snapshot {
    subject: Subject,
    moment: Moment,
    progress: Progress,
    view_opened: Instant,
    last_used: Instant,
}

impl Snapshot {
    fn has_expired(&self, now: Instant, log_bytes: u64) -> bool {
        let idle = now - self.last_used;
        now - self.view_opened > MAX_AGE
            || idle > MAX_IDLE
            || (self.progress.is_finished()
                && (idle > MAX_IDLE_WHEN_FINISHED || log_bytes > LONG_LOG_BYTES))
            || (self.moment.view.holds_transactions() && log_bytes > MAX_LOG_BYTES)
    }

    fn can_give_way(&self, now: Instant) -> bool {
        self.progress.is_finished() || now - self.last_used >= MAX_IDLE_WHEN_FULL
    }
}

#[derive(Default)]
pub struct Table {
    by_token: HashMap<String, Snapshot>,
    /// Whether a thread calls [`Table::expire`] from time to time.
    pub has_sweeper: bool,
}

impl Table {
    /// Gives the new snapshot's token. Exports that are under way are never ended to make room: the newcomer waits.
    pub fn insert(
        &mut self,
        subject: Subject,
        moment: Moment,
        progress: Progress,
        now: Instant,
    ) -> Result<String> {
        let mut new = Snapshot {
            subject,
            moment,
            progress,
            view_opened: now,
            last_used: now,
        };
        if let Some(earlier) = self.by_token.values().find(|earlier| {
            let view = &earlier.moment.view;
            view.revision() == new.moment.view.revision()
                && view.transactions() >= new.moment.view.transactions()
                && now - earlier.view_opened < MAX_SHARED_AGE
        }) {
            new.moment.view = earlier.moment.view.clone();
            new.view_opened = earlier.view_opened;
        }
        let account = new.subject.account;
        self.make_room(&new, &ACCOUNT_LIMIT, |kept| kept.subject.account == account)?;
        self.make_room(&new, &SERVICE_LIMIT, |_| true)?;
        let token = secret::token("snapshot");
        self.by_token.insert(token.clone(), new);
        Ok(token)
    }

    /// Drops snapshots that `counts`, finished ones first and then the longest idle, until `new` fits within `limit`.
    fn make_room(
        &mut self,
        new: &Snapshot,
        limit: &Limit,
        counts: impl Fn(&Snapshot) -> bool,
    ) -> Result<()> {
        loop {
            let counted = || self.by_token.values().filter(|kept| counts(kept));
            if counted().count() < limit.snapshots
                && open_views(counted().chain([new])) <= limit.views
            {
                return Ok(());
            }
            let giving_way = self
                .by_token
                .iter()
                .filter(|(_, kept)| counts(kept) && kept.can_give_way(new.last_used))
                .min_by_key(|(_, kept)| (!kept.progress.is_finished(), kept.last_used));
            let Some((token, _)) = giving_way else {
                let message = "Too many lists are being exported at once.";
                return Err(Problem::busy(message, MAX_IDLE_WHEN_FULL.as_secs()));
            };
            self.by_token.remove(&token.clone());
        }
    }

    pub fn find(&mut self, token: &str, subject: &Subject, now: Instant) -> Option<Moment> {
        let snapshot = self.by_token.get_mut(token)?;
        if snapshot.subject != *subject {
            return None;
        }
        snapshot.last_used = now;
        Some(snapshot.moment.clone())
    }

    /// Gives whether the snapshot has now been read to its end.
    pub fn mark_read(&mut self, token: &str, rows: Range<i64>) -> bool {
        let Some(snapshot) = self.by_token.get_mut(token) else {
            return false;
        };
        snapshot.progress.mark_read(rows);
        snapshot.progress.is_finished()
    }

    pub fn expire(&mut self, now: Instant, log_bytes: u64) {
        self.by_token
            .retain(|_, snapshot| !snapshot.has_expired(now, log_bytes));
    }

    pub fn open_views(&self) -> usize {
        open_views(self.by_token.values())
    }

    pub fn is_empty(&self) -> bool {
        self.by_token.is_empty()
    }
}

/// How many different views that hold transactions these snapshots have.
fn open_views<'a>(snapshots: impl Iterator<Item = &'a Snapshot>) -> usize {
    let views: HashSet<_> = snapshots
        .map(|snapshot| &snapshot.moment.view)
        .filter(|view| view.holds_transactions())
        .map(Arc::as_ptr)
        .collect();
    views.len()
}

#[cfg(test)]
mod tests;
