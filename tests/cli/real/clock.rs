//! A clock that jumps, by libfaketime. Only yuan's own processes see it, and their monotonic clock stays true.

use std::process::Child;

use fastrand::Rng;
use serde_json::json;

use crate::faults::{login_rounds, under_fire, write_rounds};
use crate::login::issuer::Issuer;
use crate::support::{Latch, Machine, Ran, Reply, eventually, ids, shop, shop_holding_page};

const MINUTE: i64 = 60;
const DAY: i64 = 24 * 60 * MINUTE;

struct Clock {
    /// The shell whose commands see this clock.
    machine: Machine,
    daemon: Option<Child>,
}

impl Clock {
    fn on(machine: &Machine) -> Self {
        let library = format!(
            "/usr/lib/{}-linux-gnu/faketime/libfaketimeMT.so.1",
            std::env::consts::ARCH
        );
        assert!(
            std::fs::exists(&library).unwrap(),
            "libfaketime is not installed"
        );
        let machine = machine.with("LD_PRELOAD", &library).with(
            "FAKETIME_TIMESTAMP_FILE",
            machine.path("clock").to_str().unwrap(),
        );
        let switches = [
            "FAKETIME_NO_CACHE",
            "FAKETIME_DONT_FAKE_MONOTONIC",
            "NO_FAKE_STAT",
        ];
        let clock = Self {
            machine: switches
                .iter()
                .fold(machine, |machine, name| machine.with(name, "1")),
            daemon: None,
        };
        clock.set(0);
        clock
    }

    /// Seconds ahead of the true time.
    fn set(&self, seconds: i64) {
        self.machine.write("clock.next", format!("{seconds:+}\n"));
        std::fs::rename(self.machine.path("clock.next"), self.machine.path("clock")).unwrap();
    }

    /// A daemon that a client launches has an empty environment, and so the true time.
    fn run_daemon(&mut self, flags: &str) {
        let machine = self.machine.clone();
        let pid = || machine.data("daemon status")["pid"].take();
        if self
            .daemon
            .as_ref()
            .is_some_and(|daemon| pid() == daemon.id())
        {
            return;
        }
        self.end_daemon();
        let daemon = self
            .machine
            .command(&format!("daemon run {flags}"))
            .spawn()
            .unwrap();
        eventually("it listens", || (pid() == daemon.id()).then_some(()));
        self.daemon = Some(daemon);
    }

    fn end_daemon(&mut self) {
        self.machine.run("daemon stop");
        let Some(mut daemon) = self.daemon.take() else {
            return;
        };
        let _ = daemon.kill().and_then(|()| daemon.wait());
        // libfaketime leaves these behind a killed process, and then fails in the next that has its ID.
        for name in ["faketime_shm", "sem.faketime_sem"] {
            let _ = std::fs::remove_file(format!("/dev/shm/{name}_{}", daemon.id()));
        }
    }

    fn with_daemon(machine: &Machine) -> Self {
        let mut clock = Self::on(machine);
        clock.run_daemon("");
        clock
    }

    /// Jumps to a time within `reach` seconds of the true one, before the command and again while it runs.
    fn under_fire(&mut self, random: &mut Rng, reach: i64, line: &str) -> Ran {
        self.run_daemon("");
        self.set(random.i64(-reach..reach));
        let (delay, later) = (random.u64(..60), random.i64(-reach..reach));
        std::thread::scope(|scope| {
            scope.spawn(|| {
                std::thread::sleep(std::time::Duration::from_millis(delay));
                self.set(later);
            });
            under_fire(&self.machine, random, line)
        })
    }
}

impl Drop for Clock {
    fn drop(&mut self) {
        self.end_daemon();
    }
}

#[test]
#[ignore = "needs libfaketime"]
fn an_approval_counts_whichever_way_the_clock_went() {
    for (jump, has_daemon) in [(-DAY, true), (-DAY, false), (DAY, false)] {
        let machine = if has_daemon {
            Machine::new()
        } else {
            Machine::new().without_daemon()
        };
        let issuer = Issuer::start(&machine);
        let clock = if has_daemon {
            Clock::with_daemon(&machine)
        } else {
            Clock::on(&machine)
        };
        clock.machine.data("auth login --no-wait");
        issuer.approve();
        clock.set(jump);
        assert_eq!(
            clock.machine.data("items list"),
            json!([{"id": 1}]),
            "{jump}"
        );
    }
}

#[test]
#[ignore = "needs libfaketime"]
fn a_login_that_nobody_approves_outlasts_a_jump_back_and_expires_on_a_jump_ahead() {
    let machine = Machine::new();
    let (issuer, clock) = (Issuer::start(&machine), Clock::with_daemon(&machine));
    let next = clock.machine.data("auth login --no-wait")["next"].take();
    clock.set(-DAY);
    let polls = issuer.grants("device_code");
    eventually("the polls go on", || {
        (issuer.grants("device_code") > polls + 1).then_some(())
    });
    clock.machine.run("items list").error(3, "login_pending");
    clock.set(DAY);
    clock
        .machine
        .run(next.as_str().unwrap())
        .error(3, "login_expired");
    issuer.log_in(&clock.machine, "");
}

