//! Help pages. Their text is looked up only when one is shown.

pub mod generated;
pub mod group;
pub mod page;
pub mod root;
