//! Noticing rows that come twice. Where some do, a list has shifted, and others may never have come.

use std::hash::BuildHasher;

use foldhash::HashSet;
use foldhash::quality::RandomState;
use serde::Deserialize;
use serde_json::value::RawValue;
use yuan_shared::json_text;
use yuan_shared::vocabulary::bare;

/// A row with one of these is the same row even if its other fields have changed.
const KEY_NAMES: [&str; 8] = ["id", "uuid", "guid", "uid", "pk", "sku", "arn", "key"];

#[derive(Default)]
pub struct Keys {
    hasher: RandomState,
    /// The key's name, if the first row has one.
    name: Option<String>,
    by_name: Seen,
    /// A key of any other name shows as a whole row that comes again.
    by_row: Seen,
    pages: HashSet<u64>,
}

#[derive(Default)]
struct Seen {
    values: HashSet<u64>,
    repeats: u64,
    /// A value came twice within one page, so it is no key.
    is_no_key: bool,
}

/// The hashes of one page's rows.
pub struct Hashes {
    rows: Vec<u64>,
    keys: Option<Vec<u64>>,
}

impl Seen {
    fn add(&mut self, page: Option<&[u64]>) {
        let distinct: HashSet<_> = page.into_iter().flatten().copied().collect();
        self.is_no_key |= page.is_none_or(|page| page.len() > distinct.len());
        if !self.is_no_key {
            self.repeats += distinct
                .into_iter()
                .filter(|value| !self.values.insert(*value))
                .count() as u64;
        }
    }

    fn has_all(&self, page: &[u64]) -> bool {
        !self.is_no_key && page.iter().all(|value| self.values.contains(value))
    }

    fn repeats(&self) -> u64 {
        if self.is_no_key { 0 } else { self.repeats }
    }
}

impl Keys {
    pub fn hashes<'a>(&mut self, rows: impl Iterator<Item = &'a [u8]>) -> Hashes {
        let mut hashes = Hashes {
            rows: Vec::new(),
            keys: Some(Vec::new()),
        };
        for row in rows {
            if self.pages.is_empty() && hashes.rows.is_empty() {
                self.name = key_name(row);
            }
            hashes.rows.push(self.hasher.hash_one(row));
            match (
                &mut hashes.keys,
                self.name.as_deref().and_then(|name| key_of(row, name)),
            ) {
                (Some(keys), Some(key)) => keys.push(self.hasher.hash_one(key)),
                _ => hashes.keys = None,
            }
        }
        hashes
    }

    /// Whether the page holds only rows that have come before.
    pub fn is_repeat(&self, page: &Hashes) -> bool {
        let has_all_keys = page
            .keys
            .as_ref()
            .is_some_and(|keys| self.by_name.has_all(keys));
        !page.rows.is_empty()
            && (has_all_keys
                || self.by_row.has_all(&page.rows)
                || self.pages.contains(&self.hasher.hash_one(&page.rows)))
    }

    /// Whether anything tells the rows apart.
    pub fn has_key(&self) -> bool {
        !self.by_name.is_no_key || !self.by_row.is_no_key
    }

    pub fn add(&mut self, page: &Hashes) {
        if !page.rows.is_empty() {
            self.pages.insert(self.hasher.hash_one(&page.rows));
            self.by_name.add(page.keys.as_deref());
            self.by_row.add(Some(&page.rows));
        }
    }

    /// How many rows came on more than one page.
    pub fn repeats(&self) -> u64 {
        self.by_name.repeats().max(self.by_row.repeats())
    }
}

fn key_name(row: &[u8]) -> Option<String> {
    let fields = json_text::fields(str::from_utf8(row).ok()?).ok()?;
    let named = |wanted: &&str| fields.iter().find(|(name, _)| bare(name) == *wanted);
    KEY_NAMES
        .iter()
        .find_map(named)
        .map(|(name, _)| name.to_string())
}

fn key_of<'a>(row: &'a [u8], name: &str) -> Option<&'a str> {
    // The key is usually the first field, and then the rest need not be read.
    let first = row
        .strip_prefix(b"{\"")
        .and_then(|rest| rest.strip_prefix(name.as_bytes())?.strip_prefix(b"\":"));
    let key = match first {
        Some(rest) => <&RawValue>::deserialize(&mut serde_json::Deserializer::from_slice(rest))
            .ok()?
            .get(),
        None => {
            let fields = json_text::fields(str::from_utf8(row).ok()?).ok()?;
            let (_, key) = fields.into_iter().find(|(own, _)| own == name)?;
            key
        }
    };
    (key != "null").then_some(key)
}
