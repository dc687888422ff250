//! The flags that yuan keeps for itself. Their help texts are message keys.

use std::path::PathBuf;
use std::sync::LazyLock;
use std::time::Duration;

use clap::{Arg, ArgAction, Args, Command};
use serde::Serialize;
use yuan_shared::event::Verbosity;
use yuan_shared::key;

use super::values::{Form, Pair, Seconds, count};

/// The pages that `--page-all` reads unless told otherwise.
pub const PAGE_LIMIT: u64 = 20;
/// In place of a file's path, standard input.
pub const STDIN: &str = "-";

/// On every command.
#[derive(Args, Clone, Default, Serialize)]
#[group(skip)]
pub struct GlobalFlags {
    #[arg(long, value_name = "FORM", hide_possible_values = true, help = key!("flag.output"))]
    pub output: Option<Form>,
    #[arg(long, help = key!("flag.json"))]
    pub json: bool,
    #[arg(long, help = key!("flag.jsonl"))]
    pub jsonl: bool,
    #[arg(long, value_name = "EXPR", help = key!("flag.jq"))]
    pub jq: Option<String>,
    #[arg(long, value_name = "FILE", help = key!("flag.jq-file"))]
    pub jq_file: Option<PathBuf>,
    #[arg(long, value_name = "NAME=VALUE", help = key!("flag.arg"))]
    pub arg: Vec<Pair>,
    #[arg(long, value_name = "A,B.C", help = key!("flag.fields"))]
    pub fields: Vec<String>,
    #[arg(long, value_name = "FILE", help = key!("flag.out"))]
    pub out: Option<PathBuf>,
    #[arg(long, help = key!("flag.ascii"))]
    pub ascii: bool,
    #[arg(long, value_name = "NAME", help = key!("flag.service"))]
    pub service: Option<String>,
    #[arg(value_name = "PROFILE", long = "as", help = key!("flag.as"))]
    pub profile: Option<String>,
    #[arg(long, value_name = "SECONDS", help = key!("flag.timeout"))]
    pub timeout: Option<Seconds>,
    #[arg(long, help = key!("flag.yes"))]
    pub yes: bool,
    #[arg(long, help = key!("flag.quiet"))]
    pub quiet: bool,
    #[arg(long, help = key!("flag.verbose"))]
    pub verbose: bool,
    #[arg(long, help = key!("flag.debug"))]
    pub debug: bool,
    #[arg(long, help = key!("flag.no-color"))]
    pub no_color: bool,
    #[arg(long, value_name = "N", help = key!("flag.api-version"))]
    pub api_version: Option<String>,
}

/// On every command that calls a service.
#[derive(Args, Clone, Default, Serialize)]
#[group(skip)]
pub struct CallFlags {
    #[command(flatten)]
    pub paging: PagingFlags,
    /// Printed apart from the others, at the end of the line.
    #[serde(skip)]
    #[command(flatten)]
    pub preview: PreviewFlags,
    #[command(flatten)]
    pub writing: WritingFlags,
    #[command(flatten)]
    pub body: BodyFlags,
    #[command(flatten)]
    pub streaming: StreamingFlags,
    #[arg(long, value_name = "NAME=VALUE", help = key!("flag.param"))]
    pub param: Vec<Pair>,
    #[arg(long, value_name = "SCOPE", help = key!("flag.scope"))]
    pub scope: Vec<String>,
    #[arg(long, help = key!("flag.strip-unsafe"))]
    pub strip_unsafe: bool,
    #[arg(long, alias = "yuan-raw", help = key!("flag.raw"))]
    pub raw: bool,
    #[arg(long, help = key!("flag.async"))]
    pub r#async: bool,
    #[arg(long, value_name = "FILE", help = key!("flag.batch"))]
    pub batch: Option<PathBuf>,
    #[command(flatten)]
    pub reading: BatchFlags,
}

#[derive(Args, Clone, Default, Serialize)]
#[group(skip)]
pub struct PagingFlags {
    #[arg(long, help = key!("flag.page-all"))]
    pub page_all: bool,
    #[arg(long, value_name = "N", value_parser = count::<0>, help = key!("flag.page-limit"))]
    pub page_limit: Option<u64>,
    #[arg(long, help = key!("flag.allow-partial"))]
    pub allow_partial: bool,
    #[arg(long, value_name = "N", value_parser = count::<1>, help = key!("flag.page"))]
    pub page: Option<u64>,
    #[arg(long, value_name = "N", value_parser = count::<1>, help = key!("flag.page-size"))]
    pub page_size: Option<u64>,
    #[arg(long, value_name = "CURSOR", help = key!("flag.page-cursor"))]
    pub page_cursor: Option<String>,
    #[arg(long, alias = "yuan-limit", value_name = "N", value_parser = count::<1>, help = key!("flag.limit"))]
    pub limit: Option<u64>,
}

#[derive(Args, Clone, Default, Serialize)]
#[group(skip)]
pub struct PreviewFlags {
    #[arg(long, help = key!("flag.dry-run"))]
    pub dry_run: bool,
    #[arg(long, help = key!("flag.diff"))]
    pub diff: bool,
}

