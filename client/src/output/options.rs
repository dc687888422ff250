//! The output flags, checked before anything is sent.

use std::path::{Path, PathBuf};

use clap::ValueEnum;
use yuan_shared::{Amendment, Error, Result, Subtype, msg};

use super::jq::{self, Filter, Style};
use super::shape::Shaper;
use super::target::{Existing, Target};
use crate::console::Console;
use crate::context::Context;
use crate::invocation::flags::{CallFlags, GlobalFlags};
use crate::invocation::values::{Form, items, name_of, tuples};
use crate::{environment, input, usage};

pub const API_VERSION: u32 = 1;
/// Extensions of formats that yuan does not write.
const OTHER_FORMATS: [&str; 11] = [
    "xls", "xlsm", "ods", "et", "tsv", "yaml", "yml", "xml", "html", "pdf", "docx",
];

pub struct Options {
    pub form: Form,
    /// Neither a flag nor a setting names the form, so a terminal may get a preview as a table.
    pub form_is_default: bool,
    pub filter: Option<Filter>,
    pub fields: Vec<String>,
    pub out: Option<PathBuf>,
    /// The file's name promises a format that only a download could have.
    pub is_misnamed: bool,
    pub existing: Existing,
    pub indent: bool,
    pub ascii: bool,
    /// Streamed text is printed as it arrives.
    pub stream: bool,
    pub quiet: bool,
}

impl Options {
    /// For a command line that could not be parsed.
    pub fn plain(console: &Console) -> Self {
        Self {
            form: Form::Json,
            form_is_default: false,
            filter: None,
            fields: Vec::new(),
            out: None,
            is_misnamed: false,
            existing: Existing::Keep,
            indent: console.out_is_terminal,
            ascii: !console.out_is_terminal && environment::console_is_legacy(),
            stream: false,
            quiet: false,
        }
    }

    pub fn read(
        context: &Context,
        flags: &GlobalFlags,
        call: Option<&CallFlags>,
        is_dry_run: bool,
    ) -> Result<Self> {
        let console = &context.console;
        check_api_version(flags)?;
        let chosen = chosen_form(flags)?;
        let code = jq_code(context, flags, call)?;
        let mut out = flags.out.clone();
        if is_dry_run && out.take().is_some() {
            context.notice(msg!("output.no_file_in_dry_run"));
        }
        let is_direct = out.is_none() && code.is_none();
        let extension = match (&out, chosen, &code) {
            (Some(path), None, None) => extension_of(path),
            _ => None,
        };
        let mut form = chosen.or(extension.as_deref().and_then(form_of_extension));
        if form.is_none() && is_direct && console.out_is_terminal {
            form = context.config().ok().and_then(|config| config.output);
        }
        let form_is_default = form.is_none() && code.is_none();
        let form = match form {
            Some(Form::Xlsx) if flags.out.is_none() => {
                let error = Error::new(Subtype::MissingArgument, msg!("usage.xlsx_needs_out"));
                return Err(error.suggest_with(Amendment::Out("result.xlsx".into())));
            }
            Some(Form::Xlsx) if is_dry_run => Form::Json,
            form => form.unwrap_or(Form::Json),
        };
        if code.is_some() && !matches!(form, Form::Json | Form::Jsonl) {
            return Err(usage::conflict("--jq", &spelled(form)));
        }
        let filter = code
            .map(|code| jq::checked(code, tuples(&flags.arg)))
            .transpose()?;
        if let Some(path) = &out {
            // Whether it may be replaced is asked later, together with whatever else `--yes` confirms.
            Target::new(path, Existing::Replace)?;
        }
        let streaming = call.map(|call| call.streaming.clone()).unwrap_or_default();
        let wants_stream = streaming.stream || (console.out_is_terminal && chosen.is_none());
        let plain = Self::plain(console);
        Ok(Self {
            stream: is_direct && wants_stream && !streaming.no_stream,
            filter,
            fields: items(&flags.fields),
            is_misnamed: extension.is_some_and(|it| OTHER_FORMATS.contains(&it.as_str())),
            existing: Existing::if_confirmed(flags.yes),
            indent: plain.indent && out.is_none() && form == Form::Json,
            ascii: flags.ascii || (plain.ascii && out.is_none()),
            quiet: flags.quiet,
            form,
            form_is_default,
            out,
        })
    }

    /// Whether `meta` reaches the caller on standard output.
    pub fn shows_meta(&self) -> bool {
        self.out.is_none() && self.filter.is_none() && self.form == Form::Json
    }

    /// Whether a preview is a table of changes, on a stream that `is_terminal` or not.
    pub(super) fn tabulates_preview(&self, is_terminal: bool) -> bool {
        self.form == Form::Table || (self.form_is_default && is_terminal)
    }

    /// Whether rows are printed as they arrive.
    pub fn is_live(&self) -> bool {
        self.form == Form::Jsonl && self.out.is_none() && self.filter.is_none()
    }

    pub(super) fn shaper(&self) -> Shaper {
        Shaper::new(&self.fields, self.out.is_some())
    }

    pub(super) fn jq_style(&self) -> Style {
        Style {
            indent: self.indent,
            ascii: self.ascii,
            exact: self.out.is_some(),
        }
    }
}

fn check_api_version(flags: &GlobalFlags) -> Result<()> {
    let of_environment = || environment::variable("YUAN_API_VERSION");
    match flags.api_version.clone().or_else(of_environment) {
        Some(version) if version != API_VERSION.to_string() => {
            let message = msg!("usage.api_version", value = version, known = API_VERSION);
            let error = Error::new(Subtype::InvalidValue, message);
            Err(error.suggest(["version", "--api-version", &API_VERSION.to_string()]))
        }
        _ => Ok(()),
    }
}

fn spelled(form: Form) -> String {
    format!("--output {}", name_of(&form))
}

/// The form that `--json`, `--jsonl` and `--output` agree on.
fn chosen_form(flags: &GlobalFlags) -> Result<Option<Form>> {
    let mut named = Vec::new();
    if flags.json {
        named.push(Form::Json);
    }
    if flags.jsonl {
        named.push(Form::Jsonl);
    }
    named.extend(flags.output);
    named.dedup();
    match named[..] {
        [one, other, ..] => Err(usage::conflict(&spelled(one), &spelled(other))),
        _ => Ok(named.pop()),
    }
}

fn jq_code(
    context: &Context,
    flags: &GlobalFlags,
    call: Option<&CallFlags>,
) -> Result<Option<String>> {
    let Some(path) = &flags.jq_file else {
        return Ok(flags.jq.clone());
    };
    if flags.jq.is_some() {
        return Err(usage::conflict("--jq", "--jq-file"));
    }
    let bytes = if !flags.jq_reads_stdin() {
        input::read(path)?
    } else if call.is_some_and(|call| call.body.stdin) {
        return Err(usage::conflict("--jq-file -", "--stdin"));
    } else if call.is_some_and(CallFlags::batch_is_stdin) {
        return Err(usage::conflict("--jq-file -", "--batch -"));
    } else {
        input::all_of_stdin(context)?
    };
    input::text(path, &bytes).map(Some)
}

fn extension_of(path: &Path) -> Option<String> {
    Some(path.extension()?.to_str()?.to_lowercase())
}

fn form_of_extension(extension: &str) -> Option<Form> {
    match extension {
        "ndjson" => Some(Form::Jsonl),
        name => Form::from_str(name, false).ok(),
    }
}
