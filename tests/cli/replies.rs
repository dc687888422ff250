//! What is made of a reply: wrappers, error rules, odd bodies, streams, polling and the cache.

use std::io::{Read, Write};
use std::sync::{Arc, Mutex, mpsc};

use serde_json::{Value, json};

use crate::support::{Machine, Ran, Reply, Scripted, Seen};

/// A service whose `things get N` gives the Nth of `replies`: a status, a media type and a body.
fn answering(replies: Vec<(u16, &'static str, Vec<u8>)>, more: Value) -> Machine {
    let server = Scripted::start(move |seen| {
        let (status, kind, body) = replies[seen
            .path()
            .rsplit('/')
            .next()
            .unwrap()
            .parse::<usize>()
            .unwrap()]
        .clone();
        Reply::new(status, kind, body).header("x-request-id", "req-1")
    });
    let machine = Machine::new();
    machine.add(
        "shop",
        &server.url,
        json!({"/things/{n}": {"get": {}}}),
        more,
    );
    machine
}

fn as_json<'a>(bodies: impl IntoIterator<Item = &'a Value>) -> Vec<(u16, &'static str, Vec<u8>)> {
    bodies
        .into_iter()
        .map(|body| (200, "application/json", body.to_string().into()))
        .collect()
}

fn says(error: &Value, words: &str) {
    assert!(
        error["message"].as_str().unwrap().contains(words),
        "{error}"
    );
}

#[test]
fn a_wrapper_that_reports_failure_inside_200_is_an_error() {
    let cases = [
        (json!({"ok": false, "error": "out of ink"}), json!(200)),
        (
            json!({"success": false, "message": "out of ink", "data": null}),
            json!(200),
        ),
        (
            json!({"success": false, "errors": [{"code": 7, "message": "out of ink"}], "result": null}),
            json!(200),
        ),
        (
            json!({"errcode": 40014, "errmsg": "out of ink"}),
            json!(40014),
        ),
        (
            json!({"code": 7, "msg": "out of ink", "data": {}}),
            json!(7),
        ),
        (
            json!({"code": "A0230", "msg": "out of ink", "data": null}),
            json!("A0230"),
        ),
        (
            json!({"code": 500, "msg": "out of ink", "data": false, "time": 1700000000}),
            json!(500),
        ),
    ];
    let machine = answering(as_json(cases.iter().map(|case| &case.0)), json!({}));
    for (number, (_, code)) in cases.iter().enumerate() {
        let error = machine
            .run(&format!("things get {number}"))
            .error(1, "refused");
        says(&error, "out of ink");
        assert_eq!(
            (&error["code"], &error["request_id"]),
            (code, &json!("req-1"))
        );
    }
}

#[test]
fn a_record_that_only_looks_like_a_failure_is_data() {
    let records = [
        json!({"id": 7, "success": false, "message": "the build broke"}),
        json!({"code": 404, "msg": "Not here", "locale": "en"}),
        json!({"code": "CN", "message": "China"}),
        json!({"host": "db1", "ok": false}),
        json!({"name": "nightly", "status": "error", "message": "disk full"}),
    ];
    let wrapped = json!({"code": 0, "msg": "ok", "data": {"ok": false, "error": "inner"}});
    let machine = answering(as_json(records.iter().chain([&wrapped])), json!({}));
    for (number, record) in records.iter().chain([&wrapped["data"]]).enumerate() {
        assert_eq!(&machine.data(&format!("things get {number}")), record);
    }
}

