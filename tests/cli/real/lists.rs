//! Compares the lists that yuan gives with those that plain HTTP requests give.

use std::ops::Range;

use serde_json::Value;

use crate::support::Machine;

/// Kinto cuts a page at 100 rows without a word, and Prefect refuses one of more than 200.
const SPANS: [(&str, Range<usize>); 7] = [
    ("--page-all", 0..usize::MAX),
    ("--page 2 --page-size 7", 7..14),
    ("--limit 3", 0..3),
    ("--page-all --page-size 30", 0..usize::MAX),
    ("--page 2 --page-size 130", 130..260),
    ("--page 3 --page-size 200", 400..600),
    ("--limit 230", 0..230),
];
/// An empty list is tried with only the first spans.
const SPANS_WHEN_EMPTY: usize = 3;

/// What `curl` gets with these arguments: the JSON body, and the headers by their names in lower case.
pub struct Fetched {
    pub body: Value,
    pub headers: Value,
}

pub fn curl(machine: &Machine, arguments: &[&str]) -> Fetched {
    let output = machine
        .program("curl")
        .args(["-fsS", "-w", "%{stderr}%{header_json}"])
        .args(arguments)
        .output()
        .unwrap();
    assert!(output.status.success(), "{arguments:?}: {output:?}");
    Fetched {
        body: serde_json::from_slice(&output.stdout).unwrap(),
        headers: serde_json::from_slice(&output.stderr).unwrap(),
    }
}

pub fn array(rows: &Value) -> Vec<Value> {
    rows.as_array().unwrap().clone()
}

/// An operation of an added service.
pub struct Operation {
    pub command: String,
    pub path: String,
}

pub fn operations(machine: &Machine, service: &str, method: &str) -> Vec<Operation> {
    array(&machine.data(&format!("schema {service} --all")))
        .iter()
        .filter(|row| row["method"] == method)
        .map(|row| Operation {
            command: row["command"].as_str().unwrap().to_owned(),
            path: row["path"].as_str().unwrap().to_owned(),
        })
        .collect()
}

/// Adds a service that takes `user:password` and whose description does not say so.
pub fn add_with_basic_login(machine: &Machine, name: &str, spec_file: &str, api: &str) {
    let overlay = serde_json::json!({
        "overlay": "1.0.0",
        "info": {"title": "Basic", "version": "1"},
        "actions": [{"target": "$", "update": {"x-yuan-token": {"basic": true}}}],
    });
    machine.write("basic.json", overlay.to_string());
    machine.data(&format!(
        "service add {name} --spec {spec_file} --base-url {api} --overlay basic.json"
    ));
}

/// Gathers the differences, so that one run shows all of them.
#[derive(Default)]
pub struct Comparison {
    lists: usize,
    rows: usize,
    differences: Vec<String>,
}

impl Comparison {
    /// Runs `command` with each span, and gives the list's length. `fetch` reads the whole list without yuan.
    pub fn check(
        &mut self,
        machine: &Machine,
        command: &str,
        fetch: impl Fn() -> Vec<Value>,
    ) -> usize {
        let mut rows = fetch();
        let span_count = if rows.is_empty() {
            SPANS_WHEN_EMPTY
        } else {
            SPANS.len()
        };
        for (flags, span) in &SPANS[..span_count] {
            let line = format!("{command} {flags}");
            while let Some(difference) = difference(machine, &line, &rows, span) {
                // A server may change a list by itself, as Kubernetes does when it renews a lease.
                let earlier = std::mem::replace(&mut rows, fetch());
                if earlier == rows {
                    self.differences.push(format!("{line}: {difference}"));
                    break;
                }
            }
        }
        self.lists += 1;
        self.rows += rows.len();
        rows.len()
    }

    #[track_caller]
    pub fn assert_same(self, least_lists: usize) {
        println!("compared {} lists of {} rows", self.lists, self.rows);
        assert!(self.differences.is_empty(), "{:#?}", self.differences);
        assert!(self.lists >= least_lists);
    }
}

fn difference(
    machine: &Machine,
    line: &str,
    rows: &[Value],
    span: &Range<usize>,
) -> Option<String> {
    let ran = machine.run(line);
    if ran.code != 0 {
        return Some(format!("exit {}, {}", ran.code, ran.stderr));
    }
    let envelope = ran.envelope();
    let meta = &envelope["meta"];
    let wanted = &rows[span.start.min(rows.len())..span.end.min(rows.len())];
    let Some(given) = envelope["data"].as_array() else {
        return Some(format!("no list, with {meta}"));
    };
    if given != wanted {
        let (given, wanted) = (given.len(), wanted.len());
        return Some(format!(
            "{given} rows that are not the {wanted} wanted, with {meta}"
        ));
    }
    let has_wrong_total = meta["total"].is_number() && meta["total"] != rows.len();
    if has_wrong_total || (meta["has_more"] == false && span.end < rows.len()) {
        return Some(format!("{meta} for a list of {} rows", rows.len()));
    }
    None
}
