//! Whether a file's columns can make the command's requests, with none dropped unasked.

use std::collections::HashSet;

use indexmap::IndexSet;
use yuan_shared::operation::Input;
use yuan_shared::{Amendment, ColumnFix, Error, Message, Result, Subtype, msg};

use super::grid::invalid;
use super::matching::{Column, Role, are_of_failed_rows, called, ignored_by};
use super::reading::Reading;
use super::vocabulary::{Target, Vocabulary, listed};

/// Past this many unmatched columns, an error lists the objects that they belong to.
const MOST_LISTED: usize = 20;

/// Refuses columns that would be dropped, and a file that cannot make a request. Returns notices.
pub fn check<'a>(columns: &[Column<'a>], how: &Reading<'a>) -> Result<Vec<Message>> {
    // A file of failed rows may lack a key that only the other rows had.
    if !are_of_failed_rows(columns) {
        check_named_columns(columns, how)?;
    }
    let (mut filled, mut notices) = (HashSet::new(), Vec::new());
    for column in columns {
        if let Role::Fills(Target { input, .. }) = column.role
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
    if columns.iter().any(is_unmatched) {
        return Err(unmatched(columns, filled, how));
    }
    check_enough_is_filled(&filled, how)?;
    let read_only: Vec<_> = columns
        .iter()
        .filter(|column| column.is_read_only())
        .map(|column| &column.name)
        .collect();
    if !read_only.is_empty() {
        notices.push(msg!("sheet.read_only", columns = listed(read_only)));
    }
    Ok(notices)
}

/// The columns that `--batch-map` and `--batch-ignore` name must be there.
fn check_named_columns(columns: &[Column], how: &Reading) -> Result<()> {
    let names: Vec<_> = columns.iter().map(|column| column.name.as_str()).collect();
    let mut mapped = how.map.iter().map(|(typed, _)| typed);
    let absent = mapped
        .find(|typed| called(&names, typed).is_empty())
        .or_else(|| {
            how.ignore
                .iter()
                .find(|typed| ignored_by(&names, typed).is_empty())
        });
    let Some(absent) = absent else { return Ok(()) };
    let present = listed(columns.iter().map(|column| &column.name));
    let message = msg!("sheet.no_such_column", column = absent, columns = present);
    Err(Error::new(Subtype::InvalidValue, message))
}

fn check_enough_is_filled(filled: &HashSet<&str>, how: &Reading) -> Result<()> {
    for input in &how.operation.inputs {
        let is_needed = input.positional && input.required && input.default.is_none();
        if is_needed && !filled.contains(input.flag.as_str()) && !how.given.contains(&input.flag) {
            let message = msg!("sheet.no_column_for", flag = input.flag);
            return Err(Error::new(Subtype::MissingArgument, message));
        }
    }
    if filled.is_empty() {
        return Err(invalid(msg!("sheet.nothing_to_send")));
    }
    Ok(())
}

fn is_unmatched(column: &Column) -> bool {
    matches!(column.role, Role::Unmatched(_))
}

fn unmatched<'a>(columns: &[Column], mut filled: HashSet<&'a str>, how: &Reading<'a>) -> Error {
    let vocabulary = Vocabulary::new(how);
    let (strays, others): (Vec<_>, Vec<_>) =
        columns.iter().partition(|column| is_unmatched(column));
    let mut in_use: HashSet<_> = others.iter().map(|column| object_of(column)).collect();
    in_use.extend(strays.iter().map(|column| column.name.as_str()));
    let (mut fixes, mut shown) = (IndexSet::new(), IndexSet::new());
    for stray in &strays {
        let object = object_of(stray);
        let by_object =
            strays.len() > MOST_LISTED && !object.is_empty() && !in_use.contains(object);
        let column = if by_object { object } else { &stray.name }.to_owned();
        shown.insert(match &stray.role {
            Role::Unmatched(Some(filler)) => format!("{column} (= {filler})"),
            _ => column.clone(),
        });
        let given = how.given.iter().map(String::as_str);
        let taken = filled.iter().copied().chain(given).collect();
        if !by_object
            && !column.contains('=')
            && let Some(input) = vocabulary.near(&column, &taken)
        {
            filled.insert(&input.flag);
            let flag = input.flag.clone();
            fixes.insert(ColumnFix::Map { column, flag });
        } else {
            fixes.insert(ColumnFix::Ignore { column });
        }
    }
    let free: Vec<_> = vocabulary
        .inputs
        .iter()
        .filter(|input| !others.iter().any(|column| fills(column, input)))
        .map(|input| &input.flag)
        .collect();
    let hint = if free.is_empty() {
        msg!("sheet.hint_all_filled")
    } else {
        msg!("sheet.hint_unmatched", flags = listed(free))
    };
    let error = invalid(msg!("sheet.unmatched", columns = listed(&shown))).hint(hint);
    if check_enough_is_filled(&filled, how).is_err() {
        return error;
    }
    error.suggest_with(Amendment::BatchColumns(fixes.into_iter().collect()))
}

/// The `user` of `user.name`.
fn object_of<'c>(column: &'c Column) -> &'c str {
    column.name.split('.').next().unwrap_or_default()
}

fn fills(column: &Column, input: &Input) -> bool {
    matches!(&column.role, Role::Fills(target) if target.input.flag == input.flag && target.within.is_empty())
}
