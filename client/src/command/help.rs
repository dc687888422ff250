//! Help pages of generated commands.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use clap::Command;
use yuan_catalog::{InputHelp, Listing, Manual, Resolution, clip};
use yuan_shared::field_path::plain_text;
use yuan_shared::operation::{Input, Kind, Operation, Place, Risk};
use yuan_shared::{Result, msg, shell};

use crate::context::Context;
use crate::line;
use crate::output::Outcome;
use crate::services::Opened;
use crate::words::Words;

const MOST_CHOICES: usize = 12;
/// The flags that a search row names.
const MOST_IN_A_ROW: usize = 12;
/// Past this many flags, the optional ones are listed by name alone.
const MOST_DESCRIBED: usize = 40;
/// How many flags must share an ending before it is said only once.
const FEWEST_FOLDED: usize = 3;
const FOLDED_WIDTH: usize = 106;
const LONGEST_FLAG_HELP: usize = 140;
const LONGEST_DESCRIPTION: usize = 600;

pub fn example(service: &str, listing: &Listing) -> String {
    format!(
        "yuan {service} {}",
        shell::join(listing.command.iter().chain(&listing.example))
    )
}

pub fn value_name(input: &Input) -> &'static str {
    match input.kind {
        _ if input.lookup.is_some() => "ID|NAME",
        _ if !input.choices.is_empty() => "CHOICE",
        Kind::Integer => "N",
        Kind::Number | Kind::Decimal => "NUMBER",
        Kind::Boolean => "BOOL",
        Kind::Date => "YYYY-MM-DD",
        Kind::DateTime => "TIME",
        Kind::Object => "JSON",
        Kind::File => "PATH",
        Kind::String | Kind::Any => "TEXT",
    }
}

pub fn lookup_prefixes(operation: &Operation, input: &Input) -> Vec<String> {
    let lookups = operation
        .lookups
        .iter()
        .filter(|lookup| Some(&lookup.name) == input.lookup.as_ref());
    lookups
        .flat_map(|lookup| &lookup.keys)
        .map(|key| format!("{}:", key.prefix))
        .collect()
}

fn choices(input: &Input) -> Vec<String> {
    let mut choices: Vec<_> = input
        .choices
        .iter()
        .take(MOST_CHOICES)
        .map(|choice| plain_text(&choice.value))
        .collect();
    choices.extend((input.choices.len() > MOST_CHOICES).then(|| "…".into()));
    choices
}

pub fn input(
    operation: &Operation,
    input: &Input,
    help: Option<&InputHelp>,
    words: Words,
) -> String {
    let choices = choices(input);
    let default = input
        .default
        .as_ref()
        .or(help.and_then(|help| help.default.as_ref()));
    let prefixes = lookup_prefixes(operation, input);
    let marks = [
        (input.required && !input.positional && input.default.is_none())
            .then(|| words.get("help.required")),
        input.deprecated.then(|| words.get("help.deprecated")),
        input.list.then(|| words.get("help.repeatable")),
        (!choices.is_empty()).then(|| choices.join("|")),
        (!prefixes.is_empty()).then(|| prefixes.join(" ")),
        default.map(|default| words.say(&msg!("help.default", value = plain_text(default)))),
    ];
    let description = help.map(|help| clip(words.pick(&help.description), LONGEST_FLAG_HELP));
    let marks = marks.into_iter().flatten().map(|mark| format!("[{mark}]"));
    description
        .into_iter()
        .filter(|text| !text.is_empty())
        .chain(marks)
        .collect::<Vec<_>>()
        .join(" ")
}

/// The flags that an example leaves out, and what may be given for those with choices or look-ups.
pub fn flags_beyond_example(operation: &Operation, listing: &Listing) -> String {
    let inputs = operation
        .inputs
        .iter()
        .filter(|input| !input.constant && !input.deprecated && input.place != Place::Header);
    let mut flags = inputs.filter_map(|input| {
        let values = [choices(input), lookup_prefixes(operation, input)].concat();
        let name = input.spelled();
        let is_shown = input.positional
            || listing
                .example
                .iter()
                .any(|word| word.split('=').next() == Some(&name));
        match values.is_empty() {
            true => (!is_shown).then_some(name),
            false => Some(format!("{name}={}", values.join("|"))),
        }
    });
    let shown: Vec<_> = flags.by_ref().take(MOST_IN_A_ROW).collect();
    shown
        .into_iter()
        .chain(flags.next().map(|_| "…".into()))
        .collect::<Vec<_>>()
        .join(" ")
}

