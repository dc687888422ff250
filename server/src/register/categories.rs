//! Categories, which give their assets a tag prefix and the terms of depreciation.

use super::asset_fields::{LIFE, RESIDUAL};
use crate::auth::scope::Area;
use crate::operation::field::{Field, ID, Kind, TEXT, VERSION, field, search};
use crate::operation::listing::Listing;
use crate::operation::record::{Record, always_deletable, save_as_given};
use crate::operation::shape::Shape;
use crate::operation::target;

const NAME: Field = field("name", TEXT, "Name", "名称")
    .required()
    .aliases(&["分类名称"]);

pub static CATEGORIES: Record = Record {
    target: &target::CATEGORY,
    area: Area::Assets,
    listing: Listing {
        shape: &Shape {
            name: "Category",
            fields: &[
                ID,
                NAME,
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
            NAME.exact(),
        ],
    },
    save: save_as_given,
    before_delete: always_deletable,
};
