//! Rows of the database as JSON: one record, or a page of a list. In SQL the row is always called `t`.

use std::borrow::Cow;
use std::io::Write;

use rusqlite::types::ValueRef;

use super::field::{DEFAULT_PAGE_SIZE, Field, Kind, TEXT};
use super::operation::{Answer, Call};
use crate::database::row::Row;
use crate::database::spell_instant;
use crate::problem::{Outcome, Problem};

/// The fields of a reply.
pub struct Shape {
    /// Its name among the document's schemas.
    pub name: &'static str,
    pub fields: &'static [Field],
    /// The columns that a table shows.
    pub brief: &'static [&'static str],
}

/// A field of a shape, or the name that accompanies an ID.
pub struct Column {
    pub name: Cow<'static, str>,
    pub kind: Kind,
    pub field: &'static Field,
    sql: String,
}

impl Column {
    pub fn is_companion(&self) -> bool {
        self.name != self.field.name
    }
}

impl Shape {
    pub fn columns(&self) -> impl Iterator<Item = Column> {
        self.fields.iter().flat_map(|field| {
            let sql = field
                .sql
                .map_or_else(|| format!("t.{}", field.name), str::to_owned);
            let companion = match field.kind {
                Kind::Id(target) => Some(format!(
                    "(SELECT named.{} FROM {} named WHERE named.id = {sql})",
                    target.label, target.table
                )),
                _ => None,
            };
            let companion = companion.map(|sql| Column {
                name: format!("{}_name", field.name).into(),
                kind: TEXT,
                field,
                sql,
            });
            std::iter::once(Column {
                name: field.name.into(),
                kind: field.kind,
                field,
                sql,
            })
            .chain(companion)
        })
    }

    pub fn writable(&self) -> Vec<Field> {
        self.fields
            .iter()
            .filter(|field| !field.read_only)
            .copied()
            .collect()
    }

    /// Appends the rows of `SELECT … FROM source` as JSON objects with commas between them.
    fn write_rows(
        &self,
        call: &Call,
        source: &str,
        parameters: &Row,
        json: &mut Vec<u8>,
    ) -> Outcome<usize> {
        let columns: Vec<_> = self.columns().collect();
        let selection = columns
            .iter()
            .map(|column| column.sql.as_str())
            .collect::<Vec<_>>()
            .join(", ");
        let mut statement =
            parameters.bind(call.db, &format!("SELECT {selection} FROM {source}"))?;
        let mut rows = statement.raw_query();
        let mut count = 0;
        while let Some(row) = rows.next()? {
            json.extend_from_slice(if count == 0 { b"{" } else { b",{" });
            for (index, column) in columns.iter().enumerate() {
                json.extend_from_slice(if index == 0 { b"\"" } else { b",\"" });
                json.extend_from_slice(column.name.as_bytes());
                json.extend_from_slice(b"\":");
                write_value(json, column.kind, row.get_ref(index)?).map_err(Problem::internal)?;
            }
            json.push(b'}');
            count += 1;
        }
        Ok(count)
    }

    /// The one row of `source`.
    pub fn only(&self, call: &Call, source: &str, parameters: &Row) -> Outcome<Answer> {
        let mut json = Vec::new();
        match self.write_rows(call, source, parameters, &mut json)? {
            1 => Ok(Answer {
                json,
                version: None,
            }),
            _ => Err(Problem::not_found("There is no such record.")),
        }
    }

    pub fn record(&self, call: &Call, table: &str, id: i64) -> Outcome<Answer> {
        let mut parameters = call.parameters();
        parameters.set("id", id);
        let answer = self.only(call, &format!("{table} t WHERE t.id = :id"), &parameters)?;
        Ok(Answer {
            version: Row::load(call.db, table, id)?.integer("version"),
            ..answer
        })
    }

    /// A page of a query whose rows are few, such as groups.
    pub fn page_of_query(&self, call: &Call, query: &str, order: &str) -> Outcome<Answer> {
        let (page, mut parameters) = (Page::of(call), call.parameters());
        let total: Vec<i64> =
            parameters.column(call.db, &format!("SELECT count(*) FROM ({query})"))?;
        parameters.set("limit", page.size);
        parameters.set("offset", page.offset());
        self.page(
            call,
            page,
            total.iter().sum(),
            &format!("({query}) t ORDER BY {order} LIMIT :limit OFFSET :offset"),
            &parameters,
        )
    }

