//! Calls that outlive their caller, and the `job` commands.

mod folder;
mod log;
mod output;
mod result;
mod runner;
mod status;

use std::sync::Arc;
use std::time::Duration;

use serde_json::{Value, json};
use sha2::{Digest, Sha256};
use yuan_shared::attachment::Attachment;
use yuan_shared::backend::{JobAction, PlanLine, Tokens};
use yuan_shared::call::{Call, Intent};
use yuan_shared::event::{Event, Meta};
use yuan_shared::report::JobState;
use yuan_shared::service::token_variable;
use yuan_shared::{Error, Result, Subtype, files, msg, shell};

use self::folder::Folder;
use self::result::replay;
use self::status::{CHECK_INTERVAL, find, goes_on, is_taken, observed, report, shown, wait};
use crate::admit::{Admitted, require_writable};
use crate::auth::session::Session;
use crate::host::Host;
use crate::identity::Identity;
use crate::plan::{self, Plan};
use crate::resources::Resources;
use crate::run::Run;
use crate::sink::{Outcome, Sink};
use crate::store::jobs::{JobEntry, NewJob};
use crate::stored::{StoredJob, Work};
use crate::task::blocking;

const KEPT_FOR: Duration = Duration::from_hours(7 * 24);
/// How long `job cancel` waits for the requests in flight.
const CANCEL_TIMEOUT: Duration = Duration::from_secs(8);

/// Makes a job of the call, and waits for it unless the caller asked not to.
pub async fn start(run: &Run, admitted: Admitted, sink: &dyn Sink) -> Result<Outcome> {
    let Admitted { call, session, .. } = admitted;
    let detach = call.options.detach;
    let rows = call
        .options
        .batch
        .as_ref()
        .and_then(|batch| run.attachments.get(batch.attachment));
    if rows.is_none()
        && call.writes()
        && call.operation.method == "POST"
        && call.operation.handles_secrets()
    {
        return Err(Error::new(
            Subtype::InvalidValue,
            msg!("job.would_lose_secret"),
        ));
    }
    let tokens = tokens_of([&call]);
    let signature = match call.options.batch {
        Some(_) => Some(signature(run, json!([session.identity.label, identifying(&call)])).await?),
        None => None,
    };
    let new = NewWork {
        command: shell::yuan(call.command()),
        signature,
        detach,
        tokens,
        maker: Some(session.identity.clone()),
        work: Work::Call(call.into()),
    };
    begin(run, new, rows, sink).await
}

/// Prepares a large plan as a job, which the same command rejoins.
pub async fn start_creating(run: &Run, lines: Vec<PlanLine>, sink: &dyn Sink) -> Result<Outcome> {
    let calls = || lines.iter().map(|line| &line.call);
    let signature = Some(signature(run, calls().map(identifying).collect()).await?);
    let tokens = tokens_of(calls());
    let new = NewWork {
        command: shell::yuan(["plan", "create"]),
        signature,
        detach: false,
        tokens,
        maker: None,
        work: Work::CreatePlan(lines),
    };
    begin(run, new, None, sink).await
}

/// Applies a plan as a job, or attaches to the job that is applying it.
pub async fn start_applying(
    run: &Run,
    plan: &Plan,
    repeat: bool,
    detach: bool,
    sink: &dyn Sink,
) -> Result<Outcome> {
    let id = plan.entry.id.clone();
    let new = NewWork {
        command: shell::yuan(["plan", "apply", &id]),
        signature: Some(id.clone()),
        detach,
        tokens: tokens_of(plan.commands.iter().map(|command| &command.admitted.call)),
        maker: None,
        work: Work::ApplyPlan { id, repeat },
    };
    begin(&run.with_attachments(Vec::new()), new, None, sink).await
}

struct NewWork {
    work: Work,
    command: String,
    /// An unfinished job with the same one does this work already.
    signature: Option<String>,
    detach: bool,
    tokens: Tokens,
    maker: Option<Identity>,
}

fn tokens_of<'a>(calls: impl IntoIterator<Item = &'a Call>) -> Tokens {
    let accounts = calls.into_iter().map(|call| &call.account);
    accounts
        .filter_map(|account| Some((account.service.name.clone(), account.token.clone()?)))
        .collect()
}

