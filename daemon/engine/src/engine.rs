//! The engine as a [`Backend`]: a request in, and its events out.

use std::sync::Arc;

use futures_util::StreamExt;
use tokio::sync::mpsc;
use tokio_stream::wrappers::ReceiverStream;
use yuan_shared::backend::{Action, Backend, Events, Keychain, PlanAction, Request};
use yuan_shared::call::Call;
use yuan_shared::event::Event;
use yuan_shared::{Home, Result};

use crate::admit::admit;
use crate::auth::device;
use crate::clock::{Clock, SystemClock};
use crate::execute::execute;
use crate::host::Host;
use crate::net::transport::Transport;
use crate::resources::Resources;
use crate::run::Run;
use crate::sink::{Outcome, Sink};
use crate::{audit, fetch, jobs, login, plan, probe};

/// Events that may wait for a slow reader before the work itself waits.
const EVENT_BACKLOG: usize = 16;

#[derive(Clone)]
pub struct Engine(Arc<Resources>);

impl Engine {
    /// `keychain` is the one that this process can reach.
    pub fn new(home: Home, host: Host, keychain: Keychain, transport: Box<dyn Transport>) -> Self {
        Self::with_clock(home, host, keychain, transport, Arc::new(SystemClock))
    }

    pub(crate) fn with_clock(
        home: Home,
        host: Host,
        keychain: Keychain,
        transport: Box<dyn Transport>,
        clock: Arc<dyn Clock>,
    ) -> Self {
        Self(Arc::new(Resources::new(
            home, host, keychain, transport, clock,
        )))
    }

    /// Takes up the pending logins and unfinished jobs that are on disk.
    pub async fn resume(&self) {
        for key in self.0.vault.pending() {
            device::watch(&self.0, key);
        }
        if let Err(error) = jobs::resume_all(&self.0).await {
            tracing::warn!(cause = ?error.message, "jobs were not resumed");
        }
    }

    /// How many writes, logins and jobs are under way.
    pub fn active(&self) -> usize {
        self.0.background.len()
    }

    /// Lets writes and refreshes finish, and stops jobs and logins where another process can take them up.
    pub async fn close(&self) {
        self.0.closing.cancel();
        self.0.background.close();
        self.0.background.wait().await;
    }
}

impl Backend for Engine {
    fn submit(&self, request: Request) -> Events {
        let (sender, receiver) = mpsc::channel(EVENT_BACKLOG);
        let mut run = Run::new(self.0.clone(), request.caller, request.attachments);
        run.notes = Some(sender.clone());
        tokio::spawn(async move {
            let result = tokio::select! {
                result = run.bounded(perform(&run, request.action, &sender)) => result,
                () = sender.closed() => return,
            };
            let last_events = match result {
                Ok(outcome) => outcome.into_events(),
                Err(error) => vec![Event::Failed(error)],
            };
            for event in last_events {
                let _ = sender.send(event).await;
            }
        });
        ReceiverStream::new(receiver).boxed()
    }
}

/// Each arm is boxed, so that a request allocates only the state of its own kind.
async fn perform(run: &Run, action: Action, sink: &dyn Sink) -> Result<Outcome> {
    match action {
        Action::Call(call) => Box::pin(perform_call(run, *call, sink)).await,
        Action::Fetch(request) => Box::pin(fetch::perform(run, *request, sink)).await,
        Action::Auth(account, action) => Box::pin(login::perform(run, *account, action)).await,
        Action::Job(action) => Box::pin(jobs::perform(run, action, sink)).await,
        Action::Plan(action) => Box::pin(perform_plan(run, action, sink)).await,
        Action::Probe(service) => Box::pin(probe::perform(run, &service)).await,
        Action::Audit(filter) => Box::pin(audit::list(run, filter, sink)).await,
    }
}

async fn perform_call(run: &Run, call: Call, sink: &dyn Sink) -> Result<Outcome> {
    let admitted = admit(run, call).await?;
    if admitted.is_job() || plan::is_large(run, [&admitted.call]) {
        Box::pin(jobs::start(run, admitted, sink)).await
    } else {
        execute(run, admitted, sink).await
    }
}

async fn perform_plan(run: &Run, action: PlanAction, sink: &dyn Sink) -> Result<Outcome> {
    plan::expire(&run.resources).await?;
    let (plan, repeat, how) = match action {
        PlanAction::List => return plan::list(run, sink).await,
        PlanAction::Get { id } => return plan::get(run, &id, sink).await,
        PlanAction::Delete { id } => return plan::delete(run, &id).await,
        PlanAction::Create { lines }
            if plan::is_large(run, lines.iter().map(|line| &line.call)) =>
        {
            return jobs::start_creating(run, lines, sink).await;
        }
        PlanAction::Create { lines } => return plan::create(run, lines, sink).await,
        PlanAction::Apply { id, repeat, how } => {
            (plan::confirm(run, &id, &how).await?, repeat, how)
        }
        PlanAction::Undo {
            id,
            skip_conflicts,
            how,
        } => (
            plan::undo(run, &id, skip_conflicts, &how, sink).await?,
            false,
            how,
        ),
    };
    // One command answers as it would have with `--yes`, and its reply may hold a secret that no job may keep.
    if plan.is_single() && (!how.detach || plan.commands[0].admitted.operation.handles_secrets()) {
        plan::apply(run, plan, repeat, sink).await
    } else {
        jobs::start_applying(run, &plan, repeat, how.detach, sink).await
    }
}
