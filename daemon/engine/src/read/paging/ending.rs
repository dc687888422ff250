//! The one place that decides whether a list has ended, and whether what was read may pass for it.

use yuan_shared::call::Pages;
use yuan_shared::event::{ListMeta, Meta};
use yuan_shared::field_path::plain_text;
use yuan_shared::paging::Paging;
use yuan_shared::{Amendment, Error, ErrorType, Message, Result, Subtype, msg};

use super::signals::Signals;
use super::source::Source;
use super::tally::Tally;

/// A filtered list may have empty pages, but not without end.
pub const MOST_EMPTY_PAGES: u32 = 25;

/// What shows that no row follows.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum End {
    /// The description says that one reply is all, or which refusal is the end.
    Declared,
    Said,
    Counted,
    EmptyPage,
    RepeatedPage,
    ShortPage,
    NoCursor,
}

/// Why reading stopped.
pub enum Stop {
    Ended(End),
    /// The wanted rows are out. `rest` reads those after them.
    Enough {
        has_more: Option<bool>,
        rest: Option<Pages>,
    },
    /// There is no way to ask for more, and nothing shows whether there is any. The message says so where it matters.
    Unproven(Option<Message>),
}

/// What a reply claims of the rows after it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Claim {
    More,
    Ended(End),
    Nothing,
}

impl Claim {
    /// `rows` and `pages` are those up to the end of this reply, where they are known. Any sign of more outweighs the rest.
    pub fn of(
        signals: &Signals,
        total: Option<u64>,
        rows: Option<u64>,
        pages: Option<u64>,
    ) -> Self {
        let by_total = rows.zip(total).map(|(read, total)| read < total);
        let by_pages = pages.zip(signals.pages).map(|(read, pages)| read < pages);
        match (signals.more, by_total.max(by_pages)) {
            (Some(true), _) | (_, Some(true)) => Self::More,
            (Some(false), _) => Self::Ended(End::Said),
            (None, _) if signals.unclear.is_some() => Self::Nothing,
            (None, Some(false)) => Self::Ended(End::Counted),
            (None, None) => Self::Nothing,
        }
    }

    pub fn has_more(self) -> Option<bool> {
        match self {
            Self::More => Some(true),
            Self::Ended(_) => Some(false),
            Self::Nothing => None,
        }
    }
}

impl End {
    fn explanation(self) -> Message {
        match self {
            Self::Declared => msg!("step.end_declared"),
            Self::Said => msg!("step.end_said"),
            Self::Counted => msg!("step.end_counted"),
            Self::EmptyPage => msg!("step.end_empty"),
            Self::RepeatedPage => msg!("step.end_repeated"),
            Self::ShortPage => msg!("step.end_short"),
            Self::NoCursor => msg!("step.end_no_cursor"),
        }
    }
}

/// Whether the description says that this refusal is how the list ends.
pub fn is_declared_end(paging: &Paging, error: &Error) -> bool {
    let said = [
        plain_text(&error.code),
        error.http_status.unwrap_or(0).to_string(),
    ];
    paging
        .end
        .iter()
        .any(|code| said.contains(&plain_text(code)))
}

/// Whether the service turned the request itself down, as some do past the end of a list.
pub fn is_refusal(error: &Error) -> bool {
    matches!(error.subtype, Subtype::NotFound | Subtype::Refused)
}

pub fn unknown(message: Message) -> Error {
    Error::new(Subtype::PagingUnknown, message)
}

