//! Passing on the wanted rows of each page in turn, and keeping count of what could show the list to be unsound.

use yuan_shared::call::Pages;
use yuan_shared::event::{Data, Event, Meta, Progress};
use yuan_shared::{Error, Result, Subtype, msg};

use super::keys::Keys;
use super::source::Page;
use super::span::Span;
use crate::reply::extra;
use crate::sink::{Resume, Sink};

pub struct Tally<'a> {
    sink: &'a dyn Sink,
    pub pages: &'a Pages,
    pub span: Span,
    /// The row that the next page starts at.
    pub position: u64,
    /// False after a cursor, where nobody knows how many rows came before.
    pub is_counted_from_start: bool,
    pub total: Option<u64>,
    /// The service's "total" counts only the rows of each page.
    pub ignores_totals: bool,
    pub sent: u64,
    /// `--allow-partial` has accepted a fault.
    pub is_partial: bool,
    pub meta: Meta,
    pub keys: Keys,
}

/// What a page turned out to hold.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Held {
    NewRows,
    Nothing,
    /// Only rows that have come before. They are not passed on.
    Repeat,
}

impl<'a> Tally<'a> {
    /// `first` starts at row `position`.
    pub fn new(
        sink: &'a dyn Sink,
        pages: &'a Pages,
        span: Span,
        first: &Page,
        position: u64,
    ) -> Self {
        Self {
            sink,
            pages,
            span,
            position,
            is_counted_from_start: true,
            total: first.signals.total,
            ignores_totals: false,
            sent: 0,
            is_partial: false,
            meta: Meta {
                etag: None,
                ..first.meta.clone()
            },
            keys: Keys::default(),
        }
    }

    pub async fn add(&mut self, page: &Page) -> Result<Held> {
        let rows = &page.rows;
        self.compare_total(page)?;
        if let Some(field) = &page.signals.incomplete {
            self.fault(Error::new(
                Subtype::ListIncomplete,
                msg!("paging.incomplete", field = field),
            ))?;
        }
        let hashes = self.keys.hashes(rows.iter());
        // Rows that nothing tells apart may well be alike, so a total that calls for them is believed.
        if self.keys.is_repeat(&hashes) && (self.keys.has_key() || !self.is_short_of_total()) {
            return Ok(Held::Repeat);
        }
        self.keys.add(&hashes);
        extra::merge(&mut self.meta.extra, &page.signals.extra);
        for notice in &page.meta.notices {
            self.meta.add_notice(notice.clone());
        }
        let from = self.span.from.saturating_sub(self.position).min(rows.len());
        let to = self.span.to.saturating_sub(self.position).min(rows.len());
        self.sink.put_data(Data::Rows, rows.slice(from, to)).await?;
        self.sent += to - from;
        self.position = self.position.saturating_add(rows.len());
        Ok(if rows.len() == 0 {
            Held::Nothing
        } else {
            Held::NewRows
        })
    }

    fn compare_total(&mut self, page: &Page) -> Result<()> {
        let (Some(before), Some(now)) = (self.total, page.signals.total) else {
            return Ok(());
        };
        // Some services count the rows that are left, and some count by a query that finds nothing past the end.
        let is_explained =
            before.checked_sub(self.position) == Some(now) || (now == 0 && page.rows.len() == 0);
        if now != before && !is_explained && !self.ignores_totals {
            self.total = Some(now);
            self.fault(Error::new(
                Subtype::ListChanged,
                msg!("paging.total_changed", before = before, now = now),
            ))?;
        }
        Ok(())
    }

    pub fn is_short_of_total(&self) -> bool {
        self.is_counted_from_start && self.total.is_some_and(|total| self.position < total)
    }

    pub fn is_full(&self) -> bool {
        self.position >= self.span.to
    }

    /// `rest` reads the rows after those sent so far.
    pub async fn report(&self, rest: Option<Pages>) -> Result<()> {
        let total = self.total.map(|total| self.span.share_of(total));
        self.sink
            .put(Event::Progress(Progress {
                done: self.sent,
                total,
                ..Progress::default()
            }))
            .await?;
        if let Some(rest) = rest
            && !self.is_partial
            && self.pages.first.is_none()
        {
            self.sink.checkpoint(Resume {
                rest,
                total: self.total,
            });
        }
        Ok(())
    }

    /// Fails, or with `--allow-partial` marks the list as cut.
    pub fn fault(&mut self, error: Error) -> Result<()> {
        if !self.pages.allow_partial {
            return Err(error);
        }
        if !std::mem::replace(&mut self.is_partial, true) {
            self.meta.notices.push(error.message.clone());
        }
        Ok(())
    }
}
