//! The commands of plans: how lines are read, and how changes are shown.

use std::collections::BTreeMap;
use std::io::{BufRead, BufReader};
use std::sync::{Arc, Mutex};

use rustix::process::{Pid, Signal, kill_process};
use serde_json::{Value, json};

use crate::support::{Latch, Machine, Reply, Scripted, eventually, shop, shop_paths};

/// The records of [`register`], by ID.
#[derive(Clone)]
pub struct Items(Arc<Mutex<BTreeMap<u64, Value>>>);

impl Items {
    pub fn all(&self) -> Value {
        self.0.lock().unwrap().values().cloned().collect()
    }
}

/// A shop that keeps its items, and starts with two.
pub fn register() -> (Machine, Scripted, Items) {
    let first = [
        (1, json!({"id": 1, "name": "Desk", "size": 10})),
        (2, json!({"id": 2, "name": "椅子", "size": 20})),
    ];
    let items = Items(Arc::new(Mutex::new(first.into())));
    let held = items.clone();
    let (machine, server) = shop(move |seen| {
        let mut held = held.0.lock().unwrap();
        let id = seen.url.path().rsplit('/').next().unwrap().parse().ok();
        let (id, status) = match (seen.method.as_str(), id) {
            ("GET", None) => return Reply::ok(held.values().cloned().collect::<Value>()),
            ("POST", None) => (held.keys().max().unwrap() + 1, 201),
            (_, Some(id)) if held.contains_key(&id) => (id, 200),
            _ => return Reply::json(404, json!({"message": "no such item"})),
        };
        if seen.method == "DELETE" {
            return Reply::ok(held.remove(&id).unwrap());
        }
        let item = held.entry(id).or_insert(json!({"id": id}));
        if seen.method != "GET" {
            for (name, value) in seen.json().as_object().unwrap() {
                item[name] = value.clone();
            }
        }
        Reply::json(status, item.clone())
    });
    (machine, server, items)
}

fn id_of(preview: &Value) -> &str {
    preview["plan_id"].as_str().unwrap()
}

fn words_by_line(text: &str) -> Vec<String> {
    let words = |line: &str| line.split_whitespace().collect::<Vec<_>>().join(" ");
    text.lines().map(words).collect()
}

const TWO_UPDATES: &str = "plan create --step 'shop items update 1 --name Table --size 11' \
    --step 'shop items update 2 --size 21'";

#[test]
fn a_file_may_mix_commands_batches_and_api_calls() {
    let (machine, _server, items) = register();
    machine.write("one.csv", "name\nLamp\n");
    machine.write("two.csv", "name\nShelf\n");
    let lines = [
        "\u{feff}# The new office",
        "",
        "yuan shop items create --name 'Big #1' --yes  # pasted",
        "items create --batch one.csv",
        "items create --batch two.csv",
        "api PATCH /items/{{1.id}} --data '{\"size\": 5}'",
        "items update 2 --size {{1.id}}",
    ];
    machine.write("steps.txt", lines.join("\r\n"));
    let before = items.all();
    let preview = machine.data("plan create --service shop --file steps.txt");
    assert_eq!(
        (&preview["summary"]["steps"], items.all()),
        (&json!(5), before)
    );
    let applied = machine.run(preview["next"].as_str().unwrap()).envelope();
    assert_eq!(applied["meta"]["plan_id"], preview["plan_id"]);
    assert_eq!(
        items.all(),
        json!([
            {"id": 1, "name": "Desk", "size": 10},
            {"id": 2, "name": "椅子", "size": 3},
            {"id": 3, "name": "Big #1", "size": 5},
            {"id": 4, "name": "Lamp"},
            {"id": 5, "name": "Shelf"},
        ])
    );
}

