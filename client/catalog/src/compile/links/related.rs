//! The operations that a write's path leads to: its record's read and list, and the DELETE of what it creates.

use std::collections::{HashMap, HashSet};

use indexmap::IndexSet;
use serde::Serialize;
use yuan_shared::operation::{Input, Operation, Place, Risk};
use yuan_shared::reply::Shape;

use crate::document::schema::Schema;
use crate::endpoint::Endpoint;
use crate::path::template;

/// The reads of one write.
#[derive(Default, Serialize)]
pub struct Reads {
    pub read_back: Option<Box<Operation>>,
    pub listed_by: Option<Box<Operation>>,
    /// The positions of the write's inputs that the result of `read_back` has too.
    pub readable: Vec<usize>,
    pub writable: Vec<String>,
}

/// The operations that can be run with nothing but a path, by its shape.
pub struct Related<'a> {
    reads: HashMap<String, &'a Endpoint<'a>>,
    deletes: HashMap<String, &'a Operation>,
    /// The fields that the updates at each address write.
    writable: HashMap<String, IndexSet<&'a str>>,
}

impl<'a> Related<'a> {
    pub fn new(endpoints: &'a [Endpoint<'a>]) -> Self {
        let (mut reads, mut deletes) = (HashMap::new(), HashMap::new());
        let mut writable = HashMap::<_, IndexSet<_>>::new();
        for endpoint in endpoints.iter().rev() {
            let operation = &endpoint.operation;
            if operation.sets_fields() {
                let fields = operation
                    .inputs
                    .iter()
                    .filter(|input| input.place == Place::Body);
                writable
                    .entry(address(operation))
                    .or_default()
                    .extend(fields.map(|input| input.name.as_str()));
            }
            if operation.inputs.iter().any(needs_a_value) {
                continue;
            }
            let shape = template::shape(&operation.path);
            match (operation.method.as_str(), operation.risk) {
                ("GET", Risk::Read) => {
                    reads.insert(shape, endpoint);
                }
                // Whoever hides a DELETE does not want it sent.
                ("DELETE", Risk::Write | Risk::Destructive) if !endpoint.hidden => {
                    deletes.insert(shape, operation);
                }
                _ => {}
            }
        }
        Self {
            reads,
            deletes,
            writable,
        }
    }

    /// `read_back` is the read at the write's own path, else the one a segment above it.
    pub fn reads(&self, write: &Operation) -> Reads {
        if write.risk == Risk::Read {
            return Reads::default();
        }
        let shape = address(write);
        let own = self.reads.get(&shape);
        let above = match shape.rsplit_once('/') {
            Some((parent, _)) if !parent.is_empty() => self.reads.get(parent),
            _ => None,
        };
        let Some(read) = own.or(above) else {
            return Reads::default();
        };
        let readable = readable(write, read);
        let updates_item = own.is_some() && write.sets_fields() && shape.ends_with("/{}");
        let listed_by = match above {
            Some(list)
                if updates_item && is_list(&list.operation) && shows(list, write, &readable) =>
            {
                Some(bare(&list.operation))
            }
            _ => None,
        };
        let is_of_other_fields = !(own.is_some() && write.sets_fields());
        let writable = self
            .writable
            .get(&address(&read.operation))
            .filter(|_| is_of_other_fields);
        Reads {
            writable: writable
                .into_iter()
                .flatten()
                .map(|name| (*name).to_owned())
                .collect(),
            read_back: Some(bare(&read.operation)),
            listed_by,
            readable,
        }
    }

    /// The DELETE of one record of the collection that `write` adds to.
    pub fn delete(&self, write: &Operation) -> Option<Box<Operation>> {
        let creates = match write.method.as_str() {
            "POST" => !write.sets_fields(),
            "PUT" => has_verb(write, "create"),
            _ => false,
        };
        if !creates || write.risk != Risk::Write {
            return None;
        }
        let delete = self.deletes.get(&format!("{}/{{}}", address(write)))?;
        Some(bare(delete))
    }
}

/// The shape of the path that is sent, which has no fragment.
pub fn address(operation: &Operation) -> String {
    template::shape(operation.path.split('#').next().unwrap_or_default())
}

pub fn is_list(read: &Operation) -> bool {
    read.reply.shape == Shape::List || has_verb(read, "list")
}

fn has_verb(operation: &Operation, verb: &str) -> bool {
    operation.command.last().is_some_and(|last| last == verb)
}

/// A plan fills in `If-Match` by itself.
fn is_precondition(input: &Input) -> bool {
    input.place == Place::Header && input.name.eq_ignore_ascii_case("if-match")
}

/// Whether the caller must give it, apart from the path.
pub fn needs_a_value(input: &Input) -> bool {
    input.required
        && input.default.is_none()
        && input.place != Place::Path
        && !is_precondition(input)
}

/// The fields that a reply of this schema may hold.
fn reported<'a>(record: &Schema<'a>) -> HashSet<&'a str> {
    let mut fields = record.fields();
    fields.retain(|_, field| !field.schema.is("writeOnly"));
    fields.into_keys().collect()
}

fn readable(write: &Operation, read: &Endpoint) -> Vec<usize> {
    let fields = match &read.result {
        Some(record) if write.body.is_some() && !is_list(&read.operation) => reported(record),
        _ => return Vec::new(),
    };
    let is_readable =
        |input: &Input| input.place == Place::Body && fields.contains(input.name.as_str());
    (0..write.inputs.len())
        .filter(|&position| is_readable(&write.inputs[position]))
        .collect()
}

/// Whether a row can stand for the record. A field that only the record has would pass for an empty one.
fn shows(list: &Endpoint, write: &Operation, readable: &[usize]) -> bool {
    let Some(rows) = &list.result else {
        return true;
    };
    let fields = reported(&rows.items());
    let is_shown = |&position: &usize| fields.contains(write.inputs[position].name.as_str());
    fields.is_empty() || readable.iter().all(is_shown)
}

/// A copy with only the inputs that yuan sends when it runs the operation by itself.
fn bare(operation: &Operation) -> Box<Operation> {
    let mut copy = without_lookups(operation.clone());
    copy.inputs
        .retain(|input| input.required || input.default.is_some() || is_precondition(input));
    Box::new(copy)
}

pub fn without_lookups(mut operation: Operation) -> Operation {
    operation.lookups.clear();
    for input in &mut operation.inputs {
        input.lookup = None;
    }
    operation
}
