//! A write is recorded before it is sent. While it is in flight its sender holds a file lock, so a pending entry
//! whose lock is free has lost its sender.

use std::path::{Path, PathBuf};

use rusqlite::{Connection, OptionalExtension, named_params, params};
use serde::Serialize;
use serde_json::{Value, json};
use yuan_shared::{Error, Result, Subtype, files, now};

use super::{Store, durably, shown_time};

const MINUTE: i64 = 60 * 1000;
const DUPLICATE_WINDOW: i64 = 10 * MINUTE;
const ROW_WINDOW: i64 = 24 * 60 * MINUTE;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Outcome {
    Pending,
    Succeeded,
    Failed,
    Unknown,
    /// Stopped before it was sent.
    Blocked,
    /// Answered with the result of an earlier one.
    Replayed,
}

/// Who tried what.
#[derive(Clone)]
pub struct Attempt {
    pub service: String,
    pub identity: String,
    pub os_user: String,
    pub agent: Option<String>,
    pub command: String,
    pub method: String,
    pub url: String,
    pub job: Option<String>,
}

/// What makes a write the same as an earlier one.
#[derive(Clone, Default)]
pub struct Marks {
    pub asked: String,
    /// `None` while names are not yet looked up.
    pub fingerprint: Option<String>,
    pub caller_key: Option<String>,
    /// Set for a row of a batch.
    pub occurrence: Option<u64>,
    /// An identical request of late counts, unless the caller means to repeat it.
    pub guard: bool,
    pub service_honours_keys: bool,
}

/// An earlier write that succeeded, is in flight, or has an unknown outcome.
pub struct Earlier {
    pub at: i64,
    pub outcome: Outcome,
    pub identity: String,
    pub asked: String,
    pub fingerprint: String,
    pub job: Option<String>,
    pub receipt: Receipt,
    service_key: Option<String>,
}

/// What is kept of a service's answer.
#[derive(Default)]
pub struct Receipt {
    pub request_id: Option<String>,
    pub result: Option<String>,
    pub status_url: Option<String>,
    /// The ID in the result, which outlasts it.
    pub record: Option<String>,
}

pub enum Claim {
    Mine(Ticket),
    Taken(Earlier),
}

/// The right to send one write.
pub struct Ticket {
    id: i64,
    pub service_key: String,
    _lock: HeldLock,
}

struct HeldLock(
    PathBuf,
    #[expect(dead_code, reason = "held for its lock")] std::fs::File,
);

impl Drop for HeldLock {
    fn drop(&mut self) {
        let _ = std::fs::remove_file(&self.0);
    }
}

fn name_of(value: impl Serialize) -> Option<String> {
    json!(value).as_str().map(str::to_owned)
}

impl Earlier {
    pub fn shown(&self) -> Value {
        let result = self
            .receipt
            .result
            .as_deref()
            .and_then(|result| serde_json::from_str::<Value>(result).ok());
        json!({"at": shown_time(self.at), "outcome": self.outcome, "request_id": self.receipt.request_id, "result": result})
    }

    pub fn is_same_as(&self, attempt: &Attempt, marks: &Marks) -> bool {
        let same_request =
            self.asked == marks.asked || Some(&self.fingerprint) == marks.fingerprint.as_ref();
        same_request && (self.identity == attempt.identity || self.is_of_job(attempt))
    }

    pub fn is_of_job(&self, attempt: &Attempt) -> bool {
        self.job.is_some() && self.job == attempt.job
    }

    /// Whether it is an earlier try at this very write, and not another that looks the same.
    pub fn is_own(&self, attempt: &Attempt, marks: &Marks) -> bool {
        marks.caller_key.is_some() || marks.occurrence.is_some() || self.is_of_job(attempt)
    }
}

impl Store {
    fn locks(&self) -> Result<PathBuf> {
        Ok(self.home.run()?.join("writes"))
    }

    pub async fn earlier(&self, attempt: Attempt, marks: Marks) -> Result<Option<Earlier>> {
        let locks = self.locks()?;
        self.with(move |connection| {
            durably(connection, |connection| {
                find(connection, &locks, &attempt, &marks)
            })
        })
        .await
    }

