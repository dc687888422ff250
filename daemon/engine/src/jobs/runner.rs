//! Running one job, from its last checkpoint, for as long as this process holds its lock.

use std::sync::Arc;
use std::time::{Duration, Instant};

use tokio::sync::mpsc;
use yuan_shared::backend::Caller;
use yuan_shared::call::Call;
use yuan_shared::event::{Event, Meta, Progress, Verbosity};
use yuan_shared::{Result, Secret, Subtype, now};

use super::folder::{Folder, Output};
use super::table::{Checkpoint, Status};
use crate::Core;
use crate::run::{Run, stopped};

const REPORT_EVERY: Duration = Duration::from_millis(200);

/// Takes the job up in the background, unless some process has it.
pub fn launch(core: &Arc<Core>, id: &str, token: Option<Secret>) -> Result<()> {
    let folder = Folder::of(&core.home, id)?;
    let Some(lock) = folder.try_lock()?.filter(|_| !core.closing.is_cancelled()) else {
        return Ok(());
    };
    let (core, id) = (core.clone(), id.to_owned());
    core.background.clone().spawn(async move {
        if let Err(error) = work(&core, &id, &folder, token).await {
            tracing::warn!(job = id, cause = ?error.message, "a job could not go on");
            let _ = async { end(&core, &id, &folder, folder.output(0)?, Err(error)).await }.await;
        }
        drop(lock);
    });
    Ok(())
}

async fn work(core: &Arc<Core>, id: &str, folder: &Folder, token: Option<Secret>) -> Result<()> {
    let Some(row) = core
        .store
        .jobs(Some(id))
        .await?
        .pop()
        .filter(|row| !row.status.is_final())
    else {
        return Ok(());
    };
    let (order, attachments) = folder.order()?;
    let (sender, events) = mpsc::channel(crate::EVENT_BACKLOG);
    let mut run = Run::new(
        core.clone(),
        Caller {
            verbosity: Verbosity::Normal,
            ..order.caller
        },
        attachments,
        sender,
    );
    (run.job, run.stop) = (Some(id.to_owned()), core.closing.child_token());
    let _slot = loop {
        if core.store.is_cancelled(id).await? {
            run.stop.cancel();
        }
        tokio::select! {
            slot = core.job_slots.acquire() => break slot.ok(),
            () = run.stop.cancelled() => break None,
            () = tokio::time::sleep(REPORT_EVERY) => {}
        }
    };
    let mut call = order.call;
    (call.account.token, call.options.live) = (token, false);
    let mut log = Log {
        core,
        id,
        output: folder.output(row.checkpoint.as_ref().map_or(0, |it| it.output_bytes))?,
        base: row.checkpoint,
        progress: row.progress,
        latest: None,
    };
    let result = log.follow(&run, events, folder, call).await?;
    let was_stopped = result
        .as_ref()
        .is_err_and(|error| error.subtype == Subtype::Cancelled);
    if was_stopped && !core.store.is_cancelled(id).await? {
        // This process is leaving, and the next takes the job up.
        return Ok(());
    }
    // Windows may not remove the input while it is open.
    drop(run);
    end(core, id, folder, log.output, result).await
}

async fn end(
    core: &Core,
    id: &str,
    folder: &Folder,
    mut output: Output,
    result: Result<Meta>,
) -> Result<()> {
    let status = match &result {
        Ok(_) => Status::Succeeded,
        Err(error) if error.subtype == Subtype::Cancelled => Status::Cancelled,
        Err(_) => Status::Failed,
    };
    output.append(&result.map_or_else(
        |error| Event::Failed(error.detail("job_id", id)),
        |meta| Event::Done(meta.into()),
    ))?;
    output.sync()?;
    core.store.finish_job(id, status).await?;
    tracing::info!(job = id, ?status, "a job ended");
    // The result stands, and the input goes with it when it expires.
    let _ = folder
        .remove_input()
        .inspect_err(|error| tracing::warn!(job = id, cause = ?error.message, "input is left"));
    Ok(())
}

