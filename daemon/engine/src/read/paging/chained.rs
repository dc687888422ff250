//! Lists in which each page leads to the next, and lists that come in one reply.

use serde_json::Value;
use yuan_shared::call::Pages;
use yuan_shared::event::Meta;
use yuan_shared::field_path::plain_text;
use yuan_shared::operation::{Kind, Place};
use yuan_shared::paging::PagingStyle;
use yuan_shared::{Error, Result, Subtype, msg};

use super::ending::{
    Claim, End, MOST_EMPTY_PAGES, Stop, conclude, is_declared_end, is_refusal, unknown,
};
use super::next::Position;
use super::source::{Page, Source, not_a_page};
use super::span::{Span, may_be_a_cap};
use super::tally::{Held, Tally};
use crate::sink::Sink;

/// The page that reading begins with.
pub struct First {
    pub page: Page,
    pub position: Position,
    /// Its first rows were read before.
    pub skip: u64,
    /// The size that it was asked for with.
    pub asked: Option<u64>,
}

/// What comes after a page.
enum Sequel {
    /// The reply names it.
    Named(Position),
    /// It may be here, and asking will show.
    Possible(Position),
    Ended(End),
    /// This field speaks of more rows, but not of how to get them.
    Unclear(String),
    Unsaid,
}

/// `rows` are those up to the end of the page, if that is known.
fn sequel(source: &Source, page: &Page, total: Option<u64>, rows: Option<u64>) -> Sequel {
    let (paging, signals) = (&source.paging, &page.signals);
    let usable = |position: &Position| match position {
        Position::Address(url) => match url
            .query_pairs()
            .find(|(name, _)| Some(name.as_ref()) == paging.param.as_deref())
        {
            Some((_, cursor)) => Some(Position::Cursor(cursor.into())),
            None => Some(position.clone()),
        },
        Position::Cursor(_) if paging.param.is_none() || paging.style == PagingStyle::LastId => {
            None
        }
        other => Some(other.clone()),
    };
    let last_id = || {
        let row: Value = serde_json::from_slice(page.rows.iter().last()?).ok()?;
        let field = paging.next.clone().unwrap_or_else(|| "id".into());
        Some(Position::Cursor(plain_text(field.get(&row)?)))
    };
    if paging.style == PagingStyle::None {
        return Sequel::Ended(End::Declared);
    }
    if signals.more == Some(false) {
        return Sequel::Ended(End::Said);
    }
    if let Some(next) = signals.next.as_ref().and_then(usable) {
        return Sequel::Named(next);
    }
    let possible = match paging.style {
        PagingStyle::LastId => last_id(),
        _ => signals.guess.as_ref().and_then(usable),
    };
    let is_only_page = rows == Some(page.rows.len());
    match (
        Claim::of(signals, total, rows, is_only_page.then_some(1)),
        possible,
    ) {
        (Claim::More, Some(next)) => Sequel::Named(next),
        (Claim::More, None) => Sequel::Unclear(signals.unclear.clone().unwrap_or_else(|| {
            if signals.more.is_some() {
                "next"
            } else {
                "total"
            }
            .into()
        })),
        (Claim::Ended(end), _) => Sequel::Ended(end),
        (Claim::Nothing, Some(next)) => Sequel::Possible(next),
        (Claim::Nothing, None) => match &signals.unclear {
            Some(field) => Sequel::Unclear(field.clone()),
            None if page.rows.len() == 0 => Sequel::Ended(End::EmptyPage),
            None => Sequel::Unsaid,
        },
    }
}

/// Whether the page is as long as was asked, and nothing in it leads on. Then only a larger size can show more.
pub fn may_be_cut_by_size(source: &Source, page: &Page, asked: u64) -> bool {
    let sequel = sequel(source, page, page.signals.total, Some(page.rows.len()));
    source.paging.param.is_none()
        && page.rows.len() == asked
        && matches!(sequel, Sequel::Unsaid | Sequel::Unclear(_))
}

struct Walk<'a> {
    source: &'a Source<'a>,
    asked: Option<u64>,
    pages_read: u64,
}

/// `is_resumed` says that the caller's own parameters start the list midway.
pub async fn read(
    source: &Source<'_>,
    pages: &Pages,
    first: First,
    is_resumed: bool,
    sink: &dyn Sink,
) -> Result<Meta> {
    let First {
        page,
        position,
        skip,
        asked,
    } = first;
    let count = page.rows.len();
    let is_last = matches!(
        sequel(source, &page, page.signals.total, Some(count)),
        Sequel::Ended(_) | Sequel::Unsaid
    );
    let usual_size = if is_last {
        asked.unwrap_or(0).max(count)
    } else {
        count
    };
    let mut tally = Tally::new(sink, pages, Span::of(pages, usual_size, skip), &page, 0);
    tally.is_counted_from_start = position == Position::Start && !is_resumed;
    let is_paged =
        !is_last || pages.size.or(pages.page).is_some() || source.paging.size_param.is_some();
    let stop = Walk {
        source,
        asked,
        pages_read: 0,
    }
    .run(&mut tally, page, position)
    .await;
    conclude(source, tally, stop, is_paged).await
}

