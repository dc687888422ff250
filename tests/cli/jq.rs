//! `--jq` from the command line. The language has its own tests, in `client/jq`.

use serde_json::json;

use crate::output::answering;
use crate::support::{Ran, Reply, shop};

#[test]
fn jq_has_the_filters_that_people_bring() {
    let machine = answering(
        r#"[{"id":1,"k":"a","n":"x,\"y\""},{"id":2,"k":"b","n":null},{"id":3,"k":"a","n":"t\tu"}]"#,
    );
    for (filter, printed) in [
        (".data[].id", "1\n2\n3"),
        (
            ".data[] | [.id, .n] | @csv",
            "1,\"x,\"\"y\"\"\"\n2,\n3,\"t\tu\"",
        ),
        (".data[2] | [.id, .n, true] | @tsv", "3\tt\\tu\ttrue"),
        (
            ".data | group_by(.k) | map({k: .[0].k, n: length})",
            r#"[{"k":"a","n":2},{"k":"b","n":1}]"#,
        ),
        ("[.data[] | select(.id | IN(1, 3)) | .id]", "[1,3]"),
        (".data | INDEX(.id) | keys", r#"["1","2","3"]"#),
        (r#".data | map(.n) | .[1:] | join("-")"#, "-t\tu"),
        (".data[] | select(.k == $k) | .id", "2"),
        (
            r#""\(.data | length) rows, \(.data[0].k | ascii_upcase)""#,
            "3 rows, A",
        ),
        ("reduce .data[] as $row (0; . + $row.id * 2)", "12"),
        (
            "{half: (.data[1].id / 2), odd: [1 / 2, nan, -infinite]}",
            r#"{"half":1,"odd":[0.5,null,-1.7976931348623157e+308]}"#,
        ),
        ("[.. | numbers] | length > 3", "true"),
        (
            ".data[0] | with_entries(select(.key == \"id\"))",
            r#"{"id":1}"#,
        ),
    ] {
        machine.write("filter.jq", format!("\u{FEFF}{filter}"));
        assert_eq!(
            machine.run("items --jq-file filter.jq --arg k=b").text(),
            format!("{printed}\n"),
            "{filter}"
        );
    }
    assert_eq!(
        machine
            .run_with_input("items --jq-file -", ".data[0].k")
            .text(),
        "a\n"
    );
    for filter in ["env", "$ENV", "input", "halt", "import \"x\" as x; ."] {
        machine
            .run(&format!("items --jq '{filter}'"))
            .error(2, "jq_syntax");
    }
    machine
        .run("items --jq '.data[] | .id + .k'")
        .error(2, "jq_failed");
}

#[test]
fn a_filter_that_runs_away_ends_in_an_error() {
    let machine = answering("[]");
    for filter in [
        "def f: 1 + f; f",
        "def f: f; f",
        "\"x\" * 1000000 | repeat(.)",
    ] {
        machine
            .run(&format!("items --jq '{filter}'"))
            .error(2, "jq_limit");
    }
    // No word in it loops, yet each step has nine times as much.
    machine
        .run(&format!(
            "items --jq '{}.'",
            "[.,.,.,.,.,.,.,.,.]|".repeat(15)
        ))
        .error(2, "jq_limit");
    machine
        .run(&format!(
            "items --jq '{}1{}'",
            "[".repeat(5000),
            "]".repeat(5000)
        ))
        .error(2, "jq_limit");
}

#[test]
fn what_only_jq_has_is_named_and_nothing_is_printed() {
    let machine = answering("[1]");
    for (filter, subtype, named) in [
        ("1, tgamma", "jq_syntax", "tgamma"),
        (r#"1, (0 | strftime("%Ey"))?"#, "jq_failed", "%E"),
        (r#"1, error({code: 7})"#, "jq_failed", r#"{"code":7}"#),
    ] {
        let ran = machine.run(&format!("items --jq '{filter}'"));
        assert_eq!(ran.stdout, "");
        let error = ran.error(2, subtype);
        assert!(
            error["message"].as_str().unwrap().contains(named),
            "{error}"
        );
    }
}

#[test]
fn integers_stay_exact_and_other_numbers_print_as_in_jq() {
    let machine = answering(r#"{"id":9007199254740993,"price":1.10}"#);
    let ran = machine.run("items get 1 --jq '.data | [.id, .id + 2, .price, .price * 10]'");
    assert_eq!(ran.text(), "[9007199254740993,9007199254740995,1.10,11]\n");
}

#[test]
fn hidden_characters_that_a_filter_makes_are_removed_at_any_depth() {
    let machine = answering("[]");
    let ran = machine.run(r#"items --jq '"a\u202eb" | ., {(.): [.]}'"#);
    assert_eq!(ran.text(), "ab\n{\"ab\":[\"ab\"]}\n");
    machine
        .run(r#"items --jq 'reduce range(500) as $_ ("\u202e"; [.])'"#)
        .error(2, "jq_limit");
}

/// A filter that starts with `.data[]` is given a few rows at a time, and only the field that it reads.
#[test]
fn reading_less_of_a_list_changes_no_result() {
    let rows: Vec<_> = (0..150)
        .map(|id| match id % 3 {
            0 => json!({"id": id, "owner": {"name": "张三"}}),
            1 => json!({"id": id}),
            _ => json!(null),
        })
        .collect();
    let (machine, _server) = shop(move |_| Reply::ok(json!(rows)));
    for filter in [
        ".data[].owner.name",
        ".data | .[] | .id | values",
        ".data[] | [.id, .owner]",
        "[.data[].id] | add, length",
        ".data | [.[].owner] | unique",
    ] {
        let printed = |filter: &str| {
            machine
                .run(&format!("items --jq '{filter}'"))
                .text()
                .to_owned()
        };
        assert_eq!(
            printed(filter),
            printed(&format!(". as $whole | {filter}")),
            "{filter}"
        );
    }
}

#[test]
fn local_time_follows_the_zone() {
    let machine = answering("[]");
    let mut command = machine
        .command(r#"items --jq '1700000000 | strflocaltime("%F %R %z"), localtime[3], todate'"#);
    let printed = command.env("TZ", "CST-8").output().unwrap().stdout;
    assert_eq!(
        str::from_utf8(&printed).unwrap(),
        "2023-11-15 06:13 +0800\n6\n2023-11-14T22:13:20Z\n"
    );
    let mut command = machine.command(r#"items --jq '1720000000 | strftime("%s")'"#);
    let in_summer = command
        .env("TZ", "EST5EDT,M3.2.0,M11.1.0")
        .output()
        .unwrap();
    Ran::from(in_summer).error(2, "jq_failed");
}
