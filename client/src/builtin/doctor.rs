//! `yuan doctor`: what is wrong with this machine's set-up, and the fix for each.

use std::time::Duration;

use clap::{ArgMatches, Command};
use serde_json::{Value, json};
use yuan_shared::backend::{Action, AuditFilter, AuthAction, Keychain};
use yuan_shared::{Error, Message, Result, files, msg};

use super::Page;
use super::skills::copies::{self, Standing};
use super::skills::embedded::{NAME, Skill};
use crate::context::Context;
use crate::output::{self, Outcome};
use crate::words::Words;
use crate::{services, surroundings};

const PATIENCE: Duration = Duration::from_secs(4);
/// Certificates and tokens begin to be misjudged at about this.
const MOST_SKEW_SECONDS: i64 = 120;

enum Finding {
    Fine(Message),
    /// It works, but less well than it could. With the fix.
    Weak(Message, Message),
}

use Finding::{Fine, Weak};

pub fn declare(_: &Context, words: Words) -> Command {
    Page::new("doctor", words, &["doctor", "doctor --output table"]).command
}

pub fn run(context: &Context, _: &ArgMatches) -> Result<Outcome> {
    let daemon = context.with_link(async |link| Ok(json!(link.daemon_status().await)))?;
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
    Outcome::rows(checks.iter().map(row))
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
    output::gather(
        context,
        context.request(Action::Audit(AuditFilter {
            limit: Some(1),
            ..AuditFilter::default()
        }))?,
        u64::MAX,
    )?;
    Ok(Fine(msg!("doctor.state_ok", path = root.display())))
}

fn daemon(status: &Value) -> Finding {
    match status["unreachable"].as_str() {
        Some(cause) => Weak(
            msg!("doctor.daemon_unreachable", cause = cause),
            msg!("doctor.daemon_unreachable_fix"),
        ),
        None if status["same_build"] == false => Weak(
            msg!("doctor.daemon_other", version = status["version"]),
            msg!("doctor.daemon_stop"),
        ),
        None if status["running"] == true => {
            Fine(msg!("doctor.daemon_running", pid = status["pid"]))
        }
        None => Fine(msg!("doctor.daemon_absent")),
    }
}

fn sandbox(status: &Value) -> Finding {
    match status["forbidden"].as_str() {
        _ if surroundings::switch("YUAN_NO_DAEMON") => Fine(msg!("doctor.no_daemon")),
        Some(cause) => Weak(
            msg!("doctor.sockets_forbidden", cause = cause),
            msg!("doctor.sandbox_fix"),
        ),
        None if status["same_sandbox"] == false => {
            Weak(msg!("doctor.other_sandbox"), msg!("doctor.sandbox_fix"))
        }
        None => Fine(msg!("doctor.sandbox_ok")),
    }
}

/// Whether each login can be read is part of its service's check.
fn credentials() -> Finding {
    Fine(if surroundings::keychain() == Keychain::None {
        msg!("doctor.store_file")
    } else {
        msg!("doctor.store_keychain")
    })
}

fn network() -> Result<Finding> {
    let network = surroundings::network()?;
    let proxy = network.https_proxy.or(network.http_proxy);
    // Only the host is shown, since a proxy's address may hold a password.
    let proxy = proxy
        .as_ref()
        .and_then(|proxy| proxy.expose().rsplit('@').next())
        .unwrap_or("-");
    Ok(Fine(msg!(
        "doctor.network",
        proxy = proxy,
        roots = surroundings::variable("SSL_CERT_FILE").unwrap_or_else(|| "-".into())
    )))
}

fn service(context: &Context, name: &str, skew: &mut Option<i64>) -> Result<Finding> {
    let service = services::open(context, name)?.service;
    let mut probe = context.request(Action::Probe(service.clone().into()))?;
    probe.caller.timeout = probe.caller.timeout.or(Some(PATIENCE));
    let answer: Value =
        serde_json::from_slice(&output::gather(context, probe, u64::MAX)?.0).map_err(Error::bug)?;
    *skew = skew.or(answer["clock_ahead_seconds"].as_i64());
    let (login, _) = output::gather_value(
        context,
        Action::Auth(
            services::account(context, service, None)?.into(),
            AuthAction::Status,
        ),
    )?;
    Ok(match login["next"].as_str() {
        Some(next) => Weak(
            msg!("doctor.logged_out"),
            msg!("doctor.run", command = next),
        ),
        None => Fine(msg!("doctor.service_ok")),
    })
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
    let (skill, install) = (
        Skill::of(&context.wiring.build),
        msg!("doctor.run", command = "yuan skills install"),
    );
    for folder in copies::usual_parents()?
        .iter()
        .map(|parent| parent.join(NAME))
    {
        match copies::standing(&skill, &folder)? {
            Standing::Absent | Standing::Outdated => {
                return Ok(Weak(
                    msg!("doctor.skill_behind", path = folder.display()),
                    install,
                ));
            }
            Standing::Current | Standing::Edited => {}
        }
    }
    Ok(Fine(msg!("doctor.skill_ok")))
}
