//! Operations as a page runs them: with no request, no token and no JSON.

use serde_json::Map;

use crate::Demo;
use crate::auth::accounts::{Account, AccountKind};
use crate::auth::actor::Actor;
use crate::auth::scope::{Area, Role};
use crate::database::values::Values;
use crate::operation::declaration::{Method, Operation};
use crate::operation::input::{Input, InputBuilder};
use crate::operation::listing::{conditions, lookup_query};
use crate::operation::rows::{Rows, Value};
use crate::operation::run::run;
use crate::operation::target;
use crate::problem::Result;
use crate::register::OPERATIONS;

fn operation(command: &str) -> &'static Operation {
    let found = OPERATIONS.iter().find(|it| it.command == command);
    found.unwrap()
}

fn form(operation: &Operation, id: Option<i64>, fields: &[(&str, &str)]) -> Result<Input> {
    let mut builder = InputBuilder::new(operation, Map::new());
    for (name, text) in fields {
        builder.add_text(name, text);
    }
    let mut input = builder.check()?;
    input.id = id;
    Ok(input)
}

/// Its account's name is that of its role.
fn signed_in(demo: &Demo, role: Role) -> Actor {
    let create = |db: &_| Account::create(db, AccountKind::Person, &role.to_string(), role, "");
    let account = demo.app.database.write(create).unwrap().unwrap();
    Actor::new(account, &Role::Admin.scopes())
}

fn first<'a>(rows: &'a Rows, column: &str) -> Value<'a> {
    rows.iter().next().unwrap().get(column).unwrap()
}

#[test]
fn an_operation_takes_an_actor_and_a_form_and_gives_typed_rows() -> Result<()> {
    let demo = Demo::open(None).unwrap();
    let actor = signed_in(&demo, Role::Operator);
    let create = operation("assets create");
    let fields = [("name", "Lamp"), ("category", "1"), ("price", "12.5")];
    let created = run(&demo.app, create, &actor, &form(create, None, &fields)?)?;
    assert_eq!(first(&created, "price"), Value::Decimal(1250));
    assert_eq!(first(&created, "holder_name"), Value::Null);
    assert_eq!(first(&created, "id"), Value::Integer(2001));
    assert!(created.iter().all(|row| row.get("prise").is_err()));

    let history = operation("assets history");
    let entries = run(&demo.app, history, &actor, &form(history, Some(2001), &[])?)?;
    assert_eq!(first(&entries, "actor"), Value::Text("operator"));
    assert_eq!(entries.paging.unwrap().total, 1);
    Ok(())
}

#[test]
fn run_itself_checks_the_scope_the_record_and_its_version() -> Result<()> {
    let demo = Demo::open(None).unwrap();
    let scrap = operation("assets scrap");
    let refusal =
        |actor: &Actor, input: &Input| run(&demo.app, scrap, actor, input).err().unwrap().code;
    let mut input = form(scrap, Some(1), &[])?;
    assert_eq!(
        refusal(&signed_in(&demo, Role::Operator), &input),
        "role_forbids"
    );
    assert_eq!(
        refusal(&Actor::anonymous_reader(), &input),
        "insufficient_scope"
    );
    let admin = signed_in(&demo, Role::Admin);
    input.versions = Some(vec![7]);
    assert_eq!(refusal(&admin, &input), "version_changed");
    assert_eq!(
        refusal(&admin, &form(scrap, Some(99_999), &[])?),
        "not_found"
    );
    assert_eq!(refusal(&admin, &form(scrap, None, &[])?), "internal");
    Ok(())
}

#[test]
fn a_handler_that_reads_an_undeclared_input_fails_and_changes_nothing() -> Result<()> {
    let demo = Demo::open(None).unwrap();
    let list = operation("assets list");
    let mistyped = Operation::new(
        Method::Post,
        "/mistyped",
        Area::Assets,
        list.reply,
        |call| {
            call.db.execute("DELETE FROM assets", [])?;
            call.input.text("nmae")?;
            list.reply.select(call.db, "assets t", call.input)
        },
    )
    .inputs(&list.inputs);
    let actor = signed_in(&demo, Role::Admin);
    let input = form(&mistyped, None, &[("name", "Lamp")])?;
    let failure = run(&demo.app, &mistyped, &actor, &input).err().unwrap();
    assert_eq!(failure.code, "internal");
    let assets = run(&demo.app, list, &actor, &form(list, None, &[])?)?;
    assert_eq!(assets.paging.unwrap().total, 2000);
    Ok(())
}

#[test]
fn a_lookup_reads_an_index_unless_its_table_is_a_small_one() -> Result<()> {
    let demo = Demo::open(None).unwrap();
    let mut scanned = Vec::new();
    for target in target::ALL {
        let list = OPERATIONS
            .iter()
            .find(|it| it.path == target.path && it.paged)
            .unwrap();
        for key in target.keys {
            let filter = list.inputs.iter().find(|it| it.name == key.column).unwrap();
            assert!(filter.exact, "{}.{}", target.table, key.column);
            let mut parameters = Values::default();
            parameters.set_text(key.column, "1500");
            let condition = format!("true{}", conditions(&[*filter], &parameters)?);
            let sql = format!(
                "EXPLAIN QUERY PLAN {}",
                lookup_query(target.table, &condition)
            );
            let plan: Vec<String> = demo.app.database.read(|db| {
                let mut statement = parameters.bind(db, &sql)?;
                statement
                    .raw_query()
                    .mapped(|row| row.get("detail"))
                    .collect()
            })?;
            if !plan.iter().all(|step| step.starts_with("SEARCH")) {
                scanned.push(format!("{}.{}", target.table, key.column));
            }
        }
    }
    let small = [
        "departments.name",
        "locations.name",
        "consumables.name",
        "stocktakes.name",
    ];
    assert_eq!(scanned, small);
    Ok(())
}
