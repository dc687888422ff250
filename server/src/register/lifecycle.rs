//! The state machine of an asset.

use super::assets::{self, ASSETS, DUE_DATE, HOLDER};
use super::history::{self, Event};
use super::people::hand_to;
use super::trees::{DEPARTMENT, LOCATION};
use crate::Words;
use crate::api::field::{COUNT, Choice, DATE, Field, Kind, NOTE, field};
use crate::api::listing::Shape;
use crate::api::operation::{Answer, Call, Method, Operation};
use crate::auth::scope::Area;
use crate::database::row::Row;
use crate::problem::{Outcome, Problem};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Status {
    Idle,
    InUse,
    OnLoan,
    InRepair,
    Scrapped,
}

use Status::{Idle, InRepair, InUse, OnLoan, Scrapped};

/// In the order of [`Status`].
const STATUSES: &[Choice] = &[
    ("idle", &["Idle", "闲置", "空闲", "在库"]),
    ("in_use", &["In use", "在用", "使用中"]),
    ("on_loan", &["On loan", "借出", "借用中"]),
    ("in_repair", &["In repair", "维修中", "维修"]),
    ("scrapped", &["Scrapped", "已报废", "报废"]),
];
pub const STATUS: Field = field("status", Kind::Choice(STATUSES), "Status", "状态")
    .defaulted()
    .also(&["资产状态", "使用状态"]);

impl Status {
    pub fn name(self) -> &'static str {
        STATUSES[self as usize].0
    }

    pub fn of(asset: &Row) -> Self {
        [InUse, OnLoan, InRepair, Scrapped]
            .into_iter()
            .find(|status| asset.text("status") == Some(status.name()))
            .unwrap_or(Idle)
    }

    /// Names the state and the ways out of it.
    pub fn explain(self, asset: &Row) -> String {
        let legal: Vec<_> = MOVES
            .iter()
            .filter(|next| next.from.contains(&self))
            .map(|next| next.name)
            .collect();
        let legal = if legal.is_empty() {
            "none".into()
        } else {
            legal.join(", ")
        };
        format!(
            "{} is {}; legal actions: {legal}.",
            asset.text("tag").unwrap_or_default(),
            self.name()
        )
    }
}

struct Move {
    name: &'static str,
    summary: Words,
    from: &'static [Status],
    /// Without one, the status stays.
    to: Option<Status>,
    /// Fields of the asset that the caller sets.
    sets: &'static [Field],
    clears: &'static [&'static str],
}

const NEW_LOCATION: Field = LOCATION
    .defaulted()
    .help("default: where it is", "默认不变");
const HOLDERS_DEPARTMENT: Field = DEPARTMENT
    .defaulted()
    .help("default: the holder's", "默认取使用人的部门");

const CHECKIN: Move = Move {
    name: "checkin",
    summary: Words(
        "Take an asset back from its holder, a loan or repair",
        "资产退库：归还、收回或维修完成",
    ),
    from: &[InUse, OnLoan, InRepair],
    to: Some(Idle),
    sets: &[
        NEW_LOCATION,
        DEPARTMENT
            .defaulted()
            .help("default: unchanged", "默认不变"),
    ],
    clears: &["holder", "due_date"],
};

static MOVES: [Move; 6] = [
    Move {
        name: "checkout",
        summary: Words("Assign an asset to a person", "资产领用：分配给员工"),
        from: &[Idle, InRepair],
        to: Some(InUse),
        sets: &[HOLDER.required(), HOLDERS_DEPARTMENT, NEW_LOCATION],
        clears: &[],
    },
    CHECKIN,
    Move {
        name: "lend",
        summary: Words(
            "Lend an asset to a person until a due date",
            "资产借用：借给员工并约定归还日期",
        ),
        from: &[Idle],
        to: Some(OnLoan),
        sets: &[
            HOLDER.required(),
            DUE_DATE.required(),
            HOLDERS_DEPARTMENT,
            NEW_LOCATION,
        ],
        clears: &[],
    },
    Move {
        name: "transfer",
        summary: Words(
            "Move an asset to another holder, department or location",
            "资产调拨：转移使用人、部门或地点",
        ),
        from: &[Idle, InUse, OnLoan],
        to: None,
        sets: &[HOLDER.defaulted(), HOLDERS_DEPARTMENT, NEW_LOCATION],
        clears: &[],
    },
    Move {
        name: "repair",
        summary: Words("Send a broken asset for repair", "资产报修：送去维修"),
        from: &[Idle, InUse, OnLoan],
        to: Some(InRepair),
        sets: &[NEW_LOCATION],
        clears: &["due_date"],
    },
    Move {
        name: "scrap",
        summary: Words(
            "Scrap an asset: write it off for good",
            "资产报废：永久处置",
        ),
        from: &[Idle, InUse, OnLoan, InRepair],
        to: Some(Scrapped),
        sets: &[],
        clears: &["holder", "due_date"],
    },
];

