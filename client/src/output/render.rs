//! The output forms.

use std::io::Write;

use serde_json::Value;
use yuan_shared::field_path::plain_text;
use yuan_shared::{Error, Result, Subtype, msg};

use super::json::{put, write_json_text};
use super::options::Options;
use super::payload::Payload;
use crate::invocation::values::Form;

const ID_FIELDS: [&str; 9] = [
    "id", "job_id", "uuid", "_id", "code", "key", "number", "command", "name",
];

/// One JSON value, indented to sit at `depth`.
fn write_value(out: &mut dyn Write, json: &[u8], depth: usize, options: &Options) -> Result<()> {
    if !options.indent {
        return write_json_text(out, json, options.ascii);
    }
    let pretty = format!("{:#}", parse(json)?).replace('\n', &format!("\n{}", "  ".repeat(depth)));
    write_json_text(out, pretty.as_bytes(), options.ascii)
}

fn parse(json: &[u8]) -> Result<Value> {
    serde_json::from_slice(json).map_err(Error::bug)
}

fn write_data(
    out: &mut dyn Write,
    payload: &Payload,
    depth: usize,
    options: &Options,
) -> Result<()> {
    let line = |depth: usize| {
        if options.indent {
            format!("\n{}", "  ".repeat(depth))
        } else {
            String::new()
        }
    };
    match payload {
        Payload::Record(json) => write_value(out, json, depth, options),
        Payload::Rows { spool, count: 1.. } => {
            let (mut before, inner) = (&b"["[..], line(depth + 1));
            spool.each_line(|row| {
                put(out, std::mem::replace(&mut before, b","))?;
                put(out, inner.as_bytes())?;
                write_value(out, row, depth + 1, options)
            })?;
            put(out, format!("{}]", line(depth)).as_bytes())
        }
        Payload::Rows { .. } => put(out, b"[]"),
        _ => put(out, b"{}"),
    }
}

/// `meta` comes first, so that it survives when a host cuts long output.
pub fn write_envelope(
    out: &mut dyn Write,
    meta: &Value,
    payload: &Payload,
    options: &Options,
) -> Result<()> {
    let [start, middle, end]: [&[u8]; 3] = if options.indent {
        [
            b"{\n  \"ok\": true,\n  \"status\": \"success\",\n  \"meta\": ",
            b",\n  \"data\": ",
            b"\n}\n",
        ]
    } else {
        [
            br#"{"ok":true,"status":"success","meta":"#,
            br#","data":"#,
            b"}\n",
        ]
    };
    put(out, start)?;
    write_value(out, meta.to_string().as_bytes(), 1, options)?;
    put(out, middle)?;
    write_data(out, payload, 1, options)?;
    put(out, end)
}

/// Every form but the envelope and XLSX. A record counts as one row where a form knows only rows.
pub fn write_form(
    out: &mut dyn Write,
    payload: &Payload,
    columns: &[String],
    width: Option<u16>,
    options: &Options,
) -> Result<()> {
    match (options.form, payload) {
        (Form::Json | Form::Xlsx, _) => {
            write_data(out, payload, 0, options).and_then(|()| put(out, b"\n"))
        }
        (Form::Table, Payload::Record(json)) => {
            yuan_sheets::write_record(&parse(json)?, width, out)
        }
        (Form::Toon, _) => {
            let mut json = Vec::new();
            write_data(&mut json, payload, 0, options)?;
            put(
                out,
                format!("{}\n", yuan_sheets::toon(parse(&json)?)?).as_bytes(),
            )
        }
        (form, payload) => payload.with_rows(|rows| match form {
            Form::Table => yuan_sheets::write_table(&|| rows.reader(), columns, width, out),
            Form::Csv => yuan_sheets::write_csv(&|| rows.reader(), options.out.is_some(), out),
            Form::IdOnly => {
                // Nothing is printed unless every row has an ID.
                let mut ids = Vec::new();
                rows.each_line(|row| {
                    put(&mut ids, format!("{}\n", id_of(&parse(row)?)?).as_bytes())
                })?;
                put(out, &ids)
            }
            _ => rows.each_line(|row| {
                write_json_text(out, row, options.ascii).and_then(|()| put(out, b"\n"))
            }),
        }),
    }
}

fn id_of(row: &Value) -> Result<String> {
    let Value::Object(fields) = row else {
        return Ok(plain_text(row));
    };
    let own = ID_FIELDS.iter().find_map(|name| {
        fields
            .get(*name)
            .filter(|id| id.is_string() || id.is_number())
    });
    let id = match own.or_else(|| row.pointer("/metadata/name")) {
        None if fields.len() == 1 => fields.values().next(),
        id => id,
    };
    let Some(id) = id else {
        let error = Error::new(Subtype::InvalidValue, msg!("output.no_id"));
        return Err(error.detail("fields", fields.keys().collect::<Vec<_>>()));
    };
    // One line is one ID, whatever the ID holds.
    let text = plain_text(id);
    if text.contains('\n') {
        return Ok(id.to_string());
    }
    Ok(text)
}
