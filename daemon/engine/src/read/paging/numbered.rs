//! Lists whose pages have numbers or offsets, and so can be fetched side by side.

use futures_util::{StreamExt, stream};
use yuan_shared::call::Pages;
use yuan_shared::event::Meta;
use yuan_shared::paging::PagingStyle;
use yuan_shared::{Error, Result, msg};

use super::ending::{
    Claim, End, MOST_EMPTY_PAGES, Stop, conclude, is_declared_end, is_refusal, unknown,
};
use super::keys::Keys;
use super::next::Position;
use super::source::{Page, Source, not_a_page};
use super::span::{Span, may_be_a_cap};
use super::tally::{Held, Tally};
use crate::reply::answer::Rows;
use crate::sink::Sink;

/// The most pages that are lined up at a time, whatever a total claims.
const LONGEST_ROUND: usize = 4096;
/// Any service that takes a size gives this many rows.
const SMALLEST_CAP: u64 = 7;

/// The page that reading begins with.
pub struct First {
    pub page: Page,
    /// The row that it starts at.
    pub start: u64,
    /// The size that it was asked for with.
    pub asked: Option<u64>,
}

/// What a page with fewer rows than were asked for is taken to mean.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum ShortPages {
    /// The service has a smaller page size of its own.
    Capped,
    /// It cut a page of the size asked for, and then hid some of its rows.
    Filtered,
}

/// The wanted page, where one request is sure to give it whatever the service's cap. `skip` is the caller's own offset.
pub async fn direct(
    source: &Source<'_>,
    pages: &Pages,
    skip: u64,
    asked: Option<u64>,
) -> Result<Option<First>> {
    let paging = &source.paging;
    let index = pages.page.unwrap_or(1) - 1;
    if paging.style == PagingStyle::Offset {
        let start = pages
            .size
            .unwrap_or(0)
            .saturating_mul(index)
            .saturating_add(skip);
        if start == 0 {
            return Ok(None);
        }
        return match source.page(&Position::Number(start), asked).await {
            Ok(page) if page.signals.total.is_none_or(|total| start < total) => {
                Ok(Some(First { page, start, asked }))
            }
            Err(error) if !is_refusal(&error) => Err(error),
            _ => Ok(None),
        };
    }
    let Some(size) = pages.size else {
        return Ok(None);
    };
    let is_possible =
        paging.size_param.is_some() && paging.max_size.is_none_or(|largest| size <= largest);
    if index == 0 || !is_possible || paging.zero_based.is_none() || !source.may_ask_freely() {
        return Ok(None);
    }
    let page = match source.page(&Position::Number(index), Some(size)).await {
        Err(error) if is_refusal(&error) => return Ok(None),
        page => page?,
    };
    let start = index.saturating_mul(size);
    // A short page may be the last, or one from elsewhere in the list, cut at a smaller size.
    let is_uncapped =
        page.rows.len() == size || (page.rows.len() < size && paging.default_size >= Some(size));
    let is_sure = is_uncapped && page.signals.total.is_none_or(|total| start < total);
    Ok(is_sure.then_some(First {
        page,
        start,
        asked: Some(size),
    }))
}

/// Whether page 0 is a page of its own, before `one`.
pub async fn counts_from_zero(source: &Source<'_>, one: &Rows, size: Option<u64>) -> Result<bool> {
    let mut request = source.request_at(&Position::Start, size)?;
    if let Some(name) = &source.paging.param {
        request.set_parameter(name, 0.into(), source.paging.in_body)?;
    }
    let Some(zero) = source.probe(&request).await? else {
        return Ok(false);
    };
    // Other services take 0 for the first page, for none, or for all the rows at once.
    let mut keys = Keys::default();
    for rows in [one, &zero.rows] {
        let hashes = keys.hashes(rows.iter());
        if keys.is_repeat(&hashes) {
            return Ok(false);
        }
        keys.add(&hashes);
    }
    let is_a_page =
        zero.rows.len() >= one.len().max(1) && size.is_none_or(|size| zero.rows.len() <= size);
    Ok(is_a_page && keys.repeats() == 0)
}

struct Walk<'a> {
    source: &'a Source<'a>,
    /// The service's own page size, and what is asked for to get it.
    stride: u64,
    size: Option<u64>,
    short_pages: ShortPages,
    /// Where the next page starts, counting the rows that the service hides.
    offset: u64,
    last_count: u64,
    claim: Claim,
    empty_pages: u32,
    /// The first page's total was its own length, which may be all that the service counts.
    doubts_total: bool,
    /// Where reading was, until the page that it has jumped to has come.
    jumped_from: Option<Place>,
}

struct Place {
    offset: u64,
    row: u64,
    claim: Claim,
}

