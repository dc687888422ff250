use serde_json::{Value, json};
use yuan_server::cli;
use yuan_shared::Subtype;
use yuan_shared::operation::Risk;

use crate::caller::{Browser, Caller, EVERY_SCOPE, consent_page, text};
use crate::document::{document, operations};

struct Team {
    folder: tempfile::TempDir,
    init: Value,
}

fn run(words: &[&str], announce: &dyn Fn(Value)) -> yuan_shared::Result<Value> {
    let matches = cli::command()
        .try_get_matches_from([&["server"], words].concat())
        .unwrap();
    cli::run(&matches, announce).map(Option::unwrap_or_default)
}

impl Team {
    fn new() -> Self {
        let mut team = Self {
            folder: tempfile::tempdir().unwrap(),
            init: Value::Null,
        };
        team.init = team.run(&["init", "--time-zone", "+08:00"]).unwrap();
        team
    }

    fn file(&self, name: &str) -> String {
        self.folder.path().join(name).display().to_string()
    }

    fn run(&self, words: &[&str]) -> yuan_shared::Result<Value> {
        run(
            &[words, &["--database", &self.file("assets.db")]].concat(),
            &|_| panic!("it must not listen"),
        )
    }

    /// Serves until the tests end, and gives a caller whose requests travel over TCP.
    fn serve(&self, flags: &'static [&str]) -> Caller {
        let (database, (announce, announced)) =
            (self.file("assets.db"), std::sync::mpsc::channel());
        std::thread::spawn(move || {
            run(
                &[
                    &["run", "--listen", "127.0.0.1:0", "--database", &database],
                    flags,
                ]
                .concat(),
                &|it| announce.send(it).unwrap(),
            )
        });
        let address = text(&announced.recv().unwrap()["listen"]).to_owned();
        Caller::of(
            axum::Router::new().fallback(async move |request| forward(&address, request).await),
        )
    }

    async fn as_app(&self, caller: &Caller, role: &str) -> Caller {
        let app = self.run(&["apps", "create", role, "--role", role]).unwrap();
        let form = [
            ("grant_type", "client_credentials"),
            ("client_id", role),
            ("client_secret", text(&app["app_secret"])),
            ("scope", EVERY_SCOPE),
        ];
        caller.bearing(&caller.form("/oauth/token", &form).await.ok())
    }
}

async fn forward(address: &str, mut request: axum::extract::Request) -> axum::response::Response {
    *request.uri_mut() = request
        .uri()
        .path_and_query()
        .unwrap()
        .as_str()
        .parse()
        .unwrap();
    request
        .headers_mut()
        .insert("host", address.parse().unwrap());
    let stream =
        hyper_util::rt::TokioIo::new(tokio::net::TcpStream::connect(address).await.unwrap());
    let (mut sender, connection) = hyper::client::conn::http1::handshake(stream).await.unwrap();
    tokio::spawn(connection);
    sender
        .send_request(request)
        .await
        .unwrap()
        .map(axum::body::Body::new)
}

#[test]
fn every_help_page_has_short_words_in_both_languages_and_examples_that_parse() {
    for language in [yuan_shared::Language::En, yuan_shared::Language::Zh] {
        let root = cli::command();
        let mut commands = vec![&root];
        while let Some(command) = commands.pop() {
            assert!(
                yuan_shared::message::text(&command.get_about().unwrap().to_string(), language)
                    .unwrap()
                    .chars()
                    .count()
                    <= 60
            );
            for example in command
                .get_after_help()
                .unwrap()
                .to_string()
                .strip_prefix("Examples:\n")
                .unwrap()
                .lines()
            {
                // `--yes` is a flag of yuan's, which the service's own parser does not have.
                let words = example.trim_end_matches(" --yes").split_whitespace();
                root.clone().try_get_matches_from(words.skip(1)).unwrap();
            }
            commands.extend(command.get_subcommands());
        }
    }
}

#[test]
fn only_deletions_are_destructive_and_every_change_is_a_write() {
    let reads = [
        "run",
        "backup copy.db",
        "accounts",
        "accounts list",
        "apps",
        "apps list",
    ];
    let writes = [
        "init",
        "accounts create list",
        "accounts update lin --role admin",
        "accounts reset-password lin",
        "apps create delete",
        "apps update sync --role admin",
        "apps reset-secret sync",
    ];
    let deletions = ["accounts delete lin", "apps delete list"];
    for (risk, lines) in [
        (Risk::Read, &reads[..]),
        (Risk::Write, &writes),
        (Risk::Destructive, &deletions),
    ] {
        for line in lines {
            let words = std::iter::once("server").chain(line.split(' '));
            let matches = cli::command().try_get_matches_from(words).unwrap();
            assert_eq!(cli::risk(&matches), risk, "{line}");
        }
    }
}

