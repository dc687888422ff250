//! What can be wrong at one place of a description or an overlay.

use yuan_shared::operation::Operation;
use yuan_shared::{Error, Message, Subtype, msg};

use super::lines::line_of;
use super::source::Source;

pub enum Fault {
    ActionDoesNothing,
    CommandTaken(String),
    CopyMatchesMany(String),
    InvalidCommand(String),
    InvalidCondition(String),
    InvalidFlag(String),
    InvalidTarget {
        target: String,
        cause: String,
    },
    InvalidValue {
        name: String,
        cause: String,
    },
    MarkedAsRead {
        method: String,
        path: String,
    },
    MethodOverride(String),
    NotARead(String),
    NotAnOverlay,
    NullDefault,
    PagingNeedsParam,
    TargetMatchesNothing(String),
    TargetTooComplex {
        length: usize,
        depth: usize,
        sweeps: usize,
        branches: usize,
    },
    TrialFitsNothing(String),
    TrialNeedsPlace(String),
    TrialValue(String),
    UndoCannotKeep(String),
    UndoCannotSet(String),
    UndoHasNoRecord,
    UndoIsARead(String),
    UndoLacksArgument(String),
    UnknownExtension {
        name: String,
        choices: String,
    },
    UnknownLookup(String),
    UnknownOperation(String),
    UnknownParameter {
        name: String,
        method: String,
        path: String,
    },
    UpdateNotAnObject,
}

impl Fault {
    pub fn unknown_parameter(name: &str, operation: &Operation) -> Self {
        Self::UnknownParameter {
            name: name.to_owned(),
            method: operation.method.clone(),
            path: operation.path.clone(),
        }
    }

    /// The error, which names the line of `source` that holds the value at `path`.
    pub fn at(&self, subtype: Subtype, source: &Source, path: &[String]) -> Error {
        let (file, line) = (source.name(), line_of(source, path));
        Error::new(subtype, self.message(&file, line))
            .detail("file", file)
            .detail("line", line)
    }

    fn message(&self, file: &str, line: u64) -> Message {
        match self {
            Self::ActionDoesNothing => {
                msg!("catalog.action_does_nothing", file = file, line = line)
            }
            Self::CommandTaken(name) => msg!(
                "catalog.command_taken",
                file = file,
                line = line,
                name = name
            ),
            Self::CopyMatchesMany(target) => msg!(
                "catalog.copy_matches_many",
                file = file,
                line = line,
                target = target
            ),
            Self::InvalidCommand(name) => msg!(
                "catalog.invalid_command",
                file = file,
                line = line,
                name = name
            ),
            Self::InvalidCondition(at) => msg!(
                "catalog.invalid_condition",
                file = file,
                line = line,
                at = at
            ),
            Self::InvalidFlag(name) => msg!(
                "catalog.invalid_flag",
                file = file,
                line = line,
                name = name
            ),
            Self::InvalidTarget { target, cause } => msg!(
                "catalog.invalid_target",
                file = file,
                line = line,
                target = target,
                cause = cause
            ),
            Self::InvalidValue { name, cause } => msg!(
                "catalog.invalid_value",
                file = file,
                line = line,
                name = name,
                cause = cause
            ),
            Self::MarkedAsRead { method, path } => msg!(
                "catalog.marked_as_read",
                file = file,
                line = line,
                method = method,
                path = path
            ),
            Self::MethodOverride(name) => msg!(
                "catalog.method_override",
                file = file,
                line = line,
                name = name
            ),
            Self::NotARead(name) => {
                msg!("catalog.not_a_read", file = file, line = line, name = name)
            }
            Self::NotAnOverlay => msg!("catalog.not_an_overlay", file = file, line = line),
            Self::NullDefault => msg!("catalog.null_default", file = file, line = line),
            Self::PagingNeedsParam => msg!("catalog.paging_needs_param", file = file, line = line),
            Self::TargetMatchesNothing(target) => msg!(
                "catalog.target_matches_nothing",
                file = file,
                line = line,
                target = target
            ),
            Self::TargetTooComplex {
                length,
                depth,
                sweeps,
                branches,
            } => msg!(
                "catalog.target_too_complex",
                file = file,
                line = line,
                length = length,
                depth = depth,
                sweeps = sweeps,
                branches = branches
            ),
            Self::TrialFitsNothing(name) => msg!(
                "catalog.trial_fits_nothing",
                file = file,
                line = line,
                name = name
            ),
            Self::TrialNeedsPlace(name) => msg!(
                "catalog.trial_needs_place",
                file = file,
                line = line,
                name = name
            ),
            Self::TrialValue(name) => {
                msg!("catalog.trial_value", file = file, line = line, name = name)
            }
            Self::UndoCannotKeep(name) => msg!(
                "catalog.undo_cannot_keep",
                file = file,
                line = line,
                name = name
            ),
            Self::UndoCannotSet(name) => msg!(
                "catalog.undo_cannot_set",
                file = file,
                line = line,
                name = name
            ),
            Self::UndoHasNoRecord => msg!("catalog.undo_has_no_record", file = file, line = line),
            Self::UndoIsARead(name) => msg!(
                "catalog.undo_is_a_read",
                file = file,
                line = line,
                name = name
            ),
            Self::UndoLacksArgument(name) => msg!(
                "catalog.undo_lacks_argument",
                file = file,
                line = line,
                name = name
            ),
            Self::UnknownExtension { name, choices } => msg!(
                "catalog.unknown_extension",
                file = file,
                line = line,
                name = name,
                choices = choices
            ),
            Self::UnknownLookup(name) => msg!(
                "catalog.unknown_lookup",
                file = file,
                line = line,
                name = name
            ),
            Self::UnknownOperation(name) => msg!(
                "catalog.unknown_operation",
                file = file,
                line = line,
                name = name
            ),
            Self::UnknownParameter { name, method, path } => msg!(
                "catalog.unknown_parameter",
                file = file,
                line = line,
                name = name,
                method = method,
                path = path
            ),
            Self::UpdateNotAnObject => {
                msg!("catalog.update_not_an_object", file = file, line = line)
            }
        }
    }
}
