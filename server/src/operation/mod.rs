//! An operation is declared once, beside its handler. Its route, its input checks and its part of the OpenAPI document
//! all follow from that declaration, and [`run::run`] runs it for the API and for pages alike.

pub mod call;
pub mod declaration;
pub mod field;
pub mod input;
pub mod listing;
pub mod record;
pub mod rows;
pub mod run;
pub mod shape;
mod snapshot;
pub mod target;
