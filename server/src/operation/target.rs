//! The kinds of record that an ID can stand for, and how people name them.

use rusqlite::{Connection, Result};

use crate::words::Words;

pub struct Target {
    pub table: &'static str,
    /// The collection's address. Its segments are also the command's nouns.
    pub path: &'static str,
    pub noun: Words,
    pub plural: &'static str,
    /// The column shown beside an ID.
    pub label: &'static str,
    pub keys: &'static [LookupKey],
    /// Columns that tell namesakes apart.
    pub show: &'static [&'static str],
}

/// A column whose value can be typed in place of an ID, as `prefix:value`. The list has an exact filter of its name.
pub struct LookupKey {
    pub prefix: &'static str,
    pub column: &'static str,
}

const fn key(prefix: &'static str, column: &'static str) -> LookupKey {
    LookupKey { prefix, column }
}

impl Target {
    pub fn exists(&self, db: &Connection, id: i64) -> Result<bool> {
        db.prepare_cached(&format!("SELECT 1 FROM {} WHERE id = ?", self.table))?
            .exists([id])
    }

    pub fn missing(&self, id: i64) -> String {
        format!("no {} has the ID {id}", self.noun.en)
    }
}

pub const USER: Target = Target {
    table: "users",
    path: "/org/users",
    noun: Words::new("person", "员工"),
    plural: "people",
    label: "name",
    keys: &[
        key("name", "name"),
        key("no", "employee_no"),
        key("email", "email"),
    ],
    show: &["name", "employee_no", "department_name"],
};

pub const DEPARTMENT: Target = Target {
    table: "departments",
    path: "/org/departments",
    noun: Words::new("department", "部门"),
    plural: "departments",
    label: "path",
    keys: &[key("path", "path"), key("name", "name")],
    show: &["path"],
};

pub const LOCATION: Target = Target {
    table: "locations",
    path: "/org/locations",
    noun: Words::new("location", "存放地点"),
    plural: "locations",
    ..DEPARTMENT
};

pub const CATEGORY: Target = Target {
    table: "categories",
    path: "/categories",
    noun: Words::new("category", "资产分类"),
    plural: "categories",
    label: "name",
    keys: &[key("name", "name")],
    show: &["name"],
};

pub const ASSET: Target = Target {
    table: "assets",
    path: "/assets",
    noun: Words::new("asset", "资产"),
    plural: "assets",
    label: "name",
    keys: &[
        key("tag", "tag"),
        key("serial", "serial"),
        key("name", "name"),
    ],
    show: &["name", "tag", "status", "holder_name"],
};

pub const CONSUMABLE: Target = Target {
    table: "consumables",
    path: "/consumables",
    noun: Words::new("consumable", "耗材"),
    plural: "consumables",
    label: "name",
    keys: &[key("name", "name"), key("sku", "sku")],
    show: &["name", "sku"],
};

pub const STOCKTAKE: Target = Target {
    table: "stocktakes",
    path: "/stocktakes",
    noun: Words::new("stocktake", "盘点"),
    plural: "stocktakes",
    label: "name",
    keys: &[key("name", "name")],
    show: &["name", "status", "open_date"],
};

pub const ALL: [&Target; 7] = [
    &USER,
    &DEPARTMENT,
    &LOCATION,
    &CATEGORY,
    &ASSET,
    &CONSUMABLE,
    &STOCKTAKE,
];
