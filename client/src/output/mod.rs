//! Everything that a command prints.

mod bad_rows;
mod failure;
pub mod jq;
mod options;
mod progress;
mod receive;
mod render;
mod shape;
mod spool;
pub mod target;

use std::io::{BufWriter, Write};

use serde::Serialize;
use serde_json::{Map, Value, json};
use yuan_shared::call::Pages;
use yuan_shared::event::Meta;
use yuan_shared::{Error, Message, Result, Subtype, files, msg, unsafe_text};

pub use self::failure::fail;
pub use self::options::{API_VERSION, Form, Options};
pub use self::receive::{gather, gather_value, pour, receive};
use self::shape::Shaper;
use self::spool::Spool;
use self::target::Target;
use crate::console::Watched;
use crate::context::Context;
use crate::input;

/// More than an agent should have to read.
const LARGE_BYTES: u64 = 30_000;

pub enum Payload {
    Nothing,
    Record(Vec<u8>),
    /// With their count.
    Rows(Spool, u64),
    File(Target),
    /// Help, a skill or a script.
    Text(String),
    /// It went out as it arrived.
    Printed,
}

pub struct Outcome {
    payload: Payload,
    pub meta: Meta,
    /// The columns that a table shows.
    pub columns: Vec<String>,
    /// The deprecated command and flags that were used.
    pub deprecated: Vec<String>,
    /// The command that gave the list, where it is not this one.
    pub listed_by_job: bool,
    /// Present where the rows have been through it.
    shaper: Option<Shaper>,
}

impl Outcome {
    fn of(payload: Payload) -> Self {
        Self {
            payload,
            meta: Meta::default(),
            columns: Vec::new(),
            deprecated: Vec::new(),
            listed_by_job: false,
            shaper: None,
        }
    }

    pub fn text(text: String) -> Result<Self> {
        Ok(Self::of(Payload::Text(text)))
    }

    pub fn printed() -> Result<Self> {
        Ok(Self::of(Payload::Printed))
    }

    pub fn record(record: impl Serialize) -> Result<Self> {
        serde_json::to_vec(&record).map(|json| Self::of(Payload::Record(json))).map_err(Error::bug)
    }

    pub fn rows<T: Serialize>(rows: impl IntoIterator<Item = T>) -> Result<Self> {
        let (mut lines, mut count) = (Vec::new(), 0);
        for row in rows {
            serde_json::to_writer(&mut lines, &row).map_err(Error::bug)?;
            lines.push(b'\n');
            count += 1;
        }
        Ok(Self::of(Payload::Rows(Spool::holding(lines), count)))
    }

    pub fn value(value: Value) -> Result<Self> {
        match value {
            Value::Array(rows) => Self::rows(rows),
            record => Self::record(record),
        }
    }

    pub fn with_columns(self, columns: &[&str]) -> Self {
        Self { columns: columns.iter().map(|column| (*column).to_owned()).collect(), ..self }
    }
}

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
            .detail("write_applied", true)
            .detail("record", record)
            .hint(msg!("write.applied_hint"))
            .suggest(["audit", "list", "--limit", "1"])
    })
}

fn print(context: &Context, mut outcome: Outcome) -> Result<()> {
    let (console, options) = (&context.console, context.options());
    let is_shaped = outcome.shaper.is_some();
    let mut shaper = outcome.shaper.take().unwrap_or_else(|| Shaper::new(&options));
    match &mut outcome.payload {
        Payload::Text(text) => return console.print_text(text),
        _ if console.is_closed() => return Ok(()),
        Payload::Record(json) => *json = shaper.record(json)?.into_owned(),
        Payload::Rows(spool, _) if !is_shaped => {
            let mut shaped = Spool::default();
            spool.each_line(|row| shaped.push(&context.home, &[&shaper.record(row)?, &b"\n"[..]].concat()))?;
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
        outcome.meta.notices.push(msg!("output.large", kilobytes = size / 1000));
    }
    let list = outcome.meta.list.clone().unwrap_or_default();
    if list.truncated && list.next.as_ref().is_some_and(|next| next.limit_is_default) && !options.shows_meta() {
        let error = Error::new(Subtype::PageLimit, msg!("paging.limit_reached", pages = crate::command::PAGE_LIMIT))
            .detail("total", list.total);
        return Err(if outcome.listed_by_job { error } else { error.suggest_again(["--page-limit", "0"]) });
    }
    let meta = meta_of(context, &outcome, shaper.sanitized);
    let columns = if options.fields.is_empty() { &outcome.columns } else { &options.fields };
    let write = |out: &mut dyn Write, payload: &Payload| match &options.filter {
        Some(filter) => filter.run(context, &meta, payload, out),
        None if options.shows_meta() => render::write_envelope(out, &meta, payload, &options),
        None => render::write_form(out, payload, columns, console.width().filter(|_| options.out.is_none()), &options),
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
            let error = Error::new(Subtype::InvalidValue, msg!("output.misnamed", path = path.display()));
            return Err(error.suggest_replacing(path.to_string_lossy(), path.with_extension("xlsx").to_string_lossy()));
        }
        (payload, Some(path)) => {
            let mut target = Target::new(path, options.overwrite)?;
            if options.form == Form::Xlsx {
                render::with_rows(&payload, |rows| {
                    yuan_sheets::write_xlsx(&|| rows.reader(), target.file.as_file_mut())
                })?;
            } else {
                let mut out = Watched::new(BufWriter::with_capacity(256 * 1024, target.file.as_file()));
                let written = write(&mut out, &payload).and_then(|()| out.flush().map_err(files::scratch_failed));
                out.failure.map_or(written, |cause| Err(input::unwritable(path, cause)))?;
            }
            (target, if let Payload::Rows(_, count) = payload { Some(count) } else { None })
        }
    };
    let (path, bytes) = target.keep()?;
    let mut summary = json!({"file": path.to_string_lossy(), "bytes": bytes});
    rows.inspect(|rows| summary["rows"] = (*rows).into());
    outcome.meta.content_type.inspect(|kind| summary["content_type"] = kind.as_str().into());
    unsafe_text::strip_value(&mut summary, &mut 0);
    console.print(|out| {
        render::write_envelope(out, &meta, &Payload::Record(summary.to_string().into()), &Options::plain(console))
    })
}

