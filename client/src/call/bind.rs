//! From typed flags to the call that the engine runs.

use std::rc::Rc;

use yuan_catalog::CommandId;
use yuan_shared::backend::Action;
use yuan_shared::call::{Arguments, Call, Intent, Options, Pages};
use yuan_shared::operation::{Encoding, Operation, Risk};
use yuan_shared::reply::Shape;
use yuan_shared::{Error, Result, Subtype, limits, msg};

use super::files::Files;
use crate::invocation::flags::{CallFlags, PAGE_LIMIT, PagingFlags};
use crate::invocation::values::{items, tuples};
use crate::output::{self, Output};
use crate::run::Run;
use crate::services::Opened;
use crate::usage;

const LONGEST_KEY: usize = 255;

/// What is called, with the values that are not in yuan's own flags.
pub struct Target {
    pub opened: Rc<Opened>,
    /// `None` for `yuan api`.
    pub id: Option<CommandId>,
    pub operation: Operation,
    pub arguments: Arguments,
}

impl Target {
    pub fn has_raw_body(&self) -> bool {
        let body = self.operation.body.as_ref();
        body.is_some_and(|body| body.encoding == Encoding::Raw)
    }
}

/// Runs one command.
pub fn send(run: &Run, target: Target, flags: &CallFlags) -> Result<Output> {
    let mut files = Files::new(run.context);
    files.uploads_may_be_missing = intent(run, flags) == Intent::DryRun;
    let call = bind(run, target, flags, &mut files)?;
    let mut request = run.context.request(Action::Call(call.into()))?;
    request.attachments = files.attachments;
    output::receive(run.context, run.options, request)
}

/// The call that a command or a plan's line stands for. Its attachments are added to `files`.
pub fn bind(run: &Run, target: Target, flags: &CallFlags, files: &mut Files) -> Result<Call> {
    let Target {
        opened,
        id,
        operation,
        mut arguments,
    } = target;
    check(run, flags)?;
    if operation.risk == Risk::Read {
        run.guard_out_file()?;
    }
    arguments.params.extend(tuples(&flags.param));
    arguments.fields = tuples(&flags.body.field);
    files.take_body(&operation, &mut arguments, &flags.body)?;
    if let Some(body) = &arguments.body {
        limits::check_nesting(body)?;
    }
    let has_file = run.options.out.is_some();
    let mut options = Options {
        intent: intent(run, flags),
        pages: pages(&flags.paging, has_file && !flags.raw, &operation),
        idempotency_key: flags.writing.idempotency_key.clone(),
        repeat: flags.writing.repeat,
        scopes: None,
        strip_unsafe: flags.strip_unsafe,
        live: run.options.is_live(),
        download: has_file || (flags.r#async && operation.reply.shape == Shape::File),
        detach: flags.r#async,
        batch: None,
        raw: flags.raw,
    };
    if options.raw && options.pages.is_given() {
        return Err(usage::conflict("--raw", "--page-…, --limit"));
    }
    if options.pages.names_some_rows()
        && operation.reply.shape == Shape::Record
        && operation
            .paging
            .as_ref()
            .is_none_or(|paging| paging.param.is_none())
    {
        return Err(Error::new(Subtype::InvalidValue, msg!("usage.not_a_list")));
    }
    if !flags.scope.is_empty() {
        options.scopes = Some(items(&flags.scope));
    }
    if let Some(path) = &flags.batch {
        let manual = id.map(|id| opened.index.manual(id)).transpose()?;
        let batch = files.take_batch(path, &flags.reading, &operation, manual, &arguments)?;
        options.batch = Some(batch);
    }
    Ok(Call {
        account: run.account(opened.service.clone())?,
        operation,
        arguments,
        options,
    })
}

/// Refuses flags that cannot all be obeyed.
fn check(run: &Run, flags: &CallFlags) -> Result<()> {
    let CallFlags {
        paging,
        writing,
        body,
        reading,
        ..
    } = flags;
    let key = writing.idempotency_key.as_ref();
    let conflicts = [
        (flags.r#async && run.flags.out.is_some(), "--async", "--out"),
        (
            flags.batch.is_some() && key.is_some(),
            "--batch",
            "--idempotency-key",
        ),
        (
            paging.page.is_some() && paging.page_cursor.is_some(),
            "--page",
            "--page-cursor",
        ),
        (
            paging.limit.is_some() && paging.page.is_some(),
            "--limit",
            "--page",
        ),
        (
            paging.limit.is_some() && paging.page_limit.is_some(),
            "--limit",
            "--page-limit",
        ),
        (flags.raw && flags.batch.is_some(), "--raw", "--batch"),
        (flags.raw && flags.streaming.stream, "--raw", "--stream"),
        (body.stdin && body.data.is_some(), "--data", "--stdin"),
        (body.stdin && body.file.is_some(), "--file", "--stdin"),
        (body.stdin && flags.batch_is_stdin(), "--batch -", "--stdin"),
        (
            reading.batch_skip_done && writing.repeat,
            "--batch-skip-done",
            "--repeat",
        ),
    ];
    if let Some((_, one, other)) = conflicts.into_iter().find(|(both, ..)| *both) {
        return Err(usage::conflict(one, other));
    }
    if key.is_some_and(|key| key.trim().is_empty() || key.len() > LONGEST_KEY) {
        let message = msg!("usage.bad_key", longest = LONGEST_KEY);
        return Err(Error::new(Subtype::InvalidValue, message));
    }
    let of_batch = [
        (reading.batch_sheet.is_some(), "batch-sheet"),
        (reading.batch_encoding.is_some(), "batch-encoding"),
        (!reading.batch_map.is_empty(), "batch-map"),
        (!reading.batch_ignore.is_empty(), "batch-ignore"),
        (reading.batch_skip_invalid, "batch-skip-invalid"),
        (reading.batch_skip_done, "batch-skip-done"),
    ];
    match of_batch.into_iter().find(|(is_given, _)| *is_given) {
        Some((_, name)) if flags.batch.is_none() => Err(Error::new(
            Subtype::MissingArgument,
            msg!("usage.needs_batch", name = name),
        )),
        _ => Ok(()),
    }
}

fn intent(run: &Run, flags: &CallFlags) -> Intent {
    if flags.preview.diff {
        Intent::Diff
    } else if flags.preview.dry_run {
        Intent::DryRun
    } else if run.flags.yes {
        Intent::Confirmed
    } else {
        Intent::Unconfirmed
    }
}

fn pages(flags: &PagingFlags, has_file: bool, operation: &Operation) -> Pages {
    let is_list = !matches!(operation.reply.shape, Shape::Record | Shape::File);
    // A write is paged only when a paging flag says so.
    let exports_all = has_file
        && is_list
        && operation.risk == Risk::Read
        && flags.page.or(flags.page_limit).or(flags.limit).is_none();
    Pages {
        page: flags.page,
        size: flags.page_size,
        cursor: flags.page_cursor.clone(),
        all: flags.page_all || flags.page_limit.is_some() || exports_all,
        limit: match flags.page_limit {
            Some(0) => None,
            None if exports_all => None,
            limit => Some(limit.unwrap_or(PAGE_LIMIT)),
        },
        limit_is_default: flags.page_limit.is_none(),
        allow_partial: flags.allow_partial,
        first: flags.limit,
    }
}
