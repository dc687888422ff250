//! Names in place of IDs, resolved by exact match.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};

use futures_util::future::try_join_all;
use serde_json::{Map, Value, json};
use tokio::sync::OnceCell;
use yuan_shared::call::Arguments;
use yuan_shared::field_path::plain_text;
use yuan_shared::nearest::nearest;
use yuan_shared::operation::{Input, Lookup, LookupKey, Operation};
use yuan_shared::{Error, Result, Subtype, locked, msg, unsafe_text};

use crate::auth::Session;
use crate::call::gather;
use crate::request::is_name;
use crate::run::Run;

const MOST_CANDIDATES: usize = 10;
/// Of a list that is read only to suggest what was meant.
const PAGES_FOR_CANDIDATES: u64 = 5;

type Once<K, T> = Mutex<HashMap<K, Arc<OnceCell<Result<T>>>>>;

/// Looks each distinct name up once.
pub(crate) struct Resolver<'a> {
    run: &'a Run,
    session: &'a Session,
    found: Once<(String, String), Value>,
    lists: Once<String, Arc<(Vec<Value>, bool)>>,
}

impl<'a> Resolver<'a> {
    pub fn new(run: &'a Run, session: &'a Session) -> Self {
        Self {
            run,
            session,
            found: Mutex::default(),
            lists: Mutex::default(),
        }
    }

    /// Puts IDs in the place of names, and returns what each name stood for.
    pub async fn resolve(
        &self,
        operation: &Operation,
        arguments: &mut Arguments,
    ) -> Result<Vec<Value>> {
        let mut names = Vec::new();
        for (flag, value) in &mut arguments.values {
            let Some(input) = operation.inputs.iter().find(|input| input.flag == *flag) else {
                continue;
            };
            let Some(lookup) = operation
                .lookups
                .iter()
                .find(|lookup| Some(&lookup.name) == input.lookup.as_ref())
            else {
                continue;
            };
            let items = match value {
                Value::Array(items) => items.as_mut_slice(),
                one => std::slice::from_mut(one),
            };
            names.extend(
                items
                    .iter_mut()
                    .filter(|item| is_name(operation, input, item))
                    .map(|item| (input, lookup, item)),
            );
        }
        let replacing: Vec<_> = names
            .into_iter()
            .map(|(input, lookup, item)| self.replace(input, lookup, item))
            .collect();
        try_join_all(replacing).await
    }

    async fn replace(&self, input: &Input, lookup: &Lookup, item: &mut Value) -> Result<Value> {
        let typed = plain_text(item).trim().to_owned();
        let once = locked(&self.found)
            .entry((lookup.name.clone(), typed.clone()))
            .or_default()
            .clone();
        let row = once.get_or_init(|| self.find(lookup, &typed)).await.clone();
        let row = row.map_err(|error| error.field(&input.flag).detail("value", &typed))?;
        *item = lookup.id.get(&row).cloned().unwrap_or_default();
        let name = lookup.show.first().and_then(|field| field.get(&row));
        Ok(json!({"field": input.flag, "given": typed, "id": item, "name": name}))
    }