#[test]
fn a_line_s_own_service_wins_over_the_default() {
    let (machine, shop, _) = register();
    let other = Scripted::start(|_| Reply::ok(json!({"id": 1})));
    machine.add("other", &other.url, shop_paths(), Value::Null);
    let lines =
        "items create --name a\nother items create --name b\nitems create --name c --service other";
    let preview = machine.run_with_input("plan create --stdin --service shop", lines);
    machine.data(preview.envelope()["data"]["next"].as_str().unwrap());
    let posted = |server: &Scripted| {
        let posts = server
            .seen()
            .into_iter()
            .filter(|seen| seen.method == "POST");
        posts
            .map(|seen| seen.json()["name"].take())
            .collect::<Value>()
    };
    assert_eq!(
        [posted(&shop), posted(&other)],
        [json!(["a"]), json!(["b", "c"])]
    );
}

#[test]
fn a_bad_line_is_named_and_nothing_is_asked_of_the_service() {
    let (machine, server, _) = register();
    for (line, subtype, said) in [
        ("shop items update 1 --nmae x", "unknown_flag", "--name"),
        ("shop items update 1 --name 'x", "invalid_value", "quote"),
        (
            "shop items create --batch gone.csv",
            "invalid_file",
            "gone.csv",
        ),
        (
            "shop items delete 1 --dry-run",
            "invalid_value",
            "--dry-run",
        ),
        ("shop items delete 1 --async", "invalid_value", "--async"),
        ("shop items delete 1 --out x.json", "invalid_value", "--out"),
        ("shop items delete 1 --jq .data", "invalid_value", "--jq"),
        ("shop items delete 1 --raw", "invalid_value", "--raw"),
        ("shop items list --page-all", "invalid_value", "--page-all"),
        ("shop items create --stdin", "invalid_value", "only once"),
        ("shop items create --batch -", "invalid_value", "only once"),
        ("shop items create --help", "unknown_command", "holds only"),
        ("service delete shop --yes", "unknown_command", "holds only"),
    ] {
        let lines = format!("# first\nshop items delete 2\n{line}\n");
        let error = machine
            .run_with_input("plan create --stdin", lines)
            .error(2, subtype);
        let message = error["message"].as_str().unwrap();
        assert!(
            error["line"] == 3 && message.starts_with("Line 3: ") && message.contains(said),
            "{error}"
        );
        // The line alone would be a plan without the others.
        assert!(
            error["suggestion"].as_str().unwrap().ends_with(" --help"),
            "{error}"
        );
    }
    assert!(server.seen().is_empty());
}

#[test]
fn flags_that_could_not_be_obeyed_are_refused() {
    let (machine, server, _) = register();
    machine.write("rows.csv", "name\nLamp\n");
    for (line, subtype) in [
        ("plan create", "missing_argument"),
        ("plan create --step '# nothing'", "missing_argument"),
        (
            "plan create --step 'shop items delete 1' --yes",
            "invalid_value",
        ),
        (
            "plan create --step 'shop items delete 1' --file rows.csv",
            "invalid_value",
        ),
        ("plan apply plan_1 --yes --as other", "invalid_value"),
        ("plan list --service shop", "invalid_value"),
        ("undo plan_1 --yes --async --out x.json", "invalid_value"),
        (
            "shop items create --batch-skip-done --yes",
            "missing_argument",
        ),
        (
            "shop items create --batch rows.csv --batch-skip-done --repeat --yes",
            "invalid_value",
        ),
        ("shop items create --batch - --stdin --yes", "invalid_value"),
        (
            "shop items create --batch - --jq-file - --yes",
            "invalid_value",
        ),
    ] {
        machine.run(line).error(2, subtype);
    }
    assert!(server.seen().is_empty());
}

#[test]
fn a_suggestion_never_repeats_a_line_which_may_hold_a_secret() {
    let (machine, _server, _) = register();
    let ran =
        machine.run("plan create --step 'shop items create --password hunter2' --output xlsx");
    ran.error(2, "missing_argument");
    assert!(!ran.stderr.contains("hunter2"));
}

#[test]
fn a_corrected_apply_has_no_consent() {
    let error = Machine::new()
        .run("plan apply plan_1 --yes --repeat --asyn")
        .error(2, "unknown_flag");
    assert_eq!(error["suggestion"], "yuan plan apply plan_1 --async");
}

