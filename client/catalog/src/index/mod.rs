//! The compiled description: what is stored under which key, and how it is read back.

pub(crate) mod identity;
mod route;
pub(crate) mod store;
mod tree;

use std::path::Path;

use yuan_shared::Result;
use yuan_shared::operation::Operation;
use yuan_shared::service::Conventions;

use crate::compile::Draft;
use crate::compile::wrapper::Wrapper;
use crate::document::{Document, items};
use crate::model::{About, CommandId, Listing, Manual, Recipe};
use identity::Identity;
use store::{Store, Writer};
pub use tree::Resolution;

/// A compiled description. Only what is asked for is read, so its size does not matter.
pub struct Index {
    pub(crate) store: Store,
}

pub(crate) struct Contents<'a> {
    pub document: &'a Document,
    pub conventions: Conventions,
    pub about: About,
    pub recipes: Vec<Recipe>,
    /// In the order of their ids, with the hidden ones last.
    pub drafts: Vec<Draft<'a>>,
}

pub(crate) fn write(contents: &Contents) -> Result<Vec<u8>> {
    let Contents {
        document,
        conventions,
        about,
        recipes,
        drafts,
    } = contents;
    let commands = &drafts[..about.commands];
    let mut writer = Writer::new();
    writer.put("conventions", conventions)?;
    writer.put("about", about)?;
    writer.put("recipes", recipes)?;
    writer.put(
        "declared scopes",
        &items(&document.root["x-yuan-login"]["scopes"]),
    )?;
    writer.put("overlay targets", &document.overlays.queries)?;
    writer.put(
        "wrapper",
        &Wrapper::usual(drafts.iter().filter_map(|draft| draft.wrapper.as_ref())),
    )?;
    writer.put(
        "identities",
        &drafts
            .iter()
            .map(|draft| draft.site.identity())
            .collect::<Vec<_>>(),
    )?;
    writer.put(
        "listings",
        &commands
            .iter()
            .map(|draft| &draft.manual.listing)
            .collect::<Vec<_>>(),
    )?;
    for (number, draft) in drafts.iter().enumerate() {
        writer.put(&format!("operation {number}"), &draft.operation)?;
        writer.put(&format!("manual {number}"), &draft.manual)?;
    }
    tree::write(&mut writer, document, commands)?;
    route::write(&mut writer, drafts)?;
    crate::search::write(&mut writer, document, commands, recipes)?;
    Ok(writer.finish())
}

impl Index {
    /// Fails with `StateDamaged` if the file is missing, damaged or of an older format, and `StateTooNew` if newer.
    pub fn open(path: &Path) -> Result<Self> {
        Store::open(path).map(|store| Self { store })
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
        self.store.get(&format!("operation {}", id.0))
    }

    pub fn manual(&self, id: CommandId) -> Result<Manual> {
        self.store.get(&format!("manual {}", id.0))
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
