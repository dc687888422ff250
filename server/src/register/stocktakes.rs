//! Stocktakes: the register as it stood when one was opened, against what was found. They change no asset.

use rusqlite::OptionalExtension;

use super::assets::{HOLDER, TAG};
use super::trees::{DEPARTMENT, IN_DEPARTMENT, IN_LOCATION, LOCATION};
use crate::api::field::{COUNT, DATE, Field, ID, Kind, TEXT, VERSION, field, search};
use crate::api::listing::{Listing, Shape, conditions};
use crate::api::operation::{Answer, Call, Method, Operation};
use crate::api::record::Record;
use crate::api::target::{self, Target};
use crate::auth::scope::Area;
use crate::database::row::Row;
use crate::problem::{Outcome, Problem};

const NAME: Field = field("name", TEXT, "Name", "盘点名称").defaulted();
const STATUS: Field = field(
    "status",
    Kind::Choice(&[
        ("open", &["Open", "进行中"]),
        ("closed", &["Closed", "已结束"]),
    ]),
    "Status",
    "状态",
)
.defaulted();
const RESULTS: Kind = Kind::Choice(&[
    ("pending", &["Pending", "待盘"]),
    ("found", &["Found", "正常"]),
    ("missing", &["Missing", "盘亏"]),
    ("misplaced", &["Misplaced", "错位"]),
    ("surplus", &["Surplus", "盘盈"]),
]);
const RESULT: Field = field("result", RESULTS, "Result", "盘点结果").defaulted();

macro_rules! count {
    ($result:literal, $en:literal, $zh:literal) => {
        (field($result, COUNT, $en, $zh).required().read_only()).sql(concat!(
            "(SELECT count(*) FROM stocktake_items WHERE stocktake = t.id AND result = '",
            $result,
            "')"
        ))
    };
}

macro_rules! tags {
    ($result:literal, $en:literal, $zh:literal) => {
        field(concat!($result, "_tags"), Kind::Tags, $en, $zh).required().read_only().sql(concat!(
            "(SELECT json_group_array(tag) FROM (SELECT tag FROM stocktake_items WHERE stocktake = t.id AND result = '",
            $result,
            "' ORDER BY id LIMIT 100))"
        ))
    };
}

static STOCKTAKES: Record = Record {
    target: &target::STOCKTAKE,
    area: Area::Stocktakes,
    listing: Listing {
        shape: &Shape {
            name: "Stocktake",
            fields: &[
                ID,
                NAME.help("default: the place and the date", "默认为范围加日期"),
                LOCATION.help("count the assets in it", "盘点该地点及其下级的资产"),
                DEPARTMENT.help("count its assets", "盘点该部门及其下级的资产"),
                STATUS.read_only(),
                field("open_date", Kind::Date, "Opened", "开始日期")
                    .required()
                    .read_only(),
                field("close_date", Kind::Date, "Closed", "结束日期").read_only(),
                (field("expected", COUNT, "Assets to count", "应盘数量")
                    .required()
                    .read_only())
                .sql("(SELECT count(*) FROM stocktake_items WHERE stocktake = t.id AND expected)"),
                count!("pending", "Not yet seen", "待盘"),
                count!("found", "Found in place", "正常"),
                count!("missing", "Missing", "盘亏"),
                count!("misplaced", "Found out of place", "错位"),
                count!("surplus", "Found but not on the books", "盘盈"),
                tags!("missing", "The first 100 missing", "盘亏清单"),
                tags!("misplaced", "The first 100 misplaced", "错位清单"),
                tags!("surplus", "The first 100 surplus", "盘盈清单"),
                VERSION,
            ],
            brief: &[
                "id",
                "name",
                "status",
                "expected",
                "found",
                "missing",
                "misplaced",
                "surplus",
            ],
        },
        table: "stocktakes",
        condition: "true",
        filters: &[
            search(
                "part of the name",
                "名称中的文字",
                r"t.name LIKE :pattern ESCAPE '\'",
            ),
            NAME.exact(),
            STATUS,
            IN_LOCATION,
            IN_DEPARTMENT,
        ],
    },
    save: open,
    release: |_, stocktake| must_be_open(stocktake),
};

const ITEMS: Listing = Listing {
    shape: &Shape {
        name: "StocktakeItem",
        fields: &[
            ID,
            TAG,
            field("asset", Kind::Id(&target::ASSET), "Asset", "资产"),
            RESULT,
            HOLDER.sql("(SELECT holder FROM assets WHERE id = t.asset)"),
            field(
                "location",
                LOCATION.kind,
                "Where the register has it",
                "账面地点",
            ),
            field(
                "found_location",
                LOCATION.kind,
                "Where it was found",
                "实际地点",
            ),
        ],
        brief: &[
            "tag",
            "asset_name",
            "result",
            "holder_name",
            "location_name",
            "found_location_name",
        ],
    },
    table: "stocktake_items",
    condition: "t.stocktake = :id",
    filters: &[RESULT, TAG.exact()],
};

