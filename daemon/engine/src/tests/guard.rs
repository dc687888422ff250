//! When the ledger stops a write that looks like an earlier one.

use std::time::Duration;

use serde_json::json;
use yuan_shared::call::Call;
use yuan_shared::{Secret, Subtype};

use super::rig::{Reply, Rig, call};

fn service() -> Rig {
    Rig::new(|seen| match seen.query("answer").as_deref() {
        Some("none") => Reply::Cut,
        Some("no") => Reply::status(422),
        Some("location") => Reply::json(201, json!({})).header("location", "/things/7/"),
        _ => Reply::json(200, json!({"id": 7})),
    })
}

async fn is_stopped(rig: &Rig, call: Call) -> bool {
    let before = rig.seen().len();
    let is_duplicate = rig
        .run(call)
        .await
        .is_err_and(|error| error.subtype == Subtype::DuplicateWrite);
    assert_eq!(is_duplicate, rig.seen().len() == before);
    is_duplicate
}

#[tokio::test]
async fn the_guard_lasts_ten_minutes_or_a_day_if_the_outcome_is_unknown() {
    for (line, is_declared, minutes, expected) in [
        ("create POST /items", false, 9, true),
        ("create POST /items", false, 11, false),
        ("create POST /items?answer=none", false, 23 * 60, true),
        ("create POST /items?answer=none", false, 25 * 60, false),
        ("create POST /items?answer=no", false, 0, false),
        ("update PATCH /items/{7}", false, 0, false),
        ("update PATCH /items/{7}?answer=none", false, 0, false),
        ("update PATCH /items/{7}", true, 9, true),
        ("update PATCH /items/{7}?answer=none", true, 23 * 60, true),
    ] {
        let rig = service();
        let mut write = call(line);
        write.operation.declared_not_idempotent = is_declared;
        assert!(!is_stopped(&rig, write.clone()).await);
        rig.clock.advance(Duration::from_mins(minutes));
        assert_eq!(
            is_stopped(&rig, write).await,
            expected,
            "{line} after {minutes} minutes"
        );
    }
}

#[tokio::test]
async fn a_write_to_the_same_record_lifts_it_for_an_action_and_only_a_deletion_for_a_creation() {
    const CHECK_IN: &str = "checkin POST /items/{7}/checkin";
    const CREATE: &str = "create POST /items";
    for (first, between, expected) in [
        (CHECK_IN, "checkout POST /items/{7}/checkout", false),
        (CHECK_IN, "update PATCH /items/{7}", false),
        (CHECK_IN, "checkout POST /items/{8}/checkout", true),
        (
            CHECK_IN,
            "checkout POST /items/{7}/checkout?answer=no",
            true,
        ),
        (
            CHECK_IN,
            "checkout POST /items/{7}/checkout?answer=none",
            true,
        ),
        (CHECK_IN, "create POST /items/{7}/comments", true),
        (
            "lock POST /user/lock?id=7",
            "unlock POST /user/unlock?id=7",
            false,
        ),
        (
            "lock POST /user/lock?id=7",
            "unlock POST /user/unlock?id=8",
            true,
        ),
        (CREATE, "delete DELETE /items/{7}", false),
        (CREATE, "delete POST /items/{7}/delete", false),
        (CREATE, "delete DELETE /items/{8}", true),
        (CREATE, "delete DELETE /items/{7}/labels", true),
        (CREATE, "delete DELETE /items/{7}?answer=no", true),
        (CREATE, "update PATCH /items/{7}", true),
        (
            "create POST /items?answer=location",
            "delete DELETE /things/{7}",
            false,
        ),
        (
            "create POST /user/add",
            "delete POST /user/deleteById?id=7",
            false,
        ),
    ] {
        let rig = service();
        assert!(!is_stopped(&rig, call(first)).await && !is_stopped(&rig, call(between)).await);
        assert_eq!(
            is_stopped(&rig, call(first)).await,
            expected,
            "{first}, then {between}"
        );
        assert!(
            is_stopped(&rig, call(first)).await,
            "{first} is guarded again"
        );
    }
}

#[tokio::test]
async fn another_token_may_be_the_same_person_but_does_not_share_their_key() {
    let rig = service();
    let create = |token: &str, key: Option<&str>| {
        let mut create = call("create POST /items");
        create.account.token = Some(Secret::new(token));
        create.options.idempotency_key = key.map(str::to_owned);
        create
    };
    rig.run(create("first", Some("k"))).await.unwrap();
    assert!(is_stopped(&rig, create("second", None)).await);
    let error = rig.run(create("second", Some("k"))).await.unwrap_err();
    assert_eq!(error.subtype, Subtype::IdempotencyKeyReused);
    assert_eq!(
        rig.run(create("first", Some("k")))
            .await
            .unwrap()
            .meta
            .created,
        Some(false)
    );

    let mut other_profile = create("second", None);
    other_profile.account.profile = "colleague".into();
    assert!(!is_stopped(&rig, other_profile).await);
}
