//! The `auth` commands.

use jiff::Timestamp;
use serde_json::{Value, json};
use yuan_shared::backend::AuthAction;
use yuan_shared::call::Account;
use yuan_shared::event::Meta;
use yuan_shared::operation::Access;
use yuan_shared::report::{CredentialStore, LoginMethod, LoginStatus, PendingLogin, Report};
use yuan_shared::{Error, Result, Secret, Subtype, msg, shell};

use crate::auth::oauth::{self, Ask};
use crate::auth::profile::{failure_of, load, wait_command};
use crate::auth::session::{self, Session};
use crate::auth::{device, whoami};
use crate::clock::shown_time;
use crate::host::Host;
use crate::net::origin::require_private;
use crate::reply::answer::Answer;
use crate::run::Run;
use crate::send::attempts::Sending;
use crate::send::read::send_read;
use crate::sink::Outcome;
use crate::vault::Key;
use crate::vault::record::{Client, Grant, Pending, Record};

pub async fn perform(run: &Run, mut account: Account, action: AuthAction) -> Result<Outcome> {
    let key = Key::of(&account);
    let logs_in = !matches!(action, AuthAction::Status);
    if matches!(
        action,
        AuthAction::Start { .. } | AuthAction::WithToken(_) | AuthAction::WithApp { .. }
    ) {
        require_private(&account.service, &account.service.base_url)?;
    }
    let record = match action {
        AuthAction::Start {
            scopes,
            device_name,
        } => {
            session::require_grantable(run, &account, &scopes).await?;
            device::start(run, &account, scopes, &device_name).await?
        }
        AuthAction::Wait { handle, wait } => {
            let pending = load(run, &account).await?.pending;
            let handle = handle.or(pending.map(|pending| pending.handle));
            device::wait_at_most(run, &key, handle.as_deref(), wait).await?;
            after_waiting(run, &account, handle).await?
        }
        AuthAction::WithToken(access) => keep(run, &account, token_grant(access)).await?,
        AuthAction::WithApp { id, secret, scopes } => {
            let grant = app_grant(run, &account, id, secret, scopes).await?;
            keep(run, &account, grant).await?
        }
        AuthAction::Status if account.token.is_some() => Record::default(),
        AuthAction::Status => {
            device::await_next_poll(run, &key).await?;
            load(run, &account).await?
        }
        AuthAction::Whoami => return who(run, account).await,
        AuthAction::Logout => return logout(run, &account, &[key]).await,
        AuthAction::Forget => {
            return logout(run, &account, &run.resources.vault.profiles(&key.service)?).await;
        }
    };
    let mut notices = Vec::new();
    // A login reports on itself, though a token in the environment will be used in its place.
    if logs_in && account.token.take().is_some() {
        notices.push(msg!("auth.environment_wins"));
    }
    if record.pending.is_some() && run.resources.host == Host::Client {
        notices.push(msg!("auth.nobody_polls"));
    }
    let mut outcome = Outcome::report(Report::Login(status(run, &account, &record, logs_in)?));
    outcome.meta.notices = notices;
    Ok(outcome)
}

fn token_grant(access: Secret) -> Grant {
    Grant {
        method: LoginMethod::Token,
        access,
        issued_at: Timestamp::now(),
        expires_at: None,
        scopes: None,
        grantable: None,
        user: None,
        login: None,
        client: Client::default(),
        renewal: None,
    }
}

/// How the login known as `handle` stands.
async fn after_waiting(run: &Run, account: &Account, handle: Option<String>) -> Result<Record> {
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
        .grant(LoginMethod::App, &client, asked_at, None)
        .ok_or_else(refused)?;
    Ok(Grant {
        user: Some(id),
        renewal: Some(secret),
        ..grant
    })
}

async fn keep(run: &Run, account: &Account, mut grant: Grant) -> Result<Record> {
    whoami::learn(run, &account.service, &mut grant).await?;
    let lock = run.resources.vault.lock(&Key::of(account)).await?;
    let record = Record {
        grant: Some(grant),
        pending: None,
        settled: None,
        ..load(run, account).await?
    };
    run.resources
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
            method: LoginMethod::Token,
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
            token_expires_at: grant.expires_at.map(|end| shown_time(end.as_millisecond())),
            store: run.resources.vault.store_of(&Key::of(account))?,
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
        expires_at: shown_time(pending.expires_at.as_millisecond()),
        scopes: pending.client.scopes.clone(),
        next: shell::yuan(wait_command(account, pending)),
    }
}

async fn who(run: &Run, account: Account) -> Result<Outcome> {
    let session = Session::open(run, account, &Access::default()).await?;
    if !session.has_credential() {
        return Err(session.rejected(""));
    }
    let mut identity = Value::Null;
    if let Some(request) = whoami::request(&session.account.service).transpose()? {
        let response = send_read(run, &session, &request, Sending::default()).await?;
        identity = request.masked(Answer::read(&request, &response)?.value());
    }
    let grant = session.record().grant;
    let data = json!({
        "service": session.account.service.name,
        "profile": session.account.profile,
        "user": whoami::name_in(&identity).or_else(|| grant.as_ref()?.user.clone()),
        "scopes": grant.and_then(|grant| grant.scopes).or_else(|| oauth::words(&identity["scopes"])),
        "identity": identity,
    });
    Outcome::record(&data, Meta::default())
}

async fn logout(run: &Run, account: &Account, keys: &[Key]) -> Result<Outcome> {
    let vault = &run.resources.vault;
    let mut meta = Meta::default();
    let mut revoked = None;
    for key in keys {
        let lock = vault.lock(key).await?;
        if let Some(grant) = vault.load(&run.caller, key).await?.grant {
            let reply = grant
                .client
                .ask(run, &account.service, Ask::Revoke { grant: &grant })
                .await;
            let is_revoked =
                reply.is_ok_and(|reply| reply.succeeded && reply.field("error").is_none());
            revoked = Some(is_revoked);
            if !is_revoked {
                meta.notices.push(match grant.client.revoke {
                    Some(_) => msg!("auth.revoke_failed", profile = key.profile),
                    None => msg!("auth.revoke_unsupported", profile = key.profile),
                });
            }
        }
        vault.delete(&lock).await?;
    }
    if account.token.is_some() {
        meta.notices.push(msg!("auth.environment_wins"));
    }
    let data = json!({"state": "logged_out", "service": account.service.name, "profile": account.profile, "revoked": revoked});
    Outcome::record(&data, meta)
}
