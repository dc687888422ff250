//! Where logins are kept. A private file for each says which store holds it, so no shell mistakes it for absent.

mod keychain;
pub mod record;

use std::collections::{HashMap, HashSet};
use std::fs::File;
use std::path::PathBuf;
use std::sync::Mutex;
use std::time::{Duration, Instant};

use serde::{Deserialize, Serialize};
use yuan_shared::backend::{Caller, Keychain};
use yuan_shared::call::Account;
use yuan_shared::report::CredentialStore;
use yuan_shared::{Error, Home, Result, Subtype, files, locked, msg};

use self::record::Record;
use crate::task::blocking;

/// Longer than a request may stay silent, since that is what a holder waits for.
const LOCK_TIMEOUT: Duration = Duration::from_secs(45);
const LOCK_RETRY: Duration = Duration::from_millis(5);

pub struct Vault {
    home: Home,
    keychain: Keychain,
    /// What was last read from the keychain, by entry name. A name is never reused.
    remembered: Mutex<HashMap<Key, (String, Record)>>,
    /// The pending logins that this process polls in the background.
    pub watched: Mutex<HashSet<Key>>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Key {
    pub service: String,
    pub profile: String,
}

/// The right to change one login.
pub struct Lock {
    key: Key,
    _file: File,
}

#[derive(Serialize, Deserialize)]
struct Card {
    pending: bool,
    held: Held,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Held {
    File(Box<Record>),
    Keychain { entry: String, parts: usize },
}

impl Card {
    fn names(&self, wanted: &str) -> bool {
        matches!(&self.held, Held::Keychain { entry, .. } if entry == wanted)
    }
}

impl Key {
    pub fn of(account: &Account) -> Self {
        Self {
            service: account.service.name.clone(),
            profile: account.profile.clone(),
        }
    }
}

impl Vault {
    pub fn new(home: Home, keychain: Keychain) -> Self {
        Self {
            home,
            keychain,
            remembered: Mutex::default(),
            watched: Mutex::default(),
        }
    }

    /// A caller with this process's own keychain, for work that has no other.
    pub fn own_caller(&self) -> Caller {
        Caller {
            keychain: self.keychain.clone(),
            ..Caller::default()
        }
    }

    pub fn device_id(&self) -> Result<String> {
        let path = self.home.root()?.join("device-id");
        let read = || {
            files::read(&path).map(|id| id.map(|id| String::from_utf8_lossy(&id).trim().to_owned()))
        };
        if let Some(id) = read()? {
            return Ok(id);
        }
        let _lock = files::lock(&self.home.run()?.join("device-id.lock"))?;
        let id = read()?.unwrap_or_else(|| uuid::Uuid::new_v4().to_string());
        files::write(&path, id.as_bytes()).map(|()| id)
    }

    fn path(&self, key: &Key) -> Result<PathBuf> {
        Ok(self
            .home
            .credentials()?
            .join(&key.service)
            .join(format!("{}.json", key.profile)))
    }

    fn card(&self, key: &Key) -> Result<Option<Card>> {
        self.path(key)
            .ok()
            .map_or(Ok(None), |path| files::read_json(&path))
    }

    pub fn profiles(&self, service: &str) -> Result<Vec<Key>> {
        let names = self.home.credentials().map_or(Ok(Vec::new()), |folder| {
            files::names_in(&folder.join(service))
        })?;
        let key = |name: &String| {
            Some(Key {
                service: service.into(),
                profile: name.strip_suffix(".json")?.into(),
            })
        };
        Ok(names.iter().filter_map(key).collect())
    }

    pub fn pending(&self) -> Vec<Key> {
        let services = self
            .home
            .credentials()
            .and_then(|folder| files::names_in(&folder))
            .unwrap_or_default();
        let keys = services
            .iter()
            .flat_map(|service| self.profiles(service).unwrap_or_default());
        keys.filter(|key| self.is_pending(key)).collect()
    }

    pub fn is_pending(&self, key: &Key) -> bool {
        matches!(self.card(key), Ok(Some(Card { pending: true, .. })))
    }

    pub fn store_of(&self, key: &Key) -> Result<Option<CredentialStore>> {
        Ok(self.card(key)?.map(|card| match card.held {
            Held::File(_) => CredentialStore::File,
            Held::Keychain { .. } => CredentialStore::Keychain,
        }))
    }

