//! `schema`, `search` and help.

use serde_json::json;

use super::{column, shop};
use crate::support::Machine;

fn with_shop() -> Machine {
    let machine = Machine::new();
    let steps = [json!({"say": "Count what is left.", "run": "items list"})];
    let recipes = json!({"x-yuan-recipes": [{"name": "year-end", "title": "Close the year", "steps": steps}]});
    machine.add(
        "shop",
        "http://127.0.0.1:1",
        shop()["paths"].take(),
        recipes,
    );
    machine
}

#[test]
fn schema_gives_a_row_for_each_command_or_one_in_full() {
    let machine = with_shop();
    let rows = machine.data("schema --all");
    assert_eq!(
        column(&rows, "risk"),
        ["read", "write", "read", "destructive"]
    );
    for row in rows.as_array().unwrap() {
        let request =
            &machine.data(&format!("{} --dry-run", row["example"].as_str().unwrap()))["request"];
        assert_eq!(request["method"], row["method"]);
        assert_eq!(
            machine.data(&format!("schema {}", row["command"]))["path"],
            row["path"]
        );
    }
    assert_eq!(
        machine.data("schema items list")["inputs"][0]["choices"],
        json!(["open", "sold out"])
    );
    assert_eq!(
        machine.run("schema itmes").error(2, "unknown_command")["suggestion"],
        "yuan schema items"
    );
}

#[test]
fn search_ranks_commands_and_recipes_across_services() {
    let machine = with_shop();
    machine.add(
        "mail",
        "http://127.0.0.1:1",
        json!({"/messages": {"post": {"summary": "Send a message"}}}),
        json!({}),
    );
    for (words, command) in [
        ("remove an item", "yuan shop items delete"),
        ("上架商品", "yuan shop items create"),
        ("send a message", "yuan mail messages create"),
        ("close the year", "yuan skills read shop year-end"),
        ("借用 资产 --service demo", "yuan demo assets lend"),
    ] {
        assert_eq!(
            machine.data(&format!("search {words}"))[0]["command"],
            command
        );
    }
    assert_eq!(
        machine
            .data("search assets --service demo")
            .as_array()
            .unwrap()
            .len(),
        5
    );
    let flags = |words: &str| machine.data(&format!("search {words}"))[0]["flags"].clone();
    assert_eq!(flags("list items"), "--state=open|sold out");
    assert_eq!(
        flags("lend an asset --service demo")
            .as_str()
            .unwrap()
            .split(' ')
            .take(3)
            .collect::<Vec<_>>(),
        [
            "ID=tag:|serial:|name:",
            "--holder=name:|no:|email:",
            "--department=path:|name:"
        ]
    );
    let nothing = machine.run("search message --service shop").envelope();
    assert!(
        nothing["data"] == json!([]) && nothing["meta"]["notice"].is_string(),
        "{nothing}"
    );
    assert_eq!(machine.data("daemon status")["running"], false);
}

#[test]
fn help_for_hundreds_of_flags_stays_short_and_names_them_all() {
    let machine = Machine::new();
    let names: Vec<_> = (0..25)
        .flat_map(|field| {
            [
                "", "__n", "__ic", "__ie", "__re", "__gt", "__lt", "__isw", "__iew", "__nic",
            ]
            .map(|test| format!("field{field}x{test}"))
        })
        .collect();
    let parameters: Vec<_> = names
        .iter()
        .map(|name| json!({"name": name, "in": "query", "description": "A filter"}))
        .collect();
    machine.add(
        "net",
        "http://127.0.0.1:1",
        json!({"/devices": {"get": {"parameters": parameters}}}),
        json!({}),
    );
    let ran = machine.run("devices list --help");
    let page = ran.text();
    assert!(page.len() < 4000 && page.contains("Examples:"), "{page}");
    assert!(
        page.contains("-gt -ic -ie -iew -isw -lt -n -nic -re:\n  --field0x  --field10x"),
        "{page}"
    );
    assert_eq!(page.matches("  --field").count(), 25, "{page}");
    assert_eq!(
        machine.data("schema devices list")["inputs"]
            .as_array()
            .unwrap()
            .len(),
        250
    );
}

#[test]
fn required_flags_come_first_in_help() {
    let machine = Machine::new();
    let parameters = json!([{"name": "colour", "in": "query"}, {"name": "size", "in": "query", "required": true}]);
    machine.add(
        "shop",
        "http://127.0.0.1:1",
        json!({"/items": {"get": {"parameters": parameters}}}),
        json!({}),
    );
    let page = machine.run("items list --help").stdout;
    assert!(
        page.find("--size").unwrap() < page.find("--colour").unwrap(),
        "{page}"
    );
}
