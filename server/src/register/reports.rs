//! Reports. All sums are in whole hundredths, so they are exact.

use super::asset_fields::{CATEGORY, DUE_DATE, HOLDER, NAME, STATUS, TAG};
use super::assets;
use super::consumables::{CONSUMABLE, UNIT};
use super::status::Status;
use super::trees::{DEPARTMENT, IN_DEPARTMENT, IN_LOCATION};
use crate::auth::scope::Area;
use crate::named::{Named, named_enum};
use crate::operation::call::Call;
use crate::operation::declaration::{Method, Operation};
use crate::operation::field::{COUNT, FROM, Field, ID, Kind, MAX_ID, TEXT, TO, TOTAL, field};
use crate::operation::listing::{Listing, conditions};
use crate::operation::rows::Rows;
use crate::operation::shape::Shape;
use crate::problem::Result;

pub const fn count(name: &'static str, en: &'static str, zh: &'static str) -> Field {
    field(name, COUNT, en, zh).required()
}

pub const fn money(name: &'static str, en: &'static str, zh: &'static str) -> Field {
    field(name, TOTAL, en, zh).required()
}

/// The filters that limit a report to part of the register.
pub const ASSET_FILTERS: [Field; 3] = [CATEGORY.defaulted(), IN_DEPARTMENT, IN_LOCATION];
pub const PERIOD: [Field; 2] = [FROM.required(), TO.required()];
pub const ASSET_COUNT: Field = count("count", "Assets", "数量");
pub const VALUE: Field = money("value", "Value at cost", "原值");
pub const AS_OF: Field = field("as_of", Kind::Date, "As of", "截止日期")
    .defaulted()
    .help(
        "its month counts in full; default today",
        "当月计提整月，默认今天",
    )
    .sql("true");

named_enum! {
    enum Grouping {
        Department = "department" ["部门"],
        Category = "category" ["分类"],
        Location = "location" ["地点"],
        Status = "status" ["状态"],
    }
}

pub fn report(name: &str, shape: &'static Shape, handler: fn(&Call) -> Result<Rows>) -> Operation {
    Operation::new(
        Method::Get,
        format!("/reports/{name}"),
        Area::Reports,
        shape,
        handler,
    )
}

pub fn list(name: &str, listing: &'static Listing) -> Operation {
    Operation::list(format!("/reports/{name}"), Area::Reports, listing)
}

