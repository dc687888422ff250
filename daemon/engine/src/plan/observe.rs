//! The second half of preparing a plan: reading each step's record, working out its effect, and saving it.

use std::time::Duration;

use futures_util::{StreamExt, stream};
use serde_json::Value;
use sha2::{Digest, Sha256};
use yuan_shared::event::{Event, Meta, Progress};
use yuan_shared::field_path::plain_text;
use yuan_shared::{Error, Result, Subtype, msg};

use super::check::invalidate;
use super::drafts::{Draft, Drafts, EarlierRow, Sender};
use super::fields::{self, departures, is_unchanged, name_of};
use super::model::{Plan, keep_upload};
use super::records::{Current, Records, path_values, version_of};
use super::secrets::{PlanKey, without_secrets};
use super::survey::{Survey, place_of};
use super::trial;
use super::view::Preview;
use crate::admit::Admitted;
use crate::counts::Counts;
use crate::request::update::{carry, is_update, needs_carrying, record_read};
use crate::run::Run;
use crate::sink::Sink;
use crate::store::plans::Status;
use crate::stored_plan::{Before, Follows, State, Step, Withheld};
use crate::task::cancelled;

const STEPS_SAVED_AT_ONCE: usize = 500;
/// A preview of one write is given without its record sooner than late.
const LONGEST_SINGLE_READ: Duration = Duration::from_secs(5);

#[derive(Clone, Copy, PartialEq)]
pub enum Purpose {
    /// Nothing is read or saved.
    DryRun,
    /// Every record is read, and the plan is saved if it can be.
    Preview,
    /// The same, and a service with a trial mode checks each step.
    Trial,
    /// It is sent next, so only updates read.
    Sending,
    /// The same, by this very process, so its secrets and uploads need not be kept.
    SendingHere,
}

pub struct Observing<'a> {
    pub purpose: Purpose,
    /// Whether the rows that its predecessor did count as done.
    pub carries_on: bool,
    pub leaves_out_conflicts: bool,
    pub sink: &'a dyn Sink,
}

#[derive(Default)]
pub struct Observed {
    pub preview: Preview,
    pub counts: Counts,
    pub has_invalid_rows: bool,
    /// Rows that another run sent lately.
    pub duplicates: u64,
    /// The first few steps that would overwrite a newer change.
    pub conflicts: Vec<Step>,
    /// The first step, with its secrets.
    pub first: Option<Step>,
    /// Its record.
    pub first_record: Option<Current>,
    pub meta: Meta,
    /// Why the plan is not on disk.
    pub unsaved: Option<Error>,
}

type Reading = Option<Result<Option<Current>>>;

