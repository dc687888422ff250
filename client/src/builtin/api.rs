//! `yuan api`: any request, through the same gate.

use yuan_shared::call::Arguments;
use yuan_shared::operation::{Body, Input, Kind, Operation, Place};
use yuan_shared::{Error, Result, Subtype, msg};

use crate::call::bind::{self, Target};
use crate::invocation::builtin::work::{Api, Method};
use crate::invocation::values::{is_reference, name_of, tuples};
use crate::output::Output;
use crate::run::Run;
use crate::services::{Opened, refresh};

pub fn run(run: &Run, given: &Api) -> Result<Output> {
    bind::send(run, target(run, given)?, &given.flags)
}

/// In a plan's line, a segment of the path may be `{{N.path}}`. It becomes an input, which the engine expands.
pub fn target_in_plan(run: &Run, given: &Api) -> Result<Target> {
    let mut target = target(run, given)?;
    let operation = &mut target.operation;
    let mut segments: Vec<_> = operation.path.split('/').map(str::to_owned).collect();
    for (place, segment) in segments.iter_mut().enumerate() {
        if !is_reference(segment) {
            continue;
        }
        let name = format!("segment-{place}");
        let reference = std::mem::replace(segment, format!("{{{name}}}"));
        target
            .arguments
            .values
            .insert(name.clone(), reference.into());
        operation.inputs.push(Input {
            flag: name.clone(),
            name,
            place: Place::Path,
            kind: Kind::String,
            positional: true,
            required: true,
            ..Input::default()
        });
    }
    operation.path = segments.join("/");
    if let Some(read) = &mut operation.read_back {
        read.path.clone_from(&operation.path);
        read.inputs.clone_from(&operation.inputs);
    }
    Ok(target)
}

fn target(run: &Run, given: &Api) -> Result<Target> {
    let opened = run.service(None)?;
    refresh::look_after(run.context, &opened);
    let base = opened.service.base_url.as_str().trim_end_matches('/');
    let relative = match given.path.strip_prefix(base) {
        Some(rest) if rest.is_empty() || rest.starts_with(['/', '?']) => rest,
        _ => &given.path,
    };
    let (path, query) = relative.split_once('?').unwrap_or((relative, ""));
    let operation = operation(&opened, given.method, checked_path(path, base)?)?;
    let arguments = Arguments {
        params: url::form_urlencoded::parse(query.as_bytes())
            .into_owned()
            .collect(),
        headers: tuples(&given.header),
        ..Arguments::default()
    };
    Ok(Target {
        opened: opened.into(),
        id: None,
        operation,
        arguments,
    })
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
fn operation(opened: &Opened, method: Method, path: String) -> Result<Operation> {
    let changes_its_record = matches!(method, Method::Put | Method::Patch | Method::Delete);
    let method = name_of(&method);
    let mut known = match opened.index.route(&method, &path)? {
        Some(id) => opened.index.operation(id)?,
        None => Operation {
            risk: yuan_catalog::risk_of(&method, &path),
            ..Operation::default()
        },
    };
    let read_back = match known.read_back.take() {
        Some(read) if changes_its_record && is_same_route(&read.path, &known.path) => {
            Some(at_path(*read, path.clone()).into())
        }
        _ => None,
    };
    Ok(Operation {
        method,
        read_back,
        ..at_path(known, path)
    })
}

/// Two operations may give the parameters of one route different names.
fn is_same_route(one: &str, other: &str) -> bool {
    fn literals(path: &str) -> impl Iterator<Item = &str> {
        path.split(['{', '}']).step_by(2)
    }
    literals(one).eq(literals(other))
}

/// The operation at a concrete path, without its inputs and all that depends on them.
fn at_path(known: Operation, path: String) -> Operation {
    Operation {
        command: Vec::new(),
        inputs: Vec::new(),
        lookups: Vec::new(),
        read_back: None,
        listed_by: None,
        undo: None,
        poll: None,
        path,
        body: known.body.map(|body| Body {
            required: false,
            ..body
        }),
        ..known
    }
}