pub fn operations() -> Vec<Operation> {
    let by = field(
        "by",
        Kind::Choice(Grouping::CHOICES),
        "Group by",
        "分组方式",
    )
    .required();
    let status = STATUS.help(
        "scrapped assets count only when asked for, or by status",
        "默认不含已报废，按状态分组时除外",
    );
    vec![
        report("summary", &SUMMARY, summary)
            .inputs(&[by, status])
            .inputs(&ASSET_FILTERS)
            .paged()
            .summary(
                "Count and value assets, less scrapped ones, \
             by department, category or location, or all by status",
                "按部门、分类、地点或状态统计资产数量和金额（除按状态外不含已报废）",
            ),
        report("movements", &MOVEMENTS, movements)
            .inputs(&PERIOD)
            .inputs(&ASSET_FILTERS)
            .summary(
                "Opening, additions, disposals and closing for a period",
                "资产增减表：期初、增加、报废处置和期末",
            ),
        list("overdue", &OVERDUE).summary(
            "List loans that are past their due date",
            "查询逾期未还的借用",
        ),
        list("holdings", &HOLDINGS)
            .summary("List the assets that a person holds", "查询员工名下的资产"),
        report("stock", &STOCK, stock)
            .inputs(&PERIOD)
            .inputs(&[CONSUMABLE.defaulted(), IN_LOCATION])
            .paged()
            .summary(
                "Total each consumable's stock-ins and stock-outs for a period",
                "耗材收发存汇总：期初、入库、领用出库合计和期末",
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

fn summary(call: &Call) -> Result<Rows> {
    // A grouping's name is also its column's.
    let group: Grouping = call.input.get("by")?;
    let id_and_name = match group {
        Grouping::Department => {
            "department AS id, (SELECT path FROM departments WHERE id = t.department) AS name"
        }
        Grouping::Location => {
            "location AS id, (SELECT path FROM locations WHERE id = t.location) AS name"
        }
        Grouping::Category => {
            "category AS id, (SELECT name FROM categories WHERE id = t.category) AS name"
        }
        Grouping::Status => "NULL AS id, status AS name",
    };
    let mut filters = conditions(&ASSET_FILTERS, call.input)? + &conditions(&[STATUS], call.input)?;
    if group != Grouping::Status && !call.input.has(STATUS.name)? {
        filters += &format!(" AND status != '{}'", Status::Scrapped);
    }
    let query = format!(
        "SELECT {id_and_name}, count(*) AS count, coalesce(sum(price), 0) AS value
         FROM assets t WHERE true{filters} GROUP BY {group}"
    );
    SUMMARY.page_of_query(call, &query, "value DESC, name")
}

const MOVEMENTS: Shape = Shape {
    name: "Movements",
    fields: &[
        FROM.sql(":from"),
        TO.sql(":to"),
        count("opening_count", "Assets at the start", "期初数量")
            .sql("count(*) FILTER (WHERE came < :from)"),
        money("opening_value", "Their cost", "期初原值")
            .sql("coalesce(sum(price) FILTER (WHERE came < :from), 0)"),
        count("additions_count", "Assets added", "增加数量")
            .sql("count(*) FILTER (WHERE came >= :from)"),
        money("additions_value", "Their cost", "增加原值")
            .sql("coalesce(sum(price) FILTER (WHERE came >= :from), 0)"),
        count("disposals_count", "Assets scrapped", "处置数量")
            .sql("count(*) FILTER (WHERE went <= :to)"),
        money("disposals_value", "Their cost", "处置原值")
            .sql("coalesce(sum(price) FILTER (WHERE went <= :to), 0)"),
        count("closing_count", "Assets at the end", "期末数量")
            .sql("count(*) FILTER (WHERE went > :to)"),
        money("closing_value", "Their cost", "期末原值")
            .sql("coalesce(sum(price) FILTER (WHERE went > :to), 0)"),
    ],
    brief: &[
        "opening_value",
        "additions_value",
        "disposals_value",
        "closing_value",
    ],
};

fn movements(call: &Call) -> Result<Rows> {
    // Without a purchase date an asset counts from its entry, or from its scrapping if that came first.
    let source = format!(
        "(SELECT price, coalesce(purchase_date, min(entry_date, coalesce(scrap_date, entry_date))) AS came,
                 coalesce(scrap_date, 'never') AS went
          FROM assets t WHERE true{}) WHERE came <= :to AND went >= :from",
        conditions(&ASSET_FILTERS, call.input)?
    );
    MOVEMENTS.select_one(call.db, &source, call.input)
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
    filters: &[
        AS_OF.help("default today", "默认今天"),
        HOLDER.defaulted(),
        IN_DEPARTMENT,
    ],
};

const HOLDINGS: Listing = Listing {
    shape: &assets::SHAPE,
    table: "assets",
    condition: "true",
    filters: &[HOLDER.required()],
};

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
    brief: &[
        "consumable_name",
        "opening",
        "received",
        "received_amount",
        "issued",
        "closing",
    ],
};

fn stock(call: &Call) -> Result<Rows> {
    let query = format!(
        "SELECT consumable, sum(iif(date < :from, came - went, 0)) AS opening,
                sum(iif(date < :from, 0, came)) AS received,
                sum(iif(date < :from, 0, amount)) AS received_amount, sum(iif(date < :from, 0, went)) AS issued
         FROM (SELECT consumable, location, date, quantity AS came, 0 AS went,
                      quantity * coalesce(unit_price, 0) AS amount FROM stock_ins
               UNION ALL SELECT consumable, location, date, 0, quantity, 0 FROM stock_outs) t
         WHERE date <= :to{} GROUP BY consumable",
        conditions(&[CONSUMABLE, IN_LOCATION], call.input)?
    );
    STOCK.page_of_query(call, &query, "consumable")
}
