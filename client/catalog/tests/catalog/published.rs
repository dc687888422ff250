//! Descriptions that real services publish. They are not in the repository: `YUAN_TEST_SPECS` names their folder,
//! in which `questions.tsv` has a file, a task, a method and a path on each line.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;
use std::{env, fs};

use url::Url;
use yuan_catalog::{Found, Index, Source, Sources, compile, diff, draft_overlay, parse_document};
use yuan_shared::Error;

use crate::{assert_sound, is_own_flag, source};

static INDEXES: LazyLock<BTreeMap<String, (Index, Index)>> = LazyLock::new(|| {
    let mut indexes = BTreeMap::new();
    for path in files(&folder()) {
        let name = path.file_name().unwrap().to_str().unwrap().to_owned();
        let unpacked = tempfile::tempdir().unwrap();
        let document = if name.ends_with(".tar.gz") {
            unpack(&path, unpacked.path())
        } else {
            path
        };
        if has_ending(&document) {
            let plain = index(&document, Vec::new());
            let drafted = index(
                &document,
                vec![source("file:///draft.yaml", draft_overlay(&plain).unwrap())],
            );
            indexes.insert(name, (plain, drafted));
        }
    }
    assert!(!indexes.is_empty());
    indexes
});

fn folder() -> PathBuf {
    fs::canonicalize(env::var_os("YUAN_TEST_SPECS").expect("YUAN_TEST_SPECS names a folder"))
        .unwrap()
}

fn files(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    fs::read_dir(folder)
        .unwrap()
        .map(|entry| entry.unwrap().path())
}

fn has_ending(path: &Path) -> bool {
    path.extension()
        .is_some_and(|ending| ending == "json" || ending == "yaml")
}

/// The description at the top of an archive's one folder.
fn unpack(archive: &Path, into: &Path) -> PathBuf {
    assert!(
        Command::new("tar")
            .arg("-xzf")
            .arg(archive)
            .arg("-C")
            .arg(into)
            .status()
            .unwrap()
            .success()
    );
    let is_root = |path: &PathBuf| {
        parse_document("", &fs::read(path).unwrap())
            .unwrap()
            .get("openapi")
            .is_some()
    };
    files(&files(into).next().unwrap())
        .filter(|path| has_ending(path))
        .find(is_root)
        .unwrap()
}

fn index(path: &Path, overlays: Vec<Source>) -> Index {
    let document = Source {
        location: Url::from_file_path(path).unwrap(),
        bytes: fs::read(path).unwrap(),
    };
    let mut read = |url: &Url| fs::read(url.to_file_path().unwrap()).map_err(Error::bug);
    Index::from_bytes(
        compile(Sources {
            overlays,
            ..Sources::new(document, &mut read, is_own_flag)
        })
        .unwrap(),
    )
    .unwrap()
}

#[test]
#[ignore = "needs YUAN_TEST_SPECS"]
fn nearly_every_operation_becomes_a_sound_command() {
    for (name, (index, _)) in INDEXES.iter() {
        let about = index.about().unwrap();
        println!("{name}: {} of {}", about.commands, about.operations);
        assert!(
            about.commands * 1000 >= about.operations * 999,
            "{name}: {:?}",
            about.skipped
        );
        assert_sound(index);
    }
}

#[test]
#[ignore = "needs YUAN_TEST_SPECS"]
fn a_draft_keeps_every_command() {
    for (name, (plain, drafted)) in INDEXES.iter() {
        let changes = diff(plain, drafted).unwrap();
        assert_eq!((changes.added, changes.removed), (vec![], vec![]), "{name}");
    }
}

#[test]
#[ignore = "needs YUAN_TEST_SPECS"]
fn search_finds_the_right_operation() {
    let questions = fs::read_to_string(folder().join("questions.tsv")).unwrap();
    let mut places = Vec::new();
    for line in questions.lines().filter(|line| !line.starts_with('#')) {
        let [file, task, method, path] = line.split('\t').collect::<Vec<_>>()[..] else {
            panic!("{line}")
        };
        let (index, _) = &INDEXES[file];
        let hits = index.search(task, 5).unwrap();
        let place = hits
            .iter()
            .position(|hit| matches!(&hit.found, Found::Command(it) if it.method == method && it.path == path));
        if place != Some(0) {
            println!("{place:?}: {line}");
        }
        places.push(place);
    }
    let (first, shown) = (
        places.iter().filter(|place| **place == Some(0)).count(),
        places.iter().flatten().count(),
    );
    println!(
        "of {}: {first} first, {shown} in the top five",
        places.len()
    );
    assert!(first * 100 >= places.len() * 65 && shown * 100 >= places.len() * 90 && first > 0);
}