    fn page(
        &self,
        call: &Call,
        Page { number, size }: Page,
        total: i64,
        source: &str,
        parameters: &Row,
    ) -> Outcome<Answer> {
        let mut json = br#"{"items":["#.to_vec();
        self.write_rows(call, source, parameters, &mut json)?;
        json.extend(format!(r#"],"total":{total},"page":{number},"page_size":{size}}}"#).bytes());
        Ok(Answer {
            json,
            version: None,
        })
    }
}

fn write_value(json: &mut Vec<u8>, kind: Kind, value: ValueRef) -> std::io::Result<()> {
    match (kind, value) {
        (Kind::Decimal(_), ValueRef::Integer(hundredths)) => {
            write!(json, "\"{}.{:02}\"", hundredths / 100, hundredths % 100)
        }
        (Kind::Boolean, ValueRef::Integer(number)) => write!(json, "{}", number != 0),
        (Kind::Instant, ValueRef::Integer(instant)) => {
            write!(json, "\"{}\"", spell_instant(instant))
        }
        (Kind::Custom | Kind::Tags, ValueRef::Text(already_json)) => json.write_all(already_json),
        (_, ValueRef::Integer(number)) => Ok(serde_json::to_writer(json, &number)?),
        (_, ValueRef::Text(text)) => Ok(serde_json::to_writer(
            json,
            std::str::from_utf8(text).map_err(std::io::Error::other)?,
        )?),
        (_, ValueRef::Null) => json.write_all(b"null"),
        (_, ValueRef::Real(_) | ValueRef::Blob(_)) => {
            Err(std::io::Error::other("a number is too large to be exact"))
        }
    }
}

#[derive(Clone, Copy)]
struct Page {
    number: i64,
    size: i64,
}

impl Page {
    fn of(call: &Call) -> Self {
        Self {
            number: call.input.integer("page").unwrap_or(1),
            size: call.input.integer("page_size").unwrap_or(DEFAULT_PAGE_SIZE),
        }
    }

    fn offset(self) -> i64 {
        (self.number - 1) * self.size
    }
}

/// Rows of a table, in the order of their IDs.
pub struct Listing {
    pub shape: &'static Shape,
    pub table: &'static str,
    /// What every row meets, whatever the filters.
    pub condition: &'static str,
    pub filters: &'static [Field],
}

/// How many of a table's first rows are tried for a page before every match is gathered.
const FIRST_ROWS: i64 = 2000;

impl Listing {
    pub fn page(&self, call: &Call) -> Outcome<Answer> {
        let (table, page) = (self.table, Page::of(call));
        let mut parameters = call.parameters().without("page").without("page_size");
        let wanted = format!(
            "{}{}",
            self.condition,
            conditions(self.filters, &call.input)
        );
        let select = |sql: String| call.app.matches.integers(call.db, &sql, &parameters);
        let end = page.offset() + page.size;

        // Counting many matches is several times quicker than gathering them, and an early page needs no more.
        let early = format!(
            "SELECT t.id FROM (SELECT * FROM {table} ORDER BY id LIMIT {FIRST_ROWS}) t WHERE {wanted}"
        );
        let early = (end <= FIRST_ROWS).then(|| select(early)).transpose()?;
        let (ids, total) = match early.filter(|ids| ids.len() as i64 >= end) {
            Some(ids) => (
                ids,
                select(format!("SELECT count(*) FROM {table} t WHERE {wanted}"))?
                    .iter()
                    .sum(),
            ),
            None => select(format!("SELECT t.id FROM {table} t WHERE {wanted}"))
                .map(|ids| (ids.clone(), ids.len() as i64))?,
        };
        let place = |position: i64| position.min(ids.len() as i64) as usize;
        parameters.set(
            "ids",
            serde_json::to_string(&ids[place(page.offset())..place(end)])?,
        );
        let source =
            format!("{table} t WHERE t.id IN (SELECT value FROM json_each(:ids)) ORDER BY t.id");
        self.shape.page(call, page, total, &source, &parameters)
    }
}

/// ` AND …` for each filter that was given.
pub fn conditions(filters: &[Field], input: &Row) -> String {
    let condition = |filter: &Field| match filter.sql {
        Some(sql) => format!(" AND ({sql})"),
        None => format!(" AND t.{0} = :{0}", filter.name),
    };
    filters
        .iter()
        .filter(|filter| input.has(filter.name))
        .map(condition)
        .collect()
}
