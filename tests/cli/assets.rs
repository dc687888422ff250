//! An administrator's jobs on the asset service, with no ID typed that a person did not give.

use serde_json::json;

use crate::support::{AssetService, Machine, at_once};

/// A company of one office, with a laptop, a monitor and no paper yet.
fn company() -> (Machine, AssetService) {
    let machine = Machine::new();
    let service = AssetService::with_app(&machine, "");
    for line in [
        "org departments create --name 研发部",
        "org departments create --name 平台组 --parent 研发部",
        "org locations create --name 上海",
        "org users create --name 李四 --employee-no E2 --department 研发部",
        "categories create --name 电脑",
        "assets create --tag LT-0042 --name 笔记本 --category 电脑 --location 上海 --price 6999.00 --purchase-date 2026-01-05",
        "assets create --tag MN-0001 --name 显示器 --category 电脑 --location 上海 --purchase-date 2026-01-05",
        "consumables create --name A4纸",
    ] {
        machine.data(&format!("{line} --yes"));
    }
    (machine, service)
}

#[test]
fn onboard_a_person_with_a_laptop() {
    let (machine, _service) = company();
    machine.data("org users create --name 张三 --employee-no E3 --department 研发部/平台组 --yes");
    let preview = machine
        .run("assets checkout tag:LT-0042 --holder name:张三")
        .error(10, "confirmation_required");
    assert_eq!(
        preview["preview"]["resolved"][1],
        json!({"field": "holder", "given": "name:张三", "id": 2, "name": "张三"})
    );
    let laptop = machine.data(preview["suggestion"].as_str().unwrap());
    assert_eq!(
        [
            &laptop["status"],
            &laptop["holder_name"],
            &laptop["department_name"]
        ],
        ["in_use", "张三", "研发部/平台组"]
    );
    let refusal = machine
        .run("assets checkout LT-0042 --holder E2 --yes")
        .error(1, "conflict")["message"]
        .to_string();
    assert!(
        refusal.contains("in_use") && refusal.contains("checkin"),
        "{refusal}"
    );
}

#[test]
fn take_back_everything_that_a_leaver_holds() {
    let (machine, _service) = company();
    machine.data("assets checkout LT-0042 --holder 李四 --yes");
    machine.data("assets lend MN-0001 --holder 李四 --due-date 2099-01-01 --yes");
    machine.data("assets reclaim --holder 李四 --yes");
    assert_eq!(
        machine.run("assets --jq .data[].status").text(),
        "idle\nidle\n"
    );
    assert_eq!(
        machine
            .run("assets history LT-0042 --jq .data[-1].action")
            .text(),
        "checkin\n"
    );
}

#[test]
fn receive_and_issue_paper_and_total_a_quarter() {
    let (machine, _service) = company();
    for (date, quantity) in [
        ("2025-12-31", 1),
        ("2026-01-01", 20),
        ("2026-03-31", 30),
        ("2026-04-01", 100),
    ] {
        machine.data(&format!(
            "consumables stock-ins create --consumable A4纸 --location 上海 --quantity {quantity} --date {date} --yes"
        ));
    }
    machine.data(
        "consumables stock-outs create --consumable A4纸 --quantity 11 --recipient 李四 --yes",
    );
    assert_eq!(machine.data("consumables get A4纸")["quantity"], 140);
    let total = machine
        .run("consumables stock-ins --from 2026-01-01 --to 2026-03-31 --page-all --jq '[.data[].quantity] | add'");
    assert_eq!(total.text(), "50\n");
}

#[test]
fn run_a_stocktake_with_one_item_missing() {
    let (machine, _service) = company();
    machine.data("stocktakes create --name 年终盘点 --location 上海 --yes");
    machine.data("stocktakes record 年终盘点 --tag LT-0042 --yes");
    let closed = machine.data("stocktakes close 年终盘点 --yes");
    assert_eq!(
        (&closed["found"], &closed["missing_tags"]),
        (&json!(1), &json!(["MN-0001"]))
    );
}

#[test]
fn a_name_must_match_one_record_exactly() {
    let (machine, _service) = company();
    machine.data("org users create --name 李四 --employee-no E9 --yes");
    let candidates = machine
        .run("assets checkout LT-0042 --holder 李四 --yes")
        .error(2, "ambiguous_match")["candidates"]
        .take();
    assert_eq!(
        [&candidates[0]["employee_no"], &candidates[1]["employee_no"]],
        ["E2", "E9"]
    );
    assert_eq!(
        machine.run("assets get LT-042").error(2, "no_match")["candidates"][0]["tag"],
        "LT-0042"
    );
    machine
        .run("assets delete tag:LT-9 --yes")
        .error(2, "no_match");
    assert!(
        machine.data("audit list --since 1h")[0]["url"]
            .as_str()
            .unwrap()
            .ends_with("/assets/tag:LT-9")
    );
    assert_eq!(machine.data("assets get LT-\u{200B}0042")["name"], "笔记本");
}

#[test]
fn fifty_callers_with_one_key_make_one_record() {
    let (machine, _service) = company();
    let ids = at_once(50, |_| {
        machine.data("assets create --name 投影仪 --category 电脑 --idempotency-key order-7 --yes")
            ["id"]
            .take()
    });
    assert!(ids.iter().all(|id| *id == ids[0]));
    assert_eq!(machine.run("assets --jq .meta.total").text(), "3\n");
}

