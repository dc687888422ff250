//! The sizes past which input is refused.

const MIB: u64 = 1 << 20;

/// A description with everything it references, and any other JSON or YAML file.
pub const DOCUMENT_BYTES: u64 = 128 * MIB;
/// Levels of nesting in JSON or YAML.
pub const NESTING: usize = 128;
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
