//! Input past each stated limit, with the memory of the client and the daemon capped.

use std::io::Write;
use std::process::Command;

use serde_json::{Value, json};

use crate::support::{Machine, Ran, Reply, Seen, eventually, shop};

const MIB: usize = 1 << 20;

/// A shop whose commands, and the daemon that they launch, cannot allocate more than a cap.
struct Capped {
    machine: Machine,
    mib: usize,
    daemon: Value,
    url: String,
}

impl Capped {
    fn at(mib: usize, script: impl Fn(&Seen) -> Reply + Send + Sync + 'static) -> Self {
        let (machine, server) = shop(script);
        machine.data("daemon stop");
        let mut capped = Self {
            machine,
            mib,
            daemon: Value::Null,
            url: server.url,
        };
        capped.daemon = eventually("a daemon", || {
            capped.output("job list").envelope();
            Some(capped.machine.data("daemon status")["pid"].take()).filter(Value::is_number)
        });
        capped
    }

    fn output(&self, line: &str) -> Ran {
        let (yuan, mut shell) = (self.machine.command(line), self.machine.program("sh"));
        shell.args([
            "-c",
            &format!("ulimit -d {} && exec \"$0\" \"$@\"", self.mib * 1024),
        ]);
        shell
            .arg(yuan.get_program())
            .args(yuan.get_args())
            .output()
            .unwrap()
            .into()
    }

    #[track_caller]
    fn run(&self, line: &str) -> Ran {
        let ran = self.output(line);
        assert_eq!(
            self.machine.data("daemon status")["pid"],
            self.daemon,
            "the daemon died of: {line}"
        );
        ran
    }

    #[track_caller]
    fn refuses(&self, line: &str, limit: &str) {
        let ran = self.run(line);
        assert!(ran.code == 2, "{line}: {ran:?}");
        assert!(
            ran.error(2, "too_large")["message"]
                .as_str()
                .unwrap()
                .contains(limit),
            "{line}: {ran:?}"
        );
    }

    /// As a description, a file that one refers to, an overlay and a body.
    #[track_caller]
    fn refuses_document(&self, name: &str, limit: &str) {
        self.machine.write("refers.json", referring_to(&[name]));
        let add = format!("service add other --base-url {} --spec", self.url);
        for line in [
            &add,
            &format!("{add} shop.json --overlay"),
            "items create --yes --file",
        ] {
            self.refuses(&format!("{line} {name}"), limit);
        }
        self.refuses(&format!("{add} refers.json"), limit);
    }

    /// A file of zeros that takes no room on the disk.
    fn hollow(&self, name: &str, bytes: usize) {
        std::fs::File::create(self.machine.path(name))
            .unwrap()
            .set_len(bytes as u64)
            .unwrap();
    }
}

fn referring_to(files: &[&str]) -> String {
    let paths = files
        .iter()
        .map(|file| (format!("/{file}"), json!({"$ref": file})));
    json!({"openapi": "3.0.3", "paths": paths.collect::<Value>()}).to_string()
}

