//! What happened to each asset. The database refuses to change or remove an entry.

use rusqlite::{OptionalExtension, params};
use yuan_shared::now;

use super::asset_fields::{DUE_DATE, STATUS, TAG};
use super::status::{Action, Status};
use crate::auth::scope::Area;
use crate::database::values::Values;
use crate::named::Named;
use crate::operation::call::Call;
use crate::operation::declaration::Operation;
use crate::operation::field::{ACTOR, COUNT, DATE, FROM, Field, ID, Kind, NOTE, TEXT, TO, field};
use crate::operation::listing::Listing;
use crate::operation::shape::Shape;
use crate::problem::{Problem, Result};

const ACTION: Field = field("action", Kind::Choice(Action::CHOICES), "Action", "操作").defaulted();

const OF_ONE: Listing = Listing {
    shape: &Shape {
        name: "HistoryEntry",
        fields: &[
            ID,
            TAG,
            ACTION,
            DATE,
            field("from_status", STATUS.kind, "Status before", "原状态"),
            STATUS,
            field("from_holder_name", TEXT, "Holder before", "原使用人"),
            field("holder", COUNT, "Holder", "使用人"),
            field("holder_name", TEXT, "Holder, by name", "使用人姓名"),
            field("department_name", TEXT, "Department", "部门"),
            field("location_name", TEXT, "Location", "存放地点"),
            DUE_DATE,
            NOTE,
            ACTOR,
            field(
                "recorded_at",
                Kind::Instant,
                "When it was recorded",
                "记录时间",
            )
            .required(),
        ],
        brief: &[
            "date",
            "tag",
            "action",
            "status",
            "holder_name",
            "location_name",
            "actor",
        ],
    },
    table: "history",
    condition: "t.asset = :id",
    filters: &[ACTION, FROM, TO],
};

pub fn operations() -> Vec<Operation> {
    const OF_ALL: Listing = Listing {
        condition: "true",
        filters: &[TAG.exact(), ACTION, FROM, TO],
        ..OF_ONE
    };
    vec![
        Operation::list("/assets/{id}/history", Area::Assets, &OF_ONE).summary(
            "Show an asset's history, oldest first",
            "查看资产的履历（变动记录）",
        ),
        Operation::list("/reports/activity", Area::Reports, &OF_ALL).summary(
            "List what happened to all assets in a period",
            "查询一段时间内全部资产的变动记录",
        ),
    ]
}

pub struct Event<'a> {
    pub action: Action,
    pub date: &'a str,
    pub before: Option<&'a Values>,
    pub note: Option<&'a str>,
}

/// Records the asset as it is after the event.
pub fn append(call: &Call, id: i64, event: Event) -> Result<()> {
    let mut entry = Values::default();
    entry.declare("from_status");
    entry.declare("from_holder");
    if let Some(before) = event.before {
        entry.set("from_status", Status::of(before)?);
        entry.set("from_holder", before.integer("holder")?);
    }
    entry.set("id", id);
    entry.set("action", event.action);
    entry.set_text("date", event.date);
    entry.set("note", event.note.map(str::to_owned));
    entry.set_text("actor", call.actor.name()?);
    entry.set("now", now());
    entry.execute(
        call.db,
        "INSERT INTO history (asset, tag, action, date, from_status, status, from_holder_name, holder, holder_name,
                              department_name, location_name, due_date, note, actor, recorded_at)
         SELECT id, tag, :action, :date, :from_status, status, (SELECT name FROM users WHERE id = :from_holder), holder,
                (SELECT name FROM users WHERE id = t.holder), (SELECT path FROM departments WHERE id = t.department),
                (SELECT path FROM locations WHERE id = t.location), due_date, :note, :actor, :now
         FROM assets t WHERE id = :id",
    )?;
    Ok(())
}

/// An action may be backdated, but not past the purchase or the action before it.
pub fn check_order(call: &Call, asset: &Values, date: &str) -> Result<()> {
    let mut find = call.db.prepare_cached(
        "SELECT date FROM history WHERE asset = ? AND action NOT IN (?, ?) ORDER BY id DESC LIMIT 1",
    )?;
    let parameters = params![asset.value("id")?, Action::Create, Action::Update];
    let last_action: Option<String> = find.query_row(parameters, |row| row.get(0)).optional()?;
    let bounds = [
        ("purchase", asset.text("purchase_date")?),
        ("last action", last_action.as_deref()),
    ];
    for (what, bound) in bounds {
        if let Some(bound) = bound
            && date < bound
        {
            let tag = asset.required_text("tag")?;
            let fault = format!("is before the {what} of {tag}, on {bound}");
            return Err(Problem::invalid("date", fault));
        }
    }
    Ok(())
}
