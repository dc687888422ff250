//! Seeded rounds of broken connections, redirects, server errors, new logins and killed daemons. `YUAN_FAULT_ROUNDS` makes them more.

use std::collections::{HashMap, HashSet};
use std::io::Write;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use fastrand::Rng;
use serde_json::{Value, json};

use crate::login::issuer::Issuer;
use crate::login::person::approve;
use crate::login::witness::stored;
use crate::support::{
    AssetService, Machine, Ran, Reply, Seen, at_once, eventually, ids, page_of, shop, shop_paths,
};

fn rounds(share: u64) -> u64 {
    std::env::var("YUAN_FAULT_ROUNDS").map_or(60, |rounds| rounds.parse::<u64>().unwrap()) * share
        / 100
}

/// Runs a command, and half of the time kills the daemon at some moment during it.
pub fn under_fire(machine: &Machine, random: &mut Rng, line: &str) -> Ran {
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

/// A write that the service has applied.
#[derive(Clone, PartialEq, Eq, Hash)]
struct Applied {
    round: u64,
    name: String,
}

/// What the unreliable service has really done, by the ID of the request that did it.
type Truth = Mutex<HashMap<String, Applied>>;

/// A failure before the service does anything.
fn turned_away(seen: &Seen, roll: u8) -> Option<Reply> {
    let elsewhere = format!("/items/?{}", seen.url.query().unwrap_or_default());
    let empty = |status| Reply::json(status, json!({}));
    Some(match roll {
        0 => empty(429).header("retry-after", 0),
        1 => empty(503).header("retry-after", 0),
        2 => empty(307).header("location", elsewhere),
        3 => empty(308).header("location", elsewhere),
        4 => empty(301).header("location", elsewhere),
        5 => empty(501),
        6 if seen.method == "POST" => empty(303).header("location", "/login"),
        _ => return None,
    })
}

/// A failure after it has done the work, whose true answer is `body`.
fn garbled(seen: &Seen, roll: u8, body: Vec<u8>) -> Reply {
    let head = format!(
        "HTTP/1.1 200 OK\r\nconnection: close\r\ncontent-length: {}\r\n\r\n",
        body.len()
    );
    let whole = [head.as_bytes(), &body].concat();
    let is_write = seen.method == "POST";
    match roll {
        7 => Reply::cut(),
        8 => Reply::Raw(Box::new(move |stream| {
            drop(stream.write_all(&whole[..whole.len() - 3]))
        })),
        9 => Reply::Raw(Box::new(move |stream| {
            for drip in whole.chunks(16) {
                let _ = stream.write_all(drip);
                std::thread::sleep(Duration::from_millis(3));
            }
        })),
        10 => Reply::new(502, "text/html", "<html>Bad gateway</html>"),
        11 => Reply::json(500, json!({"message": "the mailer is down"})),
        12 => Reply::new(503, "text/plain", "upstream reset"),
        13 => Reply::new([504, 507, 520, 599][seen.number % 4], "text/html", ""),
        14 if is_write => Reply::json(
            201,
            json!({"code": 2001, "msg": "stored", "data": {"id": 1}}),
        ),
        15 if is_write => Reply::json(302, json!({})).header("location", "/items/1"),
        16..=21 if is_write => Reply::json(303, json!({})).header(
            "location",
            format!("/result/{}", [200, 404, 429, 503][seen.number % 4]),
        ),
        _ => Reply::new(200, "application/json", body),
    }
}

fn unreliable(seen: &Seen, roll: u8, truth: &Truth) -> Reply {
    if let Some(status) = seen.path().strip_prefix("/result/") {
        return Reply::json(status.parse().unwrap(), json!({"id": 1})).header("retry-after", 0);
    }
    let request_id = seen.number.to_string();
    let reply = turned_away(seen, roll).unwrap_or_else(|| {
        if seen.method == "GET" {
            let Reply::Whole { body, .. } = page_of(seen, 40) else {
                unreachable!()
            };
            return garbled(seen, roll, body);
        }
        let applied = Applied {
            round: seen.count("mark").unwrap() as u64,
            name: seen.json()["name"].to_string(),
        };
        truth.lock().unwrap().insert(request_id.clone(), applied);
        garbled(seen, roll, br#"{"id": 1}"#.into())
    });
    reply.header("x-request-id", request_id)
}

#[test]
fn no_write_is_doubled_or_unrecorded_and_no_list_is_partial() {
    write_rounds(75, under_fire);
}

/// `share` is the percentage of all rounds, and `run` runs each command.
pub fn write_rounds(share: u64, mut run: impl FnMut(&Machine, &mut Rng, &str) -> Ran) {
    let dice = Mutex::new(Rng::with_seed(1));
    let truth = Arc::new(Truth::default());
    let log = truth.clone();
    let (machine, _) = shop(move |seen| {
        let roll = dice.lock().unwrap().u8(..64);
        unreliable(seen, roll, &log)
    });
    let applied_in = |round: u64| {
        truth
            .lock()
            .unwrap()
            .values()
            .filter(|write| write.round == round)
            .count()
    };
    machine.write("rows.csv", "name\na\nb\nc\nd\ne\nf\n");
    let mut random = Rng::with_seed(2);
    let mut succeeded = 0;
    for round in 0..rounds(share) {
        let (line, writes) = match round % 4 {
            0 => ("items --page-all --page-size 5".to_owned(), 0),
            1 => (
                format!("items create --name a --param mark={round} --yes"),
                1,
            ),
            2 => (
                format!(
                    "items create --name a --param mark={round} --idempotency-key {round} --yes"
                ),
                1,
            ),
            _ => (
                format!("items create --batch rows.csv --param mark={round} --yes"),
                6,
            ),
        };
        // As an agent would that tries again without reading the error, perhaps after logging in anew.
        for _ in 0..2 {
            if random.u8(..6) == 0 {
                let token = format!("token-number-{}", random.u8(..3));
                machine
                    .without_daemon()
                    .run_with_input("auth login --with-token", token)
                    .envelope();
            }
            let ran = run(&machine, &mut random, &line);
            match ran.code {
                0 if writes == 0 => {
                    assert_eq!(ids(&ran.envelope()["data"]), Vec::from_iter(1..=40))
                }
                0 => assert_eq!(applied_in(round), writes, "{line}"),
                2 => drop(ran.error(2, "idempotency_key_reused")),
                code => assert!([1, 5, 6, 10].contains(&code), "{line}: {ran:?}"),
            }
            succeeded += u64::from(ran.code == 0);
        }
    }
    machine.data("daemon stop");
    let audit = machine.without_daemon().data("audit list --limit 0");
    let applied = truth.lock().unwrap().clone();
    assert_eq!(
        applied.len(),
        applied.values().collect::<HashSet<_>>().len(),
        "a write was applied twice"
    );
    for round in 0..rounds(share) {
        let is_of_round = |entry: &&Value| {
            entry["url"]
                .as_str()
                .unwrap()
                .ends_with(&format!("mark={round}"))
        };
        let entries: Vec<_> = audit
            .as_array()
            .unwrap()
            .iter()
            .filter(is_of_round)
            .collect();
        let count = |outcome: &str| {
            entries
                .iter()
                .filter(|entry| entry["outcome"] == outcome)
                .count()
        };
        let possible = count("succeeded")..=count("succeeded") + count("unknown");
        assert!(
            possible.contains(&applied_in(round)),
            "round {round} applied {}: {entries:?}",
            applied_in(round)
        );
        for entry in entries.iter().filter(|entry| entry["outcome"] == "failed") {
            let was_applied = entry["request_id"]
                .as_str()
                .is_some_and(|id| applied.contains_key(id));
            assert!(!was_applied, "recorded as refused: {entry}");
        }
    }
    println!(
        "{} rounds, {succeeded} commands succeeded, {} writes applied",
        rounds(share),
        applied.len()
    );
    assert!(succeeded > rounds(share) / 3);
}

#[test]
fn no_login_to_the_asset_service_is_lost() {
    login_rounds(25, under_fire);
}

pub fn login_rounds(share: u64, mut run: impl FnMut(&Machine, &mut Rng, &str) -> Ran) {
    let machine = Machine::new();
    let service = AssetService::start(&machine, "", "--access-token-seconds 1");
    let mut random = Rng::with_seed(3);
    for round in 0..rounds(share) {
        if round % 12 == 0 {
            machine.data("auth logout");
            approve(
                &run(&machine, &mut random, "auth login --no-wait").envelope()["data"],
                "admin",
                &service.password,
            );
        }
        // Half a second makes the token due, so most rounds renew it.
        std::thread::sleep(Duration::from_millis(500));
        run(&machine, &mut random, "org users").envelope();
    }
}

#[test]
fn a_warm_connection_that_died_costs_no_call() {
    let (machine, server) = shop(|_| {
        Reply::Raw(Box::new(|stream| {
            drop(stream.write_all(b"HTTP/1.1 200 OK\r\ncontent-length: 2\r\n\r\n{}"))
        }))
    });
    machine.daemon();
    for line in [
        "items get 1",
        "items create --yes",
        "items get 1",
        "items delete 1 --yes",
    ] {
        machine.data(line);
    }
    assert_eq!(server.seen().len(), 4);
}

#[test]
fn an_approved_code_whose_tokens_were_lost_still_logs_in() {
    let machine = Machine::new().without_daemon();
    let service = AssetService::start(&machine, "", "");
    approve(
        &machine.data("auth login --no-wait"),
        "admin",
        &service.password,
    );
    let code = stored(&machine, "company")["pending"]["device_code"].take();
    let form = format!(
        "grant_type=urn:ietf:params:oauth:grant-type:device_code&device_code={}",
        code.as_str().unwrap()
    );
    // The poll of a daemon that is killed before it can store the reply.
    let poll = || {
        let mut stream = std::net::TcpStream::connect(service.url.replace("http://", "")).unwrap();
        let (device, length) = (machine.read("yuan/device-id"), form.len());
        let headers = format!(
            "x-device-id: {}\r\ncontent-type: application/x-www-form-urlencoded",
            device.trim()
        );
        write!(
            stream,
            "POST /oauth/token HTTP/1.0\r\n{headers}\r\ncontent-length: {length}\r\n\r\n{form}"
        )
        .unwrap();
        std::io::read_to_string(stream).unwrap()
    };
    assert!(poll().contains("access_token"));
    machine.data("org users");
    assert!(
        poll().contains("invalid_grant"),
        "the code is spent once its tokens are used"
    );
    let database = rusqlite::Connection::open(machine.path("assets.db")).unwrap();
    assert_eq!(
        database.query_row("SELECT count(*) FROM grants", [], |row| row.get(0)),
        Ok(1)
    );
    machine.data("org users");
}

#[test]
fn a_token_that_was_rotated_just_before_a_kill_ends_the_login_clearly() {
    let machine = Machine::new();
    let issuer = Issuer::start(&machine);
    issuer.log_in(&machine, "");
    machine.daemon();
    issuer.state().oldest_accepted = 2;
    issuer.state().withholds_tokens = true;
    let caller = machine.command("items list").spawn().unwrap();
    eventually("the rotation", || {
        (issuer.state().generation == 2).then_some(())
    });
    issuer.state().withholds_tokens = false;
    machine.kill_daemon();
    let error = Ran::from(caller.wait_with_output().unwrap()).error(3, "login_expired");
    assert_eq!(machine.data("auth status")["state"], "logged_out");
    machine.data(error["suggestion"].as_str().unwrap());
    assert_eq!(machine.data("items list"), json!([{"id": 3}]));
}

#[test]
fn a_storm_of_refusals_is_ridden_out_or_named() {
    for (status, code, subtype) in [(429, 5, "rate_limited"), (503, 6, "unavailable")] {
        let refusable = std::sync::atomic::AtomicUsize::new(0);
        let next = move || refusable.fetch_add(1, std::sync::atomic::Ordering::SeqCst);
        let (machine, server) = shop(move |seen| match seen.path() {
            "/items/1" if seen.method == "GET" => Reply::ok(json!({"id": 1})),
            // Four refusals in a row, then two answers.
            path if next() % 6 < 4 || path == "/items/never" => {
                Reply::json(status, json!({})).header("retry-after", 0)
            }
            _ => Reply::ok(json!({"id": 1})),
        });
        machine.write("rows.csv", "name\na\nb\nc\nd\n");
        assert_eq!(
            machine.data("items update 1 --batch rows.csv --yes")["succeeded"],
            4
        );
        assert_eq!(server.writes().len(), 12);
        assert_eq!(
            machine.run("items get never").error(code, subtype)["retryable"],
            true
        );
        machine.run("items delete never --yes").error(code, subtype);
        assert_eq!(
            server
                .seen()
                .iter()
                .filter(|seen| seen.path() == "/items/never")
                .count(),
            4 + 1,
            "a read is tried four times, and a write once"
        );
    }
}

#[test]
fn a_time_to_retry_is_read_on_the_clock_of_the_service() {
    for (name, time) in [
        ("retry-after", "Fri, 01 Jan 2100 00:10:00 GMT"),
        ("x-ratelimit-reset", "4102445400"),
    ] {
        let (machine, _) = shop(move |_| {
            Reply::json(429, json!({}))
                .header("date", "Fri, 01 Jan 2100 00:00:00 GMT")
                .header(name, time)
        });
        assert_eq!(
            machine.run("items get 1").error(5, "rate_limited")["retry_after"],
            600
        );
    }
}

/// Never answers `/items/silent`, stops in the body of `/items/stalled`, and sends any other a byte at a time forever.
fn never_done(seen: &Seen) -> Reply {
    let path = seen.path().to_owned();
    Reply::Raw(Box::new(move |stream| {
        if path != "/items/silent" {
            let _ = stream.write_all(b"HTTP/1.1 200 OK\r\ncontent-length: 1000000\r\n\r\n[");
        }
        while path == "/items/dripping" && stream.write_all(b" ").is_ok() {
            std::thread::sleep(Duration::from_millis(20));
        }
        let _ = std::io::Read::read(stream, &mut [0]);
    }))
}

#[test]
fn a_connection_that_stalls_or_drips_ends_at_the_timeout() {
    let (machine, _) = shop(never_done);
    machine.daemon();
    at_once(3, |number| {
        let name = ["silent", "stalled", "dripping"][number];
        machine
            .run(&format!("items get {name} --timeout 1"))
            .error(6, "timeout");
        machine
            .run(&format!("items get {name} --timeout 1 --out {name}.bin"))
            .error(6, "timeout");
        assert!(!machine.path(&format!("{name}.bin")).exists());
    });
}

#[test]
#[ignore = "waits half a minute"]
fn a_stalled_connection_ends_by_itself_and_leaves_a_write_unknown() {
    let (machine, server) = shop(never_done);
    at_once(4, |number| {
        let (verb, subtype) = [("get", "timeout"), ("delete --yes", "outcome_unknown")][number / 2];
        machine
            .run(&format!(
                "items {verb} {}",
                ["silent", "stalled"][number % 2]
            ))
            .error(6, subtype);
    });
    assert_eq!(
        (
            server.seen().len(),
            machine
                .data("audit list --outcome unknown")
                .as_array()
                .unwrap()
                .len()
        ),
        (4, 2)
    );
}

#[test]
#[ignore = "takes minutes"]
#[cfg(target_os = "linux")]
fn soak_of_a_hundred_thousand_calls() {
    let (machine, _) = shop(|_| Reply::ok(json!({"id": 1})));
    let process = format!("/proc/{}", machine.daemon());
    let tenths: Vec<_> = (0..10)
        .map(|_| {
            at_once(64, |_| {
                (0..157).for_each(|_| assert_eq!(machine.data("items get 1")["id"], 1))
            });
            let status = std::fs::read_to_string(format!("{process}/status")).unwrap();
            let kib: u64 = status
                .split("VmRSS:")
                .nth(1)
                .unwrap()
                .split_whitespace()
                .next()
                .unwrap()
                .parse()
                .unwrap();
            (
                kib,
                std::fs::read_dir(format!("{process}/fd")).unwrap().count(),
            )
        })
        .collect();
    println!("the daemon's KiB and descriptors after each tenth: {tenths:?}");
    assert!(tenths[9].0 < tenths[1].0 * 5 / 4 && tenths[9].1 < 100);
}

#[test]
fn a_dead_proxy_is_named_without_its_password() {
    let machine = Machine::new();
    machine.add("shop", "https://shop.invalid", shop_paths(), Value::Null);
    let unused = std::net::TcpListener::bind("127.0.0.1:0")
        .unwrap()
        .local_addr()
        .unwrap();
    let ran = machine
        .with("HTTPS_PROXY", &format!("http://ann:hunter22@{unused}"))
        .run("items get 1");
    let message = ran.error(6, "unreachable")["message"].to_string();
    assert!(
        message.contains(&unused.to_string()) && !ran.stderr.contains("hunter22"),
        "{message}"
    );
}

#[test]
#[ignore = "waits half a minute"]
fn a_silent_service_may_use_all_of_the_timeout() {
    let (machine, _) = shop(|_| {
        std::thread::sleep(Duration::from_secs(32));
        Reply::ok(json!({"id": 1}))
    });
    assert_eq!(machine.data("items get 1 --timeout 100")["id"], 1);
}
