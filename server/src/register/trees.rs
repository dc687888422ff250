//! Departments and locations. Each node stores its path, so that it can be found by it.

use rusqlite::params;

use crate::api::field::{Field, ID, Kind, NOTE, VERSION, field, search};
use crate::api::listing::{Listing, Shape};
use crate::api::operation::Call;
use crate::api::record::{Record, release_freely, store};
use crate::api::target::{self, Target};
use crate::auth::scope::Area;
use crate::database::row::Row;
use crate::problem::{Outcome, Problem};

pub const DEPARTMENT: Field = field(
    "department",
    Kind::Id(&target::DEPARTMENT),
    "Department",
    "部门",
)
.also(&["使用部门", "所属部门"]);
pub const LOCATION: Field = field(
    "location",
    Kind::Id(&target::LOCATION),
    "Location",
    "存放地点",
)
.also(&["地点", "位置", "存放位置", "仓库"]);

pub const IN_DEPARTMENT: Field = (DEPARTMENT
    .defaulted()
    .help("with those below it", "含下级部门"))
.sql("t.department IN (SELECT id FROM departments_within WHERE top = :department)");
pub const IN_LOCATION: Field = (LOCATION
    .defaulted()
    .help("with those inside it", "含下级地点"))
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
                NAME.also(&["部门名称"]),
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
    release: release_freely,
};

pub static LOCATIONS: Record = Record {
    target: &target::LOCATION,
    area: Area::Org,
    listing: Listing {
        shape: &Shape {
            name: "Location",
            fields: &[
                ID,
                NAME.also(&["地点名称"]),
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
    release: release_freely,
};

fn save(call: &Call, target: &Target, before: Option<&Row>) -> Outcome<i64> {
    let mut node = before.cloned().unwrap_or_default().with(&call.input);
    let name = node.text("name").unwrap_or_default();
    if name.contains('/') {
        return Err(Problem::invalid(
            "name",
            "may not hold a slash, which separates the levels of a path; give a parent instead",
        ));
    }
    let above = match node.integer("parent") {
        Some(parent) => format!(
            "{}/",
            Row::load(call.db, target.table, parent)?
                .text("path")
                .unwrap_or_default()
        ),
        None => String::new(),
    };
    let old_prefix = before
        .and_then(|before| before.text("path"))
        .map(|path| format!("{path}/"));
    if old_prefix
        .as_ref()
        .is_some_and(|prefix| above.starts_with(prefix))
    {
        return Err(Problem::invalid(
            "parent",
            format!("is this {} itself, or one below it", target.noun.0),
        ));
    }
    let path = format!("{above}{name}");
    node.set_text("path", &path);
    let id = store(call.db, target, &node, before)?;
    if let Some(old_prefix) = old_prefix {
        let sql = format!(
            "UPDATE {} SET path = ?2 || substr(path, length(?1)) WHERE instr(path, ?1) = 1",
            target.table
        );
        call.db.execute(&sql, params![old_prefix, path])?;
    }
    Ok(id)
}
