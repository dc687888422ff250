//! Sending a batch's rows. The ledger is the checkpoint: a row that it knows is not sent again.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use futures_util::{StreamExt, stream};
use serde::Serialize;
use serde_json::{Value, json};
use tokio::sync::{Semaphore, watch};
use yuan_shared::attachment::Attachment;
use yuan_shared::call::Arguments;
use yuan_shared::event::{BadRow, Event, Meta, Progress};
use yuan_shared::operation::Risk;
use yuan_shared::{Error, ErrorType, Result, Subtype, locked, msg};

use super::plan::{Planned, Planner, Step, lines};
use crate::call::gather_from;
use crate::http::throttle::Window;
use crate::poll;
use crate::request::Prepared;
use crate::run::stopped;
use crate::store::shown_time;
use crate::write::{Applied, Write};

/// Rows that may be done while an earlier one is still in flight.
const ROWS_AHEAD: usize = 4;

#[derive(Default, Serialize)]
pub struct Counts {
    pub total: u64,
    succeeded: u64,
    pub skipped: u64,
    pub invalid: u64,
    failed: u64,
    unknown: u64,
    not_sent: u64,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub skipped_ran: Option<Period>,
}

#[derive(Serialize)]
pub struct Period {
    first: jiff::Timestamp,
    last: jiff::Timestamp,
}

impl Counts {
    pub fn skip(&mut self, at: i64) {
        let at = shown_time(at);
        let period = self.skipped_ran.get_or_insert_with(|| Period {
            first: at.clone(),
            last: at.clone(),
        });
        (period.first, period.last) = (
            at.clone().min(period.first.clone()),
            at.max(period.last.clone()),
        );
        self.skipped += 1;
    }
}

enum Fate {
    Done(Vec<Value>),
    Skipped(i64),
    Invalid(Error),
    Failed(Error),
}

pub struct Sender<'a> {
    planner: Planner<'a>,
    window: Arc<Window>,
    /// A row is claimed only when it can be sent, so that a crash leaves few in doubt.
    places: Semaphore,
    /// A failure that every later row would meet too.
    halt: Mutex<Option<Error>>,
}

/// Whether a row succeeded, once that is known.
type Turn = watch::Receiver<Option<bool>>;

impl<'a> Sender<'a> {
    pub fn new(planner: Planner<'a>) -> Self {
        let window = Arc::new(Window::new(
            planner
                .session
                .account
                .service
                .conventions
                .rate_limit
                .concurrency,
        ));
        Self {
            planner,
            places: Semaphore::new(window.widest()),
            window,
            halt: Mutex::default(),
        }
    }

    pub async fn send_all(&self, plan: &Attachment, total: u64) -> Result<Meta> {
        let Planner {
            run,
            operation,
            session,
            ..
        } = self.planner;
        let limit = &session.account.service.conventions.rate_limit;
        let pace = limit
            .write_interval_ms
            .filter(|_| operation.risk != Risk::Read)
            .map(Duration::from_millis);
        let (mut turns, mut prune_at) = (HashMap::<String, Turn>::new(), 1024);
        let start = |planned: Result<Planned>| {
            let (done, turn) = watch::channel(None);
            let record = planned
                .as_ref()
                .ok()
                .and_then(|planned| self.record_of(planned));
            let earlier = record.and_then(|record| turns.insert(record, turn));
            if turns.len() > prune_at {
                turns.retain(|_, turn| *turn.borrow() != Some(true));
                prune_at = prune_at.max(turns.len() * 2);
            }
            async move {
                let planned = planned?;
                let in_turn = match earlier {
                    Some(mut earlier) => earlier
                        .wait_for(Option::is_some)
                        .await
                        .is_ok_and(|fate| *fate == Some(true)),
                    None => true,
                };
                let fate = self.fate(&planned, in_turn, pace).await;
                done.send_replace(Some(in_turn && !matches!(fate, Fate::Failed(_))));
                Ok::<_, Error>((planned, fate))
            }
        };
        let at_once = if pace.is_some() {
            1
        } else {
            self.window.widest() * ROWS_AHEAD
        };
        let mut fates = stream::iter(lines(plan))
            .map(start)
            .buffered(at_once)
            .boxed();
        let mut counts = Counts {
            total,
            ..Counts::default()
        };
        let mut progress = Progress {
            total: Some(total),
            ..Progress::default()
        };
        if operation.risk == Risk::Read {
            run.emit_rows::<Value>(&[]).await?;
        }
        while let Some((
            Planned {
                row,
                cells,
                occurrence,
                ..
            },
            fate,
        )) = fates.next().await.transpose()?
        {
            let error = match fate {
                Fate::Done(rows) => {
                    counts.succeeded += 1;
                    if operation.risk == Risk::Read {
                        run.emit_rows(&rows).await?;
                    }
                    None
                }
                Fate::Skipped(at) => {
                    counts.skip(at);
                    None
                }
                Fate::Invalid(error) => {
                    counts.invalid += 1;
                    Some(error)
                }
                Fate::Failed(error) => {
                    *match error.subtype {
                        Subtype::Cancelled => &mut counts.not_sent,
                        Subtype::OutcomeUnknown => &mut counts.unknown,
                        _ => &mut counts.failed,
                    } += 1;
                    Some(error)
                }
            };
            if !error
                .as_ref()
                .is_some_and(|error| error.subtype == Subtype::Cancelled)
            {
                progress.done += 1;
                run.emit(Event::Progress(progress.clone())).await;
            }
            if let Some(error) = error {
                run.emit(Event::BadRow(
                    BadRow {
                        row,
                        cells,
                        occurrence,
                        error,
                    }
                    .into(),
                ))
                .await;
            }
        }
        let undone = counts.failed + counts.unknown + counts.not_sent;
        let error = match locked(&self.halt).take() {
            Some(error) => Some(error),
            None if run.stop.is_cancelled() && undone > 0 => Some(stopped()),
            None => (undone > 0).then(|| {
                Error::new(
                    Subtype::RowsFailed,
                    msg!("batch.rows_failed", undone = undone, total = total),
                )
            }),
        };
        if let Some(error) = error {
            return Err(error.detail("summary", &counts));
        }
        let notices = (counts.skipped > 0)
            .then(|| msg!("batch.skipped", skipped = counts.skipped))
            .into_iter()
            .collect();
        let meta = if operation.risk == Risk::Read {
            Meta::default()
        } else {
            run.answer(&counts).await?
        };
        Ok(Meta {
            applied: operation.risk != Risk::Read && counts.succeeded > 0,
            notices,
            ..meta
        })
    }

