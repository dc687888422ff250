//! From a request's events to the command's output.

use futures_util::StreamExt;
use serde_json::json;
use tokio::time::Instant;
use yuan_shared::backend::{Action, JobAction, Link, PlanAction, Request};
use yuan_shared::call::Intent;
use yuan_shared::event::{Data, Event, Meta, Verbosity};
use yuan_shared::{Amendment, Error, Result, Subtype, msg, unsafe_text};

use super::bad_rows::{self, BadRows};
use super::changes;
use super::fetch::{tell, unfinished};
use super::json::{put, write_json_text};
use super::options::Options;
use super::payload::{Content, Output, Payload};
use super::progress::{Meter, SILENT_FOR};
use super::shape::Shaper;
use super::spool::Spool;
use super::target::Target;
use crate::console::Level;
use crate::context::Context;
use crate::invocation::values::Form;

/// Runs the request whose result the command prints.
pub fn receive(context: &Context, options: &Options, request: Request) -> Result<Output> {
    let mut receiver = Receiver {
        context,
        options,
        shaper: options.shaper(),
        payload: Payload::Nothing,
        content: content_of(&request.action, options.form),
        bad_rows: Vec::new(),
        meter: Meter::default(),
        has_printed_rows: false,
        has_printed_text: false,
    };
    let result = context.with_link(async |link| receiver.listen(link, request).await);
    receiver.meter.clear();
    let mut payload = receiver.payload;
    let result = bad_rows::report(context, receiver.bad_rows, result, &mut payload);
    if receiver.has_printed_text {
        context.console.print_text("\n")?;
        payload = Payload::Printed;
    }
    Ok(Output {
        meta: result?,
        shaper: Some(receiver.shaper),
        content: receiver.content,
        ..Output::of(payload)
    })
}

fn content_of(action: &Action, form: Form) -> Content {
    match action {
        Action::Call(call) if call.options.intent == Intent::Diff => Content::Preview,
        Action::Plan(PlanAction::Create { .. }) => Content::Preview,
        Action::Plan(PlanAction::Get { .. })
            if matches!(form, Form::Table | Form::Csv | Form::Xlsx) =>
        {
            Content::Changes
        }
        _ => Content::Data,
    }
}

/// Whether a job that the action becomes is the caller's own, and ends when the caller is interrupted.
fn waits_for_own_job(action: &Action) -> bool {
    match action {
        Action::Call(call) => !call.options.detach,
        Action::Plan(PlanAction::Create { .. }) => true,
        Action::Plan(PlanAction::Apply { how, .. } | PlanAction::Undo { how, .. }) => !how.detach,
        _ => false,
    }
}

struct Receiver<'a> {
    context: &'a Context,
    options: &'a Options,
    shaper: Shaper,
    payload: Payload,
    content: Content,
    /// One for each batch. A plan may have several.
    bad_rows: Vec<BadRows>,
    meter: Meter,
    has_printed_rows: bool,
    has_printed_text: bool,
}

