//! What is tried again, how often, and after how long.

use std::time::Duration;

use serde_json::json;
use yuan_shared::{Delivery, Subtype};

use super::rig::{Reply, Rig, call};

fn ok() -> Reply {
    Reply::json(200, json!({"id": 1}))
}

fn busy(seconds: u64) -> Reply {
    Reply::status(429).header("retry-after", seconds)
}

#[tokio::test]
async fn a_read_is_tried_again_while_the_failure_may_pass() {
    for (replies, requests, subtype) in [
        (
            vec![Reply::Cut, Reply::Unreachable, Reply::status(502), ok()],
            4,
            None,
        ),
        (vec![Reply::status(503)], 4, Some(Subtype::Unavailable)),
        (vec![Reply::status(500)], 1, Some(Subtype::ServerError)),
        (vec![Reply::status(404)], 1, Some(Subtype::NotFound)),
        (vec![busy(3), busy(3), ok()], 3, None),
        // A command in the foreground waits eight seconds in all.
        (vec![busy(3)], 3, Some(Subtype::RateLimited)),
        (vec![busy(9)], 1, Some(Subtype::RateLimited)),
    ] {
        let context = format!("{replies:?}");
        let rig = Rig::replying(replies);
        let result = rig.run(call("get GET /items/{1}")).await;
        assert_eq!(
            (result.err().map(|error| error.subtype), rig.seen().len()),
            (subtype, requests),
            "{context}"
        );
    }
}

#[tokio::test]
async fn a_pause_that_the_service_asks_for_holds_for_the_next_call_too() {
    let rig = Rig::replying(vec![busy(5), ok()]);
    let error = rig.run(call("create POST /items")).await.unwrap_err();
    assert_eq!(
        (&error.details["retry_after"], rig.clock.elapsed()),
        (&json!(5), Duration::ZERO)
    );
    rig.run(call("get GET /items/{1}")).await.unwrap();
    assert_eq!(rig.clock.elapsed(), Duration::from_secs(5));
}

#[tokio::test]
async fn a_write_is_tried_again_only_where_it_cannot_be_done_twice() {
    for (is_keyed, replies, requests, delivery) in [
        (false, vec![Reply::Unreachable, ok()], 2, None),
        (false, vec![Reply::Cut, ok()], 1, Some(Delivery::Unknown)),
        (
            false,
            vec![Reply::status(503), ok()],
            1,
            Some(Delivery::Unknown),
        ),
        (false, vec![busy(0), ok()], 1, Some(Delivery::Refused)),
        (true, vec![Reply::Cut, Reply::status(504), ok()], 3, None),
        (true, vec![Reply::Cut], 4, Some(Delivery::Unknown)),
        // The refusal may be of the repetition, and not of the write.
        (
            true,
            vec![Reply::Cut, Reply::status(409)],
            2,
            Some(Delivery::Unknown),
        ),
        (
            true,
            vec![Reply::Cut, Reply::Unreachable],
            4,
            Some(Delivery::Unknown),
        ),
    ] {
        let context = format!("{is_keyed} {replies:?}");
        let rig = Rig::replying(replies);
        let mut create = call("create POST /items");
        create.account.service.conventions.idempotency_header =
            is_keyed.then(|| "Idempotency-Key".into());
        let result = rig.run(create).await;
        let seen = rig.seen();
        assert_eq!(
            (result.err().and_then(|error| error.delivery), seen.len()),
            (delivery, requests),
            "{context}"
        );
        assert!(
            seen.iter()
                .all(|request| request.key == seen[0].key && request.key.is_some() == is_keyed),
            "{context}"
        );
    }
}

#[tokio::test]
async fn a_refusal_does_not_settle_what_an_earlier_command_left_unknown() {
    let rig = Rig::replying(vec![Reply::status(500), Reply::status(409), ok()]);
    let mut create = call("create POST /items");
    create.account.service.conventions.idempotency_header = Some("Idempotency-Key".into());
    create.options.idempotency_key = Some("order-1".into());
    for _ in 0..2 {
        assert_eq!(
            rig.run(create.clone()).await.unwrap_err().delivery,
            Some(Delivery::Unknown)
        );
    }
    rig.run(create).await.unwrap();
    assert_eq!(rig.outcomes().await, ["unknown", "unknown", "succeeded"]);
}
