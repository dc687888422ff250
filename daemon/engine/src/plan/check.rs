//! The first half of preparing a plan: checking each step and looking up its names. Nothing else is read.

use std::collections::HashMap;
use std::hash::BuildHasher;

use futures_util::{StreamExt, stream};
use serde::Serialize;
use serde_json::{Value, json};
use sha2::{Digest, Sha256};
use yuan_shared::backend::AuditOutcome;
use yuan_shared::call::{Arguments, BatchRow};
use yuan_shared::operation::Operation;
use yuan_shared::{Delivery, Error, ErrorType, Result, Subtype, msg};

use super::drafts::{Draft, Drafts, EarlierRow, Sender};
use super::expansion::placeholders;
use super::fields;
use super::model::Plan;
use super::pending::check_around_placeholders;
use crate::admit::Admitted;
use crate::batch::rows::{arguments_of, masked_cells, rows_of};
use crate::lookup::{Name, Resolver};
use crate::request::reference::split_prefix;
use crate::request::shown::ShownRequest;
use crate::request::update::is_update;
use crate::run::Run;
use crate::store::guard::Earlier;
use crate::store::plans::PlanEntry;
use crate::stored_plan::{Deferred, Expansion, Row, State, Step};
use crate::task::cancelled;
use crate::write::Write;

const SAMPLES: usize = 3;
const CHECKED_AT_ONCE: usize = 16;

pub struct Checked {
    pub drafts: Drafts,
    /// The first few requests.
    pub samples: Vec<Sample>,
    /// The earlier run of the same batch that this one carries on.
    pub predecessor: Option<PlanEntry>,
}

#[derive(Serialize)]
pub struct Sample {
    pub row: Option<u64>,
    pub request: ShownRequest,
    pub resolved: Vec<Name>,
}

/// A step that has been checked, but not yet told apart from others like it.
struct Unplaced<'a> {
    step: Step,
    write: Option<Write<'a>>,
    names: Vec<Name>,
    /// The names that no record has, with the error for each. An earlier step may create them.
    missing: Vec<Error>,
}

/// `expansions` says for each command where its placeholders may be.
pub async fn check(run: &Run, plan: &mut Plan, expansions: &[Expansion]) -> Result<Checked> {
    plan.entry.signature = signature(plan);
    let plan = &*plan;
    let mut predecessor = match &plan.entry.signature {
        Some(signature) => run.resources.store.latest_run(signature).await?,
        None => None,
    };
    predecessor.take_if(|entry| entry.is_complete() && entry.left_out == 0 && entry.is_received);
    let resolvers: Vec<_> = plan
        .commands
        .iter()
        .map(|command| Resolver::new(run, &command.admitted))
        .collect();
    let mut sources = Vec::new();
    for (number, command) in plan.commands.iter().enumerate() {
        let rows: Box<dyn Iterator<Item = Result<Option<BatchRow>>> + Send> =
            match &command.admitted.call.options.batch {
                Some(batch) => Box::new(rows_of(run, batch)?.map(|row| row.map(Some))),
                None => Box::new(std::iter::once(Ok(None))),
            };
        sources.push(stream::iter(rows).map(move |row| (number, row)).boxed());
    }
    let check_one = |(command, row): (usize, _)| {
        let expansion = expansions.get(command).copied().unwrap_or_default();
        Box::pin(check_step(
            run,
            plan,
            command,
            &resolvers[command],
            row,
            expansion,
        ))
    };
    let mut steps = stream::iter(sources)
        .flatten()
        .map(check_one)
        .buffered(CHECKED_AT_ONCE)
        .boxed();
    let mut placer = Placer::new(run, plan, predecessor);
    while let Some(unplaced) = steps.next().await.transpose()? {
        if run.stop.is_cancelled() {
            return Err(cancelled());
        }
        placer.place(unplaced).await?;
    }
    placer.finish().await
}

/// The same for a batch of the same path, command, flags and identity.
fn signature(plan: &Plan) -> Option<String> {
    let [only] = plan.commands.as_slice() else {
        return None;
    };
    let Admitted { call, session, .. } = &only.admitted;
    let batch = call.options.batch.as_ref()?;
    let parts = json!([
        batch.path,
        call.account.service.base_url,
        call.command(),
        call.operation.path,
        call.arguments,
        session.identity.label
    ]);
    Some(hex::encode(Sha256::digest(parts.to_string())))
}

