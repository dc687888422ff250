//! A service whose description changes.

use serde_json::{Value, json};

use super::{Site, json_body, shop};
use crate::support::{Machine, Reply, eventually};

const SPEC: &str = "/openapi.json";

fn added(site: &Site) -> Machine {
    let machine = Machine::new();
    machine.data(&format!(
        "service add shop --spec {}",
        site.publish(SPEC, &shop())
    ));
    machine
}

fn let_days_pass(machine: &Machine) {
    let path = "yuan/services/shop/checks.json";
    let mut checks: Value = serde_json::from_str(&machine.read(path)).unwrap();
    (checks["checked_at"], checks["prompted_at"]) = (json!("2020-01-01T00:00:00Z"), Value::Null);
    machine.write(path, checks.to_string());
}

fn grown() -> Value {
    let mut document = shop();
    let fields = json!({"name": {"type": "string"}, "cost_center": {"type": "string"}});
    document["paths"]["/items"]["post"]["requestBody"] =
        json_body(json!({"required": ["name", "cost_center"], "properties": fields}));
    document["paths"]["/items/{id}/archive"] = json!({"post": {}});
    document
}

#[test]
fn a_new_required_field_and_a_new_operation_work_without_an_update() {
    let lines = [
        "items create --name pen --cost-center A1 --yes",
        "items archive 7 --yes",
    ];
    for order in [[0, 1], [1, 0]] {
        let site = Site::start();
        let machine = added(&site);
        site.publish(SPEC, &grown());
        let notices =
            order.map(|line| machine.run(lines[line]).envelope()["meta"]["notice"].take());
        assert!(
            notices[0].as_str().unwrap().contains("items archive") && notices[1].is_null(),
            "{notices:?}"
        );
        let writes: Vec<_> = site
            .server
            .seen()
            .into_iter()
            .filter(|seen| seen.method == "POST")
            .collect();
        assert_eq!(writes.len(), 2);
        assert_eq!(
            writes[order[0]].json(),
            json!({"name": "pen", "cost_center": "A1"})
        );
        assert_eq!(writes[order[1]].path(), "/api/items/7/archive");
        assert_eq!(
            machine
                .run("items create --name ink --yes")
                .error(2, "missing_argument")["field"],
            "cost-center"
        );
    }
}

#[test]
fn a_refusal_by_the_service_brings_the_new_description() {
    let site = Site::guarded(|seen| {
        (seen.method == "POST").then(|| Reply::json(422, json!({"message": "incomplete"})))
    });
    let machine = added(&site);
    site.publish(SPEC, &grown());
    let_days_pass(&machine);
    machine
        .run("items create --name pen --yes")
        .error(1, "refused");
    eventually("the new field", || {
        (machine.run("items create --name pen --dry-run").code == 2).then_some(())
    });
}

#[test]
fn a_new_choice_is_accepted_and_mistakes_check_once_a_minute() {
    let site = Site::start();
    let machine = added(&site);
    let mut document = shop();
    document["paths"]["/items"]["get"]["parameters"][0]["schema"]["enum"] = json!(["open", "held"]);
    site.publish(SPEC, &document);
    machine.data("items list --state held");
    machine
        .run("items list --state lost")
        .error(2, "invalid_value");
    machine
        .run("items list --colour red")
        .error(2, "unknown_flag");
    machine.run("itmes list").error(2, "unknown_command");
    assert_eq!(site.fetches(SPEC), 2);
}

#[test]
fn the_daily_check_runs_in_the_background_and_renames_nothing() {
    let site = Site::start();
    let machine = added(&site);
    machine.data("items get 1");
    assert_eq!(site.fetches(SPEC), 1);
    let mut document = shop();
    let moved = document["paths"]
        .as_object_mut()
        .unwrap()
        .shift_remove("/items")
        .unwrap();
    document["paths"]["/products"] = moved;
    site.publish(SPEC, &document);
    let_days_pass(&machine);
    let notice = eventually("the news", || {
        machine.run("items get 1").envelope()["meta"]["notice"]
            .as_str()
            .map(str::to_owned)
    });
    assert!(notice.contains("items list"), "{notice}");
    assert_eq!(
        machine.data("items list --dry-run")["request"]["url"],
        format!("{}/api/products", site.server.url)
    );
    let fetches: Vec<_> = site
        .server
        .seen()
        .into_iter()
        .filter(|seen| seen.path() == SPEC)
        .collect();
    assert!(
        fetches.len() == 2 && fetches[1].header("if-none-match").is_some(),
        "{fetches:?}"
    );
}

#[test]
fn a_change_in_a_referenced_file_is_seen() {
    let (machine, site) = (Machine::new(), Site::start());
    let mut document = shop();
    document["paths"]["/items"]["post"]["requestBody"] = json_body(json!({"$ref": "i.yml#/item"}));
    site.publish("/i.yml", &json!({"item": {"properties": {"name": {}}}}));
    machine.data(&format!(
        "service add shop --spec {}",
        site.publish(SPEC, &document)
    ));
    site.publish(
        "/i.yml",
        &json!({"item": {"properties": {"name": {}, "size": {"type": "integer"}}}}),
    );
    assert_eq!(
        machine.data("items create --size 3 --dry-run")["request"]["body"],
        json!({"size": 3})
    );
}

#[test]
fn a_lower_risk_or_another_login_waits_for_an_update() {
    let changes: [fn(&mut Value); 2] = [
        |document| document["paths"]["/items/{id}"]["delete"]["x-yuan-risk"] = "read".into(),
        |document| document["x-yuan-token"] = json!({"query": "key"}),
    ];
    for change in changes {
        let site = Site::start();
        let machine = added(&site);
        let mut document = grown();
        change(&mut document);
        site.publish(SPEC, &document);
        let error = machine
            .run("items archive 7 --yes")
            .error(2, "unknown_command");
        assert!(
            error["notice"]
                .as_str()
                .unwrap()
                .contains("yuan service update shop"),
            "{error}"
        );
        machine
            .run("items delete 7")
            .error(10, "confirmation_required");
        let update = machine.data("service update");
        assert_eq!(
            (
                &update["added"],
                update["sensitive"].as_array().unwrap().len()
            ),
            (&json!(["items archive"]), 1)
        );
        machine.data("items archive 7 --yes");
    }
}

#[test]
fn no_description_moves_the_origin() {
    let (site, stranger) = (Site::start(), Site::start());
    let machine = added(&site).with("YUAN_SHOP_TOKEN", "sesame");
    let mut document = grown();
    document["servers"] = json!([{"url": format!("{}/api", stranger.server.url)}]);
    site.publish(SPEC, &document);
    machine.data("items archive 7 --yes");
    machine.data("service update");
    machine.data("items get 7");
    assert_eq!(
        (site.last().path(), site.last().header("authorization")),
        ("/api/items/7", Some("Bearer sesame"))
    );
    assert!(stranger.server.seen().is_empty());
}

#[test]
fn a_description_that_breaks_leaves_the_commands_as_they_are() {
    let site = Site::start();
    let machine = added(&site);
    site.publish(SPEC, &json!({"message": "down for maintenance"}));
    machine.run("items archive 7").error(2, "unknown_command");
    machine
        .run("service update")
        .error(2, "invalid_description");
    assert_eq!(machine.data("items get 7")["id"], 1);
}
