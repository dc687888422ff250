//! The arguments of the commands that find and call a service's commands, and follow their work.
//! Help texts are message keys, and `after_help` holds the examples.

use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{Parser, ValueEnum};
use serde::Serialize;
use yuan_shared::backend::AuditOutcome;
use yuan_shared::key;

use crate::invocation::flags::{CallFlags, shown_yes};
use crate::invocation::values::{Pair, Seconds, count};

#[derive(Parser, Clone, Serialize)]
#[command(about = key!("cli.search.about"))]
#[command(after_help = "yuan search lend a laptop\n\
    yuan search 耗材 入库 --service demo --limit 3")]
pub struct Search {
    #[arg(value_name = "WORDS", required = true, help = key!("cli.search.words"))]
    pub words: Vec<String>,
    #[arg(long, value_name = "N", value_parser = count::<1>, help = key!("cli.search.limit"))]
    pub limit: Option<u64>,
    #[arg(long, value_name = "N", value_parser = count::<1>, help = key!("flag.page"))]
    pub page: Option<u64>,
}

#[derive(Parser, Clone, Serialize)]
#[command(about = key!("cli.schema.about"))]
#[command(after_help = "yuan schema demo assets checkout\n\
    yuan schema demo --all --fields command,risk")]
pub struct Schema {
    #[arg(value_name = "COMMAND", help = key!("cli.schema.command"))]
    pub command: Vec<String>,
    #[arg(long, help = key!("cli.schema.all"))]
    pub all: bool,
}

#[derive(Parser, Clone, Serialize)]
#[command(about = key!("cli.api.about"))]
#[command(
    after_help = "yuan api GET /assets --service demo --param status=idle\n\
    yuan api POST /categories --service demo --field name=Drones --dry-run"
)]
#[command(arg = shown_yes(key!("flag.yes")))]
pub struct Api {
    #[arg(value_name = "METHOD", ignore_case = true, help = key!("cli.api.method"))]
    pub method: Method,
    #[arg(value_name = "PATH", help = key!("cli.api.path"))]
    pub path: String,
    #[arg(long, value_name = "NAME: VALUE", value_parser = Pair::header)]
    #[arg(help = key!("cli.api.header"))]
    pub header: Vec<Pair>,
    #[command(flatten, next_help_heading = key!("help.own_flags"))]
    pub flags: CallFlags,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum, Serialize)]
#[serde(rename_all = "UPPERCASE")]
#[value(rename_all = "UPPER")]
pub enum Method {
    Get,
    Post,
    Put,
    Patch,
    Delete,
    Head,
    Options,
}

#[derive(Parser, Clone, Serialize)]
#[serde(rename_all = "kebab-case")]
#[command(about = key!("cli.job.about"))]
#[command(after_help = "yuan job list\n\
    yuan demo assets list --page-all --async")]
pub enum Job {
    #[command(about = key!("cli.job.list.about"))]
    #[command(after_help = "yuan job list")]
    List,
    #[command(about = key!("cli.job.status.about"))]
    #[command(after_help = "yuan job status job_0123456789ab --wait 8")]
    Status {
        #[arg(value_name = "ID", help = key!("cli.job.id"))]
        id: String,
        #[arg(long, value_name = "SECONDS", help = key!("cli.job.status.wait"))]
        wait: Option<Seconds>,
    },
    #[command(about = key!("cli.job.result.about"))]
    #[command(after_help = "yuan job result job_0123456789ab --out assets.xlsx")]
    #[command(arg = shown_yes(key!("flag.yes")))]
    Result {
        #[arg(value_name = "ID", help = key!("cli.job.id"))]
        id: String,
    },
    #[command(about = key!("cli.job.cancel.about"))]
    #[command(after_help = "yuan job cancel job_0123456789ab")]
    Cancel {
        #[arg(value_name = "ID", help = key!("cli.job.id"))]
        id: String,
    },
    #[command(about = key!("cli.job.resume.about"))]
    #[command(after_help = "yuan job resume job_0123456789ab")]
    Resume {
        #[arg(value_name = "ID", help = key!("cli.job.id"))]
        id: String,
    },
}

#[derive(Parser, Clone, Serialize)]
#[serde(rename_all = "kebab-case")]
#[command(about = key!("cli.audit.about"))]
#[command(after_help = "yuan audit list --since 24h\n\
    yuan audit list --service demo --outcome unknown")]
pub enum Audit {
    #[command(about = key!("cli.audit.list.about"))]
    #[command(after_help = "yuan audit list --since 24h\n\
        yuan audit list --service demo --outcome unknown")]
    List {
        #[arg(long, value_name = "TIME", help = key!("cli.audit.list.since"))]
        since: Option<String>,
        #[arg(long, value_name = "TIME", help = key!("cli.audit.list.until"))]
        until: Option<String>,
        #[arg(long, value_name = "OUTCOME", value_parser = outcomes())]
        #[arg(help = key!("cli.audit.list.outcome"))]
        outcome: Option<AuditOutcome>,
        #[arg(long, help = key!("cli.audit.list.by-plan"))]
        by_plan: bool,
        #[arg(long, value_name = "N", value_parser = count::<0>)]
        #[arg(help = key!("cli.audit.list.limit"))]
        limit: Option<u64>,
        #[arg(long, help = key!("flag.page-all"))]
        page_all: bool,
        #[arg(long, value_name = "N", value_parser = count::<0>, help = key!("flag.page-limit"))]
        page_limit: Option<u64>,
    },
}

fn outcomes() -> impl TypedValueParser<Value = AuditOutcome> {
    PossibleValuesParser::new(AuditOutcome::ALL.map(AuditOutcome::name))
        .try_map(|name| AuditOutcome::named(&name).ok_or("no such outcome"))
}
