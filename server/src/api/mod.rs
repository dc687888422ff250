//! The register's operations over HTTP, and the OpenAPI document that describes them.

mod bearer;
pub mod document;
mod idempotency;
mod reply;
mod schema;
mod serve;

use axum::routing::MethodFilter;

use crate::incoming::{Routes, route};
use crate::operation::declaration::Method;
use crate::register::OPERATIONS;

pub fn routes() -> Routes {
    let mut routes = Routes::new()
        .route("/openapi.json", route(MethodFilter::GET, document::serve))
        .route("/me", route(MethodFilter::GET, bearer::me));
    for operation in OPERATIONS.iter() {
        let method = match operation.method {
            Method::Get => MethodFilter::GET,
            Method::Post => MethodFilter::POST,
            Method::Patch => MethodFilter::PATCH,
            Method::Delete => MethodFilter::DELETE,
        };
        let handler = route(method, move |request| serve::serve(operation, request));
        routes = routes.route(&operation.path, handler);
    }
    routes
}
