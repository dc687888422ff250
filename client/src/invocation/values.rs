//! The types of flags' values. Each serialises as it is typed.

use std::fmt;
use std::time::Duration;

use clap::ValueEnum;
use serde::{Deserialize, Serialize, Serializer};

/// What a value should have been. [`crate::usage`] puts it into words.
#[derive(Debug)]
pub enum Expected {
    Count { least: u64 },
    Seconds,
    Pair,
}

impl fmt::Display for Expected {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "expected {self:?}")
    }
}

impl std::error::Error for Expected {}

pub fn count<const LEAST: u64>(text: &str) -> Result<u64, Expected> {
    match text.parse::<u32>().map(u64::from) {
        Ok(count) if count >= LEAST => Ok(count),
        _ => Err(Expected::Count { least: LEAST }),
    }
}

#[derive(Clone, Copy)]
pub struct Seconds(Duration);

impl Seconds {
    pub fn whole(seconds: u32) -> Self {
        Self(Duration::from_secs(seconds.into()))
    }

    pub fn duration(self) -> Duration {
        self.0
    }
}

impl std::str::FromStr for Seconds {
    type Err = Expected;

    fn from_str(text: &str) -> Result<Self, Expected> {
        match text.trim_end_matches('s').parse::<f64>() {
            Ok(seconds) if (0.0..1e8).contains(&seconds) => {
                Ok(Self(Duration::from_secs_f64(seconds)))
            }
            _ => Err(Expected::Seconds),
        }
    }
}

impl Serialize for Seconds {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(&self.0.as_secs_f64())
    }
}

/// `NAME=VALUE`.
#[derive(Clone)]
pub struct Pair {
    pub name: String,
    pub value: String,
}

impl Pair {
    fn of(parts: Option<(&str, &str)>) -> Result<Self, Expected> {
        match parts {
            Some((name, value)) if !name.is_empty() => Ok(Self {
                name: name.into(),
                value: value.into(),
            }),
            _ => Err(Expected::Pair),
        }
    }

    /// `NAME: VALUE` or `NAME=VALUE`.
    pub fn header(text: &str) -> Result<Self, Expected> {
        let parts = text.split_once([':', '=']);
        Self::of(parts.map(|(name, value)| (name.trim(), value.trim())))
    }

    /// `COLUMN=FLAG`. A heading may hold an `=` of its own, and a flag never does.
    pub fn column(text: &str) -> Result<Self, Expected> {
        Self::of(text.rsplit_once('='))
    }
}

impl std::str::FromStr for Pair {
    type Err = Expected;

    fn from_str(text: &str) -> Result<Self, Expected> {
        Self::of(text.split_once('='))
    }
}

impl Serialize for Pair {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(&format_args!("{}={}", self.name, self.value))
    }
}

/// Pairs as the engine and the spreadsheet reader take them.
pub fn tuples(pairs: &[Pair]) -> Vec<(String, String)> {
    pairs
        .iter()
        .map(|pair| (pair.name.clone(), pair.value.clone()))
        .collect()
}

/// The items of a flag that may be repeated, or hold several with commas or spaces between.
pub fn items(given: &[String]) -> Vec<String> {
    given
        .iter()
        .flat_map(|text| text.split([',', '，', ' ']))
        .filter(|item| !item.is_empty())
        .map(str::to_owned)
        .collect()
}

/// Whether `text` is `{{N.path}}`, which in a plan's line stands for a part of the Nth command's result.
pub fn is_reference(text: &str) -> bool {
    let inner = text
        .strip_prefix("{{")
        .and_then(|rest| rest.strip_suffix("}}"));
    inner
        .and_then(|inner| inner.split_once('.'))
        .is_some_and(|(number, path)| yuan_shared::is_digits(number) && !path.contains(['{', '}']))
}

/// An output form.
#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Form {
    Json,
    Jsonl,
    Table,
    Csv,
    Xlsx,
    Toon,
    IdOnly,
}

/// A choice as it is typed.
pub fn name_of(choice: &impl ValueEnum) -> String {
    choice
        .to_possible_value()
        .map(|value| value.get_name().to_owned())
        .unwrap_or_default()
}
