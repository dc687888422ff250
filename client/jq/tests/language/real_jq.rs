//! Comparisons with jq 1.8, which micromamba installs. `YUAN_TEST_SEEDS=0..100000` tries more programs.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::LazyLock;

use crate::generator::Generator;
use crate::{Outcome, outcome, table};

const INPUTS_OF_A_PROGRAM: usize = 12;

static JQ: LazyLock<PathBuf> = LazyLock::new(|| {
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("jq-1.8.2");
    if !folder.join("bin/jq").exists() {
        let mut install = Command::new("micromamba");
        install
            .args(["create", "-qy", "-c", "conda-forge", "jq=1.8.2", "-p"])
            .arg(&folder);
        assert!(install.status().expect("micromamba installs jq").success());
    }
    folder.join("bin/jq")
});

/// One outcome for each input, or `None` if jq crashes, as it does on a few programs.
fn outcomes_in_jq(code: &str, inputs: &[String]) -> Option<Vec<Outcome>> {
    let reporting = format!(
        r#"try ([({code}{}) | tojson] | join("\u0001")) catch "\u0002\(.)" | ., "\u0003""#,
        '\n'
    );
    let mut jq = Command::new(&*JQ);
    jq.args(["-j", &reporting]).env("LC_ALL", "C");
    let mut jq = jq
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::null())
        .spawn()
        .unwrap();
    // jq reads nothing if the filter does not compile.
    _ = jq
        .stdin
        .take()
        .unwrap()
        .write_all(inputs.join("\n").as_bytes());
    let ran = jq.wait_with_output().unwrap();
    if ran.status.code()? == 3 {
        return Some(inputs.iter().map(|_| Outcome::Invalid).collect());
    }
    let printed = String::from_utf8(ran.stdout).unwrap();
    let outcomes =
        printed
            .split_terminator('\u{3}')
            .map(|report| match report.strip_prefix('\u{2}') {
                Some(message) => Outcome::Error(message.into()),
                None => {
                    Outcome::Results(report.split_terminator('\u{1}').map(String::from).collect())
                }
            });
    Some(outcomes.collect())
}

#[test]
#[ignore = "installs jq"]
fn the_table_says_what_jq_gives() {
    table::check(table::AS_IN_JQ, |code, input| {
        outcomes_in_jq(code, &[input.into()]).unwrap().remove(0)
    });
}

/// `have_decnum` is unsupported once an integer was kept exact where jq might round it.
fn is_unsupported_or_exact(code: &str, input: &str) -> bool {
    outcome(&format!("[({code})?] | have_decnum"), input) == Outcome::Unsupported
}

#[test]
#[ignore = "installs jq"]
fn generated_programs_give_what_jq_gives() {
    let seeds = std::env::var("YUAN_TEST_SEEDS").unwrap_or("0..5000".into());
    let (first, end) = seeds.split_once("..").unwrap();
    let (mut results, mut errors, mut apart, mut different) = (0, 0, 0, Vec::new());
    for seed in first.parse().unwrap()..end.parse().unwrap() {
        let mut generator = Generator::new(seed);
        let (code, inputs) = generator.case(INPUTS_OF_A_PROGRAM);
        let Some(in_jq) = outcomes_in_jq(&code, &inputs) else {
            continue;
        };
        for (input, expected) in inputs.iter().zip(in_jq) {
            match outcome(&code, input) {
                found @ Outcome::Results(_) if found == expected => results += 1,
                found if found == expected => errors += 1,
                _ if is_unsupported_or_exact(&code, input) => apart += 1,
                // jq rejects a key as it compiles if it can work out that it is no string.
                Outcome::Error(_) if expected == Outcome::Invalid => errors += 1,
                found => {
                    different.push(format!(
                        "{seed}: {code}\n  input {input}\n  jq    {expected:?}\n  ours  {found:?}"
                    ));
                    break;
                }
            }
        }
    }
    println!(
        "{results} with the same results, {errors} with the same error, {apart} unsupported or exact"
    );
    assert!(
        different.is_empty(),
        "{} differ:\n{}",
        different.len(),
        different.join("\n")
    );
    assert!(results > errors / 2 && apart < results / 50);
}