/// Writes a job's events down.
struct Log<'a> {
    core: &'a Core,
    id: &'a str,
    output: Output,
    /// The checkpoint that this run started from.
    base: Option<Checkpoint>,
    progress: Progress,
    latest: Option<Checkpoint>,
}

impl Log<'_> {
    /// The outer error is a failure to write the events down.
    async fn follow(
        &mut self,
        run: &Run,
        mut events: mpsc::Receiver<Event>,
        folder: &Folder,
        call: Call,
    ) -> Result<Result<Meta>> {
        loop {
            self.latest = self.base.clone();
            let mut resumed = call.clone();
            resumed.options.pages = self
                .base
                .as_ref()
                .map_or(resumed.options.pages, |base| base.rest.clone());
            let mut work = Box::pin(run.bounded(async {
                match resumed.options.batch {
                    Some(_) => super::batch::perform(run, &resumed, Some(folder)).await,
                    None if run.stop.is_cancelled() => Err(stopped()),
                    None => crate::call::perform(run, resumed).await,
                }
            }));
            let (started, mut first_done) = (Instant::now(), None);
            let mut ticks = tokio::time::interval(REPORT_EVERY);
            let mut result = None;
            let still_valid = loop {
                tokio::select! {
                    biased;
                    _ = ticks.tick() => {
                        let Progress { done, total, .. } = self.progress;
                        let since = *first_done.get_or_insert(done);
                        let left = total.filter(|_| done > since).map(|total| started.elapsed().mul_f64(total.saturating_sub(done) as f64 / (done - since) as f64));
                        if self.report(left).await? {
                            run.stop.cancel();
                        }
                    }
                    Some(event) = events.recv() => if !self.take(event)? { break false },
                    () = async {}, if result.is_some() => break true,
                    outcome = &mut work, if result.is_none() => result = Some(outcome),
                }
            };
            drop(work);
            match result.filter(|_| still_valid) {
                Some(result) => {
                    return self
                        .report(None)
                        .await
                        .map(|_| result.map(|meta| self.whole(meta, &call)));
                }
                None => while events.try_recv().is_ok() {},
            }
            self.base = None;
            self.output.cut(0)?;
        }
    }

    async fn report(&mut self, left: Option<Duration>) -> Result<bool> {
        if self.latest.is_some() {
            self.output.sync()?;
        }
        let estimate = left.map(|left| now().saturating_add(left.as_millis() as i64));
        self.core
            .store
            .report_job(self.id, &self.progress, estimate, self.latest.as_ref())
            .await
    }

    /// False where the list is no longer the one that the checkpoint was made of.
    fn take(&mut self, event: Event) -> Result<bool> {
        match event {
            Event::Progress(mut progress) => {
                if let Some(base) = &self.base {
                    progress.done += base.progress.done;
                    // A list that is resumed by number counts the rows left, and one resumed by cursor counts all.
                    let same = |total: u64| {
                        [total, total + base.progress.done]
                            .into_iter()
                            .any(|it| Some(it) == base.progress.total)
                    };
                    if progress.total.is_some_and(|total| !same(total)) && base.rest.limit.is_none()
                    {
                        return Ok(false);
                    }
                    progress.total = base.progress.total;
                }
                if let Some(rest) = progress.resume.take() {
                    self.latest = Some(Checkpoint {
                        output_bytes: self.output.bytes,
                        progress: progress.clone(),
                        rest,
                    });
                }
                self.progress = progress;
            }
            Event::Restart if self.base.is_some() => return Ok(false),
            Event::Restart => {
                self.latest = None;
                self.output.cut(0)?;
            }
            Event::Note(_) => {}
            event => self.output.append(&event)?,
        }
        Ok(true)
    }

    /// The meta of the whole command, where only its rest was run.
    fn whole(&self, mut meta: Meta, call: &Call) -> Meta {
        if let Some(list) = meta.list.as_mut().filter(|_| self.base.is_some()) {
            list.page = call.options.pages.page.or(Some(1));
            list.next
                .iter_mut()
                .for_each(|next| next.limit = call.options.pages.limit);
        }
        meta
    }
}
