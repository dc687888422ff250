//! Any batch file. The first line says what the rest is:
//!
//! - `csv`, `tsv` or `jsonl`: a file with that extension.
//! - `xlsx`: the parts of a workbook, one to a line. More bytes after `xlsx` damage the archive itself.
//! - `cells`: texts, one to a line, which must come back unchanged from an export.

#![no_main]

use std::io::{Cursor, Write};
use std::sync::LazyLock;

use libfuzzer_sys::fuzz_target;
use serde_json::{Value, json};
use yuan_shared::Result;
use yuan_shared::call::BatchRow;
use yuan_shared::operation::Operation;
use yuan_sheets::Reading;
use zip::write::SimpleFileOptions;

const PARTS: [&str; 7] = [
    "xl/worksheets/sheet1.xml",
    "xl/sharedStrings.xml",
    "xl/styles.xml",
    "xl/workbook.xml",
    "xl/_rels/workbook.xml.rels",
    "_rels/.rels",
    "xl/worksheets/sheet2.xml",
];

static OPERATION: LazyLock<Operation> = LazyLock::new(|| {
    let input = |name, kind| json!({"name": name, "flag": name, "kind": kind, "place": "body", "list": name == "tags"});
    let inputs = [
        input("code", "string"),
        input("name", "string"),
        input("tags", "string"),
        input("price", "decimal"),
        input("count", "integer"),
        input("day", "date"),
        input("time", "date-time"),
        input("active", "boolean"),
        input("extra", "object"),
    ];
    serde_json::from_value(json!({"inputs": inputs})).unwrap()
});

fuzz_target!(
    // libFuzzer's hook ends the run at any panic, even one of the workbook library that the reader catches.
    init: drop(std::panic::take_hook()),
    |bytes: &[u8]| {
        let Some(end) = bytes.iter().position(|byte| *byte == b'\n') else { return };
        match (&bytes[..end], &bytes[end + 1..]) {
            (b"csv", content) => drop(read("a.csv", content)),
            (b"tsv", content) => drop(read("a.tsv", content)),
            (b"jsonl", content) => drop(read("a.jsonl", content)),
            ([b'x', b'l', b's', b'x', damage @ ..], parts) => drop(read("a.xlsx", &workbook(parts, damage))),
            (b"cells", texts) => round_trip(&String::from_utf8_lossy(texts)),
            _ => {}
        }
    }
);

/// A file is refused before its first row, or gives rows in order, each with a cell for every heading.
fn read(name: &str, content: &[u8]) -> Result<Vec<BatchRow>> {
    let path = yuan_fuzz::scratch().join(name);
    std::fs::write(&path, content).unwrap();
    let how = Reading {
        operation: &OPERATION,
        sheet: None,
        encoding: None,
        map: &[],
        ignore: &[],
        given: &[],
        reported: &[],
    };
    let mut rows = Vec::new();
    let source = yuan_sheets::read(&path, &how, &mut |row| {
        rows.push(row);
        Ok(())
    });
    let source = source.inspect_err(|error| {
        yuan_fuzz::assert_refusal(error);
        assert!(rows.is_empty(), "{error:?}");
    })?;
    assert!(
        !rows.is_empty() && rows.is_sorted_by(|one, next| one.row < next.row),
        "{rows:?}"
    );
    for row in &rows {
        assert_eq!(
            row.cells.len(),
            if name == "a.jsonl" {
                1
            } else {
                source.headings.len()
            }
        );
        row.error.iter().for_each(yuan_fuzz::assert_refusal);
        // This is how a row reaches the engine.
        serde_json::from_str::<BatchRow>(&serde_json::to_string(row).unwrap()).unwrap();
    }
    Ok(rows)
}

/// Each three bytes of `damage` are a place in the archive and a new value for it.
fn workbook(parts: &[u8], damage: &[u8]) -> Vec<u8> {
    let mut archive = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, part) in PARTS.iter().zip(parts.split(|byte| *byte == b'\n')) {
        archive
            .start_file(
                name,
                SimpleFileOptions::DEFAULT.compression_method(zip::CompressionMethod::Stored),
            )
            .unwrap();
        archive.write_all(part).unwrap();
    }
    let mut bytes = archive.finish().unwrap().into_inner();
    for &[high, low, value] in damage.as_chunks().0 {
        let place = usize::from(u16::from_be_bytes([high, low])) % bytes.len();
        bytes[place] = value;
    }
    bytes
}

fn round_trip(texts: &str) {
    // A blank cell sets nothing, and a NUL is taken for a wrong encoding.
    let texts = texts
        .split('\n')
        .filter(|text| !text.trim().is_empty() && !text.contains('\0'));
    let record = |text: &str| json!({"code": "A1", "name": text.replace("\\n", "\n."), "extra": {"a": text}});
    let records: Vec<_> = texts.map(record).collect();
    let lines: String = records.iter().map(|record| format!("{record}\n")).collect();
    let mut csv = Vec::new();
    yuan_sheets::write_csv(&|| Box::new(lines.as_bytes()), true, &mut csv).unwrap();
    for (name, content) in [("a.csv", csv.as_slice()), ("a.jsonl", lines.as_bytes())] {
        let rows = if records.is_empty() {
            Vec::new()
        } else {
            read(name, content).unwrap()
        };
        assert_eq!(
            rows.iter()
                .map(|row| json!(row.values))
                .collect::<Vec<Value>>(),
            records,
            "{name}"
        );
    }
}
