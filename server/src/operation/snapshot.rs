//! A page of a list that was asked for with the `snapshot` parameter.

use rusqlite::Connection;
use yuan_shared::paging::NEW_SNAPSHOT;

use super::declaration::Operation;
use super::input::Input;
use super::rows::Rows;
use super::shape::{PageRequest, without_paging};
use crate::app::App;
use crate::auth::actor::Actor;
use crate::database::view::View;
use crate::problem::{Problem, Result};
use crate::snapshots::{FirstPage, Subject, expired};

pub fn subject(operation: &Operation, actor: &Actor, input: &Input) -> Subject {
    let filters = without_paging(input.values().clone()).fingerprint();
    Subject {
        account: actor.account.as_ref().map(|account| account.id),
        query: format!("{} {:?} {filters}", operation.path, input.id),
    }
}

/// `read` runs the list in a transaction, with a date as today's.
pub fn page(
    app: &App,
    subject: Subject,
    token: &str,
    input: &Input,
    read: impl Fn(&Connection, &str) -> Result<Rows>,
) -> Result<Rows> {
    let request = PageRequest::of(input.values())?;
    let positions = request.start()..request.end();
    if token != NEW_SNAPSHOT {
        let moment = app.snapshots.find(token, &subject)?;
        let page = moment
            .view
            .read(&app.database, |db| read(db, &moment.today))?;
        // If this page is the last, the view's transaction must be free to end.
        drop(moment);
        let mut page = page.ok_or_else(expired)?;
        app.snapshots.mark_read(token, positions);
        page.snapshot = Some(token.to_owned());
        return Ok(page);
    }
    let today = app.today();
    let (view, mut page) = View::open(&app.database, |db| read(db, &today))?;
    let Some(paging) = page.paging else {
        return Err(Problem::internal("a list's reply has no total"));
    };
    let is_whole = page.iter().len() as i64 == paging.total;
    if !is_whole {
        let first = FirstPage {
            view,
            today,
            rows: positions,
            total: paging.total,
        };
        page.snapshot = Some(app.snapshots.keep(subject, first)?);
    }
    Ok(page)
}
