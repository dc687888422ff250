//! Lists whose pages have numbers or offsets, and so can be fetched side by side.

use futures_util::{StreamExt, stream};
use yuan_shared::call::Pages;
use yuan_shared::event::{ListMeta, Meta};
use yuan_shared::paging::PagingStyle;
use yuan_shared::{Error, Result, Subtype, msg};

use super::source::{Page, Position, Source};
use super::span::{span, unknown};
use super::tally::Tally;

/// The wanted page, where one request is sure to give it whatever the service's cap.
pub async fn direct(source: &Source<'_>, pages: &Pages) -> Result<Option<(Page, u64)>> {
    let (Some(index @ 1..), Some(size)) = (pages.page.map(|page| page - 1), pages.size) else {
        return Ok(None);
    };
    let by_offset = source.paging.style == PagingStyle::Offset;
    let largest = source.paging.max_size;
    if !by_offset
        && (source.paging.size_param.is_none() || largest.is_some_and(|largest| size > largest))
    {
        return Ok(None);
    }
    let start = index.saturating_mul(size);
    let page = match source
        .page(
            &Position::Number(if by_offset { start } else { index }),
            Some(size),
        )
        .await
    {
        Err(error) if is_past_the_end(&error) => return Ok(None),
        page => page?,
    };
    let past_the_total = page.signals.total.is_some_and(|total| start >= total);
    // A short page may be the last, or a page from elsewhere in the list, cut at a smaller size.
    let sure =
        by_offset || page.rows.len() == size || (largest.is_some() && page.rows.len() < size);
    Ok((sure && !past_the_total).then_some((page, start)))
}

fn is_past_the_end(error: &Error) -> bool {
    matches!(error.subtype, Subtype::NotFound | Subtype::Refused)
}

/// Whether a page follows the one that ends at row `end`.
fn goes_on(page: &Page, end: u64, stride: u64) -> Option<bool> {
    let signals = &page.signals;
    let by_total = signals.total.map(|total| end < total);
    let by_pages = signals
        .pages
        .map(|pages| end.div_ceil(stride.max(1)) < pages);
    [signals.more, by_total, by_pages]
        .into_iter()
        .flatten()
        .reduce(|a, b| a || b)
}

/// `first` starts at row `start`, and was asked for with the size `asked`.
pub async fn read(
    source: &Source<'_>,
    pages: &Pages,
    first: Page,
    start: u64,
    asked: Option<u64>,
) -> Result<Meta> {
    let by_offset = source.paging.style == PagingStyle::Offset;
    let count = first.rows.len();
    let asked = asked
        .filter(|_| source.paging.size_param.is_some())
        .map(|size| size.min(source.paging.max_size.unwrap_or(u64::MAX)));
    let mut more = goes_on(
        &first,
        start + count,
        if start == 0 {
            count
        } else {
            asked.unwrap_or(count)
        },
    );
    if count == 0 && more != Some(true) {
        more = Some(false);
    }
    // The service's own page size: what it gave, unless that was the end of the list.
    let stride = if more == Some(false) || count == 0 {
        asked
            .or(source.paging.default_size)
            .unwrap_or(count)
            .max(count)
            .max(1)
    } else {
        count
    };
    let size = pages.size.unwrap_or(stride);
    let (from, to) = span(pages, size);
    let size_sent = asked.map(|asked| asked.min(stride));
    let at = |row: u64| Position::Number(if by_offset { row } else { row / stride });
    let page_count = first
        .signals
        .pages
        .filter(|_| asked.is_none_or(|asked| asked == stride));
    let mut tally = Tally::new(source.sink, pages, &first, start, from, to);
    let resume = |position: u64| {
        (position >= from && position.is_multiple_of(size)).then(|| Pages {
            page: Some(position / size + 1),
            size: Some(size),
            limit: pages.limit.map(|_| to.saturating_sub(position) / size),
            ..pages.clone()
        })
    };
    tally.add(&first, count).await?;
    let mut end = start + count;
    drop(first);
    tally.position = if by_offset {
        tally.position.max(from)
    } else {
        (start + stride).max(from / stride * stride)
    };

    let mut stalled = false;
    while tally.position < to && more != Some(false) && !stalled {
        tally.report(resume(tally.position)).await?;
        let known_end = tally
            .total
            .or(page_count.map(|pages| pages.saturating_mul(stride)));
        let batch_end = known_end.unwrap_or(0).max(tally.position + 1).min(to);
        if tally.position > end && known_end.is_some_and(|known| tally.position >= known) {
            more = Some(false);
            break;
        }
        let starts = (tally.position..batch_end).step_by(stride as usize);
        let fetch = |row| async move { (row, source.page(&at(row), size_sent).await) };
        let mut replies = stream::iter(starts)
            .map(fetch)
            .buffered(source.window.widest())
            .boxed();
        while let Some((row, reply)) = replies.next().await {
            let page = match reply {
                Err(error) if more.is_none() && is_past_the_end(&error) => {
                    more = Some(false);
                    break;
                }
                reply => reply?,
            };
            let count = page.rows.len();
            if count > stride && !by_offset {
                return Err(unknown(msg!(
                    "paging.uneven",
                    first = stride,
                    later = count
                )));
            }
            let promised = more == Some(true) && tally.total.is_none();
            let fresh = tally
                .add(&page, if by_offset { count } else { stride })
                .await?;
            stalled = !fresh && count > 0;
            if stalled && promised && row == start + stride {
                return Err(unknown(msg!("paging.same_page")));
            }
            end = row + count;
            more = goes_on(&page, if by_offset { end } else { tally.position }, stride);
            if stalled
                || (count == 0
                    && (by_offset || known_end.is_none_or(|known| row + stride >= known)))
            {
                more = Some(false);
            }
            // After a page of another length, the offsets already asked for are wrong.
            if more == Some(false) || (by_offset && count != stride) {
                break;
            }
            tally.report(resume(tally.position)).await?;
        }
    }
    let has_more = if end > to { Some(true) } else { more };
    if has_more == Some(false) {
        tally.settle(stalled)?;
    }
    let truncated = pages.all && has_more != Some(false);
    let next = truncated.then(|| Pages {
        page: Some(to / size + 1),
        size: Some(size),
        ..pages.clone()
    });
    let list = ListMeta {
        page: Some(from / size + 1),
        page_size: Some(size),
        total: tally
            .total
            .or((has_more == Some(false) && from == 0).then_some(tally.sent)),
        truncated,
        has_more,
        next,
    };
    Ok(Meta {
        list: Some(list),
        ..tally.meta
    })
}
