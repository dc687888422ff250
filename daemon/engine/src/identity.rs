//! Who a call is made as.

use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};
use yuan_shared::call::Account;
use yuan_shared::report::LoginMethod;
use yuan_shared::{Error, Secret, Subtype, msg};

use crate::vault::record::Grant;

const ANONYMOUS: &str = "anonymous";

/// A refresh never changes it. A new login does, unless the service names the same person.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Identity {
    /// As the audit log shows it.
    pub label: String,
    pub profile: String,
    /// Who the service says that it is.
    pub person: Option<String>,
    /// The device login's own ID.
    pub login: Option<String>,
}

impl Identity {
    pub fn of(account: &Account, grant: Option<&Grant>) -> Self {
        let profile = account.profile.clone();
        let label = match (&account.token, grant) {
            (Some(token), _) => format!("environment:token-{}", mark(token)),
            (None, None) => ANONYMOUS.into(),
            (None, Some(grant)) => match (&grant.user, grant.method, &grant.login) {
                (Some(user), ..) => format!("{profile}:{user}"),
                (None, LoginMethod::Token, _) => format!("{profile}:token-{}", mark(&grant.access)),
                (None, _, Some(login)) => format!("{profile}:{login}"),
                (None, _, None) => profile.clone(),
            },
        };
        Self {
            label,
            profile,
            person: grant.and_then(|grant| grant.user.clone()),
            login: grant.and_then(|grant| grant.login.clone()),
        }
    }

    pub fn is_anonymous(&self) -> bool {
        self.label == ANONYMOUS
    }

    /// Refuses to go on as `now` with work that `self` began.
    pub fn require_same(&self, now: &Self) -> Result<(), Error> {
        // A login gets its person's name a moment after it is stored.
        if self.label == now.label || (self.login.is_some() && self.login == now.login) {
            return Ok(());
        }
        Err(Error::new(
            Subtype::IdentityChanged,
            msg!(
                "auth.identity_changed",
                before = self.label,
                now = now.label
            ),
        ))
    }
}

/// Tells tokens apart, and is too short to find one by.
fn mark(token: &Secret) -> String {
    hex::encode(&Sha256::digest(token.expose())[..3])
}
