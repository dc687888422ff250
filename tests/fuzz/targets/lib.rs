//! What the fuzz targets have in common.

pub mod compiled;
pub mod service;
pub mod tree;

use std::path::Path;
use std::sync::LazyLock;

use tempfile::TempDir;
use yuan_shared::{Error, ErrorType};

/// Bad input is the caller's to fix, and never a fault of yuan's.
pub fn assert_refusal(error: &Error) {
    assert_eq!(
        error.subtype.error_type(),
        ErrorType::Validation,
        "{error:?}"
    );
}

/// A folder of this process's own. `tests/fuzz/run` removes it, since libFuzzer exits without dropping anything.
pub fn scratch() -> &'static Path {
    static FOLDER: LazyLock<TempDir> = LazyLock::new(|| TempDir::new().unwrap());
    FOLDER.path()
}
