//! CSV, TSV and JSON Lines as programs and people save them.

use serde_json::json;
use yuan_shared::{Subtype, limits};

use crate::fixture::*;

#[test]
fn every_dialect_gives_the_same_rows() {
    let plain = "资产编号,Name\n007,\"联想, 14\"\"\"\n";
    let utf16: Vec<u8> = format!("\u{FEFF}{plain}")
        .encode_utf16()
        .flat_map(u16::to_le_bytes)
        .collect();
    let texts = [
        plain,
        "\u{FEFF}资产编号,Name\r\n007,\"联想, 14\"\"\"\r\n",
        "资产编号;Name\r007;联想, 14\"",
        "sep=;\n资产编号;Name\n007;联想, 14\"\n",
        "*资产 编号\t NAME \t\n=\"007\"\t 联想, 14\"\u{A0}\t\n\t\t\n",
        "```csv\nAsset Tag,name\n'007,\"联想, 14\"\"\"\n```\n",
    ];
    for content in texts.iter().map(|text| text.as_bytes()).chain([&utf16[..]]) {
        assert_eq!(
            read("a.csv", content, &[]).unwrap().values(),
            json!([{"asset-tag": "007", "name": "联想, 14\""}])
        );
    }
}

#[test]
fn rows_are_numbered_as_a_spreadsheet_shows_them() {
    for ending in ["\n", "\r\n", "\r"] {
        let file = csv(&"\nname,notes\na,\"two\nlines\"\n\n\nb,\n,\nc,".replace('\n', ending));
        assert_eq!(file.numbers(), [3, 6, 8], "{ending:?}");
    }
}

#[test]
fn titles_totals_and_notes_are_named_and_not_imported() {
    let file = csv(
        "固定资产清单\n单位：元,,2026\n名称,数量,价格\nTotal,1,\n小计,1,\n名称,数量,价格\n桌子,2,5\n合 计：,共3台,\"¥1,000.00\"\n制表人：张三,,审核：李四\n",
    );
    assert_eq!(file.numbers(), [4, 7]);
    let skipped =
        ["5 小计", "6 名称", "8 合 计：", "9 制表人：张三"].map(|row| format!("row_skipped {row}"));
    assert_eq!(
        file.notices()[..2],
        ["title_skipped 1 固定资产清单", "title_skipped 2 单位：元"]
    );
    assert_eq!(file.notices()[2..], skipped);
    assert_eq!(csv("name,quantity\na,1\nTotal,1\n").numbers(), [2]);
    assert_eq!(
        csv("name,notes\na,b\nTotal,an oil company\n").numbers(),
        [2, 3]
    );
}

#[test]
fn another_encoding_must_be_named() {
    let (content, ..) = encoding_rs::GB18030.encode("name\n电脑\n");
    let error = read("a.csv", &content, &[]).unwrap_err();
    assert_eq!(brief(&error.message), "not_text UTF-8 2");
    assert_eq!(
        read("a.csv", &content, &suggested(&error))
            .unwrap()
            .values(),
        json!([{"name": "电脑"}])
    );
    assert_eq!(
        read("a.csv", "name\na", &["--batch-encoding", "klingon"])
            .unwrap_err()
            .subtype,
        Subtype::InvalidValue
    );
    assert_eq!(refusal("a.csv", "n\0a\0"), "nul 1");
}

#[test]
fn a_stray_quote_does_not_swallow_rows() {
    assert_eq!(
        refusal("a.csv", "name,notes\na,b\n\"big,c\nd,e\n"),
        "open_quote 3"
    );
    assert_eq!(
        refusal("a.csv", "name,notes\n\"big,c\nd,\"e\"\nf,g\n"),
        "open_quote 2"
    );
}

#[test]
fn files_with_nothing_to_read_say_so() {
    for (name, content) in [
        ("a.csv", ""),
        ("a.csv", "name\n"),
        ("a.jsonl", "\n"),
        ("a.xlsx", ""),
    ] {
        assert_eq!(refusal(name, content), "no_rows");
    }
    assert_eq!(refusal("a.xls", b"\xD0\xCF\x11\xE0\xA1\xB1"), "not_xlsx");
}

#[test]
fn json_lines_keep_their_types_and_null_clears() {
    let content = "{\"name\":\" '=a \",\"price\":1.10,\"notes\":null,\"quantity\":null}\n\n{\"custom_fields.ram\":\"16\",\"tags\":[]}";
    let file = read("a.jsonl", content, &[]).unwrap();
    let expected =
        r#"[{"name":" '=a ","price":1.10,"notes":null},{"custom-fields":{"ram":"16"},"tags":[]}]"#;
    assert_eq!(
        (file.values().to_string().as_str(), file.numbers()),
        (expected, vec![1, 3])
    );
    assert!(refusal("a.jsonl", "{\"name\":\"a\"}\n[1]").starts_with("not_json_line 2"));
    assert_eq!(
        refusal("a.jsonl", r#"{"name":"a","name":"b"}"#),
        "repeated_key 1 name"
    );
}

#[test]
fn a_file_past_a_limit_is_refused() {
    assert_eq!(
        refusal("a.jsonl", "{}\n".repeat(limits::BATCH_ROWS + 1)),
        "too_long 1000000"
    );
    assert_eq!(
        refusal("a.csv", format!("name\na{}b", ",".repeat(20_000))),
        "too_wide 16384"
    );
    let file = tempfile::NamedTempFile::new().unwrap();
    file.as_file().set_len(limits::BATCH_BYTES + 1).unwrap();
    assert_eq!(
        read_path(&operation(), file.path(), &[])
            .unwrap_err()
            .subtype,
        Subtype::TooLarge
    );
}

#[test]
fn a_cell_that_lists_headings_does_not_change_the_delimiter() {
    let file = csv("name,notes\na,b;name;price;quantity\n");
    assert_eq!(
        file.values(),
        json!([{"name": "a", "notes": "b;name;price;quantity"}])
    );
}
