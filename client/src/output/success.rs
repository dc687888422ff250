//! Printing a command's result, or saving it in the file of `--out`.

use std::io::{BufWriter, Write};
use std::path::Path;

use serde_json::{Value, json};
use yuan_shared::{Amendment, Delivery, Error, Result, Subtype, files, msg, unsafe_text};

use super::meta::ShownMeta;
use super::options::Options;
use super::payload::{Content, Output, Payload};
use super::preview::Preview;
use super::spool::Spool;
use super::target::Target;
use super::{change_table, render};
use crate::console::Watched;
use crate::context::Context;
use crate::invocation::flags::PAGE_LIMIT;
use crate::invocation::values::Form;

/// More than an agent should have to read.
const LARGE_BYTES: u64 = 30_000;
const FILE_BUFFER_BYTES: usize = 256 * 1024;

/// Whatever fails here after a write was applied says so, so that nobody sends it again.
pub fn succeed(context: &Context, options: &Options, output: Output) -> Result<()> {
    if !output.meta.applied {
        return print(context, options, output);
    }
    let record = match &output.payload {
        Payload::Record(json) => Some(json.clone()),
        _ => None,
    };
    let request_id = output.meta.request_id.clone();
    print(context, options, output).map_err(|mut error| {
        error.request_id = request_id;
        let record = record.and_then(|json| serde_json::from_slice::<Value>(&json).ok());
        error
            .delivery(Delivery::Applied)
            .detail("record", record)
            .hint(msg!("write.applied_hint"))
            .suggest(["audit", "list", "--limit", "1"])
    })
}

fn print(context: &Context, options: &Options, mut output: Output) -> Result<()> {
    let console = &context.console;
    if let Payload::Text(text) = &output.payload {
        return console.print_text(text);
    }
    if console.is_closed() {
        return Ok(());
    }
    let sanitized = shape(context, options, &mut output)?;
    let preview = preview_for_people(context, options, &output);
    refuse_hidden_cut(options, &output)?;
    if preview.is_none() {
        warn_if_large(options, &mut output);
    }
    let meta = ShownMeta::of(context, &output, sanitized);
    if let Some(preview) = preview {
        console.print(|out| preview.write_with_next(context, out))?;
        meta.tell_aside(context, options);
        return Ok(());
    }
    let printer = Printer {
        context,
        options,
        meta: json!(meta),
        content: output.content,
        columns: if options.fields.is_empty() {
            &output.columns
        } else {
            &options.fields
        },
    };
    let (target, rows) = match (output.payload, &options.out) {
        (Payload::File(target), _) => (target, None),
        (Payload::Printed, _) => {
            meta.tell_aside(context, options);
            return Ok(());
        }
        (payload, None) => {
            console.print(|out| printer.write(out, &payload))?;
            if !options.shows_meta() {
                meta.tell_aside(context, options);
            }
            return Ok(());
        }
        (payload @ Payload::Rows { count, .. }, Some(path)) => {
            (printer.save(path, &payload)?, Some(count))
        }
        (payload, Some(path)) => (printer.save(path, &payload)?, None),
    };

    let saved = target.keep()?;
    let mut summary = json!({"file": saved.path.to_string_lossy(), "bytes": saved.bytes});
    if let Some(rows) = rows {
        summary["rows"] = rows.into();
    }
    if let Some(content_type) = output.meta.content_type {
        summary["content_type"] = content_type.into();
    }
    unsafe_text::strip_value(&mut summary, &mut 0);
    let summary = Payload::Record(summary.to_string().into());
    let plain = Options::plain(console);
    console.print(|out| render::write_envelope(out, &printer.meta, &summary, &plain))
}

fn preview_for_people(context: &Context, options: &Options, output: &Output) -> Option<Preview> {
    let is_wanted = output.content == Content::Preview
        && options.out.is_none()
        && options.fields.is_empty()
        && options.tabulates_preview(context.console.out_is_terminal);
    match &output.payload {
        Payload::Record(json) if is_wanted => Preview::of(json),
        _ => None,
    }
}

