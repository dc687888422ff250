//! Names that the service must know: of inputs, of stored statuses and roles, and of records.

use serde_json::{Map, Value, json};
use yuan_server::Demo;

use crate::caller::{Caller, EVERY_SCOPE, column, text};
use crate::document::{document, inputs, operations};

/// A value that fits an input of the document.
fn example(input: &Value) -> Value {
    let schema = input.get("schema").unwrap_or(input);
    let kind = schema["type"].get(0).unwrap_or(&schema["type"]);
    match (text(kind), schema["format"].as_str()) {
        _ if schema["enum"].is_array() => schema["enum"][0].clone(),
        _ if input["name"] == "snapshot" => json!("new"),
        ("integer", _) => json!(1),
        ("boolean", _) => json!(false),
        ("object", _) => json!({"colour": "red"}),
        ("array", _) => json!(["LT-0001"]),
        (_, Some("date")) => json!("2026-12-31"),
        (_, Some("decimal")) => json!("1.50"),
        _ => json!("text"),
    }
}

/// The operation's required inputs alone, and then with each other one.
fn variations(operation: &Value) -> Vec<Map<String, Value>> {
    let body = &operation["requestBody"]["content"]["application/json"]["schema"];
    let mut required = Map::new();
    let mut optional = Map::new();
    for (name, input) in inputs(operation) {
        let in_body = body["required"]
            .as_array()
            .is_some_and(|names| names.contains(&json!(name)));
        if input["in"] == "path" {
            continue;
        } else if in_body || input["required"] == true {
            required.insert(name.into(), example(input));
        } else {
            optional.insert(name.into(), example(input));
        }
    }
    let mut variations = vec![required.clone()];
    for (name, value) in optional {
        let mut variation = required.clone();
        variation.insert(name, value);
        variations.push(variation);
    }
    variations
}

/// A name that is not declared or not bound is a 500.
#[tokio::test]
async fn every_operation_runs_with_and_without_each_of_its_inputs() {
    let admin = Caller::admin().await;
    admin.add("/stocktakes", json!({"department": 1})).await;
    let document = document();
    let mut operations = operations(&document);
    operations.sort_by_key(|(method, ..)| (method != "GET", method == "DELETE"));
    for (method, path, operation) in operations {
        let path = path.replace("{id}", "1");
        for variation in variations(operation) {
            if method == "GET" {
                let mut query = form_urlencoded::Serializer::new(String::new());
                for (name, value) in &variation {
                    query.append_pair(name, value.to_string().trim_matches('"'));
                }
                admin.get(&format!("{path}?{}", query.finish())).await.ok();
            } else {
                let body = Value::from(variation).to_string();
                let reply = admin
                    .send(&method, &path, "application/json", body.clone())
                    .await;
                assert!(reply.status < 500, "{method} {path} {body}");
            }
        }
    }
}

#[tokio::test]
async fn a_stored_name_that_is_not_known_is_an_error_and_nothing_changes() {
    let folder = tempfile::tempdir().unwrap();
    let demo = Demo::open(Some(folder.path())).unwrap();
    let admin = Caller::of(demo.router()).logged_in(EVERY_SCOPE).await;
    let db = rusqlite::Connection::open(folder.path().join("demo.db")).unwrap();
    let asset = admin
        .add("/assets", json!({"name": "Lamp", "category": 1}))
        .await;
    let asset = format!("/assets/{asset}");
    let checkout = format!("{asset}/checkout");

    db.execute("UPDATE users SET status = 'retired' WHERE id = 2", [])
        .unwrap();
    admin
        .post(&checkout, json!({"holder": 2}))
        .await
        .refused(500, "internal");

    db.execute(
        "UPDATE assets SET status = 'mislaid' WHERE name = 'Lamp'",
        [],
    )
    .unwrap();
    admin
        .post(&checkout, json!({"holder": 1}))
        .await
        .refused(500, "internal");
    admin.delete(&asset).await.refused(500, "internal");
    assert_eq!(admin.get(&asset).await.ok()["status"], "mislaid");

    for change in ["kind = 'robot'", "kind = 'person', role = 'owner'"] {
        db.execute(&format!("UPDATE accounts SET {change}"), [])
            .unwrap();
        admin.get("/me").await.refused(500, "internal");
    }
}

#[tokio::test]
async fn a_lookup_filter_matches_the_whole_value_and_nothing_else() {
    let admin = Caller::admin().await;
    for lookup in document()["x-yuan-lookups"].as_object().unwrap().values() {
        let path = text(&lookup["operation"]).trim_start_matches("GET ");
        let keys = lookup["keys"].as_array().unwrap();
        let mut ids = Vec::new();
        for value in ["1500", "15000", "01500", "1500.0", "A-1500"] {
            let mut record = match path {
                "/assets" => json!({"category": 1}),
                "/stocktakes" => json!({"department": 1}),
                _ => json!({}),
            };
            // A path follows from the name.
            for key in keys.iter().filter(|key| key["field"] != "path") {
                record[text(&key["field"])] = value.into();
            }
            ids.push(admin.add(path, record).await);
        }
        for key in keys {
            let query = format!("{path}?{}=", text(&key["filter"]));
            let found = admin.get(&format!("{query}1500")).await.ok();
            assert_eq!(column(&found, "id"), json!([ids[0]]), "{query}");
            for part in ["150", "15_0", "15%25"] {
                let found = admin.get(&format!("{query}{part}")).await.ok();
                assert_eq!(found["total"], 0, "{query}{part}");
            }
        }
    }
}
