//! Kubernetes, from its own Swagger document and with no overlay.

use serde_json::Value;

use super::lists::{Comparison, array, curl, operations};
use super::server::RealServer;
use crate::support::Machine;

const MAPS: &str = "/api/v1/namespaces/default/configmaps";

struct Cluster {
    machine: Machine,
    server: RealServer,
}

impl Cluster {
    fn start() -> Self {
        let server = RealServer::start("kubernetes", &[]);
        let machine = Machine::new()
            .with("YUAN_TOKEN", server.fact("token"))
            .with("SSL_CERT_FILE", server.fact("ca_file"));
        machine.data(&format!(
            "service add kube --spec {} --base-url {} --token-prefix Bearer",
            server.fact("spec_file"),
            server.fact("api")
        ));
        Self { machine, server }
    }

    /// Without `limit`, a list comes whole.
    fn get(&self, path: &str) -> Value {
        let header = format!("Authorization: Bearer {}", self.server.fact("token"));
        let address = format!("{}{path}", self.server.fact("api"));
        let arguments = [
            "--cacert",
            self.server.fact("ca_file"),
            "-H",
            &header,
            &address,
        ];
        curl(&self.machine, &arguments).body
    }
}

#[test]
#[ignore = "needs Kubernetes"]
fn every_list_is_what_curl_gives() {
    let cluster = Cluster::start();
    let machine = &cluster.machine;
    let description: Value =
        serde_json::from_str(&machine.read(cluster.server.fact("spec_file"))).unwrap();
    let mut comparison = Comparison::default();
    for list in operations(machine, "kube", "GET") {
        let action = &description["paths"][&list.path]["get"]["x-kubernetes-action"];
        // For component statuses, the server would call a scheduler and a controller manager, and there are none.
        if action != "list" || list.path.ends_with("/componentstatuses") {
            continue;
        }
        let path = list.path.replace("{namespace}", "default");
        let namespace = if path == list.path { "" } else { "default" };
        let command = format!("{} {namespace}", list.command);
        let length = comparison.check(machine, &command, || array(&cluster.get(&path)["items"]));
        assert!(path != MAPS || length == 320);
    }
    // With a selector, the server no longer says how many rows remain.
    let odd = "namespaces configmaps list default --label-selector half=h1";
    let fetch = || array(&cluster.get(&format!("{MAPS}?labelSelector=half%3Dh1"))["items"]);
    assert_eq!(comparison.check(machine, odd, fetch), 160);
    comparison.assert_same(80);
}

#[test]
#[ignore = "needs Kubernetes"]
fn a_config_map_survives_get_and_replace() {
    let cluster = Cluster::start();
    let machine = &cluster.machine;
    let stored = || cluster.get(&format!("{MAPS}/map-007"));
    let replace = |map: &Value| {
        machine.write("map.json", map.to_string());
        machine.data("namespaces configmaps replace default map-007 --file map.json --yes")
    };
    let before = stored();
    let mut map = machine.data("namespaces configmaps get default map-007");
    assert_eq!(map, before);
    assert_eq!(replace(&map), before);
    assert_eq!(stored(), before);

    map["data"]["colour"] = "青".into();
    assert_eq!(replace(&map), stored());
    let after = stored();
    assert_eq!(
        after["data"],
        serde_json::json!({"number": "007", "colour": "青"})
    );
    assert_eq!(after["metadata"]["labels"], before["metadata"]["labels"]);
}

#[test]
#[ignore = "needs Kubernetes"]
fn an_update_of_one_field_leaves_the_rest_and_can_be_undone() {
    let cluster = Cluster::start();
    let machine = &cluster.machine;
    let stored = || {
        let mut map = cluster.get(&format!("{MAPS}/map-007"));
        for own in ["resourceVersion", "managedFields"] {
            map["metadata"][own] = Value::Null;
        }
        map
    };
    let before = stored();
    let mut after = before.clone();
    after["data"]["colour"] = "青".into();
    for verb in ["update", "replace"] {
        let write =
            format!("namespaces configmaps {verb} default map-007 --field data.colour=青 --yes");
        let plan = machine.run(&write).envelope()["meta"]["plan_id"].take();
        assert_eq!(stored(), after, "{verb}");
        machine.data(&format!("undo {} --yes", plan.as_str().unwrap()));
        assert_eq!(stored(), before, "{verb}");
    }
}