#[derive(Args, Clone, Default, Serialize)]
#[group(skip)]
pub struct WritingFlags {
    #[arg(long, value_name = "KEY", help = key!("flag.idempotency-key"))]
    pub idempotency_key: Option<String>,
    #[arg(long, help = key!("flag.repeat"))]
    pub repeat: bool,
}

#[derive(Args, Clone, Default, Serialize)]
#[group(skip)]
pub struct BodyFlags {
    #[arg(long, value_name = "A.B=VALUE", help = key!("flag.field"))]
    pub field: Vec<Pair>,
    #[arg(long, value_name = "JSON", help = key!("flag.data"))]
    pub data: Option<String>,
    #[arg(long, value_name = "PATH", help = key!("flag.file"))]
    pub file: Option<PathBuf>,
    #[arg(long, help = key!("flag.stdin"))]
    pub stdin: bool,
}

#[derive(Args, Clone, Default, Serialize)]
#[group(skip)]
pub struct StreamingFlags {
    #[arg(long, help = key!("flag.stream"))]
    pub stream: bool,
    #[arg(long, help = key!("flag.no-stream"))]
    pub no_stream: bool,
}

/// How the file of `--batch` is read.
#[derive(Args, Clone, Default, Serialize)]
#[group(skip)]
pub struct BatchFlags {
    #[arg(long, value_name = "NAME", hide = true, help = key!("flag.batch-sheet"))]
    pub batch_sheet: Option<String>,
    #[arg(long, value_name = "NAME", hide = true, help = key!("flag.batch-encoding"))]
    pub batch_encoding: Option<String>,
    #[arg(long, value_name = "COLUMN=FLAG", value_parser = Pair::column, hide = true)]
    #[arg(help = key!("flag.batch-map"))]
    pub batch_map: Vec<Pair>,
    #[arg(long, value_name = "COLUMN", hide = true, help = key!("flag.batch-ignore"))]
    pub batch_ignore: Vec<String>,
    #[arg(long, hide = true, help = key!("flag.batch-skip-invalid"))]
    pub batch_skip_invalid: bool,
    #[arg(long, hide = true, help = key!("flag.batch-skip-done"))]
    pub batch_skip_done: bool,
}

impl GlobalFlags {
    /// `--timeout 0` sets none.
    pub fn timeout(&self) -> Option<Duration> {
        let timeout = self.timeout.map(Seconds::duration);
        timeout.filter(|timeout| !timeout.is_zero())
    }

    pub fn jq_reads_stdin(&self) -> bool {
        self.jq_file.as_ref().is_some_and(|path| path == STDIN)
    }

    pub fn verbosity(&self) -> Verbosity {
        if self.debug {
            Verbosity::Debug
        } else if self.verbose {
            Verbosity::Verbose
        } else {
            Verbosity::Normal
        }
    }
}

impl CallFlags {
    pub fn batch_is_stdin(&self) -> bool {
        self.batch.as_ref().is_some_and(|path| path == STDIN)
    }

    pub fn reads_stdin(&self) -> bool {
        self.body.stdin || self.batch_is_stdin()
    }
}

impl PreviewFlags {
    pub fn is_dry_run(&self) -> bool {
        self.dry_run || self.diff
    }
}

/// The flags of one of the groups above.
pub fn group<T: Args>() -> Command {
    T::augment_args(Command::new("yuan"))
}

/// The definition of [`GlobalFlags`] and `--help`.
pub static GLOBAL: LazyLock<Command> = LazyLock::new(|| group::<GlobalFlags>().arg(help()));
/// The definition of [`CallFlags`].
pub static CALL: LazyLock<Command> = LazyLock::new(group::<CallFlags>);

pub fn find<'a>(group: &'a Command, name: &str) -> Option<&'a Arg> {
    group
        .get_arguments()
        .find(|arg| arg.get_long() == Some(name) || fallback_name(arg) == Some(name))
}

/// `yuan-NAME`, for a flag that leaves its plain name to an operation that has an input of that name.
pub fn fallback_name(arg: &Arg) -> Option<&str> {
    arg.get_all_aliases()?.into_iter().next()
}

pub fn own(name: &str) -> Option<&'static Arg> {
    find(&GLOBAL, name).or_else(|| find(&CALL, name))
}

/// Whether a service's input may not have this flag. Three families are kept whole, for later use.
pub fn is_reserved(name: &str) -> bool {
    let families = ["batch-", "page-", "param-"];
    let is_kept =
        own(name).is_some_and(|arg| fallback_name(arg).is_none_or(|fallback| fallback == name));
    is_kept || families.iter().any(|start| name.starts_with(start))
}

fn help() -> Arg {
    Arg::new("help")
        .long("help")
        .short('h')
        .action(ArgAction::Help)
        .help(key!("flag.help"))
}

/// The global `--yes`, for a command whose own page must show what it confirms.
pub fn shown_yes(help: &'static str) -> Arg {
    Arg::new("yes")
        .long("yes")
        .action(ArgAction::SetTrue)
        .help(help)
}
