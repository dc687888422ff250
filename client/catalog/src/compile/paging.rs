//! The request's side of paging, from the names, types and descriptions of an operation's inputs.

use serde_json::Value;
use yuan_shared::Result;
use yuan_shared::operation::{Kind, Place};
use yuan_shared::paging::{Paging, PagingStyle};

use super::inputs::Slot;
use crate::document::Document;
use crate::words::{among, squash};

// Each list is in order of preference, with case and punctuation gone.
const PAGES: &str =
    "page pagenumber pagenum pageno pageindex pageidx currentpage curpage pagecurrent";
const OFFSETS: &str = "offset skip pageoffset startindex startat firstresult";
const CURSORS: &str = "cursor pagetoken nextpagetoken nexttoken nextcursor pagecursor startcursor continuationtoken \
    continuation continue paginationtoken pageafter marker nextpage scrollid bookmark";
const LAST_IDS: &str = "startingafter afterid lastid";
const SIZES: &str = "perpage pagesize pagelimit limit maxresults itemsperpage resultsperpage countperpage pagelen \
    maxpagesize maxitems maxrecords top take";
/// These mean paging only beside a partner: alone, `size` may be a picture's and `start` a date.
const VAGUE_PAGES: &str = "current p pn";
const VAGUE_OFFSETS: &str = "start from first";
const VAGUE_SIZES: &str = "size count rows max num per ps length first";

/// Which way an operation's inputs page, if they seem to.
pub fn infer(slots: &[Slot], place: Place) -> Option<Paging> {
    let named: Vec<_> = slots
        .iter()
        .filter(|slot| slot.input.place == place && !slot.input.list)
        .map(|slot| (squash(&slot.input.name), slot))
        .collect();
    let find = |names: &str, fits: fn(&Slot) -> bool| {
        names
            .split_ascii_whitespace()
            .find_map(|wanted| {
                named
                    .iter()
                    .find(|(name, slot)| name == wanted && fits(slot))
            })
            .map(|(_, slot)| *slot)
    };
    let sure_size = find(SIZES, may_count);
    let size = sure_size.or_else(|| find(VAGUE_SIZES, is_number));
    let position = None
        .or_else(|| {
            Some((
                PagingStyle::Page,
                find(PAGES, |slot| may_count(slot) && !is_token(slot))?,
            ))
        })
        .or_else(|| {
            Some((
                PagingStyle::Offset,
                find(OFFSETS, |slot| may_count(slot) && !is_token(slot))?,
            ))
        })
        .or_else(|| {
            Some((
                PagingStyle::Cursor,
                find(CURSORS, |slot| slot.input.kind != Kind::Boolean)?,
            ))
        })
        .or_else(|| Some((PagingStyle::LastId, find(LAST_IDS, |_| true)?)))
        .or_else(|| Some((PagingStyle::Cursor, find("page offset", is_token)?)))
        .or_else(|| Some((PagingStyle::Page, size.and(find(VAGUE_PAGES, is_number))?)))
        .or_else(|| {
            Some((
                PagingStyle::Offset,
                size.and(find(VAGUE_OFFSETS, counts_rows))?,
            ))
        })
        .or_else(|| {
            Some((
                PagingStyle::Cursor,
                size.and(find("after", |slot| {
                    mentions(slot, &["cursor"]) && !mentions(slot, &["link header"])
                }))?,
            ))
        });
    let (style, position) = match position {
        Some((style, slot)) => (style, Some(slot)),
        None => (PagingStyle::Link, None),
    };
    let size = if position.is_some() {
        size
    } else {
        Some(sure_size?)
    };
    let name = |slot: &Slot| slot.input.name.clone();
    let size_param = size
        .map(name)
        .filter(|size| Some(size) != position.map(name).as_ref());
    let mut paging = Paging {
        style,
        param: position.map(name),
        size_param,
        in_body: place == Place::Body,
        ..Paging::default()
    };
    measure(&mut paging, slots);
    Some(paging)
}

/// Takes the numbers from the schemas of the paging parameters.
fn measure(paging: &mut Paging, slots: &[Slot]) {
    let (position, size) = (
        find(slots, paging, &paging.param),
        find(slots, paging, &paging.size_param),
    );
    let number = |slot: &Slot, keyword| slot.schema.get(keyword).and_then(whole_number);
    // A size that `--page-size` would refuse stands for "no limit", and positions counted in it would overflow.
    let is_size = |size: &u64| (1..=u32::MAX.into()).contains(size);
    (paging.default_size, paging.max_size) = (
        paging.default_size.filter(is_size),
        paging.max_size.filter(is_size),
    );
    paging.required |= position.iter().chain(&size).any(|slot| slot.input.required);
    if let Some(page) = position.filter(|_| paging.style == PagingStyle::Page) {
        let in_prose = mentions(
            page,
            &[
                "zero-based",
                "zero based",
                "0-based",
                "zero-indexed",
                "0-indexed",
                "from 0",
                "at 0",
                "(0..",
                "从0",
                "从 0",
            ],
        );
        paging.zero_based |= in_prose || number(page, "default") == Some(0);
    }
    if let Some(size) = size {
        paging.default_size = paging
            .default_size
            .or(number(size, "default").filter(is_size));
        let stated = number(size, "maximum").or_else(|| maximum_in_prose(size.description()));
        // A bound that is only that of the integer type says nothing of the service.
        paging.max_size = paging.max_size.or(stated
            .filter(|most| (1..=100_000).contains(most) && Some(*most) >= paging.default_size));
    }
}

