//! The saved plans. What became of each step is read from the ledger.

use futures_util::stream::{self, BoxStream};
use futures_util::{StreamExt, TryStreamExt};
use rusqlite::{Connection, OptionalExtension, Row, named_params, params};
use serde::de::DeserializeOwned;
use serde_json::Value;
use sha2::{Digest, Sha256};
use yuan_shared::backend::AuditOutcome;
use yuan_shared::{Error, Result};

use super::database::{Store, in_transaction, unknown_word};
use crate::stored_plan::{Step, StoredCommand};

const DAY: i64 = 24 * 60 * 60 * 1000;
const PREVIEW_LIFE: i64 = DAY;
const APPLIED_LIFE: i64 = 30 * DAY;
const STEPS_AT_A_TIME: usize = 256;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Status {
    Preparing,
    Saved,
    /// It has been applied, and not every step is done.
    Started,
    Complete,
    Stale,
    /// The same requests were sent by another plan.
    Used,
}

const STATUSES: [(Status, &str); 6] = [
    (Status::Preparing, "preparing"),
    (Status::Saved, "saved"),
    (Status::Started, "started"),
    (Status::Complete, "complete"),
    (Status::Stale, "stale"),
    (Status::Used, "used"),
];

impl Status {
    pub fn name(self) -> &'static str {
        STATUSES[self as usize].1
    }
}

#[derive(Clone)]
pub struct PlanEntry {
    pub id: String,
    pub status: Status,
    pub command: String,
    pub steps: u64,
    pub created_at: i64,
    pub applied_at: Option<i64>,
    pub expires_at: i64,
    pub fingerprint: String,
    pub signature: Option<String>,
    /// Its own ID, or that of the first plan of the batch that it carries on.
    pub run: String,
    pub successor: Option<String>,
    pub undoes: Option<String>,
    pub has_key: bool,
    pub left_out: u64,
    pub is_received: bool,
}

impl PlanEntry {
    pub fn new(id: String, command: String, now: i64) -> Self {
        Self {
            run: id.clone(),
            id,
            status: Status::Preparing,
            command,
            steps: 0,
            created_at: now,
            applied_at: None,
            expires_at: now + PREVIEW_LIFE,
            fingerprint: String::new(),
            signature: None,
            successor: None,
            undoes: None,
            has_key: false,
            left_out: 0,
            is_received: false,
        }
    }

    pub fn is_complete(&self) -> bool {
        self.status == Status::Complete
    }

    pub fn start(&mut self, now: i64) {
        self.status = Status::Started;
        self.applied_at = Some(now);
        self.expires_at = now + APPLIED_LIFE;
    }
}

/// A step, with the ledger's latest entry for it.
pub struct Tracked {
    pub step: Step,
    pub sent: Option<Sent>,
}

pub struct Sent {
    pub entry: i64,
    pub outcome: AuditOutcome,
    pub error: Option<String>,
    pub request_id: Option<String>,
    pub result: Option<Value>,
    /// After a 201, the path of the new record. It is empty if the reply named none.
    pub created: Option<String>,
    pub status_url: Option<String>,
}

impl Tracked {
    pub fn outcome(&self) -> Option<AuditOutcome> {
        self.sent.as_ref().map(|sent| sent.outcome)
    }

    pub fn is_applied(&self) -> bool {
        self.outcome() == Some(AuditOutcome::Succeeded)
    }

    pub fn is_in_doubt(&self) -> bool {
        matches!(
            self.outcome(),
            Some(AuditOutcome::Unknown | AuditOutcome::Pending)
        )
    }

    /// Whether the service has certainly not applied it.
    pub fn is_outstanding(&self) -> bool {
        !self.is_applied() && !self.is_in_doubt()
    }
}

#[derive(Clone, Copy)]
pub enum Selection {
    All,
    LastFirst,
    OfCommand(usize),
}

