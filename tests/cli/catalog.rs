//! From a description to commands: adding a service, what its commands send, and keeping up with it.

mod adding;
mod changes;
mod completion;
mod finding;
mod requests;

use std::collections::HashMap;
use std::sync::{Arc, Mutex};

use serde_json::{Value, json};

use crate::support::{Reply, Scripted, Seen};

/// A service that publishes files, with ETags, and answers anything else under `/api` with an empty record.
struct Site {
    server: Scripted,
    files: Arc<Mutex<HashMap<String, String>>>,
}

impl Site {
    fn start() -> Self {
        Self::guarded(|_| None)
    }

    /// `guard` may answer a request first.
    fn guarded(guard: impl Fn(&Seen) -> Option<Reply> + Send + Sync + 'static) -> Self {
        let files = Arc::<Mutex<HashMap<String, String>>>::default();
        let published = files.clone();
        let server = Scripted::start(move |seen| {
            guard(seen).unwrap_or_else(|| match published.lock().unwrap().get(seen.path()) {
                Some(file) => {
                    let etag = format!(
                        "\"{}\"",
                        file.bytes().fold(0u32, |sum, byte| sum
                            .wrapping_mul(31)
                            .wrapping_add(byte.into()))
                    );
                    let is_same = seen.header("if-none-match") == Some(&etag);
                    let (status, body) = if is_same {
                        (304, "")
                    } else {
                        (200, file.as_str())
                    };
                    Reply::new(status, "application/json", body).header("etag", etag)
                }
                None if seen.path().starts_with("/api/items") => Reply::ok(json!({"id": 1})),
                None => Reply::json(404, json!({"message": "no such page"})),
            })
        });
        Self { server, files }
    }

    /// Gives the file's address.
    fn publish(&self, path: &str, file: &Value) -> String {
        self.files
            .lock()
            .unwrap()
            .insert(path.into(), file.to_string());
        format!("{}{path}", self.server.url)
    }

    fn fetches(&self, path: &str) -> usize {
        self.server
            .seen()
            .iter()
            .filter(|seen| seen.path() == path)
            .count()
    }

    fn last(&self) -> Seen {
        self.server.seen().pop().unwrap()
    }
}

fn json_body(schema: Value) -> Value {
    json!({"required": true, "content": {"application/json": {"schema": schema}}})
}

fn shop() -> Value {
    let state = json!({"name": "state", "in": "query", "schema": {"type": "string", "enum": ["open", "sold out"]}});
    let id = json!([{"name": "id", "in": "path", "required": true, "schema": {"type": "integer"}}]);
    let item = json!({"required": ["name"], "properties": {"name": {"type": "string"}}});
    json!({"openapi": "3.0.3", "info": {"title": "Shop", "version": "1"}, "servers": [{"url": "/api"}], "paths": {
        "/items": {
            "get": {"operationId": "listItems", "summary": "List the items", "parameters": [state]},
            "post": {"operationId": "addItem", "summary": "Put an item on sale", "x-yuan-zh": "上架商品", "requestBody": json_body(item)},
        },
        "/items/{id}": {"parameters": id, "get": {"summary": "Show an item"}, "delete": {"summary": "Delete an item"}},
    }})
}

fn column<'a>(rows: &'a Value, name: &str) -> Vec<&'a str> {
    rows.as_array()
        .unwrap()
        .iter()
        .map(|row| row[name].as_str().unwrap())
        .collect()
}
