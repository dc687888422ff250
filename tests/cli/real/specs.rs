//! Descriptions that real services publish. They are not in the repository: `YUAN_TEST_SPECS` names their folder.

use std::path::{Path, PathBuf};

use serde_json::Value;

use crate::support::{Machine, Ran, at_once};

/// Nothing listens here, and a dry run sends nothing.
const BASE: &str = "http://127.0.0.1:1/base";

fn files(folder: &Path) -> Vec<PathBuf> {
    let mut paths: Vec<_> = std::fs::read_dir(folder)
        .unwrap()
        .map(|entry| entry.unwrap().path())
        .collect();
    paths.sort();
    paths
}

fn is_document(path: &Path) -> bool {
    path.extension()
        .is_some_and(|ending| ending == "json" || ending == "yaml")
}

/// The description at the top of an archive's one folder.
fn unpacked(machine: &Machine, archive: &Path) -> PathBuf {
    std::fs::create_dir(machine.path("parts")).unwrap();
    Ran::from(
        machine
            .program("tar")
            .arg("-xzf")
            .arg(archive)
            .args(["-C", "parts"])
            .output()
            .unwrap(),
    )
    .text();
    let is_root = |path: &PathBuf| {
        std::fs::read_to_string(path)
            .unwrap()
            .lines()
            .any(|line| line.starts_with("openapi:"))
    };
    files(&files(&machine.path("parts"))[0])
        .into_iter()
        .filter(|path| is_document(path))
        .find(is_root)
        .unwrap()
}

/// Whether `path` is `template` with a value for each `{name}`.
fn fills(template: &str, path: &str) -> bool {
    let Some((literal, rest)) = template.split_once('{') else {
        return template == path;
    };
    let (Some(path), Some((_, rest))) = (path.strip_prefix(literal), rest.split_once('}')) else {
        return false;
    };
    (1..=path.len())
        .take_while(|end| !path[..*end].contains(['/', '{']))
        .any(|end| fills(rest, &path[end..]))
}

/// What is wrong with a row's example, if anything.
fn fault(machine: &Machine, row: &Value) -> Option<String> {
    let example = row["example"].as_str().unwrap();
    let ran = machine.run(&format!("{example} --dry-run"));
    let request =
        serde_json::from_str::<Value>(&ran.stdout).unwrap_or_default()["data"]["request"].take();
    let bare = |address: &Value| {
        address
            .as_str()
            .unwrap_or_default()
            .split(['?', '#'])
            .next()
            .unwrap()
            .to_owned()
    };
    // One document has a path in angle brackets, which a URL must escape.
    let template = bare(&row["path"]).replace('<', "%3C").replace('>', "%3E");
    let is_right = request["method"] == row["method"]
        && fills(&format!("{BASE}{template}"), &bare(&request["url"]));
    (!is_right).then(|| format!("{example} ({}): {request} {}", row["path"], ran.stderr))
}

/// Of the default service.
#[allow(
    clippy::print_stdout,
    reason = "the figures are shown with --nocapture"
)]
fn assert_examples_run(machine: &Machine, name: &str) {
    const THREADS: usize = 2;
    let (about, rows) = (machine.data("service get"), machine.data("schema --all"));
    let (rows, present) = (
        rows.as_array().unwrap(),
        about["operations"].as_u64().unwrap() as usize,
    );
    let share = |first| {
        rows.iter()
            .skip(first)
            .step_by(THREADS)
            .filter_map(|row| fault(machine, row))
            .collect::<Vec<_>>()
    };
    let faults = at_once(THREADS, share).concat();
    println!(
        "{name}: {} of {present} operations, {} faulty examples",
        rows.len(),
        faults.len()
    );
    assert!(
        rows.len() * 1000 >= present * 999 && faults.is_empty(),
        "{name}:\n{}",
        faults.join("\n")
    );
}

#[test]
#[ignore = "needs YUAN_TEST_SPECS"]
fn every_document_adds_and_every_example_passes_a_dry_run() {
    let folder = std::fs::canonicalize(
        std::env::var_os("YUAN_TEST_SPECS").expect("YUAN_TEST_SPECS names a folder"),
    )
    .unwrap();
    let is_archive = |path: &Path| path.to_str().unwrap().ends_with(".tar.gz");
    let paths: Vec<_> = files(&folder)
        .into_iter()
        .filter(|path| is_document(path) || is_archive(path))
        .collect();
    assert!(!paths.is_empty());
    for path in paths {
        let (machine, name) = (Machine::new(), path.file_name().unwrap().to_str().unwrap());
        let document = if is_archive(&path) {
            unpacked(&machine, &path)
        } else {
            path.clone()
        };
        // With its overlay, which must fit the vendor's own document.
        let from = if name == "github.json" {
            "--from github"
        } else {
            ""
        };
        machine.data(&format!(
            "service add it --spec '{}' --base-url {BASE} {from}",
            document.display()
        ));
        assert_examples_run(&machine, name);
    }
}
