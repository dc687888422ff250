//! Logins: the `auth` commands, and the credentials that every other command uses.

mod device;
mod identity;
mod keychain;
mod oauth;
mod record;
pub mod scopes;
mod session;
mod vault;

use std::sync::Arc;

use jiff::Timestamp;
use serde_json::{Value, json};
use yuan_shared::backend::AuthAction;
use yuan_shared::call::Account;
use yuan_shared::event::Meta;
use yuan_shared::operation::Access;
use yuan_shared::report::{CredentialStore, LoginStatus, PendingLogin, Report};
use yuan_shared::{Error, Result, Secret, Subtype, msg, shell};

use self::oauth::Ask;
use self::record::{Client, Grant, Method, Pending, Record, Settled};
pub(crate) use self::session::Session;
use self::vault::Key;
pub(crate) use self::vault::Vault;
use crate::reply::Answer;
use crate::run::Run;
use crate::{Core, Host, http};

pub(crate) fn watch_pending(core: &Arc<Core>) {
    core.vault
        .pending()
        .into_iter()
        .for_each(|key| device::watch(core, key));
}

pub(crate) async fn perform(run: &Run, account: Account, action: AuthAction) -> Result<Meta> {
    let key = Key::of(&account);
    let logs_in = !matches!(action, AuthAction::Status);
    if matches!(
        action,
        AuthAction::Start { .. } | AuthAction::WithToken(_) | AuthAction::WithApp { .. }
    ) {
        http::require_private(&account.service, &account.service.base_url)?;
    }
    let record = match action {
        AuthAction::Start {
            scopes,
            device_name,
        } => {
            session::require_grantable(run, &account, &scopes).await?;
            device::start(run, &account, scopes, &device_name).await?
        }
        AuthAction::Wait {
            handle,
            wait: patience,
        } => {
            let handle = handle.or(load(run, &account)
                .await?
                .pending
                .map(|pending| pending.handle));
            device::wait_at_most(run, &key, handle.as_deref(), patience).await?;
            outcome(run, &account, handle).await?
        }
        AuthAction::WithToken(access) => {
            let (method, client, issued_at) = (Method::Token, Client::default(), Timestamp::now());
            let grant = Grant {
                method,
                access,
                issued_at,
                expires_at: None,
                scopes: None,
                grantable: None,
                user: None,
                client,
                renewal: None,
            };
            keep(run, &account, grant).await?
        }
        AuthAction::WithApp { id, secret, scopes } => {
            keep(
                run,
                &account,
                app_grant(run, &account, id, secret, scopes).await?,
            )
            .await?
        }
        AuthAction::Status if account.token.is_some() => Record::default(),
        AuthAction::Status => {
            device::await_next_poll(run, &key).await?;
            load(run, &account).await?
        }
        AuthAction::Whoami => return whoami(run, account).await,
        AuthAction::Logout => return logout(run, &account, &[key]).await,
        AuthAction::Forget => {
            return logout(run, &account, &run.core.vault.profiles(&key.service)?).await;
        }
    };
    let shown = Account {
        token: account.token.clone().filter(|_| !logs_in),
        ..account.clone()
    };
    let mut meta = run
        .report(Report::Login(status(run, &shown, &record, logs_in)?))
        .await?;
    meta.notices
        .extend((logs_in && account.token.is_some()).then(|| msg!("auth.environment_wins")));
    meta.notices.extend(
        (record.pending.is_some() && run.core.host == Host::Client)
            .then(|| msg!("auth.nobody_polls")),
    );
    Ok(meta)
}

/// The profile's login, unless it was made for another origin.
async fn load(run: &Run, account: &Account) -> Result<Record> {
    let origin = account.service.base_url.origin().ascii_serialization();
    let record = run.core.vault.load(&run.caller, &Key::of(account)).await?;
    Ok(if record.origin == origin {
        record
    } else {
        Record {
            origin,
            ..Record::default()
        }
    })
}

fn unsupported(service: &str) -> Error {
    Error::new(
        Subtype::LoginUnsupported,
        msg!("auth.unsupported", service = service),
    )
    .suggest(["auth", "login", "--help"])
}

fn wait_command(account: &Account, pending: &Pending) -> Vec<String> {
    account.auth_command("login", &["--device-code", &pending.handle, "--wait", "8"])
}

fn failure_of(settled: &Settled) -> Option<Error> {
    let (subtype, reason) = settled.failure.as_ref()?;
    Some(Error::new(
        *subtype,
        match subtype {
            Subtype::LoginDenied => msg!("auth.denied"),
            Subtype::LoginExpired => msg!("auth.expired", reason = reason),
            _ => msg!("auth.login_failed", reason = reason),
        },
    ))
}

/// How the login known as `handle` stands.
async fn outcome(run: &Run, account: &Account, handle: Option<String>) -> Result<Record> {
    let mut record = load(run, account).await?;
    let is_it = |other: &String| handle.as_ref().is_none_or(|handle| handle == other);
    if record
        .pending
        .as_ref()
        .is_some_and(|pending| is_it(&pending.handle))
    {
        return Ok(record);
    }
    let failure = match record
        .settled
        .as_ref()
        .filter(|settled| is_it(&settled.handle))
    {
        Some(settled) => failure_of(settled),
        None => Some(Error::new(Subtype::LoginExpired, msg!("auth.unknown_code"))),
    };
    record.pending = None;
    failure.map_or(Ok(record), |error| {
        Err(error.suggest(account.auth_command("login", &["--no-wait"])))
    })
}

