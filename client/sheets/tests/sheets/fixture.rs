//! A command to read files for, and short ways to read and write them.

use std::fs::{self, File};
use std::io::{BufRead, Cursor, Read as _, Write};
use std::path::Path;

use serde_json::{Value, json};
use yuan_shared::call::BatchRow;
use yuan_shared::event::BadRow;
use yuan_shared::operation::Operation;
use yuan_shared::{Amendment, ColumnFix, Error, Message, Result, Suggestion};
use yuan_sheets::{Lines, Reading, Source};

pub fn operation() -> Operation {
    let input = |name: &str, kind: &str, titles: &[&str]| json!({"name": name, "flag": name.replace('_', "-"), "kind": kind, "place": "body", "titles": titles});
    let inputs = json!([
        input("asset_tag", "string", &["资产编号"]),
        input("name", "string", &["名称"]),
        input("price", "decimal", &["价格"]),
        input("quantity", "integer", &["数量"]),
        input("weight", "number", &[]),
        input("purchased_on", "date", &["购入日期"]),
        input("seen_at", "date-time", &[]),
        input("active", "boolean", &[]),
        input("custom_fields", "object", &[]),
        {"name": "tags", "flag": "tags", "kind": "string", "place": "body", "list": true},
        {"name": "notes", "flag": "notes", "kind": "string", "place": "body", "nullable": true},
        {"name": "pin", "flag": "pin", "kind": "integer", "place": "body", "secret": true},
        {"name": "owner_id", "flag": "owner-id", "kind": "integer", "place": "body", "lookup": "users", "titles": ["Owner"]},
    ]);
    serde_json::from_value(json!({"inputs": inputs})).unwrap()
}

#[derive(Debug)]
pub struct Read {
    pub rows: Vec<BatchRow>,
    pub source: Source,
}

impl Read {
    pub fn values(&self) -> Value {
        assert!(
            self.rows.iter().all(|row| row.error.is_none()),
            "{:?}",
            self.rows
        );
        self.rows.iter().map(|row| json!(row.values)).collect()
    }

    pub fn numbers(&self) -> Vec<u64> {
        self.rows.iter().map(|row| row.row).collect()
    }

    pub fn notices(&self) -> Vec<String> {
        self.source.notices.iter().map(brief).collect()
    }
}

pub fn brief(message: &Message) -> String {
    message
        .args
        .iter()
        .fold(message.key.replace("sheet.", ""), |text, (_, value)| {
            format!("{text} {value}")
        })
}

/// Reads the file as a command with these further words would.
pub fn read_path(operation: &Operation, path: &Path, words: &[&str]) -> Result<Read> {
    let after = |flag: &'static str| {
        words
            .chunks(2)
            .filter(move |pair| pair[0] == flag)
            .map(|pair| pair[1])
    };
    let map = after("--batch-map").map(|pair| pair.rsplit_once('=').unwrap());
    let how = Reading {
        reported: &after("reported").map(String::from).collect::<Vec<_>>(),
        operation,
        sheet: after("--batch-sheet").next(),
        encoding: after("--batch-encoding").next(),
        map: &map
            .map(|(column, flag)| (column.into(), flag.into()))
            .collect::<Vec<_>>(),
        ignore: &after("--batch-ignore")
            .map(String::from)
            .collect::<Vec<_>>(),
        given: &after("given").map(String::from).collect::<Vec<_>>(),
    };
    let mut rows = Vec::new();
    let source = yuan_sheets::read(path, &how, &mut |row| {
        rows.push(row);
        Ok(())
    });
    assert!(
        source.is_ok() || rows.is_empty(),
        "rows were given before the file was refused"
    );
    Ok(Read {
        source: source?,
        rows,
    })
}

pub fn read_for(
    operation: &Operation,
    name: &str,
    content: impl AsRef<[u8]>,
    words: &[&str],
) -> Result<Read> {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join(name), content).unwrap();
    read_path(operation, &folder.path().join(name), words)
}

