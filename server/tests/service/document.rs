use std::collections::HashSet;

use serde_json::{Value, json};

use crate::caller::{Caller, EVERY_SCOPE, text};

pub fn document() -> Value {
    serde_json::from_slice(&yuan_server::document()).unwrap()
}

/// Each with its method, in upper case, and its path.
pub fn operations(document: &Value) -> Vec<(String, &str, &Value)> {
    let paths = document["paths"].as_object().unwrap().iter();
    paths
        .flat_map(|(path, item)| {
            item.as_object()
                .unwrap()
                .iter()
                .map(move |(method, it)| (method.to_uppercase(), path.as_str(), it))
        })
        .collect()
}

/// By name. Those shared by reference are left out.
pub fn inputs(operation: &Value) -> Vec<(&str, &Value)> {
    let parameters = operation["parameters"]
        .as_array()
        .unwrap()
        .iter()
        .filter_map(|it| Some((it["name"].as_str()?, it)));
    let fields = operation["requestBody"]["content"]["application/json"]["schema"]["properties"]
        .as_object()
        .into_iter()
        .flatten();
    parameters
        .chain(
            fields
                .filter(|(_, it)| it["readOnly"] != true)
                .map(|(name, it)| (name.as_str(), it)),
        )
        .collect()
}

#[tokio::test]
async fn the_document_is_served_and_revalidated() {
    let caller = Caller::anonymous();
    let served = caller.get("/openapi.json").await;
    assert_eq!(served.json, document());
    assert_eq!(
        caller
            .with("if-none-match", served.header("etag"))
            .get("/openapi.json")
            .await
            .status,
        304
    );
    assert_eq!(
        caller
            .get("/.well-known/oauth-authorization-server")
            .await
            .ok()["issuer"],
        yuan_shared::DEMO_ORIGIN
    );
}

#[test]
fn everything_has_chinese_and_no_heading_stands_for_two_inputs() {
    for (_, path, operation) in operations(&document()) {
        assert!(
            !text(&operation["summary"]).is_empty() && !text(&operation["x-yuan-zh"]).is_ascii(),
            "{path}"
        );
        let mut headings = HashSet::new();
        for (name, input) in inputs(operation) {
            assert!(!text(&input["x-yuan-zh"]).is_ascii(), "{path} {name}");
            let own = input["x-yuan-titles"]
                .as_array()
                .unwrap()
                .iter()
                .map(text)
                .chain([name]);
            for heading in own
                .map(|it| it.to_lowercase().replace([' ', '_'], ""))
                .collect::<HashSet<_>>()
            {
                assert!(headings.insert(heading), "{path} {name}");
            }
        }
    }
}

#[test]
fn recipes_use_commands_and_flags_that_exist() {
    let document = document();
    let operations = operations(&document);
    for step in document["x-yuan-recipes"]
        .as_array()
        .unwrap()
        .iter()
        .flat_map(|recipe| recipe["steps"].as_array().unwrap())
    {
        let line = format!("{} ", text(&step["run"]));
        let (.., operation) = operations
            .iter()
            .find(|(.., it)| line.starts_with(&format!("{} ", text(&it["x-yuan-command"]))))
            .expect(&line);
        let known = inputs(operation)
            .into_iter()
            .map(|(name, _)| name.replace('_', "-"));
        let known: Vec<_> = known
            .chain(["batch", "dry-run", "fields", "page-all"].map(String::from))
            .collect();
        assert!(
            line.split(' ')
                .filter_map(|word| word.strip_prefix("--"))
                .all(|flag| known.iter().any(|it| it == flag)),
            "{line}"
        );
    }
}

#[tokio::test]
async fn every_lookup_key_finds_its_row() {
    let admin = Caller::admin().await;
    admin.add("/stocktakes", json!({"department": 1})).await;
    for lookup in document()["x-yuan-lookups"].as_object().unwrap().values() {
        let path = text(&lookup["operation"]).trim_start_matches("GET ");
        let row = &admin.get(path).await.ok()["items"][0];
        assert!(
            lookup["show"]
                .as_array()
                .unwrap()
                .iter()
                .all(|field| row.get(text(field)).is_some()),
            "{path}"
        );
        for key in lookup["keys"].as_array().unwrap() {
            let query = form_urlencoded::Serializer::new(String::new())
                .append_pair(text(&key["filter"]), text(&row[text(&key["field"])]))
                .finish();
            assert_eq!(
                &admin.get(&format!("{path}?{query}")).await.ok()["items"][0],
                row
            );
        }
    }
}

#[tokio::test]
async fn every_write_needs_a_login_and_the_scope_that_the_document_names() {
    let (anonymous, document) = (Caller::anonymous(), document());
    for scope in EVERY_SCOPE
        .split(' ')
        .filter(|scope| !scope.ends_with(":read"))
    {
        let all_but_one = anonymous.logged_in(&EVERY_SCOPE.replace(scope, "")).await;
        for (method, path, operation) in operations(&document)
            .into_iter()
            .filter(|(method, ..)| method != "GET")
        {
            let path = path.replace("{id}", "99999");
            anonymous
                .send(&method, &path, "application/json", String::new())
                .await
                .refused(401, "unauthorized");
            let status = all_but_one
                .send(&method, &path, "application/json", String::new())
                .await
                .status;
            assert_eq!(
                status == 403,
                operation["security"] == json!([{"oauth": [scope]}]),
                "{method} {path}"
            );
        }
    }
}
