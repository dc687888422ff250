//! A write is recorded before it is sent. While it is in flight its sender holds a file lock, so a pending entry
//! whose lock is free has lost its sender.

use std::fs::File;
use std::path::{Path, PathBuf};

use rusqlite::{Connection, OptionalExtension, Row, named_params, params};
use yuan_shared::backend::AuditOutcome;
use yuan_shared::{Delivery, Result, Subtype, files};

use crate::identity::Identity;
use crate::store::database::{Store, in_transaction, unknown_word};
use crate::store::guard::{APPLIED_WINDOW, Earlier, Marks, Receipt};

/// Who tried what.
#[derive(Clone)]
pub struct Attempt {
    pub service: String,
    pub identity: Identity,
    pub os_user: String,
    pub agent: Option<String>,
    pub command: String,
    pub method: String,
    pub url: String,
    pub job: Option<String>,
    pub plan: Option<String>,
    /// The first plan of the batch that this one carries on, else this one.
    pub run: Option<String>,
    pub record_name: Option<String>,
}

/// The records that a write concerns, each as a hash of its address.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Effect {
    /// The record that its request names.
    pub addressed: Option<String>,
    pub kind: EffectKind,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub enum EffectKind {
    /// It changes, or acts on, the record that it addresses.
    #[default]
    Changes,
    Deletes,
    /// It makes a record, which is known once the service has answered.
    Creates(Option<String>),
}

pub enum Claim {
    Mine(Ticket),
    Taken(Earlier),
}

/// The right to send one write.
pub struct Ticket {
    pub entry: i64,
    pub service_key: String,
    /// An earlier command sent it under that key, and never learnt the outcome.
    pub is_resend: bool,
    /// A later write to its record may lift the guard on it.
    is_found_by_record: bool,
    _lock: HeldLock,
}

/// How a write that was claimed has ended.
pub struct Settlement {
    pub delivery: Delivery,
    pub error: Option<Subtype>,
    pub receipt: Receipt,
    pub effect: Effect,
}

struct HeldLock {
    path: PathBuf,
    _file: File,
}

impl Drop for HeldLock {
    fn drop(&mut self) {
        let _ = std::fs::remove_file(&self.path);
    }
}

impl Store {
    fn locks(&self) -> Result<PathBuf> {
        Ok(self.home.run()?.join("writes"))
    }

    /// The latest write with these marks. It changes nothing, so one that is `Pending` may have lost its sender.
    pub async fn latest(&self, attempt: Attempt, marks: Marks) -> Result<Option<Earlier>> {
        if !self.exists() {
            return Ok(None);
        }
        self.with(move |connection| latest(connection, &attempt, &marks))
            .await
    }

    /// Records the write as pending, unless an earlier one stands in its way.
    pub async fn claim(&self, attempt: Attempt, marks: Marks, effect: &Effect) -> Result<Claim> {
        let locks = self.locks()?;
        let name = uuid::Uuid::new_v4().to_string();
        let path = locks.join(&name);
        let lock = HeldLock {
            _file: files::lock(&path)?,
            path,
        };
        let is_found_by_record = marks.is_guarded() || marks.occurrence.is_some();
        let target = target_of(effect).filter(|_| is_found_by_record);
        let now = self.clock.now();
        self.durably(move |connection| {
            let mut earlier = latest(connection, &attempt, &marks)?;
            if let Some(earlier) = &mut earlier
                && earlier.outcome == AuditOutcome::Pending
                && mark_if_abandoned(connection, &locks, earlier.entry)?
            {
                earlier.outcome = AuditOutcome::Unknown;
            }
            let resent_key = match earlier {
                Some(earlier) if may_resend(&earlier, &marks) => earlier.service_key,
                Some(earlier) if earlier.stands_in_the_way(&marks, now) => return Ok(Claim::Taken(earlier)),
                _ => None,
            };
            let is_resend = resent_key.is_some();
            // Given the caller's own key, the service can also tell the same write from another machine.
            let callers_key = marks.caller_key.clone().filter(|key| key.bytes().all(|byte| byte.is_ascii_graphic()));
            let service_key = resent_key.or(callers_key).unwrap_or_else(|| name.clone());
            let entry = insert(connection, now, &attempt, AuditOutcome::Pending, None, None)?;
            connection
                .prepare_cached(
                    "UPDATE writes SET asked = ?, fingerprint = ?, occurrence = ?, caller_key = ?, service_key = ?,
                     lock = ?, target = ?, step = ? WHERE id = ?",
                )?
                .execute(params![
                    marks.asked,
                    marks.fingerprint,
                    marks.occurrence.map(|number| number as i64),
                    marks.caller_key,
                    marks.service_honours_keys.then_some(&service_key),
                    name,
                    target,
                    marks.step.map(|step| step.number as i64),
                    entry,
                ])?;
            Ok(Claim::Mine(Ticket { entry, service_key, is_resend, is_found_by_record, _lock: lock }))
        })
        .await
    }