const RECLAIMED: Shape = Shape {
    name: "Reclaimed",
    fields: &[
        HOLDER.required(),
        field("count", COUNT, "Assets taken back", "收回数量").required(),
        field("tags", Kind::Tags, "Their tags", "资产编号").required(),
    ],
    brief: &["holder_name", "count", "tags"],
};

pub fn operations() -> Vec<Operation> {
    let action = |step: &'static Move| {
        let handler = |call: &Call| {
            step.apply(call, call.id, &call.input)
                .and_then(|()| ASSETS.show(call, call.id))
        };
        let operation = ASSETS
            .on_one(Method::Post, step.name, handler)
            .inputs(step.sets)
            .inputs(&[DATE, NOTE])
            .summary(step.summary.0, step.summary.1);
        if step.to == Some(Scrapped) {
            operation.destructive()
        } else {
            operation
        }
    };
    let reclaim = Operation::new(
        Method::Post,
        "/assets/reclaim",
        Area::Assets,
        &RECLAIMED,
        reclaim,
    )
    .inputs(&[HOLDER.required(), NEW_LOCATION, DATE, NOTE])
    .summary(
        "Take back everything that a person holds",
        "收回员工名下的全部资产（离职交接）",
    );
    MOVES.iter().map(action).chain([reclaim]).collect()
}

impl Move {
    fn apply(&self, call: &Call, id: i64, input: &Row) -> Outcome<()> {
        let before = Row::load(call.db, "assets", id)?;
        let status = Status::of(&before);
        if !self.from.contains(&status) {
            return Err(Problem::conflict(
                "illegal_transition",
                format!("Cannot {}: {}", self.name, status.explain(&before)),
            ));
        }
        let date = call.effective_date()?;
        history::check_order(call, &before, date)?;
        let given = input.only(&self.sets.iter().map(|field| field.name).collect::<Vec<_>>());
        let mut asset = before.with(&given);
        if given.has("holder") {
            hand_to(call, &mut asset, "holder")?;
        }
        self.clears.iter().for_each(|field| asset.clear(field));
        match self.to {
            Some(to) => asset.set_text("status", to.name()),
            None if status == Idle && given.has("holder") => {
                return Err(Problem::invalid(
                    "holder",
                    "an idle asset gets one by checkout or lend",
                ));
            }
            None if given.names().next().is_none() => {
                return Err(Problem::invalid(
                    "holder",
                    "give a holder, a department or a location",
                ));
            }
            None => {}
        }
        if self.to == Some(Scrapped) {
            asset.set_text("scrap_date", date);
        }
        if given.text("due_date").is_some_and(|due| due < date) {
            return Err(Problem::invalid(
                "due_date",
                format!("is before the loan starts, on {date}"),
            ));
        }
        assets::check(call, &asset)?;
        asset.update(call.db, "assets", &before)?;
        history::append(
            call,
            id,
            Event {
                action: self.name,
                date,
                before: Some(&before),
                note: input.text("note"),
            },
        )
    }
}

fn reclaim(call: &Call) -> Outcome<Answer> {
    let held = "(SELECT :holder AS holder, count(*) AS count, json_group_array(tag ORDER BY id) AS tags FROM assets WHERE holder = :holder) t";
    let answer = RECLAIMED.only(call, held, &call.input)?;
    for id in call
        .input
        .column(call.db, "SELECT id FROM assets WHERE holder = :holder")?
    {
        CHECKIN.apply(call, id, &call.input)?;
    }
    Ok(answer)
}
