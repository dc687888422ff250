//! What each kind of reply says of a write.

use serde_json::{Value, json};
use yuan_shared::Delivery::{self, Applied, NotSent, Refused, Unknown};
use yuan_shared::Subtype;

use super::rig::{Reply, Rig, call};

const CREATE: &str = "create POST /items";
const SIGN_IN: &str = "<form><input name=p type='password'></form>";

/// Sends one POST twice, and checks what it was recorded as and that only one that was not done is sent again.
async fn check(rules: Value, replies: Vec<Reply>, delivery: Delivery, subtype: Option<Subtype>) {
    let context = format!("{replies:?}");
    let rig = Rig::replying(replies);
    let mut create = call(CREATE);
    create.operation.errors = serde_json::from_value(rules).unwrap();
    let first = rig.run(create.clone()).await;
    let error = first.as_ref().err();
    assert_eq!(error.map(|error| error.subtype), subtype, "{context}");
    assert_eq!(
        error.map_or(Some(Applied), |error| error.delivery),
        Some(delivery),
        "{context}"
    );
    let recorded = match delivery {
        Applied => "succeeded",
        Unknown => "unknown",
        NotSent | Refused => "failed",
    };
    assert_eq!(rig.outcomes().await, [recorded], "{context}");

    let sent = rig.count("POST");
    let second = rig.run(create).await;
    let may_be_done = matches!(delivery, Applied | Unknown);
    assert_eq!(rig.count("POST") == sent, may_be_done, "{context}");
    assert_eq!(
        second.is_err_and(|error| error.subtype == Subtype::DuplicateWrite),
        may_be_done,
        "{context}"
    );
    assert!(
        !may_be_done || error.is_none_or(|error| !error.retryable),
        "{context}"
    );
}

#[tokio::test]
async fn a_status_decides_a_writes_fate() {
    let odd_code = json!({"code": 2001, "msg": "stored", "data": {"id": 9}});
    for (reply, delivery, subtype) in [
        (Reply::json(201, json!({"id": 1})), Applied, None),
        (Reply::status(400), Refused, Some(Subtype::Refused)),
        (Reply::status(409), Refused, Some(Subtype::Conflict)),
        (Reply::status(429), Refused, Some(Subtype::RateLimited)),
        (
            Reply::status(503).header("retry-after", 60),
            Refused,
            Some(Subtype::Unavailable),
        ),
        (Reply::status(503), Unknown, Some(Subtype::Unavailable)),
        (Reply::status(500), Unknown, Some(Subtype::ServerError)),
        (
            Reply::status(500).header("retry-after", 1),
            Unknown,
            Some(Subtype::ServerError),
        ),
        (
            Reply::page(520, "<title>Origin error</title>"),
            Unknown,
            Some(Subtype::ServerError),
        ),
        (Reply::status(502), Unknown, Some(Subtype::OutcomeUnknown)),
        (Reply::status(504), Unknown, Some(Subtype::OutcomeUnknown)),
        (Reply::json(201, odd_code), Unknown, Some(Subtype::Refused)),
        (
            Reply::page(200, SIGN_IN),
            Unknown,
            Some(Subtype::OutcomeUnknown),
        ),
        (Reply::Cut, Unknown, Some(Subtype::OutcomeUnknown)),
        (Reply::Unreachable, NotSent, Some(Subtype::Unreachable)),
    ] {
        check(json!([]), vec![reply], delivery, subtype).await;
    }
}

#[tokio::test]
async fn a_redirect_decides_it_whatever_the_next_request_meets() {
    let see = |location| Reply::redirect(303, location);
    let record = || Reply::json(200, json!({"id": 1}));
    for (replies, delivery, subtype) in [
        (vec![see("/items/1"), record()], Applied, None),
        (
            vec![see("/items/1"), Reply::status(429).header("retry-after", 0)],
            Applied,
            Some(Subtype::RateLimited),
        ),
        (
            vec![see("/items/1"), Reply::status(404)],
            Applied,
            Some(Subtype::NotFound),
        ),
        (
            vec![see("/items/1"), Reply::Unreachable],
            Applied,
            Some(Subtype::Unreachable),
        ),
        (
            vec![see("/items/1"), Reply::page(200, "<h1>Saved</h1>")],
            Applied,
            Some(Subtype::InvalidReply),
        ),
        (
            vec![Reply::page(303, "")],
            Applied,
            Some(Subtype::InvalidReply),
        ),
        (
            vec![see("/welcome"), Reply::page(200, SIGN_IN)],
            Unknown,
            Some(Subtype::OutcomeUnknown),
        ),
        (
            vec![
                see("/items/1"),
                Reply::redirect(302, "/users/sign_in"),
                Reply::page(200, "<p>"),
            ],
            Unknown,
            Some(Subtype::OutcomeUnknown),
        ),
        (
            vec![see("/login?next=/items")],
            Unknown,
            Some(Subtype::OutcomeUnknown),
        ),
        (
            vec![see("https://sso.test/")],
            Unknown,
            Some(Subtype::OutcomeUnknown),
        ),
        (
            vec![Reply::redirect(302, "/items/1")],
            Unknown,
            Some(Subtype::OutcomeUnknown),
        ),
        (
            vec![Reply::redirect(301, "/v2/items")],
            Unknown,
            Some(Subtype::InvalidReply),
        ),
        (
            vec![Reply::redirect(301, "/items/"), record()],
            Applied,
            None,
        ),
        (
            vec![Reply::redirect(307, "/v2/items"), record()],
            Applied,
            None,
        ),
        (
            vec![Reply::redirect(308, "/v2/items"), Reply::status(422)],
            Refused,
            Some(Subtype::Refused),
        ),
        (
            vec![Reply::redirect(307, "https://other.test/items")],
            Refused,
            Some(Subtype::ForeignOrigin),
        ),
    ] {
        check(json!([]), replies, delivery, subtype).await;
    }
}

#[tokio::test]
async fn a_rule_that_names_the_failure_makes_it_a_refusal() {
    let rules = json!([
        {"when": [{"at": "body.code", "is": [7]}]},
        {"when": [{"at": "body.code", "is": [8]}], "type": "server_error"},
        {"when": [{"at": "body.code", "not": [0]}]},
    ]);
    for (status, code, delivery, subtype) in [
        (500, 7, Refused, Subtype::Refused),
        (200, 7, Refused, Subtype::Refused),
        (200, 8, Unknown, Subtype::ServerError),
        (200, 9, Refused, Subtype::Refused),
        (500, 9, Unknown, Subtype::Refused),
    ] {
        check(
            rules.clone(),
            vec![Reply::json(status, json!({"code": code}))],
            delivery,
            Some(subtype),
        )
        .await;
    }
}

#[tokio::test]
async fn an_unknown_outcome_keeps_the_services_message() {
    for status in [500, 502] {
        let error = Rig::replying(vec![Reply::status(status)])
            .run(call(CREATE))
            .await
            .unwrap_err();
        assert!(
            error
                .message
                .in_language(Default::default())
                .contains("as scripted"),
            "{error:?}"
        );
    }
}

#[tokio::test]
async fn a_get_that_writes_is_neither_retried_nor_led_through_a_redirect() {
    for reply in [
        Reply::Cut,
        Reply::status(503),
        Reply::redirect(302, "/items/clear?again"),
    ] {
        let rig = Rig::replying(vec![reply]);
        let mut clear = call("clear GET /items/clear");
        clear.operation.risk = yuan_shared::operation::Risk::Write;
        assert_eq!(rig.run(clear).await.unwrap_err().delivery, Some(Unknown));
        assert_eq!(rig.seen().len(), 1);
    }
}
