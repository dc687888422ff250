//! Work that runs beside the request that began it.

use yuan_shared::{Error, Result, Subtype, msg};

pub fn panicked() -> Error {
    Error::bug("the engine panicked")
}

/// A job was told to stop before this request was sent.
pub fn cancelled() -> Error {
    Error::new(Subtype::Cancelled, msg!("job.cancelled"))
}

/// Keeps work that waits on a disk off the runtime's threads.
pub async fn blocking<T: Send + 'static>(
    work: impl FnOnce() -> Result<T> + Send + 'static,
) -> Result<T> {
    tokio::task::spawn_blocking(work)
        .await
        .unwrap_or_else(|_| Err(panicked()))
}
