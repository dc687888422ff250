//! The seam between the client and whatever runs its requests: the daemon, or the engine in the same process.

use std::time::Duration;

use futures_util::future::BoxFuture;
use futures_util::stream::BoxStream;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use url::Url;

use crate::attachment::Attachment;
use crate::call::{Account, Call};
use crate::event::{Event, Verbosity};
use crate::service::Service;
use crate::{Result, Secret};

pub type Events = BoxStream<'static, Event>;

pub trait Backend: Send + Sync {
    /// Must be called within a tokio runtime. Dropping the stream cancels a read; a write or a job goes on.
    fn submit(&self, request: Request) -> Events;
}

/// The backend as a command line holds it: the daemon where there is one, else an engine of its own.
pub trait Link: Backend {
    /// Never starts a daemon.
    fn daemon_status(&self) -> BoxFuture<'_, Value>;
    fn stop_daemon(&self) -> BoxFuture<'_, Result<Value>>;
    /// Lets the writes and refreshes of this process finish, before it exits.
    fn close(&self) -> BoxFuture<'_, ()>;
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Request {
    pub caller: Caller,
    pub action: Action,
    #[serde(skip)]
    pub attachments: Vec<Attachment>,
}

/// The caller's surroundings. The engine has no others.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Caller {
    pub network: Network,
    pub keychain: Keychain,
    pub os_user: String,
    /// The agent host that runs the caller, if known.
    pub agent: Option<String>,
    pub read_only: bool,
    pub timeout: Option<Duration>,
    pub verbosity: Verbosity,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Network {
    /// A proxy's address may hold a password.
    pub https_proxy: Option<Secret>,
    pub http_proxy: Option<Secret>,
    pub no_proxy: String,
    /// The only certificate authorities to trust, as PEM, in place of the system's.
    pub roots: Option<String>,
}

/// The system keychain that a process can reach.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Keychain {
    #[default]
    None,
    /// Named by the session bus's address where there is one.
    Session(String),
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Action {
    Call(Box<Call>),
    Fetch(Box<Fetch>),
    Auth(Box<Account>, AuthAction),
    Job(JobAction),
    Audit(AuditFilter),
    Probe(Box<Service>),
}

/// Download a document. Unchanged since `etag`, it gives no data.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Fetch {
    pub url: Url,
    /// Its credentials go along where the document is on its origin.
    pub account: Option<Account>,
    pub etag: Option<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum AuthAction {
    /// Start a device login for the usual scopes and these, or show the one that is pending.
    Start {
        scopes: Vec<String>,
        device_name: String,
    },
    /// Wait for the pending login, which must be `handle` if that is given.
    Wait {
        handle: Option<String>,
        patience: Duration,
    },
    WithToken(Secret),
    WithApp {
        id: String,
        secret: Secret,
        scopes: Vec<String>,
    },
    Status,
    Whoami,
    Logout,
    /// Log every profile out, as the service is being removed.
    Forget,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum JobAction {
    List,
    /// `tokens` are those of the caller's environment, by service, for a job that needs one.
    Status {
        id: String,
        patience: Duration,
        tokens: Vec<(String, Secret)>,
    },
    Result {
        id: String,
    },
    /// Wait for the job's end, then give its result.
    Follow {
        id: String,
        tokens: Vec<(String, Secret)>,
    },
    Cancel {
        id: String,
    },
    Resume {
        id: String,
        tokens: Vec<(String, Secret)>,
    },
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct AuditFilter {
    pub service: Option<String>,
    pub outcome: Option<String>,
    pub since: Option<Timestamp>,
    pub until: Option<Timestamp>,
    /// The newest entries to give; all of them without it.
    pub limit: Option<u64>,
}