fn notice_text(context: &Context, more: &[Message]) -> Option<String> {
    let notices = context.notices.borrow();
    let said: Vec<_> = more.iter().chain(notices.iter()).map(|notice| context.words().say(notice)).collect();
    (!said.is_empty()).then(|| said.join(" "))
}

fn meta_of(context: &Context, outcome: &Outcome, mut sanitized: u64) -> Value {
    let meta = &outcome.meta;
    let mut fields = Map::from_iter([("request_id".to_owned(), json!(meta.request_id))]);
    let mut add = |name: &str, value: Value| drop((!value.is_null()).then(|| fields.insert(name.into(), value)));
    if let Some(list) = &meta.list {
        add("page", json!(list.page));
        add("page_size", json!(list.page_size));
        add("total", json!(list.total));
        add("total_page", json!(list.total.zip(list.page_size).map(|(total, size)| total.div_ceil(size.max(1)))));
        add("truncated", json!(list.truncated));
        add("has_more", json!(list.has_more));
        add(
            "next",
            json!(list.next.as_ref().filter(|_| !outcome.listed_by_job).and_then(|next| continuation(context, next))),
        );
    }
    add("dry_run", json!(meta.dry_run.then_some(true)));
    add("created", json!(meta.created));
    add("etag", json!(meta.etag));
    add("status_url", json!(meta.status_url));
    add("extra", json!((!meta.extra.is_empty()).then_some(&meta.extra)));
    add("deprecated", json!((!outcome.deprecated.is_empty()).then_some(&outcome.deprecated)));
    add("notice", json!(notice_text(context, &meta.notices)));
    let mut fields = Value::Object(fields);
    unsafe_text::strip_value(&mut fields, &mut sanitized);
    if sanitized > 0 {
        fields["sanitized"] = sanitized.into();
    }
    fields["duration_ms"] = (context.started.elapsed().as_millis() as u64).into();
    fields
}

/// This command, moved on to the rest of its list.
fn continuation(context: &Context, next: &Pages) -> Option<String> {
    let moved = [
        ("--page", next.page.map(|page| page.to_string())),
        ("--page-size", next.size.map(|size| size.to_string())),
        ("--page-cursor", next.cursor.clone()),
    ];
    let drop_old = |words: &mut Vec<String>| {
        // The rest of a list must not replace the file that holds its start.
        for name in moved.iter().map(|(name, _)| *name).chain(["--out"]) {
            while let Some(place) = words.iter().position(|word| word.split('=').next() == Some(name)) {
                words.drain(place..(place + if words[place].contains('=') { 1 } else { 2 }).min(words.len()));
            }
        }
    };
    let added: Vec<_> =
        moved.iter().filter_map(|(name, value)| Some([(*name).to_owned(), value.clone()?])).flatten().collect();
    failure::again(context, drop_old, &added)
}

/// Says on standard error what the caller would have learnt from `meta`.
fn tell_aside(context: &Context, meta: &Value) {
    let tell = |message: Message, details| context.console.tell("notice", &context.words().say(&message), details);
    if meta["has_more"] == true || meta["truncated"] == true {
        let details = json!({"has_more": true, "total": meta["total"], "next": meta["next"]});
        let message = match (meta["page"].as_u64(), meta["total_page"].as_u64()) {
            (Some(page), Some(pages)) if meta["truncated"] == false => {
                msg!("paging.more_pages", page = page, pages = pages, total = meta["total"])
            }
            _ => msg!("paging.more_rows"),
        };
        tell(message, details);
    } else if context.options().form == Form::Table && context.console.err_is_terminal && meta["total"].is_number() {
        tell(msg!("paging.total", total = meta["total"]), Value::Null);
    }
    if let Some(count) = meta["sanitized"].as_u64() {
        tell(msg!("output.sanitized", count = count), json!({"sanitized": count}));
    }
    if let Some(names) = meta["deprecated"].as_array() {
        tell(msg!("output.deprecated", names = json!(names)), json!({"deprecated": names}));
    }
    if let Some(notice) = meta["notice"].as_str() {
        context.console.tell("notice", notice, Value::Null);
    }
}
