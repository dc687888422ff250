//! Names in place of IDs, resolved by exact match.

mod candidates;

use std::collections::{HashMap, HashSet};
use std::hash::Hash;
use std::sync::{Arc, Mutex};

use futures_util::future::{join_all, try_join_all};
use serde::Serialize;
use serde_json::Value;
use tokio::sync::OnceCell;
use yuan_shared::call::{Arguments, Pages};
use yuan_shared::field_path::plain_text;
use yuan_shared::operation::{ID_PREFIX, Lookup, LookupKey};
use yuan_shared::{Error, Result, Subtype, locked, msg};

use self::candidates::{close_to, distinct, key_text, with_candidates};
use crate::admit::{Admitted, Clearance};
use crate::read::collect::{Collected, collect_operation};
use crate::request::convert::to_type;
use crate::request::reference::{Reference, Slot, slots, split_prefix};
use crate::run::Run;

/// Of a list that is read only to suggest what was meant.
const PAGES_FOR_CANDIDATES: u64 = 5;

/// Looks each distinct name up once.
pub struct Resolver<'a> {
    run: &'a Run,
    admitted: &'a Admitted,
    /// By the look-up's name and the value.
    found: Memo<(String, String), Value>,
    checked_digits: Memo<(String, String), bool>,
    list_starts: Memo<String, Arc<Collected>>,
    /// The digits that a preview could not check.
    unchecked: Mutex<HashSet<String>>,
}

pub struct Resolved {
    /// With an ID wherever a record is named.
    pub arguments: Arguments,
    pub names: Vec<Name>,
    /// For each name that no record has, and that is therefore still there, its error.
    pub missing: Vec<Error>,
}

/// What a name stood for.
#[derive(Serialize)]
pub struct Name {
    pub field: String,
    pub given: String,
    id: Value,
    pub name: Option<Value>,
}

struct Memo<K, T>(Mutex<HashMap<K, Arc<OnceCell<Result<T>>>>>);

impl<K: Eq + Hash, T: Clone> Memo<K, T> {
    fn new() -> Self {
        Self(Mutex::default())
    }

    async fn get(&self, key: K, work: impl Future<Output = Result<T>>) -> Result<T> {
        let cell = locked(&self.0).entry(key).or_default().clone();
        cell.get_or_init(|| work).await.clone()
    }
}

impl<'a> Resolver<'a> {
    pub fn new(run: &'a Run, admitted: &'a Admitted) -> Self {
        Self {
            run,
            admitted,
            found: Memo::new(),
            checked_digits: Memo::new(),
            list_starts: Memo::new(),
            unchecked: Mutex::default(),
        }
    }

    pub async fn resolve(&self, arguments: &Arguments) -> Result<Resolved> {
        let resolved = self.resolve_known(arguments).await?;
        match resolved.missing.first() {
            Some(error) => Err(error.clone()),
            None => Ok(resolved),
        }
    }

    /// The same, but a name that no record has is left as it is.
    pub async fn resolve_known(&self, arguments: &Arguments) -> Result<Resolved> {
        let mut arguments = arguments.clone();
        let slots = slots(&self.admitted.operation, &mut arguments);
        let replacing: Vec<_> = slots.into_iter().map(|slot| self.replace(slot)).collect();
        let (mut names, mut missing) = (Vec::new(), Vec::new());
        for replaced in join_all(replacing).await {
            match replaced {
                Ok(name) => names.extend(name),
                Err(error) if error.subtype == Subtype::NoMatch => missing.push(error),
                Err(error) => return Err(error),
            }
        }
        Ok(Resolved {
            arguments,
            names,
            missing,
        })
    }

