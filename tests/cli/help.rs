//! The whole command tree and every message, held to the same rules.

use std::collections::BTreeSet;
use std::path::Path;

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
                && chinese.contains("\n示例:\n")
                && !chinese.contains("Examples:")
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

#[test]
fn a_search_has_further_pages() {
    let machine = Machine::new().without_daemon();
    let [all, second] = ["--limit 6", "--limit 3 --page 2"]
        .map(|flags| machine.data(&format!("search assets {flags}")));
    assert_eq!(all.as_array().unwrap()[3..], second.as_array().unwrap()[..]);
}

/// The build checks the other direction: that each key in use is defined, with its placeholders.
#[test]
fn every_message_is_in_use() {
    let crates = ["client", "daemon", "proto", "server", "shared", "."];
    let nested = ["client/catalog", "client/sheets", "daemon/engine"];
    let sources = crates
        .into_iter()
        .chain(nested)
        .flat_map(|name| texts(&format!("{name}/src")));
    let source: String = sources.collect();
    let hints: Vec<_> = Subtype::ALL
        .iter()
        .map(|subtype| subtype.hint().key)
        .collect();
    for key in yuan_shared::message::keys() {
        assert!(
            hints.contains(&key.into()) || source.contains(&format!("\"{key}\"")),
            "{key} is never used"
        );
    }
}

#[test]
fn every_subtype_is_documented() {
    let manual = std::fs::read_to_string(Path::new(ROOT).join("docs/output.md")).unwrap();
    for name in Subtype::ALL.iter().map(|subtype| subtype.name()) {
        assert!(manual.contains(&format!("`{name}`")), "{name}");
    }
}
