//! What stands between a call and the service: the caller's own limits, and confirmation.

use serde_json::{Map, Value, json};
use yuan_shared::call::{Call, Intent};
use yuan_shared::operation::Risk;
use yuan_shared::{Amendment, Error, Result, Subtype, msg, shell};

use crate::auth::{Session, scopes};
use crate::run::Run;

/// Refuses what `YUAN_READ_ONLY` or `--scope` rules out. Neither can be widened by `--yes`.
pub(crate) fn narrow(run: &Run, call: &Call) -> Result<()> {
    let operation = &call.operation;
    let writes = operation.risk != Risk::Read;
    if writes && run.caller.read_only {
        return Err(
            Error::new(Subtype::ReadOnly, msg!("gate.read_only")).suggest_with(Amendment::DryRun)
        );
    }
    let Some(allowed) = &call.options.scopes else {
        return Ok(());
    };
    let mut missing = scopes::missing(
        &call.account.service.conventions.login,
        allowed,
        &operation.access.scopes,
    );
    if writes && operation.access.scopes.iter().all(Vec::is_empty) {
        // The description names no scope, so the command's own noun stands for one.
        let nouns = operation
            .command
            .split_last()
            .map_or(&[][..], |(_, nouns)| nouns);
        let permits = |scope: &String| {
            scope
                .split_once(':')
                .is_some_and(|(noun, action)| action != "read" && nouns.iter().any(|it| it == noun))
        };
        if !allowed.iter().any(permits) {
            missing.push(format!(
                "{}:write",
                nouns.last().map_or("api", String::as_str)
            ));
        }
    }
    if missing.is_empty() {
        return Ok(());
    }
    let error = Error::new(
        Subtype::OutsideScope,
        msg!("gate.outside_scope", scopes = missing.join(" ")),
    );
    Err(error
        .detail("required_scopes", missing)
        .detail("current_scopes", allowed))
}

pub(crate) fn is_rehearsal(call: &Call) -> bool {
    matches!(call.options.intent, Intent::DryRun | Intent::Diff)
}

/// Whether the call is a write that nobody has confirmed.
pub(crate) fn needs_confirmation(call: &Call) -> bool {
    call.operation.risk != Risk::Read && call.options.intent == Intent::Unconfirmed
}

/// What a person should know besides the request: its risk, and what would still stop it.
pub(crate) fn standing(session: &Session, call: &Call) -> Map<String, Value> {
    let access = &call.operation.access;
    let missing = session.missing(access);
    let mut standing = Map::from_iter([
        ("risk".into(), json!(call.operation.risk)),
        ("missing_scopes".into(), json!(missing)),
    ]);
    if !missing.is_empty() && session.lacks(&missing).subtype == Subtype::RoleForbids {
        standing.insert("role_forbids".into(), true.into());
    } else if !missing.is_empty() || (access.needs_login && !session.has_credential()) {
        standing.insert(
            "login".into(),
            format!("yuan {}", shell::join(session.login_command(&missing))).into(),
        );
    }
    standing
}

pub(crate) fn unconfirmed(session: &Session, call: &Call, preview: Value) -> Error {
    let command = shell::join(call.command());
    let message = match call.operation.risk {
        Risk::Destructive => msg!("gate.confirm_destructive", command = command),
        _ => msg!("gate.confirm", command = command),
    };
    let mut error = Error::new(Subtype::ConfirmationRequired, message)
        .detail("preview", preview)
        .suggest_with(Amendment::Confirm);
    error.details.extend(standing(session, call));
    error
}
