//! `Idempotency-Key`. The answer is stored in the write's own transaction, so there is never one without the other.

use axum::http::StatusCode;
use rusqlite::{Connection, OptionalExtension, params};
use yuan_shared::now;

use super::operation::Answer;
use crate::auth::secret::digest;
use crate::database::row::Row;
use crate::database::seconds_from_now;
use crate::incoming::Incoming;
use crate::problem::{Outcome, Problem};

const KEPT_SECONDS: u32 = 30 * 24 * 3600;
const MAX_KEY_BYTES: usize = 255;

pub struct Key<'a> {
    account: i64,
    key: &'a [u8],
    request_hash: String,
}

impl<'a> Key<'a> {
    pub fn of(request: &'a Incoming, account: i64, input: &Row) -> Outcome<Option<Self>> {
        let Some(key) = request
            .head
            .headers
            .get("idempotency-key")
            .map(|value| value.as_bytes())
        else {
            return Ok(None);
        };
        if !(1..=MAX_KEY_BYTES).contains(&key.len()) {
            return Err(Problem::invalid(
                "Idempotency-Key",
                format!("must have 1 to {MAX_KEY_BYTES} bytes"),
            ));
        }
        let request_hash = digest(format!(
            "{} {} {}",
            request.head.method,
            request.head.uri.path(),
            input.fingerprint()
        ));
        Ok(Some(Self {
            account,
            key,
            request_hash,
        }))
    }

    /// The answer, and whether it is an earlier one. A refusal changes nothing, so it does not spend the key.
    pub fn once(
        &self,
        db: &Connection,
        run: impl FnOnce(&Connection) -> Outcome<Answer>,
    ) -> Outcome<(Answer, bool)> {
        let key = digest(self.key);
        db.prepare_cached("DELETE FROM idempotency_keys WHERE expires_at <= ?")?
            .execute([now()])?;
        let mut find = db
            .prepare_cached("SELECT request_hash, body, version FROM idempotency_keys WHERE account = ? AND key = ?")?;
        let earlier: Option<(String, _, _)> = find
            .query_row(params![self.account, key], |row| row.try_into())
            .optional()?;
        match earlier {
            Some((hash, json, version)) if hash == self.request_hash => {
                Ok((Answer { json, version }, true))
            }
            Some(_) => Err(Problem::new(
                StatusCode::UNPROCESSABLE_ENTITY,
                "idempotency_key_reused",
                "This Idempotency-Key was used for a different request.",
            )),
            None => {
                let answer = run(db)?;
                let stored = params![
                    self.account,
                    key,
                    self.request_hash,
                    answer.json,
                    answer.version,
                    seconds_from_now(KEPT_SECONDS)
                ];
                db.prepare_cached("INSERT INTO idempotency_keys VALUES (?, ?, ?, ?, ?, ?)")?
                    .execute(stored)?;
                Ok((answer, false))
            }
        }
    }
}
