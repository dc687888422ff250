use serde_json::json;

use crate::caller::{Caller, column, pick};

#[tokio::test]
async fn depreciation_starts_the_month_after_purchase_and_ends_on_the_residual() {
    let admin = Caller::admin().await;
    let category = admin
        .add(
            "/categories",
            json!({"name": "Tools", "useful_life_months": 3, "residual_percent": "5"}),
        )
        .await;
    admin
        .add("/assets", json!({"name": "Drill", "category": category, "price": "1000", "purchase_date": "2024-12-31"}))
        .await;
    let expected = [
        ("2024-12-30", json!([null, null, null, null])),
        ("2024-12-31", json!([0, "0.00", "0.00", "1000.00"])),
        ("2025-01-01", json!([1, "316.67", "316.67", "683.33"])),
        ("2025-02-28", json!([2, "316.66", "633.33", "366.67"])),
        ("2025-03-31", json!([3, "316.67", "950.00", "50.00"])),
        ("2025-04-30", json!([3, "0.00", "950.00", "50.00"])),
    ];
    for (date, figures) in expected {
        let report = admin
            .get(&format!(
                "/reports/depreciation?category={category}&as_of={date}"
            ))
            .await
            .ok();
        assert_eq!(
            pick(
                &report["items"][0],
                &[
                    "months",
                    "month_depreciation",
                    "accumulated_depreciation",
                    "net_value"
                ]
            ),
            figures,
            "{date}"
        );
    }
    let short_lived = json!({"name": "Saw", "category": category, "price": "200", "useful_life_months": 10, "purchase_date": "2024-12-01", "scrap_date": "2025-02-10"});
    admin.add("/assets", short_lived).await;
    for (date, figures) in [
        ("2025-02-28", json!([2, "335.66", "528.67"])),
        ("2025-03-01", json!([1, "316.67", "50.00"])),
    ] {
        let totals = admin
            .get(&format!(
                "/reports/depreciation-totals?category={category}&as_of={date}"
            ))
            .await
            .ok();
        assert_eq!(
            pick(
                &totals["items"][0],
                &["count", "month_depreciation", "net_value"]
            ),
            figures,
            "{date}"
        );
    }
    // The saw adds 19.00 in January and in February, when it is scrapped.
    for (period, figures) in [
        ("from=2025-01-01&to=2025-12-31", json!([2, "988.00"])),
        ("from=2025-02-15&to=2025-02-15", json!([2, "335.66"])),
        ("from=2025-03-01&to=2025-06-30", json!([1, "316.67"])),
        ("from=2024-01-01&to=2024-12-31", json!([0, "0.00"])),
    ] {
        let expense = admin
            .get(&format!(
                "/reports/depreciation-expense?category={category}&{period}"
            ))
            .await
            .ok();
        assert_eq!(
            pick(&expense, &["count", "depreciation"]),
            figures,
            "{period}"
        );
    }
}

#[tokio::test]
async fn a_period_includes_both_ends() {
    let admin = Caller::admin().await;
    let category = admin.add("/categories", json!({"name": "Tools"})).await;
    let assets = [
        ("1", "2025-01-01", Some("2025-03-31")),
        ("2", "2025-03-31", Some("2025-04-01")),
        ("4", "2025-04-01", Some("2025-06-30")),
        ("8", "2025-06-30", Some("2025-07-01")),
        ("16.01", "2025-03-31", None),
        ("32", "2025-07-01", None),
    ];
    for (price, bought, scrapped) in assets {
        admin.add("/assets", json!({"name": "Tool", "category": category, "price": price, "purchase_date": bought, "scrap_date": scrapped})).await;
    }
    let report = admin
        .get(&format!(
            "/reports/movements?category={category}&from=2025-04-01&to=2025-06-30"
        ))
        .await
        .ok();
    assert_eq!(
        pick(
            &report,
            &[
                "opening_value",
                "additions_value",
                "disposals_value",
                "closing_value",
                "closing_count"
            ]
        ),
        json!(["18.01", "12.00", "6.00", "24.01", 2])
    );
    for (by, values) in [
        ("status", json!(["48.01", "15.00"])),
        ("category", json!(["48.01"])),
        ("department", json!(["48.01"])),
        ("location", json!(["48.01"])),
    ] {
        assert_eq!(
            column(
                &admin
                    .get(&format!("/reports/summary?category={category}&by={by}"))
                    .await
                    .ok(),
                "value"
            ),
            values
        );
    }
}

#[tokio::test]
async fn a_loan_is_overdue_from_the_day_after_it_is_due() {
    let admin = Caller::admin().await;
    admin
        .add(
            "/assets",
            json!({"name": "Camera", "category": 1, "holder": 1, "due_date": "2020-02-28"}),
        )
        .await;
    assert_eq!(
        admin.get("/reports/overdue?as_of=2020-02-28").await.ok()["total"],
        0
    );
    assert_eq!(
        column(
            &admin.get("/reports/overdue?as_of=2020-03-01").await.ok(),
            "days_overdue"
        ),
        json!([2])
    );
}
