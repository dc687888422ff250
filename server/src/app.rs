//! The state that all requests to one running service share.

use std::sync::Arc;

use jiff::tz::TimeZone;
use tokio::sync::Semaphore;
use yuan_shared::{Error, Result, Subtype, msg};

use crate::database::matches::Matches;
use crate::database::{Database, storage_failed};
use crate::rate_limit::RateLimiter;
use crate::settings::Settings;
use crate::snapshots::Snapshots;

/// Bounds threads, database connections, and the memory that password hashing takes.
const MAX_CONCURRENT_REQUESTS: usize = 16;

pub struct App {
    pub database: Arc<Database>,
    pub settings: Settings,
    pub company: String,
    pub time_zone: TimeZone,
    pub matches: Matches,
    pub snapshots: Snapshots,
    /// By account.
    pub rate_limiter: RateLimiter,
    /// By address, for requests that come before a login.
    pub login_rate_limiter: RateLimiter,
    pub request_permits: Arc<Semaphore>,
}

impl App {
    pub fn new(database: Database, settings: Settings) -> Result<Arc<Self>> {
        let sql = "SELECT name, time_zone FROM company";
        let (company, time_zone): (String, String) = database
            .read(|db| db.query_row(sql, [], |row| row.try_into()))
            .map_err(storage_failed)?;
        let database = Arc::new(database);
        Ok(Arc::new(Self {
            snapshots: Snapshots::new(database.clone()),
            database,
            company,
            time_zone: parse_time_zone(&time_zone)?,
            matches: Matches::default(),
            rate_limiter: RateLimiter::new(settings.rate_limit),
            login_rate_limiter: RateLimiter::new(settings.login_rate_limit),
            request_permits: Arc::new(Semaphore::new(MAX_CONCURRENT_REQUESTS)),
            settings,
        }))
    }

    /// The date in the company's time zone.
    pub fn today(&self) -> String {
        let now = self.time_zone.to_datetime(jiff::Timestamp::now());
        now.date().to_string()
    }
}

pub fn parse_time_zone(name: &str) -> Result<TimeZone> {
    let parsed = jiff::fmt::temporal::DateTimeParser::new().parse_time_zone(name);
    parsed.map_err(|_| {
        Error::new(
            Subtype::InvalidValue,
            msg!("server.unknown_time_zone", name = name),
        )
    })
}
