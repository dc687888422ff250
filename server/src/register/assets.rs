//! Assets and their categories.

use super::history::{self, Event};
use super::lifecycle::{STATUS, Status};
use super::people::hand_to;
use super::trees::{DEPARTMENT, IN_DEPARTMENT, IN_LOCATION, LOCATION};
use crate::api::field::{
    Field, ID, Kind, MAX_CUSTOM_FIELDS, MAX_TAG_CHARS, MONEY, NOTE, TEXT, VERSION, field, search,
};
use crate::api::listing::{Listing, Shape};
use crate::api::operation::Call;
use crate::api::record::{Record, release_freely, save_as_given, store};
use crate::api::target::{self, Target};
use crate::auth::scope::Area;
use crate::database::row::Row;
use crate::problem::{Outcome, Problem};

pub const TAG: Field = field("tag", Kind::Text(MAX_TAG_CHARS), "Asset tag", "资产编号")
    .defaulted()
    .also(&["资产编码", "编号"]);
pub const NAME: Field = field("name", TEXT, "Asset name", "资产名称")
    .required()
    .also(&["名称"]);
pub const CATEGORY: Field = field("category", Kind::Id(&target::CATEGORY), "Category", "分类")
    .also(&["资产分类", "资产类别", "类别"]);
pub const HOLDER: Field = field("holder", Kind::Id(&target::USER), "Holder", "使用人").also(&[
    "领用人",
    "保管人",
    "借用人",
]);
pub const PURCHASE_DATE: Field = field("purchase_date", Kind::Date, "Purchase date", "购置日期")
    .also(&["购买日期", "采购日期", "购入日期"]);
pub const PRICE: Field =
    field("price", MONEY, "Price", "原值").also(&["Cost", "价格", "金额", "资产原值", "购置金额"]);
pub const DUE_DATE: Field =
    field("due_date", Kind::Date, "Due date", "应还日期").also(&["预计归还日期"]);
pub const LIFE: Field = field(
    "useful_life_months",
    Kind::Integer(1, 1200),
    "Useful life in months",
    "使用月数",
)
.also(&["使用期限（月）"]);
pub const RESIDUAL: Field = field(
    "residual_percent",
    Kind::Decimal(2),
    "Residual rate in percent",
    "残值率（%）",
)
.defaulted()
.also(&["残值率"]);
const SERIAL: Field = field("serial", TEXT, "Serial number", "序列号").also(&["SN"]);
const CATEGORY_NAME: Field = field("name", TEXT, "Name", "名称")
    .required()
    .also(&["分类名称"]);

pub static CATEGORIES: Record = Record {
    target: &target::CATEGORY,
    area: Area::Assets,
    listing: Listing {
        shape: &Shape {
            name: "Category",
            fields: &[
                ID,
                CATEGORY_NAME,
                field("tag_prefix", Kind::Text(16), "Tag prefix", "编号前缀")
                    .help("LT makes tags such as LT-0042", "如 LT 生成 LT-0042"),
                LIFE.help("for assets without their own", "资产未填写时使用"),
                RESIDUAL,
                VERSION,
            ],
            brief: &[
                "id",
                "name",
                "tag_prefix",
                "useful_life_months",
                "residual_percent",
            ],
        },
        table: "categories",
        condition: "true",
        filters: &[
            search(
                "part of the name",
                "名称中的文字",
                r"t.name LIKE :pattern ESCAPE '\'",
            ),
            CATEGORY_NAME.exact(),
        ],
    },
    save: save_as_given,
    release: release_freely,
};