/// Adds what a command's page has besides its flags.
pub fn describe(
    mut command: Command,
    opened: &Opened,
    operation: &Operation,
    manual: &Manual,
    words: Words,
) -> Command {
    let (service, listing) = (&opened.service.name, &manual.listing);
    let summary = words.pick(&listing.summary);
    let mut facts = vec![
        format!("{} {}", operation.method, operation.path),
        words.get(&format!(
            "help.risk.{}",
            plain_text(&serde_json::json!(operation.risk))
        )),
    ];
    facts.extend(
        operation
            .access
            .scopes
            .first()
            .filter(|scopes| !scopes.is_empty())
            .map(|scopes| scopes.join(" ")),
    );
    facts.extend(operation.deprecated.then(|| words.get("help.deprecated")));
    let description = Some(clip(&manual.description, LONGEST_DESCRIPTION))
        .filter(|text| !text.is_empty() && *text != listing.summary.en);
    let about: Vec<_> = [
        Some(summary.to_owned()),
        description,
        Some(facts.join(" · ")),
    ]
    .into_iter()
    .flatten()
    .collect();
    let name = format!("{service} {}", shell::join(&operation.command));
    let arguments = operation
        .inputs
        .iter()
        .filter(|input| input.positional && !input.constant)
        .map(|input| format!(" {}", input.argument_name()));
    let mut after = Vec::new();
    let optional: Vec<_> = operation
        .inputs
        .iter()
        .filter(|input| !input.required && !input.positional && !input.constant)
        .collect();
    if optional.len() > MOST_DESCRIBED {
        let ids: HashSet<_> = optional
            .iter()
            .map(|input| super::declare::flag_id(input))
            .collect();
        command = command.mut_args(|arg| {
            if ids.contains(arg.get_id().as_str()) {
                arg.hide(true)
            } else {
                arg
            }
        });
        after.push(format!(
            "{}\n{}",
            words.say(&msg!(
                "help.more_flags",
                count = optional.len(),
                command = name
            )),
            folded(&optional, words)
        ));
    }
    let required = operation
        .inputs
        .iter()
        .filter(|input| input.required && input.default.is_none());
    let required: HashSet<_> = required.map(super::declare::flag_id).collect();
    let (mut common, mut arguments_seen) = (Vec::new(), 0);
    command = command.mut_args(|arg| match arg.get_help_heading() {
        _ if arg.is_positional() => {
            arguments_seen += 1;
            arg.index(arguments_seen)
                .display_order(arguments_seen)
                .required(true)
        }
        // They are the same on every page, and would be half of each.
        Some(_) => {
            common.extend(
                arg.get_long()
                    .filter(|_| !arg.is_hide_set())
                    .map(|name| format!("--{name}")),
            );
            arg.hide(true)
        }
        None if required.contains(arg.get_id().as_str()) => arg,
        None => {
            let order = arg.get_display_order() + operation.inputs.len();
            arg.display_order(order)
        }
    });
    let first = example(service, listing);
    let examples = match operation.risk {
        Risk::Read if operation.paging.is_some() => {
            vec![first.clone(), format!("{first} --page-all --out rows.csv")]
        }
        Risk::Read => vec![first],
        _ => vec![format!("{first} --dry-run"), format!("{first} --yes")],
    };
    after.extend([
        words.say(&msg!("help.common_flags", flags = common.join(" "))),
        line::examples(examples),
    ]);
    command
        // However long the flags, each keeps its description on its own line.
        .term_width(0)
        .about(about.join("\n"))
        .override_usage(format!(
            "yuan {name}{} [FLAGS]",
            arguments.collect::<String>()
        ))
        .after_help(after.join("\n\n"))
}

