//! Lists. The paging flags name a span of rows, which is the same whatever way the service pages.

mod ask;
mod chained;
mod ending;
pub mod keys;
mod next;
mod numbered;
mod signals;
mod source;
mod span;
mod tally;

use std::sync::OnceLock;

use yuan_shared::call::{Options, Pages};
use yuan_shared::event::{Data, Event, ListMeta, Meta};
use yuan_shared::paging::{NEW_SNAPSHOT, Paging, PagingStyle};
use yuan_shared::reply::Shape;
use yuan_shared::{Error, Result, Subtype, msg};

pub use self::ask::{Ask, Reads};
use self::ending::{Claim, is_refusal, unknown};
use self::next::Position;
use self::numbered::ShortPages;
use self::source::{Opening, Page, Record, Source, Whole};
use self::span::{USUAL_SIZE, may_be_a_cap};
use crate::net::response::Response;
use crate::net::throttle::Window;
use crate::read::stream::relay;
use crate::reply::answer::{Answer, Rows};
use crate::request::prepared::Prepared;
use crate::run::Run;
use crate::send::attempts::Sending;
use crate::sink::{Outcome, Sink};

/// How much larger a list that takes only a size is asked for again.
const SIZE_GROWTH: u64 = 10;

/// One command's reading of a reply, which may be a list.
struct Reading<'a> {
    source: Source<'a>,
    sink: &'a dyn Sink,
    download: bool,
    pages: Pages,
    /// The caller's own offset.
    skip: u64,
    /// The caller's own cursor starts the list midway.
    is_resumed: bool,
    short_pages: ShortPages,
    /// What the last attempt leaves in doubt, should it fail.
    doubts: Doubts,
}

#[derive(Default)]
struct Doubts {
    /// Its first page was shorter than asked, which was taken for a cap.
    cap: bool,
    /// Page 1, with its size, where that was taken for the first and only the total would show otherwise.
    page_one: Option<(Rows, Option<u64>)>,
}

pub async fn read(
    run: &Run,
    service: &dyn Ask,
    request: &Prepared,
    options: &Options,
    sink: &dyn Sink,
) -> Result<Outcome> {
    let mut reading = Reading::new(run, service, request, options, sink);
    let error = match reading.once().await {
        Ok(outcome) => return Ok(outcome),
        Err(error) => error,
    };
    // Rows that were printed cannot be taken back, and no page of a write is asked for twice.
    let may_restart = !options.live && reading.source.may_ask_freely();
    let doubts = std::mem::take(&mut reading.doubts);
    if matches!(
        error.subtype,
        Subtype::ListIncomplete | Subtype::PagingUnknown
    ) && let Some((one, size)) = &doubts.page_one
        && numbered::counts_from_zero(&reading.source, one, *size).await?
    {
        if !may_restart {
            return Err(unknown(msg!("paging.from_zero")));
        }
        reading.source.paging.zero_based = Some(true);
    } else if error.subtype != Subtype::ListChanged || !may_restart {
        return Err(error);
    }
    run.verbose(|| error.message.clone()).await;
    match reading.again().await {
        // Pages that overlap each time were not capped, but filtered.
        Err(error) if error.subtype == Subtype::ListChanged && doubts.cap => {
            reading.short_pages = ShortPages::Filtered;
            reading.again().await
        }
        result => result,
    }
}

impl<'a> Reading<'a> {
    fn new(
        run: &'a Run,
        service: &'a dyn Ask,
        request: &Prepared,
        options: &Options,
        sink: &'a dyn Sink,
    ) -> Self {
        let paging = request.operation.paging.clone().unwrap_or_default();
        // The service's own paging parameters, where the caller has passed them, must not be overwritten or misreported.
        let own = |name: &Option<String>| {
            request
                .parameter(name.as_deref()?, paging.in_body)
                .filter(|value| !value.is_empty())
        };
        let count = |name| own(name)?.parse::<u32>().ok().map(u64::from);
        let mut pages = options.pages.clone();
        pages.size = pages
            .size
            .or(count(&paging.size_param).filter(|size| *size > 0));
        let mut skip = 0;
        let mut paging = paging.clone();
        match (paging.style, count(&paging.param)) {
            (PagingStyle::Offset, Some(offset)) => skip = offset,
            (PagingStyle::Page, Some(number)) if pages.page.is_none() => {
                // The number is sent as it was given, whichever page the service takes it for.
                let from_zero = *paging.zero_based.get_or_insert(number == 0);
                pages.page = Some((number + u64::from(from_zero)).max(1));
            }
            _ => {}
        }
        let is_resumed = !paging.is_numbered() && own(&paging.param).is_some();
        let short_pages = if paging.hidden_rows {
            ShortPages::Filtered
        } else {
            ShortPages::Capped
        };
        let window = Window::new(
            paging
                .concurrency
                .or(service.service().conventions.rate_limit.concurrency),
        );
        let source = Source {
            run,
            service,
            request: request.clone(),
            paging,
            window,
            snapshot: OnceLock::new(),
        };
        Self {
            source,
            sink,
            download: options.download,
            pages,
            skip,
            is_resumed,
            short_pages,
            doubts: Doubts::default(),
        }
    }

