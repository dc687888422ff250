//! The subcommands, their flags and their help.

use std::net::SocketAddr;
use std::path::PathBuf;

use clap::{Arg, ArgAction, Command, value_parser};

use crate::app::Settings;
use crate::auth::scope::Role;

/// Its help texts are message keys.
pub fn command() -> Command {
    let words = &str::to_owned;
    let tree = Tree(words);
    let database = tree
        .option("database", "FILE")
        .value_parser(value_parser!(PathBuf))
        .default_value("assets.db")
        .global(true);
    let backup = tree
        .command("backup", &["backup assets-2026-09-30.db"])
        .arg(
            tree.argument("file", "FILE")
                .value_parser(value_parser!(PathBuf)),
        );
    Command::new("server")
        .about(words("server.about"))
        .after_help(examples(&[
            "init --company Example --time-zone Asia/Shanghai",
            "run",
            "accounts create lin --role operator",
        ]))
        .arg(database)
        .subcommand_required(true)
        .subcommands([
            tree.init(),
            tree.run(),
            backup,
            tree.accounts(),
            tree.apps(),
        ])
}

fn examples(lines: &[&str]) -> String {
    lines.iter().fold("Examples:".into(), |text, line| {
        format!("{text}\n  yuan server {line}")
    })
}

struct Tree<'a>(&'a dyn Fn(&str) -> String);

impl Tree<'_> {
    /// `path` is the command's words with dots between them.
    fn command(&self, path: &'static str, lines: &[&str]) -> Command {
        let about = self.0(&format!("server.command.{}", path.replace(['.', '-'], "_")));
        Command::new(path.rsplit('.').next().unwrap_or(path))
            .about(about)
            .after_help(examples(lines))
    }

    fn described(&self, name: &'static str) -> Arg {
        Arg::new(name).help(self.0(&format!("server.flag.{}", name.replace('-', "_"))))
    }

    fn argument(&self, name: &'static str, value: &'static str) -> Arg {
        self.described(name).value_name(value).required(true)
    }

    fn option(&self, name: &'static str, value: &'static str) -> Arg {
        self.described(name).long(name).value_name(value)
    }

    fn switch(&self, name: &'static str) -> Arg {
        self.described(name).long(name).action(ArgAction::SetTrue)
    }

    fn file(&self, name: &'static str) -> Arg {
        self.option(name, "FILE")
            .value_parser(value_parser!(PathBuf))
    }

    fn password(&self) -> [Arg; 2] {
        [
            self.switch("password-stdin")
                .conflicts_with("password-file"),
            self.file("password-file"),
        ]
    }

    fn role(&self) -> Arg {
        self.option("role", "ROLE")
            .value_parser(Role::ALL.map(Role::name))
    }

    fn init(&self) -> Command {
        self.command(
            "init",
            &[
                "init --company Example --time-zone Asia/Shanghai",
                "init --sample --database trial.db",
            ],
        )
        .args([
            self.option("company", "NAME"),
            self.option("time-zone", "ZONE"),
            self.option("admin", "NAME").default_value("admin"),
        ])
        .args(self.password())
        .args([
            self.switch("sample"),
            self.option("sample-assets", "COUNT")
                .value_parser(value_parser!(u32).range(..=10_000_000)),
        ])
    }

    fn run(&self) -> Command {
        let usual = Settings::default();
        let number = |name, value, least: i64, default: u32| {
            self.option(name, value)
                .value_parser(value_parser!(u32).range(least..))
                .default_value(default.to_string())
        };
        let lines = [
            "run",
            "run --listen 0.0.0.0:8443 --tls-cert chain.pem --tls-key key.pem",
            "run --behind-proxy --public-url https://assets.example.com",
        ];
        self.command("run", &lines).args([
            self.option("listen", "IP:PORT")
                .value_parser(value_parser!(SocketAddr))
                .default_value("127.0.0.1:8750"),
            self.file("tls-cert").requires("tls-key"),
            self.file("tls-key").requires("tls-cert"),
            self.switch("behind-proxy").requires("public-url"),
            self.option("public-url", "URL"),
            number(
                "access-token-seconds",
                "SECONDS",
                1,
                usual.access_token_seconds,
            ),
            number(
                "refresh-token-seconds",
                "SECONDS",
                1,
                usual.refresh_token_seconds,
            ),
            number(
                "device-code-seconds",
                "SECONDS",
                1,
                usual.device_code_seconds,
            ),
            number("poll-seconds", "SECONDS", 1, usual.poll_seconds),
            number("rate-limit", "COUNT", 0, usual.rate_limit),
            number("login-rate-limit", "COUNT", 0, usual.login_rate_limit),
        ])
    }

    fn accounts(&self) -> Command {
        let named = |path, line| {
            self.command(path, &[line])
                .arg(self.argument("name", "NAME"))
        };
        self.command(
            "accounts",
            &["accounts list", "accounts create lin --role operator"],
        )
        .subcommands([
            self.command("accounts.list", &["accounts list"]),
            named("accounts.create", "accounts create lin --role operator")
                .arg(self.role().default_value("viewer"))
                .args(self.password()),
            named("accounts.update", "accounts update lin --role admin")
                .arg(self.role().required(true)),
            named("accounts.reset-password", "accounts reset-password lin").args(self.password()),
            named("accounts.delete", "accounts delete lin"),
        ])
    }

    fn apps(&self) -> Command {
        let named = |path, line| {
            self.command(path, &[line])
                .arg(self.argument("name", "APP_ID"))
        };
        self.command("apps", &["apps list", "apps create nightly-report"])
            .subcommands([
                self.command("apps.list", &["apps list"]),
                named("apps.create", "apps create hr-sync --role operator")
                    .arg(self.role().default_value("viewer")),
                named("apps.update", "apps update hr-sync --role viewer")
                    .arg(self.role().required(true)),
                named("apps.reset-secret", "apps reset-secret hr-sync"),
                named("apps.delete", "apps delete hr-sync"),
            ])
    }
}
