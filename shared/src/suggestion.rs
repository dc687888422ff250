//! What an error suggests running next.

use serde::{Deserialize, Serialize};

/// The one command to run next.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Suggestion {
    /// The words after `yuan`.
    Run(Vec<String>),
    /// The command that failed, with one option changed.
    Amend(Amendment),
    /// The command that failed, with one word in place of another.
    Replace { typed: String, meant: String },
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Amendment {
    /// `--yes`.
    Confirm,
    DryRun,
    AllowPartial,
    /// `--page-limit 0`.
    NoPageLimit,
    /// `--out`, with this file name.
    Out(String),
    BatchEncoding(String),
    BatchSheet(String),
    /// What to do with each column of a batch that matches no flag.
    BatchColumns(Vec<ColumnFix>),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum ColumnFix {
    Map { column: String, flag: String },
    Ignore { column: String },
}
