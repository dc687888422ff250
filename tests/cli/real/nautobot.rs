//! Nautobot, from the description that it publishes behind its token, with no overlay.

use serde_json::json;

use super::server::RealServer;
use crate::support::Machine;

#[test]
#[ignore = "needs Nautobot, whose first start takes minutes"]
fn nautobot_is_added_and_its_devices_are_managed() {
    let (server, anonymous) = (RealServer::start("nautobot", &[]), Machine::new());
    // On a busy machine, Nautobot takes longer to make its description once than yuan waits for a first byte.
    let header = format!("Authorization: Token {}", server.fact("token"));
    let warm = [
        "-fsS",
        "-o",
        "/dev/null",
        "-H",
        &header,
        server.fact("spec_url"),
    ];
    assert!(
        anonymous
            .program("curl")
            .args(warm)
            .status()
            .unwrap()
            .success()
    );
    let add = format!(
        "service add net --spec {} --token-prefix Token",
        server.fact("spec_url")
    );
    anonymous.run(&add).error(3, "not_logged_in");
    let machine = anonymous.with("YUAN_NET_TOKEN", server.fact("token"));
    let added = machine.data(&add);
    assert_eq!(
        (&added["commands"], added["base_url"].as_str()),
        (&added["operations"], Some(server.fact("api")))
    );

    let names = machine.run("dcim devices --page-all --jq '.data[].name'");
    assert_eq!(
        names.text(),
        (1..=300)
            .map(|number| format!("device-{number:03}\n"))
            .collect::<String>()
    );
    assert_eq!(
        machine.run("dcim devices --status Planned").envelope()["meta"]["total"],
        30
    );

    let create = "dcim devices create --name edge-1 --field device_type.model=box-1 --location site-a --role router --status Active --yes";
    let id = machine.data(create)["id"].take();
    assert_eq!(
        machine.data(&format!("dcim devices update {id} --serial SN-1 --yes"))["serial"],
        "SN-1"
    );
    let refused = machine
        .run(&format!("dcim devices update {id} --status Nonsense --yes"))
        .error(1, "refused");
    assert!(
        refused["message"].as_str().unwrap().contains("status"),
        "{refused}"
    );

    let delete = format!("dcim devices delete {id} --yes");
    let read_only = machine.with("YUAN_NET_TOKEN", server.fact("read_token"));
    assert_eq!(
        read_only.data(&format!("dcim devices get {id}"))["name"],
        "edge-1"
    );
    println!("{}", read_only.run(&delete).error(4, "forbidden"));
    println!(
        "{}",
        machine
            .with("YUAN_NET_TOKEN", "not-a-token")
            .run("dcim devices")
            .error(3, "token_rejected")
    );
    assert_eq!(machine.data(&delete), json!({}));
    machine
        .run(&format!("dcim devices get {id}"))
        .error(1, "not_found");
}
