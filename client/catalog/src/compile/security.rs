//! How a service authenticates: its token, its login, and what each operation asks for.

use std::collections::BTreeSet;

use indexmap::IndexMap;
use serde::Deserialize;
use serde_json::Value;
use yuan_shared::Result;
use yuan_shared::login::{Login, Step};
use yuan_shared::operation::{Access, Risk};
use yuan_shared::service::{Conventions, Scheme};

use super::inputs::overrides_method;
use crate::document::{Document, Fault, items, members, text};
use crate::endpoint::Endpoint;
use crate::words::among;

pub fn conventions(document: &Document) -> Result<Conventions> {
    let root = &document.root;
    let headers: IndexMap<String, String> = document
        .extension(root, "x-yuan-headers")?
        .unwrap_or_default();
    if let Some(name) = headers.keys().find(|name| overrides_method(name)) {
        return Err(document.fault(
            &root["x-yuan-headers"][name],
            Fault::MethodOverride(name.to_owned()),
        ));
    }
    Ok(Conventions {
        scheme: scheme(document)?,
        login: login(document)?,
        headers,
        idempotency_header: document.extension(root, "x-yuan-idempotency-header")?,
        request_id_header: document.extension(root, "x-yuan-request-id-header")?,
        rate_limit: document
            .extension(root, "x-yuan-rate-limit")?
            .unwrap_or_default(),
    })
}

