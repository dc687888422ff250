//! Lists from a simulated service: the answer is the true one, or an error.

use fastrand::Rng;
use serde_json::{Value, json};
use yuan_shared::call::Pages;
use yuan_shared::paging::{Paging, PagingStyle};

use super::rig::{Reply, Rig, Seen, call};

const STYLES: [PagingStyle; 5] = [
    PagingStyle::Page,
    PagingStyle::Offset,
    PagingStyle::Cursor,
    PagingStyle::LastId,
    PagingStyle::Link,
];

/// Rows with the IDs from 1 to `rows`.
#[derive(Clone, Copy, Debug)]
struct Service {
    style: PagingStyle,
    rows: u64,
    /// It gives no more than this at a time, whatever it is asked.
    cap: u64,
    tells_total: bool,
}

impl Service {
    fn answer(&self, seen: &Seen) -> Reply {
        let number = |name: &str| seen.query(name).map(|text| text.parse::<u64>().unwrap());
        let size = number("size").unwrap_or(10).min(self.cap);
        let start = match self.style {
            PagingStyle::Page => (number("at").unwrap_or(1) - 1) * size,
            _ => number("at").unwrap_or(0),
        };
        let end = (start + size).min(self.rows);
        let mut body =
            json!({"items": (start..end).map(|row| json!({"id": row + 1})).collect::<Vec<_>>()});
        if self.tells_total {
            body["total"] = self.rows.into();
        }
        let has_more = end < self.rows;
        match self.style {
            PagingStyle::Cursor => body["next_cursor"] = json!(has_more.then(|| end.to_string())),
            PagingStyle::Link => {
                body["next"] = json!(has_more.then(|| format!("/items?at={end}&size={size}")))
            }
            _ => {}
        }
        Reply::json(200, body)
    }

    async fn read(self, rig: &Rig, pages: Pages) -> Option<Vec<u64>> {
        let mut list = call("list GET /items");
        let param = (self.style != PagingStyle::Link).then(|| "at".into());
        list.operation.paging = Some(Paging {
            style: self.style,
            param,
            size_param: Some("size".into()),
            ..Paging::default()
        });
        list.options.pages = pages;
        let id = |row: &Value| row["id"].as_u64().unwrap();
        Some(rig.run(list).await.ok()?.rows.iter().map(id).collect())
    }
}

#[tokio::test]
async fn a_page_is_the_same_rows_whatever_the_style_and_the_cap() {
    for style in STYLES {
        for (page, size, cap, expected) in [
            (1, 5, 50, 1..6),
            (3, 5, 50, 11..16),
            (2, 10, 4, 11..21),
            (3, 10, 50, 21..24),
            (9, 10, 50, 0..0),
        ] {
            let service = Service {
                style,
                rows: 23,
                cap,
                tells_total: true,
            };
            let pages = Pages {
                page: Some(page),
                size: Some(size),
                ..Pages::default()
            };
            let rows = service
                .read(&Rig::new(move |seen| service.answer(seen)), pages)
                .await;
            assert_eq!(
                rows,
                Some(expected.collect()),
                "page {page} of size {size} from {service:?}"
            );
        }
    }
}

#[tokio::test]
async fn a_whole_list_is_every_row_or_an_error() {
    let mut answered = 0;
    for seed in 0..400 {
        let mut random = Rng::with_seed(seed);
        let service = Service {
            style: STYLES[random.usize(..STYLES.len())],
            rows: random.u64(..120),
            cap: random.u64(2..40),
            tells_total: random.bool(),
        };
        let size = random.bool().then(|| random.u64(1..60));
        let has_faults = random.bool();
        let rig = Rig::new(move |seen| match random.u8(..12) {
            0 if has_faults => Reply::Cut,
            1 if has_faults => Reply::status(429).header("retry-after", 1),
            2 if has_faults => [
                Reply::status(500),
                Reply::status(502),
                Reply::page(200, "<html>"),
            ][random.usize(..3)]
            .clone(),
            _ => service.answer(seen),
        });
        match service
            .read(
                &rig,
                Pages {
                    all: true,
                    size,
                    ..Pages::default()
                },
            )
            .await
        {
            Some(rows) => {
                assert_eq!(
                    rows,
                    (1..=service.rows).collect::<Vec<_>>(),
                    "seed {seed}: {service:?}"
                );
                answered += 1;
            }
            None => assert!(has_faults, "seed {seed}: a false alarm on {service:?}"),
        }
    }
    assert!(answered > 280, "{answered}");
}
