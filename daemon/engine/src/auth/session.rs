//! One command's credentials: found once, and renewed when they run out.

use std::sync::Mutex;

use jiff::Timestamp;
use yuan_shared::call::Account;
use yuan_shared::operation::Access;
use yuan_shared::{Error, Result, Secret, Subtype, locked, msg};

use super::oauth::Ask;
use super::record::{Grant, Method, Record};
use super::vault::Key;
use super::{device, identity, scopes};
use crate::run::Run;

/// Tokens that live for seconds may be replaced by others several times while one request is tried.
const MOST_RENEWALS: u32 = 4;

pub(crate) struct Session {
    pub account: Account,
    record: Mutex<Record>,
}

impl Session {
    /// A pending login gets one more poll first, unless the present grant is known to give `access`.
    pub async fn open(run: &Run, account: Account, access: &Access) -> Result<Self> {
        if account.token.is_some() {
            return Ok(Self::without_login(account));
        }
        let mut session = Self {
            record: super::load(run, &account).await?.into(),
            account,
        };
        let suffices = session.scopes().is_some()
            && !access.scopes.is_empty()
            && session.missing(access).is_empty();
        if !suffices && locked(&session.record).pending.is_some() {
            run.step(|| msg!("step.awaiting_login")).await;
            device::await_next_poll(run, &Key::of(&session.account)).await?;
            session.record = super::load(run, &session.account).await?.into();
        }
        Ok(session)
    }

    pub fn without_login(account: Account) -> Self {
        Self {
            account,
            record: Mutex::default(),
        }
    }

    pub(super) fn record(&self) -> Record {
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

    /// What the ledger and the audit log know the caller by. A refresh or a new login does not change it.
    pub fn identity(&self) -> String {
        let profile = &self.account.profile;
        let logged_in = |grant: &Grant| match (&grant.user, grant.method) {
            (Some(user), _) => Some(format!("{profile}:{user}")),
            (None, Method::Token) => {
                Some(format!("{profile}:token-{}", identity::mark(&grant.access)))
            }
            (None, _) => Some(profile.clone()),
        };
        match &self.account.token {
            Some(token) => format!("environment:token-{}", identity::mark(token)),
            None => self
                .with_grant(logged_in)
                .unwrap_or_else(|| "anonymous".into()),
        }
    }

    /// The scopes that `access` names and the caller is known to lack.
    pub fn missing(&self, access: &Access) -> Vec<String> {
        let held = if self.has_credential() {
            self.scopes()
        } else {
            Some(Vec::new())
        };
        let held = held.filter(|_| access.needs_login);
        held.map(|held| {
            scopes::missing(
                &self.account.service.conventions.login,
                &held,
                &access.scopes,
            )
        })
        .unwrap_or_default()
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
        if self
            .with_grant(|grant| (grant.method == Method::Device).then_some(()))
            .is_none()
        {
            error = error.hint(msg!("auth.missing_scope_fixed"));
        }
        error
    }

    fn logged_out(&self, wanted: &[String]) -> Error {
        let (record, service) = (self.record(), &self.account.service.name);
        if let Some(pending) = &record.pending {
            let mut error = Error::new(Subtype::LoginPending, msg!("auth.pending")).retryable();
            error.details.extend(pending.shown.clone());
            return error.suggest(super::wait_command(&self.account, pending));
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
            .and_then(super::failure_of)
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
            // A token that is only near its end still serves when its server cannot be reached.
            let still_good = || self.with_grant(|grant| Some(!grant.has_expired())) == Some(true);
            self.renew(run, due, true)
                .await
                .or_else(|error| if still_good() { Ok(()) } else { Err(error) })?;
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
        let ended = record.grant.is_none();
        *locked(&self.record) = record;
        if ended {
            Err(self.logged_out(&[]))
        } else {
            Ok(())
        }
    }
}

/// Refuses scopes that the role of the person who is logged in rules out.
pub(super) async fn require_grantable(
    run: &Run,
    account: &Account,
    wanted: &[String],
) -> Result<()> {
    let refusal = |record: Record| {
        let grant = record
            .grant
            .filter(|grant| grant.method == Method::Device)?;
        Some((
            scopes::forbidden_by_role(account, &grant, wanted)?,
            grant.access,
        ))
    };
    let Some((_, token)) = refusal(super::load(run, account).await?) else {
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
    let record = super::load(&run, &account).await?;
    if !record.grant.as_ref().is_some_and(needs_it) {
        return Ok(record);
    }
    let vault = &run.core.vault;
    let lock = vault.lock(&Key::of(&account)).await?;
    let mut record = super::load(&run, &account).await?;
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
    run.step(|| msg!("step.refreshing")).await;
    let ask = if grant.method == Method::App {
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
        record.settled = Some(super::record::Settled {
            handle: String::new(),
            failure: Some((Subtype::LoginExpired, reason)),
        });
    }
    vault
        .save(&run.caller, &lock, &record)
        .await
        .map(|()| record)
}
