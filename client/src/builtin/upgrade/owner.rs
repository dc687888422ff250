//! Package managers. A binary that one of them installed is that tool's to replace.

use std::path::Path;

use serde_json::Value;
use url::Url;
use yuan_shared::shell;

/// The command that upgrades `program`, where it has such an owner.
pub fn command(program: &Path) -> Option<String> {
    let package = program.parent()?.parent()?;
    npm(package)
        .or_else(|| homebrew(package))
        .or_else(|| cargo(package))
}

/// `node_modules/NAME-OS-CPU/bin/yuan`, whose package names the one that users install.
fn npm(package: &Path) -> Option<String> {
    if !package
        .ancestors()
        .any(|folder| folder.ends_with("node_modules"))
    {
        return None;
    }
    let about: Value =
        serde_json::from_slice(&std::fs::read(package.join("package.json")).ok()?).ok()?;
    Some(shell::join([
        "npm",
        "install",
        "--global",
        &format!("{}@latest", about["yuanPackage"].as_str()?),
    ]))
}

/// `Cellar/FORMULA/VERSION/libexec/yuan`.
fn homebrew(keg: &Path) -> Option<String> {
    let formula = keg.parent()?;
    if !formula.parent()?.ends_with("Cellar") {
        return None;
    }
    Some(shell::join([
        "brew",
        "upgrade",
        formula.file_name()?.to_str()?,
    ]))
}

/// `ROOT/bin/yuan`, where cargo lists it as `yuan VERSION (KIND+URL)`.
fn cargo(root: &Path) -> Option<String> {
    let list: Value =
        serde_json::from_slice(&std::fs::read(root.join(".crates2.json")).ok()?).ok()?;
    let package = list["installs"]
        .as_object()?
        .keys()
        .find(|package| package.starts_with("yuan "))?;
    let (_, source) = package.split_once('(')?;
    let (kind, url) = source.strip_suffix(')')?.split_once('+')?;
    let place = match kind {
        "path" => Url::parse(url)
            .ok()?
            .to_file_path()
            .ok()?
            .to_str()?
            .to_owned(),
        "git" => url.split(['?', '#']).next()?.to_owned(),
        _ => return Some("cargo install --locked yuan".into()),
    };
    Some(shell::join([
        "cargo",
        "install",
        "--locked",
        &format!("--{kind}"),
        &place,
    ]))
}
