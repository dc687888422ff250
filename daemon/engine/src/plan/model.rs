//! A plan while it is prepared or applied.

use std::fs::File;
use std::io;
use std::path::PathBuf;

use yuan_shared::attachment::Attachment;
use yuan_shared::call::Arguments;
use yuan_shared::{Error, Result, Subtype, files, msg};

use super::secrets::{PlanKey, without_secrets};
use crate::admit::Admitted;
use crate::resources::Resources;
use crate::run::Run;
use crate::store::plans::{PlanEntry, Status};
use crate::stored::StoredCall;
use crate::stored_plan::{Step, StoredCommand, Withheld};

pub struct Plan {
    pub entry: PlanEntry,
    pub commands: Vec<Command>,
    pub key: Option<PlanKey>,
}

pub struct Command {
    pub admitted: Admitted,
    /// Its steps depend on each other, so they go one at a time.
    pub is_serial: bool,
}

impl Command {
    pub fn new(admitted: Admitted) -> Self {
        Self {
            admitted,
            is_serial: false,
        }
    }

    pub fn stored(&self) -> StoredCommand {
        let mut call = self.admitted.call.clone();
        call.arguments = Arguments::default();
        StoredCommand {
            call: StoredCall::new(call),
            maker: self.admitted.session.identity.clone(),
            is_serial: self.is_serial,
        }
    }
}

/// A job's plan has the job's own ID, so that a later run of the job finds it.
pub fn id_for(run: &Run) -> String {
    match &run.job {
        Some(job) => job.id.replacen("job", "plan", 1),
        None => fresh_id(),
    }
}

pub fn fresh_id() -> String {
    format!("plan_{}", &uuid::Uuid::new_v4().simple().to_string()[..12])
}

impl Plan {
    pub fn new(run: &Run, id: String, commands: Vec<Command>) -> Self {
        let mut names: Vec<_> = commands
            .iter()
            .map(|command| yuan_shared::shell::yuan(command.admitted.call.command()))
            .collect();
        names.dedup();
        if names.len() > 3 {
            names.splice(2.., ["…".to_owned()]);
        }
        Self {
            entry: PlanEntry::new(id, names.join("; "), run.resources.clock.now()),
            commands,
            key: None,
        }
    }

    pub fn admitted(&self, step: &Step) -> &Admitted {
        &self.commands[step.command].admitted
    }

    /// Whether it is one command that is no batch, whose result is therefore the plan's.
    pub fn is_single(&self) -> bool {
        matches!(self.commands.as_slice(), [only] if only.admitted.call.options.batch.is_none())
            && self.entry.undoes.is_none()
    }

    /// The most requests that all its services take at once.
    pub fn width(&self) -> usize {
        let widths = self
            .commands
            .iter()
            .map(|command| command.admitted.window().widest());
        widths.min().unwrap_or(1)
    }

    /// Puts a step's secrets back.
    pub fn unseal(&self, step: &mut Step) -> Result<()> {
        let whole = match &step.withheld {
            Withheld::Nothing => return Ok(()),
            Withheld::Sealed(sealed) => self.key.as_ref().and_then(|key| key.open(sealed)),
            Withheld::Dropped => None,
        };
        step.arguments =
            whole.ok_or_else(|| Error::new(Subtype::InvalidValue, msg!("plan.inputs_not_kept")))?;
        step.withheld = Withheld::Nothing;
        Ok(())
    }

    /// The step as it may be stored. Without a key, its secrets are dropped.
    pub fn sealed(&self, mut step: Step) -> Result<Step> {
        if step.withheld == Withheld::Nothing
            && let Some(safe) = without_secrets(&self.admitted(&step).operation, &step.arguments)
        {
            step.withheld = match &self.key {
                Some(key) => Withheld::Sealed(key.seal(&step.arguments)?),
                None => Withheld::Dropped,
            };
            step.arguments = safe;
        }
        Ok(step)
    }

    pub async fn save_step(&self, run: &Run, step: &Step) -> Result<()> {
        run.resources
            .store
            .save_step(&self.entry.id, &self.sealed(step.clone())?)
            .await
    }
}

pub fn folder(resources: &Resources, id: &str) -> Result<PathBuf> {
    Ok(resources.home.plans()?.join(id))
}

/// Keeps the very bytes that were previewed.
pub fn keep_upload(run: &Run, id: &str, number: usize) -> Result<()> {
    let path = folder(&run.resources, id)?
        .join("uploads")
        .join(number.to_string());
    if let Some(attachment) = run.attachments.get(number)
        && !path.exists()
    {
        let mut file = files::open_private(&path)?;
        io::copy(&mut attachment.reader(), &mut file)
            .and_then(|_| file.sync_all())
            .map_err(|cause| files::unavailable(&path, cause))?;
    }
    Ok(())
}

/// The run, with the plan's uploads as its attachments.
pub fn with_uploads(run: &Run, id: &str) -> Result<Run> {
    let folder = folder(&run.resources, id)?.join("uploads");
    let mut attachments = Vec::new();
    let mut numbers: Vec<usize> = files::names_in(&folder)?
        .iter()
        .filter_map(|name| name.parse().ok())
        .collect();
    numbers.sort_unstable();
    for number in numbers {
        let path = folder.join(number.to_string());
        let upload = File::open(&path)
            .and_then(Attachment::new)
            .map_err(|cause| files::damaged(&path, cause))?;
        // The places before it held the rows of batches, which no step refers to.
        attachments.resize(number + 1, upload);
    }
    Ok(run.with_attachments(attachments))
}

/// Erases the secrets and uploads of a plan that will send nothing more.
pub async fn erase_inputs(resources: &Resources, entry: &mut PlanEntry) -> Result<()> {
    if entry.has_key {
        PlanKey::erase(resources, &entry.id).await?;
        entry.has_key = false;
    }
    files::remove(&folder(resources, &entry.id)?.join("uploads"))
}

pub async fn delete(resources: &Resources, mut entry: PlanEntry) -> Result<()> {
    erase_inputs(resources, &mut entry).await?;
    files::remove(&folder(resources, &entry.id)?)?;
    resources.store.delete_plan(&entry.id).await
}

pub async fn expire(resources: &Resources) -> Result<()> {
    for entry in resources.store.expired_plans().await? {
        delete(resources, entry).await?;
    }
    for mut entry in resources.store.plans_with_idle_key().await? {
        PlanKey::erase(resources, &entry.id).await?;
        entry.has_key = false;
        resources.store.save_plan(&entry, &[], &[]).await?;
    }
    Ok(())
}

/// The plan, or the one that used it up.
pub async fn find(resources: &Resources, id: &str) -> Result<PlanEntry> {
    let mut found = resources.store.plan(id).await?;
    if let Some(PlanEntry {
        status: Status::Used,
        successor: Some(user),
        ..
    }) = &found
    {
        found = resources.store.plan(user).await?;
    }
    found
        .filter(|entry| entry.status != Status::Preparing)
        .ok_or_else(|| {
            Error::new(Subtype::UnknownPlan, msg!("plan.unknown", id = id))
                .suggest(["plan", "list"])
        })
}

pub fn apply_command(id: &str) -> [&str; 4] {
    ["plan", "apply", id, "--yes"]
}
