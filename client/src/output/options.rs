//! The output flags, checked before anything is sent.

use std::path::{Path, PathBuf};
use std::time::Duration;

use clap::ArgMatches;
use yuan_shared::event::Verbosity;
use yuan_shared::{Amendment, Error, Result, Subtype, msg};

use super::jq::Filter;
use crate::console::Console;
use crate::context::Context;
use crate::flags::Given;
use crate::{input, line, surroundings};

pub const API_VERSION: u32 = 1;
const OTHER_FORMATS: [&str; 11] = [
    "xls", "xlsm", "ods", "et", "tsv", "yaml", "yml", "xml", "html", "pdf", "docx",
];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Form {
    Json,
    Jsonl,
    Table,
    Csv,
    Xlsx,
    Toon,
    IdOnly,
}

impl Form {
    pub const ALL: [(&str, Self); 7] = [
        ("json", Self::Json),
        ("jsonl", Self::Jsonl),
        ("table", Self::Table),
        ("csv", Self::Csv),
        ("xlsx", Self::Xlsx),
        ("toon", Self::Toon),
        ("id-only", Self::IdOnly),
    ];

    pub fn names() -> impl Iterator<Item = &'static str> {
        Self::ALL.into_iter().map(|(name, _)| name)
    }

    fn named(name: &str) -> Option<Self> {
        let name = if name == "ndjson" { "jsonl" } else { name };
        Self::ALL
            .into_iter()
            .find(|(own, _)| *own == name)
            .map(|(_, form)| form)
    }
}

pub struct Options {
    pub form: Form,
    pub filter: Option<Filter>,
    pub fields: Vec<String>,
    pub out: Option<PathBuf>,
    /// The file's name promises a format that only a download could have.
    pub is_misnamed: bool,
    pub overwrite: bool,
    pub indent: bool,
    pub ascii: bool,
    /// Streamed text is printed as it arrives.
    pub stream: bool,
    pub quiet: bool,
    pub verbosity: Verbosity,
    pub timeout: Option<Duration>,
}

impl Options {
    /// For a command line that could not be parsed.
    pub fn plain(console: &Console) -> Self {
        Self {
            form: Form::Json,
            filter: None,
            fields: Vec::new(),
            out: None,
            is_misnamed: false,
            overwrite: false,
            indent: console.out_is_terminal,
            ascii: !console.out_is_terminal && surroundings::console_is_legacy(),
            stream: false,
            quiet: false,
            verbosity: Verbosity::Normal,
            timeout: None,
        }
    }

    pub fn read(context: &Context, given: &ArgMatches) -> Result<Self> {
        let console = &context.console;
        if let Some(version) = given
            .text("api-version")
            .map(str::to_owned)
            .or_else(|| surroundings::variable("YUAN_API_VERSION"))
            && version != API_VERSION.to_string()
        {
            let message = msg!("usage.api_version", value = version, known = API_VERSION);
            return Err(Error::new(Subtype::InvalidValue, message).suggest([
                "version",
                "--api-version",
                "1",
            ]));
        }
        // A rehearsal leaves files alone too.
        let out = given
            .text("out")
            .filter(|_| !given.has("dry-run") && !given.has("diff"))
            .map(PathBuf::from);
        let mut named = ["json", "jsonl"]
            .into_iter()
            .filter(|name| given.has(name))
            .chain(given.text("output"));
        let chosen = named.next();
        if let Some((one, other)) = chosen.zip(named.find(|other| Some(*other) != chosen)) {
            return Err(line::conflict(
                &format!("--output {one}"),
                &format!("--output {other}"),
            ));
        }
        let filter = match (given.text("jq"), given.text("jq-file").map(Path::new)) {
            (Some(_), Some(_)) => return Err(line::conflict("--jq", "--jq-file")),
            (_, Some(path)) if path == "-" && given.has("stdin") => {
                return Err(line::conflict("--jq-file -", "--stdin"));
            }
            (_, Some(path)) if path == "-" => {
                Some(input::text(path, &input::all_of_stdin(context)?)?)
            }
            (_, Some(path)) => Some(input::text(path, &input::read(path)?)?),
            (code, None) => code.map(str::to_owned),
        };
        let (extension, can_be_named) = (
            out.as_ref()
                .and_then(|path| Some(path.extension()?.to_str()?.to_lowercase())),
            filter.is_none(),
        );
        let by_extension = extension
            .as_deref()
            .and_then(Form::named)
            .filter(|_| can_be_named);
        let usual = || {
            context
                .config()
                .ok()?
                .output
                .as_deref()
                .filter(|_| console.out_is_terminal && out.is_none() && filter.is_none())
        };
        let form = chosen
            .and_then(Form::named)
            .or(by_extension)
            .or_else(|| Form::named(usual()?))
            .unwrap_or(Form::Json);
        let form = if form == Form::Xlsx && out.is_none() && given.text("out").is_some() {
            Form::Json
        } else {
            form
        };
        if form == Form::Xlsx && out.is_none() {
            return Err(
                Error::new(Subtype::MissingArgument, msg!("usage.xlsx_needs_out"))
                    .suggest_with(Amendment::Out("result.xlsx".into())),
            );
        }
        if filter.is_some() && !matches!(form, Form::Json | Form::Jsonl) {
            return Err(line::conflict(
                "--jq",
                &format!("--output {}", chosen.unwrap_or_default()),
            ));
        }
        if out.is_none() && given.text("out").is_some() {
            context.notice(msg!("output.no_file_in_dry_run"));
        }
        let plain = Self::plain(console);
        let can_stream = out.is_none() && filter.is_none();
        let options = Self {
            stream: can_stream
                && !given.has("no-stream")
                && (given.has("stream") || (console.out_is_terminal && chosen.is_none())),
            filter: filter
                .map(|code| Filter::new(code, given.pairs("arg")?))
                .transpose()?,
            fields: given.list("fields"),
            is_misnamed: chosen.is_none()
                && can_be_named
                && extension.is_some_and(|it| OTHER_FORMATS.contains(&it.as_str())),
            overwrite: given.has("yes"),
            indent: plain.indent && out.is_none() && form == Form::Json,
            ascii: given.has("ascii") || (plain.ascii && out.is_none()),
            quiet: given.has("quiet"),
            verbosity: match (given.has("debug"), given.has("verbose")) {
                (true, _) => Verbosity::Debug,
                (_, true) => Verbosity::Verbose,
                _ => Verbosity::Normal,
            },
            timeout: given
                .seconds("timeout")?
                .filter(|timeout| !timeout.is_zero()),
            form,
            out,
        };
        options
            .out
            .iter()
            .try_for_each(|path| super::target::Target::new(path, options.overwrite).map(drop))?;
        Ok(options)
    }

    /// Whether `meta` reaches the caller on standard output.
    pub fn shows_meta(&self) -> bool {
        self.out.is_none() && self.filter.is_none() && self.form == Form::Json
    }

    /// Whether rows are printed as they arrive.
    pub fn is_live(&self) -> bool {
        self.form == Form::Jsonl && self.out.is_none() && self.filter.is_none()
    }
}
