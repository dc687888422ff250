//! The read-only version by which an old export is known.

use serde_json::json;

use crate::fixture::*;

const REPORTED: [&str; 2] = ["reported", "version"];

fn versions(file: &Read) -> Vec<Option<&str>> {
    file.rows.iter().map(|row| row.version.as_deref()).collect()
}

#[test]
fn it_is_read_from_every_form_and_stays_with_a_failed_row() {
    let rows = json!([{"name": "a", "version": 3}, {"name": "b", "version": null}, {"name": "c", "version": "007"}]);
    let lines: String = rows
        .as_array()
        .unwrap()
        .iter()
        .map(|row| format!("{row}\n"))
        .collect();
    let text = to_csv(&rows, true);
    for (name, content) in [
        ("a.csv", text.clone().into()),
        ("translated.csv", text.replace("version", "版本").into()),
        ("capital.csv", text.replace("version", "Version").into()),
        ("a.xlsx", to_xlsx(&rows).unwrap()),
        ("a.jsonl", lines.into()),
    ] {
        let file = read(name, content, &REPORTED).unwrap();
        let again = read(name, fail_all(&file), &REPORTED).unwrap();
        for file in [file, again] {
            assert_eq!(versions(&file), [Some("3"), None, Some("007")], "{name}");
            assert_eq!(
                file.values(),
                json!([{"name": "a"}, {"name": "b"}, {"name": "c"}])
            );
        }
    }
}

#[test]
fn a_column_that_is_ignored_sent_or_not_reported_is_no_version() {
    let content = "name,version\na,3\n";
    for words in [
        ["--batch-ignore", "version"],
        ["--batch-map", "version=notes"],
    ] {
        let file = read("a.csv", content, &[REPORTED, words].concat()).unwrap();
        assert_eq!(versions(&file), [None], "{words:?}");
    }
    let mut operation = operation();
    operation.inputs[0].name = "version".into();
    let file = read_for(&operation, "a.csv", content, &REPORTED).unwrap();
    assert_eq!(
        (versions(&file), &file.values()[0]["asset-tag"]),
        (vec![None], &json!("3"))
    );

    assert_eq!(refusal("a.csv", content), "unmatched version");
    let twice = read("a.csv", "name,版本,version\na,Pro,3\n", &REPORTED).unwrap_err();
    assert_eq!(brief(&twice.message), "unmatched 版本");
}

#[test]
fn a_damaged_version_fails_its_row() {
    let file = read("a.csv", "name,version\na,#REF!\nb,1.7E+17\n,4\n", &REPORTED).unwrap();
    let fields: Vec<_> = file
        .rows
        .iter()
        .map(|row| row.error.as_ref()?.field.as_deref())
        .collect();
    assert_eq!(fields, [Some("version"); 2]);
}
