//! Values by name: a checked request, a stored row, or a change to one.

use std::collections::BTreeMap;

use rusqlite::types::Value;
use rusqlite::{CachedStatement, Connection, Result, params_from_iter};

/// Names come from the code or the schema, never from a caller, so they are safe in SQL.
#[derive(Clone, Debug, Default)]
pub struct Row(BTreeMap<String, Value>);

impl Row {
    pub fn load(db: &Connection, table: &str, id: i64) -> Result<Self> {
        db.prepare_cached(&format!("SELECT * FROM {table} WHERE id = ?"))?
            .query_row([id], |row| {
                let names = row.as_ref().column_names().enumerate();
                names
                    .map(|(index, name)| Ok((name.to_owned(), row.get(index)?)))
                    .collect::<Result<_>>()
                    .map(Self)
            })
    }

    /// Whether the name is there at all, even as null.
    pub fn mentions(&self, name: &str) -> bool {
        self.0.contains_key(name)
    }

    pub fn get(&self, name: &str) -> &Value {
        self.0.get(name).unwrap_or(&Value::Null)
    }

    pub fn has(&self, name: &str) -> bool {
        *self.get(name) != Value::Null
    }

    pub fn integer(&self, name: &str) -> Option<i64> {
        if let Value::Integer(number) = self.get(name) {
            Some(*number)
        } else {
            None
        }
    }

    pub fn text(&self, name: &str) -> Option<&str> {
        if let Value::Text(text) = self.get(name) {
            Some(text)
        } else {
            None
        }
    }

    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.0.keys().map(String::as_str)
    }

    pub fn set(&mut self, name: &str, value: impl Into<Value>) {
        self.0.insert(name.to_owned(), value.into());
    }

    pub fn set_text(&mut self, name: &str, text: &str) {
        self.set(name, text.to_owned());
    }

    pub fn clear(&mut self, name: &str) {
        self.set(name, Value::Null);
    }

    /// Those of `names` that this row mentions.
    pub fn only(&self, names: &[&str]) -> Self {
        Self(
            self.0
                .iter()
                .filter(|(name, _)| names.contains(&name.as_str()))
                .map(|(name, value)| (name.clone(), value.clone()))
                .collect(),
        )
    }

    pub fn without(mut self, name: &str) -> Self {
        self.0.remove(name);
        self
    }

    /// This row with `changes` applied.
    pub fn with(&self, changes: &Self) -> Self {
        Self(
            self.0
                .clone()
                .into_iter()
                .chain(changes.0.clone())
                .collect(),
        )
    }

    /// The values that differ from `before`.
    pub fn changed_from(&self, before: &Self) -> Self {
        let mut changes = self.clone();
        changes.0.retain(|name, value| before.get(name) != value);
        changes
    }

    /// Text that is equal for equal rows.
    pub fn fingerprint(&self) -> String {
        let spell = |value: &Value| match value {
            Value::Integer(number) => serde_json::json!(number),
            Value::Text(text) => serde_json::json!(text),
            _ => serde_json::Value::Null,
        };
        self.0
            .iter()
            .map(|(name, value)| format!("{name}={};", spell(value)))
            .collect()
    }

    pub fn insert(&self, db: &Connection, table: &str) -> Result<i64> {
        let (names, marks) = (
            self.names().collect::<Vec<_>>().join(", "),
            vec!["?"; self.0.len()].join(", "),
        );
        db.prepare_cached(&format!("INSERT INTO {table} ({names}) VALUES ({marks})"))?
            .insert(params_from_iter(self.0.values()))
    }

    /// Stores what differs from `before`. The version rises only if something does.
    pub fn update(&self, db: &Connection, table: &str, before: &Self) -> Result<()> {
        let changes = self.changed_from(before);
        if !changes.0.is_empty() {
            let assignments: String = changes
                .names()
                .map(|name| format!("{name} = ?, "))
                .collect();
            let sql = format!("UPDATE {table} SET {assignments}version = version + 1 WHERE id = ?");
            db.prepare_cached(&sql)?.execute(params_from_iter(
                changes.0.values().chain([before.get("id")]),
            ))?;
        }
        Ok(())
    }

    /// Prepares `sql` with each `:name` bound to this row's value, or to null.
    pub fn bind<'a>(&self, db: &'a Connection, sql: &str) -> Result<CachedStatement<'a>> {
        let mut statement = db.prepare_cached(sql)?;
        for index in 1..=statement.parameter_count() {
            let value = self.get(
                statement
                    .parameter_name(index)
                    .map_or("", |name| &name[1..]),
            );
            statement.raw_bind_parameter(index, value)?;
        }
        Ok(statement)
    }

    pub fn execute(&self, db: &Connection, sql: &str) -> Result<usize> {
        self.bind(db, sql)?.raw_execute()
    }

    /// The first column of every row that `sql` gives.
    pub fn column<T: rusqlite::types::FromSql>(
        &self,
        db: &Connection,
        sql: &str,
    ) -> Result<Vec<T>> {
        self.bind(db, sql)?
            .raw_query()
            .mapped(|row| row.get(0))
            .collect()
    }
}
