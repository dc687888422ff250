//! A call's body, uploads and batch rows. Every file that a call needs is opened here.

use std::io::{BufWriter, Write};
use std::path::Path;

use clap::ArgMatches;
use serde_json::{Value, json};
use yuan_catalog::CommandId;
use yuan_shared::attachment::Attachment;
use yuan_shared::call::{Arguments, Batch, Upload};
use yuan_shared::field_path::plain_text;
use yuan_shared::operation::{Encoding, Kind, Operation, Place};
use yuan_shared::{Error, Result, Subtype, files, json_text, limits, msg};

use crate::context::Context;
use crate::flags::{BATCH, Given};
use crate::services::Opened;
use crate::{input, line};

pub struct Files<'a> {
    pub context: &'a Context,
    /// A dry run needs no upload to exist.
    pub rehearsal: bool,
    pub attachments: Vec<Attachment>,
}

impl Files<'_> {
    fn attach(&mut self, attachment: Attachment) -> usize {
        self.attachments.push(attachment);
        self.attachments.len() - 1
    }

    fn upload(&mut self, field: Option<&str>, path: &Path) -> Result<Upload> {
        let missing = self.rehearsal && !path.exists();
        if missing {
            self.context
                .notice(msg!("file.missing_in_dry_run", path = path.display()));
        }
        let attachment = (!missing)
            .then(|| input::attach(self.context, path))
            .transpose()?
            .map(|attachment| self.attach(attachment));
        Ok(Upload {
            field: field.map(str::to_owned),
            file_name: path
                .file_name()
                .unwrap_or_default()
                .to_string_lossy()
                .into(),
            attachment,
        })
    }

    pub fn take_body(
        &mut self,
        operation: &Operation,
        arguments: &mut Arguments,
        given: &ArgMatches,
    ) -> Result<()> {
        let mut unfilled = None;
        for input in operation
            .inputs
            .iter()
            .filter(|input| input.kind == Kind::File)
        {
            let paths = match arguments.values.shift_remove(&input.flag) {
                Some(Value::Array(paths)) => paths,
                Some(path) => vec![path],
                None => {
                    unfilled = unfilled.or(Some(input.name.as_str()));
                    continue;
                }
            };
            for path in paths {
                arguments
                    .uploads
                    .push(self.upload(Some(&input.name), plain_text(&path).as_ref())?);
            }
        }
        let encoding = operation
            .body
            .as_ref()
            .map(|body| body.encoding)
            .unwrap_or_default();
        let is_upload = unfilled.is_some()
            || encoding == Encoding::Raw
            || (encoding == Encoding::Multipart
                && operation
                    .inputs
                    .iter()
                    .all(|input| input.place != Place::Body));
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
                    &input::all_of_stdin(self.context)?,
                )?)
            }
            (None, false) => {}
        }
        let Some(data) = given.text("data") else {
            return Ok(());
        };
        if arguments.body.is_some() || (encoding == Encoding::Raw && !arguments.uploads.is_empty())
        {
            return Err(line::conflict("--data", "--file"));
        }
        arguments.body = Some(match serde_json::from_str(data) {
            _ if encoding == Encoding::Raw => data.into(),
            Ok(body) => body,
            Err(cause) if limits::is_too_deep(&cause) => return Err(limits::input_too_deep()),
            Err(cause) => {
                let error =
                    Error::new(Subtype::InvalidValue, msg!("usage.bad_json", cause = cause));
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

    pub fn take_batch(
        &mut self,
        opened: &Opened,
        id: Option<CommandId>,
        operation: &Operation,
        arguments: &Arguments,
        given: &ArgMatches,
    ) -> Result<Option<Batch>> {
        let Some(path) = given.text("batch") else {
            let stray = BATCH
                .iter()
                .find(|flag| given.has(flag.0) || given.text(flag.0).is_some());
            return stray.map_or(Ok(None), |flag| {
                Err(Error::new(
                    Subtype::MissingArgument,
                    msg!("usage.needs_batch", name = flag.0),
                ))
            });
        };
        let manual = id.map(|id| opened.index.manual(id)).transpose()?;
        let reported = manual
            .and_then(|manual| manual.reply_schema)
            .and_then(|sketch| sketch.as_object().cloned())
            .unwrap_or_default();
        // A heading may hold an `=` of its own, and a flag never does.
        let map = given.pairs("batch-map")?.into_iter().map(|(column, flag)| {
            match flag.rsplit_once('=') {
                Some((rest, flag)) => (format!("{column}={rest}"), flag.to_owned()),
                None => (column, flag),
            }
        });
        let reading = yuan_sheets::Reading {
            operation,
            sheet: given.text("batch-sheet"),
            encoding: given.text("batch-encoding"),
            map: &map.collect::<Vec<_>>(),
            ignore: &given
                .texts("batch-ignore")
                .into_iter()
                .map(str::to_owned)
                .collect::<Vec<_>>(),
            given: &arguments.values.keys().cloned().collect::<Vec<_>>(),
            reported: &reported
                .keys()
                .map(|name| name.trim_end_matches('!').to_owned())
                .collect::<Vec<_>>(),
        };
        let file = files::scratch(&self.context.home)?;
        let mut out = BufWriter::new(&file);
        let source = yuan_sheets::read(path.as_ref(), &reading, &mut |row| {
            json_text::write_line(&mut out, &row)
        })?;
        out.flush().map_err(files::scratch_failed)?;
        drop(out);
        let attachment = self.attach(Attachment::new(file).map_err(files::scratch_failed)?);
        Ok(Some(Batch {
            attachment,
            skip_invalid: given.has("batch-skip-invalid"),
            source: json!(source),
        }))
    }
}

/// A body in JSON or YAML. YAML reads any stray text as one string, which is never what was meant.
fn document(name: &Path, bytes: &[u8]) -> Result<Value> {
    let parsed =
        yuan_catalog::parse_body(&name.display().to_string(), bytes).map_err(|mut error| {
            error.subtype = if error.subtype == Subtype::TooLarge {
                error.subtype
            } else {
                Subtype::InvalidFile
            };
            error
        })?;
    if parsed.is_object() || parsed.is_array() {
        Ok(parsed)
    } else {
        Err(Error::new(
            Subtype::InvalidFile,
            msg!("file.not_a_body", path = name.display()),
        ))
    }
}
