//! Calls that outlive their caller.

pub mod batch;
mod folder;
mod plan;
mod runner;
mod sender;
mod table;

use std::sync::Arc;
use std::time::Duration;

use serde_json::json;
use sha2::{Digest, Sha256};
use tokio::time::Instant;
use yuan_shared::backend::JobAction;
use yuan_shared::call::Call;
use yuan_shared::event::{Event, Meta};
use yuan_shared::{Error, Result, Subtype, files, msg, now, shell};

use self::folder::Folder;
use self::table::{Row, Status};
use crate::auth::Session;
use crate::run::{Run, blocking};
use crate::store::shown_time;
use crate::{Core, Host, gate};

pub(crate) const MOST_AT_ONCE: usize = 4;
const KEPT_FOR: Duration = Duration::from_secs(7 * 24 * 60 * 60);
const LOOK_EVERY: Duration = Duration::from_millis(20);
/// How long `job cancel` waits for the requests in flight.
const SETTLING: Duration = Duration::from_secs(8);

/// A preview or a refusal is given at once, with no job.
pub(crate) fn is_job(call: &Call) -> bool {
    (call.options.detach || call.options.batch.is_some())
        && !gate::is_rehearsal(call)
        && !gate::needs_confirmation(call)
}

pub(crate) async fn start(run: &Run, call: Call) -> Result<Meta> {
    if call.options.batch.is_none() {
        crate::request::check(
            &call.operation,
            call.arguments.clone(),
            call.options.strip_unsafe,
        )?;
    }
    let session = Session::open(run, call.account.clone(), &call.operation.access).await?;
    if gate::narrow(run, &call)
        .and_then(|()| session.require(&call.operation.access))
        .is_err()
    {
        // The usual way gives the refusal, and records it.
        return crate::call::perform(run, call).await;
    }
    let (core, detach, token) = (&run.core, call.options.detach, call.account.token.clone());
    let (service, command) = (
        call.account.service.name.clone(),
        format!("yuan {}", shell::join(call.command())),
    );
    let new_id = format!("job_{}", &uuid::Uuid::new_v4().simple().to_string()[..12]);
    let folder = Folder::of(&core.home, &new_id)?;
    let mut caller = yuan_shared::backend::Caller::clone(&run.caller);
    // A caller who waits for a batch bounds only the waiting.
    caller.timeout = caller.timeout.filter(|_| detach);
    let (attachments, identity, created, unique) = (
        run.attachments.clone(),
        session.identity(),
        folder.clone(),
        new_id.clone(),
    );
    let signature = blocking(move || {
        let mut hash = Sha256::new_with_prefix(
            json!([
                call.account.service.base_url,
                identity,
                call.command(),
                call.arguments,
                call.options.repeat
            ])
            .to_string(),
        );
        for chunk in attachments
            .iter()
            .flat_map(|attachment| attachment.chunks())
        {
            hash.update(chunk.map_err(files::scratch_failed)?);
        }
        let signature = if call.options.batch.is_some() {
            hex::encode(hash.finalize())
        } else {
            unique
        };
        created
            .create(&caller, call, &attachments)
            .map(|()| signature)
    })
    .await?;
    let id = core
        .store
        .add_job(new_id.clone(), command, signature, token.is_some())
        .await?;
    if id != new_id {
        folder.remove()?;
    }
    let tokens: yuan_shared::backend::Tokens =
        token.map(|token| (service, token)).into_iter().collect();
    if !detach {
        return follow(run, &id, &tokens).await;
    }
    run.emit(Event::Job(id.clone())).await;
    if core.host == Host::Daemon {
        take_up(core, &find(core, &id).await?, &tokens)?;
    }
    report(run, &id, Duration::ZERO).await
}