#[test]
fn the_first_error_rule_that_holds_decides() {
    let rules = json!({"x-yuan-errors": [
        {"when": [{"at": "body.ret", "is": [9]}, {"at": "status", "is": [409]}], "type": "success"},
        {"when": [{"at": "body.why", "contains": "QUOTA"}, {"at": "header.x-request-id"}], "type": "rate_limit", "retry_after": 90},
        {"when": [{"at": "body.ret", "is": [4]}], "type": "not_found", "message": "why", "code": "ret"},
        {"when": [{"at": "body.ret", "not": [0]}], "message": "why", "code": "ret"},
    ]});
    let reply = |status, ret, why: &str| {
        (
            status,
            "application/json",
            json!({"ret": ret, "why": why}).to_string().into(),
        )
    };
    let replies = vec![
        reply(409, 9, "exists"),
        reply(200, 4, "over quota"),
        reply(200, 4, "gone"),
        reply(200, 9, "odd"),
        reply(200, 0, ""),
    ];
    let machine = answering(replies, rules);
    assert_eq!(machine.data("things get 0")["why"], "exists");
    assert_eq!(
        machine.run("things get 1").error(5, "rate_limited")["retry_after"],
        90
    );
    assert_eq!(machine.run("things get 2").error(1, "not_found")["code"], 4);
    says(&machine.run("things get 3").error(1, "refused"), "odd");
    assert_eq!(machine.data("things get 4")["ret"], 0);
}

