//! Reports. All sums are in whole hundredths, so they are exact.

use super::assets::{self, CATEGORY, DUE_DATE, HOLDER, LIFE, NAME, PRICE, PURCHASE_DATE, RESIDUAL, TAG};
use super::consumables::{CONSUMABLE, UNIT};
use super::lifecycle::STATUS;
use super::trees::{DEPARTMENT, IN_DEPARTMENT, IN_LOCATION};
use crate::api::field::{COUNT, FROM, Field, ID, Kind, MAX_ID, TEXT, TO, TOTAL, field};
use crate::api::listing::{Listing, Shape, conditions};
use crate::api::operation::{Answer, Call, Method, Operation};
use crate::auth::scope::Area;
use crate::problem::Outcome;

const fn count(name: &'static str, en: &'static str, zh: &'static str) -> Field {
    field(name, COUNT, en, zh).required()
}

const fn money(name: &'static str, en: &'static str, zh: &'static str) -> Field {
    field(name, TOTAL, en, zh).required()
}

const PART: [Field; 3] = [CATEGORY.defaulted(), IN_DEPARTMENT, IN_LOCATION];
const PERIOD: [Field; 2] = [FROM.required(), TO.required()];
const ASSET_COUNT: Field = count("count", "Assets", "数量");
const VALUE: Field = money("value", "Value at cost", "原值");
const THIS_MONTH: Field = money("month_depreciation", "Depreciation in that month", "本月折旧");
const ACCUMULATED: Field = money("accumulated_depreciation", "Accumulated depreciation", "累计折旧");
const NET_VALUE: Field = money("net_value", "Net value", "净值");
const AS_OF: Field = field("as_of", Kind::Date, "As of", "截止日期")
    .defaulted()
    .help("its month counts in full; default today", "当月计提整月，默认今天")
    .sql("true");
const GROUPS: Kind =
    Kind::Choice(&[("department", &["部门"]), ("category", &["分类"]), ("location", &["地点"]), ("status", &["状态"])]);

pub fn operations() -> Vec<Operation> {
    let report = |name: &str, shape, handler: fn(&Call) -> Outcome<Answer>| {
        Operation::new(Method::Get, format!("/reports/{name}"), Area::Reports, shape, handler)
    };
    let list = |name: &str, listing| Operation::list(format!("/reports/{name}"), Area::Reports, listing);
    let by = field("by", GROUPS, "Group by", "分组方式").required();
    let status =
        STATUS.help("scrapped assets count only when asked for, or by status", "默认不含已报废，按状态分组时除外");
    vec![
        (report("summary", &SUMMARY, summary).inputs(&[by, status]).inputs(&PART).paged()).summary(
            "Count and value assets by department, category, location or status",
            "按部门、分类、地点或状态统计资产数量和金额",
        ),
        (report("movements", &MOVEMENTS, movements).inputs(&PERIOD).inputs(&PART))
            .summary("Opening, additions, disposals and closing for a period", "资产增减表：期初、增加、处置和期末"),
        list("depreciation", &DEPRECIATION)
            .summary("List each asset's straight-line depreciation and net value", "资产折旧明细：直线法折旧和净值"),
        (report("depreciation-totals", &DEPRECIATION_TOTALS, depreciation_totals).inputs(DEPRECIATION.filters).paged())
            .summary("Total depreciation and net value by category", "按分类汇总折旧和净值"),
        list("overdue", &OVERDUE).summary("List loans that are past their due date", "查询逾期未还的借用"),
        list("holdings", &HOLDINGS).summary("List the assets that a person holds", "查询员工名下的资产"),
        (report("stock", &STOCK, stock).inputs(&PERIOD).inputs(&[CONSUMABLE.defaulted(), IN_LOCATION]).paged())
            .summary(
                "Total each consumable's stock-ins and stock-outs for a period",
                "耗材收发存汇总：期初、入库、出库和期末",
            ),
    ]
}

const SUMMARY: Shape = Shape {
    name: "Summary",
    fields: &[
        field("id", COUNT, "The group's ID", "ID"),
        field("name", TEXT, "The group; null for assets in none", "名称"),
        ASSET_COUNT,
        VALUE,
    ],
    brief: &["name", "count", "value"],
};

fn summary(call: &Call) -> Outcome<Answer> {
    let (group, id, name) = match call.input.text("by") {
        Some("department") => ("department", "department", "(SELECT path FROM departments WHERE id = t.department)"),
        Some("location") => ("location", "location", "(SELECT path FROM locations WHERE id = t.location)"),
        Some("category") => ("category", "category", "(SELECT name FROM categories WHERE id = t.category)"),
        _ => ("status", "NULL", "status"),
    };
    let counted = if group == "status" || call.input.has("status") { "true" } else { "status != 'scrapped'" };
    let filters = conditions(&PART, &call.input) + &conditions(&[STATUS], &call.input);
    let query = format!(
        "SELECT {id} AS id, {name} AS name, count(*) AS count, coalesce(sum(price), 0) AS value FROM assets t WHERE {counted}{filters} GROUP BY {group}"
    );
    SUMMARY.page_of_query(call, &query, "value DESC, name")
}