#[test]
#[ignore = "needs libfaketime"]
fn a_jump_costs_at_most_one_refresh() {
    let machine = Machine::new();
    let (issuer, clock) = (Issuer::start(&machine), Clock::with_daemon(&machine));
    issuer.log_in(&clock.machine, "");
    let tokens = || [(); 2].map(|()| ids(&clock.machine.data("items list"))[0]);
    clock.set(400 * DAY);
    assert_eq!(tokens(), [2, 2]);
    // Now the token seems to have years left, and only the service can say that it has ended.
    clock.set(-400 * DAY);
    assert_eq!(tokens(), [2, 2]);
    issuer.state().oldest_accepted = 3;
    assert_eq!((tokens(), issuer.grants("refresh_token")), ([3, 3], 2));
}

#[test]
#[ignore = "needs libfaketime"]
fn a_key_holds_at_any_time_and_only_a_jump_ahead_ends_the_ten_minutes() {
    let (machine, server) = shop(|seen| Reply::ok(json!({"id": seen.number})));
    let mut clock = Clock::with_daemon(&machine);
    let (keyed, plain) = (
        "items create --name a --idempotency-key once --yes",
        "items create --name b --yes",
    );
    clock.machine.data(keyed);
    clock.machine.data(plain);
    for jump in [-400 * DAY, 9 * MINUTE] {
        clock.set(jump);
        clock.machine.run(plain).error(10, "duplicate_write");
    }
    for jump in [-400 * DAY, 400 * DAY] {
        clock.set(jump);
        // A new daemon tidies the ledger.
        machine.data("daemon stop");
        clock.run_daemon("");
        assert_eq!(clock.machine.data(keyed)["id"], 0);
    }
    assert_eq!(
        (&clock.machine.data(plain)["id"], server.seen().len()),
        (&json!(2), 3)
    );
}

#[test]
#[ignore = "needs libfaketime"]
fn a_write_in_flight_stops_its_twin_however_old_it_seems() {
    let latch = Latch::default();
    let held = latch.clone();
    let (machine, server) = shop(move |seen| {
        if seen.number == 0 {
            held.wait();
        }
        Reply::ok(json!({}))
    });
    let clock = Clock::with_daemon(&machine);
    let first = clock.machine.command("items create --yes").spawn().unwrap();
    eventually("it is sent", || server.seen().pop());
    clock.set(DAY);
    let twin = clock.machine.run("items create --yes");
    latch.open();
    assert_eq!(
        twin.error(10, "duplicate_write")["earlier"]["outcome"],
        "pending"
    );
    Ran::from(first.wait_with_output().unwrap()).envelope();
}

#[test]
#[ignore = "needs libfaketime"]
fn jobs_run_through_jumps_and_keep_their_order() {
    let (machine, server, latch) = shop_holding_page(json!({}), 30, 2);
    let clock = Clock::with_daemon(&machine);
    let start = |line: &str| clock.machine.data(&format!("{line} --async"))["job_id"].take();
    let first = start("items --page-all --page-size 10");
    eventually("the second page", || server.seen().get(1).cloned());
    for jump in [400 * DAY, -400 * DAY] {
        clock.set(jump);
        assert_eq!(
            clock
                .machine
                .data(&format!("job status {first} --wait 0.2"))["status"],
            "running"
        );
        assert_eq!(clock.machine.data("job list")[0]["job_id"], first);
    }
    let second = start("items get 1");
    latch.open();
    clock.machine.data(&format!("job status {first} --wait 60"));
    assert_eq!(
        ids(&clock.machine.data(&format!("job result {first}"))),
        (1..=30).collect::<Vec<_>>()
    );
    assert_eq!(clock.machine.data("job list")[0]["job_id"], second);
}

#[test]
#[ignore = "needs libfaketime"]
fn the_idle_timer_ignores_the_clock_and_a_sleep_drops_warm_connections() {
    let (machine, server) = shop(|_| Reply::ok(json!({})));
    let mut clock = Clock::with_daemon(&machine);
    let daemon = machine.daemon();
    (0..2).for_each(|_| drop(clock.machine.data("items get 1")));
    clock.set(DAY);
    // The daemon looks at its timer each second.
    std::thread::sleep(std::time::Duration::from_millis(1500));
    clock.machine.data("items get 1");
    assert_eq!(machine.daemon(), daemon);
    assert_eq!(
        server
            .seen()
            .iter()
            .map(|seen| seen.connection)
            .collect::<Vec<_>>(),
        [0, 0, 1]
    );

    machine.data("daemon stop");
    clock.run_daemon("--idle 2");
    clock.set(-DAY);
    eventually("the daemon leaves", || {
        clock.daemon.as_mut().unwrap().try_wait().unwrap()
    });
}

#[test]
#[ignore = "needs libfaketime"]
fn the_rounds_of_writes_hold_under_jumps() {
    let mut clock = None;
    // A jump of ten minutes would rightly let a POST without a key be sent again.
    write_rounds(30, |machine, random, line| {
        clock
            .get_or_insert_with(|| Clock::on(machine))
            .under_fire(random, 4 * MINUTE, line)
    });
}

#[test]
#[ignore = "needs libfaketime"]
fn the_rounds_of_logins_hold_under_jumps() {
    let mut clock = None;
    login_rounds(15, |machine, random, line| {
        // A code rightly expires if the clock passes its end before anybody approves it.
        let reach = if line.starts_with("auth") {
            MINUTE
        } else {
            400 * DAY
        };
        clock
            .get_or_insert_with(|| Clock::on(machine))
            .under_fire(random, reach, line)
    });
}
