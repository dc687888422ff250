//! Operations that use others: look-ups, polls, and the read that shows a write's effect.

use std::collections::HashMap;

use indexmap::{IndexMap, IndexSet};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use yuan_shared::operation::Poll;
use yuan_shared::operation::{Lookup, LookupKey, Operation, Place, Risk};
use yuan_shared::{Error, FieldPath, Result};

use crate::document::{Document, Fault, members, text};
use crate::endpoint::Endpoint;
use crate::path::template;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct DeclaredLookup {
    #[serde(rename = "operation")]
    _operation: String,
    id: Option<FieldPath>,
    #[serde(default)]
    show: Vec<FieldPath>,
    keys: Vec<DeclaredKey>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct DeclaredKey {
    prefix: String,
    field: FieldPath,
    filter: Option<String>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct DeclaredPoll {
    #[serde(rename = "operation")]
    _operation: String,
    #[serde(default)]
    arguments: IndexMap<String, FieldPath>,
    state: FieldPath,
    done: Vec<Value>,
    #[serde(default)]
    failed: Vec<Value>,
    message: Option<FieldPath>,
    every_seconds: Option<std::num::NonZeroU64>,
}

#[derive(Serialize)]
struct Links {
    lookups: Vec<Lookup>,
    poll: Option<Poll>,
    read_back: Option<Box<Operation>>,
}

/// The operations as they are before any is linked, by each name that a declaration may use.
struct Linker<'a> {
    document: &'a Document,
    by_name: HashMap<String, &'a Endpoint<'a>>,
    reads_by_shape: HashMap<String, &'a Operation>,
}

pub fn link(document: &Document, endpoints: &mut [Endpoint]) -> Result<()> {
    let mut linker = Linker {
        document,
        by_name: HashMap::new(),
        reads_by_shape: HashMap::new(),
    };
    for endpoint in endpoints.iter().rev() {
        let Endpoint {
            site, operation, ..
        } = endpoint;
        linker
            .by_name
            .insert(format!("{} {}", operation.method, operation.path), endpoint);
        let id = text(site.operation, "operationId");
        if !id.is_empty() {
            linker.by_name.insert(id.to_owned(), endpoint);
        }
        if operation.method == "GET" && operation.risk == Risk::Read {
            linker
                .reads_by_shape
                .insert(template::shape(&operation.path), operation);
        }
    }
    document.extension::<IndexMap<String, DeclaredLookup>>(&document.root, "x-yuan-lookups")?;
    let lookups = members(&document.root["x-yuan-lookups"])
        .map(|(name, declared)| Ok((name, linker.lookup(name, declared)?)));
    let lookups = lookups.collect::<Result<HashMap<_, _>>>()?;

    let mut links = Vec::new();
    for Endpoint {
        site, operation, ..
    } in endpoints.iter()
    {
        let named: IndexSet<_> = operation
            .inputs
            .iter()
            .filter_map(|input| input.lookup.as_ref())
            .collect();
        let lookups: Vec<_> = named
            .into_iter()
            .filter_map(|name| lookups.get(name).cloned())
            .collect();
        let poll = site
            .operation
            .get("x-yuan-poll")
            .map(|declared| linker.poll(declared))
            .transpose()?;
        let link = Links {
            lookups,
            poll,
            read_back: linker.read_back(operation),
        };
        document
            .budget
            .spend(serde_json::to_vec(&link).map_err(Error::bug)?.len() / 4);
        document.budget.check()?;
        links.push(link);
    }
    for (Endpoint { operation, .. }, link) in endpoints.iter_mut().zip(links) {
        operation.lookups = link.lookups;
        operation.poll = link.poll;
        operation.read_back = link.read_back;
    }
    Ok(())
}

impl Linker<'_> {
    /// The operation that a declaration names. yuan runs it unasked, so it must be a read.
    fn read(&self, declaration: &Value) -> Result<Operation> {
        let name = text(declaration, "operation");
        let refusal = |fault| self.document.fault(&declaration["operation"], fault);
        let Some(Endpoint {
            site, operation, ..
        }) = self.by_name.get(name)
        else {
            return Err(refusal(Fault::UnknownOperation(name.to_owned())));
        };
        // Whoever names a GET here says that it reads, which outweighs a guess from its verb.
        let is_guessed = operation.method == "GET" && site.operation.get("x-yuan-risk").is_none();
        let mut read = without_lookups(operation.clone());
        match operation.risk {
            Risk::Read => {}
            _ if is_guessed => {
                (read.risk, read.idempotent) = (Risk::Read, !read.declared_not_idempotent)
            }
            _ => return Err(refusal(Fault::NotARead(name.to_owned()))),
        }
        Ok(read)
    }

    fn flag(&self, operation: &Operation, name: &str, written: &Value) -> Result<String> {
        let input = operation
            .inputs
            .iter()
            .find(|input| input.name == name)
            .or_else(|| operation.inputs.iter().find(|input| input.flag == name));
        let unknown = || Fault::UnknownParameter {
            name: name.to_owned(),
            method: operation.method.to_owned(),
            path: operation.path.to_owned(),
        };
        input
            .map(|input| input.flag.clone())
            .ok_or_else(|| self.document.fault(written, unknown()))
    }

    fn lookup(&self, name: &str, declaration: &Value) -> Result<Lookup> {
        let declared: DeclaredLookup = self.document.read("x-yuan-lookups", declaration)?;
        let list = self.read(declaration)?;
        let mut keys = Vec::new();
        for (position, key) in declared.keys.into_iter().enumerate() {
            let DeclaredKey {
                prefix,
                field,
                filter,
            } = key;
            let filter = filter
                .map(|name| self.flag(&list, &name, &declaration["keys"][position]["filter"]))
                .transpose()?;
            keys.push(LookupKey {
                prefix,
                field,
                filter,
            });
        }
        let show = if declared.show.is_empty() {
            keys.iter().map(|key| key.field.clone()).collect()
        } else {
            declared.show
        };
        Ok(Lookup {
            name: name.to_owned(),
            list,
            id: declared.id.unwrap_or("id".into()),
            show,
            keys,
        })
    }

    fn poll(&self, declaration: &Value) -> Result<Poll> {
        let DeclaredPoll {
            arguments,
            state,
            done,
            failed,
            message,
            every_seconds,
            ..
        } = self.document.read("x-yuan-poll", declaration)?;
        let status = self.read(declaration)?;
        let flagged = |(name, field): (String, _)| {
            Ok((
                self.flag(&status, &name, &declaration["arguments"][&name])?,
                field,
            ))
        };
        let arguments = arguments.into_iter().map(flagged).collect::<Result<_>>()?;
        Ok(Poll {
            status: Box::new(status),
            arguments,
            state,
            done,
            failed,
            message,
            every_seconds: every_seconds.map_or(2, Into::into),
        })
    }

    /// The read at the write's own path, else at the nearest path above it that still addresses the same record.
    fn read_back(&self, write: &Operation) -> Option<Box<Operation>> {
        if write.risk == Risk::Read {
            return None;
        }
        let shape = template::shape(&write.path);
        let above = std::iter::successors(Some(shape.as_str()), |path| {
            path.rsplit_once('/').map(|(parent, _)| parent)
        });
        let needs_only_path = |read: &&&Operation| {
            read.inputs.iter().all(|input| {
                !input.required || input.default.is_some() || input.place == Place::Path
            })
        };
        let read = above
            .take(2)
            .filter(|path| !path.is_empty())
            .find_map(|path| self.reads_by_shape.get(path).filter(needs_only_path))?;
        let inputs = read
            .inputs
            .iter()
            .filter(|input| input.required || input.default.is_some())
            .cloned()
            .collect();
        Some(Box::new(without_lookups(Operation {
            inputs,
            ..(*read).clone()
        })))
    }
}

fn without_lookups(mut operation: Operation) -> Operation {
    for input in &mut operation.inputs {
        input.lookup = None;
    }
    operation
}
