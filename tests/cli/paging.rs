//! Every way to page gives the same rows, and a partial result never passes for a whole one.

use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::sync::{Arc, Barrier, Mutex};

use serde_json::{Value, json};

use crate::support::{Machine, Reply, Scripted, Seen, ids, page_of, shop, shop_with};

const STYLES: [(&str, &str); 4] = [
    ("numbered", "page"),
    ("offsets", "offset"),
    ("cursors", "cursor"),
    ("links", ""),
];

/// A service with habits that real ones have.
#[derive(Clone, Copy, Debug, Default)]
struct Habits {
    rows: usize,
    /// Applied without a word.
    cap: usize,
    counts: bool,
    /// Past the end it gives nothing, the last page, the first page, or a 404.
    past_the_end: u8,
}

fn answer(seen: &Seen, habits: Habits) -> Reply {
    let size = seen.count("limit").unwrap_or(7).min(habits.cap);
    let asked = match seen.path() {
        "/numbered" => seen.count("page").unwrap_or(1).saturating_sub(1) * size,
        _ => ["offset", "cursor", "from"]
            .iter()
            .find_map(|name| seen.count(name))
            .unwrap_or(0),
    };
    let start = match habits.past_the_end {
        _ if asked < habits.rows || asked == 0 => asked,
        1 => habits.rows.saturating_sub(1) / size * size,
        2 => 0,
        3 => return Reply::json(404, json!({"detail": "Invalid page."})),
        _ => asked,
    };
    let end = (start + size).min(habits.rows);
    let mut body =
        json!({"items": (start + 1..=end).map(|id| json!({"id": id})).collect::<Vec<_>>()});
    if habits.counts {
        body["total"] = habits.rows.into();
    }
    match seen.path() {
        "/cursors" if end < habits.rows => body["next_cursor"] = end.to_string().into(),
        "/links" if end < habits.rows => {
            return Reply::ok(body).header(
                "link",
                format!("</links?from={end}&limit={size}>; rel=\"next\""),
            );
        }
        _ => {}
    }
    Reply::ok(body)
}

fn every_style() -> (Machine, Arc<Mutex<Habits>>) {
    let habits = Arc::new(Mutex::new(Habits::default()));
    let current = habits.clone();
    let server = Scripted::start(move |seen| answer(seen, *current.lock().unwrap()));
    let parameter = |name: &str| json!({"name": name, "in": "query", "schema": {"type": if name == "cursor" { "string" } else { "integer" }}});
    let path = |(noun, name): (&str, &str)| {
        let parameters: Vec<_> = [name, "limit"]
            .into_iter()
            .filter(|name| !name.is_empty())
            .map(parameter)
            .collect();
        let replies = json!({"200": {"description": "", "content": {"application/json": {"schema": {"properties": {"items": {"type": "array"}}}}}}});
        (
            format!("/{noun}"),
            json!({"get": {"parameters": parameters, "responses": replies}}),
        )
    };
    let machine = Machine::new();
    machine.add(
        "shop",
        &server.url,
        STYLES.map(path).into_iter().collect(),
        Value::Null,
    );
    (machine, habits)
}

#[test]
fn a_span_of_rows_is_the_same_whatever_the_service_does() {
    let ((machine, habits), mut random) = (every_style(), fastrand::Rng::with_seed(7));
    for round in 0..240 {
        let now = Habits {
            rows: random.usize(0..45),
            cap: random.usize(3..14),
            counts: random.bool(),
            past_the_end: random.u8(0..4),
        };
        *habits.lock().unwrap() = now;
        let (noun, page, size) = (STYLES[round % 4].0, random.usize(1..5), random.usize(1..16));
        let (flags, wanted) = match random.u8(0..3) {
            0 => ("--page-all --page-limit 0".to_owned(), 0..usize::MAX),
            1 => (
                format!("--page {page} --page-size {size}"),
                (page - 1) * size..page * size,
            ),
            _ => (
                format!("--page {page} --page-size {size} --page-limit 2"),
                (page - 1) * size..(page + 1) * size,
            ),
        };
        // With no total, a page past the end that repeats an earlier one cannot be told from a real one.
        if wanted.start >= now.rows && !now.counts && matches!(now.past_the_end, 1 | 2) {
            continue;
        }
        let line = format!("{noun} list {flags}");
        let ran = machine.run(&line);
        assert_eq!(ran.code, 0, "{line} on {now:?}: {}", ran.stderr);
        let reply = ran.envelope();
        assert_eq!(
            ids(&reply["data"]),
            (wanted.start + 1..=wanted.end.min(now.rows)).collect::<Vec<_>>(),
            "{line} on {now:?}"
        );
        assert!(
            wanted.end >= now.rows || reply["meta"]["has_more"] != false,
            "{line} on {now:?}: {}",
            reply["meta"]
        );
    }
}

