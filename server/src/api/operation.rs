//! The declaration of an operation, and what its handler is given.

use axum::routing::MethodFilter;
use rusqlite::Connection;

use super::field::{Field, PAGE, PAGE_SIZE};
use super::listing::{Listing, Shape};
use super::target::Target;
use crate::app::App;
use crate::auth::scope::{Action, Area, Scope};
use crate::database::row::Row;
use crate::problem::{Outcome, Problem};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Method {
    Get,
    Post,
    Patch,
    Delete,
}

impl Method {
    pub fn filter(self) -> MethodFilter {
        match self {
            Self::Get => MethodFilter::GET,
            Self::Post => MethodFilter::POST,
            Self::Patch => MethodFilter::PATCH,
            Self::Delete => MethodFilter::DELETE,
        }
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Get => "get",
            Self::Post => "post",
            Self::Patch => "patch",
            Self::Delete => "delete",
        }
    }
}

type Handler = Box<dyn Fn(&Call) -> Outcome<Answer> + Send + Sync>;

pub struct Operation {
    pub method: Method,
    pub path: String,
    pub command: String,
    /// In English, then in Chinese.
    pub summary: (String, String),
    pub scope: Scope,
    /// What `{id}` in the path stands for.
    pub target: Option<&'static Target>,
    pub inputs: Vec<Field>,
    pub reply: &'static Shape,
    pub paged: bool,
    pub creates: bool,
    pub handler: Handler,
}

pub struct Call<'a> {
    pub app: &'a App,
    /// Inside one transaction.
    pub db: &'a Connection,
    pub input: Row,
    /// The record in the path, which exists. Zero where the path has none.
    pub id: i64,
    pub actor: &'a str,
    pub today: String,
}

pub struct Answer {
    pub json: Vec<u8>,
    /// The record's version, for its ETag.
    pub version: Option<i64>,
}

impl Operation {
    /// The command is the path's words, and the scope follows from the method.
    pub fn new(
        method: Method,
        path: impl Into<String>,
        area: Area,
        reply: &'static Shape,
        handler: impl Fn(&Call) -> Outcome<Answer> + Send + Sync + 'static,
    ) -> Self {
        let path = path.into();
        let action = match method {
            Method::Get => Action::Read,
            Method::Post | Method::Patch => Action::Write,
            Method::Delete => Action::Delete,
        };
        Self {
            method,
            command: path
                .split('/')
                .filter(|word| !word.is_empty() && *word != "{id}")
                .collect::<Vec<_>>()
                .join(" "),
            target: super::target::ALL.into_iter().find(|target| {
                path.strip_prefix(target.path)
                    .is_some_and(|rest| rest.starts_with("/{id}"))
            }),
            path,
            summary: Default::default(),
            scope: Scope(area, action),
            inputs: Vec::new(),
            reply,
            paged: false,
            creates: false,
            handler: Box::new(handler),
        }
    }

    pub fn list(path: impl Into<String>, area: Area, listing: &'static Listing) -> Self {
        Self::new(Method::Get, path, area, listing.shape, |call| {
            listing.page(call)
        })
        .inputs(listing.filters)
        .paged()
    }

    pub fn verb(self, verb: &str) -> Self {
        Self {
            command: format!("{} {verb}", self.command),
            ..self
        }
    }

    pub fn summary(self, en: impl Into<String>, zh: impl Into<String>) -> Self {
        Self {
            summary: (en.into(), zh.into()),
            ..self
        }
    }

    pub fn inputs(mut self, inputs: &[Field]) -> Self {
        self.inputs.extend(inputs);
        self
    }

    pub fn paged(self) -> Self {
        Self {
            paged: true,
            ..self
        }
        .inputs(&[PAGE, PAGE_SIZE])
    }

    pub fn creates(self) -> Self {
        Self {
            creates: true,
            ..self
        }
        .verb("create")
    }

    /// It cannot be undone, so it takes the delete scope.
    pub fn destructive(self) -> Self {
        Self {
            scope: Scope(self.scope.0, Action::Delete),
            ..self
        }
    }

    pub fn takes_body(&self) -> bool {
        matches!(self.method, Method::Post | Method::Patch)
    }

    /// An update passes over the read-only fields of its record, so that a row can be sent back as it was listed.
    pub fn ignores(&self, name: &str) -> bool {
        self.method == Method::Patch && self.reply.columns().any(|column| column.name == name)
    }
}

impl Call<'_> {
    /// The `date` input, which is today unless given.
    pub fn effective_date(&self) -> Outcome<&str> {
        Ok(self.past_date("date")?.unwrap_or(&self.today))
    }

    /// An input that says when something happened.
    pub fn past_date(&self, name: &str) -> Outcome<Option<&str>> {
        match self.input.text(name) {
            Some(date) if date > self.today.as_str() => Err(Problem::invalid(
                name,
                format!("is in the future; today is {}", self.today),
            )),
            date => Ok(date),
        }
    }

    /// The input, with `:id`, `:today`, `:as_of` and `:pattern` for SQL to use.
    pub fn parameters(&self) -> Row {
        let mut parameters = self.input.clone();
        parameters.set("id", self.id);
        parameters.set_text("today", &self.today);
        parameters.set_text("as_of", self.input.text("as_of").unwrap_or(&self.today));
        if let Some(text) = self.input.text("search") {
            parameters.set(
                "pattern",
                format!(
                    "%{}%",
                    text.replace('\\', r"\\")
                        .replace('%', r"\%")
                        .replace('_', r"\_")
                ),
            );
        }
        parameters
    }
}
