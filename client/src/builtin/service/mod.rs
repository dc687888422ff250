//! `yuan service`.

mod add;
mod check;

use clap::{ArgMatches, Command};
use serde_json::{Value, json};
use yuan_shared::backend::{Action, AuthAction};
use yuan_shared::service::token_variable;
use yuan_shared::{Error, Result, Subtype, files, msg};

use super::{Page, verb};
use crate::config::Config;
use crate::context::Context;
use crate::flags::{Flag, Given, YES};
use crate::output::{self, Outcome};
use crate::services::stored::Folder;
use crate::services::{self, DEMO, Opened};
use crate::words::Words;

pub fn declare(_: &Context, words: Words) -> Command {
    let describing = [
        Flag("spec", "FILE|URL"),
        Flag("overlay", "FILE…"),
        Flag("token-prefix", "WORD"),
        Flag("issuer", "URL"),
        Flag("client-id", "ID"),
    ];
    let examples = [
        "service add shop --base-url https://shop.example.com/api",
        "service add shop --spec openapi.yaml --overlay shop.yaml",
        "service add company --from assets --base-url https://assets.example.com",
    ];
    let automatic = Flag("automatic", "").arg(Words::NONE).hide(true);
    Page::new("service", words, &[examples[0], "service list"]).group([
        Page::new("service add", words, &examples)
            .argument("NAME")
            .flags(&[
                Flag("base-url", "URL"),
                Flag("from", "BUILTIN"),
                Flag("insecure-http", ""),
            ])
            .common(&describing),
        Page::new("service list", words, &["service list"]),
        Page::new("service get", words, &["service get demo"]).argument("[NAME]"),
        Page::new("service use", words, &["service use demo"]).argument("NAME"),
        Page::new(
            "service update",
            words,
            &[
                "service update shop --dry-run",
                "service update shop --overlay shop.yaml",
            ],
        )
        .argument("[NAME]")
        .flags(&[Flag("dry-run", "")])
        .common(&describing)
        .with(|command| command.arg(automatic).arg(YES.arg(Words::NONE).hide(true))),
        Page::new("service delete", words, &["service delete shop"])
            .argument("NAME")
            .with(|command| command.arg(YES.arg(Words::NONE).hide(true))),
        Page::new(
            "service check",
            words,
            &[
                "service check demo",
                "service check demo --draft-overlay demo.yaml",
            ],
        )
        .argument("[NAME]")
        .flags(&[Flag("draft-overlay", "FILE")])
        .common(&[YES]),
    ])
}

pub fn run(context: &Context, given: &ArgMatches) -> Result<Outcome> {
    let (verb, given) = verb(given);
    let name = given.text("name").or(given.text("service"));
    match verb {
        "add" => add::add(context, name.unwrap_or_default(), given),
        "update" => add::update(context, own(services::chosen(context, name)?)?, given),
        "check" => check::check(context, &services::chosen(context, name)?, given),
        "get" => Outcome::record(shown(context, &services::chosen(context, name)?)?),
        "use" => {
            let opened = services::chosen(context, name)?;
            choose(context, |_| Some(opened.service.name.clone()))?;
            Outcome::record(shown(context, &opened)?)
        }
        "delete" => delete(context, name.unwrap_or_default()),
        _ => {
            let names = services::all(context)?.into_iter();
            let row = |name: String| {
                let found =
                    services::open(context, &name).and_then(|opened| brief(context, &opened));
                found.unwrap_or_else(
                    |error| json!({"name": name, "error": context.words().say(&error.message)}),
                )
            };
            Outcome::rows(names.map(row))
        }
    }
}

/// Changes which service is the default.
fn choose(context: &Context, change: impl FnOnce(Option<String>) -> Option<String>) -> Result<()> {
    Config::change(&context.home, |config| {
        config.service = change(config.service.take());
        Ok(())
    })
}

/// Refuses the one service that is not the user's to change.
fn own(opened: Opened) -> Result<Opened> {
    if opened.service.name == DEMO {
        Err(Error::new(
            Subtype::InvalidValue,
            msg!("service.demo_is_fixed"),
        ))
    } else {
        Ok(opened)
    }
}

fn brief(context: &Context, Opened { service, index, .. }: &Opened) -> Result<Value> {
    let about = index.about()?;
    let default =
        crate::surroundings::variable("YUAN_SERVICE").or(Config::load(&context.home)?.service);
    let is_default = default.as_ref() == Some(&service.name);
    Ok(
        json!({"name": service.name, "default": is_default, "title": context.words().pick(&about.title), "base_url": service.base_url, "commands": about.commands}),
    )
}

fn shown(context: &Context, opened: &Opened) -> Result<Value> {
    let (about, settings, name) = (
        opened.index.about()?,
        &opened.settings,
        &opened.service.name,
    );
    let login = &opened.service.conventions.login;
    let mut shown = brief(context, opened)?;
    let more = json!({
        "version": about.version,
        "operations": about.operations,
        "skipped": about.skipped.len(),
        "spec": settings.spec,
        "from": settings.builtin,
        "overlays": Some(&settings.overlays).filter(|overlays| !overlays.is_empty()),
        "insecure_http": settings.insecure_http.then_some(true),
        "token": opened.service.conventions.scheme,
        "token_variable": token_variable(name),
        "device_login": login.issuer.is_some() || login.device.is_some(),
        "next": format!("yuan {name} --help"),
    });
    more.as_object()
        .into_iter()
        .flatten()
        .filter(|(_, value)| !value.is_null())
        .for_each(|(field, value)| shown[field] = value.clone());
    Ok(shown)
}

fn delete(context: &Context, name: &str) -> Result<Outcome> {
    if !services::exists(context, name) {
        return Err(services::unknown(context, name));
    }
    // A service whose files are damaged can still be removed, though its logins cannot be revoked.
    let mut notices = Vec::new();
    if let Ok(opened) = services::open(context, name) {
        let account = services::account(
            context,
            own(opened)?.service,
            Some(yuan_shared::call::DEFAULT_PROFILE),
        )?;
        if !files::names_in(&context.home.credentials()?.join(name))?.is_empty() {
            notices =
                output::gather_value(context, Action::Auth(account.into(), AuthAction::Forget))?
                    .1
                    .notices;
        }
    }
    files::remove(&context.home.credentials()?.join(name))?;
    Folder::of(&context.home, name)?.remove()?;
    choose(context, |chosen| chosen.filter(|chosen| chosen != name))?;
    context.notices.borrow_mut().extend(notices);
    Outcome::record(json!({"name": name, "deleted": true}))
}
