//! The daemon's end: from each method to the `Request` that it stands for.

use std::sync::Arc;

use futures_util::stream::{self, BoxStream, StreamExt};
use hyper_util::rt::TokioIo;
use hyper_util::service::TowerToHyperService;
use tokio_util::task::TaskTracker;
use tonic::service::Routes;
use tonic::{Response, Status, Streaming};
use yuan_shared::backend::{Action, AuthAction, JobAction, PlanAction, Request};
use yuan_shared::event::Event;
use yuan_shared::{Home, Result, Secret};

use crate::control::Daemon;
use crate::convert::{Wire, decode};
use crate::http2::{self, Socket};
use crate::wire::auth_server::{Auth, AuthServer};
use crate::wire::call_server::{Call, CallServer};
use crate::wire::control_server::{Control, ControlServer};
use crate::wire::job_server::{Job, JobServer};
use crate::wire::plan_server::{Plan, PlanServer};
use crate::{attachments, events, wire};

type EventStream = BoxStream<'static, Result<wire::Event, Status>>;
type Reply = Result<Response<EventStream>, Status>;

pub struct Server(Routes);

impl Server {
    /// `requests` counts each request from its first byte to its last event. Attachments are spooled under `home`
    /// where there is no temporary folder.
    pub fn new(daemon: Arc<dyn Daemon>, requests: TaskTracker, home: Home) -> Self {
        let services = Services {
            daemon,
            requests,
            home,
        };
        // The client has already limited the size of its input.
        let routes = Routes::new(ControlServer::new(services.clone()))
            .add_service(CallServer::new(services.clone()).max_decoding_message_size(usize::MAX))
            .add_service(AuthServer::new(services.clone()).max_decoding_message_size(usize::MAX))
            .add_service(JobServer::new(services.clone()).max_decoding_message_size(usize::MAX))
            .add_service(PlanServer::new(services).max_decoding_message_size(usize::MAX));
        Self(routes.prepare())
    }

    /// Answers one client until it goes away.
    pub fn serve<S: Socket>(&self, socket: S) -> impl Future<Output = ()> + Send + use<S> {
        let service = TowerToHyperService::new(self.0.clone());
        let connection = http2::server().serve_connection(TokioIo::new(socket), service);
        async {
            // A client exits without closing its connection, which hyper reports as an error.
            let _ = connection.await;
        }
    }
}

#[derive(Clone)]
struct Services {
    daemon: Arc<dyn Daemon>,
    requests: TaskTracker,
    home: Home,
}

impl Services {
    /// A failure is an event, never a gRPC status: a client takes any status for the loss of the daemon.
    fn submit(&self, request: Result<Request>) -> Reply {
        let counted = self.requests.token();
        let events = match request {
            Ok(request) => self.daemon.submit(request),
            Err(error) => stream::iter([Event::Failed(error)]).boxed(),
        };
        let messages = events.flat_map(move |event| {
            // The stream owns the token, so the request counts until the stream is dropped.
            let _counted = &counted;
            stream::iter(events::encode(event))
        });
        Ok(Response::new(messages.map(Ok).boxed()))
    }

    fn answer(&self, caller: Option<wire::Caller>, action: Result<Action>) -> Reply {
        self.submit(action.and_then(|action| {
            Ok(Request {
                caller: decode(caller)?,
                action,
                attachments: Vec::new(),
            })
        }))
    }

    fn auth(
        &self,
        caller: Option<wire::Caller>,
        account: Option<wire::Account>,
        action: Result<AuthAction>,
    ) -> Reply {
        let action = action.and_then(|action| Ok(Action::Auth(decode(account)?, action)));
        self.answer(caller, action)
    }

    async fn receive_call(&self, pieces: Streaming<wire::CallPiece>) -> Result<Request> {
        let (request, attachments) = attachments::receive(pieces, &self.home).await?;
        Ok(Request {
            caller: decode(request.caller)?,
            action: Action::Call(decode(request.call)?),
            attachments,
        })
    }

