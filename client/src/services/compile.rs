//! Getting a description from wherever it is, and compiling it.

use std::time::Duration;

use jiff::Timestamp;
use url::Url;
use yuan_catalog::{Index, Source, Sources};
use yuan_shared::backend::{Action, Fetch};
use yuan_shared::call::Account;
use yuan_shared::service::under;
use yuan_shared::{Error, ErrorType, Result, Subtype, files, limits, msg};

use super::stored::{Checks, Folder, Settings};
use crate::context::Context;
use crate::invocation::flags;
use crate::{input, output};

/// Where frameworks publish a description, under the service's address or at its root.
const USUAL_PLACES: [&str; 17] = [
    "openapi.json",
    "swagger.json",
    "swagger.v1.json",
    "openapi.yaml",
    "swagger.yaml",
    "v3/api-docs",
    "v2/api-docs",
    "swagger/v1/swagger.json",
    "api-docs",
    "schema/",
    "swagger/doc.json",
    "api-json",
    "openapi.yml",
    "openapi/v2",
    "api/openapi.json",
    "api/swagger.json",
    "api/schema/",
];

/// Reads a service's files.
pub struct Reader<'a> {
    pub context: &'a Context,
    /// Its credentials go only to its own origin.
    pub account: Option<Account>,
    pub timeout: Option<Duration>,
}

#[derive(Clone)]
pub struct Document {
    pub source: Source,
    pub etag: Option<String>,
}

/// A description, compiled but not yet stored.
pub struct Compiled {
    document: Document,
    overlays: Vec<Source>,
    bytes: Vec<u8>,
    pub index: Index,
}

/// Where a file of a built-in description is said to be.
pub(super) fn builtin_location(name: &str, part: &str) -> Result<Url> {
    format!("builtin:///{name}/{part}")
        .parse()
        .map_err(Error::bug)
}

fn embedded(name: &str, part: &str, bytes: &[u8]) -> Result<Source> {
    Ok(Source {
        location: builtin_location(name, part)?,
        bytes: bytes.into(),
    })
}

impl Reader<'_> {
    /// `None` where it has not changed since `etag`.
    pub fn fetch(&self, location: &Url, etag: Option<String>) -> Result<Option<Document>> {
        let source = |bytes| Source {
            location: location.clone(),
            bytes,
        };
        if location.scheme() == "file" {
            let path = location
                .to_file_path()
                .map_err(|()| files::unreadable(location.as_str().as_ref(), "not a local file"))?;
            return Ok(Some(Document {
                source: source(input::read(&path)?),
                etag: None,
            }));
        }
        let revalidates = etag.is_some();
        let mut request = self.context.request(Action::Fetch(
            Fetch {
                url: location.clone(),
                account: self.account.clone(),
                etag,
            }
            .into(),
        ))?;
        request.caller.timeout = [request.caller.timeout, self.timeout]
            .into_iter()
            .flatten()
            .min();
        let (bytes, meta) = output::gather(self.context, request, limits::DOCUMENT_BYTES)?;
        if revalidates && bytes.is_empty() {
            return Ok(None);
        }
        Ok(Some(Document {
            source: source(bytes),
            etag: meta.etag,
        }))
    }

    pub fn read(&self, location: &Url) -> Result<Document> {
        self.fetch(location, None)?
            .ok_or_else(|| Error::bug("a document was not modified since nothing"))
    }

    pub fn document(&self, settings: &Settings) -> Result<Document> {
        if let Some(spec) = &settings.spec {
            self.read(spec)
        } else if let Some(builtin) = settings.builtin()
            && let Some(bytes) = builtin.document
        {
            Ok(Document {
                source: embedded(builtin.name, "openapi", bytes)?,
                etag: None,
            })
        } else {
            self.discover(&settings.base_url)
        }
    }

    fn discover(&self, base: &Url) -> Result<Document> {
        let mut roots = vec![base.clone(), base.join("/").map_err(Error::bug)?];
        roots.dedup();
        let mut refusal = None;
        for place in roots
            .iter()
            .flat_map(|root| USUAL_PLACES.map(|place| under(root, place)))
        {
            match self.read(&place?) {
                Ok(document) if is_description(&document.source.bytes) => return Ok(document),
                Ok(_) => {}
                Err(error) => match error.subtype.error_type() {
                    ErrorType::Api => {}
                    ErrorType::Authentication | ErrorType::Authorization => {
                        refusal = refusal.or(Some(error))
                    }
                    _ => return Err(error),
                },
            }
        }
        Err(refusal.unwrap_or_else(|| {
            Error::new(
                Subtype::InvalidDescription,
                msg!("service.no_description", url = base),
            )
            .hint(msg!("service.no_description_hint"))
        }))
    }

    pub fn compile(
        &self,
        settings: &Settings,
        document: Document,
        overlays: Vec<Source>,
        previous: Option<&Index>,
    ) -> Result<Compiled> {
        let read = &mut |location: &Url| Ok(self.read(location)?.source.bytes);
        let bytes = compile_with(
            settings,
            document.source.clone(),
            overlays.clone(),
            previous,
            read,
        )?;
        Ok(Compiled {
            index: Index::from_bytes(bytes.clone())?,
            document,
            overlays,
            bytes,
        })
    }
}

fn is_description(bytes: &[u8]) -> bool {
    let has = |word: &str| memchr::memmem::find(bytes, word.as_bytes()).is_some();
    let is_page = bytes.trim_ascii_start().starts_with(b"<");
    !is_page && (has("openapi") || has("swagger")) && has("paths")
}

/// `overlays` are the user's. A built-in description's own comes before them.
pub(super) fn compile_with(
    settings: &Settings,
    document: Source,
    mut overlays: Vec<Source>,
    previous: Option<&Index>,
    read: &mut dyn FnMut(&Url) -> Result<Vec<u8>>,
) -> Result<Vec<u8>> {
    if let Some(builtin) = settings.builtin()
        && let Some(bytes) = builtin.overlay
    {
        overlays.insert(0, embedded(builtin.name, "overlay", bytes)?);
    }
    // While a service is being added without an address, its description's own stands in.
    let base_url = match &settings.spec {
        Some(spec) if *spec == settings.base_url => None,
        _ => Some(&settings.base_url),
    };
    yuan_catalog::compile(Sources {
        document,
        overlays,
        read,
        previous,
        base_url,
        reads: &settings.reads,
        is_own_flag: flags::is_reserved,
    })
}

impl Compiled {
    /// The caller holds the folder's lock.
    pub fn store(&self, context: &Context, folder: &Folder, checks: Checks) -> Result<()> {
        // The index comes first: after a crash, a stored document that is out of date is only compiled again.
        files::write(&folder.index(), &self.bytes)?;
        files::write(&folder.document(), &self.document.source.bytes)?;
        for (number, overlay) in self.overlays.iter().enumerate() {
            files::write(&folder.overlay(number), &overlay.bytes)?;
        }
        folder.save_checks(&Checks {
            etag: self.document.etag.clone(),
            checked_at: Some(Timestamp::now()),
            compiled_by: context.wiring.build.version.into(),
            ..checks
        })
    }
}

pub(super) fn stored(path: &std::path::Path, location: &Url) -> Result<Source> {
    Ok(Source {
        location: location.clone(),
        bytes: files::read(path)?.ok_or_else(|| files::damaged(path, "it is missing"))?,
    })
}

pub fn stored_overlays(folder: &Folder, settings: &Settings) -> Result<Vec<Source>> {
    settings
        .overlays
        .iter()
        .enumerate()
        .map(|(number, location)| stored(&folder.overlay(number), location))
        .collect()
}
