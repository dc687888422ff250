//! Previewing, applying and undoing, on a service that keeps its records.

use serde_json::{Value, json};

use crate::support::{Machine, Reply, Shelf, files_under};

fn id_of(holder: &Value) -> String {
    holder["plan_id"].as_str().unwrap().to_owned()
}

fn sent(machine: &Machine, line: &str) -> String {
    id_of(&machine.run(&format!("{line} --yes")).envelope()["meta"])
}

#[test]
fn a_preview_shows_the_effect_and_its_plan_is_applied_once() {
    let (machine, shelf) = Shelf::with("patch", 2);
    let gate = machine
        .run("items update 1 --size 9")
        .error(10, "confirmation_required");
    let step = &gate["preview"]["steps"][0];
    assert_eq!(
        step["changes"],
        json!([{"field": "size", "before": 1, "after": 9}])
    );
    assert_eq!(
        (&step["record"], &step["undoable"]),
        (&json!("item 1"), &json!(true))
    );
    // A change to another field is no obstacle.
    shelf.set(1, "note", "theirs");
    let apply = gate["suggestion"].as_str().unwrap();
    assert_eq!(machine.data(apply)["size"], 9);
    let again = machine.run(apply).envelope();
    assert_eq!(
        (&again["meta"]["created"], &again["data"]["size"]),
        (&json!(false), &json!(9))
    );
    assert_eq!(
        (shelf.writes().len(), &shelf.get(1)["note"]),
        (1, &json!("theirs"))
    );
}

#[test]
fn a_stale_plan_sends_nothing_and_offers_a_fresh_one() {
    let (machine, shelf) = Shelf::with("patch", 2);
    let plan = id_of(
        &machine.data("plan create --step 'items update 1 --size 7' --step 'items delete 2'"),
    );
    shelf.set(2, "name", "in use");
    let stale = machine
        .run(&format!("plan apply {plan} --yes"))
        .error(1, "plan_stale");
    assert_eq!(
        (&stale["changed"][0]["after"], shelf.writes().len()),
        (&json!("in use"), 0)
    );
    assert_eq!(
        machine.data(stale["suggestion"].as_str().unwrap())["succeeded"],
        2
    );
    machine
        .run(&format!("plan apply {plan} --yes"))
        .error(1, "plan_stale");
    assert_eq!(shelf.writes().len(), 2);
}

#[test]
fn a_change_after_the_last_look_is_caught_by_if_match_and_leaves_a_plan_of_the_rest() {
    let (machine, shelf) = Shelf::with("patch", 3);
    let steps = [1, 2, 3]
        .map(|id| format!("--step 'items update {id} --size 7'"))
        .join(" ");
    let plan = id_of(&machine.data(&format!("plan create {steps}")));
    let colleague = shelf.clone();
    shelf.before_each(move |seen| {
        if seen.method == "PATCH" && seen.path() == "/items/1" {
            colleague.set(2, "size", 50);
        }
        None
    });
    let stale = machine
        .run(&format!("plan apply {plan} --yes"))
        .error(1, "plan_stale");
    assert_eq!(
        (
            &stale["summary"]["succeeded"],
            &stale["preview"]["summary"]["steps"]
        ),
        (&json!(1), &json!(2))
    );
    assert_eq!(shelf.values("size"), [7, 50, 3]);
}

#[test]
fn a_later_command_takes_an_earlier_ones_result_and_undo_reverses_both() {
    let (machine, shelf) = Shelf::with("patch", 1);
    let before = shelf.all();
    machine.write("steps.txt", "items create --name new --size 1\nitems update {{1.id}} --size 5\nitems update 1 --note {{1.name}}\n");
    let plan = id_of(&machine.data("plan create --file steps.txt"));
    assert_eq!(
        machine.data(&format!("plan apply {plan} --yes"))["succeeded"],
        3
    );
    assert_eq!(
        (&shelf.get(2)["size"], &shelf.get(1)["note"]),
        (&json!(5), &json!("new"))
    );
    machine
        .run(&format!("undo {plan}"))
        .error(10, "confirmation_required");
    assert_eq!(machine.data(&format!("undo {plan} --yes"))["succeeded"], 3);
    assert_eq!(shelf.all(), before);
    assert_eq!(machine.data(&format!("undo {plan} --yes"))["total"], 0);
    machine
        .run("plan create --step 'items update {{1.id}} --size 1'")
        .error(2, "invalid_value");
}

#[test]
fn a_row_may_name_a_record_that_an_earlier_row_creates() {
    let (machine, shelf) = Shelf::with("patch", 0);
    machine.write(
        "tree.csv",
        "name,parent\nroot,\nbranch,name:root\nleaf,name:branch\n",
    );
    let plan = sent(&machine, "items create --batch tree.csv");
    assert_eq!(shelf.values("parent"), [Value::Null, json!(1), json!(2)]);
    machine.data(&format!("undo {plan} --yes"));
    assert_eq!(
        shelf.writes()[3..],
        ["DELETE /items/3", "DELETE /items/2", "DELETE /items/1"]
    );
}

