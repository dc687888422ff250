use crate::caller::{Browser, Caller, consent_page, text};

#[tokio::test]
async fn the_consent_page_shows_who_asks_only_after_sign_in_and_as_text() {
    let device = Caller::anonymous();
    let login = device.start_login("assets:read assets:delete").await;
    assert!(
        !device
            .get(&consent_page(&login))
            .await
            .text
            .contains("desk")
    );
    let browser = Browser::signed_in(&device, &login["sign_in"]).await;
    let typed_loosely = format!(
        "/device?user_code={}",
        text(&login["user_code"]).to_lowercase().replace('-', "+")
    );
    let page = browser
        .caller
        .with("accept-language", "zh-CN,en;q=0.5")
        .get(&typed_loosely)
        .await;
    for part in [
        text(&login["user_code"]),
        "desk",
        "是否授权此设备",
        r#"<fieldset class="delete">"#,
    ] {
        assert!(page.text.contains(part), "{part}");
    }
    assert!(!page.text.contains("<b>"));
    assert!(
        page.header("content-security-policy")
            .contains("frame-ancestors 'none'")
    );
}

#[tokio::test]
async fn a_form_from_elsewhere_does_nothing() {
    let device = Caller::anonymous();
    let login = device.start_login("assets:read").await;
    let Browser { caller, csrf } = Browser::signed_in(&device, &login["sign_in"]).await;
    let forgers = [
        Browser {
            caller: caller.clone(),
            csrf: String::new(),
        },
        Browser {
            caller: caller.clone(),
            csrf: Browser::open(&device).await.csrf,
        },
        Browser {
            caller: caller.with("sec-fetch-site", "same-site"),
            csrf,
        },
    ];
    for forger in forgers {
        assert_eq!(
            forger.decide(&login, "approve", "assets:read").await.status,
            403
        );
        assert_eq!(
            forger
                .try_password("admin", text(&login["sign_in"]["password"]))
                .await
                .status,
            403
        );
    }
    device
        .poll(&login)
        .await
        .refused(400, "authorization_pending");
}

#[tokio::test]
async fn guessing_is_cut_off_even_when_the_next_guess_is_right() {
    let device = Caller::anonymous();
    let login = device.start_login("").await;
    let browser = Browser::signed_in(&device, &login["sign_in"]).await;
    for _ in 0..10 {
        assert_eq!(browser.caller.get(&consent_page(&login)).await.status, 200);
        assert_eq!(
            browser
                .caller
                .get("/device?user_code=AAAA-AAAA")
                .await
                .status,
            404
        );
    }
    assert_eq!(browser.caller.get(&consent_page(&login)).await.status, 429);
    for _ in 0..5 {
        assert_eq!(browser.try_password("Admin", "wrong").await.status, 403);
    }
    let refusal = browser
        .try_password("admin", text(&login["sign_in"]["password"]))
        .await;
    assert_eq!(refusal.status, 429);
    assert!(refusal.header("retry-after").parse::<u32>().unwrap() > 60);
}

#[tokio::test]
async fn a_device_is_revoked_from_the_devices_page() {
    let device = Caller::anonymous();
    let (first, second) = (
        device.logged_in("org:read").await,
        device.logged_in("org:write").await,
    );
    let browser = Browser::signed_in(&device, &device.start_login("").await["sign_in"]).await;
    assert_eq!(
        browser
            .caller
            .get("/devices")
            .await
            .text
            .matches(r#"name="grant""#)
            .count(),
        2
    );
    Browser::open(&device)
        .await
        .submit("/devices", &[("grant", "2")])
        .await;
    browser.submit("/devices", &[("grant", "1")]).await;
    first.get("/me").await.refused(401, "invalid_token");
    second.get("/me").await.ok();
    browser.submit("/sign-out", &[]).await;
    assert!(
        browser
            .caller
            .get("/devices")
            .await
            .text
            .contains(r#"name="password""#)
    );
}
