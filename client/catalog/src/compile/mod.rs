//! From a document to the bytes of its index.

mod about;
mod body;
mod example;
mod flags;
mod inputs;
mod links;
mod operation;
mod paging;
mod rejection;
mod reply;
mod result;
mod security;
mod sketch;
mod trial;

use url::Url;
use yuan_shared::{Error, Result, Subtype, msg};

use crate::document::{Document, METHODS, Source, members};
use crate::endpoint::{Endpoint, Site};
use crate::index::Index;
use crate::index::identity::counterparts;
use crate::index::write::{Contents, write};
use crate::model::{CommandId, Skipped};
use crate::naming;
use crate::path::Route;
use crate::words::among;
use operation::Compiler;
use rejection::Rejection;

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

pub fn compile(sources: Sources) -> Result<Vec<u8>> {
    let (former_targets, former_identities) = match sources.previous {
        Some(previous) => (previous.overlay_targets()?, previous.identities()?),
        None => Default::default(),
    };
    let mut document = Document::load(
        sources.document,
        sources.overlays,
        &former_targets,
        sources.read,
    )?;
    document.check_extension_names()?;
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
    let identities: Vec<_> = sites.iter().map(Site::identity).collect();
    let formers = counterparts(&former_identities, &identities);

    let mut endpoints = Vec::new();
    for (site, former) in sites.into_iter().zip(formers) {
        let former = match (sources.previous, former) {
            (Some(previous), Some(number)) => Some(previous.operation(CommandId(number))?),
            _ => None,
        };
        match compiler.compile(site, former) {
            Ok(mut endpoint) => {
                endpoint.operation.server = about::own_server(&document, site, sources.base_url);
                endpoints.push(endpoint);
            }
            Err(Rejection::Skip(reason)) => skipped.push(Skipped {
                method: site.method.to_uppercase(),
                path: site.path.into(),
                reason,
            }),
            Err(Rejection::Fail(error)) => return Err(error),
        }
        document.budget.check()?;
    }
    if endpoints.is_empty() {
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
    endpoints.sort_by_key(|endpoint| endpoint.hidden);
    naming::name_commands(&document, &mut endpoints)?;
    for (number, endpoint) in endpoints.iter_mut().enumerate() {
        complete_listing(endpoint, CommandId(number));
    }
    trial::assign(&document, &mut endpoints)?;
    links::link(&document, &mut endpoints)?;
    security::default_scopes(&mut conventions.login, &endpoints);

    let commands = endpoints.partition_point(|endpoint| !endpoint.hidden);
    let about = about::about(&document, present, commands, skipped);
    let recipes = about::recipes(&document)?;
    write(&Contents {
        document: &document,
        conventions,
        about,
        recipes,
        endpoints,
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

/// Fills in what could not be known before the command had its name.
fn complete_listing(endpoint: &mut Endpoint, id: CommandId) {
    let (operation, listing) = (&endpoint.operation, &mut endpoint.manual.listing);
    if listing.summary.en.is_empty() {
        listing.summary.en = naming::describe(&operation.command, &endpoint.site.identity());
    }
    listing.id = id;
    listing.command.clone_from(&operation.command);
    listing.method.clone_from(&operation.method);
    listing.path.clone_from(&operation.path);
    listing.risk = operation.risk;
    listing.idempotent = operation.idempotent;
    listing.deprecated = operation.deprecated;
}
