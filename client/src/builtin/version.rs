//! `yuan version`.

use serde_json::json;
use yuan_shared::Result;

use crate::context::Context;
use crate::output::{API_VERSION, Output};

pub fn run(context: &Context) -> Result<Output> {
    let build = context.wiring.build;
    Output::record(json!({
        "version": build.version,
        "commit": build.commit,
        "date": build.date,
        "api_version": API_VERSION,
    }))
}
