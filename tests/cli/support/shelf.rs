//! A service that keeps `/items`, with versions. A PUT replaces a record, and a PATCH merges into it.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, OnceLock};

use serde_json::{Value, json};

use super::{Machine, Reply, Scripted, Seen};

type Hook = Arc<dyn Fn(&Seen) -> Option<Reply> + Send + Sync>;

#[derive(Clone, Default)]
pub struct Shelf {
    state: Arc<Mutex<State>>,
    hook: Arc<Mutex<Option<Hook>>>,
    server: Arc<OnceLock<Scripted>>,
}

#[derive(Default)]
struct State {
    records: BTreeMap<u64, Value>,
    last_id: u64,
    /// Those that were applied.
    writes: Vec<Seen>,
}

fn paths(update: &str) -> Value {
    let text = json!({"type": "string"});
    let parent = json!({"type": "integer", "x-yuan-lookup": "items"});
    let mut fields =
        json!({"name": text, "note": text, "size": {"type": "integer"}, "parent": parent});
    let content = |fields: &Value| json!({"application/json": {"schema": {"type": "object", "properties": fields}}});
    let mut reported = fields.clone();
    reported["id"] = json!({"type": "integer", "readOnly": true});
    reported["version"] = reported["id"].clone();
    let record = json!({"200": {"description": "", "content": content(&reported)}});
    if update == "patch" {
        fields["password"] = text.clone();
    }
    let body = json!({"content": content(&fields)});
    let id = json!([{"name": "id", "in": "path", "required": true, "schema": {"type": "integer"}}]);
    let if_match = json!([{"name": "If-Match", "in": "header", "schema": text}]);
    json!({
        "/items": {"get": {}, "post": {"requestBody": body}},
        "/items/{id}": {
            "parameters": id, "get": {"responses": record}, "delete": {},
            update: {"parameters": if_match, "requestBody": body, "responses": record},
        },
    })
}

impl Shelf {
    /// A machine whose service `shop` has `count` items, and updates them by the method `update`.
    pub fn with(update: &str, count: u64) -> (Machine, Self) {
        let (machine, shelf) = (Machine::new(), Self::default());
        let item = |id| {
            (
                id,
                json!({"id": id, "name": format!("item {id}"), "note": "", "size": id, "version": 1}),
            )
        };
        *shelf.state.lock().unwrap() = State {
            records: (1..=count).map(item).collect(),
            last_id: count,
            writes: Vec::new(),
        };
        let served = shelf.clone();
        let server = shelf.server.get_or_init(|| {
            Scripted::start(move |seen| {
                let hook = served.hook.lock().unwrap().clone();
                hook.and_then(|hook| hook(seen))
                    .unwrap_or_else(|| served.answer(seen))
            })
        });
        let lookups = json!({"items": {"operation": "GET /items", "keys": [{"prefix": "name", "field": "name"}]}});
        machine.add(
            "shop",
            &server.url,
            paths(update),
            json!({"x-yuan-lookups": lookups}),
        );
        (machine, shelf)
    }

    pub fn server(&self) -> &Scripted {
        self.server.get().unwrap()
    }

    /// A reply that `hook` gives takes the place of the service's own.
    pub fn before_each(&self, hook: impl Fn(&Seen) -> Option<Reply> + Send + Sync + 'static) {
        *self.hook.lock().unwrap() = Some(Arc::new(hook));
    }

    pub fn answer(&self, seen: &Seen) -> Reply {
        let state = &mut *self.state.lock().unwrap();
        let id = seen
            .path()
            .strip_prefix("/items/")
            .map(|id| id.parse::<u64>().unwrap());
        let (id, status) = match (id, seen.method.as_str()) {
            (None, "GET") => return Reply::ok(state.records.values().cloned().collect()),
            (None, _) => {
                state.last_id += 1;
                state
                    .records
                    .insert(state.last_id, json!({"id": state.last_id, "version": 0}));
                (state.last_id, 201)
            }
            (Some(id), _) => (id, 200),
        };
        let Some(record) = state.records.get_mut(&id) else {
            return Reply::json(404, json!({"message": "no such item"}));
        };
        let tag = |record: &Value| format!("\"{}\"", record["version"]);
        if seen
            .header("if-match")
            .is_some_and(|wanted| wanted != tag(record))
        {
            return Reply::json(412, json!({"message": "changed"}));
        }
        if seen.method != "GET" {
            state.writes.push(seen.clone());
            match seen.method.as_str() {
                "DELETE" => return Reply::ok(state.records.remove(&id).unwrap()),
                "PUT" => *record = json!({"id": id, "version": record["version"]}),
                _ => {}
            }
            record
                .as_object_mut()
                .unwrap()
                .extend(seen.json().as_object().unwrap().clone());
            record["version"] = (record["version"].as_u64().unwrap() + 1).into();
        }
        Reply::json(status, record.clone())
            .header("etag", tag(record))
            .header("location", format!("/items/{id}"))
    }

    /// A colleague's edit.
    pub fn set(&self, id: u64, field: &str, value: impl Into<Value>) {
        let mut state = self.state.lock().unwrap();
        let record = state.records.get_mut(&id).unwrap();
        record[field] = value.into();
        record["version"] = (record["version"].as_u64().unwrap() + 1).into();
    }

    pub fn get(&self, id: u64) -> Value {
        self.state.lock().unwrap().records[&id].clone()
    }

    /// Every record, without its version.
    pub fn all(&self) -> BTreeMap<u64, Value> {
        let mut records = self.state.lock().unwrap().records.clone();
        records
            .values_mut()
            .for_each(|record| record["version"] = Value::Null);
        records
    }

    pub fn values(&self, field: &str) -> Vec<Value> {
        self.all()
            .values()
            .map(|record| record[field].clone())
            .collect()
    }

    pub fn applied(&self) -> Vec<Seen> {
        self.state.lock().unwrap().writes.clone()
    }

    pub fn writes(&self) -> Vec<String> {
        self.applied()
            .iter()
            .map(|seen| format!("{} {}", seen.method, seen.path()))
            .collect()
    }
}
