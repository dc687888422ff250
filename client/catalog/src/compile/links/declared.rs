//! Declarations that name another operation: how the name is resolved, and look-ups and polls.

use std::collections::HashMap;

use indexmap::IndexMap;
use serde::Deserialize;
use serde_json::Value;
use yuan_shared::operation::{Input, Lookup, LookupKey, Operation, Poll, Risk};
use yuan_shared::{FieldPath, Result};

use super::related::without_lookups;
use crate::document::{Document, Fault, members, text};
use crate::endpoint::Endpoint;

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

/// The operations, by each name that a declaration may use.
pub struct Declarations<'a> {
    pub document: &'a Document,
    by_name: HashMap<String, &'a Endpoint<'a>>,
}

impl<'a> Declarations<'a> {
    pub fn new(document: &'a Document, endpoints: &'a [Endpoint<'a>]) -> Self {
        let mut by_name = HashMap::new();
        for endpoint in endpoints.iter().rev() {
            let Operation { method, path, .. } = &endpoint.operation;
            by_name.insert(format!("{method} {path}"), endpoint);
            let id = text(endpoint.site.operation, "operationId");
            if !id.is_empty() {
                by_name.insert(id.to_owned(), endpoint);
            }
        }
        Self { document, by_name }
    }

    /// What the declaration's `operation` names.
    pub fn endpoint(&self, declaration: &Value) -> Result<&'a Endpoint<'a>> {
        let name = text(declaration, "operation");
        self.by_name.get(name).copied().ok_or_else(|| {
            let fault = Fault::UnknownOperation(name.to_owned());
            self.document.fault(&declaration["operation"], fault)
        })
    }

    /// The operation that a declaration names. yuan runs it unasked, so it must be a read.
    fn read(&self, declaration: &Value) -> Result<Operation> {
        let Endpoint {
            site, operation, ..
        } = self.endpoint(declaration)?;
        // Whoever names a GET here says that it reads, which outweighs a guess from its verb.
        let is_guessed = operation.method == "GET" && site.operation.get("x-yuan-risk").is_none();
        let mut read = without_lookups(operation.clone());
        match operation.risk {
            Risk::Read => {}
            _ if is_guessed => {
                (read.risk, read.idempotent) = (Risk::Read, !read.declared_not_idempotent)
            }
            _ => {
                let fault = Fault::NotARead(text(declaration, "operation").to_owned());
                return Err(self.document.fault(&declaration["operation"], fault));
            }
        }
        Ok(read)
    }

    /// The input with this name, else with this flag. An error names the line of `written`.
    pub fn input<'o>(
        &self,
        operation: &'o Operation,
        name: &str,
        written: &Value,
    ) -> Result<&'o Input> {
        let input = operation
            .inputs
            .iter()
            .find(|input| input.name == name)
            .or_else(|| operation.inputs.iter().find(|input| input.flag == name));
        input.ok_or_else(|| {
            self.document
                .fault(written, Fault::unknown_parameter(name, operation))
        })
    }

    fn flag(&self, operation: &Operation, name: &str, written: &Value) -> Result<String> {
        Ok(self.input(operation, name, written)?.flag.clone())
    }

    pub fn lookups(&self) -> Result<HashMap<String, Lookup>> {
        let root = &self.document.root;
        self.document
            .extension::<IndexMap<String, DeclaredLookup>>(root, "x-yuan-lookups")?;
        members(&root["x-yuan-lookups"])
            .map(|(name, declared)| Ok((name.clone(), self.lookup(name, declared)?)))
            .collect()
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

    pub fn poll(&self, declaration: &Value) -> Result<Poll> {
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
}
