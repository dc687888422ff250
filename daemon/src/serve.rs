//! The daemon's life: take the lock, listen, and leave when idle, replaced or forgotten.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use file_rotate::suffix::AppendCount;
use file_rotate::{ContentLimit, FileRotate, compression::Compression};
use futures_util::StreamExt;
use futures_util::stream::BoxStream;
use hyper_util::rt::{TokioExecutor, TokioIo};
use hyper_util::service::TowerToHyperService;
use tokio_util::sync::CancellationToken;
use tokio_util::task::TaskTracker;
use tonic::{Request, Response, Status, Streaming};
use yuan_engine::{Engine, Host};
use yuan_proto::control_server::{Control, ControlServer};
use yuan_proto::work_server::{Work, WorkServer};
use yuan_proto::{EventPiece, Greeting, Identity, RequestPiece, StopReply, StopRequest};
use yuan_shared::backend::Backend;
use yuan_shared::event::Event;
use yuan_shared::{Error, Result, Subtype, files, msg};

use crate::Setup;
use crate::connection::{FRAME_BYTES, WINDOW_BYTES};
use crate::platform::{self, Door};

const LOOK_EVERY: Duration = Duration::from_secs(1);
/// How long reads may go on once the daemon is leaving. Their callers then read again elsewhere.
const DRAIN: Duration = Duration::from_secs(1);
/// How long a daemon that is leaving may keep its successor waiting.
const HANDOVER: Duration = Duration::from_secs(40);
const LOG_BYTES: usize = 1 << 20;
const MOST_THREADS: usize = 4;

#[derive(Clone)]
struct Daemon(Arc<State>);

struct State {
    setup: Setup,
    engine: Engine,
    surroundings: String,
    started: Instant,
    /// Milliseconds after `started`.
    last_busy: AtomicU64,
    requests: TaskTracker,
    leaving: CancellationToken,
}

/// Runs until the daemon leaves. `detached` is set where a client launched it.
pub fn serve(setup: Setup, detached: bool) -> Result<()> {
    if detached {
        platform::detach();
    }
    let threads =
        std::thread::available_parallelism().map_or(1, |cores| cores.get().min(MOST_THREADS));
    let runtime = tokio::runtime::Builder::new_multi_thread()
        .worker_threads(threads)
        .enable_all()
        .build()
        .map_err(Error::bug)?;
    let (path, started) = (setup.home.life_lock()?, Instant::now());
    let life = loop {
        match files::try_lock(&path)? {
            Some(lock) => break lock,
            None if started.elapsed() < HANDOVER
                && runtime.block_on(platform::connect(&setup.home)).is_err() =>
            {
                std::thread::sleep(Duration::from_millis(5));
            }
            None => {
                return Err(Error::new(Subtype::AlreadyExists, msg!("daemon.running"))
                    .suggest(["daemon", "status"]));
            }
        }
    };
    start_log(&setup)?;
    let served = runtime
        .block_on(runtime.spawn(listen(setup, detached)))
        .unwrap_or_else(|cause| Err(Error::bug(cause)));
    served
        .as_ref()
        .inspect_err(|error| tracing::error!(cause = ?error.message, "could not start"))
        .ok();
    runtime.shutdown_background();
    // The lock goes with the process, so that whoever waits for it finds the daemon gone.
    std::mem::forget(life);
    served
}

fn start_log(setup: &Setup) -> Result<()> {
    let path = setup.home.log()?;
    files::open_private(&path)?;
    let log = FileRotate::new(
        path,
        AppendCount::new(1),
        ContentLimit::BytesSurpassed(LOG_BYTES),
        Compression::None,
        None,
    );
    tracing_subscriber::fmt()
        .with_writer(Mutex::new(log))
        .with_target(false)
        .with_max_level(tracing::Level::INFO)
        .init();
    std::panic::set_hook(Box::new(
        |panic| tracing::error!(place = ?panic.location(), "panicked"),
    ));
    Ok(())
}

