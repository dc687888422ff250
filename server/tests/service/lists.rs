use serde_json::{Value, json};
use yuan_server::Demo;

use crate::caller::{Caller, column, pick, text};

#[tokio::test]
async fn the_sample_is_the_same_on_disk_and_in_memory_however_many_open_it_at_once() {
    let folder = tempfile::tempdir().unwrap();
    let demos: Vec<_> = std::thread::scope(|scope| {
        let racers: Vec<_> = (0..64)
            .map(|_| scope.spawn(|| Demo::open(Some(&folder.path().join("new"))).unwrap()))
            .collect();
        racers
            .into_iter()
            .map(|racer| racer.join().unwrap())
            .collect()
    });
    let (on_disk, in_memory) = (Caller::of(demos[63].router()), Caller::anonymous());
    let mut totals = Vec::new();
    for path in [
        "/org/users",
        "/assets",
        "/consumables",
        "/consumables/stock-ins",
        "/consumables/stock-outs",
    ] {
        let page = on_disk.get(&format!("{path}?page_size=1000")).await.ok();
        assert_eq!(
            page,
            in_memory.get(&format!("{path}?page_size=1000")).await.ok()
        );
        totals.push(page["total"].as_i64().unwrap());
    }
    assert_eq!(
        [totals[0], totals[1], totals[2], totals[3] + totals[4]],
        [300, 2000, 40, 5000]
    );
}

#[tokio::test]
async fn pages_hold_every_match_once_and_in_order() {
    let caller = Caller::anonymous();
    let all = [
        caller.get("/assets?page_size=1000").await.ok(),
        caller.get("/assets?page_size=1000&page=2").await.ok(),
    ];
    let is_wanted = |asset: &&Value| {
        asset["status"] == "in_use"
            && asset["department_name"]
                .as_str()
                .unwrap()
                .starts_with("研发中心")
    };
    let wanted: Vec<_> = all
        .iter()
        .flat_map(|page| page["items"].as_array().unwrap())
        .filter(is_wanted)
        .cloned()
        .collect();
    let mut read = Vec::new();
    for page in 1..=wanted.len() / 70 + 2 {
        let reply = caller
            .get(&format!(
                "/assets?status=in_use&department=2&page_size=70&page={page}"
            ))
            .await
            .ok();
        assert_eq!(
            pick(&reply, &["total", "page", "page_size"]),
            json!([wanted.len(), page, 70])
        );
        read.extend(reply["items"].as_array().unwrap().clone());
    }
    assert!(read.len() > 140);
    assert_eq!(read, wanted);
}

#[tokio::test]
async fn a_list_shows_a_write_at_once_and_search_takes_wildcards_as_text() {
    let admin = Caller::admin().await;
    for (path, record) in [
        ("/assets", json!({"name": "100%_棉", "category": 1})),
        ("/org/users", json!({"name": "100%_棉"})),
    ] {
        assert_eq!(
            admin.get(&format!("{path}?search=0%25_")).await.ok()["total"],
            0
        );
        admin.add(path, record).await;
        assert_eq!(
            column(
                &admin.get(&format!("{path}?search=0%25_")).await.ok(),
                "name"
            ),
            json!(["100%_棉"])
        );
    }
    admin
        .patch("/assets/1", json!({"model": "Zeta 双屏"}))
        .await
        .ok();
    for search in ["ZETA", "双屏", "屏", "Z", "a 双", "lt-0001"] {
        assert_eq!(
            column(
                &admin.get(&format!("/assets?search={search}")).await.ok(),
                "id"
            ),
            json!([1]),
            "{search}"
        );
    }
    admin.delete("/assets/1").await.ok();
    assert_eq!(admin.get("/assets?search=zeta").await.ok()["total"], 0);
}

#[tokio::test]
async fn search_finds_exactly_the_assets_that_hold_the_text() {
    let caller = Caller::anonymous();
    let all = [
        caller.get("/assets?page_size=1000").await.ok(),
        caller.get("/assets?page_size=1000&page=2").await.ok(),
    ];
    let rows = all
        .iter()
        .flat_map(|page| page["items"].as_array().unwrap());
    let texts: Vec<_> = rows
        .map(|row| {
            ["tag", "name", "serial", "model"]
                .map(|name| text(&row[name]))
                .join(" ")
                .to_lowercase()
        })
        .collect();
    for search in [
        "椅",
        "投影",
        "笔记本",
        "\"",
        "3\"",
        "13\"",
        "48",
        "7U",
        "t-00",
        "Aero 1",
        "a OR b",
        "*",
        "无此",
    ] {
        let total = &caller.get(&format!("/assets?search={search}")).await.ok()["total"];
        assert_eq!(
            total,
            texts
                .iter()
                .filter(|text| text.contains(&search.to_lowercase()))
                .count(),
            "{search}"
        );
    }
}

#[tokio::test]
async fn a_filter_that_is_not_understood_is_refused() {
    let caller = Caller::anonymous();
    caller
        .get("/assets?stauts=idle&page=0&page_size=1001&status=lost&purchased_to=2026-02-30")
        .await
        .blames(&["page", "page_size", "purchased_to", "status", "stauts"]);
    caller
        .get("/assets?status=idle&status=in_use")
        .await
        .blames(&["status"]);
    caller
        .get("/consumables/stock-ins?from=2026-02-01&to=2026-01-01")
        .await
        .blames(&["to"]);
    caller.get("/assets/99999").await.refused(404, "not_found");
    caller.get("/nowhere").await.refused(404, "not_found");
    let wrong_method = caller.delete("/assets").await;
    assert!(wrong_method.header("allow").contains("POST"));
    wrong_method.refused(405, "method_not_allowed");
}

#[tokio::test]
async fn an_exact_filter_with_thousands_of_matches_gives_them_all() {
    let folder = tempfile::tempdir().unwrap();
    let caller = Caller::of(Demo::open(Some(folder.path())).unwrap().router());
    let db = rusqlite::Connection::open(folder.path().join("demo.db")).unwrap();
    let add = "INSERT INTO users (name) SELECT 'Same' FROM stock_outs LIMIT 2500";
    assert_eq!(db.execute(add, []), Ok(2500));
    let mut ids = Vec::new();
    for page in 1..=3 {
        let path = format!("/org/users?name=Same&page_size=1000&page={page}");
        let reply = caller.get(&path).await.ok();
        assert_eq!(reply["total"], 2500);
        ids.extend(serde_json::from_value::<Vec<i64>>(column(&reply, "id")).unwrap());
    }
    assert_eq!(ids, Vec::from_iter(301..=2800));
}
