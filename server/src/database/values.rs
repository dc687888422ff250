//! Values by name: a checked input, a stored row, a change to one, or a statement's parameters.

use std::collections::BTreeMap;

use rusqlite::types::{FromSql, Value, ValueRef};
use rusqlite::{CachedStatement, Connection, Error, Result, params_from_iter};

/// A name is *declared*, and may then be *given* a value, null included. One that is declared and not given reads as
/// null and is never stored. Reading or binding a name that is not declared is an error.
///
/// Names come from the code or the schema, never from a caller, so they are safe in SQL.
#[derive(Clone, Debug, Default)]
pub struct Values {
    by_name: BTreeMap<String, Option<Value>>,
}

impl Values {
    pub fn load(db: &Connection, table: &str, id: i64) -> Result<Self> {
        let mut statement = db.prepare_cached(&format!("SELECT * FROM {table} WHERE id = ?"))?;
        statement.query_row([id], |row| {
            let mut values = Self::default();
            for (index, name) in row.as_ref().column_names().enumerate() {
                values.set(name, row.get::<_, Value>(index)?);
            }
            Ok(values)
        })
    }

    pub fn declare(&mut self, name: &str) {
        self.by_name.entry(name.to_owned()).or_default();
    }

    pub fn declares(&self, name: &str) -> bool {
        self.by_name.contains_key(name)
    }

    pub fn set(&mut self, name: &str, value: impl Into<Value>) {
        self.by_name.insert(name.to_owned(), Some(value.into()));
    }

    pub fn set_text(&mut self, name: &str, text: &str) {
        self.set(name, text.to_owned());
    }

    pub fn set_null(&mut self, name: &str) {
        self.set(name, Value::Null);
    }

    pub fn value(&self, name: &str) -> Result<&Value> {
        match self.by_name.get(name) {
            Some(Some(value)) => Ok(value),
            Some(None) => Ok(&Value::Null),
            None => Err(Error::InvalidColumnName(name.to_owned())),
        }
    }

    /// Whether the value is other than null.
    pub fn has(&self, name: &str) -> Result<bool> {
        Ok(*self.value(name)? != Value::Null)
    }

    /// The value as a `T`, which must be an `Option` if it can be null.
    pub fn get<T: FromSql>(&self, name: &str) -> Result<T> {
        Ok(T::column_result(self.value(name)?.into())?)
    }

    pub fn integer(&self, name: &str) -> Result<Option<i64>> {
        self.get(name)
    }

    /// Text that cannot be null.
    pub fn required_text(&self, name: &str) -> Result<&str> {
        Ok(ValueRef::from(self.value(name)?).as_str()?)
    }

    pub fn text(&self, name: &str) -> Result<Option<&str>> {
        Ok(ValueRef::from(self.value(name)?).as_str_or_null()?)
    }

    fn given(&self) -> impl Iterator<Item = (&str, &Value)> {
        self.by_name
            .iter()
            .filter_map(|(name, value)| Some((name.as_str(), value.as_ref()?)))
    }

    /// In alphabetical order.
    pub fn given_names(&self) -> Vec<&str> {
        self.given().map(|(name, _)| name).collect()
    }

    pub fn without(mut self, name: &str) -> Self {
        self.by_name.remove(name);
        self
    }

    /// These values, with those that `changes` gives in their place.
    pub fn with(&self, changes: &Self) -> Self {
        let mut merged = self.clone();
        for (name, value) in &changes.by_name {
            match value {
                Some(value) => merged.set(name, value.clone()),
                None => merged.declare(name),
            }
        }
        merged
    }

    /// The given values that differ from `before`.
    pub fn changed_from(&self, before: &Self) -> Result<Self> {
        let mut changes = Self::default();
        for (name, value) in self.given() {
            if before.value(name)? != value {
                changes.set(name, value.clone());
            }
        }
        Ok(changes)
    }

