//! `yuan auth`.

use std::path::Path;
use std::time::Duration;

use clap::{Arg, ArgAction, ArgMatches, Command};
use serde_json::Value;
use yuan_shared::backend::{Action, AuthAction};
use yuan_shared::call::Account;
use yuan_shared::secret::names_a_secret;
use yuan_shared::{Error, Result, Secret, Subtype, msg};

use super::{Page, verb};
use crate::context::Context;
use crate::flags::{Flag, Given};
use crate::output::{self, Outcome};
use crate::words::Words;
use crate::{input, line, services, surroundings};

/// Longer than any code lives.
const WHILE_A_PERSON_WAITS: Duration = Duration::from_secs(60 * 60);

pub fn declare(context: &Context, words: Words) -> Command {
    let waiting = [Flag("no-wait", ""), Flag("wait", "SECONDS")];
    let ways = [
        Flag("scope", "SCOPE…"),
        Flag("device-code", "CODE"),
        Flag("with-token", ""),
        Flag("app-id", "ID"),
        Flag("app-secret-stdin", ""),
        Flag("secret-file", "PATH"),
    ];
    let examples = [
        "auth login --service demo --scope assets:write --no-wait",
        "auth login --with-token --secret-file token.txt",
        "auth login --app-id importer --secret-file secret.txt",
    ];
    // `auth login demo` is an easy guess to make.
    let name = Arg::new("name")
        .value_name("SERVICE")
        .help(words.get("flag.service"));
    let stray = Arg::new("stray").action(ArgAction::Append).hide(true);
    let named = |page: Page| page.with(|command| command.args([&name, &stray]));
    Page::new(
        "auth",
        words,
        &[
            "auth login --service demo --no-wait",
            "auth status --service demo",
        ],
    )
    .group([
        named(
            Page::new("auth login", words, &examples)
                .common(&waiting)
                .flags(&ways),
        ),
        named(Page::new(
            "auth status",
            words,
            &["auth status --service demo"],
        )),
        named(Page::new(
            "auth whoami",
            words,
            &["auth whoami --service demo"],
        )),
        named(Page::new(
            "auth logout",
            words,
            &["auth logout --service demo"],
        )),
        Page::new(
            "auth request-permission",
            words,
            &["auth request-permission assets:write --service demo"],
        )
        .argument("SCOPE…")
        .common(&waiting),
    ])
    // A usage error would quote the secret, so `run` refuses it instead.
    .ignore_errors(has_secret_flag(context))
}

/// Whether a flag such as `--token`, which no command has, or `--with-token=`, was given a secret.
fn has_secret_flag(context: &Context) -> bool {
    let mut flags = context
        .argv
        .iter()
        .filter_map(|word| word.strip_prefix("--"));
    flags.any(|flag| match flag.split_once('=') {
        Some((name, _)) => names_a_secret(name.trim_end_matches("-stdin")),
        None => flag != "with-token" && names_a_secret(flag),
    })
}

fn secret_argument() -> Error {
    Error::new(Subtype::InvalidValue, msg!("auth.secret_argument"))
        .suggest(["auth", "login", "--help"])
}

pub fn run(context: &Context, given: &ArgMatches) -> Result<Outcome> {
    let (verb, given) = verb(given);
    if has_secret_flag(context) || given.text("stray").is_some() {
        return Err(secret_argument());
    }
    if let Some(name) = given
        .text("name")
        .filter(|name| !services::exists(context, name))
    {
        // It may be a token, typed where none belongs.
        let expects_secret = given.has("with-token") || given.text("app-id").is_some();
        let is_secret = expects_secret || !services::is_valid_name(name);
        return Err(if is_secret {
            secret_argument()
        } else {
            services::unknown(context, name)
        });
    }
    let opened = services::chosen(context, given.text("name").or(given.text("service")))?;
    let account = services::account(context, opened.service, given.text("as"))?;
    let action = match verb {
        "status" => AuthAction::Status,
        "whoami" => AuthAction::Whoami,
        "logout" => AuthAction::Logout,
        _ => match (given.text("app-id"), given.text("device-code")) {
            (Some(_), _) if given.has("with-token") => {
                return Err(line::conflict("--app-id", "--with-token"));
            }
            (Some(id), _) => AuthAction::WithApp {
                id: id.into(),
                secret: secret(context, given, "app-secret-stdin")?,
                scopes: given.list("scope"),
            },
            _ if given.has("app-secret-stdin") => {
                return Err(Error::new(
                    Subtype::MissingArgument,
                    msg!("value.missing", names = "--app-id"),
                ));
            }
            _ if given.has("with-token") || given.text("secret-file").is_some() => {
                AuthAction::WithToken(secret(context, given, "with-token")?)
            }
            (_, Some(handle)) => AuthAction::Wait {
                handle: Some(handle.into()),
                wait: patience(context, given)?.unwrap_or_default(),
            },
            _ => return device(context, account, given),
        },
    };
    output::receive(
        context,
        context.request(Action::Auth(account.into(), action))?,
    )
}

