//! What a question asks to be done, and how well each kind of command answers that.

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Intent {
    List,
    Get,
    Create,
    Update,
    Delete,
    /// Any other change: merge, approve, restart.
    Act,
    /// A change that a DELETE often makes: cancel, unpin, leave.
    Undo,
}

impl Intent {
    pub fn named(verb: &str) -> Option<Self> {
        Some(match verb {
            "list" => Self::List,
            "get" => Self::Get,
            "create" => Self::Create,
            "update" | "replace" => Self::Update,
            "delete" => Self::Delete,
            _ => return None,
        })
    }

    pub fn standard_verb(self) -> Option<&'static str> {
        ["list", "get", "create", "update", "delete"]
            .get(self as usize)
            .copied()
    }

    pub fn reads(self) -> bool {
        matches!(self, Self::List | Self::Get)
    }
}

/// From 0 to 1. A recipe has no intent of its own.
pub fn fit(asked: Option<Intent>, offered: Option<Intent>) -> f32 {
    // What is offered: list, get, create, update, delete, act.
    let fits = match asked {
        Some(Intent::List) => [1.0, 0.82, 0.5, 0.5, 0.45, 0.55],
        Some(Intent::Get) => [0.92, 1.0, 0.5, 0.5, 0.45, 0.55],
        Some(Intent::Create) => [0.5, 0.5, 1.0, 0.78, 0.45, 0.9],
        Some(Intent::Update) => [0.5, 0.52, 0.72, 1.0, 0.45, 0.85],
        Some(Intent::Delete) => [0.45, 0.45, 0.5, 0.58, 1.0, 0.8],
        Some(Intent::Act) => [0.58, 0.6, 0.96, 0.9, 0.72, 1.0],
        Some(Intent::Undo) => [0.55, 0.55, 0.7, 0.85, 1.0, 1.0],
        None => [1.0, 0.98, 0.95, 0.92, 0.88, 0.95],
    };
    offered.map_or(0.95, |offered| {
        fits[(offered as usize).min(Intent::Act as usize)]
    })
}
