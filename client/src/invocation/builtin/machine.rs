//! The arguments of the commands that look after yuan itself.
//! Help texts are message keys, and `after_help` holds the examples.

use std::path::PathBuf;

use clap::{Parser, ValueEnum};
use serde::Serialize;
use yuan_shared::key;

use crate::invocation::flags::shown_yes;
use crate::invocation::values::{Seconds, count};

#[derive(Parser, Clone, Serialize)]
#[serde(rename_all = "kebab-case")]
#[command(about = key!("cli.skills.about"))]
#[command(after_help = "yuan skills install\n\
    yuan skills read yuan")]
pub enum Skills {
    #[command(about = key!("cli.skills.list.about"))]
    #[command(after_help = "yuan skills list")]
    List,
    #[command(about = key!("cli.skills.read.about"))]
    #[command(after_help = "yuan skills read yuan\n\
        yuan skills read yuan bulk\n\
        yuan skills read demo onboarding")]
    Read {
        #[arg(value_name = "NAME", help = key!("cli.skills.read.name"))]
        name: Option<String>,
        #[arg(value_name = "PART", help = key!("cli.skills.read.part"))]
        part: Option<String>,
    },
    #[command(about = key!("cli.skills.install.about"))]
    #[command(after_help = "yuan skills install\n\
        yuan skills install --dir .claude/skills")]
    #[command(arg = shown_yes(key!("cli.skills.install.yes")))]
    Install {
        /// `skills install yuan` is an easy guess to make.
        #[arg(value_parser = ["yuan"], hide = true)]
        name: Option<String>,
        #[arg(long, value_name = "DIR", help = key!("cli.skills.install.dir"))]
        dir: Option<PathBuf>,
    },
}

#[derive(Parser, Clone, Serialize)]
#[serde(rename_all = "kebab-case")]
#[command(about = key!("cli.config.about"))]
#[command(after_help = "yuan config list\n\
    yuan config set output table")]
pub enum Config {
    #[command(about = key!("cli.config.list.about"))]
    #[command(after_help = "yuan config list")]
    List,
    #[command(about = key!("cli.config.get.about"))]
    #[command(after_help = "yuan config get language")]
    Get {
        #[arg(value_name = "KEY", help = key!("cli.config.key"))]
        key: Setting,
    },
    #[command(about = key!("cli.config.set.about"))]
    #[command(after_help = "yuan config set output table\n\
        yuan config set language default")]
    Set {
        #[arg(value_name = "KEY", help = key!("cli.config.key"))]
        key: Setting,
        #[arg(value_name = "VALUE", help = key!("cli.config.set.value"))]
        value: String,
    },
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum, Serialize)]
#[serde(rename_all = "snake_case")]
#[value(rename_all = "snake_case")]
pub enum Setting {
    Service,
    Output,
    Language,
    DaemonIdleSeconds,
    UpdateCheck,
}

#[derive(Parser, Clone, Serialize)]
#[serde(rename_all = "kebab-case")]
#[command(about = key!("cli.daemon.about"))]
#[command(after_help = "yuan daemon status")]
pub enum Daemon {
    #[command(about = key!("cli.daemon.status.about"))]
    #[command(after_help = "yuan daemon status")]
    Status,
    #[command(about = key!("cli.daemon.stop.about"))]
    #[command(after_help = "yuan daemon stop")]
    Stop,
    #[command(about = key!("cli.daemon.run.about"))]
    #[command(after_help = "yuan daemon run --idle 3600")]
    Run {
        #[arg(long, value_name = "SECONDS", help = key!("cli.daemon.run.idle"))]
        idle: Option<Seconds>,
        /// A client launched it.
        #[arg(long, hide = true)]
        detached: bool,
    },
    #[command(about = key!("cli.daemon.logs.about"))]
    #[command(after_help = "yuan daemon logs --limit 20")]
    Logs {
        #[arg(long, value_name = "N", value_parser = count::<0>)]
        #[arg(help = key!("cli.daemon.logs.limit"))]
        limit: Option<u64>,
    },
}

#[derive(Parser, Clone, Serialize)]
#[command(about = key!("cli.doctor.about"))]
#[command(after_help = "yuan doctor\n\
    yuan doctor --output table")]
pub struct Doctor {}

#[derive(Parser, Clone, Serialize)]
#[command(about = key!("cli.upgrade.about"))]
#[command(after_help = "yuan upgrade --check\n\
    yuan upgrade\n\
    yuan upgrade --to 0.1.0")]
pub struct Upgrade {
    #[arg(long, help = key!("cli.upgrade.check"))]
    pub check: bool,
    #[arg(long, value_name = "VERSION", conflicts_with = "check")]
    #[arg(help = key!("cli.upgrade.to"))]
    pub to: Option<String>,
    /// The daily check, whose news the next command tells.
    #[arg(long, hide = true)]
    pub automatic: bool,
}

#[derive(Parser, Clone, Serialize)]
#[command(about = key!("cli.mcp.about"))]
#[command(after_help = "yuan mcp")]
pub struct Mcp {}

#[derive(Parser, Clone, Serialize)]
#[command(about = key!("cli.completion.about"))]
#[command(after_help = "yuan completion --shell bash\n\
    yuan completion --shell agent\n\
    yuan completion --shell agent demo assets")]
pub struct Completion {
    #[arg(value_name = "WORDS", help = key!("cli.completion.words"))]
    pub words: Vec<String>,
    #[arg(long, value_name = "SHELL", hide_possible_values = true)]
    #[arg(help = key!("cli.completion.shell"))]
    pub shell: Shell,
    /// The word under the cursor, which a script passes beside those before it.
    #[arg(long, value_name = "WORD", hide = true)]
    pub current: Option<String>,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum, Serialize)]
#[serde(rename_all = "lowercase")]
#[value(rename_all = "lower")]
pub enum Shell {
    Bash,
    Zsh,
    Fish,
    Powershell,
    Agent,
}

#[derive(Parser, Clone, Serialize)]
#[command(about = key!("cli.version.about"))]
#[command(after_help = "yuan version\n\
    yuan version --jq .data.version")]
pub struct Version {}

/// The flags of a command line that has no words.
#[derive(Parser)]
#[command(about = key!("cli.about"))]
pub struct Root {
    #[arg(long, help = key!("flag.examples"))]
    pub examples: bool,
    #[arg(long, short = 'V', help = key!("flag.version"))]
    pub version: bool,
}
