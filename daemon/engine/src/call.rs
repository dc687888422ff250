//! The way of every call: check, narrow, look up names, then read, rehearse or write.

use std::sync::Arc;

use serde_json::{Value, json};
use yuan_shared::call::{Arguments, Call, Intent, Options, Pages};
use yuan_shared::event::{Data, Event, Meta};
use yuan_shared::operation::{Operation, Place, Risk};
use yuan_shared::reply::Shape;
use yuan_shared::{Error, Result, json_text, msg};

use crate::auth::Session;
use crate::lookup::Resolver;
use crate::request::{Prepared, check};
use crate::run::Run;
use crate::write::Write;
use crate::{gate, jobs, paging, poll};

pub(crate) async fn perform(run: &Run, call: Call) -> Result<Meta> {
    if call.options.batch.is_some() {
        return Box::pin(jobs::batch::perform(run, &call, None)).await;
    }
    let operation = Arc::new(call.operation.clone());
    let mut arguments = check(
        &operation,
        call.arguments.clone(),
        call.options.strip_unsafe,
    )?;
    let session = Arc::new(Session::open(run, call.account.clone(), &operation.access).await?);
    let service = &call.account.service;
    if operation.risk != Risk::Read && !gate::is_rehearsal(&call) {
        return Box::pin(write(run, &session, &call, &operation, arguments)).await;
    }
    let narrowed = gate::narrow(run, &call);
    if !gate::is_rehearsal(&call) {
        narrowed
            .clone()
            .and_then(|()| session.require(&operation.access))?;
    }
    let resolved = Resolver::new(run, &session)
        .resolve(&operation, &mut arguments)
        .await?;
    let request = Prepared::new(run, service, &operation, &arguments)?;
    if !gate::is_rehearsal(&call) {
        return match operation.poll {
            None => paging::read(run, &session, &request, &call.options).await,
            Some(_) => Box::pin(poll::after_read(run, &session, &request)).await,
        };
    }
    let mut data = json!({"request": request.preview(&session)});
    let mut meta = Meta {
        dry_run: true,
        notices: narrowed
            .err()
            .map(|error| error.message.clone())
            .into_iter()
            .collect(),
        ..Meta::default()
    };
    let changes = if call.options.intent == Intent::Diff {
        Some(diff(run, &session, &request, &mut meta).await?)
    } else {
        None
    };
    if let Value::Object(data) = &mut data {
        data.extend((!resolved.is_empty()).then(|| ("resolved".into(), resolved.into())));
        data.extend(changes.map(|changes| ("diff".into(), changes)));
        data.extend(gate::standing(&session, &call));
    }
    run.answer(&data).await.map(|_| meta)
}

async fn write(
    run: &Run,
    session: &Arc<Session>,
    call: &Call,
    operation: &Arc<Operation>,
    mut arguments: Arguments,
) -> Result<Meta> {
    let mut write = Write::new(run, session, call, operation, &arguments, None)?;
    let admitted = async {
        gate::narrow(run, call)?;
        if !gate::needs_confirmation(call) {
            session.require(&operation.access)?;
            // A write that is done may have changed the very names that it was given.
            if let Some(done) = write.done_before().await? {
                return Ok(Some(done));
            }
        }
        let resolved = Resolver::new(run, session)
            .resolve(operation, &mut arguments)
            .await?;
        write.resolve(&arguments)?;
        if gate::needs_confirmation(call) {
            let mut preview = write.request.preview(session);
            if !resolved.is_empty() {
                preview["resolved"] = resolved.into();
            }
            return Err(gate::unconfirmed(session, call, preview));
        }
        Ok(None)
    };
    let done = match admitted.await {
        Ok(Some(earlier)) => earlier,
        Ok(None) => write.send(call.options.download).await?,
        Err(error) => return Err(write.blocked(error).await),
    };
    poll::after_write(run, session, &write.request, done).await
}

