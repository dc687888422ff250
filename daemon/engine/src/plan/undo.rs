//! The plan that reverses another, last step first.

use std::collections::HashSet;

use futures_util::TryStreamExt;
use yuan_shared::backend::Applying;
use yuan_shared::call::{Call, Options};
use yuan_shared::{Error, Result, Subtype, msg};

use super::apply::{admit_as, lock, open_for, unconfirmed};
use super::drafts::{Draft, Drafts};
use super::fields;
use super::inverse::{Inverse, inverse, operation_of};
use super::model::{self, Command, Plan, fresh_id};
use super::observe::{Observing, Purpose};
use super::recheck::settle_doubts;
use super::view::StepView;
use crate::request::check::check;
use crate::run::Run;
use crate::sink::Sink;
use crate::store::plans::{Selection, Tracked};
use crate::stored_plan::{Reversal, State, Step};
use crate::write::Write;

const MOST_SHOWN: usize = 10;

/// Prepares and saves the undo of the plan `id`. It is returned only if the caller has confirmed it.
pub async fn undo(
    run: &Run,
    id: &str,
    skips_conflicts: bool,
    how: &Applying,
    sink: &dyn Sink,
) -> Result<Plan> {
    let original = open_for(run, id, how).await?;
    let id = &original.entry.id;
    let _lock = lock(run, id).await?;
    if model::find(&run.resources, id).await?.applied_at.is_none() {
        return Err(
            Error::new(Subtype::InvalidValue, msg!("plan.not_applied", id = id))
                .suggest(["plan", "get", id]),
        );
    }
    settle_doubts(run, &original).await?;
    let mut commands = Vec::new();
    for command in original.commands.iter().rev() {
        commands.push(inverse_command(run, command).await?);
    }
    let mut plan = Plan::new(run, fresh_id(), commands);
    plan.entry.undoes = Some(id.clone());
    let reversed = reverse(run, &original, &mut plan).await?;
    let skip = ["undo", id, "--skip-conflicts"];
    if reversed.irreversible > 0 && !skips_conflicts {
        let message = msg!(
            "plan.irreversible",
            count = reversed.irreversible,
            total = reversed.steps
        );
        return Err(Error::new(Subtype::Irreversible, message)
            .detail("steps", reversed.examples)
            .suggest(skip));
    }
    let observing = Observing {
        purpose: Purpose::Preview,
        carries_on: false,
        leaves_out_conflicts: skips_conflicts,
        sink,
    };
    let observed = observing.run(run, &mut plan, &reversed.drafts).await?;
    if let Some(unsaved) = observed.unsaved {
        return Err(unsaved);
    }
    if !observed.conflicts.is_empty() {
        let views: Vec<_> = observed
            .conflicts
            .iter()
            .map(|step| StepView::of(&plan.admitted(step).call, step, None))
            .collect();
        model::delete(&run.resources, plan.entry).await?;
        let message = msg!(
            "plan.conflicts",
            count = observed.counts.failed,
            total = observed.counts.total
        );
        return Err(Error::new(Subtype::UndoConflict, message)
            .detail("steps", views)
            .suggest(skip));
    }
    if how.is_confirmed {
        Ok(plan)
    } else {
        Err(unconfirmed(&plan, observed.preview))
    }
}

/// A command with no inverse keeps its place, for the steps that are left out.
async fn inverse_command(run: &Run, original: &Command) -> Result<Command> {
    let admitted = &original.admitted;
    let operation = operation_of(&admitted.operation).unwrap_or(&admitted.operation);
    let options = &admitted.call.options;
    let call = Call {
        // Which steps have been undone is known exactly, so the guard has no say.
        options: Options {
            intent: options.intent,
            scopes: options.scopes.clone(),
            repeat: true,
            ..Options::default()
        },
        ..Call::new(
            admitted.call.account.clone(),
            operation.clone(),
            Default::default(),
        )
    };
    admit_as(run, call, &admitted.session.identity).await
}

struct Reversed {
    drafts: Drafts,
    steps: u64,
    irreversible: u64,
    examples: Vec<StepView>,
}

