//! Lists in which each page leads to the next, and lists that come whole.

use serde_json::Value;
use yuan_shared::call::Pages;
use yuan_shared::event::{ListMeta, Meta};
use yuan_shared::field_path::plain_text;
use yuan_shared::paging::PagingStyle;
use yuan_shared::{Result, msg};

use super::signals::Next;
use super::source::{Page, Position, Source};
use super::span::{span, unknown};
use super::tally::Tally;

/// A filtered list may have empty pages, but not without end.
const MOST_EMPTY_PAGES: u32 = 25;

/// What comes after a page.
enum Sequel {
    At(Position),
    End,
    /// Nothing in the reply says.
    Unsaid,
    /// This field speaks of more rows, but not of how to get them.
    Unclear(String),
}

fn sequel(source: &Source, page: &Page, end: u64) -> Sequel {
    let (paging, signals) = (&source.paging, &page.signals);
    let takes_cursor = paging.param.is_some();
    let last_id = || {
        let row: Value = serde_json::from_slice(page.rows.iter().last()?).ok()?;
        paging
            .next
            .clone()
            .unwrap_or_else(|| "id".into())
            .get(&row)
            .map(plain_text)
    };
    match (&signals.next, signals.more) {
        _ if paging.style == PagingStyle::None => Sequel::End,
        (_, Some(false)) => Sequel::End,
        (Some(Next::Address(url)), _) => {
            let cursor = url
                .query_pairs()
                .find(|(name, _)| Some(name.as_ref()) == paging.param.as_deref());
            Sequel::At(cursor.map_or_else(
                || Position::Address(url.clone()),
                |(_, cursor)| Position::Cursor(cursor.into()),
            ))
        }
        _ if paging.style == PagingStyle::LastId => {
            last_id().map_or(Sequel::End, |id| Sequel::At(Position::Cursor(id)))
        }
        (Some(Next::Cursor(cursor)), _) if takes_cursor => {
            Sequel::At(Position::Cursor(cursor.clone()))
        }
        (_, Some(true)) => Sequel::Unclear(signals.hint.clone().unwrap_or_else(|| "next".into())),
        _ => match (&signals.hint, signals.total, signals.pages) {
            (Some(hint), ..) => Sequel::Unclear(hint.clone()),
            (_, Some(total), _) if end < total && !(takes_cursor && end > page.rows.len()) => {
                Sequel::Unclear("total".into())
            }
            (_, None, Some(2..)) if !takes_cursor => Sequel::Unclear("pages".into()),
            (_, None, _) if takes_cursor => Sequel::Unsaid,
            _ => Sequel::End,
        },
    }
}

/// `first` is the page at `start`, asked for with the size `asked`; its first `skip` rows were read before.
pub async fn read(
    source: &Source<'_>,
    pages: &Pages,
    first: Page,
    (start, skip): (Position, u64),
    asked: Option<u64>,
) -> Result<Meta> {
    let whole = matches!(sequel(source, &first, first.rows.len()), Sequel::End);
    let size = pages
        .size
        .or(asked.filter(|_| whole && source.paging.size_param.is_some()))
        .unwrap_or(0);
    let size = if pages.size.is_some() {
        size
    } else {
        size.max(first.rows.len()).max(1)
    };
    let (from, to) = span(pages, size);
    let (from, to) = (from.saturating_add(skip), to.saturating_add(skip));
    let mut tally = Tally::new(source.sink, pages, &first, 0, from, to);
    let total = tally.total;
    let resumed = start != Position::Start;
    let (mut page, mut position, mut empty) = (first, start, 0);
    let continuing = |cursor: String, row: u64| Pages {
        page: None,
        size: Some(size),
        cursor: Some(cursor),
        limit: pages.limit.map(|_| to.saturating_sub(row).div_ceil(size)),
        ..pages.clone()
    };
    let (has_more, cursor) = loop {
        let (page_start, count) = (tally.position, page.rows.len());
        let stalled = !tally.add(&page, count).await? && count > 0;
        if tally.position > to {
            break (Some(true), source.spell(&position, to - page_start));
        }
        empty = if count == 0 { empty + 1 } else { 0 };
        // After a cursor, how many rows came before is not known.
        let next = match sequel(
            source,
            &page,
            if resumed { u64::MAX } else { tally.position },
        ) {
            Sequel::At(next) if stalled || (count == 0 && next == position) => None,
            Sequel::At(_) if empty > MOST_EMPTY_PAGES => {
                return Err(unknown(msg!("paging.endless", pages = empty)));
            }
            Sequel::At(next) => Some(next),
            Sequel::Unclear(_) if stalled => None,
            Sequel::Unclear(field) if tally.position < to || pages.all => {
                return Err(unknown(msg!("paging.unclear", field = field)));
            }
            Sequel::Unclear(_) => break (Some(true), None),
            Sequel::Unsaid if page_start == 0 && !resumed && Some(count) == asked && count > 1 => {
                // A full page that names no cursor is the last only if a shorter one would name it.
                let shorter = source.page(&position, Some(count - 1)).await?;
                match sequel(source, &shorter, count - 1) {
                    Sequel::At(_) => None,
                    _ if pages.all => return Err(unknown(msg!("paging.no_cursor"))),
                    _ => break (None, None),
                }
            }
            Sequel::Unsaid | Sequel::End => None,
        };
        let Some(next) = next else {
            if !resumed && source.paging.style != PagingStyle::None {
                tally.settle(stalled)?;
            }
            break (Some(false), None);
        };
        if tally.position == to {
            break (page.signals.more, source.spell(&next, 0));
        }
        let resume = source.spell(&next, 0).filter(|_| tally.position >= from);
        tally
            .report(resume.map(|cursor| continuing(cursor, tally.position)))
            .await?;
        page = source.page(&next, asked).await?;
        position = next;
    };
    let truncated = pages.all && has_more != Some(false);
    let by_number = || Pages {
        page: Some((to - skip) / size + 1),
        size: Some(size),
        ..pages.clone()
    };
    let next = (has_more != Some(false) && (truncated || cursor.is_some())).then(|| {
        cursor.map_or_else(by_number, |cursor| Pages {
            limit: pages.limit,
            ..continuing(cursor, to)
        })
    });
    let paged = !whole
        || pages.size.is_some()
        || pages.page.is_some()
        || source.paging.size_param.is_some();
    let list = ListMeta {
        page: (paged && pages.cursor.is_none()).then(|| from / size + 1),
        page_size: paged.then_some(size),
        total: total.or((has_more == Some(false) && !resumed).then_some(tally.position)),
        truncated,
        has_more,
        next,
    };
    Ok(Meta {
        list: Some(list),
        ..tally.meta
    })
}
