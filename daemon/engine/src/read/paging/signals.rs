//! What one reply says about the rest of its list.

use serde_json::{Map, Value};
use yuan_shared::FieldPath;
use yuan_shared::field_path::plain_text;
use yuan_shared::paging::{Paging, PagingStyle};
use yuan_shared::vocabulary::{Word, bare, hints_at_more, word};

use super::next::{self, Link, Position, position_in};
use crate::net::response::Response;
use crate::reply::answer::Answer;
use crate::reply::extra::{Field, extra_of, fields_around};
use crate::request::prepared::Prepared;

#[derive(Default)]
pub struct Signals {
    pub total: Option<u64>,
    /// How many pages there are, at the size that the service used.
    pub pages: Option<u64>,
    /// Whether a page follows, where a flag says so.
    pub flag: Option<bool>,
    /// The same, by that flag or by whether a next page is named.
    pub more: Option<bool>,
    pub next: Option<Position>,
    /// What may be the next page, though nothing names it so. It promises nothing.
    pub guess: Option<Position>,
    /// Whether a page comes before this one.
    pub has_previous: Option<bool>,
    /// A field that seems to speak of more rows, in a way that is not understood.
    pub unclear: Option<String>,
    /// A field that says that rows are missing.
    pub incomplete: Option<String>,
    pub snapshot: Option<String>,
    /// What the wrapper holds besides rows and paging.
    pub extra: Map<String, Value>,
}

/// The parts of a reply in which signals are looked for.
struct Reply<'a> {
    paging: &'a Paging,
    request: &'a Prepared,
    response: &'a Response,
    around: &'a Value,
    fields: Vec<Field<'a>>,
    links: Vec<Link>,
}

impl Signals {
    pub fn read(
        paging: &Paging,
        request: &Prepared,
        response: &Response,
        answer: &Answer,
        rows: u64,
    ) -> Self {
        let fields = fields_around(&answer.around, &answer.location.path);
        let reply = Reply {
            paging,
            request,
            response,
            around: &answer.around,
            links: next::links(response, &fields),
            fields,
        };
        let (has_place_for_next, next) = reply.next();
        let unclear = if next.is_none() {
            reply.unclear()
        } else {
            None
        };
        let flag = reply.flag();
        let more = match flag {
            None if next.is_some() => Some(true),
            None if has_place_for_next && unclear.is_none() => Some(false),
            flag => flag,
        };
        let total = reply.total(rows, more);
        Self {
            guess: if next.is_none() && more != Some(false) {
                reply.guess()
            } else {
                None
            },
            pages: reply.pages(),
            has_previous: reply.has_previous(),
            incomplete: reply
                .named(Word::Incomplete)
                .find(|field| field.value == true)
                .map(|field| field.name.to_owned()),
            snapshot: paging
                .snapshot
                .as_ref()
                .and_then(|name| {
                    reply
                        .fields
                        .iter()
                        .find(|field| field.name == name)?
                        .value
                        .as_str()
                })
                .map(str::to_owned),
            extra: extra_of(
                reply
                    .fields
                    .iter()
                    .filter(|field| !reply.is_paging(field, total, rows)),
            ),
            total,
            flag,
            more,
            next,
            unclear,
        }
    }
}