#[test]
fn what_would_lose_data_or_expose_secrets_is_refused() {
    let team = Team::new();
    let refusal = |words: &[&str]| team.run(words).unwrap_err().subtype;
    std::fs::write(team.file("short"), "short\n").unwrap();
    assert_eq!(refusal(&["init"]), Subtype::AlreadyExists);
    assert_eq!(
        refusal(&["backup", &team.file("short")]),
        Subtype::AlreadyExists
    );
    assert_eq!(
        refusal(&["accounts", "create", "ADMIN"]),
        Subtype::AlreadyExists
    );
    assert_eq!(
        refusal(&[
            "accounts",
            "create",
            "lin",
            "--password-file",
            &team.file("short")
        ]),
        Subtype::InvalidValue
    );
    assert_eq!(refusal(&["accounts", "delete", "lin"]), Subtype::NoMatch);
    // With no database, nothing would listen even if this check were lost.
    assert_eq!(
        run(
            &[
                "run",
                "--listen",
                "0.0.0.0:0",
                "--database",
                &team.file("none")
            ],
            &drop
        )
        .unwrap_err()
        .subtype,
        Subtype::InsecureHttp
    );
    assert_eq!(
        run(&["apps", "list", "--database", &team.file("short")], &drop)
            .unwrap_err()
            .subtype,
        Subtype::StateDamaged
    );
    rusqlite::Connection::open(team.file("assets.db"))
        .unwrap()
        .pragma_update(None, "user_version", 999)
        .unwrap();
    assert_eq!(refusal(&["accounts", "list"]), Subtype::StateTooNew);
}

#[test]
fn another_programs_database_is_left_as_it_is() {
    let team = Team::new();
    let path = team.file("other.db");
    let other = rusqlite::Connection::open(&path).unwrap();
    other.execute("CREATE TABLE notes (text)", []).unwrap();
    let before = std::fs::read(&path).unwrap();
    let refusal = run(&["apps", "list", "--database", &path], &drop).unwrap_err();
    assert_eq!(refusal.subtype, Subtype::StateDamaged);
    assert_eq!(std::fs::read(&path).unwrap(), before);
}

#[test]
fn a_new_database_takes_nothing_from_a_deleted_one() {
    let team = Team::new();
    let crashed = rusqlite::Connection::open(team.file("assets.db")).unwrap();
    crashed
        .execute("UPDATE accounts SET name = 'former'", [])
        .unwrap();
    let log = std::fs::read(team.file("assets.db-wal")).unwrap();
    drop(crashed);
    std::fs::write(team.file("assets.db-wal"), log).unwrap();
    std::fs::remove_file(team.file("assets.db")).unwrap();
    assert_eq!(
        team.run(&["init", "--company", " "]).unwrap_err().subtype,
        Subtype::InvalidValue
    );
    team.run(&["init"]).unwrap();
    assert_eq!(team.run(&["accounts", "list"]).unwrap()[0]["name"], "admin");
}