    /// Puts back, as they were typed, the values with digits that could not be checked. Returns whether there are any.
    pub fn restore_unchecked(&self, typed: &Arguments, resolved: &mut Arguments) -> bool {
        let unchecked = locked(&self.unchecked);
        let mut typed = typed.clone();
        let slots = slots(&self.admitted.operation, &mut typed);
        let is_unchecked = |slot: &Slot| {
            slot.value
                .as_str()
                .is_some_and(|text| unchecked.contains(text.trim()))
        };
        let flags: Vec<_> = slots
            .into_iter()
            .filter(is_unchecked)
            .map(|slot| slot.input.flag.clone())
            .collect();
        for flag in &flags {
            resolved
                .values
                .insert(flag.clone(), typed.values[flag].clone());
        }
        !flags.is_empty()
    }

    async fn replace(
        &self,
        Slot {
            input,
            lookup,
            value,
        }: Slot<'_>,
    ) -> Result<Option<Name>> {
        let operation = &self.admitted.operation;
        let key = |text: &str| (lookup.name.clone(), text.to_owned());
        let at_fault = |error: Error, text: &str| error.field(&input.flag).detail("value", text);
        let id = match Reference::of(operation, input, value) {
            None => return Ok(None),
            Some(Reference::Id(id)) => id,
            Some(Reference::Digits(digits)) => {
                let checked = self
                    .checked_digits
                    .get(key(digits), self.check_digits(lookup, digits))
                    .await;
                if !checked.map_err(|error| at_fault(error, digits))? {
                    locked(&self.unchecked).insert(digits.to_owned());
                }
                digits
            }
            Some(Reference::Name(typed)) => {
                let row = self.found.get(key(typed), self.find(lookup, typed)).await;
                let row = row.map_err(|error| at_fault(error, typed))?;
                let given = typed.to_owned();
                *value = lookup.id.get(&row).cloned().unwrap_or_default();
                let name = lookup
                    .show
                    .first()
                    .and_then(|field| field.get(&row))
                    .cloned();
                return Ok(Some(Name {
                    field: input.flag.clone(),
                    given,
                    id: value.clone(),
                    name,
                }));
            }
        };
        *value = to_type(operation, input, &id.into())?;
        Ok(None)
    }

    /// Refuses digits that are meant for an ID, where they are also the name of another record. Returns whether
    /// it could find out.
    async fn check_digits(&self, lookup: &Lookup, digits: &str) -> Result<bool> {
        let keys: Vec<_> = lookup
            .keys
            .iter()
            .filter(|key| key.filter.is_some())
            .collect();
        let explicit = format!("{ID_PREFIX}:{digits}");
        // A preview needs no login and no network. The write itself then makes this check.
        let is_preview = matches!(self.admitted.clearance, Clearance::Preview(_));
        let run = if is_preview {
            &self.run.without_retries()
        } else {
            self.run
        };
        let rows = match self.likely_rows(run, lookup, &keys, digits).await {
            Ok(rows) => rows,
            Err(_) if is_preview => return Ok(false),
            Err(error) => {
                return Err(error.hint(msg!(
                    "lookup.digits_unchecked",
                    value = digits,
                    id = explicit
                )));
            }
        };
        let is_named_by =
            |row: &Value, key: &LookupKey| key_text(row, key).as_deref() == Some(digits);
        let is_another = |row: &&Value| {
            lookup
                .id
                .get(row)
                .is_some_and(|id| plain_text(id) != digits)
        };
        let others = distinct(
            lookup,
            rows.iter()
                .filter(is_another)
                .filter(|row| keys.iter().any(|key| is_named_by(row, key))),
        );
        let Some(key) = keys
            .iter()
            .find(|key| others.iter().any(|row| is_named_by(row, key)))
        else {
            return Ok(true);
        };
        let by_key = format!("{}:{digits}", key.prefix);
        let message = msg!(
            "lookup.digits_ambiguous",
            value = digits,
            key = key.prefix,
            kind = lookup.name
        );
        let error = Error::new(Subtype::AmbiguousMatch, message)
            .hint(msg!("lookup.digits_hint", id = explicit, name = by_key))
            .choices([explicit, by_key]);
        Err(with_candidates(
            error,
            &self.admitted.call.account.service,
            lookup,
            &others,
        ))
    }

