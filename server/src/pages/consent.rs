//! The consent page. A code is looked up only for somebody who has signed in.

use askama::Template;
use axum::http::StatusCode;
use axum::response::Response;
use rusqlite::Connection;

use super::page::{Page, render};
use super::session;
use crate::auth::accounts::Account;
use crate::auth::device::Login;
use crate::auth::guesses;
use crate::auth::scope::{Access, Scope, Scopes};
use crate::named::Named;
use crate::problem::Result;
use crate::words::Words;

#[derive(Template)]
#[template(path = "code.html")]
struct CodeForm<'a> {
    page: &'a Page<'a>,
    refused: bool,
}

#[derive(Template)]
#[template(path = "consent.html")]
struct Consent<'a> {
    page: &'a Page<'a>,
    account: &'a Account,
    login: &'a Login,
    groups: Vec<Group>,
}

struct Group {
    class: &'static str,
    title: Words,
    grantable: bool,
    scopes: Vec<Scope>,
}

/// The scopes that a login asks for, the most harmful first. Those that the role cannot grant come last.
fn groups(asked: &Scopes, allowed: &Scopes) -> Vec<Group> {
    let grantable = |access: Access, title| Group {
        class: access.name(),
        title,
        grantable: true,
        scopes: asked
            .within(allowed)
            .iter()
            .filter(|scope| scope.access == access)
            .collect(),
    };
    let barred = Group {
        class: "barred",
        title: Words::new(
            "Asked for, but beyond your role",
            "已申请，但超出你的角色权限",
        ),
        grantable: false,
        scopes: asked
            .iter()
            .filter(|scope| !allowed.contains(*scope))
            .collect(),
    };
    let mut groups = vec![
        grantable(
            Access::Delete,
            Words::new("Delete, for good", "删除（不可恢复）"),
        ),
        grantable(Access::Write, Words::new("Make changes", "修改")),
        grantable(Access::Read, Words::new("Read", "查看")),
        barred,
    ];
    groups.retain(|group| !group.scopes.is_empty());
    groups
}

pub fn ask(page: &Page) -> Result<Response> {
    with_login(page, |_, account, login| {
        let consent = Consent {
            page,
            account,
            login,
            groups: groups(&login.scopes, &account.role.scopes()),
        };
        render(StatusCode::OK, &consent)
    })
}

/// The scopes that were ticked, or none unless the login was approved.
fn approved_scopes(page: &Page) -> Scopes {
    if page.request.form("decision").as_deref() != Some("approve") {
        return Scopes::default();
    }
    let ticked: Vec<_> = page.request.form_values("scope").collect();
    Scopes::parse(&ticked.join(" ")).unwrap_or_default()
}

pub fn decide(page: &Page) -> Result<Response> {
    with_login(page, |db, account, login| {
        let granted = approved_scopes(page)
            .within(&login.scopes)
            .within(&account.role.scopes());
        login.decide(db, account, &granted)?;
        if granted.is_empty() {
            return page.notice(
                false,
                Words::new("Denied", "已拒绝"),
                Words::new(
                    "The device was given no access. You can close this page.",
                    "该设备没有获得任何权限。可以关闭此页面了。",
                ),
            );
        }
        page.notice(
            true,
            Words::new("Approved", "已授权"),
            Words::new(
                "Go back to your agent or terminal and carry on. You can close this page.",
                "请回到你的智能体或终端继续操作。可以关闭此页面了。",
            ),
        )
    })
}

/// Asks for whichever of the sign-in and the code is missing, and otherwise runs `then`.
fn with_login(
    page: &Page,
    then: impl FnOnce(&Connection, &Account, &Login) -> Result<Response>,
) -> Result<Response> {
    let Some(account) = &page.visitor.account else {
        return session::form(page);
    };
    let Some(code) = page
        .query_value("user_code")
        .or_else(|| page.request.form("user_code"))
    else {
        return render(
            StatusCode::OK,
            &CodeForm {
                page,
                refused: false,
            },
        );
    };
    let allowances = guesses::at_code(account.id);
    page.request.app.database.write(|db| {
        guesses::spend(db, &allowances)?;
        let Some(login) = Login::pending(db, &code)? else {
            return render(
                StatusCode::NOT_FOUND,
                &CodeForm {
                    page,
                    refused: true,
                },
            );
        };
        guesses::refund(db, &allowances)?;
        then(db, account, &login)
    })
}