#[test]
fn next_continues_a_cut_list_to_its_end() {
    let (machine, habits) = every_style();
    *habits.lock().unwrap() = Habits {
        rows: 53,
        cap: 4,
        counts: true,
        past_the_end: 0,
    };
    for (noun, _) in STYLES {
        let (mut rows, mut line) = (
            Vec::new(),
            Some(format!(
                "{noun} list --page-all --page-size 5 --page-limit 3"
            )),
        );
        while let Some(next) = line {
            let reply = machine.run(&next).envelope();
            rows.extend(ids(&reply["data"]));
            line = reply["meta"]["next"].as_str().map(str::to_owned);
            assert_eq!(reply["meta"]["truncated"], line.is_some(), "{next}");
        }
        assert_eq!(rows, (1..=53).collect::<Vec<_>>(), "{noun}");
    }
}

#[test]
fn meta_describes_the_page() {
    let (machine, _) = shop(|seen| page_of(seen, 42).header("x-request-id", "req-123"));
    let text = machine.run("items --page 1 --page-size 10").stdout;
    let start = r#"{"ok":true,"status":"success","meta":{"request_id":"req-123","page":1,"page_size":10,"total":42,"total_page":5,"truncated":false,"has_more":true,"duration_ms":"#;
    assert!(text.starts_with(start), "{text}");
}

#[test]
fn a_cut_list_is_never_silent_where_meta_is_dropped() {
    let (machine, _) = shop(|seen| page_of(seen, 50));
    let cut = machine.run("items --page-all --page-size 2").envelope();
    assert_eq!(
        (ids(&cut["data"]).len(), &cut["meta"]["truncated"]),
        (40, &json!(true))
    );
    for form in ["--jq .data[].id", "--output csv", "--output id-only"] {
        let error = machine
            .run(&format!("items --page-all --page-size 2 {form}"))
            .error(2, "page_limit");
        assert!(
            machine
                .run(error["suggestion"].as_str().unwrap())
                .text()
                .ends_with("50\n")
        );
    }
    for flags in ["--page-all --page-limit 2", "--page 2"] {
        let ran = machine.run(&format!("items {flags} --page-size 2 --jq .data[].id"));
        assert_eq!((ran.code, &ran.notes()[0]["has_more"]), (0, &json!(true)));
    }
    assert_eq!(
        machine.data("items --page-size 2 --out all.json")["rows"],
        50
    );
}

#[test]
fn an_export_reads_every_page_even_where_they_are_mislabelled() {
    let (machine, _) = shop(|seen| {
        let Reply::Whole { body, .. } = page_of(seen, 250) else {
            unreachable!()
        };
        Reply::new(200, "text/plain", body)
    });
    assert_eq!(machine.data("items --out all.csv")["rows"], 250);
}

#[test]
fn sixteen_pages_are_in_flight_at_once_and_keep_their_order() {
    let all_there = Barrier::new(16);
    let (machine, server) = shop(move |seen| {
        if seen.number > 0 {
            all_there.wait();
        }
        page_of(seen, 33)
    });
    assert_eq!(
        ids(&machine.data("items --page-all --page-size 1 --page-limit 0")),
        (1..=33).collect::<Vec<_>>()
    );
    assert_eq!(
        server
            .seen()
            .iter()
            .map(|seen| seen.connection)
            .collect::<std::collections::HashSet<_>>()
            .len(),
        16
    );
}

