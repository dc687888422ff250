//! The help page of a generated command.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use clap::{Arg, Command};
use yuan_catalog::{InputHelp, Listing, Manual, clip};
use yuan_shared::field_path::plain_text;
use yuan_shared::operation::{Input, Operation, Place, Risk};
use yuan_shared::{key, msg, shell};

use super::page;
use crate::argv::declare;
use crate::invocation::call::inputs;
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
    let words = listing.command.iter().chain(&listing.example);
    format!("yuan {service} {}", shell::join(words))
}

pub fn lookup_prefixes(operation: &Operation, input: &Input) -> Vec<String> {
    let keys = operation
        .lookup_of(input)
        .into_iter()
        .flat_map(|lookup| &lookup.keys);
    keys.map(|key| format!("{}:", key.prefix)).collect()
}

fn choices(input: &Input) -> Vec<String> {
    let shown = input.choices.iter().take(MOST_CHOICES);
    let mut choices: Vec<_> = shown.map(|choice| plain_text(&choice.value)).collect();
    if input.choices.len() > MOST_CHOICES {
        choices.push("…".into());
    }
    choices
}

/// Whether the caller must give it.
fn is_required(input: &Input) -> bool {
    input.required && input.default.is_none()
}

fn about_input(
    operation: &Operation,
    input: &Input,
    help: Option<&InputHelp>,
    words: Words,
) -> String {
    let mut marks: Vec<String> = Vec::new();
    if is_required(input) && !input.positional {
        marks.push(words.get(key!("help.required")).into());
    }
    if input.deprecated {
        marks.push(words.get(key!("help.deprecated")).into());
    }
    if input.list {
        marks.push(words.get(key!("help.repeatable")).into());
    }
    marks.push(choices(input).join("|"));
    marks.push(lookup_prefixes(operation, input).join(" "));
    let of_service = help.and_then(|help| help.default.as_ref());
    if let Some(default) = input.default.as_ref().or(of_service) {
        marks.push(words.say(&msg!("help.default", value = plain_text(default))));
    }
    let mut text = help
        .map(|help| clip(words.pick(&help.description), LONGEST_FLAG_HELP))
        .unwrap_or_default();
    for mark in marks.iter().filter(|mark| !mark.is_empty()) {
        text += &format!(" [{mark}]");
    }
    text.trim_start().into()
}

/// The flags that an example leaves out, and what may be given for those with choices or look-ups.
pub fn flags_beyond_example(operation: &Operation, listing: &Listing) -> String {
    let mut flags = Vec::new();
    for input in inputs(operation) {
        if input.deprecated || input.place == Place::Header {
            continue;
        }
        let values = [choices(input), lookup_prefixes(operation, input)].concat();
        let name = input.spelled();
        let names_it = |word: &String| word.split('=').next() == Some(&name);
        if !values.is_empty() {
            flags.push(format!("{name}={}", values.join("|")));
        } else if !input.positional && !listing.example.iter().any(names_it) {
            flags.push(name);
        }
    }
    if flags.len() > MOST_IN_A_ROW {
        flags.truncate(MOST_IN_A_ROW);
        flags.push("…".into());
    }
    flags.join(" ")
}

/// The top of the page: the summary, the description, and a line of facts.
fn about(operation: &Operation, manual: &Manual, words: Words) -> String {
    let risk = match operation.risk {
        Risk::Read => key!("help.risk.read"),
        Risk::Write => key!("help.risk.write"),
        Risk::Destructive => key!("help.risk.destructive"),
    };
    let mut facts = vec![
        format!("{} {}", operation.method, operation.path),
        words.get(risk).into(),
    ];
    if let Some(scopes) = operation.access.scopes.first()
        && !scopes.is_empty()
    {
        facts.push(scopes.join(" "));
    }
    if operation.deprecated {
        facts.push(words.get(key!("help.deprecated")).into());
    }
    let summary = &manual.listing.summary;
    let mut lines = vec![words.pick(summary).to_owned()];
    let description = clip(&manual.description, LONGEST_DESCRIPTION);
    if !description.is_empty() && description != summary.en {
        lines.push(description);
    }
    lines.push(facts.join(" · "));
    lines.join("\n")
}

fn examples(service: &str, operation: &Operation, listing: &Listing) -> Vec<String> {
    let first = example(service, listing);
    match operation.risk {
        Risk::Read if operation.paging.is_some() => {
            vec![first.clone(), format!("{first} --page-all --out rows.csv")]
        }
        Risk::Read => vec![first],
        _ => vec![format!("{first} --dry-run"), format!("{first} --yes")],
    }
}

/// Adds the help to a command that has all its flags.
pub fn describe(
    command: Command,
    service: &str,
    operation: &Operation,
    manual: &Manual,
    words: Words,
) -> Command {
    let name = format!("{service} {}", shell::join(&operation.command));
    let is_optional = |input: &Input| !input.required && !input.positional;
    let optional: Vec<_> = inputs(operation)
        .filter(|input| is_optional(input))
        .collect();
    let folds_optional = optional.len() > MOST_DESCRIBED;
    let mut places = HashMap::new();
    for (place, input) in operation.inputs.iter().enumerate() {
        places.insert(declare::flag_id(input), place);
        places.insert(declare::argument_id(input), place);
    }
    let describe_arg = |arg: Arg| {
        // yuan's own flags are the same on every page, and would be half of each.
        let Some(&place) = places.get(arg.get_id().as_str()) else {
            return arg.hide(true);
        };
        let input = &operation.inputs[place];
        let arg = arg.help(about_input(
            operation,
            input,
            manual.inputs.get(place),
            words,
        ));
        if arg.is_positional() {
            arg.required(true)
        } else if is_required(input) {
            arg.display_order(place)
        } else if folds_optional && is_optional(input) {
            arg.hide(true)
        } else {
            arg.display_order(operation.inputs.len() + place)
        }
    };

    let mut after = Vec::new();
    if folds_optional {
        let heading = msg!("help.more_flags", count = optional.len(), command = name);
        after.push(format!(
            "{}\n{}",
            words.say(&heading),
            folded(&optional, words)
        ));
    }
    let common: Vec<_> = declare::flags_of_concern(operation)
        .iter()
        .filter_map(Arg::get_long)
        .map(|name| format!("--{name}"))
        .collect();
    after.push(words.say(&msg!("help.common_flags", flags = common.join(" "))));
    after.push(page::examples(
        examples(service, operation, &manual.listing),
        words,
    ));
    let arguments: String = inputs(operation)
        .filter(|input| input.positional)
        .map(|input| format!(" {}", input.argument_name()))
        .collect();
    page::with_headings(command.mut_args(describe_arg), words)
        // However long the flags, each keeps its description on its own line.
        .term_width(0)
        .about(about(operation, manual, words))
        .override_usage(format!("yuan {name}{arguments} [FLAGS]"))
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
    for (_, ending) in variants() {
        *uses.entry(ending).or_default() += 1;
    }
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
        if count > 0 {
            lines.push(words.say(&msg!("help.with_endings", endings = endings.join(" -"))));
        }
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
