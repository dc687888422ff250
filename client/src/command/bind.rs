//! From parsed flags to the call that the engine runs. Every file that it needs is opened here.

use std::io::{BufWriter, Write};
use std::path::Path;

use clap::ArgMatches;
use serde_json::{Value, json};
use yuan_catalog::CommandId;
use yuan_shared::attachment::Attachment;
use yuan_shared::backend::{Action, Request};
use yuan_shared::call::{Arguments, Batch, Call, Intent, Options, Pages, Upload};
use yuan_shared::field_path::plain_text;
use yuan_shared::operation::{Encoding, Kind, Operation};
use yuan_shared::paging::PagingStyle;
use yuan_shared::reply::Shape;
use yuan_shared::secret::{mask_fields, names_a_secret};
use yuan_shared::{Error, Result, Subtype, files, msg};

use super::PAGE_LIMIT;
use crate::context::Context;
use crate::flags::{BATCH, Given};
use crate::services::{self, Opened};
use crate::{input, line};

const LONGEST_KEY: usize = 255;

pub fn request(
    context: &Context,
    opened: &Opened,
    id: Option<CommandId>,
    mut operation: Operation,
    mut arguments: Arguments,
    given: &ArgMatches,
) -> Result<Request> {
    for (one, other) in
        [("async", "out"), ("batch", "idempotency-key"), ("page", "page-cursor"), ("data", "stdin"), ("file", "stdin")]
    {
        if [one, other].iter().all(|name| given.has(name) || given.text(name).is_some()) {
            return Err(line::conflict(&format!("--{one}"), &format!("--{other}")));
        }
    }
    arguments.params.extend(given.pairs("param")?);
    arguments.fields = given.pairs("field")?;
    let intent = match () {
        () if given.has("diff") => Intent::Diff,
        () if given.has("dry-run") => Intent::DryRun,
        () if given.has("yes") => Intent::Confirmed,
        () => Intent::Unconfirmed,
    };
    let mut files =
        Files { context, rehearsal: matches!(intent, Intent::Diff | Intent::DryRun), attachments: Vec::new() };
    files.take_body(&operation, &mut arguments, given)?;
    let named = arguments.params.iter().chain(&arguments.fields).chain(&arguments.headers);
    if named.into_iter().any(|(name, _)| names_a_secret(name))
        || (given.text("data").is_some() && arguments.body.as_ref().is_some_and(holds_secret))
    {
        context.holds_secret.set(true);
    }
    let key = given.text("idempotency-key");
    if key.is_some_and(|key| key.trim().is_empty() || key.len() > LONGEST_KEY) {
        return Err(Error::new(Subtype::InvalidValue, msg!("usage.bad_key", longest = LONGEST_KEY)));
    }
    let (is_live, has_file) = (context.options().is_live(), context.options().out.is_some());
    let options = Options {
        intent,
        pages: pages(given, has_file, &mut operation, &mut arguments)?,
        idempotency_key: key.map(str::to_owned),
        repeat: given.has("repeat"),
        scopes: (!given.texts("scope").is_empty()).then(|| given.list("scope")),
        strip_unsafe: given.has("strip-unsafe"),
        live: is_live,
        download: has_file || (given.has("async") && operation.reply.shape == Shape::File),
        detach: given.has("async"),
        batch: files.take_batch(opened, id, &operation, &arguments, given)?,
    };
    let account = services::account(context, opened.service.clone(), given.text("as"))?;
    let request = context.request(Action::Call(Call { account, operation, arguments, options }.into()))?;
    Ok(Request { attachments: files.attachments, ..request })
}

fn holds_secret(body: &Value) -> bool {
    let mut masked = body.clone();
    mask_fields(&mut masked, &names_a_secret);
    masked != *body
}

fn pages(given: &ArgMatches, has_file: bool, operation: &mut Operation, arguments: &mut Arguments) -> Result<Pages> {
    let (mut page, mut size, limit) =
        (given.number("page", 1)?, given.number("page-size", 1)?, given.number("page-limit", 0)?);
    // The service's own paging parameters, passed as they are, must not be overwritten or misreported.
    if let Some(paging) = operation.paging.as_mut() {
        let mut lift = |name: &Option<String>| {
            let place = arguments.params.iter().position(|(own, value)| {
                Some(own) == name.as_ref() && value.parse::<u32>().is_ok_and(|number| number > 0)
            })?;
            arguments.params.remove(place).1.parse::<u64>().ok()
        };
        size = size.or_else(|| lift(&paging.size_param));
        if paging.style == PagingStyle::Page {
            page = page.or_else(|| Some(lift(&paging.param)? + u64::from(paging.zero_based)));
        }
        let sets_offset =
            arguments.params.iter().any(|(name, value)| Some(name) == paging.param.as_ref() && value != "0");
        if paging.style == PagingStyle::Offset && sets_offset {
            (paging.style, paging.param) = (PagingStyle::Link, None);
        }
    }
    let exports_all = has_file && page.is_none() && limit.is_none();
    let all = given.has("page-all")
        || limit.is_some()
        || (exports_all && !matches!(operation.reply.shape, Shape::Record | Shape::File));
    Ok(Pages {
        page,
        size,
        cursor: given.text("page-cursor").map(str::to_owned),
        all,
        limit: limit.or((!exports_all).then_some(PAGE_LIMIT)).filter(|limit| *limit > 0),
        limit_is_default: limit.is_none(),
        allow_partial: given.has("allow-partial"),
    })
}

struct Files<'a> {
    context: &'a Context,
    rehearsal: bool,
    attachments: Vec<Attachment>,
}

