//! Device login (RFC 8628). The pending login is on disk, and whoever holds its lock makes the next poll.

use std::sync::Arc;
use std::time::{Duration, Instant};

use jiff::{SignedDuration, Timestamp};
use serde_json::Map;
use yuan_shared::backend::Caller;
use yuan_shared::call::Account;
use yuan_shared::report::LoginMethod;
use yuan_shared::{Error, Result, Secret, Subtype, locked, msg};

use super::oauth::{self, Ask};
use super::profile::{load, unsupported};
use super::whoami;
use crate::host::Host;
use crate::resources::Resources;
use crate::run::Run;
use crate::vault::Key;
use crate::vault::record::{Pending, Record, Settled};

const USUAL_INTERVAL_SECONDS: u64 = 5;
const SLOW_DOWN_SECONDS: u64 = 5;
const USUAL_LIFE_SECONDS: u64 = 600;
/// How soon a waiting command notices another process's poll.
const LOOK_EVERY: Duration = Duration::from_millis(100);
/// How long a poll that is due may take, however briefly its caller would wait.
const ONE_POLL: Duration = Duration::from_secs(2);
/// A code with less time left is not worth showing again.
const USEFUL_LIFE: SignedDuration = SignedDuration::from_secs(30);

pub async fn start(
    run: &Run,
    account: &Account,
    asked: Vec<String>,
    device_name: &str,
) -> Result<Record> {
    let (vault, key, service) = (&run.resources.vault, Key::of(account), &account.service);
    let lock = vault.lock(&key).await?;
    let mut record = load(run, account).await?;
    let held = record
        .grant
        .as_ref()
        .filter(|grant| grant.method == LoginMethod::Device);
    let mut wanted = service.conventions.login.scopes.clone();
    wanted.extend(
        held.and_then(|grant| grant.scopes.clone())
            .into_iter()
            .flatten()
            .chain(asked),
    );
    let live = record
        .pending
        .as_ref()
        .filter(|pending| pending.expires_at.duration_since(Timestamp::now()) > USEFUL_LIFE);
    if !live.is_some_and(|pending| {
        wanted
            .iter()
            .all(|scope| pending.client.scopes.contains(scope))
    }) {
        let (mut client, supported) = oauth::discover(run, service).await?;
        if client.id.is_none()
            && client
                .device
                .as_ref()
                .is_some_and(|step| step.fields.is_none())
        {
            return Err(unsupported(&service.name).hint(msg!("auth.no_client_id")));
        }
        wanted.extend(
            live.into_iter()
                .flat_map(|pending| pending.client.scopes.clone()),
        );
        wanted.extend(
            supported
                .into_iter()
                .filter(|scope| scope == "offline_access"),
        );
        client.scopes = wanted
            .into_iter()
            .collect::<indexmap::IndexSet<_>>()
            .into_iter()
            .collect();
        let reply = client
            .ask(run, service, Ask::Device { name: device_name })
            .await?;
        let link = [
            "verification_uri_complete",
            "verification_uri",
            "verification_url",
        ]
        .iter()
        .find_map(|name| reply.text(name));
        let (Some(code), Some(link)) = (reply.text("device_code"), link.filter(is_web_address))
        else {
            return Err(Error::new(
                Subtype::LoginFailed,
                msg!("auth.login_failed", reason = reply.reason(&Secret::new(""))),
            ));
        };
        let mut shown = Map::from_iter([
            ("verification_url".into(), link.into()),
            ("user_code".into(), reply.text("user_code").into()),
        ]);
        shown.extend(
            service
                .conventions
                .login
                .show
                .iter()
                .filter_map(|name| Some((name.clone(), reply.field(name)?.clone()))),
        );
        let now = Timestamp::now();
        record.pending = Some(Box::new(Pending {
            handle: format!("login_{}", &uuid::Uuid::new_v4().simple().to_string()[..10]),
            device_code: Secret::new(code),
            expires_at: now
                .checked_add(Duration::from_secs(
                    reply.seconds("expires_in").unwrap_or(USUAL_LIFE_SECONDS),
                ))
                .map_err(Error::bug)?,
            polled_at: now,
            interval_seconds: reply.seconds("interval").unwrap_or(USUAL_INTERVAL_SECONDS),
            service: service.clone(),
            network: run.caller.network.clone(),
            shown,
            client,
        }));
        vault.save(&run.caller, &lock, &record).await?;
    }
    watch(&run.resources, key);
    Ok(record)
}

/// The link is handed to the system to open, and any other scheme could start a program.
fn is_web_address(link: &impl AsRef<str>) -> bool {
    url::Url::parse(link.as_ref()).is_ok_and(|url| matches!(url.scheme(), "http" | "https"))
}

/// Waits for a poll that begins after now, so that an approval just given counts. One too far off is not waited for.
pub async fn await_next_poll(run: &Run, key: &Key) -> Result<()> {
    let (began, timeout) = (Instant::now(), run.longest_wait());
    watch(&run.resources, key.clone());
    wait(run, key, |pending| {
        pending.was_polled_within(began.elapsed()) || pending.poll_in() > timeout
    })
    .await
}