#[test]
fn a_batch_is_read_from_standard_input() {
    let (machine, _server, items) = register();
    let ran = machine.run_with_input(
        "shop items update --batch - --yes",
        "{\"id\": 2, \"size\": 7}\n",
    );
    assert_eq!(ran.envelope()["data"]["succeeded"], 1);
    assert_eq!(items.all()[1]["size"], 7);
}

#[test]
fn a_default_service_keeps_its_own_plans() {
    let (machine, server) = (
        Machine::new(),
        Scripted::start(|_| Reply::ok(json!([{"id": 7}]))),
    );
    machine.add(
        "billing",
        &server.url,
        json!({"/plans": {"get": {}}}),
        Value::Null,
    );
    let machine = machine.with("YUAN_SERVICE", "billing");
    assert_eq!(machine.data("plans list"), json!([{"id": 7}]));
    assert_eq!(machine.data("plan list"), json!([]));
}

#[test]
fn an_api_write_shows_the_record_and_can_be_undone() {
    let (machine, _server, items) = register();
    let (write, before) = (
        "api PATCH /items/1 --service shop --field name=Table",
        items.all(),
    );
    assert_eq!(
        machine.data(&format!("{write} --diff"))["steps"][0]["changes"],
        json!([{"field": "name", "before": "Desk", "after": "Table"}])
    );
    let done = machine.run(&format!("{write} --yes")).envelope();
    machine.data(&format!("undo {} --yes", id_of(&done["meta"])));
    assert_eq!(items.all(), before);
}

#[test]
fn a_reviewer_gets_a_line_for_each_field_and_a_program_one_for_each_step() {
    let (machine, _server, _) = register();
    let get = format!("plan get {}", id_of(&machine.data(TWO_UPDATES)));
    assert_eq!(machine.data(&get).as_array().unwrap().len(), 2);
    let csv = machine.run(&format!(
        "{get} --output csv --fields step,field,before,after"
    ));
    assert_eq!(
        words_by_line(csv.text()),
        [
            "step,field,before,after",
            "1,name,Desk,Table",
            "1,size,10,11",
            "2,size,20,21"
        ]
    );
    assert_eq!(machine.data(&format!("{get} --out plan.xlsx"))["rows"], 3);
    let table = words_by_line(machine.run(&format!("{get} --output table")).text());
    assert_eq!(table[0], "step record field before after undoable");
    assert_eq!(
        table[2..],
        [
            "shop items update",
            "1 Desk name Desk Table yes",
            "size 10 11",
            "2 椅子 size 20 21 yes"
        ]
    );
}

#[test]
#[cfg(target_os = "linux")]
fn a_terminal_gets_a_table_unless_json_is_asked_for() {
    use std::io::Read;

    let (machine, _server, _) = register();
    let screen = |line: &str| {
        let (mut child, mut terminal) = machine.at_terminal(line);
        let mut bytes = Vec::new();
        // Reading ends with an error once the command has closed the terminal.
        let _ = terminal.read_to_end(&mut bytes);
        (
            child.wait().unwrap().code(),
            String::from_utf8(bytes).unwrap(),
        )
    };
    let update = "shop items update 1 --name Table --size 11";
    for (line, code) in [
        (TWO_UPDATES, 0),
        (&format!("{update} --diff"), 0),
        (update, 10),
    ] {
        let (ended, text) = screen(&format!("{line} --quiet"));
        let lines = words_by_line(&text);
        assert_eq!(ended, Some(code));
        assert!(
            lines.contains(&"1 Desk name Desk Table yes".into()) && !text.contains('{'),
            "{text}"
        );
        assert!(
            lines.last().unwrap().starts_with("Next: yuan plan apply "),
            "{text}"
        );
        let (_, text) = screen(&format!("{line} --quiet --json"));
        assert!(serde_json::from_str::<Value>(&text).is_ok(), "{text}");
    }
}

