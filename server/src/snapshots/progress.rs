//! How much of a list has been read, when pages come in any order.

use std::ops::Range;

/// Pages beyond this many are not noted, and their snapshot ends when it is idle.
const MAX_PAGES_AHEAD: usize = 128;

pub struct Progress {
    /// The position of the first row that is still wanted.
    next: i64,
    /// Pages that were read before one that comes earlier.
    ahead: Vec<Range<i64>>,
    total: i64,
}

impl Progress {
    pub fn new(next: i64, total: i64) -> Self {
        Self {
            next,
            ahead: Vec::new(),
            total,
        }
    }

    pub fn mark_read(&mut self, rows: Range<i64>) {
        if rows.start <= self.next || self.ahead.len() < MAX_PAGES_AHEAD {
            self.ahead.push(rows);
        }
        while let Some(index) = self.ahead.iter().position(|rows| rows.start <= self.next) {
            self.next = self.next.max(self.ahead.swap_remove(index).end);
        }
    }

    pub fn is_finished(&self) -> bool {
        self.next >= self.total
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_list_is_finished_only_when_no_page_is_left_out() {
        let mut progress = Progress::new(10, 45);
        for rows in [40..50, 20..30, 20..30, 0..10, 10..20] {
            progress.mark_read(rows);
            assert!(!progress.is_finished());
        }
        progress.mark_read(30..40);
        assert!(progress.is_finished());
    }

    #[test]
    fn scattered_pages_take_bounded_memory() {
        let mut progress = Progress::new(1, 10_000);
        for start in (2..10_000).step_by(2) {
            progress.mark_read(start..start + 1);
        }
        assert_eq!(progress.ahead.len(), MAX_PAGES_AHEAD);
    }
}
