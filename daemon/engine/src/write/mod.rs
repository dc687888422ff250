//! A write, from the ledger's leave to send it to its result. It is sent at most once.

mod deliver;
mod effect;
pub mod result;

use std::sync::Arc;
use std::time::Duration;

use http::Method;
use serde_json::{Value, json};
use sha2::{Digest, Sha256};
use yuan_shared::backend::AuditOutcome;
use yuan_shared::call::Arguments;
use yuan_shared::event::Meta;
use yuan_shared::{Delivery, Error, Result, Subtype, msg};

use self::deliver::Courier;
use self::effect::effect_of;
use self::result::{Applied, Reply, Undone};
use crate::admit::{self, Admitted, WritePermit};
use crate::clock::shown_time;
use crate::net::throttle::Window;
use crate::poll::Work;
use crate::read::paging::only_reply;
use crate::read::stream::relay;
use crate::reply::answer::accepted;
use crate::request::body::Payload;
use crate::request::prepared::Prepared;
use crate::request::shown::ShownRequest;
use crate::request::unresolved::Unresolved;
use crate::run::Run;
use crate::send::write::outcome_unknown;
use crate::sink::{Outcome, Sink};
use crate::store::guard::{Earlier, Marks, Repetition, StepMark};
use crate::store::ledger::{Attempt, Claim, Effect};

/// How often a write that another caller has in flight is looked at.
const CHECK_INTERVAL: Duration = Duration::from_millis(10);

#[derive(Clone)]
pub struct Write<'a> {
    run: &'a Run,
    admitted: &'a Admitted,
    request: Prepared,
    attempt: Attempt,
    marks: Marks,
    effect: Effect,
}

enum Claimed {
    Sent(Box<Result<Applied, Undone>>),
    Taken(Box<Earlier>),
}

impl<'a> Write<'a> {
    /// `arguments` are checked, and may still hold names.
    pub fn new(run: &'a Run, admitted: &'a Admitted, arguments: &Arguments) -> Result<Self> {
        let Admitted {
            call,
            operation,
            session,
            ..
        } = admitted;
        let service = &call.account.service;
        let Unresolved { request, shown_url } =
            Unresolved::new(service, operation, arguments, &run.attachments)?;
        let repetition = match request.method {
            _ if operation.declared_not_idempotent => Repetition::Harmful,
            Method::POST => Repetition::Harmful,
            Method::PUT | Method::PATCH | Method::DELETE => Repetition::Harmless,
            _ => Repetition::Unsaid,
        };
        let marks = Marks {
            asked: request.fingerprint()?,
            fingerprint: None,
            caller_key: call.options.idempotency_key.clone(),
            occurrence: None,
            step: None,
            repetition,
            repeat: call.options.repeat,
            service_honours_keys: service.conventions.idempotency_header.is_some(),
        };
        let attempt = admit::attempt(run, session, call, shown_url);
        Ok(Self {
            run,
            admitted,
            request,
            attempt,
            marks,
            effect: Effect::default(),
        })
    }

    /// Takes the arguments with IDs in place of names. Only then can it be sent.
    pub fn resolve(&mut self, arguments: &Arguments) -> Result<()> {
        let Admitted {
            call, operation, ..
        } = self.admitted;
        self.request = Prepared::new(
            &call.account.service,
            operation,
            arguments,
            &self.run.attachments,
        )?;
        self.request.is_raw = call.options.raw;
        self.attempt.url = self.request.shown_url();
        self.marks.fingerprint = Some(self.request.fingerprint()?);
        self.effect = effect_of(&self.request, arguments);
        Ok(())
    }

    /// Makes it a row of a batch: the first, or a later one, of those that are alike.
    pub fn set_occurrence(&mut self, occurrence: u64) {
        self.marks.occurrence = Some(occurrence);
    }

    /// Makes it a step of a plan.
    pub fn set_step(&mut self, plan: &str, run: &str, step: StepMark, record_name: Option<String>) {
        self.attempt.plan = Some(plan.into());
        self.attempt.run = Some(run.into());
        self.attempt.record_name = record_name;
        self.marks.step = Some(step);
    }

