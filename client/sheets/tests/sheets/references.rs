//! Digits in the cells of an input that has a look-up.

use rust_xlsxwriter::Workbook;
use serde_json::{Value, json};
use yuan_shared::operation::Operation;
use yuan_sheets::Reading;

use crate::fixture::*;

fn operation(method: &str) -> Operation {
    let keys = json!([
        {"prefix": "no", "field": "employee_no", "filter": "number"},
        {"prefix": "name", "field": "name", "filter": "search"},
        {"prefix": "email", "field": "email", "filter": "search"},
    ]);
    let filters = json!([
        {"name": "number", "flag": "number", "titles": ["工号"]},
        {"name": "search", "flag": "search", "titles": ["关键词"]},
    ]);
    serde_json::from_value(json!({
        "method": method,
        "inputs": [
            {"name": "holder", "flag": "holder", "kind": "integer", "lookup": "users", "titles": ["使用人"]},
            {"name": "watcher_ids", "flag": "watchers", "kind": "integer", "lookup": "users", "list": true},
            {"name": "account", "flag": "account", "kind": "string", "lookup": "users"},
            {"name": "note", "flag": "note", "kind": "string", "titles": ["备注"]},
        ],
        "lookups": [{"name": "users", "list": {"inputs": filters}, "id": "pk", "show": [], "keys": keys}],
    }))
    .unwrap()
}

/// What `flag` gets from a file whose one column is mapped to it.
fn sent(name: &str, content: impl AsRef<[u8]>, heading: &str, flag: &str) -> Value {
    let words = ["--batch-map", &format!("{heading}={flag}")];
    let file = read_for(&operation("POST"), name, content, &words).unwrap();
    file.values()[0][flag].take()
}

#[test]
fn the_heading_says_what_digits_are_in_every_form_of_file() {
    for (headings, expected) in [
        (
            &[
                "id",
                "ID*",
                "holder_id",
                "Holder ID",
                "holder.id",
                "使用人ID",
                "user_id",
                "pk",
            ][..],
            json!(1500),
        ),
        (
            &[
                "no",
                "employee_no",
                "工号",
                "工号（必填）",
                "使用人工号",
                "holder_no",
            ],
            json!("no:1500"),
        ),
        (&["holder_name", "holder.name"], json!("name:1500")),
        (
            &["holder", "使用人", "Employee ID", "paid", "关键词"],
            json!("1500"),
        ),
    ] {
        for heading in headings {
            let mut book = Workbook::new();
            book.add_worksheet()
                .write(0, 0, *heading)
                .unwrap()
                .write(1, 0, 1500)
                .unwrap();
            for (name, content) in [
                ("a.csv", format!("{heading}\n1500\n").into_bytes()),
                ("a.xlsx", book.save_to_buffer().unwrap()),
                (
                    "a.jsonl",
                    json!({*heading: "1500"}).to_string().into_bytes(),
                ),
            ] {
                assert_eq!(
                    sent(name, content, heading, "holder"),
                    expected,
                    "{heading} in {name}"
                );
            }
        }
    }
}

#[test]
fn a_json_number_is_an_id_unless_its_key_names_something_else() {
    for (key, expected) in [("使用人", json!(1500)), ("工号", json!("no:1500"))] {
        let line = json!({key: 1500}).to_string();
        assert_eq!(sent("a.jsonl", line, key, "holder"), expected, "{key}");
    }
}

#[test]
fn only_what_could_pass_for_an_id_is_respelled() {
    for (heading, flag, cell, expected) in [
        ("id", "holder", "1500.0", json!(1500)),
        ("id", "holder", "no:1500", json!("no:1500")),
        ("id", "holder", "007", json!("007")),
        ("id", "account", "007", json!("id:007")),
        ("工号", "holder", "007", json!("no:007")),
        ("工号", "holder", "id:7", json!("id:7")),
        ("工号", "holder", "张三", json!("张三")),
        ("工号", "account", "E-7", json!("no:E-7")),
        (
            "watcher_ids",
            "watchers",
            "1, 2,张三",
            json!([1, 2, "张三"]),
        ),
        ("工号", "watchers", "[1, 2]", json!(["no:1", "no:2"])),
        ("watchers", "watchers", "1,2", json!("1,2")),
        ("id", "note", "1500", json!("1500")),
    ] {
        let content = format!("{heading}\n\"{cell}\"\n");
        assert_eq!(
            sent("a.csv", content, heading, flag),
            expected,
            "{cell} under {heading}"
        );
    }
}

#[test]
fn an_exported_column_holds_ids() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("a.csv");
    for (method, headings, expected) in [
        ("POST", "holder,holder_name", json!(1500)),
        ("PATCH", "holder,note", json!(1500)),
        ("POST", "holder,note", json!("1500")),
        ("PATCH", "holder,备注", json!("1500")),
        ("PATCH", "使用人,holder_name", json!("1500")),
    ] {
        std::fs::write(&path, format!("{headings}\n1500,x\n")).unwrap();
        let how = Reading {
            operation: &operation(method),
            sheet: None,
            encoding: None,
            map: &[],
            ignore: &[],
            given: &[],
            reported: &["holder", "holder_name", "note"].map(String::from),
        };
        let mut holders = Vec::new();
        yuan_sheets::read(&path, &how, &mut |row| {
            holders.push(row.values["holder"].clone());
            Ok(())
        })
        .unwrap();
        assert_eq!(holders, [expected], "{method} {headings}");
    }
}
