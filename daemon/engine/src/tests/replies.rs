//! Nothing that a service said is lost.

use serde_json::{Value, json};
use yuan_shared::reply::Shape;
use yuan_shared::{Language, Secret, Subtype};

use super::rig::{Answer, Reply, Rig, call};

const GET: &str = "get GET /items/{1}";

async fn answer_to(line: &str, reply: Reply) -> yuan_shared::Result<Answer> {
    Rig::replying(vec![reply]).run(call(line)).await
}

fn notices(answer: &Answer) -> String {
    answer
        .meta
        .notices
        .iter()
        .map(|notice| notice.in_language(Language::En))
        .collect()
}

#[tokio::test]
async fn what_a_wrapper_held_besides_is_in_extra() {
    let wrapped = json!({"code": 0, "msg": "Saved as a draft", "data": {"id": 1}, "meta": {"version": 4}, "warnings": null});
    for line in [GET, "create POST /items"] {
        let answer = answer_to(line, Reply::json(200, wrapped.clone()))
            .await
            .unwrap();
        assert_eq!(
            (answer.rows, Value::Object(answer.meta.extra)),
            (
                vec![json!({"id": 1})],
                json!({"code": 0, "msg": "Saved as a draft", "version": 4})
            )
        );
    }
    let range =
        json!({"header": {"revision": 7}, "kvs": [{"key": "a"}], "more": true, "count": "90"});
    let meta = answer_to("range POST /range", Reply::json(200, range))
        .await
        .unwrap()
        .meta;
    let list = meta.list.unwrap();
    assert_eq!(
        (list.total, list.has_more, &meta.extra["header"]["revision"]),
        (Some(90), Some(true), &json!(7))
    );
}

#[tokio::test]
async fn a_wrapper_that_tells_of_a_failure_is_an_error_that_holds_all_of_it() {
    let padding = "x".repeat(20_000);
    for (body, subtype, kept) in [
        (
            json!({"data": {"renamed": 4711}, "errors": [{"message": "denied"}]}),
            Subtype::Refused,
            "4711",
        ),
        (
            json!({"data": {"renamed": 4711, "text": padding}, "errors": ["denied"], "extensions": {}}),
            Subtype::Refused,
            "4711",
        ),
        (
            json!({"data": null, "error": {"message": "denied", "row": 4711}}),
            Subtype::Refused,
            "4711",
        ),
        (
            json!({"code": 401, "msg": "denied"}),
            Subtype::NotLoggedIn,
            "401",
        ),
        (
            json!({"code": 403, "msg": "denied"}),
            Subtype::Forbidden,
            "403",
        ),
    ] {
        let error = answer_to(GET, Reply::json(200, body)).await.unwrap_err();
        assert!(
            error.subtype == subtype
                && json!([error.details, error.code])
                    .to_string()
                    .contains(kept),
            "{error:?}"
        );
    }
    let import = json!({"id": 1, "data": {"rows": 3}, "errors": ["row 2 was skipped"]});
    assert_eq!(
        answer_to(GET, Reply::json(200, import.clone()))
            .await
            .unwrap()
            .rows,
        [import]
    );
}

#[tokio::test]
async fn a_list_that_is_not_ready_is_not_empty() {
    let mut list = call("list GET /items");
    list.operation.reply.shape = Shape::List;
    let error = Rig::replying(vec![Reply::json(202, json!({}))])
        .run(list)
        .await
        .unwrap_err();
    assert_eq!(
        (error.subtype, error.retryable),
        (Subtype::Unavailable, true)
    );
}

#[tokio::test]
async fn a_warning_and_a_mask_each_have_a_notice() {
    let reply = Reply::json(200, json!({"hook": "/x/sixteen-characters-long"}))
        .header("warning", r#"299 - "unknown field \"level\"""#);
    let mut get = call(GET);
    get.account.token = Some(Secret::new("sixteen-characters-long"));
    let answer = Rig::replying(vec![reply]).run(get).await.unwrap();
    assert_eq!(answer.rows, [json!({"hook": "/x/***"})]);
    assert!(
        notices(&answer).contains("unknown field \"level\"") && notices(&answer).contains("***")
    );
}

#[tokio::test]
async fn json_lines_are_rows_under_any_json_media_type() {
    let lines = |media_type: &str, body: &str| Reply::Whole {
        status: 200,
        headers: vec![("content-type", media_type.into())],
        body: body.into(),
    };
    for media_type in [
        "application/x-ndjson",
        "application/jsonl",
        "application/json",
    ] {
        let answer = answer_to(
            "list GET /items",
            lines(media_type, "{\"id\": 1}\r\n\n{\"id\": 2}"),
        )
        .await
        .unwrap();
        assert_eq!(
            answer.rows,
            [json!({"id": 1}), json!({"id": 2})],
            "{media_type}"
        );
        for (body, subtype) in [
            ("{\"id\":1}\n{\"id\":", Subtype::InvalidReply),
            ("{\"id\":1}\n{\"error\":\"gone\"}\n", Subtype::Refused),
        ] {
            assert_eq!(
                answer_to("list GET /items", lines(media_type, body))
                    .await
                    .unwrap_err()
                    .subtype,
                subtype
            );
        }
    }
}

#[tokio::test]
async fn raw_makes_one_request_and_a_write_still_has_its_fate() {
    let raw = |line| {
        let mut raw = call(line);
        raw.options.raw = true;
        raw
    };
    for status in [200, 307, 429, 500] {
        let body = json!({"code": 7, "msg": "no", "data": [1]});
        let rig = Rig::replying(vec![
            Reply::json(status, body.clone())
                .header("location", "/items/")
                .header("set-cookie", "session=abc; Path=/"),
        ]);
        for line in [GET, "create POST /items"] {
            let data = rig.run(raw(line)).await.unwrap().rows.remove(0);
            assert_eq!(
                (
                    &data["status"],
                    &data["body"],
                    &data["headers"]["set-cookie"]
                ),
                (&json!(status), &body, &json!("session=***"))
            );
        }
        assert_eq!(rig.seen().len(), 2);
        assert_eq!(
            rig.outcomes().await,
            [if matches!(status, 200 | 500) {
                "unknown"
            } else {
                "failed"
            }]
        );
    }
}
