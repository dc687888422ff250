//! Embeds each folder of `services/`, so that no Rust code has to name one.

use std::error::Error;
use std::fmt::Write;
use std::path::PathBuf;
use std::{env, fs};

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed=services");
    let services = PathBuf::from(env::var("CARGO_MANIFEST_DIR")?).join("services");
    let mut folders = fs::read_dir(services)?
        .map(|entry| Ok(entry?.path()))
        .collect::<std::io::Result<Vec<_>>>()?;
    folders.retain(|folder| folder.is_dir());
    folders.sort();

    let mut table = String::new();
    for folder in folders {
        let embed = |file: &str| match folder.join(file) {
            path if path.exists() => format!("Some(include_bytes!({path:?}))"),
            _ => "None".to_owned(),
        };
        writeln!(
            table,
            "Folder {{ name: {:?}, addresses: include_str!({:?}), document: {}, overlay: {} }},",
            folder.file_name().unwrap_or_default(),
            folder.join("service.json"),
            embed("openapi.yaml"),
            embed("overlay.yaml"),
        )?;
    }
    Ok(fs::write(
        PathBuf::from(env::var("OUT_DIR")?).join("services.rs"),
        format!("&[{table}]"),
    )?)
}
