//! The service that a company's own build brings with it.

use std::collections::BTreeMap;

use serde::Deserialize;
use yuan_shared::{Result, files, msg};

use crate::console::Console;
use crate::context::Context;
use crate::line::Line;
use crate::services;

/// What `service update` does not take, since a service's address is fixed when it is added.
const ONLY_WHEN_ADDING: [&str; 3] = ["--base-url", "--from", "--insecure-http"];

/// As `packaging/settings.py` writes it.
#[derive(Deserialize)]
struct Preset {
    name: String,
    base_url: url::Url,
    /// For `service add`, each as `--name` or `--name=value`.
    flags: Vec<String>,
    /// The text of each flag that names a file.
    files: BTreeMap<String, String>,
}

/// Adds the service, or updates it. Returns whether that is settled; otherwise the next command tries again.
pub fn apply(context: &Context) -> bool {
    let preset = crate::installation::preset::<Preset>();
    let exists = preset
        .as_ref()
        .is_ok_and(|preset| services::exists(context, &preset.name));
    let applied = preset.and_then(|preset| add_or_update(context, &preset, exists));
    if let Err(error) = &applied {
        context.notice(msg!(
            "preset.failed",
            cause = context.words().say(&error.message)
        ));
    }
    applied.is_ok() || exists
}

fn add_or_update(context: &Context, preset: &Preset, exists: bool) -> Result<()> {
    let Preset { name, base_url, .. } = preset;
    if exists && services::open(context, name)?.service.base_url != *base_url {
        context.notice(msg!("preset.other_address", name = name, url = base_url));
        return Ok(());
    }
    let mut flags = [
        preset.flags.clone(),
        vec![format!("--base-url={base_url}"), "--timeout=5".into()],
    ]
    .concat();
    flags.retain(|flag| !exists || !ONLY_WHEN_ADDING.iter().any(|name| flag.starts_with(name)));
    for (flag, text) in &preset.files {
        let path = context.home.root()?.join("preset").join(flag);
        files::write(&path, text.as_bytes())?;
        flags.push(format!("--{flag}={}", path.display()));
    }
    let words = ["service", if exists { "update" } else { "add" }, name].map(str::to_owned);
    let silent = Console::new(Box::new(std::io::sink()), Box::new(std::io::sink()));
    let inner = Context::new(
        context.wiring,
        words.into_iter().chain(flags).collect(),
        silent,
    );
    let outcome = crate::route_line(&inner, &Line::scan(&inner.argv));
    inner.close();
    outcome.map(drop)
}