/// Flags by name. Many services repeat each filter with endings such as `-gt` and `-not`, which are said once.
fn folded(inputs: &[&Input], words: Words) -> String {
    let flags: BTreeSet<_> = inputs.iter().map(|input| input.flag.as_str()).collect();
    let variants = || {
        flags
            .iter()
            .filter_map(|flag| flag.rsplit_once('-'))
            .filter(|(stem, _)| flags.contains(stem))
    };
    let mut uses = HashMap::<_, usize>::new();
    variants().for_each(|(_, ending)| *uses.entry(ending).or_default() += 1);
    let mut endings: BTreeMap<_, _> = flags.iter().map(|flag| (*flag, Vec::new())).collect();
    let mut plain = flags.clone();
    for (stem, ending) in variants().filter(|(_, ending)| uses[ending] >= FEWEST_FOLDED) {
        endings.entry(stem).or_default().push(ending);
        plain.remove(format!("{stem}-{ending}").as_str());
    }
    let mut families = BTreeMap::<_, Vec<_>>::new();
    for (stem, endings) in endings
        .into_iter()
        .filter(|(stem, endings)| plain.contains(stem) || !endings.is_empty())
    {
        families
            .entry((endings.len(), endings))
            .or_default()
            .push(stem);
    }
    let mut lines = Vec::new();
    for ((count, endings), stems) in families {
        lines.extend(
            (count > 0)
                .then(|| words.say(&msg!("help.with_endings", endings = endings.join(" -")))),
        );
        lines.push(String::new());
        for stem in stems {
            match lines
                .last_mut()
                .filter(|line| line.len() + stem.len() < FOLDED_WIDTH)
            {
                Some(line) => *line += &format!("  --{stem}"),
                None => lines.push(format!("  --{stem}")),
            }
        }
    }
    lines.join("\n")
}

/// Names with their descriptions beside them.
pub fn listed(rows: &[(String, String)]) -> String {
    let width = rows
        .iter()
        .map(|(name, _)| name.len())
        .max()
        .unwrap_or(0)
        .min(32);
    rows.iter()
        .map(|(name, about)| format!("  {name:width$}  {about}\n"))
        .collect()
}

/// The page of a service, or of a group within it.
pub fn group(context: &Context, opened: &Opened, path: &[String]) -> Result<Outcome> {
    let (words, service) = (context.words(), &opened.service.name);
    let children = opened.index.children(path)?;
    let row = |child: &yuan_catalog::Child| {
        let mark = if child.deprecated {
            format!(" [{}]", words.get("help.deprecated"))
        } else {
            String::new()
        };
        (
            child.name.clone(),
            format!("{}{mark}", words.pick(&child.summary)),
        )
    };
    let name = shell::join([service].into_iter().chain(path));
    let mut page = if path.is_empty() {
        format!("{}\n\n", words.pick(&opened.index.about()?.title))
    } else {
        String::new()
    };
    page += &format!(
        "{} yuan {name} COMMAND… [FLAGS]\n\n",
        words.get("help.usage")
    );
    for (heading, is_group) in [("help.commands", false), ("help.groups", true)] {
        let rows: Vec<_> = children
            .iter()
            .filter(|child| child.is_group == is_group)
            .map(row)
            .collect();
        if !rows.is_empty() {
            page += &format!("{}:\n{}\n", words.get(heading), listed(&rows));
        }
    }
    let mut examples = Vec::new();
    for child in children.iter().take(2) {
        let typed: Vec<_> = path
            .iter()
            .chain([&child.name])
            .map(String::as_str)
            .collect();
        examples.push(match opened.index.resolve(&typed)? {
            Resolution::Command { id, .. } => example(service, &opened.index.manual(id)?.listing),
            _ => format!("yuan {name} {} --help", child.name),
        });
    }
    examples.extend(children.first().map(|child| {
        format!(
            "yuan search {} --service {service}",
            path.last().unwrap_or(&child.name)
        )
    }));
    Outcome::text(format!("{page}{}\n", line::examples(examples)))
}
