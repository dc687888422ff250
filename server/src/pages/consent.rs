//! The consent page. A code is looked up only for somebody who has signed in.

use askama::Template;
use axum::http::StatusCode;
use axum::response::Response;
use rusqlite::Connection;

use super::page::{Page, render};
use super::session;
use crate::Words;
use crate::auth::accounts::Account;
use crate::auth::device::Login;
use crate::auth::guesses;
use crate::auth::scope::{Action, Scope, Scopes};
use crate::problem::Outcome;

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

pub fn ask(page: &Page) -> Outcome<Response> {
    with_login(page, |_, account, login| {
        let allowed = account.role.scopes();
        let group = |class, title, action: Option<Action>| {
            let fits = |scope: &Scope| allowed.0.contains(scope).then_some(scope.1) == action;
            Group {
                class,
                title,
                grantable: action.is_some(),
                scopes: login.scopes.0.iter().copied().filter(fits).collect(),
            }
        };
        let mut groups = vec![
            group(
                "delete",
                Words("Delete, for good", "删除（不可恢复）"),
                Some(Action::Delete),
            ),
            group("write", Words("Make changes", "修改"), Some(Action::Write)),
            group("read", Words("Read", "查看"), Some(Action::Read)),
            group(
                "barred",
                Words(
                    "Asked for, but beyond your role",
                    "已申请，但超出你的角色权限",
                ),
                None,
            ),
        ];
        groups.retain(|group| !group.scopes.is_empty());
        render(
            StatusCode::OK,
            &Consent {
                page,
                account,
                login,
                groups,
            },
        )
    })
}

pub fn decide(page: &Page) -> Outcome<Response> {
    with_login(page, |db, account, login| {
        let approved = page.request.form("decision").as_deref() == Some("approve");
        let ticked = page
            .request
            .form_values("scope")
            .filter(|_| approved)
            .collect::<Vec<_>>()
            .join(" ");
        let granted = Scopes::parse(&ticked)
            .unwrap_or_default()
            .within(&login.scopes)
            .within(&account.role.scopes());
        login.decide(db, account, &granted)?;
        if granted.0.is_empty() {
            return page.notice(
                false,
                Words("Denied", "已拒绝"),
                Words(
                    "The device was given no access. You can close this page.",
                    "该设备没有获得任何权限。可以关闭此页面了。",
                ),
            );
        }
        page.notice(
            true,
            Words("Approved", "已授权"),
            Words(
                "Go back to your agent or terminal and carry on. You can close this page.",
                "请回到你的智能体或终端继续操作。可以关闭此页面了。",
            ),
        )
    })
}

/// Asks for whichever of the sign-in and the code is missing, and otherwise runs `then`.
fn with_login(
    page: &Page,
    then: impl FnOnce(&Connection, &Account, &Login) -> Outcome<Response>,
) -> Outcome<Response> {
    let Some(account) = &page.visitor.account else {
        return session::form(page);
    };
    let Some(code) = page
        .carried("user_code")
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
