//! What became of a write.

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Delivery {
    /// The service never received it.
    NotSent,
    /// The service received it, and did not do it.
    Refused,
    Applied,
    /// It may or may not have been done, so it is never sent again unasked.
    Unknown,
}
