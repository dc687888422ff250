//! A plan's preview, for a person.

use std::io::Write;

use serde::Deserialize;
use serde_json::{Map, Value};
use yuan_shared::{Result, key, msg, shell};

use super::change_table;
use super::changes::Step;
use super::json::put;
use crate::context::Context;

/// The fields that show a request, which the table of its changes replaces.
const OF_THE_REQUEST: [&str; 8] = [
    "request", "method", "url", "headers", "body", "resolved", "diff", "samples",
];

#[derive(Deserialize)]
pub struct Preview {
    /// Absent where the plan could not be saved.
    plan_id: Option<String>,
    next: Option<String>,
    summary: Summary,
    steps: Vec<Step>,
    #[serde(flatten)]
    others: Map<String, Value>,
}

#[derive(Deserialize)]
struct Summary {
    steps: u64,
    unchanged: u64,
    unchecked: u64,
    irreversible: u64,
}

impl Preview {
    /// `None` for any other preview, such as a plain dry run.
    pub fn of(json: &[u8]) -> Option<Self> {
        serde_json::from_slice(json).ok()
    }

    /// The table, and then the command that applies it.
    pub fn write_with_next(mut self, context: &Context, out: &mut dyn Write) -> Result<()> {
        let next = self.next.take();
        self.write(context, context.console.width(), out)?;
        if let Some(next) = next {
            let label = context.words().get(key!("output.next"));
            put(out, format!("{label} {next}\n").as_bytes())?;
        }
        Ok(())
    }

    pub fn write(
        mut self,
        context: &Context,
        width: Option<u16>,
        out: &mut dyn Write,
    ) -> Result<()> {
        let words = context.words();
        let (summary, shown) = (&self.summary, self.steps.len() as u64);
        if self.steps.iter().any(Step::has_changes) || summary.unchanged == summary.steps {
            shorten_request(&mut self.others);
        }
        self.others.retain(|_, value| !value.is_null());
        let rows: Vec<_> = self.steps.into_iter().flat_map(Step::rows).collect();
        change_table::write(out, &|each| rows.iter().try_for_each(each), width, words)?;
        let mut text = String::from("\n");
        text += &words.say(&msg!(
            "preview.summary",
            steps = summary.steps,
            unchanged = summary.unchanged,
            unchecked = summary.unchecked,
            irreversible = summary.irreversible
        ));
        if shown < summary.steps
            && let Some(id) = &self.plan_id
        {
            let command = shell::yuan(["plan", "get", id, "--output", "table"]);
            text.push('\n');
            text += &words.say(&msg!("preview.more", shown = shown, command = command));
        }
        put(out, (text + "\n").as_bytes())?;
        write_details(self.others, width, out)
    }
}

/// Keeps only the request's method and address, which hold what is not a field of the record.
fn shorten_request(fields: &mut Map<String, Value>) {
    let nested = fields.get("request").and_then(Value::as_object);
    let request = nested.unwrap_or(fields);
    let line = match (request.get("method"), request.get("url")) {
        (Some(Value::String(method)), Some(Value::String(url))) => Some(format!("{method} {url}")),
        _ => None,
    };
    fields.retain(|name, _| !OF_THE_REQUEST.contains(&name.as_str()));
    fields.insert("request".into(), line.into());
}

/// Fields as lines of a name and a value. Each reason for bad rows has lines of its own.
pub fn write_details(
    mut fields: Map<String, Value>,
    width: Option<u16>,
    out: &mut dyn Write,
) -> Result<()> {
    let bad_rows = fields.shift_remove("bad_rows");
    if !fields.is_empty() {
        yuan_sheets::write_record(&fields.into(), width, out)?;
    }
    for reason in bad_rows.iter().filter_map(Value::as_array).flatten() {
        put(out, b"\n")?;
        yuan_sheets::write_record(reason, width, out)?;
    }
    Ok(())
}
