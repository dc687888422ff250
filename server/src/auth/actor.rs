//! Who runs an operation, whether a token or a browser's session proved it.

use axum::http::{StatusCode, header};

use super::accounts::Account;
use super::scope::{Role, Scope, Scopes};
use crate::problem::{Problem, Result};

pub struct Actor {
    /// There is none where the demo is read without a login.
    pub account: Option<Account>,
    scopes: Scopes,
}

impl Actor {
    /// The account's present role caps the scopes that it was granted.
    pub fn new(account: Account, granted: &Scopes) -> Self {
        Self {
            scopes: granted.within(&account.role.scopes()),
            account: Some(account),
        }
    }

    pub fn anonymous_reader() -> Self {
        Self {
            account: None,
            scopes: Role::Viewer.scopes(),
        }
    }

    /// The name that a write is recorded under.
    pub fn name(&self) -> Result<&str> {
        match &self.account {
            Some(account) => Ok(&account.name),
            None => Err(Problem::internal("an anonymous actor has no name")),
        }
    }

    pub fn require(&self, scope: Scope) -> Result<()> {
        if self.scopes.contains(scope) {
            return Ok(());
        }
        let problem = match &self.account {
            Some(Account { role, .. }) if !role.scopes().contains(scope) => Problem::new(
                StatusCode::FORBIDDEN,
                "role_forbids",
                format!("This needs the scope {scope}, which the role {role} cannot grant."),
            ),
            _ => Problem::new(
                StatusCode::FORBIDDEN,
                "insufficient_scope",
                format!("This needs the scope {scope}."),
            ),
        };
        let challenge =
            format!(r#"Bearer realm="assets", error="insufficient_scope", scope="{scope}""#);
        Err(problem.header(header::WWW_AUTHENTICATE, challenge))
    }
}
