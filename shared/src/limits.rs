//! The sizes past which input is refused.

const MIB: u64 = 1 << 20;

/// A description with everything it references, and any other JSON or YAML file.
pub const DOCUMENT_BYTES: u64 = 128 * MIB;
/// Levels of nesting in JSON or YAML.
pub const NESTING: usize = 128;
/// One reply held in memory.
pub const REPLY_BYTES: u64 = 256 * MIB;
