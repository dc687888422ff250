//! The five operations that most kinds of record share.

use rusqlite::Connection;

use super::call::Call;
use super::declaration::{Method, Operation};
use super::field::Presence;
use super::listing::Listing;
use super::rows::Rows;
use super::target::{self, Target};
use crate::auth::scope::Area;
use crate::database::values::Values;
use crate::problem::{Problem, Result};

pub struct Record {
    pub target: &'static Target,
    pub area: Area,
    pub listing: Listing,
    /// Stores the input, over the stored row if there is one, and gives the ID.
    pub save: fn(&Call, &Target, Option<&Values>) -> Result<i64>,
    /// It is given the stored row, and may refuse the deletion.
    pub before_delete: fn(&Call, &Values) -> Result<()>,
}

impl Record {
    pub fn operations(&'static self) -> Vec<Operation> {
        vec![
            self.list(),
            self.create(),
            self.get(),
            self.update(),
            self.delete(),
        ]
    }

    pub fn list(&'static self) -> Operation {
        Operation::list(self.target.path, self.area, &self.listing)
            .verb("list")
            .summary(
                format!("List or search {}", self.target.plural),
                format!("查询{}列表", self.target.noun.zh),
            )
    }

    pub fn create(&'static self) -> Operation {
        let shape = self.listing.shape;
        let handler = |call: &Call| {
            let id = (self.save)(call, self.target, None)?;
            self.show(call, id)
        };
        let operation = Operation::new(Method::Post, self.target.path, self.area, shape, handler)
            .inputs(&shape.writable())
            .creates();
        self.summarize(operation, "Add", "新增")
    }

    pub fn get(&'static self) -> Operation {
        let operation = self.on_one(Method::Get, "", |call| self.show(call, call.id()?));
        self.summarize(operation.verb("get"), "Show", "查看")
    }

    fn update(&'static self) -> Operation {
        let mut inputs = self.listing.shape.writable();
        for field in &mut inputs {
            if field.presence == Presence::Required {
                *field = field.defaulted();
            }
        }
        let handler = |call: &Call| {
            let id = (self.save)(call, self.target, Some(&self.load(call)?))?;
            self.show(call, id)
        };
        let operation = self.on_one(Method::Patch, "", handler).inputs(&inputs);
        self.summarize(operation.verb("update"), "Change", "修改")
    }

    /// It answers with the record as it was.
    pub fn delete(&'static self) -> Operation {
        let handler = |call: &Call| {
            let id = call.id()?;
            let deleted = self.show(call, id)?;
            (self.before_delete)(call, &self.load(call)?)?;
            refuse_if_used(call.db, self.target, id)?;
            let sql = format!("DELETE FROM {} WHERE id = ?", self.target.table);
            call.db.execute(&sql, [id])?;
            Ok(deleted)
        };
        let operation = self.on_one(Method::Delete, "", handler);
        self.summarize(operation.verb("delete"), "Delete", "删除")
    }

    /// An operation at one record's address, or below it, that answers with such a record.
    pub fn on_one(
        &self,
        method: Method,
        below: &str,
        handler: impl Fn(&Call) -> Result<Rows> + Send + Sync + 'static,
    ) -> Operation {
        let path = format!("{}/{{id}}/{below}", self.target.path);
        let path = path.trim_end_matches('/');
        Operation::new(method, path, self.area, self.listing.shape, handler)
    }

    /// The stored row of the record in the path.
    pub fn load(&self, call: &Call) -> Result<Values> {
        Ok(Values::load(call.db, self.target.table, call.id()?)?)
    }

    pub fn show(&self, call: &Call, id: i64) -> Result<Rows> {
        self.listing.shape.record(call, self.target.table, id)
    }

    fn summarize(&self, operation: Operation, en: &str, zh: &str) -> Operation {
        let noun = self.target.noun;
        let article = if noun.en.starts_with('a') { "an" } else { "a" };
        operation.summary(
            format!("{en} {article} {}", noun.en),
            format!("{zh}{}", noun.zh),
        )
    }
}

/// Updates the row that was `before`, or else inserts one, and gives its ID.
pub fn store(
    db: &Connection,
    target: &Target,
    row: &Values,
    before: Option<&Values>,
) -> Result<i64> {
    match before {
        Some(before) => {
            row.update(db, target.table, before)?;
            Ok(before.get("id")?)
        }
        None => Ok(row.insert(db, target.table)?),
    }
}

pub fn save_as_given(call: &Call, target: &Target, before: Option<&Values>) -> Result<i64> {
    store(call.db, target, call.input, before)
}

pub fn always_deletable(_: &Call, _: &Values) -> Result<()> {
    Ok(())
}

/// The schema's foreign keys say what can use a record.
fn refuse_if_used(db: &Connection, target: &Target, id: i64) -> Result<()> {
    let mut keys = db.prepare_cached(
        r#"SELECT t.name, k."from" FROM sqlite_schema t, pragma_foreign_key_list(t.name) k
           WHERE t.type = 'table' AND k."table" = ? AND k.on_delete != 'CASCADE'"#,
    )?;
    let mut uses = Vec::new();
    for key in keys.query_map([target.table], |row| row.try_into())? {
        let (table, column): (String, String) = key?;
        let sql = format!("SELECT count(*) FROM {table} WHERE {column} = ?");
        let count: i64 = db.query_row(&sql, [id], |row| row.get(0))?;
        if count > 0 {
            let plural = match target::ALL.iter().find(|other| other.table == table) {
                Some(other) => other.plural.to_owned(),
                None => table.replace('_', " "),
            };
            uses.push(format!("{plural} ({count})"));
        }
    }
    if uses.is_empty() {
        return Ok(());
    }
    Err(Problem::conflict(
        "in_use",
        format!(
            "This {} cannot be deleted: it is used by {}.",
            target.noun.en,
            uses.join(", ")
        ),
    ))
}