async fn begin(
    run: &Run,
    new: NewWork,
    rows: Option<&Attachment>,
    sink: &dyn Sink,
) -> Result<Outcome> {
    let (detach, tokens) = (new.detach, new.tokens.clone());
    let id = add(run, new).await?;
    if !detach {
        return follow(run, &id, &tokens, rows, sink).await;
    }
    sink.put(Event::Job(id.clone())).await?;
    if run.resources.host == Host::Daemon {
        take_up(run, &find(&run.resources, &id).await?, &tokens).await?;
    }
    report(run, &id, Duration::ZERO, sink).await
}

/// Stores the job. Returns its ID, or that of an unfinished one with the same signature.
async fn add(run: &Run, new: NewWork) -> Result<String> {
    let Resources { home, store, .. } = &*run.resources;
    let id = format!("job_{}", &uuid::Uuid::new_v4().simple().to_string()[..12]);
    let job = NewJob {
        id: id.clone(),
        command: new.command,
        signature: new.signature.unwrap_or(id),
        needs_token: !new.tokens.is_empty(),
    };
    let mut stored = StoredJob::new(&run.caller, new.work, new.detach, run.attachments.len());
    stored.maker = new.maker;
    stored.token_services = new.tokens.into_keys().collect();
    let folder = Folder::of(home, &job.id)?;
    let (attachments, created) = (run.attachments.clone(), folder.clone());
    let adding = async {
        blocking(move || created.create(&stored, &attachments)).await?;
        let id = store.add_job(job.clone()).await?;
        if Folder::of(home, &id)?.has_input() {
            return Ok((id == job.id, id));
        }
        // Its twin has ended, and could not say so.
        store.finish_job(&id, JobState::Failed).await?;
        let id = store.add_job(job.clone()).await?;
        Ok((id == job.id, id))
    };
    let added: Result<_> = adding.await;
    if !matches!(added, Ok((true, _))) {
        folder.remove()?;
    }
    added.map(|(_, id)| id)
}

fn identifying(call: &Call) -> Value {
    let options = &call.options;
    let skips = options
        .batch
        .as_ref()
        .map(|batch| [batch.skip_done, batch.skip_invalid]);
    json!([
        call.account.service.base_url,
        call.account.profile,
        call.command(),
        call.operation.path,
        call.arguments,
        options.intent,
        options.repeat,
        skips
    ])
}

/// A hash of `head` and the request's attachments.
async fn signature(run: &Run, head: Value) -> Result<String> {
    let attachments = run.attachments.clone();
    blocking(move || {
        let mut hash = Sha256::new_with_prefix(head.to_string());
        for chunk in attachments.iter().flat_map(Attachment::chunks) {
            hash.update(chunk.map_err(files::scratch_failed)?);
        }
        Ok(hex::encode(hash.finalize()))
    })
    .await
}

pub async fn perform(run: &Run, action: JobAction, sink: &dyn Sink) -> Result<Outcome> {
    let resources = &run.resources;
    let has_no_daemon = resources.host == Host::Client;
    match action {
        JobAction::List => {
            expire(resources).await?;
            let shown = |entry: JobEntry| {
                let is_taken = !entry.state.is_final() && is_taken(resources, &entry.id);
                shown(&observed(resources, entry, is_taken))
            };
            let rows: Vec<_> = resources
                .store
                .jobs()
                .await?
                .into_iter()
                .map(shown)
                .collect();
            sink.put_rows(&rows).await?;
            Ok(Outcome::of_sink(Meta::default()))
        }
        JobAction::Status { id, wait, tokens } => {
            let entry = find(resources, &id).await?;
            if !wait.is_zero() && (has_no_daemon || !entry.needs_token) {
                // A job that cannot go on shows as such in its status.
                let _ = take_up(run, &entry, &tokens).await;
            }
            report(run, &id, wait, sink).await
        }
        JobAction::Resume { id, tokens } => {
            take_up(run, &find(resources, &id).await?, &tokens).await?;
            // With no daemon, the work lasts only as long as this command.
            let wait = if has_no_daemon {
                Duration::MAX
            } else {
                Duration::ZERO
            };
            report(run, &id, wait, sink).await
        }
        JobAction::Cancel { id } => {
            let entry = find(resources, &id).await?;
            if !entry.state.is_final() {
                resources.store.ask_to_cancel(&id).await?;
                runner::wind_up(resources, &entry);
            }
            report(run, &id, CANCEL_TIMEOUT, sink).await
        }
        JobAction::Result { id } => {
            replay(resources, &find(resources, &id).await?, None, sink).await
        }
        JobAction::Follow { id, tokens } => follow(run, &id, &tokens, None, sink).await,
    }
}

