//! Runs commands with `--debug`, and afterwards looks for every secret in all that they printed and wrote.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use serde_json::Value;

use crate::support::{Machine, Ran, files_under};

#[derive(Default)]
pub struct Witness {
    printed: Mutex<String>,
    secrets: Mutex<BTreeSet<String>>,
}

fn contents(path: &Path) -> String {
    String::from_utf8_lossy(&std::fs::read(path).unwrap_or_default()).into_owned()
}

/// A login as its file holds it.
pub fn stored(machine: &Machine, service: &str) -> Value {
    let card: Value =
        serde_json::from_str(&machine.read(&format!("yuan/credentials/{service}/default.json")))
            .unwrap();
    card["held"]["file"].clone()
}

impl Witness {
    pub fn run(&self, machine: &Machine, line: &str) -> Ran {
        let ran = machine.run(&format!("{line} --debug"));
        self.printed
            .lock()
            .unwrap()
            .extend([ran.stdout.as_str(), &ran.stderr]);
        for path in files_under(&machine.path("yuan/credentials")) {
            self.learn_login(&serde_json::from_str::<Value>(&contents(&path)).unwrap_or_default()["held"]["file"]);
        }
        ran
    }

    #[track_caller]
    pub fn data(&self, machine: &Machine, line: &str) -> Value {
        self.run(machine, line).envelope()["data"].take()
    }

    pub fn learn(&self, secret: &str) {
        self.secrets.lock().unwrap().insert(secret.to_owned());
    }

    pub fn learn_login(&self, login: &Value) {
        let secrets = [
            &login["grant"]["access"],
            &login["grant"]["renewal"],
            &login["pending"]["device_code"],
        ];
        secrets
            .into_iter()
            .filter_map(Value::as_str)
            .for_each(|secret| self.learn(secret));
    }

    /// Searches the output and the whole state folder, but for the files that hold a login. Gives how many secrets.
    #[track_caller]
    pub fn assert_nothing_leaked(&self, machine: &Machine) -> usize {
        let (printed, secrets) = (
            self.printed.lock().unwrap().clone(),
            self.secrets.lock().unwrap(),
        );
        assert!(
            !secrets.is_empty() && printed.contains(r#""headers""#),
            "there is nothing to search"
        );
        let files = files_under(&machine.path("yuan"))
            .into_iter()
            .map(|path| (contents(&path), path));
        let holds_login = |(text, path): &(String, PathBuf)| {
            path.starts_with(machine.path("yuan/credentials")) && text.contains(r#""file": {"#)
        };
        for (text, place) in files
            .filter(|file| !holds_login(file))
            .chain([(printed, "the output".into())])
        {
            let found = secrets.iter().find(|secret| text.contains(*secret));
            assert_eq!(found, None, "in {}", place.display());
        }
        secrets.len()
    }
}
