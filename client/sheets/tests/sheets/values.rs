//! Numbers and dates as people write them.

use jiff::tz::TimeZone;
use serde_json::json;
use yuan_shared::field_path::plain_text;

use crate::fixture::*;

/// What each cell of a column becomes: its value, or its fault.
fn column(delimiter: char, flag: &str, cells: &[&str]) -> Vec<String> {
    let rows: String = cells
        .iter()
        .map(|cell| format!("a{delimiter}\"{cell}\"\n"))
        .collect();
    let outcomes = csv(&format!("name{delimiter}{flag}\n{rows}"))
        .rows
        .into_iter()
        .map(|row| match row.error {
            Some(error) => {
                assert_eq!(error.field.as_deref(), Some(flag));
                error.message.key.replace("sheet.", "")
            }
            None => plain_text(&row.values[flag]),
        });
    outcomes.collect()
}

fn check(flag: &str, cases: &[(&str, &str)]) {
    for (cell, expected) in cases {
        assert_eq!(column(',', flag, &[cell]), [*expected], "{cell}");
    }
}

#[test]
fn numbers_lose_their_decoration_and_no_digit() {
    #[rustfmt::skip]
    check("price", &[
        ("¥1,234.50", "1234.50"), ("1,234元", "1234"), ("(45.25)", "-45.25"), ("-$5", "-5"), ("$-5", "-5"), ("−5", "-5"),
        ("１２．５", "12.5"), ("1 234,5 €", "1234.5"), ("1.234.567,89", "1234567.89"), ("1'234.5", "1234.5"), (".5", "0.5"),
        ("1.234", "1.234"), ("12,34,567", "1234567"), ("1,2,3", "not_number"), ("15%", "not_number"), ("1.2万", "not_number"),
        ("-", "not_number"), ("#DIV/0!", "formula_failed"), ("12345678901234567890.12", "12345678901234567890.12"),
    ]);
    check(
        "quantity",
        &[
            ("1,000", "1000"),
            ("3.00", "3"),
            ("1.000", "ambiguous_number"),
            ("1.1E+17", "lost_digits"),
        ],
    );
    check(
        "asset-tag",
        &[
            ("1,000", "1,000"),
            ("1.10101E+17", "lost_digits"),
            ("12E45", "12E45"),
            ("'Tis", "'Tis"),
        ],
    );
    check("owner-id", &[("张三", "张三")]);
    check("active", &[("√", "true"), ("否", "否")]);
}

#[test]
fn the_file_settles_what_a_comma_means() {
    assert_eq!(
        column(';', "price", &["1,234", "1.234", "0,5"]),
        ["1.234", "1234", "0.5"]
    );
    assert_eq!(column(';', "price", &["1,234", "0.5"]), ["1234", "0.5"]);
    assert_eq!(column(';', "price", &["1,234"]), ["ambiguous_number"]);
    assert_eq!(
        column(',', "price", &["1,234", "0,5"]),
        ["ambiguous_number", "0.5"]
    );
}

#[test]
fn dates_become_iso() {
    #[rustfmt::skip]
    let spellings = [
        "2026-01-05", "2026/1/5", "2026年1月5日", "2026.01.05", "20260105", "5 Jan 2026", "Monday, January 5th, 2026",
        "2026/1/5 0:00", "2026年1月5日 星期一", "2026-01-05T00:00:00Z", "２０２６／１／５",
    ];
    check(
        "purchased-on",
        &spellings.map(|spelling| (spelling, "2026-01-05")),
    );
    #[rustfmt::skip]
    check("purchased-on", &[
        ("2026-02-30", "not_date"), ("1/5/26", "short_year"), ("46027", "day_count"), ("5/5/2026", "2026-05-05"),
        ("2026-01-04T16:00:00Z", "not_date"), ("2026年1月", "not_date"),
    ]);
}

#[test]
fn the_file_settles_whether_the_day_comes_first() {
    assert_eq!(
        column(',', "purchased-on", &["01/02/2026", "25/12/2025"]),
        ["2026-02-01", "2025-12-25"]
    );
    assert_eq!(
        column(',', "purchased-on", &["01/02/2026", "12/25/2025"]),
        ["2026-01-02", "2025-12-25"]
    );
    assert_eq!(
        column(
            ',',
            "purchased-on",
            &["01/02/2026", "12/25/2025", "25/12/2025"]
        )[0],
        "ambiguous_date"
    );
    let error = csv("购入日期\n01/02/2026").rows[0].error.clone().unwrap();
    assert_eq!(
        brief(&error.message),
        "ambiguous_date 购入日期 01/02/2026 2026-02-01 2026-01-02"
    );
}

#[test]
fn a_time_without_an_offset_is_local() {
    let local = jiff::civil::date(2026, 1, 5)
        .at(15, 4, 0, 0)
        .to_zoned_datetime(TimeZone::system())
        .unwrap();
    for cell in [
        "2026/1/5 15:04",
        "2026/1/5 3:04 PM",
        "2026年1月5日 下午3:04:00",
        "2026年1月5日15时4分",
    ] {
        assert_eq!(
            column(',', "seen-at", &[cell])[0]
                .parse::<jiff::Timestamp>()
                .unwrap(),
            local.timestamp()
        );
    }
    #[rustfmt::skip]
    check("seen-at", &[
        ("2026-01-05T10:30:00.120+08:00", "2026-01-05T10:30:00.120+08:00"), ("2026-01-05T10:30:00", "2026-01-05T10:30:00"),
        ("2026-01-05 10:30:00 +0800", "2026-01-05T10:30:00+08:00"), ("2026-01-05 12:30 am UTC", "2026-01-05T00:30:00Z"),
        ("2026-01-05 25:00", "not_date"), ("2026-01-05 10:30 CST", "not_date"),
    ]);
}

#[test]
fn a_blank_sets_nothing_and_a_secret_is_not_shown() {
    assert_eq!(
        csv("name,notes,price\na, ,\n").values(),
        json!([{"name": "a"}])
    );
    assert_eq!(
        brief(&csv("pin\nhunter2").rows[0].error.as_ref().unwrap().message),
        "bad_secret pin"
    );
}
