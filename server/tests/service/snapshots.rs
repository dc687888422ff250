//! Lists that are read with `snapshot` while the register changes.

use std::time::Duration;

use serde_json::{Value, json};
use tempfile::TempDir;
use tokio::task::JoinSet;
use yuan_server::Demo;

use crate::caller::{Caller, EVERY_SCOPE, Reply, text};
use crate::document::{document, operations};

/// The demo in a file.
struct Register {
    anonymous: Caller,
    admin: Caller,
    folder: TempDir,
}

impl Register {
    async fn new() -> Self {
        let folder = tempfile::tempdir().unwrap();
        let anonymous = Caller::of(Demo::open(Some(folder.path())).unwrap().router());
        Self {
            admin: anonymous.logged_in(EVERY_SCOPE).await,
            anonymous,
            folder,
        }
    }

    fn connect(&self) -> rusqlite::Connection {
        rusqlite::Connection::open(self.folder.path().join("demo.db")).unwrap()
    }

    /// Whether the write-ahead log can be emptied, which any open transaction from before the last write prevents.
    fn can_checkpoint(&self, patience: Duration) -> bool {
        let db = self.connect();
        db.busy_timeout(patience).unwrap();
        let checkpoint = "PRAGMA wal_checkpoint(TRUNCATE)";
        let is_blocked: bool = db.query_row(checkpoint, [], |row| row.get(0)).unwrap();
        !is_blocked
    }
}

async fn add_asset(admin: &Caller) -> i64 {
    let asset = json!({"name": "Lamp", "category": 1});
    admin.add("/assets", asset).await
}

/// A list of which the first page has been read. Its address ends in a query.
struct Export {
    caller: Caller,
    list: String,
    first: Value,
}

impl Export {
    async fn start(caller: &Caller, list: &str) -> Self {
        Self {
            caller: caller.clone(),
            list: list.to_owned(),
            first: caller.get(&format!("{list}&snapshot=new")).await.ok(),
        }
    }

    fn address(&self, page: u64) -> String {
        let token = text(&self.first["snapshot"]);
        format!("{}&page={page}&snapshot={token}", self.list)
    }

    async fn page(&self, page: u64) -> Reply {
        self.caller.get(&self.address(page)).await
    }

    /// All rows, with the other pages asked for at once.
    async fn finish(&self) -> Vec<Value> {
        let number = |name: &str| self.first[name].as_u64().unwrap();
        let mut requests = JoinSet::new();
        for page in (2..=number("total").div_ceil(number("page_size"))).rev() {
            let (caller, address) = (self.caller.clone(), self.address(page));
            requests.spawn(async move { caller.get(&address).await.ok() });
        }
        let mut pages = requests.join_all().await;
        pages.push(self.first.clone());
        pages.sort_by_key(|page| page["page"].as_u64());
        assert!(pages.iter().all(|page| page["total"] == number("total")));
        pages.iter().flat_map(items).collect()
    }
}

fn items(page: &Value) -> Vec<Value> {
    page["items"].as_array().unwrap().clone()
}

/// Every row, read without a snapshot.
async fn rows_now(caller: &Caller, list: &str) -> Vec<Value> {
    let mut rows = Vec::new();
    for page in 1.. {
        let address = format!("{list}&page_size=1000&page={page}");
        let reply = caller.get(&address).await.ok();
        assert!(reply.get("snapshot").is_none());
        rows.extend(items(&reply));
        if reply["total"] == rows.len() {
            break;
        }
    }
    rows
}

#[tokio::test]
async fn a_row_is_not_lost_when_an_earlier_one_leaves_and_a_later_one_joins() {
    let Register { admin, .. } = &Register::new().await;
    let idle = rows_now(admin, "/assets?status=idle").await;
    let in_use = rows_now(admin, "/assets?status=in_use").await;
    let export = Export::start(admin, "/assets?status=idle&page_size=10").await;
    let checkout = format!("/assets/{}/checkout", idle[0]["id"]);
    admin.post(&checkout, json!({"holder": 1})).await.ok();
    let checkin = format!("/assets/{}/checkin", in_use.last().unwrap()["id"]);
    admin.post(&checkin, json!({})).await.ok();

    assert_eq!(export.finish().await, idle);
    let now = rows_now(admin, "/assets?status=idle").await;
    assert!(now.len() == idle.len() && now != idle);
}

