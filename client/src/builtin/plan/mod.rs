//! `yuan plan` and `yuan undo`.

mod create;
mod line;

use std::collections::BTreeMap;

use yuan_shared::backend::{Action, Applying, PlanAction};
use yuan_shared::{Error, Result, Subtype, msg};

use super::job;
use crate::invocation::builtin::plan::{Plan, Undo};
use crate::output::Output;
use crate::run::Run;
use crate::{services, usage};

const COLUMNS: [&str; 5] = ["plan_id", "status", "command", "steps", "created_at"];

pub fn run(run: &Run, given: &Plan) -> Result<Output> {
    match given {
        Plan::Create(given) => create::run(run, given),
        Plan::List => Ok(send(run, PlanAction::List)?.with_columns(&COLUMNS)),
        Plan::Get { id } => send(run, PlanAction::Get { id: id.clone() }),
        Plan::Delete { id } => send(run, PlanAction::Delete { id: id.clone() }),
        Plan::Apply {
            id,
            repeat,
            r#async,
        } => {
            let action = PlanAction::Apply {
                id: id.clone(),
                repeat: *repeat,
                how: applying(run, *r#async)?,
            };
            send(run, action)
        }
    }
}

pub fn undo(run: &Run, given: &Undo) -> Result<Output> {
    let action = PlanAction::Undo {
        id: given.id.clone(),
        skip_conflicts: given.skip_conflicts,
        how: applying(run, given.r#async)?,
    };
    send(run, action)
}

/// A saved plan has its services and logins, so a flag that names another could not be obeyed.
fn send(run: &Run, action: PlanAction) -> Result<Output> {
    for (name, given) in [("service", &run.flags.service), ("as", &run.flags.profile)] {
        if given.is_some() {
            let message = msg!("plan.only_on_create", name = name);
            return Err(Error::new(Subtype::InvalidValue, message));
        }
    }
    run.receive(Action::Plan(action))
}

fn applying(run: &Run, detach: bool) -> Result<Applying> {
    if detach && run.flags.out.is_some() {
        return Err(usage::conflict("--async", "--out"));
    }
    let mut base_urls = BTreeMap::new();
    for name in services::all(run.context)? {
        // A damaged service stops only the plans that use it, for which it is gone.
        if let Ok(opened) = services::open(run.context, &name) {
            base_urls.insert(name, opened.service.base_url);
        }
    }
    Ok(Applying {
        is_confirmed: run.flags.yes,
        detach,
        tokens: job::tokens(run.context)?,
        base_urls,
    })
}