    /// If this is lost, the entry reads as unknown, which is safe.
    pub async fn settle(&self, ticket: Ticket, settlement: Settlement) -> Result<()> {
        let Settlement {
            delivery,
            error,
            receipt,
            effect,
        } = settlement;
        self.with(move |connection| {
            let settled = in_transaction(connection, |connection| {
                connection
                    .prepare_cached(
                        "UPDATE writes SET outcome = ?, error = ?, request_id = ?, result = ?, status_url = ?, record = ?,
                         target = ?, creates = ?, created = ?, lock = NULL WHERE id = ?",
                    )?
                    .execute(params![
                        AuditOutcome::from(delivery).name(),
                        error.map(Subtype::name),
                        receipt.request_id,
                        receipt.result,
                        receipt.status_url,
                        receipt.record,
                        target_of(&effect).filter(|_| ticket.is_found_by_record),
                        matches!(effect.kind, EffectKind::Creates(_)),
receipt.created,
                        ticket.entry,
                    ])?;
                if delivery == Delivery::Applied {
                    lift_guards(connection, ticket.entry, &effect)?;
                }
                Ok(())
            });
            // The lock is freed only after the commit, so nobody takes the entry for abandoned.
            drop(ticket);
            settled
        })
        .await
    }

    /// Records what has since been learnt of a write: that its work failed, or that it was applied after all.
    pub async fn revise(
        &self,
        entry: i64,
        delivery: Delivery,
        error: Option<Subtype>,
    ) -> Result<()> {
        self.durably(move |connection| {
            connection.execute(
                "UPDATE writes SET outcome = ?, error = ?, result = NULL WHERE id = ?",
                params![
                    AuditOutcome::from(delivery).name(),
                    error.map(Subtype::name),
                    entry
                ],
            )?;
            connection.execute(
                "UPDATE writes SET lifted_by = NULL WHERE lifted_by = ?",
                [entry],
            )?;
            Ok(())
        })
        .await
    }

    /// Adds an attempt that sent nothing to the audit log, if that can be written.
    pub async fn note(
        &self,
        attempt: Attempt,
        outcome: AuditOutcome,
        error: Option<Subtype>,
        request_id: Option<String>,
    ) {
        let now = self.clock.now();
        let _ = self
            .with(move |connection| insert(connection, now, &attempt, outcome, error, request_id))
            .await;
    }

    /// Marks the writes whose senders died, and drops the results that nothing can ask for any more.
    pub async fn tidy_ledger(&self) -> Result<()> {
        let locks = self.locks()?;
        let oldest = self.clock.now() - APPLIED_WINDOW;
        self.durably(move |connection| {
            let pending: Vec<i64> = connection
                .prepare("SELECT id FROM writes WHERE outcome = 'pending'")?
                .query_map([], |row| row.get(0))?
                .collect::<Result<_, _>>()?;
            for entry in pending {
                mark_if_abandoned(connection, &locks, entry)?;
            }
            connection.execute(
                "UPDATE writes INDEXED BY writes_with_result SET result = NULL
                 WHERE result IS NOT NULL AND caller_key IS NULL AND plan IS NULL AND job IS NULL AND at < ?",
                [oldest],
            )?;
            Ok(())
        })
        .await
    }

