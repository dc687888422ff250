//! The services on this machine, and which of them a command means.

pub mod compile;
mod rebuild;
pub mod refresh;
pub mod stored;

use yuan_catalog::{Index, Source, Sources};
use yuan_shared::call::{Account, DEFAULT_PROFILE};
use yuan_shared::nearest::nearest;
use yuan_shared::service::{Service, token_variable};
use yuan_shared::{DEMO_ORIGIN, Error, Result, Secret, Subtype, files, msg};

use self::stored::{Folder, Settings};
use crate::context::Context;
use crate::environment;
use crate::invocation::flags;

pub const DEMO: &str = "demo";

/// A service with its index open.
pub struct Opened {
    pub service: Service,
    pub settings: Settings,
    pub index: Index,
}

/// Names become folders and variables, so they are plain.
pub fn is_valid_name(name: &str) -> bool {
    let plain = |c: char| c.is_ascii_lowercase() || c.is_ascii_digit() || c == '-';
    name.len() <= 40
        && name.starts_with(|c: char| c.is_ascii_lowercase())
        && name.chars().all(plain)
}

/// Those that the user added, without `demo`.
pub fn added(context: &Context) -> Result<Vec<String>> {
    let names = context
        .home
        .services()
        .map_or(Ok(Vec::new()), |folder| files::names_in(&folder))?;
    Ok(names
        .into_iter()
        .filter(|name| name != DEMO && exists(context, name))
        .collect())
}

/// Those that the user added, and then `demo`.
pub fn all(context: &Context) -> Result<Vec<String>> {
    Ok([added(context)?, vec![DEMO.to_owned()]].concat())
}

pub fn exists(context: &Context, name: &str) -> bool {
    name == DEMO
        || (is_valid_name(name)
            && Folder::of(&context.home, name).is_ok_and(|folder| folder.exists()))
}

pub fn default(context: &Context) -> Result<Option<String>> {
    match environment::variable("YUAN_SERVICE") {
        Some(name) => Ok(Some(name)),
        None => Ok(context.config()?.service.clone()),
    }
}

/// The service that is `named`, else the default one.
pub fn chosen(context: &Context, named: Option<&str>) -> Result<Opened> {
    match named {
        Some(name) => open(context, name),
        None => open(
            context,
            &default(context)?.ok_or_else(|| none_chosen(context))?,
        ),
    }
}

pub fn none_chosen(context: &Context) -> Error {
    let error = Error::new(Subtype::NoService, msg!("service.none"));
    match added(context).unwrap_or_default().first() {
        Some(name) => error.suggest(["service", "use", name]),
        None => error.suggest(["demo", "org", "users"]),
    }
}

pub fn unknown(context: &Context, name: &str) -> Error {
    let known = all(context).unwrap_or_default();
    let error = Error::new(
        Subtype::UnknownService,
        msg!("service.unknown", name = name),
    )
    .choices(&known);
    match nearest(name, known.iter().map(String::as_str))
        .first()
        .filter(|meant| **meant != DEMO)
    {
        Some(meant) => error.suggest_replacing(name, *meant),
        None => error.suggest(["service", "list"]),
    }
}

pub fn open(context: &Context, name: &str) -> Result<Opened> {
    let (settings, index) = match name {
        DEMO => (
            Settings::at(DEMO_ORIGIN.parse().map_err(Error::bug)?),
            demo_index(context)?,
        ),
        _ if !exists(context, name) => return Err(unknown(context, name)),
        _ => {
            let folder = Folder::of(&context.home, name)?;
            let settings = folder.settings()?;
            let index = Index::open(&folder.index()).or_else(|error| match error.subtype {
                Subtype::StateDamaged => rebuild::rebuild(context, &folder, &settings)
                    .map_err(|_| error.suggest(["service", "update", name])),
                _ => Err(error),
            })?;
            (settings, index)
        }
    };
    Ok(Opened {
        service: settings.service(name, index.conventions()?),
        settings,
        index,
    })
}

/// Compiled once for each build, and kept where the state folder can be written.
fn demo_index(context: &Context) -> Result<Index> {
    let path = context
        .home
        .cache()
        .map(|folder| folder.join(format!("demo-{}.index", context.wiring.build.id)));
    if let Ok(Ok(index)) = path.as_deref().map(Index::open) {
        return Ok(index);
    }
    let location = format!("{DEMO_ORIGIN}/openapi.json")
        .parse()
        .map_err(Error::bug)?;
    let document = Source {
        location,
        bytes: (context.wiring.demo_document)(),
    };
    let read = &mut |_: &url::Url| Err(Error::bug("the demo's description refers to another file"));
    let bytes = yuan_catalog::compile(Sources::new(document, read, flags::is_reserved))?;
    if let (Ok(path), Ok(folder)) = (path, context.home.cache()) {
        for name in files::names_in(&folder).unwrap_or_default() {
            if name.starts_with("demo-") {
                let _ = files::remove(&folder.join(name));
            }
        }
        let _ = files::write(&path, &bytes);
    }
    Index::from_bytes(bytes)
}

/// `YUAN_TOKEN` names no service, so it counts only where there can be no doubt which is meant.
pub fn environment_token(context: &Context, name: &str) -> Option<Secret> {
    if let Some(token) = environment::token(&token_variable(name)) {
        return Some(token);
    }
    let token = environment::token("YUAN_TOKEN")?;
    let is_meant = match environment::variable("YUAN_SERVICE") {
        Some(target) => target == name,
        None => {
            name != DEMO
                && added(context).is_ok_and(|names| names.iter().all(|other| other == name))
        }
    };
    if is_meant { Some(token) } else { None }
}

pub fn account(context: &Context, service: Service, profile: Option<&str>) -> Result<Account> {
    if let Some(profile) = profile.filter(|profile| !is_valid_name(profile)) {
        return Err(Error::new(
            Subtype::InvalidValue,
            msg!("service.bad_name", name = profile),
        ));
    }
    // Whoever names a profile means that login, and not the environment's token.
    let token = match profile {
        Some(_) => None,
        None => environment_token(context, &service.name),
    };
    Ok(Account {
        service,
        profile: profile.unwrap_or(DEFAULT_PROFILE).into(),
        token,
    })
}
