//! What is written reads back the same, and nothing that is read causes a panic.

use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::{Config, RngSeed};
use serde_json::{Value, json};
use yuan_shared::field_path::plain_text;

use crate::fixture::*;

#[test]
fn failed_rows_can_be_fed_back_to_the_same_command() {
    let (content, ..) = encoding_rs::GB18030.encode("清单\n名称;备注;价格\n=电脑;x;#N/A\n");
    let words = ["--batch-encoding", "gb18030", "--batch-ignore", "备注"];
    let file = read("资产.csv", content, &words).unwrap();
    assert_eq!(
        file.source.failed_name(),
        file.source.path.with_file_name("资产.failed.csv")
    );
    let headings = "\u{FEFF}名称;备注;价格;yuan_row;yuan_error;yuan_occurrence\r\n";
    let failed = String::from_utf8(fail_all(&file)).unwrap();
    assert_eq!(failed, format!("{headings}'=电脑;x;#N/A;3;'=no;2\r\n"));

    let again = read("资产.failed.csv", failed.replace("#N/A", "5"), &words).unwrap();
    assert_eq!(
        (again.values(), again.rows[0].occurrence),
        (json!([{"name": "=电脑", "price": "5"}]), Some(2))
    );
    assert_eq!(again.source.failed_name(), again.source.path);
    assert!(fail_all(&again).starts_with(headings.as_bytes()));
}

#[test]
fn only_the_rows_of_a_file_of_failed_rows_have_an_occurrence() {
    for (content, expected) in [
        (
            "name,yuan_error,yuan_occurrence\na,no,3\nadded,,\n",
            [Some(3), Some(1)],
        ),
        ("name,yuan_error\na,no\nb,\n", [Some(1), Some(1)]),
        ("name,yuan_row\na,2\na,3\n", [None, None]),
        ("name\na\na\n", [None, None]),
    ] {
        let rows = read("a.failed.csv", content, &[]).unwrap().rows;
        let found: Vec<_> = rows.iter().map(|row| row.occurrence).collect();
        assert_eq!(found, expected, "{content}");
    }
}

fn text() -> impl Strategy<Value = String> {
    #[rustfmt::skip]
    let pieces = vec![
        "'", "=", "+", "-", "@", " ", "\t", "\n", "\r\n", "\"", ",", ";", "\\", ".", "0", "007", "16", "12.50", "true", "TRUE",
        "null", "110101199001011234", "1.1E+17", "#N/A", "[1]", "{}", "2026-01-05", "张三", "😀", "_x000D_", "<&>", "\u{A0}", "a",
    ];
    let joined = prop::collection::vec(select(pieces), 1..4).prop_map(|pieces| pieces.concat());
    joined.prop_filter("a blank sets nothing", |text| !text.trim().is_empty())
}

fn record() -> impl Strategy<Value = Value> {
    let number = |pattern| {
        prop::string::string_regex(pattern)
            .unwrap()
            .prop_map(|it| Value::Number(it.parse().unwrap()))
    };
    let fraction = || number("-?[1-9][0-9]{0,12}(\\.[0-9]{0,9}[1-9])?");
    let field = prop_oneof![4 => text().prop_map(Value::from), 1 => fraction(), 1 => any::<bool>().prop_map(Value::from)];
    let fields = prop::collection::btree_map(
        select(vec!["ram", "a.b", "c\\", "内存", "RAM"]),
        field,
        1..4,
    );
    let figures = (
        number("-?[1-9][0-9]{0,24}"),
        fraction(),
        "-?[1-9][0-9]{0,17}\\.[0-9]{2}",
    );
    let dates = (
        "(18|19|20)[0-9]{2}-0[1-9]-1[0-9]",
        "2026-01-05T10:30:00(\\.[0-9]{1,6})?(Z|\\+08:00|)",
    );
    (text(), prop::collection::vec(text(), 1..3), fields, figures, dates, any::<bool>()).prop_map(
        |(name, tags, fields, (quantity, weight, price), (day, moment), active)| {
            json!({
                "name": name, "tags": tags, "custom-fields": fields, "quantity": quantity, "weight": weight,
                "price": price, "purchased-on": day, "seen-at": moment, "active": active,
            })
        },
    )
}

