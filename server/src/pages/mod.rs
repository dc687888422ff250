//! The pages that people see: sign-in, consent and devices. They need no script.

mod consent;
mod devices;
mod page;
mod session;
mod visitor;

use axum::response::Redirect;
use axum::routing::{MethodFilter, get};

use crate::incoming::Routes;
use page::page;

pub fn routes() -> Routes {
    Routes::new()
        .route("/", get(async || Redirect::to("/devices")))
        .route(
            "/device",
            page(MethodFilter::GET, consent::ask).merge(page(MethodFilter::POST, consent::decide)),
        )
        .route(
            "/devices",
            page(MethodFilter::GET, devices::list).merge(page(MethodFilter::POST, devices::revoke)),
        )
        .route("/sign-in", page(MethodFilter::POST, session::sign_in))
        .route("/sign-out", page(MethodFilter::POST, session::sign_out))
}
