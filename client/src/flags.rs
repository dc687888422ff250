//! The flags that yuan keeps for itself, and how any flag is declared and read.

use std::time::Duration;

use clap::{Arg, ArgAction, ArgMatches};
use yuan_shared::{Error, Result, Subtype, msg};

use crate::output::Form;
use crate::words::Words;

/// A name, and what its value is called: nothing for a switch, and `…` at the end where it may be repeated.
#[derive(Clone, Copy)]
pub struct Flag(pub &'static str, pub &'static str);

/// On every command.
pub const GLOBAL: &[Flag] = &[
    Flag("output", "FORM"),
    Flag("json", ""),
    Flag("jsonl", ""),
    Flag("jq", "EXPR"),
    Flag("jq-file", "FILE"),
    Flag("arg", "NAME=VALUE…"),
    Flag("fields", "A,B.C…"),
    Flag("out", "FILE"),
    Flag("ascii", ""),
    Flag("service", "NAME"),
    Flag("as", "PROFILE"),
    Flag("timeout", "SECONDS"),
    Flag("quiet", ""),
    Flag("verbose", ""),
    Flag("debug", ""),
    Flag("no-color", ""),
    Flag("api-version", "N"),
];
pub const PAGING: &[Flag] = &[
    Flag("page", "N"),
    Flag("page-size", "N"),
    Flag("page-all", ""),
    Flag("page-limit", "N"),
    Flag("page-cursor", "CURSOR"),
    Flag("allow-partial", ""),
];
pub const YES: Flag = Flag("yes", "");
pub const WRITING: &[Flag] = &[
    Flag("dry-run", ""),
    Flag("diff", ""),
    YES,
    Flag("idempotency-key", "KEY"),
    Flag("repeat", ""),
];
pub const BODY: &[Flag] = &[
    Flag("field", "A.B=VALUE…"),
    Flag("data", "JSON"),
    Flag("file", "PATH"),
    Flag("stdin", ""),
];
pub const STREAMING: &[Flag] = &[Flag("stream", ""), Flag("no-stream", "")];
pub const SCOPE: Flag = Flag("scope", "SCOPE…");
pub const CALLING: &[Flag] = &[
    Flag("param", "NAME=VALUE…"),
    SCOPE,
    Flag("strip-unsafe", ""),
    Flag("async", ""),
    Flag("batch", "FILE"),
];
pub const BATCH: &[Flag] = &[
    Flag("batch-sheet", "NAME"),
    Flag("batch-encoding", "NAME"),
    Flag("batch-map", "COLUMN=FLAG…"),
    Flag("batch-ignore", "COLUMN…"),
    Flag("batch-skip-invalid", ""),
];
pub const ALL: [&[Flag]; 7] = [GLOBAL, PAGING, WRITING, BODY, STREAMING, CALLING, BATCH];

/// Whether no input of a service may have this flag. The families are kept whole, so that they can grow.
pub fn is_own(name: &str) -> bool {
    name == "help"
        || ["batch-", "page-", "param-"]
            .iter()
            .any(|family| name.starts_with(family))
        || ALL
            .iter()
            .copied()
            .flatten()
            .any(|Flag(own, _)| *own == name)
}

impl Flag {
    /// Its help is the message `flag.NAME`.
    pub fn arg(self, words: Words) -> Arg {
        self.arg_with(words, "flag")
    }

    /// Its help is the message `PREFIX.NAME`.
    pub fn arg_with(self, words: Words, prefix: &str) -> Arg {
        let Self(name, value) = self;
        let mut arg = Arg::new(name).long(name);
        if words.language().is_some() {
            arg = arg.help(words.get(&format!("{prefix}.{name}")));
        }
        match (value, value.strip_suffix('…')) {
            // A suggestion adds its flags to those already given.
            ("", _) => arg.action(ArgAction::SetTrue).overrides_with(name),
            (_, Some(value)) => arg.value_name(value).action(ArgAction::Append),
            _ if name == "output" => arg
                .value_name(value)
                .value_parser(Form::names().collect::<Vec<_>>())
                .hide_possible_values(true)
                .overrides_with(name),
            _ => arg.value_name(value).overrides_with(name),
        }
    }
}

/// Reads a flag that the command may not have at all.
pub trait Given {
    fn has(&self, name: &str) -> bool;
    fn text(&self, name: &str) -> Option<&str>;
    fn texts(&self, name: &str) -> Vec<&str>;

    /// The items of a flag that may be repeated, or hold several with commas between.
    fn list(&self, name: &str) -> Vec<String> {
        self.texts(name)
            .iter()
            .flat_map(|text| text.split([',', '，', ' ']))
            .filter(|item| !item.is_empty())
            .map(str::to_owned)
            .collect()
    }

    fn pairs(&self, name: &str) -> Result<Vec<(String, String)>> {
        let pair = |text: &&str| match text.split_once('=') {
            Some((key, value)) if !key.is_empty() => Ok((key.to_owned(), value.to_owned())),
            _ => Err(Error::new(
                Subtype::InvalidValue,
                msg!("usage.not_a_pair", name = name, value = text),
            )),
        };
        self.texts(name).iter().map(pair).collect()
    }

    fn number(&self, name: &str, least: u64) -> Result<Option<u64>> {
        let parse = |text: &str| {
            let invalid = || {
                Error::new(
                    Subtype::InvalidValue,
                    msg!(
                        "usage.not_a_count",
                        name = name,
                        value = text,
                        least = least
                    ),
                )
            };
            text.parse()
                .ok()
                .filter(|number| (least..=u64::from(u32::MAX)).contains(number))
                .ok_or_else(invalid)
        };
        self.text(name).map(parse).transpose()
    }

    fn seconds(&self, name: &str) -> Result<Option<Duration>> {
        let parse = |text: &str| {
            let seconds = text
                .trim_end_matches('s')
                .parse::<f64>()
                .ok()
                .filter(|seconds| (0.0..1e8).contains(seconds));
            let invalid = || {
                Error::new(
                    Subtype::InvalidValue,
                    msg!("usage.not_seconds", name = name, value = text),
                )
            };
            seconds.map(Duration::from_secs_f64).ok_or_else(invalid)
        };
        self.text(name).map(parse).transpose()
    }
}

impl Given for ArgMatches {
    fn has(&self, name: &str) -> bool {
        matches!(self.try_get_one(name), Ok(Some(true)))
    }

    fn text(&self, name: &str) -> Option<&str> {
        self.try_get_one::<String>(name).ok()?.map(String::as_str)
    }

    fn texts(&self, name: &str) -> Vec<&str> {
        self.try_get_many::<String>(name)
            .ok()
            .flatten()
            .into_iter()
            .flatten()
            .map(String::as_str)
            .collect()
    }
}
