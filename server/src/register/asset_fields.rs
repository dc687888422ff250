//! The fields of an asset that its history, its category and the reports also have.

use super::status::Status;
use crate::named::Named;
use crate::operation::field::{Field, Kind, MAX_TAG_CHARS, MONEY, TEXT, field};
use crate::operation::target;

pub const STATUS: Field = field("status", Kind::Choice(Status::CHOICES), "Status", "状态")
    .defaulted()
    .aliases(&["资产状态", "使用状态"]);
pub const TAG: Field = field("tag", Kind::Text(MAX_TAG_CHARS), "Asset tag", "资产编号")
    .defaulted()
    .aliases(&["资产编码", "编号"]);
pub const NAME: Field = field("name", TEXT, "Asset name", "资产名称")
    .required()
    .aliases(&["名称"]);
pub const CATEGORY: Field = field("category", Kind::Id(&target::CATEGORY), "Category", "分类")
    .aliases(&["资产分类", "资产类别", "类别"]);
pub const HOLDER: Field = field("holder", Kind::Id(&target::USER), "Holder", "使用人").aliases(&[
    "领用人",
    "保管人",
    "借用人",
]);
pub const PURCHASE_DATE: Field = field("purchase_date", Kind::Date, "Purchase date", "购置日期")
    .aliases(&["购买日期", "采购日期", "购入日期"]);
pub const PRICE: Field = field("price", MONEY, "Price", "原值").aliases(&[
    "Cost",
    "价格",
    "金额",
    "资产原值",
    "购置金额",
]);
pub const DUE_DATE: Field =
    field("due_date", Kind::Date, "Due date", "应还日期").aliases(&["预计归还日期"]);
pub const LIFE: Field = field(
    "useful_life_months",
    Kind::Integer(1, 1200),
    "Useful life in months",
    "使用月数",
)
.aliases(&["使用期限（月）"]);
pub const RESIDUAL: Field = field(
    "residual_percent",
    Kind::Decimal(2),
    "Residual rate in percent",
    "残值率（%）",
)
.defaulted()
.aliases(&["残值率"]);