    fn require_keychain(&self, caller: &Caller) -> Result<()> {
        match &caller.keychain {
            Keychain::None => Err(Error::new(
                Subtype::CredentialStore,
                msg!("auth.keychain_absent"),
            )),
            own if *own == self.keychain => Ok(()),
            _ => Err(Error::new(
                Subtype::OtherKeychain,
                msg!("auth.other_keychain"),
            )),
        }
    }

    pub async fn load(&self, caller: &Caller, key: &Key) -> Result<Record> {
        loop {
            let (entry, parts) = match self.card(key)?.map(|card| card.held) {
                None => return Ok(Record::default()),
                Some(Held::File(record)) => return Ok(*record),
                Some(Held::Keychain { entry, parts }) => (entry, parts),
            };
            self.require_keychain(caller)?;
            if let Some((_, record)) = locked(&self.remembered)
                .get(key)
                .filter(|(known, _)| *known == entry)
            {
                return Ok(record.clone());
            }
            match keychain::read(entry.clone(), parts).await {
                Ok(Some(bytes)) => {
                    let record: Record = serde_json::from_slice(&bytes)
                        .map_err(|cause| keychain::unreadable(&cause))?;
                    locked(&self.remembered).insert(key.clone(), (entry, record.clone()));
                    return Ok(record);
                }
                // Another process may have replaced the entry since the card was read.
                _ if !self.card(key)?.is_some_and(|card| card.names(&entry)) => {}
                Err(error) => return Err(error),
                Ok(None) => {
                    let message = msg!("auth.keychain_lost", path = self.path(key)?.display());
                    return Err(Error::new(Subtype::CredentialStore, message));
                }
            }
        }
    }

    pub async fn lock(&self, key: &Key) -> Result<Lock> {
        let path = self
            .home
            .run()?
            .join(format!("login.{}.{}.lock", key.service, key.profile));
        let started = Instant::now();
        while started.elapsed() < LOCK_TIMEOUT {
            if let Some(file) = files::try_lock(&path)? {
                return Ok(Lock {
                    key: key.clone(),
                    _file: file,
                });
            }
            tokio::time::sleep(LOCK_RETRY).await;
        }
        Err(Error::new(
            Subtype::CredentialStore,
            msg!("auth.locked", path = path.display()),
        )
        .retryable())
    }

    /// A login stays in the store where it began.
    pub async fn save(
        &self,
        caller: &Caller,
        Lock { key, .. }: &Lock,
        record: &Record,
    ) -> Result<()> {
        let before = self.card(key)?.map(|card| card.held);
        let in_keychain = match &before {
            Some(Held::File(_)) => false,
            None if caller.keychain == Keychain::None => false,
            None => {
                self.require_keychain(caller)?;
                keychain::exists().await?
            }
            Some(Held::Keychain { .. }) => {
                self.require_keychain(caller)?;
                true
            }
        };
        let held = if in_keychain {
            let entry = format!(
                "{}/{}/{}",
                key.service,
                key.profile,
                uuid::Uuid::new_v4().simple()
            );
            let parts = keychain::write(
                entry.clone(),
                serde_json::to_vec(record).map_err(Error::bug)?,
            )
            .await?;
            locked(&self.remembered).insert(key.clone(), (entry.clone(), record.clone()));
            Held::Keychain { entry, parts }
        } else {
            Held::File(record.clone().into())
        };
        let path = self.path(key)?;
        let card = Card {
            pending: record.pending.is_some(),
            held,
        };
        blocking(move || files::write_json(&path, &card)).await?;
        if let Some(Held::Keychain { entry, parts }) = before {
            // The new entry is in use, and a leftover one is harmless.
            let _ = keychain::delete(entry, parts).await;
        }
        Ok(())
    }

    pub async fn delete(&self, Lock { key, .. }: &Lock) -> Result<()> {
        if let Some(Card {
            held: Held::Keychain { entry, parts },
            ..
        }) = self.card(key)?
        {
            keychain::delete(entry, parts).await?;
        }
        locked(&self.remembered).remove(key);
        files::remove(&self.path(key)?)
    }
}