    /// Records the write as pending, unless an earlier one stands in its way.
    pub async fn claim(&self, attempt: Attempt, marks: Marks) -> Result<Claim> {
        let (locks, name) = (self.locks()?, uuid::Uuid::new_v4().to_string());
        let lock = HeldLock(locks.join(&name), files::lock(&locks.join(&name))?);
        let claim = move |connection: &Connection| {
            let earlier = find(connection, &locks, &attempt, &marks)?;
            let resumes = |earlier: &Earlier| {
                earlier.is_own(&attempt, &marks)
                    && earlier.outcome == Outcome::Unknown
                    && marks.service_honours_keys
                    && earlier.is_same_as(&attempt, &marks)
            };
            let resent_key = match earlier {
                Some(earlier) if earlier.service_key.is_some() && resumes(&earlier) => {
                    earlier.service_key
                }
                Some(earlier) => return Ok(Claim::Taken(earlier)),
                None => None,
            };
            // Given the caller's own key, the service can also tell the same write from another machine.
            let own_key = marks
                .caller_key
                .clone()
                .filter(|key| key.bytes().all(|byte| byte.is_ascii_graphic()));
            let service_key = resent_key.or(own_key).unwrap_or_else(|| name.clone());
            let id = insert(connection, &attempt, Outcome::Pending, None, None)?;
            connection
                .prepare_cached("UPDATE writes SET asked = ?, fingerprint = ?, occurrence = ?, caller_key = ?, service_key = ?, lock = ? WHERE id = ?")?
                .execute(params![marks.asked, marks.fingerprint, marks.occurrence.map(|n| n as i64), marks.caller_key, marks.service_honours_keys.then_some(&service_key), name, id])?;
            Ok(Claim::Mine(Ticket {
                id,
                service_key,
                _lock: lock,
            }))
        };
        self.with(move |connection| durably(connection, claim))
            .await
    }

    /// If this is lost, the entry reads as unknown, which is safe.
    pub async fn settle(
        &self,
        ticket: Ticket,
        outcome: Outcome,
        error: Option<Subtype>,
        receipt: Receipt,
    ) -> Result<()> {
        let sql = "UPDATE writes SET outcome = ?, error = ?, request_id = ?, result = ?, status_url = ?, record = ?, lock = NULL WHERE id = ?";
        self.with(move |connection| {
            let Receipt {
                request_id,
                result,
                status_url,
                record,
            } = receipt;
            let values = params![
                name_of(outcome),
                name_of(error),
                request_id,
                result,
                status_url,
                record,
                ticket.id
            ];
            connection.prepare_cached(sql)?.execute(values)?;
            drop(ticket);
            Ok(())
        })
        .await
    }

    /// Adds an attempt that sent nothing to the audit log, if that can be written.
    pub async fn note(
        &self,
        attempt: Attempt,
        outcome: Outcome,
        error: Option<&Error>,
        request_id: Option<String>,
    ) {
        let error = error.map(|error| error.subtype);
        let _ = self
            .with(move |connection| insert(connection, &attempt, outcome, error, request_id))
            .await;
    }

    /// Marks the writes whose senders died, and drops the results that nothing can ask for any more.
    pub async fn tidy_ledger(&self) -> Result<()> {
        let locks = self.locks()?;
        let tidy = move |connection: &Connection| {
            let mut pending =
                connection.prepare("SELECT id, lock FROM writes WHERE outcome = 'pending'")?;
            for entry in pending
                .query_map([], |row| Ok((row.get(0)?, row.get::<_, String>(1)?)))?
                .collect::<Vec<_>>()
            {
                let (id, lock) = entry?;
                is_abandoned(connection, &locks.join(lock), id)?;
            }
            let expire = "UPDATE writes SET result = NULL WHERE result IS NOT NULL AND caller_key IS NULL AND job IS NULL AND at < ?";
            connection
                .execute(expire, [now() - DUPLICATE_WINDOW])
                .map(drop)
        };
        self.with(move |connection| durably(connection, tidy)).await
    }
}

