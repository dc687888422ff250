//! `yuan api`: any request, through the same gate.

use yuan_shared::call::Arguments;
use yuan_shared::operation::{Body, Operation};
use yuan_shared::{Error, Result, Subtype, msg};

use crate::call::bind::{self, Target};
use crate::invocation::builtin::work::Api;
use crate::invocation::values::{name_of, tuples};
use crate::output::Output;
use crate::run::Run;
use crate::services::{Opened, refresh};

pub fn run(run: &Run, given: &Api) -> Result<Output> {
    let opened = run.service(None)?;
    refresh::look_after(run.context, &opened);
    let base = opened.service.base_url.as_str().trim_end_matches('/');
    let relative = match given.path.strip_prefix(base) {
        Some(rest) if rest.is_empty() || rest.starts_with(['/', '?']) => rest,
        _ => &given.path,
    };
    let (path, query) = relative.split_once('?').unwrap_or((relative, ""));
    let target = Target {
        opened: &opened,
        id: None,
        operation: operation(&opened, name_of(&given.method), checked_path(path, base)?)?,
    };
    let arguments = Arguments {
        params: url::form_urlencoded::parse(query.as_bytes())
            .into_owned()
            .collect(),
        headers: tuples(&given.header),
        ..Arguments::default()
    };
    bind::send(run, target, arguments, &given.flags)
}

/// A path under `base`, with one slash in front.
fn checked_path(path: &str, base: &str) -> Result<String> {
    if path.contains("://") || path.starts_with("//") {
        let message = msg!("api.other_address", base = base);
        return Err(Error::new(Subtype::InvalidValue, message));
    }
    if matches!(path.as_bytes(), [drive, b':', b'/' | b'\\', ..] if drive.is_ascii_alphabetic()) {
        let message = msg!("api.windows_path", path = path);
        return Err(Error::new(Subtype::InvalidValue, message).hint(msg!("api.git_bash")));
    }
    let escaped = path.replace('\\', "%5C").replace('#', "%23");
    Ok(format!("/{}", escaped.trim_start_matches('/')))
}

/// The description still says what it knows of the path: its risk, scopes, paging and errors.
fn operation(opened: &Opened, method: String, path: String) -> Result<Operation> {
    let known = match opened.index.route(&method, &path)? {
        Some(id) => opened.index.operation(id)?,
        None => Operation {
            risk: yuan_catalog::risk_of(&method, &path),
            ..Operation::default()
        },
    };
    Ok(Operation {
        command: Vec::new(),
        inputs: Vec::new(),
        lookups: Vec::new(),
        read_back: None,
        poll: None,
        method,
        path,
        body: known.body.map(|body| Body {
            required: false,
            ..body
        }),
        ..known
    })
}
