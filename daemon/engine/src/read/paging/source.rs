//! Asking for one page.

use std::sync::{Arc, OnceLock};

use bytes::Bytes;
use http::StatusCode;
use serde_json::Value;
use url::Url;
use yuan_shared::event::Meta;
use yuan_shared::operation::Kind;
use yuan_shared::paging::{Paging, PagingStyle};
use yuan_shared::reply::Shape;
use yuan_shared::service::Scheme;
use yuan_shared::vocabulary::{Word, word};
use yuan_shared::{Error, ErrorType, Result, Subtype, msg};

use super::ask::Ask;
use super::next::{self, Position};
use super::signals::Signals;
use super::span::USUAL_SIZE;
use crate::net::response::Response;
use crate::net::throttle::Window;
use crate::reply::answer::{Answer, Content, Rows, meta_of};
use crate::reply::complaint::is_empty;
use crate::reply::outline::Outline;
use crate::reply::wrapper::links_to_next;
use crate::request::prepared::Prepared;
use crate::run::Run;
use crate::send::attempts::Sending;
use crate::sink::{Outcome, Returned};

pub struct Page {
    pub rows: Rows,
    pub signals: Signals,
    pub meta: Meta,
    /// It had no body, which is not how a list's own pages look.
    pub is_blank: bool,
}

pub struct Record {
    pub json: Bytes,
    pub meta: Meta,
    pub status: StatusCode,
    /// A header names a next page.
    pub has_next: bool,
}

/// A reply that may turn out not to be a list.
pub enum Opening {
    Whole(Whole),
    Stream(Box<Response>),
}

pub struct Source<'a> {
    pub run: &'a Run,
    pub service: &'a dyn Ask,
    pub request: Prepared,
    pub paging: Paging,
    pub window: Window,
    /// The state of the list that later pages are pinned to.
    pub snapshot: OnceLock<String>,
}

/// A whole reply.
pub enum Whole {
    Page(Box<Page>),
    Record(Box<Record>),
}

impl Whole {
    pub fn of(
        paging: &Paging,
        request: &Prepared,
        response: &Response,
        answer: Answer,
        mut meta: Meta,
    ) -> Self {
        match &answer.content {
            Content::Record(json) => {
                meta.extra = answer.extra();
                Self::Record(Box::new(Record {
                    json: json.clone(),
                    meta,
                    status: response.status,
                    has_next: next::is_in_headers(response),
                }))
            }
            Content::Rows(rows) => {
                let signals = Signals::read(paging, request, response, &answer, rows.len());
                let is_blank = response.body.trim_ascii().is_empty()
                    && response.status != StatusCode::NO_CONTENT
                    && !response.is_json_lines();
                Self::Page(Box::new(Page {
                    rows: rows.clone(),
                    signals,
                    meta,
                    is_blank,
                }))
            }
        }
    }
}

impl Record {
    /// Adds what came in place of rows.
    pub fn explaining(&self, error: Error) -> Error {
        error.detail("details", serde_json::from_slice::<Value>(&self.json).ok())
    }

    /// Whether it is only a part of something longer, though no list can be made out in it.
    pub fn goes_on(&self) -> bool {
        let Some(object) = str::from_utf8(&self.json).ok().and_then(Outline::parse) else {
            return false;
        };
        let has = |wanted: &[Word]| {
            object
                .fields()
                .any(|(name, json)| wanted.contains(&word(name)) && !is_empty(json))
        };
        let has_rows = object.fields().any(|(_, json)| json.starts_with('['));
        let leads_on = has(&[Word::Next, Word::More]) || links_to_next(&object);
        self.has_next || (has_rows && leads_on && !has(&[Word::Identity]))
    }

    pub fn into_outcome(self) -> Outcome {
        Outcome {
            returned: Returned::Record(self.json),
            meta: self.meta,
        }
    }
}