/// Fails for a row only with what is no fault of the row.
async fn check_step<'a>(
    run: &'a Run,
    plan: &'a Plan,
    command: usize,
    resolver: &Resolver<'_>,
    row: Result<Option<BatchRow>>,
    expansion: Expansion,
) -> Result<Unplaced<'a>> {
    let admitted = &plan.commands[command].admitted;
    let Admitted {
        call, operation, ..
    } = admitted;
    let row = row?;
    let mut unplaced = Unplaced {
        step: Step {
            command,
            ..Step::default()
        },
        write: None,
        names: Vec::new(),
        missing: Vec::new(),
    };
    unplaced.step.row = row.as_ref().map(|row| Row {
        number: row.row,
        cells: masked_cells(operation, row),
        occurrence: row.occurrence.unwrap_or(0),
        version: row.version.clone(),
    });
    // Only what the line itself says is expanded, never a cell.
    let awaited = placeholders(operation, &call.arguments, expansion);
    for placeholder in &awaited {
        let earlier = plan.commands[..command].get(placeholder.command);
        if earlier.is_none_or(|earlier| earlier.admitted.call.options.batch.is_some()) {
            return Err(Error::new(
                Subtype::InvalidValue,
                msg!("plan.bad_placeholder", text = placeholder.text),
            ));
        }
    }
    let checking = async {
        let given = match &row {
            Some(row) => arguments_of(call, row)?,
            None => call.arguments.clone(),
        };
        if !awaited.is_empty() {
            if placeholders(operation, &given, expansion).len() > awaited.len() {
                return Err(Error::new(
                    Subtype::InvalidValue,
                    msg!("plan.placeholder_in_cell"),
                ));
            }
            unplaced.step.deferred = Some(Deferred {
                creators: Vec::new(),
                expansion,
            });
        }
        let (typed, later) = check_around_placeholders(
            operation,
            given,
            call.options.strip_unsafe,
            !awaited.is_empty(),
        )?;
        if awaited.is_empty() {
            unplaced.write = Some(Write::new(run, admitted, &typed)?);
        }
        let resolved = resolver.resolve_known(&typed).await?;
        (unplaced.names, unplaced.missing) = (resolved.names, resolved.missing);
        unplaced.step.arguments = resolved.arguments;
        unplaced.step.arguments.values.extend(later);
        if let Some(write) = &mut unplaced.write
            && unplaced.missing.is_empty()
        {
            write.resolve(&unplaced.step.arguments)?;
        }
        unplaced.step.written = fields::written(
            operation,
            &unplaced.step.arguments,
            &unplaced.step.arguments,
        )?;
        if resolver.restore_unchecked(&typed, &mut unplaced.step.arguments) {
            unplaced.step.deferred.get_or_insert_default();
        }
        Ok(())
    };
    if let Err(error) = checking.await {
        invalidate(plan, &mut unplaced.step, error)?;
    }
    Ok(unplaced)
}

/// A row can be invalid by itself. A command cannot.
pub fn invalidate(plan: &Plan, step: &mut Step, error: Error) -> Result<()> {
    let batch = plan.admitted(step).call.options.batch.as_ref();
    // A trial's refusal is the row's own fault too.
    let is_own_fault = error.subtype.error_type() == ErrorType::Validation
        || (error.subtype.error_type() == ErrorType::Api
            && error.delivery == Some(Delivery::Refused));
    match batch {
        Some(batch) if is_own_fault => {
            step.state = if batch.skip_invalid {
                State::LeftOut(error)
            } else {
                State::Invalid(error)
            };
            step.arguments = Arguments::default();
            Ok(())
        }
        _ if plan.commands.len() > 1 => Err(error.detail("command_number", step.command + 1)),
        _ => Err(error),
    }
}

/// Takes the steps in order, and relates each to those before it and to the ledger.
struct Placer<'a> {
    run: &'a Run,
    plan: &'a Plan,
    checked: Checked,
    count: u64,
    occurrences: HashMap<u128, u64>,
    /// The fields by which any of the plan's look-ups knows a record.
    key_fields: Vec<&'a yuan_shared::FieldPath>,
    /// The step that creates each name, by the name's hash.
    creators: HashMap<u64, u64>,
    /// How many of the predecessor's done rows are still in the file, with nothing written to their records since.
    carried: u64,
}

impl<'a> Placer<'a> {
    fn new(run: &'a Run, plan: &'a Plan, predecessor: Option<PlanEntry>) -> Self {
        let lookups = plan
            .commands
            .iter()
            .flat_map(|command| &command.admitted.operation.lookups);
        let mut key_fields = Vec::new();
        for key in lookups.flat_map(|lookup| &lookup.keys) {
            if !key_fields.contains(&&key.field) {
                key_fields.push(&key.field);
            }
        }
        let checked = Checked {
            drafts: Drafts::new(&run.resources.home),
            samples: Vec::new(),
            predecessor,
        };
        Self {
            run,
            plan,
            checked,
            count: 0,
            occurrences: HashMap::new(),
            key_fields,
            creators: HashMap::new(),
            carried: 0,
        }
    }

