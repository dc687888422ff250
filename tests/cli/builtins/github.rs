use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use serde_json::{Value, json};

use super::{assert_lists, numbered, says};
use crate::support::{Machine, Reply, Scripted, Seen};

/// A few routes, described as GitHub describes them: with no security scheme, and a server of its own.
fn description() -> Value {
    let number = |name: &str| json!({"name": name, "in": "query", "schema": {"type": "integer"}});
    let reply = |kind: &str, schema: Value| json!({"200": {"description": "", "content": {kind: {"schema": schema}}}});
    let list = |command: &str| json!({"get": {"x-yuan-command": command, "parameters": [number("page"), number("per_page")]}});
    let mut issues = list("issues list");
    issues["get"]["responses"] = reply("application/json", json!({"type": "array"}));
    json!({"openapi": "3.0.3", "info": {"title": "GitHub"}, "servers": [{"url": "http://127.0.0.1:1"}], "paths": {
        "/repos/{owner}/{repo}/issues": issues,
        "/repos/{owner}/{repo}/actions/runs": list("runs list"),
        "/repos/{owner}/{repo}/commits/{ref}/status": list("status get"),
        "/search/issues": list("found list"),
        "/markdown": {"post": {"x-yuan-command": "markdown render", "responses": reply("text/html", json!({"type": "string"}))}},
    }})
}

fn github(seen: &Seen) -> Reply {
    let refuse = |status, message: &str| {
        Reply::json(status, json!({"message": message})).header("x-github-request-id", "A:1")
    };
    let page = |total: usize, path: &str, wrap: &dyn Fn(Value) -> Value| {
        let (page, size) = (
            seen.count("page").unwrap_or(1),
            seen.count("per_page").unwrap_or(30).min(100),
        );
        let link = |page, name| {
            format!(
                "<{}?per_page={size}&page={page}>; rel=\"{name}\"",
                seen.url.join(path).unwrap()
            )
        };
        let last = total.div_ceil(size);
        let links = if page < last {
            format!("{}, {}", link(last, "last"), link(page + 1, "next"))
        } else {
            link(1, "first")
        };
        Reply::ok(wrap(numbered(((page - 1) * size..total).take(size)).into()))
            .header("link", links)
    };
    let in_an_hour = SystemTime::now()
        .duration_since(UNIX_EPOCH)
        .unwrap()
        .as_secs()
        + 3600;
    match seen.path().trim_start_matches("/api/v3") {
        "/description.json" => Reply::ok(description()),
        _ if seen.header("user-agent").is_none() => refuse(403, "Missing User-Agent"),
        path if path.starts_with("/login/")
            && seen.header("accept") != Some("application/json") =>
        {
            Reply::new(200, "application/x-www-form-urlencoded", "error=form")
        }
        "/login/device/code" => {
            let link = seen.url.join("/login/device").unwrap().to_string();
            Reply::ok(
                json!({"device_code": "d1", "user_code": "WDJB-MJHT", "verification_uri": link, "expires_in": 900, "interval": 1}),
            )
        }
        "/login/oauth/access_token" if seen.number < 3 => {
            Reply::ok(json!({"error": "authorization_pending"}))
        }
        "/login/oauth/access_token" => Reply::ok(
            json!({"access_token": "gho_1", "token_type": "bearer", "scope": "admin:org,user"}),
        ),
        _ if seen.header("authorization") != Some("Bearer gho_1") => refuse(401, "Bad credentials"),
        _ if seen.header("x-github-api-version") != Some("2022-11-28") => {
            refuse(400, "Unknown version")
        }
        "/user" => Reply::ok(json!({"login": "ann", "id": 1})),
        "/repos/o/r/issues" | "/repositories/13/issues" => {
            page(1250, "/api/v3/repositories/13/issues", &|rows| rows)
        }
        "/repos/o/r/actions/runs" => page(
            150,
            seen.path(),
            &|rows| json!({"total_count": 150, "workflow_runs": rows}),
        ),
        "/repos/o/r/commits/main/status" => {
            Reply::ok(json!({"state": "success", "total_count": 1, "statuses": [{}], "url": "u"}))
        }
        "/search/issues" => page(
            120,
            seen.path(),
            &|rows| json!({"total_count": 120, "incomplete_results": false, "items": rows}),
        ),
        "/markdown" => Reply::new(200, "text/html", "<p>Hi</p>"),
        "/repos/o/empty/issues" => Reply::new(204, "application/json", ""),
        "/repos/o/primary/issues" => refuse(403, "API rate limit exceeded")
            .header("x-ratelimit-remaining", 0)
            .header("x-ratelimit-reset", in_an_hour),
        "/repos/o/secondary/issues" => refuse(403, "You have exceeded a secondary rate limit")
            .header("x-ratelimit-remaining", 9)
            .header("x-ratelimit-reset", in_an_hour),
        "/repos/o/told/issues" => refuse(429, "Slow down").header("retry-after", 90),
        _ => refuse(403, "Resource not accessible by personal access token"),
    }
}

