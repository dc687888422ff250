//! Rows that come from standard input, and where their failures go.

use std::env;
use std::path::Path;

use serde_json::json;
use yuan_shared::Result;
use yuan_sheets::Reading;

use crate::fixture::*;

fn piped(text: &str) -> Result<Read> {
    let how = Reading {
        operation: &operation(),
        sheet: None,
        encoding: None,
        map: &[],
        ignore: &[],
        given: &[],
        reported: &[],
    };
    let mut rows = Vec::new();
    let source = yuan_sheets::read_piped(text.as_bytes(), &how, &mut |row| {
        rows.push(row);
        Ok(())
    })?;
    Ok(Read { rows, source })
}

#[test]
fn failed_rows_go_to_the_current_folder_and_can_be_piped_back() {
    let file = piped("{\"name\":\" a\"}\n\n{\"quantity\":2}\n").unwrap();
    assert_eq!(file.values(), json!([{"name": " a"}, {"quantity": 2}]));
    assert_eq!(file.numbers(), [1, 3]);
    let failed = env::current_dir().unwrap().join("stdin.failed.jsonl");
    assert_eq!(file.source.failed_name(), failed);

    let again = piped(str::from_utf8(&fail_all(&file)).unwrap()).unwrap();
    assert_eq!(again.values(), file.values());
    assert_eq!(
        (file.rows[0].occurrence, again.rows[0].occurrence),
        (None, Some(2))
    );
}

#[test]
fn only_json_lines_are_taken() {
    assert_eq!(
        piped("name\na\n").unwrap_err().message.key,
        "sheet.not_json_line"
    );
    assert_eq!(piped("").unwrap_err().message.key, "sheet.no_rows");
}

#[test]
fn a_relative_path_is_kept_as_an_absolute_one() {
    let current = env::current_dir().unwrap();
    let file = tempfile::NamedTempFile::new_in(&current).unwrap();
    std::fs::write(&file, "name\na\n").unwrap();
    let name = Path::new(file.path().file_name().unwrap());
    let source = read_path(&operation(), name, &[]).unwrap().source;
    assert_eq!(source.path, current.join(name));
}
