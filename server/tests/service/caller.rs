//! A caller of the router: a device with perhaps a token, or a browser.

use axum::Router;
use axum::body::Body;
use axum::http::{HeaderMap, Request};
use serde_json::{Value, json};
use tower::ServiceExt;
use yuan_server::Demo;

pub const EVERY_SCOPE: &str = "org:read org:write org:delete assets:read assets:write assets:delete consumables:read \
    consumables:write consumables:delete stocktakes:read stocktakes:write stocktakes:delete reports:read";

#[derive(Clone)]
pub struct Caller {
    router: Router,
    headers: HeaderMap,
}

#[derive(Debug)]
pub struct Reply {
    pub status: u16,
    pub headers: HeaderMap,
    pub text: String,
    pub json: Value,
}

impl Reply {
    #[track_caller]
    pub fn ok(self) -> Value {
        assert!(self.status < 300, "{}: {}", self.status, self.text);
        self.json
    }

    #[track_caller]
    pub fn refused(self, status: u16, code: &str) -> Value {
        let given = self.json.get("code").unwrap_or(&self.json["error"]);
        assert_eq!(
            (self.status, given),
            (status, &json!(code)),
            "{}",
            self.text
        );
        self.json
    }

    /// The fields that a 422 blames.
    #[track_caller]
    pub fn blames(self, fields: &[&str]) {
        let refusal = self.refused(422, "invalid_input");
        assert_eq!(
            refusal["fields"]
                .as_object()
                .unwrap()
                .keys()
                .collect::<Vec<_>>(),
            fields,
            "{refusal}"
        );
    }

    pub fn header(&self, name: &str) -> &str {
        self.headers[name].to_str().unwrap()
    }
}

pub fn text(value: &Value) -> &str {
    value.as_str().unwrap()
}

/// One field of every row of a page.
pub fn column(page: &Value, name: &str) -> Value {
    page["items"]
        .as_array()
        .unwrap()
        .iter()
        .map(|row| row[name].clone())
        .collect()
}

pub fn pick(record: &Value, names: &[&str]) -> Value {
    names.iter().map(|name| record[name].clone()).collect()
}

impl Caller {
    pub fn of(router: Router) -> Self {
        Self {
            router,
            headers: HeaderMap::new(),
        }
        .with("x-device-id", "device-1")
    }

    pub fn anonymous() -> Self {
        Self::of(Demo::open(None).unwrap().router())
    }

    pub async fn admin() -> Self {
        Self::anonymous().logged_in(EVERY_SCOPE).await
    }

    pub fn with(&self, name: &'static str, value: &str) -> Self {
        let mut caller = self.clone();
        caller.headers.insert(name, value.parse().unwrap());
        caller
    }

    pub fn bearing(&self, tokens: &Value) -> Self {
        self.with(
            "authorization",
            &format!("Bearer {}", text(&tokens["access_token"])),
        )
    }

    pub async fn send(&self, method: &str, path: &str, media_type: &str, body: String) -> Reply {
        let address = url::Url::parse(yuan_shared::DEMO_ORIGIN)
            .unwrap()
            .join(path)
            .unwrap();
        let mut request = Request::builder()
            .method(method)
            .uri(address.as_str())
            .header("content-type", media_type)
            .body(Body::from(body))
            .unwrap();
        request.headers_mut().extend(self.headers.clone());
        let (head, body) = self
            .router
            .clone()
            .oneshot(request)
            .await
            .unwrap()
            .into_parts();
        assert!(head.headers.contains_key("x-request-id"));
        let text = String::from_utf8(axum::body::to_bytes(body, usize::MAX).await.unwrap().into())
            .unwrap();
        Reply {
            status: head.status.as_u16(),
            headers: head.headers,
            json: serde_json::from_str(&text).unwrap_or_default(),
            text,
        }
    }

    pub async fn get(&self, path: &str) -> Reply {
        self.send("GET", path, "application/json", String::new())
            .await
    }

    pub async fn delete(&self, path: &str) -> Reply {
        self.send("DELETE", path, "application/json", String::new())
            .await
    }

