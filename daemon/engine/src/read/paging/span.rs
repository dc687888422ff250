//! Which rows of a list are wanted.

use yuan_shared::call::Pages;

/// The page size for a whole list, where the description gives no largest.
pub const USUAL_SIZE: u64 = 100;

/// The rows from `from` up to `to`, counted from 0.
#[derive(Clone, Copy)]
pub struct Span {
    pub from: u64,
    pub to: u64,
    /// The size of the caller's pages, which need not be the service's.
    pub size: u64,
    /// The rows before the caller's first page, as after an offset or within a cursor's page.
    pub skip: u64,
}

impl Span {
    /// `usual_size` counts where the caller names none.
    pub fn of(pages: &Pages, usual_size: u64, skip: u64) -> Self {
        let size = pages.size.unwrap_or(usual_size).max(1);
        let from = pages
            .page
            .unwrap_or(1)
            .saturating_sub(1)
            .saturating_mul(size)
            .saturating_add(skip);
        let rows = match pages.first {
            Some(rows) => rows,
            None if pages.all => pages.limit.unwrap_or(u64::MAX).saturating_mul(size),
            None => size,
        };
        Self {
            from,
            to: from.saturating_add(rows),
            size,
            skip,
        }
    }

    /// The caller's number for the page that starts at `row`.
    pub fn page_at(&self, row: u64) -> u64 {
        row.saturating_sub(self.skip) / self.size + 1
    }

    /// How many of its rows a list of `total` rows has.
    pub fn share_of(&self, total: u64) -> u64 {
        total.min(self.to).saturating_sub(self.from)
    }
}

/// Whether so many rows could be a size that a service chose, and not the length of a list.
pub fn may_be_a_cap(rows: u64) -> bool {
    rows >= 10 && (rows.is_multiple_of(10) || rows.is_multiple_of(25) || rows.is_power_of_two())
}
