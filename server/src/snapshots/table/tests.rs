//! The limits, on a clock that the tests turn.

use tempfile::TempDir;

use super::*;
use crate::database::{Database, insert_company, matches};

const SECOND: Duration = Duration::from_secs(1);

struct Rig {
    table: Table,
    database: Database,
    now: Instant,
    _folder: TempDir,
}

fn subject(account: i64) -> Subject {
    Subject {
        account: Some(account),
        query: "/assets".into(),
    }
}

impl Rig {
    fn new() -> Self {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("assets.db");
        Database::create(&path, &|db| insert_company(db, "Example", "UTC")).unwrap();
        Self {
            table: Table::default(),
            database: Database::open(&path).unwrap(),
            now: Instant::now(),
            _folder: folder,
        }
    }

    /// A snapshot of 20 rows, of which 10 have been read.
    fn take(&mut self, account: i64) -> Result<String> {
        let (view, ()) = View::open(&self.database, |_| Ok::<_, Problem>(()))?;
        let moment = Moment {
            view: Arc::new(view),
            today: String::new(),
        };
        let progress = Progress::new(10, 20);
        self.table
            .insert(subject(account), moment, progress, self.now)
    }

    fn write_and_take(&mut self, account: i64) -> Result<String> {
        self.database.write(matches::invalidate)?;
        self.take(account)
    }

    fn pass(&mut self, time: Duration) {
        self.now += time;
        self.table.expire(self.now, 0);
    }

    fn has(&self, token: &str) -> bool {
        self.table.by_token.contains_key(token)
    }
}

#[test]
fn a_snapshot_ends_when_it_is_finished_idle_or_old() -> Result<()> {
    let mut rig = Rig::new();
    let (finished, idle, used) = (rig.take(1)?, rig.take(1)?, rig.take(1)?);
    assert!(rig.table.mark_read(&finished, 10..20));
    let mut seconds_lived = HashMap::new();
    for second in 0..700 {
        for token in [&finished, &idle, &used] {
            if rig.has(token) {
                seconds_lived.insert(token, second);
            }
        }
        rig.table.find(&used, &subject(1), rig.now);
        rig.pass(SECOND);
    }
    let lives = [&finished, &idle, &used].map(|token| seconds_lived[token]);
    assert_eq!(lives, [5, 60, 600]);
    Ok(())
}

#[test]
fn a_growing_log_ends_finished_snapshots_and_then_all() -> Result<()> {
    let mut rig = Rig::new();
    let (finished, unfinished) = (rig.take(1)?, rig.take(1)?);
    rig.table.mark_read(&finished, 10..20);
    for (log_bytes, kept) in [
        (LONG_LOG_BYTES, [true, true]),
        (MAX_LOG_BYTES, [false, true]),
        (MAX_LOG_BYTES + 1, [false, false]),
    ] {
        rig.table.expire(rig.now, log_bytes);
        assert_eq!([rig.has(&finished), rig.has(&unfinished)], kept);
    }
    Ok(())
}

#[test]
fn snapshots_of_one_revision_share_a_view_but_cannot_keep_it_open_for_ever() -> Result<()> {
    let mut rig = Rig::new();
    for _ in 0..ACCOUNT_LIMIT.snapshots {
        rig.take(1)?;
    }
    assert_eq!(rig.table.open_views(), 1);
    assert_eq!(rig.take(1).unwrap_err().code, "busy");
    rig.pass(MAX_SHARED_AGE);
    rig.take(1)?;
    assert_eq!(rig.table.open_views(), 2);
    assert_eq!(rig.table.by_token.len(), ACCOUNT_LIMIT.snapshots);
    Ok(())
}

#[test]
fn one_account_cannot_take_all_the_room_or_end_an_export_under_way() -> Result<()> {
    let mut rig = Rig::new();
    let mut tokens = Vec::new();
    for (account, room) in [(1, 48), (2, 16)] {
        for _ in 0..room {
            tokens.push(rig.write_and_take(account)?);
        }
        assert_eq!(rig.write_and_take(account).unwrap_err().code, "busy");
    }
    assert!(tokens.iter().all(|token| rig.has(token)));

    rig.table.mark_read(&tokens[9], 10..20);
    rig.write_and_take(3)?;
    assert!(!rig.has(&tokens[9]));

    rig.pass(MAX_IDLE_WHEN_FULL);
    for token in &tokens[..47] {
        rig.table.find(token, &subject(1), rig.now);
    }
    rig.write_and_take(1)?;
    rig.write_and_take(1)?;
    assert_eq!(rig.table.open_views(), SERVICE_LIMIT.views);
    let ended = tokens[..47].iter().filter(|token| !rig.has(token));
    assert_eq!(Vec::from_iter(ended), [&tokens[9]]);
    Ok(())
}
