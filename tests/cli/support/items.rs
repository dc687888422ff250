//! A small description that many tests share.

use serde_json::{Value, json};

use super::{Machine, Reply, Scripted, Seen};

pub fn shop_paths() -> Value {
    let properties = json!({"name": {"type": "string"}, "size": {"type": "integer"}, "password": {"type": "string"}});
    let body = json!({"content": {"application/json": {"schema": {"type": "object", "properties": properties}}}});
    let id = json!([{"name": "id", "in": "path", "required": true, "schema": {"type": "string"}}]);
    let paging = ["page", "page_size"].map(
        |name| json!({"name": name, "in": "query", "schema": {"type": "integer", "minimum": 1}}),
    );
    json!({
        "/items": {"get": {"parameters": paging}, "post": {"requestBody": body}},
        "/items/{id}": {"parameters": id, "get": {}, "patch": {"requestBody": body}, "delete": {}},
    })
}

/// A machine whose one service, `shop`, has `items list|get|create|update|delete` and answers by `script`.
pub fn shop(script: impl Fn(&Seen) -> Reply + Send + Sync + 'static) -> (Machine, Scripted) {
    shop_with(Value::Null, script)
}

/// `more` is added at the top of the description.
pub fn shop_with(
    more: Value,
    script: impl Fn(&Seen) -> Reply + Send + Sync + 'static,
) -> (Machine, Scripted) {
    let (machine, server) = (Machine::new(), Scripted::start(script));
    machine.add("shop", &server.url, shop_paths(), more);
    (machine, server)
}

/// The page that `seen` asks for, of rows with IDs from 1 to `total`.
pub fn page_of(seen: &Seen, total: usize) -> Reply {
    let size = seen.count("page_size").unwrap_or(10);
    let rows: Vec<_> = (1..=total)
        .skip(seen.count("page").unwrap_or(1).saturating_sub(1) * size)
        .take(size)
        .map(|id| json!({"id": id}))
        .collect();
    Reply::ok(json!({"total": total, "items": rows}))
}

/// A shop of `total` rows, which keeps `page` back until the latch is opened.
pub fn shop_holding_page(more: Value, total: usize, page: usize) -> (Machine, Scripted, Latch) {
    let latch = Latch::default();
    let held = latch.clone();
    let (machine, server) = shop_with(more, move |seen| {
        if seen.count("page") == Some(page) {
            held.wait();
        }
        page_of(seen, total)
    });
    (machine, server, latch)
}

pub fn ids(rows: &Value) -> Vec<usize> {
    rows.as_array()
        .unwrap()
        .iter()
        .map(|row| row["id"].as_u64().unwrap() as usize)
        .collect()
}

/// Holds scripted replies back until a test lets them go.
#[derive(Clone, Default)]
pub struct Latch(std::sync::Arc<(std::sync::Mutex<bool>, std::sync::Condvar)>);

impl Latch {
    pub fn wait(&self) {
        drop(
            self.0
                .1
                .wait_while(self.0.0.lock().unwrap(), |open| !*open)
                .unwrap(),
        );
    }

    pub fn open(&self) {
        *self.0.0.lock().unwrap() = true;
        self.0.1.notify_all();
    }
}
