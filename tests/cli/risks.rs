//! A GET that changes something is gated, also in a service that the first release added.

use serde_json::{Value, json};

use crate::support::{Machine, Reply, Scripted};

fn server() -> Scripted {
    Scripted::start(|_| Reply::ok(json!({"id": 1})))
}

fn paths() -> Value {
    json!({
        "/cache": {"get": {"summary": "Clear the cache", "x-yuan-command": "cache clear"}},
        "/user/deleteById": {"get": {"summary": "删除用户"}},
        "/builds/run": {"get": {"summary": "Get the latest run"}},
    })
}

fn assert_only_the_read_is_sent(machine: &Machine, server: &Scripted, clear: &str) {
    for command in [clear, "user delete-by-id", "api GET /cache"] {
        machine.run(command).error(10, "confirmation_required");
        let read_only = machine.with("YUAN_READ_ONLY", "1");
        read_only
            .run(&format!("{command} --yes"))
            .error(4, "read_only");
    }
    let run = machine.run("builds run").envelope();
    assert_eq!(run["meta"]["notice"], Value::Null);
    let seen: Vec<_> = server
        .seen()
        .iter()
        .map(|seen| seen.path().to_owned())
        .collect();
    assert_eq!(seen, ["/builds/run"]);
    machine.data(&format!("{clear} --yes"));
}

#[test]
fn a_get_that_changes_something_needs_consent() {
    let (machine, server) = (Machine::new(), server());
    machine.add("shop", &server.url, paths(), json!({}));
    assert_only_the_read_is_sent(&machine, &server, "cache clear");
}

const INDEX: &str = "yuan/services/shop/index";

/// The format is the header's second number.
fn format_of_index(machine: &Machine) -> u8 {
    std::fs::read(machine.path(INDEX)).unwrap()[4]
}

/// Adds the service as the first release left it: every GET is a read, and `GET /cache` still has the command
/// `cache tidy` from an earlier description. `stored` are the paths of the stored description.
fn add_as_first_release(machine: &Machine, server: &Scripted, stored: Value) {
    let mut compiled = paths();
    for path in compiled.as_object_mut().unwrap().values_mut() {
        path["get"]["x-yuan-risk"] = "read".into();
    }
    compiled["/cache"]["get"]["x-yuan-command"] = "cache tidy".into();
    machine.add("shop", &server.url, compiled, json!({}));
    std::fs::remove_file(machine.path("shop.json")).unwrap();
    let document = json!({"openapi": "3.0.3", "paths": stored});
    machine.write("yuan/services/shop/document", document.to_string());
    let mut index = std::fs::read(machine.path(INDEX)).unwrap();
    index[4] = 1;
    machine.write(INDEX, index);
}

#[test]
fn the_first_releases_index_is_compiled_again_and_keeps_its_names() {
    let (machine, server) = (Machine::new(), server());
    let mut stored = paths();
    // Only the description can say this, so it shows that the description was read.
    stored["/builds/run"]["get"]["x-yuan-zh"] = "最近一次运行".into();
    add_as_first_release(&machine, &server, stored);
    assert_only_the_read_is_sent(&machine, &server, "cache tidy");
    assert!(format_of_index(&machine) > 1);
    let help = machine.with("YUAN_LANG", "zh").run("builds run --help");
    assert!(help.text().contains("最近一次运行"));
}

#[test]
fn the_first_releases_index_of_several_files_is_upgraded_without_them() {
    let (machine, server) = (Machine::new(), server());
    let mut stored = paths();
    stored["/cache"] = json!({"$ref": "cache.json"});
    add_as_first_release(&machine, &server, stored);
    machine.write(
        "cache.json",
        json!({"get": {"x-yuan-risk": "read"}}).to_string(),
    );
    assert_only_the_read_is_sent(&machine, &server, "cache tidy");
    assert!(format_of_index(&machine) > 1);
}
