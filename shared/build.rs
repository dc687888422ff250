//! Compiles `messages/` into one table, sorted by key, against which `msg!` checks its uses.

use std::collections::{BTreeMap, BTreeSet};
use std::error::Error;
use std::fmt::Write;
use std::path::PathBuf;
use std::{env, fs};

use serde::Deserialize;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Translations {
    en: String,
    zh: String,
}

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed=messages");
    let mut messages = BTreeMap::new();
    for entry in fs::read_dir("messages")? {
        let path = entry?.path();
        let file: BTreeMap<String, Translations> =
            serde_saphyr::from_str(&fs::read_to_string(&path)?)
                .map_err(|cause| format!("{}: {cause}", path.display()))?;
        for (key, translations) in file {
            if messages.insert(key.clone(), translations).is_some() {
                return Err(format!("{key} is defined twice").into());
            }
        }
    }

    let mut table = String::new();
    for (key, Translations { en, zh }) in &messages {
        if placeholders(en) != placeholders(zh) {
            return Err(format!("the translations of {key} have different placeholders").into());
        }
        let names = Vec::from_iter(placeholders(en));
        writeln!(
            table,
            "Template {{ key: {key:?}, placeholders: &{names:?}, en: {en:?}, zh: {zh:?} }},"
        )?;
    }
    let path = PathBuf::from(env::var("OUT_DIR")?).join("messages.rs");
    Ok(fs::write(path, format!("&[{table}]"))?)
}

fn placeholders(text: &str) -> BTreeSet<&str> {
    text.split("%{")
        .skip(1)
        .filter_map(|rest| rest.split('}').next())
        .collect()
}
