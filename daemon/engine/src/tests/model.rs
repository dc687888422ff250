//! Lists from simulated services of random style, caps, faults and concurrent changes. `YUAN_PAGING_SEEDS` makes them more.
//!
//! A healthy service is never an error. Any other gives the true rows or an error, wherever a reply showed its fault.

use std::collections::HashSet;

use fastrand::Rng;
use serde_json::json;
use yuan_shared::call::{Call, Pages};
use yuan_shared::operation::Risk;
use yuan_shared::paging::{Paging, PagingStyle};

use super::rig::{Reply, Rig, Seen, call};

#[derive(Clone, Copy, Debug, PartialEq)]
enum Style {
    Page,
    PageFromZero,
    Offset,
    Cursor,
    /// Under a name that no vocabulary has.
    OddCursor,
    LastId,
    LinkHeader,
    NextField,
    NextHeader,
    OddAddress,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Total {
    None,
    Field,
    Header,
    /// It counts only the rows of each page.
    OfThePage,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum PastTheEnd {
    Empty,
    LastPage,
    FirstPage,
    NotFound,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Trouble {
    None,
    /// Requests fail now and then.
    Faults,
    /// Every page from this row on fails, or is blank.
    BreaksAt(usize),
    /// It gives nothing from this row on, though it counts more.
    StopsAt(usize),
    /// Before this request, a row is added at the start or the end, or deleted.
    AddsFirst(usize),
    AddsLast(usize),
    DeletesFirst(usize),
}

#[derive(Clone, Debug)]
struct Service {
    style: Style,
    rows: usize,
    /// It gives no more than this at a time, whatever it is asked.
    cap: usize,
    total: Total,
    has_flag: bool,
    is_bare: bool,
    in_body: bool,
    /// The description says where pages start.
    is_base_described: bool,
    key: &'static str,
    past_the_end: PastTheEnd,
    trouble: Trouble,
}

fn pick<T: Copy>(random: &mut Rng, choices: &[T]) -> T {
    choices[random.usize(..choices.len())]
}

impl Service {
    fn random(random: &mut Rng) -> Self {
        use Style::*;
        let style = pick(
            random,
            &[
                Page,
                Page,
                PageFromZero,
                Offset,
                Offset,
                Cursor,
                OddCursor,
                LastId,
                LinkHeader,
                NextField,
                NextHeader,
                OddAddress,
            ],
        );
        let is_numbered = matches!(style, Page | PageFromZero | Offset);
        let cap = pick(random, &[7, 10, 20, 25, 50, 100]);
        let rows = if random.bool() {
            cap * random.usize(..5)
        } else {
            random.usize(..130)
        };
        let (at, request) = (random.usize(1..rows.max(2)), random.usize(1..5));
        let troubles = [
            Trouble::Faults,
            Trouble::BreaksAt(at),
            Trouble::StopsAt(at),
            Trouble::AddsFirst(request),
            Trouble::AddsLast(request),
            Trouble::DeletesFirst(request),
        ];
        let mut total = pick(
            random,
            &[Total::None, Total::None, Total::Field, Total::Header],
        );
        if is_numbered && cap >= 10 && random.u8(..12) == 0 {
            total = Total::OfThePage;
        }
        let past_the_end = if is_numbered {
            pick(
                random,
                &[
                    PastTheEnd::Empty,
                    PastTheEnd::Empty,
                    PastTheEnd::LastPage,
                    PastTheEnd::FirstPage,
                    PastTheEnd::NotFound,
                ],
            )
        } else {
            PastTheEnd::Empty
        };
        let is_bare = !matches!(style, Cursor | OddCursor | NextField | OddAddress)
            && total != Total::Field
            && random.bool();
        Self {
            has_flag: !is_bare && total != Total::OfThePage && random.u8(..4) == 0,
            in_body: (is_numbered || style == Cursor) && random.u8(..4) == 0,
            // Nothing shows a missed page 0 where the total counts only each page, or the list wraps round to it.
            is_base_described: random.bool()
                || total == Total::OfThePage
                || past_the_end == PastTheEnd::FirstPage,
            key: pick(random, &["id", "sku", "ref"]),
            past_the_end,
            trouble: if random.bool() || total == Total::OfThePage {
                Trouble::None
            } else {
                pick(random, &troubles)
            },
            style,
            rows,
            cap,
            total,
            is_bare,
        }
    }

    fn call(&self, pages: Pages) -> Call {
        let mut list = call(if self.in_body {
            "list POST /items"
        } else {
            "list GET /items"
        });
        let style = match self.style {
            Style::Page | Style::PageFromZero => PagingStyle::Page,
            Style::Offset => PagingStyle::Offset,
            Style::Cursor | Style::OddCursor => PagingStyle::Cursor,
            Style::LastId => PagingStyle::LastId,
            _ => PagingStyle::Link,
        };
        list.operation.risk = Risk::Read;
        list.operation.paging = Some(Paging {
            style,
            param: (style != PagingStyle::Link).then(|| "at".into()),
            size_param: Some("size".into()),
            in_body: self.in_body,
            zero_based: self
                .is_base_described
                .then_some(self.style == Style::PageFromZero),
            next: (style == PagingStyle::LastId).then(|| self.key.into()),
            ..Paging::default()
        });
        list.options.pages = pages;
        list
    }

    /// The keys of its rows when the request with this number comes. They start at 1000, and are in order.
    fn keys_at(&self, request: usize) -> Vec<usize> {
        let (first, end) = (1000, 1000 + self.rows);
        match self.trouble {
            Trouble::AddsFirst(when) if request >= when => first - 1..end,
            Trouble::AddsLast(when) if request >= when => first..end + 1,
            Trouble::DeletesFirst(when) if request >= when => first + 1..end,
            _ => first..end,
        }
        .collect()
    }

    /// `failed` has the requests that have met a fault, which none does twice.
    fn answer(&self, seen: &Seen, random: &mut Rng, failed: &mut HashSet<String>) -> Reply {
        if self.trouble == Trouble::Faults
            && random.u8(..5) == 0
            && failed.insert(format!("{} {}", seen.url, seen.body))
        {
            return [
                Reply::Cut,
                Reply::status(429).header("retry-after", 1),
                Reply::status(500),
                Reply::status(502),
                Reply::page(200, "<html>"),
            ][random.usize(..5)]
            .clone();
        }
        let keys = self.keys_at(seen.number);
        let size = (seen.count("size").unwrap_or(20) as usize).min(self.cap);
        let at = seen.count("at").map(|at| at as usize);
        let mut start = match self.style {
            Style::Page => at.unwrap_or(1).saturating_sub(1) * size,
            Style::PageFromZero => at.unwrap_or(0) * size,
            Style::LastId | Style::Cursor => keys.partition_point(|key| Some(*key) <= at),
            _ => at.unwrap_or(0),
        };
        if start >= keys.len() && start > 0 {
            match self.past_the_end {
                PastTheEnd::Empty => {}
                PastTheEnd::LastPage => start = keys.len().saturating_sub(1) / size * size,
                PastTheEnd::FirstPage => start = 0,
                PastTheEnd::NotFound => return Reply::status(404),
            }
        }
        let mut end = keys.len();
        match self.trouble {
            Trouble::BreaksAt(row) if start >= row && start < end => {
                let blank = Reply::Whole {
                    status: 200,
                    headers: Vec::new(),
                    body: String::new(),
                };
                return [
                    Reply::status(404),
                    Reply::status(422),
                    Reply::json(200, json!({"code": 5001, "msg": "no"})),
                    blank,
                ][row % 4]
                    .clone();
            }
            Trouble::StopsAt(row) => end = end.min(row),
            _ => {}
        }
        let page = &keys[start.min(end)..(start + size).min(end)];
        self.reply(page, start + page.len(), end, keys.len(), size)
    }

    fn reply(&self, page: &[usize], next: usize, end: usize, total: usize, size: usize) -> Reply {
        let rows: Vec<_> = page
            .iter()
            .map(|key| json!({"kind": key % 3, self.key: key}))
            .collect();
        let has_more = next < end;
        let address = format!("https://shop.test/items?at={next}&size={size}");
        // Where the description has no position, only a usual name shows that an array is the list.
        let is_linked = matches!(
            self.style,
            Style::LinkHeader | Style::NextField | Style::NextHeader | Style::OddAddress
        );
        let name = if is_linked { "items" } else { "things" };
        let mut body = json!({name: rows, "limit": size});
        let mut headers = Vec::new();
        match self.style {
            Style::Cursor => {
                body["next_cursor"] = json!(has_more.then(|| page.last().unwrap().to_string()))
            }
            Style::NextField => body["next"] = json!(has_more.then_some(address)),
            Style::OddCursor if has_more => body["resume"] = next.to_string().into(),
            Style::OddAddress if has_more => body["following"] = address.into(),
            Style::LinkHeader if has_more => {
                headers.push(("link", format!("<{address}>; rel=\"next\"")))
            }
            Style::NextHeader if has_more => headers.push(("next-page", address)),
            _ => {}
        }
        match self.total {
            Total::None => {}
            Total::Field => body["total"] = total.into(),
            Total::Header => headers.push(("x-total-count", total.to_string())),
            Total::OfThePage => headers.push(("x-total-count", page.len().to_string())),
        }
        if self.has_flag {
            body["has_more"] = has_more.into();
        }
        let reply = Reply::json(200, if self.is_bare { rows.into() } else { body });
        headers
            .into_iter()
            .fold(reply, |reply, (name, value)| reply.header(name, value))
    }

    /// Whether a wrong answer could come with no reply to show it.
    fn can_hide_its_trouble(&self) -> bool {
        let counts = matches!(self.total, Total::Field | Total::Header);
        let is_by_key = matches!(self.style, Style::Cursor | Style::LastId);
        match self.trouble {
            Trouble::StopsAt(_) => !counts,
            Trouble::DeletesFirst(_) => !counts && !is_by_key,
            _ => false,
        }
    }
}

/// Returns whether the service was answered.
async fn check(seed: u64) -> bool {
    let mut random = Rng::with_seed(seed);
    let service = Service::random(&mut random);
    let (page, size, first) = (
        random.usize(1..5),
        random.usize(1..40),
        random.usize(1..150),
    );
    let is_steady = matches!(service.trouble, Trouble::None | Trouble::Faults)
        && service.total != Total::OfThePage;
    let (pages, wanted) = match random.u8(..6) {
        0 if is_steady => (
            Pages {
                page: Some(page as u64),
                size: Some(size as u64),
                ..Pages::default()
            },
            (page - 1) * size..page * size,
        ),
        1 if is_steady => (
            Pages {
                first: Some(first as u64),
                ..Pages::default()
            },
            0..first,
        ),
        2 => (
            Pages {
                all: true,
                size: Some(size as u64),
                ..Pages::default()
            },
            0..usize::MAX,
        ),
        _ => (
            Pages {
                all: true,
                ..Pages::default()
            },
            0..usize::MAX,
        ),
    };
    // With no total, a page past the end that repeats an earlier one cannot be told from a real one.
    let repeats = matches!(
        service.past_the_end,
        PastTheEnd::LastPage | PastTheEnd::FirstPage
    );
    if wanted.start > 0 && wanted.end > service.rows && repeats && service.total == Total::None {
        return true;
    }
    let served = service.clone();
    let mut failed = HashSet::new();
    let rig = Rig::new(move |seen| served.answer(seen, &mut random, &mut failed));
    let result = rig.run(service.call(pages.clone())).await;
    let context = || {
        format!(
            "seed {seed}: {pages:?} from {service:?}, after {:?}",
            rig.seen()
                .iter()
                .map(|seen| format!("{:?} {}", seen.url.query(), seen.body))
                .take(12)
                .collect::<Vec<_>>()
        )
    };
    let answer = match result {
        Ok(answer) => answer,
        Err(error) => {
            assert!(
                service.trouble != Trouble::None,
                "a false alarm: {:?}; {}",
                error.message,
                context()
            );
            return false;
        }
    };
    let got: Vec<_> = answer
        .rows
        .iter()
        .map(|row| row[service.key].as_u64().unwrap() as usize)
        .collect();
    let (before, after) = (service.keys_at(0), service.keys_at(usize::MAX));
    if before == after && !service.can_hide_its_trouble() {
        let truth: Vec<_> = before
            .into_iter()
            .take(wanted.end)
            .skip(wanted.start)
            .collect();
        assert!(
            got == truth,
            "{} rows for {}; {}",
            got.len(),
            truth.len(),
            context()
        );
        let list = answer.meta.list.unwrap();
        assert!(
            list.has_more
                .is_none_or(|has_more| has_more == (wanted.end < service.rows)),
            "{list:?}; {}",
            context()
        );
        assert!(
            list.total.is_none_or(|total| total == service.rows as u64),
            "{list:?}; {}",
            context()
        );
    } else if !service.can_hide_its_trouble() {
        let distinct: HashSet<_> = got.iter().collect();
        let missed = before
            .iter()
            .filter(|key| after.contains(key) && !distinct.contains(key))
            .count();
        assert_eq!((missed, distinct.len()), (0, got.len()), "{}", context());
    }
    true
}

#[tokio::test]
async fn a_list_is_the_true_one_or_an_error() {
    let seeds = std::env::var("YUAN_PAGING_SEEDS").map_or(600, |seeds| seeds.parse().unwrap());
    let mut answered = 0;
    for seed in 0..seeds {
        answered += u64::from(check(seed).await);
    }
    assert!(
        answered > seeds * 7 / 10 && answered < seeds,
        "{answered} of {seeds}"
    );
}