pub(crate) async fn perform(run: &Run, action: JobAction) -> Result<Meta> {
    let core = &run.core;
    match action {
        JobAction::List => {
            expire(core).await?;
            let rows: Vec<_> = core
                .store
                .jobs(None)
                .await?
                .into_iter()
                .map(|row| shown(&standing(core, row)))
                .collect();
            run.emit_rows(&rows).await.map(|()| Meta::default())
        }
        JobAction::Status {
            id,
            wait: patience,
            tokens,
        } => {
            let row = find(core, &id).await?;
            if !patience.is_zero() && (core.host == Host::Client || !row.needs_token) {
                // Where the token is missing, the status says so.
                let _ = permit(run, &row).and_then(|()| take_up(core, &row, &tokens));
            }
            report(run, &id, patience).await
        }
        JobAction::Resume { id, tokens } => {
            let row = find(core, &id).await?;
            permit(run, &row).and_then(|()| take_up(core, &row, &tokens))?;
            // With no daemon, the work lasts only as long as this command.
            report(
                run,
                &id,
                if core.host == Host::Client {
                    KEPT_FOR
                } else {
                    Duration::ZERO
                },
            )
            .await
        }
        JobAction::Cancel { id } => {
            let row = find(core, &id).await?;
            if !row.status.is_final() {
                core.store.ask_to_cancel(&id).await?;
                // A cancelled job sends nothing, so it needs no token to count what it had done.
                runner::launch(core, &id, None)?;
            }
            report(run, &id, SETTLING).await
        }
        JobAction::Result { id } => replay(run, &find(core, &id).await?).await,
        JobAction::Follow { id, tokens } => follow(run, &id, &tokens).await,
    }
}

/// Carries on with every job that can, when a daemon starts.
pub(crate) async fn resume_all(core: &Arc<Core>) {
    let resumed = async {
        if core.store.exists() {
            core.store.tidy_ledger().await?;
            expire(core).await?;
        }
        let rows = core.store.jobs(None).await?;
        rows.iter()
            .rev()
            .filter(|row| !row.needs_token)
            .try_for_each(|row| take_up(core, row, &Default::default()))
    };
    if let Err(error) = resumed.await {
        tracing::warn!(cause = ?error.message, "jobs were not resumed");
    }
}

async fn expire(core: &Core) -> Result<()> {
    let oldest = now() - KEPT_FOR.as_millis() as i64;
    for row in core
        .store
        .jobs(None)
        .await?
        .into_iter()
        .filter(|row| row.finished_at.is_some_and(|end| end < oldest))
    {
        Folder::of(&core.home, &row.id)?.remove()?;
        core.store.delete_job(row.id).await?;
    }
    Ok(())
}

/// A caller who may not write may not set another's writes going either.
fn permit(run: &Run, row: &Row) -> Result<()> {
    if !run.caller.read_only || row.status.is_final() {
        return Ok(());
    }
    gate::narrow(run, &Folder::of(&run.core.home, &row.id)?.order()?.0.call)
        .map_err(|error| error.suggest(["job", "status", &row.id]))
}

fn take_up(core: &Arc<Core>, row: &Row, tokens: &yuan_shared::backend::Tokens) -> Result<()> {
    let folder = Folder::of(&core.home, &row.id)?;
    if row.status.is_final() || folder.is_locked() {
        return Ok(());
    }
    let mut token = None;
    if row.needs_token {
        let service = folder.order()?.0.call.account.service.name;
        let message = msg!(
            "job.needs_token",
            variable = yuan_shared::service::token_variable(&service)
        );
        let missing =
            || Error::new(Subtype::NotLoggedIn, message).suggest(["job", "resume", &row.id]);
        token = Some(tokens.get(&service).ok_or_else(missing)?.clone());
    }
    runner::launch(core, &row.id, token)
}

async fn find(core: &Core, id: &str) -> Result<Row> {
    let unknown =
        || Error::new(Subtype::UnknownJob, msg!("job.unknown", id = id)).suggest(["job", "list"]);
    let row = core.store.jobs(Some(id)).await?.pop().ok_or_else(unknown)?;
    match standing(core, row) {
        // It may have finished between the two looks.
        row if row.status == Status::Interrupted => Ok(standing(
            core,
            core.store.jobs(Some(id)).await?.pop().ok_or_else(unknown)?,
        )),
        row => Ok(row),
    }
}