    /// Which record a write addresses. A creation addresses none, whatever its path.
    fn record_of(&self, planned: &Planned) -> Option<String> {
        let operation = self.planner.operation;
        let Step::Send { typed, resolved } = &planned.step else {
            return None;
        };
        let addresses = operation.risk != Risk::Read
            && operation.command.last().is_none_or(|verb| verb != "create");
        let inputs = operation
            .inputs
            .iter()
            .filter(|input| addresses && (input.positional || input.flag == "id"));
        let values: Vec<_> = inputs
            .filter_map(|input| resolved.as_ref().unwrap_or(typed).values.get(&input.flag))
            .collect();
        (!values.is_empty()).then(|| json!(values).to_string())
    }

    async fn fate(&self, planned: &Planned, in_turn: bool, pace: Option<Duration>) -> Fate {
        let (typed, resolved) = match &planned.step {
            Step::Send { typed, resolved } => (typed, resolved.as_ref().unwrap_or(typed)),
            Step::Skip(at) => return Fate::Skipped(*at),
            Step::Invalid(error) => return Fate::Invalid(error.clone()),
        };
        let fate = self
            .send(typed, resolved, planned.occurrence, in_turn, pace)
            .await
            .unwrap_or_else(Fate::Failed);
        if let Fate::Failed(error) = &fate {
            let is_general = matches!(
                error.subtype.error_type(),
                ErrorType::Authentication | ErrorType::Config | ErrorType::RateLimit
            ) || matches!(
                error.subtype,
                Subtype::MissingScope | Subtype::RoleForbids | Subtype::Unreachable | Subtype::Tls
            );
            if is_general {
                locked(&self.halt).get_or_insert_with(|| error.clone());
            }
        }
        fate
    }

    async fn send(
        &self,
        typed: &Arguments,
        resolved: &Arguments,
        occurrence: u64,
        in_turn: bool,
        pace: Option<Duration>,
    ) -> Result<Fate> {
        let Planner {
            run,
            session,
            call,
            operation,
        } = self.planner;
        let _place = self.places.acquire().await;
        let held_back = run.stop.is_cancelled() || locked(&self.halt).is_some();
        if operation.risk == Risk::Read {
            let request = Prepared::new(run, &session.account.service, operation, resolved)
                .and_then(|request| {
                    if held_back {
                        Err(stopped())
                    } else {
                        Ok(request)
                    }
                })?;
            let (rows, meta) =
                gather_from(run, session, &request, call.options.pages.clone()).await?;
            return match meta.list.and_then(|list| list.has_more) {
                Some(true) => Err(Error::new(Subtype::PageLimit, msg!("batch.more_rows"))),
                _ => Ok(Fate::Done(rows)),
            };
        }
        let mut write = Write::new(run, session, call, operation, typed, Some(occurrence))?;
        write.resolve(resolved)?;
        write.window = Some(self.window.clone());
        if held_back || !in_turn {
            let unsent = if held_back {
                stopped()
            } else {
                Error::new(Subtype::Cancelled, msg!("batch.earlier_row_failed"))
            };
            return write
                .account_for(unsent)
                .await
                .map(|()| Fate::Done(Vec::new()));
        }
        let done = write.send(false).await?;
        if let Some(at) = done.earlier {
            return Ok(Fate::Skipped(at));
        }
        let is_new = matches!(done.result, Applied::Answer(_));
        if poll::has_sequel(run, &write.request, &done.meta) {
            let record = match done.result {
                Applied::Answer(answer) => answer.value(),
                Applied::Kept(record) => record,
                Applied::Flowing(_) => Value::Null,
            };
            poll::finish(run, session, &write.request, record, &done.meta)
                .await
                .map_err(|error| error.delivery(yuan_shared::Delivery::Applied))?;
        }
        if let Some(pace) = pace.filter(|_| is_new) {
            // Being stopped only cuts the pause short.
            let _ = run.pause(pace).await;
        }
        Ok(Fate::Done(Vec::new()))
    }
}
