//! The API's machinery. An operation is declared once, beside its handler, and its route, its input checks and its
//! part of the OpenAPI document all follow from that declaration.

pub mod document;
pub mod field;
mod idempotency;
mod input;
pub mod listing;
pub mod matches;
pub mod operation;
pub mod record;
mod schema;
mod serve;
pub mod target;

use axum::routing::MethodFilter;

use crate::incoming::{Routes, route};
use crate::register::OPERATIONS;

pub fn routes() -> Routes {
    let routes = Routes::new().route("/openapi.json", route(MethodFilter::GET, document::serve));
    OPERATIONS.iter().fold(routes, |routes, operation| {
        routes.route(
            &operation.path,
            route(operation.method.filter(), move |request| {
                serve::serve(operation, request)
            }),
        )
    })
}
