//! `yuan api`: any request, through the same gate.

use clap::{ArgMatches, Command};
use yuan_shared::call::Arguments;
use yuan_shared::operation::Operation;
use yuan_shared::{Error, Result, Subtype, msg};

use super::Page;
use crate::command::{bind, declare};
use crate::context::Context;
use crate::flags::{Flag, Given};
use crate::output::{self, Outcome};
use crate::services;
use crate::words::Words;

const METHODS: [&str; 7] = ["GET", "POST", "PUT", "PATCH", "DELETE", "HEAD", "OPTIONS"];

pub fn declare(_: &Context, words: Words) -> Command {
    let examples = [
        "api GET /assets --service demo --param status=idle",
        "api POST /categories --service demo --field name=Drones --dry-run",
    ];
    let page = Page::new("api", words, &examples)
        .argument("METHOD")
        .argument("PATH")
        .flags(&[Flag("header", "NAME: VALUE…")]);
    declare::with_own_flags(
        page.command
            .mut_arg("method", |arg| arg.value_parser(METHODS).ignore_case(true)),
        None,
        words,
    )
}

pub fn run(context: &Context, given: &ArgMatches) -> Result<Outcome> {
    let opened = services::chosen(context, given.text("service"))?;
    services::refresh::look_after(context, &opened);
    let (method, typed) = (
        given.text("method").unwrap_or_default().to_uppercase(),
        given.text("path").unwrap_or_default(),
    );
    let base = opened.service.base_url.as_str().trim_end_matches('/');
    let relative = typed
        .strip_prefix(base)
        .filter(|rest| rest.is_empty() || rest.starts_with(['/', '?']))
        .unwrap_or(typed);
    let (path, query) = relative.split_once('?').unwrap_or((relative, ""));
    if path.contains("://") || path.starts_with("//") {
        return Err(Error::new(
            Subtype::InvalidValue,
            msg!("api.other_address", base = base),
        ));
    }
    if matches!(path.as_bytes(), [drive, b':', b'/' | b'\\', ..] if drive.is_ascii_alphabetic()) {
        return Err(
            Error::new(Subtype::InvalidValue, msg!("api.windows_path", path = path))
                .hint(msg!("api.git_bash")),
        );
    }
    let path = format!(
        "/{}",
        path.trim_start_matches('/')
            .replace('\\', "%5C")
            .replace('#', "%23")
    );
    // The description still says what it knows of the path: its risk, scopes, paging and errors.
    let known = opened
        .index
        .route(&method, &path)?
        .map(|id| opened.index.operation(id))
        .transpose()?;
    let known = known.unwrap_or_else(|| Operation {
        risk: yuan_catalog::risk_of(&method, &path),
        ..Operation::default()
    });
    let body = known.body.clone().map(|body| yuan_shared::operation::Body {
        required: false,
        ..body
    });
    let operation = Operation {
        command: Vec::new(),
        inputs: Vec::new(),
        lookups: Vec::new(),
        read_back: None,
        poll: None,
        method,
        path,
        body,
        ..known
    };
    let header = |text: &&str| match text.split_once([':', '=']) {
        Some((name, value)) => Ok((name.trim().to_owned(), value.trim().to_owned())),
        None => Err(Error::new(
            Subtype::InvalidValue,
            msg!("usage.not_a_pair", name = "header", value = text),
        )),
    };
    let arguments = Arguments {
        params: url::form_urlencoded::parse(query.as_bytes())
            .into_owned()
            .collect(),
        headers: given
            .texts("header")
            .iter()
            .map(header)
            .collect::<Result<_>>()?,
        ..Arguments::default()
    };
    output::receive(
        context,
        bind::request(context, &opened, None, operation, arguments, given)?,
    )
}
