//! Steps with values that are known only once an earlier step is done.

use std::collections::HashMap;

use futures_util::TryStreamExt;
use indexmap::IndexMap;
use serde_json::Value;
use yuan_shared::Result;
use yuan_shared::call::Arguments;
use yuan_shared::operation::Operation;

use super::expansion::{expand, has_placeholder, placeholders};
use super::fields;
use super::model::Plan;
use crate::lookup::Resolver;
use crate::request::check::check;
use crate::run::Run;
use crate::store::plans::Selection;
use crate::stored_plan::{Expansion, Step};

/// Checks the values that can be checked now. It gives them, and apart from them those with a placeholder.
pub fn check_around_placeholders(
    operation: &Operation,
    mut arguments: Arguments,
    strip_unsafe: bool,
    expands: bool,
) -> Result<(Arguments, IndexMap<String, Value>)> {
    if !expands {
        return Ok((check(operation, arguments, strip_unsafe)?, IndexMap::new()));
    }
    let later: IndexMap<_, _> = arguments
        .values
        .extract_if(.., |_, value| has_placeholder(value))
        .collect();
    let in_body = |name: &str| {
        arguments
            .body
            .as_ref()
            .is_some_and(|body| has_placeholder(body.get(name).unwrap_or(body)))
    };
    let mut rest = operation.clone();
    rest.inputs.retain(|input| {
        !later.contains_key(&input.flag)
            && (arguments.values.contains_key(&input.flag) || !in_body(&input.name))
    });
    Ok((check(&rest, arguments, strip_unsafe)?, later))
}

/// Fills in the placeholders whose commands the plan `id` has done.
pub async fn expand_done(
    run: &Run,
    id: &str,
    operation: &Operation,
    step: &mut Step,
) -> Result<()> {
    let Some(deferred) = &step.deferred else {
        return Ok(());
    };
    let mut results = HashMap::new();
    for placeholder in placeholders(operation, &step.arguments, deferred.expansion) {
        let mut steps = run
            .resources
            .store
            .plan_steps(id, Selection::OfCommand(placeholder.command));
        match steps.try_next().await? {
            Some(tracked) if tracked.is_applied() => drop(results.insert(
                placeholder.command,
                tracked.sent.and_then(|sent| sent.result),
            )),
            // A step that was not needed has no result either.
            Some(tracked) if !tracked.step.is_planned() => {
                drop(results.insert(placeholder.command, None))
            }
            _ => {}
        }
    }
    expand(
        operation,
        &mut step.arguments,
        deferred.expansion,
        &mut |placeholder| {
            let result = results.get(&placeholder.command);
            result
                .map(|result| placeholder.value_in(result.as_ref().unwrap_or(&Value::Null)))
                .transpose()
        },
    )
}

/// Gives a deferred step all its values, now that the steps before it are done.
pub async fn complete(run: &Run, plan: &Plan, step: &mut Step) -> Result<()> {
    let admitted = plan.admitted(step);
    let operation = &admitted.operation;
    expand_done(run, &plan.entry.id, operation, step).await?;
    let typed = check(operation, step.arguments.clone(), true)?;
    step.arguments = Resolver::new(run, admitted)
        .resolve(&typed)
        .await?
        .arguments;
    step.written = fields::written(operation, &step.arguments, &step.arguments)?;
    if let Some(deferred) = &mut step.deferred {
        deferred.expansion = Expansion::None;
    }
    Ok(())
}
