//! Envelopes, exit codes and output forms.

use serde_json::json;

use crate::support::{Machine, Ran, Reply, page_of, shop};

pub fn answering(body: &'static str) -> Machine {
    let (machine, _server) = shop(move |_| Reply::new(200, "application/json", body));
    machine
}

#[test]
fn the_demo_answers_on_a_fresh_machine_and_only_when_named() {
    let machine = Machine::new();
    let reply = machine
        .run("demo org users --page 1 --page-size 10")
        .envelope();
    assert_eq!(
        (
            reply["data"].as_array().unwrap().len(),
            &reply["meta"]["total"]
        ),
        (10, &json!(300))
    );
    let hint = machine.run("org users").error(3, "no_service")["hint"].to_string();
    assert!(hint.contains("service add") && hint.contains("yuan demo"));

    let total = machine.run(
        "demo consumables stock-ins --page-all --page-limit 0 --jq '[.data[].quantity] | add'",
    );
    let database = rusqlite::Connection::open(machine.path("yuan/demo/demo.db")).unwrap();
    let sum: i64 = database
        .query_row("SELECT sum(quantity) FROM stock_ins", [], |row| row.get(0))
        .unwrap();
    assert_eq!(total.text(), format!("{sum}\n"));
}

#[test]
fn each_kind_of_failure_has_its_exit_code() {
    let (machine, _) = shop(|seen| {
        let status = seen.path()[7..].parse().unwrap();
        Reply::json(status, json!({"code": "E7", "message": "not today"}))
            .header("x-request-id", "req-456")
            .header("retry-after", 600)
    });
    let machine = machine.with("YUAN_TOKEN", "a-long-token");
    for (status, code, subtype) in [
        (400, 1, "refused"),
        (404, 1, "not_found"),
        (409, 1, "conflict"),
        (500, 1, "server_error"),
        (401, 3, "token_rejected"),
        (403, 4, "forbidden"),
        (429, 5, "rate_limited"),
        (503, 6, "unavailable"),
    ] {
        let error = machine
            .run(&format!("items get {status}"))
            .error(code, subtype);
        assert_eq!(
            (&error["code"], &error["request_id"]),
            (&json!("E7"), &json!("req-456"))
        );
        assert_eq!(
            error["retry_after"],
            if code >= 5 { json!(600) } else { json!(null) }
        );
    }
    machine
        .run("version --api-version 2")
        .error(2, "invalid_value");
    machine
        .with("YUAN_API_VERSION", "9")
        .run("items get 1")
        .error(2, "invalid_value");
    assert_eq!(machine.data("version --api-version 1")["api_version"], 1);
}

#[test]
fn a_usage_error_suggests_what_runs() {
    let machine = Machine::new();
    for (line, subtype, suggestion) in [
        ("demo asets", "unknown_command", "yuan demo assets"),
        (
            "demo assets show 1",
            "unknown_command",
            "yuan demo assets get 1",
        ),
        (
            "demo assets list --statos=idle",
            "unknown_flag",
            "yuan demo assets list --status idle",
        ),
        (
            "demo assets list --status idel",
            "invalid_value",
            "yuan demo assets list --status idle",
        ),
        (
            "demo assets list --per-page 3",
            "unknown_flag",
            "yuan demo assets list --page-size 3",
        ),
        (
            "demo assets --output tabel",
            "invalid_value",
            "yuan demo assets --output table",
        ),
        ("servce list", "unknown_command", "yuan service list"),
        ("service lst", "unknown_command", "yuan service list"),
        (
            "demo assets get",
            "missing_argument",
            "yuan demo assets get --help",
        ),
        (
            "demo assets --page 0",
            "invalid_value",
            "yuan demo assets list --help",
        ),
        (
            "demo assets lend 1 --holder 1 --due-date 2027-02-30",
            "invalid_value",
            "yuan demo assets lend --help",
        ),
        ("demo org", "missing_argument", "yuan demo org --help"),
    ] {
        assert_eq!(
            machine.run(line).error(2, subtype)["suggestion"],
            suggestion
        );
        machine.run(suggestion).text();
    }
    assert_eq!(
        machine.data("--service demo --page-size 1 asset")[0]["id"],
        1
    );
    assert_eq!(machine.data("jobs"), json!([]));
}

