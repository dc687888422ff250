//! The request's side of paging, from the names, types and descriptions of an operation's inputs.

use serde_json::Value;
use yuan_shared::Result;
use yuan_shared::operation::{Kind, Place};
use yuan_shared::paging::{Paging, PagingStyle};
use yuan_shared::vocabulary::parameters;

use super::inputs::Slot;
use crate::document::extension::overlaid;
use crate::document::{Document, Fault};
use crate::prose::plain;
use crate::words::{among, squash};

type Test = fn(&Slot) -> bool;

/// The names of a position in each style, and what its input must be like, in order of preference.
const POSITIONS: &[(PagingStyle, &str, Test)] = &[
    (PagingStyle::Page, parameters::PAGES, is_counter),
    (PagingStyle::Offset, parameters::OFFSETS, is_counter),
    (PagingStyle::Cursor, parameters::CURSORS, |slot| {
        slot.input.kind != Kind::Boolean
    }),
    (PagingStyle::LastId, parameters::LAST_IDS, |_| true),
    (PagingStyle::Cursor, "page offset", is_token),
];
/// These count only beside a page size.
const VAGUE_POSITIONS: &[(PagingStyle, &str, Test)] = &[
    (PagingStyle::Page, parameters::VAGUE_PAGES, is_number),
    (PagingStyle::Offset, parameters::VAGUE_OFFSETS, counts_rows),
    (PagingStyle::Cursor, "after", |slot| {
        mentions(slot, &["cursor"]) && !mentions(slot, &["link header"])
    }),
];
const ZERO_BASED: &[&str] = &[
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
];

const ONE_BASED: &[&str] = &[
    "1-based",
    "one-based",
    "1-indexed",
    "from 1",
    "at 1",
    "从1",
    "从 1",
];

/// Which way the fields of a body page, if they have a position: at its top, or within one of its objects.
pub fn infer_in_body<'a>(document: &'a Document, slots: &[Slot<'a>]) -> Option<Paging> {
    let with_position =
        |slots: &[Slot]| infer(slots, Place::Body).filter(|paging| paging.param.is_some());
    let within = |group: &Slot<'a>| {
        let fields = group.schema.fields().into_iter();
        let inner: Vec<_> = fields
            .filter_map(|(name, field)| {
                Slot::new(document, name, Place::Body, field.schema, false).ok()
            })
            .collect();
        let mut paging = with_position(&inner).filter(|paging| paging.size_param.is_some())?;
        for name in paging.param.iter_mut().chain(&mut paging.size_param) {
            *name = format!("{}.{name}", group.input.name);
        }
        Some(paging)
    };
    let mut groups = slots.iter().filter(|slot| {
        slot.input.place == Place::Body && slot.input.kind == Kind::Object && !slot.input.list
    });
    with_position(slots).or_else(|| groups.find_map(within))
}

/// Which way an operation's inputs page, if they seem to.
pub fn infer(slots: &[Slot], place: Place) -> Option<Paging> {
    let named: Vec<_> = slots
        .iter()
        .filter(|slot| slot.input.place == place && !slot.input.list)
        .map(|slot| (squash(&slot.input.name), slot))
        .collect();
    let find = |names: &str, fits: Test| {
        names.split_ascii_whitespace().find_map(|wanted| {
            let (_, slot) = named
                .iter()
                .find(|(name, slot)| name == wanted && fits(slot))?;
            Some(slot.input.name.clone())
        })
    };
    let mut sure_size = find(parameters::SIZES, may_count);
    // A search that offers `offset` with `limit`, and `page` with `hitsPerPage`, ignores a size of the other pair.
    if sure_size.as_deref().is_none_or(|name| name == "limit")
        && find(parameters::PAGES, is_counter).is_some()
    {
        let per_page = named
            .iter()
            .find(|(name, slot)| name.ends_with("perpage") && may_count(slot));
        sure_size = per_page
            .map(|(_, slot)| slot.input.name.clone())
            .or(sure_size);
    }
    let size = sure_size
        .clone()
        .or_else(|| find(parameters::VAGUE_SIZES, is_number));
    let vague = if size.is_some() { VAGUE_POSITIONS } else { &[] };
    let position = POSITIONS
        .iter()
        .chain(vague)
        .find_map(|(style, names, fits)| Some((*style, find(names, *fits)?)));
    let (style, param, size_param) = match position {
        Some((style, param)) if size.as_ref() == Some(&param) => (style, Some(param), None),
        Some((style, param)) => (style, Some(param), size),
        None => (PagingStyle::Link, None, Some(sure_size?)),
    };
    let mut paging = Paging {
        style,
        param,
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
    paging.default_size = paging.default_size.filter(is_size);
    paging.max_size = paging.max_size.filter(is_size);
    paging.required |= position.iter().chain(&size).any(|slot| slot.input.required);
    if let Some(page) = position
        && paging.style == PagingStyle::Page
    {
        let stated = match (number(page, "default"), number(page, "minimum")) {
            _ if mentions(page, ZERO_BASED) => Some(true),
            (Some(0), _) => Some(true),
            (Some(1), _) | (_, Some(1)) => Some(false),
            _ => mentions(page, ONE_BASED).then_some(false),
        };
        paging.zero_based = paging.zero_based.or(stated);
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
    let place = if paging.in_body {
        Place::Body
    } else {
        Place::Query
    };
    slot.input.place == place && Some(&slot.input.name) == name.as_ref()
}

/// The operation's own declaration, else the service's if the operation has its parameters.
pub fn declared<'a>(
    document: &'a Document,
    operation: &Value,
    common: Option<&Paging>,
    slots: &[Slot<'a>],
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
                .or_else(|| infer_in_body(document, slots))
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
        Some(base) if restyled(&base) => overlaid(
            &Paging {
                size_param: base.size_param,
                ..Paging::default()
            },
            declaration,
        )?,
        base => overlaid(&base.unwrap_or_default(), declaration)?,
    };
    if paging.param.is_none() && !matches!(paging.style, PagingStyle::Link | PagingStyle::None) {
        return Err(document.fault(declaration, Fault::PagingNeedsParam));
    }
    Ok(paging)
}

/// Whether yuan fills in this input as it pages, so that it has no flag.
pub fn replaces(paging: &Paging, slot: &Slot) -> bool {
    let numbered = matches!(paging.style, PagingStyle::Page | PagingStyle::Offset);
    carries(paging, slot, &paging.size_param)
        || carries(paging, slot, &paging.snapshot)
        || (paging.style == PagingStyle::Page && is_of_other_pair(paging, slot))
        || (numbered && carries(paging, slot, &paging.param))
}

/// The `limit` beside a size such as `hitsPerPage`.
fn is_of_other_pair(paging: &Paging, slot: &Slot) -> bool {
    let size = paging.size_param.as_deref().map(squash).unwrap_or_default();
    size.ends_with("perpage")
        && !among(&size, parameters::SIZES)
        && carries(paging, slot, &Some("limit".into()))
}

fn is_number(slot: &Slot) -> bool {
    matches!(slot.input.kind, Kind::Integer | Kind::Number)
}

/// Many documents call every query parameter a string.
fn may_count(slot: &Slot) -> bool {
    is_number(slot) || matches!(slot.input.kind, Kind::String | Kind::Any)
}

fn is_counter(slot: &Slot) -> bool {
    may_count(slot) && !is_token(slot)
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
    let description = plain(slot.description(), 600).to_lowercase();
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
    let text = plain(description, 600)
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
            if !only_filler {
                return None;
            }
            digits
                .split(|c: char| !c.is_ascii_digit())
                .next()?
                .parse()
                .ok()
        })
}
