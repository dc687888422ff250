//! The environment, read in this one place.

use std::path::PathBuf;

use yuan_shared::backend::{Keychain, Network};
use yuan_shared::{Error, Home, Language, Result, Secret, Subtype, msg};

/// Each agent host, and a variable that it sets for the commands it runs.
const AGENTS: [(&str, &str); 6] = [
    ("claude-code", "CLAUDECODE"),
    ("codex", "CODEX_THREAD_ID"),
    ("codex", "CODEX_SANDBOX"),
    ("cursor", "CURSOR_AGENT"),
    ("gemini-cli", "GEMINI_CLI"),
    ("opencode", "OPENCODE"),
];

/// An empty variable counts as unset.
pub fn variable(name: &str) -> Option<String> {
    std::env::var(name)
        .ok()
        .filter(|value| !value.trim().is_empty())
}

/// Anything but an explicit no is a yes, since these variables turn guards on.
pub fn switch(name: &str) -> bool {
    variable(name).is_some_and(|value| {
        !["0", "false", "no", "off"].contains(&value.trim().to_lowercase().as_str())
    })
}

pub fn is_read_only() -> bool {
    switch("YUAN_READ_ONLY")
}

pub fn home() -> Home {
    Home::locate(
        std::env::var_os("YUAN_HOME")
            .filter(|path| !path.is_empty())
            .map(PathBuf::from),
    )
}

fn language_named(name: &str) -> Language {
    if name.to_lowercase().starts_with("zh") {
        Language::Zh
    } else {
        Language::En
    }
}

/// The language of `YUAN_LANG`.
pub fn chosen_language() -> Option<Language> {
    variable("YUAN_LANG").map(|name| language_named(&name))
}

pub fn system_language() -> Language {
    language_named(&sys_locale::get_locale().unwrap_or_default())
}

pub fn token(name: &str) -> Option<Secret> {
    variable(name).map(|token| Secret::new(token.trim()))
}

pub fn keychain() -> Keychain {
    let bus = || {
        let socket = PathBuf::from(variable("XDG_RUNTIME_DIR")?).join("bus");
        if !socket.exists() {
            return None;
        }
        Some(format!("unix:path={}", socket.display()))
    };
    match variable("YUAN_KEYRING").as_deref() {
        Some("file") => Keychain::None,
        _ if cfg!(any(windows, target_os = "macos")) => Keychain::Session(String::new()),
        _ => variable("DBUS_SESSION_BUS_ADDRESS")
            .or_else(bus)
            .map_or(Keychain::None, Keychain::Session),
    }
}

pub fn network() -> Result<Network> {
    let either = |name: &str| variable(&name.to_lowercase()).or_else(|| variable(name));
    let proxy = |name: &str| {
        either(name)
            .or_else(|| either("ALL_PROXY"))
            .map(Secret::new)
    };
    Ok(Network {
        https_proxy: proxy("HTTPS_PROXY"),
        http_proxy: proxy("HTTP_PROXY"),
        no_proxy: either("NO_PROXY").unwrap_or_default(),
        roots: variable("SSL_CERT_FILE")
            .as_deref()
            .map(read_roots)
            .transpose()?,
    })
}

fn read_roots(path: &str) -> Result<String> {
    let pem = std::fs::read(path).map_err(|cause| {
        let cause = format!("{path}: {cause}");
        let message = msg!("setting.invalid", name = "SSL_CERT_FILE", cause = cause);
        Error::new(Subtype::InvalidSetting, message)
    })?;
    // Every call reads the whole bundle, and the strict check is many times faster than the lossy one.
    Ok(String::from_utf8(pem)
        .unwrap_or_else(|invalid| String::from_utf8_lossy(invalid.as_bytes()).into_owned()))
}

pub fn agent() -> Option<String> {
    let known = || {
        AGENTS
            .iter()
            .find(|(_, name)| variable(name).is_some())
            .map(|(agent, _)| (*agent).to_owned())
    };
    variable("YUAN_AGENT")
        .or_else(|| variable("AI_AGENT"))
        .or_else(known)
}

/// On Unix, the name that the system has for this process's user, since a variable can say anything.
pub fn os_user() -> String {
    #[cfg(unix)]
    return uzers::get_current_username()
        .map(|name| name.to_string_lossy().into_owned())
        .or_else(|| variable("USER"))
        .unwrap_or_else(|| uzers::get_current_uid().to_string());
    #[cfg(not(unix))]
    variable("USERNAME").unwrap_or_default()
}

/// What a consent page calls this machine.
pub fn device_name() -> String {
    #[cfg(unix)]
    let host = rustix::system::uname()
        .nodename()
        .to_string_lossy()
        .into_owned();
    #[cfg(not(unix))]
    let host = variable("COMPUTERNAME").unwrap_or_default();
    format!("{}@{host}", os_user())
}

/// Whether nobody can be counted on to be at the terminal.
pub fn is_unattended() -> bool {
    switch("CI") || switch("NO_TTY") || agent().is_some()
}

/// Whether a program that reads our output through this console would misread UTF-8.
pub fn console_is_legacy() -> bool {
    #[cfg(windows)]
    #[expect(
        unsafe_code,
        reason = "the standard library does not give the code page"
    )]
    // SAFETY: the call takes nothing, and gives 0 where there is no console.
    return !matches!(
        unsafe { windows_sys::Win32::System::Console::GetConsoleOutputCP() },
        0 | 65001
    );
    #[cfg(not(windows))]
    false
}
