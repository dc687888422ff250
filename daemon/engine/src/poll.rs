//! Seeing unfinished work through: an operation that the description says to poll, or in a job a 202.

use std::time::Duration;

use serde_json::Value;
use yuan_shared::call::{Arguments, Pages};
use yuan_shared::event::Meta;
use yuan_shared::field_path::plain_text;
use yuan_shared::operation::Operation;
use yuan_shared::operation::Poll;
use yuan_shared::{Error, Result, Subtype, msg};

use crate::auth::session::Session;
use crate::net::throttle;
use crate::read::collect::{collect, collect_operation};
use crate::reply::answer::Answer;
use crate::request::prepared::Prepared;
use crate::run::Run;
use crate::send::attempts::Sending;
use crate::send::read::send_read;
use crate::sink::Outcome;

const FIRST_WAIT: Duration = Duration::from_millis(250);
const LONGEST_WAIT: Duration = Duration::from_secs(30);
const UNFINISHED: [&str; 11] = [
    "accepted",
    "created",
    "inprogress",
    "notstarted",
    "pending",
    "processing",
    "queued",
    "running",
    "scheduled",
    "started",
    "waiting",
];
const FAILED: [&str; 7] = [
    "aborted",
    "canceled",
    "cancelled",
    "error",
    "errored",
    "failed",
    "failure",
];

/// Work that goes on at the service after its reply.
pub enum Work<'a> {
    Declared(&'a Poll),
    /// A 202 named this address.
    Accepted(&'a str),
}

impl<'a> Work<'a> {
    /// A command in the foreground only reports a 202's address.
    pub fn after(run: &Run, operation: &'a Operation, meta: &'a Meta) -> Option<Self> {
        match (&operation.poll, &meta.status_url) {
            (Some(poll), _) => Some(Self::Declared(poll)),
            (None, Some(address)) if run.job.is_some() => Some(Self::Accepted(address)),
            _ => None,
        }
    }

    /// The work's last status. `first` is the reply that began it.
    pub async fn wait(&self, run: &Run, session: &Session, first: Value) -> Result<Value> {
        match self {
            Self::Declared(poll) => declared(run, session, poll, first).await,
            Self::Accepted(address) => accepted(run, session, address).await,
        }
    }
}

pub async fn read_to_end(
    run: &Run,
    session: &Session,
    request: &Prepared,
    poll: &Poll,
) -> Result<Outcome> {
    let first = collect(run, session, request, Pages::default()).await?;
    let meta = first.meta.clone();
    run.begin_polling();
    Outcome::record(
        &declared(run, session, poll, first.into_record()).await?,
        meta,
    )
}

async fn declared(run: &Run, session: &Session, poll: &Poll, first: Value) -> Result<Value> {
    let values = poll
        .arguments
        .iter()
        .filter_map(|(flag, path)| Some((flag.clone(), path.get(&first)?.clone())));
    let arguments = Arguments {
        values: values.collect(),
        ..Arguments::default()
    };
    let mut latest = first;
    loop {
        let state = poll.state.get(&latest).map(plain_text).unwrap_or_default();
        let is_among = |states: &[Value]| {
            states
                .iter()
                .any(|known| plain_text(known).eq_ignore_ascii_case(&state))
        };
        if is_among(&poll.done) {
            return Ok(latest);
        }
        if is_among(&poll.failed) {
            let said = poll
                .message
                .as_ref()
                .and_then(|path| path.get(&latest))
                .map_or(state, plain_text);
            return Err(work_failed(&said, &latest));
        }
        run.verbose(|| msg!("step.waiting", state = state)).await;
        run.pause(Duration::from_secs(poll.every_seconds).max(FIRST_WAIT))
            .await?;
        latest = collect_operation(
            run,
            session,
            &poll.status,
            arguments.clone(),
            Pages::default(),
        )
        .await?
        .into_record();
    }
}

async fn accepted(run: &Run, session: &Session, address: &str) -> Result<Value> {
    let request = Prepared::read(
        &session.account.service,
        address.parse().map_err(Error::bug)?,
    )?;
    if request.url.origin() != request.trusted {
        let message = msg!(
            "paging.foreign_link",
            origin = request.url.origin().ascii_serialization()
        );
        return Err(Error::new(Subtype::ForeignOrigin, message));
    }
    let mut wait = FIRST_WAIT;
    loop {
        run.pause(wait).await?;
        let response = send_read(run, session, &request, Sending::default()).await?;
        let latest = Answer::read(&request, &response)?.value();
        let state = latest["status"]
            .as_str()
            .or(latest["state"].as_str())
            .unwrap_or_default();
        let word = state.replace(['_', '-', ' '], "").to_lowercase();
        // A redirect leads to what the work made, whose own status says nothing of the work.
        let is_status = response.url == request.url;
        if is_status && FAILED.contains(&word.as_str()) {
            let said = latest
                .get("error")
                .or(latest.get("message"))
                .map_or(state.into(), plain_text);
            return Err(work_failed(&said, &latest));
        }
        if response.status != 202 && !(is_status && UNFINISHED.contains(&word.as_str())) {
            return Ok(latest);
        }
        wait = throttle::retry_after(&response)
            .unwrap_or((wait * 2).min(LONGEST_WAIT))
            .max(FIRST_WAIT);
    }
}

fn work_failed(said: &str, status: &Value) -> Error {
    Error::new(Subtype::WorkFailed, msg!("reply.work_failed", said = said))
        .detail("details", status)
}
