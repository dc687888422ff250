//! What happened to each asset. The database refuses to change or remove an entry.
use yuan_shared::now;

use super::assets::{DUE_DATE, TAG};
use super::lifecycle::STATUS;
use crate::api::field::{ACTOR, COUNT, DATE, FROM, Field, ID, Kind, NOTE, TEXT, TO, field};
use crate::api::listing::{Listing, Shape};
use crate::api::operation::{Call, Operation};
use crate::auth::scope::Area;
use crate::database::row::Row;
use crate::problem::{Outcome, Problem};

const ACTIONS: Kind = Kind::Choice(&[
    ("create", &["新增"]),
    ("update", &["修改"]),
    ("checkout", &["领用"]),
    ("checkin", &["退库"]),
    ("lend", &["借用"]),
    ("transfer", &["调拨"]),
    ("repair", &["报修"]),
    ("scrap", &["报废"]),
    ("delete", &["删除"]),
]);
const ACTION: Field = field("action", ACTIONS, "Action", "操作").defaulted();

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
    pub action: &'a str,
    pub date: &'a str,
    pub before: Option<&'a Row>,
    pub note: Option<&'a str>,
}

/// Records the asset as it now stands.
pub fn append(call: &Call, id: i64, event: Event) -> Outcome<()> {
    let mut entry = event
        .before
        .map(|before| before.only(&["status", "holder"]))
        .unwrap_or_default();
    entry.set("id", id);
    entry.set_text("action", event.action);
    entry.set_text("date", event.date);
    entry.set("note", event.note.map(str::to_owned));
    entry.set_text("actor", call.actor);
    entry.set("now", now());
    entry.execute(
        call.db,
        "INSERT INTO history (asset, tag, action, date, from_status, status, from_holder_name, holder, holder_name,
                              department_name, location_name, due_date, note, actor, recorded_at)
         SELECT id, tag, :action, :date, :status, status, (SELECT name FROM users WHERE id = :holder), holder,
                (SELECT name FROM users WHERE id = t.holder), (SELECT path FROM departments WHERE id = t.department),
                (SELECT path FROM locations WHERE id = t.location), due_date, :note, :actor, :now
         FROM assets t WHERE id = :id",
    )?;
    Ok(())
}

/// An action may be backdated, but not past the purchase or the action before it.
pub fn check_order(call: &Call, asset: &Row, date: &str) -> Outcome<()> {
    let last: Vec<String> = asset.column(
        call.db,
        "SELECT date FROM history WHERE asset = :id AND action NOT IN ('create', 'update') ORDER BY id DESC LIMIT 1",
    )?;
    let bounds = [
        ("purchase", asset.text("purchase_date")),
        ("last action", last.first().map(String::as_str)),
    ];
    match bounds
        .into_iter()
        .find_map(|(what, bound)| Some((what, bound.filter(|bound| date < *bound)?)))
    {
        Some((what, bound)) => Err(Problem::invalid(
            "date",
            format!(
                "is before the {what} of {}, on {bound}",
                asset.text("tag").unwrap_or_default()
            ),
        )),
        None => Ok(()),
    }
}