#[tokio::test]
async fn a_role_caps_what_a_person_grants_and_no_secret_is_stored() {
    let team = Team::new();
    let device = team.serve(&["--login-rate-limit", "0", "--poll-seconds", "600"]);
    std::fs::write(team.file("password"), "\u{feff}correct horse battery\r\n").unwrap();
    team.run(&[
        "accounts",
        "create",
        "lin",
        "--role",
        "operator",
        "--password-file",
        &team.file("password"),
    ])
    .unwrap();
    let login = device.start_login("org:write org:delete").await;
    assert!(login.get("sign_in").is_none());
    device
        .poll(&login)
        .await
        .refused(400, "authorization_pending");
    device.poll(&login).await.refused(400, "slow_down");
    let browser = Browser::signed_in(
        &device,
        &json!({"username": "lin", "password": "correct horse battery"}),
    )
    .await;
    assert!(
        browser
            .caller
            .get(&consent_page(&login))
            .await
            .text
            .contains(r#"value="org:delete" disabled"#)
    );
    browser
        .decide(&login, "approve", "org:write org:delete")
        .await;
    let tokens = device.poll(&login).await.ok();
    assert_eq!(tokens["scope"], "org:write");

    let lin = device.bearing(&tokens);
    lin.add("/org/users", json!({"name": "A"})).await;
    for (_, path, _) in operations(&document())
        .into_iter()
        .filter(|(method, ..)| method == "GET")
    {
        device.get(path).await.refused(401, "unauthorized");
        lin.get(path).await.refused(403, "insufficient_scope");
    }
    let stored = ["assets.db", "assets.db-wal"]
        .map(|name| std::fs::read(team.file(name)).unwrap())
        .concat();
    for secret in [
        &tokens["access_token"],
        &tokens["refresh_token"],
        &login["device_code"],
        &team.init["password"],
    ]
    .map(text)
    {
        assert!(
            !stored
                .windows(secret.len())
                .any(|bytes| bytes == secret.as_bytes())
        );
    }
    team.run(&["accounts", "update", "lin", "--role", "viewer"])
        .unwrap();
    lin.post("/org/users", json!({"name": "B"}))
        .await
        .refused(403, "role_forbids");
    team.run(&["accounts", "reset-password", "lin"]).unwrap();
    lin.get("/me").await.refused(401, "invalid_token");
}

#[tokio::test]
async fn tokens_and_codes_expire() {
    let team = Team::new();
    let device = team.serve(&["--access-token-seconds", "1", "--device-code-seconds", "1"]);
    let (app, login) = (
        team.as_app(&device, "viewer").await,
        device.start_login("").await,
    );
    tokio::time::sleep(std::time::Duration::from_millis(1100)).await;
    app.get("/me").await.refused(401, "invalid_token");
    device.poll(&login).await.refused(400, "expired_token");
}

#[tokio::test]
async fn an_app_needs_its_secret_and_is_held_to_the_rate_limit() {
    let team = Team::new();
    let device = team.serve(&["--rate-limit", "2"]);
    let app = team.as_app(&device, "operator").await;
    let wrong = [
        ("grant_type", "client_credentials"),
        ("client_id", "operator"),
        ("client_secret", "wrong"),
    ];
    device
        .form("/oauth/token", &wrong)
        .await
        .refused(401, "invalid_client");
    let replies = app.race("/org/users", json!({"name": "A"})).await;
    assert!(replies.iter().any(|reply| reply.status == 201));
    assert_eq!(
        replies
            .iter()
            .find(|reply| reply.status == 429)
            .unwrap()
            .header("retry-after"),
        "1"
    );
    team.run(&["apps", "delete", "operator"]).unwrap();
    app.get("/me").await.refused(401, "invalid_token");
}

#[tokio::test(flavor = "multi_thread")]
async fn a_backup_taken_during_writes_is_consistent() {
    let team = Team::new();
    let app = team
        .as_app(&team.serve(&["--rate-limit", "0"]), "admin")
        .await;
    let receipt = json!({"consumable": app.add("/consumables", json!({"name": "Paper"})).await, "location": app.add("/org/locations", json!({"name": "Store"})).await, "quantity": 2});
    let (wrote, mut written) = tokio::sync::watch::channel(());
    let writer = tokio::spawn(async move {
        while wrote.send(()).is_ok() {
            app.add("/consumables/stock-ins", receipt.clone()).await;
        }
    });
    let mut totals = Vec::new();
    for copy in ["1.db", "2.db", "3.db"].map(|name| team.file(name)) {
        for _ in 0..3 {
            written.changed().await.unwrap();
        }
        team.run(&["backup", &copy]).unwrap();
        let sql = "SELECT (SELECT sum(quantity) FROM stock_ins), quantity, integrity_check FROM stock_levels, pragma_integrity_check";
        let (received, level, integrity): (i64, i64, String) = rusqlite::Connection::open(&copy)
            .unwrap()
            .query_row(sql, [], |row| row.try_into())
            .unwrap();
        assert_eq!((received, integrity.as_str()), (level, "ok"));
        assert_eq!(
            run(&["apps", "list", "--database", &copy], &drop).unwrap()[0]["app_id"],
            "admin"
        );
        totals.push(level);
    }
    assert!(totals[0] < totals[2]);
    drop(written);
    writer.await.unwrap();
}
