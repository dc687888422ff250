//! The subcommands and their flags. Help texts are message keys, which the client translates.
//!
//! clap would take a doc comment on these types for help, so they have none.

use std::net::SocketAddr;
use std::path::PathBuf;

use clap::builder::PossibleValue;
use clap::{Args, Parser, Subcommand, ValueEnum, value_parser};
use yuan_shared::key;

use crate::auth::scope::Role;
use crate::named::Named;
use crate::settings::Settings;

macro_rules! examples {
    ($($line:literal),+ $(,)?) => {
        concat!("Examples:", $("\n  yuan server ", $line),+)
    };
}

#[derive(Parser)]
#[group(skip)]
#[command(name = "server", about = key!("server.about"), arg_required_else_help = false)]
#[command(after_help = examples!(
    "init --company Example --time-zone Asia/Shanghai",
    "run",
    "accounts create lin --role operator",
))]
pub struct Server {
    #[arg(long, global = true, value_name = "FILE", default_value = "assets.db")]
    #[arg(help = key!("server.flag.database"))]
    pub database: PathBuf,
    #[command(subcommand)]
    pub command: ServerCommand,
}

#[derive(Subcommand)]
pub enum ServerCommand {
    #[command(about = key!("server.command.init"))]
    #[command(after_help = examples!(
        "init --company Example --time-zone Asia/Shanghai",
        "init --sample --database trial.db",
    ))]
    Init(Init),
    #[command(about = key!("server.command.run"))]
    #[command(after_help = examples!(
        "run",
        "run --listen 0.0.0.0:8443 --tls-cert chain.pem --tls-key key.pem",
        "run --behind-proxy --public-url https://assets.example.com",
    ))]
    Run(Run),
    #[command(about = key!("server.command.backup"))]
    #[command(after_help = examples!("backup assets-2026-09-30.db"))]
    Backup {
        #[arg(help = key!("server.flag.file"))]
        file: PathBuf,
    },
    #[command(about = key!("server.command.accounts"))]
    #[command(after_help = examples!("accounts list", "accounts create lin --role operator"))]
    Accounts {
        #[command(subcommand)]
        command: Option<AccountsCommand>,
    },
    #[command(about = key!("server.command.apps"))]
    #[command(after_help = examples!("apps list", "apps create nightly-report"))]
    Apps {
        #[command(subcommand)]
        command: Option<AppsCommand>,
    },
}

#[derive(Args)]
#[group(skip)]
pub struct Init {
    #[arg(long, value_name = "NAME", help = key!("server.flag.company"))]
    pub company: Option<String>,
    #[arg(long, value_name = "ZONE", help = key!("server.flag.time_zone"))]
    pub time_zone: Option<String>,
    #[arg(long, value_name = "NAME", default_value = "admin", help = key!("server.flag.admin"))]
    pub admin: String,
    #[command(flatten)]
    pub password: PasswordSource,
    #[arg(long, help = key!("server.flag.sample"))]
    pub sample: bool,
    #[arg(long, value_name = "COUNT", value_parser = value_parser!(u32).range(..=10_000_000))]
    #[arg(help = key!("server.flag.sample_assets"))]
    pub sample_assets: Option<u32>,
}

#[derive(Args)]
#[group(skip)]
pub struct PasswordSource {
    #[arg(long, conflicts_with = "password_file", help = key!("server.flag.password_stdin"))]
    pub password_stdin: bool,
    #[arg(long, value_name = "FILE", help = key!("server.flag.password_file"))]
    pub password_file: Option<PathBuf>,
}

