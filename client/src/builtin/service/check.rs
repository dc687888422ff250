//! `service check`: what was made of the description, and whether the service answers.

use std::path::Path;
use std::time::Duration;

use serde::Serialize;
use serde_json::{Value, json};
use yuan_catalog::Index;
use yuan_shared::backend::{Action, AuthAction};
use yuan_shared::call::{Account, Arguments, Call};
use yuan_shared::operation::{Operation, Risk};
use yuan_shared::paging::PagingStyle;
use yuan_shared::reply::Shape;
use yuan_shared::{Error, ErrorType, Result, limits, shell};

use crate::context::Context;
use crate::output::target::{Existing, Target};
use crate::output::{self, Output};
use crate::run::Run;
use crate::services::Opened;

const PROBE_TIMEOUT: Duration = Duration::from_secs(6);
const MOST_LISTED: usize = 50;

/// What a pass over all the operations finds.
#[derive(Default)]
struct Survey {
    paging: Vec<PagingKind>,
    unpaged_lists: u64,
    /// The commands of the POSTs that look like reads.
    likely_reads: Vec<String>,
    /// The read that says most about the service, of those that need no input.
    probe: Option<Operation>,
}

/// The lists that are paged alike.
#[derive(Serialize)]
struct PagingKind {
    style: PagingStyle,
    param: Option<String>,
    size_param: Option<String>,
    commands: u64,
    example: String,
}

struct Probe {
    has_answered: bool,
    report: Value,
}

pub fn check(run: &Run, opened: &Opened, draft_path: Option<&Path>) -> Result<Output> {
    let context = run.context;
    let existing = Existing::if_confirmed(run.flags.yes);
    let draft = draft_path
        .map(|path| Target::new(path, existing))
        .transpose()?;
    run.guard_out_file()?;
    let (about, words) = (opened.index.about()?, context.words());
    let survey = survey(&opened.index)?;
    let account = run.account(opened.service.clone())?;
    let login = match output::login_status(context, account.clone(), AuthAction::Status) {
        Ok(status) => json!(status),
        Err(error) => failure(context, &error),
    };
    let skipped =
        about.skipped.iter().take(MOST_LISTED).map(
            |it| json!({"method": it.method, "path": it.path, "reason": words.say(&it.reason)}),
        );
    let probe = probe(context, account, survey.probe)?;
    let mut report = json!({
        "name": opened.service.name,
        "base_url": opened.service.base_url,
        "operations": about.operations,
        "commands": about.commands,
        "skipped": skipped.collect::<Vec<_>>(),
        "warnings": about.warnings.iter().map(|warning| words.say(warning)).collect::<Vec<_>>(),
        "paging": survey.paging,
        "unpaged_lists": survey.unpaged_lists,
        "login": login,
        "reachable": probe.has_answered,
        "probe": probe.report,
    });
    if !survey.likely_reads.is_empty() {
        let marks = survey
            .likely_reads
            .iter()
            .flat_map(|command| ["--read", command]);
        let words = ["service", "update", &opened.service.name]
            .into_iter()
            .chain(marks)
            .chain(["--yes"]);
        report["likely_reads"] =
            json!({"commands": survey.likely_reads, "mark": shell::yuan(words)});
    }
    if let Some(mut draft) = draft {
        draft.append(yuan_catalog::draft_overlay(&opened.index)?.as_bytes())?;
        report["draft_overlay"] = draft.keep()?.path.to_string_lossy().into();
    }
    Output::record(report)
}

fn survey(index: &Index) -> Result<Survey> {
    let rank = |operation: &Operation| {
        (
            operation.access.needs_login,
            operation.paging.is_some(),
            !operation.path.contains("admin"),
        )
    };
    let mut survey = Survey::default();
    for listing in index.listings()? {
        let operation = index.operation(listing.id)?;
        survey.count(&operation);
        if operation.looks_like_read {
            survey.likely_reads.push(operation.command.join(" "));
        }
        let best = survey.probe.as_ref();
        if can_probe(&operation) && best.is_none_or(|best| rank(&operation) > rank(best)) {
            survey.probe = Some(operation);
        }
    }
    Ok(survey)
}

impl Survey {
    fn count(&mut self, operation: &Operation) {
        let Some(paging) = &operation.paging else {
            if operation.reply.shape == Shape::List && operation.risk == Risk::Read {
                self.unpaged_lists += 1;
            }
            return;
        };
        let is_alike = |kind: &&mut PagingKind| {
            (kind.style, &kind.param, &kind.size_param)
                == (paging.style, &paging.param, &paging.size_param)
        };
        match self.paging.iter_mut().find(is_alike) {
            Some(kind) => kind.commands += 1,
            None => self.paging.push(PagingKind {
                style: paging.style,
                param: paging.param.clone(),
                size_param: paging.size_param.clone(),
                commands: 1,
                example: operation.command.join(" "),
            }),
        }
    }
}

fn can_probe(operation: &Operation) -> bool {
    operation.risk == Risk::Read
        && operation.method == "GET"
        && operation.reply.stream.is_none()
        && operation.reply.shape != Shape::File
        && operation.inputs.iter().all(|input| !input.required)
}

fn failure(context: &Context, error: &Error) -> Value {
    json!({
        "type": error.subtype.error_type(),
        "subtype": error.subtype,
        "message": context.words().say(&error.message),
    })
}

/// Makes one read.
fn probe(context: &Context, account: Account, read: Option<Operation>) -> Result<Probe> {
    let mut operation = read.unwrap_or_else(|| Operation {
        method: "GET".into(),
        path: "/".into(),
        risk: Risk::Read,
        ..Operation::default()
    });
    // Only the service can say whether it is there, so nothing is refused beforehand.
    operation.access.scopes.clear();
    let mut report = json!({"request": format!("GET {}", operation.path)});
    let call = Call::new(account, operation, Arguments::default());
    let mut request = context.request(Action::Call(call.into()))?;
    request.caller.timeout.get_or_insert(PROBE_TIMEOUT);
    let has_answered = match output::gather(context, request, limits::REPLY_BYTES) {
        Ok((_, meta)) => {
            let list = meta.list.map(|list| {
                json!({"page_size": list.page_size, "total": list.total, "has_more": list.has_more})
            });
            report["list"] = list.into();
            true
        }
        Err(error) => {
            report["error"] = failure(context, &error);
            !matches!(
                error.subtype.error_type(),
                ErrorType::Network | ErrorType::Config
            )
        }
    };
    Ok(Probe {
        has_answered,
        report,
    })
}