impl Reply<'_> {
    fn named(&self, wanted: Word) -> impl Iterator<Item = &Field<'_>> {
        self.fields.iter().filter(move |field| field.word == wanted)
    }

    fn link(&self, relations: &[&str]) -> Option<&Link> {
        self.links
            .iter()
            .find(|link| relations.iter().any(|relation| link.is(relation)))
    }

    /// The value at a path that the description gives: in the body, or as `header.NAME`.
    fn declared(&self, path: &Option<FieldPath>) -> Option<Value> {
        let path = path.as_ref()?;
        let in_header = || {
            let text = self
                .response
                .header(path.to_string().strip_prefix("header.")?)?;
            Some(
                text.parse::<bool>()
                    .map_or_else(|_| text.into(), Value::Bool),
            )
        };
        Some(
            path.get(self.around)
                .cloned()
                .or_else(in_header)
                .unwrap_or_default(),
        )
    }

    /// Whether the reply has a place for its next page, and what that holds.
    fn next(&self) -> (bool, Option<Position>) {
        let (paging, url) = (self.paging, &self.response.url);
        if paging.style != PagingStyle::LastId
            && let Some(value) = self.declared(&paging.next)
        {
            return (true, position_in(&value, url));
        }
        let takes_cursor = paging.style == PagingStyle::Cursor;
        let mut places: Vec<_> = self.named(Word::Next).collect();
        if places.is_empty() && takes_cursor {
            places.extend(self.fields.iter().filter(|field| {
                field.word == Word::Cursor || paging.param.as_deref() == Some(field.name)
            }));
        }
        let headers = next::in_headers(self.response);
        let hinted = || {
            self.named(Word::Other)
                .filter(|field| hints_at_more(field.name))
        };
        let is_usable =
            |position: &Position| takes_cursor || matches!(position, Position::Address(_));
        let mut by_hint = hinted()
            .filter_map(|field| position_in(field.value, url))
            .filter(is_usable);
        let for_parameter = || match paging.param {
            None => places
                .iter()
                .copied()
                .chain(hinted())
                .find_map(|field| next::for_parameter(field, self.request)),
            Some(_) => None,
        };
        let next = for_parameter()
            .or_else(|| {
                self.link(&["next"])
                    .map(|link| Position::Address(link.target.clone()))
            })
            .or_else(|| {
                places
                    .iter()
                    .map(|field| field.value)
                    .chain(&headers)
                    .find_map(|value| position_in(value, url))
            })
            .or_else(|| by_hint.next());
        let is_linked = self.link(&["prev", "previous", "first", "last"]).is_some();
        (
            is_linked || !places.is_empty() || headers.iter().any(Value::is_string),
            next,
        )
    }

    fn guess(&self) -> Option<Position> {
        // The one piece of opaque text in the wrapper of a list that takes a cursor.
        let is_asked = |text: &str| {
            self.request.url.query_pairs().any(|(name, value)| {
                value == text && Some(name.as_ref()) != self.paging.size_param.as_deref()
            }) || self.request.path_values.iter().any(|value| value == text)
        };
        let is_opaque =
            |text: &&str| !text.is_empty() && !text.contains([' ', '/']) && !is_asked(text);
        let texts: Vec<_> = self
            .named(Word::Other)
            .filter_map(|field| field.value.as_str())
            .filter(is_opaque)
            .collect();
        let may_guess =
            self.paging.style == PagingStyle::Cursor && !self.request.operation.reply.has_cursor;
        next::unnamed_address(self.response, &self.fields).or(match texts.as_slice() {
            [only] if may_guess => Some(Position::Cursor((*only).into())),
            _ => None,
        })
    }

    fn flag(&self) -> Option<bool> {
        if let Some(value) = self.declared(&self.paging.more) {
            return Some(value == true);
        }
        let truth = |field: &Field| {
            field
                .value
                .as_bool()
                .or_else(|| plain_text(field.value).parse().ok())
        };
        let by_name = self.named(Word::More).find_map(truth).or_else(|| {
            self.named(Word::Last)
                .find_map(truth)
                .map(|is_last| !is_last)
        });
        by_name.or_else(|| {
            next::in_headers(self.response)
                .iter()
                .find_map(Value::as_bool)
        })
    }

    fn unclear(&self) -> Option<String> {
        let is_set = |value: &Value| {
            value == true
                || value.as_object().is_some_and(|inner| !inner.is_empty())
                || position_in(value, &self.response.url).is_some()
        };
        let speaks_of_more = |field: &&Field| match field.word {
            Word::Other => hints_at_more(field.name) && is_set(field.value),
            Word::Cursor | Word::Next => is_set(field.value),
            _ => false,
        };
        self.fields
            .iter()
            .find(speaks_of_more)
            .map(|field| field.name.to_owned())
    }

    fn in_header(&self, wanted: Word) -> Option<u64> {
        self.response.headers.iter().find_map(|(name, value)| {
            // Such as `X-Total-Count`, `X-WP-TotalPages` or `X-Pagination-Total`.
            let name = &name.as_str()[name.as_str().find("total")?..];
            if word(name) != wanted {
                return None;
            }
            value.to_str().ok()?.trim().parse().ok()
        })
    }

    fn total(&self, rows: u64, more: Option<bool>) -> Option<u64> {
        let counted = |wanted| self.named(wanted).find_map(|field| number(field.value));
        let in_range = || {
            let (unit, total) = self.response.header("content-range")?.rsplit_once('/')?;
            if unit.starts_with("bytes") {
                None
            } else {
                total.parse().ok()
            }
        };
        // Beside a `next` it counts all rows; elsewhere it may count only these.
        let count = counted(Word::Count).filter(|count| {
            *count > rows || (more == Some(false) && self.paging.style == PagingStyle::Link)
        });
        let total = match self.declared(&self.paging.total) {
            Some(value) => number(&value),
            None => counted(Word::Total)
                .or_else(|| self.in_header(Word::Total))
                .or_else(in_range)
                .or(count)
                .or_else(|| counted(Word::Remaining)?.checked_add(rows)),
        };
        // A total below the rows at hand is a placeholder.
        total.filter(|total| *total >= rows)
    }

    fn pages(&self) -> Option<u64> {
        let by_last_link = || {
            let mut query = self.link(&["last"])?.target.query_pairs();
            let (_, last) =
                query.find(|(name, _)| Some(name.as_ref()) == self.paging.param.as_deref())?;
            let from_zero = self.paging.zero_based == Some(true);
            Some(last.parse::<u64>().ok()?.saturating_add(from_zero.into()))
        };
        let counted = self
            .named(Word::Pages)
            .find_map(|field| number(field.value))
            .or_else(|| self.in_header(Word::Pages));
        match self.paging.style {
            PagingStyle::Page => counted.or_else(by_last_link),
            _ => counted,
        }
    }

    fn has_previous(&self) -> Option<bool> {
        let by_field = self
            .fields
            .iter()
            .find_map(|field| match bare(field.name).as_str() {
                "first" | "isfirst" | "isfirstpage" => {
                    field.value.as_bool().map(|is_first| !is_first)
                }
                "previous" | "prev" | "prevpageurl" | "hasprevious" | "haspreviouspage" => Some(
                    !field.value.is_null()
                        && field.value != false
                        && field.value != ""
                        && field.value != 0,
                ),
                _ => None,
            });
        by_field.or_else(|| self.link(&["prev", "previous"]).map(|_| true))
    }

    /// Whether `meta` says in its own words what the field says.
    fn is_paging(&self, field: &Field, total: Option<u64>, rows: u64) -> bool {
        match field.word {
            Word::Total | Word::Count => {
                number(field.value).is_some_and(|count| Some(count) == total || count == rows)
            }
            Word::Remaining
            | Word::Pages
            | Word::More
            | Word::Last
            | Word::Next
            | Word::Cursor
            | Word::Position => true,
            Word::Incomplete => field.value == false,
            _ => self.paging.snapshot.as_deref() == Some(field.name),
        }
    }
}

fn number(value: &Value) -> Option<u64> {
    // A search engine says so where it stopped counting.
    if value
        .get("relation")
        .is_some_and(|relation| relation != "eq")
    {
        return None;
    }
    value
        .as_u64()
        .or_else(|| value.as_str()?.parse().ok())
        .or_else(|| value.get("value")?.as_u64())
}