impl Observing<'_> {
    pub async fn run(&self, run: &Run, plan: &mut Plan, drafts: &Drafts) -> Result<Observed> {
        let mut observed = Observed::default();
        let survey = Survey::of(plan, drafts)?;
        if self.purpose != Purpose::DryRun {
            let kept = self.keep_inputs(run, plan, &survey).await;
            self.note_unsaved(kept, &mut observed)?;
        }
        let fingerprint = self
            .observe_all(run, plan, drafts, survey, &mut observed)
            .await?;
        plan.entry.steps = observed.counts.total;
        plan.entry.fingerprint = fingerprint.hash;
        plan.entry.status = Status::Saved;
        if self.purpose == Purpose::SendingHere {
            plan.entry.start(run.resources.clock.now());
        }
        self.save(run, plan, fingerprint.unsaved_steps, &mut observed)
            .await?;
        if self.purpose != Purpose::DryRun && observed.unsaved.is_none() {
            observed.preview.saved_as(&plan.entry.id);
        }
        Ok(observed)
    }

    async fn keep_inputs(&self, run: &Run, plan: &mut Plan, survey: &Survey) -> Result<()> {
        if self.purpose == Purpose::SendingHere {
            return Ok(());
        }
        // The entry comes first, so that whatever a crash leaves behind expires with it.
        plan.entry.has_key = survey.has_secrets;
        if survey.has_secrets || !survey.uploads.is_empty() {
            run.resources.store.save_plan(&plan.entry, &[], &[]).await?;
        }
        if survey.has_secrets {
            plan.key = Some(PlanKey::create(run, &plan.entry.id).await?);
        }
        survey
            .uploads
            .iter()
            .try_for_each(|number| keep_upload(run, &plan.entry.id, *number))
    }

    /// Only a preview is still worth having when its plan cannot be saved.
    fn note_unsaved(&self, saved: Result<()>, observed: &mut Observed) -> Result<()> {
        match saved {
            Err(error) if self.is_preview() && error.subtype != Subtype::OtherKeychain => {
                observed.unsaved = Some(error);
                Ok(())
            }
            saved => saved,
        }
    }

    fn is_preview(&self) -> bool {
        matches!(self.purpose, Purpose::Preview | Purpose::Trial)
    }

    async fn save(
        &self,
        run: &Run,
        plan: &Plan,
        steps: Vec<Step>,
        observed: &mut Observed,
    ) -> Result<()> {
        if self.purpose == Purpose::DryRun || observed.unsaved.is_some() {
            return Ok(());
        }
        let commands: Vec<_> = match plan.entry.status {
            Status::Preparing => Vec::new(),
            _ => plan
                .commands
                .iter()
                .map(|command| command.stored())
                .collect(),
        };
        let saved = run
            .resources
            .store
            .save_plan(&plan.entry, &commands, &steps)
            .await;
        self.note_unsaved(saved, observed)
    }

    fn reads(&self, admitted: &Admitted, step: &Step) -> bool {
        let operation = &admitted.operation;
        let is_readable =
            step.is_planned() && step.deferred.is_none() && record_read(operation).is_some();
        is_readable
            && self.purpose != Purpose::DryRun
            && (is_update(operation) || (self.is_preview() && step.address.is_some()))
    }

    async fn observe_all(
        &self,
        run: &Run,
        plan: &Plan,
        drafts: &Drafts,
        mut survey: Survey,
        observed: &mut Observed,
    ) -> Result<Remainder> {
        let mut records: Vec<_> = plan
            .commands
            .iter()
            .map(|command| Records::new(&command.admitted))
            .collect();
        if survey.steps > 1 {
            for draft in drafts.iter()? {
                let step = draft?.step;
                if self.reads(plan.admitted(&step), &step) {
                    records[step.command].expect(&step);
                }
            }
            for records in &mut records {
                records.read_lists(run).await;
            }
        }
        let (records, is_single) = (&records, plan.is_single());
        let read = |draft: Result<Draft>| async move {
            let mut draft = draft?;
            let is_duplicate = self.settle_earlier(plan, &mut draft);
            let step = &draft.step;
            let mut reading = None;
            if self.reads(plan.admitted(step), step) {
                reading = Some(
                    self.read(run, plan, &records[step.command], step, is_single)
                        .await,
                );
            }
            let trial = match self.purpose {
                Purpose::Trial => {
                    trial::refusal(run, plan.admitted(step), step, reading.as_ref()).await
                }
                _ => None,
            };
            Result::<_>::Ok((draft, is_duplicate, reading, trial))
        };
        let mut readings = stream::iter(drafts.iter()?)
            .map(read)
            .buffered(plan.width())
            .boxed();
        let mut hash = Sha256::new();
        let mut steps = Vec::new();
        while let Some((draft, is_duplicate, reading, trial)) = readings.next().await.transpose()? {
            if run.stop.is_cancelled() {
                return Err(cancelled());
            }
            let Draft {
                mut step,
                fingerprint,
                ..
            } = draft;
            let admitted = plan.admitted(&step);
            hash.update(format!(
                "{fingerprint} {}\n",
                admitted.session.identity.label
            ));
            observed.duplicates += u64::from(is_duplicate);
            if observed.first.is_none() {
                observed.first_record = reading.clone().and_then(|reading| reading.ok()?);
            }
            let worked_out = self.work_out(admitted, &mut step, reading, &mut survey, observed);
            match worked_out
                .err()
                .or_else(|| self.weigh_trial(trial?, &step, observed))
            {
                Some(error) if step.reverses.is_some() => step.state = self.conflict(error),
                Some(error) => invalidate(plan, &mut step, error)?,
                None => {}
            }
            self.count(plan, &step, survey.steps, observed).await?;
            if self.purpose == Purpose::SendingHere && !step.arguments.uploads.is_empty() {
                step = Step {
                    withheld: Withheld::Dropped,
                    ..plan.sealed(step)?
                };
            }
            steps.push(plan.sealed(step)?);
            if steps.len() == STEPS_SAVED_AT_ONCE {
                self.save(run, plan, std::mem::take(&mut steps), observed)
                    .await?;
            }
        }
        Ok(Remainder {
            hash: hex::encode(hash.finalize()),
            unsaved_steps: steps,
        })
    }

    async fn read(
        &self,
        run: &Run,
        plan: &Plan,
        records: &Records<'_>,
        step: &Step,
        is_single: bool,
    ) -> Result<Option<Current>> {
        let is_needed =
            !self.is_preview() && needs_carrying(&plan.admitted(step).operation, &step.arguments);
        if !is_single || is_needed {
            return records.read(run, &step.arguments).await;
        }
        let limit = LONGEST_SINGLE_READ.min(run.longest_wait() / 2);
        let read =
            tokio::time::timeout(limit, records.read(&run.without_retries(), &step.arguments))
                .await;
        read.unwrap_or_else(|_| Err(Error::new(Subtype::Timeout, msg!("network.timeout"))))
    }

    /// Decides on a row that was sent before. Returns whether it is a duplicate that nobody has decided on.
    fn settle_earlier(&self, plan: &Plan, Draft { step, earlier, .. }: &mut Draft) -> bool {
        let Some(EarlierRow {
            entry,
            at,
            is_applied,
            is_guarded,
            sender,
        }) = *earlier
        else {
            return false;
        };
        let admitted = plan.admitted(step);
        let options = &admitted.call.options;
        let is_own = match sender {
            Sender::ThisJob => true,
            Sender::Predecessor => self.carries_on,
            Sender::Origin => !options.repeat,
            Sender::Other => false,
        };
        let skips_done = options.batch.as_ref().is_some_and(|batch| batch.skip_done);
        match (is_own || skips_done, is_applied) {
            (true, true) if sender != Sender::ThisJob || !step.is_planned() => {
                step.state = State::Done(at)
            }
            (true, _) => step.inherited = Some(entry),
            (false, _) => return step.is_planned() && !options.repeat && is_guarded,
        }
        false
    }

    /// Fills in the step's effect. An error makes it invalid.
    fn work_out(
        &self,
        admitted: &Admitted,
        step: &mut Step,
        reading: Reading,
        survey: &mut Survey,
        observed: &mut Observed,
    ) -> Result<()> {
        let operation = &*admitted.operation;
        let needs_record = needs_carrying(operation, &step.arguments);
        let current = match reading {
            Some(Err(error)) if needs_record && self.purpose == Purpose::SendingHere => {
                return Err(error);
            }
            Some(Err(error)) if step.reverses.is_some() => return Err(error),
            Some(Err(error)) => {
                if self.is_preview() {
                    observed
                        .meta
                        .add_notice(msg!("plan.unread", cause = error.subtype.name()));
                }
                None
            }
            Some(Ok(None)) => {
                self.without_record(admitted, step, observed)?;
                None
            }
            Some(Ok(current)) => current,
            None => None,
        };
        let place = step
            .address
            .as_deref()
            .and_then(place_of)
            .filter(|place| survey.repeated.contains(place));
        let foreseen = place.and_then(|place| survey.foreseen.get(&place));
        if let Some(foreseen) = foreseen {
            let first_seen = current
                .as_ref()
                .map(|current| fields::before(operation, &step.written, &current.record));
            step.follows = Some(Follows {
                is_foreseen: foreseen.is_some(),
                first_seen: first_seen.unwrap_or_default(),
            });
        }
        let is_foreseen = step
            .follows
            .as_ref()
            .is_none_or(|follows| follows.is_foreseen);
        let mut record = None;
        if let Some(Current { record: read, etag }) = current {
            step.etag = etag;
            step.record = name_of(&fields::masked(operation, read.clone())).or(step.record.take());
            let record = record.insert(foreseen.cloned().flatten().unwrap_or(read));
            take_record(operation, step, record)?;
            if is_foreseen && step.inherited.is_none() {
                self.compare(admitted, step, record);
            }
        }
        if step.record.is_none() {
            let path: Vec<_> = path_values(
                operation,
                &without_secrets(operation, &step.arguments)
                    .unwrap_or_else(|| step.arguments.clone()),
            )
            .map(plain_text)
            .collect();
            let by_path = step
                .address
                .as_ref()
                .and_then(|_| Some(path.join("/")).filter(|path| !path.is_empty()));
            step.record = by_path.or_else(|| name_of(&step.written.clone().into()));
        }
        if let Some(place) = place
            && step.is_planned()
        {
            let mut after = if is_foreseen && is_update(operation) {
                record
            } else {
                None
            };
            if let Some(after) = &mut after {
                fields::apply(operation, &step.written, after);
            }
            survey.foreseen.insert(place, after);
        }
        Ok(())
    }

    fn without_record(
        &self,
        admitted: &Admitted,
        step: &mut Step,
        observed: &mut Observed,
    ) -> Result<()> {
        match (admitted.operation.method.as_str(), &step.reverses) {
            ("DELETE", Some(_)) => step.state = State::Unchanged,
            (_, Some(_)) if is_update(&admitted.operation) => {
                return Err(Error::new(Subtype::UndoConflict, msg!("plan.record_gone")));
            }
            ("PUT", _) => step.before = Before::Absent,
            _ if self.is_preview() => observed
                .meta
                .add_notice(msg!("plan.unread", cause = Subtype::NotFound.name())),
            _ => {}
        }
        Ok(())
    }

    /// Decides whether the step is needed, and whether it would overwrite a newer change.
    fn compare(&self, admitted: &Admitted, step: &mut Step, record: &Value) {
        let operation = &admitted.operation;
        let exported = step.row.as_ref().and_then(|row| row.version.clone());
        let departed = step
            .reverses
            .as_ref()
            .map(|reversal| departures(operation, &reversal.expected, record));
        // One confirmed command is sent whatever its record holds.
        let is_plain_command = step.row.is_none() && !self.is_preview();
        if is_unchanged(operation, step) && !is_plain_command {
            step.state = State::Unchanged;
        } else if let Some(changes) = departed.filter(|changes| !changes.is_empty()) {
            let names: Vec<_> = changes.iter().map(|change| change.field.as_str()).collect();
            let error = Error::new(
                Subtype::UndoConflict,
                msg!("plan.changed_since", fields = names.join(", ")),
            );
            step.state = self.conflict(error.detail("changes", changes));
        } else if let Some((exported, now)) = exported.zip(version_of(record))
            && exported != now
        {
            step.state = State::Conflict(Error::new(
                Subtype::Conflict,
                msg!("plan.old_version", exported = exported, now = now),
            ));
        }
    }

    fn conflict(&self, error: Error) -> State {
        if self.leaves_out_conflicts {
            State::LeftOut(error)
        } else {
            State::Conflict(error)
        }
    }

    /// A step that comes after others may be refused only because they have not been done.
    fn weigh_trial(&self, refusal: Error, step: &Step, observed: &mut Observed) -> Option<Error> {
        let is_refusal = refusal.delivery == Some(yuan_shared::Delivery::Refused);
        if !step.is_planned() {
            return None;
        }
        if is_refusal && step.command == 0 && step.follows.is_none() {
            return Some(refusal);
        }
        let cause =
            super::view::reason_in(&refusal).unwrap_or_else(|| refusal.subtype.name().into());
        observed
            .meta
            .add_notice(msg!("plan.trial_failed", step = step.number, cause = cause));
        None
    }

    async fn count(
        &self,
        plan: &Plan,
        step: &Step,
        total: u64,
        observed: &mut Observed,
    ) -> Result<()> {
        let Admitted { call, .. } = plan.admitted(step);
        let counts = &mut observed.counts;
        counts.total += 1;
        match &step.state {
            State::Planned => {}
            State::Unchanged => counts.unchanged += 1,
            State::Done(at) => counts.skip(*at),
            State::LeftOut(_) | State::Invalid(_) => counts.invalid += 1,
            State::Conflict(_) => counts.failed += 1,
        }
        if matches!(step.state, State::Conflict(_)) && observed.conflicts.len() < 10 {
            observed.conflicts.push(step.clone());
        }
        observed.has_invalid_rows |= matches!(step.state, State::Invalid(_));
        observed.preview.add(call, step, None);
        observed.first.get_or_insert_with(|| step.clone());
        if total > 1 && self.is_preview() {
            let progress = Progress {
                done: observed.counts.total,
                total: Some(total),
                ..Progress::default()
            };
            self.sink.put(Event::Progress(progress)).await?;
        }
        Ok(())
    }
}

/// Sets what a step writes and what it replaces, from its record.
pub fn take_record(
    operation: &yuan_shared::operation::Operation,
    step: &mut Step,
    record: &Value,
) -> Result<()> {
    if needs_carrying(operation, &step.arguments) {
        step.written = fields::written(
            operation,
            &step.arguments,
            &carry(operation, &step.arguments, record)?,
        )?;
    }
    step.before = fields::before(operation, &step.written, record);
    Ok(())
}

struct Remainder {
    hash: String,
    unsaved_steps: Vec<Step>,
}
