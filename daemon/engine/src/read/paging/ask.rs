//! How each request of a list reaches the service.

use futures_util::future::BoxFuture;
use yuan_shared::Result;
use yuan_shared::service::Service;

use crate::auth::session::Session;
use crate::net::response::Response;
use crate::request::prepared::Prepared;
use crate::run::Run;
use crate::send::attempts::Sending;
use crate::send::read::send_read;

/// A read's pages are simply sent. Each page of a write goes through the ledger.
pub trait Ask: Sync {
    fn service(&self) -> &Service;
    fn ask<'a>(
        &'a self,
        run: &'a Run,
        request: &'a Prepared,
        how: Sending<'a>,
    ) -> BoxFuture<'a, Result<Response>>;
}

pub struct Reads<'a>(pub &'a Session);

impl Ask for Reads<'_> {
    fn service(&self) -> &Service {
        &self.0.account.service
    }

    fn ask<'a>(
        &'a self,
        run: &'a Run,
        request: &'a Prepared,
        how: Sending<'a>,
    ) -> BoxFuture<'a, Result<Response>> {
        Box::pin(send_read(run, self.0, request, how))
    }
}