fn nested(levels: usize) -> String {
    format!("{}1{}", r#"{"a":"#.repeat(levels), "}".repeat(levels))
}

/// Eleven levels of aliases, each of which repeats the one before nine times.
fn alias_bomb(leaf: &str) -> String {
    (1..12).fold(format!("a0: &a0 {leaf}\n"), |text, n| {
        format!(
            "{text}a{n}: &a{n} [{}]\n",
            format!("*a{},", n - 1).repeat(9)
        )
    })
}

/// A reply of `mib` MiB of spaces, which ends when its connection does.
fn pouring(headers: &'static str, mib: usize) -> Reply {
    Reply::Raw(Box::new(move |stream| {
        let spaces = vec![b' '; MIB];
        let _ = write!(
            stream,
            "HTTP/1.1 200 OK\r\nconnection: close\r\n{headers}\r\n\r\n"
        );
        let _ = (0..mib).try_for_each(|_| stream.write_all(&spaces));
    }))
}

fn created(_: &Seen) -> Reply {
    Reply::ok(json!({"id": 1}))
}

#[test]
fn files_that_are_too_large_are_refused_unread() {
    let capped = Capped::at(96, created);
    capped.hollow("large.json", 128 * MIB + 1);
    capped.refuses_document("large.json", "128 MiB");
    for name in ["rows.csv", "rows.jsonl", "rows.xlsx"] {
        capped.hollow(name, 256 * MIB + 1);
        capped.refuses(&format!("items create --batch {name} --yes"), "256 MiB");
    }
}

#[test]
fn a_description_counts_with_its_references_and_cannot_be_endless() {
    let capped = Capped::at(384, |_| {
        pouring("content-type: application/json", usize::MAX)
    });
    capped.hollow("part.json", 128 * MIB - 10);
    capped
        .machine
        .write("whole.json", referring_to(&["part.json"]));
    capped.refuses(
        &format!(
            "service add other --spec whole.json --base-url {}",
            capped.url
        ),
        "128 MiB",
    );
    capped.refuses(
        &format!("service add other --spec {}/openapi.json", capped.url),
        "128 MiB",
    );
    capped.refuses("items create --file /dev/zero --yes", "128 MiB");
}

#[test]
fn documents_that_nest_too_deeply_are_refused() {
    let capped = Capped::at(192, created);
    let aliased = format!(
        "a: &a {0}1{1}\nb: {0}*a{1}",
        "[".repeat(100),
        "]".repeat(100)
    );
    for (name, text) in [
        ("deep.json", nested(100_000)),
        ("flow.yaml", nested(129).replace(r#""a":"#, "a: ")),
        ("block.yaml", "- ".repeat(100_000) + "1"),
        ("aliased.yaml", aliased),
    ] {
        capped.machine.write(name, text);
        capped.refuses_document(name, "128 levels");
    }
}

#[test]
fn a_body_or_a_row_is_sent_up_to_120_levels_and_refused_past_them() {
    let capped = Capped::at(192, |seen| {
        Reply::new(200, "application/json", seen.body.clone())
    });
    let body = json!({"content": {"application/json": {"schema": {"properties": {"a": {"type": "object"}}}}}});
    capped.machine.add(
        "deep",
        &capped.url,
        json!({"/items": {"post": {"requestBody": body}}}),
        Value::Null,
    );
    for levels in [120, 121, 127, 129] {
        capped.machine.write("body.json", nested(levels));
        let mut inputs = vec![
            "--file body.json".into(),
            "--batch body.json".into(),
            format!("--data '{}'", nested(levels)),
        ];
        if levels < 129 {
            inputs.extend(
                ["--a ", "--field a="].map(|flag| format!("{flag}'{}'", nested(levels - 1))),
            );
        }
        for line in inputs
            .iter()
            .map(|input| format!("deep items create {input} --repeat"))
        {
            if levels > 120 {
                capped.refuses(&format!("{line} --yes"), "128 levels");
                continue;
            }
            assert_eq!(
                ["--dry-run", "", "--yes"].map(|flag| capped.run(&format!("{line} {flag}")).code),
                [0, 10, 0],
                "{line}"
            );
            let job =
                capped.run(&format!("{line} --yes --async")).envelope()["data"]["job_id"].take();
            assert_eq!(
                capped.machine.data(&format!("job status {job} --wait 60"))["status"],
                "succeeded"
            );
        }
        capped.machine.write(
            "rows.csv",
            format!("a\n\"{}\"\n", nested(levels - 1).replace('"', "\"\"")),
        );
        let ran = capped.run("deep items create --batch rows.csv --repeat --yes");
        assert_eq!(ran.code, if levels > 120 { 2 } else { 0 }, "{ran:?}");
    }
}

#[test]
fn a_reply_is_read_up_to_124_levels_and_no_depth_hides_a_refusal() {
    let capped = Capped::at(192, |seen| {
        let deep = nested(seen.count("levels").unwrap());
        match seen.path() {
            "/items" => Reply::new(
                200,
                "application/json",
                format!(r#"{{"total": 1, "items": [1], "facets": {deep}}}"#),
            ),
            "/items/bad" => Reply::new(400, "application/json", deep),
            _ => Reply::new(200, "application/json", deep),
        }
    });
    capped.run("items get 1 --param levels=124").envelope();
    for levels in [125, 127, 100_000] {
        capped.refuses(
            &format!("items get 1 --param levels={levels}"),
            "128 levels",
        );
        capped
            .run(&format!("items get bad --param levels={levels}"))
            .error(1, "refused");
        assert_eq!(
            capped
                .run(&format!("items --param levels={levels}"))
                .envelope()["data"],
            json!([1])
        );
    }
}

#[test]
fn an_overlay_cannot_copy_a_description_past_the_limit() {
    let capped = Capped::at(512, created);
    let mut actions = vec![json!({"target": "$.info", "update": {"x": ["x".repeat(100_000)]}})];
    actions.extend(vec![json!({"target": "$.info.x", "copy": "$.info.x"}); 60]);
    capped.machine.write(
        "doubling.json",
        json!({"overlay": "1.0.0", "actions": actions}).to_string(),
    );
    capped.refuses("service update shop --overlay doubling.json", "128 MiB");
}

#[test]
#[ignore = "slow without optimisation"]
fn yaml_aliases_cannot_expand_past_the_limit() {
    let capped = Capped::at(768, created);
    capped
        .machine
        .write("text.yaml", alias_bomb(&"x".repeat(100_000)));
    capped.refuses_document("text.yaml", "128 MiB");
    capped.machine.write("nodes.yaml", alias_bomb("x"));
    capped.refuses("items create --file nodes.yaml --yes", "128 MiB");
}

#[test]
fn a_reply_that_says_it_is_too_large_is_refused_unread_and_a_download_streams() {
    let capped = Capped::at(96, |seen| match seen.path() {
        "/items/json" => pouring(
            "content-type: application/json\r\ncontent-length: 268435457",
            257,
        ),
        _ => pouring(
            "content-type: application/octet-stream\r\ncontent-length: 269484032",
            257,
        ),
    });
    capped.refuses("items get json", "256 MiB");
    assert_eq!(
        capped.run("items get file --out file.bin").envelope()["data"]["bytes"],
        257 * MIB
    );
    assert_eq!(
        capped.machine.path("file.bin").metadata().unwrap().len(),
        257 * MIB as u64
    );
}

#[test]
fn an_endless_reply_and_a_compression_bomb_are_refused() {
    let bomb = Command::new("sh")
        .args(["-c", "head -c 300000000 /dev/zero | gzip -1"])
        .output()
        .unwrap()
        .stdout;
    let capped = Capped::at(640, move |seen| match seen.path() {
        "/items/bomb" => {
            Reply::new(200, "application/json", bomb.clone()).header("content-encoding", "gzip")
        }
        _ => pouring("content-type: application/json", usize::MAX),
    });
    capped.refuses("items get endless", "256 MiB");
    capped.refuses("items get bomb", "256 MiB");
}

#[test]
#[ignore = "slow without optimisation"]
fn a_list_larger_than_the_limit_streams_to_a_file() {
    let text = "x".repeat(MIB / 2);
    let capped = Capped::at(128, move |seen| {
        let page = format!(
            r#"{{"total": 520, "items": [{{"id": {}, "text": "{text}"}}]}}"#,
            seen.count("page").unwrap_or(1)
        );
        Reply::new(200, "application/json", page)
    });
    let saved = capped
        .run("items --page-size 1 --out rows.jsonl")
        .envelope()["data"]
        .take();
    assert!(
        saved["rows"] == 520 && saved["bytes"].as_u64().unwrap() > 256 * MIB as u64,
        "{saved}"
    );
}

#[test]
#[ignore = "slow without optimisation"]
fn a_batch_has_at_most_a_million_rows() {
    let capped = Capped::at(96, created);
    for (name, heading, row) in [
        ("rows.csv", "name\n", "a\n"),
        ("rows.jsonl", "", "{\"name\": \"a\"}\n"),
    ] {
        capped
            .machine
            .write(name, heading.to_owned() + &row.repeat(1_000_001));
        capped.refuses(&format!("items create --batch {name} --yes"), "1000000");
    }
}

#[test]
#[ignore = "needs Python"]
fn a_workbook_cannot_unpack_past_the_limit() {
    let capped = Capped::at(96, created);
    let mut book = rust_xlsxwriter::Workbook::new();
    book.add_worksheet()
        .write_column(0, 0, ["name", "a"])
        .unwrap();
    book.save(capped.machine.path("bomb.xlsx")).unwrap();
    let pad = "import zipfile; zipfile.ZipFile('bomb.xlsx', 'a', 8, compresslevel=1).writestr('xl/pad.xml', bytes(257 << 20))";
    Ran::from(
        capped
            .machine
            .program("python3")
            .args(["-c", pad])
            .output()
            .unwrap(),
    )
    .text();
    capped.refuses("items create --batch bomb.xlsx --yes", "256 MiB");

    // The same archive, saying that the part is small.
    let mut bytes = std::fs::read(capped.machine.path("bomb.xlsx")).unwrap();
    for place in memchr::memmem::find_iter(&bytes.clone(), &(257u32 << 20).to_le_bytes()) {
        bytes[place..][..4].copy_from_slice(&100u32.to_le_bytes());
    }
    capped.machine.write("liar.xlsx", bytes);
    let error = capped
        .run("items create --batch liar.xlsx --yes")
        .error(2, "invalid_file");
    assert!(
        error["message"]
            .as_str()
            .unwrap()
            .contains("larger than its declared"),
        "{error}"
    );
}

#[test]
#[ignore = "waits for the filters' time to run out"]
fn a_filter_that_multiplies_without_looping_ends_in_an_error() {
    let capped = Capped::at(512, created);
    for filter in [
        "def f: [f]; f".to_owned(),
        ["(0,1,2,3,4,5,6,7,8,9)"; 12].join("+") + " | empty",
        "tojson".to_owned() + &"|.+.+.+.+.+.+.+.+.+.".repeat(12),
        "tojson".to_owned() + &r#"|"\(.)\(.)\(.)\(.)\(.)\(.)""#.repeat(13),
        "tojson".to_owned() + &r#"|gsub(""; "xxxxxxxxxxxxxxxxxxxx")"#.repeat(8),
    ] {
        capped
            .run(&format!("items get 1 --jq '{filter}'"))
            .error(2, "jq_limit");
    }
}
