//! Sending a plan's steps. The ledger is the checkpoint: a step that it knows is not sent again.

use std::sync::atomic::{AtomicU32, Ordering::Relaxed};
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use futures_util::{FutureExt, StreamExt, TryStreamExt};
use tokio::sync::{Semaphore, watch};
use yuan_shared::event::{Event, Progress};
use yuan_shared::{Delivery, Error, Result, Subtype, msg};

use super::model::Plan;
use super::order::{Order, Turn};
use super::step::{Manner, make_ready};
use super::view::reason_in;
use crate::admit::WritePermit;
use crate::counts::Counts;
use crate::net::throttle::Window;
use crate::poll::Work;
use crate::run::Run;
use crate::send::failure::would_meet_every_request;
use crate::sink::Sink;
use crate::store::plans::{Selection, Tracked};
use crate::stored_plan::{State, Step};
use crate::task::cancelled;
use crate::write::result::{Applied, Reply, Undone};

/// For each place in the window, the steps that may be done while an earlier one is still in flight.
const STEPS_AHEAD: usize = 4;
/// Each unknown step must be checked by hand, so this many in a run stop the plan.
const MOST_UNKNOWN_IN_A_RUN: u32 = 10;

enum Ending {
    Done,
    Unchanged,
    Skipped(i64),
    LeftOut(Error),
    Undone(Undone),
}

pub struct Sender<'a> {
    run: &'a Run,
    plan: &'a Plan,
    manner: Manner,
    sink: &'a dyn Sink,
    unknown_in_a_run: AtomicU32,
    /// A failure that every later step would meet too.
    halt: OnceLock<Error>,
    /// The last step that has ended, with all before it.
    ended: watch::Sender<u64>,
}

/// What the steps of one command share.
struct Lane {
    permit: WritePermit,
    window: Arc<Window>,
    /// A step is claimed only when it can be sent, so that a crash leaves few in doubt.
    places: Semaphore,
    /// The least time between two writes.
    interval: Option<Duration>,
    /// An earlier command was not done whole.
    is_blocked: bool,
}

pub struct Sent {
    pub counts: Counts,
    /// Why the plan is not complete.
    pub error: Option<Error>,
}

impl<'a> Sender<'a> {
    pub fn new(run: &'a Run, plan: &'a Plan, manner: Manner, sink: &'a dyn Sink) -> Self {
        Self {
            run,
            plan,
            manner,
            sink,
            unknown_in_a_run: AtomicU32::new(0),
            halt: OnceLock::new(),
            ended: watch::Sender::new(0),
        }
    }

    pub async fn send_all(self) -> Result<Sent> {
        let mut counts = Counts {
            total: self.plan.entry.steps,
            ..Counts::default()
        };
        let mut first_failure = None;
        for (number, command) in self.plan.commands.iter().enumerate() {
            let admitted = &command.admitted;
            let interval = admitted
                .call
                .account
                .service
                .conventions
                .rate_limit
                .write_interval_ms
                .map(Duration::from_millis);
            let window = Arc::new(admitted.window());
            let at_once = if interval.is_some() || command.is_serial {
                1
            } else {
                window.widest() * STEPS_AHEAD
            };
            let lane = &Lane {
                permit: admitted.permit()?,
                places: Semaphore::new(window.widest()),
                window,
                interval,
                is_blocked: counts.undone() > 0,
            };
            // A batch by itself has been announced before its rows were checked.
            if let Some(batch) = &admitted.call.options.batch
                && !lane.is_blocked
                && !self.manner.is_fresh
            {
                self.sink.put(Event::Batch(batch.source.clone())).await?;
            }
            let mut order = Order::default();
            let start = |tracked: Tracked| {
                let turn = order.join(tracked.step.address.as_deref());
                self.run_step(lane, tracked, turn).map(Ok)
            };
            let steps = self
                .run
                .resources
                .store
                .plan_steps(&self.plan.entry.id, Selection::OfCommand(number));
            let mut endings = steps.map_ok(start).try_buffered(at_once).boxed();
            while let Some((step, ending)) = endings.try_next().await? {
                if let (None, Ending::Undone(undone)) = (&step.row, &ending) {
                    let error = undone.error.clone().delivery(undone.delivery);
                    first_failure.get_or_insert(error.detail("step", step.number));
                }
                // The steps in flight still settle and are counted.
                if let Err(error) = self.report(lane, &step, ending, &mut counts).await {
                    self.halt.get_or_init(|| error);
                }
                self.ended.send_replace(step.number);
            }
        }
        let is_cancelled = self.run.stop.is_cancelled();
        let cause = self
            .halt
            .into_inner()
            .or(first_failure.filter(|_| !is_cancelled));
        let error = counts.failure(cause, is_cancelled);
        Ok(Sent { counts, error })
    }

    async fn report(
        &self,
        lane: &Lane,
        step: &Step,
        ending: Ending,
        counts: &mut Counts,
    ) -> Result<()> {
        let mut fault = None;
        match ending {
            Ending::Done => counts.succeeded += 1,
            Ending::Unchanged => counts.unchanged += 1,
            Ending::Skipped(at) => counts.skip(at),
            Ending::LeftOut(error) => {
                counts.invalid += 1;
                fault = Some(error);
            }
            Ending::Undone(undone) => {
                counts.add_undone(undone.delivery);
                fault = Some(undone.into());
            }
        }
        if let Some(row) = fault.and_then(|error| step.bad_row(error))
            && !lane.is_blocked
        {
            self.sink.put(row).await?;
        }
        let progress = Progress {
            done: counts.ended(),
            total: Some(counts.total),
            ..Progress::default()
        };
        self.sink.put(Event::Progress(progress)).await
    }