    pub async fn post(&self, path: &str, body: Value) -> Reply {
        self.send("POST", path, "application/json", body.to_string())
            .await
    }

    pub async fn patch(&self, path: &str, body: Value) -> Reply {
        self.send("PATCH", path, "application/json", body.to_string())
            .await
    }

    pub async fn form(&self, path: &str, fields: &[(&str, &str)]) -> Reply {
        let body = form_urlencoded::Serializer::new(String::new())
            .extend_pairs(fields)
            .finish();
        self.send("POST", path, "application/x-www-form-urlencoded", body)
            .await
    }

    /// Adds a record, and gives its ID.
    pub async fn add(&self, path: &str, body: Value) -> i64 {
        self.post(path, body).await.ok()["id"].as_i64().unwrap()
    }

    /// Sends one request from 50 tasks at once.
    pub async fn race(&self, path: &'static str, body: Value) -> Vec<Reply> {
        let racers = std::iter::repeat_n((self.clone(), body), 50);
        racers
            .map(|(caller, body)| async move { caller.post(path, body).await })
            .collect::<tokio::task::JoinSet<_>>()
            .join_all()
            .await
    }

    pub async fn start_login(&self, scope: &str) -> Value {
        self.form(
            "/oauth/device",
            &[
                ("client_id", "yuan"),
                ("scope", scope),
                ("device_name", "<b>desk</b>"),
            ],
        )
        .await
        .ok()
    }

    pub async fn poll(&self, login: &Value) -> Reply {
        self.form(
            "/oauth/token",
            &[
                ("grant_type", "urn:ietf:params:oauth:grant-type:device_code"),
                ("device_code", text(&login["device_code"])),
            ],
        )
        .await
    }

    pub async fn refresh(&self, tokens: &Value) -> Reply {
        self.form(
            "/oauth/token",
            &[
                ("grant_type", "refresh_token"),
                ("refresh_token", text(&tokens["refresh_token"])),
            ],
        )
        .await
    }

    pub async fn tokens(&self, scope: &str) -> Value {
        let login = self.start_login(scope).await;
        Browser::signed_in(self, &login["sign_in"])
            .await
            .decide(&login, "approve", scope)
            .await;
        self.poll(&login).await.ok()
    }

    pub async fn logged_in(&self, scope: &str) -> Self {
        self.bearing(&self.tokens(scope).await)
    }
}

pub struct Browser {
    pub caller: Caller,
    pub csrf: String,
}

impl Browser {
    pub async fn open(caller: &Caller) -> Self {
        Self::keeping_cookie(caller, &caller.get("/device").await).await
    }

    async fn keeping_cookie(caller: &Caller, reply: &Reply) -> Self {
        let caller = caller.with(
            "cookie",
            reply.header("set-cookie").split(';').next().unwrap(),
        );
        let page = caller.get("/device").await.text;
        Self {
            caller,
            csrf: page.split_once(r#"name="csrf" value=""#).unwrap().1[..64].to_owned(),
        }
    }

    pub async fn signed_in(caller: &Caller, sign_in: &Value) -> Self {
        let reply = Self::open(caller)
            .await
            .try_password(text(&sign_in["username"]), text(&sign_in["password"]))
            .await;
        assert_eq!(reply.status, 303, "{}", reply.text);
        Self::keeping_cookie(caller, &reply).await
    }

    pub async fn try_password(&self, name: &str, password: &str) -> Reply {
        self.submit("/sign-in", &[("username", name), ("password", password)])
            .await
    }

    pub async fn submit(&self, path: &str, fields: &[(&str, &str)]) -> Reply {
        self.caller
            .form(path, &[fields, &[("csrf", &self.csrf)]].concat())
            .await
    }

    pub async fn decide(&self, login: &Value, decision: &str, ticked: &str) -> Reply {
        let fields: Vec<_> = ticked
            .split_whitespace()
            .map(|scope| ("scope", scope))
            .chain([("decision", decision)])
            .collect();
        self.submit(&consent_page(login), &fields).await
    }
}

pub fn consent_page(login: &Value) -> String {
    format!("/device?user_code={}", text(&login["user_code"]))
}