    /// Text that is equal when the given values are. Idempotency keys store its hash, so its form must not change.
    pub fn fingerprint(&self) -> String {
        let as_json = |value: &Value| match value {
            Value::Integer(number) => serde_json::json!(number),
            Value::Text(text) => serde_json::json!(text),
            _ => serde_json::Value::Null,
        };
        self.given()
            .map(|(name, value)| format!("{name}={};", as_json(value)))
            .collect()
    }

    /// Gives the new row's ID.
    pub fn insert(&self, db: &Connection, table: &str) -> Result<i64> {
        let (names, values): (Vec<_>, Vec<_>) = self.given().unzip();
        let placeholders = vec!["?"; names.len()].join(", ");
        let names = names.join(", ");
        let sql = format!("INSERT INTO {table} ({names}) VALUES ({placeholders})");
        db.prepare_cached(&sql)?.insert(params_from_iter(values))
    }

    /// Stores what differs from `before`. The version rises only if something does.
    pub fn update(&self, db: &Connection, table: &str, before: &Self) -> Result<()> {
        let changes = self.changed_from(before)?;
        let (names, mut values): (Vec<_>, Vec<_>) = changes.given().unzip();
        if names.is_empty() {
            return Ok(());
        }
        values.push(before.value("id")?);
        let assignments: String = names.iter().map(|name| format!("{name} = ?, ")).collect();
        let sql = format!("UPDATE {table} SET {assignments}version = version + 1 WHERE id = ?");
        db.prepare_cached(&sql)?.execute(params_from_iter(values))?;
        Ok(())
    }

    /// Prepares `sql` with each `:name` bound to its value.
    pub fn bind<'a>(&self, db: &'a Connection, sql: &str) -> Result<CachedStatement<'a>> {
        let mut statement = db.prepare_cached(sql)?;
        for index in 1..=statement.parameter_count() {
            let parameter = statement.parameter_name(index).unwrap_or("?");
            let value = match parameter.strip_prefix(':') {
                Some(name) if self.declares(name) => self.value(name)?,
                _ => return Err(Error::InvalidParameterName(parameter.to_owned())),
            };
            statement.raw_bind_parameter(index, value)?;
        }
        Ok(statement)
    }

    /// Gives how many rows were changed.
    pub fn execute(&self, db: &Connection, sql: &str) -> Result<usize> {
        self.bind(db, sql)?.raw_execute()
    }

    /// The first column of every row that `sql` gives.
    pub fn column<T: FromSql>(&self, db: &Connection, sql: &str) -> Result<Vec<T>> {
        self.bind(db, sql)?
            .raw_query()
            .mapped(|row| row.get(0))
            .collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn input() -> Values {
        let mut values = Values::default();
        values.declare("note");
        values.set("price", 1250);
        values.set_null("serial");
        values.set_text("name", "a \"b\"");
        values
    }

    #[test]
    fn a_parameter_that_nothing_binds_is_an_error() -> Result<()> {
        let db = Connection::open_in_memory()?;
        let select = |sql| input().column::<Option<i64>>(&db, sql);
        assert_eq!(select("VALUES (:price), (:note)")?, [Some(1250), None]);
        for (sql, parameter) in [("SELECT :prise", ":prise"), ("SELECT ?", "?")] {
            let unbound = Error::InvalidParameterName(parameter.into());
            assert_eq!(select(sql), Err(unbound));
        }
        Ok(())
    }

    #[test]
    fn only_a_declared_name_can_be_read_and_only_as_its_type() {
        let input = input();
        assert_eq!(input.text("note"), Ok(None));
        assert_eq!(
            input.has("notes"),
            Err(Error::InvalidColumnName("notes".into()))
        );
        assert!(input.text("price").is_err() && input.integer("name").is_err());
    }

    #[test]
    fn the_fingerprint_is_the_first_releases() {
        assert_eq!(
            input().fingerprint(),
            r#"name="a \"b\"";price=1250;serial=null;"#
        );
    }
}
