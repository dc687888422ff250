//! Each way in which a list can end, or fail to.

use serde_json::{Value, json};
use yuan_shared::call::{Call, Pages};
use yuan_shared::operation::{Input, Place};
use yuan_shared::paging::{Paging, PagingStyle};
use yuan_shared::{Delivery, Subtype};

use super::rig::{Reply, Rig, Seen, call};

fn rows(ids: impl IntoIterator<Item = i64>) -> Vec<Value> {
    ids.into_iter().map(|id| json!({"id": id})).collect()
}

fn all() -> Pages {
    Pages {
        all: true,
        ..Pages::default()
    }
}

/// `paging` is as an overlay would give it, and adds to `at` and `size`.
fn list(line: &str, style: PagingStyle, paging: Value, pages: Pages) -> Call {
    let mut list = call(line);
    let param = (style != PagingStyle::Link).then(|| "at".into());
    let declared: Paging = serde_json::from_value(paging).unwrap();
    list.operation.paging = Some(Paging {
        style,
        param,
        size_param: Some("size".into()),
        zero_based: Some(false),
        ..declared
    });
    list.options.pages = pages;
    list
}

fn numbered(paging: Value, pages: Pages) -> Call {
    list("list GET /items", PagingStyle::Page, paging, pages)
}

/// The IDs on the page that is asked for, of a list of `total`.
fn page(seen: &Seen, total: i64) -> std::ops::Range<i64> {
    let size = seen.count("size").unwrap_or(20);
    let start = (seen.count("at").unwrap_or(1) - 1) * size;
    start..(start + size).min(total)
}

#[tokio::test]
async fn fewer_rows_than_the_total_is_incomplete_unless_accepted_or_declared() {
    let hiding = || {
        Rig::new(|seen| {
            Reply::json(
                200,
                json!({"total": 300, "items": rows(page(seen, 300).filter(|id| id % 10 != 0))}),
            )
        })
    };
    let error = hiding().run(numbered(json!({}), all())).await.unwrap_err();
    assert_eq!(
        (
            error.subtype,
            &error.details["rows"],
            &error.details["total"]
        ),
        (Subtype::ListIncomplete, &json!(270), &json!(300))
    );

    let declared = hiding()
        .run(numbered(json!({"hidden_rows": true}), all()))
        .await
        .unwrap();
    assert_eq!(
        (declared.rows.len(), declared.meta.list.unwrap().truncated),
        (270, false)
    );

    let capped =
        Rig::new(|seen| Reply::json(200, json!({"total": 999, "items": rows(page(seen, 200))})));
    let partial = capped
        .run(numbered(
            json!({}),
            Pages {
                allow_partial: true,
                ..all()
            },
        ))
        .await
        .unwrap();
    assert_eq!(
        (
            partial.rows.len(),
            partial.meta.list.unwrap().truncated,
            partial.meta.notices.len()
        ),
        (200, true, 1)
    );
}

#[tokio::test]
async fn a_refusal_is_the_end_only_if_declared_or_proved() {
    // It refuses every page but the first, whatever its size.
    let refusing = || {
        Rig::new(|seen| {
            if seen.count("at") == Some(1) {
                Reply::json(200, rows(page(seen, 100)).into())
            } else {
                Reply::json(400, json!({"code": "no_such_page"}))
            }
        })
    };
    assert_eq!(
        refusing()
            .run(numbered(json!({}), all()))
            .await
            .unwrap_err()
            .subtype,
        Subtype::ListIncomplete
    );
    for end in [json!([400]), json!(["no_such_page"])] {
        assert_eq!(
            refusing()
                .run(numbered(json!({"end": end}), all()))
                .await
                .unwrap()
                .rows
                .len(),
            100
        );
    }
}

#[tokio::test]
async fn a_cursor_that_stalls_while_more_is_promised_fails() {
    for body in [
        json!({"items": rows(0..5), "next_cursor": "a", "has_more": true}),
        json!({"items": rows(0..5), "next_cursor": "a"}),
        json!({"items": [], "next_cursor": "a", "has_more": true}),
    ] {
        let rig = Rig::replying(vec![Reply::json(200, body)]);
        let error = rig
            .run(list(
                "list GET /items",
                PagingStyle::Cursor,
                json!({}),
                all(),
            ))
            .await
            .unwrap_err();
        assert_eq!(error.subtype, Subtype::PagingUnknown);
    }
}

#[tokio::test]
async fn a_service_that_says_its_answer_is_incomplete_is_believed() {
    let rig = Rig::replying(vec![Reply::json(
        200,
        json!({"total_count": 2, "incomplete_results": true, "items": rows(0..2)}),
    )]);
    assert_eq!(
        rig.run(numbered(json!({}), Pages::default()))
            .await
            .unwrap_err()
            .subtype,
        Subtype::ListIncomplete
    );
}

