//! Everything that a command prints.

mod bad_rows;
mod failure;
pub mod jq;
mod meta;
mod options;
mod outcome;
mod progress;
mod receive;
mod render;
mod shape;
mod spool;
pub mod target;

use std::io::{BufWriter, Write};

use serde_json::{Value, json};
use yuan_shared::{Amendment, Error, Result, Subtype, files, msg, unsafe_text};

pub use self::failure::fail;
use self::meta::{meta_of, tell_aside};
pub use self::options::{API_VERSION, Form, Options};
pub use self::outcome::Outcome;
use self::outcome::Payload;
pub use self::receive::{gather, gather_value, pour, receive};
use self::shape::Shaper;
use self::spool::Spool;
use self::target::Target;
use crate::console::Watched;
use crate::context::Context;

/// More than an agent should have to read.
const LARGE_BYTES: u64 = 30_000;

/// Whatever fails here after a write was applied says so, so that nobody sends it again.
pub fn succeed(context: &Context, outcome: Outcome) -> Result<()> {
    let record = match &outcome.payload {
        Payload::Record(json) if outcome.meta.applied => Some(json.clone()),
        _ => None,
    };
    let (applied, request_id) = (outcome.meta.applied, outcome.meta.request_id.clone());
    print(context, outcome).map_err(|mut error| {
        if !applied {
            return error;
        }
        (error.retryable, error.request_id) = (false, request_id);
        let record = record.and_then(|json| serde_json::from_slice::<Value>(&json).ok());
        error
            .delivery(yuan_shared::Delivery::Applied)
            .detail("record", record)
            .hint(msg!("write.applied_hint"))
            .suggest(["audit", "list", "--limit", "1"])
    })
}

fn print(context: &Context, mut outcome: Outcome) -> Result<()> {
    let (console, options) = (&context.console, context.options());
    let is_shaped = outcome.shaper.is_some();
    let mut shaper = outcome
        .shaper
        .take()
        .unwrap_or_else(|| Shaper::new(&options));
    match &mut outcome.payload {
        Payload::Text(text) => return console.print_text(text),
        _ if console.is_closed() => return Ok(()),
        Payload::Record(json) => *json = shaper.record(json)?.into_owned(),
        Payload::Rows(spool, _) if !is_shaped => {
            let mut shaped = Spool::default();
            spool.each_line(|row| {
                shaped.push(&context.home, &[&shaper.record(row)?, &b"\n"[..]].concat())
            })?;
            *spool = shaped;
        }
        _ => {}
    }
    outcome.meta.notices.extend(shaper.notice());
    let size = match &outcome.payload {
        Payload::Record(json) => json.len() as u64,
        Payload::Rows(spool, _) => spool.size(),
        _ => 0,
    };
    if size > LARGE_BYTES && options.shows_meta() {
        outcome
            .meta
            .notices
            .push(msg!("output.large", kilobytes = size / 1000));
    }
    let list = outcome.meta.list.clone().unwrap_or_default();
    if list.truncated
        && list.next.as_ref().is_some_and(|next| next.limit_is_default)
        && !options.shows_meta()
    {
        let error = Error::new(
            Subtype::PageLimit,
            msg!("paging.limit_reached", pages = crate::command::PAGE_LIMIT),
        )
        .detail("total", list.total);
        return Err(if outcome.listed_by_job {
            error
        } else {
            error.suggest_with(Amendment::NoPageLimit)
        });
    }
    let meta = meta_of(context, &outcome, shaper.sanitized);
    let columns = if options.fields.is_empty() {
        &outcome.columns
    } else {
        &options.fields
    };
    let write = |out: &mut dyn Write, payload: &Payload| match &options.filter {
        Some(filter) => filter.run(context, &meta, payload, out),
        None if options.shows_meta() => render::write_envelope(out, &meta, payload, &options),
        None => render::write_form(
            out,
            payload,
            columns,
            console.width().filter(|_| options.out.is_none()),
            &options,
        ),
    };
    let (target, rows) = match (outcome.payload, &options.out) {
        (Payload::File(target), _) => (target, None),
        (payload @ Payload::Printed, _) | (payload, None) => {
            let is_printed = matches!(payload, Payload::Printed);
            if !is_printed {
                console.print(|out| write(out, &payload))?;
            }
            if is_printed || !options.shows_meta() {
                tell_aside(context, &meta);
            }
            return Ok(());
        }
        (_, Some(path)) if options.is_misnamed => {
            let error = Error::new(
                Subtype::InvalidValue,
                msg!("output.misnamed", path = path.display()),
            );
            return Err(error.suggest_replacing(
                path.to_string_lossy(),
                path.with_extension("xlsx").to_string_lossy(),
            ));
        }
        (payload, Some(path)) => {
            let mut target = Target::new(path, options.overwrite)?;
            if options.form == Form::Xlsx {
                render::with_rows(&payload, |rows| {
                    yuan_sheets::write_xlsx(&|| rows.reader(), target.file.as_file_mut())
                })?;
            } else {
                let mut out =
                    Watched::new(BufWriter::with_capacity(256 * 1024, target.file.as_file()));
                let written = write(&mut out, &payload)
                    .and_then(|()| out.flush().map_err(files::scratch_failed));
                out.failure
                    .map_or(written, |cause| Err(files::unwritable(path, cause)))?;
            }
            (
                target,
                if let Payload::Rows(_, count) = payload {
                    Some(count)
                } else {
                    None
                },
            )
        }
    };
    let (path, bytes) = target.keep()?;
    let mut summary = json!({"file": path.to_string_lossy(), "bytes": bytes});
    rows.inspect(|rows| summary["rows"] = (*rows).into());
    outcome
        .meta
        .content_type
        .inspect(|kind| summary["content_type"] = kind.as_str().into());
    unsafe_text::strip_value(&mut summary, &mut 0);
    console.print(|out| {
        render::write_envelope(
            out,
            &meta,
            &Payload::Record(summary.to_string().into()),
            &Options::plain(console),
        )
    })
}
