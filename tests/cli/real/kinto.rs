//! Kinto, whose only sign of more rows is a `Next-Page` header. The one overlay says how the password travels.

use serde_json::Value;

use super::lists::{Comparison, add_with_basic_login, array, curl};
use super::server::RealServer;
use crate::support::Machine;

#[test]
#[ignore = "needs Kinto"]
fn every_list_is_what_curl_gives() {
    let server = RealServer::start("kinto", &[]);
    let login = format!("{}:{}", server.fact("user"), server.fact("password"));
    let machine = Machine::new().with("YUAN_TOKEN", &login);
    add_with_basic_login(
        &machine,
        "kinto",
        server.fact("spec_file"),
        server.fact("api"),
    );
    let fetch = |path: &str| -> Vec<Value> {
        let mut rows = Vec::new();
        let mut address = format!("{}{path}", server.fact("api"));
        loop {
            let page = curl(&machine, &["-u", &login, &address]);
            rows.extend(array(&page.body["data"]));
            match page.headers["next-page"][0].as_str() {
                Some(next) => address = next.to_owned(),
                None => return rows,
            }
        }
    };

    let records = "/buckets/shop/collections/items/records";
    let mut comparison = Comparison::default();
    for (command, path, length) in [
        ("accounts list", "/accounts", 1),
        ("buckets list", "/buckets", 1),
        ("buckets groups list shop", "/buckets/shop/groups", 0),
        (
            "buckets collections list shop",
            "/buckets/shop/collections",
            1,
        ),
        ("buckets collections records list shop items", records, 270),
        (
            "buckets collections records list shop items --sort id",
            &format!("{records}?_sort=id"),
            270,
        ),
        // The last page of this one is full.
        (
            "buckets collections records list shop items --param kind=tool",
            &format!("{records}?kind=tool"),
            200,
        ),
    ] {
        assert_eq!(comparison.check(&machine, command, || fetch(path)), length);
    }
    comparison.assert_same(7);

    let first = machine.run("buckets collections records list shop items");
    let meta = &first.envelope()["meta"];
    assert!(
        meta["has_more"] == true && meta["total"].is_null(),
        "{meta}"
    );
}