#[tokio::test]
async fn total_and_has_more_need_evidence_and_a_page_without_it_has_a_notice() {
    let bare = |count: i64| {
        Rig::new(move |seen| {
            Reply::json(
                200,
                rows(0..count.min(seen.count("size").unwrap_or(count))).into(),
            )
        })
    };
    for (count, call, total, has_more, notices) in [
        (20, numbered(json!({}), Pages::default()), None, None, 1),
        (
            7,
            numbered(json!({"default_size": 20}), Pages::default()),
            None,
            None,
            0,
        ),
        (
            0,
            numbered(json!({}), Pages::default()),
            Some(0),
            Some(false),
            0,
        ),
        (20, call("list GET /items"), None, None, 0),
        (
            20,
            list(
                "list GET /items",
                PagingStyle::None,
                json!({}),
                Pages::default(),
            ),
            Some(20),
            Some(false),
            0,
        ),
        (
            7,
            list("list GET /items", PagingStyle::Link, json!({}), all()),
            Some(7),
            Some(false),
            0,
        ),
        (
            50,
            list("list GET /items", PagingStyle::Link, json!({}), all()),
            None,
            None,
            1,
        ),
    ] {
        let context = format!("{count} rows, {:?}", call.operation.paging);
        let meta = bare(count).run(call).await.unwrap().meta;
        let list = meta.list.unwrap();
        assert_eq!(
            (list.total, list.has_more, meta.notices.len()),
            (total, has_more, notices),
            "{context}"
        );
    }
}

#[tokio::test]
async fn a_list_that_takes_only_a_size_is_asked_for_until_it_is_short() {
    for (cap, expected) in [(10_000, Ok(1234)), (100, Err(Subtype::PagingUnknown))] {
        let rig = Rig::new(move |seen| {
            Reply::json(
                200,
                rows(0..seen.count("size").unwrap().min(cap).min(1234)).into(),
            )
        });
        let result = rig
            .run(list("list GET /items", PagingStyle::Link, json!({}), all()))
            .await;
        assert_eq!(
            result
                .map(|answer| answer.rows.len())
                .map_err(|error| error.subtype),
            expected
        );
    }
}

#[tokio::test]
async fn a_next_page_is_found_by_a_declared_header_or_by_a_parameters_name() {
    let rig = Rig::new(|seen| match seen.query("from_key") {
        None => Reply::json(200, json!({"items": rows(0..3), "nextFromKey": "k3"}))
            .header("x-onward", "/items?from_key=k3"),
        Some(_) => Reply::json(200, json!({"items": rows(3..5)})),
    });
    let declared = list(
        "list GET /items",
        PagingStyle::Link,
        json!({"next": "header.X-Onward"}),
        all(),
    );
    let mut by_name = list("list GET /items", PagingStyle::Link, json!({}), all());
    by_name.operation.inputs.push(Input {
        name: "from_key".into(),
        place: Place::Query,
        ..Input::default()
    });
    for call in [declared, by_name] {
        assert_eq!(rig.run(call).await.unwrap().rows, rows(0..5));
    }
}

#[tokio::test]
async fn a_version_in_the_wrapper_is_not_taken_for_a_cursor_that_is_left_out() {
    for (total, has_cursor, requests) in [(4, true, 1), (4, false, 4), (160, false, 2)] {
        let rig = Rig::new(move |seen| {
            let at = seen.query("at").unwrap_or_else(|| "c0".into());
            let Some(start) = at.strip_prefix('c').and_then(|at| at.parse::<i64>().ok()) else {
                return Reply::json(400, json!({"message": "not a cursor"}));
            };
            let end = total.min(start + seen.count("size").unwrap());
            let mut metadata = json!({"version": "813"});
            if end < total {
                metadata["continue"] = format!("c{end}").into();
            }
            Reply::json(
                200,
                json!({"metadata": metadata, "items": rows(start..end)}),
            )
        });
        let mut call = list("list GET /items", PagingStyle::Cursor, json!({}), all());
        call.operation.reply.has_cursor = has_cursor;
        assert_eq!(rig.run(call).await.unwrap().rows, rows(0..total));
        assert_eq!(rig.seen().len(), requests, "{total} {has_cursor}");
    }
}

#[tokio::test]
async fn a_refusal_of_page_one_is_not_taken_for_a_first_page_that_was_read() {
    let rig = Rig::new(|seen| match seen.count("at") {
        None => Reply::json(200, json!(rows(0..20))),
        Some(1) => Reply::status(400),
        Some(_) => Reply::json(200, json!([])),
    });
    let mut call = numbered(json!({}), all());
    call.operation.paging.as_mut().unwrap().zero_based = None;
    assert_eq!(
        rig.run(call).await.err().unwrap().subtype,
        Subtype::ListIncomplete
    );
}

