//! An answer is whole and true, or it is an error.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};

use serde_json::{Value, json};

use crate::support::{
    Latch, Machine, Reply, Scripted, Seen, eventually, ids, page_of, shop, shop_with,
};

fn rows(ids: impl Iterator<Item = usize>) -> Vec<Value> {
    ids.map(|id| json!({"id": id})).collect()
}

fn up_to(last: usize) -> Vec<usize> {
    (1..=last).collect()
}

fn serving(
    paths: Value,
    script: impl Fn(&Seen) -> Reply + Send + Sync + 'static,
) -> (Machine, Scripted) {
    let (machine, server) = (Machine::new(), Scripted::start(script));
    machine.add("shop", &server.url, paths, Value::Null);
    (machine, server)
}

/// `GET /items` with these query parameters.
fn listing(parameters: &[(&str, &str)]) -> Value {
    let parameters: Vec<_> = parameters
        .iter()
        .map(|(name, kind)| json!({"name": name, "in": "query", "schema": {"type": kind}}))
        .collect();
    json!({"/items": {"get": {"parameters": parameters}}})
}

#[test]
fn a_record_with_a_field_called_data_stays_whole() {
    let record = json!({"kind": "Settings", "metadata": {"name": "a"}, "data": {"k": "1"}});
    let served = record.clone();
    let (machine, _) = shop(move |_| Reply::ok(served.clone()));
    assert_eq!(machine.data("items get a"), record);
}

#[test]
fn a_wrapper_comes_off_a_number() {
    let (machine, _) = shop(|_| Reply::ok(json!({"code": 200, "msg": "操作成功", "data": 7})));
    assert_eq!(machine.data("items create --name a --yes"), 7);
}

#[test]
fn a_post_is_paged_in_its_body_and_can_be_marked_as_a_read() {
    let number = json!({"type": "integer"});
    let properties = json!({"offset": number, "limit": number, "q": {"type": "string"}});
    let schema = json!({"type": "object", "properties": properties});
    let filter = json!({"requestBody": {"content": {"application/json": {"schema": schema}}}});
    let (machine, server) = serving(json!({"/items/filter": {"post": filter}}), |seen| {
        if seen.method != "POST" {
            return Reply::ok(json!({}));
        }
        let asked = |name: &str, usual| seen.json()[name].as_u64().unwrap_or(usual) as usize;
        let page = (1..=250).skip(asked("offset", 0)).take(asked("limit", 20));
        Reply::ok(json!(rows(page)))
    });
    machine
        .run("items filter --page-all")
        .error(10, "confirmation_required");
    let all = machine.data("items filter --q x --page-all --yes");
    assert_eq!(ids(&all), up_to(250));
    let bodies: Vec<_> = server.seen().iter().map(Seen::json).collect();
    assert!(bodies.iter().all(|body| body["q"] == "x"), "{bodies:?}");
    let offsets: Vec<_> = bodies.iter().map(|body| body["offset"].as_u64()).collect();
    assert!(offsets.is_sorted_by(|a, b| a < b), "{offsets:?}");

    let likely = machine.data("service check shop")["likely_reads"].take();
    assert_eq!(likely["commands"], json!(["items filter"]));
    let mark = likely["mark"].as_str().unwrap();
    machine.data(&format!("{} --yes", &mark["yuan ".len()..]));
    let page = machine.data("items filter --page 2 --page-size 3");
    assert_eq!(ids(&page), [4, 5, 6]);
}

#[test]
fn a_next_address_is_followed_from_any_header() {
    let paths = listing(&[("_limit", "integer"), ("_token", "string")]);
    let (machine, _) = serving(paths, |seen| {
        let start = seen.count("_token").unwrap_or(0);
        let reply = Reply::ok(json!({"data": rows((1..=250).skip(start).take(100))}));
        if start == 200 {
            return reply;
        }
        let host = seen.header("host").unwrap();
        let next = format!("http://{host}/items?_token={}", start + 100);
        reply.header("next-page", next)
    });
    assert_eq!(ids(&machine.data("items list --page-all")), up_to(250));
    let meta = machine.run("items list").envelope()["meta"].take();
    assert_eq!((&meta["has_more"], meta.get("total")), (&json!(true), None));
}

#[test]
fn a_first_page_that_may_not_be_the_last_says_so_in_every_form() {
    let paths = listing(&[("offset", "integer"), ("limit", "integer")]);
    let (machine, _) = serving(paths, |seen| {
        let page = (1..=250).skip(seen.count("offset").unwrap_or(0)).take(200);
        Reply::ok(json!(rows(page)))
    });
    let meta = machine.run("items list").envelope()["meta"].take();
    assert!(meta.get("notice").is_some(), "{meta}");
    assert_eq!((meta.get("total"), meta.get("has_more")), (None, None));
    let counted = machine.run("items list --jq '.data | length'");
    assert_eq!((counted.text(), counted.notes().len()), ("200\n", 1));
}

