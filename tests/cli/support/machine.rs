//! A home, a daemon and an environment that belong to one test.

use std::collections::BTreeMap;
use std::io::Write;
use std::path::PathBuf;
use std::process::{Command, Output, Stdio};
use std::sync::Arc;

use serde_json::Value;
use tempfile::TempDir;

/// `YUAN_TEST_BINARY` runs the tests on another build, such as a release.
fn binary() -> String {
    std::env::var("YUAN_TEST_BINARY").unwrap_or_else(|_| env!("CARGO_BIN_EXE_yuan").into())
}

/// A clone shares the folder, and has its own environment.
#[derive(Clone)]
pub struct Machine {
    folder: Arc<Folder>,
    environment: BTreeMap<String, String>,
}

struct Folder(TempDir);

/// A finished command.
#[derive(Debug)]
pub struct Ran {
    pub code: i32,
    pub stdout: String,
    pub stderr: String,
}

impl Machine {
    pub fn new() -> Self {
        let folder = Arc::new(Folder(TempDir::new().unwrap()));
        let path = |name: &str| folder.0.path().join(name).to_str().unwrap().to_owned();
        let variables = [
            ("HOME", path("")),
            ("YUAN_HOME", path("yuan")),
            ("PATH", std::env::var("PATH").unwrap()),
            ("YUAN_NO_UPDATE_NOTIFIER", "1".into()),
        ];
        Self {
            environment: variables
                .map(|(name, value)| (name.to_owned(), value))
                .into(),
            folder,
        }
    }

    /// The same machine, from a shell with one more variable. An empty value unsets it.
    pub fn with(&self, name: &str, value: &str) -> Self {
        let mut other = self.clone();
        other.environment.insert(name.into(), value.into());
        other.environment.retain(|_, value| !value.is_empty());
        other
    }

    pub fn without_daemon(&self) -> Self {
        self.with("YUAN_NO_DAEMON", "1")
    }

    /// Within the working folder. The state folder is `yuan`.
    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.0.path().join(name)
    }

    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        std::fs::write(self.path(name), contents).unwrap();
    }

    pub fn read(&self, name: &str) -> String {
        std::fs::read_to_string(self.path(name)).unwrap()
    }

    /// Any program, in this machine's environment and working folder.
    pub fn program(&self, program: impl AsRef<std::ffi::OsStr>) -> Command {
        let mut command = Command::new(program);
        command
            .env_clear()
            .envs(&self.environment)
            .current_dir(self.path(""));
        command
            .stdin(Stdio::null())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped());
        command
    }

    /// `line` is split as a shell would, and may start with `yuan`.
    pub fn command(&self, line: &str) -> Command {
        let mut command = self.program(binary());
        command.args(shlex::split(line.strip_prefix("yuan ").unwrap_or(line)).unwrap());
        command
    }

    pub fn run(&self, line: &str) -> Ran {
        self.command(line).output().unwrap().into()
    }

    pub fn run_with_input(&self, line: &str, input: impl AsRef<[u8]>) -> Ran {
        let mut child = self.command(line).stdin(Stdio::piped()).spawn().unwrap();
        child
            .stdin
            .take()
            .unwrap()
            .write_all(input.as_ref())
            .unwrap();
        child.wait_with_output().unwrap().into()
    }

    /// The `data` of a command that must succeed.
    #[track_caller]
    pub fn data(&self, line: &str) -> Value {
        self.run(line).envelope()["data"].take()
    }

    /// Adds a service at `url` whose description has these `paths`, and whatever `more` adds at its top.
    #[track_caller]
    pub fn add(&self, name: &str, url: &str, paths: Value, more: Value) {
        let mut document = serde_json::json!({"openapi": "3.0.3", "info": {"title": name, "version": "1"}, "paths": paths});
        more.as_object()
            .into_iter()
            .flatten()
            .for_each(|(key, value)| document[key] = value.clone());
        self.write(&format!("{name}.json"), document.to_string());
        self.data(&format!(
            "service add {name} --spec {name}.json --base-url {url}"
        ));
    }

    /// Starts the daemon if there is none, and gives its process id.
    pub fn daemon(&self) -> i32 {
        super::eventually("a daemon", || {
            self.data("job list");
            self.running_daemon()
        })
    }

    /// Tests signal this ID. Under an emulator the one that yuan reports may be that of some other process here.
    fn running_daemon(&self) -> Option<i32> {
        let pid = self.data("daemon status")["pid"].as_i64()?;
        let listed = Command::new("ps")
            .args(["-o", "args=", "-p", &pid.to_string()])
            .output()
            .unwrap()
            .stdout;
        String::from_utf8_lossy(&listed)
            .contains("daemon run")
            .then_some(pid as i32)
    }

    /// Ends this machine's daemon as a crash would.
    pub fn kill_daemon(&self) {
        if let Some(pid) = self.running_daemon() {
            let _ = rustix::process::kill_process(
                rustix::process::Pid::from_raw(pid).unwrap(),
                rustix::process::Signal::KILL,
            );
        }
    }
}

impl Drop for Folder {
    fn drop(&mut self) {
        let _ = Command::new(binary())
            .args(["daemon", "stop"])
            .env("YUAN_HOME", self.0.path().join("yuan"))
            .output();
    }
}

impl From<Output> for Ran {
    fn from(output: Output) -> Self {
        let text = |bytes| String::from_utf8(bytes).unwrap();
        Self {
            code: output.status.code().unwrap_or(-1),
            stdout: text(output.stdout),
            stderr: text(output.stderr),
        }
    }
}

impl Ran {
    /// The standard output of a command that must succeed.
    #[track_caller]
    pub fn text(&self) -> &str {
        assert_eq!(self.code, 0, "{self:?}");
        &self.stdout
    }

    #[track_caller]
    pub fn envelope(&self) -> Value {
        serde_json::from_str(self.text()).unwrap_or_else(|_| panic!("not an envelope: {self:?}"))
    }

    /// Each line of standard error, all of which must be JSON.
    #[track_caller]
    pub fn notes(&self) -> Vec<Value> {
        self.stderr
            .lines()
            .map(|line| serde_json::from_str(line).unwrap_or_else(|_| panic!("not JSON: {self:?}")))
            .collect()
    }

    /// The `error` of a command that must fail so, with what every error must have.
    #[track_caller]
    pub fn error(&self, code: i32, subtype: &str) -> Value {
        assert_eq!((self.code, self.stdout.as_str()), (code, ""), "{self:?}");
        let error = self.notes().pop().unwrap()["error"].take();
        assert_eq!(error["subtype"], subtype, "{error}");
        let is_worded = |name: &str| {
            error[name]
                .as_str()
                .is_some_and(|text| text.contains(' ') || !text.is_ascii())
        };
        assert!(
            ["message", "hint", "suggestion"].into_iter().all(is_worded),
            "{error}"
        );
        assert!(
            self.stderr.lines().last().unwrap().chars().count() < 4000,
            "{error}"
        );
        error
    }
}
