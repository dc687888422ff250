//! A call's body, uploads and batch rows. Every file that a call needs is opened here.

use std::io::{BufWriter, Write};
use std::path::Path;

use serde_json::{Value, json};
use yuan_catalog::Manual;
use yuan_shared::attachment::Attachment;
use yuan_shared::call::{Arguments, Batch, Upload};
use yuan_shared::field_path::plain_text;
use yuan_shared::operation::{Encoding, Kind, Operation, Place};
use yuan_shared::{Error, Result, Subtype, files, json_text, limits, msg};

use crate::context::Context;
use crate::invocation::flags::{BatchFlags, BodyFlags, STDIN};
use crate::invocation::values::tuples;
use crate::{input, usage};

pub struct Files<'a> {
    context: &'a Context,
    /// True of a plain dry run. Any other preview saves a plan, which keeps its uploads.
    pub uploads_may_be_missing: bool,
    pub attachments: Vec<Attachment>,
}

impl<'a> Files<'a> {
    pub fn new(context: &'a Context) -> Self {
        Self {
            context,
            uploads_may_be_missing: false,
            attachments: Vec::new(),
        }
    }

    fn attach(&mut self, attachment: Attachment) -> usize {
        self.attachments.push(attachment);
        self.attachments.len() - 1
    }

    fn upload(&mut self, field: Option<&str>, path: &Path) -> Result<Upload> {
        let attachment = if self.uploads_may_be_missing && !path.exists() {
            self.context
                .notice(msg!("file.missing_in_dry_run", path = path.display()));
            None
        } else {
            Some(self.attach(input::attach(self.context, path)?))
        };
        let file_name = path.file_name().unwrap_or_default();
        Ok(Upload {
            field: field.map(str::to_owned),
            file_name: file_name.to_string_lossy().into(),
            attachment,
        })
    }

    /// Turns the values of file inputs into uploads. Returns the first such input that has none.
    fn take_uploads<'o>(
        &mut self,
        operation: &'o Operation,
        arguments: &mut Arguments,
    ) -> Result<Option<&'o str>> {
        let mut unfilled = None;
        for input in &operation.inputs {
            if input.kind != Kind::File {
                continue;
            }
            let paths = match arguments.values.shift_remove(&input.flag) {
                Some(Value::Array(paths)) => paths,
                Some(path) => vec![path],
                None => {
                    unfilled = unfilled.or(Some(input.name.as_str()));
                    continue;
                }
            };
            for path in paths {
                let upload = self.upload(Some(&input.name), plain_text(&path).as_ref())?;
                arguments.uploads.push(upload);
            }
        }
        Ok(unfilled)
    }

    pub fn take_body(
        &mut self,
        operation: &Operation,
        arguments: &mut Arguments,
        flags: &BodyFlags,
    ) -> Result<()> {
        let unfilled = self.take_uploads(operation, arguments)?;
        let encoding = operation.body.as_ref().map(|body| body.encoding);
        let is_raw = encoding == Some(Encoding::Raw);
        let has_fields = operation.inputs.iter().any(|it| it.place == Place::Body);
        let is_upload =
            unfilled.is_some() || is_raw || (encoding == Some(Encoding::Multipart) && !has_fields);
        let field = if is_raw { None } else { unfilled };
        match &flags.file {
            Some(path) if is_upload => arguments.uploads.push(self.upload(field, path)?),
            Some(path) => arguments.body = Some(document(path, &input::read(path)?)?),
            None if flags.stdin && is_upload => {
                let attachment = self.attach(input::stdin_attachment(self.context)?);
                arguments.uploads.push(Upload {
                    field: field.map(str::to_owned),
                    file_name: "stdin".into(),
                    attachment: Some(attachment),
                });
            }
            None if flags.stdin => {
                let bytes = input::all_of_stdin(self.context)?;
                arguments.body = Some(document("stdin".as_ref(), &bytes)?);
            }
            None => {}
        }
        let Some(data) = &flags.data else {
            return Ok(());
        };
        if arguments.body.is_some() || (is_raw && !arguments.uploads.is_empty()) {
            return Err(usage::conflict("--data", "--file"));
        }
        arguments.body = Some(if is_raw {
            data.as_str().into()
        } else {
            parse_data(data)?
        });
        Ok(())
    }

    pub fn take_batch(
        &mut self,
        path: &Path,
        flags: &BatchFlags,
        operation: &Operation,
        manual: Option<Manual>,
        arguments: &Arguments,
    ) -> Result<Batch> {
        let is_stdin = path == STDIN;
        let reply = manual.and_then(|manual| manual.reply_schema);
        let reply_fields = reply.iter().filter_map(Value::as_object).flatten();
        let reported: Vec<_> = reply_fields
            .map(|(name, _)| name.trim_end_matches('!').to_owned())
            .collect();
        let reading = yuan_sheets::Reading {
            operation,
            sheet: flags.batch_sheet.as_deref(),
            encoding: flags.batch_encoding.as_deref(),
            map: &tuples(&flags.batch_map),
            ignore: &flags.batch_ignore,
            given: &arguments.values.keys().cloned().collect::<Vec<_>>(),
            reported: &reported,
        };
        let file = files::scratch(&self.context.home)?;
        let mut out = BufWriter::new(&file);
        let each = &mut |row| json_text::write_line(&mut out, &row);
        let source = if is_stdin {
            let rows = input::stdin_attachment(self.context)?;
            yuan_sheets::read_piped(rows.reader(), &reading, each)?
        } else {
            yuan_sheets::read(path, &reading, each)?
        };
        out.flush().map_err(files::scratch_failed)?;
        drop(out);
        Ok(Batch {
            attachment: self.attach(Attachment::new(file).map_err(files::scratch_failed)?),
            skip_invalid: flags.batch_skip_invalid,
            skip_done: flags.batch_skip_done,
            path: if is_stdin {
                STDIN.into()
            } else {
                source.path.to_string_lossy().into()
            },
            source: json!(source),
        })
    }
}

fn parse_data(data: &str) -> Result<Value> {
    serde_json::from_str(data).map_err(|cause| {
        if limits::is_too_deep(&cause) {
            return limits::input_too_deep();
        }
        let error = Error::new(Subtype::InvalidValue, msg!("usage.bad_json", cause = cause));
        if data.trim_start().starts_with(['{', '[']) && !data.contains('"') {
            error.hint(msg!("usage.quotes_stripped"))
        } else {
            error.hint(msg!("usage.bad_json_hint"))
        }
    })
}

/// A body in JSON or YAML. YAML reads any stray text as one string, which is never what was meant.
fn document(name: &Path, bytes: &[u8]) -> Result<Value> {
    match yuan_catalog::parse_body(&name.display().to_string(), bytes) {
        Ok(body) if body.is_object() || body.is_array() => Ok(body),
        Ok(_) => Err(Error::new(
            Subtype::InvalidFile,
            msg!("file.not_a_body", path = name.display()),
        )),
        Err(mut error) => {
            if error.subtype != Subtype::TooLarge {
                error.subtype = Subtype::InvalidFile;
            }
            Err(error)
        }
    }
}
