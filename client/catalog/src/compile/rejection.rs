//! An operation that cannot be compiled.

use yuan_shared::{Error, Message};

pub enum Rejection {
    /// The rest of the description is still good.
    Skip(Message),
    /// The whole description is refused.
    Fail(Error),
}

impl From<Error> for Rejection {
    fn from(error: Error) -> Self {
        Self::Fail(error)
    }
}