/// Carries on with every job that can, when a daemon starts.
pub async fn resume_all(resources: &Arc<Resources>) -> Result<()> {
    if !resources.store.exists() {
        return Ok(());
    }
    resources.store.tidy_ledger().await?;
    expire(resources).await?;
    if let Err(error) = plan::expire(resources).await {
        tracing::warn!(cause = ?error.message, "old plans were not removed");
    }
    for entry in resources.store.unfinished_jobs().await? {
        let is_taken = is_taken(resources, &entry.id);
        let entry = observed(resources, entry, is_taken);
        if entry.state.is_final() {
            resources.store.finish_job(&entry.id, entry.state).await?;
        } else if !entry.needs_token && !is_taken {
            runner::enqueue(resources, &entry, Tokens::new());
        }
    }
    Ok(())
}

async fn expire(resources: &Resources) -> Result<()> {
    let oldest = resources.clock.now() - KEPT_FOR.as_millis() as i64;
    let ids: Vec<_> = resources
        .store
        .jobs_finished_before(oldest)
        .await?
        .into_iter()
        .map(|entry| entry.id)
        .collect();
    if ids.is_empty() {
        return Ok(());
    }
    for id in &ids {
        Folder::of(&resources.home, id)?.remove()?;
    }
    resources.store.delete_jobs(ids).await
}

/// Queues a job that nobody has, if this caller may set it going and can be its maker.
async fn take_up(run: &Run, entry: &JobEntry, tokens: &Tokens) -> Result<()> {
    let (resources, id) = (&run.resources, &entry.id);
    if entry.state.is_final() || is_taken(resources, id) {
        return Ok(());
    }
    if entry.is_cancelled {
        runner::wind_up(resources, entry);
        return Ok(());
    }
    let job = Folder::of(&resources.home, id)?.job()?;
    let mut needed = Tokens::new();
    for service in job
        .token_services()
        .into_iter()
        .filter(|_| entry.needs_token)
    {
        let message = msg!("job.needs_token", variable = token_variable(service));
        let missing = || Error::new(Subtype::NotLoggedIn, message).suggest(["job", "resume", id]);
        needed.insert(
            service.into(),
            tokens.get(service).ok_or_else(missing)?.clone(),
        );
    }
    let maker = runner::maker_of(resources, id, &job).await?;
    let of_job = |error: Error| error.detail("job_id", id).suggest(["job", "status", id]);
    match job.into_request(&needed)?.1 {
        Work::Call(call) => {
            if call.writes() {
                require_writable(&run.caller, call.operation.risk).map_err(of_job)?;
            }
            if let Some(maker) = maker {
                let session = Session::open(run, call.account, &call.operation.access).await?;
                maker.require_same(&session.identity).map_err(of_job)?;
            }
        }
        Work::CreatePlan(_) => {}
        Work::ApplyPlan { id, .. } => {
            match plan::open(run, &id, &needed, Intent::Confirmed).await {
                Err(error)
                    if matches!(error.subtype, Subtype::ReadOnly | Subtype::IdentityChanged) =>
                {
                    return Err(of_job(error));
                }
                // Any other failure is the job's result.
                _ => {}
            }
        }
    }
    runner::enqueue(resources, entry, needed);
    Ok(())
}

/// Waits for the job's end, and gives its result.
async fn follow(
    run: &Run,
    id: &str,
    tokens: &Tokens,
    rows: Option<&Attachment>,
    sink: &dyn Sink,
) -> Result<Outcome> {
    sink.put(Event::Job(id.into())).await?;
    let mut entry = find(&run.resources, id).await?;
    run.on_timeout(goes_on(Subtype::Timeout, &entry));
    loop {
        take_up(run, &entry, tokens).await?;
        entry = wait(run, id, Duration::MAX, sink).await?;
        if entry.state.is_final() {
            return replay(&run.resources, &entry, rows, sink).await;
        }
        if let Some(error) = run.resources.queue.unrecorded_end(id) {
            return Err(error);
        }
        if run.resources.closing.is_cancelled() {
            return Err(goes_on(Subtype::JobUnfinished, &entry).retryable());
        }
        tokio::time::sleep(CHECK_INTERVAL).await;
    }
}
