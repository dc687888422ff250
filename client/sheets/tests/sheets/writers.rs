//! CSV, XLSX, tables and TOON.

use std::io::Cursor;

use calamine::{Data, Reader, Xlsx};
use serde_json::{Value, json};
use unicode_width::UnicodeWidthStr;
use yuan_shared::Subtype;

use crate::fixture::*;

fn parsed(json: &str) -> Value {
    serde_json::from_str(json).unwrap()
}

fn table(rows: &Value, columns: &[&str], width: Option<u16>) -> String {
    let (columns, mut out): (Vec<_>, _) = (
        columns.iter().map(|it| it.to_string()).collect(),
        Vec::new(),
    );
    with_lines(rows, |lines| {
        yuan_sheets::write_table(lines, &columns, width, &mut out)
    })
    .unwrap();
    String::from_utf8(out).unwrap()
}

#[test]
fn columns_come_from_all_rows_with_an_objects_fields_together() {
    let rows = json!([{"id": 1, "owner": null, "tags": ["a"]}, {"owner": {"name": "张三"}, "a.b": true}, {"owner": {"id": 7}}]);
    let expected = "id,owner.name,owner.id,tags,a\\.b\n1,,,\"[\"\"a\"\"]\",\n,张三,,,true\n,,7,,\n";
    assert_eq!(to_csv(&rows, false), expected);
    assert_eq!(
        to_csv(&json!(["a", null, 2]), true),
        "\u{FEFF}value\r\na\r\n\"\"\r\n2\r\n"
    );
    assert_eq!(to_csv(&json!([[1, 2], [3]]), false), "0,1\n1,2\n3,\n");
    assert_eq!(to_csv(&json!([]), true), "");
}

#[test]
fn no_cell_of_a_csv_can_run() {
    let rows = json!([{"=h": "=1+1", "b": "+86", "c": "-x", "d": "@a", "e": "\t=1", "f": -5, "g": "-12.50", "h": "007"}]);
    assert_eq!(
        to_csv(&rows, false),
        "'=h,b,c,d,e,f,g,h\n'=1+1,'+86,'-x,'@a,'\t=1,-5,-12.50,007\n"
    );
}

#[test]
fn xlsx_cells_have_the_type_that_keeps_their_value() {
    let rows = parsed(
        r#"[{"a":"=1+1","b":9007199254740993,"c":"007","d":-5,"e":"12.50","f":true,"g":"2026-01-05"}]"#,
    );
    let sheet = Xlsx::new(Cursor::new(to_xlsx(&rows).unwrap()))
        .unwrap()
        .worksheet_range("Sheet1")
        .unwrap();
    let text = |text: &str| Data::String(text.into());
    let expected = [
        text("=1+1"),
        text("9007199254740993"),
        text("007"),
        Data::Float(-5.0),
        Data::Float(12.5),
        Data::Bool(true),
    ];
    assert_eq!(sheet[1][..6], expected);
    assert!(matches!(&sheet[1][6], Data::DateTime(date) if date.as_f64() == 46027.0));
    let error = to_xlsx(&json!([{"body": "x".repeat(40_000)}])).unwrap_err();
    assert_eq!(brief(&error.message), "xlsx_cell 2 body 32767");
    assert!(to_xlsx(&json!([])).is_ok());
}

#[test]
fn a_failed_write_is_reported() {
    let error = with_lines(&json!([{"a": "long"}]), |lines| {
        yuan_sheets::write_csv(lines, false, &mut &mut [0; 3][..])
    });
    assert_eq!(error.unwrap_err().subtype, Subtype::StateUnavailable);
}

#[test]
fn a_table_aligns_chinese_and_fits_the_width() {
    let rows = json!([
        {"id": 7, "name": "联想笔记本电脑，十四英寸，银色", "owner": {"id": 1, "name": "张三"}, "price": "12999.50"},
        {"id": 12, "name": "a\n\u{1B}[31mb", "owner": null, "price": "5.00"},
    ]);
    let columns = ["id", "name", "owner", "price", "absent"];
    let expected = "\
id  name                owner.name     price
--  ------------------  ----------  --------
 7  联想笔记本电脑，…   张三        12999.50
12  a b                                 5.00
";
    assert_eq!(table(&rows, &columns, Some(44)), expected);
    assert!(table(&rows, &columns, Some(30)).starts_with("id  name                    +2\n"));
    assert!(table(&rows, &columns, None).contains("十四英寸，银色  张三"));
    for width in 8..60 {
        assert!(
            table(&rows, &columns, Some(width))
                .lines()
                .all(|line| line.width() <= width.into()),
            "{width}"
        );
    }
}

#[test]
fn default_columns_are_those_that_tell_most() {
    let rows = json!([{
        "url": "u", "node_id": "n", "title": "t", "id": 1, "user": {"id": 2, "login": "l", "full_name": "f"}, "body": "b",
        "labels": [{"name": "bug"}, {"name": "ui"}], "milestone": null, "state": "open", "updated_at": "2026-01-05T10:30:00Z",
    }]);
    let text = table(&rows, &[], None);
    let headings: Vec<_> = text.lines().next().unwrap().split_whitespace().collect();
    assert_eq!(
        headings,
        ["id", "title", "state", "user.login", "updated_at", "labels"]
    );
    let local = jiff::tz::TimeZone::system().to_datetime("2026-01-05T10:30:00Z".parse().unwrap());
    assert!(
        text.ends_with(&format!("{}  bug, ui\n", local.strftime("%Y-%m-%d %H:%M"))),
        "{text}"
    );
}

#[test]
fn a_record_wraps_and_loses_nothing() {
    let (record, mut out) = (
        json!({"id": 7, "名称": "联想笔记本电脑银色", "a": {"b": "x\ny"}, "c": null}),
        Vec::new(),
    );
    yuan_sheets::write_record(&record, Some(18), &mut out).unwrap();
    assert_eq!(
        String::from_utf8(out).unwrap(),
        "id    7\n名称  联想笔记本电\n      脑银色\na.b   x\n      y\nc\n"
    );
}

#[test]
fn toon_keeps_every_digit() {
    let value = parsed(
        r#"{"data":[{"id":9007199254740993,"n":1.5},{"id":123456789012345678901234567890,"n":1.10}]}"#,
    );
    let expected =
        "data[2]{id,n}:\n  9007199254740993,1.5\n  \"123456789012345678901234567890\",\"1.10\"";
    assert_eq!(yuan_sheets::toon(value).unwrap(), expected);
}