#[test]
fn a_shortened_gate_still_leads_to_its_plan() {
    let (machine, _server, items) = register();
    let rows = (0..30).map(|number| format!("{number}{}\n", "x".repeat(900)));
    machine.write("rows.csv", format!("name\n{}", rows.collect::<String>()));
    let error = machine
        .run("shop items create --batch rows.csv")
        .error(10, "confirmation_required");
    assert_eq!(error["shortened"], true);
    assert_eq!(error["preview"]["summary"]["steps"], 30);
    assert_eq!(error["preview"]["plan_id"], error["plan_id"]);
    assert_eq!(error["preview"]["steps"][0]["changes"][0]["field"], "name");
    machine.data(error["suggestion"].as_str().unwrap());
    assert_eq!(items.all().as_array().unwrap().len(), 32);
}

#[test]
fn only_a_run_that_sent_rows_leaves_a_file_of_failed_ones() {
    let (machine, _server, _) = register();
    machine.write("rows.csv", "name,size\nLamp,1\nShelf,big\n");
    let (line, failed) = (
        "shop items create --batch rows.csv --batch-skip-invalid",
        machine.path("rows.failed.csv"),
    );
    machine.data(&format!("{line} --diff"));
    let preview = machine.data(&format!("plan create --step '{line}'"));
    assert!(!failed.exists());
    machine.data(preview["next"].as_str().unwrap());
    std::fs::remove_file(&failed).unwrap();
    machine.write("other.csv", machine.read("rows.csv"));
    let again = machine.run(&format!("{} --yes", line.replace("rows", "other")));
    again.error(10, "duplicate_write");
    assert!(!machine.path("other.failed.csv").exists());
}

#[test]
fn ctrl_c_cancels_the_job_of_an_apply() {
    let latch = Latch::default();
    let held = latch.clone();
    let (machine, server) = shop(move |_| {
        held.wait();
        Reply::json(201, json!({"id": 1}))
    });
    let preview = machine.data(
        "plan create --service shop --step 'items create --name a' --step 'items create --name b'",
    );
    let mut caller = machine
        .command(&format!(
            "plan apply {} --yes --verbose --quiet",
            id_of(&preview)
        ))
        .spawn()
        .unwrap();
    let mut notes = BufReader::new(caller.stderr.take().unwrap())
        .lines()
        .map(Result::unwrap);
    assert!(notes.any(|note| note.contains("job_id")));
    eventually("the first step", || server.seen().pop());
    kill_process(Pid::from_child(&caller), Signal::INT).unwrap();
    let database = rusqlite::Connection::open(machine.path("yuan/state.db")).unwrap();
    eventually("the cancel is recorded", || {
        database
            .query_row("SELECT 1 FROM jobs WHERE cancel", [], |_| Ok(()))
            .ok()
    });
    latch.open();
    notes.for_each(drop);
    caller.wait().unwrap();
}

#[test]
fn a_saved_preview_needs_its_upload() {
    let (machine, server) = (Machine::new(), Scripted::start(|_| Reply::ok(json!({}))));
    let schema =
        json!({"type": "object", "properties": {"photo": {"type": "string", "format": "binary"}}});
    let post = json!({"requestBody": {"content": {"multipart/form-data": {"schema": schema}}}});
    machine.add(
        "shop",
        &server.url,
        json!({"/photos": {"post": post}}),
        Value::Null,
    );
    let line = "shop photos create --photo a.png";
    machine.data(&format!("{line} --dry-run"));
    machine
        .run(&format!("{line} --diff"))
        .error(2, "invalid_file");

    machine.write("a.png", "first picture");
    machine.write("b.png", "second picture");
    let preview = machine.data(&format!(
        "plan create --step '{line}' --step '{}'",
        line.replace("a.png", "b.png")
    ));
    machine.data(preview["next"].as_str().unwrap());
    for (seen, content) in server
        .seen()
        .iter()
        .zip(["first picture", "second picture"])
    {
        assert!(String::from_utf8_lossy(&seen.body).contains(content));
    }
    assert_eq!(server.seen().len(), 2);
}
