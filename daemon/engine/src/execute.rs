//! Running an admitted call: as a read, a preview or a write, once or for each row of a batch.

use yuan_shared::Result;

use crate::admit::{Admitted, Clearance, Preview, WritePermit};
use crate::lookup::Resolver;
use crate::read::paging::{self, Reads};
use crate::reply::answer::meta_of;
use crate::reply::raw::Raw;
use crate::request::prepared::Prepared;
use crate::run::Run;
use crate::send::read::send_raw;
use crate::sink::{Outcome, Sink};
use crate::write::Write;
use crate::{batch, paged_write, plan, poll, preview};

pub async fn execute(run: &Run, admitted: Admitted, sink: &dyn Sink) -> Result<Outcome> {
    if plan::takes(run, &admitted) {
        return Box::pin(plan::execute(run, admitted, sink)).await;
    }
    if let Some(batch) = &admitted.call.options.batch {
        return Box::pin(batch::read_each(run, &admitted, batch, sink)).await;
    }
    match &admitted.clearance {
        Clearance::Read => read_once(run, &admitted, sink).await,
        Clearance::Write(permit) => Box::pin(write_once(run, &admitted, *permit, sink)).await,
        Clearance::Preview(Preview::DryRun { obstacle }) => {
            Box::pin(preview::dry_run(run, &admitted, obstacle.clone())).await
        }
        Clearance::Preview(Preview::Unconfirmed) => {
            Err(Box::pin(preview::ask_to_confirm(run, &admitted)).await)
        }
    }
}

async fn read_once(run: &Run, admitted: &Admitted, sink: &dyn Sink) -> Result<Outcome> {
    let Admitted {
        call,
        operation,
        session,
        ..
    } = admitted;
    let resolved = Resolver::new(run, admitted)
        .resolve(&admitted.arguments)
        .await?;
    let mut request = Prepared::new(
        &call.account.service,
        operation,
        &resolved.arguments,
        &run.attachments,
    )?;
    request.is_raw = call.options.raw;
    if request.is_raw {
        let response = send_raw(run, session, &request).await?;
        return Outcome::record(
            &Raw::of(&response),
            meta_of(&call.account.service, &response),
        );
    }
    match &operation.poll {
        None => paging::read(run, &Reads(session), &request, &call.options, sink).await,
        Some(declared) => Box::pin(poll::read_to_end(run, session, &request, declared)).await,
    }
}

/// A write that is raw or paged, and so no plan.
async fn write_once(
    run: &Run,
    admitted: &Admitted,
    permit: WritePermit,
    sink: &dyn Sink,
) -> Result<Outcome> {
    let mut write = Write::new(run, admitted, &admitted.arguments)?;
    // A write that is done may have changed the very names that it was given, so this comes before the look-ups.
    let applied = match write.applied_before().await? {
        Some(applied) => applied,
        None => {
            match Resolver::new(run, admitted)
                .resolve(&admitted.arguments)
                .await
            {
                Ok(resolved) => write.resolve(&resolved.arguments)?,
                Err(error) => return Err(write.blocked(error).await),
            }
            if admitted.is_paged_write(run) {
                return paged_write::read(run, admitted, &write, permit, sink).await;
            }
            write.send(permit, None).await?
        }
    };
    write.finish(applied, sink).await
}
