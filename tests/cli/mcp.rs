//! `yuan mcp`, spoken to line by line, and by the official SDK's client.

use std::io::{BufRead, BufReader, Write};
use std::process::{Child, ChildStdout, Stdio};

use serde_json::{Value, json};

use crate::plan_commands::register;
use crate::skills::approve;
use crate::support::{Machine, Ran, Reply, Scripted};

pub struct Host {
    server: Child,
    replies: BufReader<ChildStdout>,
    /// A server that outlived its machine would start a daemon that nothing stops.
    _machine: Machine,
}

impl Host {
    fn start(machine: &Machine) -> Self {
        Self::attach(machine, &mut machine.command("mcp"))
    }

    pub fn attach(machine: &Machine, command: &mut std::process::Command) -> Self {
        let mut server = command.stdin(Stdio::piped()).spawn().unwrap();
        let mut host = Self {
            replies: BufReader::new(server.stdout.take().unwrap()),
            server,
            _machine: machine.clone(),
        };
        let client = json!({"name": "test", "version": "1"});
        host.ask(
            "initialize",
            json!({"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": client}),
        );
        host.send(json!({"jsonrpc": "2.0", "method": "notifications/initialized"}));
        host
    }

    fn send(&mut self, message: Value) {
        writeln!(self.server.stdin.as_mut().unwrap(), "{message}").unwrap();
    }

    fn ask(&mut self, method: &str, params: Value) -> Value {
        self.send(json!({"jsonrpc": "2.0", "id": 1, "method": method, "params": params}));
        self.reply()
    }

    fn reply(&mut self) -> Value {
        let mut line = String::new();
        self.replies.read_line(&mut line).unwrap();
        serde_json::from_str(&line).unwrap()
    }

    fn result(&mut self, tool: &str, input: Value) -> Value {
        self.ask("tools/call", json!({"name": tool, "arguments": input}))["result"].take()
    }

    #[track_caller]
    fn envelope(&mut self, tool: &str, input: Value, is_error: bool) -> Value {
        let result = self.result(tool, input);
        assert_eq!(result["isError"], is_error, "{result}");
        serde_json::from_str(result["content"][0]["text"].as_str().unwrap()).unwrap()
    }

    #[track_caller]
    pub fn data(&mut self, tool: &str, input: Value) -> Value {
        self.envelope(tool, input, false)["data"].take()
    }

    #[track_caller]
    fn refusal(&mut self, tool: &str, input: Value) -> Value {
        self.envelope(tool, input, true)["error"]["subtype"].take()
    }
}

impl Drop for Host {
    fn drop(&mut self) {
        drop(self.server.stdin.take());
        assert!(self.server.wait().unwrap().success() || std::thread::panicking());
    }
}

/// A service with an input named like each dangerous flag.
fn shop(machine: &Machine) -> Scripted {
    let server = Scripted::start(|_| Reply::ok(json!({"id": 1})));
    let query = |name| json!({"name": name, "in": "query", "schema": {"type": "string"}});
    let id = json!({"name": "id", "in": "path", "required": true, "schema": {"type": "string"}});
    let body = |kind: &str, fields| json!({"content": {kind: {"schema": {"type": "object", "properties": fields}}}});
    let fields = json!({
        "name": {"type": "string"}, "serial": {"type": "integer"}, "active": {"type": "boolean"},
        "tags": {"type": "array", "items": {"type": "string"}}, "size": {"type": "object"},
    });
    let photo = json!({"photo": {"type": "string", "format": "binary"}});
    let paths = json!({
        "/items": {"post": {"parameters": [query("yes")], "requestBody": body("application/json", fields)}},
        "/items/{id}": {"parameters": [id], "get": {"parameters": [query("q"), query("out")]}, "delete": {}},
        "/photos": {"post": {"requestBody": body("multipart/form-data", photo)}},
    });
    machine.add("shop", &server.url, paths, json!({}));
    server
}

