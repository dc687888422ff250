//! `yuan search`.

use serde_json::{Value, json};
use yuan_catalog::Found;
use yuan_shared::operation::Risk;
use yuan_shared::{Result, msg, shell};

use super::schema;
use crate::help::generated::flags_beyond_example;
use crate::invocation::builtin::work::Search;
use crate::output::Output;
use crate::run::Run;
use crate::services::{self, DEMO, Opened};
use crate::words::Words;

const USUAL_ROWS: u64 = 5;

pub fn run(run: &Run, given: &Search) -> Result<Output> {
    let context = run.context;
    let query = given.words.join(" ");
    let limit = given.limit.unwrap_or(USUAL_ROWS) as usize;
    let skipped = (given.page.unwrap_or(1) as usize - 1).saturating_mul(limit);
    let names = searched_services(run)?;
    let opened: Vec<_> = names
        .iter()
        .map(|name| services::open(context, name))
        .collect::<Result<_>>()?;
    let mut hits = Vec::new();
    for opened in &opened {
        for hit in opened.index.search(&query, skipped.saturating_add(limit))? {
            hits.push((opened, hit));
        }
    }
    hits.sort_by(|(_, one), (_, other)| other.score.total_cmp(&one.score));
    if hits.is_empty() {
        context.notice(msg!("search.nothing", service = names[0]));
    }
    let words = context.words();
    let rows = hits
        .iter()
        .skip(skipped)
        .take(limit)
        .map(|(opened, hit)| row(opened, &hit.found, words));
    Ok(Output::rows(rows.collect::<Result<Vec<_>>>()?)?.with_columns(&schema::COLUMNS))
}

/// At least one. The default service comes first, so that it wins among equal hits.
fn searched_services(run: &Run) -> Result<Vec<String>> {
    if let Some(name) = &run.flags.service {
        return Ok(vec![name.clone()]);
    }
    let mut names = services::added(run.context)?;
    let default = services::default(run.context)?;
    if names.is_empty() || default.as_deref() == Some(DEMO) {
        names.push(DEMO.into());
    }
    names.sort_by_key(|name| Some(name) != default.as_ref());
    Ok(names)
}

fn row(Opened { service, index, .. }: &Opened, found: &Found, words: Words) -> Result<Value> {
    Ok(match found {
        Found::Command(listing) => {
            let mut row = schema::row(&service.name, listing, words);
            row["flags"] = flags_beyond_example(&index.operation(listing.id)?, listing).into();
            row
        }
        Found::Recipe(recipe) => {
            let command = shell::yuan(["skills", "read", &service.name, &recipe.name]);
            json!({
                "command": command,
                "method": null,
                "path": null,
                "summary": words.pick(&recipe.title),
                "risk": Risk::Read,
                "idempotent": true,
                "example": command,
                "flags": "",
                "recipe": recipe.name,
            })
        }
    })
}
