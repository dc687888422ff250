//! Seeded rounds of broken connections and killed daemons. `YUAN_FAULT_ROUNDS` makes them more.

use std::collections::HashSet;
use std::io::Write;
use std::sync::Mutex;
use std::time::Duration;

use fastrand::Rng;
use serde_json::{Value, json};

use crate::login::person::approve;
use crate::support::{AssetService, Machine, Ran, Reply, Seen, eventually, ids, page_of, shop};

fn rounds(share: u64) -> u64 {
    std::env::var("YUAN_FAULT_ROUNDS").map_or(60, |rounds| rounds.parse::<u64>().unwrap()) * share / 100
}

/// Runs a command, and half of the time kills the daemon at some moment during it.
fn under_fire(machine: &Machine, random: &mut Rng, line: &str) -> Ran {
    let daemon = machine.daemon();
    let mut child = machine.command(line).spawn().unwrap();
    if random.bool() {
        std::thread::sleep(Duration::from_micros(random.u64(..60_000)));
        let _ = rustix::process::kill_process(
            rustix::process::Pid::from_raw(daemon).unwrap(),
            rustix::process::Signal::KILL,
        );
    }
    eventually(line, || child.try_wait().unwrap());
    child.wait_with_output().unwrap().into()
}

/// A write that gets 429 or 503 was not applied; after any other fault it was.
fn unreliable(seen: &Seen, roll: u8, applied: &Mutex<Vec<String>>) -> Reply {
    if roll < 2 {
        return Reply::json([429, 503][usize::from(roll)], json!({})).header("retry-after", 0);
    }
    let reply = match seen.method.as_str() {
        "GET" => page_of(seen, 40),
        _ => {
            applied.lock().unwrap().push(seen.query("mark").unwrap() + &seen.json()["name"].to_string());
            Reply::ok(json!({"id": 1}))
        }
    };
    let Reply::Whole { body, .. } = &reply else { unreachable!() };
    let whole =
        [format!("HTTP/1.1 200 OK\r\nconnection: close\r\ncontent-length: {}\r\n\r\n", body.len()).as_bytes(), body]
            .concat();
    match roll {
        2 => Reply::cut(),
        3 => Reply::Raw(Box::new(move |stream| drop(stream.write_all(&whole[..whole.len() - 3])))),
        4 => Reply::Raw(Box::new(move |stream| {
            for drip in whole.chunks(16) {
                let _ = stream.write_all(drip);
                std::thread::sleep(Duration::from_millis(3));
            }
        })),
        5 => Reply::new(502, "text/html", "<html>Bad gateway</html>"),
        _ => reply,
    }
}

#[test]
fn no_write_is_doubled_or_unrecorded_and_no_list_is_partial() {
    let (dice, applied) = (Mutex::new(Rng::with_seed(1)), std::sync::Arc::new(Mutex::new(Vec::new())));
    let log = applied.clone();
    let (machine, _) = shop(move |seen| {
        let roll = dice.lock().unwrap().u8(..24);
        unreliable(seen, roll, &log)
    });
    machine.write("rows.csv", "name\na\nb\nc\nd\ne\nf\n");
    let (mut random, mut succeeded) = (Rng::with_seed(2), 0);
    for round in 0..rounds(75) {
        let line = match round % 4 {
            0 => "items --page-all --page-size 5".to_owned(),
            1 => format!("items create --name a --param mark={round} --yes"),
            2 => format!("items create --name a --param mark={round} --idempotency-key {round} --yes"),
            _ => format!("items create --batch rows.csv --param mark={round} --yes"),
        };
        // As an agent would that tries again without reading the error.
        for _ in 0..2 {
            let ran = under_fire(&machine, &mut random, &line);
            assert!([0, 1, 5, 6, 10].contains(&ran.code), "{line}: {ran:?}");
            if ran.code == 0 {
                succeeded += 1;
                let done =
                    applied.lock().unwrap().iter().filter(|write| write.starts_with(&format!("{round}\""))).count();
                assert_eq!(done, [0, 1, 1, 6][round as usize % 4], "{line}");
                assert!(round % 4 != 0 || ids(&ran.envelope()["data"]) == (1..=40).collect::<Vec<_>>(), "{ran:?}");
            }
        }
    }
    let (applied, audit) = (applied.lock().unwrap().clone(), machine.data("audit list --limit 0"));
    assert_eq!(applied.len(), applied.iter().collect::<HashSet<_>>().len(), "a write was applied twice");
    for mark in applied.iter().map(|write| write.split('"').next().unwrap()) {
        let is_it = |entry: &&Value| {
            entry["url"].as_str().unwrap().ends_with(&format!("mark={mark}"))
                && ["succeeded", "unknown"].contains(&entry["outcome"].as_str().unwrap())
        };
        let own = applied.iter().filter(|write| write.starts_with(&format!("{mark}\""))).count();
        assert!(
            audit.as_array().unwrap().iter().filter(is_it).count() >= own,
            "round {mark} is missing from the audit log"
        );
    }
    println!("{} rounds, {succeeded} commands succeeded, {} writes applied", rounds(75), applied.len());
    assert!(succeeded > rounds(75) / 2);
}

