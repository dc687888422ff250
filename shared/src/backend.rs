//! The seam between the client and whatever runs its requests: the daemon, or the engine in the same process.

use std::collections::BTreeMap;
use std::time::Duration;

use futures_util::future::BoxFuture;
use futures_util::stream::BoxStream;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use url::Url;

use crate::attachment::Attachment;
use crate::call::{Account, Call};
use crate::event::{Event, Verbosity};
use crate::report::DaemonStatus;
use crate::service::Service;
use crate::{Delivery, Result, Secret};

pub type Events = BoxStream<'static, Event>;

pub trait Backend: Send + Sync {
    /// Must be called within a tokio runtime. Dropping the stream cancels a read; a write or a job goes on.
    fn submit(&self, request: Request) -> Events;
}

/// The backend as a command line holds it: the daemon where there is one, else an engine of its own.
pub trait Link: Backend {
    /// Never starts a daemon.
    fn daemon_status(&self) -> BoxFuture<'_, DaemonStatus>;
    /// Whether there was one to stop.
    fn stop_daemon(&self) -> BoxFuture<'_, Result<bool>>;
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

/// The caller's environment. The engine has no other.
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
    Plan(PlanAction),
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
        wait: Duration,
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

/// The tokens in the caller's environment, by service, for a job that needs one.
pub type Tokens = BTreeMap<String, Secret>;

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum JobAction {
    List,
    /// Report on a job, after waiting at most `wait` for its end.
    Status {
        id: String,
        wait: Duration,
        tokens: Tokens,
    },
    Result {
        id: String,
    },
    /// Wait for the job's end, then give its result.
    Follow {
        id: String,
        tokens: Tokens,
    },
    Cancel {
        id: String,
    },
    Resume {
        id: String,
        tokens: Tokens,
    },
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum PlanAction {
    /// Preview these commands as one plan, and save it. They share the request's attachments.
    Create {
        lines: Vec<PlanLine>,
    },
    List,
    /// Every step, as rows.
    Get {
        id: String,
    },
    Delete {
        id: String,
    },
    Apply {
        id: String,
        /// Also send the steps whose outcome is unknown, and those that another run sent lately.
        repeat: bool,
        how: Applying,
    },
    Undo {
        id: String,
        skip_conflicts: bool,
        how: Applying,
    },
}

/// One command of a plan.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct PlanLine {
    pub call: Call,
    /// Its body was typed in the line and not read from a file, so `{{N.path}}` is expanded there too.
    pub has_inline_body: bool,
}

/// What `plan apply` and `undo` share.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Applying {
    pub is_confirmed: bool,
    /// Answer with the job's ID.
    pub detach: bool,
    pub tokens: Tokens,
    /// Where each of the caller's services is now. A plan is not sent to one that has moved or gone.
    pub base_urls: BTreeMap<String, Url>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct AuditFilter {
    pub service: Option<String>,
    pub outcome: Option<AuditOutcome>,
    pub since: Option<Timestamp>,
    pub until: Option<Timestamp>,
    /// The newest entries to give; all of them without it.
    pub limit: Option<u64>,
    /// One entry for each plan.
    pub by_plan: bool,
}

/// What the audit log says of one attempt at a write.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum AuditOutcome {
    Succeeded,
    /// It was not sent, or was refused.
    Failed,
    Unknown,
    /// It is in flight.
    Pending,
    /// yuan stopped it before sending.
    Blocked,
    /// It was answered with the result of an earlier one.
    Replayed,
}

impl AuditOutcome {
    pub const ALL: [Self; 6] = [
        Self::Succeeded,
        Self::Failed,
        Self::Unknown,
        Self::Pending,
        Self::Blocked,
        Self::Replayed,
    ];

    pub fn name(self) -> &'static str {
        match self {
            Self::Succeeded => "succeeded",
            Self::Failed => "failed",
            Self::Unknown => "unknown",
            Self::Pending => "pending",
            Self::Blocked => "blocked",
            Self::Replayed => "replayed",
        }
    }

    pub fn named(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|outcome| outcome.name() == name)
    }
}

impl From<Delivery> for AuditOutcome {
    fn from(delivery: Delivery) -> Self {
        match delivery {
            Delivery::NotSent | Delivery::Refused => Self::Failed,
            Delivery::Applied => Self::Succeeded,
            Delivery::Unknown => Self::Unknown,
        }
    }
}
