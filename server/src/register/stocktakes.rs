//! Stocktakes: the register as it was when one was opened, against what was found. They change no asset.

use rusqlite::params;

use super::asset_fields::{HOLDER, TAG};
use super::sighting::{Finding, Sighting};
use super::status::Status;
use super::trees::{DEPARTMENT, IN_DEPARTMENT, IN_LOCATION, LOCATION};
use crate::auth::scope::Area;
use crate::database::values::Values;
use crate::named::{Named, named_enum};
use crate::operation::call::Call;
use crate::operation::declaration::{Method, Operation};
use crate::operation::field::{COUNT, DATE, Field, ID, Kind, TEXT, VERSION, field, search};
use crate::operation::listing::{Listing, conditions};
use crate::operation::record::Record;
use crate::operation::rows::Rows;
use crate::operation::shape::Shape;
use crate::operation::target::{self, Target};
use crate::problem::{Problem, Result};

named_enum! {
    enum Progress {
        Open = "open" ["Open", "进行中"],
        Closed = "closed" ["Closed", "已结束"],
    }
}

const NAME: Field = field("name", TEXT, "Name", "盘点名称").defaulted();
const STATUS: Field =
    field("status", Kind::Choice(Progress::CHOICES), "Status", "状态").defaulted();
const RESULT: Field = field(
    "result",
    Kind::Choice(Finding::CHOICES),
    "Result",
    "盘点结果",
)
.defaulted();
const EXPECTED: Field = field("expected", COUNT, "Assets to count", "应盘数量")
    .required()
    .read_only()
    .sql("(SELECT count(*) FROM stocktake_items WHERE stocktake = t.id AND expected)");

/// The field that counts a stocktake's items of one result.
macro_rules! count {
    ($result:literal, $en:literal, $zh:literal) => {
        field($result, COUNT, $en, $zh)
            .required()
            .read_only()
            .sql(concat!(
                "(SELECT count(*) FROM stocktake_items WHERE stocktake = t.id AND result = '",
                $result,
                "')"
            ))
    };
}

/// The field that lists the first tags of one result.
macro_rules! tags {
    ($result:literal, $en:literal, $zh:literal) => {
        field(concat!($result, "_tags"), Kind::Tags, $en, $zh)
            .required()
            .read_only()
            .sql(concat!(
                "(SELECT json_group_array(tag)
              FROM (SELECT tag FROM stocktake_items WHERE stocktake = t.id AND result = '",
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
                EXPECTED,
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
    before_delete: |_, stocktake| must_be_open(stocktake),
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
        STOCKTAKES.create().inputs(&[DATE]).summary(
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
        STOCKTAKES
            .on_one(Method::Post, "close", close)
            .inputs(&[DATE])
            .summary(
                "Close a stocktake: what is missing, misplaced or surplus",
                "结束盘点，得出盘亏、错位和盘盈",
            ),
    ]
}

fn open(call: &Call, target: &Target, _: Option<&Values>) -> Result<i64> {
    let mut stocktake = call.input.clone().without("date");
    let places: Vec<String> = stocktake.column(
        call.db,
        "SELECT path FROM locations WHERE id = :location
         UNION ALL SELECT path FROM departments WHERE id = :department",
    )?;
    if places.is_empty() {
        return Err(Problem::invalid(
            "location",
            "give a location, a department or both",
        ));
    }
    let date = call.effective_date()?;
    stocktake.set_text("open_date", date);
    if !stocktake.has("name")? {
        stocktake.set("name", format!("{} {date}", places.join(" ")));
    }
    let id = stocktake.insert(call.db, target.table)?;
    stocktake.set("id", id);
    stocktake.set("pending", Finding::Pending);
    stocktake.set("scrapped", Status::Scrapped);
    let add_items = format!(
        "INSERT INTO stocktake_items (stocktake, tag, asset, expected, result, location)
         SELECT :id, tag, id, true, :pending, location FROM assets t WHERE status != :scrapped{} ORDER BY id",
        conditions(&[IN_LOCATION, IN_DEPARTMENT], &stocktake)?
    );
    stocktake.execute(call.db, &add_items)?;
    Ok(id)
}

fn must_be_open(stocktake: &Values) -> Result<()> {
    match stocktake.get("status")? {
        Progress::Open => Ok(()),
        Progress::Closed => {
            let date = stocktake.required_text("close_date")?;
            Err(Problem::conflict(
                "illegal_transition",
                format!("This stocktake was closed on {date}, and can only be read."),
            ))
        }
    }
}

fn record(call: &Call) -> Result<Rows> {
    let id = call.id()?;
    let stocktake = STOCKTAKES.load(call)?;
    must_be_open(&stocktake)?;
    let location = stocktake.with(call.input).integer("location")?;
    let undo = call.input.get::<Option<bool>>("undo")? == Some(true);
    for tag in serde_json::from_str::<Vec<String>>(call.input.required_text("tag")?)? {
        let sighting = Sighting {
            db: call.db,
            stocktake: id,
            tag: tag.trim(),
            location,
        };
        sighting.follow_new_tag()?;
        sighting.forget()?;
        if !undo {
            sighting.record()?;
        }
    }
    let sql = "UPDATE stocktakes SET version = version + 1 WHERE id = ?";
    call.db.execute(sql, [id])?;
    STOCKTAKES.show(call, id)
}

fn close(call: &Call) -> Result<Rows> {
    let id = call.id()?;
    let before = STOCKTAKES.load(call)?;
    must_be_open(&before)?;
    let date = call.effective_date()?;
    let opened = before.required_text("open_date")?;
    if date < opened {
        return Err(Problem::invalid(
            "date",
            format!("is before the stocktake was opened, on {opened}"),
        ));
    }
    let mut closed = Values::default();
    closed.set("status", Progress::Closed);
    closed.set_text("close_date", date);
    closed.update(call.db, "stocktakes", &before)?;
    call.db.execute(
        "UPDATE stocktake_items SET result = ? WHERE stocktake = ? AND result = ?",
        params![Finding::Missing, id, Finding::Pending],
    )?;
    STOCKTAKES.show(call, id)
}