#[test]
fn numbers_keep_their_digits_and_keys_their_order() {
    let machine = answering(
        "{ \"z\": 9007199254740993, \"a\": 1.10,\n \"m\": 123456789012345678901234567890, \"t\": \"\\u5f20\" }",
    );
    let record = r#"{"z":9007199254740993,"a":1.10,"m":123456789012345678901234567890,"t":"张"}"#;
    for shell in [&machine, &machine.without_daemon()] {
        assert!(
            shell
                .run("items get 1")
                .text()
                .ends_with(&format!("\"data\":{record}}}\n"))
        );
    }
    assert_eq!(machine.run("items get 1 --jq .data").text().trim(), record);
    assert_eq!(
        machine
            .run("items get 1 --jsonl --fields t,a --ascii")
            .text(),
        "{\"t\":\"\\u5f20\",\"a\":1.10}\n"
    );
}

#[test]
fn every_form_prints_the_rows() {
    let machine = answering(r#"[{"id":7,"name":"=1+1","user":{"name":"张三"},"n":-2}]"#);
    for (form, printed) in [
        ("id-only", "7\n"),
        (
            "jsonl --fields id,user.name",
            "{\"id\":7,\"user\":{\"name\":\"张三\"}}\n",
        ),
        ("csv", "id,name,user.name,n\n7,'=1+1,张三,-2\n"),
        ("toon --fields id,n", "[1]{id,n}:\n  7,-2\n"),
    ] {
        assert_eq!(
            machine.run(&format!("items --output {form}")).text(),
            printed
        );
    }
    assert!(
        machine.run("items --fields nope").envelope()["meta"]["notice"]
            .as_str()
            .unwrap()
            .contains("id, name, user, n")
    );
}

#[test]
fn a_file_is_replaced_only_when_confirmed() {
    let (machine, server) = shop(|seen| page_of(seen, 3));
    machine.write("rows.csv", "mine");
    machine.run("items --out rows.csv").error(10, "file_exists");
    assert_eq!(
        shop(|seen| page_of(seen, 3))
            .0
            .run("items --out a.xls")
            .error(2, "invalid_value")["suggestion"],
        "yuan items --out a.xlsx"
    );
    machine
        .run("items --out nowhere/rows.csv")
        .error(2, "invalid_file");
    assert_eq!(
        (machine.read("rows.csv").as_str(), server.seen().len()),
        ("mine", 0)
    );
    assert_eq!(machine.data("items --out rows.csv --yes")["rows"], 3);
    assert_eq!(machine.read("rows.csv"), "\u{FEFF}id\r\n1\r\n2\r\n3\r\n");
}

#[test]
fn unsafe_characters_are_refused_going_in_and_removed_coming_out() {
    let (machine, server) =
        shop(|_| Reply::ok(json!({"name": "a\u{202E}b\u{1B}[31m", "team": "👩\u{200D}💻"})));
    let reply = machine.run("items get 1").envelope();
    assert_eq!(
        (&reply["data"], &reply["meta"]["sanitized"]),
        (&json!({"name": "ab", "team": "👩\u{200D}💻"}), &json!(2))
    );
    assert_eq!(
        machine
            .run("items get 1 --jq '.data.name + \"\\u001b\"'")
            .text(),
        "ab\n"
    );
    machine.data("items get 1 --out exact.json");
    assert!(machine.read("exact.json").contains('\u{202E}'));

    let error = machine
        .run("items create --name a\u{200B}b --yes")
        .error(2, "unsafe_character");
    assert_eq!(
        (&error["field"], &error["code_point"]),
        (&json!("name"), &json!("U+200B"))
    );
    machine.data("items create --name a\u{200B}b --strip-unsafe --yes");
    assert_eq!(server.seen().last().unwrap().json(), json!({"name": "ab"}));
}

#[test]
fn reads_are_retried_and_bounded() {
    let (machine, server) = shop(|seen| match (seen.path(), seen.number) {
        ("/items/slow", _) => Reply::Raw(Box::new(|stream| {
            drop(std::io::Read::read(stream, &mut [0]))
        })),
        (_, 0) => Reply::cut(),
        (_, 1) => Reply::json(429, json!({})).header("retry-after", 1),
        _ => Reply::ok(json!({"id": 1})),
    });
    let ran = machine
        .with("YUAN_TOKEN", "never-shown")
        .run("items get 1 --debug --quiet");
    assert_eq!(
        (&ran.envelope()["data"]["id"], server.seen().len()),
        (&json!(1), 3)
    );
    assert!(
        ran.notes()
            .iter()
            .any(|note| note["headers"]["authorization"] == "***")
            && !ran.stderr.contains("never-shown")
    );
    assert_eq!(
        machine
            .run("items get slow --timeout 0.3")
            .error(6, "timeout")["retryable"],
        true
    );
}

#[test]
fn a_long_error_is_shortened() {
    let (machine, _) = shop(|_| {
        Reply::json(
            422,
            json!({"errors": (0..3000).map(|n| json!({"field": n, "message": "太长".repeat(40)})).collect::<Vec<_>>()}),
        )
    });
    assert_eq!(
        machine.run("items get 1 --ascii").error(1, "refused")["shortened"],
        true
    );
    machine
        .run(&format!("items create --name {}", "x".repeat(20_000)))
        .error(10, "confirmation_required");
}

#[test]
fn slow_work_reports_its_progress() {
    let (machine, _) = shop(|seen| {
        std::thread::sleep(std::time::Duration::from_millis(
            if seen.count("page") == Some(2) {
                3500
            } else {
                0
            },
        ));
        page_of(seen, 4)
    });
    let note = &machine.run("items --page-all --page-size 2").notes()[0];
    assert_eq!(
        (&note["level"], &note["done"], &note["total"]),
        (&json!("progress"), &json!(2), &json!(4))
    );
}

#[test]
fn machine_fields_do_not_change_with_the_language() {
    let machine = Machine::new();
    let [mut en, mut zh] = [("LANG", "C"), ("LANG", "zh_CN.UTF-8")].map(|(name, value)| {
        machine
            .with(name, value)
            .run("demo asets")
            .error(2, "unknown_command")
    });
    for field in ["message", "hint"] {
        assert!(
            en[field].take().as_str().unwrap().is_ascii()
                && !zh[field].take().as_str().unwrap().is_ascii()
        );
    }
    assert_eq!(en, zh);
    machine.data("config set language zh");
    assert_eq!(machine.data("config get language")["source"], "config");
    assert_eq!(
        machine.with("YUAN_LANG", "en").data("config get language")["source"],
        "YUAN_LANG"
    );
}

/// The command, from a shell that first ran `setup`.
fn run_after(machine: &Machine, setup: &str, line: &str) -> Ran {
    let (yuan, mut shell) = (machine.command(line), machine.program("sh"));
    shell.args(["-c", &format!("{setup} && exec \"$0\" \"$@\"")]);
    shell.arg(yuan.get_program()).args(yuan.get_args());
    shell.output().unwrap().into()
}

#[test]
#[cfg(target_os = "linux")]
fn under_a_limit_on_memory_a_filter_runs_or_names_the_limit() {
    let machine = Machine::new().without_daemon();
    let limited = |filter: &str| {
        let line = format!("version --timeout 300 --jq '{filter}'");
        run_after(&machine, "ulimit -v 262144", &line)
    };
    assert_eq!(limited("[range(5)] | add").text(), "10\n");
    let long = format!("{} 1", "0 + ".repeat(200));
    assert_eq!(limited(&long).text(), "1\n");
    let error = limited(r#""x" * 400000000 | length"#).error(2, "jq_limit");
    assert!(
        error["message"].as_str().unwrap().contains("256 MiB"),
        "{error}"
    );
}

#[test]
fn the_file_of_failed_rows_is_private() {
    use std::os::unix::fs::PermissionsExt;
    let (machine, _server) = shop(|_| Reply::json(422, json!({"message": "too weak"})));
    machine.write("rows.csv", "name,password\nann,hunter2\n");
    let ran = run_after(&machine, "umask 022", "items create --batch rows.csv --yes");
    let error = ran.error(1, "rows_failed");
    let file = std::fs::metadata(error["failed_file"].as_str().unwrap()).unwrap();
    assert_eq!(file.permissions().mode() & 0o777, 0o600);
}

#[test]
fn every_row_of_unknown_fate_is_listed_under_its_message() {
    let (machine, _server) = shop(|seen| match seen.json()["size"].as_u64().unwrap() {
        // The refusals fill the list of reasons first, and the other rows keep any run of unknown ones short.
        size @ ..14 => Reply::json(422, json!({"message": format!("no size {size}")})),
        size if size % 8 == 0 => Reply::json(500, json!({"message": "the disk broke"})),
        _ => Reply::ok(json!({"id": 1})),
    });
    let sizes: String = (2..=200).map(|size| format!("{size}\n")).collect();
    machine.write("rows.csv", format!("size\n{sizes}"));
    let error = machine
        .run("items create --batch rows.csv --yes")
        .error(1, "rows_failed");
    let reasons = error["bad_rows"].as_array().unwrap();
    let unknown: Vec<_> = reasons
        .iter()
        .filter(|it| it["delivery"] == "unknown")
        .collect();
    assert_eq!(unknown.len(), 1, "{error}");
    assert_eq!(unknown[0]["subtype"], "server_error");
    assert!(
        unknown[0]["message"]
            .as_str()
            .unwrap()
            .contains("the disk broke")
    );
    let mut rows: Vec<u64> = serde_json::from_value(unknown[0]["rows"].clone()).unwrap();
    rows.sort();
    assert_eq!(rows, (16..=200).step_by(8).collect::<Vec<_>>());
}
