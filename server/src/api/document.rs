//! The OpenAPI document, made from the operations that the router serves.

use std::sync::OnceLock;

use axum::body::Bytes;
use axum::http::{StatusCode, header};
use axum::response::{IntoResponse, Response};
use serde_json::{Map, Value, json};

use super::field::{DEFAULT_PAGE_SIZE, Kind, Presence, field};
use super::operation::{Method, Operation};
use super::schema;
use super::target::{self, Target};
use crate::app::Audience;
use crate::auth::scope::{Action, Role, Scope};
use crate::auth::secret::digest;
use crate::incoming::Incoming;
use crate::register::OPERATIONS;

pub struct Published {
    pub json: Bytes,
    etag: String,
}

pub fn published(audience: Audience) -> &'static Published {
    static BY_AUDIENCE: [OnceLock<Published>; 2] = [OnceLock::new(), OnceLock::new()];
    BY_AUDIENCE[audience as usize].get_or_init(|| {
        let json = Bytes::from(document(audience).to_string());
        Published {
            etag: format!("\"{}\"", &digest(&json)[..32]),
            json,
        }
    })
}

pub fn serve(request: &Incoming) -> Response {
    let Published { json, etag } = published(request.app.settings.audience);
    let headers = [
        (header::ETAG, etag.as_str()),
        (header::CACHE_CONTROL, "no-cache"),
    ];
    if request
        .header("if-none-match")
        .is_some_and(|known| known.contains(etag))
    {
        return (StatusCode::NOT_MODIFIED, headers).into_response();
    }
    (
        headers,
        [(header::CONTENT_TYPE, "application/json")],
        json.clone(),
    )
        .into_response()
}

fn document(audience: Audience) -> Value {
    let mut root: Value =
        serde_saphyr::from_str(include_str!("frame.yml")).expect("frame.yml is valid YAML");
    root["info"]["version"] = env!("CARGO_PKG_VERSION").into();
    root["x-yuan-login"]["scopes"] = Role::Viewer.scopes().names().into();
    root["x-yuan-lookups"] = target::ALL
        .into_iter()
        .map(|target| (target.table, lookup(target)))
        .collect();
    let scopes: Value = Scope::all()
        .map(|scope| (scope.to_string(), scope.meaning().0))
        .collect();
    root["components"]["securitySchemes"]["oauth"]["flows"]["clientCredentials"]["scopes"] = scopes;
    for operation in OPERATIONS.iter() {
        root["paths"][&operation.path][operation.method.name()] = describe(operation, audience);
        root["components"]["schemas"][operation.reply.name] = schema::of_shape(operation.reply);
    }
    root
}

fn lookup(target: &Target) -> Value {
    let keys: Value = target
        .keys
        .iter()
        .map(|(prefix, column)| json!({"prefix": prefix, "field": column, "filter": column}))
        .collect();
    json!({"operation": format!("GET {}", target.path), "id": "id", "show": target.show, "keys": keys})
}

fn describe(operation: &Operation, audience: Audience) -> Value {
    let (reads, Scope(_, action)) = (operation.method == Method::Get, operation.scope);
    let group = operation
        .command
        .rsplit_once(' ')
        .map(|(nouns, _)| nouns.replace(' ', "-"));
    let mut security = vec![json!({"oauth": [operation.scope.to_string()]})];
    security.extend((reads && audience == Audience::Demo).then(|| json!({})));
    let success = json!({"description": "Done", "content": {"application/json": {"schema": schema::of_reply(operation)}}});
    let refused = json!({"$ref": "#/components/responses/Refused"});
    let mut described = json!({
        "operationId": operation.command.replace([' ', '-'], "_"),
        "summary": operation.summary.0,
        "tags": [group],
        "x-yuan-zh": operation.summary.1,
        "x-yuan-command": operation.command,
        "x-yuan-risk": match action { Action::Read => "read", Action::Write => "write", Action::Delete => "destructive" },
        "x-yuan-columns": operation.reply.brief,
        "security": security,
        "parameters": parameters(operation),
        "responses": {(if operation.creates { "201" } else { "200" }): success, "4XX": refused},
    });
    if !operation.paged {
        described["x-yuan-reply"] = json!({"shape": "record"});
    }
    if operation.takes_body() && !operation.inputs.is_empty() {
        let required = operation
            .inputs
            .iter()
            .any(|field| field.presence == Presence::Required);
        described["requestBody"] = json!({"required": required, "content": {"application/json": {"schema": schema::of_body(operation)}}});
    }
    described
}

fn parameters(operation: &Operation) -> Vec<Value> {
    let mut parameters = Vec::new();
    if let Some(target) = operation.target {
        let prefixes = target
            .keys
            .iter()
            .map(|(prefix, _)| format!("{prefix}:…"))
            .collect::<Vec<_>>()
            .join(", ");
        let mut schema = schema::of_input(&field("id", Kind::Id(target), "ID", "ID").required());
        schema["description"] = format!("The {}: its ID, or {prefixes}", target.noun.0).into();
        schema["x-yuan-zh"] = format!("{}：ID，或 {prefixes}", target.noun.1).into();
        schema["x-yuan-titles"] = json!(["ID", target.noun.0, target.noun.1]);
        parameters.push(parameter("id", "path", true, schema));
    }
    if operation.method == Method::Get {
        for field in &operation.inputs {
            let mut schema = schema::of_input(field);
            match field.name {
                "page" => schema["default"] = 1.into(),
                "page_size" => schema["default"] = DEFAULT_PAGE_SIZE.into(),
                _ => {}
            }
            parameters.push(parameter(
                field.name,
                "query",
                field.presence == Presence::Required,
                schema,
            ));
        }
    } else {
        let headers = operation
            .target
            .map(|_| "IfMatch")
            .into_iter()
            .chain(["IdempotencyKey"]);
        parameters
            .extend(headers.map(|name| json!({"$ref": format!("#/components/parameters/{name}")})));
    }
    parameters
}

/// Help and extensions belong to the parameter, not to its schema.
fn parameter(name: &str, place: &str, required: bool, schema: Value) -> Value {
    let keywords = schema.as_object().cloned().unwrap_or_default().into_iter();
    let (outer, schema): (Map<_, _>, Map<_, _>) =
        keywords.partition(|(key, _)| key == "description" || key.starts_with("x-"));
    let own = [
        ("name", json!(name)),
        ("in", json!(place)),
        ("required", json!(required)),
        ("schema", schema.into()),
    ];
    own.into_iter()
        .map(|(key, value)| (key.to_owned(), value))
        .chain(outer)
        .collect()
}
