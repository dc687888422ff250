//! Cases in text files. A line is `filter ⇒ outcome`, and `input: JSON` gives the input of the lines below it.

use crate::{Outcome, outcome};

pub const AS_IN_JQ: &str = include_str!("as_in_jq.txt");
const UNLIKE_JQ: &str = include_str!("unlike_jq.txt");

pub struct Case {
    pub code: &'static str,
    pub input: &'static str,
    pub expected: &'static str,
}

pub fn cases(table: &'static str) -> Vec<Case> {
    let (mut cases, mut input) = (Vec::new(), "null");
    for line in table
        .lines()
        .filter(|line| !line.is_empty() && !line.starts_with('#'))
    {
        if let Some(json) = line.strip_prefix("input: ") {
            input = json;
        } else {
            let (code, expected) = line.split_once(" ⇒").unwrap();
            cases.push(Case {
                code,
                input,
                expected: expected.trim_start(),
            });
        }
    }
    cases
}

pub fn written(outcome: Outcome) -> String {
    match outcome {
        Outcome::Results(results) => results.join(" "),
        Outcome::Error(message) => format!("error: {message}"),
        Outcome::Unsupported => "unsupported".into(),
        Outcome::Invalid => "invalid".into(),
    }
}

pub fn check(table: &'static str, run: impl Fn(&str, &str) -> Outcome) {
    let mut wrong = Vec::new();
    for Case {
        code,
        input,
        expected,
    } in cases(table)
    {
        let found = written(run(code, input));
        if found != expected {
            wrong.push(format!("{code}\n  expected {expected}\n  found    {found}"));
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
fn filters_give_what_jq_gives() {
    check(AS_IN_JQ, outcome);
}

#[test]
fn integers_stay_exact_and_the_rest_is_refused() {
    check(UNLIKE_JQ, outcome);
}
