//! What every tool's input does: it becomes an [`Invocation`].

use schemars::JsonSchema;
use serde::de::DeserializeOwned;
use yuan_shared::{Error, Result, Subtype, msg};

use crate::context::Context;
use crate::invocation::Invocation;

/// Hosts commonly give up after a minute.
pub const TIMEOUT_SECONDS: u32 = 50;

pub trait ToolInput: DeserializeOwned + JsonSchema + 'static {
    fn invocation(self, context: &Context) -> Result<Invocation>;
}

/// A parameter that counts from 1.
pub fn positive(name: &str, count: Option<u32>) -> Result<Option<u64>> {
    if count == Some(0) {
        let message = msg!("usage.not_a_count", name = name, value = 0, least = 1);
        return Err(Error::new(Subtype::InvalidValue, message));
    }
    Ok(count.map(u64::from))
}
