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

#[test]
#[ignore = "needs Gitea"]
fn a_plan_survives_five_crashes_and_one_undo_reverses_it() {
    let (machine, _server) = gitea();
    let export = || {
        let issues = machine.data(&format!("{ISSUES} --page-all --fields number,title,body"));
        (
            issues,
            machine.data("repos labels list yuan demo --page-all"),
        )
    };
    let retitle = |number: u32, title: &str| {
        machine.data(&format!(
            "repos issues update yuan demo {number} --title '{title}' --yes"
        ))
    };
    let rows = |head: &str, count, row: fn(u32) -> String| {
        (1..=count).fold(head.to_owned(), |rows, n| format!("{rows}\n{}", row(n)))
    };
    machine.write(
        "labels.csv",
        rows("name,color", 20, |n| format!("planned {n},aa00cc")),
    );
    machine.write(
        "edits.csv",
        rows("index,title,body", 200, |n| {
            format!("{n},edited {n},正文 {n}")
        }),
    );
    machine.write("steps.txt", "repos labels create yuan demo --batch labels.csv\nrepos issues update yuan demo --batch edits.csv\n");
    let first = machine.data("plan create --file steps.txt");
    retitle(7, "a colleague was here");
    let plan = machine
        .run(first["next"].as_str().unwrap())
        .error(1, "plan_stale")["plan_id"]
        .take();
    let plan = plan.as_str().unwrap();
    let before = export();

    let apply = format!("plan apply {plan} --yes");
    let count = |status: &str| {
        let steps = machine.data(&format!("plan get {plan} --fields status"));
        steps
            .as_array()
            .unwrap()
            .iter()
            .filter(|step| step["status"] == status)
            .count()
    };
    let job = machine.data(&format!("{apply} --async"))["job_id"].take();
    for crash in 1..=5 {
        eventually("more steps are done", || {
            (count("succeeded") > 10 + crash * 15).then_some(())
        });
        machine.kill_daemon();
        machine.data(&format!("job resume {}", job.as_str().unwrap()));
    }
    machine.data(&format!("job status {} --wait 300", job.as_str().unwrap()));
    // Of the steps in flight at a crash, the records show which were applied. The others need `--repeat`.
    machine.run(&apply);
    println!(
        "{} steps were cut off before they were applied",
        count("unknown")
    );
    assert_eq!(machine.data(&format!("{apply} --repeat"))["succeeded"], 220);
    assert_eq!(export().1.as_array().unwrap().len(), 80);
    for number in 1..=200 {
        let events = machine.data(&format!(
            "api GET /repos/yuan/demo/issues/{number}/timeline"
        ));
        let is_ours = |event: &&serde_json::Value| event["new_title"] == format!("edited {number}");
        assert_eq!(
            events.as_array().unwrap().iter().filter(is_ours).count(),
            1,
            "{number}"
        );
    }

    let undo = format!("undo {plan} --yes");
    retitle(9, "and again");
    machine.run(&undo).error(1, "undo_conflict");
    retitle(9, "edited 9");
    assert_eq!(machine.data(&undo)["succeeded"], 220);
    assert_eq!(export(), before);
}