async fn listen(setup: Setup, detached: bool) -> Result<()> {
    let mut door = Door::open(&setup.home)?;
    if detached {
        platform::release_start_lock();
    }
    tracing::info!(
        version = setup.build.version,
        pid = std::process::id(),
        "listening"
    );
    let (engine, started) = (setup.engine(Host::Daemon), Instant::now());
    let state = Arc::new(State {
        setup,
        engine,
        surroundings: platform::surroundings(),
        started,
        last_busy: 0.into(),
        requests: TaskTracker::new(),
        leaving: CancellationToken::new(),
    });
    state.engine.resume().await;
    let daemon = Daemon(state.clone());
    let routes = tonic::service::Routes::new(ControlServer::new(daemon.clone()))
        .add_service(WorkServer::new(daemon))
        .prepare();
    let mut http = hyper::server::conn::http2::Builder::new(TokioExecutor::new());
    http.initial_stream_window_size(WINDOW_BYTES)
        .initial_connection_window_size(2 * WINDOW_BYTES)
        .max_frame_size(FRAME_BYTES)
        .auto_date_header(false);
    let (connections, mut looks) = (TaskTracker::new(), tokio::time::interval(LOOK_EVERY));
    let mut signalled = std::pin::pin!(platform::asked_to_end());
    let reason = loop {
        tokio::select! {
            accepted = door.accept() => match accepted {
                Ok(stream) => drop(connections.spawn(http.serve_connection(TokioIo::<platform::Incoming>::new(stream), TowerToHyperService::new(routes.clone())))),
                Err(cause) => {
                    tracing::warn!(%cause, "refused a connection");
                    tokio::time::sleep(Duration::from_millis(10)).await;
                }
            },
            _ = looks.tick() => {
                if state.active() > 0 || !connections.is_empty() {
                    state.note_busy();
                }
                if !door.is_there() {
                    break "its socket is gone";
                }
                if started.elapsed().saturating_sub(Duration::from_millis(state.last_busy.load(Relaxed))) >= state.setup.idle {
                    break "idle";
                }
            }
            () = state.leaving.cancelled() => break "asked by a client",
            () = &mut signalled => break "signalled",
        }
    };
    tracing::info!(reason, "leaving");
    drop(door);
    connections.close();
    state.engine.close().await;
    let _ = tokio::time::timeout(DRAIN, connections.wait()).await;
    // A client that had connected may have sent a write meanwhile.
    if state.engine.active() > 0 {
        state.engine.close().await;
        let _ = tokio::time::timeout(DRAIN, connections.wait()).await;
    }
    Ok(())
}

impl State {
    fn active(&self) -> usize {
        self.requests.len() + self.engine.active()
    }

    fn note_busy(&self) {
        self.last_busy
            .store(self.started.elapsed().as_millis() as u64, Relaxed);
    }
}

#[tonic::async_trait]
impl Control for Daemon {
    async fn hello(&self, _: Request<Greeting>) -> Result<Response<Identity>, Status> {
        let build = &self.0.setup.build;
        Ok(Response::new(Identity {
            version: build.version.into(),
            commit_date: build.date.into(),
            build_id: build.id.into(),
            surroundings: self.0.surroundings.clone(),
            pid: std::process::id(),
            uptime_seconds: self.0.started.elapsed().as_secs(),
            active: self.0.active() as u32,
        }))
    }

    async fn stop(&self, request: Request<StopRequest>) -> Result<Response<StopReply>, Status> {
        let stopping = !request.get_ref().only_if_idle || self.0.active() == 0;
        if stopping {
            tracing::info!(reason = request.get_ref().reason, "asked to leave");
            self.0.leaving.cancel();
        }
        Ok(Response::new(StopReply { stopping }))
    }
}

#[tonic::async_trait]
impl Work for Daemon {
    type SubmitStream = BoxStream<'static, Result<EventPiece, Status>>;

    async fn submit(
        &self,
        pieces: Request<Streaming<RequestPiece>>,
    ) -> Result<Response<Self::SubmitStream>, Status> {
        self.0.note_busy();
        let counted = self.0.requests.token();
        let events = match yuan_proto::read_request(pieces.into_inner(), &self.0.setup.home).await {
            Ok(request) => self.0.engine.submit(request),
            Err(error) => futures_util::stream::iter([Event::Failed(error)]).boxed(),
        };
        let pieces = events.flat_map(move |event| {
            let _counted = &counted;
            futures_util::stream::iter(yuan_proto::event_pieces(event).map(Ok))
        });
        Ok(Response::new(pieces.boxed()))
    }
}
