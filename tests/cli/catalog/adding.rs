//! `yuan service`, references and overlays.

use serde_json::json;

use super::{Site, column, json_body, shop};
use crate::support::{Machine, Reply};

#[test]
fn a_service_is_added_chosen_updated_and_deleted() {
    let (machine, site) = (Machine::new(), Site::start());
    machine.run("items list").error(3, "no_service");
    machine.write("shop.json", shop().to_string());
    machine
        .run("service add shop --spec shop.json")
        .error(2, "missing_argument");
    let add = |name: &str| {
        machine.run(&format!(
            "service add {name} --spec shop.json --base-url {}/api",
            site.server.url
        ))
    };
    let added = add("shop").envelope()["data"].take();
    assert_eq!(
        (&added["commands"], &added["default"]),
        (&json!(4), &json!(true))
    );
    add("shop").error(2, "already_exists");
    add("auth").error(2, "invalid_value");
    add("../out").error(2, "invalid_value");
    assert_eq!(add("other").envelope()["data"]["default"], false);
    assert_eq!(
        column(&machine.data("service list"), "name"),
        ["other", "shop", "demo"]
    );
    assert_eq!(machine.data("item get 7"), json!({"id": 1}));
    assert_eq!(site.last().path(), "/api/items/7");
    machine.data("service use other");
    assert_eq!(machine.data("service get")["name"], "other");

    let mut newer = shop();
    newer["paths"]["/orders"] = json!({"post": {}});
    newer["paths"]["/items/{id}"]
        .as_object_mut()
        .unwrap()
        .shift_remove("delete");
    machine.write("shop.json", newer.to_string());
    let preview = machine.data("service update shop --dry-run");
    assert_eq!(
        (&preview["added"], &preview["removed"]),
        (&json!(["orders create"]), &json!(["items delete"]))
    );
    machine
        .run("shop orders create --dry-run")
        .error(2, "unknown_command");
    assert_eq!(machine.data("service update shop"), preview);
    machine.data("shop orders create --dry-run");

    machine.data("service delete other --yes");
    machine.run("service get other").error(3, "unknown_service");
    machine.run("items list").error(3, "no_service");
    machine.run("service delete demo").error(2, "invalid_value");
}

#[test]
fn a_description_is_found_from_its_address_or_the_service_s() {
    let (machine, site) = (Machine::new(), Site::start());
    let base = format!("{}/api", site.server.url);
    machine
        .run(&format!("service add shop --base-url {base}"))
        .error(2, "invalid_description");
    let spec = site.publish("/v3/api-docs", &shop());
    assert_eq!(
        machine.data(&format!("service add shop --base-url {base}"))["spec"],
        spec
    );
    assert_eq!(
        machine.data(&format!("service add direct --spec {spec}"))["base_url"],
        base
    );
    let rooted = machine
        .run(&format!(
            "service add rooted --base-url {}",
            site.server.url
        ))
        .envelope();
    assert!(
        rooted["meta"]["notice"].as_str().unwrap().contains("/api"),
        "{rooted}"
    );
}

#[test]
fn a_description_behind_a_token_is_fetched_with_it() {
    let site = Site::guarded(|seen| {
        (seen.header("authorization") != Some("Token sesame"))
            .then(|| Reply::json(403, json!({"detail": "who?"})))
    });
    let add = format!(
        "service add shop --spec {} --token-prefix Token",
        site.publish("/api/swagger.json", &shop())
    );
    let machine = Machine::new();
    assert!(
        machine.run(&add).error(3, "not_logged_in")["hint"]
            .as_str()
            .unwrap()
            .contains("YUAN_SHOP_TOKEN")
    );
    let machine = machine.with("YUAN_SHOP_TOKEN", "sesame");
    machine.data(&add);
    assert_eq!(machine.data("items get 1")["id"], 1);
}

