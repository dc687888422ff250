//! One command's credentials: found once, and renewed when they run out.

use std::sync::Mutex;

use jiff::Timestamp;
use yuan_shared::call::Account;
use yuan_shared::operation::Access;
use yuan_shared::report::LoginMethod;
use yuan_shared::service::Scheme;
use yuan_shared::{Error, Result, Secret, Subtype, locked, msg};

use super::oauth::Ask;
use super::profile::{failure_of, load, wait_command};
use super::{device, scopes};
use crate::identity::Identity;
use crate::run::Run;
use crate::vault::Key;
use crate::vault::record::{Grant, Record, Settled};

/// Tokens that live for seconds may be replaced by others several times while one request is tried.
const MOST_RENEWALS: u32 = 4;

pub struct Session {
    pub account: Account,
    /// Everything that it sends is sent as this, or not at all.
    pub identity: Identity,
    record: Mutex<Record>,
}

impl Session {
    /// A pending login gets one more poll first, unless the present grant is known to give `access`.
    pub async fn open(run: &Run, account: Account, access: &Access) -> Result<Self> {
        if account.token.is_some() {
            return Ok(Self::without_login(account));
        }
        let record = load(run, &account).await?;
        let session = Self::new(account, record);
        let suffices = session.scopes().is_some()
            && !access.scopes.is_empty()
            && session.missing(access).is_empty();
        if suffices || locked(&session.record).pending.is_none() {
            return Ok(session);
        }
        run.verbose(|| msg!("step.awaiting_login")).await;
        device::await_next_poll(run, &Key::of(&session.account)).await?;
        let record = load(run, &session.account).await?;
        Ok(Self::new(session.account, record))
    }

    pub fn without_login(account: Account) -> Self {
        Self::new(account, Record::default())
    }

    fn new(account: Account, record: Record) -> Self {
        Self {
            identity: Identity::of(&account, record.grant.as_ref()),
            account,
            record: record.into(),
        }
    }

    pub fn record(&self) -> Record {
        locked(&self.record).clone()
    }

    fn with_grant<T>(&self, read: impl FnOnce(&Grant) -> Option<T>) -> Option<T> {
        locked(&self.record).grant.as_ref().and_then(read)
    }

    pub fn has_credential(&self) -> bool {
        self.account.token.is_some() || locked(&self.record).grant.is_some()
    }

    fn scopes(&self) -> Option<Vec<String>> {
        self.with_grant(|grant| grant.scopes.clone())
    }

    /// How the caller's credential travels, if there is one.
    pub fn scheme(&self) -> Option<&Scheme> {
        self.has_credential()
            .then_some(&self.account.service.conventions.scheme)
    }

    /// The scopes that `access` names and the caller is known to lack.
    pub fn missing(&self, access: &Access) -> Vec<String> {
        let held = if self.has_credential() {
            self.scopes()
        } else {
            Some(Vec::new())
        };
        match held {
            Some(held) if access.needs_login => scopes::missing(
                &self.account.service.conventions.login,
                &held,
                &access.scopes,
            ),
            _ => Vec::new(),
        }
    }

    /// Refuses, before anything is sent, what the description says would be refused.
    pub fn require(&self, access: &Access) -> Result<()> {
        match self.missing(access) {
            missing if !missing.is_empty() => Err(self.lacks(&missing)),
            _ if access.needs_login
                && !self.has_credential()
                && locked(&self.record).pending.is_some() =>
            {
                Err(self.logged_out(&[]))
            }
            _ => Ok(()),
        }
    }

    /// The command that brings `scopes`.
    pub fn login_command(&self, scopes: &[String]) -> Vec<String> {
        let login = &self.account.service.conventions.login;
        let beyond: Vec<_> = scopes
            .iter()
            .filter(|scope| self.has_credential() || !login.scopes.contains(scope))
            .cloned()
            .collect();
        let list = beyond.join(",");
        let flags: &[&str] = match (
            login.issuer.is_some() || login.device.is_some(),
            list.as_str(),
        ) {
            (true, "") => &["--no-wait"],
            (true, list) => &["--scope", list, "--no-wait"],
            (false, _) => &["--help"],
        };
        self.account.auth_command("login", flags)
    }

    pub fn lacks(&self, wanted: &[String]) -> Error {
        if !self.has_credential() {
            return self.logged_out(wanted).detail("required_scopes", wanted);
        }
        if let Some(error) =
            self.with_grant(|grant| scopes::forbidden_by_role(&self.account, grant, wanted))
        {
            return error;
        }
        let mut error = Error::new(
            Subtype::MissingScope,
            msg!("auth.missing_scope", scopes = wanted.join(" ")),
        )
        .detail("required_scopes", wanted)
        .detail("current_scopes", self.scopes())
        .suggest(self.login_command(wanted));
        error.code = 403.into();
        if self.with_grant(|grant| Some(grant.method)) != Some(LoginMethod::Device) {
            error = error.hint(msg!("auth.missing_scope_fixed"));
        }
        error
    }

