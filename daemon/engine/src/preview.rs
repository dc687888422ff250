//! Showing one request in place of sending it.

use http::Method;
use indexmap::IndexMap;
use serde::Serialize;
use serde_json::Value;
use yuan_shared::call::{Arguments, Intent, Pages};
use yuan_shared::event::Meta;
use yuan_shared::field_path::plain_text;
use yuan_shared::operation::{Kind, Operation, Place};
use yuan_shared::reply::Shape;
use yuan_shared::{Error, Message, Result, msg};

use crate::admit::{Admitted, Conditions};
use crate::auth::session::Session;
use crate::lookup::{Name, Resolver};
use crate::read::collect::{Collected, collect_operation};
use crate::request::prepared::Prepared;
use crate::request::shown::ShownRequest;
use crate::run::Run;
use crate::sink::Outcome;
use crate::write::Write;

#[derive(Serialize)]
struct DryRun {
    request: ShownRequest,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    resolved: Vec<Name>,
    #[serde(skip_serializing_if = "Option::is_none")]
    diff: Option<Vec<Change>>,
    #[serde(flatten)]
    conditions: Conditions,
}

#[derive(Serialize)]
struct Unconfirmed {
    #[serde(flatten)]
    request: ShownRequest,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    resolved: Vec<Name>,
}

#[derive(Serialize)]
struct Change {
    field: String,
    before: Value,
    after: Value,
    changed: bool,
}

pub async fn dry_run(run: &Run, admitted: &Admitted, obstacle: Option<Message>) -> Result<Outcome> {
    let Admitted {
        call,
        operation,
        session,
        ..
    } = admitted;
    let resolved = Resolver::new(run, admitted)
        .resolve(&admitted.arguments)
        .await?;
    let request = Prepared::new(
        &call.account.service,
        operation,
        &resolved.arguments,
        &run.attachments,
    )?;
    let mut meta = Meta {
        dry_run: true,
        notices: Vec::from_iter(obstacle),
        ..Meta::default()
    };
    let mut diff = None;
    if call.options.intent == Intent::Diff {
        let present = present_record(run, session, &request).await?;
        meta.etag = present.meta.etag.clone();
        let before = present.into_record();
        if request.method == Method::POST && !before.is_null() {
            meta.notices.push(msg!("write.diff_of_action"));
        }
        diff = Some(changes(&request, &before));
    }
    let request = request.shown(session.scheme());
    Outcome::record(
        &DryRun {
            request,
            resolved: resolved.names,
            diff,
            conditions: admitted.conditions(),
        },
        meta,
    )
}

/// The error that asks for `--yes`, or whatever kept the write from being shown.
pub async fn ask_to_confirm(run: &Run, admitted: &Admitted) -> Error {
    let mut write = match Write::new(run, admitted, &admitted.arguments) {
        Ok(write) => write,
        Err(error) => return error,
    };
    let resolved = Resolver::new(run, admitted)
        .resolve(&admitted.arguments)
        .await;
    let preview = resolved.and_then(|resolved| {
        write.resolve(&resolved.arguments)?;
        Ok(Unconfirmed {
            request: write.shown(),
            resolved: resolved.names,
        })
    });
    let error = match preview {
        Ok(preview) => admitted.unconfirmed(preview),
        Err(error) => error,
    };
    write.blocked(error).await
}

/// The record that a write addresses, or nothing where no read gives it.
async fn present_record(run: &Run, session: &Session, request: &Prepared) -> Result<Collected> {
    let is_list = |read: &Operation| {
        read.reply.shape == Shape::List || read.command.last().is_some_and(|verb| verb == "list")
    };
    let Some(read) = request
        .operation
        .read_back
        .as_deref()
        .filter(|read| !is_list(read))
    else {
        return Ok(Collected::default());
    };
    let mut values = IndexMap::new();
    let mut path_values = request.path_values.iter();
    for input in &read.inputs {
        let value = match input.place {
            Place::Path => path_values.next(),
            _ if input.required => request
                .payload
                .as_ref()
                .and_then(|payload| payload.value.get(&input.name)),
            _ => None,
        };
        if let Some(value) = value {
            values.insert(input.flag.clone(), value.clone());
        }
    }
    collect_operation(
        run,
        session,
        read,
        Arguments {
            values,
            ..Arguments::default()
        },
        Pages::default(),
    )
    .await
}

/// Each field that the write names, before and after; for a deletion, every field.
fn changes(request: &Prepared, before: &Value) -> Vec<Change> {
    let deletes = request.method == Method::DELETE;
    let after = match &request.payload {
        Some(payload) if !deletes => payload.shown(),
        _ => Value::Null,
    };
    let (shown_before, shown_after) = (
        request.masked_body(before.clone()),
        request.masked_body(after.clone()),
    );
    let fields = if deletes { before } else { &after };
    let change = |name: &String| {
        let input = request
            .operation
            .inputs
            .iter()
            .find(|input| input.name == *name);
        let is_numeric = input.is_some_and(|input| {
            matches!(input.kind, Kind::Decimal | Kind::Number | Kind::Integer)
        });
        let (old, new) = (&before[name], &after[name]);
        let is_same = old == new
            || ((is_numeric || (old.is_number() && new.is_number())) && is_same_number(old, new));
        Change {
            field: name.clone(),
            before: shown_before[name].clone(),
            after: shown_after[name].clone(),
            changed: !is_same,
        }
    };
    fields
        .as_object()
        .into_iter()
        .flat_map(|fields| fields.keys())
        .map(change)
        .collect()
}

/// `5299` and `"5299.00"` are one amount.
fn is_same_number(left: &Value, right: &Value) -> bool {
    let digits = |value: &Value| {
        let text = plain_text(value);
        match text.split_once('.') {
            Some((_, fraction)) if yuan_shared::is_digits(fraction) => {
                text.trim_end_matches('0').trim_end_matches('.').to_owned()
            }
            _ => text,
        }
    };
    digits(left) == digits(right)
}