impl Files<'_> {
    fn attach(&mut self, attachment: Attachment) -> usize {
        self.attachments.push(attachment);
        self.attachments.len() - 1
    }

    fn upload(&mut self, field: Option<&str>, path: &Path) -> Result<Upload> {
        let missing = self.rehearsal && !path.exists();
        if missing {
            self.context.notice(msg!("file.missing_in_dry_run", path = path.display()));
        }
        let attachment = (!missing)
            .then(|| input::attach(self.context, path))
            .transpose()?
            .map(|attachment| self.attach(attachment));
        Ok(Upload {
            field: field.map(str::to_owned),
            file_name: path.file_name().unwrap_or_default().to_string_lossy().into(),
            attachment,
        })
    }

    fn take_body(&mut self, operation: &Operation, arguments: &mut Arguments, given: &ArgMatches) -> Result<()> {
        let mut unfilled = None;
        for input in operation.inputs.iter().filter(|input| input.kind == Kind::File) {
            let paths = match arguments.values.shift_remove(&input.flag) {
                Some(Value::Array(paths)) => paths,
                Some(path) => vec![path],
                None => {
                    unfilled = unfilled.or(Some(input.name.as_str()));
                    continue;
                }
            };
            for path in paths {
                arguments.uploads.push(self.upload(Some(&input.name), plain_text(&path).as_ref())?);
            }
        }
        let encoding = operation.body.as_ref().map(|body| body.encoding).unwrap_or_default();
        let is_upload = unfilled.is_some()
            || encoding == Encoding::Raw
            || (encoding == Encoding::Multipart
                && operation.inputs.iter().all(|input| input.place != yuan_shared::operation::Place::Body));
        let field = unfilled.filter(|_| encoding != Encoding::Raw);
        match (given.text("file").map(Path::new), given.has("stdin")) {
            (Some(path), _) if is_upload => arguments.uploads.push(self.upload(field, path)?),
            (_, true) if is_upload => {
                let attachment = Some(self.attach(input::stdin_attachment(self.context)?));
                arguments.uploads.push(Upload {
                    field: field.map(str::to_owned),
                    file_name: "stdin".into(),
                    attachment,
                });
            }
            (Some(path), _) => arguments.body = Some(document(path, &input::read(path)?)?),
            (_, true) => {
                arguments.body = Some(document(
                    "stdin".as_ref(),
                    &input::whole("stdin".as_ref(), input::stdin_attachment(self.context)?.reader())?,
                )?)
            }
            (None, false) => {}
        }
        let Some(data) = given.text("data") else { return Ok(()) };
        if arguments.body.is_some() || (encoding == Encoding::Raw && !arguments.uploads.is_empty()) {
            return Err(line::conflict("--data", "--file"));
        }
        arguments.body = Some(match serde_json::from_str(data) {
            _ if encoding == Encoding::Raw => data.into(),
            Ok(body) => body,
            Err(cause) => {
                let error = Error::new(Subtype::InvalidValue, msg!("usage.bad_json", cause = cause));
                let was_stripped = data.trim_start().starts_with(['{', '[']) && !data.contains('"');
                return Err(error.hint(if was_stripped {
                    msg!("usage.quotes_stripped")
                } else {
                    msg!("usage.bad_json_hint")
                }));
            }
        });
        Ok(())
    }

    fn take_batch(
        &mut self,
        opened: &Opened,
        id: Option<CommandId>,
        operation: &Operation,
        arguments: &Arguments,
        given: &ArgMatches,
    ) -> Result<Option<Batch>> {
        let Some(path) = given.text("batch") else {
            let stray = BATCH.iter().find(|flag| given.has(flag.0) || given.text(flag.0).is_some());
            return stray.map_or(Ok(None), |flag| {
                Err(Error::new(Subtype::MissingArgument, msg!("usage.needs_batch", name = flag.0)))
            });
        };
        let manual = id.map(|id| opened.index.manual(id)).transpose()?;
        let reported = manual
            .and_then(|manual| manual.reply_schema)
            .and_then(|sketch| sketch.as_object().cloned())
            .unwrap_or_default();
        let reading = yuan_sheets::Reading {
            operation,
            sheet: given.text("batch-sheet"),
            encoding: given.text("batch-encoding"),
            map: &given.pairs("batch-map")?,
            ignore: &given.texts("batch-ignore").into_iter().map(str::to_owned).collect::<Vec<_>>(),
            given: &arguments.values.keys().cloned().collect::<Vec<_>>(),
            reported: &reported.keys().map(|name| name.trim_end_matches('!').to_owned()).collect::<Vec<_>>(),
        };
        let file = files::scratch(&self.context.home)?;
        let mut out = BufWriter::new(&file);
        let source = yuan_sheets::read(path.as_ref(), &reading, &mut |row| {
            serde_json::to_writer(&mut out, &row)
                .map_err(std::io::Error::from)
                .and_then(|()| out.write_all(b"\n"))
                .map_err(files::scratch_failed)
        })?;
        out.flush().map_err(files::scratch_failed)?;
        drop(out);
        let attachment = self.attach(Attachment::new(file).map_err(files::scratch_failed)?);
        Ok(Some(Batch { attachment, skip_invalid: given.has("batch-skip-invalid"), source: json!(source) }))
    }
}

/// A body in JSON or YAML. YAML reads any stray text as one string, which is never what was meant.
fn document(name: &Path, bytes: &[u8]) -> Result<Value> {
    let parsed = yuan_catalog::parse_document(&name.display().to_string(), bytes).map_err(|mut error| {
        error.subtype = if error.subtype == Subtype::TooLarge { error.subtype } else { Subtype::InvalidFile };
        error
    })?;
    if parsed.is_object() || parsed.is_array() {
        Ok(parsed)
    } else {
        Err(Error::new(Subtype::InvalidFile, msg!("file.not_a_body", path = name.display())))
    }
}
