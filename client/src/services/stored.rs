//! A service's folder: its settings, copies of its description and overlays, and their index.

use std::fs::File;
use std::path::PathBuf;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use url::Url;
use yuan_catalog::{Builtin, Route, builtin_named};
use yuan_shared::login::{Login, Step};
use yuan_shared::operation::Operation;
use yuan_shared::service::{Conventions, Scheme, Service};
use yuan_shared::{Home, Message, Result, files};

/// What the user said of a service. No description changes it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Settings {
    pub base_url: Url,
    /// `None` where the description is built in.
    pub spec: Option<Url>,
    pub builtin: Option<String>,
    pub overlays: Vec<Url>,
    pub token_prefix: Option<String>,
    pub issuer: Option<String>,
    pub client_id: Option<String>,
    pub insecure_http: bool,
    /// The operations that `service update --read` has marked as reads.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub reads: Vec<Route>,
}

/// When the description was last compared with its source, and what came of it.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Checks {
    pub etag: Option<String>,
    pub checked_at: Option<Timestamp>,
    /// The last check that a mistake in a command brought about.
    pub prompted_at: Option<Timestamp>,
    /// For the next command's `meta.notice`.
    pub news: Vec<Message>,
    /// The yuan that compiled a built-in description.
    pub compiled_by: String,
}

pub struct Folder {
    path: PathBuf,
}

impl Settings {
    pub fn at(base_url: Url) -> Self {
        Self {
            base_url,
            spec: None,
            builtin: None,
            overlays: Vec::new(),
            token_prefix: None,
            issuer: None,
            client_id: None,
            insecure_http: false,
            reads: Vec::new(),
        }
    }

    pub fn builtin(&self) -> Option<Builtin> {
        builtin_named(self.builtin.as_deref()?)
    }

    /// It takes effect when the description is next compiled.
    pub fn mark_as_read(&mut self, operation: &Operation) {
        let route = Route::of(operation);
        if !self.reads.contains(&route) {
            self.reads.push(route);
        }
    }

    pub fn service(&self, name: &str, mut conventions: Conventions) -> Service {
        if let Some(prefix) = &self.token_prefix {
            let name = if let Scheme::Header { name, .. } = conventions.scheme {
                name
            } else {
                "Authorization".into()
            };
            conventions.scheme = Scheme::Header {
                name,
                prefix: prefix.trim().into(),
            };
        }
        let login = &mut conventions.login;
        let has_moved = self.move_login(login);
        if self.issuer.is_some() && !has_moved {
            for step in steps(login) {
                *step = None;
            }
            login.issuer.clone_from(&self.issuer);
        }
        login.client_id = self.client_id.clone().or(login.client_id.take());
        Service {
            name: name.into(),
            base_url: self.base_url.clone(),
            insecure_http: self.insecure_http,
            conventions,
        }
    }

    /// A built-in description spells out its vendor's login addresses. Another installation has the same steps, at
    /// its issuer or else on its own host, and must never be given a token that the vendor made.
    fn move_login(&self, login: &mut Login) -> bool {
        let absolute: Vec<_> = steps(login)
            .into_iter()
            .flatten()
            .filter_map(|step| Some((Url::parse(&step.url).ok()?, step)))
            .collect();
        if absolute.is_empty() {
            return false;
        }
        let Some(vendor) = self
            .builtin()
            .and_then(|builtin| Url::parse(&builtin.base_url?).ok())
        else {
            return false;
        };
        let home = match &self.issuer {
            Some(issuer) => issuer.trim_end_matches('/').to_owned(),
            None if vendor.origin() == self.base_url.origin() => return false,
            None => self.base_url.origin().ascii_serialization(),
        };
        for (url, step) in absolute {
            step.url = format!("{home}{}", url.path());
        }
        true
    }

    pub fn is_remote(&self) -> bool {
        self.spec
            .as_ref()
            .is_some_and(|spec| spec.scheme() != "file")
    }
}

fn steps(login: &mut Login) -> [&mut Option<Step>; 5] {
    [
        &mut login.device,
        &mut login.token,
        &mut login.refresh,
        &mut login.revoke,
        &mut login.app,
    ]
}

impl Folder {
    pub fn of(home: &Home, name: &str) -> Result<Self> {
        Ok(Self {
            path: home.services()?.join(name),
        })
    }

    /// The settings are written last, so a service is there whole or not at all.
    pub fn exists(&self) -> bool {
        self.path.join("service.json").exists()
    }

    pub fn lock(&self) -> Result<File> {
        files::lock(&self.path.join("lock"))
    }

    pub fn index(&self) -> PathBuf {
        self.path.join("index")
    }

    pub fn document(&self) -> PathBuf {
        self.path.join("document")
    }

    pub fn overlay(&self, number: usize) -> PathBuf {
        self.path.join(format!("overlay-{number}"))
    }

    pub fn settings(&self) -> Result<Settings> {
        let path = self.path.join("service.json");
        files::read_json(&path)?.ok_or_else(|| files::damaged(&path, "it is missing"))
    }

    pub fn save_settings(&self, settings: &Settings) -> Result<()> {
        files::write_json(&self.path.join("service.json"), settings)
    }

    /// Losing these costs one more check.
    pub fn checks(&self) -> Checks {
        files::read_json(&self.path.join("checks.json"))
            .ok()
            .flatten()
            .unwrap_or_default()
    }

    pub fn save_checks(&self, checks: &Checks) -> Result<()> {
        files::write_json(&self.path.join("checks.json"), checks)
    }

    pub fn remove(&self) -> Result<()> {
        files::remove(&self.path.join("service.json")).and_then(|()| files::remove(&self.path))
    }
}
