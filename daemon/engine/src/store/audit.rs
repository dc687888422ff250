//! The ledger, read as an audit log.

use jiff::Timestamp;
use rusqlite::{Row, params};
use serde::Serialize;
use yuan_shared::Result;
use yuan_shared::backend::{AuditFilter, AuditOutcome};

use crate::clock::shown_time;
use crate::store::database::Store;

const MATCHING: &str =
    "FROM writes WHERE (?1 IS NULL OR service = ?1) AND (?2 IS NULL OR outcome = ?2)
                        AND (?3 IS NULL OR at >= ?3) AND (?4 IS NULL OR at <= ?4)
                        AND (NOT ?5 OR plan IS NULL OR id = (
                            SELECT id FROM writes AS own WHERE own.plan = writes.plan AND (?2 IS NULL OR own.outcome = ?2)
                            ORDER BY step, id LIMIT 1))";
/// A plan's entry is that of its first step, with these counts.
const OUTCOMES: &str = "CASE WHEN ?5 AND plan NOTNULL THEN (
    SELECT json_group_object(outcome, count) FROM (
        SELECT outcome, count(*) AS count FROM writes AS own WHERE own.plan = writes.plan GROUP BY outcome)) END";

#[derive(Serialize)]
pub struct AuditEntry {
    pub id: i64,
    time: Timestamp,
    service: String,
    identity: String,
    os_user: String,
    agent: Option<String>,
    command: String,
    method: String,
    url: String,
    record: Option<String>,
    outcome: String,
    error: Option<String>,
    request_id: Option<String>,
    job: Option<String>,
    plan_id: Option<String>,
    record_name: Option<String>,
    /// With `--by-plan`, how many entries of its plan came to each outcome.
    #[serde(skip_serializing_if = "Option::is_none")]
    outcomes: Option<serde_json::Value>,
}

impl Store {
    pub async fn count_audit_entries(&self, filter: AuditFilter) -> Result<u64> {
        self.with(move |connection| {
            let (outcome, since, until) = stored_forms(&filter);
            let count: i64 = connection.query_row(
                &format!("SELECT count(*) {MATCHING}"),
                params![filter.service, outcome, since, until, filter.by_plan],
                |row| row.get(0),
            )?;
            Ok(count as u64)
        })
        .await
    }

    /// The newest entries whose IDs are below `before`.
    pub async fn audit_entries(
        &self,
        filter: AuditFilter,
        before: i64,
        most: u64,
    ) -> Result<Vec<AuditEntry>> {
        self.with(move |connection| {
            let (outcome, since, until) = stored_forms(&filter);
            connection
                .prepare(&format!(
                    "SELECT *, {OUTCOMES} AS outcomes {MATCHING} AND id < ?6 ORDER BY id DESC LIMIT ?7"
                ))?
                .query_map(
                    params![filter.service, outcome, since, until, filter.by_plan, before, most as i64],
                    entry,
                )?
                .collect()
        })
        .await
    }
}

fn stored_forms(filter: &AuditFilter) -> (Option<&'static str>, Option<i64>, Option<i64>) {
    (
        filter.outcome.map(AuditOutcome::name),
        filter.since.map(Timestamp::as_millisecond),
        filter.until.map(Timestamp::as_millisecond),
    )
}

fn entry(row: &Row) -> rusqlite::Result<AuditEntry> {
    let outcomes: Option<String> = row.get("outcomes")?;
    Ok(AuditEntry {
        id: row.get("id")?,
        time: shown_time(row.get("at")?),
        service: row.get("service")?,
        identity: row.get("identity")?,
        os_user: row.get("os_user")?,
        agent: row.get("agent")?,
        command: row.get("command")?,
        method: row.get("method")?,
        url: row.get("url")?,
        record: row.get("record")?,
        outcome: row.get("outcome")?,
        error: row.get("error")?,
        request_id: row.get("request_id")?,
        job: row.get("job")?,
        plan_id: row.get("plan")?,
        record_name: row.get("record_name")?,
        outcomes: outcomes.and_then(|json| serde_json::from_str(&json).ok()),
    })
}
