//! The one way in which an operation runs. A rule that holds for every operation belongs in [`run_on`].

use std::collections::BTreeMap;

use axum::http::StatusCode;
use rusqlite::Connection;

use super::call::Call;
use super::declaration::Operation;
use super::field::{Kind, SNAPSHOT};
use super::input::Input;
use super::rows::Rows;
use super::snapshot;
use super::target::Target;
use crate::app::App;
use crate::auth::actor::Actor;
use crate::database::matches;
use crate::database::values::Values;
use crate::problem::{Problem, Result};

/// Runs the operation in a transaction of its own. A write that is refused changes nothing.
pub fn run(app: &App, operation: &Operation, actor: &Actor, input: &Input) -> Result<Rows> {
    let work = |db: &Connection| run_in(db, app, operation, actor, input);
    if operation.writes() {
        app.database.write(work)
    } else if operation.paged
        && let Some(token) = input.values().text(SNAPSHOT.name)?
    {
        let subject = snapshot::subject(operation, actor, input);
        snapshot::page(app, subject, token, input, |db, today| {
            run_on(db, today.to_owned(), app, operation, actor, input)
        })
    } else {
        app.database.read(work)
    }
}

/// Runs the operation in the caller's transaction, for a caller that stores something of its own with the write. The
/// caller must roll back on an error.
pub fn run_in(
    db: &Connection,
    app: &App,
    operation: &Operation,
    actor: &Actor,
    input: &Input,
) -> Result<Rows> {
    run_on(db, app.today(), app, operation, actor, input)
}

fn run_on(
    db: &Connection,
    today: String,
    app: &App,
    operation: &Operation,
    actor: &Actor,
    input: &Input,
) -> Result<Rows> {
    actor.require(operation.scope)?;
    match (operation.target, input.id) {
        (Some(target), Some(id)) => check_record(db, target, id, input.versions.as_deref())?,
        (None, None) => {}
        _ => {
            let cause = format!(
                "{}: the input's ID does not fit the path",
                operation.command
            );
            return Err(Problem::internal(cause));
        }
    }
    if operation.writes() {
        check_references(db, operation, input.values())?;
        matches::invalidate(db)?;
    }
    (operation.handler)(&Call {
        db,
        matches: &app.matches,
        actor,
        id: input.id,
        input: input.values(),
        today,
    })
}

fn check_record(db: &Connection, target: &Target, id: i64, versions: Option<&[i64]>) -> Result<()> {
    if !target.exists(db, id)? {
        return Err(Problem::not_found(target.missing(id)));
    }
    let Some(versions) = versions else {
        return Ok(());
    };
    let version: i64 = Values::load(db, target.table, id)?.get("version")?;
    if versions.contains(&version) {
        return Ok(());
    }
    let noun = target.noun.en;
    Err(Problem::new(
        StatusCode::PRECONDITION_FAILED,
        "version_changed",
        format!("The {noun} has changed and is now at version {version}. Read it again."),
    ))
}

fn check_references(db: &Connection, operation: &Operation, input: &Values) -> Result<()> {
    let mut faults = BTreeMap::new();
    for field in &operation.inputs {
        if let Kind::Id(target) = field.kind
            && let Some(id) = input.integer(field.name)?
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
