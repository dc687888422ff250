//! One run of a command: its flags, where its result goes, and the gate of the built-in commands.
//!
//! `--yes` confirms both a write and replacing the file of `--out`. So a command that has a gate asks
//! about that file only where it has nothing else to ask, and its gate error names both.

use std::cell::Cell;
use std::path::Path;

use serde::Serialize;
use yuan_shared::backend::Action;
use yuan_shared::call::Account;
use yuan_shared::operation::Risk;
use yuan_shared::service::Service;
use yuan_shared::{Amendment, Error, Message, Result, Subtype, Suggestion, msg};

use crate::context::Context;
use crate::environment;
use crate::invocation::flags::GlobalFlags;
use crate::output::target::{Existing, Target};
use crate::output::{self, Options, Output};
use crate::services::{self, Opened};

pub struct Run<'a> {
    pub context: &'a Context,
    pub flags: &'a GlobalFlags,
    pub options: &'a Options,
    out_is_guarded: Cell<bool>,
}

impl<'a> Run<'a> {
    pub fn new(context: &'a Context, flags: &'a GlobalFlags, options: &'a Options) -> Self {
        Self {
            context,
            flags,
            options,
            out_is_guarded: false.into(),
        }
    }

    /// The service that is `named`, else that of `--service`, else the default one.
    pub fn service(&self, named: Option<&str>) -> Result<Opened> {
        services::chosen(self.context, named.or(self.flags.service.as_deref()))
    }

    /// The service, with the login that `--as` names.
    pub fn account(&self, service: Service) -> Result<Account> {
        services::account(self.context, service, self.flags.profile.as_deref())
    }

    /// Has the engine do what the command then prints.
    pub fn receive(&self, action: Action) -> Result<Output> {
        output::receive(self.context, self.options, self.context.request(action)?)
    }

    /// The file that `--out` would replace, while that is unconfirmed.
    pub fn endangered_file(&self) -> Option<&Path> {
        let path = self.options.out.as_deref()?;
        if !self.flags.yes && path.exists() {
            Some(path)
        } else {
            None
        }
    }

    /// Refuses to replace the file of `--out` unasked. For when `--yes` would confirm nothing else.
    pub fn guard_out_file(&self) -> Result<()> {
        self.out_is_guarded.set(true);
        match self.endangered_file() {
            Some(path) => Target::new(path, Existing::Keep).map(drop),
            None => Ok(()),
        }
    }

    /// Stops a change that is forbidden or unconfirmed. `preview` shows what it would do.
    pub fn gate(&self, risk: Risk, message: Message, preview: impl Serialize) -> Result<()> {
        refuse_if_read_only()?;
        if self.flags.yes {
            return Ok(());
        }
        Err(Error::new(Subtype::ConfirmationRequired, message)
            .detail("preview", preview)
            .detail("risk", risk)
            .suggest_with(Amendment::Confirm))
    }

    /// Where an error asks for `--yes`, adds that it would also replace a file.
    pub fn disclose_out_file(&self, mut error: Error) -> Error {
        let asks = error.suggestion == Some(Suggestion::Amend(Amendment::Confirm));
        match self.endangered_file() {
            Some(path) if asks && !self.out_is_guarded.get() => {
                let path = std::path::absolute(path).unwrap_or_else(|_| path.into());
                error.message = msg!(
                    "file.also_replaced",
                    message = self.context.words().say(&error.message),
                    path = path.display()
                );
                error.detail("replaces", path)
            }
            _ => error,
        }
    }
}

pub fn refuse_if_read_only() -> Result<()> {
    if environment::is_read_only() {
        return Err(Error::new(Subtype::ReadOnly, msg!("confirm.read_only")));
    }
    Ok(())
}
