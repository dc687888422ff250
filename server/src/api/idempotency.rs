//! `Idempotency-Key`. The reply is stored in the write's own transaction, so there is never one without the other.

use axum::http::StatusCode;
use rusqlite::{Connection, OptionalExtension, params};
use yuan_shared::now;

use super::reply::Reply;
use crate::auth::secret::digest;
use crate::database::seconds_from_now;
use crate::database::values::Values;
use crate::incoming::Incoming;
use crate::problem::{Problem, Result};

const KEPT_SECONDS: u32 = 30 * 24 * 3600;
const MAX_KEY_BYTES: usize = 255;

pub struct Key {
    account: i64,
    key_hash: String,
    request_hash: String,
}

impl Key {
    pub fn of(request: &Incoming, account: i64, input: &Values) -> Result<Option<Self>> {
        let Some(key) = request.head.headers.get("idempotency-key") else {
            return Ok(None);
        };
        if !(1..=MAX_KEY_BYTES).contains(&key.len()) {
            return Err(Problem::invalid(
                "Idempotency-Key",
                format!("must have 1 to {MAX_KEY_BYTES} bytes"),
            ));
        }
        let (method, path) = (&request.head.method, request.head.uri.path());
        Ok(Some(Self {
            account,
            key_hash: digest(key),
            request_hash: digest(format!("{method} {path} {}", input.fingerprint())),
        }))
    }

    /// Gives the stored reply, or else runs the write and stores its reply. A refusal does not spend the key.
    pub fn once(&self, db: &Connection, write: impl FnOnce() -> Result<Reply>) -> Result<Reply> {
        db.prepare_cached("DELETE FROM idempotency_keys WHERE expires_at <= ?")?
            .execute([now()])?;
        if let Some(reply) = self.stored_reply(db)? {
            return Ok(reply);
        }
        let reply = write()?;
        db.prepare_cached("INSERT INTO idempotency_keys VALUES (?, ?, ?, ?, ?, ?)")?
            .execute(params![
                self.account,
                self.key_hash,
                self.request_hash,
                reply.json,
                reply.version,
                seconds_from_now(KEPT_SECONDS)
            ])?;
        Ok(reply)
    }

    fn stored_reply(&self, db: &Connection) -> Result<Option<Reply>> {
        let mut find = db.prepare_cached(
            "SELECT request_hash, body, version FROM idempotency_keys WHERE account = ? AND key = ?",
        )?;
        let stored: Option<(String, _, _)> = find
            .query_row(params![self.account, self.key_hash], |row| row.try_into())
            .optional()?;
        let Some((request_hash, json, version)) = stored else {
            return Ok(None);
        };
        if request_hash != self.request_hash {
            return Err(Problem::new(
                StatusCode::UNPROCESSABLE_ENTITY,
                "idempotency_key_reused",
                "This Idempotency-Key was used for a different request.",
            ));
        }
        Ok(Some(Reply {
            json,
            version,
            replayed: true,
        }))
    }
}