pub fn read(name: &str, content: impl AsRef<[u8]>, words: &[&str]) -> Result<Read> {
    read_for(&operation(), name, content, words)
}

pub fn csv(content: &str) -> Read {
    read("a.csv", content, &[]).unwrap()
}

pub fn refusal(name: &str, content: impl AsRef<[u8]>) -> String {
    brief(&read(name, content, &[]).unwrap_err().message)
}

/// The words that the error's suggestion adds to the command.
pub fn suggested(error: &Error) -> Vec<&str> {
    let Some(Suggestion::Amend(amendment)) = &error.suggestion else {
        return Vec::new();
    };
    match amendment {
        Amendment::BatchEncoding(name) => vec!["--batch-encoding", name],
        Amendment::BatchSheet(name) => vec!["--batch-sheet", name],
        Amendment::BatchColumns(fixes) => fixes
            .iter()
            .flat_map(|fix| match fix {
                ColumnFix::Map { column, flag } => {
                    ["--batch-map", format!("{column}={flag}").leak()]
                }
                ColumnFix::Ignore { column } => ["--batch-ignore", column.as_str()],
            })
            .collect(),
        other => panic!("{other:?} is not about a batch file"),
    }
}

pub fn with_lines<T>(rows: &Value, write: impl FnOnce(Lines) -> T) -> T {
    let text: String = rows
        .as_array()
        .unwrap()
        .iter()
        .map(|row| format!("{row}\n"))
        .collect();
    write(&|| Box::new(text.as_bytes()) as Box<dyn BufRead>)
}

pub fn to_csv(rows: &Value, excel: bool) -> String {
    let mut out = Vec::new();
    with_lines(rows, |lines| yuan_sheets::write_csv(lines, excel, &mut out)).unwrap();
    String::from_utf8(out).unwrap()
}

pub fn to_xlsx(rows: &Value) -> Result<Vec<u8>> {
    written(|file| with_lines(rows, |lines| yuan_sheets::write_xlsx(lines, file)))
}

pub fn written(write: impl FnOnce(&mut File) -> Result<()>) -> Result<Vec<u8>> {
    let mut file = tempfile::NamedTempFile::new().unwrap();
    write(file.as_file_mut()).map(|()| fs::read(file.path()).unwrap())
}

/// The workbook with the XML of one of its parts changed.
pub fn edited(workbook: Vec<u8>, part: &str, edit: impl Fn(&mut String)) -> Vec<u8> {
    let (mut old, mut new) = (
        zip::ZipArchive::new(Cursor::new(workbook)).unwrap(),
        zip::ZipWriter::new(Cursor::new(Vec::new())),
    );
    for index in 0..old.len() {
        let (mut entry, mut xml) = (old.by_index(index).unwrap(), String::new());
        entry.read_to_string(&mut xml).unwrap();
        let name = String::from_utf8_lossy(entry.name_raw()).into_owned();
        if name.ends_with(part) {
            edit(&mut xml);
        }
        new.start_file(
            name,
            zip::write::SimpleFileOptions::default()
                .compression_method(zip::CompressionMethod::Stored),
        )
        .unwrap();
        new.write_all(xml.as_bytes()).unwrap();
    }
    new.finish().unwrap().into_inner()
}

/// Fails every row, and returns the file of failed rows.
pub fn fail_all(file: &Read) -> Vec<u8> {
    let bad = |row: &BatchRow| BadRow {
        row: row.row,
        cells: row.cells.clone(),
        occurrence: 2,
        error: Error::bug(""),
    };
    let source: Source = serde_json::from_value(json!(file.source)).unwrap();
    written(|out| {
        source.write_failed(
            &mut file.rows.iter().map(|row| Ok((bad(row), "=no".into()))),
            out,
        )
    })
    .unwrap()
}
