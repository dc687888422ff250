//! From a path to a grid with its headings: which form the file has, and which delimiter or sheet.

use std::fmt::Display;
use std::fs::File;
use std::io::Read;
use std::path::Path;

use encoding_rs::{Encoding, UTF_8};
use yuan_shared::{Amendment, Error, Message, Result, Subtype, limits, msg};

use super::delimited::Delimited;
use super::grid::{Grid, invalid, too_big};
use super::header::Header;
use super::json_lines::JsonLines;
use super::reading::Reading;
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

pub fn load(path: &Path, how: &Reading) -> Result<Content> {
    let file = File::open(path).map_err(|cause| unreadable(path, cause))?;
    if file
        .metadata()
        .is_ok_and(|about| about.len() > limits::BATCH_BYTES)
    {
        return Err(too_big());
    }
    let bytes = read_all(path, file)?;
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
    let text = text_of(&bytes, how)?;
    Ok(match extension.as_str() {
        "jsonl" | "ndjson" | "json" => Content::JsonLines(text),
        "tsv" | "tab" => Content::Delimited(text, b'\t'),
        _ if extension != "csv" && text.trim_start().starts_with('{') => Content::JsonLines(text),
        _ => Content::Delimited(text, b','),
    })
}

/// A pipe has no extension to tell its form, so it is always JSON Lines.
pub fn load_piped(name: &Path, input: impl Read, how: &Reading) -> Result<Content> {
    text_of(&read_all(name, input)?, how).map(Content::JsonLines)
}

fn read_all(name: &Path, input: impl Read) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    input
        .take(limits::BATCH_BYTES + 1)
        .read_to_end(&mut bytes)
        .map_err(|cause| unreadable(name, cause))?;
    if bytes.len() as u64 > limits::BATCH_BYTES {
        return Err(too_big());
    }
    Ok(bytes)
}

fn text_of(bytes: &[u8], how: &Reading) -> Result<String> {
    if how.sheet.is_some() {
        return Err(Error::new(
            Subtype::InvalidValue,
            msg!("sheet.has_no_sheets"),
        ));
    }
    decode(bytes, how.encoding)
}

fn decode(bytes: &[u8], label: Option<&str>) -> Result<String> {
    let encoding = match label {
        Some(label) => Encoding::for_label_no_replacement(label.as_bytes()).ok_or_else(|| {
            Error::new(
                Subtype::InvalidValue,
                msg!("sheet.unknown_encoding", encoding = label),
            )
        })?,
        None => UTF_8,
    };
    let (text, used, damaged) = encoding.decode(bytes);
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
                Opened {
                    header: Header::of_keys(grid.keys()),
                    grid: Box::new(grid),
                    form: Form::JsonLines {
                        bom: how.encoding.is_some(),
                    },
                    notices: Vec::new(),
                }
            }
        };
        if opened.header.headings.is_empty() {
            return Err(invalid(msg!("sheet.no_rows")));
        }
        opened.notices.append(&mut opened.header.titles);
        Ok(opened)
    }
}

/// Takes the delimiter under which the headings make most sense.
fn open_delimited<'a>(text: &'a str, likeliest: u8, how: &Reading) -> Result<Opened<'a>> {
    let (mut delimiter, mut header) = (likeliest, Header::default());
    for tried in [likeliest, b',', b';', b'\t', b'|'] {
        // The wrong delimiter can make quotes look broken. If they are, reading the rows says so.
        let mut grid = Delimited {
            text,
            delimiter: tried,
            strict: false,
        };
        let found = Header::find(&mut grid, how)?;
        if (found.known, found.headings.len()) > (header.known, header.headings.len()) {
            (delimiter, header) = (tried, found);
        }
        // A cell further down may list more headings, with another delimiter between them.
        if header.known > 1 && header.known == header.headings.len() {
            break;
        }
    }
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

struct Sheet {
    name: String,
    header: Header,
}

/// Takes the sheet that was named, else the one visible sheet whose headings fit the command best.
fn open_sheet<'a>(mut book: Workbook<'a>, how: &Reading) -> Result<Opened<'a>> {
    let names = match how.sheet {
        Some(wanted) => vec![named_sheet(&book, wanted)?],
        None => book.names(true),
    };
    let mut sheets = Vec::new();
    for name in names {
        book.select(&name)?;
        let header = Header::find(&mut book, how)?;
        if !header.headings.is_empty() {
            sheets.push(Sheet { name, header });
        }
    }
    sheets.sort_by_key(|sheet| std::cmp::Reverse(sheet.header.known));
    let listed = |sheets: &[Sheet]| {
        let names: Vec<_> = sheets.iter().map(|sheet| sheet.name.as_str()).collect();
        names.join(", ")
    };
    match sheets.as_slice() {
        [] => return Err(invalid(msg!("sheet.no_rows"))),
        [first, second, ..] if first.header.known == second.header.known => {
            return Err(invalid(msg!("sheet.which_sheet", sheets = listed(&sheets)))
                .suggest_with(Amendment::BatchSheet(first.name.clone())));
        }
        _ => {}
    }
    let Sheet { name, header } = sheets.remove(0);
    let mut notices = Vec::new();
    if !sheets.is_empty() {
        notices.push(msg!(
            "sheet.other_sheets",
            sheet = name,
            others = listed(&sheets)
        ));
    }
    book.select(&name)?;
    Ok(Opened {
        grid: Box::new(book),
        header,
        form: Form::Workbook { sheet: name },
        notices,
    })
}

fn named_sheet(book: &Workbook, wanted: &str) -> Result<String> {
    let names = book.names(false);
    let exact = names.iter().find(|name| *name == wanted);
    match exact.or_else(|| names.iter().find(|name| loose(name) == loose(wanted))) {
        Some(name) => Ok(name.clone()),
        None => Err(Error::new(
            Subtype::InvalidValue,
            msg!(
                "sheet.no_such_sheet",
                sheet = wanted,
                sheets = names.join(", ")
            ),
        )),
    }
}
