//! What every request goes through, whatever its route.

use std::sync::Arc;

use axum::Router;
use axum::extract::{DefaultBodyLimit, Request};
use axum::http::{HeaderValue, StatusCode, header};
use axum::middleware::{Next, from_fn};
use axum::response::Response;

use crate::app::App;
use crate::incoming::{MAX_BODY_BYTES, Routes};
use crate::problem::Problem;

pub fn wrap(app: &Arc<App>, routes: Routes) -> Router {
    routes
        .fallback(unknown_address)
        .method_not_allowed_fallback(wrong_method)
        .layer(DefaultBodyLimit::max(MAX_BODY_BYTES))
        .layer(from_fn(log_and_add_headers))
        .with_state(app.clone())
}

async fn unknown_address() -> Problem {
    Problem::not_found("There is nothing at this address. /openapi.json lists what there is.")
}

async fn wrong_method() -> Problem {
    Problem::new(
        StatusCode::METHOD_NOT_ALLOWED,
        "method_not_allowed",
        "This address does not take that method.",
    )
}

async fn log_and_add_headers(request: Request, next: Next) -> Response {
    // The ID is short because every envelope repeats it, which costs an agent tokens.
    let id = format!("req-{:012x}", uuid::Uuid::new_v4().as_u128() >> 80);
    let method = request.method().clone();
    let path = request.uri().path().to_owned();
    let mut response = next.run(request).await;
    tracing::debug!(%id, %method, %path, status = response.status().as_u16(), "asset service");
    let headers = response.headers_mut();
    if let Ok(id) = HeaderValue::from_str(&id) {
        headers.insert("x-request-id", id);
    }
    headers.insert(
        header::X_CONTENT_TYPE_OPTIONS,
        HeaderValue::from_static("nosniff"),
    );
    headers
        .entry(header::CACHE_CONTROL)
        .or_insert(HeaderValue::from_static("no-store"));
    response
}
