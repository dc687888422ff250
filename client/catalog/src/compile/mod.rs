//! From a document to the bytes of its index.

mod about;
mod body;
mod example;
mod flags;
mod inputs;
mod links;
mod operation;
mod paging;
mod reply;
mod security;
mod sketch;
pub mod wrapper;

use serde_json::Value;
use url::Url;
use yuan_shared::operation::Operation;
use yuan_shared::{Error, Message, Result, Subtype, msg};

use crate::document::{Document, METHODS, Source, members, text};
use crate::index::identity::{Identity, counterparts};
use crate::index::{self, Contents, Index};
use crate::model::{CommandId, Listing, Manual, Skipped};
use crate::naming;
use crate::path::Route;
use crate::risk::Wording;
use crate::words::among;
use operation::Compiler;
use wrapper::Wrapper;

pub struct Sources<'a> {
    pub document: Source,
    /// OpenAPI Overlay files, applied in order.
    pub overlays: Vec<Source>,
    /// Reads the target of a `$ref`. It is asked only for the document's own origin, or for files if that is a file.
    pub read: &'a mut dyn FnMut(&Url) -> Result<Vec<u8>>,
    /// The index that this one replaces. Operations that still exist keep their commands and flags.
    pub previous: Option<&'a Index>,
    /// The address that replaces the document's own.
    pub base_url: Option<&'a Url>,
    /// The operations that the user has marked as reads.
    pub reads: &'a [Route],
    /// Whether the caller keeps a flag for itself on every command, so that no input may have it.
    pub is_own_flag: fn(&str) -> bool,
}

impl<'a> Sources<'a> {
    /// A document by itself, compiled for the first time.
    pub fn new(
        document: Source,
        read: &'a mut dyn FnMut(&Url) -> Result<Vec<u8>>,
        is_own_flag: fn(&str) -> bool,
    ) -> Self {
        Self {
            document,
            overlays: Vec::new(),
            read,
            previous: None,
            base_url: None,
            reads: &[],
            is_own_flag,
        }
    }
}

/// An operation where the document declares it.
#[derive(Clone, Copy)]
pub(crate) struct Site<'a> {
    pub path: &'a str,
    /// In lower case.
    pub method: &'a str,
    pub path_item: &'a Value,
    pub operation: &'a Value,
}

/// An operation on its way into the index.
pub(crate) struct Draft<'a> {
    pub site: Site<'a>,
    pub operation: Operation,
    pub manual: Manual,
    /// It has no command, though look-ups, polls and `yuan api` still know it.
    pub hidden: bool,
    /// The command that it had in the previous index.
    pub former_command: Option<Vec<String>>,
    /// Around its reply, if the document describes one.
    pub wrapper: Option<Wrapper>,
    /// What the schema of its result, or else of its body, says the thing is.
    pub subject: &'a str,
}

/// Why an operation was not compiled.
enum Setback {
    /// The rest of the description is still good.
    Skip(Message),
    Fail(Error),
}

impl From<Error> for Setback {
    fn from(error: Error) -> Self {
        Self::Fail(error)
    }
}

pub fn compile(sources: Sources) -> Result<Vec<u8>> {
    let former_targets = sources
        .previous
        .map(Index::overlay_targets)
        .transpose()?
        .unwrap_or_default();
    let document = Document::load(
        sources.document,
        sources.overlays,
        &former_targets,
        sources.read,
    )?;
    let (sites, mut skipped) = sites(&document);
    let present = sites.len() + skipped.len();
    let mut conventions = security::conventions(&document)?;
    let compiler = Compiler::new(
        &document,
        &conventions,
        &sites,
        sources.reads,
        sources.is_own_flag,
    )?;
    let known = sources
        .previous
        .map(Index::identities)
        .transpose()?
        .unwrap_or_default();
    let formers = counterparts(
        &known,
        &sites.iter().map(Site::identity).collect::<Vec<_>>(),
    );

    let mut drafts = Vec::new();
    for (site, former) in sites.into_iter().zip(formers) {
        let former = sources
            .previous
            .zip(former)
            .map(|(index, number)| index.operation(CommandId(number)));
        match compiler.draft(site, former.transpose()?) {
            Ok(mut draft) => {
                draft.operation.server = about::own_server(&document, site, sources.base_url);
                drafts.push(draft);
            }
            Err(Setback::Skip(reason)) => skipped.push(Skipped {
                method: site.method.to_uppercase(),
                path: site.path.into(),
                reason,
            }),
            Err(Setback::Fail(error)) => return Err(error),
        }
        document.budget.check()?;
    }
    if drafts.is_empty() {
        let cause = document
            .warnings
            .first()
            .or(skipped.first().map(|skipped| &skipped.reason));
        let mut error = Error::new(
            Subtype::InvalidDescription,
            msg!("catalog.no_operations", file = document.source.name()),
        );
        error.hint = cause.cloned();
        return Err(error);
    }
    drafts.sort_by_key(|draft| draft.hidden);
    naming::name_commands(&document, &mut drafts)?;
    drafts
        .iter_mut()
        .enumerate()
        .for_each(|(number, draft)| draft.settle(CommandId(number)));
    links::link(&document, &mut drafts)?;
    security::default_scopes(&mut conventions.login, &drafts);

    let commands = drafts.partition_point(|draft| !draft.hidden);
    let about = about::about(&document, present, commands, skipped);
    let recipes = about::recipes(&document)?;
    index::write(&Contents {
        document: &document,
        conventions,
        about,
        recipes,
        drafts,
    })
}

/// Every operation, and the paths whose operations cannot be reached.
fn sites(document: &Document) -> (Vec<Site<'_>>, Vec<Skipped>) {
    let (mut sites, mut skipped) = (Vec::new(), Vec::new());
    for (path, path_item) in
        members(&document.root["paths"]).filter(|(path, _)| !path.starts_with("x-"))
    {
        if let Err(reason) = document.follow(path_item) {
            skipped.push(Skipped {
                method: "*".into(),
                path: path.clone(),
                reason,
            });
        }
        let operations = members(path_item).filter(|(method, _)| among(method, METHODS));
        sites.extend(operations.map(|(method, operation)| Site {
            path,
            method,
            path_item,
            operation,
        }));
    }
    (sites, skipped)
}

impl<'a> Site<'a> {
    pub fn wording(&self) -> Wording<'a> {
        Wording {
            path: self.path,
            summary: text(self.operation, "summary"),
            operation_id: text(self.operation, "operationId"),
            command: text(self.operation, "x-yuan-command"),
        }
    }

    pub fn identity(&self) -> Identity {
        let operation_id = text(self.operation, "operationId").to_owned();
        Identity {
            method: self.method.to_uppercase(),
            path: self.path.to_owned(),
            operation_id,
        }
    }
}

impl Draft<'_> {
    /// Fills in what follows from the command's name.
    fn settle(&mut self, id: CommandId) {
        let Operation {
            command,
            method,
            path,
            risk,
            idempotent,
            deprecated,
            ..
        } = &self.operation;
        let Listing {
            mut summary,
            example,
            ..
        } = std::mem::take(&mut self.manual.listing);
        if summary.en.is_empty() {
            summary.en = naming::describe(command, self.site);
        }
        let (command, method, path) = (command.clone(), method.clone(), path.clone());
        self.manual.listing = Listing {
            id,
            command,
            method,
            path,
            summary,
            risk: *risk,
            idempotent: *idempotent,
            deprecated: *deprecated,
            example,
        };
    }
}
