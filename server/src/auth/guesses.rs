//! Slows the guessing of passwords and codes. A try is counted before it is judged, so parallel tries gain nothing.

use rusqlite::{Connection, params};
use yuan_shared::now;

use super::secret::digest;
use crate::database::seconds_from_now;
use crate::problem::{Problem, Result};

const WINDOW_SECONDS: u32 = 15 * 60;

/// How many wrong tries one subject, such as an address, gets in a window.
pub struct Allowance {
    /// Hashed, since people type passwords into the name field.
    subject: String,
    max_tries: i64,
}

/// One address cannot lock a person out, and many addresses together still get few tries.
pub fn at_password(name: &str, address: &str) -> [Allowance; 3] {
    let name = name.to_lowercase();
    [
        (format!("pair {address} {name}"), 5),
        (format!("address {address}"), 30),
        (format!("name {name}"), 50),
    ]
    .map(|(subject, max_tries)| Allowance {
        subject: digest(subject),
        max_tries,
    })
}

pub fn at_code(account: i64) -> [Allowance; 1] {
    [Allowance {
        subject: format!("code {account}"),
        max_tries: 10,
    }]
}

pub fn spend(db: &Connection, allowances: &[Allowance]) -> Result<()> {
    db.execute("DELETE FROM guesses WHERE expires_at <= ?", [now()])?;
    for Allowance { subject, max_tries } in allowances {
        let sql = "INSERT INTO guesses VALUES (?, 1, ?)
                   ON CONFLICT DO UPDATE SET count = count + 1 RETURNING count, expires_at";
        let (count, expires_at): (i64, i64) = db.query_row(
            sql,
            params![subject, seconds_from_now(WINDOW_SECONDS)],
            |row| row.try_into(),
        )?;
        if count > *max_tries {
            return Err(Problem::too_many((expires_at - now()) / 1000 + 1));
        }
    }
    Ok(())
}

/// The try was right, so it does not count.
pub fn refund(db: &Connection, allowances: &[Allowance]) -> Result<()> {
    for allowance in allowances {
        let sql = "UPDATE guesses SET count = count - 1 WHERE subject = ?";
        db.execute(sql, [&allowance.subject])?;
    }
    Ok(())
}