const MOVEMENTS: Shape = Shape {
    name: "Movements",
    fields: &[
        FROM.sql(":from"),
        TO.sql(":to"),
        count("opening_count", "Assets at the start", "期初数量").sql("count(*) FILTER (WHERE came < :from)"),
        money("opening_value", "Their cost", "期初原值").sql("coalesce(sum(price) FILTER (WHERE came < :from), 0)"),
        count("additions_count", "Assets added", "增加数量").sql("count(*) FILTER (WHERE came >= :from)"),
        money("additions_value", "Their cost", "增加原值").sql("coalesce(sum(price) FILTER (WHERE came >= :from), 0)"),
        count("disposals_count", "Assets scrapped", "处置数量").sql("count(*) FILTER (WHERE went <= :to)"),
        money("disposals_value", "Their cost", "处置原值").sql("coalesce(sum(price) FILTER (WHERE went <= :to), 0)"),
        count("closing_count", "Assets at the end", "期末数量").sql("count(*) FILTER (WHERE went > :to)"),
        money("closing_value", "Their cost", "期末原值").sql("coalesce(sum(price) FILTER (WHERE went > :to), 0)"),
    ],
    brief: &["opening_value", "additions_value", "disposals_value", "closing_value"],
};

fn movements(call: &Call) -> Outcome<Answer> {
    // Without a purchase date an asset counts from its entry, or from its scrapping if that came first.
    let source = format!(
        "(SELECT price, coalesce(purchase_date, min(entry_date, coalesce(scrap_date, entry_date))) AS came, coalesce(scrap_date, 'never') AS went
          FROM assets t WHERE true{}) WHERE came <= :to AND went >= :from",
        conditions(&PART, &call.input)
    );
    MOVEMENTS.only(call, &source, &call.input)
}

/// Each asset with its depreciation. Rounding the running total, not the monthly charge, leaves nothing over at the end.
const DEPRECIATED: &str = "(
    SELECT *, coalesce((base * months + life / 2) / life, 0) AS accumulated_depreciation,
              coalesce((base * months + life / 2) / life - (base * months_before + life / 2) / life, 0) AS month_depreciation
    FROM (SELECT *, min(age, coalesce(life, 0)) AS months, min(max(age - 1, 0), coalesce(life, 0)) AS months_before
    FROM (SELECT a.*, c.residual_percent, coalesce(a.useful_life_months, c.useful_life_months) AS life,
                 a.price - (a.price * c.residual_percent + 5000) / 10000 AS base,
                 (substr(:as_of, 1, 4) - substr(a.purchase_date, 1, 4)) * 12 + substr(:as_of, 6, 2) - substr(a.purchase_date, 6, 2) AS age
          FROM assets a JOIN categories c ON c.id = a.category)))";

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
        brief: &["tag", "name", "price", "months", "accumulated_depreciation", "net_value"],
    },
    table: DEPRECIATED,
    // The month in which an asset is scrapped is its last.
    condition: "t.price IS NOT NULL AND t.purchase_date <= :as_of AND (t.scrap_date IS NULL OR substr(t.scrap_date, 1, 7) >= substr(:as_of, 1, 7))",
    filters: &[AS_OF, TAG.exact(), PART[0], PART[1], PART[2]],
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
    brief: &["category_name", "count", "value", "month_depreciation", "accumulated_depreciation", "net_value"],
};

fn depreciation_totals(call: &Call) -> Outcome<Answer> {
    let query = format!(
        "SELECT category, count(*) AS count, sum(price) AS value, sum(month_depreciation) AS month_depreciation,
                sum(accumulated_depreciation) AS accumulated_depreciation
         FROM {DEPRECIATED} t WHERE {}{} GROUP BY category",
        DEPRECIATION.condition,
        conditions(DEPRECIATION.filters, &call.input)
    );
    DEPRECIATION_TOTALS.page_of_query(call, &query, "category")
}

const OVERDUE: Listing = Listing {
    shape: &Shape {
        name: "OverdueLoan",
        fields: &[
            ID,
            TAG,
            NAME,
            HOLDER,
            DEPARTMENT,
            DUE_DATE,
            count("days_overdue", "Days overdue", "逾期天数")
                .sql("(unixepoch(:as_of) - unixepoch(t.due_date)) / 86400"),
        ],
        brief: &["tag", "name", "holder_name", "due_date", "days_overdue"],
    },
    table: "assets",
    condition: "t.due_date < :as_of",
    filters: &[AS_OF.help("default today", "默认今天"), HOLDER.defaulted(), IN_DEPARTMENT],
};

const HOLDINGS: Listing =
    Listing { shape: &assets::SHAPE, table: "assets", condition: "true", filters: &[HOLDER.required()] };

/// Backdated stock-outs can put a past balance below zero.
const BALANCE: Kind = Kind::Integer(-MAX_ID, MAX_ID);

const STOCK: Shape = Shape {
    name: "StockTotal",
    fields: &[
        CONSUMABLE,
        UNIT.sql("(SELECT unit FROM consumables WHERE id = t.consumable)"),
        field("opening", BALANCE, "In stock at the start", "期初数量").required(),
        count("received", "Received", "入库数量"),
        money("received_amount", "Cost of what was received", "入库金额"),
        count("issued", "Issued", "出库数量"),
        field("closing", BALANCE, "In stock at the end", "期末数量")
            .required()
            .sql("t.opening + t.received - t.issued"),
    ],
    brief: &["consumable_name", "opening", "received", "received_amount", "issued", "closing"],
};

fn stock(call: &Call) -> Outcome<Answer> {
    let query = format!(
        "SELECT consumable, sum(iif(date < :from, came - went, 0)) AS opening, sum(iif(date < :from, 0, came)) AS received,
                sum(iif(date < :from, 0, amount)) AS received_amount, sum(iif(date < :from, 0, went)) AS issued
         FROM (SELECT consumable, location, date, quantity AS came, 0 AS went, quantity * coalesce(unit_price, 0) AS amount FROM stock_ins
               UNION ALL SELECT consumable, location, date, 0, quantity, 0 FROM stock_outs) t
         WHERE date <= :to{} GROUP BY consumable",
        conditions(&[CONSUMABLE, IN_LOCATION], &call.input)
    );
    STOCK.page_of_query(call, &query, "consumable")
}