/// Applies `--fields` and removes hidden characters, where that is still to do. Returns how many were removed.
fn shape(context: &Context, options: &Options, output: &mut Output) -> Result<u64> {
    let rows_are_shaped = output.shaper.is_some();
    let mut shaper = output.shaper.take().unwrap_or_else(|| options.shaper());
    match &mut output.payload {
        Payload::Record(json) => *json = shaper.record(json)?.into_owned(),
        Payload::Rows { spool, .. } if !rows_are_shaped => {
            let mut shaped = Spool::default();
            spool.each_line(|row| {
                shaped.push(&context.home, &[&shaper.record(row)?, &b"\n"[..]].concat())
            })?;
            *spool = shaped;
        }
        _ => {}
    }
    output.meta.notices.extend(shaper.notice());
    Ok(shaper.sanitized)
}

fn warn_if_large(options: &Options, output: &mut Output) {
    let size = match &output.payload {
        Payload::Record(json) => json.len() as u64,
        Payload::Rows { spool, .. } => spool.size(),
        _ => 0,
    };
    if size > LARGE_BYTES && options.shows_meta() {
        output
            .meta
            .notices
            .push(msg!("output.large", kilobytes = size / 1000));
    }
}

/// Refuses a list that the default page limit cut, where the output has no `meta` to say so.
fn refuse_hidden_cut(options: &Options, output: &Output) -> Result<()> {
    let Some(list) = &output.meta.list else {
        return Ok(());
    };
    let is_unexpected = list.next.as_ref().is_some_and(|next| next.limit_is_default);
    if list.truncated && is_unexpected && !options.shows_meta() {
        let message = msg!("paging.limit_reached", pages = PAGE_LIMIT);
        return Err(Error::new(Subtype::PageLimit, message)
            .detail("total", list.total)
            .suggest_with(Amendment::NoPageLimit));
    }
    Ok(())
}

struct Printer<'a> {
    context: &'a Context,
    options: &'a Options,
    meta: Value,
    content: Content,
    columns: &'a [String],
}

impl Printer<'_> {
    fn write(&self, out: &mut dyn Write, payload: &Payload) -> Result<()> {
        let (context, options) = (self.context, self.options);
        if let Some(filter) = &options.filter {
            let style = options.jq_style();
            return super::jq::run(filter, &self.meta, payload, style, context.time_left(), out);
        }
        if options.shows_meta() {
            return render::write_envelope(out, &self.meta, payload, options);
        }
        let width = match options.out {
            Some(_) => None,
            None => context.console.width(),
        };
        if self.content == Content::Changes
            && options.form == Form::Table
            && options.fields.is_empty()
        {
            return payload.with_rows(|spool| {
                let rows: change_table::Rows = &|each| {
                    spool.each_line(|row| each(&serde_json::from_slice(row).map_err(Error::bug)?))
                };
                change_table::write(out, rows, width, context.words())
            });
        }
        render::write_form(out, payload, self.columns, width, options)
    }

    fn save(&self, path: &Path, payload: &Payload) -> Result<Target> {
        if self.options.is_misnamed {
            let message = msg!("output.misnamed", path = path.display());
            let workbook = path.with_extension("xlsx").to_string_lossy().into();
            return Err(
                Error::new(Subtype::InvalidValue, message).suggest_with(Amendment::Out(workbook))
            );
        }
        let mut target = Target::new(path, self.options.existing)?;
        let file = target.file.as_file_mut();
        if self.options.form == Form::Xlsx {
            payload.with_rows(|rows| yuan_sheets::write_xlsx(&|| rows.reader(), file))?;
            return Ok(target);
        }
        let mut out = Watched::new(BufWriter::with_capacity(FILE_BUFFER_BYTES, file));
        let written = self
            .write(&mut out, payload)
            .and_then(|()| out.flush().map_err(files::scratch_failed));
        if let Some(cause) = out.failure.take() {
            return Err(files::unwritable(path, cause));
        }
        drop(out);
        written.map(|()| target)
    }
}
