//! What every page has: a language, a visitor, and protection from other sites.

use std::sync::Arc;

use askama::Template;
use axum::http::{HeaderValue, Method, StatusCode, header};
use axum::response::{Html, IntoResponse, Redirect, Response};
use axum::routing::{MethodFilter, MethodRouter};

use super::visitor::Visitor;
use crate::app::App;
use crate::auth::scope::Role;
use crate::incoming::{Incoming, route};
use crate::problem::{Problem, Result};
use crate::words::Words;

const CONTENT_SECURITY_POLICY: &str = "default-src 'none'; style-src 'unsafe-inline'; img-src data:; \
    form-action 'self'; frame-ancestors 'none'; base-uri 'none'";

pub struct Page<'a> {
    pub request: &'a Incoming,
    pub visitor: Visitor,
    pub chinese: bool,
}

#[derive(Template)]
#[template(path = "notice.html")]
struct Notice<'a> {
    page: &'a Page<'a>,
    good: bool,
    title: &'a str,
    text: &'a str,
}

pub fn page(
    method: MethodFilter,
    handler: fn(&Page) -> Result<Response>,
) -> MethodRouter<Arc<App>> {
    route(method, move |request| serve(request, handler))
}

fn serve(request: &Incoming, handler: fn(&Page) -> Result<Response>) -> Result<Response> {
    let page = Page {
        request,
        visitor: Visitor::of(request)?,
        chinese: prefers_chinese(request),
    };
    let handle = || {
        request.app.login_rate_limiter.admit(&request.address())?;
        page.refuse_forgery()?;
        handler(&page)
    };
    let mut response = handle().or_else(|problem| page.error_page(&problem))?;
    let headers = response.headers_mut();
    for (name, value) in [
        (header::CONTENT_SECURITY_POLICY, CONTENT_SECURITY_POLICY),
        (header::X_FRAME_OPTIONS, "DENY"),
        (header::REFERRER_POLICY, "same-origin"),
    ] {
        headers.insert(name, HeaderValue::from_static(value));
    }
    if page.visitor.is_new {
        headers
            .entry(header::SET_COOKIE)
            .or_insert(page.visitor.cookie(request)?);
    }
    Ok(response)
}

fn prefers_chinese(request: &Incoming) -> bool {
    let chosen = request
        .query()
        .find(|(name, _)| name == "lang")
        .map(|(_, language)| language);
    let preferences = chosen
        .as_deref()
        .or(request.header("accept-language"))
        .unwrap_or_default();
    preferences
        .split(',')
        .map(str::trim)
        .find(|language| language.starts_with("zh") || language.starts_with("en"))
        .is_some_and(|language| language.starts_with("zh"))
}

impl Page<'_> {
    pub fn say(&self, en: &'static str, zh: &'static str) -> &'static str {
        if self.chinese { zh } else { en }
    }

    pub fn words(&self, words: Words) -> &'static str {
        self.say(words.en, words.zh)
    }

    pub fn role(&self, role: &Role) -> &'static str {
        match role {
            Role::Viewer => self.say("viewer", "查看者"),
            Role::Operator => self.say("operator", "操作员"),
            Role::Admin => self.say("administrator", "管理员"),
        }
    }

    pub fn query_value(&self, name: &str) -> Option<String> {
        self.request
            .query()
            .find(|(key, value)| key == name && !value.is_empty())
            .map(|(_, value)| value.into_owned())
    }

    /// The page that the visitor came for. Only these two are possible, so no link can redirect elsewhere.
    pub fn destination(&self) -> &'static str {
        if self.request.head.uri.path() == "/devices" || self.query_value("for").is_some() {
            "/devices"
        } else {
            "/device"
        }
    }

    /// An address on this site that keeps the language, the code and the destination.
    pub fn link(&self, path: &str) -> String {
        self.link_in(self.say("en", "zh"), path)
    }

    pub fn in_other_language(&self) -> String {
        self.link_in(self.say("zh", "en"), self.destination())
    }

    fn link_in(&self, language: &str, path: &str) -> String {
        let mut query = form_urlencoded::Serializer::new(String::new());
        query.append_pair("lang", language);
        if let Some(code) = self.query_value("user_code") {
            query.append_pair("user_code", &code);
        }
        if path.starts_with("/sign-") && self.destination() == "/devices" {
            query.append_pair("for", "devices");
        }
        format!("{path}?{}", query.finish())
    }

    pub fn redirect_to_destination(&self) -> Response {
        Redirect::to(&self.link(self.destination())).into_response()
    }

    pub fn notice(&self, good: bool, title: Words, text: Words) -> Result<Response> {
        render(
            StatusCode::OK,
            &Notice {
                page: self,
                good,
                title: self.words(title),
                text: self.words(text),
            },
        )
    }

    /// Another port of the same host can set cookies, so `Sec-Fetch-Site` is checked as well as the CSRF token.
    fn refuse_forgery(&self) -> Result<()> {
        let from_here = matches!(
            self.request.header("sec-fetch-site"),
            None | Some("same-origin")
        );
        if self.request.head.method != Method::POST
            || (from_here && self.request.form("csrf") == Some(self.visitor.csrf()))
        {
            return Ok(());
        }
        Err(Problem::new(
            StatusCode::FORBIDDEN,
            "forged",
            "The form did not come from this site.",
        ))
    }

    fn error_page(&self, problem: &Problem) -> Result<Response> {
        let (title, text) = match problem.status {
            StatusCode::TOO_MANY_REQUESTS => (
                Words::new("Too many tries", "尝试次数过多"),
                Words::new(
                    "Wait up to 15 minutes, then try again.",
                    "请稍后再试，最多需要等待 15 分钟。",
                ),
            ),
            StatusCode::FORBIDDEN => (
                Words::new("This form has expired", "页面已失效"),
                Words::new(
                    "Nothing was changed. Open the link again.",
                    "没有做任何更改。请重新打开链接。",
                ),
            ),
            _ => (
                Words::new("Something went wrong", "出错了"),
                Words::new(
                    "Nothing was changed. Try again in a moment.",
                    "没有做任何更改。请稍后重试。",
                ),
            ),
        };
        self.notice(false, title, text)
            .map(|body| problem.with_body(body))
    }
}

pub fn render(status: StatusCode, template: &impl Template) -> Result<Response> {
    Ok((status, Html(template.render().map_err(Problem::internal)?)).into_response())
}
