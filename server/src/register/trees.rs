//! Departments and locations. Each node stores its path, so that it can be found by it.

use rusqlite::params;

use crate::auth::scope::Area;
use crate::database::values::Values;
use crate::operation::call::Call;
use crate::operation::field::{Field, ID, Kind, NOTE, VERSION, field, search};
use crate::operation::listing::Listing;
use crate::operation::record::{Record, always_deletable, store};
use crate::operation::shape::Shape;
use crate::operation::target::{self, Target};
use crate::problem::{Problem, Result};

pub const DEPARTMENT: Field = field(
    "department",
    Kind::Id(&target::DEPARTMENT),
    "Department",
    "部门",
)
.aliases(&["使用部门", "所属部门"]);
pub const LOCATION: Field = field(
    "location",
    Kind::Id(&target::LOCATION),
    "Location",
    "存放地点",
)
.aliases(&["地点", "位置", "存放位置", "仓库"]);

pub const IN_DEPARTMENT: Field = DEPARTMENT
    .defaulted()
    .help("with those below it", "含下级部门")
    .sql("t.department IN (SELECT id FROM departments_within WHERE top = :department)");
pub const IN_LOCATION: Field = LOCATION
    .defaulted()
    .help("with those inside it", "含下级地点")
    .sql("t.location IN (SELECT id FROM locations_within WHERE top = :location)");

const NAME: Field = field("name", Kind::Text(100), "Name", "名称").required();
const PATH: Field = field("path", Kind::Text(2000), "Path", "完整路径")
    .required()
    .read_only();
const SEARCH: Field = search(
    "part of the path",
    "路径中的文字",
    r"t.path LIKE :pattern ESCAPE '\'",
);
const PARENT_DEPARTMENT: Field = field("parent", DEPARTMENT.kind, "Parent", "上级部门");
const PARENT_LOCATION: Field = field("parent", LOCATION.kind, "Parent", "上级地点");
const BRIEF: &[&str] = &["id", "path", "note"];

pub static DEPARTMENTS: Record = Record {
    target: &target::DEPARTMENT,
    area: Area::Org,
    listing: Listing {
        shape: &Shape {
            name: "Department",
            fields: &[
                ID,
                NAME.aliases(&["部门名称"]),
                PATH,
                PARENT_DEPARTMENT,
                NOTE,
                VERSION,
            ],
            brief: BRIEF,
        },
        table: "departments",
        condition: "true",
        filters: &[
            SEARCH,
            NAME.exact(),
            PATH.exact(),
            PARENT_DEPARTMENT.defaulted(),
        ],
    },
    save,
    before_delete: always_deletable,
};

pub static LOCATIONS: Record = Record {
    target: &target::LOCATION,
    area: Area::Org,
    listing: Listing {
        shape: &Shape {
            name: "Location",
            fields: &[
                ID,
                NAME.aliases(&["地点名称"]),
                PATH,
                PARENT_LOCATION,
                NOTE,
                VERSION,
            ],
            brief: BRIEF,
        },
        table: "locations",
        condition: "true",
        filters: &[
            SEARCH,
            NAME.exact(),
            PATH.exact(),
            PARENT_LOCATION.defaulted(),
        ],
    },
    save,
    before_delete: always_deletable,
};

fn save(call: &Call, target: &Target, before: Option<&Values>) -> Result<i64> {
    let mut node = before.cloned().unwrap_or_default().with(call.input);
    let name = node.required_text("name")?;
    if name.contains('/') {
        return Err(Problem::invalid(
            "name",
            "may not hold a slash, which separates the levels of a path; give a parent instead",
        ));
    }
    let above = match node.integer("parent")? {
        Some(parent) => prefix_of_children(&Values::load(call.db, target.table, parent)?)?,
        None => String::new(),
    };
    let path = format!("{above}{name}");
    node.set_text("path", &path);
    let Some(before) = before else {
        return store(call.db, target, &node, None);
    };
    let old_prefix = prefix_of_children(before)?;
    if above.starts_with(&old_prefix) {
        return Err(Problem::invalid(
            "parent",
            format!("is this {} itself, or one below it", target.noun.en),
        ));
    }
    let id = store(call.db, target, &node, Some(before))?;
    let move_descendants = format!(
        "UPDATE {} SET path = ?2 || substr(path, length(?1)) WHERE instr(path, ?1) = 1",
        target.table
    );
    call.db
        .execute(&move_descendants, params![old_prefix, path])?;
    Ok(id)
}

fn prefix_of_children(node: &Values) -> Result<String> {
    Ok(format!("{}/", node.required_text("path")?))
}
