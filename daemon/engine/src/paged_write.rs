//! A list that is read by a write, such as a search by POST. Each page is a write of its own in the ledger.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use futures_util::future::BoxFuture;
use yuan_shared::service::Service;
use yuan_shared::{Delivery, Error, Result};

use crate::admit::{Admitted, WritePermit};
use crate::net::response::Response;
use crate::read::paging::{self, Ask};
use crate::request::prepared::Prepared;
use crate::run::Run;
use crate::send::attempts::Sending;
use crate::sink::{Outcome, Sink};
use crate::write::Write;
use crate::write::result::Reply;

struct Writes<'a> {
    write: &'a Write<'a>,
    service: &'a Service,
    permit: WritePermit,
    has_applied: AtomicBool,
}

pub async fn read(
    run: &Run,
    admitted: &Admitted,
    write: &Write<'_>,
    permit: WritePermit,
    sink: &dyn Sink,
) -> Result<Outcome> {
    let call = &admitted.call;
    let writes = Writes {
        write,
        service: &call.account.service,
        permit,
        has_applied: AtomicBool::new(false),
    };
    match paging::read(run, &writes, write.request(), &call.options, sink).await {
        Ok(mut outcome) => {
            outcome.meta.applied = true;
            Ok(outcome)
        }
        Err(error)
            if writes.has_applied.load(Relaxed) && error.delivery != Some(Delivery::Unknown) =>
        {
            Err(error.delivery(Delivery::Applied))
        }
        Err(error) => Err(error),
    }
}

impl Ask for Writes<'_> {
    fn service(&self) -> &Service {
        self.service
    }

    fn ask<'a>(
        &'a self,
        _: &'a Run,
        request: &'a Prepared,
        _: Sending<'a>,
    ) -> BoxFuture<'a, Result<Response>> {
        Box::pin(async {
            let page = self
                .write
                .for_page(request, !self.has_applied.load(Relaxed))?;
            let applied = page.send(self.permit, None).await?;
            self.has_applied.store(true, Relaxed);
            match applied.reply {
                Reply::Answer { response, .. } | Reply::Stream(response) => Ok(*response),
                Reply::Lost(error) => Err(error),
                Reply::Kept(_) => Err(Error::bug("a page was answered from the ledger")),
            }
        })
    }
}