impl Store {
    /// Writes the entry, and adds these commands and steps to it.
    pub async fn save_plan(
        &self,
        plan: &PlanEntry,
        commands: &[StoredCommand],
        steps: &[Step],
    ) -> Result<()> {
        let plan = plan.clone();
        let commands = commands.iter().map(to_json).collect::<Result<Vec<_>>>()?;
        let steps = steps.iter().map(step_columns).collect::<Result<Vec<_>>>()?;
        self.with(move |connection| {
            in_transaction(connection, |connection| {
                write_entry(connection, &plan)?;
                for (number, command) in commands.iter().enumerate() {
                    let hash = hex::encode(&Sha256::digest(command)[..16]);
                    connection
                        .prepare_cached("INSERT OR IGNORE INTO commands VALUES (?, ?)")?
                        .execute([&hash, command])?;
                    connection
                        .prepare_cached("INSERT OR REPLACE INTO plan_commands VALUES (?, ?, ?)")?
                        .execute(params![plan.id, number as i64, hash])?;
                }
                steps
                    .iter()
                    .try_for_each(|step| write_step(connection, &plan.id, step))
            })
        })
        .await
    }

    /// Writes the entry of a plan that has been applied, and uses up the saved plans of the same requests.
    pub async fn save_applied_plan(&self, plan: &PlanEntry) -> Result<()> {
        let plan = plan.clone();
        self.with(move |connection| {
            in_transaction(connection, |connection| {
                write_entry(connection, &plan)?;
                connection
                    .prepare_cached(
                        "UPDATE plans SET status = 'used', successor = ? WHERE status = 'saved' AND fingerprint = ?",
                    )?
                    .execute([&plan.id, &plan.fingerprint])
                    .map(drop)
            })
        })
        .await
    }

    pub async fn save_step(&self, plan: &str, step: &Step) -> Result<()> {
        let (plan, step) = (plan.to_owned(), step_columns(step)?);
        self.with(move |connection| write_step(connection, &plan, &step))
            .await
    }

    pub async fn mark_plan_received(&self, id: &str) -> Result<()> {
        let id = id.to_owned();
        self.with(move |connection| {
            connection
                .execute("UPDATE plans SET is_received = 1 WHERE id = ?", [id])
                .map(drop)
        })
        .await
    }

    pub async fn plan(&self, id: &str) -> Result<Option<PlanEntry>> {
        let values = vec![id.to_owned().into(), self.clock.now().into()];
        Ok(self
            .select_plans("WHERE id = ? AND expires_at >= ?", values)
            .await?
            .pop())
    }

    /// The newest first.
    pub async fn plans(&self) -> Result<Vec<PlanEntry>> {
        self.select_plans(
            "WHERE status != 'preparing' ORDER BY created_at DESC, rowid DESC",
            Vec::new(),
        )
        .await
    }

    pub async fn expired_plans(&self) -> Result<Vec<PlanEntry>> {
        self.select_plans("WHERE expires_at < ?", vec![self.clock.now().into()])
            .await
    }

    /// The plans that still have a key, though they are used up or nobody has applied them for a day.
    pub async fn plans_with_idle_key(&self) -> Result<Vec<PlanEntry>> {
        let rest = "WHERE has_key AND (status = 'used' OR coalesce(applied_at, created_at) < ?)";
        self.select_plans(rest, vec![(self.clock.now() - DAY).into()])
            .await
    }

    pub async fn undos_of(&self, id: &str) -> Result<Vec<PlanEntry>> {
        self.select_plans(
            "WHERE undoes = ? AND applied_at IS NOT NULL",
            vec![id.to_owned().into()],
        )
        .await
    }

    /// The latest run of this batch in the last day.
    pub async fn latest_run(&self, signature: &str) -> Result<Option<PlanEntry>> {
        let values = vec![signature.to_owned().into(), (self.clock.now() - DAY).into()];
        let rest =
            "WHERE signature = ? AND applied_at > ? ORDER BY applied_at DESC, rowid DESC LIMIT 1";
        Ok(self.select_plans(rest, values).await?.pop())
    }