pub const SHAPE: Shape = Shape {
    name: "Asset",
    fields: &[
        ID,
        TAG.help(
            "a new asset without one gets its category's next",
            "新增时不填则按分类自动编号",
        ),
        NAME,
        CATEGORY.required(),
        STATUS.help(
            "set on creation, then changed by actions",
            "新增时可指定，之后通过领用、退库等操作改变",
        ),
        HOLDER.help(
            "set on creation, then changed by actions",
            "新增时可指定，之后通过领用、退库等操作改变",
        ),
        DEPARTMENT,
        LOCATION,
        SERIAL,
        field("model", TEXT, "Model", "规格型号").also(&["型号"]),
        PURCHASE_DATE,
        PRICE,
        LIFE.help("default: the category's", "默认取分类的设置"),
        DUE_DATE.help("of an asset on loan", "仅用于借出的资产"),
        field("scrap_date", Kind::Date, "Scrap date", "报废日期"),
        NOTE,
        field("custom", Kind::Custom, "Custom fields", "自定义字段")
            .defaulted()
            .help(
                "merged into those there; null removes one",
                "与已有字段合并，null 表示删除",
            ),
        VERSION,
    ],
    brief: &[
        "id",
        "tag",
        "name",
        "status",
        "holder_name",
        "location_name",
        "price",
    ],
};

/// Quoting makes whatever was typed one phrase. The schema says how short text is found.
const HAS_TEXT: &str = r#"t.id IN (SELECT rowid FROM asset_text WHERE asset_text MATCH (
    SELECT coalesce(group_concat('"' || replace(term, '"', '""') || '"', ' OR '), '""') FROM (
        SELECT lower(:search) AS term WHERE length(:search) >= 3 UNION ALL
        SELECT term FROM asset_trigrams
        WHERE length(:search) < 3 AND term >= lower(:search) AND term <= lower(:search) || char(0x10ffff, 0x10ffff))))"#;

pub static ASSETS: Record = Record {
    target: &target::ASSET,
    area: Area::Assets,
    listing: Listing {
        shape: &SHAPE,
        table: "assets",
        condition: "true",
        filters: &[
            search(
                "part of the tag, name, serial number or model",
                "编号、名称、序列号或型号中的文字",
                HAS_TEXT,
            ),
            TAG.exact(),
            SERIAL.exact(),
            NAME.exact(),
            STATUS,
            CATEGORY.defaulted(),
            HOLDER.defaulted(),
            IN_DEPARTMENT,
            IN_LOCATION,
            field(
                "purchased_from",
                Kind::Date,
                "Bought on or after",
                "购置日期起（含）",
            )
            .defaulted()
            .sql("t.purchase_date >= :purchased_from"),
            field(
                "purchased_to",
                Kind::Date,
                "Bought on or before",
                "购置日期止（含）",
            )
            .defaulted()
            .sql("t.purchase_date <= :purchased_to"),
        ],
    },
    save: |call, target, before| {
        before.map_or_else(
            || create(call, target),
            |before| update(call, target, before),
        )
    },
    release,
};

fn create(call: &Call, target: &Target) -> Outcome<i64> {
    let mut asset = call.input.clone();
    hand_to(call, &mut asset, "holder")?;
    if !asset.has("status") {
        let clues = [
            ("scrap_date", Status::Scrapped),
            ("due_date", Status::OnLoan),
            ("holder", Status::InUse),
        ];
        let status = clues
            .into_iter()
            .find(|(field, _)| asset.has(field))
            .map_or(Status::Idle, |(_, status)| status);
        asset.set_text("status", status.name());
    }
    if Status::of(&asset) == Status::Scrapped && !asset.has("scrap_date") {
        asset.set_text("scrap_date", &call.today);
    }
    if !asset.has("tag") {
        asset.set("tag", next_tag(call)?);
    }
    asset.set("custom", merged_custom(call, "{}")?);
    asset.set_text("entry_date", &call.today);
    check(call, &asset)?;
    let id = store(call.db, target, &asset, None)?;
    history::append(
        call,
        id,
        Event {
            action: "create",
            date: &call.today,
            before: None,
            note: None,
        },
    )?;
    Ok(id)
}

