//! The arguments of `yuan service` and `yuan auth`.
//! Help texts are message keys, and `after_help` holds the examples.

use std::path::PathBuf;

use clap::{Args, Parser};
use serde::Serialize;
use yuan_shared::key;

use crate::invocation::flags::shown_yes;
use crate::invocation::values::Seconds;

#[derive(Parser, Clone, Serialize)]
#[serde(rename_all = "kebab-case")]
#[command(about = key!("cli.service.about"))]
#[command(
    after_help = "yuan service add shop --base-url https://shop.example.com/api\n\
    yuan service list"
)]
pub enum Service {
    #[command(about = key!("cli.service.add.about"))]
    #[command(
        after_help = "yuan service add shop --base-url https://shop.example.com/api\n\
        yuan service add shop --spec openapi.yaml --overlay shop.yaml\n\
        yuan service add company --from assets --base-url https://assets.example.com"
    )]
    Add(AddService),
    #[command(about = key!("cli.service.list.about"))]
    #[command(after_help = "yuan service list")]
    List,
    #[command(about = key!("cli.service.get.about"))]
    #[command(after_help = "yuan service get demo")]
    Get {
        #[arg(value_name = "NAME", help = key!("cli.service.name"))]
        name: Option<String>,
    },
    #[command(about = key!("cli.service.use.about"))]
    #[command(after_help = "yuan service use demo")]
    Use {
        #[arg(value_name = "NAME", help = key!("cli.service.name"))]
        name: String,
    },
    #[command(about = key!("cli.service.update.about"))]
    #[command(after_help = "yuan service update shop --dry-run\n\
        yuan service update shop --overlay shop.yaml\n\
        yuan service update shop --read 'orders filter' --yes")]
    #[command(arg = shown_yes(key!("cli.service.update.yes")))]
    Update(UpdateService),
    #[command(about = key!("cli.service.delete.about"))]
    #[command(after_help = "yuan service delete shop --yes")]
    #[command(arg = shown_yes(key!("cli.service.delete.yes")))]
    Delete {
        #[arg(value_name = "NAME", help = key!("cli.service.name"))]
        name: String,
    },
    #[command(about = key!("cli.service.check.about"))]
    #[command(after_help = "yuan service check demo\n\
        yuan service check demo --draft-overlay demo.yaml")]
    #[command(arg = shown_yes(key!("flag.yes")))]
    Check {
        #[arg(value_name = "NAME", help = key!("cli.service.name"))]
        name: Option<String>,
        #[arg(long, value_name = "FILE", help = key!("cli.service.check.draft-overlay"))]
        draft_overlay: Option<PathBuf>,
    },
}

#[derive(Args, Clone, Default, Serialize)]
#[group(skip)]
pub struct AddService {
    #[arg(value_name = "NAME", help = key!("cli.service.add.name"))]
    pub name: String,
    #[arg(long, value_name = "URL", help = key!("cli.service.add.base-url"))]
    pub base_url: Option<String>,
    #[arg(long, value_name = "BUILTIN", help = key!("cli.service.add.from"))]
    pub from: Option<String>,
    #[arg(long, help = key!("cli.service.add.insecure-http"))]
    pub insecure_http: bool,
    #[command(flatten)]
    pub description: Description,
}

#[derive(Args, Clone, Default, Serialize)]
#[group(skip)]
pub struct UpdateService {
    #[arg(value_name = "NAME", help = key!("cli.service.name"))]
    pub name: Option<String>,
    #[arg(long, help = key!("cli.service.update.dry-run"))]
    pub dry_run: bool,
    #[arg(long, value_name = "COMMAND", help = key!("cli.service.update.read"))]
    pub read: Vec<String>,
    #[command(flatten)]
    pub description: Description,
    /// The daily check, which applies only what needs no person.
    #[arg(long, hide = true, conflicts_with_all = ["read", "dry_run"])]
    pub automatic: bool,
}