#[test]
fn every_version_of_openapi_gives_the_same_request() {
    let (machine, site) = (Machine::new(), Site::start());
    let host = site.server.url.trim_start_matches("http://");
    let port = host.rsplit(':').next().unwrap();
    let documents = [
        format!(
            "swagger: '2.0'\nhost: '{host}'\nbasePath: /api\nschemes: [http]\npaths:\n  /items:\n    post:\n      \
             parameters: [{{name: b, in: body, schema: {{properties: {{count: {{type: integer}}}}}}}}]"
        ),
        format!(
            "openapi: 3.0.3\nservers: [{{url: 'http://127.0.0.1:{{p}}/api', variables: {{p: {{default: '{port}'}}}}}}]\n\
             paths:\n  /items:\n    post:\n      requestBody: {}",
            json_body(json!({"allOf": [{"properties": {"count": {"type": "integer"}}}]}))
        ),
        format!(
            "openapi: 3.1.0\nservers: [{{url: 'http://{host}/api'}}]\npaths:\n  /items:\n    post:\n      requestBody: {}",
            json_body(json!({"oneOf": [{"properties": {"count": {"type": ["integer", "null"]}}}]}))
        ),
    ];
    for (number, document) in documents.iter().enumerate() {
        machine.write("api.yaml", document);
        machine.data(&format!("service add v{number} --spec api.yaml"));
        machine.data(&format!("v{number} items create --count {number} --yes"));
        assert_eq!(
            (site.last().path(), site.last().json()),
            ("/api/items", json!({"count": number}))
        );
    }
}

#[test]
fn what_is_no_description_adds_nothing() {
    let machine = Machine::new();
    for text in [
        "",
        "<html>",
        "{\"a\": 1}",
        "openapi: 3.0.0\npaths: [",
        "openapi: 3.0.0\npaths: {}",
    ] {
        machine.write("api.yaml", text);
        machine
            .run("service add shop --spec api.yaml --base-url http://127.0.0.1:1")
            .error(2, "invalid_description");
    }
    machine
        .run("service add shop --spec gone.yaml --base-url http://127.0.0.1:1")
        .error(2, "invalid_file");
    assert_eq!(column(&machine.data("service list"), "name"), ["demo"]);
}

#[test]
fn a_downloaded_description_refers_only_to_its_own_origin() {
    let (machine, site, stranger) = (Machine::new(), Site::start(), Site::start());
    let fields =
        |name: &str| json!({"properties": {name: {"type": "string"}, "parent": {"$ref": "#"}}});
    machine.write("local.json", fields("local").to_string());
    site.publish("/parts/own.json", &fields("own"));
    let references = [
        "parts/own.json".to_owned(),
        stranger.publish("/foreign.json", &fields("foreign")),
        format!("file://{}", machine.path("local.json").display()),
    ];
    let mut document = shop();
    document["paths"]["/items"]["post"]["requestBody"] =
        json_body(json!({"allOf": references.map(|it| json!({"$ref": it}))}));
    let flags = |name: &str| {
        column(
            &machine.data(&format!("schema {name} items create"))["inputs"],
            "flag",
        )
        .join(" ")
    };

    machine.data(&format!(
        "service add remote --spec {}",
        site.publish("/openapi.json", &document)
    ));
    assert_eq!(flags("remote"), "--own --parent");
    assert_eq!(
        machine.data("service check remote")["warnings"]
            .as_array()
            .unwrap()
            .len(),
        2
    );

    machine.write("shop.json", document.to_string());
    machine.data(&format!(
        "service add local --spec shop.json --base-url {}",
        site.server.url
    ));
    assert_eq!(flags("local"), "--local --parent");
    assert!(stranger.server.seen().is_empty());
}

#[test]
fn an_operation_s_own_server_gets_no_token_and_moves_with_the_service() {
    let (site, uploads, private) = (Site::start(), Site::start(), Site::start());
    let machine = Machine::new().with("YUAN_VENDOR_TOKEN", "sesame");
    let mut document = shop();
    document["paths"]["/items/{id}"]["get"]["servers"] =
        json!([{"url": format!("{}/api", uploads.server.url)}]);
    document["paths"]["/items/{id}"]["delete"]["servers"] = json!([{"url": "/v2"}]);
    let spec = site.publish("/openapi.json", &document);
    machine.data(&format!("service add vendor --spec {spec}"));
    machine.data("vendor items get 1");
    assert_eq!(uploads.last().header("authorization"), None);

    let home = &private.server.url;
    machine.data(&format!(
        "service add own --spec {spec} --base-url {home}/api"
    ));
    assert_eq!(
        machine.data("own items get 1 --dry-run")["request"]["url"],
        format!("{home}/api/items/1")
    );
    assert_eq!(
        machine.data("own items delete 1 --dry-run")["request"]["url"],
        format!("{home}/v2/items/1")
    );
}

