//! `yuan search`.

use clap::{ArgMatches, Command};
use serde_json::{Value, json};
use yuan_catalog::Found;
use yuan_shared::{Result, msg};

use super::{Page, schema};
use crate::command::help;
use crate::context::Context;
use crate::flags::{Flag, Given};
use crate::output::Outcome;
use crate::services::{self, Opened};
use crate::words::Words;

const USUAL_ROWS: u64 = 5;

pub fn declare(_: &Context, words: Words) -> Command {
    Page::new(
        "search",
        words,
        &[
            "search lend a laptop",
            "search 耗材 入库 --service demo --limit 3",
        ],
    )
    .argument("WORDS…")
    .flags(&[Flag("limit", "N")])
    .common(&[Flag("page", "N")])
    .command
}

pub fn run(context: &Context, given: &ArgMatches) -> Result<Outcome> {
    let (query, limit) = (
        given.texts("words").join(" "),
        given.number("limit", 1)?.unwrap_or(USUAL_ROWS) as usize,
    );
    let skipped = (given.number("page", 1)?.unwrap_or(1) as usize - 1).saturating_mul(limit);
    let mut names = match given.text("service") {
        Some(name) => vec![name.to_owned()],
        None => services::added(context)?,
    };
    let default = services::default(context)?;
    if names.is_empty()
        || (given.text("service").is_none() && default.as_deref() == Some(services::DEMO))
    {
        names.push(services::DEMO.into());
    }
    // Of equal hits, the default service's comes first.
    names.sort_by_key(|name| Some(name) != default.as_ref());
    let opened: Vec<_> = names
        .iter()
        .map(|name| services::open(context, name))
        .collect::<Result<_>>()?;
    let mut hits = Vec::new();
    for opened in &opened {
        hits.extend(
            opened
                .index
                .search(&query, skipped.saturating_add(limit))?
                .into_iter()
                .map(|hit| (opened, hit)),
        );
    }
    hits.sort_by(|a, b| b.1.score.total_cmp(&a.1.score));
    if hits.is_empty() {
        context.notice(msg!("search.nothing", service = names[0]));
    }
    let words = context.words();
    let rows = hits
        .iter()
        .skip(skipped)
        .take(limit)
        .map(|(opened, hit)| row(opened, &hit.found, words));
    Ok(Outcome::rows(rows.collect::<Result<Vec<_>>>()?)?.with_columns(&schema::COLUMNS))
}

fn row(Opened { service, index, .. }: &Opened, found: &Found, words: Words) -> Result<Value> {
    Ok(match found {
        Found::Command(listing) => {
            let mut row = schema::row(&service.name, listing, words);
            row["flags"] =
                help::flags_beyond_example(&index.operation(listing.id)?, listing).into();
            row
        }
        Found::Recipe(recipe) => {
            let command = format!("yuan skills read {} {}", service.name, recipe.name);
            json!({
                "command": command,
                "method": null,
                "path": null,
                "summary": words.pick(&recipe.title),
                "risk": "read",
                "idempotent": true,
                "example": command,
                "flags": "",
                "recipe": recipe.name,
            })
        }
    })
}
