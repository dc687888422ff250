use serde_json::{Value, json};

use super::{assert_lists, numbered, says};
use crate::support::{Machine, Reply, Scripted, Seen};

/// This instance allows fewer rows a page than the usual 500, and does not say so.
const MOST_ROWS: usize = 200;

fn snipe_it(seen: &Seen) -> Reply {
    let refuse = |messages: Value| {
        Reply::ok(json!({"status": "error", "messages": messages, "payload": null}))
    };
    let done = |payload: Value| {
        Reply::ok(json!({"status": "success", "messages": "Done.", "payload": payload}))
    };
    let page = |total: usize, offset: usize| {
        let limit = seen.count("limit").unwrap_or(MOST_ROWS).min(MOST_ROWS);
        Reply::ok(json!({"total": total, "rows": numbered((offset..total).take(limit))}))
    };
    let offset = seen.count("offset").unwrap_or(0);
    match (
        seen.method.as_str(),
        seen.path().strip_prefix("/api/v1").unwrap(),
    ) {
        _ if seen.header("accept") != Some("application/json") => {
            Reply::new(302, "text/html", "").header("location", "/login")
        }
        _ if seen.header("authorization") != Some("Bearer personal") => {
            Reply::json(401, json!({"error": "Unauthorized or unauthenticated."}))
        }
        (_, "/users/me") => Reply::ok(json!({"id": 1, "name": "Ann", "username": "ann"})),
        (_, "/users") => Reply::ok(
            json!({"total": 2, "rows": [{"id": 8, "name": "O&#039;Brien Jr"}, {"id": 9, "name": "O&#039;Brien"}]}),
        ),
        ("GET", "/hardware") if seen.query("asset_tag").is_some() => {
            Reply::ok(json!({"total": 1, "rows": [{"id": 5, "asset_tag": "LT-5"}]}))
        }
        ("GET", "/hardware") => page(650, offset).header("retry-after", 59),
        (_, "/licenses/1/seats") => page(400, if offset >= 400 { 0 } else { offset }),
        (_, "/hardware/5") => Reply::ok(
            json!({"id": 5, "name": "R&amp;D &amp;lt;1&amp;gt;", "status": {"name": "error"}}),
        ),
        (_, "/hardware/6") => refuse("Asset does not exist.".into()),
        ("POST", "/hardware") if seen.json()["asset_tag"] == "LT-5" => {
            refuse(json!({"asset_tag": ["The asset tag must be unique."]}))
        }
        ("POST", "/hardware") => done(json!({"id": 7, "name": seen.json()["name"]})),
        (_, "/hardware/5/checkout") => done(json!({"asset": "LT-5"})),
        (_, "/hardware/5/checkin") => refuse("That asset is already checked in.".into()),
        (_, "/departments") => Reply::json(403, json!({"message": "This action is unauthorized."})),
        _ => Reply::json(
            429,
            json!({"status": "error", "messages": "Too many requests", "payload": null}),
        ),
    }
}

fn logged_in() -> (Machine, Scripted) {
    let (machine, server) = (Machine::new(), Scripted::start(snipe_it));
    machine.data(&format!(
        "service add snipeit --base-url {}/api/v1",
        server.url
    ));
    machine
        .run_with_input("auth login --with-token", "personal")
        .envelope();
    (machine, server)
}

#[test]
fn lists_are_whole_and_text_is_unescaped_once() {
    let (machine, server) = logged_in();
    assert_lists(&machine, "assets", 650);
    let last = server.seen().pop().unwrap();
    assert_eq!(
        (last.query("sort").unwrap(), last.query("order").unwrap()),
        ("id".into(), "asc".into())
    );
    assert_lists(&machine, "licenses seats list 1", 400);
    assert_eq!(machine.data("assets get 5")["name"], "R&D &lt;1&gt;");
    let created = machine
        .data("assets create --field model_id=1 --field status_id=1 --name 'a &amp; b' --field asset_tag=LT-7 --yes");
    assert_eq!(created, json!({"id": 7, "name": "a &amp; b"}));
}

#[test]
fn an_asset_is_checked_out_by_tag_and_name() {
    let (machine, server) = logged_in();
    machine.data(r#"assets checkout tag:LT-5 --holder "name:O'Brien" --yes"#);
    assert_eq!(
        server.seen().pop().unwrap().json(),
        json!({"checkout_to_type": "user", "assigned_user": 9})
    );
}

#[test]
fn failures_inside_200_and_beyond_have_their_exit_codes() {
    let (machine, _) = logged_in();
    machine.run("assets get 6").error(1, "not_found");
    says(
        &machine.run("assets checkin 5 --yes").error(1, "refused"),
        "already checked in",
    );
    let duplicate =
        "assets create --field model_id=1 --field status_id=1 --field asset_tag=LT-5 --yes";
    says(
        &machine.run(duplicate).error(1, "refused"),
        "asset_tag: The asset tag must be unique.",
    );
    machine.run("org departments").error(4, "forbidden");
    machine
        .with("YUAN_SNIPEIT_TOKEN", "stale")
        .run("assets get 5")
        .error(3, "token_rejected");
    assert_eq!(
        machine.run("categories").error(5, "rate_limited")["retry_after"],
        60
    );
}
