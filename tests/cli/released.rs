//! What a released build stored opens whole in this one.
//!
//! Each folder of `tests/released` was made by `make_fixtures`, with `YUAN_TEST_BINARY` naming that release.

use std::collections::BTreeMap;
use std::net::TcpListener;
use std::path::{Path, PathBuf};
use std::time::Duration;

use serde_json::{Value, json};

use crate::support::{
    AssetService, Latch, Machine, Reply, Scripted, Seen, eventually, files_under, ids, page_of,
};

/// The ledger knows a write by its address, so the shop must be where it was.
const SHOP: &str = "127.0.0.1:28417";
const TOKEN: &str = "token-of-the-fixture";
const APP_SECRET: &str = "app-secret.txt";
const ROWS: usize = 40;
/// The rows of the batch that the shop had answered when the daemon was killed.
const ANSWERED: usize = 10;
/// The rows that it had received and not answered.
const IN_FLIGHT: usize = 16;

fn fixture(release: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR"))
        .join("tests/released")
        .join(release)
}

fn description() -> Value {
    json!({"openapi": "3.0.3", "info": {"title": "shop", "version": "1"}, "paths": crate::support::shop_paths()})
}

/// Answers at once, but for what `is_held` keeps back until `latch` opens.
fn shop(latch: Latch, is_held: fn(&Seen) -> bool) -> Scripted {
    let listener = eventually("the shop's port is free", || TcpListener::bind(SHOP).ok());
    Scripted::on(listener, move |seen| {
        if is_held(seen) {
            latch.wait();
        }
        match (seen.method.as_str(), seen.path()) {
            (_, "/openapi.json") => Reply::ok(description()),
            _ if seen.header("authorization") != Some(&format!("Bearer {TOKEN}")) => {
                Reply::json(401, json!({}))
            }
            ("GET", _) => page_of(seen, 50),
            _ if seen.json()["name"] == "refused" => {
                Reply::json(422, json!({"message": "no such name"}))
            }
            _ => Reply::json(201, json!({"id": seen.json()["name"]})),
        }
    })
}

fn row_number(seen: &Seen) -> Option<usize> {
    let body: Value = serde_json::from_slice(&seen.body).ok()?;
    body["name"].as_str()?.strip_prefix("row")?.parse().ok()
}

fn copy_folder(from: &Path, to: &Path) {
    for file in files_under(from) {
        let target = to.join(file.strip_prefix(from).unwrap());
        std::fs::create_dir_all(target.parent().unwrap()).unwrap();
        std::fs::copy(file, target).unwrap();
    }
}

#[test]
#[ignore = "run once for each release, with YUAN_RELEASE naming its folder"]
fn make_fixtures() {
    let Ok(release) = std::env::var("YUAN_RELEASE") else {
        return;
    };
    let machine = Machine::new();
    let is_held = |seen: &Seen| {
        row_number(seen).is_some_and(|row| row >= ANSWERED) || seen.count("page") == Some(4)
    };
    let server = shop(Latch::default(), is_held);
    machine.data(&format!("service add shop --base-url {}", server.url));
    machine
        .run_with_input("auth login --with-token", TOKEN)
        .envelope();
    machine.data("config set daemon_idle_seconds 900");
    machine.data("items create --name keyed --idempotency-key order-7 --yes");
    machine.data("items create --name plain --yes");
    machine
        .run("items create --name refused --yes")
        .error(1, "refused");
    machine
        .run("items delete 1")
        .error(10, "confirmation_required");
    machine.data(&format!(
        "job status {} --wait 30",
        start(&machine, "items list --page-size 3")
    ));
    machine.write("mixed.csv", "name\nfine\nrefused\n");
    machine
        .run("items create --batch mixed.csv --yes")
        .error(1, "rows_failed");
    start(&machine, "items list --page-all --page-size 5");
    machine.write(
        "rows.csv",
        (0..ROWS).fold("name\n".to_owned(), |file, row| format!("{file}row{row}\n")),
    );
    start(&machine, "items create --batch rows.csv --yes");
    let received = || server.seen().iter().filter_map(row_number).count();
    eventually("the batch is held", || {
        (received() == ANSWERED + IN_FLIGHT).then_some(())
    });
    // Long enough for the list's checkpoint to be stored.
    std::thread::sleep(Duration::from_secs(1));
    machine.kill_daemon();

    let office = Machine::new();
    let service = AssetService::with_app(&office, "--company 示例公司");
    for line in [
        "categories create --name 笔记本 --useful-life-months 36",
        "org departments create --name 研发部",
        "org users create --name 张三 --department name:研发部",
        "assets create --name ThinkPad --tag LT-1 --category name:笔记本 --price 7200 --purchase-date 2026-01-05",
        "assets checkout tag:LT-1 --holder name:张三 --date 2026-02-01",
    ] {
        office.data(&format!("{line} --yes"));
    }
    let secret = office.data("server apps create reader --role admin")["app_secret"].take();
    office.data("server backup copy.db");
    drop(service);

    let folder = fixture(&release);
    for disposable in ["yuan/run", "yuan/logs", "yuan/state.db-shm"] {
        yuan_shared::files::remove(&machine.path(disposable)).unwrap();
    }
    copy_folder(&machine.path("yuan"), &folder.join("yuan"));
    std::fs::copy(office.path("copy.db"), folder.join("assets.db")).unwrap();
    std::fs::write(folder.join(APP_SECRET), secret.as_str().unwrap()).unwrap();
}