fn update(call: &Call, target: &Target, before: &Row) -> Outcome<i64> {
    let mut asset = before.with(&call.input);
    asset.set(
        "custom",
        merged_custom(call, before.text("custom").unwrap_or("{}"))?,
    );
    let changes = asset.changed_from(before);
    if let Some(field) = ["status", "holder"]
        .into_iter()
        .find(|field| changes.mentions(field))
    {
        let message = format!(
            "An update cannot change the {field}. {}",
            Status::of(before).explain(before)
        );
        return Err(Problem::conflict("illegal_transition", message).about(field));
    }
    check(call, &asset)?;
    store(call.db, target, &asset, Some(before))?;
    let changed = changes.names().collect::<Vec<_>>().join(", ");
    if !changed.is_empty() {
        history::append(
            call,
            call.id,
            Event {
                action: "update",
                date: &call.today,
                before: Some(before),
                note: Some(&changed),
            },
        )?;
    }
    Ok(call.id)
}

fn release(call: &Call, asset: &Row) -> Outcome<()> {
    let status = Status::of(asset);
    if !matches!(status, Status::Idle | Status::Scrapped) {
        return Err(Problem::conflict(
            "in_use",
            format!(
                "Only an idle or scrapped asset can be deleted. {}",
                status.explain(asset)
            ),
        ));
    }
    history::append(
        call,
        call.id,
        Event {
            action: "delete",
            date: &call.today,
            before: Some(asset),
            note: None,
        },
    )
}

/// The rules that tie an asset's fields to its status.
pub fn check(call: &Call, asset: &Row) -> Outcome<()> {
    call.past_date("purchase_date")
        .and(call.past_date("scrap_date"))?;
    let status = Status::of(asset);
    let (needed, barred): (&[_], &[_]) = match status {
        Status::Idle => (&[], &["holder", "due_date", "scrap_date"]),
        Status::InUse | Status::InRepair => (&[], &["due_date", "scrap_date"]),
        Status::OnLoan => (&["holder", "due_date"], &["scrap_date"]),
        Status::Scrapped => (&["scrap_date"], &["holder", "due_date"]),
    };
    if let Some(field) = needed.iter().find(|field| !asset.has(field)) {
        return Err(Problem::invalid(
            field,
            format!("is required when the status is {}", status.name()),
        ));
    }
    if let Some(field) = barred.iter().find(|field| asset.has(field)) {
        return Err(Problem::invalid(
            field,
            format!("must be empty when the status is {}", status.name()),
        ));
    }
    match (asset.text("purchase_date"), asset.text("scrap_date")) {
        (Some(bought), Some(scrapped)) if scrapped < bought => Err(Problem::invalid(
            "scrap_date",
            format!("is before the purchase date, {bought}"),
        )),
        _ => Ok(()),
    }
}

fn merged_custom(call: &Call, stored: &str) -> Outcome<String> {
    let mut fields: serde_json::Map<_, _> = serde_json::from_str(stored)?;
    fields.extend(serde_json::from_str::<serde_json::Map<_, _>>(
        call.input.text("custom").unwrap_or("{}"),
    )?);
    fields.retain(|_, value| !value.is_null());
    if fields.len() > MAX_CUSTOM_FIELDS {
        return Err(Problem::invalid(
            "custom",
            format!("an asset may have at most {MAX_CUSTOM_FIELDS} custom fields"),
        ));
    }
    Ok(serde_json::to_string(&fields)?)
}

fn next_tag(call: &Call) -> Outcome<String> {
    let mut advance = call.db.prepare_cached(
        "UPDATE categories SET last_tag_number = last_tag_number + 1 WHERE id = ?
         RETURNING format('%s-%04d', coalesce(tag_prefix, 'A'), last_tag_number)",
    )?;
    loop {
        let tag: String = advance.query_row([call.input.get("category")], |row| row.get(0))?;
        if !call
            .db
            .prepare_cached("SELECT 1 FROM assets WHERE tag = ?")?
            .exists([&tag])?
        {
            return Ok(tag);
        }
    }
}
