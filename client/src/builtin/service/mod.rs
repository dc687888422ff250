//! `yuan service`.

mod add;
mod check;
mod description;
mod show;
mod update;

use serde_json::json;
use yuan_shared::backend::{Action, AuthAction};
use yuan_shared::call::DEFAULT_PROFILE;
use yuan_shared::operation::Risk;
use yuan_shared::{Error, Result, Subtype, files, msg};

use crate::config::Config;
use crate::invocation::builtin::access::Service;
use crate::output::{self, Output};
use crate::run::Run;
use crate::services::stored::Folder;
use crate::services::{self, DEMO};

pub fn run(run: &Run, given: &Service) -> Result<Output> {
    let context = run.context;
    match given {
        Service::Add(given) => add::add(context, given),
        Service::List => show::list(context),
        Service::Get { name } => show::in_full(context, &run.service(name.as_deref())?),
        Service::Use { name } => {
            let opened = services::open(context, name)?;
            Config::change(&context.home, |config| config.service = Some(name.clone()))?;
            show::in_full(context, &opened)
        }
        Service::Update(given) => {
            let opened = run.service(given.name.as_deref())?;
            refuse_demo(&opened.service.name)?;
            update::update(run, &opened, given)
        }
        Service::Delete { name } => delete(run, name),
        Service::Check {
            name,
            draft_overlay,
        } => check::check(
            run,
            &run.service(name.as_deref())?,
            draft_overlay.as_deref(),
        ),
    }
}

/// Refuses the one service that is not the user's to change.
fn refuse_demo(name: &str) -> Result<()> {
    if name == DEMO {
        return Err(Error::new(
            Subtype::InvalidValue,
            msg!("service.demo_is_fixed"),
        ));
    }
    Ok(())
}

fn delete(run: &Run, name: &str) -> Result<Output> {
    let context = run.context;
    if !services::exists(context, name) {
        return Err(services::unknown(context, name));
    }
    refuse_demo(name)?;
    // A service whose files are damaged can still be removed, though its logins cannot be revoked.
    let service = services::open(context, name).ok().map(|it| it.service);
    let credentials = context.home.credentials()?.join(name);
    let has_logins = !files::names_in(&credentials)?.is_empty();
    let preview = json!({
        "name": name,
        "base_url": service.as_ref().map(|service| &service.base_url),
        "ends_logins": has_logins,
    });
    run.gate(
        Risk::Destructive,
        msg!("service.confirm_delete", name = name),
        preview,
    )?;

    if has_logins && let Some(service) = service {
        let account = services::account(context, service, Some(DEFAULT_PROFILE))?;
        let request = context.request(Action::Auth(account.into(), AuthAction::Forget))?;
        let (_, meta) = output::gather(context, request, u64::MAX)?;
        context.notices.borrow_mut().extend(meta.notices);
    }
    files::remove(&credentials)?;
    Folder::of(&context.home, name)?.remove()?;
    Config::change(&context.home, |config| {
        config.service.take_if(|default| default == name);
    })?;
    Output::record(json!({"name": name, "deleted": true}))
}
