//! What is stored of one profile's login to one service.

use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};
use yuan_shared::backend::Network;
use yuan_shared::login::Step;
use yuan_shared::report::LoginMethod;
use yuan_shared::service::Service;
use yuan_shared::{Secret, Subtype};

const EARLIEST_REFRESH: SignedDuration = SignedDuration::from_mins(5);

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Record {
    /// The only origin that these credentials go to.
    pub origin: String,
    pub grant: Option<Grant>,
    pub pending: Option<Box<Pending>>,
    /// How the last device login ended.
    pub settled: Option<Settled>,
    /// In place of a login, the key that seals a plan's secret inputs.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub plan_key: Option<Secret>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Grant {
    pub method: LoginMethod,
    pub access: Secret,
    pub issued_at: Timestamp,
    pub expires_at: Option<Timestamp>,
    /// `None` where the service did not say.
    pub scopes: Option<Vec<String>>,
    /// The most that the account's role lets it grant, where the service says.
    pub grantable: Option<Vec<String>>,
    /// Who it stands for, where that is known.
    pub user: Option<String>,
    /// Tells one device login from the next, where the service names nobody.
    #[serde(default)]
    pub login: Option<String>,
    /// The steps as they were at login, so that no later description can redirect a secret.
    pub client: Client,
    /// The refresh token, or the app's secret.
    pub renewal: Option<Secret>,
}

/// An OAuth client and its steps, each with an absolute address.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Client {
    pub id: Option<String>,
    pub device: Option<Step>,
    pub token: Option<Step>,
    pub refresh: Option<Step>,
    pub revoke: Option<Step>,
    pub app: Option<Step>,
    /// The scopes that it asked for.
    pub scopes: Vec<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Pending {
    /// What callers know it by, in place of the server's secret code.
    pub handle: String,
    pub device_code: Secret,
    /// The link, the user code and whatever else the person needs.
    pub shown: Map<String, Value>,
    pub expires_at: Timestamp,
    pub polled_at: Timestamp,
    pub interval_seconds: u64,
    pub client: Client,
    /// What a daemon needs to poll with nobody there.
    pub service: Service,
    pub network: Network,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Settled {
    pub handle: String,
    /// `None` where it was approved.
    pub failure: Option<(Subtype, String)>,
}

impl Grant {
    pub fn has_expired(&self) -> bool {
        self.expires_at.is_some_and(|end| end <= Timestamp::now())
    }

    pub fn is_due(&self) -> bool {
        let margin =
            |end: Timestamp| (end.duration_since(self.issued_at) / 2).min(EARLIEST_REFRESH);
        self.renewal.is_some()
            && self
                .expires_at
                .is_some_and(|end| end.duration_since(Timestamp::now()) <= margin(end))
    }
}

impl Pending {
    /// A poll that seems to lie ahead was made before the clock was set back.
    pub fn was_polled_within(&self, span: std::time::Duration) -> bool {
        Timestamp::now()
            .duration_since(self.polled_at)
            .try_into()
            .is_ok_and(|since| span >= since)
    }

    /// How long until the next poll. A clock that was set back cannot make it longer than the interval.
    pub fn poll_in(&self) -> std::time::Duration {
        let since = Timestamp::now().duration_since(self.polled_at);
        let interval = std::time::Duration::from_secs(self.interval_seconds);
        since.try_into().map_or(std::time::Duration::ZERO, |since| {
            interval.saturating_sub(since)
        })
    }
}
