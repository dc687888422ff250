use std::sync::Mutex;

use serde_json::{Value, json};

use super::{assert_lists, numbered, says};
use crate::support::{Machine, Reply, Scripted, Seen};

#[derive(Default)]
struct LinkAi {
    device: String,
    polls: usize,
    refreshes: usize,
    expired: bool,
}

impl LinkAi {
    fn answer(&mut self, seen: &Seen) -> Reply {
        let ok = |data: Value| Reply::ok(json!({"code": 200, "message": "success", "data": data}));
        let fail = |code: u16, message: &str| {
            Reply::ok(json!({"code": code, "message": message, "data": null}))
        };
        let token = format!("access-{}", self.refreshes);
        match seen.path().strip_prefix("/cli").unwrap() {
            "/auth/device" => {
                self.device = seen.json()["device_id"].as_str().unwrap().into();
                let link = seen.url.join("/approve?code=1").unwrap().to_string();
                ok(
                    json!({"device_code": "secret-code", "verification_uri_complete": link, "interval": 1}),
                )
            }
            _ if seen.header("x-device-id") != Some(&self.device) => fail(401, "another device"),
            "/auth/token" if seen.json() == json!({"device_code": "secret-code"}) => {
                self.polls += 1;
                let scope = "app:read chat:send db:read video:gen user:read";
                let granted = json!({"access_token": token, "refresh_token": "again", "scope": scope, "expires_in": 7200, "user_name": "ann"});
                ok(if self.polls == 1 {
                    json!({"error": "authorization_pending"})
                } else {
                    granted
                })
            }
            "/auth/refresh"
                if seen.json() == json!({"refresh_token": "again"})
                    && seen.header("authorization").is_none() =>
            {
                (self.refreshes, self.expired) = (self.refreshes + 1, false);
                ok(
                    json!({"access_token": format!("access-{}", self.refreshes), "expires_in": 7200}),
                )
            }
            _ if self.expired
                || seen.header("authorization") != Some(&format!("Bearer {token}")) =>
            {
                fail(401, "token expired")
            }
            "/app/list" => {
                let (page, size) = (
                    seen.count("pageNo").unwrap(),
                    seen.count("pageSize").unwrap().min(50),
                );
                let list = numbered(((page - 1) * size..130).take(size));
                ok(json!({"total": 130, "pageNum": page, "pageSize": size, "list": list}))
            }
            "/app/detail" if seen.query("code").unwrap() == "a1" => {
                ok(json!({"code": "a1", "name": "Helper"}))
            }
            "/app/detail" => fail(4004, "应用不存在"),
            "/model/list" => ok(json!([{"modelCode": seen.json()["modelTypeList"][0]}])),
            "/database/exec" => ok(json!({"status": "FAILED", "error": "no such table"})),
            "/video/gen" => ok(json!({"task_id": "t1", "status": "queued"})),
            "/video/status" => ok(
                json!({"task_id": seen.json()["task_id"], "status": "completed", "video_url": "v.mp4"}),
            ),
            "/chat/completions" if seen.json()["message"] == "again" => fail(402, "积分不足"),
            "/chat/completions" if seen.json()["stream"] == true => {
                let piece = |text: &str| json!({"choices": [{"delta": {"content": text}, "finish_reason": null}], "session_id": ""});
                let events = [
                    piece("你"),
                    json!({"choices": [], "session_id": "s1"}),
                    piece("好"),
                ];
                Reply::new(
                    200,
                    "text/event-stream",
                    events.map(|event| format!("data: {event}\n\n")).concat() + "data: [DONE]\n\n",
                )
            }
            "/auth/revoke" => {
                self.expired = true;
                ok(Value::Null)
            }
            "/account/info" => {
                // The next call finds that this token has run out.
                self.expired = seen.query("expire").is_some();
                ok(json!({"user_name": "ann", "score": 9}))
            }
            _ => fail(404, "no such route"),
        }
    }
}

fn logged_in() -> (Machine, Scripted) {
    let state = Mutex::new(LinkAi::default());
    let (machine, server) = (
        Machine::new(),
        Scripted::start(move |seen| state.lock().unwrap().answer(seen)),
    );
    machine.data(&format!("service add linkai --base-url {}", server.url));
    let pending = machine.data("auth login --no-wait");
    assert_eq!(
        pending["verification_url"],
        format!("{}/approve?code=1", server.url)
    );
    let done = machine.data(&format!(
        "auth login --device-code {} --wait 60",
        pending["device_code"]
    ));
    assert_eq!(done["state"], "authorized");
    (machine, server)
}

#[test]
fn a_device_login_is_renewed_and_revoked() {
    let (machine, server) = logged_in();
    assert_eq!(
        server.seen()[0].json()["scope"]
            .as_str()
            .unwrap()
            .split(' ')
            .count(),
        17
    );
    machine.run("app delete a1 --yes").error(4, "missing_scope");
    for _ in 0..2 {
        machine.data("account info --param expire=1");
        assert_eq!(
            machine.data("app detail a1"),
            json!({"code": "a1", "name": "Helper"})
        );
    }
    machine.data("auth logout");
    let last = server.seen().pop().unwrap();
    assert_eq!(
        (last.path(), last.header("authorization")),
        ("/cli/auth/revoke", Some("Bearer access-2"))
    );
}

#[test]
fn pages_wrappers_chat_and_video_work() {
    let (machine, _) = logged_in();
    assert_lists(&machine, "app list", 130);
    assert_eq!(
        machine.data("model list --type LLM"),
        json!([{"modelCode": "LLM"}])
    );
    assert_eq!(
        machine.run("app detail a2").error(1, "refused")["code"],
        4004
    );
    says(
        &machine
            .run("database exec d1 'select 1' --yes")
            .error(1, "refused"),
        "no such table",
    );
    assert_eq!(
        machine.data("chat hello --yes"),
        json!({"text": "你好", "session_id": "s1"})
    );
    assert_eq!(
        machine.run("chat hello --session s1 --yes --stream").text(),
        "你好\n"
    );
    says(
        &machine.run("chat again --yes").error(1, "refused"),
        "积分不足",
    );
    assert_eq!(
        machine.data("video gen 'a cat' --yes")["video_url"],
        "v.mp4"
    );
}