#[derive(Args)]
#[group(skip)]
pub struct Run {
    #[arg(long, value_name = "IP:PORT", default_value = "127.0.0.1:8750")]
    #[arg(help = key!("server.flag.listen"))]
    pub listen: SocketAddr,
    #[arg(long, value_name = "FILE", requires = "tls_key", help = key!("server.flag.tls_cert"))]
    pub tls_cert: Option<PathBuf>,
    #[arg(long, value_name = "FILE", requires = "tls_cert", help = key!("server.flag.tls_key"))]
    pub tls_key: Option<PathBuf>,
    #[arg(long, requires = "public_url", help = key!("server.flag.behind_proxy"))]
    pub behind_proxy: bool,
    #[arg(long, value_name = "URL", help = key!("server.flag.public_url"))]
    pub public_url: Option<String>,
    #[arg(long, value_name = "SECONDS", value_parser = value_parser!(u32).range(1..))]
    #[arg(default_value_t = Settings::default().access_token_seconds)]
    #[arg(help = key!("server.flag.access_token_seconds"))]
    pub access_token_seconds: u32,
    #[arg(long, value_name = "SECONDS", value_parser = value_parser!(u32).range(1..))]
    #[arg(default_value_t = Settings::default().refresh_token_seconds)]
    #[arg(help = key!("server.flag.refresh_token_seconds"))]
    pub refresh_token_seconds: u32,
    #[arg(long, value_name = "SECONDS", value_parser = value_parser!(u32).range(1..))]
    #[arg(default_value_t = Settings::default().device_code_seconds)]
    #[arg(help = key!("server.flag.device_code_seconds"))]
    pub device_code_seconds: u32,
    #[arg(long, value_name = "SECONDS", value_parser = value_parser!(u32).range(1..))]
    #[arg(default_value_t = Settings::default().poll_seconds)]
    #[arg(help = key!("server.flag.poll_seconds"))]
    pub poll_seconds: u32,
    #[arg(long, value_name = "COUNT", default_value_t = Settings::default().rate_limit)]
    #[arg(help = key!("server.flag.rate_limit"))]
    pub rate_limit: u32,
    #[arg(long, value_name = "COUNT", default_value_t = Settings::default().login_rate_limit)]
    #[arg(help = key!("server.flag.login_rate_limit"))]
    pub login_rate_limit: u32,
}

#[derive(Subcommand)]
pub enum AccountsCommand {
    #[command(about = key!("server.command.accounts_list"))]
    #[command(after_help = examples!("accounts list"))]
    List,
    #[command(about = key!("server.command.accounts_create"))]
    #[command(after_help = examples!("accounts create lin --role operator"))]
    Create {
        #[arg(help = key!("server.flag.name"))]
        name: String,
        #[arg(long, default_value_t = Role::Viewer, help = key!("server.flag.role"))]
        role: Role,
        #[command(flatten)]
        password: PasswordSource,
    },
    #[command(about = key!("server.command.accounts_update"))]
    #[command(after_help = examples!("accounts update lin --role admin"))]
    Update {
        #[arg(help = key!("server.flag.name"))]
        name: String,
        #[arg(long, help = key!("server.flag.role"))]
        role: Role,
    },
    #[command(about = key!("server.command.accounts_reset_password"))]
    #[command(after_help = examples!("accounts reset-password lin"))]
    ResetPassword {
        #[arg(help = key!("server.flag.name"))]
        name: String,
        #[command(flatten)]
        password: PasswordSource,
    },
    #[command(about = key!("server.command.accounts_delete"))]
    #[command(after_help = examples!("accounts delete lin --yes"))]
    Delete {
        #[arg(help = key!("server.flag.name"))]
        name: String,
    },
}

#[derive(Subcommand)]
pub enum AppsCommand {
    #[command(about = key!("server.command.apps_list"))]
    #[command(after_help = examples!("apps list"))]
    List,
    #[command(about = key!("server.command.apps_create"))]
    #[command(after_help = examples!("apps create hr-sync --role operator"))]
    Create {
        #[arg(help = key!("server.flag.name"))]
        app_id: String,
        #[arg(long, default_value_t = Role::Viewer, help = key!("server.flag.role"))]
        role: Role,
    },
    #[command(about = key!("server.command.apps_update"))]
    #[command(after_help = examples!("apps update hr-sync --role viewer"))]
    Update {
        #[arg(help = key!("server.flag.name"))]
        app_id: String,
        #[arg(long, help = key!("server.flag.role"))]
        role: Role,
    },
    #[command(about = key!("server.command.apps_reset_secret"))]
    #[command(after_help = examples!("apps reset-secret hr-sync"))]
    ResetSecret {
        #[arg(help = key!("server.flag.name"))]
        app_id: String,
    },
    #[command(about = key!("server.command.apps_delete"))]
    #[command(after_help = examples!("apps delete hr-sync --yes"))]
    Delete {
        #[arg(help = key!("server.flag.name"))]
        app_id: String,
    },
}

impl ValueEnum for Role {
    fn value_variants<'a>() -> &'a [Self] {
        Self::ALL
    }

    fn to_possible_value(&self) -> Option<PossibleValue> {
        Some(PossibleValue::new(self.name()))
    }
}
