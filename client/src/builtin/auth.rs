//! `yuan auth`.

use std::path::Path;
use std::time::Duration;

use qrcode::render::unicode::Dense1x2;
use qrcode::{EcLevel, QrCode};
use serde_json::json;
use yuan_shared::backend::{Action, AuthAction};
use yuan_shared::call::Account;
use yuan_shared::report::{LoginStatus, PendingLogin};
use yuan_shared::{Error, Result, Secret, Subtype, msg};

use crate::console::Level;
use crate::context::Context;
use crate::invocation::builtin::access::{Auth, Login, ServiceName, Waiting};
use crate::invocation::may_be_secret;
use crate::invocation::values::items;
use crate::output::{self, Output};
use crate::run::Run;
use crate::{environment, input, services, usage};

/// How long a person at a terminal has to approve. It is longer than any code lives.
const INTERACTIVE_TIMEOUT: Duration = Duration::from_hours(1);

pub fn run(run: &Run, given: &Auth) -> Result<Output> {
    let (name, action) = match given {
        Auth::Login(given) => return login(run, given),
        Auth::RequestPermission { scope, waiting } => {
            let account = run.account(run.service(None)?.service)?;
            return device_login(run, account, scope, waiting);
        }
        Auth::Status(name) => (name, AuthAction::Status),
        Auth::Whoami(name) => (name, AuthAction::Whoami),
        Auth::Logout(name) => (name, AuthAction::Logout),
    };
    run.receive(Action::Auth(account(run, name, false)?.into(), action))
}

fn account(run: &Run, given: &ServiceName, expects_secret: bool) -> Result<Account> {
    let name = given.name.as_deref();
    let is_known = name.is_none_or(|name| services::exists(run.context, name));
    if !given.stray.is_empty() || (!is_known && may_be_secret(given, expects_secret)) {
        return Err(usage::secret_argument());
    }
    run.account(run.service(name)?.service)
}

fn login(run: &Run, given: &Login) -> Result<Output> {
    let context = run.context;
    let account = account(run, &given.service, given.expects_secret())?;
    let action = if let Some(id) = &given.app_id {
        if given.with_token {
            return Err(usage::conflict("--app-id", "--with-token"));
        }
        if given.secret_file.is_none() && !given.app_secret_stdin {
            return Err(usage::missing("--secret-file / --app-secret-stdin"));
        }
        AuthAction::WithApp {
            id: id.clone(),
            secret: secret(context, given.secret_file.as_deref())?,
            scopes: items(&given.scope),
        }
    } else if given.app_secret_stdin {
        return Err(usage::missing("--app-id"));
    } else if given.with_token || given.secret_file.is_some() {
        AuthAction::WithToken(secret(context, given.secret_file.as_deref())?)
    } else if given.device_code.is_some() {
        AuthAction::Wait {
            handle: given.device_code.clone(),
            wait: timeout(context, &given.waiting).unwrap_or_default(),
        }
    } else {
        return device_login(run, account, &given.scope, &given.waiting);
    };
    run.receive(Action::Auth(account.into(), action))
}

/// From `file`, else from standard input.
fn secret(context: &Context, file: Option<&Path>) -> Result<Secret> {
    let (name, bytes) = match file {
        Some(path) => (path, input::read(path)?),
        None => (Path::new("stdin"), input::stdin(context, input::whole)?),
    };
    let text = input::text(name, &bytes)?;
    let text = text.trim();
    if text.is_empty() || text.contains(char::is_control) {
        let message = msg!("auth.not_a_secret", path = name.display());
        return Err(Error::new(Subtype::InvalidValue, message));
    }
    Ok(Secret::new(text))
}

fn is_interactive(context: &Context) -> bool {
    context.console.out_is_terminal
        && context.console.err_is_terminal
        && !environment::is_unattended()
}

/// How long to wait for the approval; `None` where the command returns at once.
fn timeout(context: &Context, waiting: &Waiting) -> Option<Duration> {
    match waiting.wait {
        _ if waiting.no_wait => None,
        Some(seconds) => Some(seconds.duration()),
        None if is_interactive(context) => Some(INTERACTIVE_TIMEOUT),
        None => None,
    }
}

fn device_login(
    run: &Run,
    account: Account,
    scopes: &[String],
    waiting: &Waiting,
) -> Result<Output> {
    let context = run.context;
    let start = AuthAction::Start {
        scopes: items(scopes),
        device_name: environment::device_name(),
    };
    let Some(wait) = timeout(context, waiting) else {
        return run.receive(Action::Auth(account.into(), start));
    };
    let status = output::login_status(context, account.clone(), start)?;
    let LoginStatus::Pending { login, .. } = &status else {
        return Output::record(status);
    };
    let text = instructions(context, login);
    context.console.tell(Level::Notice, &text, json!(status));
    open_browser(context, login.verification_url.clone());
    let handle = Some(login.device_code.clone());
    run.receive(Action::Auth(
        account.into(),
        AuthAction::Wait { handle, wait },
    ))
}

/// The link and the code. A terminal also gets the service's own fields, and a QR code.
fn instructions(context: &Context, login: &PendingLogin) -> String {
    let link = &login.verification_url;
    let code = login.user_code.as_deref().unwrap_or("-");
    let message = msg!("auth.open_link", link = link, code = code);
    let mut text = context.words().say(&message);
    if !context.console.err_is_terminal {
        return text;
    }
    for (name, value) in &login.extra {
        text += &format!("\n{name}: {value}");
    }
    if let Ok(code) = QrCode::with_error_correction_level(link, EcLevel::L) {
        let picture = code
            .render()
            .dark_color(Dense1x2::Light)
            .light_color(Dense1x2::Dark)
            .build();
        text += &format!("\n{picture}");
    }
    text
}

fn open_browser(context: &Context, link: String) {
    // Without a display, the browser would be a text one that takes over the terminal.
    let has_display = cfg!(any(windows, target_os = "macos"))
        || ["DISPLAY", "WAYLAND_DISPLAY", "BROWSER"]
            .iter()
            .any(|name| environment::variable(name).is_some());
    if is_interactive(context) && has_display {
        std::thread::spawn(move || webbrowser::open(&link));
    }
}
