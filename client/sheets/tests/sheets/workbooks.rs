//! XLSX as Excel and WPS save it.

use std::io::{Cursor, Write};

use rust_xlsxwriter::{ExcelDateTime, Format, Formula, Workbook, Worksheet, XlsxError};
use serde_json::json;
use yuan_shared::{Subtype, limits};

use crate::fixture::*;

fn book(fill: impl FnOnce(&mut Worksheet) -> Result<&mut Worksheet, XlsxError>) -> Vec<u8> {
    let mut book = Workbook::new();
    fill(book.add_worksheet()).unwrap();
    book.save_to_buffer().unwrap()
}

#[test]
fn typed_cells_mean_what_they_show() {
    let format = |code: &str| Format::new().set_num_format(code);
    let content = book(|sheet| {
        sheet.write_row(
            0,
            0,
            ["资产编号", "价格", "购入日期", "active", "weight", "name"],
        )?;
        sheet
            .write_with_format(1, 0, 42, &format("00000"))?
            .write(1, 1, 0.1 + 0.2)?;
        sheet.write_with_format(
            1,
            2,
            &ExcelDateTime::from_ymd(2026, 1, 5)?,
            &format("yyyy\"年\"m\"月\"d\"日\""),
        )?;
        sheet
            .write(1, 3, true)?
            .write(1, 4, 1.234)?
            .write(1, 5, " a ")?;
        sheet.write(2, 0, 110_101_199_001_011_234.0)?.write(
            3,
            1,
            Formula::new("1/0").set_result("#DIV/0!"),
        )
    });
    let file = read("a.xlsx", content, &[]).unwrap();
    let first = json!({"asset-tag": "00042", "price": 0.3, "purchased-on": "2026-01-05", "active": true, "weight": 1.234, "name": "a"});
    assert_eq!(json!(file.rows[0].values), first);
    let faults: Vec<_> = file.rows[1..]
        .iter()
        .map(|row| brief(&row.error.as_ref().unwrap().message))
        .collect();
    assert_eq!(
        faults,
        [
            "lost_digits 资产编号 1.10101199001011E+17",
            "formula_failed 价格 #DIV/0!"
        ]
    );
}

#[test]
fn a_percentage_is_not_taken_for_its_fraction() {
    let content = book(|sheet| {
        sheet.write_row(0, 0, ["name", "weight"])?;
        sheet.write_with_format(1, 0, 0.125, &Format::new().set_num_format("0.0%"))?;
        sheet.write_with_format(2, 1, 0.05, &Format::new().set_num_format_index(9))
    });
    let file = read("a.xlsx", content, &[]).unwrap();
    assert_eq!(json!(file.rows[0].values), json!({"name": "12.5%"}));
    assert!(brief(&file.rows[1].error.as_ref().unwrap().message).ends_with("weight 5%"));
}

#[test]
fn a_formula_without_a_result_is_not_a_blank() {
    let content = book(|sheet| {
        sheet.write_row(0, 0, ["name", "price"])?;
        sheet.write_column(1, 0, ["a", "合计"])?.write_column(
            1,
            1,
            [Formula::new("2*3"), Formula::new("SUM(B2)")],
        )
    });
    let content = edited(content, "sheet1.xml", |xml| {
        *xml = xml.replace("</f><v>0</v>", "</f><v></v>")
    });
    let file = read("a.xlsx", content, &[]).unwrap();
    assert_eq!(file.numbers(), [2]);
    assert_eq!(
        brief(&file.rows[0].error.as_ref().unwrap().message),
        "uncalculated price"
    );
}

#[test]
fn a_merged_cell_counts_for_each_of_its_rows() {
    let plain = Format::new();
    let content = book(|sheet| {
        sheet
            .merge_range(0, 1, 0, 3, "资产清单", &plain)?
            .merge_range(1, 1, 2, 1, "名称", &plain)?;
        sheet
            .merge_range(1, 2, 1, 3, "明细", &plain)?
            .write_row(2, 2, ["数量", "notes"])?;
        sheet
            .merge_range(3, 1, 5, 1, "桌子", &plain)?
            .write(3, 2, 1)?
            .write(4, 2, 2)?
            .write(6, 2, 3)?;
        sheet.merge_range(7, 1, 7, 2, "合计", &plain)
    });
    let file = read("a.xlsx", content, &[]).unwrap();
    assert_eq!(
        file.values(),
        json!([{"name": "桌子", "quantity": 1}, {"name": "桌子", "quantity": 2}, {"quantity": 3}])
    );
    assert_eq!(file.numbers(), [4, 5, 7]);
}

