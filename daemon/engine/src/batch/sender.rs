//! Sending a batch's rows. The ledger is the checkpoint: a row that it knows is not sent again.

use std::collections::HashMap;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};
use std::sync::{Arc, Mutex, OnceLock};
use std::time::Duration;

use futures_util::{StreamExt, stream};
use serde_json::Value;
use tokio::sync::{Semaphore, watch};
use yuan_shared::attachment::Attachment;
use yuan_shared::call::Arguments;
use yuan_shared::event::{Event, ListMeta, Meta, Progress};
use yuan_shared::reply::Shape;
use yuan_shared::{Delivery, Error, ErrorType, Result, Subtype, locked, msg};

use super::counts::Counts;
use super::rows::lines;
use crate::admit::{Admitted, Clearance, WritePermit};
use crate::net::throttle::Window;
use crate::poll::Work;
use crate::read::collect::collect;
use crate::request::prepared::Prepared;
use crate::run::Run;
use crate::sink::{Outcome, Sink};
use crate::stored::{PlannedRow, Step};
use crate::task::cancelled;
use crate::write::Write;
use crate::write::result::{Applied, Reply, Undone};

/// For each place in the window, the rows that may be done while an earlier one is still in flight.
const ROWS_AHEAD: usize = 4;
/// Each unknown row must be checked by hand, so this many in a run stop the batch.
const MOST_UNKNOWN_IN_A_RUN: u32 = 10;

enum RowResult {
    /// With the rows that it read.
    Done(Vec<Value>),
    Skipped(i64),
    Invalid(Error),
    Undone(Undone),
}

pub struct Sender<'a> {
    run: &'a Run,
    admitted: &'a Admitted,
    sink: &'a dyn Sink,
    /// `None` for a batch of reads.
    permit: Option<WritePermit>,
    window: Arc<Window>,
    /// A row is claimed only when it can be sent, so that a crash leaves few in doubt.
    places: Semaphore,
    /// The least time between two writes.
    interval: Option<Duration>,
    unknown_in_a_run: AtomicU32,
    /// A failure that every later row would meet too.
    halt: OnceLock<Error>,
    /// What the reads of a batch said besides their rows.
    read_meta: Mutex<Meta>,
}

/// Keeps the rows for one record in the file's order.
#[derive(Default)]
struct Order {
    /// Whether the latest row for each record was done, once that is known.
    latest: HashMap<String, watch::Receiver<Option<bool>>>,
    prune_at: usize,
}

/// One row's place among those for its record.
struct Turn {
    earlier: Option<watch::Receiver<Option<bool>>>,
    is_done: watch::Sender<Option<bool>>,
}

impl Order {
    fn join(&mut self, record: Option<&str>) -> Turn {
        if self.latest.len() > self.prune_at {
            self.latest
                .retain(|_, is_done| *is_done.borrow() != Some(true));
            self.prune_at = (self.latest.len() * 2).max(1024);
        }
        let (is_done, receiver) = watch::channel(None);
        let earlier = record.and_then(|record| self.latest.insert(record.to_owned(), receiver));
        Turn { earlier, is_done }
    }
}

impl Turn {
    /// Waits for the earlier rows, and says whether they were all done.
    async fn wait(&mut self) -> bool {
        match &mut self.earlier {
            Some(earlier) => earlier
                .wait_for(Option::is_some)
                .await
                .is_ok_and(|is_done| *is_done == Some(true)),
            None => true,
        }
    }
}

impl<'a> Sender<'a> {
    pub fn new(run: &'a Run, admitted: &'a Admitted, sink: &'a dyn Sink) -> Self {
        let limit = &admitted.call.account.service.conventions.rate_limit;
        let window = Arc::new(Window::new(limit.concurrency));
        let (permit, interval) = match admitted.clearance {
            Clearance::Write(permit) => (
                Some(permit),
                limit.write_interval_ms.map(Duration::from_millis),
            ),
            Clearance::Read | Clearance::Preview(_) => (None, None),
        };
        Self {
            run,
            admitted,
            sink,
            permit,
            places: Semaphore::new(window.widest()),
            window,
            interval,
            unknown_in_a_run: AtomicU32::new(0),
            halt: OnceLock::new(),
            read_meta: Mutex::default(),
        }
    }

