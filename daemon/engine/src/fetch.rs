//! Downloading a document: a description, or a release.

use std::sync::Arc;

use yuan_shared::Result;
use yuan_shared::backend::Fetch;
use yuan_shared::call::{Account, DEFAULT_PROFILE};
use yuan_shared::event::Meta;
use yuan_shared::operation::{Access, Operation};
use yuan_shared::reply::Shape;
use yuan_shared::service::{Conventions, Service};

use crate::auth::Session;
use crate::http::{self, Sending};
use crate::reply;
use crate::request::Prepared;
use crate::run::Run;

pub(crate) async fn perform(run: &Run, Fetch { url, account, etag }: Fetch) -> Result<Meta> {
    let session = match account.filter(|account| account.service.base_url.origin() == url.origin())
    {
        Some(account) => Session::open(run, account, &Access::default()).await?,
        None => {
            let name = url.authority().to_owned();
            let service = Service {
                name,
                base_url: url.clone(),
                insecure_http: false,
                conventions: Conventions::default(),
            };
            Session::without_login(Account {
                service,
                profile: DEFAULT_PROFILE.into(),
                token: None,
            })
        }
    };
    let mut request = Prepared::read(&session.account.service, url)?;
    let mut operation = Operation::clone(&request.operation);
    operation.reply.shape = Shape::File;
    request.operation = Arc::new(operation);
    request.set_header("accept", "application/json, */*;q=0.8")?;
    etag.iter()
        .try_for_each(|etag| request.set_header("if-none-match", etag))?;
    let response = http::send(
        run,
        &session,
        &request,
        Sending {
            download: true,
            ..Sending::default()
        },
    )
    .await?;
    match response.flowing {
        Some(_) => reply::relay(run, &session, &request, response).await,
        None => Ok(Meta {
            etag,
            ..Meta::default()
        }),
    }
}
