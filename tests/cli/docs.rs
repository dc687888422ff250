//! The manual's commands run, and its links lead somewhere.

use std::path::{Path, PathBuf};

use serde_json::json;

use crate::skills::{Reader, blocks};
use crate::support::{AssetService, Machine, Reply, Scripted};

const ROOT: &str = env!("CARGO_MANIFEST_DIR");
/// These need a release, a certificate, a proxy, an OAuth server or a minute. Other tests run their like.
const ONLY_PARSED: [&str; 5] = [
    "yuan upgrade",
    "--tls-cert",
    "--behind-proxy",
    "--issuer",
    "--sample-assets",
];

fn pages() -> Vec<(PathBuf, String)> {
    let entries = [Path::new(ROOT), &Path::new(ROOT).join("docs")]
        .map(|folder| std::fs::read_dir(folder).unwrap());
    let paths = entries
        .into_iter()
        .flatten()
        .map(|entry| entry.unwrap().path());
    paths
        .filter(|path| path.extension().is_some_and(|it| it == "md"))
        .map(|path| (path.clone(), std::fs::read_to_string(path).unwrap()))
        .collect()
}

fn commands(page: &str) -> Vec<String> {
    let lines = blocks(page, "sh")
        .flat_map(str::lines)
        .map(|line| line.replace("cargo run --", "yuan"));
    lines
        .filter_map(|line| {
            Some(
                line.split(" # ")
                    .next()?
                    .split_once("yuan ")
                    .filter(is_run)?
                    .1
                    .to_owned(),
            )
        })
        .collect()
}

/// Whether `yuan` is the program, and not an argument of another.
fn is_run((before, _): &(&str, &str)) -> bool {
    before.split_whitespace().all(|word| word.contains('='))
}

#[test]
fn every_command_shown_runs() {
    let description =
        json!({"openapi": "3.1.0", "paths": {"/items": {"get": {}}}, "servers": [{"url": "/api"}]});
    let served = description.clone();
    let shop = Scripted::start(move |_| Reply::ok(served.clone()));
    let mut count = 0;
    for (path, text) in pages() {
        let (machine, mut reader, mut server) = (Machine::new(), Reader::default(), None);
        machine.write("openapi.yaml", description.to_string());
        machine.write(
            "shop.yaml",
            "overlay: 1.0.0\nactions: [{target: $.paths.*.get, update: {x-yuan-zh: 商品}}]",
        );
        for line in commands(&text) {
            count += 1;
            if ONLY_PARSED
                .iter()
                .any(|part| format!("yuan {line}").contains(part))
            {
                // An unknown output version is noticed after everything is parsed, and before anything is done.
                let ran = machine.run(&format!("{line} --api-version 0"));
                assert!(
                    ran.stderr.contains("no envelope version"),
                    "{path:?}: {line}: {ran:?}"
                );
            } else if line.trim() == "server run" {
                server = Some(AssetService::serve(&machine, ""));
            } else {
                // A page shows several ways to add the same service.
                if line.starts_with("service add shop") {
                    machine.run("service delete shop --yes");
                }
                let line = line
                    .replace("https://shop.example.com", &shop.url)
                    .replace("https://net.example.com", &shop.url);
                let line = server.iter().fold(line, |line, server| {
                    line.replace("http://127.0.0.1:8750", &server.url)
                });
                assert!(
                    !line.contains("example.com") && !line.contains(":8750"),
                    "{line} would leave the test"
                );
                reader.run(&machine, &line);
            }
        }
    }
    assert!(count > 50);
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
            assert!(
                path.with_file_name(target).exists() || target.is_empty(),
                "{path:?}: {target}"
            );
        }
    }
}
