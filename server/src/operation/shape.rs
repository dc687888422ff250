//! The fields of a reply, and the queries that fill them. In SQL the row is always called `t`.

use rusqlite::Connection;

use super::call::Call;
use super::field::{DEFAULT_PAGE_SIZE, FIRST_PAGE, Field, Kind, PAGE, PAGE_SIZE, SNAPSHOT, TEXT};
use super::rows::{Column, Paging, Rows};
use crate::database::values::Values;
use crate::problem::{Problem, Result};

pub struct Shape {
    /// Its name among the document's schemas.
    pub name: &'static str,
    pub fields: &'static [Field],
    /// The columns that a table shows.
    pub brief: &'static [&'static str],
}

/// The page of a list that the caller asked for.
#[derive(Clone, Copy)]
pub struct PageRequest {
    number: i64,
    size: i64,
}

impl PageRequest {
    pub fn of(input: &Values) -> Result<Self> {
        Ok(Self {
            number: input.integer(PAGE.name)?.unwrap_or(FIRST_PAGE),
            size: input.integer(PAGE_SIZE.name)?.unwrap_or(DEFAULT_PAGE_SIZE),
        })
    }

    /// How many rows come before it.
    pub fn start(self) -> i64 {
        (self.number - FIRST_PAGE) * self.size
    }

    pub fn end(self) -> i64 {
        self.start() + self.size
    }

    pub fn out_of(self, total: i64) -> Paging {
        Paging {
            page: self.number,
            page_size: self.size,
            total,
        }
    }
}

/// What is the same for all pages of a list.
pub fn without_paging(values: Values) -> Values {
    values
        .without(PAGE.name)
        .without(PAGE_SIZE.name)
        .without(SNAPSHOT.name)
}

impl Shape {
    /// Each field, and after an ID the name of the record that it stands for.
    pub fn columns(&self) -> Vec<Column> {
        let mut columns = Vec::new();
        for field in self.fields {
            let sql = match field.sql {
                Some(sql) => sql.to_owned(),
                None => format!("t.{}", field.name),
            };
            columns.push(Column {
                name: field.name.into(),
                kind: field.kind,
                field,
                sql: sql.clone(),
            });
            if let Kind::Id(target) = field.kind {
                let (label, table) = (target.label, target.table);
                columns.push(Column {
                    name: format!("{}_name", field.name).into(),
                    kind: TEXT,
                    field,
                    sql: format!(
                        "(SELECT named.{label} FROM {table} named WHERE named.id = {sql})"
                    ),
                });
            }
        }
        columns
    }

    pub fn has_field(&self, name: &str) -> bool {
        self.fields.iter().any(|field| field.name == name)
    }

    pub fn writable(&self) -> Vec<Field> {
        self.fields
            .iter()
            .filter(|field| !field.read_only)
            .copied()
            .collect()
    }

    /// The rows of `SELECT … FROM source`.
    pub fn select(&self, db: &Connection, source: &str, parameters: &Values) -> Result<Rows> {
        let columns = self.columns();
        let selection: Vec<_> = columns.iter().map(|column| column.sql.as_str()).collect();
        let sql = format!("SELECT {} FROM {source}", selection.join(", "));
        let mut statement = parameters.bind(db, &sql)?;
        Rows::read(columns, statement.raw_query())
    }

    /// The one row of `source`.
    pub fn select_one(&self, db: &Connection, source: &str, parameters: &Values) -> Result<Rows> {
        let rows = self.select(db, source, parameters)?;
        if rows.iter().len() != 1 {
            return Err(Problem::not_found("There is no such record."));
        }
        Ok(rows)
    }

    pub fn record(&self, call: &Call, table: &str, id: i64) -> Result<Rows> {
        let mut parameters = call.parameters()?;
        parameters.set("id", id);
        self.select_one(call.db, &format!("{table} t WHERE t.id = :id"), &parameters)
    }

    /// A page of a query whose rows are few, such as groups.
    pub fn page_of_query(&self, call: &Call, query: &str, order: &str) -> Result<Rows> {
        let page = PageRequest::of(call.input)?;
        let mut parameters = call.parameters()?;
        let count: Vec<i64> =
            parameters.column(call.db, &format!("SELECT count(*) FROM ({query})"))?;
        parameters.set("limit", page.size);
        parameters.set("offset", page.start());
        let source = format!("({query}) t ORDER BY {order} LIMIT :limit OFFSET :offset");
        let mut rows = self.select(call.db, &source, &parameters)?;
        rows.paging = Some(page.out_of(count.iter().sum()));
        Ok(rows)
    }
}
