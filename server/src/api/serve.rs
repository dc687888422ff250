//! Turns an HTTP request into an operation's actor and input, and its rows into the response.

use axum::http::{HeaderValue, StatusCode, header};
use axum::response::{IntoResponse, Response};
use serde_json::{Map, Value};

use super::bearer;
use super::idempotency::Key;
use super::reply::Reply;
use crate::incoming::Incoming;
use crate::operation::declaration::Operation;
use crate::operation::input::{Input, InputBuilder};
use crate::operation::run::{run, run_in};
use crate::operation::target::Target;
use crate::problem::{Problem, Result};

pub fn serve(operation: &Operation, request: &Incoming) -> Result<Response> {
    let app = &*request.app;
    let actor = bearer::actor(request, operation.scope)?;
    // `run` checks this too, but a caller without the scope must get neither input errors nor a replayed reply.
    actor.require(operation.scope)?;
    let mut input = checked_input(operation, request)?;
    let key = match &actor.account {
        Some(account) if operation.writes() => Key::of(request, account.id, input.values())?,
        _ => None,
    };
    if let Some(target) = operation.target {
        input.id = Some(id_in_path(target, request)?);
        if operation.writes() {
            input.versions = request.header("if-match").and_then(accepted_versions);
        }
    }
    let reply = match key {
        None => Reply::of(operation, &run(app, operation, &actor, &input)?)?,
        Some(key) => app.database.write(|db| {
            key.once(db, || {
                Reply::of(operation, &run_in(db, app, operation, &actor, &input)?)
            })
        })?,
    };
    Ok(respond(operation, reply))
}

/// A write's inputs are its body, and a read's are its query.
fn checked_input(operation: &Operation, request: &Incoming) -> Result<Input> {
    let body = if operation.takes_body() {
        json_body(request)?
    } else {
        Map::new()
    };
    let mut input = InputBuilder::new(operation, body);
    for (name, text) in request.query() {
        if operation.writes() {
            input.refuse_parameter(&name);
        } else {
            input.add_text(&name, &text);
        }
    }
    input.check()
}

fn json_body(request: &Incoming) -> Result<Map<String, Value>> {
    if request.body.is_empty() {
        return Ok(Map::new());
    }
    let content_type = request.header("content-type").unwrap_or_default();
    let media_type = content_type.split(';').next().unwrap_or_default();
    if !media_type.trim().eq_ignore_ascii_case("application/json") {
        return Err(Problem::new(
            StatusCode::UNSUPPORTED_MEDIA_TYPE,
            "unsupported_media_type",
            "Send the body as application/json.",
        ));
    }
    serde_json::from_slice(&request.body).map_err(|cause| {
        Problem::bad_request(
            "malformed",
            format!("The body is not a JSON object: {cause}"),
        )
    })
}

fn id_in_path(target: &Target, request: &Incoming) -> Result<i64> {
    let below_collection = &request.head.uri.path()[target.path.len()..];
    let segment = below_collection.split('/').nth(1).unwrap_or_default();
    segment.parse().map_err(|_| {
        Problem::not_found(format!(
            "the path needs the {}'s numeric ID",
            target.noun.en
        ))
    })
}

/// The versions that an `If-Match` header names, or `None` if it accepts any.
fn accepted_versions(header: &str) -> Option<Vec<i64>> {
    let mut versions = Vec::new();
    for tag in header.split(',').map(str::trim) {
        if tag == "*" {
            return None;
        }
        // Quotes are optional, since shells remove them. Tags are compared as text, so 02 is not version 2.
        let tag = tag.trim_matches('"');
        if let Ok(version) = tag.parse::<i64>()
            && version.to_string() == tag
        {
            versions.push(version);
        }
    }
    Some(versions)
}

fn respond(operation: &Operation, reply: Reply) -> Response {
    let status = if operation.creates {
        StatusCode::CREATED
    } else {
        StatusCode::OK
    };
    let content_type = [(header::CONTENT_TYPE, "application/json")];
    let mut response = (status, content_type, reply.json).into_response();
    let headers = response.headers_mut();
    if let Some(version) = reply.version
        && let Ok(etag) = HeaderValue::from_str(&format!("\"{version}\""))
    {
        headers.insert(header::ETAG, etag);
    }
    if reply.replayed {
        headers.insert("idempotent-replayed", HeaderValue::from_static("true"));
    }
    response
}