pub async fn read(
    source: &Source<'_>,
    pages: &Pages,
    skip: u64,
    first: First,
    short_pages: ShortPages,
    sink: &dyn Sink,
) -> Result<Meta> {
    let First { page, start, asked } = first;
    let paging = &source.paging;
    let count = page.rows.len();
    let asked = asked.map(|size| size.min(paging.max_size.unwrap_or(u64::MAX)));
    let usual = asked.or(paging.default_size);
    let is_last = count == 0
        || matches!(
            Claim::of(
                &page.signals,
                page.signals.total,
                Some(start + count),
                (start == 0).then_some(1)
            ),
            Claim::Ended(_)
        );
    let doubts_total = start == 0
        && page.signals.total == Some(count)
        && page.signals.more.is_none()
        && page.signals.pages.is_none()
        && paging.total.is_none()
        && (pages.all || pages.first > Some(count))
        && (may_be_a_cap(count) || Some(count) == asked);
    let stride = if (is_last && !doubts_total) || short_pages == ShortPages::Filtered {
        usual.unwrap_or(count).max(count).max(1)
    } else {
        count
    };
    let mut tally = Tally::new(sink, pages, Span::of(pages, stride, skip), &page, start);
    if doubts_total {
        tally.total = None;
        tally.ignores_totals = true;
    }
    let size = asked.map(|asked| asked.min(stride));
    let mut walk = Walk {
        source,
        stride,
        size,
        short_pages,
        offset: start,
        last_count: count,
        claim: Claim::Nothing,
        empty_pages: 0,
        doubts_total,
        jumped_from: None,
    };
    let stop = walk.run(&mut tally, page).await;
    conclude(source, tally, stop, true).await
}

