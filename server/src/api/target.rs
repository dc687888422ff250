//! The kinds of record that an ID can stand for, and how people name them.

use rusqlite::{Connection, Result};

use crate::Words;

pub struct Target {
    pub table: &'static str,
    /// The collection's address. Its segments are also the command's nouns.
    pub path: &'static str,
    pub noun: Words,
    pub plural: &'static str,
    /// The column shown beside an ID.
    pub label: &'static str,
    /// Columns that can be typed in place of an ID, each with its prefix. The list has an exact filter for each.
    pub keys: &'static [(&'static str, &'static str)],
    /// Columns that tell namesakes apart.
    pub show: &'static [&'static str],
}

impl Target {
    pub fn exists(&self, db: &Connection, id: i64) -> Result<bool> {
        db.prepare_cached(&format!("SELECT 1 FROM {} WHERE id = ?", self.table))?
            .exists([id])
    }

    pub fn missing(&self, id: i64) -> String {
        format!("no {} has the ID {id}", self.noun.0)
    }
}

pub const USER: Target = Target {
    table: "users",
    path: "/org/users",
    noun: Words("person", "员工"),
    plural: "people",
    label: "name",
    keys: &[("name", "name"), ("no", "employee_no"), ("email", "email")],
    show: &["name", "employee_no", "department_name"],
};

pub const DEPARTMENT: Target = Target {
    table: "departments",
    path: "/org/departments",
    noun: Words("department", "部门"),
    plural: "departments",
    label: "path",
    keys: &[("path", "path"), ("name", "name")],
    show: &["path"],
};

pub const LOCATION: Target = Target {
    table: "locations",
    path: "/org/locations",
    noun: Words("location", "存放地点"),
    plural: "locations",
    ..DEPARTMENT
};

pub const CATEGORY: Target = Target {
    table: "categories",
    path: "/categories",
    noun: Words("category", "资产分类"),
    plural: "categories",
    label: "name",
    keys: &[("name", "name")],
    show: &["name"],
};

pub const ASSET: Target = Target {
    table: "assets",
    path: "/assets",
    noun: Words("asset", "资产"),
    plural: "assets",
    label: "name",
    keys: &[("tag", "tag"), ("serial", "serial"), ("name", "name")],
    show: &["name", "tag", "status", "holder_name"],
};

pub const CONSUMABLE: Target = Target {
    table: "consumables",
    path: "/consumables",
    noun: Words("consumable", "耗材"),
    plural: "consumables",
    label: "name",
    keys: &[("name", "name"), ("sku", "sku")],
    show: &["name", "sku"],
};

pub const STOCKTAKE: Target = Target {
    table: "stocktakes",
    path: "/stocktakes",
    noun: Words("stocktake", "盘点"),
    plural: "stocktakes",
    label: "name",
    keys: &[("name", "name")],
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
