//! Sending a write at most once.

use std::sync::Arc;
use std::time::Duration;

use serde_json::{Value, json};
use sha2::{Digest, Sha256};
use yuan_shared::call::{Arguments, Call};
use yuan_shared::event::Meta;
use yuan_shared::field_path::plain_text;
use yuan_shared::operation::Operation;
use yuan_shared::{Error, Result, Subtype, msg, shell};

use crate::auth::Session;
use crate::http::{self, Response, Sending, outcome_unknown, throttle::Window};
use crate::reply::{Answer, meta_of};
use crate::request::Prepared;
use crate::run::Run;
use crate::store::ledger::{Attempt, Claim, Earlier, Marks, Outcome, Receipt, Ticket};

const LOOK_EVERY: Duration = Duration::from_millis(10);
/// A larger result is given to its own caller, but not kept for a later one.
const LARGEST_KEPT_RESULT: usize = 1 << 20;

pub(crate) struct Write {
    run: Run,
    session: Arc<Session>,
    pub request: Prepared,
    attempt: Attempt,
    marks: Marks,
    pub window: Option<Arc<Window>>,
}

/// A write that the service has applied, now or before.
pub(crate) struct Done {
    pub result: Applied,
    pub meta: Meta,
    /// When it was applied, if by an earlier command.
    pub earlier: Option<i64>,
}

pub(crate) enum Applied {
    Answer(Answer),
    /// Kept in the ledger, with its secrets masked.
    Kept(Value),
    Flowing(Box<Response>),
}

impl Write {
    /// `arguments` are checked, and may still hold names. A row of a batch has an `occurrence`.
    pub fn new(
        run: &Run,
        session: &Arc<Session>,
        call: &Call,
        operation: &Arc<Operation>,
        arguments: &Arguments,
        occurrence: Option<u64>,
    ) -> Result<Self> {
        let service = &session.account.service;
        // A name may hold what no ID in a path can.
        let (mut typed, mut names) = (arguments.clone(), Vec::new());
        for (flag, value) in &mut typed.values {
            if operation.inputs.iter().any(|input| {
                input.flag == *flag && crate::request::is_name(operation, input, value)
            }) {
                let stand_in = hex::encode(Sha256::digest(value.to_string()));
                names.push((
                    stand_in.clone(),
                    plain_text(&std::mem::replace(value, stand_in.into())),
                ));
            }
        }
        let request = Prepared::new(run, service, operation, &typed)?;
        let url = names
            .iter()
            .fold(request.shown_url(), |url, (stand_in, name)| {
                url.replace(stand_in, name)
            });
        let attempt = attempt(run, session, call, url);
        let marks = Marks {
            asked: request.fingerprint()?,
            fingerprint: None,
            caller_key: call.options.idempotency_key.clone(),
            guard: !call.options.repeat
                && (occurrence.is_some() || request.method == ::http::Method::POST),
            service_honours_keys: service.conventions.idempotency_header.is_some(),
            occurrence,
        };
        Ok(Self {
            run: run.clone(),
            session: session.clone(),
            request,
            attempt,
            marks,
            window: None,
        })
    }

    /// Takes the arguments with IDs in place of names.
    pub fn resolve(&mut self, arguments: &Arguments) -> Result<()> {
        self.request = Prepared::new(
            &self.run,
            &self.session.account.service,
            &self.request.operation,
            arguments,
        )?;
        self.attempt.url = self.request.shown_url();
        self.marks.fingerprint = Some(self.request.fingerprint()?);
        Ok(())
    }

    /// The same for the same request, as far as it is resolved.
    pub fn fingerprint(&self) -> &str {
        self.marks.fingerprint.as_ref().unwrap_or(&self.marks.asked)
    }

    pub fn set_occurrence(&mut self, occurrence: u64) {
        self.marks.occurrence = Some(occurrence);
    }