#[test]
fn seven_tools_say_what_they_may_do() {
    let mut host = Host::start(&Machine::new());
    let tools = host.ask("tools/list", json!({}))["result"]["tools"].take();
    let hints = tools.as_array().unwrap().iter().map(|tool| {
        assert_eq!(tool["inputSchema"]["type"], "object");
        json!([
            tool["name"],
            tool["annotations"]["readOnlyHint"],
            tool["annotations"]["destructiveHint"]
        ])
    });
    let expected = json!([
        ["search", true, false],
        ["schema", true, false],
        ["read", true, false],
        ["write", false, true],
        ["plan", false, true],
        ["job", false, true],
        ["login", false, false],
    ]);
    assert_eq!(hints.collect::<Value>(), expected);
    assert_eq!(
        host.ask("tools/call", json!({"name": "shell"}))["error"]["code"],
        -32602
    );
}

#[test]
fn a_task_goes_from_search_through_login_to_a_write() {
    let machine = Machine::new();
    let mut host = Host::start(&machine);
    assert_eq!(host.data("schema", json!({}))[0]["name"], "demo");
    let command = host.data("search", json!({"query": "check out an asset"}))[0]["command"].take();
    assert_eq!(
        host.data("schema", json!({"command": command}))["risk"],
        "write"
    );
    let recipe = host.result(
        "schema",
        json!({"command": "yuan skills read demo leaving"}),
    );
    assert!(
        recipe["content"][0]["text"]
            .as_str()
            .unwrap()
            .contains("assets reclaim")
    );

    let pending = host.data(
        "login",
        json!({"service": "demo", "scopes": ["assets:write"]}),
    );
    assert_eq!(
        host.data("login", json!({"service": "demo", "status": true}))["state"],
        "pending"
    );
    approve(&pending);
    let write =
        json!({"command": command, "arguments": {"id": "tag:LT-0042", "holder": "name:张三"}});
    let gate = host.envelope("write", write, true)["error"].take();
    assert_eq!(gate["subtype"], "confirmation_required");
    host.data(
        "plan",
        json!({"action": "apply", "plan_id": gate["plan_id"], "confirm": true}),
    );
    assert_eq!(
        host.data("read", json!({"command": "demo assets get tag:LT-0042"}))["holder_name"],
        "张三"
    );
    assert_eq!(
        machine.data("audit list").as_array().unwrap().len(),
        2,
        "the preview and the write"
    );

    let id = host.data(
        "read",
        json!({"command": "demo org users", "page_size": 2, "async": true}),
    )["job_id"]
        .take();
    assert_eq!(
        host.data("job", json!({"action": "status", "job_id": id, "wait": 45}))["status"],
        "succeeded"
    );
    let rows = host.data(
        "job",
        json!({"action": "result", "job_id": id, "fields": ["id"]}),
    );
    assert_eq!(rows, json!([{"id": 1}, {"id": 2}]));
}

#[test]
fn a_plan_is_created_applied_and_undone_behind_the_gate() {
    let (machine, _server, items) = register();
    let mut host = Host::start(&machine);
    let steps = json!([
        {"command": "shop items create", "arguments": {"name": "new"}},
        {"command": "shop items update 1", "arguments": {"size": "{{1.id}}"}},
    ]);
    let id = host.data("plan", json!({"action": "create", "steps": steps}))["plan_id"].take();
    let steps = host.data("plan", json!({"action": "get", "plan_id": id}));
    assert_eq!(steps[1]["command"], "shop items update");
    let at_first = items.all();
    for action in ["apply", "undo"] {
        let before = items.all();
        let mut input = json!({"action": action, "plan_id": id});
        assert_eq!(host.refusal("plan", input.clone()), "confirmation_required");
        assert_eq!(items.all(), before);
        input["confirm"] = true.into();
        host.data("plan", input);
        assert_ne!(items.all(), before);
    }
    assert_eq!(items.all(), at_first);
}

