//! Passing a request to a daemon, and what to ask next if the daemon is lost in the middle of it.

use std::time::Duration;

use tokio::sync::mpsc;
use tokio::time::timeout;
use yuan_shared::backend::{Action, JobAction, Request, Tokens};
use yuan_shared::call::Call;
use yuan_shared::event::Event;
use yuan_shared::{Delivery, Error, Result, Subtype, msg};

use crate::connection::Connection;

/// A living daemon ends a request itself when its time is up, so it is given this much longer.
const TIMEOUT_MARGIN: Duration = Duration::from_secs(1);

pub enum Ending {
    Finished,
    /// The daemon did nothing, since only the caller can reach the keychain that it needs.
    Declined,
    Lost(Loss),
}

/// How far a request had come when its daemon went away.
#[derive(Default)]
pub struct Loss {
    /// The job that it had become.
    pub job: Option<String>,
    pub gave_data: bool,
}

/// Submits `request`, and passes the daemon's events on to `sender`.
pub async fn forward(
    connection: &Connection,
    request: &Request,
    sender: &mpsc::Sender<Event>,
) -> Ending {
    let mut loss = Loss::default();
    let limit = match request.caller.timeout {
        Some(limit) => limit.saturating_add(TIMEOUT_MARGIN),
        None => Duration::MAX,
    };
    let Ok(Some(mut replies)) = timeout(limit, connection.submit(request)).await else {
        return Ending::Lost(loss);
    };
    while let Ok(Some(event)) = timeout(limit, connection.next_event(&mut replies)).await {
        match &event {
            Event::Failed(error)
                if error.subtype == Subtype::OtherKeychain && loss.job.is_none() =>
            {
                return Ending::Declined;
            }
            // The daemon is being replaced, and the job goes on in the next.
            Event::Failed(error)
                if error.subtype == Subtype::JobUnfinished && loss.job.is_some() =>
            {
                break;
            }
            Event::Job(id) => loss.job = Some(id.clone()),
            Event::Data(..) | Event::Batch(_) | Event::BadRow(_) => loss.gave_data = true,
            _ => {}
        }
        let is_last = matches!(event, Event::Done(_) | Event::Failed(_));
        if sender.send(event).await.is_err() || is_last {
            return Ending::Finished;
        }
    }
    Ending::Lost(loss)
}

/// What to ask in place of `action`, whose daemon was lost. A write that it may have received is never sent again.
pub fn after_loss(action: Action, job: Option<String>) -> Result<Action> {
    let Action::Call(call) = action else {
        return Ok(action);
    };
    if let Some(id) = job {
        return Ok(Action::Job(rejoin(&call, id)));
    }
    let is_batch = call.options.batch.is_some();
    // The ledger keeps a batch from sending a row twice, unless it is told to repeat.
    if !call.writes() || (is_batch && !call.options.repeat) {
        return Ok(Action::Call(call));
    }
    let error =
        Error::new(Subtype::OutcomeUnknown, msg!("daemon.lost_write")).delivery(Delivery::Unknown);
    Err(if is_batch || call.options.detach {
        error.suggest(["job", "list"])
    } else {
        error.suggest([
            "audit",
            "list",
            "--service",
            &call.account.service.name,
            "--limit",
            "5",
        ])
    })
}

/// The action that gives what `call` would have, now that it is the job `id`.
fn rejoin(call: &Call, id: String) -> JobAction {
    let mut tokens = Tokens::new();
    if let Some(token) = &call.account.token {
        tokens.insert(call.account.service.name.clone(), token.clone());
    }
    if call.options.detach {
        JobAction::Status {
            id,
            wait: Duration::ZERO,
            tokens,
        }
    } else {
        JobAction::Follow { id, tokens }
    }
}
