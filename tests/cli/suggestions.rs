//! What an error suggests: the caller's own command with nothing lost, no secret and no further consent.

use serde_json::{Value, json};

use crate::support::{Machine, Reply, Scripted, page_of, shop};

const SECRET: &str = "hunter2-hunter2";

/// `users`, and `secrets` whose nouns say what they hold.
fn vault() -> (Machine, Scripted) {
    let (machine, server) = (
        Machine::new().without_daemon(),
        Scripted::start(|_| Reply::ok(json!({"id": 1}))),
    );
    let text = json!({"type": "string"});
    let create = |fields: Value| {
        let schema = json!({"type": "object", "properties": fields});
        json!({"requestBody": {"content": {"application/json": {"schema": schema}}}})
    };
    let user = json!({
        "name": text, "password": text, "active": {"type": "boolean"}, "options": {"type": "object"},
        "tags": {"type": "array", "items": text}, "role": {"type": "string", "enum": ["admin", "guest"]},
    });
    let id = json!([{"name": "id", "in": "path", "required": true, "schema": text}]);
    let paths = json!({
        "/users": {"post": create(user.clone())},
        "/users/{id}": {"parameters": id, "patch": create(user)},
        "/secrets": {"post": create(json!({"name": text, "value": text}))},
    });
    machine.add("vault", &server.url, paths, json!({}));
    (machine, server)
}

#[track_caller]
fn suggestion(machine: &Machine, line: &str, code: i32, subtype: &str) -> String {
    let error = machine.run(line).error(code, subtype);
    error["suggestion"].as_str().unwrap().to_owned()
}

#[test]
fn a_command_that_holds_a_secret_is_never_repeated() {
    let (machine, server) = vault();
    let gate = (10, "confirmation_required");
    for (line, (code, subtype)) in [
        ("users create --password @ --nmae ann", (2, "unknown_flag")),
        ("users create --pasword @", (2, "unknown_flag")),
        ("users craete --password @", (2, "unknown_command")),
        (
            "users create --password @ --role admn",
            (2, "invalid_value"),
        ),
        (
            "users create --password @ --output tabel",
            (2, "invalid_value"),
        ),
        ("users create --password @", gate),
        (
            r#"users create --options '{"db": {"password": "@"}}'"#,
            gate,
        ),
        (
            r#"users create --data '{"other": [{"api_key": "@"}]}'"#,
            gate,
        ),
        ("users create --field options.token.value=@", gate),
        (r#"users create --field 'options={"secret": "@"}'"#, gate),
        ("users create --name ann --param access_token=@", gate),
        ("users create --name postgres://ann:@@db/main", gate),
        ("secrets create --value @", gate),
        ("secrets create --field other=@", gate),
        (r#"secrets create --data '{"other": "@"}'"#, gate),
        ("api POST /secrets --field value=@", gate),
        ("api POST '/users?token=@'", gate),
        ("api POST /users --header 'X-Api-Key: @'", gate),
    ] {
        let line = line.replacen('@', SECRET, 1);
        let suggested = suggestion(&machine, &line, code, subtype);
        assert!(
            (suggested.ends_with(" --help") || suggested.starts_with("yuan plan apply "))
                && !suggested.contains(SECRET),
            "{line}: {suggested}"
        );
        machine.run(&suggested.replace("--yes", "--help")).text();
    }
    assert!(server.seen().is_empty());
}

#[test]
fn the_next_page_holds_no_secret() {
    let (machine, _server) = shop(|seen| page_of(seen, 30));
    let meta = |flags: &str| {
        machine
            .run(&format!("items --page-size 10 --page-limit 1 {flags}"))
            .envelope()["meta"]
            .take()
    };
    let next = meta("--param color=red")["next"].take();
    assert!(
        next.as_str().unwrap().contains("--param color=red"),
        "{next}"
    );
    let with_secret = meta(&format!("--param api_key={SECRET}"));
    assert_eq!(with_secret["truncated"], true);
    assert!(!with_secret.to_string().contains(SECRET), "{with_secret}");
}

#[test]
fn a_confirmed_suggestion_sends_what_the_command_would_have() {
    let (machine, server) = vault();
    for rest in [
        "update --name=--yes --active false -- -7",
        "update 7 --name= --active --tags a,b --tags -c",
        r#"update --id 'a b' --options '{"kg": 1.10}' --field "note=it's" --param v=1=2"#,
        r#"update 7 --data '{"serial": 9007199254740993}' --timeout 30.5"#,
    ] {
        let (verb, arguments) = rest.split_once(' ').unwrap();
        let line = format!("users {rest}");
        machine.data(&suggestion(&machine, &line, 10, "confirmation_required"));
        machine.data(&format!("users {verb} --yes {arguments}"));
        let writes: Vec<_> = (server.seen().into_iter().rev())
            .filter(|seen| seen.method == "PATCH")
            .map(|seen| (seen.url.clone(), seen.json()))
            .collect();
        assert_eq!(writes[0], writes[1], "{line}");
    }
}

#[test]
fn a_correction_changes_only_the_mistake_and_drops_the_consent() {
    let (machine, _server) = vault();
    for (line, subtype, expected) in [
        (
            "users create --name admn --role admn --yes --repeat",
            "invalid_value",
            "yuan users create --name admn --role admin",
        ),
        (
            "users create --nmae=--nmae --yes",
            "unknown_flag",
            "yuan users create --name=--nmae",
        ),
        (
            "users udpate 7 --name udpate --yes",
            "unknown_command",
            "yuan users update 7 --name udpate",
        ),
        // A slip of the finger is no consent.
        (
            "users create --name ann --yse",
            "unknown_flag",
            "yuan vault users create --help",
        ),
        // `--file` would give the value another meaning.
        (
            "users create --title desk",
            "unknown_flag",
            "yuan vault users create --help",
        ),
    ] {
        assert_eq!(suggestion(&machine, line, 2, subtype), expected);
    }
}

#[test]
fn one_error_shows_both_the_write_and_the_file_that_it_would_replace() {
    let (machine, server) = shop(|_| Reply::ok(json!({"id": 1})));
    machine.write("result.json", "mine");
    for command in [
        "items delete 1",
        "api DELETE /items/1",
        "service delete shop",
    ] {
        let line = format!("{command} --out result.json");
        let error = machine.run(&line).error(10, "confirmation_required");
        assert!(error["preview"].is_object(), "{error}");
        for field in ["replaces", "message"] {
            let text = error[field].as_str().unwrap();
            assert!(text.contains("result.json"), "{error}");
        }
        assert_eq!(error["suggestion"], format!("yuan {line} --yes"));
    }
    assert!(server.writes().is_empty());
    assert_eq!(machine.read("result.json"), "mine");

    let error = machine
        .run("items delete 1 --out new.json")
        .error(10, "confirmation_required");
    assert_eq!(error["replaces"], Value::Null);
}
