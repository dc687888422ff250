//! Having a service check a write without doing it, where its description says how.

use yuan_shared::field_path::plain_text;
use yuan_shared::operation::Place;
use yuan_shared::{Delivery, Error, Result};

use super::records::Current;
use crate::admit::{Admitted, Clearance, Preview};
use crate::request::prepared::Prepared;
use crate::request::update::{carry, needs_carrying};
use crate::run::Run;
use crate::send::attempts::Sending;
use crate::send::write::{Fate, send_write};
use crate::stored_plan::Step;

/// Why the trial did not pass, if there was one. Only a refusal has a delivery.
pub async fn refusal(
    run: &Run,
    admitted: &Admitted,
    step: &Step,
    reading: Option<&Result<Option<Current>>>,
) -> Option<Error> {
    let Admitted {
        call,
        operation,
        session,
        clearance,
        ..
    } = admitted;
    let trial = operation.trial.as_ref()?;
    let is_permitted = matches!(
        clearance,
        Clearance::Preview(Preview::DryRun { obstacle: None })
    ) && session.require(&operation.access).is_ok();
    if !is_permitted || !step.is_planned() || step.deferred.is_some() {
        return None;
    }
    let arguments = match reading {
        Some(Ok(Some(current))) if needs_carrying(operation, &step.arguments) => {
            carry(operation, &step.arguments, &current.record).ok()?
        }
        _ => step.arguments.clone(),
    };
    let mut request = Prepared::new(
        &call.account.service,
        operation,
        &arguments,
        &run.attachments,
    )
    .ok()?;
    match trial.place {
        Place::Header => request.set_header(&trial.name, &plain_text(&trial.value)),
        place => request.set_parameter(&trial.name, trial.value.clone(), place == Place::Body),
    }
    .ok()?;
    match send_write(run, session, &request, Sending::default(), false).await {
        Fate::Applied(_) | Fate::SeeOther(_) => None,
        Fate::Refused(error) => Some(error.delivery(Delivery::Refused)),
        Fate::NotSent(mut error) | Fate::Unknown(mut error) => {
            error.delivery = None;
            Some(error)
        }
    }
}
