//! The sizes past which input is refused.

use serde_json::Value;

pub use crate::nesting::{CARRIED_NESTING, NESTING, can_be_carried};
use crate::{Error, Result, Subtype, msg};

const MIB: u64 = 1 << 20;

/// A description with everything it references, and any other JSON or YAML file.
pub const DOCUMENT_BYTES: u64 = 128 * MIB;
/// One reply held in memory.
pub const REPLY_BYTES: u64 = 256 * MIB;
/// Rows of a batch file.
pub const BATCH_ROWS: usize = 1_000_000;
/// A batch file, unpacked.
pub const BATCH_BYTES: u64 = 256 * MIB;

/// A limit as error messages state it.
pub fn in_mib(bytes: u64) -> String {
    format!("{} MiB", bytes / MIB)
}

/// For a body, a flag's value or a row of a batch.
pub fn check_nesting(input: &Value) -> Result<()> {
    if can_be_carried(input) {
        Ok(())
    } else {
        Err(input_too_deep())
    }
}

pub fn input_too_deep() -> Error {
    Error::new(
        Subtype::TooLarge,
        msg!("value.too_deep", most = CARRIED_NESTING, limit = NESTING),
    )
}

/// Whether JSON was refused for its nesting, which serde_json tells only in words.
pub fn is_too_deep(cause: &serde_json::Error) -> bool {
    cause.to_string().starts_with("recursion limit")
}
