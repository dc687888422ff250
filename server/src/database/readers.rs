//! Connections that read, kept between requests because opening one parses the schema.

use std::ops::Deref;
use std::sync::{Arc, Mutex};

use rusqlite::{Connection, Result};
use yuan_shared::locked;

/// As many as there can be requests at once. More are open only while views hold them.
const MAX_IDLE: usize = 16;

#[derive(Clone)]
pub struct Readers {
    idle: Arc<Mutex<Vec<Connection>>>,
}

/// A connection inside a transaction, which sees the database as it was at the first query.
pub struct Reader {
    /// Taken only when the reader is dropped.
    connection: Option<Connection>,
    readers: Readers,
}

impl Readers {
    pub fn new(first: Connection) -> Self {
        Self {
            idle: Arc::new(Mutex::new(vec![first])),
        }
    }

    /// `connect` is called if no connection is idle.
    pub fn begin(&self, connect: impl FnOnce() -> Result<Connection>) -> Result<Reader> {
        let idle = locked(&self.idle).pop();
        let connection = match idle {
            Some(connection) => connection,
            None => connect()?,
        };
        connection.execute_batch("BEGIN")?;
        Ok(Reader {
            connection: Some(connection),
            readers: self.clone(),
        })
    }
}

impl Deref for Reader {
    type Target = Connection;

    fn deref(&self) -> &Connection {
        self.connection.as_ref().expect("it is not dropped yet")
    }
}

impl Drop for Reader {
    fn drop(&mut self) {
        if let Some(connection) = self.connection.take()
            && connection.execute_batch("ROLLBACK").is_ok()
        {
            let mut idle = locked(&self.readers.idle);
            if idle.len() < MAX_IDLE {
                idle.push(connection);
            }
        }
    }
}