    async fn place(
        &mut self,
        Unplaced {
            mut step,
            mut write,
            names,
            missing,
        }: Unplaced<'_>,
    ) -> Result<()> {
        self.count += 1;
        step.number = self.count;
        let operation = &self.plan.admitted(&step).operation;
        for error in missing {
            match self.creator_of(&error) {
                Some(creator) => step.deferred.get_or_insert_default().creators.push(creator),
                None if step.is_planned() => invalidate(self.plan, &mut step, error)?,
                None => {}
            }
        }
        let mut earlier = None;
        let mut fingerprint = json!([operation.path, step.written]).to_string();
        let is_of_failed_file = step.row.as_ref().is_some_and(|row| row.occurrence > 0);
        if let Some(row) = &mut step.row {
            row.occurrence = row.occurrence.max(1);
        }
        if let Some(write) = &mut write {
            fingerprint = write.fingerprint().to_owned();
            step.asked = write.asked().to_owned();
            step.address = write.record().map(str::to_owned);
            if let Some(row) = &mut step.row {
                let seen = self
                    .occurrences
                    .entry(u128::from_str_radix(&fingerprint[..32], 16).map_err(Error::bug)?)
                    .or_default();
                *seen = row.occurrence.max(*seen + 1);
                row.occurrence = *seen;
                write.set_occurrence(*seen);
                // An invalid row is asked about too: a name that no longer resolves may be one that this very row changed.
                earlier = write
                    .latest()
                    .await?
                    .and_then(|found| self.judge(operation, write, &found, is_of_failed_file));
            }
            step.record = name_in_path(operation, &names);
            if step.is_planned() && earlier.is_none() && self.checked.samples.len() < SAMPLES {
                let row = step.row.as_ref().map(|row| row.number);
                self.checked.samples.push(Sample {
                    row,
                    request: write.shown(),
                    resolved: names,
                });
            }
        }
        if step.is_planned() && step.address.is_none() {
            self.note_names_created(&step);
        }
        self.checked.drafts.push(&Draft {
            step,
            fingerprint,
            earlier,
        })
    }

    fn judge(
        &mut self,
        operation: &Operation,
        write: &Write,
        found: &Earlier,
        is_of_failed_file: bool,
    ) -> Option<EarlierRow> {
        let is_applied = found.outcome == AuditOutcome::Succeeded;
        let is_of_predecessor = self
            .checked
            .predecessor
            .as_ref()
            .is_some_and(|entry| found.run.as_ref() == Some(&entry.run));
        let sender = match () {
            () if found.is_same_job => Sender::ThisJob,
            () if found.is_lifted || !found.is_recent(self.run.resources.clock.now()) => {
                return None;
            }
            () if is_of_predecessor => {
                self.carried += u64::from(is_applied);
                Sender::Predecessor
            }
            () if !write.is_guarded() => return None,
            () if is_of_failed_file && found.is_same_identity && !is_applied => Sender::Origin,
            () => Sender::Other,
        };
        // An update is held against its record, and not against what was sent before.
        (!is_update(operation) || sender == Sender::ThisJob).then_some(EarlierRow {
            entry: found.entry,
            at: found.at,
            is_applied,
            is_guarded: write.is_guarded(),
            sender,
        })
    }

    fn note_names_created(&mut self, step: &Step) {
        let written = Value::Object(step.written.clone());
        for field in &self.key_fields {
            if let Some(name) = field.get(&written) {
                self.creators.insert(
                    hash_of(&yuan_shared::field_path::plain_text(name)),
                    step.number,
                );
            }
        }
    }

    fn creator_of(&self, no_match: &Error) -> Option<u64> {
        let typed = no_match.details.get("value")?.as_str()?;
        let name = split_prefix(typed).map(|(_, name)| name);
        [Some(typed), name]
            .into_iter()
            .flatten()
            .find_map(|name| self.creators.get(&hash_of(name)).copied())
    }

    async fn finish(mut self) -> Result<Checked> {
        if let Some(predecessor) = &self.checked.predecessor
            && self
                .run
                .resources
                .store
                .count_done_rows(&predecessor.run)
                .await?
                != self.carried
        {
            self.checked.predecessor = None;
        }
        Ok(self.checked)
    }
}

fn hash_of(name: &str) -> u64 {
    foldhash::quality::FixedState::default().hash_one(name.trim())
}

/// The name by which the command itself gave its record.
fn name_in_path(operation: &Operation, names: &[Name]) -> Option<String> {
    let is_of_record = |name: &&Name| {
        operation
            .inputs
            .iter()
            .any(|input| input.positional && input.flag == name.field)
    };
    let name = names.iter().rfind(is_of_record)?;
    Some(
        name.name
            .as_ref()
            .map_or_else(|| name.given.clone(), yuan_shared::field_path::plain_text),
    )
}
