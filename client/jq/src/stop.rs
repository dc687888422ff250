//! Why a filter stops before its results have run out.

use crate::value::Value;

pub type Result<T = Value> = std::result::Result<T, Stop>;

#[derive(Debug)]
pub enum Stop {
    /// What `try` catches. The language's own messages are jq's word for word, since a filter can read them.
    Error(Value),
    /// A `break` on its way to the label with this number.
    Break(u64),
    /// jq would go on in a way that is not reproduced here. Nothing catches it, since that would hide the difference.
    Unsupported(Box<str>),
    /// The caller wants no more results.
    Interrupted,
}

impl Stop {
    pub fn error(message: impl Into<String>) -> Self {
        Self::Error(message.into().into())
    }

    /// `string ("a") has no keys`
    pub fn about(value: &Value, complaint: &str) -> Self {
        Self::error(format!("{} {complaint}", value.described()))
    }

    /// `string ("a") and number (1) cannot be added`
    pub fn about_both(left: &Value, right: &Value, complaint: &str) -> Self {
        Self::about(left, &format!("and {} {complaint}", right.described()))
    }

    pub fn not_iterable(value: &Value) -> Self {
        Self::error(format!("Cannot iterate over {}", value.described()))
    }

    pub fn unsupported(what: impl Into<Box<str>>) -> Self {
        Self::Unsupported(what.into())
    }
}
