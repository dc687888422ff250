//! A third-party server, started by its script in `tests/servers`.

use std::os::unix::fs::PermissionsExt;
use std::process::{Command, Stdio};

use serde_json::Value;
use tempfile::TempDir;

pub struct RealServer {
    script: String,
    folder: TempDir,
    /// What the script printed.
    pub facts: Value,
}

impl RealServer {
    pub fn start(name: &str, variables: &[(&str, &str)]) -> Self {
        let script = format!("{}/tests/servers/{name}.sh", env!("CARGO_MANIFEST_DIR"));
        let mut server = Self {
            script,
            folder: TempDir::new().unwrap(),
            facts: Value::Null,
        };
        // Under root, some of the servers run as another user.
        std::fs::set_permissions(server.folder.path(), PermissionsExt::from_mode(0o755)).unwrap();
        let port = std::net::TcpListener::bind("127.0.0.1:0")
            .unwrap()
            .local_addr()
            .unwrap()
            .port();
        let started = server
            .command("start")
            .arg(port.to_string())
            .envs(variables.iter().copied())
            .output()
            .unwrap();
        assert!(started.status.success(), "{name} did not start");
        server.facts = serde_json::from_slice(&started.stdout).unwrap();
        server
    }

    fn command(&self, verb: &str) -> Command {
        let mut command = Command::new(&self.script);
        command
            .arg(verb)
            .arg(self.folder.path())
            .stderr(Stdio::inherit());
        command
    }

    pub fn fact(&self, name: &str) -> &str {
        self.facts[name].as_str().unwrap()
    }
}

impl Drop for RealServer {
    fn drop(&mut self) {
        let _ = self.command("stop").output();
    }
}
