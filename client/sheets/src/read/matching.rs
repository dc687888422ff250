//! Which input each column fills.

use std::collections::{HashMap, HashSet};

use yuan_shared::operation::{Input, Kind};
use yuan_shared::{Amendment, ColumnFix, Error, Message, Result, Subtype, limits, msg};

use super::Reading;
use super::open::invalid;
use crate::heading::{self, loose};
use crate::source::{ADDED, OCCURRENCE};

/// Past this many unmatched columns, an error lists the objects that they belong to.
const MOST_LISTED: usize = 20;

pub struct Column<'a> {
    pub place: usize,
    pub name: String,
    pub role: Role<'a>,
}

pub enum Role<'a> {
    Fills(Target<'a>),
    Ignored,
    /// The service reports it, but the command cannot set it.
    ReadOnly,
    /// Added to a file of failed rows, for people to read.
    Remark,
    Occurrence,
    /// With the column that already fills what it would, if one does.
    Unmatched(Option<String>),
}

/// An input, or a field within one that takes an object.
#[derive(Clone)]
pub struct Target<'a> {
    pub input: &'a Input,
    pub within: Vec<String>,
}

/// How well a heading names its input, best first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Fit {
    Mapped,
    Flag,
    Name,
    Spelling,
    Title,
}

impl Column<'_> {
    pub fn is_added(&self) -> bool {
        matches!(self.role, Role::Remark | Role::Occurrence)
    }
}

impl Target<'_> {
    /// As the `field` of an error names it.
    pub fn field(&self) -> String {
        self.within
            .iter()
            .fold(self.input.flag.clone(), |path, key| format!("{path}.{key}"))
    }
}

pub fn at<'c, 'a>(columns: &'c [Column<'a>], place: usize) -> Option<&'c Column<'a>> {
    columns
        .binary_search_by_key(&place, |column| column.place)
        .ok()
        .map(|at| &columns[at])
}

/// The headings that mean something to a command.
pub struct Vocabulary<'a> {
    inputs: Vec<&'a Input>,
    /// Loose spellings, each with the input that has the best claim to it.
    spellings: HashMap<String, (Fit, &'a Input)>,
    /// Loose spellings of the columns that the command line names.
    named: HashSet<String>,
}

impl<'a> Vocabulary<'a> {
    pub fn new(how: &Reading<'a>) -> Self {
        let inputs: Vec<_> = how
            .operation
            .inputs
            .iter()
            .filter(|it| !it.constant && it.kind != Kind::File)
            .collect();
        let flags = inputs
            .iter()
            .map(|&input| (&input.flag, Fit::Spelling, input));
        let names = inputs
            .iter()
            .map(|&input| (&input.name, Fit::Spelling, input));
        let titles = inputs.iter().flat_map(|&input| {
            input
                .titles
                .iter()
                .map(move |title| (title, Fit::Title, input))
        });
        let mut spellings = HashMap::new();
        for (word, fit, input) in flags.chain(names).chain(titles) {
            spellings.entry(loose(word)).or_insert((fit, input));
        }
        let named = how
            .map
            .iter()
            .map(|(column, _)| column)
            .chain(how.ignore)
            .map(|column| loose(column));
        Self {
            inputs,
            spellings,
            named: named.collect(),
        }
    }

    pub fn knows(&self, name: &str) -> bool {
        self.named.contains(&loose(name)) || self.resolve(name).is_some()
    }

    fn input(&self, name: &str) -> Option<(Fit, &'a Input)> {
        let by_flag = self
            .inputs
            .iter()
            .find(|input| input.flag == name)
            .map(|input| (Fit::Flag, *input));
        let by_name = || {
            self.inputs
                .iter()
                .find(|input| input.name == name)
                .map(|input| (Fit::Name, *input))
        };
        by_flag
            .or_else(by_name)
            .or_else(|| self.spellings.get(&loose(name)).copied())
    }

    fn resolve(&self, name: &str) -> Option<(Fit, Target<'a>)> {
        let mut within = heading::split(name);
        let first = within.remove(0);
        let takes_object =
            |input: &Input| matches!(input.kind, Kind::Object | Kind::Any) && !input.list;
        let is_path = (1..limits::NESTING / 2).contains(&within.len());
        let whole = self.input(name).map(|(fit, input)| {
            (
                fit,
                Target {
                    input,
                    within: Vec::new(),
                },
            )
        });
        let part = self
            .input(&first)
            .filter(|(_, input)| is_path && takes_object(input) && input.lookup.is_none());
        part.map(|(fit, input)| (fit, Target { input, within }))
            .into_iter()
            .chain(whole)
            .min_by_key(|(fit, _)| *fit)
    }