/// What `service add` and `service update` both take.
#[derive(Args, Clone, Default, Serialize)]
#[group(skip)]
pub struct Description {
    #[arg(long, value_name = "FILE|URL", help = key!("flag.spec"))]
    pub spec: Option<String>,
    #[arg(long, value_name = "FILE", help = key!("flag.overlay"))]
    pub overlay: Vec<String>,
    #[arg(long, value_name = "WORD", help = key!("flag.token-prefix"))]
    pub token_prefix: Option<String>,
    #[arg(long, value_name = "URL", help = key!("flag.issuer"))]
    pub issuer: Option<String>,
    #[arg(long, value_name = "ID", help = key!("flag.client-id"))]
    pub client_id: Option<String>,
    /// It comes with a company's release, so `YUAN_READ_ONLY` does not hold its risks back.
    #[arg(skip)]
    #[serde(skip)]
    pub is_preset: bool,
}

#[derive(Parser, Clone, Serialize)]
#[serde(rename_all = "kebab-case")]
#[command(about = key!("cli.auth.about"))]
#[command(after_help = "yuan auth login --service demo --no-wait\n\
    yuan auth status --service demo")]
pub enum Auth {
    #[command(about = key!("cli.auth.login.about"))]
    #[command(
        after_help = "yuan auth login --service demo --scope assets:write --no-wait\n\
        yuan auth login --with-token --secret-file token.txt\n\
        yuan auth login --app-id importer --secret-file secret.txt"
    )]
    Login(Login),
    #[command(about = key!("cli.auth.status.about"))]
    #[command(after_help = "yuan auth status --service demo")]
    Status(ServiceName),
    #[command(about = key!("cli.auth.whoami.about"))]
    #[command(after_help = "yuan auth whoami --service demo")]
    Whoami(ServiceName),
    #[command(about = key!("cli.auth.logout.about"))]
    #[command(after_help = "yuan auth logout --service demo")]
    Logout(ServiceName),
    #[command(about = key!("cli.auth.request-permission.about"))]
    #[command(after_help = "yuan auth request-permission assets:write --service demo")]
    RequestPermission {
        #[arg(value_name = "SCOPE", required = true)]
        #[arg(help = key!("cli.auth.request-permission.scope"))]
        scope: Vec<String>,
        #[command(flatten)]
        waiting: Waiting,
    },
}

#[derive(Args, Clone, Default, Serialize)]
#[group(skip)]
pub struct Login {
    #[command(flatten)]
    pub service: ServiceName,
    #[command(flatten)]
    pub waiting: Waiting,
    #[arg(long, value_name = "SCOPE", help = key!("cli.auth.login.scope"))]
    pub scope: Vec<String>,
    #[arg(long, value_name = "CODE", help = key!("cli.auth.login.device-code"))]
    pub device_code: Option<String>,
    #[arg(long, help = key!("cli.auth.login.with-token"))]
    pub with_token: bool,
    #[arg(long, value_name = "ID", help = key!("cli.auth.login.app-id"))]
    pub app_id: Option<String>,
    #[arg(long, help = key!("cli.auth.login.app-secret-stdin"))]
    pub app_secret_stdin: bool,
    #[arg(long, value_name = "PATH", help = key!("cli.auth.login.secret-file"))]
    pub secret_file: Option<PathBuf>,
}

impl Login {
    pub fn expects_secret(&self) -> bool {
        self.with_token || self.app_id.is_some()
    }
}

/// `auth login demo` is an easy guess to make.
#[derive(Args, Clone, Default, Serialize)]
#[group(skip)]
pub struct ServiceName {
    #[arg(value_name = "SERVICE", help = key!("flag.service"))]
    pub name: Option<String>,
    /// They may be a secret, which a usage error would quote, so the command refuses them itself.
    #[arg(hide = true)]
    pub stray: Vec<String>,
}

#[derive(Args, Clone, Default, Serialize)]
#[group(skip)]
pub struct Waiting {
    #[arg(long, help = key!("flag.no-wait"))]
    pub no_wait: bool,
    #[arg(long, value_name = "SECONDS", help = key!("flag.wait"))]
    pub wait: Option<Seconds>,
}