#[tokio::test]
async fn equal_rows_are_kept_and_a_key_that_repeats_is_a_change() {
    let alike = Rig::new(|seen| {
        Reply::json(
            200,
            json!({"total": 250, "items": page(seen, 250).map(|_| json!({"level": 1})).collect::<Vec<_>>()}),
        )
    });
    assert_eq!(
        alike
            .run(numbered(json!({}), all()))
            .await
            .unwrap()
            .rows
            .len(),
        250
    );

    // Its second page starts with the first page's last row, which has been edited meanwhile.
    let shifted = Rig::new(|seen| {
        let row = |id: i64| json!({"edit": seen.number, "sku": if id == 100 { 99 } else { id }});
        Reply::json(
            200,
            json!({"total": 150, "items": page(seen, 150).map(row).collect::<Vec<_>>()}),
        )
    });
    assert_eq!(
        shifted
            .run(numbered(json!({}), all()))
            .await
            .unwrap_err()
            .subtype,
        Subtype::ListChanged
    );
}

#[tokio::test]
async fn the_callers_own_position_is_where_the_list_starts() {
    let rig = Rig::new(|seen| {
        let start = seen.count("at").unwrap_or(0);
        Reply::json(
            200,
            json!({"total": 30, "items": rows(start..(start + seen.count("size").unwrap_or(10)).min(30))}),
        )
    });
    for (line, pages, expected) in [
        ("list GET /items?at=7", Pages::default(), 7..17),
        ("list GET /items?at=7&size=3", Pages::default(), 7..10),
        ("list GET /items?at=7", all(), 7..30),
    ] {
        assert_eq!(
            rig.run(list(line, PagingStyle::Offset, json!({}), pages))
                .await
                .unwrap()
                .rows,
            rows(expected),
            "{line}"
        );
    }
}

#[tokio::test]
async fn later_pages_are_pinned_to_the_first_ones_snapshot_and_an_expired_one_is_read_again() {
    let rig = Rig::new(|seen| match seen.query("view").unwrap().as_str() {
        "new" => Reply::json(
            200,
            json!({"total": 150, "items": rows(0..100), "view": format!("v{}", seen.number)}),
        ),
        "v0" => Reply::status(410),
        _ => Reply::json(200, json!({"total": 150, "items": rows(100..150)})),
    });
    let answer = rig
        .run(numbered(json!({"snapshot": "view"}), all()))
        .await
        .unwrap();
    assert_eq!((answer.rows, answer.meta.extra.len()), (rows(0..150), 0));
}

#[tokio::test]
async fn what_each_pages_wrapper_holds_is_kept() {
    let rig = Rig::new(|seen| {
        Reply::json(
            200,
            json!({"total": 150, "data": rows(page(seen, 150)), "included": ["all", seen.number], "took": 3}),
        )
    });
    let extra = rig
        .run(numbered(json!({}), all()))
        .await
        .unwrap()
        .meta
        .extra;
    assert_eq!(
        Value::Object(extra),
        json!({"included": ["all", 0, 1], "took": 3})
    );
}

#[tokio::test]
async fn each_page_of_a_write_is_asked_for_once_and_recorded() {
    let search = |pages| {
        list(
            "search POST /items",
            PagingStyle::Page,
            json!({"in_body": true}),
            pages,
        )
    };
    let rig = Rig::new(|seen| Reply::json(200, rows(page(seen, 250)).into()));
    let first = rig.run(search(Pages::default())).await.unwrap();
    assert_eq!(
        (first.rows.len(), first.meta.notices.len(), rig.seen().len()),
        (20, 1, 1)
    );
    assert_eq!(rig.run(search(all())).await.unwrap().rows, rows(0..250));
    let asked: Vec<_> = rig.seen()[1..]
        .iter()
        .map(|seen| seen.count("at").unwrap())
        .collect();
    assert_eq!((asked, rig.outcomes().await.len()), (vec![1, 2, 3, 4], 5));
    assert_eq!(
        rig.run(search(all())).await.unwrap_err().subtype,
        Subtype::DuplicateWrite
    );

    let failing = Rig::new(|seen| {
        if seen.number == 1 {
            Reply::status(429).header("retry-after", 0)
        } else {
            Reply::json(200, rows(page(seen, 250)).into())
        }
    });
    assert_eq!(
        failing.run(search(all())).await.unwrap_err().delivery,
        Some(Delivery::Applied)
    );
    assert_eq!(failing.seen().len(), 2);
}
