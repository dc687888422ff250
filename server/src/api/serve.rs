//! The way of every API request: who calls, whether they may, what they sent, then one transaction.

use axum::http::{StatusCode, header};
use axum::response::{AppendHeaders, IntoResponse, Response};
use rusqlite::Connection;

use super::field::Kind;
use super::idempotency::Key;
use super::input;
use super::operation::{Answer, Call, Method, Operation};
use crate::auth::bearer;
use crate::database::row::Row;
use crate::incoming::Incoming;
use crate::problem::{Outcome, Problem};

pub fn serve(operation: &Operation, request: &Incoming) -> Outcome<Response> {
    let app = &*request.app;
    let caller = bearer::authorize(request, operation.scope)?;
    let input = input::check(operation, request)?;
    if let (Some(from), Some(to)) = (input.text("from"), input.text("to"))
        && from > to
    {
        return Err(Problem::invalid(
            "to",
            format!("is before the first day, {from}"),
        ));
    }
    let run = |db: &Connection| {
        let id = addressed(operation, request, db)?;
        if operation.method != Method::Get {
            check_version(operation, request, db, id)?;
            check_references(operation, &input, db)?;
            db.prepare_cached("UPDATE company SET revision = revision + 1")?
                .execute([])?;
        }
        let actor = caller.as_ref().map_or("", |caller| &caller.account.name);
        (operation.handler)(&Call {
            app,
            db,
            input: input.clone(),
            id,
            actor,
            today: app.today(),
        })
    };
    let (answer, replayed) = match (operation.method, &caller) {
        (Method::Get, _) | (_, None) => (app.database.read(run)?, false),
        (_, Some(caller)) => match Key::of(request, caller.account.id, &input)? {
            Some(key) => app.database.write(|db| key.once(db, run))?,
            None => (app.database.write(run)?, false),
        },
    };
    let Answer { json, version } = answer;
    let status = if operation.creates {
        StatusCode::CREATED
    } else {
        StatusCode::OK
    };
    let etag = version.map(|version| (header::ETAG, format!("\"{version}\"")));
    let replayed = replayed.then_some(("idempotent-replayed", "true"));
    Ok((
        status,
        [(header::CONTENT_TYPE, "application/json")],
        AppendHeaders(etag),
        AppendHeaders(replayed),
        json,
    )
        .into_response())
}

fn addressed(operation: &Operation, request: &Incoming, db: &Connection) -> Outcome<i64> {
    let Some(target) = operation.target else {
        return Ok(0);
    };
    let segment = request.head.uri.path()[target.path.len()..]
        .split('/')
        .nth(1)
        .unwrap_or_default();
    let id = segment.parse().map_err(|_| {
        Problem::not_found(format!("the path needs the {}'s numeric ID", target.noun.0))
    })?;
    if target.exists(db, id)? {
        Ok(id)
    } else {
        Err(Problem::not_found(target.missing(id)))
    }
}

fn check_version(
    operation: &Operation,
    request: &Incoming,
    db: &Connection,
    id: i64,
) -> Outcome<()> {
    let (Some(target), Some(wanted)) = (operation.target, request.header("if-match")) else {
        return Ok(());
    };
    let version = Row::load(db, target.table, id)?
        .integer("version")
        .unwrap_or_default()
        .to_string();
    // Quotes are optional, since shells eat them.
    if wanted
        .split(',')
        .map(str::trim)
        .any(|tag| tag == "*" || tag.trim_matches('"') == version)
    {
        return Ok(());
    }
    let message = format!(
        "The {} has changed and is now at version {version}. Read it again.",
        target.noun.0
    );
    Err(Problem::new(
        StatusCode::PRECONDITION_FAILED,
        "version_changed",
        message,
    ))
}

fn check_references(operation: &Operation, input: &Row, db: &Connection) -> Outcome<()> {
    let mut faults = std::collections::BTreeMap::new();
    for field in &operation.inputs {
        if let (Kind::Id(target), Some(id)) = (field.kind, input.integer(field.name))
            && !target.exists(db, id)?
        {
            faults.insert(field.name.to_owned(), target.missing(id));
        }
    }
    if faults.is_empty() {
        Ok(())
    } else {
        Err(Problem::invalid_fields(faults))
    }
}
