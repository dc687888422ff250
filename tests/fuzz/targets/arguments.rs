//! Any words, one to a line, after `yuan shop`. No argument changes which operation is called or hides a character.
//! A word alone is tried as a path argument and a query value.

#![no_main]

use std::cell::RefCell;
use std::io::{self, Write};
use std::rc::Rc;
use std::sync::LazyLock;

use futures_util::FutureExt;
use futures_util::future::BoxFuture;
use libfuzzer_sys::fuzz_target;
use percent_encoding::percent_decode_str;
use serde_json::Value;
use yuan_client::Wiring;
use yuan_engine::{Content, Engine};
use yuan_fuzz::service::{BASE, Scripted};
use yuan_shared::backend::{Backend, Events, Link, Request};
use yuan_shared::build::Build;
use yuan_shared::report::DaemonStatus;
use yuan_shared::{Home, Result, unsafe_text};

const DESCRIPTION: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/targets/shop.yaml");
/// A word that holds one of these could name a file, start a process or choose the built-in service.
const OUT_OF_BOUNDS: [&str; 6] = ["--out", "--file", "--batch", "--jq", "--async", "demo"];
const REPLY: &str = r#"[{"id": 1, "name": "a"}]"#;

static SERVICE: LazyLock<Scripted> = LazyLock::new(Scripted::default);

fuzz_target!(
    init: assert_eq!(yuan(&["service", "add", "shop", "--spec", DESCRIPTION, "--base-url", BASE]).0, 0),
    |bytes: &[u8]| {
        let text = String::from_utf8_lossy(bytes);
        match text.lines().collect::<Vec<_>>().as_slice() {
            _ if OUT_OF_BOUNDS.iter().any(|word| text.replace("--output", "").contains(word)) => {}
            [value] => check_value(value),
            words => check_line(words),
        }
    }
);

fn check_line(words: &[&str]) {
    let (code, [out, err]) = yuan(&[&["shop"], words].concat());
    assert_ne!(code, 7, "{err}");
    assert_eq!(
        [&out, &err].map(|text| unsafe_text::find(text)),
        [None; 2],
        "{out:?} {err:?}"
    );
    if code != 0 {
        let envelope: Value = serde_json::from_str(err.lines().last().unwrap()).unwrap();
        assert!(
            envelope["ok"] == false && envelope["error"]["message"].is_string(),
            "{err}"
        );
    }
    for request in SERVICE.take_requests() {
        let segments = segments(&request);
        let (method, group) = match (
            request.method().as_str(),
            &*segments.iter().map(String::as_str).collect::<Vec<_>>(),
        ) {
            (method, ["v1", group @ ("items" | "forms")]) => (method, *group),
            (method, ["v1", group @ ("items" | "maps" | "labels"), _, "end"]) => (method, *group),
            (method, ["v1", "trees", _, .., "end"]) => (method, "trees"),
            other => panic!("no such route: {other:?}"),
        };
        let is_named = |name: &str| {
            words
                .iter()
                .any(|word| word.to_lowercase().contains(name.trim_end_matches('s')))
        };
        assert!(
            is_named(group) && (method == "GET" || is_named("create")),
            "{method} {group}"
        );
        let mut parts = segments
            .iter()
            .flat_map(|segment| segment.split(['/', '\\']));
        assert!(
            !segments.contains(&String::new()) && !parts.any(|part| part == "." || part == ".."),
            "{segments:?}"
        );
        assert!(
            !request.headers().contains_key("host")
                && !request.headers().contains_key("authorization")
        );
        if let Content::Whole(body) = request.body()
            && (method, group) == ("POST", "items")
            && !body.is_empty()
        {
            let mut hidden = 0;
            unsafe_text::strip_value(&mut serde_json::from_slice(body).unwrap(), &mut hidden);
            assert_eq!(hidden, 0, "{body:?}");
        }
    }
}

/// A value is refused, or arrives exactly as it was typed.
fn check_value(value: &str) {
    let (code, [_, err]) = yuan(&[
        "shop",
        "items",
        "get",
        &format!("--note={value}"),
        "--",
        value,
    ]);
    match (code, SERVICE.take_requests().as_slice()) {
        (2, []) => assert!(
            !value.chars().all(char::is_alphanumeric) || value.is_empty(),
            "{err}"
        ),
        (0, [request]) => {
            assert_eq!(unsafe_text::find(value), None);
            assert_eq!(segments(request), ["v1", "items", value, "end"]);
            let query: Vec<_> =
                url::form_urlencoded::parse(request.uri().query().unwrap().as_bytes()).collect();
            assert_eq!(query, [("note".into(), value.into())]);
        }
        _ => panic!("exit {code}: {err}"),
    }
}

fn segments(request: &http::Request<Content>) -> Vec<String> {
    request.uri().path()[1..]
        .split('/')
        .map(|it| percent_decode_str(it).decode_utf8().unwrap().into())
        .collect()
}

/// The exit code, standard output and standard error.
fn yuan(words: &[&str]) -> (u8, [String; 2]) {
    let reply = http::Response::builder()
        .header("content-type", "application/json")
        .body(REPLY.into());
    *SERVICE.replies.lock().unwrap() = [reply.unwrap()].into();
    let wiring = Wiring {
        build: Build {
            version: "0.0.0",
            commit: "",
            date: "",
            id: "",
            update_url: None,
            update_key: None,
            has_preset: false,
        },
        link: |place| Box::new(Direct(SERVICE.engine(place.home))),
        prepare_launch: |_| unreachable!(),
        serve: |_, _| unreachable!(),
        demo_document: || unreachable!(),
        server_command: || unreachable!(),
        server_risk: |_| unreachable!(),
        server_run: |_, _| unreachable!(),
    };
    let streams = [Captured::default(), Captured::default()];
    let home = Home::locate(Some(yuan_fuzz::scratch().into()));
    let argv = words.iter().map(ToString::to_string).collect();
    let code = yuan_client::invoke_in(
        wiring,
        home,
        argv,
        streams.clone().map(|stream| Box::new(stream) as _),
    );
    (
        code,
        streams.map(|stream| String::from_utf8(stream.0.take()).unwrap()),
    )
}

#[derive(Clone, Default)]
struct Captured(Rc<RefCell<Vec<u8>>>);

impl Write for Captured {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.borrow_mut().write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// An engine with no daemon in front of it.
struct Direct(Engine);

impl Backend for Direct {
    fn submit(&self, request: Request) -> Events {
        self.0.submit(request)
    }
}

impl Link for Direct {
    fn daemon_status(&self) -> BoxFuture<'_, DaemonStatus> {
        unreachable!()
    }

    fn stop_daemon(&self) -> BoxFuture<'_, Result<bool>> {
        unreachable!()
    }

    fn close(&self) -> BoxFuture<'_, ()> {
        self.0.close().boxed()
    }
}