    pub async fn send_all(&self, plan: &Attachment, total: u64) -> Result<Outcome> {
        let mut order = Order::default();
        let start = |planned: Result<PlannedRow>| {
            let started = planned.and_then(|planned| {
                let write = self.write_of(&planned)?;
                let turn = order.join(write.as_ref().and_then(Write::record));
                Ok(self.run_row(planned, write, turn))
            });
            async { Ok::<_, Error>(started?.await) }
        };
        let at_once = if self.interval.is_some() {
            1
        } else {
            self.window.widest() * ROWS_AHEAD
        };
        let mut results = stream::iter(lines(plan))
            .map(start)
            .buffered(at_once)
            .boxed();
        let mut counts = Counts {
            total,
            ..Counts::default()
        };
        if self.permit.is_none() {
            self.sink.put_rows::<Value>(&[]).await?;
        }
        while let Some((planned, result)) = results.next().await.transpose()? {
            // The rows in flight still settle and are counted.
            if let Err(error) = self.report(&planned, result, &mut counts).await {
                self.halt.get_or_init(|| error);
            }
        }
        self.conclude(&counts)
    }

    async fn report(
        &self,
        planned: &PlannedRow,
        result: RowResult,
        counts: &mut Counts,
    ) -> Result<()> {
        match result {
            RowResult::Done(rows) => {
                counts.succeeded += 1;
                if self.permit.is_none() {
                    self.sink.put_rows(&rows).await?;
                }
            }
            RowResult::Skipped(at) => counts.skip(at),
            RowResult::Invalid(error) => {
                counts.invalid += 1;
                self.sink.put(planned.bad_row(error)).await?;
            }
            RowResult::Undone(undone) => {
                match undone.delivery {
                    Delivery::NotSent => counts.not_sent += 1,
                    Delivery::Refused => counts.failed += 1,
                    Delivery::Applied | Delivery::Unknown => counts.unknown += 1,
                }
                self.sink.put(planned.bad_row(undone.into())).await?;
            }
        }
        let done =
            counts.succeeded + counts.skipped + counts.invalid + counts.failed + counts.unknown;
        self.sink
            .put(Event::Progress(Progress {
                done,
                total: Some(counts.total),
                ..Progress::default()
            }))
            .await
    }

    fn conclude(&self, counts: &Counts) -> Result<Outcome> {
        let undone = counts.undone();
        let error = match self.halt.get() {
            Some(error) => Some(error.clone()),
            None if undone == 0 => None,
            None if self.run.stop.is_cancelled() => Some(cancelled()),
            None => Some(Error::new(
                Subtype::RowsFailed,
                msg!("batch.rows_failed", undone = undone, total = counts.total),
            )),
        };
        if let Some(error) = error {
            return Err(error.detail("summary", counts));
        }
        let mut meta = locked(&self.read_meta).clone();
        if self.permit.is_none() {
            return Ok(Outcome::of_sink(meta));
        }
        meta.applied = counts.succeeded > 0;
        if counts.skipped > 0 {
            meta.notices
                .push(msg!("batch.skipped", skipped = counts.skipped));
        }
        Outcome::record(counts, meta)
    }

