//! One command, as the engine runs it. Generated commands, `yuan api`, batch rows, jobs and MCP tools all become this.

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::operation::{Operation, Risk};
use crate::service::Service;
use crate::{Error, Secret};

pub const DEFAULT_PROFILE: &str = "default";

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Call {
    pub account: Account,
    pub operation: Operation,
    pub arguments: Arguments,
    pub options: Options,
}

impl Call {
    pub fn new(account: Account, operation: Operation, arguments: Arguments) -> Self {
        Self {
            account,
            operation,
            arguments,
            options: Options::default(),
        }
    }

    /// The words after `yuan` that name the command.
    pub fn command(&self) -> Vec<String> {
        match self.operation.command.as_slice() {
            [] => vec!["api".into(), self.operation.method.clone()],
            words => [std::slice::from_ref(&self.account.service.name), words].concat(),
        }
    }

    /// Whether running it may change anything at the service.
    pub fn writes(&self) -> bool {
        self.operation.risk != Risk::Read && self.options.intent == Intent::Confirmed
    }
}

/// A service, and as whom it is called.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Account {
    pub service: Service,
    pub profile: String,
    /// From the caller's environment. It wins over a login, and is never stored.
    pub token: Option<Secret>,
}

impl Account {
    /// `auth VERB` for this service and profile, as words after `yuan`.
    pub fn auth_command(&self, verb: &str, rest: &[&str]) -> Vec<String> {
        let profile: &[&str] = if self.profile == DEFAULT_PROFILE {
            &[]
        } else {
            &["--as", &self.profile]
        };
        let words = [
            &["auth", verb, "--service", &self.service.name],
            profile,
            rest,
        ]
        .concat();
        words.into_iter().map(str::to_owned).collect()
    }
}

/// What the caller gave, not yet checked.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Arguments {
    /// By flag. Text is converted to the input's type.
    pub values: IndexMap<String, Value>,
    /// Query parameters, passed on unchecked.
    pub params: Vec<(String, String)>,
    pub headers: Vec<(String, String)>,
    /// Dotted body fields, passed on unchecked.
    pub fields: Vec<(String, String)>,
    /// The body that flags and fields are laid over.
    pub body: Option<Value>,
    pub uploads: Vec<Upload>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Upload {
    /// The multipart field it fills; `None` where it is the whole body.
    pub field: Option<String>,
    pub file_name: String,
    /// Its place among the request's attachments; `None` in a dry run whose file does not exist.
    pub attachment: Option<usize>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Options {
    pub intent: Intent,
    pub pages: Pages,
    pub idempotency_key: Option<String>,
    pub repeat: bool,
    /// The only scopes that the call may use.
    pub scopes: Option<Vec<String>>,
    pub strip_unsafe: bool,
    /// Results are printed as they arrive, so a list cannot be read a second time.
    pub live: bool,
    /// There is a file to take a reply that is not JSON.
    pub download: bool,
    /// Run as a job, and answer with its ID.
    pub detach: bool,
    pub batch: Option<Batch>,
    /// Make one request, and give its reply as it came.
    pub raw: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Intent {
    #[default]
    Unconfirmed,
    DryRun,
    /// A dry run that also reads the record.
    Diff,
    Confirmed,
}

/// Which rows of a list are wanted.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Pages {
    /// From 1.
    pub page: Option<u64>,
    pub size: Option<u64>,
    /// Where an earlier result was cut, on a service without page numbers.
    pub cursor: Option<String>,
    /// Go on to the end of the list.
    pub all: bool,
    /// The most pages to read.
    pub limit: Option<u64>,
    /// The caller named no limit, so being cut by it may come as a surprise.
    pub limit_is_default: bool,
    pub allow_partial: bool,
    /// Only this many rows, from the start of the list.
    pub first: Option<u64>,
}

impl Pages {
    /// Whether the caller named any rows, and does not just take what one request gives.
    pub fn is_given(&self) -> bool {
        self.all || self.names_some_rows()
    }

    /// Whether the caller asked for certain rows, which only a list has.
    pub fn names_some_rows(&self) -> bool {
        self.page.or(self.size).or(self.first).is_some() || self.cursor.is_some()
    }
}

/// Run the command once for each line of an attachment, which is a [`BatchRow`] as JSON.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Batch {
    pub attachment: usize,
    pub skip_invalid: bool,
    /// Leave out the rows that another run sent lately.
    #[serde(default)]
    pub skip_done: bool,
    /// The file's absolute path, or `-`. A later run of the same one may carry on.
    #[serde(default)]
    pub path: String,
    /// The client's own account of the file, handed back with the result.
    pub source: Value,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct BatchRow {
    /// As a spreadsheet numbers it.
    pub row: u64,
    /// As they were read, for the file of failed rows.
    pub cells: Vec<Value>,
    pub values: IndexMap<String, Value>,
    pub fields: Vec<(String, String)>,
    /// Which of several identical rows this was, where it comes from a file of failed rows.
    pub occurrence: Option<u64>,
    /// The record's read-only `version`, where the file is an export that has one.
    pub version: Option<String>,
    /// A cell that the client could not read.
    pub error: Option<Error>,
}