    /// A hash of the request with names as they were typed.
    pub fn asked(&self) -> &str {
        &self.marks.asked
    }

    pub fn set_asked(&mut self, asked: &str) {
        self.marks.asked = asked.into();
    }

    pub fn allow_repeat(&mut self) {
        self.marks.repeat = true;
    }

    /// Sends these arguments instead. It stays the same write for the ledger.
    pub fn amend(&mut self, arguments: &Arguments) -> Result<()> {
        self.request.payload =
            Payload::new(&self.admitted.operation, arguments, &self.run.attachments)?;
        Ok(())
    }

    /// Returns whether the header was added. The caller's own value stays.
    pub fn add_header(&mut self, name: &str, value: &str) -> Result<bool> {
        if self.request.headers.contains_key(name) {
            return Ok(false);
        }
        self.request.set_header(name, value).map(|()| true)
    }

    pub fn is_guarded(&self) -> bool {
        self.marks.is_guarded()
    }

    /// The write of one page of this one's list. The guard knows the first page by the rows that the command asks for,
    /// and has no say in the later ones.
    pub fn for_page(&self, request: &Prepared, is_first: bool) -> Result<Self> {
        let mut page = Self {
            request: request.clone(),
            ..self.clone()
        };
        page.attempt.url = request.shown_url();
        page.marks.repeat |= !is_first;
        page.marks.fingerprint = Some(if is_first {
            hex::encode(Sha256::digest(
                json!([self.fingerprint(), self.admitted.call.options.pages]).to_string(),
            ))
        } else {
            request.fingerprint()?
        });
        Ok(page)
    }

    pub fn request(&self) -> &Prepared {
        &self.request
    }

    /// The same for the same request, as far as it is resolved.
    pub fn fingerprint(&self) -> &str {
        self.marks.fingerprint.as_ref().unwrap_or(&self.marks.asked)
    }

    /// The same for writes to the same record. A creation has none.
    pub fn record(&self) -> Option<&str> {
        self.effect.addressed.as_deref()
    }

    pub fn shown(&self) -> ShownRequest {
        self.request.shown(self.admitted.session.scheme())
    }

    /// The latest write that looks the same.
    pub async fn latest(&self) -> Result<Option<Earlier>> {
        let store = &self.run.resources.store;
        store.latest(self.attempt.clone(), self.marks.clone()).await
    }

    /// The write that stands in this one's way.
    pub async fn earlier(&self) -> Result<Option<Earlier>> {
        let (latest, now) = (self.latest().await?, self.run.resources.clock.now());
        Ok(latest.filter(|earlier| earlier.stands_in_the_way(&self.marks, now)))
    }

    /// The result of this very write, if it is known by a key or a job and has succeeded.
    pub async fn applied_before(&self) -> Result<Option<Applied>> {
        if self.marks.caller_key.is_none() && self.attempt.job.is_none() {
            return Ok(None);
        }
        match self.earlier().await? {
            Some(earlier) if earlier.is_own && earlier.outcome == AuditOutcome::Succeeded => {
                Ok(Some(self.replay(earlier).await))
            }
            _ => Ok(None),
        }
    }

    /// Adds an attempt that `error` stopped to the audit log.
    pub async fn blocked(&self, error: Error) -> Error {
        admit::blocked(self.run, self.attempt.clone(), error).await
    }