#[test]
fn the_plan_tool_opens_no_file_and_ignores_no_parameter() {
    let machine = Machine::new();
    let (server, mut host) = (shop(&machine), Host::start(&machine));
    machine.write("photo.png", "private");
    let create = |step| json!({"action": "create", "steps": [step]});
    let delete = json!({"command": "shop items delete 1"});
    for (input, subtype) in [
        (
            create(json!({"command": "shop photos create", "arguments": {"photo": "photo.png"}})),
            "invalid_value",
        ),
        (
            create(json!({"command": "shop items create --batch -"})),
            "unknown_command",
        ),
        (
            create(json!({"command": "api DELETE /items/1"})),
            "unknown_command",
        ),
        (json!({"action": "create"}), "missing_argument"),
        (
            json!({"action": "apply", "confirm": true}),
            "missing_argument",
        ),
        (
            json!({"action": "create", "steps": [delete], "confirm": true}),
            "invalid_value",
        ),
        (
            json!({"action": "undo", "plan_id": "plan_1", "repeat": true}),
            "invalid_value",
        ),
    ] {
        assert_eq!(host.refusal("plan", input.clone()), subtype, "{input}");
    }
    assert!(server.seen().is_empty());
}

#[test]
fn a_filtered_page_still_says_that_it_is_partial() {
    let mut host = Host::start(&Machine::new());
    let result = host.result(
        "read",
        json!({"command": "demo assets", "page_size": 3, "jq": ".data | length"}),
    );
    assert_eq!(result["content"][0]["text"], "3");
    assert!(
        result["content"][1]["text"]
            .as_str()
            .unwrap()
            .contains("\"has_more\":true")
    );
}

#[test]
fn nothing_is_written_without_confirm() {
    let machine = Machine::new();
    let (server, mut host) = (shop(&machine), Host::start(&machine));
    machine.write("photo.png", "private");
    let create = "shop items create";
    for (tool, input, subtype) in [
        (
            "read",
            json!({"command": "shop items delete 1"}),
            "read_only",
        ),
        (
            "read",
            json!({"command": "shop items delete 1", "confirm": true}),
            "invalid_value",
        ),
        (
            "read",
            json!({"command": "api DELETE /items/1"}),
            "unknown_command",
        ),
        (
            "write",
            json!({"command": "service delete shop", "confirm": true}),
            "unknown_command",
        ),
        (
            "write",
            json!({"command": "shop items delete 1 --yes"}),
            "unknown_command",
        ),
        (
            "write",
            json!({"command": "shop items delete 1", "arguments": {"yes": true}}),
            "unknown_flag",
        ),
        (
            "write",
            json!({"command": "shop items delete", "arguments": {"id": "--yes"}}),
            "confirmation_required",
        ),
        (
            "write",
            json!({"command": create, "arguments": {"yes": "true"}}),
            "confirmation_required",
        ),
        (
            "write",
            json!({"command": create, "arguments": {"name": "a"}, "confirm": "true"}),
            "invalid_value",
        ),
        (
            "write",
            json!({"command": create, "arguments": {"file": "photo.png"}, "confirm": true}),
            "unknown_flag",
        ),
        (
            "write",
            json!({"command": "photos create", "arguments": {"photo": "photo.png"}, "confirm": true}),
            "invalid_value",
        ),
        (
            "job",
            json!({"action": "result", "job_id": "--out=x"}),
            "unknown_job",
        ),
    ] {
        assert_eq!(host.refusal(tool, input.clone()), subtype, "{input}");
    }
    host.data(
        "write",
        json!({"command": "shop items delete 1", "confirm": true, "dry_run": true}),
    );
    let mut narrowed = Host::start(&machine.with("YUAN_READ_ONLY", "1"));
    assert_eq!(
        narrowed.refusal(
            "write",
            json!({"command": "shop items delete 1", "confirm": true})
        ),
        "read_only"
    );
    assert!(server.seen().iter().all(|seen| seen.method == "GET"));
}

