//! Passing a request to a daemon, and what to ask next if the daemon is lost in the middle of it.

use std::time::Duration;

use tokio::sync::mpsc;
use tokio::time::timeout;
use yuan_shared::backend::{Action, JobAction, PlanAction, Request, Tokens};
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
    match (action, job) {
        (Action::Call(call), Some(id)) => Ok(rejoin(id, call.options.detach, tokens_of([&*call]))),
        (Action::Call(call), None) => call_again(call),
        (Action::Plan(PlanAction::Create { lines }), Some(id)) => {
            let tokens = tokens_of(lines.iter().map(|line| &line.call));
            Ok(rejoin(id, false, tokens))
        }
        (Action::Plan(PlanAction::Apply { how, .. } | PlanAction::Undo { how, .. }), Some(id)) => {
            Ok(rejoin(id, how.detach, how.tokens))
        }
        // Without `repeat`, a plan is applied at most once however often that is asked.
        (
            Action::Plan(
                PlanAction::Apply {
                    repeat: true, how, ..
                }
                | PlanAction::Undo { how, .. },
            ),
            None,
        ) if how.is_confirmed => Err(lost_write().suggest(["plan", "list"])),
        (action, _) => Ok(action),
    }
}

fn call_again(call: Box<Call>) -> Result<Action> {
    let is_batch = call.options.batch.is_some();
    // The ledger keeps a batch from sending a row twice, unless it is told to repeat.
    if !call.writes() || (is_batch && !call.options.repeat) {
        return Ok(Action::Call(call));
    }
    if is_batch || call.options.detach {
        return Err(lost_write().suggest(["job", "list"]));
    }
    let service = &call.account.service.name;
    Err(lost_write().suggest(["audit", "list", "--service", service, "--limit", "5"]))
}

fn lost_write() -> Error {
    Error::new(Subtype::OutcomeUnknown, msg!("daemon.lost_write")).delivery(Delivery::Unknown)
}

fn tokens_of<'a>(calls: impl IntoIterator<Item = &'a Call>) -> Tokens {
    let mut tokens = Tokens::new();
    for Call { account, .. } in calls {
        if let Some(token) = &account.token {
            tokens.insert(account.service.name.clone(), token.clone());
        }
    }
    tokens
}

/// The action that gives what a request would have, now that it is the job `id`.
fn rejoin(id: String, detach: bool, tokens: Tokens) -> Action {
    Action::Job(if detach {
        JobAction::Status {
            id,
            wait: Duration::ZERO,
            tokens,
        }
    } else {
        JobAction::Follow { id, tokens }
    })
}

#[cfg(test)]
mod tests {
    use yuan_shared::Suggestion;
    use yuan_shared::backend::Applying;

    use super::*;

    fn how(is_confirmed: bool, detach: bool) -> Applying {
        Applying {
            is_confirmed,
            detach,
            ..Applying::default()
        }
    }

    fn apply(repeat: bool, how: Applying) -> Action {
        let id = "plan_1".into();
        Action::Plan(PlanAction::Apply { id, repeat, how })
    }

    fn undo(how: Applying) -> Action {
        Action::Plan(PlanAction::Undo {
            id: "plan_1".into(),
            skip_conflicts: false,
            how,
        })
    }

    #[test]
    fn a_plan_action_is_asked_again_only_where_that_sends_nothing_twice() {
        for action in [
            apply(false, how(true, false)),
            apply(true, how(false, false)),
            undo(how(false, false)),
            Action::Plan(PlanAction::Create { lines: Vec::new() }),
        ] {
            assert!(matches!(after_loss(action, None), Ok(Action::Plan(_))));
        }
        for action in [apply(true, how(true, false)), undo(how(true, false))] {
            let error = after_loss(action, None).unwrap_err();
            assert_eq!(error.subtype, Subtype::OutcomeUnknown);
            let list = Suggestion::Run(vec!["plan".into(), "list".into()]);
            assert_eq!(error.suggestion, Some(list));
        }
    }

    #[test]
    fn a_plan_action_that_became_a_job_rejoins_it() {
        let job = || Some("job_1".to_owned());
        assert!(matches!(
            after_loss(undo(how(true, false)), job()),
            Ok(Action::Job(JobAction::Follow { id, .. })) if id == "job_1"
        ));
        assert!(matches!(
            after_loss(apply(true, how(true, true)), job()),
            Ok(Action::Job(JobAction::Status { .. }))
        ));
    }
}
