//! An asset's statuses, and the actions that each one allows.

use crate::database::values::Values;
use crate::named::{Named, named_enum};
use crate::problem::Result;

named_enum! {
    pub enum Status {
        Idle = "idle" ["Idle", "闲置", "空闲", "在库"],
        InUse = "in_use" ["In use", "在用", "使用中"],
        OnLoan = "on_loan" ["On loan", "借出", "借用中"],
        InRepair = "in_repair" ["In repair", "维修中", "维修"],
        Scrapped = "scrapped" ["Scrapped", "已报废", "报废"],
    }
}

named_enum! {
    /// What can happen to an asset.
    pub enum Action {
        Create = "create" ["新增"],
        Update = "update" ["修改"],
        Checkout = "checkout" ["领用"],
        Checkin = "checkin" ["退库"],
        Lend = "lend" ["借用"],
        Transfer = "transfer" ["调拨"],
        Repair = "repair" ["报修"],
        Scrap = "scrap" ["报废"],
        Delete = "delete" ["删除"],
    }
}

impl Status {
    pub fn of(asset: &Values) -> Result<Self> {
        Ok(asset.get("status")?)
    }

    /// The transitions that start from this status.
    pub fn legal_actions(self) -> &'static [Action] {
        use Action::{Checkin, Checkout, Lend, Repair, Scrap, Transfer};
        match self {
            Self::Idle => &[Checkout, Lend, Transfer, Repair, Scrap],
            Self::InUse | Self::OnLoan => &[Checkin, Transfer, Repair, Scrap],
            Self::InRepair => &[Checkout, Checkin, Scrap],
            Self::Scrapped => &[],
        }
    }
}

/// A sentence that names the asset's status and its legal actions.
pub fn explain(asset: &Values) -> Result<String> {
    let status = Status::of(asset)?;
    let names: Vec<_> = status
        .legal_actions()
        .iter()
        .map(|action| action.name())
        .collect();
    let legal = if names.is_empty() {
        "none".into()
    } else {
        names.join(", ")
    };
    let tag = asset.required_text("tag")?;
    Ok(format!("{tag} is {status}; legal actions: {legal}."))
}
