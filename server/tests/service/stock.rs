use serde_json::json;
use yuan_server::Demo;

use crate::caller::{Caller, EVERY_SCOPE, column, pick};

#[tokio::test(flavor = "multi_thread")]
async fn fifty_racing_stock_outs_never_take_stock_below_zero() {
    let folder = tempfile::tempdir().unwrap();
    let open = || Caller::of(Demo::open(Some(folder.path())).unwrap().router());
    let tokens = open().tokens(EVERY_SCOPE).await;
    let (one, another) = (open().bearing(&tokens), open().bearing(&tokens));
    let paper = one.add("/consumables", json!({"name": "Paper"})).await;
    one.add(
        "/consumables/stock-ins",
        json!({"consumable": paper, "location": 2, "quantity": 100}),
    )
    .await;
    let order = json!({"consumable": paper, "quantity": 3});
    let (to_one, to_another) = tokio::join!(
        one.race("/consumables/stock-outs", order.clone()),
        another.race("/consumables/stock-outs", order)
    );
    let (served, refused): (Vec<_>, Vec<_>) = to_one
        .into_iter()
        .chain(to_another)
        .partition(|reply| reply.status == 201);
    assert_eq!(served.len(), 33);
    for reply in refused {
        reply.refused(409, "insufficient_stock");
    }
    assert_eq!(
        one.get(&format!("/consumables/{paper}")).await.ok()["quantity"],
        1
    );
}

#[tokio::test]
async fn stock_is_kept_by_location_and_totalled_by_period() {
    let admin = Caller::admin().await;
    let paper = admin
        .add("/consumables", json!({"name": "Paper", "min_quantity": 45}))
        .await;
    for (date, location) in [
        ("2025-03-31", 2),
        ("2025-04-01", 2),
        ("2025-06-30", 9),
        ("2025-07-01", 9),
    ] {
        admin
            .add(
                "/consumables/stock-ins",
                json!({"consumable": paper, "location": location, "quantity": 12, "unit_price": "0.1", "date": date}),
            )
            .await;
    }
    let issue = async |body| admin.post("/consumables/stock-outs", body).await;
    issue(json!({"consumable": paper, "quantity": 1}))
        .await
        .blames(&["location"]);
    issue(json!({"consumable": paper, "quantity": 25, "location": 2}))
        .await
        .refused(409, "insufficient_stock");
    assert_eq!(
        admin
            .get("/consumables?low_stock=true&name=Paper")
            .await
            .ok()["total"],
        0
    );
    let issued =
        issue(json!({"consumable": paper, "quantity": 5, "location": 2, "recipient": 1, "date": "2025-05-01"}))
            .await
            .ok();
    assert_eq!(issued["department_name"], "销售部");
    assert_eq!(
        admin
            .get("/consumables?low_stock=true&name=Paper")
            .await
            .ok()["total"],
        1
    );

    let quarter = format!("consumable={paper}&from=2025-04-01&to=2025-06-30");
    assert_eq!(
        column(
            &admin
                .get(&format!("/consumables/stock-ins?{quarter}"))
                .await
                .ok(),
            "amount"
        ),
        json!(["1.20", "1.20"])
    );
    let report = admin.get(&format!("/reports/stock?{quarter}")).await.ok();
    assert_eq!(
        pick(
            &report["items"][0],
            &[
                "opening",
                "received",
                "received_amount",
                "issued",
                "closing"
            ]
        ),
        json!([12, 24, "2.40", 5, 31])
    );
    assert_eq!(
        column(
            &admin
                .get(&format!("/consumables/stock-levels?consumable={paper}"))
                .await
                .ok(),
            "quantity"
        ),
        json!([19, 24])
    );
    admin
        .delete(&format!("/consumables/{paper}"))
        .await
        .refused(409, "in_use");
}

#[tokio::test]
async fn the_samples_stock_agrees_with_its_records() {
    let caller = Caller::anonymous();
    let report = caller
        .get("/reports/stock?from=2000-01-01&to=2999-01-01&page_size=40")
        .await
        .ok();
    assert_eq!(
        column(&report, "closing"),
        column(
            &caller.get("/consumables?page_size=40").await.ok(),
            "quantity"
        )
    );
}
