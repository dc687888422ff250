//! Running an admitted call: as a read, a preview or a write, once or for each row of a batch.

use yuan_shared::Result;

use crate::admit::{Admitted, Clearance, Preview, WritePermit};
use crate::lookup::Resolver;
use crate::request::prepared::Prepared;
use crate::run::Run;
use crate::sink::{Outcome, Sink};
use crate::write::Write;
use crate::{batch, poll, preview, read};

pub async fn execute(run: &Run, admitted: Admitted, sink: &dyn Sink) -> Result<Outcome> {
    if let Some(batch) = &admitted.call.options.batch {
        return Box::pin(batch::execute(run, &admitted, batch, sink)).await;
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
    let request = Prepared::new(
        &call.account.service,
        operation,
        &resolved.arguments,
        &run.attachments,
    )?;
    match &operation.poll {
        None => read::paging::read(run, session, &request, &call.options, sink).await,
        Some(declared) => Box::pin(poll::read_to_end(run, session, &request, declared)).await,
    }
}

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
            write.send(permit, None).await?
        }
    };
    write.finish(applied, sink).await
}
