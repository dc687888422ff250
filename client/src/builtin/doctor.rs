//! `yuan doctor`: what is wrong with this machine's set-up, and the fix for each.

use std::time::Duration;

use serde_json::json;
use yuan_shared::backend::{Action, AuditFilter, AuthAction, Keychain};
use yuan_shared::report::{DaemonStatus, LoginStatus, Report};
use yuan_shared::{Message, Result, files, msg};

use super::skills::copies::{self, State};
use super::skills::embedded::{NAME, Skill};
use crate::context::Context;
use crate::output::{self, Output};
use crate::{environment, services};

const PROBE_TIMEOUT: Duration = Duration::from_secs(4);
/// Certificates and tokens begin to be misjudged at about this.
const MOST_SKEW_SECONDS: i64 = 120;

enum Finding {
    Fine(Message),
    /// It works, but less well than it could. With the fix.
    Weak(Message, Message),
}

use Finding::{Fine, Weak};

pub fn run(context: &Context) -> Result<Output> {
    let daemon = context.with_link(async |link| Ok(link.daemon_status().await))?;
    let mut checks = vec![
        ("path".to_owned(), Ok(path())),
        ("state".into(), state(context)),
        ("daemon".into(), Ok(self::daemon(&daemon))),
        ("sandbox".into(), Ok(sandbox(&daemon))),
        ("credentials".into(), Ok(credentials())),
        ("network".into(), network()),
    ];
    let mut skew = None;
    for name in services::added(context).unwrap_or_default() {
        checks.push((
            format!("service {name}"),
            service(context, &name, &mut skew),
        ));
    }
    checks.extend([
        ("clock".into(), Ok(clock(skew))),
        ("skill".into(), skill(context)),
    ]);
    let words = context.words();
    let row = |(check, finding): &(String, Result<Finding>)| {
        let (status, message, fix) = match finding {
            Ok(Fine(message)) => ("ok", message, None),
            Ok(Weak(message, fix)) => ("warning", message, Some(words.say(fix))),
            Err(error) => ("problem", &error.message, Some(words.hint(error))),
        };
        json!({"check": check, "status": status, "message": words.say(message), "fix": fix})
    };
    Output::rows(checks.iter().map(row))
}

fn path() -> Finding {
    let own = std::env::current_exe()
        .and_then(|own| own.canonicalize())
        .unwrap_or_default();
    let folders = std::env::var_os("PATH").unwrap_or_default();
    let names = if cfg!(windows) {
        &["yuan.exe", "yuan.cmd"][..]
    } else {
        &["yuan"]
    };
    let mut candidates = std::env::split_paths(&folders)
        .flat_map(|folder| names.iter().map(move |name| folder.join(name)));
    let fix = msg!(
        "doctor.path_fix",
        folder = own.parent().unwrap_or(&own).display()
    );
    match candidates.find_map(|candidate| candidate.canonicalize().ok()) {
        // npm puts a launcher on the path, and the binary in a package beside it.
        Some(found) if found == own || own.iter().any(|part| part == "node_modules") => {
            Fine(msg!("doctor.path_ok", path = found.display()))
        }
        Some(found) => Weak(msg!("doctor.path_other", path = found.display()), fix),
        None => Weak(msg!("doctor.path_absent"), fix),
    }
}

fn state(context: &Context) -> Result<Finding> {
    let root = context.home.root()?;
    context.config()?;
    files::private_folder(root)?;
    tempfile::tempfile_in(root).map_err(|cause| files::unavailable(root, cause))?;
    let latest = AuditFilter {
        limit: Some(1),
        ..AuditFilter::default()
    };
    output::gather(context, context.request(Action::Audit(latest))?, u64::MAX)?;
    Ok(Fine(msg!("doctor.state_ok", path = root.display())))
}

