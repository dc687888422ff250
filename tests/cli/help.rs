//! The whole command tree and every message, held to the same rules.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use serde_json::Value;
use yuan_shared::Subtype;

use crate::support::{Machine, files_under};

const ROOT: &str = env!("CARGO_MANIFEST_DIR");

/// The rows under a heading of a help page, as names and descriptions.
fn section<'a>(page: &'a str, heading: &str) -> Vec<(&'a str, &'a str)> {
    let rows = page
        .lines()
        .skip_while(|line| *line != heading)
        .skip(1)
        .take_while(|line| !line.is_empty());
    rows.map(|row| {
        row.trim()
            .split_once("  ")
            .map_or((row.trim(), ""), |(name, about)| (name, about.trim()))
    })
    .collect()
}

/// Every help page under `words`, by its words.
fn pages(machine: &Machine, words: &str, found: &mut Vec<(String, String)>) {
    let page = machine.run(&format!("{words} --help")).text().to_owned();
    found.push((words.trim().to_owned(), page.clone()));
    for (name, about) in ["Commands:", "Groups:", "Services:"]
        .iter()
        .flat_map(|heading| section(&page, heading))
    {
        assert!(
            (1..=60).contains(&about.chars().count()),
            "{words} {name}: {about:?}"
        );
        pages(machine, &format!("{words} {name}"), found);
    }
}

#[test]
fn every_page_has_examples_that_parse_and_the_reference_is_current() {
    let (machine, mut found) = (Machine::new().without_daemon(), Vec::new());
    pages(&machine, "", &mut found);
    assert!(found.len() > 100);
    let mut examples = BTreeSet::new();
    let mut reference = "# Commands\n\nThe help pages of yuan's own commands. A test writes this page from the binary: `UPDATE_DOCS=1 cargo test --test cli help`.\nA service's commands are listed by `yuan SERVICE --help` and `yuan schema SERVICE --all`.\n".to_owned();
    for (words, page) in &found {
        let own = section(page, "Examples:");
        assert!(
            !own.is_empty() && page.trim_end().ends_with(own[own.len() - 1].0),
            "{words} does not end with examples"
        );
        examples.extend(own.into_iter().map(|(example, _)| example.to_owned()));
        let chinese = machine
            .with("YUAN_LANG", "zh")
            .run(&format!("{words} --help"))
            .stdout;
        assert!(
            chinese.contains("用法")
                && section(&chinese, "命令:")
                    .iter()
                    .all(|(_, about)| !about.is_ascii()),
            "{words} is not translated"
        );
        for text in [page, &chinese] {
            assert!(
                !text
                    .split_whitespace()
                    .any(|word| ["cli.", "flag.", "help.", "server."]
                        .iter()
                        .any(|key| word.starts_with(key) && word.len() > key.len() + 3)),
                "{words} shows a key:\n{text}"
            );
        }
        if !words.starts_with("demo") {
            reference += &format!(
                "\n## {}\n\n```text\n{page}```\n",
                format!("yuan {words}").trim()
            );
        }
    }
    let listed = machine.data("--examples");
    let listed: Vec<_> = listed
        .as_array()
        .unwrap()
        .iter()
        .map(|row| row["example"].as_str().unwrap())
        .collect();
    assert!(
        listed.len() > 40 && listed.iter().all(|example| examples.contains(*example)),
        "{listed:?}"
    );
    assert!(section(machine.run("-h").text(), "Flags:").is_empty());
    for example in examples {
        // An unknown output version is noticed only once everything else has been parsed, and before anything is done.
        let command = example
            .split_once("yuan ")
            .unwrap()
            .1
            .split(['>', ')', '|'])
            .next()
            .unwrap();
        let ran = machine.run(&format!("{command} --api-version 0"));
        assert!(
            ran.stderr.contains("no envelope version") || command.ends_with("--help"),
            "{example}: {ran:?}"
        );
    }
    let path = Path::new(ROOT).join("docs/commands.md");
    if std::env::var_os("UPDATE_DOCS").is_some() {
        std::fs::write(&path, &reference).unwrap();
    }
    assert!(
        std::fs::read_to_string(path).unwrap() == reference,
        "docs/commands.md is stale; run this test with UPDATE_DOCS=1"
    );
}

