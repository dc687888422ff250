//! Assets: their fields, and the rules for adding, changing and deleting one.

use super::asset_fields::{
    CATEGORY, DUE_DATE, HOLDER, LIFE, NAME, PRICE, PURCHASE_DATE, STATUS, TAG,
};
use super::history::{self, Event};
use super::people::assign_to;
use super::status::{self, Action, Status};
use super::trees::{DEPARTMENT, IN_DEPARTMENT, IN_LOCATION, LOCATION};
use crate::auth::scope::Area;
use crate::database::values::Values;
use crate::operation::call::Call;
use crate::operation::field::{
    Field, ID, Kind, MAX_CUSTOM_FIELDS, NOTE, TEXT, VERSION, field, search,
};
use crate::operation::listing::Listing;
use crate::operation::record::{Record, store};
use crate::operation::shape::Shape;
use crate::operation::target::{self, Target};
use crate::problem::{Problem, Result};

const SERIAL: Field = field("serial", TEXT, "Serial number", "序列号").aliases(&["SN"]);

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
        field("model", TEXT, "Model", "规格型号").aliases(&["型号"]),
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

/// Quoting makes whatever was typed one phrase. The schema explains how text of under three characters is found.
const HAS_TEXT: &str = r#"t.id IN (SELECT rowid FROM asset_text WHERE asset_text MATCH (
    SELECT coalesce(group_concat('"' || replace(term, '"', '""') || '"', ' OR '), '""') FROM (
        SELECT lower(:search) AS term WHERE length(:search) >= 3 UNION ALL
        SELECT term FROM asset_trigrams
        WHERE length(:search) < 3
          AND term >= lower(:search) AND term <= lower(:search) || char(0x10ffff, 0x10ffff))))"#;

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
    save: |call, target, before| match before {
        None => create(call, target),
        Some(before) => update(call, target, before),
    },
    before_delete,
};

fn create(call: &Call, target: &Target) -> Result<i64> {
    let mut asset = call.input.clone();
    assign_to(call, &mut asset, "holder")?;
    if !asset.has("status")? {
        asset.set("status", implied_status(call.input)?);
    }
    if Status::of(&asset)? == Status::Scrapped && !asset.has("scrap_date")? {
        asset.set_text("scrap_date", &call.today);
    }
    if !asset.has("tag")? {
        asset.set("tag", next_tag(call)?);
    }
    asset.set("custom", merged_custom(call, "{}")?);
    asset.set_text("entry_date", &call.today);
    refuse_future_dates(call)?;
    check_consistency(&asset)?;
    let id = store(call.db, target, &asset, None)?;
    let event = Event {
        action: Action::Create,
        date: &call.today,
        before: None,
        note: None,
    };
    history::append(call, id, event)?;
    Ok(id)
}

/// The status of a new asset that is given none.
fn implied_status(asset: &Values) -> Result<Status> {
    Ok(if asset.has("scrap_date")? {
        Status::Scrapped
    } else if asset.has("due_date")? {
        Status::OnLoan
    } else if asset.has("holder")? {
        Status::InUse
    } else {
        Status::Idle
    })
}

fn update(call: &Call, target: &Target, before: &Values) -> Result<i64> {
    let mut asset = before.with(call.input);
    asset.set(
        "custom",
        merged_custom(call, before.required_text("custom")?)?,
    );
    let changes = asset.changed_from(before)?;
    let changed = changes.given_names();
    for field in ["status", "holder"] {
        if changed.contains(&field) {
            let explanation = status::explain(before)?;
            let message = format!("An update cannot change the {field}. {explanation}");
            return Err(Problem::conflict("illegal_transition", message).about(field));
        }
    }
    refuse_future_dates(call)?;
    check_consistency(&asset)?;
    let id = store(call.db, target, &asset, Some(before))?;
    if !changed.is_empty() {
        let note = changed.join(", ");
        let event = Event {
            action: Action::Update,
            date: &call.today,
            before: Some(before),
            note: Some(&note),
        };
        history::append(call, id, event)?;
    }
    Ok(id)
}

fn before_delete(call: &Call, asset: &Values) -> Result<()> {
    if !matches!(Status::of(asset)?, Status::Idle | Status::Scrapped) {
        let explanation = status::explain(asset)?;
        return Err(Problem::conflict(
            "in_use",
            format!("Only an idle or scrapped asset can be deleted. {explanation}"),
        ));
    }
    let event = Event {
        action: Action::Delete,
        date: &call.today,
        before: Some(asset),
        note: None,
    };
    history::append(call, call.id()?, event)
}

fn refuse_future_dates(call: &Call) -> Result<()> {
    call.past_date("purchase_date")?;
    call.past_date("scrap_date")?;
    Ok(())
}

/// The rules that tie an asset's fields to its status and to each other.
pub fn check_consistency(asset: &Values) -> Result<()> {
    let status = Status::of(asset)?;
    let (required, forbidden): (&[_], &[_]) = match status {
        Status::Idle => (&[], &["holder", "due_date", "scrap_date"]),
        Status::InUse | Status::InRepair => (&[], &["due_date", "scrap_date"]),
        Status::OnLoan => (&["holder", "due_date"], &["scrap_date"]),
        Status::Scrapped => (&["scrap_date"], &["holder", "due_date"]),
    };
    for field in required {
        if !asset.has(field)? {
            let fault = format!("is required when the status is {status}");
            return Err(Problem::invalid(field, fault));
        }
    }
    for field in forbidden {
        if asset.has(field)? {
            let fault = format!("must be empty when the status is {status}");
            return Err(Problem::invalid(field, fault));
        }
    }
    if let Some(bought) = asset.text("purchase_date")?
        && let Some(scrapped) = asset.text("scrap_date")?
        && scrapped < bought
    {
        let fault = format!("is before the purchase date, {bought}");
        return Err(Problem::invalid("scrap_date", fault));
    }
    Ok(())
}

/// The stored custom fields with those of the input merged in, as JSON. A null removes its field.
fn merged_custom(call: &Call, stored: &str) -> Result<String> {
    let mut fields: serde_json::Map<_, _> = serde_json::from_str(stored)?;
    if let Some(given) = call.input.text("custom")? {
        fields.extend(serde_json::from_str::<serde_json::Map<_, _>>(given)?);
    }
    fields.retain(|_, value| !value.is_null());
    if fields.len() > MAX_CUSTOM_FIELDS {
        return Err(Problem::invalid(
            "custom",
            format!("an asset may have at most {MAX_CUSTOM_FIELDS} custom fields"),
        ));
    }
    Ok(serde_json::to_string(&fields)?)
}

/// The category's next tag that no asset has.
fn next_tag(call: &Call) -> Result<String> {
    let mut advance = call.db.prepare_cached(
        "UPDATE categories SET last_tag_number = last_tag_number + 1 WHERE id = ?
         RETURNING format('%s-%04d', coalesce(tag_prefix, 'A'), last_tag_number)",
    )?;
    let mut find = call
        .db
        .prepare_cached("SELECT 1 FROM assets WHERE tag = ?")?;
    let category: i64 = call.input.get("category")?;
    loop {
        let tag: String = advance.query_row([category], |row| row.get(0))?;
        if !find.exists([&tag])? {
            return Ok(tag);
        }
    }
}