#[test]
fn a_command_that_fails_stops_the_rest_and_applying_again_sends_only_those() {
    let (machine, shelf) = Shelf::with("patch", 3);
    let steps = [1, 2, 3]
        .map(|id| format!("--step 'items update {id} --size 7'"))
        .join(" ");
    let apply = format!(
        "plan apply {} --yes",
        id_of(&machine.data(&format!("plan create {steps}")))
    );
    shelf.before_each(|seen| {
        (seen.method == "PATCH" && seen.path() == "/items/2")
            .then(|| Reply::json(422, json!({"message": "locked"})))
    });
    let error = machine.run(&apply).error(1, "refused");
    assert_eq!(shelf.values("size"), [7, 2, 3]);
    let steps = machine.data(&format!("plan get {}", id_of(&error)));
    assert_eq!(
        (&steps[1]["status"], &steps[1]["reason"]),
        (&json!("failed"), &json!("locked"))
    );
    shelf.before_each(|_| None);
    machine.data(&apply);
    assert_eq!(
        shelf.writes(),
        ["PATCH /items/1", "PATCH /items/2", "PATCH /items/3"]
    );
}

#[test]
fn undo_stops_at_a_newer_change_or_a_step_with_no_inverse() {
    let (machine, shelf) = Shelf::with("patch", 3);
    machine.write("sizes.csv", "id,size\n1,10\n2,20\n");
    let plan = sent(&machine, "items update --batch sizes.csv");
    shelf.set(2, "size", 21);
    machine
        .run(&format!("undo {plan} --yes"))
        .error(1, "undo_conflict");
    assert_eq!(shelf.values("size"), [10, 21, 3]);
    machine.data(&format!("undo {plan} --skip-conflicts --yes"));
    assert_eq!(shelf.values("size"), [1, 21, 3]);
    let deletion = sent(&machine, "items delete 3");
    machine
        .run(&format!("undo {deletion} --yes"))
        .error(2, "irreversible");
}