    async fn run_step(&self, lane: &Lane, mut tracked: Tracked, mut turn: Turn) -> (Step, Ending) {
        let is_in_turn = turn.wait().await;
        let creators = tracked
            .step
            .deferred
            .iter()
            .flat_map(|deferred| &deferred.creators);
        if let Some(last) = creators.copied().max() {
            let _ = self
                .ended
                .subscribe()
                .wait_for(|ended| *ended >= last)
                .await;
        }
        let ending = match &tracked.step.state {
            State::Unchanged if is_in_turn => Ending::Unchanged,
            State::Done(at) => Ending::Skipped(*at),
            State::LeftOut(error) | State::Invalid(error) => Ending::LeftOut(error.clone()),
            State::Conflict(error) => Ending::Undone(Undone {
                delivery: Delivery::Refused,
                error: error.clone(),
                is_fresh: false,
            }),
            State::Planned | State::Unchanged => {
                let _place = lane.places.acquire().await;
                let result = self.send(lane, &mut tracked, is_in_turn).await;
                self.halt_if_hopeless(result.as_ref().err());
                result.unwrap_or_else(Ending::Undone)
            }
        };
        turn.end(is_in_turn && !matches!(ending, Ending::Undone(_)));
        (tracked.step, ending)
    }

    /// Why this step is not sent, if that is so.
    fn reason_to_stop(&self, lane: &Lane, is_in_turn: bool) -> Option<Error> {
        let message = match () {
            () if self.run.stop.is_cancelled() => return Some(cancelled()),
            () if self.halt.get().is_some() => msg!("batch.halted"),
            () if lane.is_blocked => msg!("plan.earlier_command_failed"),
            () if !is_in_turn => msg!("batch.earlier_row_failed"),
            () => return None,
        };
        Some(Error::new(Subtype::Cancelled, message))
    }

    fn halt_if_hopeless(&self, undone: Option<&Undone>) {
        match undone {
            Some(Undone { error, .. })
                if would_meet_every_request(error) || error.subtype == Subtype::PlanStale =>
            {
                drop(self.halt.set(error.clone()))
            }
            Some(Undone {
                delivery: Delivery::Unknown,
                is_fresh: true,
                ..
            }) => {
                if self.unknown_in_a_run.fetch_add(1, Relaxed) + 1 >= MOST_UNKNOWN_IN_A_RUN {
                    let message = msg!("batch.run_of_unknowns", count = MOST_UNKNOWN_IN_A_RUN);
                    self.halt
                        .get_or_init(|| Error::new(Subtype::RowsFailed, message));
                }
            }
            Some(Undone {
                is_fresh: false, ..
            }) => {}
            _ => self.unknown_in_a_run.store(0, Relaxed),
        }
    }

    async fn send(
        &self,
        lane: &Lane,
        tracked: &mut Tracked,
        is_in_turn: bool,
    ) -> Result<Ending, Undone> {
        let operation = &self.plan.admitted(&tracked.step).operation;
        let stop = self.reason_to_stop(lane, is_in_turn);
        if let Some(sent) = tracked.sent.as_ref().filter(|_| tracked.is_applied()) {
            let may_have_work = operation.poll.is_some() || sent.status_url.is_some();
            if !may_have_work || self.plan.entry.is_complete() {
                return Ok(Ending::Done);
            }
        } else if let Some(reason) = stop {
            let delivery = if tracked.is_in_doubt() {
                Delivery::Unknown
            } else {
                Delivery::NotSent
            };
            return Err(Undone {
                delivery,
                error: reason,
                is_fresh: false,
            });
        }
        let was_in_doubt = tracked.is_in_doubt();
        let unready = |error| Undone {
            delivery: if was_in_doubt {
                Delivery::Unknown
            } else {
                Delivery::NotSent
            },
            error,
            is_fresh: false,
        };
        let ready = make_ready(self.run, self.plan, tracked, self.manner, None)
            .await
            .map_err(unready)?;
        let Applied {
            entry,
            reply,
            meta,
            earlier,
        } = match ready.write.send(lane.permit, Some(&lane.window)).await {
            Ok(applied) => applied,
            Err(undone) => {
                note_refusal(self.run, self.plan, &mut tracked.step, &undone).await;
                return Err(Undone {
                    error: ready.explain(&tracked.step, undone.error),
                    ..undone
                });
            }
        };
        if let Some(at) = earlier {
            return Ok(Ending::Skipped(at));
        }
        if let Some(work) = Work::after(self.run, operation, &meta) {
            ready.write.await_work(work, entry, reply.record()).await?;
        }
        if let Some(interval) = lane.interval
            && !matches!(reply, Reply::Kept(_))
        {
            // Being stopped only cuts the pause short.
            let _ = self.run.pause(interval).await;
        }
        Ok(Ending::Done)
    }
}

/// Keeps the service's words for `plan get`. The ledger has the outcome, so nothing is lost if this fails.
pub async fn note_refusal(run: &Run, plan: &Plan, step: &mut Step, undone: &Undone) {
    if undone.delivery == Delivery::Refused && step.arguments.uploads.is_empty() {
        step.refusal = reason_in(&undone.error);
        let _ = plan.save_step(run, step).await;
    }
}
