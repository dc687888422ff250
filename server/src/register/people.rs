//! The people who hold assets. They are not the accounts that sign in.

use super::trees::{DEPARTMENT, IN_DEPARTMENT};
use crate::auth::scope::Area;
use crate::database::values::Values;
use crate::named::{Named, named_enum};
use crate::operation::call::Call;
use crate::operation::field::{Field, ID, Kind, TEXT, VERSION, field, search};
use crate::operation::listing::Listing;
use crate::operation::record::{Record, always_deletable, save_as_given};
use crate::operation::shape::Shape;
use crate::operation::target::{self, Target};
use crate::problem::{Problem, Result};

named_enum! {
    pub enum Employment {
        Active = "active" ["Active", "在职"],
        Left = "left" ["Left", "离职", "已离职"],
    }
}

const NAME: Field = field("name", TEXT, "Name", "姓名")
    .required()
    .aliases(&["员工姓名"]);
const EMPLOYEE_NO: Field =
    field("employee_no", Kind::Text(64), "Employee number", "工号").aliases(&["员工编号"]);
const EMAIL: Field = field("email", TEXT, "Email", "邮箱").aliases(&["电子邮箱"]);
const STATUS: Field = field(
    "status",
    Kind::Choice(Employment::CHOICES),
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
                field("phone", Kind::Text(64), "Phone", "电话").aliases(&["手机", "手机号"]),
                field("job_title", TEXT, "Job title", "职位").aliases(&["岗位"]),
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
    before_delete: always_deletable,
};

fn save(call: &Call, target: &Target, before: Option<&Values>) -> Result<i64> {
    if before.is_some() && call.input.get::<Option<_>>("status")? == Some(Employment::Left) {
        let held: i64 = call.db.query_row(
            "SELECT count(*) FROM assets WHERE holder = ?",
            [call.id()?],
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
pub fn assign_to(call: &Call, row: &mut Values, field: &str) -> Result<()> {
    let Some(id) = call.input.integer(field)? else {
        return Ok(());
    };
    let person = Values::load(call.db, "users", id)?;
    if person.get::<Employment>("status")? == Employment::Left {
        let fault = format!("{} has left the company", person.required_text("name")?);
        return Err(Problem::invalid(field, fault));
    }
    if !call.input.has("department")?
        && let Some(department) = person.integer("department")?
    {
        row.set("department", department);
    }
    Ok(())
}