    async fn find(&self, lookup: &Lookup, typed: &str) -> Result<Value> {
        let prefixed = typed
            .split_once([':', '：'])
            .filter(|(prefix, _)| lookup.keys.iter().any(|key| key.prefix == *prefix));
        let name = prefixed.map_or(typed, |(_, name)| name.trim());
        let keys: Vec<_> = lookup
            .keys
            .iter()
            .filter(|key| prefixed.is_none_or(|(prefix, _)| key.prefix == prefix))
            .collect();
        let clean = |row: &Value, key: &LookupKey| {
            key.field
                .get(row)
                .map(|text| unsafe_text::strip(plain_text(text).trim(), &mut 0).into_owned())
        };
        let matches = |row: &&Value| {
            lookup.id.get(row).is_some()
                && keys
                    .iter()
                    .any(|key| clean(row, key).as_deref() == Some(name))
        };
        let mut filters: Vec<_> = keys.iter().map(|key| key.filter.as_ref()).collect();
        filters.dedup();
        let reading: Vec<_> = filters
            .into_iter()
            .map(|filter| self.rows(lookup, filter, name))
            .collect();
        let mut rows = try_join_all(reading).await?.concat();
        let mut all = None;
        if !rows.iter().any(|row| matches(&row)) {
            // The service's own filter sees the hidden characters that we ignore.
            let list = all.insert(self.list(lookup).await?);
            rows.extend(list.0.iter().filter(|row| list.1 && matches(row)).cloned());
        }
        let mut hits: Vec<&Value> = Vec::new();
        for row in rows.iter().filter(matches) {
            hits.extend(
                (!hits
                    .iter()
                    .any(|hit| lookup.id.get(hit) == lookup.id.get(row)))
                .then_some(row),
            );
        }
        let error = match hits.as_slice() {
            [only] => return Ok((*only).clone()),
            [] => {
                let known = rows.iter().chain(all.iter().flat_map(|list| &list.0));
                let named: Vec<_> = known
                    .flat_map(|row| {
                        keys.iter()
                            .filter_map(move |key| Some((clean(row, key)?, row)))
                    })
                    .collect();
                let partly = named
                    .iter()
                    .map(|(text, _)| text.as_str())
                    .filter(|text| text.to_lowercase().contains(&name.to_lowercase()));
                for close in partly
                    .chain(nearest(name, named.iter().map(|(text, _)| text.as_str())))
                    .take(MOST_CANDIDATES * 3)
                {
                    let row = named
                        .iter()
                        .find(|(text, row)| text == close && !hits.contains(row));
                    hits.extend(row.map(|(_, row)| *row));
                }
                Error::new(
                    Subtype::NoMatch,
                    msg!("lookup.no_match", value = typed, kind = lookup.name),
                )
            }
            several => Error::new(
                Subtype::AmbiguousMatch,
                msg!(
                    "lookup.ambiguous",
                    value = typed,
                    count = several.len(),
                    kind = lookup.name
                ),
            ),
        };
        let shown = |row: &&Value| {
            let fields = [&lookup.id].into_iter().chain(&lookup.show);
            fields
                .filter_map(|field| Some((field.to_string(), field.get(row)?.clone())))
                .collect::<Map<_, _>>()
        };
        let list = [&self.session.account.service.name]
            .into_iter()
            .chain(&lookup.list.command)
            .cloned();
        Err(error
            .detail(
                "candidates",
                hits.iter()
                    .take(MOST_CANDIDATES)
                    .map(shown)
                    .collect::<Vec<_>>(),
            )
            .suggest(list))
    }

    async fn rows(
        &self,
        lookup: &Lookup,
        filter: Option<&String>,
        name: &str,
    ) -> Result<Vec<Value>> {
        let values = filter
            .map(|flag| (flag.clone(), name.into()))
            .into_iter()
            .collect();
        match gather(
            self.run,
            self.session,
            &lookup.list,
            Arguments {
                values,
                ..Arguments::default()
            },
            None,
        )
        .await
        {
            // A name that does not fit the filter's type is no row's.
            Err(error) if error.subtype == Subtype::InvalidValue => Ok(Vec::new()),
            gathered => gathered.map(|(rows, _)| rows),
        }
    }

    /// The start of the whole list, and whether that is all of it.
    async fn list(&self, lookup: &Lookup) -> Result<Arc<(Vec<Value>, bool)>> {
        let once = locked(&self.lists)
            .entry(lookup.name.clone())
            .or_default()
            .clone();
        let read = || async {
            gather(
                self.run,
                self.session,
                &lookup.list,
                Arguments::default(),
                Some(PAGES_FOR_CANDIDATES),
            )
            .await
            .map(Arc::new)
        };
        once.get_or_init(read).await.clone()
    }
}
