//! Tokens that a person supplies: how they travel, whose they are, and where they never go.

use serde_json::{Value, json};

use super::witness::Witness;
use crate::support::{Machine, Reply, Scripted, Seen};

fn items() -> Value {
    json!({"/items": {"get": {}, "post": {}}})
}

fn secured_by(schemes: Value) -> Value {
    json!({"components": {"securitySchemes": schemes}})
}

fn open_server() -> Scripted {
    Scripted::start(|_| Reply::ok(json!([])))
}

fn paste(machine: &Machine, flags: &str, token: &str) {
    machine
        .run_with_input(
            &format!("auth login --with-token {flags}"),
            format!("{token}\r\n"),
        )
        .envelope();
}

/// The `Authorization` header that `line` sends.
fn authorization(machine: &Machine, server: &Scripted, line: &str) -> Option<String> {
    machine.data(line);
    server
        .seen()
        .pop()
        .unwrap()
        .header("authorization")
        .map(str::to_owned)
}

#[test]
fn a_token_travels_as_the_description_says() {
    let key = |place, name| json!({"type": "apiKey", "in": place, "name": name});
    let described = |text: &str| json!({"type": "apiKey", "in": "header", "name": "Authorization", "description": text});
    let (basic, bearer) = (
        json!({"type": "http", "scheme": "basic"}),
        json!({"type": "http", "scheme": "bearer"}),
    );
    let cases = [
        (json!({}), "", "authorization: Bearer lin:SECRET"),
        (
            json!({}),
            "--token-prefix Token",
            "authorization: Token lin:SECRET",
        ),
        (
            json!({"a": described(r#"Tokens must be prepended with "token" and a space."#)}),
            "",
            "authorization: token lin:SECRET",
        ),
        (
            json!({"a": described("Send `Authorization: Bearer KEY`.")}),
            "",
            "authorization: Bearer lin:SECRET",
        ),
        (
            json!({"a": described(r#"A token, with no "Basic" before it."#)}),
            "",
            "authorization: lin:SECRET",
        ),
        (
            json!({"a": key("header", "Authorization")}),
            "--token-prefix token",
            "authorization: token lin:SECRET",
        ),
        (
            json!({"a": key("query", "key"), "b": key("header", "X-Key")}),
            "",
            "x-key: lin:SECRET",
        ),
        (
            json!({"a": key("header", "X-Key"), "b": bearer}),
            "",
            "authorization: Bearer lin:SECRET",
        ),
        (json!({"a": key("query", "key")}), "", "key: lin:SECRET"),
        (
            json!({"a": basic}),
            "",
            "authorization: Basic bGluOlNFQ1JFVA==",
        ),
    ];
    let (machine, server, witness) = (Machine::new(), open_server(), Witness::default());
    ["SECRET", "bGluOlNFQ1JFVA"]
        .into_iter()
        .for_each(|secret| witness.learn(secret));
    for (number, (schemes, flags, expected)) in cases.into_iter().enumerate() {
        machine.add(
            &format!("s{number}"),
            &server.url,
            items(),
            secured_by(schemes),
        );
        machine.data(&format!("service update s{number} {flags}"));
        paste(&machine, &format!("--service s{number}"), "lin:SECRET");
        witness.data(&machine, &format!("s{number} items create --dry-run"));
        witness.data(&machine, &format!("s{number} items create --yes --repeat"));
        let request = server.seen().pop().unwrap();
        let carried = |name| {
            Some(format!(
                "{name}: {}",
                request
                    .query(name)
                    .or(request.header(name).map(Into::into))?
            ))
        };
        assert_eq!(
            ["authorization", "x-key", "key"]
                .into_iter()
                .filter_map(carried)
                .collect::<Vec<_>>(),
            [expected]
        );
    }
    witness.assert_nothing_leaked(&machine);
}

#[test]
fn a_secret_is_never_an_argument_and_is_not_repeated() {
    let machine = Machine::new().without_daemon();
    machine.add("shop", &open_server().url, items(), json!({}));
    for flags in [
        "--with-token SECRET-1",
        "SECRET-1",
        "--with-token=SECRET-1",
        "--token SECRET-1",
        "--token=SECRET-1",
        "--app-id robot --app-secret SECRET-1",
        "--app-id robot --app-secret-stdin SECRET-1",
        "shop --with-token SECRET-1",
    ] {
        let ran = machine.run(&format!("auth login {flags}"));
        assert!(
            ran.code == 2 && !ran.stderr.contains("SECRET"),
            "{flags}: {ran:?}"
        );
    }
    for input in ["", "SECRET-1\nSECRET-2"] {
        let error = machine
            .run_with_input("auth login --with-token", input)
            .error(2, "invalid_value");
        assert!(!error.to_string().contains("SECRET"));
    }
    assert_eq!(machine.data("auth status")["state"], "logged_out");
}

#[test]
fn profiles_are_apart() {
    let (machine, server) = (Machine::new(), open_server());
    machine.add("shop", &server.url, items(), json!({}));
    paste(&machine, "", "mine");
    machine.write("token.txt", "theirs\n");
    machine.data("auth login --with-token --secret-file token.txt --as bot");
    assert_eq!(
        authorization(&machine, &server, "items list").unwrap(),
        "Bearer mine"
    );
    assert_eq!(
        authorization(&machine, &server, "items list --as bot").unwrap(),
        "Bearer theirs"
    );
    assert_eq!(machine.data("auth logout --as bot")["revoked"], false);
    assert_eq!(machine.data("auth status --as bot")["state"], "logged_out");
    assert_eq!(machine.data("auth status")["state"], "authorized");
    machine
        .run("auth status --as ../shop/default")
        .error(2, "invalid_value");
}

#[test]
fn a_variable_serves_only_the_service_that_it_can_mean() {
    let (machine, server) = (Machine::new(), open_server());
    machine.add("shop", &server.url, items(), json!({}));
    let general = machine.with("YUAN_TOKEN", "general");
    // The daemon starts from a shell with the variable, and must not keep it.
    general.daemon();
    let sent =
        |shell: &Machine, line: &str| authorization(shell, &server, line).unwrap_or_default();
    assert_eq!(sent(&general, "items list"), "Bearer general");
    assert_eq!(sent(&machine, "items list"), "");
    assert_eq!(general.data("auth status")["store"], "environment");
    assert_eq!(
        general.data("auth status --service demo")["state"],
        "logged_out"
    );

    machine.add("my-depot", &server.url, items(), json!({}));
    assert_eq!(sent(&general, "shop items list"), "");
    let aimed = general.with("YUAN_SERVICE", "shop");
    assert_eq!(sent(&aimed, "items list"), "Bearer general");
    assert_eq!(sent(&aimed, "my-depot items list"), "");

    let own = general
        .with("YUAN_SERVICE", "my-depot")
        .with("YUAN_MY_DEPOT_TOKEN", "own");
    paste(&machine, "--service my-depot", "stored");
    assert_eq!(sent(&own, "items list"), "Bearer own");
    assert_eq!(sent(&own, "items list --as default"), "Bearer stored");
    assert_eq!(sent(&own, "shop items list"), "");
}

#[test]
fn plain_http_carries_a_token_beyond_loopback_only_when_allowed() {
    // The proxy stands in for a distant host.
    let proxy = open_server();
    let machine = Machine::new().with("HTTP_PROXY", &proxy.url);
    machine.add("shop", "http://shop.invalid", items(), json!({}));
    machine.data("service update shop --issuer http://shop.invalid --client-id cli");
    for login in ["--with-token", "--app-id robot --app-secret-stdin"] {
        machine
            .run_with_input(&format!("auth login {login}"), "SECRET")
            .error(3, "insecure_http");
    }
    machine
        .run("auth login --no-wait")
        .error(3, "insecure_http");
    machine
        .with("YUAN_TOKEN", "SECRET")
        .run("items list")
        .error(3, "insecure_http");
    assert!(proxy.seen().is_empty());

    machine.data("service add lax --spec shop.json --base-url http://shop.invalid --insecure-http");
    paste(&machine, "--service lax", "SECRET");
    assert_eq!(
        authorization(&machine, &proxy, "lax items list").unwrap(),
        "Bearer SECRET"
    );
}

#[test]
fn a_token_follows_no_redirect_or_link_to_another_origin() {
    let key = |place| secured_by(json!({"a": {"type": "apiKey", "in": place, "name": "key"}}));
    for security in [json!({}), key("header"), key("query")] {
        let (machine, elsewhere) = (Machine::new().without_daemon(), open_server());
        let target = format!("{}/items", elsewhere.url);
        let server = Scripted::start(move |request| match request.path() {
            "/linked" => Reply::ok(json!([{"id": 1}]))
                .header("link", format!("<{target}?page=2>; rel=\"next\"")),
            // As servers do, it keeps the query.
            _ => Reply::json(307, json!({})).header(
                "location",
                format!("{target}?{}", request.url.query().unwrap_or("")),
            ),
        });
        machine.add("shop", &server.url, items(), security);
        paste(&machine, "", "SECRET");
        machine.data("items list");
        machine.run("items create --yes").error(1, "foreign_origin");
        machine
            .run("api GET /linked --page-all")
            .error(1, "foreign_origin");
        assert_ne!(
            machine
                .run(&format!("api GET {}/items", elsewhere.url))
                .code,
            0
        );
        let has_token = |request: &Seen| format!("{request:?}").contains("SECRET");
        assert!(server.seen().iter().all(has_token));
        assert_eq!(
            elsewhere.seen().iter().map(has_token).collect::<Vec<_>>(),
            [false]
        );
    }
}

#[test]
fn a_login_does_not_move_with_its_service() {
    let (machine, first, second) = (Machine::new(), open_server(), open_server());
    machine.add("shop", &first.url, items(), json!({}));
    paste(&machine, "", "SECRET");
    let settings = "yuan/services/shop/service.json";
    machine.write(
        settings,
        machine.read(settings).replace(&first.url, &second.url),
    );
    assert_eq!(authorization(&machine, &second, "items list"), None);
}
