//! What a service's reply means: a failure, a record or rows.

pub mod answer;
pub mod complaint;
pub mod extra;
pub mod locate;
pub mod outline;
pub mod raw;
pub mod wrapper;
