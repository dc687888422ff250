//! What the service keeps, and the rules of each kind of record.

mod assets;
mod consumables;
mod depreciation;
mod history;
mod lifecycle;
mod people;
mod reports;
mod stocktakes;
mod trees;

use std::sync::LazyLock;

use crate::api::operation::Operation;

pub static OPERATIONS: LazyLock<Vec<Operation>> = LazyLock::new(|| {
    let groups = [
        people::USERS.operations(),
        trees::DEPARTMENTS.operations(),
        trees::LOCATIONS.operations(),
        assets::CATEGORIES.operations(),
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