#[test]
fn an_update_over_put_carries_the_other_fields_there_and_back() {
    let (machine, shelf) = Shelf::with("put", 1);
    let plan = sent(&machine, "items update 1 --size 9");
    shelf.set(1, "note", "theirs");
    machine.data(&format!("undo {plan} --yes"));
    assert_eq!(
        shelf.get(1),
        json!({"id": 1, "name": "item 1", "note": "theirs", "size": 1, "version": 4})
    );
    let cleared = machine.data(r#"items update 1 --data '{"name":"item 1","size":1}' --diff"#);
    assert_eq!(
        cleared["steps"][0]["changes"],
        json!([{"field": "note", "before": "theirs", "after": null}])
    );
    for unusable in [json!({"id": 4}), json!("********")] {
        shelf.set(1, "note", unusable);
        let error = machine
            .run("items update 1 --size 2 --yes")
            .error(2, "missing_argument");
        assert!(error["message"].as_str().unwrap().contains("--note"));
    }
    assert_eq!(shelf.writes().len(), 2);
}

#[test]
fn a_batch_of_updates_is_held_against_its_records_and_not_its_past() {
    let (machine, shelf) = Shelf::with("patch", 2);
    for size in [10, 20, 10] {
        machine.write("sizes.csv", format!("id,size\n1,{size}\n2,2\n"));
        let counts = machine.data("items update --batch sizes.csv --yes");
        assert_eq!(
            (&counts["succeeded"], &counts["unchanged"]),
            (&json!(1), &json!(1))
        );
        assert_eq!(shelf.get(1)["size"], size);
    }
    machine.data("items list --out old.csv");
    shelf.set(2, "size", 99);
    machine
        .run("items update --batch old.csv --yes")
        .error(1, "rows_failed");
    assert_eq!(shelf.values("size"), [10, 99]);
}

#[test]
fn a_batch_of_creations_carries_on_after_a_failure_and_asks_after_a_success() {
    let (machine, shelf) = Shelf::with("patch", 0);
    machine.write("new.csv", "name\na\nb\n");
    let create = "items create --batch new.csv --yes";
    shelf.before_each(|seen| {
        (seen.method == "POST" && seen.json()["name"] == "b").then(|| Reply::json(422, json!({})))
    });
    machine
        .run(&format!("{create} --repeat"))
        .error(1, "rows_failed");
    shelf.before_each(|_| None);
    assert_eq!(machine.data(&format!("{create} --repeat"))["skipped"], 1);
    assert_eq!(
        machine.run(create).error(10, "duplicate_write")["summary"]["duplicates"],
        2
    );
    machine.write("more.csv", "name\nb\nc\n");
    machine
        .run("items create --batch more.csv --yes")
        .error(10, "duplicate_write");
    machine.data("items create --batch more.csv --batch-skip-done --yes");
    assert_eq!(shelf.values("name"), ["a", "b", "c"]);
}

#[test]
fn a_confirmed_command_uses_up_its_own_preview() {
    let (machine, shelf) = Shelf::with("patch", 0);
    let gate = machine
        .run("items create --name a")
        .error(10, "confirmation_required");
    let plan = sent(&machine, "items create --name a");
    let again = machine.run(gate["suggestion"].as_str().unwrap()).envelope();
    assert_eq!(
        (id_of(&again["meta"]), shelf.writes().len()),
        (plan.clone(), 1)
    );
    let entry = machine.data("audit list --by-plan --limit 1")[0].take();
    assert_eq!(
        (id_of(&entry), &entry["record_name"], &entry["outcomes"]),
        (plan, &json!("a"), &json!({"succeeded": 1}))
    );
}

#[test]
fn a_secret_is_sent_by_its_plan_and_is_in_no_file() {
    let (machine, shelf) = Shelf::with("patch", 1);
    let secret = "correct-horse-battery";
    let gate = machine.run(&format!("items update 1 --password {secret}"));
    let plan = id_of(&gate.error(10, "confirmation_required"));
    assert!(
        !gate.stderr.contains(secret)
            && !machine
                .run(&format!("plan get {plan}"))
                .text()
                .contains(secret)
    );
    let key = machine.path(&format!("yuan/credentials/_plans/{plan}.json"));
    assert!(key.exists());
    machine.data(&format!("plan apply {plan} --yes"));
    assert_eq!(shelf.get(1)["password"], secret);
    assert!(!key.exists());
    for file in files_under(&machine.path("yuan")) {
        let bytes = std::fs::read(&file).unwrap_or_default();
        assert!(
            memchr::memmem::find(&bytes, secret.as_bytes()).is_none(),
            "{file:?}"
        );
    }
    machine
        .run(&format!("undo {plan} --yes"))
        .error(2, "irreversible");
}

#[test]
fn a_plan_is_for_its_identity_and_address_and_obeys_read_only() {
    let (machine, shelf) = Shelf::with("patch", 1);
    let maker = machine.with("YUAN_TOKEN", "first");
    let apply = format!(
        "plan apply {} --yes",
        id_of(&maker.data("items update 1 --size 5 --diff"))
    );
    machine
        .with("YUAN_TOKEN", "second")
        .run(&apply)
        .error(3, "identity_changed");
    maker
        .with("YUAN_READ_ONLY", "1")
        .run(&apply)
        .error(4, "read_only");
    machine.data("service delete shop --yes");
    maker.run(&apply).error(1, "plan_stale");
    assert!(shelf.writes().is_empty());
}

#[test]
fn many_records_are_read_from_their_list() {
    let (machine, shelf) = Shelf::with("patch", 300);
    machine.write(
        "sizes.csv",
        (1..=300).fold("id,size\n".to_owned(), |rows, id| {
            format!("{rows}{id},{}\n", id.max(101))
        }),
    );
    let preview = machine.data("items update --batch sizes.csv --diff");
    assert_eq!(
        preview["summary"],
        json!({"steps": 300, "unchanged": 200, "unchecked": 0, "irreversible": 0})
    );
    machine.data(preview["next"].as_str().unwrap());
    let seen = shelf.server().seen();
    let (reads, writes): (Vec<_>, Vec<_>) = seen.iter().partition(|seen| seen.method == "GET");
    assert!(reads.len() <= 10, "{}", reads.len());
    assert!(
        writes.len() == 100
            && writes
                .iter()
                .all(|write| write.header("if-match") == Some("\"1\""))
    );
}

#[test]
fn a_declared_trial_shows_a_refusal_first_and_a_declared_inverse_undoes_an_action() {
    let (machine, shelf) = Shelf::with("patch", 1);
    shelf.before_each(|seen| match (seen.query("trial"), seen.method.as_str()) {
        (Some(_), _) if seen.json()["name"] == "bad" => {
            Some(Reply::json(422, json!({"message": "no"})))
        }
        (Some(_), _) => Some(Reply::ok(json!({}))),
        _ => None,
    });
    let trial = json!({"name": "trial", "in": "query", "schema": {"type": "integer"}});
    let actions = json!([
        {"target": "$.paths['/items'].post", "update": {"parameters": [trial], "x-yuan-dry-run": {"param": "trial", "value": 1}}},
        {"target": "$.paths['/items/{id}'].delete", "update": {"x-yuan-undo": {"operation": "POST /items", "arguments": {"name": {"before": "name"}}}}},
    ]);
    machine.write(
        "overlay.json",
        json!({"overlay": "1.0.0", "info": {"title": "o", "version": "1"}, "actions": actions})
            .to_string(),
    );
    machine.data("service update shop --overlay overlay.json");
    machine
        .run("items create --name bad --diff")
        .error(1, "refused");
    machine
        .with("YUAN_READ_ONLY", "1")
        .data("items create --name bad --diff");
    machine
        .run("items create --name bad")
        .error(10, "confirmation_required");
    assert_eq!(shelf.server().seen().len(), 1);
    let plan = id_of(&machine.data("items delete 1 --diff"));
    machine.data(&format!("plan apply {plan} --yes"));
    machine.data(&format!("undo {plan} --yes"));
    assert_eq!(shelf.values("name"), ["item 1"]);
}
