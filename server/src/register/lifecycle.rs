//! The actions that change an asset's status or its holder.

use super::asset_fields::{DUE_DATE, HOLDER};
use super::assets::{self, ASSETS};
use super::history::{self, Event};
use super::people::assign_to;
use super::status::{self, Action, Status};
use super::trees::{DEPARTMENT, LOCATION};
use crate::auth::scope::Area;
use crate::database::values::Values;
use crate::named::Named;
use crate::operation::call::Call;
use crate::operation::declaration::{Method, Operation};
use crate::operation::field::{COUNT, DATE, Field, Kind, NOTE, field};
use crate::operation::rows::Rows;
use crate::operation::shape::Shape;
use crate::problem::{Problem, Result};
use crate::words::Words;

struct Transition {
    action: Action,
    summary: Words,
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

const CHECKIN: Transition = Transition {
    action: Action::Checkin,
    summary: Words::new(
        "Take an asset back from its holder, a loan or repair",
        "资产退库：归还、收回或维修完成",
    ),
    to: Some(Status::Idle),
    sets: &[
        NEW_LOCATION,
        DEPARTMENT
            .defaulted()
            .help("default: unchanged", "默认不变"),
    ],
    clears: &["holder", "due_date"],
};

static TRANSITIONS: [Transition; 6] = [
    Transition {
        action: Action::Checkout,
        summary: Words::new("Assign an asset to a person", "资产领用：分配给员工"),
        to: Some(Status::InUse),
        sets: &[HOLDER.required(), HOLDERS_DEPARTMENT, NEW_LOCATION],
        clears: &[],
    },
    CHECKIN,
    Transition {
        action: Action::Lend,
        summary: Words::new(
            "Lend an asset to a person until a due date",
            "资产借用：借给员工并约定归还日期",
        ),
        to: Some(Status::OnLoan),
        sets: &[
            HOLDER.required(),
            DUE_DATE.required(),
            HOLDERS_DEPARTMENT,
            NEW_LOCATION,
        ],
        clears: &[],
    },
    Transition {
        action: Action::Transfer,
        summary: Words::new(
            "Move an asset to another holder, department or location",
            "资产调拨：转移使用人、部门或地点",
        ),
        to: None,
        sets: &[HOLDER.defaulted(), HOLDERS_DEPARTMENT, NEW_LOCATION],
        clears: &[],
    },
    Transition {
        action: Action::Repair,
        summary: Words::new("Send a broken asset for repair", "资产报修：送去维修"),
        to: Some(Status::InRepair),
        sets: &[NEW_LOCATION],
        clears: &["due_date"],
    },
    Transition {
        action: Action::Scrap,
        summary: Words::new(
            "Scrap an asset: write it off for good",
            "资产报废：永久处置",
        ),
        to: Some(Status::Scrapped),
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
    let mut operations: Vec<_> = TRANSITIONS.iter().map(Transition::operation).collect();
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
    operations.push(reclaim);
    operations
}

impl Transition {
    fn operation(&'static self) -> Operation {
        let handler = |call: &Call| {
            let id = call.id()?;
            self.apply(call, id, &asset_changes(call))?;
            ASSETS.show(call, id)
        };
        let operation = ASSETS
            .on_one(Method::Post, self.action.name(), handler)
            .inputs(self.sets)
            .inputs(&[DATE, NOTE])
            .summary(self.summary.en, self.summary.zh);
        if self.action == Action::Scrap {
            operation.destructive()
        } else {
            operation
        }
    }

    fn apply(&self, call: &Call, id: i64, changes: &Values) -> Result<()> {
        let before = Values::load(call.db, "assets", id)?;
        let status = Status::of(&before)?;
        if !status.legal_actions().contains(&self.action) {
            return Err(Problem::conflict(
                "illegal_transition",
                format!("Cannot {}: {}", self.action, status::explain(&before)?),
            ));
        }
        let date = call.effective_date()?;
        history::check_order(call, &before, date)?;
        let mut asset = before.with(changes);
        if changes.declares(HOLDER.name) {
            assign_to(call, &mut asset, HOLDER.name)?;
        }
        for field in self.clears {
            asset.set_null(field);
        }
        if let Some(to) = self.to {
            asset.set("status", to);
        }
        match self.action {
            Action::Transfer => check_transfer(status, changes)?,
            Action::Lend if changes.required_text(DUE_DATE.name)? < date => {
                let fault = format!("is before the loan starts, on {date}");
                return Err(Problem::invalid(DUE_DATE.name, fault));
            }
            Action::Scrap => asset.set_text("scrap_date", date),
            _ => {}
        }
        assets::check_consistency(&asset)?;
        asset.update(call.db, "assets", &before)?;
        let event = Event {
            action: self.action,
            date,
            before: Some(&before),
            note: call.input.text(NOTE.name)?,
        };
        history::append(call, id, event)
    }
}

/// An action's date and note go into the history. Its other inputs are fields of the asset.
fn asset_changes(call: &Call) -> Values {
    call.input.clone().without(DATE.name).without(NOTE.name)
}

fn check_transfer(status: Status, changes: &Values) -> Result<()> {
    let refuse = |fault| Err(Problem::invalid(HOLDER.name, fault));
    if status == Status::Idle && changes.has(HOLDER.name)? {
        return refuse("an idle asset gets one by checkout or lend");
    }
    if changes.given_names().is_empty() {
        return refuse("give a holder, a department or a location");
    }
    Ok(())
}

fn reclaim(call: &Call) -> Result<Rows> {
    let held =
        "(SELECT :holder AS holder, count(*) AS count, json_group_array(tag ORDER BY id) AS tags
                 FROM assets WHERE holder = :holder) t";
    let reclaimed = RECLAIMED.select_one(call.db, held, call.input)?;
    let changes = asset_changes(call).without(HOLDER.name);
    let sql = "SELECT id FROM assets WHERE holder = :holder";
    for id in call.input.column(call.db, sql)? {
        CHECKIN.apply(call, id, &changes)?;
    }
    Ok(reclaimed)
}