async fn app_grant(
    run: &Run,
    account: &Account,
    id: String,
    secret: Secret,
    scopes: Vec<String>,
) -> Result<Grant> {
    let (mut client, _) = oauth::discover(run, &account.service).await?;
    client.id = Some(id.clone());
    client.scopes.extend(
        scopes
            .into_iter()
            .filter(|scope| !account.service.conventions.login.scopes.contains(scope)),
    );
    let asked_at = Timestamp::now();
    let reply = client
        .ask(run, &account.service, Ask::App { secret: &secret })
        .await?;
    let refused = || {
        Error::new(
            Subtype::LoginFailed,
            msg!("auth.login_failed", reason = reply.reason(&secret)),
        )
    };
    let grant = reply
        .grant(Method::App, &client, asked_at, None)
        .ok_or_else(refused)?;
    Ok(Grant {
        user: Some(id),
        renewal: Some(secret),
        ..grant
    })
}

async fn keep(run: &Run, account: &Account, mut grant: Grant) -> Result<Record> {
    identity::learn(run, &account.service, &mut grant).await?;
    let lock = run.core.vault.lock(&Key::of(account)).await?;
    let record = Record {
        grant: Some(grant),
        pending: None,
        settled: None,
        ..load(run, account).await?
    };
    run.core
        .vault
        .save(&run.caller, &lock, &record)
        .await
        .map(|()| record)
}

/// With `pending_first`, a login under way counts for more than the grant that it will replace.
fn status(
    run: &Run,
    account: &Account,
    record: &Record,
    pending_first: bool,
) -> Result<LoginStatus> {
    let (service, profile) = (account.service.name.clone(), account.profile.clone());
    if account.token.is_some() {
        return Ok(LoginStatus::Authorized {
            service,
            profile,
            method: Method::Token,
            user: None,
            scopes: None,
            token_expires_at: None,
            store: Some(CredentialStore::Environment),
            pending: None,
        });
    }
    let grant = record
        .grant
        .as_ref()
        .filter(|grant| grant.renewal.is_some() || !grant.has_expired());
    let pending = record
        .pending
        .as_ref()
        .map(|pending| pending_login(account, pending));
    Ok(match (grant, pending) {
        (grant, Some(login)) if pending_first || grant.is_none() => LoginStatus::Pending {
            service,
            profile,
            login,
        },
        (Some(grant), pending) => LoginStatus::Authorized {
            service,
            profile,
            method: grant.method,
            user: grant.user.clone(),
            scopes: grant.scopes.clone(),
            token_expires_at: grant
                .expires_at
                .map(|end| crate::store::shown_time(end.as_millisecond())),
            store: run.core.vault.store_of(&Key::of(account))?,
            pending: pending.map(Box::new),
        },
        (None, _) => LoginStatus::LoggedOut {
            service,
            profile,
            next: shell::yuan(Session::without_login(account.clone()).login_command(&[])),
        },
    })
}

fn pending_login(account: &Account, pending: &Pending) -> PendingLogin {
    let mut extra = pending.shown.clone();
    let mut take = |name: &str| extra.shift_remove(name)?.as_str().map(str::to_owned);
    PendingLogin {
        verification_url: take("verification_url").unwrap_or_default(),
        user_code: take("user_code"),
        extra,
        device_code: pending.handle.clone(),
        expires_at: crate::store::shown_time(pending.expires_at.as_millisecond()),
        scopes: pending.client.scopes.clone(),
        next: shell::yuan(wait_command(account, pending)),
    }
}

async fn whoami(run: &Run, account: Account) -> Result<Meta> {
    let session = Session::open(run, account, &Access::default()).await?;
    if !session.has_credential() {
        return Err(session.rejected(""));
    }
    let mut identity = Value::Null;
    if let Some(request) = identity::request(&session.account.service).transpose()? {
        let response = http::send(run, &session, &request, http::Sending::default()).await?;
        identity = request.masked(Answer::read(&request, &response)?.value());
    }
    let grant = session.record().grant;
    run.answer(&json!({
        "service": session.account.service.name,
        "profile": session.account.profile,
        "user": identity::name_in(&identity).or_else(|| grant.as_ref()?.user.clone()),
        "scopes": grant.and_then(|grant| grant.scopes).or_else(|| oauth::words(&identity["scopes"])),
        "identity": identity,
    }))
    .await
}

async fn logout(run: &Run, account: &Account, keys: &[Key]) -> Result<Meta> {
    let (vault, mut notices, mut revoked) = (&run.core.vault, Vec::new(), None);
    for key in keys {
        let lock = vault.lock(key).await?;
        if let Some(grant) = vault.load(&run.caller, key).await?.grant {
            let reply = grant
                .client
                .ask(run, &account.service, Ask::Revoke { grant: &grant })
                .await;
            revoked =
                Some(reply.is_ok_and(|reply| reply.succeeded && reply.field("error").is_none()));
            notices.extend((revoked == Some(false)).then(|| match grant.client.revoke {
                Some(_) => msg!("auth.revoke_failed", profile = key.profile),
                None => msg!("auth.revoke_unsupported", profile = key.profile),
            }));
        }
        vault.delete(&lock).await?;
    }
    notices.extend(
        account
            .token
            .is_some()
            .then(|| msg!("auth.environment_wins")),
    );
    let data = json!({"state": "logged_out", "service": account.service.name, "profile": account.profile, "revoked": revoked});
    Ok(Meta {
        notices,
        ..run.answer(&data).await?
    })
}