/// Each field that the write names, before and after; for a deletion, every field.
async fn diff(run: &Run, session: &Session, request: &Prepared, meta: &mut Meta) -> Result<Value> {
    let mut before = Value::Null;
    if let Some(read) = request.operation.read_back.as_deref().filter(|read| {
        read.reply.shape != Shape::List && read.command.last().is_none_or(|verb| verb != "list")
    }) {
        let in_path = read
            .inputs
            .iter()
            .filter(|input| input.place == Place::Path)
            .map(|input| input.flag.clone());
        let mut values: indexmap::IndexMap<_, _> =
            in_path.zip(request.path_values.iter().cloned()).collect();
        let sent = |name: &str| request.payload.as_ref()?.value.get(name).cloned();
        values.extend(
            read.inputs
                .iter()
                .filter(|input| input.required && input.place != Place::Path)
                .filter_map(|input| Some((input.flag.clone(), sent(&input.name)?))),
        );
        let (record, read) = gather_with(
            run,
            session,
            read,
            Arguments {
                values,
                ..Arguments::default()
            },
            Pages::default(),
        )
        .await?;
        (before, meta.etag) = (
            request.masked(record.into_iter().next().unwrap_or_default()),
            read.etag,
        );
    }
    let after = request
        .payload
        .as_ref()
        .map(|payload| request.masked(payload.shown()))
        .unwrap_or_default();
    if request.method == http::Method::POST && !before.is_null() {
        meta.notices.push(msg!("write.diff_of_action"));
    }
    let deletes = request.method == http::Method::DELETE;
    let names = if deletes { &before } else { &after }
        .as_object()
        .into_iter()
        .flat_map(|fields| fields.keys());
    let change = |name: &String| {
        let (before, after) = (
            &before[name],
            if deletes { &Value::Null } else { &after[name] },
        );
        json!({"field": name, "before": before, "after": after, "changed": before != after})
    };
    Ok(names.map(change).collect())
}

/// The rows of a read that the engine makes for itself, up to `limit` pages, and whether they are all.
pub(crate) async fn gather(
    run: &Run,
    session: &Session,
    operation: &Operation,
    arguments: Arguments,
    limit: Option<u64>,
) -> Result<(Vec<Value>, bool)> {
    let (rows, meta) = gather_with(
        run,
        session,
        operation,
        arguments,
        Pages {
            all: true,
            limit,
            ..Pages::default()
        },
    )
    .await?;
    Ok((rows, !meta.list.is_some_and(|list| list.truncated)))
}

/// A record counts as one row.
pub(crate) async fn gather_with(
    run: &Run,
    session: &Session,
    operation: &Operation,
    arguments: Arguments,
    pages: Pages,
) -> Result<(Vec<Value>, Meta)> {
    if operation.risk != Risk::Read {
        return Err(Error::bug(format!(
            "{} is a write, and cannot serve another command",
            operation.command.join(" ")
        )));
    }
    session.require(&operation.access)?;
    let request = Prepared::new(
        run,
        &session.account.service,
        &Arc::new(operation.clone()),
        &check(operation, arguments, true)?,
    )?;
    gather_from(run, session, &request, pages).await
}

pub(crate) async fn gather_from(
    run: &Run,
    session: &Session,
    request: &Prepared,
    pages: Pages,
) -> Result<(Vec<Value>, Meta)> {
    let (inner, mut events) = run.diverted();
    let reading = async move {
        Box::pin(paging::read(
            &inner,
            session,
            request,
            &Options {
                pages,
                ..Options::default()
            },
        ))
        .await
    };
    let gathering = async {
        let mut rows = Vec::new();
        while let Some(event) = events.recv().await {
            match event {
                Event::Data(Data::Rows, lines) => {
                    rows.extend(json_text::lines(&lines).flat_map(serde_json::from_slice::<Value>))
                }
                Event::Data(Data::Record, json) => {
                    rows.extend(serde_json::from_slice::<Value>(&json))
                }
                Event::Restart => rows.clear(),
                Event::Note(_) => run.emit(event).await,
                _ => {}
            }
        }
        rows
    };
    let (meta, rows) = tokio::join!(reading, gathering);
    Ok((rows, meta?))
}