#[test]
fn odd_bodies_are_read_or_refused_with_their_cause() {
    let page = b"<html><head><title>Sign in</title></head><body>...</body></html>";
    let machine = answering(
        vec![
            (200, "text/html", page.into()),
            (500, "text/html", page.into()),
            (200, "application/json", br#"{"id": 1, "na"#.into()),
            (200, "application/json", b"{\"name\": \"\xff\"}".into()),
            (200, "text/html", br#"{"id": 1}"#.into()),
            (
                200,
                "application/json; charset=gbk",
                b"{\"name\": \"\xd5\xc5\xc8\xfd\"}".into(),
            ),
            (200, "application/json", b"\xef\xbb\xbf{\"id\": 1}".into()),
            (200, "text/plain; charset=iso-8859-1", b"caf\xe9".into()),
            (204, "application/json", Vec::new()),
            (200, "application/json", Vec::new()),
        ],
        json!({}),
    );
    let run = |number| machine.run(&format!("things get {number}"));
    says(&run(0).error(1, "invalid_reply"), "text/html");
    says(&run(1).error(1, "server_error"), "Sign in");
    run(2).error(1, "invalid_reply");
    run(3).error(1, "invalid_reply");
    let expected = [
        json!({"id": 1}),
        json!({"name": "张三"}),
        json!({"id": 1}),
        json!({"text": "café"}),
        json!({}),
        json!({}),
    ];
    assert_eq!(
        [4, 5, 6, 7, 8, 9].map(|number| run(number).envelope()["data"].take()),
        expected
    );
}

const STREAM_HEAD: &str = "HTTP/1.1 200 OK\r\ncontent-type: text/event-stream\r\n\r\n";

fn chunk(text: &str) -> String {
    format!(
        "data: {}\n\n",
        json!({"choices": [{"delta": {"content": text}, "finish_reason": null}]})
    )
}

/// A service whose `chats get N` streams, with no overlay.
fn chatting(script: impl Fn(&Seen) -> Reply + Send + Sync + 'static) -> Machine {
    let machine = Machine::new();
    let responses = json!({"200": {"description": "", "content": {"text/event-stream": {}}}});
    machine.add(
        "bot",
        &Scripted::start(script).url,
        json!({"/chats/{n}": {"get": {"responses": responses}}}),
        json!({}),
    );
    machine
}

/// The Nth of `bodies` is sent a byte at a time, and ends with the connection.
fn streaming(bodies: Vec<String>) -> Machine {
    chatting(move |seen| {
        let body = format!(
            "{STREAM_HEAD}{}",
            bodies[seen.path()[7..].parse::<usize>().unwrap()]
        );
        Reply::Raw(Box::new(move |stream| {
            body.bytes()
                .for_each(|byte| drop(stream.write_all(&[byte])))
        }))
    })
}

#[test]
fn a_whole_stream_is_one_envelope_when_piped_and_text_with_stream() {
    let start = format!(": hello\n\n{}{}", chunk("你好, "), chunk("world"));
    let bodies = vec![
        format!("{start}data: [DONE]\n\n"),
        format!("{start}data: [DONE]"),
        format!("{start}data: [DONE]\n\n").replace('\n', "\r\n"),
        format!("{start}data: [DONE]\n\n").replace("\n\n", "\n"),
        format!(
            "{start}data: {}\n\n",
            json!({"choices": [{"delta": {}, "finish_reason": "stop"}]})
        ),
    ];
    let machine = streaming(bodies.clone());
    for number in 0..bodies.len() {
        assert_eq!(
            machine.data(&format!("chats get {number}")),
            json!({"text": "你好, world"}),
            "{number}"
        );
        assert_eq!(
            machine.run(&format!("chats get {number} --stream")).text(),
            "你好, world\n"
        );
    }
}

#[test]
fn a_byte_that_is_not_utf_8_does_not_end_a_stream() {
    let machine = chatting(|_| {
        let mut body = format!(
            "{STREAM_HEAD}{}{}data: [DONE]\n\n",
            chunk("caf~"),
            chunk(" noir")
        )
        .into_bytes();
        let place = body.iter().position(|byte| *byte == b'~').unwrap();
        body[place] = 0xE9;
        Reply::Raw(Box::new(move |stream| drop(stream.write_all(&body))))
    });
    assert_eq!(
        machine.data("chats get 1"),
        json!({"text": "caf\u{FFFD} noir"})
    );
}

#[test]
fn a_stream_that_fails_or_is_cut_never_passes_for_a_whole_one() {
    let endings = [
        (
            "data: {\"error\": {\"message\": \"overloaded\"}}\n\ndata: [DONE]\n\n",
            1,
            "refused",
        ),
        ("event: error\ndata: overloaded\n\n", 1, "refused"),
        (
            "data: {\"code\": 500, \"message\": \"overloaded\"}\n\n",
            1,
            "refused",
        ),
        ("", 6, "interrupted"),
        ("data: {\"choices\": [{\"del", 6, "interrupted"),
        ("da", 6, "interrupted"),
    ];
    let machine = streaming(
        endings
            .iter()
            .map(|ending| chunk("Half") + ending.0)
            .collect(),
    );
    for (number, (_, code, subtype)) in endings.into_iter().enumerate() {
        let error = machine
            .run(&format!("chats get {number}"))
            .error(code, subtype);
        assert_eq!(error["partial_text"], "Half");
        assert_eq!(
            error["message"].as_str().unwrap().contains("overloaded"),
            code == 1,
            "{error}"
        );
        let live = machine.run(&format!("chats get {number} --stream"));
        assert_eq!(live.stdout, "Half\n");
        Ran {
            stdout: String::new(),
            ..live
        }
        .error(code, subtype);
    }
}

#[test]
fn events_that_are_not_text_are_kept_as_they_are() {
    let line = json!({"id": 1, "error": "the build broke"});
    let machine = streaming(vec![format!(
        "event: log\ndata: {line}\n\ndata: two\ndata: lines\n\n"
    )]);
    let events =
        json!([{"event": "log", "data": line}, {"event": "message", "data": "two\nlines"}]);
    assert_eq!(machine.data("chats get 0")["events"], events);
}

#[test]
fn text_is_printed_before_the_stream_ends() {
    let (release, released) = mpsc::channel::<()>();
    let released = Arc::new(Mutex::new(released));
    let machine = chatting(move |_| {
        let released = released.clone();
        Reply::Raw(Box::new(move |stream| {
            stream
                .write_all(format!("{STREAM_HEAD}{}", chunk("first")).as_bytes())
                .unwrap();
            released.lock().unwrap().recv().unwrap();
            stream
                .write_all(format!("{}data: [DONE]\n\n", chunk(" \u{202e}second")).as_bytes())
                .unwrap();
        }))
    });
    let mut child = machine.command("chats get 0 --stream").spawn().unwrap();
    let mut first = [0; 5];
    child
        .stdout
        .as_mut()
        .unwrap()
        .read_exact(&mut first)
        .unwrap();
    release.send(()).unwrap();
    assert_eq!(
        (&first, Ran::from(child.wait_with_output().unwrap()).text()),
        (b"first", " second\n")
    );
}

#[test]
fn submitted_work_is_polled_to_its_end() {
    let server = Scripted::start(|seen| match seen.path() {
        "/exports" => Reply::json(202, json!({"export_id": seen.json()["kind"]})),
        "/exports/good" if seen.number >= 3 => Reply::ok(json!({"phase": "ready", "rows": 9})),
        "/exports/bad" => Reply::ok(json!({"phase": "broken", "reason": "disk full"})),
        _ => Reply::ok(json!({"phase": "working"})),
    });
    let poll = json!({
        "operation": "GET /exports/{id}", "arguments": {"id": "export_id"}, "state": "phase",
        "done": ["ready"], "failed": ["broken"], "message": "reason", "every_seconds": 1,
    });
    let machine = Machine::new();
    machine.add(
        "shop",
        &server.url,
        json!({"/exports": {"post": {"x-yuan-poll": poll}}, "/exports/{id}": {"get": {}}}),
        json!({}),
    );
    assert_eq!(
        machine.data("exports create --field kind=good --yes"),
        json!({"phase": "ready", "rows": 9})
    );
    assert_eq!(server.seen().len(), 4);
    says(
        &machine
            .run("exports create --field kind=bad --yes")
            .error(1, "work_failed"),
        "disk full",
    );
    let late = machine
        .run("exports create --field kind=slow --yes --timeout 3")
        .error(6, "timeout");
    assert_eq!(
        (&late["write_applied"], &late["record"]),
        (&json!(true), &json!({"export_id": "slow"}))
    );
    assert_eq!(
        server
            .seen()
            .iter()
            .filter(|seen| seen.method == "POST")
            .count(),
        3
    );
}

#[test]
fn the_cache_always_revalidates_and_keeps_identities_apart() {
    let version = Arc::new(Mutex::new(1));
    let current = version.clone();
    // The ETag is the same for everyone, as a careless service's would be.
    let server = Scripted::start(move |seen| {
        let etag = format!("\"{}\"", current.lock().unwrap());
        let record = json!({"for": seen.header("authorization").unwrap(), "etag": etag});
        match seen.path() {
            _ if seen.header("if-none-match") == Some(&etag) => Reply::new(304, "text/html", ""),
            "/things/short" => Reply::ok(json!([record])),
            "/things/counted" => Reply::ok(json!({"items": [record]})).header("x-total-count", 1),
            "/things/private" => Reply::ok(record).header("cache-control", "no-store"),
            _ => Reply::ok(record),
        }
        .header("etag", etag)
    });
    let ann = Machine::new().with("YUAN_TOKEN", "ann");
    ann.add(
        "shop",
        &server.url,
        json!({"/things/{name}": {"get": {}}}),
        json!({}),
    );
    ann.daemon();
    let was_conditional = || {
        server
            .seen()
            .pop()
            .unwrap()
            .header("if-none-match")
            .is_some()
    };
    for (name, is_kept) in [
        ("one", true),
        ("short", false),
        ("counted", false),
        ("private", false),
    ] {
        let line = format!("things get {name}");
        assert_eq!(ann.data(&line), ann.data(&line));
        assert_eq!(was_conditional(), is_kept, "{name}");
    }
    assert_eq!(server.seen().len(), 8);
    assert_eq!(
        ann.with("YUAN_TOKEN", "bob").data("things get one")["for"],
        "Bearer bob"
    );
    assert!(!was_conditional());
    *version.lock().unwrap() = 2;
    assert_eq!(ann.data("things get one")["etag"], "\"2\"");
}