impl Receiver<'_> {
    async fn listen(&mut self, link: &dyn Link, request: Request) -> Result<Meta> {
        let context = self.context;
        let mut cancels_job = waits_for_own_job(&request.action);
        let mut events = link.submit(request);
        let mut job = None::<String>;
        let mut next_progress = Instant::from_std(context.started) + SILENT_FOR;
        let mut interrupted = std::pin::pin!(tokio::signal::ctrl_c());
        loop {
            let event = tokio::select! {
                event = events.next() => event.ok_or_else(unfinished)?,
                () = tokio::time::sleep_until(next_progress), if !self.options.quiet => {
                    next_progress = Instant::now() + self.meter.show(context);
                    continue;
                }
                // Any other command is cancelled by the end of this process.
                _ = &mut interrupted, if job.is_some() => {
                    let id = job.take().unwrap_or_default();
                    let cancel = context.request(Action::Job(JobAction::Cancel { id }))?;
                    tokio::spawn(link.submit(cancel).count());
                    cancels_job = false;
                    continue;
                }
            };
            match event {
                Event::Data(Data::Rows, steps) if self.content == Content::Changes => {
                    let picks_fields = !self.options.fields.is_empty();
                    self.take(Data::Rows, &changes::rows_of(&steps, picks_fields)?)?;
                }
                Event::Data(kind, bytes) => self.take(kind, &bytes)?,
                Event::Report(report) => {
                    self.take(Data::Record, &report.to_json().map_err(Error::bug)?)?
                }
                Event::Note(note) => {
                    self.meter.clear();
                    tell(context, note);
                }
                Event::Progress(progress) => self.meter.latest = Some(progress),
                Event::Restart => self.restart()?,
                Event::Job(id) if cancels_job => {
                    self.tell_job(&id);
                    job = Some(id);
                }
                Event::Job(_) => {}
                Event::Batch(source) => self.bad_rows.push(BadRows::new(source)?),
                Event::BadRow(row) => {
                    if let Some(bad_rows) = self.bad_rows.last_mut() {
                        bad_rows.add(context, &row)?;
                    }
                }
                Event::Done(meta) => return Ok(*meta),
                Event::Failed(error) => return Err(error),
            }
            if context.console.is_closed() {
                return Ok(Meta::default());
            }
        }
    }

    fn tell_job(&self, id: &str) {
        let context = self.context;
        if context.verbosity.get() > Verbosity::Normal {
            let message = context.words().say(&msg!("step.job", id = id));
            let details = json!({"job_id": id});
            context.console.tell(Level::Verbose, &message, details);
        }
    }

    fn restart(&mut self) -> Result<()> {
        if self.has_printed_rows || self.has_printed_text {
            return Err(Error::new(Subtype::Interrupted, msg!("daemon.lost_read")).retryable());
        }
        self.payload = Payload::Nothing;
        self.bad_rows.clear();
        self.shaper = self.options.shaper();
        Ok(())
    }

    fn take(&mut self, kind: Data, bytes: &[u8]) -> Result<()> {
        match (kind, &mut self.payload) {
            (Data::Text, _) if self.options.stream => self.print_text(bytes),
            (Data::Text, _) => Ok(()),
            (Data::Rows, _) if self.options.is_live() => self.print_rows(bytes),
            (Data::Rows, Payload::Rows { spool, count }) => {
                *count += memchr::memchr_iter(b'\n', bytes).count() as u64;
                spool.push(&self.context.home, &self.shaper.rows(bytes)?)
            }
            (Data::Record, Payload::Record(json)) => put(json, bytes),
            (Data::File, Payload::File(target)) => target.append(bytes),
            _ => {
                self.payload = self.empty_payload(kind)?;
                self.take(kind, bytes)
            }
        }
    }

    fn empty_payload(&self, kind: Data) -> Result<Payload> {
        match (kind, &self.options.out) {
            (Data::Rows, _) => Ok(Payload::Rows {
                spool: Spool::default(),
                count: 0,
            }),
            (Data::File, Some(path)) => Target::new(path, self.options.existing).map(Payload::File),
            (Data::File, None) => {
                let error = Error::new(Subtype::MissingArgument, msg!("usage.file_needs_out"));
                Err(error.suggest_with(Amendment::Out("download.bin".into())))
            }
            _ => Ok(Payload::Record(Vec::new())),
        }
    }

    fn print_rows(&mut self, bytes: &[u8]) -> Result<()> {
        let console = &self.context.console;
        let rows = self.shaper.rows(bytes)?;
        self.payload = Payload::Printed;
        self.has_printed_rows |= !rows.is_empty();
        if console.out_is_terminal {
            self.meter.latest = None;
        }
        console.print(|out| write_json_text(out, &rows, self.options.ascii))
    }

    fn print_text(&mut self, bytes: &[u8]) -> Result<()> {
        self.has_printed_text |= !bytes.is_empty();
        let text = String::from_utf8_lossy(bytes);
        let text = unsafe_text::strip(&text, &mut self.shaper.sanitized);
        self.context.console.print(|out| put(out, text.as_bytes()))
    }
}
