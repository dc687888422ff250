//! `service add` and `service update`.

use clap::ArgMatches;
use serde_json::json;
use url::Url;
use yuan_catalog::{Index, Source};
use yuan_shared::service::{Conventions, token_variable, under};
use yuan_shared::{Error, ErrorType, Result, Subtype, files, msg};

use crate::context::Context;
use crate::flags::Given;
use crate::output::Outcome;
use crate::services::compile::{self, Reader, builtin_named};
use crate::services::stored::{Checks, Folder, Settings};
use crate::services::{self, Opened, refresh};
use crate::{builtin, line};

fn address(flag: &str, text: &str) -> Result<Url> {
    let url = Url::parse(text)
        .ok()
        .filter(|url| matches!(url.scheme(), "http" | "https"));
    match url {
        Some(url) if url.username().is_empty() && url.password().is_none() => Ok(url),
        Some(_) => Err(Error::new(
            Subtype::InvalidValue,
            msg!("service.secret_in_url", name = flag),
        )),
        None => Err(Error::new(
            Subtype::InvalidValue,
            msg!("service.bad_url", name = flag, value = text),
        )),
    }
}

fn location(flag: &str, text: &str) -> Result<Url> {
    if text.starts_with("http://") || text.starts_with("https://") {
        return address(flag, text);
    }
    let path =
        std::path::absolute(text).map_err(|cause| files::unreadable(text.as_ref(), cause))?;
    Url::from_file_path(&path).map_err(|()| files::unreadable(&path, "not a local file"))
}

/// Lays the flags that `add` and `update` share over `settings`.
fn describe(mut settings: Settings, given: &ArgMatches) -> Result<Settings> {
    let text = |name: &str| given.text(name).map(str::to_owned);
    settings.spec = given
        .text("spec")
        .map(|spec| location("spec", spec))
        .transpose()?
        .or(settings.spec);
    if !given.texts("overlay").is_empty() {
        settings.overlays = given
            .texts("overlay")
            .iter()
            .filter(|path| !path.is_empty())
            .map(|path| location("overlay", path))
            .collect::<Result<_>>()?;
    }
    given
        .text("issuer")
        .map(|issuer| address("issuer", issuer))
        .transpose()?;
    settings.token_prefix = text("token-prefix").or(settings.token_prefix);
    settings.issuer = text("issuer").or(settings.issuer);
    settings.client_id = text("client-id").or(settings.client_id);
    Ok(settings)
}

pub fn add(context: &Context, name: &str, given: &ArgMatches) -> Result<Outcome> {
    if !services::is_valid_name(name) {
        return Err(Error::new(
            Subtype::InvalidValue,
            msg!("service.bad_name", name = name),
        ));
    }
    if builtin::named(name).is_some() || name == "help" || name == services::DEMO {
        return Err(Error::new(
            Subtype::InvalidValue,
            msg!("service.reserved_name", name = name),
        ));
    }
    let taken = || {
        Error::new(Subtype::AlreadyExists, msg!("service.exists", name = name)).suggest([
            "service",
            "update",
            name,
            "--dry-run",
        ])
    };
    if services::exists(context, name) {
        return Err(taken());
    }
    let from = match given.text("from") {
        Some(from) => Some(builtin_named(from).ok_or_else(|| {
            let choices: Vec<_> = yuan_catalog::builtins()
                .iter()
                .map(|builtin| builtin.name)
                .collect();
            line::not_a_choice("--from", from, &choices)
        })?),
        None => builtin_named(name).filter(|_| given.text("spec").is_none()),
    };
    let no_address = || Error::new(Subtype::MissingArgument, msg!("service.needs_address"));
    let base = given
        .text("base-url")
        .or(from.as_ref().and_then(|from| from.base_url.as_deref()))
        .map(|base| address("base-url", base))
        .transpose()?;
    let spec = given
        .text("spec")
        .map(|spec| location("spec", spec))
        .transpose()?;
    // Until the description gives the address, the description's own stands in for it.
    let mut settings = describe(
        Settings::at(base.clone().or(spec).ok_or_else(no_address)?),
        given,
    )?;
    settings.insecure_http = given.has("insecure-http");
    settings.builtin = from.as_ref().map(|from| from.name.into());
    if let Some(spec) = from
        .as_ref()
        .and_then(|from| from.spec.as_ref())
        .filter(|_| settings.spec.is_none())
    {
        settings.spec = Some(under(&settings.base_url, spec)?);
    }

    let account = services::account(
        context,
        settings.service(name, Conventions::default()),
        None,
    )?;
    let has_token = account.token.is_some();
    let mut reader = Reader {
        context,
        account: None,
        patience: None,
    };
    // A token goes along only where the description is refused without one.
    let refused = |error: &Error| {
        matches!(
            error.subtype.error_type(),
            ErrorType::Authentication | ErrorType::Authorization
        )
    };
    let mut document = reader.document(&settings);
    if has_token
        && document.as_ref().is_err_and(|error| {
            refused(error) || (base.is_some() && error.subtype != Subtype::Unreachable)
        })
    {
        reader.account = Some(account);
        document = reader.document(&settings);
    }
    let document = document.map_err(|error| match refused(&error) {
        true => error
            .hint(msg!(
                "service.description_needs_token",
                variable = token_variable(name)
            ))
            .suggest(["service", "add", "--help"]),
        false => error,
    })?;
    settings.spec =
        Some(document.source.location.clone()).filter(|location| location.scheme() != "builtin");
    let compiled = reader.compile(
        &settings,
        document,
        read_overlays(&reader, &settings)?,
        None,
    )?;
    let about = compiled.index.about()?;
    settings.base_url = match base {
        Some(base) => base,
        None => address("base-url", &about.server.clone().ok_or_else(no_address)?)?,
    };
    let own_path = about
        .server
        .and_then(|server| Some(Url::parse(&server).ok()?.path().to_owned()))
        .or(about.server_path);
    if let Some(path) = own_path.filter(|path| path.len() > 1 && settings.base_url.path() == "/") {
        context.notice(msg!("service.path_left_out", path = path));
    }

    let folder = Folder::of(&context.home, name)?;
    let _lock = folder.lock()?;
    if folder.exists() {
        return Err(taken());
    }
    compiled.store(context, &folder, Checks::default())?;
    folder.save_settings(&settings)?;
    let is_first = services::added(context)?.len() == 1;
    if is_first {
        super::choose(context, |chosen| {
            chosen
                .filter(|chosen| chosen != services::DEMO)
                .or(Some(name.into()))
        })?;
    }
    warn(context, name, &compiled.index)?;
    Outcome::record(super::shown(context, &services::open(context, name)?)?)
}