impl Walk<'_> {
    async fn run(
        &mut self,
        tally: &mut Tally<'_>,
        mut page: Page,
        mut position: Position,
    ) -> Result<Stop> {
        let source = self.source;
        let first_count = page.rows.len();
        let mut empty_pages = 0;
        let mut was_named = false;
        let mut was_flagged = false;
        let mut last_held = Held::Nothing;
        let mut names_its_next = false;
        loop {
            // A list that has once named its next page would do so again.
            names_its_next |= page.signals.next.is_some();
            if names_its_next {
                page.signals.guess = None;
            }
            let start = tally.position;
            let held = tally.add(&page).await?;
            self.pages_read += 1;
            match (held, last_held) {
                (Held::NewRows, Held::Repeat) => {
                    tally.fault(Error::new(
                        Subtype::ListChanged,
                        msg!("paging.key_repeats", rows = page.rows.len()),
                    ))?;
                }
                (Held::Repeat, _) => {
                    // A cursor that never moved the list at all is not being understood.
                    let has_never_moved = was_named && tally.position == first_count;
                    let is_promised =
                        was_flagged || page.signals.flag == Some(true) || has_never_moved;
                    // If it leads somewhere new, the list may only have shifted by a whole page.
                    let leads_on = last_held != Held::Repeat
                        && matches!(sequel(source, &page, None, None), Sequel::Named(next) if next != position);
                    if !leads_on && is_promised {
                        return Err(unknown(msg!("paging.same_page")));
                    } else if !leads_on {
                        return Ok(Stop::Ended(End::RepeatedPage));
                    }
                }
                _ => {}
            }
            last_held = held;
            if tally.position > tally.span.to {
                return Ok(self.enough(
                    tally,
                    Some(true),
                    source.spell(&position, tally.span.to - start),
                ));
            }
            empty_pages = if held == Held::Nothing {
                empty_pages + 1
            } else {
                0
            };
            let rows = tally.is_counted_from_start.then_some(tally.position);
            let next = match sequel(source, &page, tally.total, rows) {
                Sequel::Ended(end) => return Ok(Stop::Ended(end)),
                Sequel::Unsaid => {
                    return self
                        .stop_without_sign(tally, &page, &position, was_named)
                        .await;
                }
                Sequel::Unclear(_) if tally.is_full() && !tally.pages.all => {
                    return Ok(self.enough(tally, Some(true), None));
                }
                Sequel::Unclear(_) if source.paging.hidden_rows && page.signals.more.is_none() => {
                    return Ok(Stop::Ended(End::NoCursor));
                }
                Sequel::Unclear(field) => {
                    return Err(unknown(msg!("paging.unclear", field = field)));
                }
                Sequel::Possible(_) if held == Held::Nothing => {
                    return Ok(Stop::Ended(End::EmptyPage));
                }
                Sequel::Named(next)
                    if held == Held::Nothing && next == position && page.signals.flag.is_none() =>
                {
                    return Ok(Stop::Ended(End::EmptyPage));
                }
                Sequel::Named(_) if empty_pages > MOST_EMPTY_PAGES => {
                    return Err(unknown(msg!("paging.endless", pages = empty_pages)));
                }
                Sequel::Named(next) => {
                    was_named = true;
                    next
                }
                Sequel::Possible(next) => {
                    was_named = false;
                    next
                }
            };
            was_flagged = page.signals.flag == Some(true);
            let cursor = source.spell(&next, 0);
            if tally.is_full() {
                return Ok(self.enough(tally, was_named.then_some(true), cursor));
            }
            if next == position && !source.may_ask_freely() {
                return Err(unknown(msg!("paging.same_page")));
            }
            let rest = if tally.position >= tally.span.from {
                cursor.map(|cursor| continuing(tally, cursor, tally.position))
            } else {
                None
            };
            tally.report(rest).await?;
            let is_first_guess =
                !was_named && self.pages_read == 1 && source.paging.style != PagingStyle::LastId;
            page = match source.page(&next, self.asked).await {
                Ok(page) if page.is_blank => return Err(not_a_page()),
                Ok(page) => page,
                Err(error) if is_declared_end(&source.paging, &error) => {
                    return Ok(Stop::Ended(End::Declared));
                }
                Err(error)
                    if is_first_guess
                        && is_refusal(&error)
                        && !self.is_a_cursor(&page, &position).await? =>
                {
                    return self.stop_without_sign(tally, &page, &position, false).await;
                }
                Err(error) => return Err(error),
            };
            position = next;
        }
    }

    /// Whether the page's guess behaves as a cursor does: it is the same for the same page, and not for a shorter one.
    async fn is_a_cursor(&self, page: &Page, position: &Position) -> Result<bool> {
        let (source, count) = (self.source, page.rows.len());
        if !matches!(page.signals.guess, Some(Position::Cursor(_))) {
            return Ok(true);
        }
        if !source.may_ask_freely() || source.paging.size_param.is_none() {
            return Ok(may_be_a_cap(count));
        }
        let again = async |size| {
            source
                .probe(&source.request_at(position, Some(size))?)
                .await
        };
        let same_guess = |other: &Page| other.signals.guess == page.signals.guess;
        if !again(count).await?.is_some_and(|same| same_guess(&same)) {
            return Ok(false);
        }
        let other_size = if count > 1 { count - 1 } else { count + 1 };
        // A page that names its next shows that the cursor is elsewhere.
        let other = again(other_size).await?;
        Ok(!other.is_some_and(|other| same_guess(&other) || other.signals.next.is_some()))
    }

    /// What it means that a page with rows says nothing of a next.
    async fn stop_without_sign(
        &self,
        tally: &Tally<'_>,
        page: &Page,
        position: &Position,
        was_named: bool,
    ) -> Result<Stop> {
        let (source, paging) = (self.source, &self.source.paging);
        let count = page.rows.len();
        if paging.style == PagingStyle::LastId {
            return Err(unknown(msg!("paging.no_cursor")));
        }
        if was_named || self.pages_read > 1 || !tally.is_counted_from_start {
            return Ok(Stop::Ended(End::NoCursor));
        }
        let wants_more = !tally.is_full() || tally.pages.all;
        let may_be_cut =
            may_be_a_cap(count) && paging.default_size.is_none_or(|usual| count >= usual);
        let capped = || Stop::Unproven(Some(msg!("paging.may_be_capped", rows = count)));
        match self.asked {
            Some(asked) if count > asked => Ok(Stop::Ended(End::ShortPage)),
            Some(asked) if count < asked && !may_be_cut => Ok(Stop::Ended(End::ShortPage)),
            Some(asked) => {
                // It is the last page only if a shorter one would name a next.
                if count > 1 && source.may_ask_freely() && (wants_more || paging.param.is_some()) {
                    let shorter = source
                        .probe(&source.request_at(position, Some(count - 1))?)
                        .await?;
                    if shorter.is_some_and(|shorter| {
                        shorter.signals.next.is_some()
                            || (shorter.signals.guess.is_some() && page.signals.guess.is_none())
                            || shorter.rows.len() == count
                    }) {
                        return Ok(Stop::Ended(End::NoCursor));
                    }
                }
                match (wants_more, count == asked) {
                    (false, _) => Ok(self.enough(tally, None, None)),
                    (true, true) if count > 1 || paging.param.is_none() => {
                        Err(unknown(msg!("paging.no_cursor")))
                    }
                    (true, _) => Ok(capped()),
                }
            }
            None if paging.param.is_some() && !may_be_cut => Ok(Stop::Ended(End::NoCursor)),
            None if may_be_cut && paging.size_param.is_some() && !wants_more => {
                Ok(self.enough(tally, None, None))
            }
            None if may_be_cut && self.may_page_unseen() => Ok(capped()),
            None => Ok(Stop::Unproven(None)),
        }
    }

    /// Whether the operation may page in a way that was not recognised: it is not described, or it takes a number.
    fn may_page_unseen(&self) -> bool {
        let operation = &self.source.request.operation;
        let takes_a_number = operation.inputs.iter().any(|input| {
            input.place != Place::Path && input.kind == Kind::Integer && input.lookup.is_none()
        });
        operation.paging.is_some()
            || (self.source.may_ask_freely() && (operation.command.is_empty() || takes_a_number))
    }

    fn enough(&self, tally: &Tally, has_more: Option<bool>, cursor: Option<String>) -> Stop {
        let (span, pages) = (tally.span, tally.pages);
        let rest = match cursor {
            _ if pages.first.is_some() => None,
            Some(cursor) => Some(Pages {
                limit: pages.limit,
                ..continuing(tally, cursor, span.to)
            }),
            None if pages.all => Some(Pages {
                page: Some(span.page_at(span.to)),
                size: Some(span.size),
                ..pages.clone()
            }),
            None => None,
        };
        Stop::Enough { has_more, rest }
    }
}

/// What reads the wanted rows from `row`, which `cursor` leads to.
fn continuing(tally: &Tally, cursor: String, row: u64) -> Pages {
    let (span, pages) = (tally.span, tally.pages);
    let limit = pages
        .limit
        .map(|_| span.to.saturating_sub(row).div_ceil(span.size));
    Pages {
        page: None,
        size: Some(span.size),
        cursor: Some(cursor),
        limit,
        ..pages.clone()
    }
}