fn daemon(status: &DaemonStatus) -> Finding {
    match status {
        DaemonStatus::Unreachable(cause) => Weak(
            msg!("doctor.daemon_unreachable", cause = cause),
            msg!("doctor.daemon_unreachable_fix"),
        ),
        DaemonStatus::Running(daemon) if !daemon.same_build => Weak(
            msg!("doctor.daemon_other", version = daemon.version),
            msg!("doctor.daemon_stop"),
        ),
        DaemonStatus::Running(daemon) => Fine(msg!("doctor.daemon_running", pid = daemon.pid)),
        DaemonStatus::Stopped | DaemonStatus::Forbidden(_) => Fine(msg!("doctor.daemon_absent")),
    }
}

fn sandbox(status: &DaemonStatus) -> Finding {
    match status {
        _ if environment::switch("YUAN_NO_DAEMON") => Fine(msg!("doctor.no_daemon")),
        DaemonStatus::Forbidden(cause) => Weak(
            msg!("doctor.sockets_forbidden", cause = cause),
            msg!("doctor.sandbox_fix"),
        ),
        DaemonStatus::Running(daemon) if !daemon.same_sandbox => {
            Weak(msg!("doctor.other_sandbox"), msg!("doctor.sandbox_fix"))
        }
        _ => Fine(msg!("doctor.sandbox_ok")),
    }
}

/// Whether each login can be read is part of its service's check.
fn credentials() -> Finding {
    Fine(if environment::keychain() == Keychain::None {
        msg!("doctor.store_file")
    } else {
        msg!("doctor.store_keychain")
    })
}

fn network() -> Result<Finding> {
    let network = environment::network()?;
    let proxy = network.https_proxy.or(network.http_proxy);
    // Only the host is shown, since a proxy's address may hold a password.
    let proxy = proxy
        .as_ref()
        .and_then(|proxy| proxy.expose().rsplit('@').next())
        .unwrap_or("-");
    Ok(Fine(msg!(
        "doctor.network",
        proxy = proxy,
        roots = environment::variable("SSL_CERT_FILE").unwrap_or_else(|| "-".into())
    )))
}

fn service(context: &Context, name: &str, skew: &mut Option<i64>) -> Result<Finding> {
    let service = services::open(context, name)?.service;
    let mut probe = context.request(Action::Probe(service.clone().into()))?;
    probe.caller.timeout.get_or_insert(PROBE_TIMEOUT);
    if let Report::Probe(answer) = output::report(context, probe)? {
        *skew = skew.or(answer.clock_ahead_seconds);
    }
    let account = services::account(context, service, None)?;
    Ok(
        match output::login_status(context, account, AuthAction::Status)? {
            LoginStatus::LoggedOut { next, .. } => needs_login(&next),
            LoginStatus::Pending { login, .. } => needs_login(&login.next),
            LoginStatus::Authorized { .. } => Fine(msg!("doctor.service_ok")),
        },
    )
}

fn needs_login(command: &str) -> Finding {
    Weak(
        msg!("doctor.logged_out"),
        msg!("doctor.run", command = command),
    )
}

fn clock(skew: Option<i64>) -> Finding {
    match skew {
        Some(seconds) if seconds.abs() > MOST_SKEW_SECONDS => Weak(
            msg!("doctor.clock_off", seconds = seconds.abs()),
            msg!("doctor.clock_fix"),
        ),
        Some(_) => Fine(msg!("doctor.clock_ok")),
        None => Fine(msg!("doctor.clock_unknown")),
    }
}

fn skill(context: &Context) -> Result<Finding> {
    let skill = Skill::of(&context.wiring.build);
    for parent in copies::usual_parents()? {
        let folder = parent.join(NAME);
        if matches!(
            copies::state(&skill, &folder)?,
            State::Absent | State::Outdated
        ) {
            return Ok(Weak(
                msg!("doctor.skill_behind", path = folder.display()),
                msg!("doctor.run", command = "yuan skills install"),
            ));
        }
    }
    Ok(Fine(msg!("doctor.skill_ok")))
}