    /// The identity that a job's first write was sent as.
    pub async fn first_sender(&self, job: &str) -> Result<Option<Identity>> {
        let job = job.to_owned();
        self.with(move |connection| {
            let sql = "SELECT identity FROM writes WHERE job = ? AND asked IS NOT NULL LIMIT 1";
            let identity = |row: &Row| {
                Ok(Identity {
                    label: row.get(0)?,
                    ..Identity::default()
                })
            };
            connection.query_row(sql, [job], identity).optional()
        })
        .await
    }
}

fn target_of(effect: &Effect) -> Option<String> {
    match &effect.kind {
        EffectKind::Creates(made) => made.clone(),
        EffectKind::Changes | EffectKind::Deletes => effect.addressed.clone(),
    }
}

/// A write whose outcome is unknown is sent again if the caller says so. The run that sent it may also ask a service that
/// honours idempotency keys.
fn may_resend(earlier: &Earlier, marks: &Marks) -> bool {
    let is_inherited = marks
        .step
        .is_some_and(|step| step.inherited == Some(earlier.entry));
    let is_same_run = earlier.is_same_job || is_inherited || marks.caller_key.is_some();
    let is_safe = is_same_run && marks.service_honours_keys && earlier.service_key.is_some();
    let is_wanted = earlier.is_same_step
        && !earlier.is_same_job
        && marks.step.is_some_and(|step| step.resends_unknown);
    earlier.is_own && earlier.outcome == AuditOutcome::Unknown && (is_safe || is_wanted)
}

/// After `entry`, an earlier action on the same record may be meant again, and after a deletion so may its creation.
/// The rows of one batch never lift each other, or running it again would send some of them and not the rest.
fn lift_guards(connection: &Connection, entry: i64, effect: &Effect) -> rusqlite::Result<()> {
    let Some(target) = &effect.addressed else {
        return Ok(());
    };
    connection
        .prepare_cached(
            "UPDATE writes SET lifted_by = later.id
             FROM (SELECT id, fingerprint, command, occurrence, run FROM writes WHERE id = :entry) AS later
             WHERE writes.target = :target AND writes.lifted_by IS NULL AND writes.outcome != 'pending'
               AND writes.id < later.id AND writes.fingerprint != later.fingerprint
               AND (:deletes OR writes.creates IS NOT 1)
               AND NOT (writes.occurrence NOTNULL AND later.occurrence NOTNULL AND writes.command = later.command
                        AND writes.run IS later.run)",
        )?
        .execute(named_params! {":entry": entry, ":target": target, ":deletes": effect.kind == EffectKind::Deletes})?;
    Ok(())
}

fn insert(
    connection: &Connection,
    now: i64,
    attempt: &Attempt,
    outcome: AuditOutcome,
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
        plan,
        run,
        record_name,
    } = attempt;
    connection
        .prepare_cached(
            "INSERT INTO writes (at, service, identity, profile, person, os_user, agent, command, method, url, job,
                                 outcome, error, request_id, plan, run, record_name)
             VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
        )?
        .insert(params![
            now,
            service,
            identity.label,
            identity.profile,
            identity.person,
            os_user,
            agent,
            command,
            method,
            url,
            job,
            outcome.name(),
            error.map(Subtype::name),
            request_id,
 plan, run, record_name,
        ])
}

/// Must run in a write transaction, since a sender frees its lock only after its own has committed.
fn mark_if_abandoned(connection: &Connection, locks: &Path, entry: i64) -> rusqlite::Result<bool> {
    let name: String =
        connection.query_row("SELECT lock FROM writes WHERE id = ?", [entry], |row| {
            row.get(0)
        })?;
    let lock = locks.join(name);
    if files::is_locked(&lock) {
        return Ok(false);
    }
    let _ = std::fs::remove_file(lock);
    connection.execute(
        "UPDATE writes SET outcome = 'unknown', lock = NULL WHERE id = ?",
        [entry],
    )?;
    Ok(true)
}

