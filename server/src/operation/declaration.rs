//! The declaration of an operation.

use super::call::Call;
use super::field::{Field, PAGE, PAGE_SIZE, SNAPSHOT};
use super::listing::Listing;
use super::rows::Rows;
use super::shape::Shape;
use super::target::{self, Target};
use crate::auth::scope::{Access, Area, Scope};
use crate::named::named_enum;
use crate::problem::Result;
use crate::words::Words;

named_enum! {
    pub enum Method {
        Get = "get",
        Post = "post",
        Patch = "patch",
        Delete = "delete",
    }
}

type Handler = Box<dyn Fn(&Call) -> Result<Rows> + Send + Sync>;

pub struct Operation {
    pub method: Method,
    pub path: String,
    pub command: String,
    pub summary: Words<String>,
    pub scope: Scope,
    /// What `{id}` in the path stands for.
    pub target: Option<&'static Target>,
    pub inputs: Vec<Field>,
    pub reply: &'static Shape,
    pub paged: bool,
    pub creates: bool,
    pub handler: Handler,
}

impl Operation {
    /// The command is the path's words, and the scope follows from the method.
    pub fn new(
        method: Method,
        path: impl Into<String>,
        area: Area,
        reply: &'static Shape,
        handler: impl Fn(&Call) -> Result<Rows> + Send + Sync + 'static,
    ) -> Self {
        let path = path.into();
        let access = match method {
            Method::Get => Access::Read,
            Method::Post | Method::Patch => Access::Write,
            Method::Delete => Access::Delete,
        };
        Self {
            method,
            command: path
                .split('/')
                .filter(|word| !word.is_empty() && *word != "{id}")
                .collect::<Vec<_>>()
                .join(" "),
            target: target::ALL.into_iter().find(|target| {
                path.strip_prefix(target.path)
                    .is_some_and(|rest| rest.starts_with("/{id}"))
            }),
            path,
            summary: Words::default(),
            scope: Scope { area, access },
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
            summary: Words::new(en.into(), zh.into()),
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
        .inputs(&[PAGE, PAGE_SIZE, SNAPSHOT])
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
            scope: Scope {
                access: Access::Delete,
                ..self.scope
            },
            ..self
        }
    }

    pub fn writes(&self) -> bool {
        self.method != Method::Get
    }

    pub fn takes_body(&self) -> bool {
        matches!(self.method, Method::Post | Method::Patch)
    }

    /// An update ignores the read-only fields of its record, so that a row can be sent back as it was listed.
    pub fn ignores(&self, name: &str) -> bool {
        self.method == Method::Patch
            && self
                .reply
                .columns()
                .iter()
                .any(|column| column.name == name)
    }
}