fn secret(context: &Context, given: &ArgMatches, from_stdin: &str) -> Result<Secret> {
    let (name, bytes) = match given.text("secret-file").map(Path::new) {
        Some(path) => (path, input::read(path)?),
        None if given.has(from_stdin) => (Path::new("stdin"), input::stdin(context, input::whole)?),
        None => {
            return Err(Error::new(
                Subtype::MissingArgument,
                msg!(
                    "value.missing",
                    names = format!("--secret-file / --{from_stdin}")
                ),
            ));
        }
    };
    match input::text(name, &bytes)?.trim() {
        text if text.is_empty() || text.contains(char::is_control) => Err(Error::new(
            Subtype::InvalidValue,
            msg!("auth.not_a_secret", path = name.display()),
        )),
        text => Ok(Secret::new(text)),
    }
}

fn has_person(context: &Context) -> bool {
    context.console.out_is_terminal
        && context.console.err_is_terminal
        && !surroundings::is_unattended()
}

/// `None` where the command returns at once.
fn patience(context: &Context, given: &ArgMatches) -> Result<Option<Duration>> {
    Ok(given
        .seconds("wait")?
        .or(has_person(context).then_some(WHILE_A_PERSON_WAITS))
        .filter(|_| !given.has("no-wait")))
}

fn device(context: &Context, account: Account, given: &ArgMatches) -> Result<Outcome> {
    let start = Action::Auth(
        account.clone().into(),
        AuthAction::Start {
            scopes: given.list("scope"),
            device_name: surroundings::device_name(),
        },
    );
    let Some(patience) = patience(context, given)? else {
        return output::receive(context, context.request(start)?);
    };
    let (pending, _) = output::gather_value(context, start)?;
    show_link(context, &pending);
    let wait = AuthAction::Wait {
        handle: pending["device_code"].as_str().map(str::to_owned),
        wait: patience,
    };
    output::receive(
        context,
        context.request(Action::Auth(account.into(), wait))?,
    )
}

fn show_link(context: &Context, pending: &Value) {
    let link = pending["verification_url"].as_str().unwrap_or_default();
    let mut text = context.words().say(&msg!(
        "auth.open_link",
        link = link,
        code = pending["user_code"].as_str().unwrap_or("-")
    ));
    if context.console.err_is_terminal {
        let own = [
            "state",
            "service",
            "profile",
            "verification_url",
            "user_code",
            "device_code",
            "expires_at",
            "scopes",
            "next",
        ];
        let extra = pending
            .as_object()
            .into_iter()
            .flatten()
            .filter(|(name, _)| !own.contains(&name.as_str()));
        text.extend(extra.map(|(name, value)| format!("\n{name}: {value}")));
        let code = qrcode::QrCode::with_error_correction_level(link, qrcode::EcLevel::L);
        text.extend(code.map(|code| {
            format!(
                "\n{}",
                code.render::<qrcode::render::unicode::Dense1x2>()
                    .dark_color(qrcode::render::unicode::Dense1x2::Light)
                    .light_color(qrcode::render::unicode::Dense1x2::Dark)
                    .build()
            )
        }));
    }
    context.console.tell("notice", &text, pending.clone());
    // Without a display, the browser would be a text one that takes over the terminal.
    let has_display = cfg!(any(windows, target_os = "macos"))
        || ["DISPLAY", "WAYLAND_DISPLAY", "BROWSER"]
            .iter()
            .any(|name| surroundings::variable(name).is_some());
    if has_person(context) && has_display {
        let link = link.to_owned();
        std::thread::spawn(move || webbrowser::open(&link));
    }
}
