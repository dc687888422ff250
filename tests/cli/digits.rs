//! Digits that could be one record's ID and another's name.

use serde_json::json;

use crate::support::{AssetService, Machine};

/// The assets 1 and 2, of which the second has the tag `1`.
fn register(machine: &Machine) -> AssetService {
    let service = AssetService::with_app(machine, "");
    machine.data("categories create --name Desks --yes");
    for tag in ["DK-1", "1"] {
        machine.data(&format!(
            "assets create --name Desk --tag {tag} --category name:Desks --yes"
        ));
    }
    service
}

#[test]
fn on_a_write_they_are_ambiguous_until_a_prefix_settles_them() {
    let machine = Machine::new();
    let _service = register(&machine);
    for flags in ["--yes", "--dry-run", ""] {
        let error = machine
            .run(&format!("assets scrap 1 {flags}"))
            .error(2, "ambiguous_match");
        assert_eq!(
            (&error["choices"], &error["candidates"][0]["id"]),
            (&json!(["id:1", "tag:1"]), &json!(2))
        );
    }
    assert_eq!(machine.data("assets update id:1 --note a --yes")["id"], 1);
    assert_eq!(machine.data("assets update tag:1 --note b --yes")["id"], 2);
    assert_eq!(
        machine.data("assets update 2 --note c --yes")["id"],
        2,
        "they name nothing else"
    );
    assert_eq!(
        machine.data("assets get 1")["status"],
        "idle",
        "on a read they are an ID"
    );
    assert_eq!(machine.data("assets get id:2")["tag"], "1");
    machine
        .run("assets update id:DK-1 --yes")
        .error(2, "invalid_value");

    machine.data("assets update 2 --tag 900 --yes");
    machine
        .run("assets scrap 900 --yes")
        .error(2, "ambiguous_match");
}

#[test]
fn in_a_batch_a_heading_or_a_json_number_settles_them() {
    let machine = Machine::new();
    let _service = register(&machine);
    machine.write("vague.csv", "资产,note\n1,vague\n");
    let error = machine
        .run("assets update --batch vague.csv --yes")
        .error(2, "invalid_rows");
    assert_eq!(error["bad_rows"][0]["subtype"], "ambiguous_match");
    for (file, rows, id) in [
        ("ids.csv", "id,note\n1,ids.csv\n", 1),
        ("rows.jsonl", r#"{"id": 1, "note": "rows.jsonl"}"#, 1),
    ] {
        machine.write(file, rows);
        machine.data(&format!("assets update --batch {file} --yes"));
        assert_eq!(machine.data(&format!("assets get {id}"))["note"], file);
    }
    assert_eq!(machine.data("assets get 2")["note"], json!(null));
}
