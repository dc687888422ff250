//! A server that one of the scripts in `tests/servers` runs, for as long as this value lives.

use std::net::TcpListener;
use std::path::Path;
use std::process::Command;

use serde_json::Value;
use tempfile::TempDir;

use crate::support::Ran;

pub struct Server {
    /// What its start printed.
    pub facts: Value,
    pub port: u16,
    name: &'static str,
    folder: TempDir,
}

pub fn script(name: &str) -> Command {
    Command::new(Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("tests/servers/{name}.sh")))
}

impl Server {
    pub fn start(name: &'static str, settings: &[(&str, &str)]) -> Self {
        let port = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port();
        let folder = TempDir::new().unwrap();
        let mut start = script(name);
        start.arg("start").arg(folder.path()).arg(port.to_string()).envs(settings.iter().copied());
        Self { facts: Ran::from(start.output().unwrap()).envelope(), port, name, folder }
    }

    pub fn fact(&self, name: &str) -> &str {
        self.facts[name].as_str().unwrap()
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        let _ = script(self.name).arg("stop").arg(self.folder.path()).output();
    }
}
