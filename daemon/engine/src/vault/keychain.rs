//! The system keychain. Every call to it is bounded, since a locked one waits for a person.

use std::sync::Arc;
use std::time::Duration;

use keyring_core::{CredentialStore, Entry, Error as KeyringError};
use yuan_shared::{Error, Result, Subtype, msg};

const TIMEOUT: Duration = Duration::from_secs(5);
/// Windows holds 2,560 bytes in an entry.
const PART_BYTES: usize = if cfg!(windows) { 2400 } else { usize::MAX };

fn connect() -> keyring_core::Result<Arc<CredentialStore>> {
    #[cfg(target_os = "macos")]
    use apple_native_keyring_store::keychain::Store;
    #[cfg(windows)]
    use windows_native_keyring_store::Store;
    #[cfg(all(unix, not(target_os = "macos")))]
    use zbus_secret_service_keyring_store::Store;
    Ok(Store::new()?)
}

/// Runs on a thread of its own, which a process need not wait for when it exits.
async fn bounded<T: Send + 'static>(
    work: impl FnOnce() -> keyring_core::Result<T> + Send + 'static,
) -> Result<T> {
    let (sender, receiver) = tokio::sync::oneshot::channel();
    std::thread::spawn(move || sender.send(work()));
    match tokio::time::timeout(TIMEOUT, receiver).await {
        Ok(Ok(result)) => result.map_err(|cause| unreadable(&cause)),
        _ => Err(Error::new(
            Subtype::CredentialStore,
            msg!("auth.keychain_silent", seconds = TIMEOUT.as_secs()),
        )),
    }
}

pub fn unreadable(cause: &dyn std::fmt::Display) -> Error {
    Error::new(
        Subtype::CredentialStore,
        msg!("auth.keychain_failed", cause = cause),
    )
}

fn entry(store: &Arc<CredentialStore>, name: &str, part: usize) -> keyring_core::Result<Entry> {
    Entry::new_in_store(store, "yuan", &format!("{name}/{part}"))
}

/// Whether there is a keychain at all, locked or not.
pub async fn exists() -> Result<bool> {
    bounded(|| Ok(connect().is_ok())).await
}

/// Returns how many parts it took.
pub async fn write(name: String, secret: Vec<u8>) -> Result<usize> {
    bounded(move || {
        let store = connect()?;
        let mut parts = secret.chunks(PART_BYTES).enumerate();
        parts.try_fold(0, |_, (part, bytes)| {
            entry(&store, &name, part)?
                .set_secret(bytes)
                .map(|()| part + 1)
        })
    })
    .await
}

pub async fn read(name: String, parts: usize) -> Result<Option<Vec<u8>>> {
    bounded(move || {
        let store = connect()?;
        match (0..parts)
            .map(|part| entry(&store, &name, part)?.get_secret())
            .collect::<Result<Vec<_>, _>>()
        {
            Err(KeyringError::NoEntry) => Ok(None),
            parts => Ok(Some(parts?.concat())),
        }
    })
    .await
}

pub async fn delete(name: String, parts: usize) -> Result<()> {
    bounded(move || {
        let store = connect()?;
        (0..parts).try_for_each(
            |part| match entry(&store, &name, part)?.delete_credential() {
                Err(KeyringError::NoEntry) => Ok(()),
                deleted => deleted,
            },
        )
    })
    .await
}
