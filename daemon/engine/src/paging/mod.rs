//! Reads. `--page` and `--page-size` name a span of rows, which is the same whatever way the service pages.

mod chained;
mod numbered;
mod signals;
mod source;
mod tally;

use yuan_shared::call::{Options, Pages};
use yuan_shared::event::{Event, Meta};
use yuan_shared::paging::PagingStyle;
use yuan_shared::{Error, Message, Result, Subtype, msg};

use self::source::{Opening, Position, Source};
use crate::auth::Session;
use crate::http::throttle::Window;
use crate::reply;
use crate::request::Prepared;
use crate::run::Run;

/// The page size for a whole list, where the description gives no largest.
const USUAL_SIZE: u64 = 100;

pub(crate) async fn read(
    run: &Run,
    session: &Session,
    request: &Prepared,
    options: &Options,
) -> Result<Meta> {
    let paging = request.operation.paging.clone().unwrap_or_default();
    let window = Window::new(
        paging
            .concurrency
            .or(session.account.service.conventions.rate_limit.concurrency),
    );
    let source = Source {
        run,
        session,
        request,
        paging,
        window,
    };
    match read_once(&source, options).await {
        Err(error) if error.subtype == Subtype::ListChanged && !options.live => {
            run.step(|| error.message.clone()).await;
            run.emit(Event::Restart).await;
            read_once(&source, options).await
        }
        result => result,
    }
}

async fn read_once(source: &Source<'_>, options: &Options) -> Result<Meta> {
    let (paging, pages) = (&source.paging, &options.pages);
    let is_numbered =
        matches!(paging.style, PagingStyle::Page | PagingStyle::Offset) && paging.param.is_some();
    let start = pages
        .cursor
        .as_deref()
        .map_or(Ok((Position::Start, 0)), |cursor| source.parse(cursor))?;
    if is_numbered && let Some((first, row)) = numbered::direct(source, pages).await? {
        return numbered::read(source, pages, first, row, pages.size).await;
    }
    let largest = paging
        .max_size
        .unwrap_or(paging.default_size.unwrap_or(0).max(USUAL_SIZE));
    let mut asked = pages
        .size
        .or(pages.all.then_some(largest))
        .filter(|_| paging.size_param.is_some());
    let mut opening = source.open(&start.0, asked, options.download).await;
    // The size was our own guess, and some services refuse one that is too large.
    if asked.is_some()
        && pages.size.or(paging.max_size).is_none()
        && opening
            .as_ref()
            .is_err_and(|error| error.subtype == Subtype::Refused)
    {
        asked = None;
        opening = source.open(&start.0, None, options.download).await;
    }
    match opening? {
        Opening::Page(first) if is_numbered && pages.cursor.is_none() => {
            numbered::read(source, pages, first, 0, asked).await
        }
        Opening::Page(first) => chained::read(source, pages, first, start, asked).await,
        Opening::Record(_, _) if pages.all && paging.param.is_some() => {
            Err(unknown(msg!("paging.no_rows")))
        }
        Opening::Record(record, meta) => {
            record.emit(source.run).await;
            Ok(meta)
        }
        Opening::Flowing(response) => {
            reply::relay(source.run, source.session, source.request, *response).await
        }
    }
}

/// The first wanted row and the one after the last, counted from 0.
fn span(pages: &Pages, size: u64) -> (u64, u64) {
    let from = pages
        .page
        .unwrap_or(1)
        .saturating_sub(1)
        .saturating_mul(size);
    let count = if pages.all {
        pages.limit.unwrap_or(u64::MAX)
    } else {
        1
    };
    (from, from.saturating_add(count.saturating_mul(size)))
}

fn unknown(message: Message) -> Error {
    Error::new(Subtype::PagingUnknown, message)
}
