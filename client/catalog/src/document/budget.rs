//! The limit on the work that a description may cause.

use std::cell::Cell;

use serde_json::Value;
use yuan_shared::Result;
use yuan_shared::limits::DOCUMENT_BYTES;

use super::json::walk;
use super::parse;

/// References and overlays let a small file stand for a huge one. This bounds the work that they can ask for.
pub struct Budget {
    name: String,
    steps: Cell<u64>,
}

impl Budget {
    const STEPS: u64 = DOCUMENT_BYTES / 4;
    /// A copy also takes memory.
    const STEPS_PER_COPIED_VALUE: usize = 16;

    /// `name` is the document's, for the error.
    pub fn new(name: String) -> Self {
        Self {
            name,
            steps: Cell::new(0),
        }
    }

    /// Whether there was enough left.
    pub fn spend(&self, steps: usize) -> bool {
        self.steps
            .set(self.steps.get().saturating_add(steps as u64));
        self.steps.get() <= Self::STEPS
    }

    pub fn spend_on_copy(&self, value: &Value) -> Result<()> {
        walk(value, &mut Vec::new(), &mut |path, value| {
            let text = value.as_str().map_or(0, str::len) + path.last().map_or(0, |key| key.len());
            self.spend(Self::STEPS_PER_COPIED_VALUE + text / 4)
        });
        self.check()
    }

    pub fn check(&self) -> Result<()> {
        if self.spend(0) {
            Ok(())
        } else {
            Err(parse::too_large(&self.name))
        }
    }
}
