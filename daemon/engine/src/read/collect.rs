//! Reads that the engine makes for itself, whose results stay in memory.

use std::sync::Arc;

use serde_json::Value;
use yuan_shared::call::{Arguments, Options, Pages};
use yuan_shared::event::Meta;
use yuan_shared::operation::Operation;
use yuan_shared::{Error, Result};

use super::paging::{self, Reads};
use crate::auth::session::Session;
use crate::request::check::check;
use crate::request::prepared::Prepared;
use crate::run::Run;
use crate::sink::{Collector, Returned};

#[derive(Default)]
pub struct Collected {
    /// A record counts as one row.
    pub rows: Vec<Value>,
    pub meta: Meta,
}

impl Collected {
    pub fn into_record(self) -> Value {
        self.rows.into_iter().next().unwrap_or_default()
    }

    pub fn is_whole(&self) -> bool {
        !self.meta.list.as_ref().is_some_and(|list| list.truncated)
    }
}

/// Runs an operation that serves another: a look-up's list, a poll's status, or the read of a record to be written.
pub async fn collect_operation(
    run: &Run,
    session: &Session,
    operation: &Operation,
    arguments: Arguments,
    pages: Pages,
) -> Result<Collected> {
    collect(
        run,
        session,
        &prepare_operation(session, operation, arguments)?,
        pages,
    )
    .await
}

pub fn prepare_operation(
    session: &Session,
    operation: &Operation,
    arguments: Arguments,
) -> Result<Prepared> {
    session.require(&operation.access)?;
    let arguments = check(operation, arguments, true)?;
    Prepared::new(
        &session.account.service,
        &Arc::new(operation.clone()),
        &arguments,
        &[],
    )
}

pub async fn collect(
    run: &Run,
    session: &Session,
    request: &Prepared,
    pages: Pages,
) -> Result<Collected> {
    let collector = Collector::default();
    let options = Options {
        pages,
        ..Options::default()
    };
    let outcome = Box::pin(paging::read(
        run,
        &Reads(session),
        request,
        &options,
        &collector,
    ))
    .await?;
    let rows = match outcome.returned {
        Returned::Record(json) => vec![serde_json::from_slice(&json).map_err(Error::bug)?],
        Returned::Nothing | Returned::Report(_) => collector.into_rows(),
    };
    Ok(Collected {
        rows,
        meta: outcome.meta,
    })
}
