//! Reads. `--page` and `--page-size` name a span of rows, which is the same whatever way the service pages.

mod chained;
mod numbered;
mod signals;
mod source;
mod span;
mod tally;

use yuan_shared::call::Options;
use yuan_shared::event::Event;
use yuan_shared::paging::PagingStyle;
use yuan_shared::{Result, Subtype, msg};

use self::source::{Opening, Position, Source};
use self::span::{USUAL_SIZE, unknown};
use crate::auth::session::Session;
use crate::net::throttle::Window;
use crate::read::stream::relay;
use crate::request::prepared::Prepared;
use crate::run::Run;
use crate::sink::{Outcome, Sink};

pub async fn read(
    run: &Run,
    session: &Session,
    request: &Prepared,
    options: &Options,
    sink: &dyn Sink,
) -> Result<Outcome> {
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
        sink,
        paging,
        window,
    };
    match read_once(&source, options).await {
        Err(error) if error.subtype == Subtype::ListChanged && !options.live => {
            run.verbose(|| error.message.clone()).await;
            sink.put(Event::Restart).await?;
            read_once(&source, options).await
        }
        result => result,
    }
}

async fn read_once(source: &Source<'_>, options: &Options) -> Result<Outcome> {
    let (paging, pages) = (&source.paging, &options.pages);
    let is_numbered =
        matches!(paging.style, PagingStyle::Page | PagingStyle::Offset) && paging.param.is_some();
    let start = pages
        .cursor
        .as_deref()
        .map_or(Ok((Position::Start, 0)), |cursor| source.parse(cursor))?;
    if is_numbered && let Some((first, row)) = numbered::direct(source, pages).await? {
        return numbered::read(source, pages, first, row, pages.size)
            .await
            .map(Outcome::of_sink);
    }
    let largest = paging
        .max_size
        .unwrap_or(paging.default_size.unwrap_or(0).max(USUAL_SIZE));
    let mut asked = None;
    if paging.size_param.is_some() {
        asked = pages.size.or(pages.all.then_some(largest));
    }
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
            numbered::read(source, pages, first, 0, asked)
                .await
                .map(Outcome::of_sink)
        }
        Opening::Page(first) => chained::read(source, pages, first, start, asked)
            .await
            .map(Outcome::of_sink),
        Opening::Record(_, _) if pages.all && paging.param.is_some() => {
            Err(unknown(msg!("paging.no_rows")))
        }
        Opening::Record(record, meta) => record.into_outcome(meta, source.sink).await,
        Opening::Stream(response) => {
            relay(
                source.run,
                &source.session.account.service,
                source.request,
                *response,
                source.sink,
            )
            .await
        }
    }
}