/// The `meta` of a list whose reading stopped so, or the error that keeps it from passing for whole.
pub async fn conclude(
    source: &Source<'_>,
    mut tally: Tally<'_>,
    stop: Result<Stop>,
    is_paged: bool,
) -> Result<Meta> {
    let stop = match stop {
        Ok(stop) => stop,
        Err(error) if is_of_this_machine(&error) => return Err(error),
        Err(error) => {
            let error = explained(source, &tally, error);
            tally.fault(error).map_err(offering_partial)?;
            Stop::Unproven(None)
        }
    };
    if let repeats @ 1.. = tally.keys.repeats() {
        let error = Error::new(
            Subtype::ListChanged,
            msg!("paging.key_repeats", rows = repeats),
        );
        tally.fault(error).map_err(offering_partial)?;
    }
    let mut list = ListMeta {
        total: tally.total,
        ..ListMeta::default()
    };
    match stop {
        Stop::Ended(end) => {
            source.run.verbose(|| end.explanation()).await;
            if let Some(error) = shortfall(source, &tally) {
                tally.fault(error).map_err(offering_partial)?;
            }
            if !tally.is_partial {
                list.has_more = Some(tally.position > tally.span.to);
                if tally.is_counted_from_start && tally.span.from == 0 {
                    list.total = Some(tally.position);
                }
            }
        }
        Stop::Enough { has_more, rest } => {
            list.has_more = if tally.position > tally.span.to {
                Some(true)
            } else {
                has_more
            };
            list.truncated = tally.pages.all && tally.pages.first.is_none();
            list.next = rest;
            if list.has_more.is_none() && !list.truncated && tally.pages.first.is_none() {
                tally.meta.notices.push(msg!("paging.may_go_on"));
            }
        }
        Stop::Unproven(notice) => tally.meta.notices.extend(notice),
    }
    list.truncated |= tally.is_partial;
    if is_paged && tally.pages.first.is_none() {
        list.page_size = Some(tally.span.size);
        if tally.pages.cursor.is_none() {
            list.page = Some(tally.span.page_at(tally.span.from));
        }
    }
    Ok(Meta {
        list: Some(list),
        ..tally.meta
    })
}

/// The error for a list that has ended with fewer rows than its total.
fn shortfall(source: &Source, tally: &Tally) -> Option<Error> {
    let total = tally.total?;
    if tally.sent >= tally.span.share_of(total)
        || source.paging.hidden_rows
        || !tally.is_counted_from_start
    {
        return None;
    }
    let rows = tally.position;
    let error = Error::new(
        Subtype::ListIncomplete,
        msg!("paging.fewer_than_total", rows = rows, total = total),
    );
    Some(error.detail("rows", rows).detail("total", total))
}

/// `--allow-partial` is about the service's list, and does not cover these.
fn is_of_this_machine(error: &Error) -> bool {
    error.subtype == Subtype::Cancelled
        || matches!(
            error.subtype.error_type(),
            ErrorType::Config | ErrorType::Internal
        )
}

/// What a failure after the first page means for the list.
fn explained(source: &Source, tally: &Tally, cause: Error) -> Error {
    if cause.subtype == Subtype::PagingUnknown
        && let Some(mut error) = shortfall(source, tally)
    {
        error.hint = Some(cause.subtype.hint());
        return error;
    }
    if cause.http_status == Some(410) {
        return Error::new(Subtype::ListChanged, msg!("paging.expired"));
    }
    if !is_refusal(&cause) && cause.subtype.error_type() != ErrorType::Network {
        return cause;
    }
    let rows = tally.position;
    let mut error = cause
        .clone()
        .detail("cause", cause.subtype)
        .detail("rows", rows);
    if let Some((_, said)) = cause
        .message
        .args
        .iter()
        .find(|(name, _)| name == "said" || name == "cause")
    {
        error = error.detail("reason", said);
    }
    error.subtype = Subtype::ListIncomplete;
    error.hint = None;
    error.message = match tally.total {
        Some(total) => msg!("paging.cut_short_of_total", rows = rows, total = total),
        None => msg!("paging.cut_short", rows = rows),
    };
    error.detail("total", tally.total)
}

fn offering_partial(error: Error) -> Error {
    match error.subtype {
        Subtype::ListChanged => error.retryable().suggest_with(Amendment::AllowPartial),
        Subtype::ListIncomplete => error.suggest_with(Amendment::AllowPartial),
        _ => error,
    }
}