/// Refuses with `status` while more than `most` requests are in flight. Returns the most that it saw.
fn crowded(more: Value, most: usize, status: u16) -> usize {
    let (now, peak) = (AtomicUsize::new(0), Arc::new(AtomicUsize::new(0)));
    let seen_peak = peak.clone();
    let (machine, _) = shop_with(more, move |seen| {
        let crowd = now.fetch_add(1, SeqCst) + 1;
        seen_peak.fetch_max(crowd, SeqCst);
        std::thread::sleep(std::time::Duration::from_millis(15));
        now.fetch_sub(1, SeqCst);
        if crowd > most {
            Reply::json(status, json!({}))
        } else {
            page_of(seen, 60)
        }
    });
    assert_eq!(
        ids(&machine.data("items --page-all --page-size 1 --page-limit 0")),
        (1..=60).collect::<Vec<_>>()
    );
    peak.load(SeqCst)
}

#[test]
fn a_service_that_pushes_back_gets_fewer_requests() {
    crowded(Value::Null, 2, 429);
    crowded(Value::Null, 2, 503);
    assert!(crowded(json!({"x-yuan-rate-limit": {"concurrency": 3}}), 16, 429) <= 3);
}

#[test]
fn a_page_that_fails_fails_the_command() {
    let (machine, _) = shop(|seen| {
        if seen.count("page") == Some(3) {
            Reply::json(500, json!({"message": "broke"}))
        } else {
            page_of(seen, 50)
        }
    });
    machine
        .run("items --page-all --page-size 5")
        .error(1, "server_error");
    let live = machine.run("items --page-all --page-size 5 --jsonl");
    assert_eq!((live.code, live.stdout.lines().count()), (1, 10));
}

#[test]
fn a_list_that_changes_is_read_once_more_and_then_refused() {
    let (machine, _) = shop(|seen| page_of(seen, if seen.number == 0 { 20 } else { 21 }));
    assert_eq!(
        ids(&machine.data("items --page-all --page-size 5")),
        (1..=21).collect::<Vec<_>>()
    );

    let (machine, _) = shop(|seen| {
        page_of(
            seen,
            if seen.count("page") == Some(1) {
                20
            } else {
                21
            },
        )
    });
    let error = machine
        .run("items --page-all --page-size 5")
        .error(1, "list_changed");
    assert!(
        machine
            .run(error["suggestion"].as_str().unwrap())
            .envelope()["meta"]["notice"]
            .is_string()
    );
    assert_eq!(
        machine
            .run("items --page-all --page-size 5 --jsonl")
            .stdout
            .lines()
            .count(),
        5
    );
}

#[test]
fn the_largest_total_or_last_page_is_only_a_number() {
    let (machine, _) = shop(|seen| match seen.count("page") {
        Some(1) => page_of(seen, 2),
        _ => Reply::ok(json!({"total": u64::MAX, "items": [{"id": 2}]})),
    });
    machine
        .run("items --page-all --page-size 1")
        .error(1, "list_changed");

    let (machine, _) = shop_with(json!({"x-yuan-paging": {"zero_based": true}}), |_| {
        Reply::ok(json!([{"id": 1}]))
            .header("link", format!("</items?page={}>; rel=\"last\"", u64::MAX))
    });
    assert_eq!(ids(&machine.data("items")), [1]);
}

#[test]
fn paging_that_goes_nowhere_ends() {
    let rows = json!([{"id": 1}, {"id": 2}]);
    let (machine, _) = shop(move |_| Reply::ok(json!({"total": 9, "items": rows})));
    machine.run("items --page-all").error(1, "list_incomplete");

    let server = Scripted::start(|seen| match seen.path() {
        "/stuck" => Reply::ok(
            json!({"items": [{"id": seen.query("cursor").map_or(1, |_| 2)}], "next_cursor": "same"}),
        ),
        "/odd" => Reply::ok(json!({"items": [{"id": 1}], "has_more": true})),
        _ => Reply::ok(json!([{"id": 1}]))
            .header("link", "<http://127.0.0.1:9/away?page=2>; rel=\"next\""),
    });
    let cursor =
        json!({"parameters": [{"name": "cursor", "in": "query", "schema": {"type": "string"}}]});
    machine.add(
        "other",
        &server.url,
        json!({"/stuck": {"get": cursor}}),
        Value::Null,
    );
    assert_eq!(
        ids(&machine.data("api GET /stuck --service other --page-all --page-limit 0")),
        [1, 2]
    );
    let error = machine
        .run("api GET /odd --service other --page-all")
        .error(1, "paging_unknown");
    assert!(error["hint"].as_str().unwrap().contains("x-yuan-paging"));
    machine
        .run("api GET /away --service other --page-all")
        .error(1, "foreign_origin");
}
