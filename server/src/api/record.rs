//! The five operations that most kinds of record share.

use rusqlite::Connection;

use super::field::{Field, Presence};
use super::listing::Listing;
use super::operation::{Answer, Call, Method, Operation};
use super::target::{self, Target};
use crate::auth::scope::Area;
use crate::database::row::Row;
use crate::problem::{Outcome, Problem};

pub struct Record {
    pub target: &'static Target,
    pub area: Area,
    pub listing: Listing,
    /// Stores the input, over the row as it was if there is one, and gives the ID.
    pub save: fn(&Call, &Target, Option<&Row>) -> Outcome<i64>,
    /// Runs before a row is deleted, and may refuse.
    pub release: fn(&Call, &Row) -> Outcome<()>,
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
        let Target {
            path, plural, noun, ..
        } = self.target;
        Operation::list(*path, self.area, &self.listing)
            .verb("list")
            .summary(
                format!("List or search {plural}"),
                format!("查询{}列表", noun.1),
            )
    }

    pub fn create(&'static self) -> Operation {
        let handler = |call: &Call| self.show(call, (self.save)(call, self.target, None)?);
        let operation = Operation::new(
            Method::Post,
            self.target.path,
            self.area,
            self.listing.shape,
            handler,
        );
        self.summarize(
            operation.inputs(&self.listing.shape.writable()).creates(),
            "Add",
            "新增",
        )
    }

    pub fn get(&'static self) -> Operation {
        self.summarize(
            self.on_one(Method::Get, "", |call| self.show(call, call.id))
                .verb("get"),
            "Show",
            "查看",
        )
    }

    fn update(&'static self) -> Operation {
        let optional = |field: Field| {
            if field.presence == Presence::Required {
                field.defaulted()
            } else {
                field
            }
        };
        let handler = |call: &Call| {
            self.show(
                call,
                (self.save)(call, self.target, Some(&self.load(call)?))?,
            )
        };
        let operation = self.on_one(Method::Patch, "", handler).inputs(
            &self
                .listing
                .shape
                .writable()
                .into_iter()
                .map(optional)
                .collect::<Vec<_>>(),
        );
        self.summarize(operation.verb("update"), "Change", "修改")
    }

    /// It answers with the record as it was.
    pub fn delete(&'static self) -> Operation {
        let handler = |call: &Call| {
            let last = self.show(call, call.id)?;
            (self.release)(call, &self.load(call)?)?;
            refuse_if_used(call.db, self.target, call.id)?;
            call.db.execute(
                &format!("DELETE FROM {} WHERE id = ?", self.target.table),
                [call.id],
            )?;
            Ok(Answer {
                version: None,
                ..last
            })
        };
        self.summarize(
            self.on_one(Method::Delete, "", handler).verb("delete"),
            "Delete",
            "删除",
        )
    }

    /// An operation at one record's address, or below it, that answers with such a record.
    pub fn on_one(
        &self,
        method: Method,
        below: &str,
        handler: impl Fn(&Call) -> Outcome<Answer> + Send + Sync + 'static,
    ) -> Operation {
        let path = format!("{}/{{id}}/{below}", self.target.path);
        Operation::new(
            method,
            path.trim_end_matches('/'),
            self.area,
            self.listing.shape,
            handler,
        )
    }

    pub fn load(&self, call: &Call) -> Outcome<Row> {
        Ok(Row::load(call.db, self.target.table, call.id)?)
    }

    pub fn show(&self, call: &Call, id: i64) -> Outcome<Answer> {
        self.listing.shape.record(call, self.target.table, id)
    }

    fn summarize(&self, operation: Operation, en: &str, zh: &str) -> Operation {
        let noun = self.target.noun;
        let article = if noun.0.starts_with('a') { "an" } else { "a" };
        operation.summary(
            format!("{en} {article} {}", noun.0),
            format!("{zh}{}", noun.1),
        )
    }
}

pub fn store(db: &Connection, target: &Target, row: &Row, before: Option<&Row>) -> Outcome<i64> {
    Ok(match before {
        Some(before) => row
            .update(db, target.table, before)
            .map(|()| before.integer("id").unwrap_or_default())?,
        None => row.insert(db, target.table)?,
    })
}

pub fn save_as_given(call: &Call, target: &Target, before: Option<&Row>) -> Outcome<i64> {
    store(call.db, target, &call.input, before)
}

pub fn release_freely(_: &Call, _: &Row) -> Outcome<()> {
    Ok(())
}

/// The schema's foreign keys say what can use a record.
fn refuse_if_used(db: &Connection, target: &Target, id: i64) -> Outcome<()> {
    let mut keys = db.prepare_cached(
        r#"SELECT t.name, k."from" FROM sqlite_schema t, pragma_foreign_key_list(t.name) k
           WHERE t.type = 'table' AND k."table" = ? AND k.on_delete != 'CASCADE'"#,
    )?;
    let mut uses = Vec::new();
    for key in keys.query_map([target.table], |row| row.try_into())? {
        let (table, column): (String, String) = key?;
        let count: i64 = db.query_row(
            &format!("SELECT count(*) FROM {table} WHERE {column} = ?"),
            [id],
            |row| row.get(0),
        )?;
        let users = target::ALL
            .iter()
            .find(|other| other.table == table)
            .map_or(table.replace('_', " "), |other| other.plural.into());
        uses.extend((count > 0).then(|| format!("{users} ({count})")));
    }
    if uses.is_empty() {
        return Ok(());
    }
    Err(Problem::conflict(
        "in_use",
        format!(
            "This {} cannot be deleted: it is used by {}.",
            target.noun.0,
            uses.join(", ")
        ),
    ))
}
