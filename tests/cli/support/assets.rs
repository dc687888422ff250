//! The asset service, run as a team would run it.

use std::io::{BufRead, BufReader};
use std::process::Child;

use serde_json::Value;

use super::Machine;

const EVERY_SCOPE: &str = "org:write,org:delete,assets:write,assets:delete,consumables:write,consumables:delete,stocktakes:write";

pub struct AssetService {
    pub url: String,
    /// That of the account `admin`.
    pub password: String,
    process: Child,
}

impl AssetService {
    /// Serves `assets.db`, and adds it to `machine` as `company`. `init` and `run` are flags for those commands.
    pub fn start(machine: &Machine, init: &str, run: &str) -> Self {
        let password = machine.data(&format!("server init --time-zone +08:00 {init}"))["password"]
            .as_str()
            .unwrap()
            .to_owned();
        let mut service = Self::serve(machine, run);
        service.password = password;
        machine.data(&format!(
            "service add company --from assets --base-url {}",
            service.url
        ));
        service
    }

    /// Serves a database that is already there.
    pub fn serve(machine: &Machine, run: &str) -> Self {
        let mut process = machine
            .command(&format!(
                "server run --listen 127.0.0.1:0 --poll-seconds 1 {run}"
            ))
            .stderr(std::process::Stdio::null())
            .spawn()
            .unwrap();
        let announcement = BufReader::new(process.stdout.as_mut().unwrap())
            .lines()
            .next()
            .unwrap()
            .unwrap();
        let url = serde_json::from_str::<Value>(&announcement).unwrap()["data"]["url"]
            .as_str()
            .unwrap()
            .to_owned();
        Self {
            url,
            password: String::new(),
            process,
        }
    }

    /// The service, with `machine` logged in as an app that may do anything.
    pub fn with_app(machine: &Machine, init: &str) -> Self {
        let service = Self::start(machine, init, "");
        let secret = machine.data("server apps create robot --role admin")["app_secret"].take();
        let login = format!("auth login --app-id robot --app-secret-stdin --scope {EVERY_SCOPE}");
        machine
            .run_with_input(&login, secret.as_str().unwrap())
            .envelope();
        service
    }
}

impl Drop for AssetService {
    fn drop(&mut self) {
        let _ = self.process.kill().and_then(|()| self.process.wait());
    }
}
