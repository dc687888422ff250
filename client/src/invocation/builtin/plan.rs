//! The arguments of `yuan plan` and `yuan undo`. Help texts are message keys, and `after_help` holds the examples.

use std::path::PathBuf;

use clap::{Args, Parser};
use serde::Serialize;
use yuan_shared::key;

use crate::invocation::call::ServiceCall;
use crate::invocation::flags::shown_yes;

#[derive(Parser, Clone, Serialize)]
#[serde(rename_all = "kebab-case")]
#[command(about = key!("cli.plan.about"))]
#[command(after_help = "yuan plan create --file steps.txt\n\
    yuan plan apply plan_0123456789ab --yes")]
pub enum Plan {
    #[command(about = key!("cli.plan.create.about"))]
    #[command(after_help = "yuan plan create --file steps.txt\n\
        yuan plan create --service demo --step 'categories create --name Drones' \
        --step 'assets create --name Mavic --category {{1.id}}'")]
    Create(Create),
    #[command(about = key!("cli.plan.list.about"))]
    #[command(after_help = "yuan plan list --output table")]
    List,
    #[command(about = key!("cli.plan.get.about"))]
    #[command(after_help = "yuan plan get plan_0123456789ab --output table\n\
        yuan plan get plan_0123456789ab --out plan.xlsx")]
    Get {
        #[arg(value_name = "ID", help = key!("cli.plan.id"))]
        id: String,
    },
    #[command(about = key!("cli.plan.apply.about"))]
    #[command(after_help = "yuan plan apply plan_0123456789ab --yes")]
    #[command(arg = shown_yes(key!("cli.plan.apply.yes")))]
    Apply {
        #[arg(value_name = "ID", help = key!("cli.plan.id"))]
        id: String,
        #[arg(long, help = key!("cli.plan.apply.repeat"))]
        repeat: bool,
        #[arg(long, help = key!("flag.async"))]
        r#async: bool,
    },
    #[command(about = key!("cli.plan.delete.about"))]
    #[command(after_help = "yuan plan delete plan_0123456789ab")]
    Delete {
        #[arg(value_name = "ID", help = key!("cli.plan.id"))]
        id: String,
    },
}

#[derive(Args, Clone, Default, Serialize)]
#[group(skip)]
pub struct Create {
    #[arg(long, value_name = "LINE", conflicts_with_all = ["file", "stdin"])]
    #[arg(help = key!("cli.plan.create.step"))]
    pub step: Vec<String>,
    #[arg(long, value_name = "FILE", conflicts_with = "stdin")]
    #[arg(help = key!("cli.plan.create.file"))]
    pub file: Option<PathBuf>,
    #[arg(long, help = key!("flag.stdin"))]
    pub stdin: bool,
    /// The commands of an MCP call, which has no lines.
    #[arg(skip)]
    #[serde(skip)]
    pub calls: Vec<ServiceCall>,
}

#[derive(Parser, Clone, Serialize)]
#[command(about = key!("cli.undo.about"))]
#[command(after_help = "yuan undo plan_0123456789ab\n\
    yuan undo plan_0123456789ab --skip-conflicts --yes")]
#[command(arg = shown_yes(key!("cli.undo.yes")))]
pub struct Undo {
    #[arg(value_name = "ID", help = key!("cli.undo.id"))]
    pub id: String,
    #[arg(long, help = key!("cli.undo.skip-conflicts"))]
    pub skip_conflicts: bool,
    #[arg(long, help = key!("flag.async"))]
    pub r#async: bool,
}
