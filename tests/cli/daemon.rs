//! The daemon's life.

use std::io::Read;
use std::os::unix::fs::DirBuilderExt;
use std::os::unix::net::UnixListener;

use axum::body::Bytes;
use serde_json::json;

use crate::support::{
    Latch, Machine, Ran, Reply, Scripted, at_once, eventually, ids, page_of, shop,
    shop_holding_page,
};

fn is_running(machine: &Machine) -> bool {
    machine.data("daemon status")["running"] == true
}

/// A shop that answers nothing until the latch is opened.
fn shop_holding_replies() -> (Machine, Scripted, Latch) {
    let latch = Latch::default();
    let held = latch.clone();
    let (machine, server) = shop(move |_| {
        held.wait();
        Reply::ok(json!({"id": 1}))
    });
    (machine, server, latch)
}

#[test]
fn sixty_four_clients_at_once_leave_one_daemon() {
    let machine = Machine::new();
    assert!(
        !is_running(&machine) && !machine.path("yuan").exists(),
        "status starts nothing"
    );
    let users = at_once(64, |_| machine.data("demo org users --page-size 1"));
    assert!(users.iter().all(|page| page[0]["id"] == 1));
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
fn a_first_read_runs_in_its_own_process_and_leaves_a_daemon_for_the_next() {
    let (machine, server, latch) = shop_holding_replies();
    machine.data("daemon stop");
    let caller = machine.command("items get 1").spawn().unwrap();
    eventually("the read is under way", || server.seen().first().cloned());
    assert!(!is_running(&machine));
    latch.open();
    Ran::from(caller.wait_with_output().unwrap()).envelope();
    eventually("a daemon", || is_running(&machine).then_some(()));
    machine.data("items get 1");
    machine.data("items get 1");
    let connections: Vec<_> = server.seen().iter().map(|seen| seen.connection).collect();
    assert_eq!(connections, [0, 1, 1]);
}

#[cfg(target_os = "linux")]
#[test]
fn a_daemon_does_not_keep_its_launchers_working_directory() {
    let machine = Machine::new();
    let directory = std::fs::read_link(format!("/proc/{}/cwd", machine.daemon())).unwrap();
    assert_eq!(directory, std::path::Path::new("/"));
}

#[test]
fn a_write_whose_daemon_dies_is_unknown_and_is_not_sent_again() {
    let (machine, server, latch) = shop_holding_replies();
    let caller = machine
        .command("items create --name a --yes")
        .spawn()
        .unwrap();
    eventually("the write arrives", || server.seen().first().cloned());
    machine.kill_daemon();
    latch.open();
    let error = Ran::from(caller.wait_with_output().unwrap()).error(6, "outcome_unknown");
    assert_eq!(error["delivery"], "unknown");
    assert_eq!(error["retryable"], false);
    assert_eq!(server.seen().len(), 1);
}

/// Answers as the daemon of yuan 0.1.0 does, with its protobuf messages spelt out, until it is told to stop. Gives the
/// methods that were called.
async fn first_release_daemon(listener: UnixListener) -> Vec<String> {
    const IDENTITY: &[u8] =
        b"\x0a\x050.1.0\x12\x142020-01-01T00:00:00Z\x1a\x03old\x22\x01s\x28\x07\x30\x09\x38\x02";
    const STOPPING: &[u8] = b"\x08\x01";
    listener.set_nonblocking(true).unwrap();
    let listener = tokio::net::UnixListener::from_std(listener).unwrap();
    let mut methods = Vec::new();
    while !methods.iter().any(|method| method == "/yuan.Control/Stop") {
        let (socket, _) = listener.accept().await.unwrap();
        let Ok(mut connection) = h2::server::handshake(socket).await else {
            continue;
        };
        while let Some(Ok((request, mut respond))) = connection.accept().await {
            let method = request.uri().path();
            let message = if method == "/yuan.Control/Hello" {
                IDENTITY
            } else {
                STOPPING
            };
            let head = http::Response::builder().header("content-type", "application/grpc");
            let mut body = respond
                .send_response(head.body(()).unwrap(), false)
                .unwrap();
            let frame = [&[0, 0, 0, 0, message.len() as u8], message].concat();
            body.send_data(Bytes::from(frame), false).unwrap();
            let mut trailers = http::HeaderMap::new();
            trailers.insert("grpc-status", 0.into());
            body.send_trailers(trailers).unwrap();
            methods.push(method.to_owned());
        }
    }
    methods
}

#[test]
fn a_daemon_of_the_first_release_hears_only_the_control_service_and_is_replaced() {
    let machine = Machine::new();
    std::fs::DirBuilder::new()
        .recursive(true)
        .mode(0o700)
        .create(machine.path("yuan/run"))
        .unwrap();
    let life_lock = std::fs::File::create(machine.path("yuan/run/life.lock")).unwrap();
    life_lock.lock().unwrap();
    let listener = UnixListener::bind(machine.path("yuan/run/daemon.sock")).unwrap();
    let old = std::thread::spawn(move || {
        let runtime = tokio::runtime::Builder::new_current_thread()
            .enable_all()
            .build()
            .unwrap();
        let methods = runtime.block_on(first_release_daemon(listener));
        life_lock.unlock().unwrap();
        methods
    });

    let status = machine.data("daemon status");
    assert_eq!(status["version"], "0.1.0");
    assert_eq!(
        [&status["pid"], &status["uptime_seconds"], &status["active"]],
        [7, 9, 2]
    );
    assert_eq!(status["same_build"], false);

    assert_eq!(machine.data("job list"), json!([]));
    assert_eq!(
        old.join().unwrap(),
        [
            "/yuan.Control/Hello",
            "/yuan.Control/Hello",
            "/yuan.Control/Stop"
        ]
    );
    eventually("this build's daemon", || {
        (machine.data("daemon status")["same_build"] == true).then_some(())
    });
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
