//! The list of jobs.

use rusqlite::{Connection, Row, params};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use yuan_shared::call::Pages;
use yuan_shared::event::Progress;
use yuan_shared::report::JobState;
use yuan_shared::{Error, Result};

use crate::store::database::{Store, in_transaction, unknown_word};

const STATES: [(JobState, &str); 5] = [
    (JobState::Queued, "queued"),
    (JobState::Running, "running"),
    (JobState::Succeeded, "succeeded"),
    (JobState::Failed, "failed"),
    (JobState::Cancelled, "cancelled"),
];

/// How far a list had been read and written down.
#[derive(Clone, Serialize, Deserialize)]
pub struct Checkpoint {
    pub output_bytes: u64,
    pub progress: Progress,
    pub rest: Pages,
    /// The list's total then.
    #[serde(default)]
    pub total: Option<u64>,
}

pub struct JobEntry {
    pub id: String,
    /// A job that was made later has a higher one.
    pub sequence: i64,
    pub command: String,
    pub state: JobState,
    /// It runs on a token from the environment, which is never stored.
    pub needs_token: bool,
    pub is_cancelled: bool,
    pub created_at: i64,
    pub started_at: Option<i64>,
    pub finished_at: Option<i64>,
    pub estimate: Option<i64>,
    pub progress: Progress,
    pub checkpoint: Option<Checkpoint>,
}

#[derive(Clone)]
pub struct NewJob {
    pub id: String,
    pub command: String,
    /// The same for the same command, file and identity.
    pub signature: String,
    pub needs_token: bool,
}

impl Store {
    /// The newest first.
    pub async fn jobs(&self) -> Result<Vec<JobEntry>> {
        self.select_jobs("ORDER BY rowid DESC", Vec::new()).await
    }

    /// The oldest first.
    pub async fn unfinished_jobs(&self) -> Result<Vec<JobEntry>> {
        self.select_jobs("WHERE finished_at IS NULL ORDER BY rowid", Vec::new())
            .await
    }

    pub async fn job(&self, id: &str) -> Result<Option<JobEntry>> {
        Ok(self
            .select_jobs("WHERE id = ?", vec![id.to_owned().into()])
            .await?
            .pop())
    }

    pub async fn jobs_finished_before(&self, time: i64) -> Result<Vec<JobEntry>> {
        self.select_jobs("WHERE finished_at < ?", vec![time.into()])
            .await
    }

    async fn select_jobs(
        &self,
        rest: &'static str,
        values: Vec<rusqlite::types::Value>,
    ) -> Result<Vec<JobEntry>> {
        if !self.exists() {
            return Ok(Vec::new());
        }
        self.with(move |connection| select(connection, rest, rusqlite::params_from_iter(values)))
            .await
    }

    /// Returns the ID of the job that does this work: the new one's, unless an unfinished one has the same signature.
    pub async fn add_job(&self, job: NewJob) -> Result<String> {
        let now = self.clock.now();
        self.durably(move |connection| {
            let unfinished = "WHERE signature = ? AND finished_at IS NULL AND NOT cancel";
            if let Some(twin) = select(connection, unfinished, [&job.signature])?.pop() {
                return Ok(twin.id);
            }
            connection.execute(
                "INSERT INTO jobs (id, command, signature, status, needs_token, created_at)
                 VALUES (?, ?, ?, 'queued', ?, ?)",
                params![job.id, job.command, job.signature, job.needs_token, now],
            )?;
            Ok(job.id)
        })
        .await
    }

    /// Records that the job is running. Returns whether somebody has asked to cancel it.
    pub async fn report_job(
        &self,
        id: &str,
        progress: &Progress,
        estimate: Option<i64>,
        checkpoint: Option<&Checkpoint>,
    ) -> Result<bool> {
        let progress = serde_json::to_string(progress).map_err(Error::bug)?;
        let checkpoint = checkpoint
            .map(serde_json::to_string)
            .transpose()
            .map_err(Error::bug)?;
        let values = (
            self.clock.now(),
            progress,
            estimate,
            checkpoint,
            id.to_owned(),
        );
        self.with(move |connection| {
            in_transaction(connection, |connection| {
                connection
                    .prepare_cached(
                        "UPDATE jobs SET status = 'running', started_at = coalesce(started_at, ?), progress = ?,
                         estimate = ?, checkpoint = ? WHERE id = ? RETURNING cancel",
                    )?
                    .query_row(values, |row| row.get(0))
            })
        })
        .await
    }

    pub async fn finish_job(&self, id: &str, state: JobState) -> Result<()> {
        let name = STATES
            .iter()
            .find(|(known, _)| *known == state)
            .map(|(_, name)| *name);
        let values = (name, self.clock.now(), id.to_owned());
        let sql = "UPDATE jobs SET status = ?, finished_at = ?, estimate = NULL, checkpoint = NULL
                   WHERE id = ? AND finished_at IS NULL";
        self.durably(move |connection| connection.execute(sql, values))
            .await?;
        Ok(())
    }

    pub async fn ask_to_cancel(&self, id: &str) -> Result<()> {
        let id = id.to_owned();
        self.durably(move |connection| {
            connection.execute("UPDATE jobs SET cancel = 1 WHERE id = ?", [id])
        })
        .await?;
        Ok(())
    }

    /// Forgets jobs, and the results that the ledger kept for their sake.
    pub async fn delete_jobs(&self, ids: Vec<String>) -> Result<()> {
        self.with(move |connection| {
            in_transaction(connection, |connection| {
                let mut drop_results = connection.prepare(
                    "UPDATE writes INDEXED BY writes_with_result SET result = NULL
                     WHERE result IS NOT NULL AND caller_key IS NULL AND plan IS NULL AND job = ?",
                )?;
                let mut delete = connection.prepare("DELETE FROM jobs WHERE id = ?")?;
                for id in ids {
                    drop_results.execute([&id])?;
                    delete.execute([&id])?;
                }
                Ok(())
            })
        })
        .await
    }
}

fn select(
    connection: &Connection,
    rest: &str,
    values: impl rusqlite::Params,
) -> rusqlite::Result<Vec<JobEntry>> {
    connection
        .prepare_cached(&format!("SELECT rowid AS sequence, * FROM jobs {rest}"))?
        .query_map(values, entry)?
        .collect()
}

fn entry(row: &Row) -> rusqlite::Result<JobEntry> {
    let status: String = row.get("status")?;
    let state = STATES
        .iter()
        .find(|(_, name)| *name == status)
        .map(|(state, _)| *state);
    Ok(JobEntry {
        id: row.get("id")?,
        sequence: row.get("sequence")?,
        command: row.get("command")?,
        state: state.ok_or_else(|| unknown_word(status))?,
        needs_token: row.get("needs_token")?,
        is_cancelled: row.get("cancel")?,
        created_at: row.get("created_at")?,
        started_at: row.get("started_at")?,
        finished_at: row.get("finished_at")?,
        estimate: row.get("estimate")?,
        progress: parsed(row, "progress")?.unwrap_or_default(),
        checkpoint: parsed(row, "checkpoint")?,
    })
}

/// Without its progress or its checkpoint, a job only starts again.
fn parsed<T: DeserializeOwned>(row: &Row, column: &str) -> rusqlite::Result<Option<T>> {
    let json: Option<String> = row.get(column)?;
    Ok(json.and_then(|json| serde_json::from_str(&json).ok()))
}
