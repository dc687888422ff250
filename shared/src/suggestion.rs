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

impl Amendment {
    /// The flags that make it, as words of a command line.
    pub fn words(&self) -> Vec<String> {
        let with_value = |flag: &str, value: &str| {
            if value.starts_with('-') {
                vec![format!("{flag}={value}")]
            } else {
                vec![flag.to_owned(), value.to_owned()]
            }
        };
        match self {
            Self::Confirm => vec!["--yes".into()],
            Self::DryRun => vec!["--dry-run".into()],
            Self::AllowPartial => vec!["--allow-partial".into()],
            Self::NoPageLimit => with_value("--page-limit", "0"),
            Self::Out(name) => with_value("--out", name),
            Self::BatchEncoding(name) => with_value("--batch-encoding", name),
            Self::BatchSheet(name) => with_value("--batch-sheet", name),
            Self::BatchColumns(fixes) => fixes
                .iter()
                .flat_map(|fix| match fix {
                    ColumnFix::Map { column, flag } => {
                        with_value("--batch-map", &format!("{column}={flag}"))
                    }
                    ColumnFix::Ignore { column } => with_value("--batch-ignore", column),
                })
                .collect(),
        }
    }
}
