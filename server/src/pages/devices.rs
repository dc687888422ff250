//! A person's devices, each of which they can revoke.

use askama::Template;
use axum::http::StatusCode;
use axum::response::Response;
use rusqlite::params;
use yuan_shared::now;

use super::page::{Page, render};
use super::session;
use crate::auth::scope::Scopes;
use crate::problem::Result;

#[derive(Template)]
#[template(path = "devices.html")]
struct Devices<'a> {
    page: &'a Page<'a>,
    grants: Vec<Grant>,
}

struct Grant {
    id: i64,
    client: String,
    device_name: String,
    scopes: Scopes,
    approved: String,
    renewed: String,
}

pub fn list(page: &Page) -> Result<Response> {
    let Some(account) = &page.visitor.account else {
        return session::form(page);
    };
    let app = &page.request.app;
    let local = |instant| {
        app.time_zone
            .to_datetime(jiff::Timestamp::from_millisecond(instant).unwrap_or_default())
            .strftime("%F %R")
            .to_string()
    };
    let read = |row: &rusqlite::Row| {
        Ok(Grant {
            id: row.get("id")?,
            client: row.get("client")?,
            device_name: row.get("device_name")?,
            scopes: row
                .get::<_, Scopes>("scope")?
                .within(&account.role.scopes()),
            approved: local(row.get("created_at")?),
            renewed: local(row.get("renewed_at")?),
        })
    };
    let sql = "SELECT * FROM grants WHERE account = ? AND expires_at > ? ORDER BY renewed_at DESC";
    let grants = app.database.read(|db| {
        db.prepare(sql)?
            .query_map([account.id, now()], read)?
            .collect::<rusqlite::Result<_>>()
    })?;
    render(StatusCode::OK, &Devices { page, grants })
}

pub fn revoke(page: &Page) -> Result<Response> {
    if let Some(account) = &page.visitor.account {
        let sql = "DELETE FROM grants WHERE id = ? AND account = ?";
        page.request
            .app
            .database
            .write(|db| db.execute(sql, params![page.request.form("grant"), account.id]))?;
    }
    Ok(page.redirect_to_destination())
}
