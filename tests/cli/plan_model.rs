//! Seeded plans of random steps, among colleagues' edits, cut connections and killed daemons. `YUAN_PLAN_SEEDS` makes them more.

use std::collections::BTreeSet;
use std::sync::Mutex;

use fastrand::Rng;
use rustix::process::{Pid, Signal, kill_process};
use serde_json::Value;

use crate::support::{Machine, Reply, Shelf};

const RECORDS: u64 = 4;
const FIELDS: [&str; 2] = ["name", "note"];

#[test]
fn no_step_is_sent_twice_no_edit_is_overwritten_and_undo_is_the_identity() {
    let seeds = std::env::var("YUAN_PLAN_SEEDS").map_or(30, |seeds| seeds.parse().unwrap());
    let (machine, shelf) = Shelf::with("patch", RECORDS);
    for seed in 0..seeds {
        println!("seed {seed}");
        round(&machine, &shelf, seed);
    }
}

fn round(machine: &Machine, shelf: &Shelf, seed: u64) {
    let rng = &mut Rng::with_seed(seed);
    let any_field = |rng: &mut Rng| (rng.u64(1..=RECORDS), FIELDS[rng.usize(..2)]);
    let (mut lines, mut written) = (String::new(), BTreeSet::new());
    // Each step writes a value of its own, by which the service's log shows it.
    for step in 0..rng.u32(2..8) {
        let (id, field) = any_field(rng);
        if rng.u8(..4) == 0 {
            lines += &format!("items create --name v{seed}-{step}\n");
        } else {
            lines += &format!("items update {id} --{field} v{seed}-{step}\n");
            written.insert((id, field));
        }
    }
    machine.write("steps.txt", &lines);
    let mut plan = machine.data("plan create --file steps.txt")["plan_id"].take();
    let start = shelf.applied().len();
    let apply = |plan: &Value| machine.run(&format!("plan apply {} --yes", plan.as_str().unwrap()));
    if rng.bool() {
        let (id, field) = any_field(rng);
        shelf.set(id, field, format!("theirs {seed}"));
        if written.contains(&(id, field)) {
            plan = apply(&plan).error(1, "plan_stale")["plan_id"].take();
            assert_eq!(shelf.applied().len(), start);
        }
    }
    let mut expected = shelf.all();

    break_some_writes(machine, shelf, rng.fork());
    let is_complete = (0..4).any(|_| apply(&plan).code == 0);
    shelf.before_each(|_| None);
    let bodies: Vec<_> = shelf.applied()[start..]
        .iter()
        .map(|seen| seen.json().to_string())
        .collect();
    assert_eq!(
        bodies.len(),
        BTreeSet::from_iter(&bodies).len(),
        "{bodies:?}"
    );
    assert!(!is_complete || bodies.len() == lines.lines().count());

    let undo = format!("undo {} --yes", plan.as_str().unwrap());
    if is_complete && let Some(&(id, field)) = written.first().filter(|_| rng.u8(..3) == 0) {
        shelf.set(id, field, format!("later {seed}"));
        expected.get_mut(&id).unwrap()[field] = format!("later {seed}").into();
        machine.run(&undo).error(1, "undo_conflict");
    } else if is_complete {
        machine.data(&undo);
    }
    machine.data(&format!("{undo} --skip-conflicts"));
    let mut found = shelf.all();
    // A creation whose answer was lost is reported as unknown, and left.
    let steps = machine.data(&format!("plan get {}", plan.as_str().unwrap()));
    for step in steps
        .as_array()
        .unwrap()
        .iter()
        .filter(|step| step["status"] == "unknown")
    {
        found.retain(|id, record| *id <= RECORDS || record["name"] != step["record"]);
    }
    assert_eq!(found, expected, "{lines}{steps:#}");
}

fn break_some_writes(machine: &Machine, shelf: &Shelf, rng: Rng) {
    machine.data("job list");
    let daemon = Mutex::new(Pid::from_raw(machine.daemon()));
    let (rng, service) = (Mutex::new(rng), shelf.clone());
    shelf.before_each(move |seen| {
        let fault = if seen.method == "GET" {
            u8::MAX
        } else {
            rng.lock().unwrap().u8(..24)
        };
        match fault {
            0 => Some(Reply::cut()),
            1 => Some(Reply::json(422, Value::Null)),
            2..=5 => {
                service.answer(seen);
                if let Some(daemon) = daemon.lock().unwrap().take_if(|_| fault > 3) {
                    kill_process(daemon, Signal::KILL).unwrap();
                }
                Some(Reply::cut())
            }
            _ => None,
        }
    });
}
