//! Running a generated command.

pub mod bind;
pub mod files;

use yuan_catalog::Resolution;
use yuan_shared::Result;
use yuan_shared::call::Arguments;

use self::bind::Target;
use crate::invocation::call::ServiceCall;
use crate::invocation::values::Form;
use crate::output::Output;
use crate::resolve;
use crate::run::Run;

pub fn run(run: &Run, call: &ServiceCall) -> Result<Output> {
    let error = match attempt(run, call) {
        Ok(output) => return Ok(output),
        Err(error) => error,
    };
    let Some(opened) = resolve::refreshed(run.context, &call.opened, &error)? else {
        return Err(error);
    };
    let words: Vec<_> = call.operation.command.iter().map(String::as_str).collect();
    let Resolution::Command { id, .. } = opened.index.resolve(&words)? else {
        return Err(error);
    };
    let newer = ServiceCall {
        operation: opened.index.operation(id)?,
        opened,
        id,
        ..call.clone()
    };
    // A value whose input is gone would be left out in silence.
    if newer.operation.command != call.operation.command
        || newer.given().count() < call.values.len()
    {
        return Err(error);
    }
    attempt(run, &newer)
}

pub fn target(call: &ServiceCall) -> Target {
    Target {
        opened: call.opened.clone(),
        id: Some(call.id),
        operation: call.operation.clone(),
        arguments: Arguments {
            values: call.values.clone(),
            ..Arguments::default()
        },
    }
}

fn attempt(run: &Run, call: &ServiceCall) -> Result<Output> {
    let mut output = bind::send(run, target(call), &call.flags)?;
    output.deprecated = call.deprecated();
    if run.options.form == Form::Table && !output.meta.dry_run {
        output.columns = call.opened.index.manual(call.id)?.columns;
    }
    Ok(output)
}
