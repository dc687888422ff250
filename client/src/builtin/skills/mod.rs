//! `yuan skills`.

pub mod copies;
pub mod embedded;
mod recipes;

use std::path::{Path, PathBuf};

use serde_json::json;
use yuan_shared::operation::Risk;
use yuan_shared::{Error, Result, Subtype, files, key, msg};

use self::copies::State;
use self::embedded::{MAIN_FILE, NAME, Skill};
use crate::context::Context;
use crate::invocation::builtin::machine::Skills;
use crate::output::Output;
use crate::run::Run;
use crate::services;
use crate::upkeep::Record;

pub fn run(run: &Run, given: &Skills) -> Result<Output> {
    let context = run.context;
    let skill = Skill::of(&context.wiring.build);
    match given {
        Skills::List => list(context, &skill),
        Skills::Read { name, part } => match name.as_ref().or(run.flags.service.as_ref()) {
            Some(service) if service != NAME => read_recipes(context, service, part.as_deref()),
            _ => read_skill(&skill, part.as_deref()),
        },
        Skills::Install { dir, .. } => install(run, &skill, dir.as_deref()),
    }
}

fn list(context: &Context, skill: &Skill) -> Result<Output> {
    let installed = Record::load(&context.home)
        .skills
        .into_iter()
        .filter_map(|folder| match copies::state(skill, &folder) {
            Ok(State::Absent) | Err(_) => None,
            Ok(state) => Some(json!({"path": folder, "state": state})),
        });
    let mut rows = vec![json!({
        "name": NAME,
        "description": skill.description(),
        "parts": skill.references().map(|(part, _)| part).collect::<Vec<_>>(),
        "command": format!("yuan skills read {NAME}"),
        "version": context.wiring.build.version,
        "installed": installed.collect::<Vec<_>>(),
    })];
    for name in services::all(context)? {
        let index = services::open(context, &name)?.index;
        let parts: Vec<_> = index
            .recipes()?
            .into_iter()
            .map(|recipe| recipe.name)
            .collect();
        if !parts.is_empty() {
            let description = context.words().say(&msg!(
                "skills.recipes_of",
                title = context.words().pick(&index.about()?.title)
            ));
            let command = format!("yuan skills read {name}");
            rows.push(json!({"name": name, "description": description, "parts": parts, "command": command}));
        }
    }
    Ok(Output::rows(rows)?.with_columns(&["name", "parts", "command"]))
}

fn unknown_part<'a>(name: &str, part: &str, parts: impl Iterator<Item = &'a str>) -> Error {
    Error::new(
        Subtype::InvalidValue,
        msg!("skills.unknown_part", name = name, part = part),
    )
    .choices(parts.collect::<Vec<_>>())
    .suggest(["skills", "read", name])
}

fn read_skill(skill: &Skill, part: Option<&str>) -> Result<Output> {
    let part = part.unwrap_or(MAIN_FILE);
    let reference = || {
        skill
            .references()
            .find(|(name, _)| *name == part)
            .map(|(_, text)| text)
    };
    let text = skill.files.get(part).map(String::as_str).or_else(reference);
    Output::text(
        text.ok_or_else(|| unknown_part(NAME, part, skill.references().map(|(name, _)| name)))?
            .into(),
    )
}

fn read_recipes(context: &Context, service: &str, part: Option<&str>) -> Result<Output> {
    let opened = services::open(context, service)?;
    let (recipes, words) = (opened.index.recipes()?, context.words());
    let sections = recipes
        .iter()
        .filter(|recipe| part.is_none_or(|part| recipe.name == part))
        .map(|recipe| recipes::section(&opened, recipe, words));
    match (sections.collect::<Result<String>>()?, part) {
        (text, _) if !text.is_empty() => Output::text(format!(
            "{}\n{text}",
            words.get(key!("skills.recipes_preface"))
        )),
        (_, Some(part)) => Err(unknown_part(
            service,
            part,
            recipes.iter().map(|recipe| recipe.name.as_str()),
        )),
        (_, None) => Output::text(format!(
            "{}\n",
            words.say(&msg!("skills.no_recipes", name = service))
        )),
    }
}

fn install(run: &Run, skill: &Skill, parent: Option<&Path>) -> Result<Output> {
    let context = run.context;
    let parents = match parent {
        Some(parent) => {
            vec![std::path::absolute(parent).map_err(|cause| files::unwritable(parent, cause))?]
        }
        None => copies::usual_parents()?,
    };
    let folders: Vec<_> = parents.iter().map(|parent| parent.join(NAME)).collect();
    let is_edited = |folder: &&PathBuf| matches!(copies::state(skill, folder), Ok(State::Edited));
    let edited: Vec<_> = folders.iter().filter(is_edited).collect();
    // Without `--yes` an edited copy is skipped, but no error may ask for `--yes` and leave it unmentioned.
    if !edited.is_empty() && (run.flags.yes || run.endangered_file().is_some()) {
        let message = msg!("skills.confirm_replace");
        run.gate(Risk::Destructive, message, json!({"edited": edited}))?;
    }
    run.guard_out_file()?;
    // A copy is of use even where the state folder is read-only, though it will not follow upgrades.
    let remember = |record: &mut Record| record.skills.extend(folders.clone());
    if Record::change(&context.home, remember).is_err() {
        context.notice(msg!("skills.not_recorded"));
    }
    let mut rows = Vec::new();
    for folder in folders {
        let result = match copies::state(skill, &folder)? {
            State::Current => "current",
            State::Edited if !run.flags.yes => {
                context.notice(msg!("skills.edited", path = folder.display()));
                "edited"
            }
            State::Absent => copies::write(skill, &folder).map(|()| "installed")?,
            State::Edited | State::Outdated => copies::write(skill, &folder).map(|()| "updated")?,
        };
        rows.push(json!({"name": NAME, "path": folder, "state": result}));
    }
    Output::rows(rows)
}
