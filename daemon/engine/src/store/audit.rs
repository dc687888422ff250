//! `audit list`: the newest attempts first.

use rusqlite::{Connection, params};
use serde_json::{Value, json};
use yuan_shared::Result;
use yuan_shared::backend::AuditFilter;
use yuan_shared::event::{ListMeta, Meta};

use super::shown_time;
use crate::run::Run;

const ROWS_AT_A_TIME: u64 = 2000;
const MATCHING: &str =
    "FROM writes WHERE (?1 IS NULL OR service = ?1) AND (?2 IS NULL OR outcome = ?2)
                        AND (?3 IS NULL OR at >= ?3) AND (?4 IS NULL OR at <= ?4) AND id < ?5";

pub(crate) async fn list(run: &Run, filter: AuditFilter) -> Result<Meta> {
    let store = &run.core.store;
    let (mut sent, mut before, mut total) = (0, i64::MAX, 0);
    run.emit_rows::<Value>(&[]).await?;
    if store.exists() {
        store.tidy_ledger().await?;
        let count = format!("SELECT count(*), ?6 {MATCHING}");
        let counted = filter.clone();
        total = store
            .with(move |connection| {
                query(connection, &count, &counted, before, 0, |row| {
                    row.get::<_, i64>(0)
                })
            })
            .await?[0] as u64;
    }
    let wanted = filter.limit.unwrap_or(u64::MAX).min(total);
    while sent < wanted {
        let (sql, filter, most) = (
            format!("SELECT * {MATCHING} ORDER BY id DESC LIMIT ?6"),
            filter.clone(),
            ROWS_AT_A_TIME.min(wanted - sent),
        );
        let entries = store
            .with(move |connection| query(connection, &sql, &filter, before, most, entry))
            .await?;
        let Some(last) = entries.last().and_then(|entry| entry["id"].as_i64()) else {
            break;
        };
        (sent, before) = (sent + entries.len() as u64, last);
        run.emit_rows(&entries).await?;
    }
    let list = ListMeta {
        total: Some(total),
        has_more: Some(sent < total),
        ..ListMeta::default()
    };
    Ok(Meta {
        list: Some(list),
        ..Meta::default()
    })
}

fn query<T>(
    connection: &Connection,
    sql: &str,
    filter: &AuditFilter,
    before: i64,
    most: u64,
    read: fn(&rusqlite::Row) -> rusqlite::Result<T>,
) -> rusqlite::Result<Vec<T>> {
    let [since, until] =
        [filter.since, filter.until].map(|time| time.map(|time| time.as_millisecond()));
    connection
        .prepare(sql)?
        .query_map(
            params![
                filter.service,
                filter.outcome.map(|outcome| outcome.name()),
                since,
                until,
                before,
                most as i64
            ],
            read,
        )?
        .collect()
}

fn entry(row: &rusqlite::Row) -> rusqlite::Result<Value> {
    let mut entry = json!({"id": row.get::<_, i64>("id")?, "time": shown_time(row.get("at")?)});
    for name in [
        "service",
        "identity",
        "os_user",
        "agent",
        "command",
        "method",
        "url",
        "record",
        "outcome",
        "error",
        "request_id",
        "job",
    ] {
        entry[name] = row.get::<_, Option<String>>(name)?.into();
    }
    Ok(entry)
}
