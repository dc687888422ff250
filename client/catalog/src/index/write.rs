//! Everything that an index holds, under its keys.

use yuan_shared::Result;
use yuan_shared::operation::Operation;
use yuan_shared::service::Conventions;

use super::store::Writer;
use super::{manual_key, operation_key, route, tree};
use crate::document::{Document, items};
use crate::endpoint::Endpoint;
use crate::model::{About, CommandId, Manual, Recipe};
use crate::search;
use crate::wrapper::Wrapper;

pub struct Contents<'a> {
    pub document: &'a Document,
    pub conventions: Conventions,
    pub about: About,
    pub recipes: Vec<Recipe>,
    /// In the order of their ids, with the hidden ones last.
    pub endpoints: Vec<Endpoint<'a>>,
}

pub fn write(contents: &Contents) -> Result<Vec<u8>> {
    let Contents {
        document,
        conventions,
        about,
        recipes,
        endpoints,
    } = contents;
    let commands = &endpoints[..about.commands];
    let mut writer = Writer::new();
    writer.put("conventions", conventions)?;
    writer.put("about", about)?;
    writer.put("recipes", recipes)?;
    writer.put(
        "declared scopes",
        &items(&document.root["x-yuan-login"]["scopes"]),
    )?;
    writer.put("overlay targets", &document.overlays.queries)?;
    let wrappers = endpoints
        .iter()
        .filter_map(|endpoint| endpoint.wrapper.as_ref());
    writer.put("wrapper", &Wrapper::usual(wrappers))?;
    let identities: Vec<_> = endpoints
        .iter()
        .map(|endpoint| endpoint.site.identity())
        .collect();
    writer.put("identities", &identities)?;
    let operations: Vec<_> = endpoints
        .iter()
        .map(|endpoint| (&endpoint.operation, &endpoint.manual))
        .collect();
    write_operations(&mut writer, &operations, about.commands)?;
    tree::write(&mut writer, document, commands)?;
    search::write(&mut writer, document, commands, recipes)?;
    Ok(writer.finish())
}

/// Every record that holds a risk. `operations` are in the order of their ids, and the first `commands` are not hidden.
pub(super) fn write_operations(
    writer: &mut Writer,
    operations: &[(&Operation, &Manual)],
    commands: usize,
) -> Result<()> {
    for (number, (operation, manual)) in operations.iter().enumerate() {
        writer.put(&operation_key(CommandId(number)), operation)?;
        writer.put(&manual_key(CommandId(number)), manual)?;
    }
    let listings: Vec<_> = operations
        .iter()
        .take(commands)
        .map(|(_, manual)| &manual.listing)
        .collect();
    writer.put("listings", &listings)?;
    route::write(writer, operations.iter().map(|(operation, _)| *operation))
}