async fn reverse(run: &Run, original: &Plan, plan: &mut Plan) -> Result<Reversed> {
    let Earlier { undone, in_doubt } = earlier_undos(run, &original.entry.id).await?;
    let mut reversed = Reversed {
        drafts: Drafts::new(&run.resources.home),
        steps: 0,
        irreversible: 0,
        examples: Vec::new(),
    };
    let mut steps = run
        .resources
        .store
        .plan_steps(&original.entry.id, Selection::LastFirst);
    while let Some(tracked) = steps.try_next().await? {
        if tracked.is_outstanding()
            || !tracked.step.is_planned()
            || undone.contains(&tracked.step.number)
        {
            continue;
        }
        let (step, call) = (&tracked.step, &original.admitted(&tracked.step).call);
        // A confirmed update is sent even where it changes nothing.
        if fields::is_unchanged(&call.operation, step) {
            continue;
        }
        reversed.steps += 1;
        let command = original.commands.len() - 1 - step.command;
        plan.commands[command].is_serial |= step
            .deferred
            .as_ref()
            .is_some_and(|deferred| !deferred.creators.is_empty());
        let blank = Step {
            number: reversed.steps,
            command,
            record: step.record.clone(),
            ..Step::default()
        };
        // A declared inverse that may have been applied would be done twice. Any other is held against its record.
        let is_safe =
            !in_doubt.contains(&step.number) || plan.admitted(&blank).operation.method != "POST";
        let found = tracked
            .sent
            .as_ref()
            .filter(|_| tracked.is_applied() && is_safe)
            .and_then(|sent| inverse(&call.operation, step, sent));
        let draft = found.and_then(|found| {
            draft_of(
                run,
                plan,
                &tracked,
                blank.clone(),
                found,
                call.operation.undo.is_some(),
            )
            .ok()
        });
        let draft = draft.unwrap_or_else(|| {
            reversed.irreversible += 1;
            if reversed.examples.len() < MOST_SHOWN {
                reversed
                    .examples
                    .push(StepView::of(call, step, tracked.sent.as_ref()));
            }
            let state = State::LeftOut(Error::new(
                Subtype::Irreversible,
                msg!("plan.irreversible", count = 1, total = 1),
            ));
            Draft {
                step: Step { state, ..blank },
                fingerprint: String::new(),
                earlier: None,
            }
        });
        reversed.drafts.push(&draft)?;
    }
    Ok(reversed)
}

/// Old values go back exactly as they were read. Only the arguments of another operation are checked.
fn draft_of(
    run: &Run,
    plan: &Plan,
    original: &Tracked,
    blank: Step,
    inverse: Inverse,
    is_another_operation: bool,
) -> Result<Draft> {
    let admitted = plan.admitted(&blank);
    let arguments = if is_another_operation {
        check(&admitted.operation, inverse.arguments, false)?
    } else {
        inverse.arguments
    };
    let mut write = Write::new(run, admitted, &arguments)?;
    write.resolve(&arguments)?;
    let step = Step {
        written: fields::written(&admitted.operation, &arguments, &arguments)?,
        arguments,
        asked: write.asked().into(),
        address: write.record().map(str::to_owned),
        reverses: Some(Reversal {
            step: original.step.number,
            expected: inverse.expected,
        }),
        ..blank
    };
    let undone = plan.entry.undoes.as_deref().unwrap_or_default();
    Ok(Draft {
        step,
        fingerprint: format!("{undone} {}", write.fingerprint()),
        earlier: None,
    })
}

/// What earlier undos of a plan did, by the numbers of its steps.
#[derive(Default)]
struct Earlier {
    undone: HashSet<u64>,
    in_doubt: HashSet<u64>,
}

async fn earlier_undos(run: &Run, id: &str) -> Result<Earlier> {
    let mut earlier = Earlier::default();
    for entry in run.resources.store.undos_of(id).await? {
        let _lock = lock(run, &entry.id).await?;
        let mut steps = run.resources.store.plan_steps(&entry.id, Selection::All);
        while let Some(tracked) = steps.try_next().await? {
            match &tracked.step.reverses {
                Some(reversal) if tracked.is_applied() => earlier.undone.insert(reversal.step),
                Some(reversal) if tracked.is_in_doubt() => earlier.in_doubt.insert(reversal.step),
                _ => false,
            };
        }
    }
    Ok(earlier)
}