#[test]
fn no_login_to_the_asset_service_is_lost() {
    let machine = Machine::new();
    let service = AssetService::start(&machine, "", "--access-token-seconds 1");
    let mut random = Rng::with_seed(3);
    for round in 0..rounds(25) {
        if round % 12 == 0 {
            machine.data("auth logout");
            approve(
                &under_fire(&machine, &mut random, "auth login --no-wait").envelope()["data"],
                "admin",
                &service.password,
            );
        }
        // Half a second makes the token due, so most rounds renew it.
        std::thread::sleep(Duration::from_millis(500));
        under_fire(&machine, &mut random, "org users").envelope();
    }
}

#[test]
fn a_warm_connection_that_died_costs_no_call() {
    let (machine, server) = shop(|_| {
        Reply::Raw(Box::new(|stream| drop(stream.write_all(b"HTTP/1.1 200 OK\r\ncontent-length: 2\r\n\r\n{}"))))
    });
    machine.daemon();
    for line in ["items get 1", "items create --yes", "items get 1", "items delete 1 --yes"] {
        machine.data(line);
    }
    assert_eq!(server.seen().len(), 4);
}

#[test]
fn a_compression_bomb_and_endless_nesting_are_refused() {
    let member =
        std::process::Command::new("sh").args(["-c", "head -c 300000000 /dev/zero | gzip -1"]).output().unwrap().stdout;
    let (machine, _) = shop(move |seen| match seen.path() {
        "/items/bomb" => Reply::new(200, "application/json", member.clone()).header("content-encoding", "gzip"),
        _ => Reply::new(200, "application/json", "[".repeat(100_000) + &"]".repeat(100_000)),
    });
    assert!(
        machine.run("items get bomb --quiet").error(2, "too_large")["message"].as_str().unwrap().contains("256 MiB")
    );
    assert!(machine.run("items get deep --jq .").error(2, "too_large")["message"].as_str().unwrap().contains("128"));
}

#[test]
#[ignore = "takes minutes"]
#[cfg(target_os = "linux")]
fn soak_of_a_hundred_thousand_calls() {
    let (machine, _) = shop(|_| Reply::ok(json!({"id": 1})));
    let process = format!("/proc/{}", machine.daemon());
    let tenths: Vec<_> = (0..10)
        .map(|_| {
            crate::support::at_once(64, |_| (0..157).for_each(|_| assert_eq!(machine.data("items get 1")["id"], 1)));
            let status = std::fs::read_to_string(format!("{process}/status")).unwrap();
            let kib: u64 = status.split("VmRSS:").nth(1).unwrap().split_whitespace().next().unwrap().parse().unwrap();
            (kib, std::fs::read_dir(format!("{process}/fd")).unwrap().count())
        })
        .collect();
    println!("the daemon's KiB and descriptors after each tenth: {tenths:?}");
    assert!(tenths[9].0 < tenths[1].0 * 5 / 4 && tenths[9].1 < 100);
}
