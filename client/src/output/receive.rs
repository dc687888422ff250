//! From a request's events to its outcome.

use std::io::Write;

use futures_util::StreamExt;
use serde_json::{Value, json};
use tokio::time::Instant;
use yuan_shared::backend::{Action, JobAction, Link, Request};
use yuan_shared::event::{Data, Event, Meta, Verbosity};
use yuan_shared::{Amendment, Error, Result, Subtype, files, msg, unsafe_text};

use super::bad_rows::BadRows;
use super::progress::{Meter, SILENT_FOR};
use super::render::{put, write_json_text};
use super::shape::Shaper;
use super::target::Target;
use super::{Outcome, Payload};
use crate::context::Context;
use crate::input;

/// Runs the request whose result the command prints.
pub fn receive(context: &Context, request: Request) -> Result<Outcome> {
    let mut receiver = Receiver {
        context,
        shaper: Shaper::new(&context.options()),
        payload: Payload::Nothing,
        bad_rows: None,
        meter: Meter::default(),
        printed: false,
        streamed: 0,
    };
    let result = context.with_link(async |link| receiver.listen(link, request).await);
    let Receiver {
        shaper,
        mut payload,
        bad_rows,
        meter,
        streamed,
        ..
    } = receiver;
    drop(meter);
    if streamed > 0 {
        context.console.print_text("\n")?;
    }
    let result = match bad_rows {
        Some(bad_rows) => bad_rows.report(context, result, &mut payload),
        None => result,
    };
    let payload = if streamed > 0 && result.is_ok() {
        Payload::Printed
    } else {
        payload
    };
    Ok(Outcome {
        meta: result?,
        shaper: Some(shaper),
        ..Outcome::of(payload)
    })
}

/// Runs a request whose result the client itself needs.
pub fn gather(context: &Context, request: Request, most_bytes: u64) -> Result<(Vec<u8>, Meta)> {
    let mut bytes = Vec::new();
    let meta = pour(context, request, most_bytes, &mut |piece| {
        match piece {
            Some(piece) => bytes.extend_from_slice(piece),
            None => bytes.clear(),
        }
        Ok(())
    })?;
    Ok((bytes, meta))
}

/// Hands `take` each piece of a request's data as it arrives, and `None` when the data starts again.
pub fn pour(
    context: &Context,
    request: Request,
    most_bytes: u64,
    take: &mut impl FnMut(Option<&[u8]>) -> Result<()>,
) -> Result<Meta> {
    context.with_link(async |link| {
        let (mut events, mut size) = (link.submit(request), 0);
        while let Some(event) = events.next().await {
            match event {
                Event::Data(_, piece) if (size + piece.len()) as u64 > most_bytes => {
                    return Err(input::too_large(&"download"));
                }
                Event::Data(_, piece) => take(Some(&piece)).map(|()| size += piece.len())?,
                Event::Report(report) => take(Some(&report.to_json().map_err(Error::bug)?))?,
                Event::Restart => take(None).map(|()| size = 0)?,
                Event::Note(note) => tell(context, note),
                Event::Done(meta) => return Ok(*meta),
                Event::Failed(error) => return Err(error),
                _ => {}
            }
        }
        Err(unfinished())
    })
}

pub fn gather_value(context: &Context, action: Action) -> Result<(Value, Meta)> {
    let (bytes, meta) = gather(context, context.request(action)?, u64::MAX)?;
    Ok((serde_json::from_slice(&bytes).map_err(Error::bug)?, meta))
}

fn unfinished() -> Error {
    Error::bug("the events ended without a result")
}

fn tell(context: &Context, note: yuan_shared::event::Note) {
    let level = if note.level == Verbosity::Debug {
        "debug"
    } else {
        "verbose"
    };
    context.console.tell(
        level,
        &context.words().say(&note.message),
        note.details.unwrap_or_default(),
    );
}

struct Receiver<'a> {
    context: &'a Context,
    shaper: Shaper,
    payload: Payload,
    bad_rows: Option<BadRows>,
    meter: Meter,
    /// Rows have gone to standard output.
    printed: bool,
    /// Bytes of streamed text have.
    streamed: usize,
}

