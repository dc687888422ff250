//! The consent page in Chromium. Screenshots are left in `target/tmp/screenshots`.

use std::path::Path;
use std::process::Command;

use serde_json::{Value, json};

use crate::login::witness::Witness;
use crate::support::{AssetService, Machine, Ran};

const BROWSER: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/servers/browser.sh");
const LOGIN: &str = "auth login --scope assets:write,assets:delete --no-wait";
const WRITE: &str = "categories create --name Drones --tag-prefix DR --yes";

/// Signs in as `admin` at `link` and does the rest of the `task`. Gives the text of each page on the way.
fn browse(
    machine: &Machine,
    name: &str,
    link: &str,
    password: &str,
    mut task: Value,
) -> Vec<String> {
    task["screenshots"] = json!(
        Path::new(env!("CARGO_TARGET_TMPDIR"))
            .join("screenshots")
            .join(name)
    );
    (task["link"], task["username"], task["password"]) =
        (link.into(), "admin".into(), password.into());
    machine.write("task.json", task.to_string());
    let task = std::fs::File::open(machine.path("task.json")).unwrap();
    let seen = Ran::from(Command::new(BROWSER).stdin(task).output().unwrap()).envelope();
    let pages = seen["pages"].as_array().unwrap();
    assert!(
        seen["complaints"] == json!([]) && pages.iter().all(|page| page["overflows"] == false),
        "{seen}"
    );
    pages
        .iter()
        .map(|page| page["text"].as_str().unwrap().to_owned())
        .collect()
}

fn text<'a>(value: &'a Value, pointer: &str) -> &'a str {
    value.pointer(pointer).unwrap().as_str().unwrap()
}

#[test]
#[ignore = "needs Chromium"]
fn approving_the_demo_lets_the_next_write_through() {
    let (machine, witness) = (
        Machine::new().with("YUAN_SERVICE", "demo"),
        Witness::default(),
    );
    let pending = witness.data(&machine, LOGIN);
    let (link, password) = (
        text(&pending, "/verification_url"),
        text(&pending, "/sign_in/password"),
    );
    let pages = browse(
        &machine,
        "approve",
        link,
        password,
        json!({"locale": "zh-CN", "untick": [], "click": ["#approve"]}),
    );
    let device = &machine.read("yuan/device-id")[..8];
    for shown in [
        text(&pending, "/user_code"),
        device,
        "admin",
        "删除（不可恢复）",
        "assets:delete",
    ] {
        assert!(pages[1].contains(shown), "{shown} in {}", pages[1]);
    }
    assert!(pages[2].contains("已授权"), "{}", pages[2]);
    witness.data(&machine, WRITE);
    witness.assert_nothing_leaked(&machine);
}

#[test]
#[ignore = "needs Chromium"]
fn denying_gives_nothing() {
    let machine = Machine::new();
    let service = AssetService::start(&machine, "", "");
    let pending = machine.data(LOGIN);
    let task = json!({"locale": "en", "untick": [], "click": ["#deny"]});
    let pages = browse(
        &machine,
        "deny",
        text(&pending, "/verification_url"),
        &service.password,
        task,
    );
    assert!(pages[2].contains("Denied"), "{}", pages[2]);
    machine.run("assets list").error(3, "login_denied");
}

#[test]
#[ignore = "needs Chromium"]
fn a_dropped_scope_is_missing_and_a_revoked_device_is_out() {
    let (machine, witness) = (Machine::new(), Witness::default());
    let service = AssetService::start(&machine, "", "");
    let pending = witness.data(&machine, LOGIN);
    let task = json!({"locale": "en", "untick": ["assets:delete"], "click": ["#approve"]});
    browse(
        &machine,
        "drop",
        text(&pending, "/verification_url"),
        &service.password,
        task,
    );
    let id = witness.data(&machine, WRITE)["id"].take();
    let refused = witness
        .run(&machine, &format!("categories delete {id} --yes"))
        .error(4, "missing_scope");
    assert_eq!(refused["required_scopes"], json!(["assets:delete"]));

    let task = json!({"locale": "en", "untick": [], "click": ["[name=grant]"]});
    let pages = browse(
        &machine,
        "revoke",
        &format!("{}/devices", service.url),
        &service.password,
        task,
    );
    assert!(
        pages[1].contains("assets:write") && !pages[1].contains("assets:delete"),
        "{}",
        pages[1]
    );
    witness
        .run(&machine, "assets list")
        .error(3, "login_expired");
    witness.assert_nothing_leaked(&machine);
}
