//! The service with the sample company in it, inside the calling process.

use std::path::Path;
use std::sync::Arc;

use rusqlite::Connection;
use yuan_shared::{DEMO_ORIGIN, Result, files};

use crate::app::App;
use crate::database::{Database, insert_company};
use crate::router::router;
use crate::sample;
use crate::settings::{Audience, Settings};

#[derive(Clone)]
pub struct Demo {
    pub(crate) app: Arc<App>,
}

impl Demo {
    /// Opens `folder/demo.db`, making it on first use. Without a folder, the company lives in memory.
    pub fn open(folder: Option<&Path>) -> Result<Self> {
        let database = match folder {
            Some(folder) => open_or_create(&folder.join("demo.db"))?,
            None => Database::in_memory(&fill)?,
        };
        let settings = Settings {
            audience: Audience::Demo,
            public_origin: Some(DEMO_ORIGIN.into()),
            poll_seconds: 1,
            rate_limit: 0,
            login_rate_limit: 0,
            ..Settings::default()
        };
        Ok(Self {
            app: App::new(database, settings)?,
        })
    }

    pub fn router(&self) -> axum::Router {
        router(&self.app)
    }
}

fn open_or_create(path: &Path) -> Result<Database> {
    if !path.exists() {
        let _lock = files::lock(&path.with_extension("lock"))?;
        // Another process may have made it while this one waited for the lock.
        if !path.exists() {
            Database::create(path, &fill)?;
        }
    }
    Database::open(path)
}

fn fill(db: &Connection) -> rusqlite::Result<()> {
    insert_company(db, sample::COMPANY, sample::TIME_ZONE)?;
    sample::fill(db, sample::ASSETS)
}
