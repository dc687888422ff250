//! Every address that the service answers.

use std::sync::Arc;

use axum::Router;

use crate::app::App;
use crate::{api, middleware, oauth, pages};

pub fn router(app: &Arc<App>) -> Router {
    let routes = api::routes().merge(oauth::routes()).merge(pages::routes());
    middleware::wrap(app, routes)
}