    pub async fn count_done_rows(&self, run: &str) -> Result<u64> {
        let run = run.to_owned();
        let sql = "SELECT count(*) FROM writes WHERE run = ? AND occurrence IS NOT NULL AND outcome = 'succeeded'";
        self.with(move |connection| {
            connection.query_row(sql, [run], |row| Ok(row.get::<_, i64>(0)? as u64))
        })
        .await
    }

    async fn select_plans(
        &self,
        rest: &'static str,
        values: Vec<rusqlite::types::Value>,
    ) -> Result<Vec<PlanEntry>> {
        if !self.exists() {
            return Ok(Vec::new());
        }
        self.with(move |connection| {
            connection
                .prepare_cached(&format!("SELECT * FROM plans {rest}"))?
                .query_map(rusqlite::params_from_iter(values), read_entry)?
                .collect()
        })
        .await
    }

    pub async fn plan_commands(&self, id: &str) -> Result<Vec<StoredCommand>> {
        let id = id.to_owned();
        let sql = "SELECT command FROM plan_commands JOIN commands USING (hash) WHERE plan = ? ORDER BY number";
        self.with(move |connection| {
            connection
                .prepare_cached(sql)?
                .query_map([id], |row| parsed(row, "command"))?
                .collect()
        })
        .await
    }

    /// The steps, a few hundred in memory at a time.
    pub fn plan_steps(
        &self,
        id: &str,
        selection: Selection,
    ) -> BoxStream<'static, Result<Tracked>> {
        let start = match selection {
            Selection::All => (0, 0),
            Selection::LastFirst => (i64::MAX, 0),
            Selection::OfCommand(command) => (command as i64, 0),
        };
        let (store, id) = (self.clone(), id.to_owned());
        let chunks = stream::try_unfold(Some(start), move |after| {
            let (store, id) = (store.clone(), id.clone());
            async move {
                let Some(after) = after else { return Ok(None) };
                let steps = store
                    .with(move |connection| select_steps(connection, &id, selection, after))
                    .await?;
                let last = steps.get(STEPS_AT_A_TIME - 1);
                let next = last.map(|last| (last.step.command as i64, last.step.number as i64));
                Ok::<_, Error>(Some((stream::iter(steps).map(Ok), next)))
            }
        });
        chunks.try_flatten().boxed()
    }

    /// Forgets a plan, and the results that the ledger kept for its sake.
    pub async fn delete_plan(&self, id: &str) -> Result<()> {
        let id = id.to_owned();
        self.with(move |connection| {
            in_transaction(connection, |connection| {
                for sql in [
                    "DELETE FROM commands WHERE hash IN (SELECT hash FROM plan_commands WHERE plan = ?1)
                     AND NOT EXISTS (SELECT 1 FROM plan_commands WHERE hash = commands.hash AND plan != ?1)",
                    "DELETE FROM plan_commands WHERE plan = ?",
                    "DELETE FROM plan_steps WHERE plan = ?",
                    "DELETE FROM plans WHERE id = ?",
                    "UPDATE writes SET result = NULL WHERE plan = ? AND caller_key IS NULL",
                ] {
                    connection.prepare_cached(sql)?.execute([&id])?;
                }
                Ok(())
            })
        })
        .await
    }
}

struct StepColumns {
    command: i64,
    number: i64,
    json: String,
}

fn step_columns(step: &Step) -> Result<StepColumns> {
    Ok(StepColumns {
        command: step.command as i64,
        number: step.number as i64,
        json: to_json(step)?,
    })
}

fn to_json(value: &impl serde::Serialize) -> Result<String> {
    serde_json::to_string(value).map_err(Error::bug)
}

fn parsed<T: DeserializeOwned>(row: &Row, column: &str) -> rusqlite::Result<T> {
    serde_json::from_str(row.get_ref(column)?.as_str()?).map_err(|cause| {
        rusqlite::Error::FromSqlConversionFailure(0, rusqlite::types::Type::Text, cause.into())
    })
}