#[tokio::test]
async fn every_list_keeps_its_rows_when_another_process_empties_the_register() {
    let register = Register::new().await;
    let admin = &register.admin;
    for _ in 0..2 {
        admin.add("/stocktakes", json!({"department": 2})).await;
    }
    admin.patch("/assets/1", json!({"note": "Old"})).await.ok();
    let document = document();
    assert_eq!(document["x-yuan-paging"], json!({"snapshot": "snapshot"}));
    let mut exports = Vec::new();
    for (_, path, operation) in operations(&document) {
        let parameters = operation["parameters"].as_array().unwrap();
        if !parameters.iter().any(|it| it["name"] == "page") {
            continue;
        }
        let mut list = format!("{}?", path.replace("{id}", "1"));
        for parameter in parameters {
            list += match parameter["name"].as_str().unwrap() {
                "as_of" => "&as_of=2099-01-01",
                _ if parameter["required"] == false => "",
                "by" => "&by=department",
                "from" => "&from=2000-01-01",
                "to" => "&to=2099-01-01",
                "holder" => "&holder=1",
                _ => "",
            };
        }
        let rows = rows_now(admin, &list).await;
        assert!(rows.len() > 1, "{list}");
        let size = rows.len().div_ceil(12);
        let export = Export::start(admin, &format!("{list}&page_size={size}")).await;
        exports.push((export, rows));
    }
    assert!(exports.len() > 15);

    let db = register.connect();
    db.execute_batch("PRAGMA foreign_keys = OFF; UPDATE company SET revision = revision + 1")
        .unwrap();
    for table in "assets users departments locations categories consumables stocktakes".split(' ') {
        db.execute(&format!("DELETE FROM {table}"), []).unwrap();
    }
    assert_eq!(admin.get("/assets").await.ok()["total"], 0);
    for (export, rows) in exports {
        assert!(export.finish().await == rows, "{}", export.list);
    }
}

#[tokio::test]
async fn a_token_is_good_only_for_its_account_and_its_query() {
    let register = Register::new().await;
    let admin = &register.admin;
    admin.patch("/assets/1", json!({"note": "Old"})).await.ok();
    let assets = Export::start(admin, "/assets?status=idle").await;
    let history = Export::start(admin, "/assets/1/history?page_size=1").await;
    let other_process = Caller::of(Demo::open(Some(register.folder.path())).unwrap().router());
    let anonymous = Export::start(&register.anonymous, "/assets?status=idle").await;
    for (caller, address) in [
        (&register.anonymous, assets.address(2)),
        (admin, anonymous.address(2)),
        (&other_process, anonymous.address(2)),
        (admin, assets.address(2).replace("idle", "in_use")),
        (admin, assets.address(2).replace("status=idle", "")),
        (admin, history.address(2).replace("/1/", "/2/")),
        (admin, history.address(2).replace("/1/history", "")),
        (admin, "/assets?snapshot=unknown".into()),
    ] {
        caller.get(&address).await.refused(410, "snapshot_expired");
    }
    admin.get("/assets?snapshot=").await.blames(&["snapshot"]);
    let record = admin.get("/assets/1?snapshot=new").await;
    record.blames(&["snapshot"]);

    let resized = format!("{}&page_size=5", assets.address(2));
    let page = admin.get(&resized).await.ok();
    assert_eq!(items(&page), items(&assets.first)[5..10]);
    assert_eq!(page["snapshot"], assets.first["snapshot"]);
}

#[tokio::test]
async fn a_reply_that_holds_the_whole_list_keeps_nothing() {
    let register = Register::new().await;
    let admin = &register.admin;
    for list in ["/org/users?page_size=300", "/org/users?name=Nobody"] {
        let export = Export::start(admin, list).await;
        assert_eq!(export.first, admin.get(list).await.ok());
    }
    add_asset(admin).await;
    assert!(register.can_checkpoint(Duration::ZERO));
}

#[tokio::test]
async fn a_finished_export_lets_go_of_the_log_without_another_request() {
    let register = Register::new().await;
    let export = Export::start(&register.admin, "/org/users?page_size=299").await;
    add_asset(&register.admin).await;
    assert!(!register.can_checkpoint(Duration::ZERO));
    assert_eq!(export.finish().await.len(), 300);
    assert!(register.can_checkpoint(Duration::from_secs(120)));
    export.page(2).await.refused(410, "snapshot_expired");
}

#[tokio::test]
async fn a_log_that_has_grown_too_long_is_emptied_and_exports_go_on() {
    let register = Register::new().await;
    let admin = &register.admin;
    let export = Export::start(admin, "/org/users?page_size=100").await;
    add_asset(admin).await;
    let log_path = register.folder.path().join("demo.db-wal");
    let log = std::fs::File::options().write(true).open(log_path).unwrap();
    log.set_len(2 << 30).unwrap();
    while log.metadata().unwrap().len() > 0 {
        tokio::time::sleep(Duration::from_millis(20)).await;
    }
    export.page(2).await.refused(410, "snapshot_expired");
    let again = Export::start(admin, &export.list).await;
    add_asset(admin).await;
    assert_eq!(again.finish().await.len(), 300);
}

#[tokio::test]
async fn many_exports_in_a_row_and_side_by_side_each_see_their_own_moment() {
    let Register { admin, .. } = &Register::new().await;
    add_asset(admin).await;
    let mut lamps = 1;
    for _ in 0..4 {
        let mut exports = Vec::new();
        for _ in 0..40 {
            add_asset(admin).await;
            lamps += 1;
            let list = format!("/assets?name=Lamp&page_size={}", lamps / 2);
            exports.push((Export::start(admin, &list).await, lamps));
        }
        for (export, lamps) in exports {
            assert_eq!(export.finish().await.len(), lamps);
        }
    }
}

#[tokio::test]
async fn in_memory_a_snapshot_lasts_until_the_next_write() {
    let admin = Caller::admin().await;
    let export = Export::start(&admin, "/assets?page_size=700").await;
    assert_eq!(items(&export.page(2).await.ok()).len(), 700);
    add_asset(&admin).await;
    export.page(3).await.refused(410, "snapshot_expired");
}
