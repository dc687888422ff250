//! The daemon's life.

use std::io::Read;

use serde_json::json;

use crate::support::{
    Machine, Ran, Reply, at_once, eventually, ids, page_of, shop, shop_holding_page,
};

fn is_running(machine: &Machine) -> bool {
    machine.data("daemon status")["running"] == true
}

#[test]
fn sixty_four_clients_at_once_leave_one_daemon() {
    let machine = Machine::new();
    assert!(
        !is_running(&machine) && !machine.path("yuan").exists(),
        "status starts nothing"
    );
    assert!(
        at_once(
            64,
            |_| machine.data("demo org users --page-size 1")[0]["id"] == 1
        )
        .into_iter()
        .all(|right| right)
    );
    let pid = machine.daemon();
    let started: Vec<_> = machine
        .data("daemon logs")
        .as_array()
        .unwrap()
        .iter()
        .map(|line| line["message"].to_string())
        .collect();
    assert!(
        started.len() == 1 && started[0].contains(&format!("pid={pid}")),
        "{started:?}"
    );
    assert_eq!(
        machine.data("daemon stop"),
        json!({"running": false, "stopped": true})
    );
    assert!(!is_running(&machine));
}

#[test]
fn calls_share_a_warm_connection() {
    let (machine, server) = shop(|_| Reply::ok(json!({})));
    machine.daemon();
    (0..3).for_each(|_| drop(machine.data("items get 1")));
    machine.without_daemon().data("items get 1");
    assert_eq!(
        server
            .seen()
            .iter()
            .map(|seen| seen.connection)
            .collect::<Vec<_>>(),
        [0, 0, 0, 1]
    );
}

#[test]
fn without_a_daemon_none_is_started() {
    let machine = Machine::new().without_daemon();
    machine.data("demo categories");
    assert!(!is_running(&machine));
}

#[test]
fn an_idle_daemon_leaves() {
    let machine = Machine::new();
    machine.data("config set daemon_idle_seconds 2");
    machine.daemon();
    eventually("the daemon leaves", || {
        machine
            .data("daemon logs")
            .to_string()
            .contains("idle")
            .then_some(())
    });
    assert!(!is_running(&machine));
}

#[test]
fn a_daemon_can_run_in_the_foreground_but_not_twice() {
    let machine = Machine::new();
    let daemon = machine.command("daemon run").spawn().unwrap();
    eventually("it listens", || {
        (machine.data("daemon status")["pid"] == daemon.id()).then_some(())
    });
    machine.run("daemon run").error(2, "already_exists");
    rustix::process::kill_process(
        rustix::process::Pid::from_child(&daemon),
        rustix::process::Signal::TERM,
    )
    .unwrap();
    Ran::from(daemon.wait_with_output().unwrap()).envelope();
}

#[test]
fn a_read_whose_daemon_dies_is_made_again() {
    let (machine, server, latch) = shop_holding_page(json!({}), 30, 3);
    machine.daemon();
    let caller = machine
        .command("items --page-all --page-size 10")
        .spawn()
        .unwrap();
    eventually("the third page is asked for", || {
        server.seen().get(2).cloned()
    });
    machine.kill_daemon();
    latch.open();
    assert_eq!(
        ids(&Ran::from(caller.wait_with_output().unwrap()).envelope()["data"]),
        (1..=30).collect::<Vec<_>>()
    );
}

#[test]
fn a_reply_larger_than_a_message_crosses_the_socket() {
    let (machine, _) = shop(|_| Reply::ok(json!({"text": "é".repeat(5 << 20)})));
    machine.daemon();
    let reply = machine.run("items get 1").envelope();
    assert_eq!(reply["data"]["text"].as_str().unwrap().len(), 10 << 20);
    assert!(
        reply["meta"]["notice"]
            .as_str()
            .unwrap()
            .contains("--fields")
    );
}

#[test]
fn a_reader_that_leaves_ends_the_command_quietly() {
    let (machine, _) = shop(|seen| page_of(seen, 1_000_000));
    let mut caller = machine
        .command("items --page-all --page-limit 0 --jsonl --quiet")
        .spawn()
        .unwrap();
    caller
        .stdout
        .take()
        .unwrap()
        .read_exact(&mut [0; 8])
        .unwrap();
    let ran = Ran::from(caller.wait_with_output().unwrap());
    assert_eq!((ran.code, ran.stderr.as_str()), (0, ""));
}
