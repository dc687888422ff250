//! Downloading a document: a description, or a release.

use std::sync::Arc;

use yuan_shared::Result;
use yuan_shared::backend::Fetch;
use yuan_shared::call::{Account, DEFAULT_PROFILE, Pages};
use yuan_shared::event::Meta;
use yuan_shared::operation::Access;
use yuan_shared::reply::Shape;
use yuan_shared::service::{Conventions, Service};

use crate::auth::session::Session;
use crate::read::stream::relay;
use crate::request::prepared::Prepared;
use crate::run::Run;
use crate::send::attempts::Sending;
use crate::send::read::send_read;
use crate::sink::{Outcome, Sink};

pub async fn perform(
    run: &Run,
    Fetch { url, account, etag }: Fetch,
    sink: &dyn Sink,
) -> Result<Outcome> {
    let session = match account {
        Some(account) if account.service.base_url.origin() == url.origin() => {
            Session::open(run, account, &Access::default()).await?
        }
        _ => {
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
    Arc::make_mut(&mut request.operation).reply.shape = Shape::File;
    request.set_header("accept", "application/json, */*;q=0.8")?;
    if let Some(etag) = &etag {
        request.set_header("if-none-match", etag)?;
    }
    let response = send_read(
        run,
        &session,
        &request,
        Sending {
            download: true,
            ..Sending::default()
        },
    )
    .await?;
    if response.stream.is_none() {
        return Ok(Outcome::of_sink(Meta {
            etag,
            ..Meta::default()
        }));
    }
    relay(
        run,
        &session.account.service,
        &request,
        response,
        &Pages::default(),
        sink,
    )
    .await
}