fn added(server: &Scripted, flags: &str) -> Machine {
    let (machine, url) = (Machine::new(), &server.url);
    machine.data(&format!(
        "service add gh --from github --spec {url}/description.json --base-url {url}/api/v3 {flags}"
    ));
    machine
}

#[test]
fn the_device_flow_runs_on_the_service_s_own_host_or_at_the_issuer() {
    let issuer = Scripted::start(github);
    for flags in [String::new(), format!("--issuer {}", issuer.url)] {
        let server = Scripted::start(github);
        // Should a step still name the vendor, this proxy keeps it on loopback.
        let machine = added(&server, &format!("--client-id app1 {flags}"))
            .with("HTTPS_PROXY", "http://127.0.0.1:1");
        let pending = machine.data("auth login --no-wait");
        let host = if flags.is_empty() {
            &server.url
        } else {
            &issuer.url
        };
        assert_eq!(
            (&pending["user_code"], &pending["verification_url"]),
            (&json!("WDJB-MJHT"), &json!(format!("{host}/login/device")))
        );
        assert_eq!(
            machine.data(&format!(
                "auth login --device-code {} --wait 60",
                pending["device_code"]
            ))["state"],
            "authorized"
        );
        assert_eq!(machine.data("status get o r main")["state"], "success");
        assert_eq!(
            machine.data("auth status")["scopes"],
            json!(["admin:org", "user"])
        );
    }
    assert_eq!(
        String::from_utf8_lossy(&issuer.seen()[0].body),
        "client_id=app1&scope=read%3Aorg%20read%3Auser"
    );
}

#[test]
fn links_and_wrapped_lists_are_read_politely() {
    let (in_flight, most) = (AtomicUsize::new(0), Arc::new(AtomicUsize::new(0)));
    let peak = most.clone();
    let server = Scripted::start(move |seen| {
        peak.fetch_max(in_flight.fetch_add(1, SeqCst) + 1, SeqCst);
        std::thread::sleep(Duration::from_millis(30));
        in_flight.fetch_sub(1, SeqCst);
        github(seen)
    });
    let machine = added(&server, "").with("YUAN_GH_TOKEN", "gho_1");
    assert_lists(&machine, "issues list o r", 1250);
    assert!(most.load(SeqCst) <= 4, "{most:?}");
    assert_lists(&machine, "runs list o r", 150);
    assert_lists(&machine, "found list", 120);
    assert_lists(&machine, "issues list o empty", 0);
    assert_eq!(
        machine.data("markdown render --field text=Hi")["text"],
        "<p>Hi</p>"
    );
}

#[test]
fn both_rate_limits_are_told_from_a_missing_permission() {
    let machine = added(&Scripted::start(github), "")
        .with("YUAN_GH_TOKEN", "gho_1")
        .without_daemon();
    let wait = |repo: &str| {
        machine
            .run(&format!("issues list o {repo}"))
            .error(5, "rate_limited")["retry_after"]
            .as_u64()
            .unwrap()
    };
    assert!((3500..=3602).contains(&wait("primary")));
    assert_eq!((wait("secondary"), wait("told")), (60, 90));
    assert_eq!(
        machine.run("issues list o private").error(4, "forbidden")["request_id"],
        "A:1"
    );
    says(
        &machine
            .with("YUAN_GH_TOKEN", "stale")
            .run("issues list o r")
            .error(3, "token_rejected"),
        "Bad credentials",
    );
}
