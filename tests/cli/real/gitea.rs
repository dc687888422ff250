//! Gitea, from its own Swagger document and with no overlay. It knows nothing of idempotency keys.

use std::collections::BTreeSet;

use super::server::RealServer;
use crate::support::{Machine, at_once, eventually};

const ISSUES: &str = "repos issues list yuan demo --state all";

fn gitea() -> (Machine, RealServer) {
    let server = RealServer::start("gitea", &[]);
    let machine = Machine::new().with("YUAN_TOKEN", server.fact("token"));
    machine.data(&format!(
        "service add git --base-url {}",
        server.fact("api")
    ));
    (machine, server)
}

fn titles(machine: &Machine) -> Vec<String> {
    machine
        .run(&format!(
            "{ISSUES} --page-all --page-limit 0 --jq .data[].title"
        ))
        .text()
        .lines()
        .map(str::to_owned)
        .collect()
}

#[test]
#[ignore = "needs Gitea"]
fn every_issue_comes_in_order_although_pages_are_capped() {
    let (machine, server) = gitea();
    let numbers = |flags: &str| -> Vec<u64> {
        let ran = machine.run(&format!("{ISSUES} {flags} --jq .data[].number"));
        ran.text()
            .lines()
            .map(|number| number.parse().unwrap())
            .collect()
    };
    let all = numbers("--page-all");
    assert_eq!(all, (1..=250).rev().collect::<Vec<_>>());
    assert_eq!(numbers("--page 2 --page-size 100"), all[100..200]);
    assert_eq!(
        machine
            .data("repos labels list yuan demo --page-all")
            .as_array()
            .unwrap()
            .len(),
        60
    );
    assert_eq!(
        machine.data("repos issues reactions list yuan demo 1"),
        serde_json::json!([])
    );

    let preview = machine
        .run("repos issues create yuan demo --title 第一个问题")
        .error(10, "confirmation_required");
    assert_eq!(titles(&machine).len(), 250);
    assert_eq!(
        machine.data(preview["suggestion"].as_str().unwrap())["number"],
        251
    );
    machine
        .with("YUAN_TOKEN", "not-the-token")
        .run(ISSUES)
        .error(3, "token_rejected");
    machine
        .with("YUAN_TOKEN", server.fact("read_token"))
        .run("repos issues create yuan demo --title x --yes")
        .error(4, "forbidden");
}

#[test]
#[ignore = "needs Gitea"]
fn fifty_callers_with_one_key_make_one_issue() {
    let (machine, _server) = gitea();
    let shells = [machine.clone(), machine.without_daemon()];
    let create = "repos issues create yuan demo --title once --idempotency-key k --yes";
    assert!(
        at_once(50, |number| shells[number % 2].data(create)["number"]
            == 251)
        .into_iter()
        .all(|same| same)
    );
    assert_eq!(titles(&machine).len(), 251);
}

#[test]
#[ignore = "needs Gitea"]
fn five_hundred_issues_through_five_crashes_are_made_at_most_once() {
    let (machine, _server) = gitea();
    machine.write(
        "issues.csv",
        (2..502).fold("title\n".to_owned(), |rows, row| {
            format!("{rows}row {row}\n")
        }),
    );
    let id =
        machine.data("repos issues create yuan demo --batch issues.csv --async --yes")["job_id"]
            .take();
    let job = |verb: &str| format!("job {verb} {}", id.as_str().unwrap());
    for crash in 1..=5 {
        eventually("more rows are done", || {
            (machine.data(&job("status"))["progress"]["done"].as_u64()? > crash * 70).then_some(())
        });
        machine.kill_daemon();
        machine.data(&job("resume"));
    }
    machine.data(&format!("{} --wait 300", job("status")));
    let error = machine.run(&job("result")).error(1, "rows_failed");
    let made: Vec<_> = titles(&machine)
        .into_iter()
        .filter(|title| title.starts_with("row "))
        .collect();
    let distinct: BTreeSet<_> = made.iter().cloned().collect();
    assert_eq!(made.len(), distinct.len(), "a row was sent twice");

    let listed = machine.read(error["failed_file"].as_str().unwrap());
    let unknown: BTreeSet<_> = listed
        .lines()
        .filter(|line| line.contains("outcome_unknown"))
        .map(|line| line.split(',').next().unwrap().to_owned())
        .collect();
    let summary = &error["summary"];
    println!("{summary}; {} issues exist", made.len());
    assert!(
        summary["unknown"] == unknown.len()
            && summary["failed"] == 0
            && summary["succeeded"] == 500 - unknown.len()
    );
    assert_eq!(
        distinct.union(&unknown).count(),
        500,
        "a row is neither made nor listed"
    );
}