    async fn again(&mut self) -> Result<Outcome> {
        self.sink.put(Event::Restart).await?;
        self.source.snapshot.take();
        self.once().await
    }

    fn wants_many_pages(&self) -> bool {
        self.pages.all || self.pages.first > Some(self.largest_size())
    }

    fn largest_size(&self) -> u64 {
        let paging = &self.source.paging;
        paging
            .max_size
            .unwrap_or(paging.default_size.unwrap_or(0).max(USUAL_SIZE))
    }

    fn size_to_ask(&self) -> Option<u64> {
        self.source.paging.size_param.as_ref()?;
        let (pages, largest) = (&self.pages, self.largest_size());
        pages
            .size
            .or(pages.first.map(|rows| rows.min(largest)))
            .or(pages.all.then_some(largest))
    }

    async fn once(&mut self) -> Result<Outcome> {
        let (position, skip) = match &self.pages.cursor {
            Some(cursor) => self.source.parse(cursor)?,
            None => (Position::Start, 0),
        };
        let is_numbered = self.source.paging.is_numbered() && self.pages.cursor.is_none();
        let mut asked = self.size_to_ask();
        if is_numbered
            && let Some(first) =
                numbered::direct(&self.source, &self.pages, self.skip, asked).await?
        {
            return self.read_numbered(first).await;
        }
        let page = match self.open(&position, &mut asked).await? {
            Opening::Whole(Whole::Page(page)) => *page,
            Opening::Whole(Whole::Record(record)) => return self.record(*record),
            Opening::Stream(response) => {
                let Source {
                    run,
                    service,
                    request,
                    ..
                } = &self.source;
                return relay(
                    run,
                    service.service(),
                    request,
                    *response,
                    &self.pages,
                    self.sink,
                )
                .await;
            }
        };
        self.source.expect_pages_like(&page);
        if is_numbered {
            let page = self.true_first_page(page, asked).await?;
            return self
                .read_numbered(numbered::First {
                    page,
                    start: 0,
                    asked,
                })
                .await;
        }
        let (page, asked) = self.widened(page, asked).await?;
        let first = chained::First {
            page,
            position,
            skip,
            asked,
        };
        chained::read(&self.source, &self.pages, first, self.is_resumed, self.sink)
            .await
            .map(Outcome::of_sink)
    }

    async fn read_numbered(&mut self, first: numbered::First) -> Result<Outcome> {
        self.doubts.cap = first.asked > Some(first.page.rows.len());
        numbered::read(
            &self.source,
            &self.pages,
            self.skip,
            first,
            self.short_pages,
            self.sink,
        )
        .await
        .map(Outcome::of_sink)
    }

    /// The first reply. A size that was only our own guess is dropped if the service refuses it.
    async fn open(&mut self, position: &Position, asked: &mut Option<u64>) -> Result<Opening> {
        let opening = self.open_at(position, *asked).await;
        let paging = &mut self.source.paging;
        let is_in_doubt =
            paging.style == PagingStyle::Page && paging.zero_based.is_none() && asked.is_some();
        if is_in_doubt
            && opening
                .as_ref()
                .is_err_and(|error| error.subtype == Subtype::NotFound)
        {
            // Page 1 is past the end of a short list whose pages count from 0.
            paging.zero_based = Some(true);
            return self.open_at(position, *asked).await.or(opening);
        }
        let source = &self.source;
        let is_guess = asked.is_some() && self.pages.size.or(source.paging.max_size).is_none();
        if is_guess
            && opening
                .as_ref()
                .is_err_and(|error| error.subtype == Subtype::Refused)
        {
            *asked = None;
            return self.open_at(position, None).await;
        }
        opening
    }

    async fn open_at(&self, position: &Position, size: Option<u64>) -> Result<Opening> {
        let paging = &self.source.paging;
        // A page number or an offset that the caller gave is already counted in the span.
        let is_given = paging.is_numbered()
            && paging.param.as_ref().is_some_and(|name| {
                self.source
                    .request
                    .parameter(name, paging.in_body)
                    .is_some()
            });
        let mut request = self.source.request_at(
            if is_given {
                &Position::Number(0)
            } else {
                position
            },
            size,
        )?;
        if let Some(name) = &paging.snapshot
            && self.wants_many_pages()
        {
            request.set_parameter(name, NEW_SNAPSHOT.into(), paging.in_body)?;
        }
        self.source
            .open(
                &request,
                Sending {
                    download: self.download,
                    ..Sending::default()
                },
            )
            .await
    }

