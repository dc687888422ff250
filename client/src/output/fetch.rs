//! Requests whose result the client needs for itself, and does not print.

use futures_util::StreamExt;
use yuan_shared::backend::{Action, AuthAction, Request};
use yuan_shared::call::Account;
use yuan_shared::event::{Event, Meta, Note, Verbosity};
use yuan_shared::report::{LoginStatus, Report};
use yuan_shared::{Error, Result};

use crate::console::Level;
use crate::context::Context;
use crate::input;

/// The whole of a request's data.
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
    let mut size = 0;
    each_event(context, request, |event| match event {
        Event::Data(_, piece) => {
            size += piece.len() as u64;
            if size > most_bytes {
                return Err(input::too_large(&"download"));
            }
            take(Some(&piece))
        }
        Event::Restart => {
            size = 0;
            take(None)
        }
        _ => Ok(()),
    })
}

/// The result of a request about yuan itself.
pub fn report(context: &Context, request: Request) -> Result<Report> {
    let mut found = None;
    each_event(context, request, |event| {
        if let Event::Report(report) = event {
            found = Some(*report);
        }
        Ok(())
    })?;
    found.ok_or_else(unfinished)
}

/// The state of the account's login, after `action`.
pub fn login_status(
    context: &Context,
    account: Account,
    action: AuthAction,
) -> Result<LoginStatus> {
    let request = context.request(Action::Auth(account.into(), action))?;
    match report(context, request)? {
        Report::Login(status) => Ok(status),
        _ => Err(Error::bug("a login was answered with another report")),
    }
}

fn each_event(
    context: &Context,
    request: Request,
    mut take: impl FnMut(Event) -> Result<()>,
) -> Result<Meta> {
    context.with_link(async |link| {
        let mut events = link.submit(request);
        loop {
            match events.next().await.ok_or_else(unfinished)? {
                Event::Note(note) => tell(context, note),
                Event::Done(meta) => return Ok(*meta),
                Event::Failed(error) => return Err(error),
                event => take(event)?,
            }
        }
    })
}

pub(super) fn unfinished() -> Error {
    Error::bug("the events ended without a result")
}

pub(super) fn tell(context: &Context, note: Note) {
    let level = match note.level {
        Verbosity::Debug => Level::Debug,
        _ => Level::Verbose,
    };
    let message = context.words().say(&note.message);
    let details = note.details.unwrap_or_default();
    context.console.tell(level, &message, details);
}
