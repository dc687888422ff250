//! A job as it is kept on disk. Every later release must read these shapes, so they change only with the format.
//!
//! Format 1 has only a call, and no `maker`. The operation and the service are kept as the index keeps them.

use std::time::Duration;

use serde::{Deserialize, Serialize};
use serde_json::Value;
use yuan_shared::backend::{Caller, Keychain, Network, PlanLine, Tokens};
use yuan_shared::call::{Account, Arguments, Batch, Call, Intent, Options, Pages};
use yuan_shared::event::{BadRow, Meta, Verbosity};
use yuan_shared::operation::Operation;
use yuan_shared::service::Service;
use yuan_shared::{Error, Result};

use crate::identity::Identity;

pub const JOB_FORMAT: u32 = 2;

/// What a job was asked. It has no place for a token from the environment.
#[derive(Serialize, Deserialize)]
pub struct StoredJob {
    caller: StoredCaller,
    /// It has either a call, or work on a plan.
    call: Option<StoredCall>,
    plan: Option<StoredPlanWork>,
    #[serde(default)]
    pub token_services: Vec<String>,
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
pub struct StoredCall {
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

/// What a job does.
pub enum Work {
    Call(Box<Call>),
    CreatePlan(Vec<PlanLine>),
    ApplyPlan { id: String, repeat: bool },
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum StoredPlanWork {
    Create(Vec<StoredLine>),
    Apply { id: String, repeat: bool },
}

#[derive(Serialize, Deserialize)]
struct StoredLine {
    call: StoredCall,
    has_inline_body: bool,
}

impl StoredCall {
    pub fn new(call: Call) -> Self {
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
            detach: _,
            batch,
            raw,
        } = options;
        Self {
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
        }
    }

    /// `tokens` are from the environment of whoever takes it up.
    pub fn into_call(self, tokens: &Tokens) -> Call {
        let Self {
            account: StoredAccount { service, profile },
            operation,
            arguments,
            options,
        } = self;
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
        let token = tokens.get(&service.name).cloned();
        Call {
            account: Account {
                service,
                profile,
                token,
            },
            operation,
            arguments,
            options,
        }
    }
}

impl StoredJob {
    /// `detach` says that nobody waits. A caller who does wait bounds only the waiting.
    pub fn new(caller: &Caller, work: Work, detach: bool, attachments: usize) -> Self {
        let Caller {
            network,
            keychain,
            os_user,
            agent,
            read_only,
            timeout,
            verbosity: _,
        } = caller.clone();
        let timeout = if detach { timeout } else { None };
        let line = |line: PlanLine| StoredLine {
            call: StoredCall::new(line.call),
            has_inline_body: line.has_inline_body,
        };
        let (call, plan) = match work {
            Work::Call(call) => (Some(StoredCall::new(*call)), None),
            Work::CreatePlan(lines) => (
                None,
                Some(StoredPlanWork::Create(
                    lines.into_iter().map(line).collect(),
                )),
            ),
            Work::ApplyPlan { id, repeat } => (None, Some(StoredPlanWork::Apply { id, repeat })),
        };
        Self {
            caller: StoredCaller {
                network,
                keychain,
                os_user,
                agent,
                read_only,
                timeout,
            },
            call,
            plan,
            attachments,
            maker: None,
            token_services: Vec::new(),
        }
    }

    pub fn is_one_call(&self) -> bool {
        self.call.is_some()
    }

    /// The services whose tokens must come from the environment, if the job needs any.
    pub fn token_services(&self) -> Vec<&str> {
        match &self.call {
            Some(call) => vec![&call.account.service.name],
            None => self.token_services.iter().map(String::as_str).collect(),
        }
    }

    pub fn into_request(self, tokens: &Tokens) -> Result<(Caller, Work)> {
        let StoredCaller {
            network,
            keychain,
            os_user,
            agent,
            read_only,
            timeout,
        } = self.caller;
        let caller = Caller {
            network,
            keychain,
            os_user,
            agent,
            read_only,
            timeout,
            verbosity: Verbosity::Normal,
        };
        let line = |line: StoredLine| PlanLine {
            call: line.call.into_call(tokens),
            has_inline_body: line.has_inline_body,
        };
        let work = match (self.call, self.plan) {
            (Some(call), _) => Work::Call(call.into_call(tokens).into()),
            (None, Some(StoredPlanWork::Create(lines))) => {
                Work::CreatePlan(lines.into_iter().map(line).collect())
            }
            (None, Some(StoredPlanWork::Apply { id, repeat })) => Work::ApplyPlan { id, repeat },
            (None, None) => return Err(Error::bug("the job has no work")),
        };
        Ok((caller, work))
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