fn write_step(connection: &Connection, plan: &str, step: &StepColumns) -> rusqlite::Result<()> {
    connection
        .prepare_cached("INSERT OR REPLACE INTO plan_steps VALUES (?, ?, ?, ?)")?
        .execute(params![plan, step.command, step.number, step.json])
        .map(drop)
}

fn write_entry(connection: &Connection, plan: &PlanEntry) -> rusqlite::Result<()> {
    connection
        .prepare_cached(
            "INSERT OR REPLACE INTO plans VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
        )?
        .execute(params![
            plan.id,
            plan.status.name(),
            plan.command,
            plan.steps as i64,
            plan.created_at,
            plan.applied_at,
            plan.expires_at,
            plan.fingerprint,
            plan.signature,
            plan.run,
            plan.successor,
            plan.undoes,
            plan.has_key,
            plan.left_out as i64,
            plan.is_received,
        ])
        .map(drop)
}

fn read_entry(row: &Row) -> rusqlite::Result<PlanEntry> {
    let word: String = row.get("status")?;
    let known = STATUSES.iter().find(|(_, name)| *name == word);
    let (status, _) = known.ok_or_else(|| unknown_word(word.clone()))?;
    Ok(PlanEntry {
        id: row.get("id")?,
        status: *status,
        command: row.get("command")?,
        steps: row.get::<_, i64>("steps")? as u64,
        created_at: row.get("created_at")?,
        applied_at: row.get("applied_at")?,
        expires_at: row.get("expires_at")?,
        fingerprint: row.get("fingerprint")?,
        signature: row.get("signature")?,
        run: row.get("run")?,
        successor: row.get("successor")?,
        undoes: row.get("undoes")?,
        has_key: row.get("has_key")?,
        left_out: row.get::<_, i64>("left_out")? as u64,
        is_received: row.get("is_received")?,
    })
}

fn select_steps(
    connection: &Connection,
    plan: &str,
    selection: Selection,
    (command, number): (i64, i64),
) -> rusqlite::Result<Vec<Tracked>> {
    let rest = match selection {
        Selection::All => "(command, number) > (:command, :number) ORDER BY command, number",
        Selection::LastFirst => {
            "(command, number) < (:command, :number) ORDER BY command DESC, number DESC"
        }
        Selection::OfCommand(_) => "command = :command AND number > :number ORDER BY number",
    };
    let sql = format!(
        "SELECT step FROM plan_steps WHERE plan = :plan AND {rest} LIMIT {STEPS_AT_A_TIME}"
    );
    let tracked = |row: &Row| {
        let step: Step = parsed(row, "step")?;
        Ok(Tracked {
            sent: select_sent(connection, plan, &step)?,
            step,
        })
    };
    connection
        .prepare_cached(&sql)?
        .query_map(
            named_params! {":plan": plan, ":command": command, ":number": number},
            tracked,
        )?
        .collect()
}

/// A refusal does not prove that an earlier try, whose outcome is unknown, was not applied.
fn select_sent(connection: &Connection, plan: &str, step: &Step) -> rusqlite::Result<Option<Sent>> {
    let sql = "SELECT * FROM writes WHERE (plan = ? AND step = ?) OR id = ? ORDER BY outcome = 'failed', id DESC LIMIT 1";
    let sent = |row: &Row| {
        let outcome: String = row.get("outcome")?;
        let result: Option<String> = row.get("result")?;
        Ok(Sent {
            entry: row.get("id")?,
            outcome: AuditOutcome::named(&outcome).ok_or_else(|| unknown_word(outcome))?,
            error: row.get("error")?,
            request_id: row.get("request_id")?,
            result: result.and_then(|json| serde_json::from_str(&json).ok()),
            created: row.get("created")?,
            status_url: row.get("status_url")?,
        })
    };
    connection
        .prepare_cached(sql)?
        .query_row(params![plan, step.number as i64, step.inherited], sent)
        .optional()
}
