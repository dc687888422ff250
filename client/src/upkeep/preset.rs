//! The service that a company's own build brings with it.

use serde::Deserialize;
use yuan_shared::{Result, files, msg};

use crate::console::Console;
use crate::context::Context;
use crate::invocation::Invocation;
use crate::invocation::builtin::Builtin;
use crate::invocation::builtin::access::{AddService, Description, Service, UpdateService};
use crate::invocation::flags::GlobalFlags;
use crate::invocation::values::Seconds;
use crate::{execute, installation, services};

const TIMEOUT_SECONDS: u32 = 5;

/// As `packaging/settings.py` writes it.
#[derive(Deserialize)]
struct Preset {
    name: String,
    base_url: url::Url,
    options: Options,
    files: Files,
}

/// Named as the flags of `service add` are.
#[derive(Deserialize)]
#[serde(rename_all = "kebab-case", deny_unknown_fields)]
struct Options {
    from: Option<String>,
    #[serde(default)]
    insecure_http: bool,
    spec: Option<String>,
    overlay: Option<String>,
    token_prefix: Option<String>,
    issuer: Option<String>,
    client_id: Option<String>,
}

/// The text of each option that names a file.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Files {
    spec: Option<String>,
    overlay: Option<String>,
}

/// Adds the service, or updates it. Returns whether that is settled; otherwise the next command tries again.
pub fn apply(context: &Context) -> bool {
    let preset = installation::preset::<Preset>();
    let exists = preset
        .as_ref()
        .is_ok_and(|preset| services::exists(context, &preset.name));
    let applied = preset.and_then(|preset| add_or_update(context, preset, exists));
    if let Err(error) = &applied {
        let cause = context.words().say(&error.message);
        context.notice(msg!("preset.failed", cause = cause));
    }
    applied.is_ok() || exists
}

fn add_or_update(context: &Context, preset: Preset, exists: bool) -> Result<()> {
    let Preset {
        name,
        base_url,
        options,
        files,
    } = preset;
    if exists && services::open(context, &name)?.service.base_url != base_url {
        context.notice(msg!("preset.other_address", name = name, url = base_url));
        return Ok(());
    }
    let overlay = unpack(context, "overlay", files.overlay)?.or(options.overlay);
    let description = Description {
        spec: unpack(context, "spec", files.spec)?.or(options.spec),
        overlay: overlay.into_iter().collect(),
        token_prefix: options.token_prefix,
        issuer: options.issuer,
        client_id: options.client_id,
        is_preset: true,
    };
    let command = if exists {
        Service::Update(UpdateService {
            name: Some(name),
            description,
            ..UpdateService::default()
        })
    } else {
        Service::Add(AddService {
            name,
            base_url: Some(base_url.into()),
            from: options.from,
            insecure_http: options.insecure_http,
            description,
        })
    };
    let invocation = Invocation {
        command: Builtin::Service(command).into(),
        global: GlobalFlags {
            timeout: Some(Seconds::whole(TIMEOUT_SECONDS)),
            ..GlobalFlags::default()
        },
    };
    // Its timeout and its notices are no part of the caller's command.
    let silent = Console::new(Box::new(std::io::sink()), Box::new(std::io::sink()));
    let inner = Context::new(context.wiring, silent);
    let output = execute::options(&inner, &invocation)
        .and_then(|options| execute::execute(&inner, &invocation, &options));
    inner.close();
    output.map(drop)
}

/// Writes one of the preset's files into the state folder, and gives its path.
fn unpack(context: &Context, name: &str, text: Option<String>) -> Result<Option<String>> {
    let Some(text) = text else {
        return Ok(None);
    };
    let path = context.home.root()?.join("preset").join(name);
    files::write(&path, text.as_bytes())?;
    Ok(Some(path.to_string_lossy().into()))
}
