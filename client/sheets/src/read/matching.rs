//! Which input each column fills.

use std::collections::{HashMap, HashSet};

use yuan_shared::{Error, Result, Subtype, msg};

use super::header::Heading;
use super::reading::Reading;
use super::vocabulary::{Claim, Fit, Target, Vocabulary, listed};
use crate::heading::{self, loose};
use crate::source::{ADDED, OCCURRENCE, REASON};

const VERSION: &str = "version";
/// The loose headings that stand for it.
const VERSION_HEADINGS: [&str; 4] = [VERSION, "版本", "版本号", "版本號"];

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
    /// The read-only version that each record had when it was exported.
    Version,
    /// Added to a file of failed rows, for people to read.
    Remark,
    Occurrence,
    /// With the column that already fills what it would, if one does.
    Unmatched(Option<String>),
}

impl Column<'_> {
    pub fn is_added(&self) -> bool {
        matches!(self.role, Role::Remark | Role::Occurrence)
    }

    pub fn is_read_only(&self) -> bool {
        matches!(self.role, Role::ReadOnly | Role::Version)
    }
}

/// Either column proves it, since people delete the one that they do not need.
pub fn are_of_failed_rows(columns: &[Column]) -> bool {
    columns
        .iter()
        .any(|column| [REASON, OCCURRENCE].contains(&column.name.as_str()))
}

pub fn at<'c, 'a>(columns: &'c [Column<'a>], place: usize) -> Option<&'c Column<'a>> {
    let at = columns
        .binary_search_by_key(&place, |column| column.place)
        .ok()?;
    Some(&columns[at])
}

/// Gives each column its role. Of two columns for one input, the one that names it better fills it.
pub fn bind<'a>(headings: &[Heading], how: &Reading<'a>) -> Result<Vec<Column<'a>>> {
    let names: Vec<_> = headings
        .iter()
        .map(|heading| heading.name.as_str())
        .collect();
    let claims = claims(&names, how)?;
    let ignored: HashSet<_> = how
        .ignore
        .iter()
        .flat_map(|typed| ignored_by(&names, typed))
        .collect();
    let mut fillers = HashMap::new();
    for (at, claim) in claims.iter().enumerate() {
        if let Some(Claim { fit, target }) = claim
            && !ignored.contains(&at)
        {
            let best = fillers
                .entry((&target.input.flag, &target.within))
                .or_insert((*fit, at));
            *best = (*fit, at).min(*best);
        }
    }
    let version = version_column(&names, how, |at| {
        claims[at].is_none() && !ignored.contains(&at)
    });
    let role = |at: usize| match &claims[at] {
        _ if names[at] == OCCURRENCE => Role::Occurrence,
        _ if ADDED.contains(&names[at]) => Role::Remark,
        _ if ignored.contains(&at) => Role::Ignored,
        None if version == Some(at) => Role::Version,
        None if is_reported(names[at], how) => Role::ReadOnly,
        None => Role::Unmatched(None),
        Some(Claim { target, .. }) => match fillers[&(&target.input.flag, &target.within)] {
            (_, filler) if filler == at => Role::Fills(target.clone()),
            (_, filler) => Role::Unmatched(Some(names[filler].to_owned())),
        },
    };
    let columns = headings.iter().enumerate().map(|(at, heading)| Column {
        place: heading.place,
        name: heading.name.clone(),
        role: role(at),
    });
    Ok(columns.collect())
}

/// Of the columns that are free, the one with the service's own spelling, else the first with another.
fn version_column(names: &[&str], how: &Reading, is_free: impl Fn(usize) -> bool) -> Option<usize> {
    let is_version = |field: &&String| field.eq_ignore_ascii_case(VERSION);
    let field = how.reported.iter().find(is_version)?;
    let has_column = names.contains(&field.as_str());
    let is_its_heading = |name: &str| {
        if has_column {
            name == field
        } else {
            VERSION_HEADINGS.contains(&loose(name).as_str())
        }
    };
    positions(names, is_its_heading)
        .into_iter()
        .find(|&at| is_free(at))
}

/// What each column would fill, by its heading or by `--batch-map`.
fn claims<'a>(names: &[&str], how: &Reading<'a>) -> Result<Vec<Option<Claim<'a>>>> {
    let vocabulary = Vocabulary::new(how);
    let mut claims: Vec<_> = names.iter().map(|name| vocabulary.claim(name)).collect();
    for (column, flag) in how.map {
        let Some(Claim { target, .. }) = vocabulary.claim(flag.trim_start_matches('-')) else {
            let flags = listed(vocabulary.inputs.iter().map(|input| &input.flag));
            let message = msg!("sheet.no_such_flag", flag = flag, flags = flags);
            return Err(Error::new(Subtype::UnknownFlag, message));
        };
        for at in called(names, column) {
            claims[at] = Some(Claim {
                fit: Fit::Mapped,
                target: target.clone(),
            });
        }
    }
    Ok(claims)
}

/// Whether an export of the command's result would have this heading.
pub fn is_reported(name: &str, how: &Reading) -> bool {
    heading::split(name)
        .first()
        .is_some_and(|field| how.reported.contains(field))
}

/// The columns that a name on the command line stands for.
pub fn called(names: &[&str], typed: &str) -> Vec<usize> {
    let exact = positions(names, |name| name == typed);
    if !exact.is_empty() {
        return exact;
    }
    let spelling = loose(typed);
    positions(names, |name| loose(name) == spelling)
}

/// The columns that `--batch-ignore` leaves out: the one that it names, else those of the object that it names.
pub fn ignored_by(names: &[&str], typed: &str) -> Vec<usize> {
    let prefix = format!("{typed}.");
    let fields = positions(names, |name| name.starts_with(&prefix));
    if fields.is_empty() || names.contains(&typed) {
        called(names, typed)
    } else {
        fields
    }
}

fn positions(names: &[&str], test: impl Fn(&str) -> bool) -> Vec<usize> {
    (0..names.len()).filter(|&at| test(names[at])).collect()
}