#[test]
fn check_reports_what_was_inferred_and_drafts_an_overlay() {
    let (machine, site) = (Machine::new(), Site::start());
    let number = |name: &str| json!({"name": name, "in": "query", "schema": {"type": "integer"}});
    let paths = json!({
        "/items": {"get": {"parameters": [number("page"), number("per_page")]}},
        "/items/search": {"post": {"summary": "Search the items"}},
        "/broken": {"get": {"$ref": "#/nowhere"}},
    });
    machine.add(
        "shop",
        &format!("{}/api", site.server.url),
        paths.clone(),
        json!({}),
    );
    let report = machine.data("service check --draft-overlay draft.yaml");
    assert_eq!(
        (&report["reachable"], &report["login"]["state"]),
        (&json!(true), &json!("logged_out")),
        "{report}"
    );
    assert_eq!(column(&report["skipped"], "path"), ["/broken"]);
    assert_eq!(column(&report["paging"], "size_param"), ["per_page"]);
    let draft = machine.read("draft.yaml");
    assert!(
        draft.contains("per_page") && draft.contains("/items/search"),
        "{draft}"
    );
    assert_eq!(
        machine.data("service update --overlay draft.yaml")["removed"],
        json!([])
    );
    machine
        .run("service check --draft-overlay draft.yaml")
        .error(10, "file_exists");

    machine.add("down", "http://127.0.0.1:1", paths, json!({}));
    assert_eq!(machine.data("service check down")["reachable"], false);
}

#[test]
fn an_overlay_changes_commands_and_its_faults_name_their_line() {
    let (machine, site) = (Machine::new(), Site::start());
    let add = format!(
        "service add shop --spec {} --overlay shop.yaml",
        site.publish("/openapi.json", &shop())
    );
    let overlay = |target: &str, update: &str| {
        let start = "overlay: 1.0.0\ninfo: {title: Shop, version: '1'}\nactions:";
        machine.write(
            "shop.yaml",
            format!("{start}\n  - target: {target}\n    update:\n      {update}\n"),
        );
    };
    let post = "$.paths['/items'].post";
    for (target, update, line) in [
        ("$.paths['/itmes'].post", "x-yuan-risk: read", 4),
        ("$.paths[", "x-yuan-risk: read", 4),
        (post, "x-yuan-risk: harmless", 6),
        (post, "x-yuan-rsik: read", 6),
        (post, "x-yuan-paging: {style: sideways}", 6),
    ] {
        overlay(target, update);
        let message = machine.run(&add).error(2, "invalid_overlay")["message"].to_string();
        assert!(
            message.contains("shop.yaml") && message.contains(&format!("line {line}")),
            "{message}"
        );
    }
    overlay(post, "{x-yuan-risk: read, x-yuan-command: items find}");
    machine.data(&add);
    std::fs::remove_file(machine.path("shop.yaml")).unwrap();
    machine.data("service update");
    machine.data("items find --name pen");
    assert_eq!(
        (site.last().method.as_str(), site.last().json()),
        ("POST", json!({"name": "pen"}))
    );
}

#[test]
fn a_damaged_index_is_made_again() {
    let (machine, site) = (Machine::new(), Site::start());
    machine.data(&format!(
        "service add shop --spec {}",
        site.publish("/openapi.json", &shop())
    ));
    machine.write("yuan/services/shop/index", "rubbish");
    assert!(machine.run("items get 1").envelope()["meta"]["notice"].is_string());
    assert_eq!(site.fetches("/openapi.json"), 1);
}
