//! Straight-line depreciation, monthly from the month after purchase to that of scrapping.

use super::asset_fields::{CATEGORY, LIFE, NAME, PRICE, PURCHASE_DATE, RESIDUAL, TAG};
use super::reports::{
    AS_OF, ASSET_COUNT, ASSET_FILTERS, PERIOD, VALUE, count, list, money, report,
};
use super::trees::{DEPARTMENT, IN_DEPARTMENT, IN_LOCATION};
use crate::operation::call::Call;
use crate::operation::declaration::Operation;
use crate::operation::field::{FROM, Field, ID, TO};
use crate::operation::listing::{Listing, conditions};
use crate::operation::rows::Rows;
use crate::operation::shape::Shape;
use crate::problem::Result;

const THIS_MONTH: Field = money(
    "month_depreciation",
    "Depreciation in that month",
    "本月折旧",
);
const ACCUMULATED: Field = money(
    "accumulated_depreciation",
    "Accumulated depreciation",
    "累计折旧",
);
const NET_VALUE: Field = money("net_value", "Net value", "净值");

pub fn operations() -> Vec<Operation> {
    vec![
        list("depreciation", &DEPRECIATION).summary(
            "List each asset's straight-line depreciation and net value",
            "资产折旧明细：直线法折旧和净值",
        ),
        report(
            "depreciation-totals",
            &DEPRECIATION_TOTALS,
            depreciation_totals,
        )
        .inputs(DEPRECIATION.filters)
        .paged()
        .summary(
            "Accumulated depreciation and net value by category",
            "按分类汇总累计折旧和净值",
        ),
        report("depreciation-expense", &EXPENSE, expense)
            .inputs(&PERIOD)
            .inputs(&ASSET_FILTERS)
            .summary(
                "Total depreciation charged in a year or other period",
                "年度或期间计提的折旧费用合计",
            ),
    ]
}

/// SQL for a date as a count of months.
macro_rules! month {
    ($date:literal) => {
        concat!(
            "(substr(",
            $date,
            ", 1, 4) * 12 + substr(",
            $date,
            ", 6, 2))"
        )
    };
}

/// SQL for an asset's depreciation after so many months. Rounding this running total, and not the monthly charge,
/// leaves nothing over at the end.
macro_rules! after {
    ($months:expr) => {
        concat!(
            "coalesce((base * max(min(",
            $months,
            ", life), 0) + life / 2) / life, 0)"
        )
    };
}

/// SQL for each asset with what its depreciation is worked out from.
macro_rules! basis {
    () => {
        concat!(
            "(SELECT a.*, c.residual_percent, coalesce(a.useful_life_months, c.useful_life_months) AS life,
                     a.price - (a.price * c.residual_percent + 5000) / 10000 AS base, ",
            month!("a.purchase_date"),
            " AS bought FROM assets a JOIN categories c ON c.id = a.category)"
        )
    };
}

const DEPRECIATED: &str = concat!(
    "(SELECT *, min(age, coalesce(life, 0)) AS months, ",
    after!("age"),
    " AS accumulated_depreciation, ",
    after!("age"),
    " - ",
    after!("age - 1"),
    " AS month_depreciation FROM (SELECT *, ",
    month!(":as_of"),
    " - bought AS age FROM ",
    basis!(),
    "))"
);

const DEPRECIATION: Listing = Listing {
    shape: &Shape {
        name: "Depreciation",
        fields: &[
            ID,
            TAG,
            NAME,
            CATEGORY.required(),
            DEPARTMENT,
            PURCHASE_DATE,
            PRICE,
            LIFE.sql("t.life"),
            RESIDUAL,
            count("months", "Months depreciated", "已提月数"),
            THIS_MONTH,
            ACCUMULATED,
            NET_VALUE.sql("t.price - t.accumulated_depreciation"),
        ],
        brief: &[
            "tag",
            "name",
            "price",
            "months",
            "accumulated_depreciation",
            "net_value",
        ],
    },
    table: DEPRECIATED,
    // The month in which an asset is scrapped is its last.
    condition: "t.price IS NOT NULL AND t.purchase_date <= :as_of
                AND (t.scrap_date IS NULL OR substr(t.scrap_date, 1, 7) >= substr(:as_of, 1, 7))",
    filters: &[
        AS_OF,
        TAG.exact(),
        CATEGORY.defaulted(),
        IN_DEPARTMENT,
        IN_LOCATION,
    ],
};

const DEPRECIATION_TOTALS: Shape = Shape {
    name: "DepreciationTotal",
    fields: &[
        CATEGORY.required(),
        ASSET_COUNT,
        VALUE,
        THIS_MONTH,
        ACCUMULATED,
        NET_VALUE.sql("t.value - t.accumulated_depreciation"),
    ],
    brief: &[
        "category_name",
        "count",
        "value",
        "month_depreciation",
        "accumulated_depreciation",
        "net_value",
    ],
};

fn depreciation_totals(call: &Call) -> Result<Rows> {
    let query = format!(
        "SELECT category, count(*) AS count, sum(price) AS value, sum(month_depreciation) AS month_depreciation,
                sum(accumulated_depreciation) AS accumulated_depreciation
         FROM {DEPRECIATED} t WHERE {}{} GROUP BY category",
        DEPRECIATION.condition,
        conditions(DEPRECIATION.filters, call.input)?
    );
    DEPRECIATION_TOTALS.page_of_query(call, &query, "category")
}

const EXPENSE: Shape = Shape {
    name: "DepreciationExpense",
    fields: &[
        FROM.sql(":from"),
        TO.sql(":to"),
        ASSET_COUNT.sql("count(*)"),
        money(
            "depreciation",
            "Depreciation in the period's months",
            "本期折旧",
        )
        .sql("coalesce(sum(charge), 0)"),
    ],
    brief: &["from", "to", "count", "depreciation"],
};

/// Unlike the difference of two accumulated totals, it has the assets that were scrapped in between.
fn expense(call: &Call) -> Result<Rows> {
    let source = format!(
        "(SELECT {} - {} AS charge FROM {} t WHERE true{}) WHERE charge > 0",
        after!(concat!(
            month!("min(:to, coalesce(scrap_date, :to))"),
            " - bought"
        )),
        after!(concat!(month!(":from"), " - 1 - bought")),
        basis!(),
        conditions(&ASSET_FILTERS, call.input)?
    );
    EXPENSE.select_one(call.db, &source, call.input)
}
