//! Secrets in what is shown of a write, and in what is left of it on disk.

use serde_json::json;

use crate::support::{Machine, Reply, Scripted, files_under, shop};

const SECRET: &str = "correct-horse-battery";

#[track_caller]
fn assert_not_stored(machine: &Machine) {
    for path in files_under(&machine.path("yuan")) {
        let bytes = std::fs::read(&path).unwrap_or_default();
        assert!(
            memchr::memmem::find(&bytes, SECRET.as_bytes()).is_none(),
            "{}",
            path.display()
        );
    }
}

#[test]
fn a_refused_password_is_only_in_the_callers_own_file() {
    let (machine, server) = shop(|seen| {
        Reply::json(
            422,
            json!({"message": format!("{} is weak", seen.json()["password"])}),
        )
    });
    machine.write("users.csv", format!("name,password\nann,{SECRET}\n"));
    let ran = machine.run("items create --batch users.csv --yes");
    let error = ran.error(1, "rows_failed");
    assert!(!ran.stderr.contains(SECRET));
    assert!(
        machine
            .read(error["failed_file"].as_str().unwrap())
            .contains(SECRET)
    );
    assert_not_stored(&machine);

    let later = machine
        .run(&format!("job result {}", error["job_id"]))
        .error(1, "rows_failed");
    machine
        .run(&format!(
            "items create --batch {} --yes",
            later["failed_file"]
        ))
        .error(2, "invalid_rows");
    assert_eq!(
        server.seen().len(),
        1,
        "the mask is never sent as the password"
    );
}

#[test]
fn a_command_about_secrets_shows_no_value_and_keeps_no_reply() {
    let (machine, server) = (
        Machine::new(),
        Scripted::start(|_| Reply::json(201, json!({"id": 1, "sha1": SECRET}))),
    );
    let schema = json!({"type": "object", "properties": {"value": {"type": "string"}}});
    let body = json!({"requestBody": {"content": {"application/json": {"schema": schema}}}});
    machine.add(
        "vault",
        &server.url,
        json!({"/tokens": {"post": body}}),
        json!(null),
    );
    let create = format!("tokens create --value {SECRET}");
    assert_eq!(
        machine.data(&format!("{create} --dry-run"))["request"]["body"],
        json!({"value": "***"})
    );
    assert_eq!(
        machine.run(&create).error(10, "confirmation_required")["preview"]["body"],
        json!({"value": "***"})
    );
    machine
        .run(&format!("{create} --yes --async"))
        .error(2, "invalid_value");

    let keyed = format!("{create} --idempotency-key k --yes");
    assert_eq!(machine.data(&keyed)["sha1"], SECRET);
    assert_eq!(machine.data(&keyed), json!({}));
    assert_eq!(server.seen().len(), 1);
    assert_not_stored(&machine);
}
