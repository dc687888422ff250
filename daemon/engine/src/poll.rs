//! Seeing unfinished work through: an operation that the description says to poll, or in a job a 202.

use std::time::Duration;

use serde_json::Value;
use yuan_shared::call::{Arguments, Pages};
use yuan_shared::event::Meta;
use yuan_shared::field_path::plain_text;
use yuan_shared::reply::Poll;
use yuan_shared::{Error, Result, Subtype, msg};

use crate::auth::Session;
use crate::call::{gather_from, gather_with};
use crate::http::{self, Sending, throttle};
use crate::reply::{self, Answer};
use crate::request::Prepared;
use crate::run::Run;
use crate::write::{Applied, Done};

const FIRST_WAIT: Duration = Duration::from_millis(250);
const LONGEST_WAIT: Duration = Duration::from_secs(30);
const UNFINISHED: &str = "accepted created inprogress notstarted pending processing queued running scheduled started waiting";
const FAILED: &str = "aborted canceled cancelled error errored failed failure";

pub(crate) async fn after_read(run: &Run, session: &Session, request: &Prepared) -> Result<Meta> {
    let (first, meta) = gather_from(run, session, request, Pages::default()).await?;
    let result = finish(
        run,
        session,
        request,
        first.into_iter().next().unwrap_or_default(),
        &meta,
    )
    .await?;
    run.answer(&result).await.map(|_| meta)
}

/// Gives a write's result. Whatever fails from here on says that the write was applied.
pub(crate) async fn after_write(
    run: &Run,
    session: &Session,
    request: &Prepared,
    done: Done,
) -> Result<Meta> {
    let Done { result, meta, .. } = done;
    let applied = |error: Error, record: &Value| {
        let mut error = error
            .delivery(yuan_shared::Delivery::Applied)
            .detail("record", record);
        error.retryable = false;
        error
    };
    let timeout = |record: &Value| {
        Some(applied(
            Error::new(Subtype::Timeout, msg!("write.applied_timeout")),
            record,
        ))
    };
    let record = match result {
        Applied::Flowing(response) => {
            run.on_timeout(timeout(&Value::Null));
            let flowed = reply::relay(run, session, request, *response)
                .await
                .map_err(|error| applied(error, &Value::Null))?;
            return Ok(Meta {
                content_type: flowed.content_type,
                ..meta
            });
        }
        Applied::Answer(answer) if !has_sequel(run, request, &meta) => {
            answer.emit(run).await;
            return Ok(meta);
        }
        Applied::Answer(answer) => answer.value(),
        Applied::Kept(record) => record,
    };
    run.on_timeout(timeout(&record));
    match finish(run, session, request, record.clone(), &meta)
        .await
        .map_err(|error| applied(error, &record))?
    {
        Value::Array(rows) => run.emit_rows(&rows).await?,
        result => drop(run.answer(&result).await?),
    }
    Ok(Meta {
        status_url: meta.status_url.filter(|_| run.job.is_none()),
        ..meta
    })
}

pub(crate) fn has_sequel(run: &Run, request: &Prepared, meta: &Meta) -> bool {
    request.operation.poll.is_some() || (run.job.is_some() && meta.status_url.is_some())
}

/// The work's last word, which for most operations is their `first`.
pub(crate) async fn finish(
    run: &Run,
    session: &Session,
    request: &Prepared,
    first: Value,
    meta: &Meta,
) -> Result<Value> {
    match (&request.operation.poll, &meta.status_url) {
        (Some(poll), _) => declared(run, session, poll, first).await,
        (None, Some(address)) if run.job.is_some() => accepted(run, session, address).await,
        _ => Ok(first),
    }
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
        let among = |states: &[Value]| {
            states
                .iter()
                .any(|known| plain_text(known).eq_ignore_ascii_case(&state))
        };
        if among(&poll.done) {
            return Ok(latest);
        }
        if among(&poll.failed) {
            let said = poll
                .message
                .as_ref()
                .and_then(|path| path.get(&latest))
                .map_or(state, plain_text);
            return Err(work_failed(&said, &latest));
        }
        run.step(|| msg!("step.waiting", state = state)).await;
        run.pause(Duration::from_secs(poll.every_seconds).max(FIRST_WAIT))
            .await?;
        let (status, _) = gather_with(
            run,
            session,
            &poll.status,
            arguments.clone(),
            Pages::default(),
        )
        .await?;
        latest = status.into_iter().next().unwrap_or_default();
    }
}

async fn accepted(run: &Run, session: &Session, address: &str) -> Result<Value> {
    let service = &session.account.service;
    let request = Prepared::read(service, address.parse().map_err(Error::bug)?)?;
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
        let response = http::send(run, session, &request, Sending::default()).await?;
        let latest = Answer::read(&request, &response)?.value();
        let state = ["status", "state"]
            .iter()
            .find_map(|name| latest[name].as_str())
            .unwrap_or_default();
        let among = |states: &str| {
            states.split(' ').any(|known| {
                state
                    .replace(['_', '-', ' '], "")
                    .eq_ignore_ascii_case(known)
            })
        };
        // A redirect leads to what the work made, whose own status says nothing of the work.
        let is_status = response.url == request.url;
        if is_status && among(FAILED) {
            return Err(work_failed(
                &latest
                    .get("error")
                    .or(latest.get("message"))
                    .map_or(state.into(), plain_text),
                &latest,
            ));
        }
        if response.status != 202 && !(is_status && among(UNFINISHED)) {
            return Ok(latest);
        }
        let asked = response
            .header("retry-after")
            .and_then(|_| throttle::requested_wait(&service.conventions.rate_limit, &response));
        wait = asked
            .unwrap_or((wait * 2).min(LONGEST_WAIT))
            .max(FIRST_WAIT);
    }
}

fn work_failed(said: &str, status: &Value) -> Error {
    Error::new(Subtype::WorkFailed, msg!("reply.work_failed", said = said))
        .detail("details", status)
}
