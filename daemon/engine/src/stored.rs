//! A job as it is kept on disk. Every later release must read these shapes, so they change only with the format.
//!
//! Format 1 lacks `maker`. The operation and the service are kept as the index keeps them.

use std::time::Duration;

use serde::{Deserialize, Serialize};
use serde_json::Value;
use yuan_shared::backend::{Caller, Keychain, Network};
use yuan_shared::call::{Account, Arguments, Batch, Call, Intent, Options, Pages};
use yuan_shared::event::{BadRow, Event, Meta, Verbosity};
use yuan_shared::operation::Operation;
use yuan_shared::service::Service;
use yuan_shared::{Error, Secret};

use crate::identity::Identity;

pub const JOB_FORMAT: u32 = 2;

/// What a job was asked. It has no place for a token from the environment.
#[derive(Serialize, Deserialize)]
pub struct StoredJob {
    caller: StoredCaller,
    call: StoredCall,
    pub attachments: usize,
    #[serde(default)]
    pub maker: Option<Identity>,
}

#[derive(Serialize, Deserialize)]
struct StoredCaller {
    network: Network,
    keychain: Keychain,
    os_user: String,
    agent: Option<String>,
    read_only: bool,
    timeout: Option<Duration>,
}

#[derive(Serialize, Deserialize)]
struct StoredCall {
    account: StoredAccount,
    operation: Operation,
    arguments: Arguments,
    options: StoredOptions,
}

#[derive(Serialize, Deserialize)]
struct StoredAccount {
    service: Service,
    profile: String,
}

#[derive(Serialize, Deserialize)]
struct StoredOptions {
    intent: Intent,
    pages: Pages,
    idempotency_key: Option<String>,
    repeat: bool,
    scopes: Option<Vec<String>>,
    strip_unsafe: bool,
    download: bool,
    batch: Option<Batch>,
    #[serde(default)]
    raw: bool,
}

impl StoredJob {
    pub fn new(caller: &Caller, call: Call, attachments: usize, maker: Identity) -> Self {
        let Caller {
            network,
            keychain,
            os_user,
            agent,
            read_only,
            timeout,
            verbosity: _,
        } = caller.clone();
        let Call {
            account:
                Account {
                    service,
                    profile,
                    token: _,
                },
            operation,
            arguments,
            options,
        } = call;
        let Options {
            intent,
            pages,
            idempotency_key,
            repeat,
            scopes,
            strip_unsafe,
            live: _,
            download,
            detach,
            batch,
            raw,
        } = options;
        // A caller who waits for a batch bounds only the waiting.
        let timeout = if detach { timeout } else { None };
        Self {
            caller: StoredCaller {
                network,
                keychain,
                os_user,
                agent,
                read_only,
                timeout,
            },
            call: StoredCall {
                account: StoredAccount { service, profile },
                operation,
                arguments,
                options: StoredOptions {
                    intent,
                    pages,
                    idempotency_key,
                    repeat,
                    scopes,
                    strip_unsafe,
                    download,
                    batch,
                    raw,
                },
            },
            attachments,
            maker: Some(maker),
        }
    }

    pub fn service_name(&self) -> &str {
        &self.call.account.service.name
    }

    /// `token` is from the environment of whoever takes the job up.
    pub fn into_request(self, token: Option<Secret>) -> (Caller, Call) {
        let StoredCaller {
            network,
            keychain,
            os_user,
            agent,
            read_only,
            timeout,
        } = self.caller;
        let StoredCall {
            account: StoredAccount { service, profile },
            operation,
            arguments,
            options,
        } = self.call;
        let StoredOptions {
            intent,
            pages,
            idempotency_key,
            repeat,
            scopes,
            strip_unsafe,
            download,
            batch,
            raw,
        } = options;
        let options = Options {
            intent,
            pages,
            idempotency_key,
            repeat,
            scopes,
            strip_unsafe,
            download,
            batch,
            raw,
            live: false,
            detach: false,
        };
        let caller = Caller {
            network,
            keychain,
            os_user,
            agent,
            read_only,
            timeout,
            verbosity: Verbosity::Normal,
        };
        (
            caller,
            Call {
                account: Account {
                    service,
                    profile,
                    token,
                },
                operation,
                arguments,
                options,
            },
        )
    }
}

/// A line of a batch's plan.
#[derive(Serialize, Deserialize)]
pub struct PlannedRow {
    pub row: u64,
    /// With their secrets masked.
    pub cells: Vec<Value>,
    pub occurrence: u64,
    pub step: Step,
}

#[derive(Serialize, Deserialize)]
pub enum Step {
    Send {
        typed: Box<Arguments>,
        /// With IDs in place of names, where there were any.
        resolved: Option<Box<Arguments>>,
    },
    /// An earlier command did it, at this time.
    Skip(i64),
    Invalid(Error),
}

impl PlannedRow {
    pub fn bad_row(&self, error: Error) -> Event {
        Event::BadRow(Box::new(BadRow {
            row: self.row,
            cells: self.cells.clone(),
            occurrence: self.occurrence,
            error,
        }))
    }
}

/// What a job's output holds besides data.
#[derive(Serialize, Deserialize)]
pub enum StoredEvent {
    Batch(Value),
    BadRow(Box<BadRow>),
    Done(Box<Meta>),
    Failed(Error),
}
