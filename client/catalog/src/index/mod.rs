//! The compiled description, and how it is read.

pub(crate) mod identity;
mod route;
pub(crate) mod store;
mod tree;
mod upgrade;
pub(crate) mod write;

use std::path::Path;

use yuan_shared::Result;
use yuan_shared::operation::Operation;
use yuan_shared::service::Conventions;

use crate::model::{About, CommandId, Listing, Manual, Recipe};
use crate::wrapper::Wrapper;
use identity::Identity;
use store::{FORMAT, Store};
pub use tree::Resolution;
pub use upgrade::OutdatedIndex;

/// A compiled description. Only what is asked for is read, so its size does not matter.
pub struct Index {
    pub(crate) store: Store,
}

fn operation_key(CommandId(number): CommandId) -> String {
    format!("operation {number}")
}

fn manual_key(CommandId(number): CommandId) -> String {
    format!("manual {number}")
}

impl Index {
    /// Fails with `StateDamaged` if the file is missing, damaged or of an older format, and `StateTooNew` if newer.
    pub fn open(path: &Path) -> Result<Self> {
        Store::open(path, FORMAT).map(|store| Self { store })
    }

    pub fn from_bytes(bytes: Vec<u8>) -> Result<Self> {
        Store::from_bytes(bytes).map(|store| Self { store })
    }

    pub fn conventions(&self) -> Result<Conventions> {
        self.store.get("conventions")
    }

    pub fn about(&self) -> Result<About> {
        self.store.get("about")
    }

    pub fn operation(&self, id: CommandId) -> Result<Operation> {
        self.store.get(&operation_key(id))
    }

    pub fn manual(&self, id: CommandId) -> Result<Manual> {
        self.store.get(&manual_key(id))
    }

    /// Every command, in the document's order.
    pub fn listings(&self) -> Result<Vec<Listing>> {
        self.store.get("listings")
    }

    pub fn recipes(&self) -> Result<Vec<Recipe>> {
        self.store.get("recipes")
    }

    /// One for each operation, hidden ones too, in the order of their ids.
    pub(crate) fn identities(&self) -> Result<Vec<Identity>> {
        self.store.get("identities")
    }

    /// Every operation, hidden ones too, in the order of their ids.
    pub(crate) fn operations(&self) -> Result<Vec<Operation>> {
        (0..self.identities()?.len())
            .map(|number| self.operation(CommandId(number)))
            .collect()
    }

    /// The scopes that the description itself says a login asks for.
    pub(crate) fn declared_scopes(&self) -> Result<Vec<String>> {
        self.store.get("declared scopes")
    }

    pub(crate) fn overlay_targets(&self) -> Result<Vec<String>> {
        self.store.get("overlay targets")
    }

    pub(crate) fn wrapper(&self) -> Result<Wrapper> {
        self.store.get("wrapper")
    }
}
