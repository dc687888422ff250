//! `service add`.

use url::Url;
use yuan_catalog::{About, Builtin};
use yuan_shared::service::{Conventions, token_variable, under};
use yuan_shared::{Error, ErrorType, Result, Subtype, msg};

use super::description::{self, address, location};
use super::show;
use crate::config::Config;
use crate::context::Context;
use crate::invocation::builtin;
use crate::invocation::builtin::access::AddService;
use crate::output::Output;
use crate::services::compile::{Document, Reader};
use crate::services::stored::{Checks, Folder, Settings};
use crate::services::{self, DEMO};
use crate::usage;

pub fn add(context: &Context, given: &AddService) -> Result<Output> {
    let name = &given.name;
    check_name(context, name)?;
    let from = built_in_description(given)?;
    let usual_base = from.as_ref().and_then(|from| from.base_url.as_ref());
    let base = (given.base_url.as_ref().or(usual_base))
        .map(|base| address("base-url", base))
        .transpose()?;
    let mut settings = first_settings(given, base.clone(), from)?;
    let mut reader = Reader {
        context,
        account: None,
        timeout: None,
    };
    let document = fetch(&mut reader, name, &settings, base.is_some())?;
    if document.source.location.scheme() != "builtin" {
        settings.spec = Some(document.source.location.clone());
    }

    let overlays = description::read_overlays(&reader, &settings)?;
    let mut without_overlays = None;
    if description::is_restricted(&given.description) && !overlays.is_empty() {
        without_overlays = Some(reader.compile(&settings, document.clone(), Vec::new(), None)?);
    }
    let compiled = reader.compile(&settings, document, overlays, None)?;
    if let Some(plain) = without_overlays {
        let changes = yuan_catalog::diff(&plain.index, &compiled.index)?;
        description::refuse_lower_risk(context, &changes)?;
    }
    let about = compiled.index.about()?;
    if base.is_none() {
        settings.base_url = address("base-url", about.server.as_ref().ok_or_else(no_address)?)?;
    }
    warn_of_left_out_path(context, about, &settings.base_url);

    let folder = Folder::of(&context.home, name)?;
    let _lock = folder.lock()?;
    if folder.exists() {
        return Err(taken(name));
    }
    compiled.store(context, &folder, Checks::default())?;
    folder.save_settings(&settings)?;
    if services::added(context)?.len() == 1 {
        Config::change(&context.home, |config| {
            if config
                .service
                .as_ref()
                .is_none_or(|default| default == DEMO)
            {
                config.service = Some(name.clone());
            }
        })?;
    }
    description::warn_of_faults(context, name, &compiled.index)?;
    show::in_full(context, &services::open(context, name)?)
}

fn check_name(context: &Context, name: &str) -> Result<()> {
    let message = if !services::is_valid_name(name) {
        msg!("service.bad_name", name = name)
    } else if builtin::named(name).is_some() || name == "help" || name == DEMO {
        msg!("service.reserved_name", name = name)
    } else if services::exists(context, name) {
        return Err(taken(name));
    } else {
        return Ok(());
    };
    Err(Error::new(Subtype::InvalidValue, message))
}

fn taken(name: &str) -> Error {
    let error = Error::new(Subtype::AlreadyExists, msg!("service.exists", name = name));
    error.suggest(["service", "update", name, "--dry-run"])
}

fn no_address() -> Error {
    Error::new(Subtype::MissingArgument, msg!("service.needs_address"))
}

/// The one of `--from`. Without that or `--spec`, the one that has the service's name.
fn built_in_description(given: &AddService) -> Result<Option<Builtin>> {
    match &given.from {
        Some(from) => yuan_catalog::builtin_named(from).map(Some).ok_or_else(|| {
            let names: Vec<_> = yuan_catalog::builtins().iter().map(|it| it.name).collect();
            usage::not_a_choice("--from", from, &names)
        }),
        None if given.description.spec.is_some() => Ok(None),
        None => Ok(yuan_catalog::builtin_named(&given.name)),
    }
}

fn first_settings(
    given: &AddService,
    base: Option<Url>,
    from: Option<Builtin>,
) -> Result<Settings> {
    let mut settings = Settings::at(match (base, &given.description.spec) {
        (Some(base), _) => base,
        // Until the description gives the service's address, its own stands in.
        (None, Some(spec)) => location("spec", spec)?,
        (None, None) => return Err(no_address()),
    });
    settings.insecure_http = given.insecure_http;
    if let Some(from) = from {
        settings.builtin = Some(from.name.into());
        if let Some(spec) = &from.spec
            && given.description.spec.is_none()
        {
            settings.spec = Some(under(&settings.base_url, spec)?);
        }
    }
    description::apply(&given.description, &mut settings)?;
    Ok(settings)
}

/// A token goes along only where the description cannot be had without one.
fn fetch(reader: &mut Reader, name: &str, settings: &Settings, has_base: bool) -> Result<Document> {
    let is_refusal = |error: &Error| {
        let kind = error.subtype.error_type();
        matches!(kind, ErrorType::Authentication | ErrorType::Authorization)
    };
    let service = settings.service(name, Conventions::default());
    let account = services::account(reader.context, service, None)?;
    let mut document = reader.document(settings);
    if let Err(error) = &document
        && account.token.is_some()
        && (is_refusal(error) || (has_base && error.subtype != Subtype::Unreachable))
    {
        reader.account = Some(account);
        document = reader.document(settings);
    }
    match document {
        Err(error) if is_refusal(&error) => {
            let hint = msg!(
                "service.description_needs_token",
                variable = token_variable(name)
            );
            Err(error.hint(hint).suggest(["service", "add", "--help"]))
        }
        document => document,
    }
}

fn warn_of_left_out_path(context: &Context, about: About, base_url: &Url) {
    let server = about.server.and_then(|server| Url::parse(&server).ok());
    let path = server.map(|url| url.path().to_owned());
    if let Some(path) = path.or(about.server_path)
        && path.len() > 1
        && base_url.path() == "/"
    {
        context.notice(msg!("service.path_left_out", path = path));
    }
}
