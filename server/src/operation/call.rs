//! What a handler is given.

use rusqlite::Connection;

use crate::auth::actor::Actor;
use crate::database::matches::Matches;
use crate::database::values::Values;
use crate::problem::{Problem, Result};

pub struct Call<'a> {
    /// Inside one transaction.
    pub db: &'a Connection,
    pub matches: &'a Matches,
    pub actor: &'a Actor,
    pub(super) id: Option<i64>,
    /// It declares exactly the operation's inputs.
    pub input: &'a Values,
    pub today: String,
}

impl Call<'_> {
    /// The record that the operation's path names, which exists.
    pub fn id(&self) -> Result<i64> {
        self.id
            .ok_or_else(|| Problem::internal("the operation's path names no record"))
    }

    /// The `date` input, which is today unless given.
    pub fn effective_date(&self) -> Result<&str> {
        Ok(self.past_date("date")?.unwrap_or(&self.today))
    }

    /// An input that says when something happened, and so may not be in the future.
    pub fn past_date(&self, name: &str) -> Result<Option<&str>> {
        match self.input.text(name)? {
            Some(date) if date > self.today.as_str() => Err(Problem::invalid(
                name,
                format!("is in the future; today is {}", self.today),
            )),
            date => Ok(date),
        }
    }

    /// What SQL may name: the inputs, `:id` where the path has one, and `:pattern` where `search` is given. `:as_of`
    /// is today unless given.
    pub fn parameters(&self) -> Result<Values> {
        let mut parameters = self.input.clone();
        if let Some(id) = self.id {
            parameters.set("id", id);
        }
        if self.input.declares("as_of") && !self.input.has("as_of")? {
            parameters.set_text("as_of", &self.today);
        }
        if self.input.declares("search")
            && let Some(text) = self.input.text("search")?
        {
            let escaped = text
                .replace('\\', r"\\")
                .replace('%', r"\%")
                .replace('_', r"\_");
            parameters.set("pattern", format!("%{escaped}%"));
        }
        Ok(parameters)
    }
}
