//! Filtered lists of a table's rows, a page at a time.

use std::sync::Arc;

use super::call::Call;
use super::field::Field;
use super::rows::Rows;
use super::shape::{PageRequest, Shape, without_paging};
use crate::database::values::Values;
use crate::problem::Result;

/// Rows of a table, in the order of their IDs.
pub struct Listing {
    pub shape: &'static Shape,
    pub table: &'static str,
    /// What every row meets, whatever the filters.
    pub condition: &'static str,
    pub filters: &'static [Field],
}

/// How many rows are tried for an early page before every match is gathered.
const FIRST_ROWS: i64 = 2000;

struct Matched {
    /// Ascending, and at least as far as the end of the page.
    ids: Arc<Vec<i64>>,
    total: i64,
}

impl Listing {
    pub fn page(&self, call: &Call) -> Result<Rows> {
        let page = PageRequest::of(call.input)?;
        // All pages of a list have the same parameters, and so share their entries in the cache.
        let mut parameters = without_paging(call.parameters()?);
        let Matched { ids, total } = self.matched(call, &parameters, page.end())?;
        let index = |position: i64| position.min(ids.len() as i64) as usize;
        let on_page = &ids[index(page.start())..index(page.end())];
        parameters.set("ids", serde_json::to_string(on_page)?);
        let source = format!(
            "{} t WHERE t.id IN (SELECT value FROM json_each(:ids)) ORDER BY t.id",
            self.table
        );
        let mut rows = self.shape.select(call.db, &source, &parameters)?;
        rows.paging = Some(page.out_of(total));
        Ok(rows)
    }

    /// Counting many matches is several times quicker than gathering them, and an early page needs only the first.
    fn matched(&self, call: &Call, parameters: &Values, needed: i64) -> Result<Matched> {
        let table = self.table;
        let wanted = format!(
            "{}{}",
            self.condition,
            conditions(self.filters, call.input)?
        );
        let select = |sql: String| call.matches.integers(call.db, &sql, parameters);
        let all = |ids: Arc<Vec<i64>>| Matched {
            total: ids.len() as i64,
            ids,
        };
        if needed <= FIRST_ROWS {
            let is_lookup = self.has_exact_filter(call.input)?;
            let ids = select(if is_lookup {
                lookup_query(table, &wanted)
            } else {
                let first_rows = format!("SELECT * FROM {table} ORDER BY id LIMIT {FIRST_ROWS}");
                format!("SELECT t.id FROM ({first_rows}) t WHERE {wanted}")
            })?;
            let found = ids.len() as i64;
            if is_lookup && found < FIRST_ROWS {
                return Ok(all(ids));
            }
            if found >= needed {
                let count = select(format!("SELECT count(*) FROM {table} t WHERE {wanted}"))?;
                let total = count.iter().sum();
                return Ok(Matched { ids, total });
            }
        }
        Ok(all(select(format!(
            "SELECT t.id FROM {table} t WHERE {wanted}"
        ))?))
    }

    fn has_exact_filter(&self, input: &Values) -> Result<bool> {
        for filter in self.filters {
            if filter.exact && input.has(filter.name)? {
                return Ok(true);
            }
        }
        Ok(false)
    }
}

/// The first matches of an exact filter. Its index gives them in order, without reading any other row.
pub fn lookup_query(table: &str, condition: &str) -> String {
    format!("SELECT t.id FROM {table} t WHERE {condition} ORDER BY t.id LIMIT {FIRST_ROWS}")
}

/// ` AND …` for each filter that was given.
pub fn conditions(filters: &[Field], input: &Values) -> Result<String> {
    let mut conditions = String::new();
    for filter in filters {
        if input.has(filter.name)? {
            conditions += &match filter.sql {
                Some(sql) => format!(" AND ({sql})"),
                None => format!(" AND t.{0} = :{0}", filter.name),
            };
        }
    }
    Ok(conditions)
}