    async fn receive_plan(&self, pieces: Streaming<wire::PlanPiece>) -> Result<Request> {
        let (request, attachments) = attachments::receive(pieces, &self.home).await?;
        let lines = decode(request.lines)?;
        Ok(Request {
            caller: decode(request.caller)?,
            action: Action::Plan(PlanAction::Create { lines }),
            attachments,
        })
    }
}

#[tonic::async_trait]
impl Control for Services {
    async fn hello(
        &self,
        _: tonic::Request<wire::Greeting>,
    ) -> Result<Response<wire::Identity>, Status> {
        Ok(Response::new(self.daemon.identity().encode()))
    }

    async fn stop(
        &self,
        request: tonic::Request<wire::StopRequest>,
    ) -> Result<Response<wire::StopReply>, Status> {
        let stopping = decode(request.into_inner()).is_ok_and(|stop| self.daemon.stop(stop));
        Ok(Response::new(wire::StopReply { stopping }))
    }
}

#[tonic::async_trait]
impl Call for Services {
    type RunStream = EventStream;
    type FetchStream = EventStream;
    type ProbeStream = EventStream;
    type AuditStream = EventStream;

    async fn run(&self, pieces: tonic::Request<Streaming<wire::CallPiece>>) -> Reply {
        let _receiving = self.requests.token();
        self.submit(self.receive_call(pieces.into_inner()).await)
    }

    async fn fetch(&self, request: tonic::Request<wire::FetchRequest>) -> Reply {
        let request = request.into_inner();
        self.answer(request.caller, decode(request.fetch).map(Action::Fetch))
    }

    async fn probe(&self, request: tonic::Request<wire::ProbeRequest>) -> Reply {
        let request = request.into_inner();
        self.answer(request.caller, decode(request.service).map(Action::Probe))
    }

    async fn audit(&self, request: tonic::Request<wire::AuditRequest>) -> Reply {
        let request = request.into_inner();
        self.answer(request.caller, decode(request.filter).map(Action::Audit))
    }
}

#[tonic::async_trait]
impl Auth for Services {
    type StartStream = EventStream;
    type WaitStream = EventStream;
    type WithTokenStream = EventStream;
    type WithAppStream = EventStream;
    type StatusStream = EventStream;
    type WhoamiStream = EventStream;
    type LogoutStream = EventStream;
    type ForgetStream = EventStream;

    async fn start(&self, request: tonic::Request<wire::StartRequest>) -> Reply {
        let request = request.into_inner();
        let action = AuthAction::Start {
            scopes: request.scopes,
            device_name: request.device_name,
        };
        self.auth(request.caller, request.account, Ok(action))
    }

    async fn wait(&self, request: tonic::Request<wire::WaitRequest>) -> Reply {
        let request = request.into_inner();
        let action = decode(request.wait).map(|wait| AuthAction::Wait {
            handle: request.handle,
            wait,
        });
        self.auth(request.caller, request.account, action)
    }

    async fn with_token(&self, request: tonic::Request<wire::TokenRequest>) -> Reply {
        let request = request.into_inner();
        let action = AuthAction::WithToken(Secret::new(request.token));
        self.auth(request.caller, request.account, Ok(action))
    }

    async fn with_app(&self, request: tonic::Request<wire::AppRequest>) -> Reply {
        let request = request.into_inner();
        let action = AuthAction::WithApp {
            id: request.id,
            secret: Secret::new(request.secret),
            scopes: request.scopes,
        };
        self.auth(request.caller, request.account, Ok(action))
    }

    async fn status(&self, request: tonic::Request<wire::AccountRequest>) -> Reply {
        let request = request.into_inner();
        self.auth(request.caller, request.account, Ok(AuthAction::Status))
    }

    async fn whoami(&self, request: tonic::Request<wire::AccountRequest>) -> Reply {
        let request = request.into_inner();
        self.auth(request.caller, request.account, Ok(AuthAction::Whoami))
    }

    async fn logout(&self, request: tonic::Request<wire::AccountRequest>) -> Reply {
        let request = request.into_inner();
        self.auth(request.caller, request.account, Ok(AuthAction::Logout))
    }

