//! Fixes which build this is: its commit, the commit's time, and a hash of its sources.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::Path;
use std::process::Command;

/// Everything that goes into the binary.
const SOURCES: [&str; 8] = [
    "Cargo.lock",
    "client",
    "daemon",
    "proto",
    "server",
    "shared",
    "skills",
    "src",
];
/// Set by a release build.
const SETTINGS: [&str; 5] = [
    "YUAN_BUILD_VERSION",
    "YUAN_BUILD_COMMIT",
    "YUAN_BUILD_DATE",
    "YUAN_BUILD_UPDATE_URL",
    "YUAN_BUILD_UPDATE_KEY",
];
const STACK_BYTES: usize = 8 << 20;

fn main() {
    let mut hash = DefaultHasher::new();
    for source in SOURCES
        .iter()
        .map(Path::new)
        .filter(|source| source.exists())
    {
        println!("cargo:rerun-if-changed={}", source.display());
        digest(source, &mut hash);
    }
    for name in SETTINGS {
        println!("cargo:rerun-if-env-changed={name}");
        std::env::var(name).ok().hash(&mut hash);
    }
    let setting = |name: &str, format: &str| {
        std::env::var(name)
            .ok()
            .or_else(|| last_commit(format))
            .unwrap_or_default()
    };
    println!(
        "cargo:rustc-env=YUAN_COMMIT={}",
        setting("YUAN_BUILD_COMMIT", "%h")
    );
    println!(
        "cargo:rustc-env=YUAN_DATE={}",
        setting("YUAN_BUILD_DATE", "%cd")
    );
    println!("cargo:rustc-env=YUAN_ID={:016x}", hash.finish());
    // Windows gives a main thread an eighth of the stack that the limits on nesting assume.
    match ["OS", "ENV"]
        .map(|name| std::env::var(format!("CARGO_CFG_TARGET_{name}")).unwrap_or_default())
    {
        [os, _] if os != "windows" => {}
        [_, env] if env == "msvc" => println!("cargo:rustc-link-arg-bins=/STACK:{STACK_BYTES}"),
        _ => println!("cargo:rustc-link-arg-bins=-Wl,--stack,{STACK_BYTES}"),
    }
}

fn digest(path: &Path, hash: &mut DefaultHasher) {
    match std::fs::read_dir(path) {
        Ok(entries) => {
            let mut paths: Vec<_> = entries.flatten().map(|entry| entry.path()).collect();
            paths.sort();
            paths.iter().for_each(|path| digest(path, hash));
        }
        Err(_) => std::fs::read(path).ok().hash(hash),
    }
}

fn last_commit(format: &str) -> Option<String> {
    let arguments = [
        "log",
        "-1",
        "--date=format-local:%Y-%m-%dT%H:%M:%SZ",
        &format!("--format={format}"),
    ];
    let output = Command::new("git")
        .args(arguments)
        .env("TZ", "UTC")
        .output()
        .ok()
        .filter(|output| output.status.success())?;
    Some(String::from_utf8_lossy(&output.stdout).trim().to_owned())
}
