//! From typed flags to the call that the engine runs.

use yuan_catalog::CommandId;
use yuan_shared::backend::Action;
use yuan_shared::call::{Arguments, Call, Intent, Options, Pages};
use yuan_shared::operation::{Operation, Risk};
use yuan_shared::paging::PagingStyle;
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

/// What is called.
pub struct Target<'a> {
    pub opened: &'a Opened,
    /// `None` for `yuan api`.
    pub id: Option<CommandId>,
    pub operation: Operation,
}

pub fn send(
    run: &Run,
    target: Target,
    mut arguments: Arguments,
    flags: &CallFlags,
) -> Result<Output> {
    let Target {
        opened,
        id,
        mut operation,
    } = target;
    check(run, flags)?;
    if operation.risk == Risk::Read {
        run.guard_out_file()?;
    }
    arguments.params.extend(tuples(&flags.param));
    arguments.fields = tuples(&flags.body.field);
    let mut files = Files::new(run.context, flags.preview.is_dry_run());
    files.take_body(&operation, &mut arguments, &flags.body)?;
    if let Some(body) = &arguments.body {
        limits::check_nesting(body)?;
    }
    let has_file = run.options.out.is_some();
    let mut options = Options {
        intent: intent(run, flags),
        pages: pages(&flags.paging, has_file, &mut operation, &mut arguments),
        idempotency_key: flags.writing.idempotency_key.clone(),
        repeat: flags.writing.repeat,
        scopes: None,
        strip_unsafe: flags.strip_unsafe,
        live: run.options.is_live(),
        download: has_file || (flags.r#async && operation.reply.shape == Shape::File),
        detach: flags.r#async,
        batch: None,
    };
    if !flags.scope.is_empty() {
        options.scopes = Some(items(&flags.scope));
    }
    if let Some(path) = &flags.batch {
        let manual = id.map(|id| opened.index.manual(id)).transpose()?;
        let batch = files.take_batch(path, &flags.reading, &operation, manual, &arguments)?;
        options.batch = Some(batch);
    }
    let call = Call {
        account: run.account(opened.service.clone())?,
        operation,
        arguments,
        options,
    };
    let mut request = run.context.request(Action::Call(call.into()))?;
    request.attachments = files.attachments;
    output::receive(run.context, run.options, request)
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
        (body.stdin && body.data.is_some(), "--data", "--stdin"),
        (body.stdin && body.file.is_some(), "--file", "--stdin"),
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

fn pages(
    flags: &PagingFlags,
    has_file: bool,
    operation: &mut Operation,
    arguments: &mut Arguments,
) -> Pages {
    let (mut page, mut size) = (flags.page, flags.page_size);
    // The service's own paging parameters, passed as they are, must not be overwritten or misreported.
    if let Some(paging) = &mut operation.paging {
        let params = &mut arguments.params;
        if size.is_none() {
            size = take_count(params, paging.size_param.as_deref());
        }
        if page.is_none() && paging.style == PagingStyle::Page {
            let own = take_count(params, paging.param.as_deref());
            page = own.map(|own| own + u64::from(paging.zero_based));
        }
        let sets_offset = params
            .iter()
            .any(|(name, value)| Some(name) == paging.param.as_ref() && value != "0");
        if paging.style == PagingStyle::Offset && sets_offset {
            (paging.style, paging.param) = (PagingStyle::Link, None);
        }
    }
    let exports_all = has_file && page.is_none() && flags.page_limit.is_none();
    let may_be_list = !matches!(operation.reply.shape, Shape::Record | Shape::File);
    Pages {
        page,
        size,
        cursor: flags.page_cursor.clone(),
        all: flags.page_all || flags.page_limit.is_some() || (exports_all && may_be_list),
        limit: match flags.page_limit {
            Some(0) => None,
            None if exports_all => None,
            limit => Some(limit.unwrap_or(PAGE_LIMIT)),
        },
        limit_is_default: flags.page_limit.is_none(),
        allow_partial: flags.allow_partial,
    }
}

/// Takes the parameter `name` out of `params`, if it is a count from 1.
fn take_count(params: &mut Vec<(String, String)>, name: Option<&str>) -> Option<u64> {
    let (place, count) = params
        .iter()
        .enumerate()
        .find_map(|(place, (own, value))| match value.parse::<u32>() {
            Ok(count @ 1..) if Some(own.as_str()) == name => Some((place, count)),
            _ => None,
        })?;
    params.remove(place);
    Some(count.into())
}
