use serde_json::{Value, json};

use crate::caller::{Caller, column, pick, text};

#[tokio::test]
async fn every_action_from_every_status_goes_where_the_table_says() {
    let admin = Caller::admin().await;
    let actions = [
        ("checkout", json!({"holder": 2})),
        ("checkin", json!({})),
        ("lend", json!({"holder": 2, "due_date": "2999-01-01"})),
        ("transfer", json!({"location": 3})),
        ("repair", json!({})),
        ("scrap", json!({})),
    ];
    let table = [
        (
            json!({"status": "idle"}),
            ["in_use", "", "on_loan", "idle", "in_repair", "scrapped"],
        ),
        (
            json!({"status": "in_use", "holder": 1}),
            ["", "idle", "", "in_use", "in_repair", "scrapped"],
        ),
        (
            json!({"status": "on_loan", "holder": 1, "due_date": "2999-01-01"}),
            ["", "idle", "", "on_loan", "in_repair", "scrapped"],
        ),
        (
            json!({"status": "in_repair"}),
            ["in_use", "idle", "", "", "", "scrapped"],
        ),
        (json!({"status": "scrapped"}), [""; 6]),
    ];
    for (mut asset, outcomes) in table {
        (asset["name"], asset["category"]) = (json!("Laptop"), json!(1));
        let legal: Vec<_> = actions
            .iter()
            .zip(outcomes)
            .filter(|(_, to)| !to.is_empty())
            .map(|((action, _), _)| *action)
            .collect();
        for ((action, body), to) in actions.iter().zip(outcomes) {
            let id = admin.add("/assets", asset.clone()).await;
            let reply = admin
                .post(&format!("/assets/{id}/{action}"), body.clone())
                .await;
            if to.is_empty() {
                let explanation = format!(
                    "is {}; legal actions: {}",
                    text(&asset["status"]),
                    legal.join(", ")
                );
                assert!(
                    text(&reply.refused(409, "illegal_transition")["message"])
                        .contains(&explanation)
                );
            } else {
                assert_eq!(reply.ok()["status"], to);
            }
        }
    }
}

#[tokio::test]
async fn an_asset_has_no_spaces_around_its_tag_and_no_past_in_the_future() {
    let admin = Caller::admin().await;
    assert_eq!(
        admin
            .post(
                "/assets",
                json!({"name": "a", "category": 1, "tag": " A-1 "})
            )
            .await
            .ok()["tag"],
        "A-1"
    );
    for field in ["purchase_date", "scrap_date"] {
        let reply = admin
            .post(
                "/assets",
                json!({"name": "a", "category": 1, field: "2999-01-01"}),
            )
            .await;
        assert!(
            text(&reply.refused(422, "invalid_input")["message"]).contains("future"),
            "{field}"
        );
    }
}

#[tokio::test]
async fn a_person_is_onboarded_and_leaves_and_history_remembers() {
    let admin = Caller::admin().await;
    let person = admin
        .add("/org/users", json!({"name": "林晓", "department": 3}))
        .await;
    let laptop = admin
        .post(
            "/assets",
            json!({"name": "Laptop", "category": 1, "purchase_date": "2025-01-10"}),
        )
        .await
        .ok();
    assert_eq!(laptop["tag"], "LT-0501");
    let (at, person_at) = (
        format!("/assets/{}", laptop["id"]),
        format!("/org/users/{person}"),
    );
    for date in ["2025-01-09", "2999-01-01"] {
        admin
            .post(
                &format!("{at}/checkout"),
                json!({"holder": person, "date": date}),
            )
            .await
            .blames(&["date"]);
    }
    let held = admin
        .post(
            &format!("{at}/checkout"),
            json!({"holder": person, "date": "2025-03-01"}),
        )
        .await
        .ok();
    assert_eq!(
        pick(&held, &["holder_name", "department_name"]),
        json!(["林晓", "研发中心/平台组"])
    );
    admin
        .post(&format!("{at}/checkin"), json!({"date": "2025-02-01"}))
        .await
        .blames(&["date"]);
    admin
        .add(
            "/assets",
            json!({"tag": "X-1", "name": "Phone", "category": 4, "holder": person, "due_date": "2025-04-01"}),
        )
        .await;

    admin
        .patch(&person_at, json!({"status": "left"}))
        .await
        .refused(409, "in_use");
    admin.delete(&person_at).await.refused(409, "in_use");
    admin.delete(&at).await.refused(409, "in_use");
    let taken = admin
        .post("/assets/reclaim", json!({"holder": person, "location": 2}))
        .await
        .ok();
    assert_eq!(
        pick(&taken, &["count", "tags"]),
        json!([2, ["LT-0501", "X-1"]])
    );
    assert_eq!(
        admin
            .get(&format!("/reports/holdings?holder={person}"))
            .await
            .ok()["total"],
        0
    );
    admin
        .patch(&person_at, json!({"status": "left"}))
        .await
        .ok();
    admin
        .post(&format!("{at}/checkout"), json!({"holder": person}))
        .await
        .blames(&["holder"]);

    admin.delete(&person_at).await.ok();
    let history = admin.get(&format!("{at}/history")).await.ok();
    assert_eq!(
        column(&history, "action"),
        json!(["create", "checkout", "checkin"])
    );
    assert_eq!(
        pick(
            &history["items"][2],
            &["from_holder_name", "location_name", "actor"]
        ),
        json!(["林晓", "上海总部/库房", "admin"])
    );
}

