//! The list of jobs, in the state database.

use rusqlite::{Connection, params};
use serde::{Deserialize, Serialize};
use serde_json::json;
use yuan_shared::call::Pages;
use yuan_shared::event::Progress;
use yuan_shared::{Result, now};

use crate::store::{Store, durably};

pub use yuan_shared::report::JobState as Status;

/// How far a list had been read and written down.
#[derive(Clone, Serialize, Deserialize)]
pub struct Checkpoint {
    pub output_bytes: u64,
    pub progress: Progress,
    pub rest: Pages,
}

pub struct Row {
    pub id: String,
    pub command: String,
    pub status: Status,
    pub needs_token: bool,
    pub created_at: i64,
    pub started_at: Option<i64>,
    pub finished_at: Option<i64>,
    pub estimate: Option<i64>,
    pub progress: Progress,
    pub checkpoint: Option<Checkpoint>,
}

fn select(
    connection: &Connection,
    rest: &str,
    values: impl rusqlite::Params,
) -> rusqlite::Result<Vec<Row>> {
    fn parsed<T: serde::de::DeserializeOwned>(
        row: &rusqlite::Row,
        name: &str,
    ) -> rusqlite::Result<Option<T>> {
        Ok(row
            .get::<_, Option<String>>(name)?
            .and_then(|json| serde_json::from_str(&json).ok()))
    }
    let read = |row: &rusqlite::Row| {
        Ok(Row {
            id: row.get("id")?,
            command: row.get("command")?,
            status: serde_json::from_value(row.get::<_, String>("status")?.into())
                .unwrap_or(Status::Failed),
            needs_token: row.get("needs_token")?,
            created_at: row.get("created_at")?,
            started_at: row.get("started_at")?,
            finished_at: row.get("finished_at")?,
            estimate: row.get("estimate")?,
            progress: parsed(row, "progress")?.unwrap_or_default(),
            checkpoint: parsed(row, "checkpoint")?,
        })
    };
    connection
        .prepare_cached(&format!("SELECT * FROM jobs {rest}"))?
        .query_map(values, read)?
        .collect()
}

impl Store {
    /// The newest first; only `id` if that is given.
    pub(super) async fn jobs(&self, id: Option<&str>) -> Result<Vec<Row>> {
        if !self.exists() {
            return Ok(Vec::new());
        }
        let id = id.map(str::to_owned);
        self.with(move |connection| match id {
            Some(id) => select(connection, "WHERE id = ?", [id]),
            None => select(connection, "ORDER BY rowid DESC", []),
        })
        .await
    }

    /// Returns the ID of the job that does this work: `id`, unless an unfinished one has the same signature.
    pub(super) async fn add_job(
        &self,
        id: String,
        command: String,
        signature: String,
        needs_token: bool,
    ) -> Result<String> {
        let add = move |connection: &Connection| {
            if let Some(twin) = select(
                connection,
                "WHERE signature = ? AND finished_at IS NULL AND NOT cancel",
                [&signature],
            )?
            .pop()
            {
                return Ok(twin.id);
            }
            let sql = "INSERT INTO jobs (id, command, signature, status, needs_token, created_at) VALUES (?, ?, ?, 'queued', ?, ?)";
            connection
                .execute(sql, params![id, command, signature, needs_token, now()])
                .map(|_| id)
        };
        self.with(move |connection| durably(connection, add)).await
    }

    /// Records that the job is running. Returns whether somebody has asked to cancel it.
    pub(super) async fn report_job(
        &self,
        id: &str,
        progress: &Progress,
        estimate: Option<i64>,
        checkpoint: Option<&Checkpoint>,
    ) -> Result<bool> {
        let values = (
            now(),
            json!(progress).to_string(),
            estimate,
            checkpoint.map(|it| json!(it).to_string()),
            id.to_owned(),
        );
        let sql = "UPDATE jobs SET status = 'running', started_at = coalesce(started_at, ?), progress = ?, estimate = ?, checkpoint = ?
                   WHERE id = ? RETURNING cancel";
        self.with(move |connection| {
            connection
                .prepare_cached(sql)?
                .query_row(values, |row| row.get(0))
        })
        .await
    }

    pub(super) async fn finish_job(&self, id: &str, status: Status) -> Result<()> {
        let values = (
            json!(status).as_str().map(str::to_owned),
            now(),
            id.to_owned(),
        );
        let sql = "UPDATE jobs SET status = ?, finished_at = ?, estimate = NULL, checkpoint = NULL WHERE id = ?";
        self.with(move |connection| {
            durably(connection, |connection| {
                connection.execute(sql, values).map(drop)
            })
        })
        .await
    }

    pub(super) async fn ask_to_cancel(&self, id: &str) -> Result<()> {
        let id = id.to_owned();
        self.with(move |connection| {
            durably(connection, |connection| {
                connection
                    .execute("UPDATE jobs SET cancel = 1 WHERE id = ?", [id])
                    .map(drop)
            })
        })
        .await
    }

    pub(super) async fn is_cancelled(&self, id: &str) -> Result<bool> {
        let id = id.to_owned();
        self.with(move |connection| {
            connection.query_row("SELECT cancel FROM jobs WHERE id = ?", [id], |row| {
                row.get(0)
            })
        })
        .await
    }

    pub(super) async fn delete_job(&self, id: String) -> Result<()> {
        self.with(move |connection| {
            connection.execute(
                "UPDATE writes SET result = NULL WHERE job = ? AND caller_key IS NULL",
                [&id],
            )?;
            connection
                .execute("DELETE FROM jobs WHERE id = ?", [&id])
                .map(drop)
        })
        .await
    }
}
