//! Whole runs as an agent sees them: the exit code, standard output and standard error.

use serde_json::json;

use crate::support::{Machine, Reply, Scripted, Seen, page_of, shop};

fn service(seen: &Seen) -> Reply {
    match (seen.method.as_str(), seen.path()) {
        ("GET", "/items") => page_of(seen, 25),
        (_, "/items/missing") => Reply::json(404, json!({"message": "no such item"})),
        (_, "/items/private") => Reply::json(401, json!({"message": "who are you?"})),
        (_, "/items/busy") => Reply::json(429, json!({})).header("retry-after", 600),
        (_, "/items/cut") => Reply::cut(),
        ("GET", _) => {
            Reply::ok(json!({"id": 7, "name": "椅子", "size": 2})).header("etag", "\"v1\"")
        }
        ("POST", _) if seen.json()["name"] == "bad" => {
            Reply::json(422, json!({"code": "E7", "message": "bad name"}))
        }
        _ => Reply::json(201, json!({"id": 8})).header("x-request-id", "req-8"),
    }
}

fn check(name: &str, (machine, server): (Machine, Scripted), lines: &[&str]) {
    let mut transcript = String::new();
    for line in lines {
        let ran = machine.run(line);
        transcript += &format!("$ yuan {line}\nexit {}\n", ran.code);
        for (stream, text) in [("stdout", ran.stdout), ("stderr", ran.stderr)] {
            if !text.is_empty() {
                transcript += &format!("{stream}: {text}");
            }
        }
        transcript += "\n";
    }
    let folder = machine.path("");
    let transcript = transcript
        .replace(&server.url, "[SHOP]")
        .replace(folder.to_str().unwrap(), "[FOLDER]/");
    let filters = vec![
        (r#""duration_ms":\d+"#, r#""duration_ms":0"#),
        (r"\d{4}-\d\d-\d\dT[\d:]+Z", "[TIME]"),
        (r"job_[0-9a-f]{12}", "[JOB]"),
        (r"plan_[0-9a-f]{12}", "[PLAN]"),
        (r#""os_user":"[^"]*""#, r#""os_user":"[USER]""#),
    ];
    insta::with_settings!({filters => filters, omit_expression => true, prepend_module_to_snapshot => false}, {
        insta::assert_snapshot!(name, transcript);
    });
}

#[test]
fn reads() {
    let lines = [
        "items get 7",
        "items get 7 --fields name,colour",
        "items list --page-size 2",
        "items list --page 2 --page-size 2 --output csv",
        "items list --page-all --page-size 10 --jq '.data | length'",
        "items list --page-size 2 --page-limit 1 --out rows.jsonl",
        "items list --out rows.jsonl",
        "api GET /items/7",
        "items get missing",
        "items get private",
        "items get busy",
    ];
    check("reads", shop(service), &lines);
}

#[test]
fn writes() {
    let lines = [
        "items create --name desk --size 3",
        "items create --name desk --password hunter22 --dry-run",
        "items update 7 --name desk --size 2 --diff",
        "items create --name desk --size 3 --yes",
        "items create --name desk --size 3 --yes",
        "items create --name lamp --idempotency-key k1 --yes",
        "items create --name lamp --idempotency-key k1 --yes",
        "items create --name sofa --idempotency-key k1 --yes",
        "items create --name bad --yes",
        "items delete 7",
        "items delete 7 --scope items:read --yes",
        "items delete cut --yes",
        "items create --name bed --yes --jq '.data.id + \"x\"'",
        "audit list --limit 3",
    ];
    check("writes", shop(service), &lines);
}

#[test]
fn batches() {
    let (machine, server) = shop(service);
    machine.write("good.csv", "name,size\na,1\nb,2\n");
    machine.write("refused.csv", "name\nc\nbad\n");
    machine.write("invalid.csv", "name,size\nd,large\n");
    let lines = [
        "items create --batch good.csv",
        "items create --batch good.csv --dry-run",
        "items create --batch good.csv --yes --quiet",
        "items create --batch good.csv --yes --quiet",
        "items create --batch refused.csv --yes --quiet",
        "items create --batch invalid.csv --yes --quiet",
        "job list --fields status,command,progress,next",
        "job status job_000000000000",
    ];
    check("batches", (machine, server), &lines);
}

#[test]
fn mistakes() {
    let lines = [
        "itms list",
        "items lst",
        "shop",
        "items get",
        "items create --nmae desk --yes",
        "items create --size large",
        "items list --page 0",
        "items list --output xml",
        "items list --jq '.['",
        "job stat",
        "job status",
        "config set language fr",
        "service get shpo",
    ];
    check("mistakes", shop(service), &lines);
}

#[test]
fn logins() {
    let (machine, server) = shop(service);
    machine.write("token.txt", "a-token-of-the-shop");
    let lines = [
        "auth status",
        "auth login --no-wait",
        "auth login --with-token --secret-file token.txt",
        "auth whoami",
        "items get private",
        "auth logout",
    ];
    check("logins", (machine, server), &lines);
}