    /// Where nothing says what the first page is called, finds out whether `page` is the first.
    async fn true_first_page(&mut self, page: Page, asked: Option<u64>) -> Result<Page> {
        let (source, pages) = (&self.source, &self.pages);
        let paging = &source.paging;
        let has_number = asked.is_some() || paging.required;
        let needs_number =
            has_number || pages.all || pages.page > Some(1) || pages.first > Some(page.rows.len());
        let is_in_doubt = paging.style == PagingStyle::Page
            && paging.zero_based.is_none()
            && needs_number
            && pages.is_given();
        let is_all = page.signals.total == Some(page.rows.len()) && !may_be_a_cap(page.rows.len());
        let is_proved_first = has_number && (page.signals.has_previous == Some(false) || is_all);
        if !is_in_doubt || is_proved_first {
            return Ok(page);
        }
        let from_zero = if !has_number {
            // It is the first page, and page 1 is either the same or the next.
            match source.page(&Position::Number(0), None).await {
                Ok(one) => one.rows.iter().next() != page.rows.iter().next(),
                // No service refuses its own first page.
                Err(error) if is_refusal(&error) => true,
                Err(error) => return Err(error),
            }
        } else if self.will_be_counted(&page) {
            self.doubts.page_one = Some((page.rows.clone(), asked));
            return Ok(page);
        } else {
            numbered::counts_from_zero(source, &page.rows, asked).await?
        };
        self.source.paging.zero_based = Some(from_zero);
        if from_zero && has_number {
            self.source.page(&Position::Start, asked).await
        } else {
            Ok(page)
        }
    }

    /// Whether the whole list will be read and held against its total, which would show a missed page for free.
    fn will_be_counted(&self, first: &Page) -> bool {
        let pages = &self.pages;
        let Some(total) = first.signals.total else {
            return false;
        };
        let fits_the_limit = pages
            .limit
            .is_none_or(|limit| total <= limit.saturating_mul(first.rows.len()));
        let is_checked = !pages.allow_partial && !self.source.paging.hidden_rows;
        pages.all
            && pages.page.or(pages.first).is_none()
            && fits_the_limit
            && is_checked
            && first.signals.has_previous.is_none()
            && total > first.rows.len()
    }

    /// A list that takes a size and no position is asked for at larger sizes, until it is shorter than asked.
    async fn widened(&self, mut page: Page, mut asked: Option<u64>) -> Result<(Page, Option<u64>)> {
        let (source, pages) = (&self.source, &self.pages);
        let wanted = match (pages.first, pages.size) {
            (Some(rows), _) => rows,
            _ if pages.all => u64::MAX,
            (None, size) => size.unwrap_or(0).saturating_mul(pages.page.unwrap_or(1)),
        };
        while let Some(size) = asked
            && size < wanted.min(source.paging.max_size.unwrap_or(u64::MAX))
            && source.may_ask_freely()
            && chained::may_be_cut_by_size(source, &page, size)
        {
            let larger = size
                .saturating_mul(SIZE_GROWTH)
                .min(wanted)
                .min(source.paging.max_size.unwrap_or(u64::MAX));
            match source
                .probe(&source.request_at(&Position::Start, Some(larger))?)
                .await?
            {
                // The same rows again may be all, or as many as the service gives.
                Some(wider) if wider.rows.len() > size || !may_be_a_cap(size) => {
                    (page, asked) = (wider, Some(larger))
                }
                _ => break,
            }
        }
        Ok((page, asked))
    }

    fn record(&self, mut record: Record) -> Result<Outcome> {
        let request = &self.source.request;
        let goes_on = (self.pages.all || record.has_next) && record.goes_on();
        let is_list_due = self.pages.names_some_rows()
            || (self.pages.all && (self.source.paging.param.is_some() || goes_on));
        if goes_on {
            record.meta.notices.push(msg!("reply.goes_on"));
        }
        let is_unready = record.status == http::StatusCode::ACCEPTED
            && record.meta.status_url.is_none()
            && request.is_read();
        if is_unready && (is_list_due || request.operation.reply.shape == Shape::List) {
            Err(record
                .explaining(Error::new(Subtype::Unavailable, msg!("reply.not_ready")).retryable()))
        } else if is_list_due {
            Err(record.explaining(unknown(msg!("paging.no_rows"))))
        } else {
            Ok(record.into_outcome())
        }
    }
}

/// The result of a write that was not asked to page. Its rows may still be only the start of a list.
pub async fn only_reply(
    request: &Prepared,
    response: &Response,
    answer: Answer,
    meta: Meta,
    sink: &dyn Sink,
) -> Result<Outcome> {
    let paging: Paging = request.operation.paging.clone().unwrap_or_default();
    let page = match Whole::of(&paging, request, response, answer, meta) {
        Whole::Page(page) => *page,
        Whole::Record(record) => return Ok(record.into_outcome()),
    };
    let Page {
        rows,
        signals,
        mut meta,
        ..
    } = page;
    sink.put_data(Data::Rows, rows.slice(0, rows.len())).await?;
    let has_more = Claim::of(&signals, signals.total, Some(rows.len()), Some(1)).has_more();
    if has_more.is_some() {
        meta.list = Some(ListMeta {
            total: signals.total,
            has_more,
            ..ListMeta::default()
        });
    } else if signals.unclear.is_some() || (request.operation.paging.is_some() && rows.len() > 0) {
        meta.notices.push(msg!("paging.may_go_on"));
    }
    if let Some(field) = signals.incomplete {
        meta.notices.push(msg!("paging.incomplete", field = field));
    }
    meta.extra = signals.extra;
    Ok(Outcome::of_sink(meta))
}
