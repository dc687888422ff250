//! The paths of operations.

pub mod outline;
pub mod template;

use serde::{Deserialize, Serialize};
use yuan_shared::operation::Operation;

/// An operation's method and path. It names the operation in every version of a description, whatever its command is.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Route {
    /// In upper case.
    pub method: String,
    pub path: String,
}

impl Route {
    pub fn of(operation: &Operation) -> Self {
        Self {
            method: operation.method.clone(),
            path: operation.path.clone(),
        }
    }

    /// The names of a path's parameters make no difference.
    pub(crate) fn is(&self, method: &str, path: &str) -> bool {
        self.method.eq_ignore_ascii_case(method)
            && template::shape(&self.path) == template::shape(path)
    }
}
