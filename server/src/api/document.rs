//! The OpenAPI document, made from the operations that the router serves.

use std::sync::OnceLock;

use axum::body::Bytes;
use axum::http::{StatusCode, header};
use axum::response::{IntoResponse, Response};
use serde_json::{Value, json};

use super::schema;
use crate::auth::scope::{Access, Role, Scope};
use crate::auth::secret::digest;
use crate::incoming::Incoming;
use crate::named::Named;
use crate::operation::declaration::Operation;
use crate::operation::field::{
    DEFAULT_PAGE_SIZE, FIRST_PAGE, Field, Kind, PAGE, PAGE_SIZE, Presence, field,
};
use crate::operation::target::{self, Target};
use crate::register::OPERATIONS;
use crate::settings::Audience;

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
        .map(|scope| (scope.to_string(), scope.meaning().en))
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
        .map(|key| json!({"prefix": key.prefix, "field": key.column, "filter": key.column}))
        .collect();
    json!({
        "operation": format!("GET {}", target.path),
        "id": "id",
        "show": target.show,
        "keys": keys,
    })
}

fn describe(operation: &Operation, audience: Audience) -> Value {
    let group = operation
        .command
        .rsplit_once(' ')
        .map(|(nouns, _)| nouns.replace(' ', "-"));
    let risk = match operation.scope.access {
        Access::Read => "read",
        Access::Write => "write",
        Access::Delete => "destructive",
    };
    let mut security = vec![json!({"oauth": [operation.scope.to_string()]})];
    if audience == Audience::Demo && !operation.writes() {
        // The empty requirement makes the login optional.
        security.push(json!({}));
    }
    let status = if operation.creates { "201" } else { "200" };
    let mut described = json!({
        "operationId": operation.command.replace([' ', '-'], "_"),
        "summary": operation.summary.en,
        "tags": [group],
        "x-yuan-zh": operation.summary.zh,
        "x-yuan-command": operation.command,
        "x-yuan-risk": risk,
        "x-yuan-columns": operation.reply.brief,
        "security": security,
        "parameters": parameters(operation),
        "responses": {
            status: {"description": "Done", "content": json_content(schema::of_reply(operation))},
            "4XX": {"$ref": "#/components/responses/Refused"},
        },
    });
    if !operation.paged {
        described["x-yuan-reply"] = json!({"shape": "record"});
    }
    if operation.takes_body() && !operation.inputs.is_empty() {
        let required = operation
            .inputs
            .iter()
            .any(|field| field.presence == Presence::Required);
        let content = json_content(schema::of_body(operation));
        described["requestBody"] = json!({"required": required, "content": content});
    }
    described
}

fn json_content(schema: Value) -> Value {
    json!({"application/json": {"schema": schema}})
}

fn parameters(operation: &Operation) -> Vec<Value> {
    let mut parameters = Vec::from_iter(operation.target.map(path_parameter));
    if operation.writes() {
        if operation.target.is_some() {
            parameters.push(json!({"$ref": "#/components/parameters/IfMatch"}));
        }
        parameters.push(json!({"$ref": "#/components/parameters/IdempotencyKey"}));
    } else {
        parameters.extend(operation.inputs.iter().map(query_parameter));
    }
    parameters
}

fn path_parameter(target: &'static Target) -> Value {
    let prefixes: Vec<_> = target
        .keys
        .iter()
        .map(|key| format!("{}:…", key.prefix))
        .collect();
    let prefixes = prefixes.join(", ");
    let id = field("id", Kind::Id(target), "ID", "ID").required();
    let mut schema = schema::of_input(&id);
    schema["description"] = format!("The {}: its ID, or {prefixes}", target.noun.en).into();
    schema["x-yuan-zh"] = format!("{}：ID，或 {prefixes}", target.noun.zh).into();
    schema["x-yuan-titles"] = json!(["ID", target.noun.en, target.noun.zh]);
    parameter(&id, "path", &schema)
}

fn query_parameter(field: &Field) -> Value {
    let mut schema = schema::of_input(field);
    if field.name == PAGE.name {
        schema["default"] = FIRST_PAGE.into();
    } else if field.name == PAGE_SIZE.name {
        schema["default"] = DEFAULT_PAGE_SIZE.into();
    }
    parameter(field, "query", &schema)
}

/// Help and extensions belong to the parameter, not to its schema.
fn parameter(field: &Field, location: &str, schema: &Value) -> Value {
    let mut parameter = json!({
        "name": field.name,
        "in": location,
        "required": field.presence == Presence::Required,
        "schema": {},
    });
    for (keyword, value) in schema.as_object().into_iter().flatten() {
        if keyword == "description" || keyword.starts_with("x-") {
            parameter[keyword] = value.clone();
        } else {
            parameter["schema"][keyword] = value.clone();
        }
    }
    parameter
}
