//! The one gate. Every call passes it before anything is sent, and a job passes it again whenever it is taken up.

use std::sync::Arc;

use serde::Serialize;
use serde_json::Value;
use yuan_shared::backend::{AuditOutcome, Caller};
use yuan_shared::call::{Arguments, Call, Intent};
use yuan_shared::operation::{Operation, Risk};
use yuan_shared::{Amendment, Error, Message, Result, Subtype, msg, shell};

use crate::auth::scopes;
use crate::auth::session::Session;
use crate::net::throttle::Window;
use crate::request::check::check;
use crate::request::unresolved::Unresolved;
use crate::run::Run;
use crate::store::ledger::Attempt;

/// A call that has passed the gate.
pub struct Admitted {
    pub call: Call,
    /// The call's arguments, checked. A batch has none, since each of its rows completes them.
    pub arguments: Arguments,
    pub operation: Arc<Operation>,
    pub session: Arc<Session>,
    pub clearance: Clearance,
}

/// What an admitted call may do.
pub enum Clearance {
    Read,
    Write(WritePermit),
    /// It is only shown.
    Preview(Preview),
}

/// Needed to send a write, and made only here.
#[derive(Clone, Copy)]
pub struct WritePermit(());

pub enum Preview {
    /// The caller asked for one. `obstacle` is what would stop the real call.
    DryRun { obstacle: Option<Message> },
    /// A write that nobody has confirmed.
    Unconfirmed,
}

/// What a person should know besides the request: its risk, and what would still stop it.
#[derive(Serialize)]
pub struct Conditions {
    risk: Risk,
    missing_scopes: Vec<String>,
    #[serde(skip_serializing_if = "yuan_shared::is_default")]
    role_forbids: bool,
    /// The command line that brings what is missing.
    #[serde(skip_serializing_if = "Option::is_none")]
    login: Option<String>,
}

/// The conditions of several commands. Scopes are those of the first service that lacks any.
pub fn conditions_of(commands: &[&Admitted]) -> Option<Conditions> {
    let missing = |admitted: &Admitted| admitted.session.missing(&admitted.operation.access);
    let first = commands
        .iter()
        .find(|admitted| admitted.conditions().login.is_some() || !missing(admitted).is_empty())
        .or(commands.first())?;
    let of_same_service = commands
        .iter()
        .filter(|admitted| admitted.call.account.service.name == first.call.account.service.name);
    let scopes: indexmap::IndexSet<_> = of_same_service
        .flat_map(|admitted| missing(admitted))
        .collect();
    let risk = commands
        .iter()
        .map(|admitted| admitted.operation.risk)
        .max()?;
    Some(Conditions {
        risk,
        ..first.conditions_lacking(scopes.into_iter().collect())
    })
}

pub async fn admit(run: &Run, call: Call) -> Result<Admitted> {
    if call.options.batch.is_some() {
        return admit_planned(run, call).await;
    }
    let arguments = check(
        &call.operation,
        call.arguments.clone(),
        call.options.strip_unsafe,
    )?;
    admit_with(run, call, Some(arguments)).await
}

/// Admits a command of a plan, whose steps hold its arguments.
pub async fn admit_planned(run: &Run, call: Call) -> Result<Admitted> {
    admit_with(run, call, None).await
}

async fn admit_with(run: &Run, call: Call, arguments: Option<Arguments>) -> Result<Admitted> {
    require_pageable(&call)?;
    let session = Session::open(run, call.account.clone(), &call.operation.access).await?;
    let operation = Arc::new(call.operation.clone());
    match clear(run, &session, &call) {
        Ok(clearance) => Ok(Admitted {
            call,
            arguments: arguments.unwrap_or_default(),
            operation,
            session: session.into(),
            clearance,
        }),
        Err(error) if operation.risk == Risk::Read => Err(error),
        Err(error) => {
            let url = match arguments {
                None => operation.path.clone(),
                Some(arguments) => {
                    Unresolved::new(
                        &call.account.service,
                        &operation,
                        &arguments,
                        &run.attachments,
                    )?
                    .shown_url
                }
            };
            Err(blocked(run, attempt(run, &session, &call, url), error).await)
        }
    }
}

fn clear(run: &Run, session: &Session, call: &Call) -> Result<Clearance> {
    let limits = require_writable(&run.caller, call.operation.risk)
        .and_then(|()| require_within_scope(call));
    let clearance = match (call.options.intent, call.operation.risk) {
        (Intent::DryRun | Intent::Diff, _) => {
            let obstacle = limits.err().map(|error| error.message.clone());
            return Ok(Clearance::Preview(Preview::DryRun { obstacle }));
        }
        (_, Risk::Read) => Clearance::Read,
        (Intent::Unconfirmed, _) => {
            return limits.map(|()| Clearance::Preview(Preview::Unconfirmed));
        }
        (Intent::Confirmed, _) => Clearance::Write(WritePermit(())),
    };
    limits?;
    // A cancelled job sends nothing, and needs no login to count what it had done.
    if !run.stop.is_cancelled() {
        if let Some(maker) = run.job.as_ref().and_then(|job| job.maker.as_ref()) {
            maker.require_same(&session.identity)?;
        }
        session.require(&call.operation.access)?;
    }
    Ok(clearance)
}

/// The ledger cannot give a page's reply again, so a write that is paged must run once, in the foreground.
fn require_pageable(call: &Call) -> Result<()> {
    if call.operation.risk != Risk::Read && call.options.pages.is_given() && may_be_replayed(call) {
        return Err(Error::new(
            Subtype::InvalidValue,
            msg!("paging.not_with_write"),
        ));
    }
    Ok(())
}