#[test]
fn the_sheet_that_fits_is_read_and_a_tie_is_asked_about() {
    let with_sheets = |sheets: &[(&str, &str)]| {
        let mut book = Workbook::new();
        for (name, heading) in sheets {
            book.add_worksheet()
                .set_name(*name)
                .unwrap()
                .write_column(0, 0, [*heading, *name])
                .unwrap();
        }
        book.save_to_buffer().unwrap()
    };
    let file = read(
        "a.xlsx",
        with_sheets(&[("说明", "请填写"), ("资产", "名称")]),
        &[],
    )
    .unwrap();
    assert_eq!(
        (file.values(), file.notices()),
        (
            json!([{"name": "资产"}]),
            vec!["other_sheets 资产 说明".into()]
        )
    );
    let months = with_sheets(&[("Jan", "name"), ("Feb", "name")]);
    assert_eq!(
        suggested(&read("a.xlsx", &months, &[]).unwrap_err()),
        ["--batch-sheet", "Jan"]
    );
    assert_eq!(
        read("a.xlsx", &months, &["--batch-sheet", "feb"])
            .unwrap()
            .values(),
        json!([{"name": "Feb"}])
    );
    let error = read("a.xlsx", &months, &["--batch-sheet", "Mar"]).unwrap_err();
    assert_eq!(brief(&error.message), "no_such_sheet Mar Jan, Feb");
}

#[test]
fn a_far_away_cell_is_one_more_column() {
    let content = book(|sheet| {
        sheet
            .write_column(0, 0, ["name", "a"])?
            .write(1_048_575, 16_383, "x")
    });
    assert_eq!(refusal("a.xlsx", &content), "unmatched col:XFD");
    let file = read("a.xlsx", &content, &["--batch-ignore", "col:XFD"]).unwrap();
    assert_eq!(file.values(), json!([{"name": "a"}]));
}

#[test]
fn a_small_file_that_unpacks_past_the_limit_is_refused() {
    let long = "x".repeat(32_000);
    let repeated = book(|sheet| {
        sheet.write_row(0, 0, ["name", "quantity"])?.merge_range(
            1,
            0,
            9000,
            0,
            &long,
            &Format::new(),
        )?;
        sheet.write_column(1, 1, 0..9000)
    });
    assert_eq!(refusal("a.xlsx", repeated), "too_big 256 MiB");

    let mut archive = zip::ZipWriter::new(Cursor::new(Vec::new()));
    archive
        .start_file(
            "xl/sharedStrings.xml",
            zip::write::SimpleFileOptions::default(),
        )
        .unwrap();
    archive.write_all(b"<sst/>").unwrap();
    let mut bytes = archive.finish().unwrap().into_inner();
    let size = bytes
        .windows(4)
        .position(|mark| mark == b"PK\x01\x02")
        .unwrap()
        + 24;
    bytes[size..size + 4].copy_from_slice(&(limits::BATCH_BYTES as u32 + 1).to_le_bytes());
    assert_eq!(refusal("a.xlsx", bytes), "too_big 256 MiB");
}

#[test]
fn damage_is_refused_with_the_name_of_the_file() {
    let with_format = |code: &str| {
        book(|sheet| sheet.write_with_format(0, 0, 1, &Format::new().set_num_format(code)))
    };
    let mut damaged = vec![with_format("0")[..100].to_vec()];
    // The library counts these in a byte, and so panics where overflow is checked.
    damaged.extend(cfg!(debug_assertions).then(|| with_format(&"[".repeat(300))));
    for content in damaged {
        let error = read("assets.xlsx", content, &[]).unwrap_err();
        assert_eq!(error.subtype, Subtype::InvalidFile);
        assert!(brief(&error.message).contains("assets.xlsx"), "{error:?}");
    }
}