    fn logged_out(&self, wanted: &[String]) -> Error {
        let (record, service) = (self.record(), &self.account.service.name);
        if let Some(pending) = &record.pending {
            let mut error = Error::new(Subtype::LoginPending, msg!("auth.pending")).retryable();
            error.details.extend(pending.shown.clone());
            return error.suggest(wait_command(&self.account, pending));
        }
        let variable = yuan_shared::service::token_variable(service);
        let never = || {
            Error::new(
                Subtype::NotLoggedIn,
                msg!("auth.not_logged_in", service = service),
            )
            .hint(msg!("auth.ways_in", service = service, variable = variable))
        };
        record
            .settled
            .as_ref()
            .and_then(failure_of)
            .unwrap_or_else(never)
            .suggest(self.login_command(wanted))
    }

    /// The error for a service that does not accept the caller.
    pub fn rejected(&self, said: &str) -> Error {
        if !self.has_credential() {
            return self.logged_out(&[]);
        }
        let message = msg!(
            "auth.token_rejected",
            service = self.account.service.name,
            said = said
        );
        let error = Error::new(Subtype::TokenRejected, message).suggest(self.login_command(&[]));
        if self.account.token.is_some() {
            error.hint(msg!("auth.environment_token_rejected"))
        } else {
            error
        }
    }

    pub async fn token(&self, run: &Run) -> Result<Option<Secret>> {
        if let Some(due) = self.with_grant(|grant| grant.is_due().then(|| grant.access.clone())) {
            let renewed = self.renew(run, due, true).await;
            // A token that is only near its end still serves when its server cannot be reached.
            if self.with_grant(|grant| Some(grant.has_expired())) != Some(false) {
                renewed?;
            }
        }
        Ok(self
            .account
            .token
            .clone()
            .or_else(|| self.with_grant(|grant| Some(grant.access.clone()))))
    }

    /// After the service refused `token` for the `attempt`th time: whether there is another to try.
    pub async fn recover(&self, run: &Run, token: &Secret, attempt: u32) -> Result<bool> {
        if self.account.token.is_some() || attempt > MOST_RENEWALS {
            return Ok(false);
        }
        self.renew(run, token.clone(), attempt == 1).await?;
        Ok(self.with_grant(|grant| Some(grant.access != *token)) == Some(true))
    }

    async fn renew(&self, run: &Run, stale: Secret, even_if_fresh: bool) -> Result<()> {
        let account = self.account.clone();
        let record = run
            .uncancellable(move |run| renew(run, account, stale, even_if_fresh))
            .await?;
        let Some(grant) = &record.grant else {
            *locked(&self.record) = record;
            return Err(self.logged_out(&[]));
        };
        // Somebody else may have logged in meanwhile.
        self.identity
            .require_same(&Identity::of(&self.account, Some(grant)))?;
        *locked(&self.record) = record;
        Ok(())
    }
}

/// Refuses scopes that the role of the person who is logged in rules out.
pub async fn require_grantable(run: &Run, account: &Account, wanted: &[String]) -> Result<()> {
    let refusal = |record: Record| {
        let grant = record
            .grant
            .filter(|grant| grant.method == LoginMethod::Device)?;
        Some((
            scopes::forbidden_by_role(account, &grant, wanted)?,
            grant.access,
        ))
    };
    let Some((_, token)) = refusal(load(run, account).await?) else {
        return Ok(());
    };
    // The role may have been raised since this token was issued, and a new one will say so.
    let renewed = run
        .uncancellable(|run| renew(run, account.clone(), token, true))
        .await?;
    refusal(renewed).map_or(Ok(()), |(error, _)| Err(error))
}

/// Replaces the `stale` token, unless another caller already has.
async fn renew(run: Run, account: Account, stale: Secret, even_if_fresh: bool) -> Result<Record> {
    let needs_it = |grant: &Grant| {
        grant.renewal.is_some() && (grant.is_due() || (even_if_fresh && grant.access == stale))
    };
    let record = load(&run, &account).await?;
    if !record.grant.as_ref().is_some_and(needs_it) {
        return Ok(record);
    }
    let vault = &run.resources.vault;
    let lock = vault.lock(&Key::of(&account)).await?;
    let mut record = load(&run, &account).await?;
    let Some((grant, secret)) = record
        .grant
        .clone()
        .filter(needs_it)
        .and_then(|grant| Some((grant.clone(), grant.renewal?)))
    else {
        return Ok(record);
    };
    // A refresh token is spent by its use, so first make sure that its successor can be stored.
    vault.save(&run.caller, &lock, &record).await?;
    run.verbose(|| msg!("step.refreshing")).await;
    let ask = if grant.method == LoginMethod::App {
        Ask::App { secret: &secret }
    } else {
        Ask::Refresh { token: &secret }
    };
    let asked_at = Timestamp::now();
    let reply = grant.client.ask(&run, &account.service, ask).await?;
    record.grant = reply.grant(grant.method, &grant.client, asked_at, Some(&grant));
    if record.grant.is_none() {
        let reason = reply.reason(&secret);
        if reply.text("error").as_deref() != Some("invalid_grant") {
            let login = Session::without_login(account).login_command(&[]);
            return Err(Error::new(
                Subtype::LoginFailed,
                msg!("auth.refresh_failed", reason = reason),
            )
            .suggest(login));
        }
        record.settled = Some(Settled {
            handle: String::new(),
            failure: Some((Subtype::LoginExpired, reason)),
        });
    }
    vault
        .save(&run.caller, &lock, &record)
        .await
        .map(|()| record)
}