    pub async fn send(
        &self,
        _: WritePermit,
        window: Option<&Arc<Window>>,
    ) -> Result<Applied, Undone> {
        loop {
            let earlier = match self.claim_and_deliver(window).await? {
                Claimed::Taken(earlier) => *earlier,
                Claimed::Sent(sent) => {
                    let mut applied = (*sent)?;
                    if self.marks.caller_key.is_none() {
                        applied.meta.created = None;
                    }
                    return Ok(applied);
                }
            };
            let mut undone = match earlier.outcome {
                _ if !earlier.is_own && self.marks.caller_key.is_some() => Undone::not_sent(
                    Error::new(Subtype::IdempotencyKeyReused, msg!("write.key_reused")),
                ),
                _ if !earlier.is_own => Undone::not_sent(self.duplicate(&earlier)),
                AuditOutcome::Succeeded => return Ok(self.replay(earlier).await),
                AuditOutcome::Pending => match self.run.pause(CHECK_INTERVAL).await {
                    Ok(()) => continue,
                    Err(_) => self.still_unknown(&earlier),
                },
                _ => self.still_unknown(&earlier),
            };
            undone.error = self.blocked(undone.error).await;
            return Err(undone);
        }
    }

    /// Claiming and sending are one step, so a caller who leaves cannot strand a claim.
    async fn claim_and_deliver(&self, window: Option<&Arc<Window>>) -> Result<Claimed, Undone> {
        let Admitted { call, session, .. } = self.admitted;
        let courier = Courier {
            run: self.run.clone(),
            session: session.clone(),
            request: self.request.clone(),
            effect: self.effect.clone(),
            window: window.cloned(),
            download: call.options.download && window.is_none(),
        };
        let (attempt, marks) = (self.attempt.clone(), self.marks.clone());
        self.run
            .on_timeout(outcome_unknown(&call.account, &self.request));
        let claimed = self.run.uncancellable(|run| async move {
            Ok(
                match run
                    .resources
                    .store
                    .claim(attempt, marks, &courier.effect)
                    .await
                {
                    Ok(Claim::Mine(ticket)) => {
                        let _head_start = run.job.as_ref().map(|job| job.slot.begin_writing());
                        Claimed::Sent(courier.deliver(ticket).await.into())
                    }
                    Ok(Claim::Taken(earlier)) => Claimed::Taken(earlier.into()),
                    Err(error) => Claimed::Sent(Err(Undone::not_sent(error)).into()),
                },
            )
        });
        // Only a panic ends up here, and it may have come after the request left.
        claimed.await.map_err(|error| Undone {
            delivery: Delivery::Unknown,
            error,
            is_fresh: true,
        })
    }

    fn still_unknown(&self, earlier: &Earlier) -> Undone {
        let error = outcome_unknown(&self.admitted.call.account, &self.request)
            .detail("earlier", shown(earlier));
        Undone {
            delivery: Delivery::Unknown,
            error,
            is_fresh: false,
        }
    }

    fn duplicate(&self, earlier: &Earlier) -> Error {
        let at = shown_time(earlier.at);
        let message = match earlier.outcome {
            AuditOutcome::Succeeded => msg!("write.duplicate_succeeded", at = at),
            AuditOutcome::Pending => msg!("write.duplicate_pending", at = at),
            _ => msg!("write.duplicate_unknown", at = at),
        };
        Error::new(Subtype::DuplicateWrite, message)
            .detail("earlier", shown(earlier))
            .detail("preview", self.shown())
            .suggest(self.request.read_back_command(&self.admitted.call.account))
    }

    async fn replay(&self, earlier: Earlier) -> Applied {
        let kept = kept_result(&earlier);
        let Earlier {
            entry,
            at,
            is_same_job,
            is_same_step,
            plan,
            receipt,
            ..
        } = earlier;
        if !is_same_job && !is_same_step && self.marks.occurrence.is_none() {
            let store = &self.run.resources.store;
            store
                .note(
                    self.attempt.clone(),
                    AuditOutcome::Replayed,
                    None,
                    receipt.request_id.clone(),
                )
                .await;
        }
        let mut meta = Meta {
            request_id: receipt.request_id,
            status_url: receipt.status_url,
            applied: true,
            plan_id: plan,
            created: self.marks.caller_key.as_ref().map(|_| is_same_job),
            ..Meta::default()
        };
        if kept.is_none() {
            meta.notices.push(msg!("write.result_not_kept"));
        }
        let earlier = if is_same_job || is_same_step {
            None
        } else {
            Some(at)
        };
        Applied {
            entry,
            reply: Reply::Kept(kept.unwrap_or_else(|| json!({}))),
            meta,
            earlier,
        }
    }

