//! The service with the sample company in it, inside the calling process.

use std::net::{Ipv4Addr, TcpListener};
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use rusqlite::Connection;
use serde_json::{Value, json};
use yuan_shared::{DEMO_ORIGIN, files};

use crate::app::{App, Audience, Settings};
use crate::auth::accounts::{Account, Kind};
use crate::auth::device;
use crate::auth::scope::Role;
use crate::database::Database;
use crate::problem::{Outcome, Problem};
use crate::{pages, sample};

const ADMINISTRATOR: &str = "admin";

#[derive(Clone)]
pub struct Demo(Arc<App>);

impl Demo {
    /// Opens `folder/demo.db`, making it on first use. Without a folder, the company lives in memory.
    pub fn open(folder: Option<&Path>) -> yuan_shared::Result<Self> {
        let fill = |db: &Connection| {
            db.execute(
                "INSERT INTO company (name, time_zone) VALUES (?, ?)",
                [sample::COMPANY, sample::TIME_ZONE],
            )?;
            sample::fill(db, sample::ASSETS)
        };
        let database = match folder.map(|folder| folder.join("demo.db")) {
            None => Database::in_memory(&fill)?,
            Some(path) => {
                if !path.exists() {
                    let _only_maker = files::lock(&path.with_extension("lock"))?;
                    if !path.exists() {
                        Database::create(&path, &fill)?;
                    }
                }
                Database::open(&path)?
            }
        };
        let settings = Settings {
            audience: Audience::Demo,
            public_origin: Some(DEMO_ORIGIN.into()),
            poll_seconds: 1,
            rate_limit: 0,
            login_rate_limit: 0,
            ..Settings::default()
        };
        App::new(database, settings).map(Self)
    }

    pub fn router(&self) -> axum::Router {
        self.0.router()
    }
}

/// The sample administrator, who is made at the first login so that reading never pays for a password hash.
pub fn sign_in(db: &Connection) -> Outcome<Value> {
    let password = match db.query_row("SELECT demo_password FROM company", [], |row| row.get(0))? {
        Some(password) => password,
        None => {
            let password = Kind::Person.new_secret();
            Account::create(
                db,
                Kind::Person,
                ADMINISTRATOR,
                Role::Admin,
                &Kind::Person.hash(&password),
            )?;
            db.execute("UPDATE company SET demo_password = ?", [&password])?;
            password
        }
    };
    Ok(json!({"username": ADMINISTRATOR, "password": password}))
}

/// Sees that some process serves the consent page, and gives its origin. `db` is in a write transaction, which keeps
/// two processes from choosing two ports.
pub fn open_consent_page(app: &Arc<App>, db: &Connection) -> Outcome<String> {
    let origin = |port| format!("http://{}:{port}", Ipv4Addr::LOCALHOST);
    let bind = |port| TcpListener::bind((Ipv4Addr::LOCALHOST, port));
    let remembered: Option<u16> =
        db.query_row("SELECT demo_port FROM company", [], |row| row.get(0))?;
    let listener = match remembered.map(|port| (port, bind(port))) {
        Some((_, Ok(listener))) => Ok(listener),
        // A link to this port is out, so whoever holds it is serving the page.
        Some((port, Err(_))) if device::any_pending(db)? => return Ok(origin(port)),
        _ => bind(0),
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
        app.serve(pages::routes()),
    );
    let app = app.clone();
    let nothing_pending = async move {
        loop {
            tokio::time::sleep(Duration::from_secs(1)).await;
            let app = app.clone();
            if !matches!(
                tokio::task::spawn_blocking(move || app.database.read(device::any_pending)).await,
                Ok(Ok(true))
            ) {
                break;
            }
        }
    };
    tokio::spawn(server.with_graceful_shutdown(nothing_pending).into_future());
    Ok(port)
}