/// The engine gives text its input's type, so only what is inside an object has to come back with its own.
fn untyped(rows: &Value) -> Value {
    let plain = |(key, value): (&String, &Value)| {
        (
            key.clone(),
            if value.is_object() {
                value.clone()
            } else {
                plain_text(value).into()
            },
        )
    };
    rows.as_array()
        .unwrap()
        .iter()
        .map(|row| Value::Object(row.as_object().unwrap().iter().map(plain).collect()))
        .collect()
}

/// A workbook with `noise` put into one of its parts, so that the damage gets past the checksums.
fn damaged_workbook(part: Index, at: Index, noise: &str, removed: usize) -> Vec<u8> {
    let whole = to_xlsx(
        &json!([{"name": "a", "price": "1.50", "purchased_on": "2026-01-05", "active": true}]),
    )
    .unwrap();
    let part = *part.get(&["sheet1.xml", "sheet1.xml", "styles.xml", "workbook.xml"]);
    edited(whole, part, |xml| {
        let starts: Vec<_> = xml
            .match_indices(['"', '>'])
            .map(|(start, _)| start + 1)
            .collect();
        let start = *at.get(&starts);
        xml.replace_range(start..(start + removed).min(xml.len()), noise);
    })
}

fn cases(cases: u32) -> Config {
    Config {
        cases,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..Config::default()
    }
}

proptest! {
    #![proptest_config(cases(40))]

    #[test]
    fn exported_and_failed_rows_read_back_unchanged(rows in prop::collection::vec(record(), 1..30).prop_map(Value::from)) {
        let json_lines: String = rows.as_array().unwrap().iter().map(|row| format!("{row}\n")).collect();
        for (name, content) in [("a.csv", to_csv(&rows, true).into()), ("a.xlsx", to_xlsx(&rows).unwrap()), ("a.jsonl", json_lines.into())] {
            let file = read(name, content, &[]).unwrap();
            prop_assert_eq!(untyped(&file.values()), untyped(&rows), "{}", name);
            let again = read(name, fail_all(&file), &[]).unwrap();
            prop_assert_eq!(untyped(&again.values()), untyped(&rows), "failed rows of {}", name);
            prop_assert!(again.rows.iter().all(|row| row.occurrence == Some(2)));
        }
    }
}

proptest! {
    #![proptest_config(cases(200))]

    #[test]
    fn any_bytes_are_read_or_refused(
        start in select(vec!["", "name,price\n", "{\"name\":", "PK\x03\x04"]),
        name in select(vec!["a.csv", "a.jsonl", "a"]),
        bytes in prop_oneof![any::<Vec<u8>>(), "[\",;\r\n\ta1张{}:]{0,40}".prop_map(String::into_bytes)],
    ) {
        let outcome = read(name, [start.as_bytes(), &bytes].concat(), &[]);
        prop_assert!(outcome.err().is_none_or(|error| error.subtype.error_type().exit_code() == 2));
    }

    #[test]
    fn any_cell_gives_a_value_or_a_fault(cells in prop::collection::vec("(2026|1|05|jan|[-/.,: ()+'eEtTz年月日时点¥]|下午|pm){1,12}", 8)) {
        let rows: String = cells.iter().map(|cell| format!("a{}\n", format!("\t{cell}").repeat(4))).collect();
        let file = read("a.tsv", format!("name\tprice\tquantity\tpurchased_on\tseen_at\n{rows}"), &[]).unwrap();
        prop_assert_eq!(file.rows.len(), cells.len());
    }

    #[test]
    fn a_damaged_workbook_is_read_or_refused(
        (part, at) in any::<(Index, Index)>(), noise in "[0-9]{0,12}|[A-Z]{1,8}|[<>\"/&:e-]{1,3}", removed in 0..4usize,
    ) {
        let outcome = read("a.xlsx", damaged_workbook(part, at, &noise, removed), &[]);
        prop_assert!(outcome.err().is_none_or(|error| error.subtype.error_type().exit_code() == 2));
    }
}
