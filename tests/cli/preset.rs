//! The service that a company's release brings with it.

use serde_json::{Value, json};

use crate::support::{Machine, Ran, Reply, Scripted, shop_paths};

/// Puts the settings of the release `id` beside the copy of the binary.
fn release(machine: &Machine, id: &str, preset: Value) {
    let header = json!({
        "format": 1, "id": id, "version": "1.0.0", "url": "http://127.0.0.1:9", "public_key": "", "has_preset": true,
    });
    machine.write("corp.settings", format!("{header}\n{preset}\n"));
}

fn run(machine: &Machine, line: &str) -> Ran {
    let mut command = machine.program(machine.path("corp"));
    command.args(line.split(' ')).output().unwrap().into()
}

#[test]
fn each_release_sets_its_service_up_even_for_a_read_only_caller() {
    let machine = Machine::new()
        .without_daemon()
        .with("YUAN_READ_ONLY", "1")
        .with("YUAN_TOKEN", "token-of-ann");
    let server = Scripted::start(|_| Reply::ok(json!({"id": 1})));
    let mut install = machine.program("install");
    install.args(["-m", "755", env!("CARGO_BIN_EXE_yuan"), "corp"]);
    Ran::from(install.output().unwrap()).text();

    let spec = json!({"openapi": "3.0.3", "paths": shop_paths()});
    let mut preset = json!({
        "name": "shop",
        "base_url": server.url,
        "options": {"token-prefix": "Key", "insecure-http": true},
        "files": {"spec": spec.to_string()},
    });
    release(&machine, "first", preset.clone());
    run(&machine, "items get 1").text();
    assert_eq!(
        server.seen()[0].header("authorization"),
        Some("Key token-of-ann")
    );
    run(&machine, "items create --name a").error(4, "read_only");

    let action = json!({"target": "$.paths.*.post", "update": {"x-yuan-risk": "read"}});
    let overlay = json!({"overlay": "1.0.0", "actions": [action]});
    preset["files"]["overlay"] = overlay.to_string().into();
    release(&machine, "second", preset);
    run(&machine, "items create --name a").text();
}
