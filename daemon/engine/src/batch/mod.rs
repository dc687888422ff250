//! A read that is run once for each row. A batch of writes is a plan.

pub mod rows;

use std::sync::OnceLock;

use futures_util::{StreamExt, stream};
use serde_json::{Value, json};
use yuan_shared::call::{Batch, BatchRow};
use yuan_shared::event::{BadRow, Event, ListMeta, Meta, Progress};
use yuan_shared::reply::Shape;
use yuan_shared::{Amendment, Delivery, Error, ErrorType, Result, Subtype, msg};

use self::rows::{arguments_of, masked_cells, rows_of};
use crate::admit::{Admitted, Clearance};
use crate::counts::Counts;
use crate::lookup::Resolver;
use crate::read::collect::{Collected, collect};
use crate::request::check::check;
use crate::request::prepared::Prepared;
use crate::run::Run;
use crate::send::failure::would_meet_every_request;
use crate::sink::{Outcome, Sink};
use crate::task::cancelled;

const SAMPLES: usize = 3;

struct Reader<'a> {
    run: &'a Run,
    admitted: &'a Admitted,
    batch: &'a Batch,
    resolver: Resolver<'a>,
    sink: &'a dyn Sink,
    /// A failure that every later row would meet too.
    halt: OnceLock<Error>,
}

pub async fn read_each(
    run: &Run,
    admitted: &Admitted,
    batch: &Batch,
    sink: &dyn Sink,
) -> Result<Outcome> {
    sink.put(Event::Batch(batch.source.clone())).await?;
    let reader = Reader {
        run,
        admitted,
        batch,
        resolver: Resolver::new(run, admitted),
        sink,
        halt: OnceLock::new(),
    };
    let is_dry_run = matches!(admitted.clearance, Clearance::Preview(_));
    let (counts, samples) = reader.check_all(is_dry_run || !batch.skip_invalid).await?;
    let mut summary = json!({"total": counts.total, "to_send": counts.total - counts.invalid, "skipped": 0, "invalid": counts.invalid});
    if is_dry_run {
        summary["samples"] = samples.into();
        return Outcome::record(
            &summary,
            Meta {
                dry_run: true,
                ..Meta::default()
            },
        );
    }
    if counts.invalid > 0 && !batch.skip_invalid {
        let error = Error::new(
            Subtype::InvalidRows,
            msg!(
                "batch.invalid_rows",
                invalid = counts.invalid,
                total = counts.total
            ),
        );
        return Err(error
            .detail("summary", summary)
            .suggest_with(Amendment::DryRun));
    }
    reader.read_all(counts.total).await
}

impl Reader<'_> {
    /// Each name is looked up only the first time that this is asked.
    async fn request_of(&self, row: &BatchRow) -> Result<Prepared> {
        let Admitted {
            call, operation, ..
        } = self.admitted;
        let typed = check(
            operation,
            arguments_of(call, row)?,
            call.options.strip_unsafe,
        )?;
        let resolved = self.resolver.resolve(&typed).await?;
        Prepared::new(
            &call.account.service,
            operation,
            &resolved.arguments,
            &self.run.attachments,
        )
    }

    async fn report(&self, row: &BatchRow, error: Error) -> Result<()> {
        let cells = masked_cells(&self.admitted.operation, row);
        self.sink
            .put(Event::BadRow(Box::new(BadRow {
                row: row.row,
                cells,
                occurrence: 1,
                error,
            })))
            .await
    }

    async fn check_all(&self, reports: bool) -> Result<(Counts, Vec<Value>)> {
        let check_row = |row: Result<BatchRow>| async move {
            let row = row?;
            Result::<_>::Ok((self.request_of(&row).await, row))
        };
        let mut checked = stream::iter(rows_of(self.run, self.batch)?)
            .map(check_row)
            .buffered(self.admitted.window().widest())
            .boxed();
        let (mut counts, mut samples) = (Counts::default(), Vec::new());
        while let Some((request, row)) = checked.next().await.transpose()? {
            counts.total += 1;
            match request {
                Ok(request) if samples.len() < SAMPLES => samples.push(json!({"row": row.row, "request": request.shown(self.admitted.session.scheme())})),
                Ok(_) => {}
                Err(error) if error.subtype.error_type() == ErrorType::Validation => {
                    counts.invalid += 1;
                    if reports {
                        self.report(&row, error).await?;
                    }
                }
                Err(error) => return Err(error),
            }
        }
        Ok((counts, samples))
    }

    async fn read_all(&self, total: u64) -> Result<Outcome> {
        let read_row = |row: Result<BatchRow>| async move {
            let row = row?;
            let read = match self.request_of(&row).await {
                Ok(request) => Ok(self.read(&request).await),
                Err(invalid) => Err(invalid),
            };
            Result::<_>::Ok((read, row))
        };
        let mut reads = stream::iter(rows_of(self.run, self.batch)?)
            .map(read_row)
            .buffered(self.admitted.window().widest())
            .boxed();
        let (mut counts, mut meta) = (
            Counts {
                total,
                ..Counts::default()
            },
            Meta::default(),
        );
        self.sink.put_rows::<Value>(&[]).await?;
        while let Some((read, row)) = reads.next().await.transpose()? {
            match read {
                Ok(Ok(collected)) => {
                    counts.succeeded += 1;
                    self.sink.put_rows(&collected.rows).await?;
                    take_meta(&mut meta, collected);
                }
                Ok(Err(error)) => {
                    let delivery = if error.subtype == Subtype::Cancelled {
                        Delivery::NotSent
                    } else {
                        Delivery::Refused
                    };
                    counts.add_undone(delivery);
                    self.report(&row, error.delivery(delivery)).await?;
                }
                Err(invalid) => {
                    counts.invalid += 1;
                    self.report(&row, invalid).await?;
                }
            }
            self.sink
                .put(Event::Progress(Progress {
                    done: counts.ended(),
                    total: Some(total),
                    ..Progress::default()
                }))
                .await?;
        }
        match counts.failure(self.halt.get().cloned(), self.run.stop.is_cancelled()) {
            Some(error) => Err(error.detail("summary", counts)),
            None => Ok(Outcome::of_sink(meta)),
        }
    }

    async fn read(&self, request: &Prepared) -> Result<Collected> {
        let Admitted {
            call,
            operation,
            session,
            ..
        } = self.admitted;
        if self.run.stop.is_cancelled() {
            return Err(cancelled());
        }
        if self.halt.get().is_some() {
            return Err(Error::new(Subtype::Cancelled, msg!("batch.halted")));
        }
        // The rows of all the lists become one, so each is read whole unless the caller names a part.
        let mut pages = call.options.pages.clone();
        if !pages.is_given() && operation.reply.shape != Shape::Record {
            pages.all = true;
            pages.limit = None;
        }
        match collect(self.run, session, request, pages).await {
            Ok(collected) if !collected.is_whole() && !call.options.pages.allow_partial => {
                Err(Error::new(Subtype::PageLimit, msg!("batch.more_rows")))
            }
            Err(error) if would_meet_every_request(&error) => {
                Err(self.halt.get_or_init(|| error).clone())
            }
            result => result,
        }
    }
}

/// Adds what one row's read said besides its rows.
fn take_meta(meta: &mut Meta, collected: Collected) {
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
}