/// Waits until the login known as `handle` is settled, or the time is up.
pub async fn wait_at_most(
    run: &Run,
    key: &Key,
    handle: Option<&str>,
    timeout: Duration,
) -> Result<()> {
    let began = Instant::now();
    watch(&run.resources, key.clone());
    let waiting = wait(run, key, |pending| {
        let has_looked = pending.was_polled_within(began.elapsed()) || !pending.poll_in().is_zero();
        Some(pending.handle.as_str()) != handle || (has_looked && began.elapsed() >= timeout)
    });
    tokio::time::timeout(timeout.max(ONE_POLL), waiting)
        .await
        .unwrap_or(Ok(()))
}

/// Polls as often as the server allows, until the login is settled or `enough` says so.
async fn wait(run: &Run, key: &Key, enough: impl Fn(&Pending) -> bool) -> Result<()> {
    loop {
        let Some(pending) = run
            .resources
            .vault
            .load(&run.caller, key)
            .await?
            .pending
            .filter(|pending| !enough(pending))
        else {
            return Ok(());
        };
        match pending.poll_in() {
            Duration::ZERO => {
                let key = key.clone();
                run.uncancellable(|run| poll(run, key)).await?;
            }
            wait => run.pause(wait.min(LOOK_EVERY)).await?,
        }
    }
}

async fn poll(run: Run, key: Key) -> Result<()> {
    let vault = &run.resources.vault;
    let lock = vault.lock(&key).await?;
    let mut record = vault.load(&run.caller, &key).await?;
    let Some(mut pending) = record
        .pending
        .clone()
        .filter(|pending| pending.poll_in().is_zero())
    else {
        return Ok(());
    };
    // An approved code is spent by this poll, so first make sure that its tokens can be stored.
    vault.save(&run.caller, &lock, &record).await?;
    record.pending = None;
    let asked_at = Timestamp::now();
    pending.polled_at = asked_at;
    let reply = pending
        .client
        .ask(
            &run,
            &pending.service,
            Ask::Token {
                code: &pending.device_code,
            },
        )
        .await;
    let said = reply.as_ref().ok().and_then(|reply| reply.text("error"));
    let mut reason = reply
        .as_ref()
        .map(|reply| reply.reason(&pending.device_code))
        .unwrap_or_default();
    let grant = reply
        .as_ref()
        .ok()
        .and_then(|reply| reply.grant(LoginMethod::Device, &pending.client, asked_at, None));
    let failure = match (said.as_deref(), &reply) {
        _ if grant.is_some() => None,
        (Some("access_denied"), _) => Some(Subtype::LoginDenied),
        (Some("expired_token" | "token_expired" | "invalid_grant"), _) => {
            Some(Subtype::LoginExpired)
        }
        _ if pending.expires_at <= asked_at => {
            reason = "expired_token".into();
            Some(Subtype::LoginExpired)
        }
        (Some("authorization_pending"), _) | (_, Err(_)) => None,
        (Some("slow_down"), Ok(reply)) => {
            pending.interval_seconds = reply
                .seconds("interval")
                .unwrap_or(0)
                .max(pending.interval_seconds + SLOW_DOWN_SECONDS);
            None
        }
        _ => Some(Subtype::LoginFailed),
    };
    if grant.is_none() && failure.is_none() {
        record.pending = Some(pending);
        return vault.save(&run.caller, &lock, &record).await;
    }
    record.settled = Some(Settled {
        handle: pending.handle.clone(),
        failure: failure.map(|subtype| (subtype, reason)),
    });
    let approved = grant.is_some();
    record.grant = grant.or(record.grant);
    vault.save(&run.caller, &lock, &record).await?;
    if approved
        && let Some(grant) = &mut record.grant
        && whoami::learn(&run, &pending.service, grant).await.is_ok()
    {
        vault.save(&run.caller, &lock, &record).await?;
    }
    Ok(())
}

/// Has a daemon poll the login, if one is pending, until it is settled.
pub fn watch(resources: &Arc<Resources>, key: Key) {
    if resources.host != Host::Daemon
        || !resources.vault.is_pending(&key)
        || !locked(&resources.vault.watched).insert(key.clone())
    {
        return;
    }
    let resources = resources.clone();
    resources.background.clone().spawn(async move {
        let polled = poll_unattended(&resources, &key).await;
        locked(&resources.vault.watched).remove(&key);
        match polled {
            // A login that began a moment ago found this one still watched.
            Ok(()) => watch(&resources, key),
            Err(error) => tracing::info!(service = key.service, cause = ?error.subtype, "stopped polling a login"),
        }
    });
}

async fn poll_unattended(resources: &Arc<Resources>, key: &Key) -> Result<()> {
    let caller = resources.vault.own_caller();
    let Some(pending) = resources.vault.load(&caller, key).await?.pending else {
        return Ok(());
    };
    let caller = Caller {
        network: pending.network.clone(),
        ..caller
    };
    let mut run = Run::new(resources.clone(), caller, Vec::new());
    run.stop = resources.closing.clone();
    // A later login of the same profile may come through another proxy.
    wait(&run, key, |now| now.handle != pending.handle).await
}
