//! From a path to a grid with its headings: which form the file has, and which delimiter or sheet.

use std::fmt::Display;
use std::fs::File;
use std::io::Read;
use std::path::Path;

use encoding_rs::{Encoding, UTF_8};
use yuan_shared::{Amendment, Error, Message, Result, Subtype, limits, msg};

use super::Reading;
use super::delimited::Delimited;
use super::grid::{Grid, too_big};
use super::header::Header;
use super::json_lines::JsonLines;
use super::workbook::Workbook;
use crate::heading::loose;
use crate::source::Form;

const ZIP: &[u8] = b"PK\x03\x04";
/// An `.xls` or `.et` file, or an `.xlsx` with a password.
const COMPOUND_FILE: &[u8] = b"\xD0\xCF\x11\xE0";

pub enum Content {
    Workbook(Vec<u8>),
    JsonLines(String),
    /// With the delimiter that the file's name suggests.
    Delimited(String, u8),
}

pub struct Opened<'a> {
    pub grid: Box<dyn Grid + 'a>,
    pub header: Header,
    pub form: Form,
    pub notices: Vec<Message>,
}

pub fn unreadable(path: &Path, cause: impl Display) -> Error {
    invalid(msg!(
        "sheet.unreadable",
        path = path.display(),
        cause = cause
    ))
}

pub fn invalid(message: Message) -> Error {
    Error::new(Subtype::InvalidFile, message)
}

pub fn load(path: &Path, how: &Reading) -> Result<Content> {
    let file = File::open(path).map_err(|cause| unreadable(path, cause))?;
    if file
        .metadata()
        .is_ok_and(|about| about.len() > limits::BATCH_BYTES)
    {
        return Err(too_big());
    }
    let mut bytes = Vec::new();
    file.take(limits::BATCH_BYTES + 1)
        .read_to_end(&mut bytes)
        .map_err(|cause| unreadable(path, cause))?;
    if bytes.len() as u64 > limits::BATCH_BYTES {
        return Err(too_big());
    }
    if bytes.starts_with(ZIP) {
        return Ok(Content::Workbook(bytes));
    }
    let extension = path
        .extension()
        .unwrap_or_default()
        .to_string_lossy()
        .to_lowercase();
    if bytes.starts_with(COMPOUND_FILE) || (extension == "xlsx" && !bytes.is_empty()) {
        return Err(invalid(msg!("sheet.not_xlsx")));
    }
    if how.sheet.is_some() {
        return Err(Error::new(
            Subtype::InvalidValue,
            msg!("sheet.has_no_sheets"),
        ));
    }
    let text = decode(&bytes, how.encoding)?;
    Ok(match extension.as_str() {
        "jsonl" | "ndjson" | "json" => Content::JsonLines(text),
        "tsv" | "tab" => Content::Delimited(text, b'\t'),
        _ if extension != "csv" && text.trim_start().starts_with('{') => Content::JsonLines(text),
        _ => Content::Delimited(text, b','),
    })
}

fn decode(bytes: &[u8], label: Option<&str>) -> Result<String> {
    let unknown = |label: &str| {
        Error::new(
            Subtype::InvalidValue,
            msg!("sheet.unknown_encoding", encoding = label),
        )
    };
    let named = label.map(|label| {
        Encoding::for_label_no_replacement(label.as_bytes()).ok_or_else(|| unknown(label))
    });
    let (text, used, damaged) = named.transpose()?.unwrap_or(UTF_8).decode(bytes);
    // UTF-16 without a BOM can pass for UTF-8 that is full of NULs.
    let Some(at) = text.find(if damaged { '\u{FFFD}' } else { '\0' }) else {
        return Ok(text.into_owned());
    };
    let line = text[..at].matches('\n').count() + 1;
    let message = if damaged {
        msg!("sheet.not_text", encoding = used.name(), line = line)
    } else {
        msg!("sheet.nul", line = line)
    };
    let error = invalid(message).hint(msg!("sheet.hint_encoding"));
    let may_help = damaged && label.is_none() && Encoding::for_bom(bytes).is_none();
    Err(if may_help {
        error.suggest_with(Amendment::BatchEncoding("gb18030".into()))
    } else {
        error
    })
}

