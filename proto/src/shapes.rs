//! Which message carries each of our types. One list serves both directions.
//!
//! To add a field, add it to the message in `schema/` and to its list here.

use yuan_shared::backend::{
    Applying, AuditFilter, AuditOutcome, Caller, Fetch, Keychain, Network, PlanLine,
};
use yuan_shared::call::{Account, Arguments, Batch, Call, Intent, Options, Pages, Upload};
use yuan_shared::error::Failure;
use yuan_shared::event::{BadRow, Data, ListMeta, Meta, Note, Progress, Unit, Verbosity};
use yuan_shared::report::{
    CredentialStore, JobState, JobStatus, LoginMethod, LoginStatus, PendingLogin, Probe, Report,
};
use yuan_shared::service::Service;
use yuan_shared::{Amendment, ColumnFix, Delivery, Error, Message, Result, Suggestion};

use crate::control::{Identity, Stop};
use crate::convert::{Wire, decode, enumeration, list, message, one_of, required};
use crate::wire;

// control.proto

message! { Identity, Identity, [version, commit_date, build_id, sandbox, pid, uptime_seconds, active] }
message! { Stop, StopRequest, [reason, only_if_idle] }

// common.proto

message! { Caller, Caller, [network, keychain, os_user, agent, read_only, timeout, verbosity] }
message! { Network, Network, [https_proxy, http_proxy, no_proxy, roots] }
one_of! { Keychain, Keychain in keychain, [None, Session(bus)] }
enumeration! { Verbosity, Verbosity, [Normal, Verbose, Debug] }
message! { Account, Account, [service, profile, token] }
message! { Service, Service, [name, base_url, insecure_http, conventions] }
message! { Pages, Pages, [page, size, cursor, all, limit, limit_is_default, allow_partial, first] }

// call.proto

message! { Call, Command, [account, operation, arguments, options] }
message! { Arguments, Arguments, [values, params, headers, fields, body, uploads] }
message! { Upload, Upload, [field, file_name, attachment] }
message! { Options, Options, [
    intent, pages, idempotency_key, repeat, scopes, strip_unsafe, live, download, detach, batch, raw,
] }
enumeration! { Intent, Intent, [Unconfirmed, DryRun, Diff, Confirmed] }
message! { Batch, Batch, [attachment, skip_invalid, skip_done, path, source] }
message! { Fetch, Fetch, [url, account, etag] }
message! { AuditFilter, AuditFilter, [service, outcome, since, until, limit, by_plan] }
enumeration! { AuditOutcome, AuditOutcome, [Succeeded, Failed, Unknown, Pending, Blocked, Replayed] }

// plan.proto

message! { PlanLine, PlanLine, [call, has_inline_body] }
message! { Applying, Applying, [is_confirmed, detach, tokens, base_urls] }

// event.proto

enumeration! { Data, DataKind, [Rows, Record, File, Text] }
message! { Message, Message, [key, args] }
message! { Note, Note, [level, message, details] }
message! { Progress, Progress, [done, total, unit] }
enumeration! { Unit, Unit, [Rows, Bytes] }
message! { BadRow, BadRow, [row, cells, occurrence, error] }
message! { Meta, Meta, [
    request_id, list, dry_run, applied, created, etag, plan_id, content_type, status_url, extra,
    notices,
] }
message! { ListMeta, ListMeta, [page, page_size, total, truncated, has_more, next] }

message! { Failure, Failure, [
    subtype, message, hint, suggestion, related_commands, code, retryable, request_id, field, choices,
    delivery, http_status, details,
] }
enumeration! { Delivery, Delivery, [NotSent, Refused, Applied, Unknown] }
one_of! { Suggestion, Suggestion in suggestion, [
    Run(words), Amend(amendment), Replace { typed, meant } in Replacement,
] }
one_of! { Amendment, Amendment in amendment, [
    Confirm, DryRun, AllowPartial, NoPageLimit, Out(name), BatchEncoding(name), BatchSheet(name),
    BatchColumns(fixes),
] }
list! { ColumnFix, ColumnFixes }
one_of! { ColumnFix, ColumnFix in column_fix, [
    Map { column, flag } in MapColumn, Ignore { column } in IgnoreColumn,
] }

one_of! { Report, Report in report, [Login(status), Job(status), Probe(probe)] }
one_of! { LoginStatus, LoginStatus in login_status, [
    LoggedOut { service, profile, next } in LoggedOut,
    Pending { service, profile, login } in Pending,
    Authorized { service, profile, method, user, scopes, token_expires_at, store, pending } in Authorized,
] }
message! { PendingLogin, PendingLogin, [
    verification_url, user_code, extra, device_code, expires_at, scopes, next,
] }
enumeration! { LoginMethod, LoginMethod, [Device, App, Token] }
enumeration! { CredentialStore, CredentialStore, [Environment, File, Keychain] }
message! { JobStatus, JobStatus, [
    job_id, status, command, progress, created_at, started_at, estimated_completion, finished_at, next,
] }
enumeration! { JobState, JobState, [Queued, Running, Succeeded, Failed, Cancelled, Interrupted] }
message! { Probe, Probe, [status, clock_ahead_seconds] }

impl Wire<wire::Failure> for Error {
    fn encode(&self) -> wire::Failure {
        Failure::encode(self)
    }

    fn decode(wire: wire::Failure) -> Result<Self> {
        let failure: Failure = decode(wire)?;
        let mut error = Error::new(failure.subtype, failure.message.clone());
        *error = failure;
        Ok(error)
    }
}

required!(Error, wire::Failure);
