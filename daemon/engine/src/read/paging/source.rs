//! Asking for one page.

use serde_json::Value;
use url::Url;
use yuan_shared::event::Meta;
use yuan_shared::paging::{Paging, PagingStyle};
use yuan_shared::service::Scheme;
use yuan_shared::{Error, Result, Subtype, msg};

use super::signals::Signals;
use super::span::USUAL_SIZE;
use crate::auth::session::Session;
use crate::net::response::Response;
use crate::net::throttle::Window;
use crate::reply::answer::{Answer, Rows, meta_of};
use crate::request::prepared::Prepared;
use crate::run::Run;
use crate::send::attempts::Sending;
use crate::send::read::send_read;
use crate::sink::Sink;

/// Where a page starts.
#[derive(Clone, Debug, PartialEq)]
pub enum Position {
    Start,
    /// A page number from 0, or an offset.
    Number(u64),
    Cursor(String),
    Address(Url),
}

pub struct Page {
    pub rows: Rows,
    pub signals: Signals,
    pub meta: Meta,
}

/// The first reply of a read, which may turn out not to be a list.
pub enum Opening {
    Page(Page),
    Record(Answer, Meta),
    Stream(Box<Response>),
}

pub struct Source<'a> {
    pub run: &'a Run,
    pub session: &'a Session,
    pub request: &'a Prepared,
    pub sink: &'a dyn Sink,
    pub paging: Paging,
    pub window: Window,
}

impl Source<'_> {
    pub async fn open(
        &self,
        position: &Position,
        size: Option<u64>,
        download: bool,
    ) -> Result<Opening> {
        let request = self.request_at(position, size)?;
        let window = (*position != Position::Start).then_some(&self.window);
        let response = send_read(
            self.run,
            self.session,
            &request,
            Sending { window, download },
        )
        .await?;
        if response.stream.is_some() {
            return Ok(Opening::Stream(response.into()));
        }
        let meta = meta_of(&self.session.account.service, &response);
        Ok(match Answer::read(&request, &response)? {
            Answer::Rows(rows, around) => Opening::Page(Page {
                signals: Signals::read(&self.paging, &response, &rows, &around),
                rows,
                meta,
            }),
            record => Opening::Record(record, meta),
        })
    }

    pub async fn page(&self, position: &Position, size: Option<u64>) -> Result<Page> {
        match self.open(position, size, false).await? {
            Opening::Page(page) => Ok(page),
            Opening::Record(Answer::Record(json), meta) if json == "{}" => Ok(Page {
                rows: Rows::default(),
                signals: Signals::default(),
                meta,
            }),
            _ => Err(Error::new(Subtype::InvalidReply, msg!("paging.not_a_page"))),
        }
    }

    fn request_at(&self, position: &Position, size: Option<u64>) -> Result<Prepared> {
        let paging = &self.paging;
        let mut request = self.request.clone();
        let size = size.or(paging
            .required
            .then(|| paging.default_size.unwrap_or(USUAL_SIZE)));
        let first = u64::from(paging.style == PagingStyle::Page && !paging.zero_based);
        let place: Option<Value> = match position {
            Position::Address(url) => {
                request.url = self.own_address(url)?;
                return Ok(request);
            }
            // Some services ignore a size that comes without a page.
            Position::Start
                if size.is_some()
                    && matches!(paging.style, PagingStyle::Page | PagingStyle::Offset) =>
            {
                Some(first.into())
            }
            Position::Start => None,
            Position::Number(number) => Some((first + number).into()),
            Position::Cursor(cursor) => Some(cursor.as_str().into()),
        };
        let size = size.map(|size| size.min(paging.max_size.unwrap_or(u64::MAX)).into());
        for (name, value) in [(&paging.param, place), (&paging.size_param, size)] {
            if let (Some(name), Some(value)) = (name, value) {
                request.set_parameter(name, value, paging.in_body);
            }
        }
        Ok(request)
    }

    /// A service behind a proxy often names itself with the wrong scheme. Any other origin is refused.
    fn own_address(&self, url: &Url) -> Result<Url> {
        let own = &self.request.url;
        if url.host() != own.host() || url.port() != own.port() {
            let message = msg!(
                "paging.foreign_link",
                origin = url.origin().ascii_serialization()
            );
            return Err(Error::new(Subtype::ForeignOrigin, message));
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
            self.session.account.service.conventions.scheme,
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
