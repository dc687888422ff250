//! The client's end: from a `Request` to the method that runs it.

use tonic::{Response, Status, Streaming};
use yuan_shared::attachment::Attachment;
use yuan_shared::backend::{Action, AuthAction, JobAction, PlanAction, Request};

use crate::attachments;
use crate::control::{Identity, Stop};
use crate::convert::{Wire, decode};
use crate::events::Replies;
use crate::http2::{Channel, Socket, origin};
use crate::wire;
use crate::wire::auth_client::AuthClient;
use crate::wire::call_client::CallClient;
use crate::wire::control_client::ControlClient;
use crate::wire::job_client::JobClient;
use crate::wire::plan_client::PlanClient;

type Reply = Result<Response<Streaming<wire::Event>>, Status>;

/// A connection to a daemon. Each method gives `None` where the daemon went away.
pub struct Client(Channel);

impl Client {
    pub async fn open(socket: impl Socket) -> Option<Self> {
        Channel::open(socket).await.ok().map(Self)
    }

    pub async fn hello(&self) -> Option<Identity> {
        let reply = self.control().hello(wire::Greeting {}).await.ok()?;
        decode(reply.into_inner()).ok()
    }

    /// Whether the daemon agreed.
    pub async fn stop(&self, stop: &Stop) -> Option<bool> {
        let request: wire::StopRequest = stop.encode();
        let reply = self.control().stop(request).await.ok()?;
        Some(reply.get_ref().stopping)
    }

    /// Only for a daemon of this build. One that went away may have begun the work.
    pub async fn submit(&self, request: &Request) -> Option<Replies> {
        let reply = send(self.0.clone(), request).await.ok()?;
        Some(Replies(reply.into_inner()))
    }

    fn control(&self) -> ControlClient<Channel> {
        ControlClient::with_origin(self.0.clone(), origin())
    }
}

async fn send(channel: Channel, request: &Request) -> Reply {
    let caller = request.caller.encode();
    let calls =
        |channel| CallClient::with_origin(channel, origin()).max_decoding_message_size(usize::MAX);
    match &request.action {
        Action::Call(call) => {
            let first = wire::CallRequest {
                caller,
                call: call.encode(),
                attachment_sizes: attachments::sizes(&request.attachments),
            };
            let pieces = attachments::pieces(first, request.attachments.clone());
            calls(channel).run(pieces).await
        }
        Action::Fetch(fetch) => {
            let fetch = fetch.encode();
            calls(channel)
                .fetch(wire::FetchRequest { caller, fetch })
                .await
        }
        Action::Probe(service) => {
            let service = service.encode();
            calls(channel)
                .probe(wire::ProbeRequest { caller, service })
                .await
        }
        Action::Audit(filter) => {
            let filter = filter.encode();
            calls(channel)
                .audit(wire::AuditRequest { caller, filter })
                .await
        }
        Action::Auth(account, action) => {
            Box::pin(auth(channel, caller, account.encode(), action)).await
        }
        Action::Job(action) => Box::pin(job(channel, caller, action)).await,
        Action::Plan(action) => Box::pin(plan(channel, caller, action, &request.attachments)).await,
    }
}

async fn auth(
    channel: Channel,
    caller: Option<wire::Caller>,
    account: Option<wire::Account>,
    action: &AuthAction,
) -> Reply {
    let mut client =
        AuthClient::with_origin(channel, origin()).max_decoding_message_size(usize::MAX);
    match action {
        AuthAction::Start {
            scopes,
            device_name,
        } => {
            let request = wire::StartRequest {
                caller,
                account,
                scopes: scopes.encode(),
                device_name: device_name.encode(),
            };
            client.start(request).await
        }
        AuthAction::Wait { handle, wait } => {
            let request = wire::WaitRequest {
                caller,
                account,
                handle: handle.encode(),
                wait: wait.encode(),
            };
            client.wait(request).await
        }
        AuthAction::WithToken(token) => {
            let request = wire::TokenRequest {
                caller,
                account,
                token: token.encode(),
            };
            client.with_token(request).await
        }
        AuthAction::WithApp { id, secret, scopes } => {
            let request = wire::AppRequest {
                caller,
                account,
                id: id.encode(),
                secret: secret.encode(),
                scopes: scopes.encode(),
            };
            client.with_app(request).await
        }
        AuthAction::Status => {
            client
                .status(wire::AccountRequest { caller, account })
                .await
        }
        AuthAction::Whoami => {
            client
                .whoami(wire::AccountRequest { caller, account })
                .await
        }
        AuthAction::Logout => {
            client
                .logout(wire::AccountRequest { caller, account })
                .await
        }
        AuthAction::Forget => {
            client
                .forget(wire::AccountRequest { caller, account })
                .await
        }
    }
}

async fn job(channel: Channel, caller: Option<wire::Caller>, action: &JobAction) -> Reply {
    let mut client =
        JobClient::with_origin(channel, origin()).max_decoding_message_size(usize::MAX);
    match action {
        JobAction::List => client.list(wire::JobListRequest { caller }).await,
        JobAction::Status { id, wait, tokens } => {
            let request = wire::JobStatusRequest {
                caller,
                id: id.encode(),
                tokens: tokens.encode(),
                wait: wait.encode(),
            };
            client.status(request).await
        }
        JobAction::Result { id } => {
            let id = id.encode();
            client.get_result(wire::JobRequest { caller, id }).await
        }
        JobAction::Follow { id, tokens } => {
            let request = wire::JobRunRequest {
                caller,
                id: id.encode(),
                tokens: tokens.encode(),
            };
            client.follow(request).await
        }
        JobAction::Cancel { id } => {
            let id = id.encode();
            client.cancel(wire::JobRequest { caller, id }).await
        }
        JobAction::Resume { id, tokens } => {
            let request = wire::JobRunRequest {
                caller,
                id: id.encode(),
                tokens: tokens.encode(),
            };
            client.resume(request).await
        }
    }
}

async fn plan(
    channel: Channel,
    caller: Option<wire::Caller>,
    action: &PlanAction,
    files: &[Attachment],
) -> Reply {
    let mut client =
        PlanClient::with_origin(channel, origin()).max_decoding_message_size(usize::MAX);
    match action {
        PlanAction::Create { lines } => {
            let first = wire::PlanCreateRequest {
                caller,
                lines: lines.encode(),
                attachment_sizes: attachments::sizes(files),
            };
            client
                .create(attachments::pieces(first, files.to_vec()))
                .await
        }
        PlanAction::List => client.list(wire::PlanListRequest { caller }).await,
        PlanAction::Get { id } => {
            let id = id.encode();
            client.get(wire::PlanRequest { caller, id }).await
        }
        PlanAction::Delete { id } => {
            let id = id.encode();
            client.delete(wire::PlanRequest { caller, id }).await
        }
        PlanAction::Apply { id, repeat, how } => {
            let request = wire::ApplyRequest {
                caller,
                id: id.encode(),
                repeat: *repeat,
                how: how.encode(),
            };
            client.apply(request).await
        }
        PlanAction::Undo {
            id,
            skip_conflicts,
            how,
        } => {
            let request = wire::UndoRequest {
                caller,
                id: id.encode(),
                skip_conflicts: *skip_conflicts,
                how: how.encode(),
            };
            client.undo(request).await
        }
    }
}