    /// The result of this very write, if it is known by a key, a job or a row and has succeeded.
    pub async fn done_before(&self) -> Result<Option<Done>> {
        let store = &self.run.core.store;
        let is_known = self.marks.caller_key.is_some()
            || self.marks.occurrence.is_some()
            || self.attempt.job.is_some();
        if !is_known || !store.exists() {
            return Ok(None);
        }
        let marks = Marks {
            guard: self.marks.guard && self.marks.occurrence.is_some(),
            ..self.marks.clone()
        };
        match store.earlier(self.attempt.clone(), marks).await? {
            Some(earlier)
                if earlier.outcome == Outcome::Succeeded
                    && earlier.is_same_as(&self.attempt, &self.marks) =>
            {
                Ok(Some(self.replay(earlier).await))
            }
            _ => Ok(None),
        }
    }

    /// For a row that will not be sent now: succeeds if this job sent it before it was interrupted.
    pub async fn account_for(&self, unsent: Error) -> Result<()> {
        let marks = Marks {
            guard: false,
            ..self.marks.clone()
        };
        match self
            .run
            .core
            .store
            .earlier(self.attempt.clone(), marks)
            .await?
            .map(|earlier| earlier.outcome)
        {
            Some(Outcome::Succeeded) => Ok(()),
            Some(_) => Err(outcome_unknown(&self.session, &self.request, None)),
            None => Err(unsent),
        }
    }

    /// Adds an attempt that was stopped to the audit log.
    pub async fn blocked(&self, error: Error) -> Error {
        self.run
            .core
            .store
            .note(self.attempt.clone(), Outcome::Blocked, Some(&error), None)
            .await;
        error
    }

    pub async fn send(&self, download: bool) -> Result<Done> {
        loop {
            // Claiming and sending are one step, so a caller who leaves cannot strand a claim.
            let (session, request, window) = (
                self.session.clone(),
                self.request.clone(),
                self.window.clone(),
            );
            let (attempt, marks) = (self.attempt.clone(), self.marks.clone());
            self.run
                .on_timeout(Some(outcome_unknown(&session, &request, None)));
            let sent = self.run.uncancellable(|run| async move {
                let keyed = marks.caller_key.is_some();
                match run.core.store.claim(attempt, marks).await? {
                    Claim::Taken(earlier) => Ok(Err(earlier)),
                    Claim::Mine(ticket) => {
                        let how = Sending {
                            window: window.as_deref(),
                            download,
                        };
                        let mut done = deliver(&run, &session, request, ticket, how).await?;
                        done.meta.created = done.meta.created.filter(|_| keyed);
                        Ok(Ok(done))
                    }
                }
            });
            let earlier = match sent.await? {
                Ok(done) => return Ok(done),
                Err(earlier) => earlier,
            };
            let error = match earlier.outcome {
                _ if !earlier.is_same_as(&self.attempt, &self.marks) => {
                    Error::new(Subtype::IdempotencyKeyReused, msg!("write.key_reused"))
                }
                _ if !earlier.is_own(&self.attempt, &self.marks) => self.duplicate(&earlier),
                Outcome::Succeeded => return Ok(self.replay(earlier).await),
                Outcome::Pending => {
                    self.run.pause(LOOK_EVERY).await?;
                    continue;
                }
                _ => outcome_unknown(&self.session, &self.request, None)
                    .detail("earlier", earlier.shown()),
            };
            return Err(self.blocked(error).await);
        }
    }

    fn duplicate(&self, earlier: &Earlier) -> Error {
        let at = crate::store::shown_time(earlier.at);
        let message = match earlier.outcome {
            Outcome::Succeeded => msg!("write.duplicate_succeeded", at = at),
            Outcome::Pending => msg!("write.duplicate_pending", at = at),
            _ => msg!("write.duplicate_unknown", at = at),
        };
        let error = Error::new(Subtype::DuplicateWrite, message).detail("earlier", earlier.shown());
        error
            .detail("preview", self.request.preview(&self.session))
            .suggest(self.request.read_back_command(&self.session.account))
    }

