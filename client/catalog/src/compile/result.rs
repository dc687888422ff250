//! An operation's paging and its reply, which are inferred together since each is evidence of the other.

use serde_json::Value;
use yuan_shared::Result;
use yuan_shared::operation::Place;
use yuan_shared::paging::{Paging, PagingStyle};
use yuan_shared::reply::{Reply, Shape};

use super::inputs::Slot;
use super::paging;
use super::reply::{self, Inferred};
use crate::document::Document;
use crate::document::extension::overlaid;
use crate::document::schema::Schema;
use crate::endpoint::Site;
use crate::wrapper::Wrapper;

pub struct Described<'a> {
    pub paging: Option<Paging>,
    pub reply: Reply,
    /// The schema of the result.
    pub result: Option<Schema<'a>>,
    pub wrapper: Option<Wrapper>,
}

/// `common` is the service's `x-yuan-paging`. Unless the operation `may_page`, only a declaration of its own pages it.
pub fn describe<'a>(
    document: &'a Document,
    site: Site<'a>,
    slots: &[Slot<'a>],
    common: Option<&Paging>,
    may_page: bool,
) -> Result<Described<'a>> {
    let declares_own = site.operation.get("x-yuan-paging").is_some();
    let mut paging = paging::declared(document, site.operation, common, slots)?;
    if !may_page && !declares_own {
        paging = None;
    }
    // What a service says of paging without naming a parameter only adds to a guess.
    let only_adds =
        common.is_some_and(|common| common.param.is_none() && common.size_param.is_none());
    let is_guess = paging.is_none() || (only_adds && !declares_own);
    if paging.is_none() && may_page {
        paging =
            paging::infer(slots, Place::Query).or_else(|| paging::infer_in_body(document, slots));
    }
    // A POST that is not named as a read pages too, where it has both a position and a size.
    if paging.is_none() && site.method == "post" {
        let inferred =
            paging::infer(slots, Place::Query).or_else(|| paging::infer_in_body(document, slots));
        paging = inferred.filter(|paging| paging.param.is_some() && paging.size_param.is_some());
    }
    let has_position = paging.as_ref().is_some_and(|paging| match paging.style {
        // An `offset` with no size beside it may be one of time or place, so only a list's schema confirms it.
        PagingStyle::Offset if is_guess && paging.size_param.is_none() => false,
        style => paging.param.is_some() || (!is_guess && style != PagingStyle::None),
    });
    let Inferred {
        mut reply,
        whole,
        result,
        wrapper,
    } = reply::infer(document, site, has_position);
    if is_guess && matches!(reply.shape, Shape::Record | Shape::File) {
        paging = None;
    }

    if let Some(declaration) = document.root.get("x-yuan-reply") {
        // The service's place for rows says nothing of an operation that has none.
        let (has_rows, rows) = (
            reply.shape == Shape::List || paging.is_some(),
            reply.rows.clone(),
        );
        reply = amend(document, &reply, declaration, has_position)?;
        let made_a_list = has_position && reply.shape == Shape::List;
        if !has_rows && !made_a_list && !declaration["rows"].is_null() {
            reply.rows = rows;
        }
    }
    if let Some(declaration) = site.operation.get("x-yuan-reply") {
        reply = amend(document, &reply, declaration, true)?;
    }
    Ok(Described {
        paging,
        result: whole
            .and_then(|whole| declared_result(whole, &reply))
            .or(result),
        reply,
        wrapper,
    })
}

/// The schema at the place that the reply names for its rows or its data.
fn declared_result<'a>(whole: Schema<'a>, reply: &Reply) -> Option<Schema<'a>> {
    let path = match reply.shape {
        Shape::List => reply.rows.as_ref()?,
        _ => reply.data.as_ref()?,
    };
    path.segments().try_fold(whole, |schema, name| {
        Some(schema.fields().swap_remove(name)?.schema)
    })
}

/// `base`, with the keys of an `x-yuan-reply` in place of its own.
fn amend(
    document: &Document,
    base: &Reply,
    declaration: &Value,
    rows_mean_list: bool,
) -> Result<Reply> {
    let declared: Reply = document.read("x-yuan-reply", declaration)?;
    let mut reply = overlaid(base, declaration)?;
    match (&declared.rows, declared.shape) {
        (Some(_), Shape::Unknown) if rows_mean_list => reply.shape = Shape::List,
        (None, Shape::Record | Shape::File) => reply.rows = None,
        _ => {}
    }
    Ok(reply)
}
