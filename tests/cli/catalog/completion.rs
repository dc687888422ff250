//! `yuan completion`.

use serde_json::{Map, Value, json};

use super::{column, shop};
use crate::support::{Machine, Ran};

/// What bash offers for these words, the last of which is under the cursor.
fn offered(machine: &Machine, words: &[&str]) -> String {
    let script = r#"eval "$("$0" completion --shell bash)"; COMP_WORDS=("$0" "$@"); COMP_CWORD=$#; _yuan; echo "${COMPREPLY[*]}""#;
    let ran = Ran::from(
        machine
            .program("bash")
            .args(["-c", script, env!("CARGO_BIN_EXE_yuan")])
            .args(words)
            .output()
            .unwrap(),
    );
    assert_eq!(ran.stderr, "");
    ran.text().trim_end().into()
}

#[test]
fn bash_completes_commands_flags_and_values() {
    let machine = Machine::new();
    let mut paths = shop()["paths"].take();
    paths["/items"]["get"]["parameters"][0]["schema"]["enum"] =
        json!(["open", "sold out", "$(touch ran)"]);
    machine.add("shop", "http://127.0.0.1:1", paths, json!({}));
    for (words, expected) in [
        (&["ser"][..], "service server"),
        (&["sh"], "shop"),
        (&["it"], "items"),
        (&["service", "u"], "use update"),
        (&["service", "use", ""], "shop demo"),
        (&["service", "add", "x", "--from", "l"], "lark linkai"),
        (&["shop", "items", ""], "list get create delete"),
        (&["schema", "shop", "items", "c"], "create"),
        (&["--service", "demo", "org", "u"], "users"),
        (&["items", "create", "--na"], "--name"),
        (&["items", "create", "--name", "x", "--dr"], "--dry-run"),
        (
            &["items", "list", "--state", ""],
            r"open sold\ out \$\(touch\ ran\)",
        ),
        (&["items", "list", "--state", "=", "o"], "open"),
        (
            &["items", "list", "--output", "="],
            "json jsonl table csv xlsx toon id-only",
        ),
        (&["items", "list", "--help", "--out", ""], ""),
        (&["nowhere", ""], ""),
    ] {
        assert_eq!(offered(&machine, words), expected, "{words:?}");
    }
    assert!(!machine.path("ran").exists());
    assert_eq!(machine.data("daemon status")["running"], false);
}

#[test]
fn every_shell_s_script_asks_the_binary() {
    let machine = Machine::new();
    for shell in ["zsh", "fish", "powershell"] {
        assert!(
            machine
                .run(&format!("completion --shell {shell}"))
                .text()
                .contains("--current=")
        );
    }
    machine
        .run("completion --shell csh")
        .error(2, "invalid_value");
    machine.run("completion").error(2, "missing_argument");
}

#[test]
fn an_agent_gets_a_small_tree_whole_and_a_large_one_by_levels() {
    let machine = Machine::new();
    machine.add(
        "shop",
        "http://127.0.0.1:1",
        shop()["paths"].take(),
        json!({}),
    );
    let group = |number: u8| {
        (
            format!(
                "/{}{}-things",
                (b'a' + number / 20) as char,
                (b'a' + number % 20) as char
            ),
            json!({"get": {}, "post": {}}),
        )
    };
    machine.add(
        "large",
        "http://127.0.0.1:1",
        (0..60).map(group).collect::<Map<_, _>>().into(),
        json!({}),
    );
    let named = |node: &Value, name: &str| {
        node["commands"]
            .as_array()
            .unwrap()
            .iter()
            .find(|it| it["name"] == name)
            .unwrap()
            .clone()
    };
    let root = machine.data("completion --shell agent");
    assert!(column(&named(&root, "service")["commands"], "name").contains(&"add"));
    assert_eq!(
        named(&named(&named(&root, "shop"), "items"), "create"),
        json!({"name": "create", "summary": "Put an item on sale", "risk": "write", "flags": ["--name"]})
    );
    let large = machine.data(named(&root, "large")["next"].as_str().unwrap());
    assert_eq!(column(&large["commands"], "next").len(), 60);
    let things = machine.data(large["commands"][0]["next"].as_str().unwrap());
    assert_eq!(column(&things["commands"], "name"), ["list", "create"]);
    assert_eq!(
        machine.data("completion --shell agent items get")["arguments"],
        json!(["ID"])
    );
    machine
        .run("completion --shell agent shop itmes")
        .error(2, "unknown_command");
}