fn may_be_replayed(call: &Call) -> bool {
    let options = &call.options;
    options.detach || options.batch.is_some() || options.idempotency_key.is_some()
}

/// Refuses what `YUAN_READ_ONLY` rules out.
pub fn require_writable(caller: &Caller, risk: Risk) -> Result<()> {
    if risk != Risk::Read && caller.read_only {
        return Err(
            Error::new(Subtype::ReadOnly, msg!("gate.read_only")).suggest_with(Amendment::DryRun)
        );
    }
    Ok(())
}

/// Refuses what `--scope` rules out.
fn require_within_scope(call: &Call) -> Result<()> {
    let Some(allowed) = &call.options.scopes else {
        return Ok(());
    };
    let operation = &call.operation;
    let mut missing = scopes::missing(
        &call.account.service.conventions.login,
        allowed,
        &operation.access.scopes,
    );
    if operation.risk != Risk::Read && operation.access.scopes.iter().all(Vec::is_empty) {
        // The description names no scope, so the command's own noun stands for one.
        let nouns = operation
            .command
            .split_last()
            .map_or(&[][..], |(_, nouns)| nouns);
        let permits = |scope: &String| {
            scope.split_once(':').is_some_and(|(noun, action)| {
                action != "read" && nouns.iter().any(|own| own == noun)
            })
        };
        if !allowed.iter().any(permits) {
            missing.push(format!(
                "{}:write",
                nouns.last().map_or("api", String::as_str)
            ));
        }
    }
    if missing.is_empty() {
        return Ok(());
    }
    let error = Error::new(
        Subtype::OutsideScope,
        msg!("gate.outside_scope", scopes = missing.join(" ")),
    );
    Err(error
        .detail("required_scopes", missing)
        .detail("current_scopes", allowed))
}

impl Admitted {
    pub fn permit(&self) -> Result<WritePermit> {
        match self.clearance {
            Clearance::Write(permit) => Ok(permit),
            Clearance::Read | Clearance::Preview(_) => {
                Err(Error::bug("the write was not confirmed"))
            }
        }
    }

    pub fn window(&self) -> Window {
        Window::new(self.call.account.service.conventions.rate_limit.concurrency)
    }

    /// A preview is given at once, unless its plan is large.
    pub fn is_job(&self) -> bool {
        let options = &self.call.options;
        (options.detach || options.batch.is_some())
            && !matches!(self.clearance, Clearance::Preview(_))
    }

    /// Whether a write's reply is read as a list: the caller asks so, or the service takes no request without a page.
    pub fn is_paged_write(&self, run: &Run) -> bool {
        let options = &self.call.options;
        let needs_a_page = self
            .operation
            .paging
            .as_ref()
            .is_some_and(|paging| paging.required);
        (options.pages.is_given() || needs_a_page)
            && !options.raw
            && !may_be_replayed(&self.call)
            && run.job.is_none()
    }

    pub fn conditions(&self) -> Conditions {
        self.conditions_lacking(self.session.missing(&self.operation.access))
    }

    fn conditions_lacking(&self, missing_scopes: Vec<String>) -> Conditions {
        let (session, access) = (&self.session, &self.operation.access);
        let role_forbids = !missing_scopes.is_empty()
            && session.lacks(&missing_scopes).subtype == Subtype::RoleForbids;
        let needs_login =
            !missing_scopes.is_empty() || (access.needs_login && !session.has_credential());
        let login = (needs_login && !role_forbids)
            .then(|| shell::yuan(session.login_command(&missing_scopes)));
        Conditions {
            risk: self.operation.risk,
            missing_scopes,
            role_forbids,
            login,
        }
    }

    /// The error that asks for `--yes`.
    pub fn unconfirmed(&self, preview: impl Serialize) -> Error {
        let command = shell::join(self.call.command());
        let message = match self.operation.risk {
            Risk::Destructive => msg!("gate.confirm_destructive", command = command),
            _ => msg!("gate.confirm", command = command),
        };
        let mut error = Error::new(Subtype::ConfirmationRequired, message)
            .detail("preview", preview)
            .suggest_with(Amendment::Confirm);
        if let Ok(Value::Object(conditions)) = serde_json::to_value(self.conditions()) {
            error.details.extend(conditions);
        }
        if self.operation.looks_like_read && !self.operation.command.is_empty() {
            let (service, own) = (
                &self.call.account.service.name,
                self.operation.command.join(" "),
            );
            let mark = shell::yuan(["service", "update", service, "--read", &own, "--yes"]);
            error = error.hint(msg!("gate.looks_like_read", command = mark));
        }
        error
    }
}

/// Who is trying what, for the audit log.
pub fn attempt(run: &Run, session: &Session, call: &Call, url: String) -> Attempt {
    Attempt {
        service: call.account.service.name.clone(),
        identity: session.identity.clone(),
        os_user: run.caller.os_user.clone(),
        agent: run.caller.agent.clone(),
        command: shell::yuan(call.command()),
        method: call.operation.method.clone(),
        job: run.job.as_ref().map(|job| job.id.clone()),
        plan: None,
        run: None,
        record_name: None,
        url,
    }
}

/// Adds a write that `error` stopped to the audit log.
pub async fn blocked(run: &Run, attempt: Attempt, error: Error) -> Error {
    run.resources
        .store
        .note(attempt, AuditOutcome::Blocked, Some(error.subtype), None)
        .await;
    error
}