    async fn forget(&self, request: tonic::Request<wire::AccountRequest>) -> Reply {
        let request = request.into_inner();
        self.auth(request.caller, request.account, Ok(AuthAction::Forget))
    }
}

#[tonic::async_trait]
impl Job for Services {
    type ListStream = EventStream;
    type StatusStream = EventStream;
    type GetResultStream = EventStream;
    type FollowStream = EventStream;
    type CancelStream = EventStream;
    type ResumeStream = EventStream;

    async fn list(&self, request: tonic::Request<wire::JobListRequest>) -> Reply {
        let request = request.into_inner();
        self.answer(request.caller, Ok(Action::Job(JobAction::List)))
    }

    async fn status(&self, request: tonic::Request<wire::JobStatusRequest>) -> Reply {
        let request = request.into_inner();
        let action = || {
            Ok(JobAction::Status {
                id: request.id,
                wait: decode(request.wait)?,
                tokens: decode(request.tokens)?,
            })
        };
        self.answer(request.caller, action().map(Action::Job))
    }

    async fn get_result(&self, request: tonic::Request<wire::JobRequest>) -> Reply {
        let request = request.into_inner();
        let action = JobAction::Result { id: request.id };
        self.answer(request.caller, Ok(Action::Job(action)))
    }

    async fn follow(&self, request: tonic::Request<wire::JobRunRequest>) -> Reply {
        let request = request.into_inner();
        let id = request.id;
        let action = decode(request.tokens).map(|tokens| JobAction::Follow { id, tokens });
        self.answer(request.caller, action.map(Action::Job))
    }

    async fn cancel(&self, request: tonic::Request<wire::JobRequest>) -> Reply {
        let request = request.into_inner();
        let action = JobAction::Cancel { id: request.id };
        self.answer(request.caller, Ok(Action::Job(action)))
    }

    async fn resume(&self, request: tonic::Request<wire::JobRunRequest>) -> Reply {
        let request = request.into_inner();
        let id = request.id;
        let action = decode(request.tokens).map(|tokens| JobAction::Resume { id, tokens });
        self.answer(request.caller, action.map(Action::Job))
    }
}

#[tonic::async_trait]
impl Plan for Services {
    type CreateStream = EventStream;
    type ListStream = EventStream;
    type GetStream = EventStream;
    type DeleteStream = EventStream;
    type ApplyStream = EventStream;
    type UndoStream = EventStream;

    async fn create(&self, pieces: tonic::Request<Streaming<wire::PlanPiece>>) -> Reply {
        let _receiving = self.requests.token();
        self.submit(self.receive_plan(pieces.into_inner()).await)
    }

    async fn list(&self, request: tonic::Request<wire::PlanListRequest>) -> Reply {
        let request = request.into_inner();
        self.answer(request.caller, Ok(Action::Plan(PlanAction::List)))
    }

    async fn get(&self, request: tonic::Request<wire::PlanRequest>) -> Reply {
        let request = request.into_inner();
        let action = PlanAction::Get { id: request.id };
        self.answer(request.caller, Ok(Action::Plan(action)))
    }

    async fn delete(&self, request: tonic::Request<wire::PlanRequest>) -> Reply {
        let request = request.into_inner();
        let action = PlanAction::Delete { id: request.id };
        self.answer(request.caller, Ok(Action::Plan(action)))
    }

    async fn apply(&self, request: tonic::Request<wire::ApplyRequest>) -> Reply {
        let request = request.into_inner();
        let action = decode(request.how).map(|how| PlanAction::Apply {
            id: request.id,
            repeat: request.repeat,
            how,
        });
        self.answer(request.caller, action.map(Action::Plan))
    }

    async fn undo(&self, request: tonic::Request<wire::UndoRequest>) -> Reply {
        let request = request.into_inner();
        let action = decode(request.how).map(|how| PlanAction::Undo {
            id: request.id,
            skip_conflicts: request.skip_conflicts,
            how,
        });
        self.answer(request.caller, action.map(Action::Plan))
    }
}
