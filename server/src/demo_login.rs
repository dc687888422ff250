//! Logging in to the demo, which has no accounts and no listener until somebody does.

use std::net::{Ipv4Addr, TcpListener};
use std::sync::Arc;
use std::time::Duration;

use rusqlite::Connection;
use serde_json::{Value, json};

use crate::app::App;
use crate::auth::accounts::{Account, AccountKind};
use crate::auth::device;
use crate::auth::scope::Role;
use crate::problem::{Problem, Result};
use crate::{middleware, pages};

const ADMINISTRATOR: &str = "admin";

/// The sample administrator's sign-in. The account is made at the first login, so that reads never wait for a
/// password hash.
pub fn sign_in(db: &Connection) -> Result<Value> {
    let password = match db.query_row("SELECT demo_password FROM company", [], |row| row.get(0))? {
        Some(password) => password,
        None => {
            let password = AccountKind::Person.new_secret();
            let hash = AccountKind::Person.hash(&password);
            Account::create(db, AccountKind::Person, ADMINISTRATOR, Role::Admin, &hash)?;
            db.execute("UPDATE company SET demo_password = ?", [&password])?;
            password
        }
    };
    Ok(json!({"username": ADMINISTRATOR, "password": password}))
}

/// Makes sure that some process serves the consent page, and gives its origin. `db` is in a write transaction, which
/// keeps two processes from choosing two ports.
pub fn open_consent_page(app: &Arc<App>, db: &Connection) -> Result<String> {
    let origin = |port| format!("http://{}:{port}", Ipv4Addr::LOCALHOST);
    let bind = |port| TcpListener::bind((Ipv4Addr::LOCALHOST, port));
    let remembered: Option<u16> =
        db.query_row("SELECT demo_port FROM company", [], |row| row.get(0))?;
    let listener = match remembered {
        None => bind(0),
        Some(port) => match bind(port) {
            Ok(listener) => Ok(listener),
            // A pending login links to this port, so the process that holds it is serving the page.
            Err(_) if device::any_pending(db)? => return Ok(origin(port)),
            Err(_) => bind(0),
        },
    };
    let port = listener
        .and_then(|listener| serve_while_pending(app, listener))
        .map_err(|cause| {
            Problem::conflict(
                "no_consent_page",
                format!("The consent page cannot listen on loopback: {cause}"),
            )
        })?;
    db.execute(
        "UPDATE company SET demo_port = ?1 WHERE demo_port IS NOT ?1",
        [port],
    )?;
    Ok(origin(port))
}

fn serve_while_pending(app: &Arc<App>, listener: TcpListener) -> std::io::Result<u16> {
    let port = listener.local_addr()?.port();
    listener.set_nonblocking(true)?;
    let server = axum::serve(
        tokio::net::TcpListener::from_std(listener)?,
        middleware::wrap(app, pages::routes()),
    );
    let shutdown = until_nothing_is_pending(app.clone());
    tokio::spawn(server.with_graceful_shutdown(shutdown).into_future());
    Ok(port)
}

async fn until_nothing_is_pending(app: Arc<App>) {
    loop {
        tokio::time::sleep(Duration::from_secs(1)).await;
        let app = app.clone();
        let pending = tokio::task::spawn_blocking(move || app.database.read(device::any_pending));
        if !matches!(pending.await, Ok(Ok(true))) {
            return;
        }
    }
}
