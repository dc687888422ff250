//! Installed copies of the skill. Each holds a receipt of what yuan wrote, by which a user's edits are known.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Component, Path, PathBuf};

use serde::Serialize;
use sha2::{Digest, Sha256};
use yuan_shared::build::Build;
use yuan_shared::{Error, Result, Subtype, files, msg};

use super::embedded::{MAIN_FILE, Skill};
use crate::environment;
use crate::output::target::{Existing, Target};

const RECEIPT: &str = ".installed.json";
/// Each agent host's folder, and the variable that moves it.
const HOSTS: [(&str, Option<&str>); 3] = [
    (".claude", Some("CLAUDE_CONFIG_DIR")),
    (".codex", Some("CODEX_HOME")),
    (".cursor", None),
];

#[derive(Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum State {
    Absent,
    Current,
    Outdated,
    Edited,
}

/// The folder that hosts share, and that of each host which is present.
pub fn usual_parents() -> Result<Vec<PathBuf>> {
    let home = std::env::home_dir().filter(|home| home.is_absolute());
    let home = home.ok_or_else(|| {
        Error::new(
            Subtype::MissingArgument,
            msg!("value.missing", names = "--dir"),
        )
    })?;
    let hosts = HOSTS.iter().map(|(folder, variable)| {
        home.join(
            variable
                .and_then(environment::variable)
                .unwrap_or_else(|| (*folder).to_owned()),
        )
    });
    let present = [home.join(".agents")]
        .into_iter()
        .chain(hosts.filter(|folder| folder.is_dir()));
    Ok(present.map(|folder| folder.join("skills")).collect())
}

fn digest(bytes: impl AsRef<[u8]>) -> String {
    hex::encode(Sha256::digest(bytes))
}

/// Digests by path. A receipt may come with a cloned project, so a path that leaves the folder is dropped.
fn receipt(folder: &Path) -> Result<BTreeMap<String, String>> {
    let bytes = files::read(&folder.join(RECEIPT))?.unwrap_or_default();
    let mut digests: BTreeMap<String, String> = serde_json::from_slice(&bytes).unwrap_or_default();
    digests.retain(|path, _| {
        Path::new(path)
            .components()
            .all(|part| matches!(part, Component::Normal(_)))
    });
    Ok(digests)
}

pub fn state(skill: &Skill, folder: &Path) -> Result<State> {
    if !folder.join(MAIN_FILE).exists() {
        return Ok(State::Absent);
    }
    let (written, mut state) = (receipt(folder)?, State::Current);
    for path in written
        .keys()
        .map(String::as_str)
        .chain(skill.files.keys().copied())
    {
        let found = files::read(&folder.join(path))?.map(digest);
        if found == skill.files.get(path).map(digest) {
            continue;
        }
        if found.as_ref() != written.get(path) {
            return Ok(State::Edited);
        }
        state = State::Outdated;
    }
    Ok(state)
}

/// Files that the user added stay. The receipt comes last, so an interrupted installation counts as outdated.
pub fn write(skill: &Skill, folder: &Path) -> Result<()> {
    let put = |name: &str, text: &str| {
        let path = folder.join(name);
        std::fs::create_dir_all(path.parent().unwrap_or(folder))
            .map_err(|cause| files::unwritable(&path, cause))?;
        let mut target = Target::new(&path, Existing::Replace)?;
        target.append(text.as_bytes())?;
        target.keep().map(drop)
    };
    for (path, text) in &skill.files {
        put(path, text)?;
    }
    for (path, written) in receipt(folder)?
        .iter()
        .filter(|(path, _)| !skill.files.contains_key(path.as_str()))
    {
        if files::read(&folder.join(path))?.map(digest).as_ref() == Some(written) {
            files::remove(&folder.join(path))?;
        }
    }
    let digests: BTreeMap<_, _> = skill
        .files
        .iter()
        .map(|(path, text)| (path, digest(text)))
        .collect();
    put(RECEIPT, &serde_json::json!(digests).to_string())
}

/// Brings the copies that nobody has edited or removed to this build. Returns whether none failed.
pub fn follow(build: &Build, folders: &BTreeSet<PathBuf>) -> bool {
    let skill = Skill::of(build);
    let mut all_written = true;
    for folder in folders {
        if matches!(state(&skill, folder), Ok(State::Outdated)) {
            all_written &= write(&skill, folder).is_ok();
        }
    }
    all_written
}
