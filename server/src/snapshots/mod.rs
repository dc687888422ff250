//! Snapshots of lists, so that all pages of an export show one moment.
//!
//! A snapshot copies no rows. It names a [`View`], whose open transaction keeps the write-ahead log growing, so it is
//! dropped soon after its last page is read. [`table`] has the limits.

mod progress;
mod table;

use std::ops::Range;
use std::sync::{Arc, Mutex, Weak};
use std::time::{Duration, Instant};

use axum::http::StatusCode;
use yuan_shared::locked;

use self::progress::Progress;
pub use self::table::Subject;
use self::table::{MAX_LOG_BYTES, Moment, Table};
use crate::database::Database;
use crate::database::view::View;
use crate::problem::{Problem, Result};

const SWEEP_INTERVAL: Duration = Duration::from_secs(1);
/// A list of more pages than this gets [`WIDE_READERS`], so that its pages are read side by side after a write too.
const LONG_LIST_PAGES: i64 = 8;
const WIDE_READERS: usize = 4;
/// No view is widened while this many are open, which bounds the extra connections.
const MAX_WIDE_VIEWS: usize = 4;

/// The reply that starts a snapshot.
pub struct FirstPage {
    pub view: View,
    pub today: String,
    /// Its positions in the list.
    pub rows: Range<i64>,
    pub total: i64,
}

pub struct Snapshots {
    database: Arc<Database>,
    table: Arc<Mutex<Table>>,
}

impl Snapshots {
    pub fn new(database: Arc<Database>) -> Self {
        Self {
            database,
            table: Arc::default(),
        }
    }

    /// Gives the new snapshot's token.
    pub fn keep(&self, subject: Subject, first: FirstPage) -> Result<String> {
        let FirstPage {
            mut view,
            today,
            rows,
            total,
        } = first;
        let log_bytes = self.database.log_bytes();
        let mut table = locked(&self.table);
        if log_bytes > MAX_LOG_BYTES {
            view.end_transactions();
        } else if total - rows.end > LONG_LIST_PAGES * (rows.end - rows.start)
            && table.open_views() < MAX_WIDE_VIEWS
        {
            view.widen(&self.database, WIDE_READERS)?;
        }
        if !table.has_sweeper {
            let (database, table) = (Arc::downgrade(&self.database), Arc::downgrade(&self.table));
            std::thread::Builder::new()
                .name("snapshots".into())
                .spawn(move || sweep_until_empty(&database, &table))
                .map_err(Problem::internal)?;
        }
        table.has_sweeper = true;
        let moment = Moment {
            view: Arc::new(view),
            today,
        };
        let progress = Progress::new(rows.end, total);
        table.insert(subject, moment, progress, Instant::now())
    }

    pub fn find(&self, token: &str, subject: &Subject) -> Result<Moment> {
        let found = locked(&self.table).find(token, subject, Instant::now());
        found.ok_or_else(expired)
    }

    /// Notes that the rows at these positions were sent.
    pub fn mark_read(&self, token: &str, rows: Range<i64>) {
        let is_finished = locked(&self.table).mark_read(token, rows);
        if is_finished {
            sweep(&self.database, &self.table);
        }
    }
}

pub fn expired() -> Problem {
    Problem::new(
        StatusCode::GONE,
        "snapshot_expired",
        "The snapshot has expired, or is not one of this list. Read the list again with snapshot=new.",
    )
}

/// A snapshot that its caller abandoned must end although no request comes.
fn sweep_until_empty(database: &Weak<Database>, table: &Weak<Mutex<Table>>) {
    loop {
        std::thread::sleep(SWEEP_INTERVAL);
        let (Some(database), Some(table)) = (database.upgrade(), table.upgrade()) else {
            return;
        };
        sweep(&database, &table);
        let mut table = locked(&table);
        if table.is_empty() {
            table.has_sweeper = false;
            return;
        }
    }
}

fn sweep(database: &Database, table: &Mutex<Table>) {
    let log_bytes = database.log_bytes();
    let mut table = locked(table);
    let held_the_log = table.open_views() > 0;
    table.expire(Instant::now(), log_bytes);
    drop(table);
    if held_the_log
        && log_bytes > MAX_LOG_BYTES
        && let Err(cause) = database.empty_log()
    {
        tracing::error!("asset service: {cause}");
    }
}