fn insert(
    connection: &Connection,
    attempt: &Attempt,
    outcome: Outcome,
    error: Option<Subtype>,
    request_id: Option<String>,
) -> rusqlite::Result<i64> {
    let Attempt {
        service,
        identity,
        os_user,
        agent,
        command,
        method,
        url,
        job,
    } = attempt;
    let sql = "INSERT INTO writes (at, service, identity, os_user, agent, command, method, url, job, outcome, error, request_id)
               VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)";
    let values = params![
        now(),
        service,
        identity,
        os_user,
        agent,
        command,
        method,
        url,
        job,
        name_of(outcome),
        name_of(error),
        request_id
    ];
    connection.prepare_cached(sql)?.insert(values)
}

/// Must run in a write transaction: a sender frees its lock only after its own has committed.
fn is_abandoned(connection: &Connection, lock: &Path, id: i64) -> rusqlite::Result<bool> {
    if files::is_locked(lock) {
        return Ok(false);
    }
    let _ = std::fs::remove_file(lock);
    connection
        .execute(
            "UPDATE writes SET outcome = 'unknown', lock = NULL WHERE id = ?",
            [id],
        )
        .map(|_| true)
}

fn find(
    connection: &Connection,
    locks: &Path,
    attempt: &Attempt,
    marks: &Marks,
) -> rusqlite::Result<Option<Earlier>> {
    const RECENT: &str = "(job = :job OR (:guard AND identity = :identity AND (at > :since OR outcome = 'pending')))";
    let matching = match (&marks.caller_key, &marks.fingerprint, marks.occurrence) {
        (Some(_), ..) => "service = :service AND caller_key = :key".to_owned(),
        (None, None, _) => {
            format!("asked = :asked AND job IS NOT NULL AND occurrence IS :occurrence AND {RECENT}")
        }
        (None, Some(_), Some(_)) => {
            format!("fingerprint = :fingerprint AND occurrence = :occurrence AND {RECENT}")
        }
        (None, Some(_), None) => format!("fingerprint = :fingerprint AND {RECENT}"),
    };
    let sql = format!(
        "SELECT id, at, outcome, identity, asked, fingerprint, job, request_id, result, status_url, service_key, lock
         FROM writes
         WHERE {matching} AND outcome IN ('pending', 'succeeded', 'unknown') ORDER BY id DESC LIMIT 1"
    );
    let since = now()
        - if marks.occurrence.is_some() {
            ROW_WINDOW
        } else {
            DUPLICATE_WINDOW
        };
    let occurrence = marks.occurrence.map(|number| number as i64);
    let values = named_params! {
        ":service": attempt.service, ":key": marks.caller_key, ":asked": marks.asked, ":fingerprint": marks.fingerprint,
        ":occurrence": occurrence, ":job": attempt.job, ":guard": marks.guard, ":identity": attempt.identity, ":since": since,
    };
    let used: Vec<_> = values
        .iter()
        .copied()
        .filter(|(name, _)| sql.contains(name))
        .collect();
    let read = |row: &rusqlite::Row| {
        let outcome = match row.get::<_, String>("outcome")?.as_str() {
            "succeeded" => Outcome::Succeeded,
            "pending"
                if !is_abandoned(
                    connection,
                    &locks.join(row.get::<_, String>("lock")?),
                    row.get("id")?,
                )? =>
            {
                Outcome::Pending
            }
            _ => Outcome::Unknown,
        };
        Ok(Earlier {
            at: row.get("at")?,
            identity: row.get("identity")?,
            asked: row.get("asked")?,
            fingerprint: row.get("fingerprint")?,
            job: row.get("job")?,
            receipt: Receipt {
                request_id: row.get("request_id")?,
                result: row.get("result")?,
                status_url: row.get("status_url")?,
                record: None,
            },
            service_key: row.get("service_key")?,
            outcome,
        })
    };
    connection
        .prepare_cached(&sql)?
        .query_row(used.as_slice(), read)
        .optional()
}
