//! `service check`: what was made of the description, and whether the service answers.

use std::io::Write;
use std::time::Duration;

use clap::ArgMatches;
use indexmap::IndexMap;
use serde_json::{Value, json};
use yuan_shared::backend::{Action, AuthAction};
use yuan_shared::call::{Account, Arguments, Call};
use yuan_shared::operation::{Operation, Risk};
use yuan_shared::reply::Shape;
use yuan_shared::{Error, ErrorType, Result, files, limits};

use crate::context::Context;
use crate::flags::Given;
use crate::output::target::Target;
use crate::output::{self, Outcome};
use crate::services::{self, Opened};

const PATIENCE: Duration = Duration::from_secs(6);
const MOST_LISTED: usize = 50;

pub fn check(context: &Context, opened: &Opened, given: &ArgMatches) -> Result<Outcome> {
    let (about, words) = (opened.index.about()?, context.words());
    let (mut paging, mut unpaged, mut probe) =
        (IndexMap::<String, Value>::new(), 0, None::<Operation>);
    for listing in opened.index.listings()? {
        let operation = opened.index.operation(listing.id)?;
        match &operation.paging {
            Some(found) => {
                let kind = json!({"style": found.style, "param": found.param, "size_param": found.size_param, "commands": 0, "example": operation.command.join(" ")});
                let kind = paging
                    .entry(format!(
                        "{:?}",
                        (found.style, &found.param, &found.size_param)
                    ))
                    .or_insert(kind);
                kind["commands"] = (kind["commands"].as_u64().unwrap_or(0) + 1).into();
            }
            None => {
                unpaged +=
                    u64::from(operation.reply.shape == Shape::List && operation.risk == Risk::Read)
            }
        }
        let rank = |operation: &Operation| {
            (
                operation.access.needs_login,
                operation.paging.is_some(),
                !operation.path.contains("admin"),
            )
        };
        let is_plain = operation.risk == Risk::Read
            && operation.method == "GET"
            && operation.reply.stream.is_none()
            && operation.reply.shape != Shape::File;
        if is_plain
            && operation.inputs.iter().all(|input| !input.required)
            && probe
                .as_ref()
                .is_none_or(|best| rank(&operation) > rank(best))
        {
            probe = Some(operation);
        }
    }
    let account = services::account(context, opened.service.clone(), given.text("as"))?;
    let login = output::gather_value(
        context,
        Action::Auth(account.clone().into(), AuthAction::Status),
    );
    let skipped =
        about.skipped.iter().take(MOST_LISTED).map(
            |it| json!({"method": it.method, "path": it.path, "reason": words.say(&it.reason)}),
        );
    let mut report = json!({
        "name": opened.service.name,
        "base_url": opened.service.base_url,
        "operations": about.operations,
        "commands": about.commands,
        "skipped": skipped.collect::<Vec<_>>(),
        "warnings": about.warnings.iter().map(|warning| words.say(warning)).collect::<Vec<_>>(),
        "paging": paging.values().collect::<Vec<_>>(),
        "unpaged_lists": unpaged,
        "login": login.map_or_else(|error| failure(context, &error), |(status, _)| status),
    });
    (report["reachable"], report["probe"]) = reach(context, account, probe)?;
    if let Some(path) = given.text("draft-overlay") {
        let mut target = Target::new(path.as_ref(), given.has("yes"))?;
        target
            .file
            .write_all(yuan_catalog::draft_overlay(&opened.index)?.as_bytes())
            .map_err(|cause| files::unwritable(path.as_ref(), cause))?;
        report["draft_overlay"] = target.keep()?.0.to_string_lossy().into();
    }
    Outcome::record(report)
}

fn failure(context: &Context, error: &Error) -> Value {
    json!({"type": error.subtype.error_type(), "subtype": error.subtype, "message": context.words().say(&error.message)})
}

/// Makes one read. Returns whether the service answered, and what it said.
pub fn reach(
    context: &Context,
    account: Account,
    read: Option<Operation>,
) -> Result<(Value, Value)> {
    let mut operation = read.unwrap_or_else(|| Operation {
        method: "GET".into(),
        path: "/".into(),
        risk: Risk::Read,
        ..Operation::default()
    });
    // Only the service can say whether it is there, so nothing is refused beforehand.
    operation.access.scopes.clear();
    let mut probe = json!({"request": format!("GET {}", operation.path)});
    let mut request = context.request(Action::Call(
        Call::new(account, operation, Arguments::default()).into(),
    ))?;
    request.caller.timeout = request.caller.timeout.or(Some(PATIENCE));
    let answered = match output::gather(context, request, limits::REPLY_BYTES) {
        Ok((_, meta)) => {
            probe["list"] = json!(
                meta.list
                    .map(|list| json!({"page_size": list.page_size, "total": list.total, "has_more": list.has_more}))
            );
            true
        }
        Err(error) => {
            probe["error"] = failure(context, &error);
            !matches!(
                error.subtype.error_type(),
                ErrorType::Network | ErrorType::Config
            )
        }
    };
    Ok((answered.into(), probe))
}