    /// Waits for the work that a write began. Where that fails, the write was not done, and may be sent again.
    pub async fn await_work(
        &self,
        work: Work<'_>,
        entry: i64,
        first: Value,
    ) -> Result<Value, Undone> {
        let error = match work.wait(self.run, &self.admitted.session, first).await {
            Ok(last) => return Ok(last),
            Err(error) => error,
        };
        let is_row = self.marks.occurrence.is_some();
        let delivery = match error.subtype {
            Subtype::WorkFailed => Delivery::Refused,
            // A row counts as done only with its work. A job that this process leaves is polled again by the next.
            _ if is_row && !self.run.resources.closing.is_cancelled() => Delivery::Unknown,
            _ => {
                return Err(Undone {
                    delivery: Delivery::Applied,
                    error,
                    is_fresh: false,
                });
            }
        };
        let revised = self
            .run
            .resources
            .store
            .revise(entry, delivery, Some(error.subtype))
            .await;
        Err(Undone {
            delivery,
            error: revised.err().unwrap_or(error),
            is_fresh: true,
        })
    }

    /// Gives a single write's result. Whatever fails from here on says what became of the write.
    pub async fn finish(
        &self,
        Applied {
            entry,
            reply,
            mut meta,
            ..
        }: Applied,
        sink: &dyn Sink,
    ) -> Result<Outcome> {
        let Admitted {
            call, operation, ..
        } = self.admitted;
        let work = if call.options.raw {
            None
        } else {
            Work::after(self.run, operation, &meta)
        };
        // A job's result stays on disk.
        let is_withheld = self.run.job.is_some() && operation.handles_secrets();
        let timeout = Error::new(Subtype::Timeout, msg!("write.applied_timeout"));
        let first = match reply {
            Reply::Answer { answer, response } if work.is_none() && !is_withheld => {
                self.run.verbose(|| answer.location.explanation()).await;
                return only_reply(&self.request, &response, *answer, meta, sink).await;
            }
            Reply::Lost(error) => {
                return Err(error
                    .delivery(Delivery::Applied)
                    .suggest(self.request.read_back_command(&call.account)));
            }
            Reply::Stream(response) => {
                let applied = |error: Error| {
                    error
                        .delivery(Delivery::Applied)
                        .detail("record", Value::Null)
                };
                self.run.on_timeout(applied(timeout));
                let mut outcome = relay(
                    self.run,
                    &call.account.service,
                    &self.request,
                    *response,
                    &call.options.pages,
                    sink,
                )
                .await
                .map_err(applied)?;
                outcome.meta.applied = true;
                outcome.meta.created = meta.created;
                return Ok(outcome);
            }
            reply => reply.record(),
        };
        let mut result = first.clone();
        if let Some(work) = work {
            let record = if is_withheld {
                Value::Null
            } else {
                first.clone()
            };
            self.run.on_timeout(
                timeout
                    .delivery(Delivery::Applied)
                    .detail("record", &record),
            );
            self.run.begin_polling();
            let last = self.await_work(work, entry, first).await;
            result = last.map_err(|undone| Error::from(undone).detail("record", &record))?;
            meta.notices.retain(|notice| *notice != accepted());
        }
        if self.run.job.is_some() && !call.options.raw {
            meta.status_url = None;
        }
        if is_withheld {
            result = json!({});
            meta.notices = vec![msg!("write.result_not_kept")];
        }
        match result {
            Value::Array(rows) => sink.put_rows(&rows).await.map(|()| Outcome::of_sink(meta)),
            record => Outcome::record(&record, meta),
        }
    }
}

fn kept_result(earlier: &Earlier) -> Option<Value> {
    serde_json::from_str(earlier.receipt.result.as_deref()?).ok()
}

fn shown(earlier: &Earlier) -> Value {
    json!({
        "at": shown_time(earlier.at),
        "outcome": earlier.outcome,
        "request_id": earlier.receipt.request_id,
        "result": kept_result(earlier),
    })
}
