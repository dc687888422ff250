//! From parsed flags to the call that the engine runs.

use clap::ArgMatches;
use serde_json::Value;
use yuan_catalog::CommandId;
use yuan_shared::backend::{Action, Request};
use yuan_shared::call::{Arguments, Call, Intent, Options, Pages};
use yuan_shared::operation::Operation;
use yuan_shared::paging::PagingStyle;
use yuan_shared::reply::Shape;
use yuan_shared::secret::{mask_fields, names_a_secret};
use yuan_shared::{Error, Result, Subtype, limits, msg};

use super::PAGE_LIMIT;
use super::files::Files;
use crate::context::Context;
use crate::flags::Given;
use crate::line;
use crate::services::{self, Opened};

const LONGEST_KEY: usize = 255;

pub fn request(
    context: &Context,
    opened: &Opened,
    id: Option<CommandId>,
    mut operation: Operation,
    mut arguments: Arguments,
    given: &ArgMatches,
) -> Result<Request> {
    for (one, other) in [
        ("async", "out"),
        ("batch", "idempotency-key"),
        ("page", "page-cursor"),
        ("data", "stdin"),
        ("file", "stdin"),
    ] {
        if [one, other]
            .iter()
            .all(|name| given.has(name) || given.text(name).is_some())
        {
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
    let mut files = Files {
        context,
        rehearsal: matches!(intent, Intent::Diff | Intent::DryRun),
        attachments: Vec::new(),
    };
    files.take_body(&operation, &mut arguments, given)?;
    arguments.body.iter().try_for_each(limits::check_nesting)?;
    let named = arguments
        .params
        .iter()
        .chain(&arguments.fields)
        .chain(&arguments.headers);
    if named.into_iter().any(|(name, _)| names_a_secret(name))
        || (given.text("data").is_some() && arguments.body.as_ref().is_some_and(holds_secret))
    {
        context.holds_secret.set(true);
    }
    let key = given.text("idempotency-key");
    if key.is_some_and(|key| key.trim().is_empty() || key.len() > LONGEST_KEY) {
        return Err(Error::new(
            Subtype::InvalidValue,
            msg!("usage.bad_key", longest = LONGEST_KEY),
        ));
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
    let request = context.request(Action::Call(
        Call {
            account,
            operation,
            arguments,
            options,
        }
        .into(),
    ))?;
    Ok(Request {
        attachments: files.attachments,
        ..request
    })
}

fn holds_secret(body: &Value) -> bool {
    let mut masked = body.clone();
    mask_fields(&mut masked, &names_a_secret);
    masked != *body
}

fn pages(
    given: &ArgMatches,
    has_file: bool,
    operation: &mut Operation,
    arguments: &mut Arguments,
) -> Result<Pages> {
    let (mut page, mut size, limit) = (
        given.number("page", 1)?,
        given.number("page-size", 1)?,
        given.number("page-limit", 0)?,
    );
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
        let sets_offset = arguments
            .params
            .iter()
            .any(|(name, value)| Some(name) == paging.param.as_ref() && value != "0");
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
        limit: limit
            .or((!exports_all).then_some(PAGE_LIMIT))
            .filter(|limit| *limit > 0),
        limit_is_default: limit.is_none(),
        allow_partial: given.has("allow-partial"),
    })
}