fn read_overlays(reader: &Reader, settings: &Settings) -> Result<Vec<Source>> {
    settings
        .overlays
        .iter()
        .map(|location| Ok(reader.read(location)?.source))
        .collect()
}

fn warn(context: &Context, name: &str, index: &Index) -> Result<()> {
    let about = index.about()?;
    if about.skipped.len() + about.warnings.len() > 0 {
        context.notice(msg!(
            "service.has_faults",
            skipped = about.skipped.len(),
            warnings = about.warnings.len(),
            name = name
        ));
    }
    Ok(())
}

pub fn update(context: &Context, opened: Opened, given: &ArgMatches) -> Result<Outcome> {
    if given.has("automatic") {
        return Outcome::record(json!({"updated": refresh::revalidate(context, &opened, None)?}));
    }
    let Opened {
        service,
        settings: before,
        index,
    } = &opened;
    let (name, settings) = (&service.name, describe(before.clone(), given)?);
    let folder = Folder::of(&context.home, name)?;
    let account = services::account(
        context,
        settings.service(name, index.conventions()?),
        given.text("as"),
    )?;
    let reader = Reader {
        context,
        account: Some(account),
        patience: None,
    };
    let is_gone = |location: &Url| {
        location
            .to_file_path()
            .is_ok_and(|path| location.scheme() == "file" && !path.exists())
    };
    let overlays = match given.texts("overlay").is_empty() && settings.overlays.iter().any(is_gone)
    {
        true => compile::stored_overlays(&folder, &settings)
            .inspect(|_| context.notice(msg!("service.stored_overlay")))?,
        false => read_overlays(&reader, &settings)?,
    };
    let compiled = reader.compile(
        &settings,
        reader.document(&settings)?,
        overlays,
        Some(index),
    )?;
    let changes = yuan_catalog::diff(index, &compiled.index)?;
    if !given.has("dry-run") {
        let _lock = folder.lock()?;
        compiled.store(context, &folder, Checks::default())?;
        folder.save_settings(&settings)?;
    }
    warn(context, name, &compiled.index)?;
    let mut data = json!({"name": name, "commands": compiled.index.about()?.commands});
    json!(changes)
        .as_object()
        .into_iter()
        .flatten()
        .for_each(|(field, value)| data[field] = value.clone());
    data["sensitive"] = changes
        .held
        .iter()
        .map(|reason| context.words().say(reason))
        .collect();
    let mut outcome = Outcome::record(data)?;
    outcome.meta.dry_run = given.has("dry-run");
    Ok(outcome)
}
