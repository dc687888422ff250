//! A service's recipes as text, each with the command that previews its writes as one plan.

use yuan_catalog::{Recipe, Resolution};
use yuan_shared::operation::Risk;
use yuan_shared::{Result, key, shell};

use crate::services::Opened;
use crate::words::Words;

pub fn section(opened: &Opened, recipe: &Recipe, words: Words) -> Result<String> {
    let service = &opened.service.name;
    let mut text = format!("\n## {}: {}\n\n", recipe.name, words.pick(&recipe.title));
    let mut steps = Vec::new();
    for (step, number) in recipe.steps.iter().zip(1..) {
        text += &format!("{number}. {}\n", step.say);
        let Some(run) = &step.run else { continue };
        text += &format!("   yuan {service} {run}\n");
        if writes(opened, run)? {
            steps.extend(["--step".to_owned(), format!("{service} {run}")]);
        }
    }
    if !steps.is_empty() {
        let command = ["plan", "create"]
            .into_iter()
            .chain(steps.iter().map(String::as_str));
        let label = words.get(key!("plan.of_recipe"));
        text += &format!("\n{label}\n   {}\n", shell::yuan(command));
    }
    Ok(text)
}

/// Whether a recipe's line is a write, and not merely the preview of one.
fn writes(opened: &Opened, line: &str) -> Result<bool> {
    let words = shlex::split(line).unwrap_or_default();
    if words
        .iter()
        .any(|word| word == "--dry-run" || word == "--diff")
    {
        return Ok(false);
    }
    let words = words.iter().map(String::as_str);
    let command: Vec<_> = words.take_while(|word| !word.starts_with('-')).collect();
    match opened.index.resolve(&command)? {
        Resolution::Command { id, .. } => Ok(opened.index.operation(id)?.risk != Risk::Read),
        Resolution::Group { .. } | Resolution::Unknown { .. } => Ok(false),
    }
}