fn texts(folder: &str) -> Vec<String> {
    files_under(&Path::new(ROOT).join(folder))
        .iter()
        .filter_map(|path| std::fs::read_to_string(path).ok())
        .collect()
}

fn messages() -> BTreeMap<String, Value> {
    let mut all = BTreeMap::new();
    for text in texts("shared/messages") {
        let file = yuan_catalog::parse_document("messages", text.as_bytes()).unwrap();
        for (key, text) in file
            .as_object()
            .unwrap()
            .iter()
            .filter(|(key, _)| *key != "_version")
        {
            assert!(
                all.insert(key.clone(), text.clone()).is_none(),
                "{key} is worded twice"
            );
        }
    }
    all
}

#[test]
fn a_search_has_further_pages() {
    let machine = Machine::new().without_daemon();
    let [all, second] = ["--limit 6", "--limit 3 --page 2"]
        .map(|flags| machine.data(&format!("search assets {flags}")));
    assert_eq!(all.as_array().unwrap()[3..], second.as_array().unwrap()[..]);
}

#[test]
fn every_message_is_in_both_languages_and_in_use() {
    let messages = messages();
    let placeholders = |text: &Value| {
        text.as_str()
            .unwrap()
            .split("%{")
            .skip(1)
            .map(|rest| rest.split('}').next().unwrap().to_owned())
            .collect::<BTreeSet<_>>()
    };
    let crates = [
        "client/catalog/src",
        "client/src",
        "daemon/src",
        "daemon/engine/src",
        "server/src",
        "shared/src",
        "client/sheets/src",
        "src",
    ];
    let source = crates.into_iter().flat_map(texts).collect::<String>();
    for (key, text) in &messages {
        assert!(
            text["en"].is_string() && text["zh"].is_string(),
            "{key} lacks a language"
        );
        assert_eq!(
            placeholders(&text["en"]),
            placeholders(&text["zh"]),
            "{key}"
        );
        let is_composed = [
            "cli.",
            "flag.",
            "help.risk.",
            "help.variable.",
            "hint.",
            "server.",
            "setting.about.",
        ]
        .iter()
        .any(|start| key.starts_with(start));
        assert!(
            is_composed || source.contains(&format!("\"{key}\"")),
            "{key} is never used"
        );
    }
    for call in source
        .split("msg!(")
        .skip(1)
        .filter_map(|rest| rest.trim_start().strip_prefix('"'))
    {
        let (key, arguments) = call.split_once('"').unwrap();
        let text = messages
            .get(key)
            .unwrap_or_else(|| panic!("{key} is not worded"));
        // The place of a fault in a description is added afterwards.
        let is_given = |name: &String| {
            ["file", "line"].contains(&name.as_str()) || arguments.contains(&format!("{name} ="))
        };
        assert!(
            placeholders(&text["en"]).iter().all(is_given),
            "{key} lacks a value"
        );
    }
}

#[test]
fn every_subtype_has_a_hint_and_is_documented() {
    let (messages, manual) = (
        messages(),
        std::fs::read_to_string(Path::new(ROOT).join("docs/output.md")).unwrap(),
    );
    for subtype in Subtype::ALL
        .iter()
        .map(|subtype| serde_json::json!(subtype))
    {
        let subtype = subtype.as_str().unwrap();
        assert!(
            messages.contains_key(&format!("hint.{subtype}"))
                && manual.contains(&format!("`{subtype}`")),
            "{subtype}"
        );
    }
}

#[test]
fn crates_depend_one_way() {
    let allowed = [
        ("shared", ""),
        ("proto", "shared"),
        ("client/catalog", "shared"),
        ("client/sheets", "shared"),
        ("server", "shared"),
        ("daemon/engine", "shared"),
        ("daemon", "shared engine proto"),
        ("client", "shared catalog sheets"),
    ];
    for (name, allowed) in allowed {
        let manifest =
            std::fs::read_to_string(Path::new(ROOT).join(name).join("Cargo.toml")).unwrap();
        for used in manifest
            .lines()
            .filter_map(|line| line.strip_prefix("yuan-")?.split('.').next())
        {
            assert!(
                allowed.split(' ').any(|it| it == used),
                "{name} must not use {used}"
            );
        }
    }
}
