//! `yuan version`.

use clap::{ArgMatches, Command};
use serde_json::json;
use yuan_shared::Result;

use super::Page;
use crate::context::Context;
use crate::output::{API_VERSION, Outcome};
use crate::words::Words;

pub fn declare(_: &Context, words: Words) -> Command {
    Page::new("version", words, &["version", "version --jq .data.version"]).command
}

pub fn run(context: &Context, _: &ArgMatches) -> Result<Outcome> {
    let build = context.wiring.build;
    Outcome::record(
        json!({"version": build.version, "commit": build.commit, "date": build.date, "api_version": API_VERSION}),
    )
}