    /// The free input that the heading misspells, or names with a remark such as `(USD)` after it. Anything looser
    /// would have a suggestion send a column to the wrong field.
    fn near(&self, name: &str, taken: &HashSet<&str>) -> Option<&'a Input> {
        let name = loose(name);
        let bare = name.split(['(', '[', '【']).next().unwrap_or_default();
        let is_near = |word: &str| {
            let length = word.chars().count();
            word == bare
                || (word.is_ascii()
                    && length > 3
                    && name.len() <= length + 1
                    && strsim::osa_distance(word, &name) == 1)
        };
        let near = self
            .spellings
            .iter()
            .filter(|(word, (_, input))| !taken.contains(input.flag.as_str()) && is_near(word));
        near.map(|(_, (_, input))| *input)
            .min_by_key(|input| &input.flag)
    }
}

/// Gives each column its role. Of two columns for one input, the one that names it better fills it.
pub fn bind<'a>(names: &[(usize, String)], how: &Reading<'a>) -> Result<Vec<Column<'a>>> {
    let vocabulary = Vocabulary::new(how);
    let mut claims: Vec<_> = names
        .iter()
        .map(|(_, name)| vocabulary.resolve(name))
        .collect();
    let ignored: HashSet<usize> = how
        .ignore
        .iter()
        .flat_map(|typed| called(names, typed, true))
        .collect();
    for (column, flag) in how.map {
        let (_, target) = vocabulary
            .resolve(flag.trim_start_matches('-'))
            .ok_or_else(|| {
                let message = msg!(
                    "sheet.no_such_flag",
                    flag = flag,
                    flags = flags(&vocabulary.inputs)
                );
                Error::new(Subtype::UnknownFlag, message)
            })?;
        called(names, column, false)
            .into_iter()
            .for_each(|at| claims[at] = Some((Fit::Mapped, target.clone())));
    }
    let mut fillers = HashMap::new();
    for (at, claim) in claims
        .iter()
        .enumerate()
        .filter(|(at, _)| !ignored.contains(at))
    {
        if let Some((fit, target)) = claim {
            let best = fillers
                .entry((&target.input.flag, &target.within))
                .or_insert((*fit, at));
            *best = (*fit, at).min(*best);
        }
    }
    let columns = names
        .iter()
        .zip(&claims)
        .enumerate()
        .map(|(at, ((place, name), claim))| {
            let role = match claim {
                _ if name == OCCURRENCE => Role::Occurrence,
                _ if ADDED.contains(&name.as_str()) => Role::Remark,
                _ if ignored.contains(&at) => Role::Ignored,
                None if heading::split(name)
                    .first()
                    .is_some_and(|field| how.reported.contains(field)) =>
                {
                    Role::ReadOnly
                }
                None => Role::Unmatched(None),
                Some((_, target)) => match fillers[&(&target.input.flag, &target.within)] {
                    (_, filler) if filler == at => Role::Fills(target.clone()),
                    (_, filler) => Role::Unmatched(Some(names[filler].1.clone())),
                },
            };
            Column {
                place: *place,
                name: name.clone(),
                role,
            }
        });
    Ok(columns.collect())
}

/// The columns that a name on the command line stands for: its own, else those of the object it names.
fn called(names: &[(usize, String)], typed: &str, with_fields: bool) -> Vec<usize> {
    let (prefix, spelling) = (format!("{typed}."), loose(typed));
    let tests: [&dyn Fn(&str) -> bool; 3] = [
        &|name| name == typed,
        &|name| with_fields && name.starts_with(&prefix),
        &|name| loose(name) == spelling,
    ];
    let mut found = tests.iter().map(|test| {
        (0..names.len())
            .filter(|&at| test(&names[at].1))
            .collect::<Vec<_>>()
    });
    found.find(|places| !places.is_empty()).unwrap_or_default()
}

