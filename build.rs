//! Records which build this is: its commit, the commit's time, and a hash of its sources.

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
    for source in SOURCES {
        println!("cargo:rerun-if-changed={source}");
        digest(Path::new(source), &mut hash);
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
    widen_windows_stack();
}

/// Windows gives a main thread an eighth of the stack that the limits on nesting assume.
fn widen_windows_stack() {
    let is = |name: &str, value: &str| std::env::var(name).is_ok_and(|found| found == value);
    if is("CARGO_CFG_TARGET_ENV", "msvc") {
        println!("cargo:rustc-link-arg-bins=/STACK:{STACK_BYTES}");
    } else if is("CARGO_CFG_TARGET_OS", "windows") {
        println!("cargo:rustc-link-arg-bins=-Wl,--stack,{STACK_BYTES}");
    }
}

fn digest(path: &Path, hash: &mut DefaultHasher) {
    let Ok(entries) = std::fs::read_dir(path) else {
        std::fs::read(path).ok().hash(hash);
        return;
    };
    let mut paths: Vec<_> = entries.flatten().map(|entry| entry.path()).collect();
    paths.sort();
    for path in paths {
        digest(&path, hash);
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