#[tokio::test]
async fn a_row_as_listed_is_an_update_that_changes_nothing() {
    let admin = Caller::admin().await;
    admin
        .patch(
            "/assets/2",
            json!({"custom": {"颜色": "银", "ram": 16}, "price": "0.1"}),
        )
        .await
        .ok();
    for path in [
        "/org/users",
        "/org/departments",
        "/org/locations",
        "/categories",
        "/assets",
        "/consumables",
    ] {
        for row in admin.get(&format!("{path}?page_size=100")).await.ok()["items"]
            .as_array()
            .unwrap()
        {
            assert_eq!(
                &admin
                    .patch(&format!("{path}/{}", row["id"]), row.clone())
                    .await
                    .ok(),
                row
            );
        }
    }
    let changed = admin
        .patch("/assets/2", json!({"custom": {"ram": null, "os": "Linux"}}))
        .await
        .ok();
    assert_eq!(
        pick(&changed, &["custom", "price", "version"]),
        json!([{"颜色": "银", "os": "Linux"}, "0.10", 3])
    );
    admin
        .patch("/assets/2", json!({"holder": 1}))
        .await
        .refused(409, "illegal_transition");
}

#[tokio::test]
async fn a_tree_keeps_its_paths_and_has_no_cycles() {
    let admin = Caller::admin().await;
    let sibling = admin
        .add("/org/departments", json!({"name": "研发中心2"}))
        .await;
    admin
        .patch("/org/departments/2", json!({"name": "R&D", "parent": 1}))
        .await
        .ok();
    assert_eq!(
        admin.get("/org/departments/3").await.ok()["path"],
        "总经办/R&D/平台组"
    );
    assert_eq!(
        admin.get(&format!("/org/departments/{sibling}")).await.ok()["path"],
        "研发中心2"
    );
    for parent in [1, 3] {
        admin
            .patch("/org/departments/1", json!({"parent": parent}))
            .await
            .blames(&["parent"]);
    }
    admin
        .post("/org/departments", json!({"name": "a/b"}))
        .await
        .blames(&["name"]);
    admin
        .post("/org/departments", json!({"name": "平台组", "parent": 2}))
        .await
        .refused(409, "already_exists");
    assert!(
        text(
            &admin
                .delete("/org/departments/2")
                .await
                .refused(409, "in_use")["message"]
        )
        .contains("departments (3)")
    );
}

#[tokio::test]
async fn a_stocktake_sorts_what_was_found() {
    let admin = Caller::admin().await;
    let room = admin.add("/org/locations", json!({"name": "Lab"})).await;
    let shelf = admin
        .add("/org/locations", json!({"name": "Shelf", "parent": room}))
        .await;
    for (tag, location, status) in [
        ("A", room, "idle"),
        ("B", shelf, "idle"),
        ("C", room, "idle"),
        ("D", room, "idle"),
        ("OLD", room, "scrapped"),
    ] {
        admin
            .add("/assets", json!({"tag": tag, "name": "Thing", "category": 1, "location": location, "status": status}))
            .await;
    }
    admin
        .post("/stocktakes", json!({}))
        .await
        .blames(&["location"]);
    let at = format!(
        "/stocktakes/{}",
        admin.add("/stocktakes", json!({"location": room})).await
    );
    let record = async |body: Value| admin.post(&format!("{at}/record"), body).await;
    record(json!({"tag": ["a", "A", "B", "C", "LT-0042", "NEW", "OLD", "TYPO"]}))
        .await
        .ok();
    record(json!({"tag": ["C", "TYPO"], "undo": true}))
        .await
        .ok();
    assert_eq!(
        record(json!({"tag": ["D"], "location": 3})).await.ok()["pending"],
        1
    );
    let closed = admin.post(&format!("{at}/close"), json!({})).await.ok();
    assert_eq!(
        pick(
            &closed,
            &[
                "expected",
                "found",
                "missing_tags",
                "misplaced_tags",
                "surplus_tags"
            ]
        ),
        json!([4, 2, ["C"], ["D", "LT-0042"], ["NEW", "OLD"]])
    );
    assert_eq!(
        column(
            &admin.get(&format!("{at}/items?result=missing")).await.ok(),
            "location_name"
        ),
        json!(["Lab"])
    );
    record(json!({"tag": ["C"]}))
        .await
        .refused(409, "illegal_transition");
    admin.delete(&at).await.refused(409, "illegal_transition");
}