#[test]
fn fifty_racing_stock_outs_never_go_below_zero() {
    let (machine, _service) = company();
    machine
        .data("consumables stock-ins create --consumable A4纸 --location 上海 --quantity 20 --yes");
    let codes = at_once(50, |_| {
        machine.run("consumables stock-outs create --consumable A4纸 --location 上海 --quantity 1 --repeat --yes").code
    });
    assert_eq!(
        [0, 1].map(|code| codes.iter().filter(|own| **own == code).count()),
        [20, 30]
    );
    assert_eq!(machine.data("consumables get A4纸")["quantity"], 0);
}

#[test]
fn the_server_commands_obey_read_only_and_lose_no_secret() {
    let machine = Machine::new();
    machine.data("server init");
    let careful = machine.with("YUAN_READ_ONLY", "1");
    careful
        .run("server apps create importer")
        .error(4, "read_only");
    assert_eq!(careful.data("server apps list"), json!([]));
    let error = machine
        .run("server apps create importer --jq '.data + 1'")
        .error(2, "jq_failed");
    assert!(
        error["write_applied"] == true && error["record"]["app_secret"].is_string(),
        "{error}"
    );
}

#[test]
fn a_noun_may_be_singular_but_not_mistyped() {
    let machine = Machine::new().without_daemon();
    for noun in ["asset", "category", "org user"] {
        machine.data(&format!("demo {noun} list"));
    }
    for noun in ["assete", "org usere"] {
        machine
            .run(&format!("demo {noun} list"))
            .error(2, "unknown_command");
    }
}

#[test]
fn a_diff_does_not_pass_for_the_effect_of_an_action() {
    let machine = Machine::new().without_daemon();
    let notice = |verb: &str| {
        machine
            .run(&format!("demo assets {verb} 2 --note broken --diff"))
            .envelope()["meta"]["notice"]
            .take()
    };
    assert!(notice("repair").is_string() && notice("update").is_null());
}

/// Runs `list` while `write` is called over and over with a rising count. Gives the IDs, and how many writes there were.
fn export_during_writes(machine: &Machine, list: &str, write: impl Fn(usize)) -> (Vec<u64>, usize) {
    std::thread::scope(|scope| {
        let export = scope.spawn(|| exported_ids(machine, list));
        let mut writes = 0;
        while !export.is_finished() {
            write(writes);
            writes += 1;
        }
        (export.join().unwrap(), writes)
    })
}

/// As JSON Lines, a list cannot be read a second time.
fn exported_ids(machine: &Machine, list: &str) -> Vec<u64> {
    let ran = machine.run(&format!("{list} --page-limit 0 --jsonl"));
    let rows = ran
        .text()
        .lines()
        .map(serde_json::from_str::<serde_json::Value>);
    rows.map(|row| row.unwrap()["id"].as_u64().unwrap())
        .collect()
}

fn export_while_assets_are_added(count: u64, page_size: u64) {
    let machine = Machine::new();
    let _service = AssetService::with_app(&machine, &format!("--sample-assets {count}"));
    let list = format!("assets list --page-size {page_size}");
    let (ids, writes) = export_during_writes(&machine, &list, |number| {
        machine.data(&format!(
            "assets create --name new-{number} --category 1 --yes"
        ));
    });
    let exported = ids.len() as u64;
    assert!((count..=count + writes as u64).contains(&exported));
    assert!(ids.into_iter().eq(1..=exported));
}

#[test]
fn an_export_succeeds_while_assets_are_added() {
    export_while_assets_are_added(2000, 4);
}

#[test]
#[ignore = "makes a large register"]
fn an_export_of_a_large_register_succeeds_while_assets_are_added() {
    export_while_assets_are_added(100_000, 1000);
}

#[test]
fn the_demo_exports_one_moment_while_rows_leave_and_join_with_or_without_a_daemon() {
    for machine in [Machine::new(), Machine::new().without_daemon()] {
        let list = "demo assets list --status in_use --page-size 4";
        let in_use = exported_ids(&machine, list);
        let (first, last) = (in_use[0], in_use[in_use.len() - 1]);
        // One of these two is in the list at any moment. Each swap shifts all other rows and leaves the total alone.
        let db = rusqlite::Connection::open(machine.path("yuan/demo/demo.db")).unwrap();
        let swap = |number: usize| {
            let (leaves, joins) = [(first, last), (last, first)][number % 2];
            db.execute_batch(&format!(
                "BEGIN IMMEDIATE;
                 UPDATE assets SET status = 'in_repair' WHERE id = {leaves};
                 UPDATE assets SET status = 'in_use' WHERE id = {joins};
                 UPDATE company SET revision = revision + 1;
                 COMMIT"
            ))
            .unwrap();
        };
        swap(1);
        let (ids, _) = export_during_writes(&machine, list, swap);
        let moments = [&in_use[1..], &in_use[..in_use.len() - 1]];
        assert!(moments.contains(&ids.as_slice()), "{ids:?}");
    }
}

#[test]
fn exports_side_by_side_all_succeed_during_writes() {
    let machine = Machine::new();
    let _service = AssetService::with_app(&machine, "--sample-assets 100");
    at_once(30, |number| {
        machine.data(&format!(
            "assets create --name new-{number} --category 1 --yes"
        ));
        let ids = exported_ids(&machine, "assets list --page-size 10");
        assert!(ids.len() > 100 && ids.iter().copied().eq(1..=ids.len() as u64));
    });
}

#[test]
fn the_snapshot_parameter_has_no_flag() {
    let machine = Machine::new().without_daemon();
    let help = machine.run("demo assets list --help");
    assert!(help.text().contains("--status") && !help.text().contains("snapshot"));
}