fn standing(core: &Core, row: Row) -> Row {
    let waits = row.status == Status::Running || (row.status == Status::Queued && row.needs_token);
    let abandoned =
        waits && !Folder::of(&core.home, &row.id).is_ok_and(|folder| folder.is_locked());
    if abandoned {
        Row {
            status: Status::Interrupted,
            estimate: None,
            ..row
        }
    } else {
        row
    }
}

fn shown(row: &Row) -> yuan_shared::report::JobStatus {
    let next = match row.status {
        Status::Queued | Status::Running => format!("yuan job status {} --wait 8", row.id),
        Status::Interrupted => format!("yuan job resume {}", row.id),
        _ => format!("yuan job result {}", row.id),
    };
    yuan_shared::report::JobStatus {
        job_id: row.id.clone(),
        status: row.status,
        command: row.command.clone(),
        progress: row.progress.clone(),
        created_at: shown_time(row.created_at),
        started_at: row.started_at.map(shown_time),
        estimated_completion: row.estimate.map(shown_time),
        finished_at: row.finished_at.map(shown_time),
        next,
    }
}

/// The job as it stands once it has ended, nobody runs it, or `patience` is over.
async fn wait(run: &Run, id: &str, patience: Duration) -> Result<Row> {
    let (started, mut told) = (Instant::now(), None);
    loop {
        let is_held = Folder::of(&run.core.home, id).is_ok_and(|folder| folder.is_locked());
        let row = find(&run.core, id).await?;
        if row.status.is_final() || !is_held || started.elapsed() >= patience {
            return Ok(row);
        }
        if told.replace(row.progress.clone()).as_ref() != Some(&row.progress) {
            run.emit(Event::Progress(row.progress)).await;
        }
        // A short job is noticed at once, and a long one costs little.
        tokio::time::sleep(LOOK_EVERY.min(started.elapsed() / 4)).await;
    }
}

async fn report(run: &Run, id: &str, patience: Duration) -> Result<Meta> {
    let row = wait(run, id, patience.min(KEPT_FOR)).await?;
    let unattended = run.core.host == Host::Client
        && !row.status.is_final()
        && !files::is_locked(&run.core.home.life_lock()?);
    let notices = unattended
        .then(|| msg!("job.no_daemon", id = id))
        .into_iter()
        .collect();
    Ok(Meta {
        notices,
        ..run
            .report(yuan_shared::report::Report::Job(shown(&row)))
            .await?
    })
}

async fn follow(run: &Run, id: &str, tokens: &yuan_shared::backend::Tokens) -> Result<Meta> {
    run.emit(Event::Job(id.into())).await;
    let goes_on = |subtype| {
        Error::new(subtype, msg!("job.goes_on", id = id))
            .detail("job_id", id)
            .suggest(["job", "status", id, "--wait", "8"])
    };
    run.on_timeout(Some(goes_on(Subtype::Timeout)));
    loop {
        take_up(&run.core, &find(&run.core, id).await?, tokens)?;
        match wait(run, id, KEPT_FOR).await? {
            row if row.status.is_final() => return replay(run, &row).await,
            _ if run.core.closing.is_cancelled() => {
                return Err(goes_on(Subtype::JobUnfinished).retryable());
            }
            _ => tokio::time::sleep(LOOK_EVERY).await,
        }
    }
}

async fn replay(run: &Run, row: &Row) -> Result<Meta> {
    if !row.status.is_final() {
        let error = Error::new(Subtype::JobUnfinished, msg!("job.unfinished", id = row.id))
            .detail("job", shown(row));
        return Err(error
            .retryable()
            .suggest(["job", "status", &row.id, "--wait", "8"]));
    }
    for event in Folder::of(&run.core.home, &row.id)?.events()? {
        match event? {
            Event::Done(meta) => return Ok(*meta),
            Event::Failed(error) => return Err(error),
            event => run.emit(event).await,
        }
    }
    Err(Error::bug("a job's output has no end"))
}
