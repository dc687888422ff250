//! What the service keeps, and the rules of each kind of record.

mod asset_fields;
mod assets;
mod categories;
mod consumables;
mod depreciation;
mod history;
mod lifecycle;
pub mod people;
mod reports;
mod sighting;
pub mod status;
mod stocktakes;
mod trees;

use std::sync::LazyLock;

use crate::operation::declaration::Operation;

pub static OPERATIONS: LazyLock<Vec<Operation>> = LazyLock::new(|| {
    let groups = [
        people::USERS.operations(),
        trees::DEPARTMENTS.operations(),
        trees::LOCATIONS.operations(),
        categories::CATEGORIES.operations(),
        assets::ASSETS.operations(),
        lifecycle::operations(),
        history::operations(),
        consumables::operations(),
        stocktakes::operations(),
        reports::operations(),
        depreciation::operations(),
    ];
    groups.into_iter().flatten().collect()
});