impl Source<'_> {
    /// No page of a write is asked for twice, and none only to test a guess.
    pub fn may_ask_freely(&self) -> bool {
        self.request.is_read()
    }

    pub async fn open(&self, request: &Prepared, how: Sending<'_>) -> Result<Opening> {
        let response = self.service.ask(self.run, request, how).await?;
        if response.stream.is_some() {
            return Ok(Opening::Stream(response.into()));
        }
        let answer = Answer::read(request, &response)?;
        self.run.verbose(|| answer.location.explanation()).await;
        let meta = meta_of(self.service.service(), &response);
        Ok(Opening::Whole(Whole::of(
            &self.paging,
            request,
            &response,
            answer,
            meta,
        )))
    }

    pub async fn page(&self, position: &Position, size: Option<u64>) -> Result<Page> {
        self.page_for(&self.request_at(position, size)?).await
    }

    /// A page that only tests a guess, so that a failure which lasts is an answer too.
    pub async fn probe(&self, request: &Prepared) -> Result<Option<Page>> {
        let mut result = self.page_for(request).await;
        let may_pass =
            |error: &Error| matches!(error.subtype, Subtype::ServerError | Subtype::InvalidReply);
        if self.may_ask_freely() && result.as_ref().is_err_and(may_pass) {
            result = self.page_for(request).await;
        }
        match result {
            Ok(page) => Ok(Some(page)),
            Err(error) if error.subtype == Subtype::Cancelled => Err(error),
            Err(error)
                if matches!(
                    error.subtype.error_type(),
                    ErrorType::Api | ErrorType::Network
                ) =>
            {
                Ok(None)
            }
            Err(error) => Err(error),
        }
    }

    async fn page_for(&self, request: &Prepared) -> Result<Page> {
        match self
            .open(
                request,
                Sending {
                    window: Some(&self.window),
                    ..Sending::default()
                },
            )
            .await?
        {
            Opening::Whole(Whole::Page(page)) => Ok(*page),
            Opening::Whole(Whole::Record(record)) => Err(record.explaining(not_a_page())),
            Opening::Stream(_) => Err(not_a_page()),
        }
    }

    /// From now on a reply is known to be a page, of the snapshot that the first one names.
    pub fn expect_pages_like(&mut self, first: &Page) {
        let reply = &mut Arc::make_mut(&mut self.request.operation).reply;
        reply.shape = Shape::List;
        if let Some(snapshot) = &first.signals.snapshot {
            self.snapshot.get_or_init(|| snapshot.clone());
        }
    }

    pub fn request_at(&self, position: &Position, size: Option<u64>) -> Result<Prepared> {
        let paging = &self.paging;
        let mut request = self.request.clone();
        let size = size.or(paging
            .required
            .then(|| paging.default_size.unwrap_or(USUAL_SIZE)));
        let first = u64::from(paging.style == PagingStyle::Page && paging.zero_based != Some(true));
        let place: Option<Value> = match position {
            Position::Address(url) => {
                request.url = self.own_address(url)?;
                return Ok(request);
            }
            // Some services ignore a size that comes without a page.
            Position::Start if size.is_some() && paging.is_numbered() => Some(first.into()),
            Position::Start => None,
            Position::Number(number) => Some(first.saturating_add(*number).into()),
            Position::Cursor(cursor) => Some(self.typed_cursor(cursor)),
        };
        let size = size.map(|size| size.min(paging.max_size.unwrap_or(u64::MAX)).into());
        let snapshot = self.snapshot.get().map(|token| token.as_str().into());
        for (name, value) in [
            (&paging.param, place),
            (&paging.size_param, size),
            (&paging.snapshot, snapshot),
        ] {
            if let (Some(name), Some(value)) = (name, value) {
                request.set_parameter(name, value, paging.in_body)?;
            }
        }
        Ok(request)
    }

    /// In a body, a cursor that the description calls a number must be one.
    fn typed_cursor(&self, cursor: &str) -> Value {
        let input = self
            .request
            .operation
            .inputs
            .iter()
            .find(|input| Some(&input.name) == self.paging.param.as_ref());
        match input {
            Some(input) if self.paging.in_body && input.kind == Kind::Integer => cursor
                .parse::<serde_json::Number>()
                .map_or_else(|_| cursor.into(), Value::Number),
            _ => cursor.into(),
        }
    }

    /// A service behind a proxy often names itself with the wrong scheme. Any other origin is refused, and so is another
    /// route for a write.
    fn own_address(&self, url: &Url) -> Result<Url> {
        let own = &self.request.url;
        if url.host() != own.host() || url.port() != own.port() {
            let message = msg!(
                "paging.foreign_link",
                origin = url.origin().ascii_serialization()
            );
            return Err(Error::new(Subtype::ForeignOrigin, message));
        }
        if !self.request.method.is_safe()
            && url.path().trim_end_matches('/') != own.path().trim_end_matches('/')
        {
            return Err(Error::new(
                Subtype::PagingUnknown,
                msg!("paging.unclear", field = url.path()),
            ));
        }
        let mut address = own.clone();
        address.set_path(url.path());
        address.set_query(url.query());
        Ok(address)
    }

    /// A position as `--page-cursor` spells it, with the rows to skip there. An address gives only its query, so
    /// that no cursor can name another operation.
    pub fn spell(&self, position: &Position, skip: u64) -> Option<String> {
        let holds_token = matches!(
            self.service.service().conventions.scheme,
            Scheme::Query { .. }
        );
        match position {
            Position::Cursor(cursor) => Some(format!("{skip}:{cursor}")),
            Position::Address(url) if url.path() == self.request.url.path() && !holds_token => {
                Some(format!("{skip}@{}", url.query()?))
            }
            Position::Start => Some(format!("{skip}:")),
            _ => None,
        }
    }

    pub fn parse(&self, spelled: &str) -> Result<(Position, u64)> {
        let digits = spelled.bytes().take_while(u8::is_ascii_digit).count();
        let mut url = self.request.url.clone();
        let position = match spelled[digits..].split_at_checked(1) {
            Some((":", "")) => Some(Position::Start),
            Some((":", cursor))
                if matches!(self.paging.style, PagingStyle::Cursor | PagingStyle::LastId) =>
            {
                Some(Position::Cursor(cursor.into()))
            }
            Some(("@", query)) => {
                url.set_query(Some(query));
                (!url
                    .query_pairs()
                    .any(|(name, _)| name.eq_ignore_ascii_case("_method")))
                .then_some(Position::Address(url))
            }
            _ => None,
        };
        position
            .zip(spelled[..digits].parse().ok())
            .ok_or_else(|| Error::new(Subtype::InvalidValue, msg!("paging.bad_cursor")))
    }
}

pub fn not_a_page() -> Error {
    Error::new(Subtype::InvalidReply, msg!("paging.not_a_page"))
}