fn find<'s, 'a>(
    slots: &'s [Slot<'a>],
    paging: &Paging,
    name: &Option<String>,
) -> Option<&'s Slot<'a>> {
    slots.iter().find(|slot| carries(paging, slot, name))
}

fn carries(paging: &Paging, slot: &Slot, name: &Option<String>) -> bool {
    Some(&slot.input.name) == name.as_ref()
        && slot.input.place
            == if paging.in_body {
                Place::Body
            } else {
                Place::Query
            }
}

/// The operation's own declaration, else the service's if the operation has its parameters.
pub fn declared(
    document: &Document,
    operation: &Value,
    common: Option<&Paging>,
    slots: &[Slot],
) -> Result<Option<Paging>> {
    let fitting = common.and_then(|common| {
        [common.in_body, !common.in_body]
            .into_iter()
            .map(|in_body| Paging {
                in_body,
                ..common.clone()
            })
            .find(|paging| {
                let key = if paging.param.is_some() {
                    &paging.param
                } else {
                    &paging.size_param
                };
                find(slots, paging, key).is_some()
            })
    });
    let mut paging = match operation.get("x-yuan-paging") {
        Some(own) => amend(
            document,
            own,
            fitting
                .or_else(|| infer(slots, Place::Query))
                .or_else(|| infer(slots, Place::Body)),
        )?,
        None => match (fitting, common) {
            (Some(fitting), _) => fitting,
            // A declaration that names no parameter adds to what is inferred.
            (
                None,
                Some(Paging {
                    param: None,
                    size_param: None,
                    ..
                }),
            ) => match infer(slots, Place::Query) {
                Some(inferred) => amend(document, &document.root["x-yuan-paging"], Some(inferred))?,
                None => return Ok(None),
            },
            _ => return Ok(None),
        },
    };
    measure(&mut paging, slots);
    Ok(Some(paging))
}

/// `base` with the keys of a declaration in place of its own.
fn amend(document: &Document, declaration: &Value, base: Option<Paging>) -> Result<Paging> {
    let declared: Paging = document.read("x-yuan-paging", declaration)?;
    let restyled =
        |base: &Paging| declaration.get("style").is_some() && base.style != declared.style;
    let paging = match base {
        _ if declared.style == PagingStyle::None => declared,
        Some(base) if restyled(&base) => super::operation::overlaid(
            &Paging {
                size_param: base.size_param,
                ..Paging::default()
            },
            declaration,
        )?,
        base => super::operation::overlaid(&base.unwrap_or_default(), declaration)?,
    };
    if paging.param.is_none() && !matches!(paging.style, PagingStyle::Link | PagingStyle::None) {
        return Err(document.fault(declaration, fault!("catalog.paging_needs_param")));
    }
    Ok(paging)
}

/// Whether `--page` or `--page-size` stands in for this input.
pub fn replaces(paging: &Paging, slot: &Slot) -> bool {
    let numbered = matches!(paging.style, PagingStyle::Page | PagingStyle::Offset);
    carries(paging, slot, &paging.size_param) || (numbered && carries(paging, slot, &paging.param))
}

fn is_number(slot: &Slot) -> bool {
    matches!(slot.input.kind, Kind::Integer | Kind::Number)
}

/// Many documents call every query parameter a string.
fn may_count(slot: &Slot) -> bool {
    is_number(slot) || matches!(slot.input.kind, Kind::String | Kind::Any)
}

fn counts_rows(slot: &Slot) -> bool {
    is_number(slot)
        && !mentions(slot, &["time", "date", "epoch", "second", "时间"])
        && slot.schema.text("format") != "int64"
}

/// A string `page` is a token, unless something says that it is a number in quotes.
fn is_token(slot: &Slot) -> bool {
    let numeric = ["default", "example"]
        .iter()
        .any(|keyword| slot.schema.get(keyword).and_then(whole_number).is_some());
    let counted = numeric
        || slot.description().is_empty()
        || mentions(slot, &["number", "index", "skip", "页码"]);
    may_count(slot)
        && !is_number(slot)
        && (mentions(slot, &["cursor", "token", "opaque"]) || !counted)
}

fn mentions(slot: &Slot, phrases: &[&str]) -> bool {
    let description = crate::prose::plain(slot.description(), 600).to_lowercase();
    phrases.iter().any(|phrase| description.contains(phrase))
}

fn whole_number(value: &Value) -> Option<u64> {
    yuan_shared::field_path::plain_text(value)
        .trim_end_matches(".0")
        .parse()
        .ok()
}

/// The 100 of "max 100", "between 1 and 100", "up to 100" or "最大 100".
fn maximum_in_prose(description: &str) -> Option<u64> {
    let text = crate::prose::plain(description, 600)
        .to_lowercase()
        .replace(",000", "000");
    let leads = [
        "maximum",
        "max",
        "between 1 and",
        "from 1 to",
        "up to",
        "at most",
        "no more than",
        "最大",
        "最多",
        "上限",
        "不超过",
    ];
    leads
        .iter()
        .flat_map(|lead| text.split(lead).skip(1))
        .find_map(|after| {
            let (gap, digits) = after.split_at(after.find(|c: char| c.is_ascii_digit())?);
            let only_filler = gap
                .split(|c: char| !c.is_alphabetic())
                .all(|word| word.is_empty() || among(word, "is of value allowed 值 为 值为"));
            digits
                .split(|c: char| !c.is_ascii_digit())
                .next()?
                .parse()
                .ok()
                .filter(|_| only_filler)
        })
}