impl Receiver<'_> {
    async fn listen(&mut self, link: &dyn Link, request: Request) -> Result<Meta> {
        let context = self.context;
        let waits_for_job = matches!(&request.action, Action::Call(call) if !call.options.detach);
        let mut events = link.submit(request);
        let (mut job, mut cancelling) = (None::<String>, None);
        let mut next_look = Instant::from_std(context.started) + SILENT_FOR;
        let shows_progress = !context.options().quiet;
        let mut interrupted = std::pin::pin!(tokio::signal::ctrl_c());
        loop {
            let event = tokio::select! {
                event = events.next() => event.ok_or_else(unfinished)?,
                () = tokio::time::sleep_until(next_look), if shows_progress => {
                    next_look = Instant::now() + self.meter.show(context);
                    continue;
                }
                // Any other command is cancelled by the end of this process.
                _ = &mut interrupted, if job.is_some() => {
                    let id = job.take().unwrap_or_default();
                    cancelling = Some(tokio::spawn(link.submit(context.request(Action::Job(JobAction::Cancel { id }))?).count()));
                    continue;
                }
            };
            match event {
                Event::Data(kind, bytes) => self.take(kind, &bytes)?,
                Event::Report(report) => {
                    self.take(Data::Record, &report.to_json().map_err(Error::bug)?)?
                }
                Event::Note(note) => {
                    self.meter.clear();
                    tell(context, note);
                }
                Event::Progress(progress) => self.meter.latest = Some(progress),
                Event::Restart if self.printed || self.streamed > 0 => {
                    return Err(
                        Error::new(Subtype::Interrupted, msg!("daemon.lost_read")).retryable()
                    );
                }
                Event::Restart => {
                    (self.payload, self.shaper) =
                        (Payload::Nothing, Shaper::new(&context.options()))
                }
                Event::Job(id) if waits_for_job && cancelling.is_none() => {
                    if context.options().verbosity > Verbosity::Normal {
                        context.console.tell(
                            "verbose",
                            &context.words().say(&msg!("step.job", id = id)),
                            json!({"job_id": id}),
                        );
                    }
                    job = Some(id);
                }
                Event::Job(_) => {}
                Event::Batch(source) => self.bad_rows = Some(BadRows::new(source)?),
                Event::BadRow(row) => self
                    .bad_rows
                    .iter_mut()
                    .try_for_each(|rows| rows.add(context, &row))?,
                Event::Done(meta) => return Ok(*meta),
                Event::Failed(error) => return Err(error),
            }
            if context.console.is_closed() {
                return Ok(Meta::default());
            }
        }
    }

    fn take(&mut self, kind: Data, bytes: &[u8]) -> Result<()> {
        let (context, options) = (self.context, self.context.options());
        match (kind, &mut self.payload) {
            (Data::Rows, _) if options.is_live() => {
                let rows = self.shaper.rows(bytes)?;
                (self.payload, self.printed) = (Payload::Printed, self.printed || !rows.is_empty());
                if context.console.out_is_terminal {
                    self.meter.latest = None;
                }
                context
                    .console
                    .print(|out| write_json_text(out, &rows, options.ascii))
            }
            (Data::Rows, Payload::Rows(spool, count)) => {
                *count += memchr::memchr_iter(b'\n', bytes).count() as u64;
                spool.push(&context.home, &self.shaper.rows(bytes)?)
            }
            (Data::Record, Payload::Record(json)) => put(json, bytes),
            (Data::File, Payload::File(target)) => target
                .file
                .write_all(bytes)
                .map_err(|cause| files::unwritable(&target.path, cause)),
            (Data::Text, _) if options.stream => {
                self.streamed += bytes.len();
                let text = unsafe_text::strip(
                    str::from_utf8(bytes).unwrap_or_default(),
                    &mut self.shaper.sanitized,
                );
                context.console.print(|out| {
                    out.write_all(text.as_bytes())
                        .map_err(files::scratch_failed)
                })
            }
            (Data::Text, _) => Ok(()),
            (kind, payload) => {
                *payload = match (kind, &options.out) {
                    (Data::Rows, _) => Payload::Rows(Default::default(), 0),
                    (Data::File, Some(path)) => {
                        Payload::File(Target::new(path, options.overwrite)?)
                    }
                    (Data::File, None) => {
                        return Err(Error::new(
                            Subtype::MissingArgument,
                            msg!("usage.file_needs_out"),
                        )
                        .suggest_with(Amendment::Out("download.bin".into())));
                    }
                    _ => Payload::Record(Vec::new()),
                };
                drop(options);
                self.take(kind, bytes)
            }
        }
    }
}
