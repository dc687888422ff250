//! `server accounts` and `server apps`. They work while the service runs, and take effect at once.

use std::path::Path;

use rusqlite::Connection;
use serde_json::{Value, json};
use yuan_shared::{Error, Result, Subtype, msg};

use super::arguments::{AccountsCommand, AppsCommand};
use super::credentials::{NewSecret, check_name};
use super::files;
use crate::auth::accounts::{Account, AccountKind};
use crate::auth::scope::Role;
use crate::database::{Database, format_instant, storage_failed};
use crate::named::Named;

pub fn for_people(path: &Path, command: Option<AccountsCommand>) -> Result<Value> {
    let people = Accounts::open(path, AccountKind::Person)?;
    match command.unwrap_or(AccountsCommand::List) {
        AccountsCommand::List => people.list(),
        AccountsCommand::Create {
            name,
            role,
            password,
        } => people.create(&name, role, NewSecret::password(&password)?),
        AccountsCommand::Update { name, role } => people.set_role(&name, role),
        AccountsCommand::ResetPassword { name, password } => {
            people.set_secret(&name, NewSecret::password(&password)?)
        }
        AccountsCommand::Delete { name } => people.delete(&name),
    }
}

pub fn for_apps(path: &Path, command: Option<AppsCommand>) -> Result<Value> {
    let apps = Accounts::open(path, AccountKind::App)?;
    let new_secret = || NewSecret::generate(AccountKind::App);
    match command.unwrap_or(AppsCommand::List) {
        AppsCommand::List => apps.list(),
        AppsCommand::Create { app_id, role } => apps.create(&app_id, role, new_secret()),
        AppsCommand::Update { app_id, role } => apps.set_role(&app_id, role),
        AppsCommand::ResetSecret { app_id } => apps.set_secret(&app_id, new_secret()),
        AppsCommand::Delete { app_id } => apps.delete(&app_id),
    }
}

/// A database's accounts of one kind.
struct Accounts<'a> {
    path: &'a Path,
    database: Database,
    kind: AccountKind,
}

impl<'a> Accounts<'a> {
    fn open(path: &'a Path, kind: AccountKind) -> Result<Self> {
        Ok(Self {
            path,
            database: files::open(path)?,
            kind,
        })
    }

    fn list(&self) -> Result<Value> {
        let accounts = self.database.read(|db| Account::all(db, self.kind));
        Ok(accounts
            .map_err(storage_failed)?
            .iter()
            .map(describe)
            .collect())
    }

    fn create(&self, name: &str, role: Role, secret: NewSecret) -> Result<Value> {
        check_name(name)?;
        let created = self
            .database
            .write(|db| Account::create(db, self.kind, name, role, &secret.hash));
        match created.map_err(storage_failed)? {
            Some(account) => Ok(secret.shown_in(describe(&account))),
            None => Err(self.suggest_list(Error::new(
                Subtype::AlreadyExists,
                msg!("server.name_taken", name = name),
            ))),
        }
    }

    fn set_role(&self, name: &str, role: Role) -> Result<Value> {
        self.change(name, |db, account| account.set_role(db, role))
    }

    fn set_secret(&self, name: &str, secret: NewSecret) -> Result<Value> {
        let described = self.change(name, |db, account| account.set_secret(db, &secret.hash))?;
        Ok(secret.shown_in(described))
    }

    fn delete(&self, name: &str) -> Result<Value> {
        self.change(name, |db, account| account.delete(db))
    }

    /// Finds and changes the account in one transaction, and describes it.
    fn change(
        &self,
        name: &str,
        change: impl FnOnce(&Connection, &mut Account) -> rusqlite::Result<()>,
    ) -> Result<Value> {
        let changed = self.database.write(|db| {
            let mut found = Account::find(db, self.kind, name)?;
            if let Some(account) = &mut found {
                change(db, account)?;
            }
            Ok(found)
        });
        match changed.map_err(storage_failed)? {
            Some(account) => Ok(describe(&account)),
            None => Err(self.suggest_list(Error::new(
                Subtype::NoMatch,
                msg!("server.unknown_name", name = name),
            ))),
        }
    }

    fn suggest_list(&self, error: Error) -> Error {
        let noun = match self.kind {
            AccountKind::Person => "accounts",
            AccountKind::App => "apps",
        };
        error.suggest([
            "server",
            noun,
            "list",
            "--database",
            &self.path.to_string_lossy(),
        ])
    }
}

fn describe(account: &Account) -> Value {
    let name_field = match account.kind {
        AccountKind::Person => "name",
        AccountKind::App => "app_id",
    };
    json!({
        name_field: account.name,
        "role": account.role.name(),
        "created_at": format_instant(account.created_at),
    })
}