#[test]
fn text_and_numbers_arrive_as_they_were_given() {
    let machine = Machine::new();
    let (server, mut host) = (shop(&machine), Host::start(&machine));
    host.data(
        "read",
        json!({"command": "shop items get -h", "arguments": {"q": "--help", "out": "x.json"}}),
    );
    assert_eq!(
        server.seen()[0].url.as_str(),
        format!("{}/items/-h?q=--help&out=x.json", server.url)
    );
    assert!(!machine.path("x.json").exists());
    assert!(
        host.data("search", json!({"query": "--version"}))
            .is_array()
    );

    let body: Value = serde_json::from_str(
        r#"{"name": "--yes", "serial": 9007199254740993, "active": false, "tags": ["a", "-b"], "size": {"kg": 1.10}}"#,
    )
    .unwrap();
    host.data(
        "write",
        json!({"command": "shop items create", "arguments": body, "confirm": true}),
    );
    assert_eq!(server.seen()[1].json(), body);
}

#[test]
#[cfg(target_os = "linux")]
fn calls_leave_nothing_open() {
    let machine = Machine::new();
    let (_server, mut host) = (shop(&machine), Host::start(&machine));
    machine.daemon();
    let mut open_after = |calls| {
        (0..calls).for_each(|_| {
            drop(host.result(
                "read",
                json!({"command": "shop items get 1", "jq": ".data"}),
            ))
        });
        std::fs::read_dir(format!("/proc/{}/fd", host.server.id()))
            .unwrap()
            .count()
    };
    // The last call's own may not be closed yet.
    let (early, late) = (open_after(2), open_after(15));
    assert!(late < early + 5, "{early}, then {late}");
}

#[test]
#[ignore = "installs the official SDK from npm"]
fn the_official_client_lists_reads_and_meets_the_gate() {
    let machine = Machine::new();
    let mut npm = std::process::Command::new("npm");
    npm.args([
        "install",
        "--silent",
        "--no-audit",
        "@modelcontextprotocol/client@2",
        "--prefix",
    ])
    .arg(machine.path(""));
    Ran::from(npm.output().unwrap()).text();
    machine.write("client.mjs", include_str!("mcp_client.mjs"));
    let ran = Ran::from(
        machine
            .program("node")
            .args(["client.mjs", env!("CARGO_BIN_EXE_yuan")])
            .output()
            .unwrap(),
    );
    let expected = json!({
        "tools": ["search", "schema", "read", "write", "plan", "job", "login"],
        "read": [{"id": 1}, {"id": 2}],
        "refusals": ["read_only", "confirmation_required"],
    });
    assert_eq!(ran.envelope(), expected);
}

#[test]
fn a_malformed_line_is_answered_and_the_server_goes_on() {
    let mut host = Host::start(&Machine::new());
    for (line, id, code) in [
        (
            &b"{\"jsonrpc\": \"2.0\", \"id\": 7,"[..],
            Value::Null,
            -32700,
        ),
        (b"\"\xff\"", Value::Null, -32700),
        (b"[]", Value::Null, -32600),
        (b"{\"jsonrpc\": \"2.0\", \"id\": 7}", json!(7), -32600),
    ] {
        let input = host.server.stdin.as_mut().unwrap();
        input.write_all(&[b"\n", line, b"\n"].concat()).unwrap();
        let reply = host.reply();
        assert_eq!(
            (reply.get("id"), &reply["error"]["code"]),
            (Some(&id), &json!(code))
        );
    }
    assert_eq!(host.data("schema", json!({}))[0]["name"], "demo");
}

#[test]
fn a_number_is_an_id_also_in_the_suggested_command() {
    let mut host = Host::start(&Machine::new());
    let input =
        json!({"command": "demo org users update", "arguments": {"id": 42, "status": "lefy"}});
    let error = host.envelope("write", input, true)["error"].take();
    let suggestion = error["suggestion"].as_str().unwrap();
    assert!(
        suggestion.starts_with("yuan demo org users update id:42 --status left"),
        "{error}"
    );
}

#[test]
fn an_empty_list_is_sent() {
    let machine = Machine::new();
    let (server, mut host) = (shop(&machine), Host::start(&machine));
    let arguments = json!({"name": 7, "tags": []});
    host.data(
        "write",
        json!({"command": "shop items create", "arguments": arguments, "confirm": true}),
    );
    assert_eq!(server.seen()[0].json(), json!({"name": "7", "tags": []}));
}
