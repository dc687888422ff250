//! `yuan skills`.

pub mod copies;
pub mod embedded;

use std::path::PathBuf;

use clap::{ArgMatches, Command};
use serde_json::json;
use yuan_catalog::Recipe;
use yuan_shared::{Error, Result, Subtype, files, msg};

use self::copies::Standing;
use self::embedded::{MAIN_FILE, NAME, Skill};
use super::{Page, verb};
use crate::context::Context;
use crate::flags::{Flag, Given};
use crate::output::Outcome;
use crate::services;
use crate::upkeep::Record;
use crate::words::Words;

pub fn declare(_: &Context, words: Words) -> Command {
    let reading = [
        "skills read yuan",
        "skills read yuan bulk",
        "skills read demo onboarding",
    ];
    Page::new("skills", words, &["skills install", reading[0]]).group([
        Page::new("skills list", words, &["skills list"]),
        Page::new("skills read", words, &reading)
            .argument("[NAME]")
            .argument("[PART]"),
        Page::new(
            "skills install",
            words,
            &["skills install", "skills install --dir .claude/skills"],
        )
        .flags(&[Flag("dir", "DIR"), Flag("yes", "")])
        // `skills install yuan` is an easy guess to make.
        .with(|command| command.arg(clap::Arg::new("name").value_parser([NAME]).hide(true))),
    ])
}

pub fn run(context: &Context, given: &ArgMatches) -> Result<Outcome> {
    let (verb, given) = verb(given);
    let skill = Skill::of(&context.wiring.build);
    match (
        verb,
        given.text("name").or(given.text("service")).unwrap_or(NAME),
    ) {
        ("install", _) => install(context, &skill, given),
        ("read", NAME) => read_skill(&skill, given.text("part")),
        ("read", service) => read_recipes(context, service, given.text("part")),
        _ => list(context, &skill),
    }
}

fn list(context: &Context, skill: &Skill) -> Result<Outcome> {
    let installed = Record::load(&context.home)
        .skills
        .into_iter()
        .filter_map(|folder| {
            let standing = copies::standing(skill, &folder)
                .ok()
                .filter(|standing| *standing != Standing::Absent)?;
            Some(json!({"path": folder, "state": standing}))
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
    Ok(Outcome::rows(rows)?.with_columns(&["name", "parts", "command"]))
}

fn unknown_part<'a>(name: &str, part: &str, parts: impl Iterator<Item = &'a str>) -> Error {
    Error::new(
        Subtype::InvalidValue,
        msg!("skills.unknown_part", name = name, part = part),
    )
    .choices(parts.collect::<Vec<_>>())
    .suggest(["skills", "read", name])
}

fn read_skill(skill: &Skill, part: Option<&str>) -> Result<Outcome> {
    let part = part.unwrap_or(MAIN_FILE);
    let reference = || {
        skill
            .references()
            .find(|(name, _)| *name == part)
            .map(|(_, text)| text)
    };
    let text = skill.files.get(part).map(String::as_str).or_else(reference);
    Outcome::text(
        text.ok_or_else(|| unknown_part(NAME, part, skill.references().map(|(name, _)| name)))?
            .into(),
    )
}

fn read_recipes(context: &Context, service: &str, part: Option<&str>) -> Result<Outcome> {
    let recipes = services::open(context, service)?.index.recipes()?;
    let words = context.words();
    let section = |recipe: &Recipe| {
        let steps = recipe.steps.iter().zip(1..).map(|(step, number)| {
            let run = step
                .run
                .as_ref()
                .map(|run| format!("   yuan {service} {run}\n"));
            format!("{number}. {}\n{}", step.say, run.unwrap_or_default())
        });
        let title = words.pick(&recipe.title);
        format!(
            "\n## {}: {title}\n\n{}",
            recipe.name,
            steps.collect::<String>()
        )
    };
    let chosen = recipes
        .iter()
        .filter(|recipe| part.is_none_or(|part| recipe.name == part));
    match (chosen.map(section).collect::<String>(), part) {
        (text, _) if !text.is_empty() => {
            Outcome::text(format!("{}\n{text}", words.get("skills.recipes_preface")))
        }
        (_, Some(part)) => Err(unknown_part(
            service,
            part,
            recipes.iter().map(|recipe| recipe.name.as_str()),
        )),
        (_, None) => Outcome::text(format!(
            "{}\n",
            words.say(&msg!("skills.no_recipes", name = service))
        )),
    }
}

fn install(context: &Context, skill: &Skill, given: &ArgMatches) -> Result<Outcome> {
    let parents = match given.text("dir") {
        Some(dir) => {
            vec![std::path::absolute(dir).map_err(|cause| files::unwritable(dir.as_ref(), cause))?]
        }
        None => copies::usual_parents()?,
    };
    let folders: Vec<PathBuf> = parents.iter().map(|parent| parent.join(NAME)).collect();
    // A copy is of use even where the state folder is read-only, though it will not follow upgrades.
    if Record::change(&context.home, |record| {
        record.skills.extend(folders.clone())
    })
    .is_err()
    {
        context.notice(msg!("skills.not_recorded"));
    }
    let mut rows = Vec::new();
    for folder in folders {
        let state = match copies::standing(skill, &folder)? {
            Standing::Current => "current",
            Standing::Edited if !given.has("yes") => {
                context.notice(msg!("skills.edited", path = folder.display()));
                "edited"
            }
            Standing::Absent => copies::write(skill, &folder).map(|()| "installed")?,
            Standing::Edited | Standing::Outdated => {
                copies::write(skill, &folder).map(|()| "updated")?
            }
        };
        rows.push(json!({"name": NAME, "path": folder, "state": state}));
    }
    Outcome::rows(rows)
}