pub fn declared_schemes(document: &Document) -> impl Iterator<Item = &Value> {
    let declared = members(&document.root["components"]["securitySchemes"])
        .chain(members(&document.root["securityDefinitions"]));
    declared.filter_map(|(_, scheme)| document.follow(scheme).ok())
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Token {
    header: Option<String>,
    prefix: Option<String>,
    query: Option<String>,
    cookie: Option<String>,
    basic: bool,
}

fn scheme(document: &Document) -> Result<Scheme> {
    let best = declared_schemes(document)
        .filter_map(ranked)
        .min_by_key(|(rank, _)| *rank);
    let found = best.map(|(_, scheme)| scheme).unwrap_or_default();
    let token: Token = document
        .extension(&document.root, "x-yuan-token")?
        .unwrap_or_default();
    Ok(if token.basic {
        Scheme::Basic
    } else if let Some(name) = token.query {
        Scheme::Query { name }
    } else if let Some(name) = token.cookie {
        Scheme::Cookie { name }
    } else if let Some(name) = token.header {
        let prefix = token.prefix.unwrap_or_default();
        Scheme::Header { name, prefix }
    } else if let Some(prefix) = token.prefix {
        let name = match found {
            Scheme::Header { name, .. } => name,
            _ => "Authorization".into(),
        };
        Scheme::Header { name, prefix }
    } else {
        found
    })
}

/// A scheme, and its place in the order of preference.
fn ranked(declared: &Value) -> Option<(u8, Scheme)> {
    let name = text(declared, "name").to_owned();
    let http = text(declared, "scheme");
    Some(match (text(declared, "type"), text(declared, "in")) {
        ("oauth2" | "openIdConnect", _) => (0, Scheme::default()),
        ("http", _) if http.eq_ignore_ascii_case("bearer") => (0, Scheme::default()),
        ("basic", _) => (5, Scheme::Basic),
        ("http", _) if http.eq_ignore_ascii_case("basic") => (5, Scheme::Basic),
        ("http", _) => (
            6,
            Scheme::Header {
                name: "Authorization".into(),
                prefix: http.into(),
            },
        ),
        _ if name.is_empty() => return None,
        ("apiKey", "header") if name.eq_ignore_ascii_case("authorization") => (
            1,
            Scheme::Header {
                name,
                prefix: quoted_prefix(text(declared, "description")),
            },
        ),
        ("apiKey", "header") => (
            2,
            Scheme::Header {
                name,
                prefix: String::new(),
            },
        ),
        ("apiKey", "query") => (3, Scheme::Query { name }),
        // A session cookie comes from a browser's login, so a password is the likelier thing to have.
        ("apiKey", "cookie") => (7, Scheme::Cookie { name }),
        _ => return None,
    })
}

/// OpenAPI has no place for a key's prefix, so many documents quote it: `prepended with "token"`, `"Bearer {key}"`.
fn quoted_prefix(description: &str) -> String {
    let quotations = description.split(['"', '`', '“', '”']).skip(1).step_by(2);
    let starts = quotations.filter_map(|quoted| {
        quoted
            .trim_start_matches("Authorization:")
            .split_whitespace()
            .next()
    });
    let prefixes: BTreeSet<_> = starts
        .filter(|word| among(word, "Bearer Token token"))
        .collect();
    match Vec::from_iter(prefixes).as_slice() {
        [only] => (*only).to_owned(),
        _ => String::new(),
    }
}

/// The declared login. Unless it names an issuer or steps of its own, the security schemes supply them.
fn login(document: &Document) -> Result<Login> {
    let mut login: Login = document
        .extension(&document.root, "x-yuan-login")?
        .unwrap_or_default();
    if login.issuer.is_some() {
        return Ok(login);
    }
    let step = |flow: &Value, key| {
        flow[key].as_str().map(|url| Step {
            url: url.into(),
            ..Step::default()
        })
    };
    for scheme in declared_schemes(document) {
        let device = &scheme["flows"]["deviceAuthorization"];
        if login.device.is_none() && device.is_object() {
            login.device = step(device, "deviceAuthorizationUrl");
            login.token = login.token.or(step(device, "tokenUrl"));
            login.refresh = login
                .refresh
                .or(step(device, "refreshUrl"))
                .or(step(device, "tokenUrl"));
        }
        let app = if scheme["flow"] == "application" {
            scheme
        } else {
            &scheme["flows"]["clientCredentials"]
        };
        login.app = login.app.or(step(app, "tokenUrl"));
        let issuer = text(scheme, "openIdConnectUrl").split_once("/.well-known/");
        login.issuer = login
            .issuer
            .or(issuer.map(|(issuer, _)| if issuer.is_empty() { "/" } else { issuer }.to_owned()));
    }
    Ok(login)
}

/// Unless the description says what a login asks for, it asks for what the reads need.
pub fn default_scopes(login: &mut Login, endpoints: &[Endpoint]) {
    if !login.scopes.is_empty() {
        return;
    }
    let mut reads: Vec<_> = endpoints
        .iter()
        .map(|endpoint| &endpoint.operation)
        .filter(|it| it.risk == Risk::Read)
        .collect();
    // Operations that leave no choice go first, since their scopes may serve the others too.
    reads.sort_by_key(|read| read.access.scopes.len());
    let mut scopes = BTreeSet::new();
    for alternatives in reads.iter().map(|read| &read.access.scopes) {
        let missing =
            |set: &&Vec<String>| set.iter().filter(|scope| !scopes.contains(*scope)).count();
        scopes.extend(
            alternatives
                .iter()
                .min_by_key(missing)
                .cloned()
                .unwrap_or_default(),
        );
    }
    login.scopes = scopes.into_iter().collect();
}

pub fn access(document: &Document, operation: &Value) -> Result<Access> {
    let requirements = operation
        .get("security")
        .unwrap_or(&document.root["security"]);
    document.budget.spend_on_copy(requirements)?;
    let requirements = items(requirements);
    let needs_login = !requirements.is_empty()
        && requirements
            .iter()
            .all(|each| members(each).next().is_some());
    let scopes_of = |requirement| {
        members(requirement)
            .flat_map(|(_, scopes)| items(scopes))
            .filter_map(Value::as_str)
            .map(str::to_owned)
            .collect()
    };
    let mut scopes: Vec<Vec<String>> = match operation.get("x-yuan-scopes") {
        Some(declared) if declared[0].is_array() => document.read("x-yuan-scopes", declared)?,
        Some(declared) => vec![document.read("x-yuan-scopes", declared)?],
        None => requirements.iter().map(scopes_of).collect(),
    };
    scopes.retain(|set| !set.is_empty());
    scopes.dedup();
    Ok(Access {
        needs_login,
        scopes,
    })
}