impl Content {
    pub fn open<'a>(&'a self, path: &'a Path, how: &Reading) -> Result<Opened<'a>> {
        let mut opened = match self {
            Self::Workbook(bytes) => open_sheet(Workbook::new(path, bytes)?, how)?,
            Self::Delimited(text, likeliest) => open_delimited(text, *likeliest, how)?,
            Self::JsonLines(text) => {
                let grid = JsonLines::new(text)?;
                let (header, form) = (
                    Header::of_keys(grid.keys()),
                    Form::JsonLines {
                        bom: how.encoding.is_some(),
                    },
                );
                Opened {
                    grid: Box::new(grid),
                    header,
                    form,
                    notices: Vec::new(),
                }
            }
        };
        if opened.header.names.is_empty() {
            return Err(invalid(msg!("sheet.no_rows")));
        }
        opened.notices.append(&mut opened.header.titles);
        Ok(opened)
    }
}

/// Takes the delimiter under which the headings make most sense.
fn open_delimited<'a>(text: &'a str, likeliest: u8, how: &Reading) -> Result<Opened<'a>> {
    let mut best = (likeliest, Header::default());
    for delimiter in [likeliest, b',', b';', b'\t', b'|'] {
        // The wrong delimiter can make quotes look broken. If they are, reading the rows says so.
        let header = Header::find(
            &mut Delimited {
                text,
                delimiter,
                strict: false,
            },
            how,
        )?;
        if (header.known, header.names.len()) > (best.1.known, best.1.names.len()) {
            best = (delimiter, header);
        }
        // A cell further down may list more headings, with another delimiter between them.
        if best.1.known > 1 && best.1.known == best.1.names.len() {
            break;
        }
    }
    let (delimiter, header) = best;
    let grid = Box::new(Delimited {
        text,
        delimiter,
        strict: true,
    });
    Ok(Opened {
        grid,
        header,
        form: Form::Delimited { delimiter },
        notices: Vec::new(),
    })
}

/// Takes the sheet that was named, else the one visible sheet whose headings fit the command best.
fn open_sheet<'a>(mut book: Workbook<'a>, how: &Reading) -> Result<Opened<'a>> {
    let names = match how.sheet {
        None => book.names(true),
        Some(wanted) => {
            let all = book.names(false);
            let found = all
                .iter()
                .find(|it| *it == wanted)
                .or_else(|| all.iter().find(|it| loose(it) == loose(wanted)));
            let missing = msg!(
                "sheet.no_such_sheet",
                sheet = wanted,
                sheets = all.join(", ")
            );
            vec![
                found
                    .cloned()
                    .ok_or_else(|| Error::new(Subtype::InvalidValue, missing))?,
            ]
        }
    };
    let mut filled = Vec::new();
    for name in names {
        book.select(&name)?;
        filled.push((Header::find(&mut book, how)?, name));
    }
    filled.retain(|(header, _)| !header.names.is_empty());
    filled.sort_by_key(|(header, _)| std::cmp::Reverse(header.known));
    let listed = |sheets: &[(Header, String)]| {
        sheets
            .iter()
            .map(|it| it.1.as_str())
            .collect::<Vec<_>>()
            .join(", ")
    };
    match filled.as_slice() {
        [] => return Err(invalid(msg!("sheet.no_rows"))),
        [(first, name), (second, _), ..] if first.known == second.known => {
            return Err(invalid(msg!("sheet.which_sheet", sheets = listed(&filled)))
                .suggest_with(Amendment::BatchSheet(name.clone())));
        }
        _ => {}
    }
    let (header, sheet) = filled.remove(0);
    let others = (!filled.is_empty()).then(|| {
        msg!(
            "sheet.other_sheets",
            sheet = sheet,
            others = listed(&filled)
        )
    });
    book.select(&sheet)?;
    Ok(Opened {
        grid: Box::new(book),
        header,
        form: Form::Workbook { sheet },
        notices: others.into_iter().collect(),
    })
}