    fn write_of(&self, planned: &PlannedRow) -> Result<Option<Write<'a>>> {
        let (Step::Send { typed, resolved }, Some(_)) = (&planned.step, self.permit) else {
            return Ok(None);
        };
        let mut write = Write::new(self.run, self.admitted, typed)?;
        write.resolve(resolved.as_ref().unwrap_or(typed))?;
        write.set_occurrence(planned.occurrence);
        Ok(Some(write))
    }

    async fn run_row(
        &self,
        planned: PlannedRow,
        write: Option<Write<'a>>,
        mut turn: Turn,
    ) -> (PlannedRow, RowResult) {
        let is_in_turn = turn.wait().await;
        let result = match &planned.step {
            Step::Skip(at) => RowResult::Skipped(*at),
            Step::Invalid(error) => RowResult::Invalid(error.clone()),
            Step::Send { typed, resolved } => {
                let _place = self.places.acquire().await;
                let result = match write.zip(self.permit) {
                    Some((write, permit)) => self.write(&write, permit, is_in_turn).await,
                    None => self.read(resolved.as_ref().unwrap_or(typed)).await,
                };
                self.halt_if_hopeless(result.as_ref().err());
                result.unwrap_or_else(RowResult::Undone)
            }
        };
        turn.is_done
            .send_replace(Some(is_in_turn && !matches!(result, RowResult::Undone(_))));
        (planned, result)
    }

    /// Why no further row is sent, if that is so.
    fn reason_to_stop(&self) -> Option<Error> {
        if self.run.stop.is_cancelled() {
            Some(cancelled())
        } else {
            self.halt
                .get()
                .map(|_| Error::new(Subtype::Cancelled, msg!("batch.halted")))
        }
    }

    fn halt_if_hopeless(&self, undone: Option<&Undone>) {
        match undone {
            Some(Undone { error, .. }) if would_meet_every_row(error) => {
                drop(self.halt.set(error.clone()))
            }
            Some(Undone {
                delivery: Delivery::Unknown,
                is_fresh: true,
                ..
            }) => {
                if self.unknown_in_a_run.fetch_add(1, Relaxed) + 1 >= MOST_UNKNOWN_IN_A_RUN {
                    self.halt.get_or_init(|| {
                        Error::new(
                            Subtype::RowsFailed,
                            msg!("batch.run_of_unknowns", count = MOST_UNKNOWN_IN_A_RUN),
                        )
                    });
                }
            }
            Some(Undone {
                is_fresh: false, ..
            }) => {}
            _ => self.unknown_in_a_run.store(0, Relaxed),
        }
    }

    async fn read(&self, arguments: &Arguments) -> Result<RowResult, Undone> {
        if let Some(reason) = self.reason_to_stop() {
            return Err(Undone::not_sent(reason));
        }
        let Admitted {
            call,
            operation,
            session,
            ..
        } = self.admitted;
        let reading = async {
            let request = Prepared::new(
                &call.account.service,
                operation,
                arguments,
                &self.run.attachments,
            )?;
            // The rows of all the lists become one, so each is read whole unless the caller names a part.
            let mut pages = call.options.pages.clone();
            if !pages.is_given() && operation.reply.shape != Shape::Record {
                pages.all = true;
                pages.limit = None;
            }
            let allow_partial = pages.allow_partial;
            let collected = collect(self.run, session, &request, pages).await?;
            if !collected.is_whole() && !allow_partial {
                return Err(Error::new(Subtype::PageLimit, msg!("batch.more_rows")));
            }
            let mut meta = locked(&self.read_meta);
            if !collected.is_whole() {
                meta.list = Some(ListMeta {
                    truncated: true,
                    ..ListMeta::default()
                });
            }
            if collected
                .meta
                .list
                .is_some_and(|list| list.has_more == Some(true))
            {
                meta.add_notice(msg!("paging.more_rows"));
            }
            for notice in collected.meta.notices {
                meta.add_notice(notice);
            }
            Ok(RowResult::Done(collected.rows))
        };
        reading.await.map_err(|error| match error.subtype {
            Subtype::Cancelled => Undone::not_sent(error),
            _ => Undone {
                delivery: Delivery::Refused,
                error,
                is_fresh: true,
            },
        })
    }

    async fn write(
        &self,
        write: &Write<'_>,
        permit: WritePermit,
        is_in_turn: bool,
    ) -> Result<RowResult, Undone> {
        let sent = match self.reason_to_stop() {
            Some(reason) => write.account_for(reason).await,
            None if !is_in_turn => {
                write
                    .account_for(Error::new(
                        Subtype::Cancelled,
                        msg!("batch.earlier_row_failed"),
                    ))
                    .await
            }
            None => write.send(permit, Some(&self.window)).await,
        };
        let Applied {
            entry,
            reply,
            meta,
            earlier,
        } = sent?;
        if let Some(at) = earlier {
            return Ok(RowResult::Skipped(at));
        }
        if let Some(work) = Work::after(self.run, &self.admitted.operation, &meta) {
            write.await_work(work, entry, reply.record()).await?;
        }
        if let Some(interval) = self.interval
            && !matches!(reply, Reply::Kept(_))
        {
            // Being stopped only cuts the pause short.
            let _ = self.run.pause(interval).await;
        }
        Ok(RowResult::Done(Vec::new()))
    }
}

fn would_meet_every_row(error: &Error) -> bool {
    matches!(
        error.subtype.error_type(),
        ErrorType::Authentication | ErrorType::Config | ErrorType::RateLimit
    ) || matches!(
        error.subtype,
        Subtype::MissingScope | Subtype::RoleForbids | Subtype::Unreachable | Subtype::Tls
    )
}