pub fn operations() -> Vec<Operation> {
    let sighting = [
        Field {
            kind: Kind::Tags,
            ..TAG
        }
        .required()
        .help("one or more that were found", "盘到的一个或多个编号"),
        LOCATION.defaulted().help(
            "where they were found; default: the stocktake's",
            "实际所在地点，默认为盘点地点",
        ),
        field("undo", Kind::Boolean, "Undo", "撤销")
            .defaulted()
            .help("take back tags recorded by mistake", "撤销误登记的编号"),
    ];
    vec![
        STOCKTAKES.list(),
        (STOCKTAKES.create().inputs(&[DATE])).summary(
            "Open a stocktake of a location or department",
            "发起盘点：按地点或部门",
        ),
        STOCKTAKES.get(),
        STOCKTAKES
            .delete()
            .summary("Abandon an open stocktake", "删除进行中的盘点"),
        Operation::list("/stocktakes/{id}/items", Area::Stocktakes, &ITEMS)
            .summary("List a stocktake's items and results", "查询盘点明细和结果"),
        STOCKTAKES
            .on_one(Method::Post, "record", record)
            .inputs(&sighting)
            .summary(
                "Record the asset tags found in a stocktake",
                "登记盘到的资产",
            ),
        (STOCKTAKES
            .on_one(Method::Post, "close", close)
            .inputs(&[DATE]))
        .summary(
            "Close a stocktake: what is missing, misplaced or surplus",
            "结束盘点，得出盘亏、错位和盘盈",
        ),
    ]
}

fn open(call: &Call, target: &Target, _: Option<&Row>) -> Outcome<i64> {
    let mut stocktake = call.input.clone().without("date");
    let places: Vec<String> = stocktake.column(
        call.db,
        "SELECT path FROM locations WHERE id = :location UNION ALL SELECT path FROM departments WHERE id = :department",
    )?;
    if places.is_empty() {
        return Err(Problem::invalid(
            "location",
            "give a location, a department or both",
        ));
    }
    let date = call.effective_date()?;
    stocktake.set_text("open_date", date);
    if !stocktake.has("name") {
        stocktake.set("name", format!("{} {date}", places.join(" ")));
    }
    let id = stocktake.insert(call.db, target.table)?;
    stocktake.set("id", id);
    let expect = format!(
        "INSERT INTO stocktake_items (stocktake, tag, asset, expected, result, location)
         SELECT :id, tag, id, true, 'pending', location FROM assets t WHERE status != 'scrapped'{} ORDER BY id",
        conditions(&[IN_LOCATION, IN_DEPARTMENT], &stocktake)
    );
    stocktake.execute(call.db, &expect)?;
    Ok(id)
}

fn must_be_open(stocktake: &Row) -> Outcome<()> {
    match stocktake.text("close_date") {
        Some(date) => Err(Problem::conflict(
            "illegal_transition",
            format!("This stocktake was closed on {date}, and can only be read."),
        )),
        None => Ok(()),
    }
}

fn record(call: &Call) -> Outcome<Answer> {
    let stocktake = STOCKTAKES.load(call)?;
    must_be_open(&stocktake)?;
    let mut sighting = stocktake.with(&call.input);
    for tag in serde_json::from_str::<Vec<String>>(call.input.text("tag").unwrap_or("[]"))? {
        sighting.set_text("tag", tag.trim());
        // An asset may have been given a new tag since the stocktake was opened.
        let retag = "UPDATE OR IGNORE stocktake_items SET tag = :tag WHERE stocktake = :id AND asset = (SELECT id FROM assets WHERE tag = :tag) AND tag != :tag";
        sighting.execute(call.db, retag)?;
        sighting.execute(
            call.db,
            "DELETE FROM stocktake_items WHERE stocktake = :id AND tag = :tag AND NOT expected",
        )?;
        if call.input.integer("undo") == Some(1) {
            sighting.execute(call.db, "UPDATE stocktake_items SET result = 'pending', found_location = NULL WHERE stocktake = :id AND tag = :tag")?;
        } else if sighting.execute(call.db, SEE_EXPECTED)? == 0 {
            see_unexpected(call, &sighting)?;
        }
    }
    call.db.execute(
        "UPDATE stocktakes SET version = version + 1 WHERE id = ?",
        [call.id],
    )?;
    STOCKTAKES.show(call, call.id)
}

const SEE_EXPECTED: &str = "
    UPDATE stocktake_items SET found_location = :location,
      result = iif(:location IS NULL OR location IN (SELECT id FROM locations_within WHERE top = :location), 'found', 'misplaced')
    WHERE stocktake = :id AND tag = :tag";

/// An asset from elsewhere is misplaced. A tag that is unknown, or was written off, is surplus.
fn see_unexpected(call: &Call, sighting: &Row) -> Outcome<()> {
    let mut find = call
        .db
        .prepare_cached("SELECT id, location, status != 'scrapped' FROM assets WHERE tag = ?")?;
    let known: Option<(Option<i64>, Option<i64>, bool)> = find
        .query_row([sighting.get("tag")], |row| row.try_into())
        .optional()?;
    let (asset, location, on_the_books) = known.unwrap_or_default();
    let mut item = sighting.only(&["tag"]);
    item.set("stocktake", call.id);
    item.set("asset", asset);
    item.set("expected", false);
    item.set_text("result", if on_the_books { "misplaced" } else { "surplus" });
    item.set("location", location);
    item.set("found_location", sighting.integer("location"));
    item.insert(call.db, ITEMS.table)?;
    Ok(())
}

fn close(call: &Call) -> Outcome<Answer> {
    let before = STOCKTAKES.load(call)?;
    must_be_open(&before)?;
    let date = call.effective_date()?;
    if let Some(opened) = before.text("open_date").filter(|opened| date < *opened) {
        return Err(Problem::invalid(
            "date",
            format!("is before the stocktake was opened, on {opened}"),
        ));
    }
    let mut closed = Row::default();
    closed.set_text("status", "closed");
    closed.set_text("close_date", date);
    closed.update(call.db, "stocktakes", &before)?;
    before.execute(
        call.db,
        "UPDATE stocktake_items SET result = 'missing' WHERE stocktake = :id AND result = 'pending'",
    )?;
    STOCKTAKES.show(call, call.id)
}