impl Walk<'_> {
    fn is_by_offset(&self) -> bool {
        self.source.paging.style == PagingStyle::Offset
    }

    fn position_of(&self, offset: u64, size: u64) -> Position {
        Position::Number(if self.is_by_offset() {
            offset
        } else {
            offset / size
        })
    }

    async fn run(&mut self, tally: &mut Tally<'_>, first: Page) -> Result<Stop> {
        let source = self.source;
        let counted_rows = first
            .signals
            .pages
            .map(|pages| pages.saturating_mul(self.stride));
        let mut end = self.take(tally, &first).await?;
        drop(first);
        if end.is_none() && self.offset < tally.span.from {
            end = self.skip_ahead(tally);
        }
        while end.is_none() && !tally.is_full() {
            tally.report(self.rest(tally, true)).await?;
            let wanted_end = self.offset.saturating_add(tally.span.to - tally.position);
            let known_end = tally.total.or(counted_rows).unwrap_or(0).min(wanted_end);
            let offsets =
                (self.offset..known_end.max(self.offset + 1)).step_by(self.stride as usize);
            let asks: Vec<_> = offsets
                .take(LONGEST_ROUND)
                .map(|offset| (offset, self.position_of(offset, self.stride)))
                .collect();
            let size = self.size;
            let fetch =
                |(offset, position)| async move { (offset, source.page(&position, size).await) };
            let at_once = if source.may_ask_freely() {
                source.window.widest()
            } else {
                1
            };
            let mut replies = stream::iter(asks).map(fetch).buffered(at_once).boxed();
            while let Some((offset, reply)) = replies.next().await {
                end = match reply {
                    Ok(page) => self.take(tally, &page).await?,
                    Err(error) if is_refusal(&error) && self.go_back(tally) => None,
                    Err(error) => Some(self.end_at_failure(tally, error).await?),
                };
                // After a page of another length, the offsets already asked for are wrong.
                if end.is_some() || tally.is_full() || self.offset != offset + self.stride {
                    break;
                }
                tally.report(self.rest(tally, true)).await?;
            }
        }
        Ok(match end {
            Some(end) if tally.position <= tally.span.to => Stop::Ended(end),
            _ if self.claim == Claim::Nothing && self.is_short_by_description() => {
                Stop::Unproven(None)
            }
            _ => Stop::Enough {
                has_more: self.claim.has_more(),
                rest: self.rest(tally, false),
            },
        })
    }

    /// A page of the service's own usual size would have held more.
    fn is_short_by_description(&self) -> bool {
        self.size.is_none() && self.source.paging.default_size > Some(self.last_count)
    }

    /// Goes to the page that holds the first wanted row, unless the list ends before that.
    fn skip_ahead(&mut self, tally: &mut Tally) -> Option<End> {
        let from = tally.span.from;
        if tally.total.is_some_and(|total| total <= from) {
            return Some(End::Counted);
        }
        let target = if self.is_by_offset() {
            from
        } else {
            from / self.stride * self.stride
        };
        if target > self.offset {
            if tally.total.is_none() {
                self.jumped_from = Some(Place {
                    offset: self.offset,
                    row: tally.position,
                    claim: self.claim,
                });
                self.claim = Claim::Nothing;
            }
            self.offset = target;
            tally.position = target;
        }
        None
    }

    /// Undoes a jump that may have gone past the end, so that reading on can find where that is.
    fn go_back(&mut self, tally: &mut Tally) -> bool {
        let Some(Place { offset, row, claim }) = self.jumped_from.take() else {
            return false;
        };
        (self.offset, tally.position, self.claim) = (offset, row, claim);
        true
    }

    /// Takes the page at `self.offset`, and gives the end that it shows, if any.
    async fn take(&mut self, tally: &mut Tally<'_>, page: &Page) -> Result<Option<End>> {
        let was_promised = self.claim == Claim::More;
        if page.is_blank && tally.position > 0 {
            return Err(not_a_page());
        }
        let held = tally.add(page).await?;
        if held == Held::Repeat && self.go_back(tally) {
            return Ok(None);
        }
        self.jumped_from = None;
        if held == Held::Repeat {
            if was_promised {
                return Err(unknown(msg!("paging.same_page")));
            }
            // A service that ignores the page's number repeats itself too.
            return match self.last_page_has_room(tally).await? {
                Some(false) => Err(unknown(msg!("paging.same_page"))),
                _ => Ok(Some(End::RepeatedPage)),
            };
        }
        let count = page.rows.len();
        let is_exact = self.is_by_offset() && self.short_pages == ShortPages::Capped && count > 0;
        self.offset = self
            .offset
            .saturating_add(if is_exact { count } else { self.stride });
        let pages_read = (self.size.is_none() || !self.is_by_offset())
            .then(|| self.offset.div_ceil(self.stride));
        self.claim = Claim::of(&page.signals, tally.total, Some(self.offset), pages_read);
        if held == Held::NewRows {
            self.doubts_total &= self.offset <= self.stride;
            self.last_count = count;
            self.empty_pages = 0;
        }
        let may_hide_a_page = page.signals.more == Some(true) || self.source.paging.hidden_rows;
        match self.claim {
            Claim::Ended(end) => Ok(Some(end)),
            _ if held == Held::NewRows => Ok(None),
            Claim::More if may_hide_a_page => {
                self.empty_pages += 1;
                if self.empty_pages > MOST_EMPTY_PAGES && !self.source.paging.hidden_rows {
                    return Err(unknown(msg!("paging.endless", pages = self.empty_pages)));
                }
                Ok(None)
            }
            _ => Ok(Some(End::EmptyPage)),
        }
    }

    /// A refusal is the end only if the description says so, or a page proves it.
    async fn end_at_failure(&self, tally: &Tally<'_>, error: Error) -> Result<End> {
        if is_declared_end(&self.source.paging, &error) {
            return Ok(End::Declared);
        }
        if self.claim != Claim::More
            && is_refusal(&error)
            && self.last_page_has_room(tally).await? == Some(true)
        {
            return Ok(End::ShortPage);
        }
        Err(error)
    }

    /// Whether a page that holds the last row read has room left, which proves the end. `None` where none can be asked for.
    async fn last_page_has_room(&self, tally: &Tally<'_>) -> Result<Option<bool>> {
        if self.last_count < self.stride || self.doubts_total {
            return Ok(Some(true));
        }
        // A size within the service's cap, at which the last row is not the last of its page.
        let (source, rows) = (self.source, tally.position);
        let mut sizes = (2..=self.stride.max(SMALLEST_CAP)).rev();
        let size = sizes.find(|size| self.is_by_offset() || !rows.is_multiple_of(*size));
        let Some(size) = size else { return Ok(None) };
        if source.paging.size_param.is_none() || !source.may_ask_freely() {
            return Ok(None);
        }
        let start = if self.is_by_offset() {
            rows.saturating_sub(1)
        } else {
            rows / size * size
        };
        let page = source
            .probe(&source.request_at(&self.position_of(start, size), Some(size))?)
            .await?;
        // More rows than were asked for come from a service that gives all of them at once.
        Ok(Some(page.is_some_and(|page| {
            page.rows.len() == rows - start || page.rows.len() > size
        })))
    }

    /// What reads on from here, if this is where one of the caller's pages starts.
    fn rest(&self, tally: &Tally, is_checkpoint: bool) -> Option<Pages> {
        let (span, pages) = (tally.span, tally.pages);
        let row = tally.position.min(span.to);
        let mut rest = Pages {
            page: Some(span.page_at(row)),
            size: Some(span.size),
            ..pages.clone()
        };
        if !is_checkpoint {
            return (pages.all && pages.first.is_none()).then_some(rest);
        }
        rest.limit = pages.limit.map(|_| (span.to - row) / span.size);
        // Only a total can show that the list is still the same later, and a snapshot does not last.
        let can_be_checked =
            tally.total.is_some() && self.source.snapshot.get().is_none() && self.offset == row;
        (can_be_checked && row >= span.from && (row - span.skip).is_multiple_of(span.size))
            .then_some(rest)
    }
}