fn start(machine: &Machine, line: &str) -> String {
    machine.data(&format!("{line} --async"))["job_id"]
        .as_str()
        .unwrap()
        .to_owned()
}

/// A machine with the release's files, as if it had stored them a moment ago.
fn restored(release: &str) -> Machine {
    let machine = Machine::new();
    copy_folder(&fixture(release), &machine.path(""));
    let state = rusqlite::Connection::open(machine.path("yuan/state.db")).unwrap();
    let stored_at: i64 = state
        .query_row("SELECT max(at) FROM writes", [], |row| row.get(0))
        .unwrap();
    let age = yuan_shared::now() - stored_at;
    state
        .execute("UPDATE writes SET at = at + ?", [age])
        .unwrap();
    state
        .execute(
            "UPDATE jobs SET created_at = created_at + ?1, finished_at = finished_at + ?1",
            [age],
        )
        .unwrap();
    machine
}

#[test]
fn the_first_releases_home_opens_and_its_jobs_finish() {
    let server = shop(Latch::default(), |_| false);
    let machine = restored("0.1.0");
    assert_eq!(machine.data("auth status")["state"], "authorized");
    assert_eq!(machine.data("config get daemon_idle_seconds")["value"], 900);

    let jobs = machine.data("job list");
    let [batch, list, failed, page] =
        [0, 1, 2, 3].map(|place| jobs[place]["job_id"].as_str().unwrap());
    for job in [batch, list] {
        machine.data(&format!("job status {job} --wait 60"));
    }
    assert_eq!(ids(&machine.data(&format!("job result {page}"))), [1, 2, 3]);
    assert_eq!(
        ids(&machine.data(&format!("job result {list}"))),
        (1..=50).collect::<Vec<_>>()
    );
    let refusal = machine
        .run(&format!("job result {failed}"))
        .error(1, "rows_failed");
    assert_eq!(refusal["bad_rows"][0]["message"], "shop says: no such name");

    let summary = machine
        .run(&format!("job result {batch}"))
        .error(1, "rows_failed")["summary"]
        .take();
    assert_eq!(
        (&summary["succeeded"], &summary["unknown"]),
        (&json!(ROWS - IN_FLIGHT), &json!(IN_FLIGHT))
    );
    let mut sent: Vec<_> = server.seen().iter().filter_map(row_number).collect();
    sent.sort_unstable();
    assert_eq!(
        sent,
        (ANSWERED + IN_FLIGHT..ROWS).collect::<Vec<_>>(),
        "each row that was not sent is sent once"
    );

    let replayed = machine
        .run("items create --name keyed --idempotency-key order-7 --yes")
        .envelope();
    assert_eq!(
        (&replayed["meta"]["created"], &replayed["data"]),
        (&json!(false), &json!({"id": "keyed"}))
    );
    machine
        .run("items create --name plain --yes")
        .error(10, "duplicate_write");
    let mut outcomes = BTreeMap::new();
    for outcome in machine
        .run("audit list --limit 0 --jq .data[].outcome")
        .text()
        .lines()
    {
        *outcomes.entry(outcome.to_owned()).or_insert(0) += 1;
    }
    assert!(outcomes.remove("blocked") >= Some(2));
    let expected = json!({"failed": 2, "replayed": 1, "succeeded": 3 + ROWS - IN_FLIGHT, "unknown": IN_FLIGHT});
    assert_eq!(json!(outcomes), expected);
}

#[test]
fn the_first_releases_asset_database_opens() {
    let machine = Machine::new();
    for file in ["assets.db", APP_SECRET] {
        std::fs::copy(fixture("0.1.0").join(file), machine.path(file)).unwrap();
    }
    let service = AssetService::serve(&machine, "");
    machine.data(&format!(
        "service add company --from assets --base-url {}",
        service.url
    ));
    machine.data(&format!(
        "auth login --app-id reader --secret-file {APP_SECRET} --scope assets:write"
    ));
    let asset = machine.data("assets get tag:LT-1");
    let seen = ["name", "price", "status", "holder_name"].map(|field| asset[field].clone());
    assert_eq!(
        json!(seen),
        json!(["ThinkPad", "7200.00", "in_use", "张三"])
    );
    assert_eq!(
        machine
            .data("assets history tag:LT-1")
            .as_array()
            .unwrap()
            .len(),
        2
    );
    assert_eq!(
        machine.data("assets checkin tag:LT-1 --yes")["status"],
        "idle"
    );
}
