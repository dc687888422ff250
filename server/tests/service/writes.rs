use serde_json::json;

use crate::caller::Caller;

#[tokio::test(flavor = "multi_thread")]
async fn fifty_callers_with_one_key_make_one_record() {
    let admin = Caller::admin().await;
    let keyed = admin.with("idempotency-key", "k");
    keyed
        .post("/org/users", json!({"name": "Once", "department": 999}))
        .await
        .blames(&["department"]);
    let replies = keyed.race("/org/users", json!({"name": "Once"})).await;
    assert!(
        replies
            .iter()
            .all(|reply| reply.status == 201 && reply.text == replies[0].text)
    );
    assert_eq!(
        replies
            .iter()
            .filter(|reply| reply.headers.contains_key("idempotent-replayed"))
            .count(),
        49
    );
    assert_eq!(admin.get("/org/users?name=Once").await.ok()["total"], 1);
    keyed
        .post("/org/users", json!({"name": "Other"}))
        .await
        .refused(422, "idempotency_key_reused");

    let (keyed, at) = (
        admin.with("idempotency-key", "d"),
        format!("/org/users/{}", replies[0].json["id"]),
    );
    assert_eq!(keyed.delete(&at).await.ok(), keyed.delete(&at).await.ok());
}

#[tokio::test]
async fn if_match_stops_a_write_to_a_record_that_changed() {
    let admin = Caller::admin().await;
    let stale = admin.with("if-match", admin.get("/assets/1").await.header("etag"));
    assert_eq!(
        stale
            .patch("/assets/1", json!({"note": "first"}))
            .await
            .header("etag"),
        "\"2\""
    );
    stale
        .patch("/assets/1", json!({"note": "second"}))
        .await
        .refused(412, "version_changed");
    stale
        .post("/assets/1/repair", json!({}))
        .await
        .refused(412, "version_changed");
    stale
        .delete("/assets/1")
        .await
        .refused(412, "version_changed");
    assert_eq!(
        admin
            .with("if-match", "2")
            .post("/assets/1/repair", json!({}))
            .await
            .ok()["note"],
        "first"
    );
}

#[tokio::test]
async fn bad_input_is_named_field_by_field() {
    let admin = Caller::admin().await;
    let bad = json!({"name": " ", "price": "1.234", "purchase_date": "2026/1/5", "serial": "a\u{202e}b", "colour": "red", "custom": {"a": []}});
    admin.post("/assets", bad).await.blames(&[
        "category",
        "colour",
        "custom",
        "name",
        "price",
        "purchase_date",
        "serial",
    ]);
    admin
        .post(
            "/assets",
            json!({"name": "x", "category": 1, "status": "idle", "holder": 1}),
        )
        .await
        .blames(&["holder"]);
    let taken = admin
        .post(
            "/assets",
            json!({"name": "x", "category": 1, "tag": "lt-0001"}),
        )
        .await
        .refused(409, "already_exists");
    assert!(taken["fields"]["tag"].is_string());
    admin
        .send("POST", "/assets", "application/json", "{".into())
        .await
        .refused(400, "malformed");
    admin
        .send("POST", "/assets", "text/plain", "{}".into())
        .await
        .refused(415, "unsupported_media_type");
    admin
        .post("/assets", json!({"note": "x".repeat(1 << 20)}))
        .await
        .refused(413, "too_large");
}