fn latest(
    connection: &Connection,
    attempt: &Attempt,
    marks: &Marks,
) -> rusqlite::Result<Option<Earlier>> {
    if marks.step.is_some() {
        let own = "((plan = :plan AND step = :step) OR id = :inherited)";
        if let Some(earlier) = select_latest(connection, attempt, marks, own)? {
            return Ok(Some(Earlier {
                is_own: true,
                is_same_step: true,
                ..earlier
            }));
        }
    }
    // Two logins count as one person unless the service names them differently, or they are different profiles.
    // Identical steps of one plan are all meant.
    const MAY_BE_OWN: &str = "(job = :job OR coalesce(person = :person, profile = :profile, 1)) AND coalesce(plan != :plan, 1)";
    let matching = match (&marks.caller_key, &marks.fingerprint, marks.occurrence) {
        (Some(_), ..) => "service = :service AND caller_key = :key".to_owned(),
        (None, None, _) => format!(
            "asked = :asked AND job IS NOT NULL AND occurrence IS :occurrence AND {MAY_BE_OWN}"
        ),
        (None, Some(_), Some(_)) => {
            format!("fingerprint = :fingerprint AND occurrence = :occurrence AND {MAY_BE_OWN}")
        }
        (None, Some(_), None) => format!("fingerprint = :fingerprint AND {MAY_BE_OWN}"),
    };
    select_latest(connection, attempt, marks, &matching)
}

fn select_latest(
    connection: &Connection,
    attempt: &Attempt,
    marks: &Marks,
    matching: &str,
) -> rusqlite::Result<Option<Earlier>> {
    let mut statement = connection.prepare_cached(&format!(
        "SELECT id, at, outcome, plan, run, created, request_id, result, status_url, record, service_key,
                asked = :asked OR coalesce(fingerprint = :fingerprint, 0) AS is_same_request,
                identity = :identity OR coalesce(person = :person, 0) AS is_same_identity,
                coalesce(job = :job, 0) AS is_same_job,
                lifted_by NOTNULL AS is_lifted
         FROM writes WHERE {matching} AND outcome IN ('pending', 'succeeded', 'unknown')
         ORDER BY is_same_job DESC, id DESC LIMIT 1"
    ))?;
    let occurrence = marks.occurrence.map(|number| number as i64);
    let step = marks.step.map(|step| step.number as i64);
    let inherited = marks.step.and_then(|step| step.inherited);
    let values = named_params! {
        ":service": attempt.service,
        ":identity": attempt.identity.label,
        ":profile": attempt.identity.profile,
        ":person": attempt.identity.person,
        ":job": attempt.job,
        ":key": marks.caller_key,
        ":asked": marks.asked,
        ":fingerprint": marks.fingerprint,
        ":occurrence": occurrence,
        ":plan": attempt.plan,
        ":step": step,
        ":inherited": inherited,
    };
    let is_used = |name: &str| matches!(statement.parameter_index(name), Ok(Some(_)));
    let used: Vec<_> = values
        .iter()
        .copied()
        .filter(|(name, _)| is_used(name))
        .collect();
    statement
        .query_row(used.as_slice(), |row| read_earlier(row, marks))
        .optional()
}

fn read_earlier(row: &Row, marks: &Marks) -> rusqlite::Result<Earlier> {
    let outcome: String = row.get("outcome")?;
    let is_same_request: bool = row.get("is_same_request")?;
    let is_same_identity = row.get("is_same_identity")?;
    let is_same_job = row.get("is_same_job")?;
    let is_named = marks.caller_key.is_some();
    Ok(Earlier {
        entry: row.get("id")?,
        at: row.get("at")?,
        outcome: AuditOutcome::named(&outcome).ok_or_else(|| unknown_word(outcome))?,
        is_own: is_same_request && (is_same_job || (is_named && is_same_identity)),
        is_same_identity,
        is_same_job,
        is_same_step: false,
        plan: row.get("plan")?,
        run: row.get("run")?,
        is_lifted: row.get("is_lifted")?,
        receipt: Receipt {
            request_id: row.get("request_id")?,
            result: row.get("result")?,
            status_url: row.get("status_url")?,
            record: row.get("record")?,
            created: row.get("created")?,
        },
        service_key: row.get("service_key")?,
    })
}
