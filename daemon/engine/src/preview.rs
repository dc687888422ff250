//! Showing one request in place of sending it, with nothing read and no plan.

use serde::Serialize;
use yuan_shared::event::Meta;
use yuan_shared::{Error, Message, Result, msg};

use crate::admit::{Admitted, Conditions};
use crate::lookup::{Name, Resolver};
use crate::request::prepared::Prepared;
use crate::request::shown::ShownRequest;
use crate::request::update::needs_carrying;
use crate::run::Run;
use crate::sink::Outcome;
use crate::write::Write;

#[derive(Serialize)]
struct DryRun {
    request: ShownRequest,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    resolved: Vec<Name>,

    #[serde(flatten)]
    conditions: Conditions,
}

#[derive(Serialize)]
struct Unconfirmed {
    #[serde(flatten)]
    request: ShownRequest,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    resolved: Vec<Name>,
}

pub async fn dry_run(run: &Run, admitted: &Admitted, obstacle: Option<Message>) -> Result<Outcome> {
    let Admitted {
        call,
        operation,
        session,
        ..
    } = admitted;
    let resolved = Resolver::new(run, admitted)
        .resolve(&admitted.arguments)
        .await?;
    let request = Prepared::new(
        &call.account.service,
        operation,
        &resolved.arguments,
        &run.attachments,
    )?;
    let mut meta = Meta {
        dry_run: true,
        notices: Vec::from_iter(obstacle),
        ..Meta::default()
    };
    if needs_carrying(operation, &resolved.arguments) {
        meta.notices.push(msg!("plan.will_carry"));
    }
    let request = request.shown(session.scheme());
    Outcome::record(
        &DryRun {
            request,
            resolved: resolved.names,
            conditions: admitted.conditions(),
        },
        meta,
    )
}

/// The error that asks for `--yes`, or whatever kept the write from being shown.
pub async fn ask_to_confirm(run: &Run, admitted: &Admitted) -> Error {
    let mut write = match Write::new(run, admitted, &admitted.arguments) {
        Ok(write) => write,
        Err(error) => return error,
    };
    let resolved = Resolver::new(run, admitted)
        .resolve(&admitted.arguments)
        .await;
    let preview = resolved.and_then(|resolved| {
        write.resolve(&resolved.arguments)?;
        Ok(Unconfirmed {
            request: write.shown(),
            resolved: resolved.names,
        })
    });
    let error = match preview {
        Ok(preview) => admitted.unconfirmed(preview),
        Err(error) => error,
    };
    write.blocked(error).await
}