/// Refuses columns that would be dropped, and a file that cannot make a request. Returns notices.
pub fn check(columns: &[Column], how: &Reading) -> Result<Vec<Message>> {
    let names: Vec<_> = columns
        .iter()
        .map(|column| (column.place, column.name.clone()))
        .collect();
    let mut typed = how
        .map
        .iter()
        .map(|(column, _)| (column, false))
        .chain(how.ignore.iter().map(|it| (it, true)));
    // A file of failed rows may lack a key that only the other rows had.
    if let Some((column, _)) =
        typed.find(|(column, with_fields)| called(&names, column, *with_fields).is_empty())
        && !columns.iter().any(Column::is_added)
    {
        let message = msg!(
            "sheet.no_such_column",
            column = column,
            columns = listed(names.iter().map(|it| &it.1))
        );
        return Err(Error::new(Subtype::InvalidValue, message));
    }
    let (mut filled, mut notices) = (HashSet::new(), Vec::new());
    for column in columns {
        if let Role::Fills(Target { input, .. }) = &column.role
            && filled.insert(input.flag.as_str())
            && how.given.contains(&input.flag)
        {
            notices.push(msg!(
                "sheet.column_wins",
                column = column.name,
                flag = input.flag
            ));
        }
    }
    if columns
        .iter()
        .any(|column| matches!(column.role, Role::Unmatched(_)))
    {
        return Err(unmatched(columns, filled, how));
    }
    let read_only: Vec<_> = columns
        .iter()
        .filter(|it| matches!(it.role, Role::ReadOnly))
        .map(|it| &it.name)
        .collect();
    if !read_only.is_empty() {
        notices.push(msg!(
            "sheet.read_only",
            columns = listed(read_only.into_iter())
        ));
    }
    shortfall(&filled, how).map_or(Ok(notices), Err)
}

fn shortfall(filled: &HashSet<&str>, how: &Reading) -> Option<Error> {
    let is_absent =
        |input: &&Input| !filled.contains(input.flag.as_str()) && !how.given.contains(&input.flag);
    let mut arguments = how
        .operation
        .inputs
        .iter()
        .filter(|it| it.positional && it.required && it.default.is_none());
    match arguments.find(is_absent) {
        Some(input) => Some(Error::new(
            Subtype::MissingArgument,
            msg!("sheet.no_column_for", flag = input.flag),
        )),
        None => filled
            .is_empty()
            .then(|| invalid(msg!("sheet.nothing_to_send"))),
    }
}

fn unmatched<'a>(columns: &[Column], mut filled: HashSet<&'a str>, how: &Reading<'a>) -> Error {
    let vocabulary = Vocabulary::new(how);
    let (strays, others): (Vec<_>, Vec<_>) = columns
        .iter()
        .partition(|it| matches!(it.role, Role::Unmatched(_)));
    let object_of =
        |column: &'_ Column| column.name.split('.').next().unwrap_or_default().to_owned();
    let mut in_use: HashSet<_> = others.iter().map(|column| object_of(column)).collect();
    in_use.extend(strays.iter().map(|column| column.name.clone()));
    let (mut fixes, mut shown) = (indexmap::IndexSet::new(), indexmap::IndexSet::new());
    for column in &strays {
        let object = Some(object_of(column))
            .filter(|it| strays.len() > MOST_LISTED && !it.is_empty() && !in_use.contains(it));
        let taken = filled
            .iter()
            .copied()
            .chain(how.given.iter().map(String::as_str))
            .collect();
        let name = object.unwrap_or_else(|| column.name.clone());
        fixes.insert(
            match vocabulary
                .near(&column.name, &taken)
                .filter(|_| name == column.name && !name.contains('='))
            {
                Some(input) => {
                    filled.insert(&input.flag);
                    ColumnFix::Map {
                        column: name.clone(),
                        flag: input.flag.clone(),
                    }
                }
                None => ColumnFix::Ignore {
                    column: name.clone(),
                },
            },
        );
        shown.insert(match &column.role {
            Role::Unmatched(Some(filler)) => format!("{name} (= {filler})"),
            _ => name,
        });
    }
    let free: Vec<_> = vocabulary
        .inputs
        .iter()
        .copied()
        .filter(|input| !others.iter().any(|it| fills(it, input)))
        .collect();
    let error =
        invalid(msg!("sheet.unmatched", columns = listed(shown.iter()))).hint(if free.is_empty() {
            msg!("sheet.hint_all_filled")
        } else {
            msg!("sheet.hint_unmatched", flags = flags(&free))
        });
    if shortfall(&filled, how).is_some() {
        return error;
    }
    error.suggest_with(Amendment::BatchColumns(fixes.into_iter().collect()))
}

fn fills(column: &Column, input: &Input) -> bool {
    matches!(&column.role, Role::Fills(target) if target.input.flag == input.flag && target.within.is_empty())
}

fn flags(inputs: &[&Input]) -> String {
    listed(inputs.iter().map(|input| &input.flag))
}

/// A list short enough for an error.
fn listed<'a>(names: impl Iterator<Item = &'a String>) -> String {
    let all = names.map(String::as_str).collect::<Vec<_>>().join(", ");
    all.char_indices()
        .nth(600)
        .map_or(all.clone(), |(end, _)| format!("{}…", &all[..end]))
}
