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
