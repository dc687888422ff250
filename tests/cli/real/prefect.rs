//! Prefect, whose lists are POSTs that are paged in the body. The one overlay says how the password travels.

use serde_json::{Value, json};

use super::lists::{Comparison, add_with_basic_login, array, curl, operations};
use super::server::RealServer;
use crate::support::Machine;

struct Prefect {
    machine: Machine,
    server: RealServer,
    login: String,
}

impl Prefect {
    fn start() -> Self {
        let server = RealServer::start("prefect", &[]);
        let login = format!("{}:{}", server.fact("user"), server.fact("password"));
        let machine = Machine::new().with("YUAN_TOKEN", &login);
        add_with_basic_login(
            &machine,
            "prefect",
            server.fact("spec_file"),
            server.fact("api"),
        );
        Self {
            machine,
            server,
            login,
        }
    }

    fn post(&self, path: &str, body: &Value) -> Value {
        let address = format!("{}{path}", self.server.fact("api"));
        let arguments = ["-u", &self.login, "--json", &body.to_string(), &address];
        curl(&self.machine, &arguments).body
    }

    fn fetch(&self, path: &str, mut body: Value) -> Vec<Value> {
        // These two take no position.
        match path {
            "/events/filter" => return array(&self.post(path, &body)["events"]),
            "/task_workers/filter" => return array(&self.post(path, &body)),
            _ => {}
        }
        let mut rows = Vec::new();
        for number in 1.. {
            let page = if path.ends_with("/paginate") {
                body["page"] = number.into();
                array(&self.post(path, &body)["results"])
            } else {
                body["offset"] = rows.len().into();
                array(&self.post(path, &body))
            };
            if page.is_empty() {
                break;
            }
            rows.extend(page);
        }
        rows
    }
}

#[test]
#[ignore = "needs Prefect"]
fn every_list_is_what_curl_gives_with_yes_and_once_marked_as_a_read() {
    let prefect = Prefect::start();
    let machine = &prefect.machine;
    let mut lists = operations(machine, "prefect", "POST");
    lists.retain(|list| {
        !list.path.contains('{')
            && (list.path.ends_with("/filter") || list.path.ends_with("/paginate"))
    });
    let odd_flows = json!({"flows": {"tags": {"all_": ["h1"]}}, "sort": "NAME_DESC"});
    let mut comparison = Comparison::default();
    let mut compare_all = |confirmation: &str| {
        for list in &lists {
            let command = format!("{} {confirmation}", list.command);
            let length =
                comparison.check(machine, &command, || prefect.fetch(&list.path, json!({})));
            if list.path.starts_with("/flows/") {
                assert_eq!(length, 450);
                let filtered = format!("{command} --data '{odd_flows}'");
                let fetch = || prefect.fetch(&list.path, odd_flows.clone());
                assert_eq!(comparison.check(machine, &filtered, fetch), 225);
            }
        }
    };

    machine
        .run("flows filter --page-all")
        .error(10, "confirmation_required");
    compare_all("--yes");
    for list in &lists {
        let command = list.command.strip_prefix("yuan prefect ").unwrap();
        machine.data(&format!("service update prefect --read '{command}' --yes"));
    }
    compare_all("");
    comparison.assert_same(50);
}
