//! The people who hold assets. They are not the accounts that sign in.

use super::trees::{DEPARTMENT, IN_DEPARTMENT};
use crate::api::field::{Field, ID, Kind, TEXT, VERSION, field, search};
use crate::api::listing::{Listing, Shape};
use crate::api::operation::Call;
use crate::api::record::{Record, release_freely, save_as_given};
use crate::api::target::{self, Target};
use crate::auth::scope::Area;
use crate::database::row::Row;
use crate::problem::{Outcome, Problem};

const NAME: Field = field("name", TEXT, "Name", "姓名")
    .required()
    .also(&["员工姓名"]);
const EMPLOYEE_NO: Field =
    field("employee_no", Kind::Text(64), "Employee number", "工号").also(&["员工编号"]);
const EMAIL: Field = field("email", TEXT, "Email", "邮箱").also(&["电子邮箱"]);
const STATUS: Field = field(
    "status",
    Kind::Choice(&[
        ("active", &["Active", "在职"]),
        ("left", &["Left", "离职", "已离职"]),
    ]),
    "Status",
    "状态",
)
.defaulted();

pub static USERS: Record = Record {
    target: &target::USER,
    area: Area::Org,
    listing: Listing {
        shape: &Shape {
            name: "Person",
            fields: &[
                ID,
                NAME,
                EMPLOYEE_NO,
                EMAIL,
                field("phone", Kind::Text(64), "Phone", "电话").also(&["手机", "手机号"]),
                field("job_title", TEXT, "Job title", "职位").also(&["岗位"]),
                DEPARTMENT,
                STATUS,
                VERSION,
            ],
            brief: &[
                "id",
                "name",
                "employee_no",
                "department_name",
                "job_title",
                "status",
            ],
        },
        table: "users",
        condition: "true",
        filters: &[
            search(
                "part of the name, number or email",
                "姓名、工号或邮箱中的文字",
                r"concat_ws(' ', t.name, t.employee_no, t.email) LIKE :pattern ESCAPE '\'",
            ),
            NAME.exact(),
            EMPLOYEE_NO.exact(),
            EMAIL.exact(),
            IN_DEPARTMENT,
            STATUS,
        ],
    },
    save,
    release: release_freely,
};

fn save(call: &Call, target: &Target, before: Option<&Row>) -> Outcome<i64> {
    if before.is_some() && call.input.text("status") == Some("left") {
        let held: i64 = call.db.query_row(
            "SELECT count(*) FROM assets WHERE holder = ?",
            [call.id],
            |row| row.get(0),
        )?;
        if held > 0 {
            let message = format!(
                "This person still holds assets ({held}). Take them back first, with `assets reclaim`."
            );
            return Err(Problem::conflict("in_use", message).about("status"));
        }
    }
    save_as_given(call, target, before)
}

/// Checks that the person in `row`'s field still works here, and books the row to their department unless the
/// caller named one.
pub fn hand_to(call: &Call, row: &mut Row, field: &str) -> Outcome<()> {
    let Some(id) = call.input.integer(field) else {
        return Ok(());
    };
    let person = Row::load(call.db, "users", id)?;
    if person.text("status") == Some("left") {
        return Err(Problem::invalid(
            field,
            format!(
                "{} has left the company",
                person.text("name").unwrap_or_default()
            ),
        ));
    }
    if !call.input.has("department") && person.has("department") {
        row.set("department", person.get("department").clone());
    }
    Ok(())
}
