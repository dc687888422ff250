//! What yuan reports about itself: a login, a job, a probe and the daemon. Each serialises as its command's `data`.

use std::path::PathBuf;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::progress::Progress;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Report {
    Login(LoginStatus),
    Job(JobStatus),
    Probe(Probe),
}

impl Report {
    pub fn to_json(&self) -> serde_json::Result<Vec<u8>> {
        match self {
            Self::Login(status) => serde_json::to_vec(status),
            Self::Job(status) => serde_json::to_vec(status),
            Self::Probe(probe) => serde_json::to_vec(probe),
        }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "state", rename_all = "snake_case")]
pub enum LoginStatus {
    LoggedOut {
        service: String,
        profile: String,
        /// The command line that logs in.
        next: String,
    },
    Pending {
        service: String,
        profile: String,
        #[serde(flatten)]
        login: PendingLogin,
    },
    Authorized {
        service: String,
        profile: String,
        method: LoginMethod,
        #[serde(skip_serializing_if = "Option::is_none")]
        user: Option<String>,
        #[serde(skip_serializing_if = "Option::is_none")]
        scopes: Option<Vec<String>>,
        #[serde(skip_serializing_if = "Option::is_none")]
        token_expires_at: Option<Timestamp>,
        #[serde(skip_serializing_if = "Option::is_none")]
        store: Option<CredentialStore>,
        /// A login under way that will replace this one.
        #[serde(skip_serializing_if = "Option::is_none")]
        pending: Option<Box<PendingLogin>>,
    },
}

/// A device login that waits for a person.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct PendingLogin {
    pub verification_url: String,
    pub user_code: Option<String>,
    /// Further fields of the service's reply that its description says to show.
    #[serde(flatten)]
    pub extra: Map<String, Value>,
    /// yuan's own handle for the login, never the service's secret code.
    pub device_code: String,
    pub expires_at: Timestamp,
    pub scopes: Vec<String>,
    /// The command line that waits for it.
    pub next: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum LoginMethod {
    Device,
    App,
    Token,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum CredentialStore {
    Environment,
    File,
    Keychain,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct JobStatus {
    pub job_id: String,
    pub status: JobState,
    pub command: String,
    pub progress: Progress,
    pub created_at: Timestamp,
    pub started_at: Option<Timestamp>,
    pub estimated_completion: Option<Timestamp>,
    pub finished_at: Option<Timestamp>,
    /// The command line to run next.
    pub next: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum JobState {
    Queued,
    Running,
    Succeeded,
    Failed,
    Cancelled,
    /// It is unfinished, and no process is working on it.
    Interrupted,
}

impl JobState {
    pub fn is_final(self) -> bool {
        matches!(self, Self::Succeeded | Self::Failed | Self::Cancelled)
    }
}

/// A service's answer to a request without credentials.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Probe {
    pub status: u16,
    /// How far this machine's clock is ahead of the service's.
    pub clock_ahead_seconds: Option<i64>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum DaemonStatus {
    Running(RunningDaemon),
    Stopped,
    /// This process may not connect to sockets, for the reason given.
    Forbidden(String),
    /// It is alive, and does not answer.
    Unreachable(String),
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct RunningDaemon {
    pub pid: u32,
    pub version: String,
    pub uptime_seconds: u64,
    /// Requests, jobs and pending logins.
    pub active: u32,
    pub same_build: bool,
    pub same_sandbox: bool,
    pub address: Option<PathBuf>,
    pub log: Option<PathBuf>,
}

impl Serialize for DaemonStatus {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        #[derive(Default, Serialize)]
        struct Shown<'a> {
            running: bool,
            #[serde(flatten)]
            daemon: Option<&'a RunningDaemon>,
            #[serde(skip_serializing_if = "Option::is_none")]
            forbidden: Option<&'a str>,
            #[serde(skip_serializing_if = "Option::is_none")]
            unreachable: Option<&'a str>,
        }
        let mut shown = Shown::default();
        match self {
            Self::Running(daemon) => (shown.running, shown.daemon) = (true, Some(daemon)),
            Self::Stopped => {}
            Self::Forbidden(cause) => shown.forbidden = Some(cause),
            Self::Unreachable(cause) => shown.unreachable = Some(cause),
        }
        shown.serialize(serializer)
    }
}
