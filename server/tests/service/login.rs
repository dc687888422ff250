use std::io::{Read, Write};

use serde_json::json;
use yuan_server::Demo;

use crate::caller::{Browser, Caller, EVERY_SCOPE, pick, text};

#[tokio::test]
async fn a_login_gets_what_was_asked_for_and_left_ticked_and_its_code_is_spent() {
    let device = Caller::anonymous();
    let login = device
        .start_login("assets:read assets:write org:write")
        .await;
    device
        .poll(&login)
        .await
        .refused(400, "authorization_pending");
    Browser::signed_in(&device, &login["sign_in"])
        .await
        .decide(&login, "approve", "assets:read org:write assets:delete")
        .await;
    device
        .with("x-device-id", "other")
        .poll(&login)
        .await
        .refused(400, "invalid_grant");
    let tokens = device.poll(&login).await.ok();
    assert_eq!(
        pick(&tokens, &["scope", "grantable_scope"]),
        json!(["org:write assets:read", EVERY_SCOPE])
    );
    assert_eq!(
        pick(
            &device.bearing(&tokens).get("/me").await.ok(),
            &["name", "role"]
        ),
        json!(["admin", "admin"])
    );
    device.poll(&login).await.refused(400, "invalid_grant");
    let refusal = device
        .bearing(&tokens)
        .post("/assets/1/repair", json!({}))
        .await;
    assert!(
        refusal
            .header("www-authenticate")
            .contains(r#"error="insufficient_scope", scope="assets:write""#)
    );
    refusal.refused(403, "insufficient_scope");
}

#[tokio::test]
async fn a_login_can_be_denied_and_reads_by_default() {
    let device = Caller::anonymous();
    let (denied, usual) = (
        device.start_login("assets:read").await,
        device.start_login("").await,
    );
    let browser = Browser::signed_in(&device, &denied["sign_in"]).await;
    browser.decide(&denied, "deny", "assets:read").await;
    browser.decide(&usual, "approve", EVERY_SCOPE).await;
    device.poll(&denied).await.refused(400, "access_denied");
    assert_eq!(
        device.poll(&usual).await.ok()["scope"],
        "org:read assets:read consumables:read stocktakes:read reports:read"
    );
    device
        .form(
            "/oauth/device",
            &[("client_id", "yuan"), ("scope", "assets:own")],
        )
        .await
        .refused(400, "invalid_scope");
}

#[tokio::test]
async fn tokens_work_only_on_their_device_and_until_revoked() {
    let device = Caller::anonymous();
    let tokens = device.tokens("org:read").await;
    let other = device.with("x-device-id", "other");
    other
        .bearing(&tokens)
        .get("/me")
        .await
        .refused(401, "invalid_token");
    other.refresh(&tokens).await.refused(400, "invalid_grant");
    device
        .bearing(&json!({"access_token": tokens["refresh_token"]}))
        .get("/me")
        .await
        .refused(401, "invalid_token");
    device.bearing(&tokens).get("/me").await.ok();
    device
        .form(
            "/oauth/revoke",
            &[("token", text(&tokens["refresh_token"]))],
        )
        .await
        .ok();
    device
        .bearing(&tokens)
        .get("/me")
        .await
        .refused(401, "invalid_token");
}

#[tokio::test]
async fn a_lost_refresh_may_be_repeated_but_reuse_ends_the_grant() {
    let device = Caller::anonymous();
    let first = device.tokens("org:read").await;
    let lost = device.refresh(&first).await.ok();
    device.bearing(&first).get("/me").await.ok();
    let second = device.refresh(&first).await.ok();
    device
        .bearing(&lost)
        .get("/me")
        .await
        .refused(401, "invalid_token");
    device.bearing(&second).get("/me").await.ok();
    device.refresh(&first).await.refused(400, "invalid_grant");
    device
        .bearing(&second)
        .get("/me")
        .await
        .refused(401, "invalid_token");
    device.refresh(&second).await.refused(400, "invalid_grant");

    let first = device.tokens("org:read").await;
    let third = device
        .refresh(&device.refresh(&first).await.ok())
        .await
        .ok();
    device.refresh(&first).await.refused(400, "invalid_grant");
    device.refresh(&third).await.refused(400, "invalid_grant");
}

#[test]
fn the_demos_consent_page_comes_back_on_its_port_with_the_next_poll() {
    let folder = tempfile::tempdir().unwrap();
    let process = || {
        (
            tokio::runtime::Runtime::new().unwrap(),
            Caller::of(Demo::open(Some(folder.path())).unwrap().router()),
        )
    };
    let (runtime, device) = process();
    let login = runtime.block_on(device.start_login(""));
    let address = text(&login["verification_uri"])
        .trim_start_matches("http://")
        .trim_end_matches("/device");
    let fetch = |path: &str| {
        let (mut stream, mut reply) = (
            std::net::TcpStream::connect(address).unwrap(),
            String::new(),
        );
        write!(stream, "GET {path} HTTP/1.0\r\n\r\n")
            .and_then(|()| stream.read_to_string(&mut reply))
            .unwrap();
        reply
    };
    assert!(fetch("/device").contains("Sign in"));
    assert!(fetch("/assets").starts_with("HTTP/1.0 404"));
    drop(runtime);

    let (runtime, device) = process();
    runtime
        .block_on(device.poll(&login))
        .refused(400, "authorization_pending");
    assert!(fetch("/device").contains("Sign in"));
    let shown = ["verification_uri", "sign_in", "interval"];
    assert_eq!(
        pick(&runtime.block_on(device.start_login("")), &shown),
        pick(&login, &shown)
    );
    assert_ne!(
        runtime.block_on(Caller::anonymous().start_login(""))["sign_in"],
        login["sign_in"]
    );
}