    async fn find(&self, lookup: &Lookup, typed: &str) -> Result<Value> {
        let (keys, name): (Vec<_>, _) = match split_prefix(typed) {
            Some((prefix, name)) if lookup.keys.iter().any(|key| key.prefix == prefix) => (
                lookup
                    .keys
                    .iter()
                    .filter(|key| key.prefix == prefix)
                    .collect(),
                name,
            ),
            _ => (lookup.keys.iter().collect(), typed),
        };
        let matches = |row: &&Value| {
            lookup.id.get(row).is_some()
                && keys
                    .iter()
                    .any(|key| key_text(row, key).as_deref() == Some(name))
        };
        let service = &self.admitted.call.account.service;
        let mut rows = self.likely_rows(self.run, lookup, &keys, name).await?;
        if !rows.iter().any(|row| matches(&row)) {
            // The service's own filter sees the hidden characters that we ignore.
            let start = self.list_start(lookup).await?;
            if !start.is_whole() || !start.rows.iter().any(|row| matches(&row)) {
                let close = close_to(name, &keys, rows.iter().chain(&start.rows));
                let error = Error::new(
                    Subtype::NoMatch,
                    msg!("lookup.no_match", value = typed, kind = lookup.name),
                );
                return Err(with_candidates(error, service, lookup, &close));
            }
            rows = start.rows.iter().filter(matches).cloned().collect();
        }
        match distinct(lookup, rows.iter().filter(matches)).as_slice() {
            [only] => Ok((*only).clone()),
            several => {
                let message = msg!(
                    "lookup.ambiguous",
                    value = typed,
                    count = several.len(),
                    kind = lookup.name
                );
                Err(with_candidates(
                    Error::new(Subtype::AmbiguousMatch, message),
                    service,
                    lookup,
                    several,
                ))
            }
        }
    }

    /// The rows that the keys' filters give for `name`. A key without a filter gives the whole list.
    async fn likely_rows(
        &self,
        run: &Run,
        lookup: &Lookup,
        keys: &[&LookupKey],
        name: &str,
    ) -> Result<Vec<Value>> {
        let filters: indexmap::IndexSet<_> = keys.iter().map(|key| key.filter.as_ref()).collect();
        let reading: Vec<_> = filters
            .into_iter()
            .map(|filter| self.filtered(run, lookup, filter, name))
            .collect();
        Ok(try_join_all(reading).await?.concat())
    }

    async fn filtered(
        &self,
        run: &Run,
        lookup: &Lookup,
        filter: Option<&String>,
        name: &str,
    ) -> Result<Vec<Value>> {
        let values = filter
            .into_iter()
            .map(|flag| (flag.clone(), name.into()))
            .collect();
        let arguments = Arguments {
            values,
            ..Arguments::default()
        };
        let pages = Pages {
            all: true,
            ..Pages::default()
        };
        match collect_operation(run, &self.admitted.session, &lookup.list, arguments, pages).await {
            Ok(collected) => Ok(collected.rows),
            // A name that does not fit the filter's type is no row's.
            Err(error) if error.subtype == Subtype::InvalidValue => Ok(Vec::new()),
            Err(error) => Err(error),
        }
    }

    async fn list_start(&self, lookup: &Lookup) -> Result<Arc<Collected>> {
        let pages = Pages {
            all: true,
            limit: Some(PAGES_FOR_CANDIDATES),
            ..Pages::default()
        };
        let read = async {
            let collected = collect_operation(
                self.run,
                &self.admitted.session,
                &lookup.list,
                Arguments::default(),
                pages,
            )
            .await?;
            Ok(Arc::new(collected))
        };
        self.list_starts.get(lookup.name.clone(), read).await
    }
}
