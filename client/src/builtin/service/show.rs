//! `service list` and `service get`.

use serde::Serialize;
use serde_json::json;
use url::Url;
use yuan_shared::service::{Scheme, token_variable};
use yuan_shared::{Result, shell};

use crate::config::Config;
use crate::context::Context;
use crate::environment;
use crate::output::Output;
use crate::services::{self, Opened};

#[derive(Serialize)]
struct Brief {
    name: String,
    default: bool,
    title: String,
    base_url: Url,
    commands: usize,
}

#[derive(Serialize)]
struct Full<'a> {
    #[serde(flatten)]
    brief: Brief,
    version: &'a str,
    operations: usize,
    skipped: usize,
    #[serde(skip_serializing_if = "Option::is_none")]
    spec: Option<&'a Url>,
    #[serde(skip_serializing_if = "Option::is_none")]
    from: Option<&'a str>,
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    overlays: &'a [Url],
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    reads: &'a [yuan_catalog::Route],
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    insecure_http: bool,
    token: &'a Scheme,
    token_variable: String,
    device_login: bool,
    next: String,
}

/// A service that cannot be opened has a row too, with the reason.
pub fn list(context: &Context) -> Result<Output> {
    let row = |name: String| match services::open(context, &name)
        .and_then(|opened| brief(context, &opened))
    {
        Ok(brief) => json!(brief),
        Err(error) => json!({"name": name, "error": context.words().say(&error.message)}),
    };
    Output::rows(services::all(context)?.into_iter().map(row))
}

fn brief(context: &Context, Opened { service, index, .. }: &Opened) -> Result<Brief> {
    let about = index.about()?;
    // This very command may have changed the default, so the file is read again.
    let default = environment::variable("YUAN_SERVICE").or(Config::load(&context.home)?.service);
    Ok(Brief {
        name: service.name.clone(),
        default: default.as_ref() == Some(&service.name),
        title: context.words().pick(&about.title).into(),
        base_url: service.base_url.clone(),
        commands: about.commands,
    })
}

pub fn in_full(context: &Context, opened: &Opened) -> Result<Output> {
    let Opened {
        service,
        settings,
        index,
    } = opened;
    let (about, login) = (index.about()?, &service.conventions.login);
    Output::record(Full {
        brief: brief(context, opened)?,
        version: &about.version,
        operations: about.operations,
        skipped: about.skipped.len(),
        spec: settings.spec.as_ref(),
        from: settings.builtin.as_deref(),
        overlays: &settings.overlays,
        reads: &settings.reads,
        insecure_http: settings.insecure_http,
        token: &service.conventions.scheme,
        token_variable: token_variable(&service.name),
        device_login: login.issuer.is_some() || login.device.is_some(),
        next: shell::yuan([&service.name, "--help"]),
    })
}
