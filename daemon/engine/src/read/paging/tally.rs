//! Passing on the wanted rows of each page in turn, each once, and noticing when the list changes under us.

use std::collections::VecDeque;
use std::hash::BuildHasher;

use foldhash::HashSet;
use foldhash::quality::RandomState;
use serde_json::Value;
use yuan_shared::call::Pages;
use yuan_shared::event::{Data, Event, Meta, Progress};
use yuan_shared::{Amendment, Error, Result, Subtype, msg};

use super::source::Page;
use super::span::unknown;
use crate::sink::Sink;

/// Rows that shift or wrap round come back within a few pages, or from the first.
const PAGES_REMEMBERED: usize = 3;

pub struct Tally<'a> {
    sink: &'a dyn Sink,
    allow_partial: bool,
    /// The wanted rows, counted from where reading is known to start.
    pub from: u64,
    pub to: u64,
    /// Where the next page starts.
    pub position: u64,
    pub total: Option<u64>,
    pub sent: u64,
    /// Some rows came twice, so others may never have come.
    pub shifted: bool,
    /// The first page's.
    pub meta: Meta,
    hasher: RandomState,
    first: HashSet<u64>,
    recent: VecDeque<HashSet<u64>>,
    pages: HashSet<u64>,
}

impl<'a> Tally<'a> {
    /// `first` starts at row `position`.
    pub fn new(
        sink: &'a dyn Sink,
        pages: &Pages,
        first: &Page,
        position: u64,
        from: u64,
        to: u64,
    ) -> Self {
        Self {
            sink,
            allow_partial: pages.allow_partial,
            from,
            to,
            position,
            total: first.signals.total,
            sent: 0,
            shifted: false,
            meta: Meta {
                extra: first.signals.extra.clone(),
                etag: None,
                ..first.meta.clone()
            },
            hasher: RandomState::default(),
            first: HashSet::default(),
            recent: VecDeque::new(),
            pages: HashSet::default(),
        }
    }

    /// Passes on the wanted rows of a page that stands for `span` rows of the list. False where it held nothing new.
    pub async fn add(&mut self, page: &Page, span: u64) -> Result<bool> {
        let rows = &page.rows;
        if let (Some(before), Some(now)) = (self.total, page.signals.total)
            && now != before
            && rows.len() > 0
            // Some services count the rows that are left.
            && before.checked_sub(self.position) != Some(now)
        {
            self.changed(Error::new(
                Subtype::ListChanged,
                msg!("paging.total_changed", before = before, now = now),
            ))?;
            self.total = Some(now);
        }
        let hashes: Vec<_> = rows.iter().map(|row| self.hasher.hash_one(row)).collect();
        let is_repeat = rows.len() > 0 && !self.pages.insert(self.hasher.hash_one(&hashes));
        // Rows without an ID may well be alike, so a total that calls for them is believed.
        if is_repeat
            && (self.total.is_none_or(|total| self.position >= total) || rows.iter().any(has_id))
        {
            return Ok(false);
        }
        let seen = |hash: &u64| {
            self.first.contains(hash) || self.recent.iter().any(|page| page.contains(hash))
        };
        let again: Vec<bool> = rows
            .iter()
            .zip(&hashes)
            .map(|(row, hash)| seen(hash) && has_id(row))
            .collect();
        let (from, to) = (
            self.from.saturating_sub(self.position),
            self.to.saturating_sub(self.position),
        );
        let lines = if again.contains(&true) {
            self.shifted = true;
            let wanted = rows
                .iter()
                .zip(&again)
                .take(to as usize)
                .skip(from as usize)
                .filter(|(_, again)| !**again);
            wanted
                .flat_map(|(row, _)| [row, b"\n"])
                .collect::<Vec<_>>()
                .concat()
                .into()
        } else {
            rows.slice(from, to)
        };
        self.sent += memchr::memchr_iter(b'\n', &lines).count() as u64;
        self.position += span;
        self.sink.put_data(Data::Rows, lines).await?;
        if self.first.is_empty() {
            self.first.extend(hashes);
        } else {
            self.recent.truncate(PAGES_REMEMBERED - 1);
            self.recent.push_front(hashes.into_iter().collect());
        }
        Ok(again.contains(&false))
    }

    /// `resume` reads the rows after those sent so far.
    pub async fn report(&self, resume: Option<Pages>) -> Result<()> {
        let total = self
            .total
            .map(|total| total.min(self.to).saturating_sub(self.from));
        self.sink
            .put(Event::Progress(Progress {
                done: self.sent,
                total,
                resume,
                ..Progress::default()
            }))
            .await
    }

    /// Fails, or with `--allow-partial` only says so.
    pub fn changed(&mut self, error: Error) -> Result<()> {
        if !self.allow_partial {
            return Err(error.retryable().suggest_with(Amendment::AllowPartial));
        }
        if self.meta.notices.is_empty() {
            self.meta.notices.push(error.message.clone());
        }
        Ok(())
    }

    /// Once the service has no more to give, holds what was sent against the total.
    pub fn settle(&mut self, stalled: bool) -> Result<()> {
        let expected = self
            .total
            .map_or(0, |total| total.min(self.to).saturating_sub(self.from));
        let message = msg!(
            "paging.fewer_than_total",
            rows = self.sent,
            total = expected
        );
        match () {
            () if self.sent >= expected => {}
            () if stalled && !self.allow_partial => return Err(unknown(message)),
            () if self.shifted => self.changed(Error::new(Subtype::ListChanged, message))?,
            // Many services count rows that they then hide from this caller.
            () => self.meta.notices.push(message),
        }
        Ok(())
    }
}

fn has_id(row: &[u8]) -> bool {
    serde_json::from_slice::<Value>(row).is_ok_and(|row| {
        ["id", "_id", "uuid", "Id", "ID"]
            .iter()
            .any(|name| row.get(name).is_some())
    })
}