    async fn replay(&self, earlier: Earlier) -> Done {
        let is_this_job = earlier.is_of_job(&self.attempt);
        if !is_this_job && self.marks.occurrence.is_none() {
            self.run
                .core
                .store
                .note(
                    self.attempt.clone(),
                    Outcome::Replayed,
                    None,
                    earlier.receipt.request_id.clone(),
                )
                .await;
        }
        let kept = earlier
            .receipt
            .result
            .and_then(|result| serde_json::from_str(&result).ok());
        let notices = kept
            .is_none()
            .then(|| msg!("write.result_not_kept"))
            .into_iter()
            .collect();
        let created = self.marks.caller_key.is_some().then_some(is_this_job);
        let meta = Meta {
            request_id: earlier.receipt.request_id,
            status_url: earlier.receipt.status_url,
            applied: true,
            created,
            notices,
            ..Meta::default()
        };
        Done {
            result: Applied::Kept(kept.unwrap_or_else(|| json!({}))),
            meta,
            earlier: (!is_this_job).then_some(earlier.at),
        }
    }
}

pub(crate) fn attempt(run: &Run, session: &Session, call: &Call, url: String) -> Attempt {
    Attempt {
        service: session.account.service.name.clone(),
        identity: session.identity(),
        os_user: run.caller.os_user.clone(),
        agent: run.caller.agent.clone(),
        command: format!("yuan {}", shell::join(call.command())),
        method: call.operation.method.clone(),
        job: run.job.clone(),
        url,
    }
}

async fn deliver(
    run: &Run,
    session: &Session,
    mut request: Prepared,
    ticket: Ticket,
    how: Sending<'_>,
) -> Result<Done> {
    let service = &session.account.service;
    if let Some(name) = service
        .conventions
        .idempotency_header
        .as_ref()
        .filter(|name| !request.headers.contains_key(*name))
    {
        request.set_header(name, &ticket.service_key)?;
    }
    let sent = http::send(run, session, &request, how)
        .await
        .and_then(|response| {
            let created = Some(response.header("idempotent-replayed") != Some("true"));
            let meta = Meta {
                applied: true,
                created,
                ..meta_of(service, &response)
            };
            let result = match response.flowing {
                Some(_) => Ok(Applied::Flowing(response.into())),
                // A page where data was due is a gateway's or a sign-in's, and says nothing of the write.
                None => Answer::read(&request, &response)
                    .map(Applied::Answer)
                    .map_err(|error| match response.is_html() {
                        true => outcome_unknown(session, &request, Some(&error)),
                        false => error
                            .delivery(yuan_shared::Delivery::Applied)
                            .suggest(request.read_back_command(&session.account)),
                    }),
            };
            Ok(Done {
                result: result?,
                meta,
                earlier: None,
            })
        });
    let store = &run.core.store;
    let settled = match &sent {
        Ok(done) => {
            let kept = match &done.result {
                Applied::Answer(answer) => Some(request.masked(answer.value())),
                _ => None,
            };
            let receipt = Receipt {
                request_id: done.meta.request_id.clone(),
                record: kept
                    .as_ref()
                    .and_then(|kept| kept.get("id"))
                    .map(plain_text),
                result: kept
                    .map(|kept| kept.to_string())
                    .filter(|kept| kept.len() <= LARGEST_KEPT_RESULT),
                status_url: done.meta.status_url.clone(),
            };
            store
                .settle(ticket, Outcome::Succeeded, None, receipt)
                .await
        }
        Err(error) => {
            let outcome = match error.subtype {
                Subtype::OutcomeUnknown => Outcome::Unknown,
                _ if error.delivery == Some(yuan_shared::Delivery::Applied) => Outcome::Succeeded,
                _ => Outcome::Failed,
            };
            store
                .settle(
                    ticket,
                    outcome,
                    Some(error.subtype),
                    Receipt {
                        request_id: error.request_id.clone(),
                        ..Receipt::default()
                    },
                )
                .await
        }
    };
    if let Err(error) = settled {
        tracing::warn!(cause = ?error.message, "a write's outcome was not recorded");
    }
    sent
}