#[test]
fn pages_that_count_from_zero_lose_no_rows() {
    let paths = listing(&[("page", "integer"), ("size", "integer")]);
    let (machine, _) = serving(paths, |seen| {
        let size = seen.count("size").unwrap_or(20);
        let page = (1..=250).skip(seen.count("page").unwrap_or(0) * size);
        Reply::ok(json!({"items": rows(page.take(size)), "total": 250}))
    });
    assert_eq!(ids(&machine.data("items list --page-all")), up_to(250));
    let page = machine.data("items list --page 2 --page-size 2");
    assert_eq!(ids(&page), [3, 4]);
}

#[test]
fn limit_gives_the_first_rows_and_asks_for_no_more() {
    let (machine, server) = shop(|seen| page_of(seen, 1000));
    let three = machine.run("items list --limit 3").envelope();
    assert_eq!(ids(&three["data"]), [1, 2, 3]);
    assert_eq!(three["meta"]["has_more"], true);
    assert_eq!(ids(&machine.data("items list --limit 230")), up_to(230));
    assert_eq!(server.seen().len(), 1 + 3);
    assert_eq!(ids(&machine.data("items list --limit 5000")), up_to(1000));
    machine
        .run("items list --limit 0")
        .error(2, "invalid_value");
}

#[test]
fn raw_gives_one_reply_as_it_came_behind_the_gate() {
    let token = "a-long-secret-token-0001";
    let (machine, server) = shop(move |_| {
        let body = json!({"code": 1, "data": [{"id": 1}], "echo": token});
        Reply::json(503, body).header("x-region", "east")
    });
    let machine = machine.with("YUAN_TOKEN", token);
    let reply = machine.data("items list --raw");
    assert_eq!(reply["status"], 503);
    assert_eq!(reply["headers"]["x-region"], "east");
    assert_eq!(
        reply["body"],
        json!({"code": 1, "data": [{"id": 1}], "echo": "***"})
    );
    machine
        .run("items delete 1 --raw")
        .error(10, "confirmation_required");
    assert_eq!(server.seen().len(), 1);
}

#[test]
fn a_short_credential_is_masked_only_as_a_whole_word() {
    let (machine, _) =
        shop(|_| Reply::ok(json!({"id": 1, "phone": "13812345678", "note": "key 12345678"})));
    let record = machine.with("YUAN_TOKEN", "12345678").data("items get 1");
    assert_eq!(
        record,
        json!({"id": 1, "phone": "13812345678", "note": "key ***"})
    );
}

#[test]
fn a_batch_of_reads_reads_each_list_to_its_end() {
    let paths = listing(&[
        ("page", "integer"),
        ("page_size", "integer"),
        ("q", "string"),
    ]);
    let (machine, _) = serving(paths, |seen| page_of(seen, 250));
    machine.write("queries.csv", "q\na\nb\n");
    let found = ids(&machine.data("items list --batch queries.csv"));
    assert_eq!(found, [up_to(250), up_to(250)].concat());
}

#[test]
fn a_list_job_that_is_resumed_notices_that_rows_were_deleted() {
    let (latch, deleted) = (Latch::default(), Arc::new(AtomicUsize::new(0)));
    let (held, gone) = (latch.clone(), deleted.clone());
    let one_at_a_time = json!({"x-yuan-rate-limit": {"concurrency": 2}});
    let (machine, _) = shop_with(one_at_a_time, move |seen| {
        let page = seen.count("page").unwrap_or(1);
        if page > 5 {
            held.wait();
        }
        let left = gone.load(SeqCst) + 1..101;
        let items = rows(left.clone().skip((page - 1) * 10).take(10));
        Reply::ok(json!({"total": left.len(), "items": items}))
    });
    let job = machine.data("items list --page-all --page-size 10 --async");
    let job = job["job_id"].as_str().unwrap();
    eventually("five pages are done", || {
        (machine.data(&format!("job status {job}"))["progress"]["done"] == 50).then_some(())
    });
    machine.kill_daemon();
    deleted.store(3, SeqCst);
    latch.open();
    machine.data(&format!("job status {job} --wait 60"));
    let found = ids(&machine.data(&format!("job result {job}")));
    assert_eq!(found, (4..=100).collect::<Vec<_>>());
}
