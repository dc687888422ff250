//! The manual's commands run, and its links lead somewhere.

use std::path::{Path, PathBuf};

use crate::support::Machine;

const ROOT: &str = env!("CARGO_MANIFEST_DIR");
/// Commands that need nothing but the demo. The others name services that do not exist, so they are only parsed.
const SELF_CONTAINED: [&str; 5] = ["README.md", "README.zh-CN.md", "output.md", "paging.md", "writes.md"];

fn pages() -> Vec<(PathBuf, String)> {
    let entries = [Path::new(ROOT), &Path::new(ROOT).join("docs")].map(|folder| std::fs::read_dir(folder).unwrap());
    let paths = entries.into_iter().flatten().map(|entry| entry.unwrap().path());
    paths
        .filter(|path| path.extension().is_some_and(|it| it == "md"))
        .map(|path| (path.clone(), std::fs::read_to_string(path).unwrap()))
        .collect()
}

#[test]
fn every_command_shown_runs_or_parses() {
    let mut count = 0;
    for (path, text) in pages() {
        let machine = Machine::new().with("YUAN_SERVICE", "demo").without_daemon();
        let blocks = text
            .split("```")
            .skip(1)
            .step_by(2)
            .filter_map(|block| block.strip_prefix("sh\n"))
            .collect::<String>()
            .replace("\\\n", "");
        for line in
            blocks.lines().map(|line| line.replace("cargo run --", "yuan")).filter(|line| line.starts_with("yuan "))
        {
            let line =
                line.split([' ']).take_while(|word| !["#", "<", ">"].contains(word)).collect::<Vec<_>>().join(" ");
            count += 1;
            if SELF_CONTAINED.iter().any(|name| path.ends_with(name)) {
                machine.run(&line).text();
                continue;
            }
            // An unknown output version is noticed after everything is parsed, and before anything is done.
            let ran = machine.run(&format!("{} --api-version 0", line.replacen("yuan company ", "yuan demo ", 1)));
            let first = line.split(' ').nth(1).unwrap();
            let names_another_service = ran.stderr.contains(&format!("no command \\\"{first}\\\""));
            assert!(
                ran.code == 0 || ran.stderr.contains("no envelope version") || names_another_service,
                "{path:?}: {line}: {ran:?}"
            );
        }
    }
    assert!(count > 40);
}

#[test]
fn every_link_leads_somewhere() {
    for (path, text) in pages() {
        for target in text
            .split("](")
            .skip(1)
            .filter_map(|rest| rest.split([')', '#']).next())
            .filter(|target| !target.contains("://"))
        {
            assert!(path.with_file_name(target).exists() || target.is_empty(), "{path:?}: {target}");
        }
    }
}
