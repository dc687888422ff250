//! What generated commands and `yuan api` put on the wire.

use serde_json::{Value, json};

use super::json_body;
use crate::support::{Machine, Reply, Scripted, Seen};

struct Bench {
    machine: Machine,
    server: Scripted,
}

impl Bench {
    fn of(paths: Value) -> Self {
        let (machine, server) = (
            Machine::new(),
            Scripted::start(|_| Reply::ok(json!({"id": 1}))),
        );
        machine.add("shop", &server.url, paths, json!({}));
        Self { machine, server }
    }

    #[track_caller]
    fn sent(&self, line: &str) -> Seen {
        self.machine.data(line);
        self.server.seen().pop().unwrap()
    }
}

fn body_as(media_type: &str, schema: Value) -> Value {
    json!({"requestBody": {"required": true, "content": {media_type: {"schema": schema}}}})
}

#[test]
fn parameters_follow_their_style() {
    let list = json!({"type": "array", "items": {"type": "string"}});
    let object = json!({"type": "object"});
    let bench = Bench::of(
        json!({"/items/{ids}": {"get": {"x-yuan-command": "items get", "parameters": [
            {"name": "ids", "in": "path", "required": true, "style": "matrix", "schema": {"type": "array", "items": {"type": "integer"}}},
            {"name": "each", "in": "query", "schema": list},
            {"name": "commas", "in": "query", "explode": false, "schema": list},
            {"name": "pipes", "in": "query", "style": "pipeDelimited", "explode": false, "schema": list},
            {"name": "spaces", "in": "query", "style": "spaceDelimited", "explode": false, "schema": list},
            {"name": "deep", "in": "query", "style": "deepObject", "schema": object},
            {"name": "where", "in": "query", "content": {"application/json": {"schema": object}}},
            {"name": "X-Tenant", "in": "header", "schema": list},
            {"name": "theme", "in": "cookie", "schema": {"type": "string"}},
        ]}}}),
    );
    for (flags, query) in [
        ("--each 张 --each 'a&b=c'", "each=%E5%BC%A0&each=a%26b%3Dc"),
        ("--commas a --commas b,c", "commas=a,b%2Cc"),
        ("--pipes a --pipes b", "pipes=a%7Cb"),
        ("--spaces a --spaces b", "spaces=a%20b"),
        (
            r#"--deep '{"price":{"gt":1}}'"#,
            "deep%5Bprice%5D%5Bgt%5D=1",
        ),
        (r#"--where '{"a":1}'"#, "where=%7B%22a%22%3A1%7D"),
        ("--param 'unlisted=a b'", "unlisted=a%20b"),
    ] {
        let seen = bench.sent(&format!("items get 1,2 {flags}"));
        assert_eq!(
            (seen.path(), seen.url.query()),
            ("/items/;ids=1,2", Some(query))
        );
    }
    let seen = bench.sent("items get 1 --x-tenant a --x-tenant b --theme 'x; y'");
    assert_eq!(
        (seen.header("x-tenant"), seen.header("cookie")),
        (Some("a,b"), Some("theme=x%3B%20y"))
    );
}

#[test]
fn flags_are_typed_and_checked_before_anything_is_sent() {
    let bench = Bench::of(
        json!({"/items": {"post": {"requestBody": json_body(json!({"required": ["serialNo"], "properties": {
            "serialNo": {"type": "string"}, "count": {"type": "integer"}, "price": {"type": "number"},
            "active": {"type": "boolean"}, "state": {"enum": ["open", "closed"]},
            "tags": {"type": "array", "items": {"type": "string"}},
        }}))}}}),
    );
    for (flags, subtype) in [
        ("", "missing_argument"),
        ("--serial-no 1 --count 1.5", "invalid_value"),
        ("--serial-no 1 --price cheap", "invalid_value"),
        ("--serial-no 1 --active=perhaps", "invalid_value"),
        ("--serial-no 1 --data '{'", "invalid_value"),
        ("--serial-no 1 --cuont 1", "unknown_flag"),
    ] {
        bench
            .machine
            .run(&format!("items create {flags} --yes"))
            .error(2, subtype);
    }
    let error = bench
        .machine
        .run("items create --serial-no 1 --state opne")
        .error(2, "invalid_value");
    assert_eq!(
        error["suggestion"],
        "yuan items create --serial-no 1 --state open"
    );
    assert!(bench.server.seen().is_empty());
    let seen = bench.sent("items create --serialNo 007 --count 12345678901234567890123 --price -1.10 --active=false --tags a,b --tags c --yes");
    let expected = r#"{"serialNo":"007","count":12345678901234567890123,"price":-1.10,"active":false,"tags":["a,b","c"]}"#;
    assert_eq!(String::from_utf8(seen.body).unwrap(), expected);
}

#[test]
fn names_that_collide_each_keep_a_flag() {
    let query = |name: &str| json!({"name": name, "in": "query", "schema": {"type": "string"}});
    let fields = json!({"properties": {"name": {"type": "string"}, "json": {"type": "string"}, "mode": {"type": "string"}}});
    let bench = Bench::of(json!({"/items/{name}": {"patch": {
        "parameters": [query("yes"), query("timeout"), query("mode")], "requestBody": json_body(fields),
    }}}));
    let inputs = bench.machine.data("schema items update")["inputs"].take();
    let flag = |place: &str, name: &str| {
        let input = inputs
            .as_array()
            .unwrap()
            .iter()
            .find(|input| input["in"] == place && input["name"] == name);
        input.unwrap()["flag"].as_str().unwrap().to_owned()
    };
    let line = format!(
        "items update old --param-yes 1 --param-timeout 2 --param-json 3 {} 4 {} 5 {} new",
        flag("query", "mode"),
        flag("body", "mode"),
        flag("body", "name")
    );
    bench.machine.run(&line).error(10, "confirmation_required");
    let seen = bench.sent(&format!("{line} --yes --timeout 60 --json"));
    assert_eq!(
        (seen.path(), seen.url.query()),
        ("/items/old", Some("yes=1&timeout=2&mode=4"))
    );
    assert_eq!(
        seen.json(),
        json!({"name": "new", "json": "3", "mode": "5"})
    );
}

#[test]
fn a_body_comes_from_flags_fields_data_a_file_or_stdin() {
    let fields = json!({"required": ["name"], "properties": {"name": {"type": "string"}, "count": {"type": "integer"}}});
    let bench = Bench::of(json!({"/items": {"post": {"requestBody": json_body(fields)}}}));
    let body = |flags: &str| bench.sent(&format!("items create {flags} --yes")).json();
    assert_eq!(
        body("--field name=1 --field size.w=2 --field tags.0=a --field count=many"),
        json!({"name": "1", "size": {"w": 2}, "tags": ["a"], "count": "many"})
    );
    assert_eq!(
        body(r#"--data '{"name":"a","count":1,"x":null}' --count 2"#),
        json!({"name": "a", "count": 2, "x": null})
    );
    bench
        .machine
        .write("item.yaml", "\u{feff}name: 钢笔\ncount: 3\n");
    assert_eq!(
        body("--file item.yaml"),
        json!({"name": "钢笔", "count": 3})
    );
    bench
        .machine
        .run_with_input("items create --stdin --yes", r#"{"name": "piped"}"#)
        .envelope();
    assert_eq!(
        bench.server.seen().pop().unwrap().json(),
        json!({"name": "piped"})
    );
    bench
        .machine
        .run_with_input("items create --stdin --yes", "just words")
        .error(2, "invalid_file");
    bench
        .machine
        .run("items create --file gone.json --yes")
        .error(2, "invalid_file");
}

#[test]
fn forms_uploads_and_raw_bytes_are_encoded() {
    let binary = json!({"type": "string", "format": "binary"});
    let bench = Bench::of(json!({
        "/charges": {"post": body_as("application/x-www-form-urlencoded", json!({"properties": {"note": {"type": "string"}, "meta": {"type": "object"}}}))},
        "/photos": {"post": body_as("multipart/form-data", json!({"properties": {"title": {"type": "string"}, "image": binary}}))},
        "/blobs": {"post": body_as("application/octet-stream", binary.clone())},
    }));
    let form = bench.sent("charges create --note 'a&b 张' --field meta.order=7 --yes");
    assert_eq!(
        form.header("content-type"),
        Some("application/x-www-form-urlencoded")
    );
    assert_eq!(
        String::from_utf8(form.body).unwrap(),
        "note=a%26b%20%E5%BC%A0&meta%5Border%5D=7"
    );

    let bytes: Vec<u8> = (0..300_000u32).map(|number| (number % 251) as u8).collect();
    bench.machine.write("a.png", &bytes);
    for flag in ["--image", "--file"] {
        let upload = bench.sent(&format!(
            "photos create --title 猫 {flag} a.png --yes --repeat"
        ));
        let boundary = upload
            .header("content-type")
            .unwrap()
            .strip_prefix("multipart/form-data; boundary=")
            .unwrap();
        let part = format!("--{boundary}\r\nContent-Disposition: form-data; name=");
        let head = format!(
            "{part}\"title\"\r\n\r\n猫\r\n{part}\"image\"; filename=\"a.png\"\r\nContent-Type: image/png\r\n\r\n"
        );
        assert!(
            upload.body
                == [
                    head.as_bytes(),
                    &bytes,
                    format!("\r\n--{boundary}--\r\n").as_bytes()
                ]
                .concat()
        );
    }
    assert!(bench.sent("blobs create --file a.png --yes").body == bytes);
    bench
        .machine
        .run_with_input("blobs create --stdin --yes", [0, 255, 10])
        .envelope();
    assert_eq!(bench.server.seen().pop().unwrap().body, [0, 255, 10]);
}

#[test]
fn a_download_goes_to_a_file_whole_or_not_at_all() {
    let bytes: Vec<u8> = (0..500_000u32).map(|number| (number % 251) as u8).collect();
    let served = bytes.clone();
    let server = Scripted::start(move |seen| match seen.path() {
        "/files/whole" => Reply::new(200, "application/pdf", served.clone()),
        "/files/cut" => Reply::Raw(Box::new(|stream| {
            let start = "HTTP/1.1 200 OK\r\ncontent-type: application/pdf\r\ncontent-length: 99\r\n\r\n%PDF";
            std::io::Write::write_all(stream, start.as_bytes()).unwrap();
        })),
        _ => Reply::json(404, json!({"message": "no such file"})),
    });
    let machine = Machine::new();
    let responses = json!({"200": {"description": "", "content": {"application/pdf": {}}}});
    machine.add(
        "shop",
        &server.url,
        json!({"/files/{name}": {"get": {"responses": responses}}}),
        json!({}),
    );
    let error = machine.run("files get whole").error(1, "invalid_reply");
    let summary = machine.data(error["suggestion"].as_str().unwrap());
    assert_eq!(
        (&summary["bytes"], &summary["content_type"]),
        (&json!(500_000), &json!("application/pdf"))
    );
    assert!(std::fs::read(machine.path("download.pdf")).unwrap() == bytes);
    machine
        .run("files get gone --out a.pdf")
        .error(1, "not_found");
    machine
        .run("files get cut --out a.pdf")
        .error(6, "interrupted");
    assert!(!machine.path("a.pdf").exists());
}

#[test]
fn api_sends_any_request_through_the_same_gate() {
    let mut bench = Bench::of(
        json!({"/items/find": {"post": {"x-yuan-risk": "read"}}, "/items/purge": {"get": {"x-yuan-risk": "destructive"}}}),
    );
    bench.machine = bench.machine.with("YUAN_TOKEN", "sesame");
    let seen = bench.sent("api get '/unlisted?a=1' --param b=2 --header 'X-Trace: 3'");
    assert_eq!(
        (seen.path(), seen.url.query()),
        ("/unlisted", Some("a=1&b=2"))
    );
    assert_eq!(
        (seen.header("x-trace"), seen.header("authorization")),
        (Some("3"), Some("Bearer sesame"))
    );
    assert_eq!(
        bench.sent("api POST /items/find --field q=pen").json(),
        json!({"q": "pen"})
    );
    for line in ["api POST /unlisted", "api GET /items/purge"] {
        bench.machine.run(line).error(10, "confirmation_required");
    }
    for line in [
        "api GET http://127.0.0.1:1/x",
        "api GET /a/../items/purge",
        "api GET /x --header 'X-HTTP-Method-Override: DELETE'",
    ] {
        bench.machine.run(line).error(2, "invalid_value");
    }
    assert_eq!(bench.server.seen().len(), 2);
}

#[test]
fn a_link_to_another_record_may_be_given_as_its_name() {
    let link = json!({"properties": {"id": {}, "url": {}}});
    let fields = json!({"properties": {"owner": link, "site": link, "size": {"properties": {"id": {}, "width": {}}}}});
    let bench = Bench::of(json!({"/items": {"post": {"requestBody": json_body(fields)}}}));
    let seen = bench.sent(r#"items create --owner ann --site '{"id":2}' --yes"#);
    assert_eq!(seen.json(), json!({"owner": "ann", "site": {"id": 2}}));
    bench
        .machine
        .run("items create --size large --yes")
        .error(2, "invalid_value");
}
